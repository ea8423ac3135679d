//! What `replay` and `merge` share: the flags that set up the gate, and writing what came of it.

use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_drive::EVIDENCE_FILE;
use yardstick_gate::{Gate, PendingEvidence};
use yardstick_guards::{RATCHET_FILE, Ratchet, TrendPoint, trend};
use yardstick_reports::{Exit, Outcome, ReportKind, compact, terminal};
use yardstick_runtime::Report;
use yardstick_suite::Suite;

use crate::arguments::SuiteFlag;
use crate::output;
use crate::problem::Problem;

#[derive(Clone, Debug, Default, Args)]
pub struct ReportFlags {
    /// Write a report; KIND is json, junit, html or markdown. A PATH of `-` is standard output
    #[arg(long, value_name = "KIND=PATH", value_parser = report)]
    pub report: Vec<(ReportKind, PathBuf)>,
    /// Print for a coding agent: root causes first, in at most this many bytes
    #[arg(long, value_name = "BYTES", num_args = 0..=1, default_missing_value = "4000", value_parser = clap::value_parser!(u32).range(500..))]
    pub compact: Option<u32>,
}

#[derive(Clone, Debug, Default, Args)]
pub struct GateFlags {
    #[command(flatten)]
    pub reports: ReportFlags,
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

/// A command that has the gate give an outcome.
pub trait Gated {
    /// The reports that the command reads.
    fn inputs(&self) -> &[PathBuf] {
        &[]
    }

    /// `gate` as the command's own flags ask for it.
    fn adjust<'s>(&self, gate: Gate<'s>) -> Result<Gate<'s>, Problem> {
        Ok(gate)
    }

    async fn outcome(&self, suite: &Suite, gate: &Gate<'_>) -> Result<Outcome, Problem>;
}

impl GateFlags {
    /// Runs `command`, and writes each output that the flags ask for. Reports are written even if it cannot begin.
    pub async fn run(&self, suite: &SuiteFlag, command: &impl Gated) -> Result<Exit, Problem> {
        self.remove_old_outputs(command.inputs());
        self.with_reports_of_a_problem(self.judge_and_write(suite, command).await)
    }

    /// The same for an `outcome` that no guard has a say in.
    pub async fn run_without_a_gate(
        &self,
        outcome: impl Future<Output = Result<Outcome, Problem>>,
    ) -> Result<Exit, Problem> {
        self.remove_old_outputs(&[]);
        self.with_reports_of_a_problem(outcome.await.and_then(|outcome| {
            self.print(&outcome);
            self.write_reports(&outcome, &[]).map(|()| outcome.exit())
        }))
    }

    fn with_reports_of_a_problem(&self, result: Result<Exit, Problem>) -> Result<Exit, Problem> {
        match result {
            Err(problem) if !self.reports.report.is_empty() => {
                let report = Report {
                    error: Some(problem.message.clone()),
                    is_invalid: problem.exit == Exit::Usage,
                    ..Report::default()
                };
                self.write_reports(&Outcome { report, ..Outcome::default() }, &[]).and(Err(problem))
            }
            result => result,
        }
    }

    /// Evidence or a report that an earlier run left must not pass for this run's.
    fn remove_old_outputs(&self, inputs: &[PathBuf]) {
        let is_input =
            |path: &Path| inputs.iter().any(|input| input.canonicalize().ok() == path.canonicalize().ok());
        let reports = self.reports.report.iter().map(|(_, path)| path).filter(|path| !is_input(path));
        for path in self.evidence.iter().chain(reports) {
            if !output::is_standard(path) && path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    async fn judge_and_write(&self, suite: &SuiteFlag, command: &impl Gated) -> Result<Exit, Problem> {
        // The program ends with this command, and freeing a large suite takes longer than running one test.
        let suite = std::mem::ManuallyDrop::new(suite.load()?);
        let ratchet = self.load_ratchet(&suite)?;
        let evidence = self.begin_evidence(&suite, command.inputs())?;
        let gate = Gate::new(&suite)?
            .with_ratchet(ratchet)
            .with_pin(self.pin.as_deref())
            .with_rewrite(self.rewrite());
        let gate = command.adjust(gate)?;
        let mut outcome = command.outcome(&suite, &gate).await?;
        if self.update {
            gate.update_ratchet(&mut outcome)
                .map_err(|error| Problem::unwritable(&suite.root.join(RATCHET_FILE), &error))?;
        }
        self.print(&outcome);
        let has_page = self.reports.report.iter().any(|(kind, _)| *kind == ReportKind::Html);
        let files: Vec<_> = self.evidence.iter().cloned().chain([suite.root.join(EVIDENCE_FILE)]).collect();
        self.write_reports(&outcome, &if has_page { trend(&suite, &files) } else { Vec::new() })?;
        if let Some((evidence, path)) = evidence.zip(self.evidence.as_ref()) {
            evidence.write(&outcome).map_err(|error| Problem::unwritable(path, &error))?;
        }
        Ok(outcome.exit())
    }

    /// The folder in whose repository the rewrite lies.
    fn rewrite(&self) -> &Path {
        self.rewrite.as_deref().unwrap_or(Path::new("."))
    }

    fn load_ratchet(&self, suite: &Suite) -> Result<Option<Ratchet>, Problem> {
        if !self.ratchet {
            return Ok(None);
        }
        match Ratchet::load(&suite.root)? {
            None if !self.update => Err(Problem::no_verdict(format!(
                "there is no {RATCHET_FILE}, so nothing is held\n  help: `--ratchet --update` starts it"
            ))),
            ratchet => Ok(Some(ratchet.unwrap_or_default())),
        }
    }

    fn begin_evidence<'s>(
        &self,
        suite: &'s Suite,
        inputs: &[PathBuf],
    ) -> Result<Option<PendingEvidence<'s>>, Problem> {
        let Some(path) = &self.evidence else { return Ok(None) };
        let written =
            self.reports.report.iter().map(|(_, path)| path).filter(|path| !output::is_standard(path));
        let reports: Vec<_> = written.chain(inputs).cloned().collect();
        PendingEvidence::begin(suite, self.rewrite(), path, &reports).map(Some).map_err(|error| {
            Problem::no_verdict(format!("evidence needs the state of the rewrite's repository, and {error}"))
        })
    }

    fn print(&self, outcome: &Outcome) {
        let text = match self.reports.compact {
            Some(cap) => compact::outcome(outcome, cap as usize),
            None => terminal::outcome(outcome),
        };
        self.say(&text);
    }

    /// Writes to standard output, unless a report goes there.
    pub fn say(&self, text: &str) {
        if self.reports.report.iter().any(|(_, path)| output::is_standard(path)) {
            output::aside(text);
        } else {
            output::say(text);
        }
    }

    fn write_reports(&self, outcome: &Outcome, trend: &[TrendPoint]) -> Result<(), Problem> {
        self.reports
            .report
            .iter()
            .try_for_each(|(kind, path)| output::write_report(path, &kind.render_with_trend(outcome, trend)))
    }
}
