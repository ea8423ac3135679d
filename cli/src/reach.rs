//! Code coverage of the legacy app, as text and as cards.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use yardstick_authoring::reach::{Reach, Unreached};
use yardstick_reports::terminal::{counted, printable};
use yardstick_suite::Suite;

use crate::problem::Problem;

/// The committed report of what ran, from the suite's folder.
pub const REPORT_FILE: &str = "inventory/code.md";
/// How many stretches that never ran the terminal lists, and how many that report does.
const LISTED: usize = 15;
const REPORTED: usize = 200;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CodeFlags {
    /// Reports of the legacy app's code coverage: LCOV, Cobertura, Clover, JaCoCo or Go
    #[arg(long, value_name = "FILE", num_args = 1..)]
    code: Vec<PathBuf>,
    /// Leave out the source files whose path matches, such as '*/vendor/*'; may be repeated
    #[arg(long, value_name = "GLOB", requires = "code")]
    skip_code: Vec<String>,
}

impl CodeFlags {
    /// What the reports say, if any are given.
    pub fn read(&self) -> Result<Option<Reach>, Problem> {
        let read =
            || Reach::read(&self.code, &self.skip_code).map_err(|error| Problem::usage(error.to_string()));
        (!self.code.is_empty()).then(read).transpose()
    }
}

/// Where `part` is, without the folder that all files share.
fn place(reach: &Reach, part: &Unreached) -> String {
    let mut part = part.clone();
    part.path = Path::new(&part.path)
        .strip_prefix(reach.root())
        .map_or(part.path.clone(), |it| it.display().to_string());
    printable(&part.to_string())
}

fn figures(reach: &Reach) -> String {
    let functions = Some(reach.functions()).filter(|share| share.all > 0);
    format!(
        "lines {}{}",
        reach.lines(),
        functions.map(|share| format!(", functions {share}")).unwrap_or_default()
    )
}

pub fn terminal(reach: &Reach) -> String {
    let (all, mut text) =
        (reach.unreached(), format!("{}  {}\n", console::style("CODE").bold(), figures(reach)));
    for (number, part) in all.iter().take(LISTED).enumerate() {
        let heading = if number == 0 { "  never ran, the largest first:\n" } else { "" };
        let _ = writeln!(text, "{heading}  {:>9}  {}", counted(part.lines, "line"), place(reach, part));
    }
    if all.len() > LISTED {
        let _ = writeln!(
            text,
            "  and {} more; `--write` lists up to {REPORTED} in {REPORT_FILE}",
            all.len() - LISTED
        );
    }
    text
}

pub fn markdown(reach: &Reach) -> String {
    let row = |part: &Unreached| format!("    {:>5}  {}\n", part.lines, place(reach, part));
    let rows: String = reach.unreached().iter().take(REPORTED).map(row).collect();
    format!(
        "# Code that the suite runs\n\n`yardstick coverage --code` writes this file. It found {}.\n\nThese never ran, the largest first, each after its number of lines:\n\n{rows}",
        figures(reach)
    )
}

/// The card for making `part` run.
pub fn card(suite: &Suite, part: &Unreached) -> String {
    yardstick_drive::code_card(suite, &part.to_string(), part.lines, part.source().as_deref())
}
