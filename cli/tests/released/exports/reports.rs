//! What the first release of `yardstick-reports` exports.

use std::collections::HashMap;
use std::fmt::Debug;
use std::str::FromStr;

use yardstick_guards::{Account, Group, LastRun, Mutated, Pin, RatchetStanding, Violation};
use yardstick_inventory::Coverage;
use yardstick_reports::*;
use yardstick_runtime::{Finding, Report, TestResult};
use yardstick_suite::Shard;

exported! {
    fn causes(&Report) -> Vec<Cause>;
    fn compact::capped(&[String], &str, usize) -> String;
    fn compact::cause(&Group, &LastRun) -> String;
    fn compact::causes(&[Group], &LastRun) -> Vec<String>;
    fn compact::outcome(&Outcome, usize) -> String;
    fn coverage::details(&Coverage) -> String;
    fn coverage::summary(&Coverage, bool) -> String;
    fn last_run(&Outcome, HashMap<String, Vec<Option<Pin>>>, Vec<Pin>) -> LastRun;
    fn markdown::coverage(&Coverage) -> String;
    fn shell_quoted(&str) -> String;
    fn terminal::account(&Account) -> String;
    fn terminal::counted(usize, &str) -> String;
    fn terminal::diff(&str, &str, usize, usize) -> String;
    fn terminal::outcome(&Outcome) -> String;
    fn terminal::printable(&str) -> String;
    fn terminal::printable_lines(&str) -> String;
    fn terminal::test(&TestResult, Option<&str>) -> String;
    fn terminal::violation(&Violation) -> String;
    fn terminal::violations(&[Violation]) -> Vec<String>;
    fn terminal::warning(&str) -> String;
}

exported! {
    fields Cause { places: Vec<Place> }
    impl Cause: Debug, Send, Sync;
    fn Cause::example(&Cause) -> Place;
    fn Cause::tests(&Cause) -> Vec<&TestResult>;
    fn Cause::key(&Cause) -> String;
    fn Cause::paths(&Cause) -> Vec<String>;
    fn Cause::extent(&Cause) -> String;
    fn Cause::title(&Cause) -> String;
}

exported! {
    enum Exit { Success, Differs, Usage, NoVerdict, Guard }
    impl Exit: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    struct MutationOutcome { mutated: Mutated, violations: Vec<Violation>, coverage: Coverage }
    impl MutationOutcome: Debug, Send, Sync;
    fn MutationOutcome::exit(&MutationOutcome) -> Exit;
    fn MutationOutcome::terminal(&MutationOutcome, bool) -> String;
    fn MutationOutcome::json(&MutationOutcome) -> String;
}

exported! {
    struct Outcome {
        report: Report, violations: Vec<Violation>, coverage: Coverage, ratchet: Option<RatchetStanding>,
        last: LastRun, suite: String, command: String, is_selection: bool, shard: Option<ShardLabel>
    }
    impl Outcome: Clone, Debug, Default, Send, Sync;
    fn Outcome::exit(&Outcome) -> Exit;
    fn Outcome::again(&Outcome, &str) -> String;
}

exported! {
    struct Place { test: &TestResult, finding: &Finding }
    impl Place: Clone, Copy, Debug, Send, Sync;
}

exported! {
    enum ReportKind { Json, Junit, Html, Markdown }
    impl ReportKind: Clone, Copy, Debug, Eq, FromStr, PartialEq, Send, Sync;
    fn ReportKind::render(ReportKind, &Outcome) -> String;
}

exported! {
    struct ShardLabel {
        shard: Shard, suite_digest: String, selection: Option<String>, rewrite: Option<String>
    }
    impl ShardLabel: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    struct ShardReport {
        label: ShardLabel, report: Report, violations: Vec<Violation>, proposals: Vec<Vec<Option<Pin>>>,
        stale: Vec<Pin>, command: String
    }
    impl ShardReport: Debug, Send, Sync;
    fn ShardReport::parse(&str) -> Result<ShardReport, String>;
}
