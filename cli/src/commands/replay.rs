//! `yardstick replay`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_guards::inventory::{Coverage, Inventory, Kind, Traffic};
use yardstick_guards::{LeakGuard, TrafficReader, Violation, gaps};
use yardstick_reports::{Exit, Outcome, ReportKind, terminal};
use yardstick_runtime::{Event, ReplayOptions, Report, Secrets, Target, Verdict, replay};

use crate::arguments::{SelectionFlags, SuiteFlag, TargetFlags};
use crate::output::{self, Progress};
use crate::problem::Problem;

#[derive(Clone, Debug, Default, Args)]
pub struct Replay {
    #[command(flatten)]
    pub suite: SuiteFlag,
    #[command(flatten)]
    pub selection: SelectionFlags,
    /// Write a report; KIND is json, junit, html or markdown. A PATH of `-` is standard output
    #[arg(long, value_name = "KIND=PATH", value_parser = report)]
    pub report: Vec<(ReportKind, PathBuf)>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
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
        let to_stdout = self.report.iter().any(|(_, path)| path == Path::new("-"));
        match self.outcome().await {
            Ok(outcome) => {
                (if to_stdout { output::aside } else { output::say })(&terminal::outcome(&outcome));
                self.write_reports(&outcome).map(|()| outcome.exit())
            }
            // A report that an earlier run left must not pass for this run's.
            Err(problem) => {
                let report = Report {
                    error: Some(problem.message.clone()),
                    is_invalid: problem.exit == Exit::Usage,
                    ..Report::default()
                };
                self.write_reports(&Outcome { report, ..Outcome::default() }).and(Err(problem))
            }
        }
    }

    pub async fn outcome(&self) -> Result<Outcome, Problem> {
        let suite = self.suite.load()?;
        let (inventory, mut traffic) = (Inventory::load(&suite)?, Traffic::load(&suite)?);
        let mut target = Target::new(&suite, self.target.options()?)?;
        let (progress, mut leaks, mut edited) = (Progress::new(), LeakGuard::new(&suite), Vec::new());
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
        let mut report = replay(
            &suite,
            &mut target,
            &ReplayOptions { selection: self.selection.selection(), headed: self.headed },
            &mut on_event,
        )
        .await?;
        let command = format!("yardstick replay{}{}", self.suite.spelled(), self.target.spelled());
        let mut violations: Vec<_> = leaks.finish().into_iter().map(Violation::from).chain(edited).collect();
        let mut coverage = Coverage::measure(&suite, &inventory, &traffic);
        let verdicts: HashMap<_, _> =
            report.tests.iter().map(|test| (test.id.as_str(), test.verdict)).collect();
        coverage.judge(|id| {
            verdicts.get(id).filter(|it| **it != Verdict::NoVerdict).map(|it| *it == Verdict::Pass)
        });
        if self.selection.only.is_empty() {
            violations.extend(gaps(&coverage, &Kind::ALL));
        }
        report.warnings.extend(coverage.stale.iter().cloned());
        let folder = suite.root.canonicalize().unwrap_or_default();
        Ok(Outcome {
            report,
            violations,
            coverage,
            suite: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            command: Secrets::of(&suite, std::iter::empty()).hide(&command),
        })
    }

    fn write_reports(&self, outcome: &Outcome) -> Result<(), Problem> {
        for (kind, path) in &self.report {
            let text = kind.render(outcome);
            if path == Path::new("-") {
                output::say(&text);
            } else {
                let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
                folder
                    .and_then(|()| std::fs::write(path, text))
                    .map_err(|error| Problem::unwritable(path, &error))?;
            }
        }
        Ok(())
    }
}
