//! `yardstick compare`.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use clap::Args;
use console::style;
use yardstick_authoring::amplify::Stage;
use yardstick_authoring::compare::{CompareOptions, Compared, Latency, compare};
use yardstick_authoring::emit::{self, write_draft};
use yardstick_gate::Gate;
use yardstick_reports::terminal::{counted, printable};
use yardstick_reports::{Exit, Outcome};
use yardstick_runtime::{Secrets, Target, TargetOptions, Verdict};
use yardstick_suite::{Shard, Suite, parse_duration};

use super::amplify::problem;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::{GateFlags, Gated, ReportFlags};
use crate::output::Progress;
use crate::pasting::Flags;
use crate::problem::Problem;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// How many operations' times are shown.
const SHOWN: usize = 5;
/// With no limit, an operation that takes this many times as long gets a warning.
const REMARKABLE_SLOWDOWN: f64 = 5.0;

#[derive(Debug, Args)]
pub struct Compare {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Start only from the tests whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Decides the sequences, so that a run can be repeated [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Take about this long [default: 60s, or no limit with --sequences]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// End after this many new sequences
    #[arg(long, value_name = "N")]
    sequences: Option<usize>,
    /// Start only from one of N parts of the tests and operations, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Fail if the rewrite takes over this many times as long as the legacy app for an operation
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    max_slowdown: Option<f64>,
    /// Agree that an app which is neither started nor reset may be written to
    #[arg(long)]
    disposable: bool,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    legacy: LegacyFlags,
    #[command(flatten)]
    target: TargetFlags,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Legacy app (or `[target]` in yardstick.toml)")]
pub struct LegacyFlags {
    /// A shell command that starts a fresh instance of the legacy app
    #[arg(long, value_name = "CMD")]
    legacy_start: Option<String>,
    /// A running instance of the legacy app
    #[arg(long, value_name = "URL", conflicts_with = "legacy_start")]
    legacy_url: Option<String>,
    /// A shell command that makes that instance fresh again
    #[arg(long, value_name = "CMD", requires = "legacy_url")]
    legacy_reset: Option<String>,
}

impl LegacyFlags {
    fn given(&self) -> impl Iterator<Item = (&str, &String)> {
        let all = [
            ("legacy-start", &self.legacy_start),
            ("legacy-url", &self.legacy_url),
            ("legacy-reset", &self.legacy_reset),
        ];
        all.into_iter().filter_map(|(flag, value)| Some((flag, value.as_ref()?)))
    }

    pub fn is_given(&self) -> bool {
        self.given().next().is_some()
    }

    /// The legacy app. Of the `rewrite`'s options it shares the wait and the ports of the sinks.
    pub fn target<'s>(&self, suite: &'s Suite, rewrite: &TargetOptions) -> Result<Target<'s>, Problem> {
        let own = &suite.config.target;
        if !self.is_given() && own.start.is_none() && own.base_urls.is_empty() {
            return Err(Problem::usage(
                "a comparison needs the legacy app; give `--legacy-start CMD` or `--legacy-url URL`",
            ));
        }
        let options = TargetOptions {
            start: self.legacy_start.clone(),
            base_urls: self.legacy_url.iter().cloned().collect(),
            reset: self.legacy_reset.clone(),
            wait: rewrite.wait,
            sink_ports: rewrite.sink_ports.clone(),
            ..TargetOptions::default()
        };
        Ok(Target::new(suite, options)?)
    }
}

fn ratio(text: &str) -> Result<f64, String> {
    let ratio = text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 1.0);
    ratio.ok_or_else(|| "write a number of at least 1, such as 2.5".to_owned())
}

/// A seed that no earlier run is likely to have had, and that is short enough to type.
pub fn new_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000
}

/// Compares, and shows how far that is.
pub async fn with_progress<'s>(
    suite: &'s Suite,
    legacy: Target<'s>,
    rewrite: Target<'s>,
    options: &CompareOptions,
) -> Result<Compared, Problem> {
    let progress = Progress::new();
    let tell = |stage: Stage| match stage {
        Stage::Pass(purpose, items) => progress.begin(purpose, items),
        Stage::Item(name) => progress.test(name),
        _ => {}
    };
    Box::pin(compare(suite, legacy, rewrite, options, &tell)).await.map_err(problem)
}

fn times(latency: &Latency) -> String {
    let Latency { operation, legacy, rewrite, requests, .. } = latency;
    let requests = counted(*requests, "request");
    format!("{}: {legacy:.1?}, then {rewrite:.1?} ({requests})", printable(operation))
}

/// What was sent, what was left out, and which operations have slowed most.
fn account(compared: &Compared, seed: u64) -> String {
    let (sequences, steps) = (counted(compared.sequences, "sequence"), counted(compared.steps, "step"));
    let mut text = format!("{}  {sequences} with {steps}, by `--seed {seed}`\n", style("COMPARED").bold());
    let left_out = [
        (compared.unsteady, "sequence", "in which the legacy app did not repeat itself"),
        (compared.untidy, "sequence", "that could not clean up"),
        (compared.unconfirmed, "difference", "that did not come again"),
    ];
    for (count, noun, why) in left_out.into_iter().filter(|(count, ..)| *count > 0) {
        text += &format!("  left out: {} {why}\n", counted(count, noun));
    }
    if !compared.latencies.is_empty() {
        text += &format!("{}  the rewrite's median time over the legacy app's\n", style("LATENCY").bold());
    }
    for latency in compared.latencies.iter().take(SHOWN) {
        text += &format!("  {:>6.1}×  {}\n", latency.ratio(), times(latency));
    }
    text
}

impl Compare {
    pub async fn run(self) -> Result<Exit, Problem> {
        self.gate().run(&self.suite, &self).await
    }

    fn gate(&self) -> GateFlags {
        GateFlags { reports: self.reports.clone(), ..GateFlags::default() }
    }

    fn options(&self) -> CompareOptions {
        let mut options = CompareOptions::default();
        options.only.clone_from(&self.only);
        options.seed = self.seed.unwrap_or_else(new_seed);
        options.time_limit = self.time_limit.or(self.sequences.is_none().then_some(DEFAULT_TIME_LIMIT));
        (options.sequences, options.max_slowdown) = (self.sequences, self.max_slowdown);
        options.shard = self.shard;
        options
    }

    /// The flags that name both apps, as they were given.
    fn spelled(&self, suite: &Suite) -> Flags {
        let (mut flags, secrets) = (self.target.spelled(suite), Secrets::of(suite, std::iter::empty()));
        self.legacy.given().for_each(|(flag, value)| flags.push(flag, value, &secrets));
        flags.text += if self.disposable { " --disposable" } else { "" };
        flags
    }

    /// Writes the probes that were found, and says where.
    fn write(&self, suite: &Suite, compared: &Compared) -> Result<String, Problem> {
        let mut text = String::new();
        for (path, probe) in &compared.probes {
            let written =
                write_draft(&suite.root, path, probe).map_err(|error| Problem::usage(error.to_string()))?;
            text += &match written.outcome {
                emit::Outcome::Kept { draft } => format!("  {draft}, since {path} was edited\n"),
                _ => format!("  {path}\n"),
            };
        }
        if text.is_empty() {
            return Ok(text);
        }
        let (heading, count) = (style("FOUND").bold(), counted(compared.probes.len(), "probe"));
        Ok(format!("{heading}  {count}, which `yardstick record` on the legacy app adds to the gate\n{text}"))
    }
}

impl Gated for Compare {
    async fn outcome(&self, suite: &Suite, gate: &Gate<'_>) -> Result<Outcome, Problem> {
        let given = self.target.options()?;
        // The suite's own target is the legacy app as a rule.
        if given.start.is_none() && given.base_urls.is_empty() && !self.legacy.is_given() {
            return Err(Problem::usage(
                "a comparison needs two apps; name the rewrite with `--start` or `--base-url`, or the legacy app with `--legacy-start` or `--legacy-url`",
            ));
        }
        let (legacy, rewrite) = (self.legacy.target(suite, &given)?, Target::new(suite, given)?);
        if !(self.disposable || (legacy.renews() && rewrite.renews())) {
            return Err(Problem::usage(
                "`compare` tries writes and removals on both apps\n  help: give each a start command or a reset command, or `--disposable` if the instances can be thrown away",
            ));
        }
        let options = self.options();
        let label = |shard| gate.comparison_label(shard, |test| options.starts_from(&test.id));
        let shard = self.shard.map(label).transpose()?;
        let mut compared = with_progress(suite, legacy, rewrite, &options).await?;
        let written = self.write(suite, &compared)?;
        if self.reports.compact.is_none() {
            self.gate().say(&format!("{}{written}\n", account(&compared, options.seed)));
        }
        if self.max_slowdown.is_none() {
            let slow = compared.latencies.iter().filter(|it| it.is_over(REMARKABLE_SLOWDOWN));
            let warning =
                |it: &Latency| format!("the rewrite takes {:.0} times as long for {}", it.ratio(), times(it));
            compared.report.warnings.extend(slow.map(warning));
        }

        let flags = self.spelled(suite);
        let limit = self.max_slowdown.map(|it| format!(" --max-slowdown {it}")).unwrap_or_default();
        let command = format!(
            "yardstick compare{}{}{limit} --seed {} --sequences 0",
            self.suite.spelled(),
            flags.text,
            options.seed
        );
        if compared.report.verdict() == Verdict::Pass {
            flags.discard();
        }
        Ok(Outcome { shard, ..gate.comparison(compared.report, command)? })
    }
}
