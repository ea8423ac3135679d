//! `yardstick export`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use console::style;
use yardstick_export::{FolderError, Omission, Project};
use yardstick_reports::terminal::{counted, printable};
use yardstick_reports::{Exit, shell_quoted};

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Subcommand)]
pub enum Export {
    /// Write the flows as a Playwright Test project, which runs without yardstick
    Playwright(Playwright),
}

#[derive(Debug, Args)]
pub struct Playwright {
    /// The project's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    suite: SuiteFlag,
}

fn say_omissions(heading: &str, omissions: &[Omission]) {
    say(&format!("{heading}\n"));
    for omission in omissions {
        say(&format!(
            "  {}\n",
            printable(&format!("{}  {}: {}", omission.at, omission.step, omission.reason))
        ));
    }
}

impl Export {
    pub fn run(self) -> Result<Exit, Problem> {
        let Export::Playwright(Playwright { folder, suite }) = self;
        let project = Project::of(&suite.load()?)
            .map_err(|error| Problem::usage(format!("cannot read a file that a flow sends: {error}")))?;
        if project.tests.is_empty() {
            return Err(Problem::no_verdict("the suite has no flows, so nothing was written"));
        }
        project.write(&folder).map_err(|error| match error {
            FolderError::Edited(_) => Problem::usage(format!(
                "{error}\n  help: nothing was written; export to another folder and merge, or remove those files"
            )),
            _ => Problem::usage(error.to_string()),
        })?;
        if !project.seed_omissions.is_empty() {
            say_omissions(&format!("{}  seed", style("IN PART").yellow()), &project.seed_omissions);
        }
        let (mut skipped, mut partial) = (0, 0);
        for test in project.tests.iter().filter(|test| test.skipped.is_some() || !test.omissions.is_empty()) {
            let id = printable(&test.id);
            let (count, heading) = match &test.skipped {
                Some(reason) => {
                    (&mut skipped, format!("{}  {id}: {}", style("SKIPPED").red(), printable(reason)))
                }
                None => (&mut partial, format!("{}  {id}", style("IN PART").yellow())),
            };
            *count += 1;
            say_omissions(&heading, &test.omissions);
        }
        let (all, whole) = (project.tests.len(), project.tests.len() - skipped - partial);
        let variables: String = project.variables.iter().map(|name| format!("{name}=… ")).collect();
        say(&format!(
            "\n{}  {}: {whole} whole, {partial} in part, {skipped} skipped\n\nTo run them on a fresh instance:\n  \
             cd {} && npm install\n  {variables}YARDSTICK_BASE_URL=… npx playwright test\n",
            style("EXPORTED").green().bold(),
            counted(all, "flow"),
            shell_quoted(&folder.to_string_lossy()),
        ));
        if skipped == all {
            return Err(Problem::no_verdict("every test is skipped, so the project checks nothing"));
        }
        Ok(Exit::Success)
    }
}
