//! `yardstick record`.

use std::collections::BTreeSet;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use console::style;
use strum::VariantNames;
use yardstick_authoring::{
    Change, Experiment, Progress, RecordError, RecordOptions, RecordPlan, Recording, WriteLock, record_with,
};
use yardstick_golden::Evidence;
use yardstick_guards::{Account, guesses};
use yardstick_history::{RECORDED_FROM_FILE, recorded_from};
use yardstick_inventory::{Inventory, TRAFFIC_FILE, Traffic};
use yardstick_reports::{Exit, coverage, terminal};
use yardstick_runtime::{Target, TestResult, Verdict};
use yardstick_suite::{Selection, Suite, Test, read_text};

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::inventories::Measured;
use crate::output::{self, say};
use crate::problem::Problem;
use crate::selection::SelectionFlags;

#[derive(Clone, Debug, Default, Args)]
pub struct Record {
    #[command(flatten)]
    pub suite: SuiteFlag,
    /// Show what would change in the goldens, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Record only the tests whose golden is missing, or older than their steps or rules
    #[arg(long)]
    pub stale: bool,
    /// How many instances to use at once, for the passes after the first
    #[arg(long, short, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: u16,
    /// Remove the goldens that belong to no test
    #[arg(long)]
    pub prune: bool,
    /// Do not move any table's sequence to find out which numbers are ids
    #[arg(long, alias = "no-color-ids")]
    pub no_colour_ids: bool,
    /// Write the goldens of the stable tests, and name those that fail or are unstable
    #[arg(long)]
    pub keep_going: bool,
    /// Write the goldens even if the replies look like those to a wrong password, or of an app that is down
    #[arg(long)]
    pub force: bool,
    /// Go without an experiment: running tests again, pausing between steps, or moving the app's clock
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = experiment())]
    pub skip_experiment: Vec<Experiment>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub target: TargetFlags,
}

fn experiment() -> impl TypedValueParser<Value = Experiment> {
    PossibleValuesParser::new(Experiment::VARIANTS).try_map(|name| name.parse::<Experiment>())
}

impl Record {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        suite.check_paths()?;
        suite.encoding_warnings().iter().for_each(|warning| say(&terminal::warning(warning)));
        let inventory = Inventory::load(&suite)?;
        let mut selection = self.selection.resolve(&suite)?;
        if self.stale && selection.emptiness(&suite).is_none() {
            let Some(stale) = only_stale(&suite, selection) else {
                say(&format!("{}  every golden is current\n", style("NOTHING TO RECORD").green().bold()));
                return Ok(Exit::Success);
            };
            selection = stale;
        }
        let is_whole = selection.is_whole();
        let stored_traffic = || match Traffic::load(&suite) {
            Err(_) if is_whole => Ok(Traffic::default()),
            stored => stored,
        };
        stored_traffic()?;
        let mut target = Target::new(&suite, self.target.options()?)?;
        if self.jobs > 1 && !target.renews() {
            return Err(Problem::usage(
                "`--jobs` needs fresh instances for each pass; give `--start CMD` or `--reset CMD`",
            ));
        }
        let options = RecordOptions { selection, no_colour: self.no_colour_ids, headed: self.headed };
        let (progress, mut passes) = (output::Progress::new(), 0);
        let mut on_progress = |event: Progress| match event {
            Progress::Pass(purpose, tests) => {
                passes += 1;
                progress.say(&format!("{} {purpose}\n", style(format!("pass {passes}:")).dim()));
                progress.begin(purpose, tests);
            }
            Progress::Test(id) => progress.test(id),
        };
        let mut plan = RecordPlan::default();
        (plan.keep_going, plan.skipped, plan.jobs) =
            (self.keep_going, self.skip_experiment.clone(), self.jobs.into());
        let recorded = record_with(&suite, &mut target, &options, &plan, &mut on_progress).await;
        drop(progress);
        let recording = recorded.map_err(refusal)?;
        if let Some(outage) = recording.outage(&suite) {
            if !self.force && !self.dry_run {
                let help =
                    "nothing was written; if these replies are what the tests are about, give `--force`";
                return Err(Problem { exit: Exit::Guard, message: format!("{outage}\n  help: {help}") });
            }
            say(&terminal::warning(&outage));
        } else if let Some(refusals) = recording.only_refusals(&suite) {
            say(&terminal::warning(&refusals));
        }
        // Another recording may have written since this one began, so what is stored is read only now.
        let _lock = if self.dry_run { None } else { Some(WriteLock::take(&suite).await.map_err(unwritten)?) };
        let traffic =
            recording.traffic(&suite, stored_traffic()?, is_whole && recording.left_out().is_empty());
        self.write(&suite, &target, &recording, &Measured::new(&suite, &inventory, traffic))
    }

    fn write(
        &self,
        suite: &Suite,
        target: &Target,
        recording: &Recording,
        measured: &Measured,
    ) -> Result<Exit, Problem> {
        let changes = recording.changes(suite, self.prune);
        changes.iter().for_each(|change| say(&shown(change, self.dry_run)));
        if !self.dry_run {
            let kept =
                [(TRAFFIC_FILE, measured.traffic.render()), (RECORDED_FROM_FILE, recorded_from(target))];
            let kept = kept.into_iter().chain(measured.report());
            let kept = kept.map(|(file, text)| Change {
                file: file.to_owned(),
                old: read_text(&suite.root.join(file)).ok(),
                new: Some(text),
            });
            let all: Vec<_> = changes.iter().cloned().chain(kept.filter(|it| it.old != it.new)).collect();
            recording.write(suite, &all).map_err(unwritten)?;
            // A test whose golden changed is no longer proven.
            if suite.root.join(yardstick_history::PROOF_FILE).exists()
                && let Some((file, text)) = Measured::of(suite)?.report()
            {
                crate::inventories::replace(&suite.root, file, &text)?;
            }
        }
        let orphans = if self.prune { vec![] } else { suite.orphans() };
        for file in orphans {
            say(&terminal::warning(&format!(
                "{file} is an orphan: it belongs to no test; `--prune` removes it"
            )));
        }
        recording
            .warnings
            .iter()
            .chain(&measured.warnings(suite))
            .for_each(|warning| say(&terminal::warning(warning)));
        if measured.coverage.is_known() {
            say(&format!("\n{}", coverage::summary(&measured.coverage, false)));
        }

        let exit = show(recording.left_out(), "LEFT OUT");
        let mut account = Account::default();
        recording.goldens.iter().for_each(|golden| account += Account::of(golden));
        let count = |is: fn(&&Change) -> bool| changes.iter().filter(is).count();
        let (new, changed) = (
            count(|change| change.old.is_none()),
            count(|change| change.old.is_some() && change.new.is_some()),
        );
        let heading = style(if self.dry_run { "DRY RUN" } else { "RECORDED" }).green().bold();
        let tests = terminal::counted(recording.goldens.len(), "test");
        say(&format!(
            "\n{heading}  {tests}: {}, {changed} changed\n  {}  {}",
            terminal::counted(new, "new file"),
            terminal::account(&account),
            terminal::guesses(recording.goldens.iter().map(guesses).sum())
        ));
        say(match (recording.evidence, recording.replayed) {
            (Evidence::OneInstance, _) => {
                "  not calibrated: with `--start` or `--reset`, further passes would show what is volatile\n"
            }
            (_, false) => {
                "  calibrated, but not replayed in another order: that takes a third fresh instance\n"
            }
            (Evidence::FreshInstances, _) => {
                "  calibrated on fresh instances, and replayed in another order\n"
            }
            (Evidence::ColouredIds, _) => "  calibrated with coloured ids, and replayed in another order\n",
        });
        if recording.moved_the_clock() {
            say("  with the app's clock moved to another day\n");
        }
        match recording.left_out().len() {
            0 => Ok(Exit::Success),
            count => Err(Problem {
                exit,
                message: format!(
                    "{} failed or proved unstable, and got no new golden\n  help: mend each that is shown above, then record it with `--only`",
                    terminal::counted(count, "test")
                ),
            }),
        }
    }
}

/// The tests of `selection` that have no current golden; `None` if there are none. Another seed gives every test
/// other data, so all are stale then.
fn only_stale(suite: &Suite, selection: Selection) -> Option<Selection> {
    let is_stale = |test: &&Test| !test.steps.is_empty() && suite.golden(test).is_err();
    let stale = suite.tests.iter().filter(|test| selection.includes(test)).filter(is_stale);
    let ids: BTreeSet<_> = stale.map(|test| test.id.clone()).collect();
    if is_stale(&&suite.seed) || (ids.len() == suite.tests.len() && !ids.is_empty()) {
        return Some(selection);
    }
    (!ids.is_empty()).then_some(Selection { ids: Some(ids), ..selection })
}

fn unwritten(error: std::io::Error) -> Problem {
    Problem::no_verdict(format!("cannot write the goldens: {error}; the old ones are as they were"))
}

/// A changed file as a diff. New files are only counted, unless this is a dry run.
fn shown(change: &Change, dry_run: bool) -> String {
    // The seal changes with every other change, and says nothing.
    let content = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with("  \"seal\""))
            .map(output::without_secrets)
            .collect::<Vec<_>>()
            .join("\n")
    };
    match (&change.old, &change.new) {
        (Some(old), Some(new)) => {
            format!(
                "{} {}\n{}",
                style("changed").yellow().bold(),
                change.file,
                terminal::diff(&content(old), &content(new), 2, if dry_run { 1000 } else { 30 })
            )
        }
        (Some(_), None) => format!("{} {}\n", style("removed").red().bold(), change.file),
        _ if dry_run => format!("{} {}\n", style("new").green().bold(), change.file),
        _ => String::new(),
    }
}

/// Shows each of `results` under `heading`, and gives the exit code that they call for.
fn show(results: &[TestResult], heading: &str) -> Exit {
    results.iter().for_each(|result| {
        say(&format!("\n{}", terminal::test(result, None).replacen("DIFFERS", heading, 1)))
    });
    match results {
        _ if results.iter().any(|result| result.is_invalid) => Exit::Usage,
        _ if results.iter().any(|result| result.verdict == Verdict::Differs) => Exit::Differs,
        _ => Exit::NoVerdict,
    }
}

/// Shows what kept a recording from being written, and gives the closing error.
fn refusal(error: RecordError) -> Problem {
    // A browser or a store that goes missing in a later pass says nothing about the tests.
    let error = match error {
        RecordError::Unstable(results) if results.iter().all(|it| it.verdict == Verdict::NoVerdict) => {
            RecordError::Failed(results)
        }
        other => other,
    };
    let message = format!("{error}, so nothing was written");
    let (exit, help) = match error {
        RecordError::Run(error) => return error.into(),
        RecordError::Failed(results) => {
            (show(&results, "FAILED"), "mend the steps above, and check that the instance is fresh")
        }
        RecordError::Unstable(results) => (
            show(&results, "UNSTABLE"),
            "wait for background work with `until`, or give each leaf above a rule with its reason; `--keep-going` writes the other tests",
        ),
        RecordError::Guards(violations) => {
            violations.iter().for_each(|violation| say(&format!("\n{}", terminal::violation(violation))));
            (Exit::Guard, "mend each place above, then record again")
        }
    };
    say("\n");
    Problem { exit, message: format!("{message}\n  help: {help}") }
}
