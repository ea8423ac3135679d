//! `yardstick demo`, and the app that it records.

use std::path::{Path, PathBuf};

use clap::Args;
use console::style;
use yardstick_demo::{BUGS, Edition, FLOWS, INVENTORY, SUITE, Settings};
use yardstick_gate::Gate;
use yardstick_golden::time::Offset;
use yardstick_reports::{Exit, Outcome, shell_quoted, terminal};
use yardstick_runtime::Verdict;
use yardstick_suite::{CONFIG_FILE, read_text};

use super::init::{toml_line, write_missing};
use super::record::Record;
use super::replay::Replay;
use crate::arguments::{SuiteFlag, TargetFlags};
use crate::gate::Gated;
use crate::output::say;
use crate::problem::Problem;
use crate::selection::SelectionFlags;

#[derive(Debug, Args)]
pub struct Demo {
    /// Where to write the demo's suite
    #[arg(default_value = "yardstick-demo")]
    dir: PathBuf,
    /// Show instead a rewrite that passes the written tests, and fails those that `amplify` adds
    #[arg(long)]
    amplify: bool,
}

#[derive(Debug, Args)]
pub struct DemoApp {
    /// legacy, faithful or buggy
    edition: Edition,
    /// Add bugs that no written test shows
    #[arg(long)]
    hasty: bool,
    #[arg(long, env = "PORT", default_value_t = 8080)]
    port: u16,
    /// Where to keep the database [default: a temporary folder]
    #[arg(long, env = "DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The port on 127.0.0.1 to send mail to [default: send none]
    #[arg(long, env = "YARDSTICK_SMTP_PORT", value_name = "PORT")]
    smtp_port: Option<u16>,
    /// Shift the app's clock, as in +40d or -3h
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true, value_parser = clock_offset)]
    clock: Option<jiff::SignedDuration>,
}

fn clock_offset(text: &str) -> Result<jiff::SignedDuration, String> {
    let offset =
        Offset::parse(text).filter(|offset| offset.months == 0 && offset.seconds.abs() < 400_000_000);
    Ok(jiff::SignedDuration::from_secs(
        offset.ok_or("write a sign, a number and d, h, m or s, as in +40d")?.seconds,
    ))
}

impl DemoApp {
    pub async fn run(self) -> Result<Exit, Problem> {
        let failed = |error| Problem::no_verdict(format!("the demo's app cannot run: {error}"));
        let scratch = self.data_dir.is_none().then(tempfile::tempdir).transpose().map_err(failed)?;
        let data_dir =
            self.data_dir.or(scratch.as_ref().map(|scratch| scratch.path().to_owned())).unwrap_or_default();
        say(&format!(
            "serving the {} app at http://127.0.0.1:{}, with its data in {}\n",
            self.edition,
            self.port,
            data_dir.display()
        ));
        let settings = Settings {
            edition: self.edition,
            port: self.port,
            data_dir,
            smtp_port: self.smtp_port,
            clock_offset: self.clock.unwrap_or_default(),
        };
        if self.hasty {
            yardstick_demo::serve_hasty(settings).await
        } else {
            yardstick_demo::serve(settings).await
        }
        .map_err(failed)?;
        Ok(Exit::Success)
    }
}

/// The shell command that starts an edition of the app.
pub(super) fn start(edition: Edition) -> String {
    let own = std::env::current_exe().ok().and_then(|path| path.canonicalize().ok());
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .find_map(|folder| folder.join("yardstick").canonicalize().ok());
    let program = own
        .filter(|own| Some(own) != on_path.as_ref())
        .map_or("yardstick".to_owned(), |own| shell_quoted(&own.to_string_lossy()));
    format!("{program} demo-app {edition}")
}

pub(super) fn heading(text: &str) {
    say(&format!("\n{}\n\n", style(text).cyan().bold()));
}

impl Demo {
    pub async fn run(self) -> Result<Exit, Problem> {
        write_suite(&self.dir)?;
        let suite = SuiteFlag { suite: Some(self.dir.clone()) };
        say(&format!(
            "The demo's suite is in {}. It holds requests, and no expected values or rules.\n",
            self.dir.display()
        ));
        let missing =
            yardstick_runtime::doctor(Some(&suite.load()?)).await.into_iter().find(|check| !check.ok);
        let no_browser =
            missing.map(|check| format!("{}; `yardstick doctor` says how to mend that", check.detail));
        if let Some(problem) = &no_browser {
            say(&terminal::warning(&format!(
                "the browser flows are left out, and the other layers run: {problem}"
            )));
        }
        let only = no_browser.iter().flat_map(|_| ["snapshot", "probes/*"]).map(str::to_owned).collect();
        let selection = SelectionFlags { only, ..SelectionFlags::default() };
        if self.amplify {
            return super::demo_amplified::show(&suite, &selection).await;
        }
        let target = |edition| TargetFlags { start: Some(start(edition)), ..TargetFlags::default() };

        heading("1. Record the legacy app");
        Record {
            suite: suite.clone(),
            selection: selection.clone(),
            target: target(Edition::Legacy),
            ..Record::default()
        }
        .run()
        .await?;
        let replay = async |edition| -> Result<Outcome, Problem> {
            let loaded = suite.load()?;
            let outcome = Replay {
                suite: suite.clone(),
                selection: selection.clone(),
                target: target(edition),
                ..Replay::default()
            }
            .outcome(&loaded, &Gate::new(&loaded)?)
            .await?;
            say(&terminal::outcome(&outcome));
            Ok(outcome)
        };
        heading("2. Replay a faithful rewrite, with other ids and markup, and another framework's habits");
        let faithful = replay(Edition::Faithful).await?;
        heading("3. Replay a buggy rewrite");
        let buggy = replay(Edition::Buggy).await?;

        heading("The bugs in that rewrite");
        let mut missed = 0;
        for bug in BUGS {
            let is_caught = buggy
                .report
                .tests
                .iter()
                .any(|test| test.id == bug.caught_by && test.verdict == Verdict::Differs);
            let is_skipped = bug.needs_browser && no_browser.is_some();
            missed += usize::from(!is_caught && !is_skipped);
            let mark = if is_caught {
                style("caught ").green()
            } else if is_skipped {
                style("not run").yellow()
            } else {
                style("MISSED ").red()
            };
            say(&format!("  {mark}  {}\n", bug.what));
        }
        if faithful.exit() != Exit::Success || missed > 0 {
            return Err(Problem {
                exit: Exit::Differs,
                message: "the demo did not go as it should; if you changed its suite, try it in a new folder"
                    .into(),
            });
        }
        let (flags, buggy) = (suite.spelled(), shell_quoted(&start(Edition::Buggy)));
        say(&format!(
            "\nThe faithful rewrite passed and the buggy one did not. Change the suite, and try:\n  yardstick record{flags}\n  yardstick explain{flags} snapshot\n  yardstick replay{flags} --start {buggy} --report html=report.html\nTo see bugs that these tests miss, and how `amplify` finds them:\n  yardstick demo --amplify yardstick-amplified\n"
        ));
        Ok(Exit::Success)
    }
}

/// Writes the demo's suite. In a folder that an earlier demo wrote, the user's changes stay.
fn write_suite(folder: &Path) -> Result<(), Problem> {
    let is_demo = read_text(&folder.join(CONFIG_FILE)).is_ok_and(|config| config.contains("demo-app"));
    if !is_demo && SUITE.iter().chain(FLOWS).any(|(name, _)| folder.join(name).exists()) {
        return Err(Problem::usage(format!(
            "{} holds another suite, and was left as it is\n  help: give the demo a new folder",
            folder.display()
        )));
    }
    let target = format!("format = 1\n\n[target]\n{}", toml_line("start", &start(Edition::Legacy)));
    let config = SUITE
        .iter()
        .find(|(name, _)| *name == CONFIG_FILE)
        .map_or(String::new(), |(_, text)| text.replacen("format = 1\n", &target, 1));
    write_missing(folder, &[(CONFIG_FILE, &config)])?;
    write_missing(folder, &[SUITE, FLOWS, INVENTORY].concat()).map(drop)
}
