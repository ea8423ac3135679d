//! `yardstick drive` with `--gaps`, towards a suite that covers more.

use std::path::PathBuf;
use std::process::Stdio;

use yardstick_authoring::convert::Mapping;
use yardstick_authoring::reach::{Reach, Unreached};
use yardstick_drive::{Filled, Gap, Legacy, fill_gaps};
use yardstick_reports::Exit;
use yardstick_reports::terminal::{counted, printable};
use yardstick_runtime::Target;
use yardstick_suite::Suite;

use super::convert::leftovers;
use super::drive::{Drive, problem};
use super::drive_compare::CompareFlags;
use crate::output::{aside, say};
use crate::problem::Problem;
use crate::reach::{self, CodeFlags};

/// How many lines of a command's output say why it failed.
const QUOTED_LINES: usize = 40;
/// The most stretches of code that are handed out, and the fewest lines that one has.
const MAX_STRETCHES: usize = 50;
const MIN_LINES: usize = 2;

#[derive(Debug, clap::Args)]
pub struct DriveOrFill {
    /// Have the agent write tests for the gaps in coverage. The target is then the legacy app
    #[arg(long)]
    gaps: bool,
    #[command(flatten)]
    code: CodeFlags,
    #[command(flatten)]
    drive: Drive,
    #[command(flatten)]
    comparing: CompareFlags,
}

impl DriveOrFill {
    pub async fn run(self) -> Result<Exit, Problem> {
        let (DriveOrFill { gaps, code, drive, comparing }, usage) =
            (self, |message: &str| Err(Problem::usage(message)));
        let reach = code.read()?;
        comparing.check()?;
        if !gaps {
            return if reach.is_some() {
                usage("`--code` goes with `--gaps`")
            } else {
                comparing.run(drive).await
            };
        }
        let suite = drive.suite.load()?;
        if !Target::new(&suite, drive.target.options()?)?.renews() {
            return usage(
                "a drive records many times, so it needs `--start CMD`, or `--base-url` with `--reset CMD`, for the legacy app",
            );
        }
        let arguments =
            [vec![format!("--suite={}", suite.root.display())], drive.target.arguments()].concat();
        leftovers(&suite)?;
        let mut legacy = LegacyApp { root: suite.root.clone(), arguments, code, reach };
        let filled = fill_gaps(&drive.options(&suite), &mut legacy).await;
        Ok(sum_up(&filled.map_err(problem)?))
    }
}

/// The legacy app, which this program's own `record` and `mutate` run tests on.
#[derive(Debug)]
struct LegacyApp {
    /// The suite's folder.
    root: PathBuf,
    /// The flags that name the suite and the target.
    arguments: Vec<String>,
    code: CodeFlags,
    /// What has run so far.
    reach: Option<Reach>,
}

impl LegacyApp {
    fn stretches(&self) -> Vec<Unreached> {
        let all = self.reach.iter().flat_map(Reach::unreached);
        all.filter(|part| part.lines >= MIN_LINES).take(MAX_STRETCHES).collect()
    }

    /// Runs one of this program's commands on `tests`. The error has the end of what it said.
    async fn run(&self, command: &str, tests: &[String]) -> Result<(), String> {
        let mut program =
            tokio::process::Command::new(std::env::current_exe().map_err(|error| error.to_string())?);
        program.arg(command).args(&self.arguments).args(tests.iter().map(|test| format!("--only={test}")));
        let output = program
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await
            .map_err(|error| error.to_string())?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let lines: Vec<_> = said.lines().collect();
        let end = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        if output.status.success() {
            Ok(())
        } else {
            Err(format!("`yardstick {command}` fails on its tests.\n{end}"))
        }
    }
}

impl Legacy for LegacyApp {
    fn unreached(&self, suite: &Suite) -> Vec<Gap> {
        let unconverted =
            leftovers(suite).into_iter().flatten().map(|left| Gap::in_code(left.title, left.card));
        let stretches = self.stretches();
        unconverted
            .chain(stretches.iter().map(|part| Gap::in_code(part.to_string(), reach::card(suite, part))))
            .collect()
    }

    async fn prove(&mut self, tests: &[String]) -> Result<(), String> {
        let suite = Suite::load(&self.root).map_err(|invalid| invalid.to_string())?;
        let mappings = Mapping::all(&suite).map_err(|error| error.to_string())?;
        if let Some(lost) = mappings.iter().find_map(|mapping| mapping.lost_check(&suite)) {
            return Err(format!("A check of an old test may not be removed or loosened: {lost}."));
        }
        self.run("record", tests).await?;
        self.run("mutate", tests).await?;
        // The last run is a plain one, so that the app's report of its code tells what the tests reach.
        self.run("replay", tests).await
    }

    fn has_reached(&mut self, gap: &Gap) -> bool {
        if self.stretches().iter().all(|part| part.to_string() != gap.title) {
            let left = Suite::load(&self.root).ok().and_then(|suite| leftovers(&suite).ok());
            return left.is_some_and(|left| left.iter().all(|it| it.title != gap.title));
        }
        let Some((mut both, latest)) = self.reach.clone().zip(self.code.read().ok().flatten()) else {
            return false;
        };
        both.merge(latest);
        let has_reached = both.unreached().iter().all(|part| part.to_string() != gap.title);
        if has_reached {
            self.reach = Some(both);
        }
        has_reached
    }

    fn tell(&mut self, line: &str) {
        aside(&format!("{}\n", printable(line)));
    }
}

/// Prints what came of the drive, which succeeds if it leaves no gap.
fn sum_up(filled: &Filled) -> Exit {
    filled
        .closed
        .iter()
        .for_each(|(title, commit)| say(&format!("covered  {}, in {commit}\n", printable(title))));
    for (title, diagnosis) in &filled.blocked {
        say(&format!(
            "blocked  {}: {}\n",
            printable(title),
            printable(diagnosis.lines().next().unwrap_or(""))
        ));
    }
    let (closed, blocked, untried) =
        (counted(filled.closed.len(), "gap"), filled.blocked.len(), filled.untried);
    say(&format!("{closed} closed, {blocked} blocked, {untried} not tried\n"));
    if blocked + untried == 0 { Exit::Success } else { Exit::Guard }
}
