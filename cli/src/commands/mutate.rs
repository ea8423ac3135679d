//! `yardstick mutate`.

use std::path::PathBuf;

use clap::Args;
use yardstick_guards::{Accepted, Proofs, weak_tests};
use yardstick_mutation::{MutateOptions, Progress, try_mutants};
use yardstick_reports::{Exit, MutationOutcome};
use yardstick_runtime::Target;
use yardstick_suite::{MutantKind, suggestion};

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::inventories::{Measured, replace};
use crate::output;
use crate::problem::Problem;
use crate::selection::SelectionFlags;

#[derive(Debug, Args)]
pub struct Mutate {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Only these mutants: response, drop, skip, swallow or hide. Their results are not stored
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind)]
    kind: Vec<MutantKind>,
    /// Also try the tests that have current results
    #[arg(long)]
    again: bool,
    /// For an app that is slow to start: keep an instance for as long as the unmutated test passes on it
    #[arg(long)]
    reuse: bool,
    /// How many tests to try at once, each on instances of its own
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    /// Name every response survivor, not only the widest
    #[arg(long)]
    all: bool,
    /// Write a report. A PATH of `-` is standard output
    #[arg(long, value_name = "json=PATH", value_parser = report)]
    report: Option<PathBuf>,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    target: TargetFlags,
}

fn kind(name: &str) -> Result<MutantKind, String> {
    MutantKind::named(name).ok_or_else(|| suggestion(name, MutantKind::ALL.map(MutantKind::name)))
}

fn report(argument: &str) -> Result<PathBuf, &'static str> {
    let path = argument.strip_prefix("json=").filter(|path| !path.is_empty());
    path.map(PathBuf::from).ok_or("mutants are reported as JSON, as in `json=mutants.json`")
}

impl Mutate {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let options = MutateOptions {
            selection: self.selection.resolve(&suite)?,
            kinds: MutantKind::ALL
                .into_iter()
                .filter(|it| self.kind.is_empty() || self.kind.contains(it))
                .collect(),
            again: self.again,
            reuse: self.reuse,
            jobs: self.jobs.into(),
            headed: self.headed,
        };
        // An inventory with a mistake is named now, not after the last mutant.
        Measured::of(&suite)?;
        let (proofs, accepted) = (Proofs::load(&suite)?, Accepted::load(&suite.root)?);
        let (target, progress) = (Target::new(&suite, self.target.options()?)?, output::Progress::new());
        let mut on_progress = |event: Progress| match event {
            Progress::Planned(tests) => progress.begin("mutating", tests),
            Progress::Started(test) => progress.test(&test.id),
        };
        let (mut mutated, excused) =
            try_mutants(&suite, target, &proofs, accepted, &options, &mut on_progress).await?;
        drop(progress);
        let measured = Measured::of(&suite)?;
        if options.kinds.len() == MutantKind::ALL.len() {
            mutated.warnings.extend(mutated.stale_waivers(&suite));
            if let Some((file, text)) = measured.report().filter(|(file, _)| suite.root.join(file).exists()) {
                mutated
                    .warnings
                    .extend(replace(&suite.root, file, &text).err().map(|problem| problem.message));
            }
        }
        let violations = weak_tests(&suite, &mutated.proofs());
        let outcome = MutationOutcome { mutated, violations, coverage: measured.coverage };
        let is_piped = self.report.as_deref().is_some_and(output::is_standard);
        (if is_piped { output::aside } else { output::say })(&outcome.to_terminal(&excused, self.all));
        self.report.iter().try_for_each(|path| output::write_report(path, &outcome.to_json(&excused)))?;
        Ok(outcome.exit())
    }
}
