//! What `replay` and `merge` share: putting results before every guard, and writing what came of that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_guards::{
    ACCEPTED_FILE, Proofs, RATCHET_FILE, Ratchet, Rewrite, RunEvidence, Violation, gaps, suite_digest,
    unpinned,
};
use yardstick_history::AcceptedDifference;
use yardstick_inventory::{Coverage, Inventory, Kind, Traffic};
use yardstick_reports::{Exit, Outcome, ReportKind, ShardLabel, compact, last_run, terminal};
use yardstick_runtime::{Report, Verdict};
use yardstick_suite::Suite;

use crate::arguments::SuiteFlag;
use crate::output;
use crate::problem::Problem;

#[derive(Clone, Debug, Default, Args)]
pub struct GateFlags {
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
    /// A folder of the rewrite's git repository, for evidence and shards [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub rewrite: Option<PathBuf>,
}

fn report(argument: &str) -> Result<(ReportKind, PathBuf), String> {
    let (kind, path) = argument
        .split_once('=')
        .filter(|(_, path)| !path.is_empty())
        .ok_or("write a kind and a path, as in `json=report.json`")?;
    Ok((kind.parse()?, path.into()))
}

/// What running the tests gave, here or in shards.
#[derive(Debug, Default)]
pub struct Results {
    pub report: Report,
    /// Those of the guards that look at each golden.
    pub violations: Vec<Violation>,
    /// For each test that differs, what accepting each of its findings would pin.
    pub proposals: HashMap<String, Vec<Option<AcceptedDifference>>>,
    /// The accepted differences that did not apply.
    pub stale: Vec<AcceptedDifference>,
    /// Every test was asked for.
    pub is_whole: bool,
    pub traffic: Traffic,
    /// The command that repeats the run.
    pub command: String,
    pub shard: Option<ShardLabel>,
}

impl GateFlags {
    /// The folder in whose repository the rewrite lies.
    pub fn rewrite(&self) -> &Path {
        self.rewrite.as_deref().unwrap_or(Path::new("."))
    }

    /// Judges what `run` gives, and writes each output. `inputs` are the reports that it reads.
    pub async fn gate(
        &self,
        suite: &SuiteFlag,
        inputs: &[PathBuf],
        run: impl AsyncFnOnce(&Suite) -> Result<Results, Problem>,
    ) -> Result<Exit, Problem> {
        // Evidence or a report that an earlier run left must not pass for this run's.
        let is_input =
            |path: &Path| inputs.iter().any(|input| input.canonicalize().ok() == path.canonicalize().ok());
        let reports = self.report.iter().map(|(_, path)| path).filter(|path| !is_input(path));
        for path in self.evidence.iter().chain(reports) {
            if !output::is_standard(path) && path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                let _ = std::fs::remove_file(path);
            }
        }
        match self.conclude(suite, inputs, run).await {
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

    async fn conclude(
        &self,
        suite: &SuiteFlag,
        inputs: &[PathBuf],
        run: impl AsyncFnOnce(&Suite) -> Result<Results, Problem>,
    ) -> Result<Exit, Problem> {
        // The program ends with this command, and freeing a large suite takes longer than running one test.
        let suite = std::mem::ManuallyDrop::new(suite.load()?);
        let ratchet = self.ratchet.then(|| Ratchet::load(&suite.root)).transpose()?;
        if ratchet == Some(None) && !self.update {
            return Err(Problem::no_verdict(format!(
                "there is no {RATCHET_FILE}, so nothing is held\n  help: `--ratchet --update` starts it"
            )));
        }
        let written = self.report.iter().map(|(_, path)| path).filter(|path| !output::is_standard(path));
        let files: Vec<_> = written.chain(inputs).cloned().collect();
        let subject = self.evidence.as_ref().map(|path| {
            let outputs = [&files[..], std::slice::from_ref(path)].concat();
            Rewrite::at(self.rewrite(), &suite, &outputs).map(|rewrite| (path, suite_digest(&suite), rewrite))
        });
        let subject = subject.transpose().map_err(|error| {
            Problem::no_verdict(format!("evidence needs the state of the rewrite's repository, and {error}"))
        })?;
        let mut outcome = self.judge(&suite, ratchet.map(Option::unwrap_or_default).as_ref(), run).await?;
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
        let is_piped = self.report.iter().any(|(_, path)| output::is_standard(path));
        (if is_piped { output::aside } else { output::say })(&text);
        self.write_reports(&outcome)?;
        if let Some((path, digest, rewrite)) = subject {
            let evidence = RunEvidence::new(&suite, digest, rewrite, &outcome.report, outcome.exit() as u8);
            evidence
                .selected(outcome.is_selection)
                .write(path, &files)
                .map_err(|error| Problem::unwritable(path, &error))?;
        }
        Ok(outcome.exit())
    }

    /// Puts what `run` gives before every guard.
    pub async fn judge(
        &self,
        suite: &Suite,
        ratchet: Option<&Ratchet>,
        run: impl AsyncFnOnce(&Suite) -> Result<Results, Problem>,
    ) -> Result<Outcome, Problem> {
        let inventory = Inventory::load(suite)?;
        let mut violations: Vec<_> = self.pin.iter().filter_map(|pinned| unpinned(suite, pinned)).collect();
        let Results { mut report, violations: found, proposals, stale, is_whole, traffic, command, shard } =
            run(suite).await?;
        violations.extend(found);
        violations.extend(ratchet.iter().flat_map(|ratchet| ratchet.vanished(suite)));
        let mut coverage = Coverage::measure(suite, &inventory, &traffic);
        let verdicts: HashMap<_, _> =
            report.tests.iter().map(|test| (test.id.as_str(), test.verdict)).collect();
        coverage.judge(|id| {
            verdicts.get(id).filter(|it| **it != Verdict::NoVerdict).map(|it| *it == Verdict::Pass)
        });
        if is_whole {
            let proofs = Proofs::load(suite)?;
            proofs.mark(&mut coverage);
            violations.extend(gaps(&coverage, &Kind::ALL).into_iter().chain(proofs.demanded()));
        }
        // Merging says these once.
        if shard.is_none() {
            report.warnings.extend(coverage.stale.iter().cloned());
            report.warnings.extend(stale.chunk_by(|a, b| a.test == b.test).map(|pins| {
                let paths: Vec<_> = pins.iter().take(5).map(|pin| pin.path.as_str()).collect();
                format!("{ACCEPTED_FILE}: stale in `{}`: {}; `yardstick accept --prune` removes what no longer applies", pins[0].test, paths.join(", "))
            }));
        }
        let folder = suite.root.canonicalize().unwrap_or_default();
        let mut outcome = Outcome {
            ratchet: ratchet.map(|ratchet| ratchet.standing(&report)),
            suite: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            last: Default::default(),
            is_selection: !is_whole,
            command,
            report,
            violations,
            coverage,
            shard,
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
