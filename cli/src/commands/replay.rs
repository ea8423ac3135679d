//! `yardstick replay`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_authoring::pins;
use yardstick_guards::{
    ACCEPTED_FILE, Accepted, LeakGuard, Pardons, Proofs, RATCHET_FILE, Ratchet, Rewrite, RunEvidence,
    TrafficReader, Violation, gaps, suite_digest, unpinned,
};
use yardstick_inventory::{Coverage, Inventory, Kind, Traffic};
use yardstick_reports::{Exit, Outcome, ReportKind, compact, last_run, terminal};
use yardstick_runtime::{Event, ReplayOptions, Report, Review, Secrets, Target, TestResult, Verdict, replay};
use yardstick_suite::Suite;

use crate::arguments::{SuiteFlag, TargetFlags};
use crate::output::{self, Progress};
use crate::problem::Problem;
use crate::selection::SelectionFlags;

#[derive(Clone, Debug, Default, Args)]
pub struct Replay {
    #[command(flatten)]
    pub suite: SuiteFlag,
    /// Write a report; KIND is json, junit, html or markdown. A PATH of `-` is standard output
    #[arg(long, value_name = "KIND=PATH", value_parser = report)]
    pub report: Vec<(ReportKind, PathBuf)>,
    /// Print for a coding agent: root causes first, in at most this many bytes
    #[arg(long, value_name = "BYTES", num_args = 0..=1, default_missing_value = "4000", value_parser = clap::value_parser!(u32).range(500..))]
    pub compact: Option<u32>,
    /// Pass as long as every test that has passed before still does
    #[arg(long)]
    pub ratchet: bool,
    /// Add the newly green tests to the ratchet, and start one if there is none
    #[arg(long, requires = "ratchet")]
    pub update: bool,
    /// Fail unless the suite has this digest, as `yardstick digest` prints it
    #[arg(long, value_name = "DIGEST", env = "YARDSTICK_SUITE_DIGEST")]
    pub pin: Option<String>,
    /// Write a record of this run, for `yardstick verify`
    #[arg(long, value_name = "PATH")]
    pub evidence: Option<PathBuf>,
    /// A folder of the rewrite's git repository, for the evidence [default: the current one]
    #[arg(long, value_name = "DIR", requires = "evidence")]
    pub rewrite: Option<PathBuf>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    pub target: TargetFlags,
}

fn report(argument: &str) -> Result<(ReportKind, PathBuf), String> {
    let (kind, path) = argument
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write a kind and a path, as in `json=report.json`")?;
    Ok((kind.parse()?, path.into()))
}

impl Replay {
    pub async fn run(self) -> Result<Exit, Problem> {
        // Evidence or a report that an earlier run left must not pass for this run's.
        self.evidence.iter().for_each(|path| drop(std::fs::remove_file(path)));
        match self.gate().await {
            Err(problem) if !self.report.is_empty() => {
                let report = Report {
                    error: Some(problem.message.clone()),
                    is_invalid: problem.exit == Exit::Usage,
                    ..Report::default()
                };
                self.write_reports(&Outcome { report, ..Outcome::default() }).and(Err(problem))
            }
            result => result,
        }
    }

    async fn gate(&self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let ratchet = self.ratchet.then(|| Ratchet::load(&suite.root)).transpose()?;
        if ratchet == Some(None) && !self.update {
            return Err(Problem::no_verdict(format!(
                "there is no {RATCHET_FILE}, so nothing is held\n  help: `--ratchet --update` starts it"
            )));
        }
        let files: Vec<_> = self
            .report
            .iter()
            .map(|(_, path)| path.clone())
            .filter(|path| !output::is_standard(path))
            .collect();
        let subject = self.evidence.as_ref().map(|path| {
            let rewrite = Rewrite::at(
                self.rewrite.as_deref().unwrap_or(Path::new(".")),
                &suite,
                &[&files[..], std::slice::from_ref(path)].concat(),
            );
            (path, suite_digest(&suite), rewrite)
        });
        let mut outcome = self.judge(&suite, ratchet.map(Option::unwrap_or_default).as_ref()).await?;
        // What passed under a suite that cannot be trusted proves nothing.
        if let Some(standing) = outcome
            .ratchet
            .as_mut()
            .filter(|_| self.update && outcome.violations.iter().all(|found| found.guard == "gap"))
        {
            Ratchet::add(&suite.root, &standing.newly_green)
                .map_err(|error| Problem::unwritable(&suite.root.join(RATCHET_FILE), &error))?;
            standing.is_updated = true;
        }
        let text = self
            .compact
            .map_or_else(|| terminal::outcome(&outcome), |cap| compact::outcome(&outcome, cap as usize));
        (if files.len() < self.report.len() { output::aside } else { output::say })(&text);
        self.write_reports(&outcome)?;
        if let Some((path, digest, rewrite)) = subject {
            let evidence = RunEvidence::new(&suite, digest, rewrite, &outcome.report, outcome.exit() as u8);
            evidence.write(path, &files).map_err(|error| Problem::unwritable(path, &error))?;
        }
        Ok(outcome.exit())
    }

    /// Replays `suite`, and puts the result before every guard.
    pub async fn judge(&self, suite: &Suite, ratchet: Option<&Ratchet>) -> Result<Outcome, Problem> {
        let (inventory, mut traffic) = (Inventory::load(suite)?, Traffic::load(suite)?);
        let options = ReplayOptions { selection: self.selection.resolve(suite)?, headed: self.headed };
        let proofs = options.selection.is_whole().then(|| Proofs::load(suite)).transpose()?;
        let mut target = Target::new(suite, self.target.options()?)?;
        let mut violations: Vec<_> = self.pin.iter().filter_map(|pinned| unpinned(suite, pinned)).collect();
        let (progress, mut leaks, mut edited) = (Progress::new(), LeakGuard::new(suite), Vec::new());
        let mut on_event = |event: Event| match event {
            Event::Planned(tests) => progress.begin("replaying", tests),
            Event::Started(test) => progress.test(&test.id),
            // What the legacy app answered counts, since a half-built target reaches less. This run only
            // stands in where that was not kept.
            Event::Ran(test, run) => {
                traffic
                    .tests
                    .entry(test.id.clone())
                    .or_insert_with(|| TrafficReader::default().read(test, run));
            }
            Event::Loaded(test, golden) => {
                leaks.inspect(test, golden);
                edited.extend(Violation::edited(golden));
            }
        };
        let (mut pardons, mut proposals) = (Pardons::new(&Accepted::load(&suite.root)?), HashMap::new());
        let mut review = |review: &Review, result: &mut TestResult| {
            pardons.apply(review, result);
            // They play no part in the verdict. They are kept so that `accept` needs no fresh instance.
            if !result.findings.is_empty() {
                proposals.entry(result.id.clone()).or_insert_with(|| pins(suite, review, &result.findings));
            }
        };
        let mut report = replay(suite, &mut target, &options, &mut on_event, &mut review).await?;

        violations.extend(leaks.finish().into_iter().map(Violation::from).chain(edited));
        violations.extend(ratchet.iter().flat_map(|ratchet| ratchet.vanished(suite)));
        let mut coverage = Coverage::measure(suite, &inventory, &traffic);
        let verdicts: HashMap<_, _> =
            report.tests.iter().map(|test| (test.id.as_str(), test.verdict)).collect();
        coverage.judge(|id| {
            verdicts.get(id).filter(|it| **it != Verdict::NoVerdict).map(|it| *it == Verdict::Pass)
        });
        if options.selection.is_whole() {
            violations.extend(gaps(&coverage, &Kind::ALL));
            proofs.iter().for_each(|proofs| proofs.mark(&mut coverage));
            violations.extend(proofs.iter().flat_map(Proofs::demanded));
        }
        report.warnings.extend(coverage.stale.iter().cloned());
        let stale = pardons.stale(suite);
        report.warnings.extend(stale.chunk_by(|a, b| a.test == b.test).map(|pins| {
            let paths: Vec<_> = pins.iter().take(5).map(|pin| pin.path.as_str()).collect();
            format!("{ACCEPTED_FILE}: stale in `{}`: {}; `yardstick accept --prune` removes what no longer applies", pins[0].test, paths.join(", "))
        }));
        let command = format!("yardstick replay{}{}", self.suite.spelled(), self.target.spelled());
        let mut outcome = Outcome {
            ratchet: ratchet.map(|ratchet| ratchet.standing(&report)),
            suite: suite
                .root
                .canonicalize()
                .unwrap_or_default()
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            command: Secrets::of(suite, std::iter::empty()).hide(&command),
            last: Default::default(),
            report,
            violations,
            coverage,
        };
        outcome.last = last_run(&outcome, proposals, stale);
        // A suite in a folder that cannot be written still gets its verdict.
        let _ = outcome.last.save(suite);
        Ok(outcome)
    }

    fn write_reports(&self, outcome: &Outcome) -> Result<(), Problem> {
        self.report.iter().try_for_each(|(kind, path)| output::write_report(path, &kind.render(outcome)))
    }
}
