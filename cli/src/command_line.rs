//! The command line: every command, and the help that lists them by stage.

use std::fmt::Write;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{
    accept, amplify, capture, check, compare, coverage, demo, describe, discover, doctor, drive_gaps,
    explain, export, generate, import, init, look, merge, mutate, next, record, replay, review, shadow,
    verify,
};

/// The stages of a migration in their order, each with its commands.
const STAGES: [(&str, &[&str]); 7] = [
    ("Start", &["demo", "init", "doctor"]),
    ("Write tests", &["discover", "import", "capture", "generate", "amplify", "look"]),
    ("Freeze the legacy app", &["record", "explain"]),
    ("Check the suite", &["check", "coverage", "mutate"]),
    ("Gate the rewrite", &["replay", "merge", "compare", "shadow", "review", "accept", "digest", "verify"]),
    ("Hand the work to an agent", &["next", "drive"]),
    ("Other commands", &["export", "completions", "man", "schema", "demo-app", "help"]),
];

const EXIT_CODES: &str = "Exit codes:
  0  every selected test matched and every guard holds
  1  the target behaves differently
  2  bad usage or an invalid suite
  3  no verdict: no target, browser, store, golden or test
  4  behaviour matched but a guard failed";

const EXIT_CODES_OF_MUTATE: &str = "Exit codes:
  0  no live mutant survived, and the score is high enough
  1  a test does not pass as it is, and so was not mutated
  2  bad usage or an invalid suite
  3  a mutant could not run, or there is no target, golden or test
  4  a live mutant survived, or the score is too low";

/// Freeze what a legacy web app does, and gate its rewrite.
#[derive(Debug, Parser)]
#[command(name = "yardstick", version, after_help = EXIT_CODES, max_term_width = 110)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Log each step, request and status to standard error, with secrets hidden
    #[arg(long, short, global = true, help_heading = "Logging")]
    pub verbose: bool,
}

impl Arguments {
    /// Reads the process's arguments. Prints help or a usage error and exits, where they call for that.
    pub fn read() -> Arguments {
        let matches = Arguments::command().help_template(help_by_stage()).get_matches();
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// The template of the top-level help. Clap itself lists all commands under one heading.
fn help_by_stage() -> String {
    let mut root = Arguments::command();
    root.build();
    let (heading, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());
    let width = root.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (stage, names) in STAGES {
        let _ = writeln!(template, "\n{heading}{stage}:{heading:#}");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let (name, about) = (command.get_name(), command.get_about().cloned().unwrap_or_default());
            let _ = writeln!(template, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    template + &format!("\n{heading}Options:{heading:#}\n{{options}}{{after-help}}")
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Record a small built-in app, then replay a faithful rewrite and a buggy one
    Demo(demo::Demo),
    /// Start a suite
    Init(init::Init),
    /// Draft a probe or a flow from what a person, a client or a WebDriver suite does with the app
    Capture(capture::Capture),
    /// Run the suite on the legacy app, and freeze what it does
    Record(record::Record),
    /// Run the suite on a rewrite, and compare
    #[command(after_help = EXIT_CODES)]
    Replay(replay::Replay),
    /// Join the results of shards into one verdict, report and evidence
    #[command(after_help = EXIT_CODES)]
    Merge(merge::Merge),
    /// Send new requests to both the legacy app and a rewrite, and write a probe for each difference
    #[command(after_help = EXIT_CODES)]
    Compare(compare::Compare),
    /// Send real traffic to a rewrite too, from a proxy, an access log or a HAR, and report what differs
    #[command(after_help = EXIT_CODES)]
    Shadow(shadow::Shadow),
    /// Prove that the tests can fail, by mutating responses, writes and flows
    #[command(after_help = EXIT_CODES_OF_MUTATE)]
    Mutate(mutate::Mutate),
    /// Check the suite and its goldens, with no target and no secrets
    Check(check::Check),
    /// Show what the suite covers, item by item, with no target
    Coverage(coverage::Coverage),
    /// Fill the inventory of API operations or of journeys
    #[command(subcommand)]
    Discover(discover::Discover),
    /// Write probes and flows from the app's pages, forms and listed operations, by trying them on a disposable instance
    Generate(generate::Generate),
    /// Write tests that try each operation with the wrong caller, thing, values and text
    Amplify(amplify::Amplify),
    /// Bring in what other tools wrote
    #[command(subcommand)]
    Import(import::Import),
    /// Write tests for other tools
    #[command(subcommand)]
    Export(export::Export),
    /// Walk through the latest replay's differences, grouped by cause, and accept the intended ones
    Review(review::Review),
    /// Accept differences of the latest replay, with a reason and with no terminal
    Accept(accept::Accept),
    /// Print a card for the most useful next piece of work
    Next(next::Next),
    /// Hand cards to a coding agent until the rewrite passes, keeping only what does
    Drive(drive_gaps::DriveOrFill),
    /// Check that evidence of a replay is whole, and is about this suite and this rewrite
    Verify(verify::Verify),
    /// Print the suite's digest, to pin a replay to
    Digest(verify::Digest),
    /// Tell why a leaf was frozen as it was
    Explain(explain::Explain),
    /// Print the locators that a page offers, for whoever writes a flow
    Look(look::Look),
    /// Name whatever browser flows need that is missing here
    Doctor(doctor::Doctor),
    /// Print a shell's completion script
    Completions(describe::Completions),
    /// Print the manual page, or write one for each command
    Man(describe::Man),
    /// Print a JSON Schema, by which an editor can check and complete a suite's files
    Schema(describe::Schema),
    /// Serve one edition of the demo's app on $PORT, with its database in $DATA_DIR
    DemoApp(demo::DemoApp),
}

impl Command {
    /// Whether the command may start processes, which a signal must end. The other commands do not catch
    /// signals, since they may block, as on a prompt.
    pub fn starts_processes(&self) -> bool {
        match self {
            Command::Discover(discover) => !discover.is_offline(),
            Command::Import(import) => matches!(import, import::Import::Cypress(_)),
            Command::Review(_) | Command::Export(_) | Command::Check(_) | Command::Coverage(_) => false,
            // It takes a signal as the word to print its report.
            Command::Shadow(_) => false,
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_stage() {
        let mut root = Arguments::command();
        root.build();
        let mut commands: Vec<_> = root.get_subcommands().map(clap::Command::get_name).collect();
        let mut staged = STAGES.map(|(_, names)| names).concat();
        commands.sort_unstable();
        staged.sort_unstable();
        assert_eq!(staged, commands);
    }
}
