//! A run of mutants, for the terminal and as JSON.

use std::fmt::Write;

use console::style;
use serde_json::{Value, json};
use yardstick_golden::FORMAT;
use yardstick_guards::Violation;
use yardstick_history::{ExcusedByTest, Mutated, MutatedTest, Score, Survivor};
use yardstick_inventory::Coverage;
use yardstick_runtime::Verdict;
use yardstick_suite::{MutantKind, Test};

use crate::Exit;
use crate::json::{TestJson, ViolationJson};
use crate::terminal::{self, counted, place, printable, printable_lines};

/// How many response survivors the terminal names, the widest first, unless asked for all.
const NAMED: usize = 20;
const FAMILIES: [(&str, &[MutantKind]); 3] = [
    ("responses", &[MutantKind::Response]),
    ("dropped writes", &[MutantKind::Drop]),
    ("flows", &[MutantKind::Skip, MutantKind::Swallow, MutantKind::Hide]),
];

/// All that `mutate` found.
#[derive(Debug)]
pub struct MutationOutcome<'s> {
    /// What became of each test's mutants.
    pub mutated: Mutated<'s>,
    /// The weak tests, and a score that is too low.
    pub violations: Vec<Violation>,
    /// The suite's coverage, with the features that are proven.
    pub coverage: Coverage,
}

fn block(heading: impl std::fmt::Display, test: &Test, survivor: &Survivor, lines: [&str; 2]) -> String {
    let label = test.steps.get(survivor.step - 1).map_or("", |step| &step.label);
    format!(
        "{heading}  {}\n  {} {}  {}\n  {}\n  help: {}\n",
        style(printable(&test.id)).bold(),
        style("-->").blue(),
        place(survivor.at(test)),
        printable(label),
        printable_lines(lines[0]),
        printable(lines[1])
    )
}

/// How many mutants all tests excused as varied, and as assumed.
fn totals(excused: &ExcusedByTest) -> [usize; 2] {
    excused.values().fold([0, 0], |[varied, assumed], it| [varied + it.varied, assumed + it.assumed])
}

impl MutationOutcome<'_> {
    /// The exit code. A survivor fails the run, even if other mutants could not run.
    pub fn exit(&self) -> Exit {
        let Mutated { failed, .. } = &self.mutated;
        if failed.iter().any(|result| result.is_invalid) {
            Exit::Usage
        } else if failed.iter().any(|result| result.verdict == Verdict::Differs) {
            Exit::Differs
        } else if !self.violations.is_empty() {
            Exit::Guard
        } else if !failed.is_empty()
            || self.mutated.unrun().next().is_some()
            || self.mutated.score(|_| true) == Score::default()
        {
            Exit::NoVerdict
        } else {
            Exit::Success
        }
    }

    /// The survivors that are not waived.
    fn survivors(&self) -> impl Iterator<Item = (&Test, &Survivor)> {
        let all = self
            .mutated
            .tests
            .iter()
            .flat_map(|it| it.proof.survivors.iter().map(|survivor| (it.test, survivor)));
        all.filter(|(test, survivor)| survivor.waiver(test).is_none())
    }

    /// The report for the terminal. With `names_all`, it names every response survivor.
    pub fn to_terminal(&self, excused: &ExcusedByTest, names_all: bool) -> String {
        let mutated = &self.mutated;
        let (live, open): (Vec<_>, Vec<_>) = self.survivors().partition(|(_, it)| it.kind.is_live());
        let mut open = terminal::grouped(open.into_iter().map(|it| (&it.1.what, it)));
        let count = |alike: &[(&Test, &Survivor)]| alike.iter().map(|(_, it)| it.count).sum::<usize>();
        open.sort_by_key(|(_, alike)| std::cmp::Reverse(count(alike)));
        let unnamed = open.split_off(if names_all { open.len() } else { open.len().min(NAMED) });
        let mut blocks: Vec<_> = open
            .iter()
            .map(|(what, alike)| {
                let (mut what, (test, it)) =
                    (format!("{} survived: {what}", counted(count(alike), "response mutant")), alike[0]);
                let others = &alike[1..alike.len().min(if names_all { usize::MAX } else { 6 })];
                what.extend(others.iter().map(|(test, it)| format!("\n    also at {}", it.at(test))));
                if others.len() + 1 < alike.len() {
                    what +=
                        &format!("\n    … and in {}", counted(alike.len() - others.len() - 1, "more step"));
                }
                block(style("OPEN").yellow().bold(), test, it, [&what, &it.cure])
            })
            .collect();
        if !unnamed.is_empty() {
            blocks.push(format!("… and {} more that are open; `--all` names them\n", unnamed.len()));
        }
        blocks.extend(mutated.failed.iter().map(|result| {
            terminal::test(result, None) + "  it was not mutated, since it must pass as it is first\n"
        }));
        blocks.extend(mutated.unrun().map(|(test, unrun)| {
            let what = format!("its `{}` mutant shows nothing: {}", unrun.mutant.kind.name(), unrun.reason);
            block(
                style("NOT RUN").yellow().bold(),
                test,
                &unrun.mutant,
                [&what, "it counts as no kill; run `mutate` again once that is mended"],
            )
        }));
        blocks.extend(live.iter().map(|(test, it)| {
            let cure = format!("{}; or, if nothing can show it, `waive: <reason>` on the step", it.cure);
            block(
                style("SURVIVED").red().bold(),
                test,
                it,
                [&format!("{}: {}", it.kind.name(), it.what), &cure],
            )
        }));
        blocks.extend(self.violations.iter().filter(|it| it.guard != "weak").map(terminal::violation));
        blocks.extend(
            Some(mutated.warnings.iter().map(|it| terminal::warning(it)).collect::<String>())
                .filter(|it| !it.is_empty()),
        );
        blocks.extend(self.coverage.is_known().then(|| crate::coverage::summary(&self.coverage, false)));
        blocks.push(self.summary(excused));
        blocks.join("\n")
    }

    /// The line on the mutants that count for nothing.
    fn excuses(&self, excused: &ExcusedByTest) -> String {
        let [varied, assumed] = totals(excused);
        let mut line = format!("  {:14}  {varied} where the legacy app was seen to vary", "excused");
        if assumed > 0 {
            let _ = write!(line, "; {assumed} in goldens of format 1, which do not say whether it was");
        }
        let uncounted = self.mutated.tests.iter().filter(|it| !excused.contains_key(&it.test.id)).count();
        if uncounted > 0 {
            let _ = write!(line, "; not counted in {}, which `--again` mends", counted(uncounted, "test"));
        }
        line + "\n"
    }

    fn summary(&self, excused: &ExcusedByTest) -> String {
        let (mutated, mut text) = (&self.mutated, format!("{}\n", style("MUTANTS").bold()));
        for (name, kinds) in FAMILIES {
            let score = mutated.score(|kind| kinds.contains(&kind));
            let unrun = mutated.unrun().filter(|(_, unrun)| kinds.contains(&unrun.mutant.kind)).count();
            let _ = write!(
                text,
                "  {name:14}  {} of {} killed",
                score.killed,
                score.killed + score.survived + unrun
            );
            if unrun == 0
                && let Some(percent) = score.percent()
            {
                let _ = write!(text, " ({percent}%)");
            }
            let others = [(score.waived, "waived"), (unrun, "not run")];
            text.extend(others.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}")));
            if kinds == [MutantKind::Response] && !mutated.matching.is_zero() {
                let _ = write!(text, ", in {:.1} s", mutated.matching.as_secs_f64());
            }
            text.push('\n');
        }
        text += &self.excuses(excused);
        let heading = match self.exit() {
            Exit::Success => style("PASSED").green(),
            Exit::NoVerdict => style("NO VERDICT").yellow(),
            _ => style("FAILED").red(),
        };
        let tests = |test: fn(&&MutatedTest) -> bool| mutated.tests.iter().filter(test).count();
        let (proven, all) = (
            tests(|it| it.unrun.is_empty() && it.proof.proves(it.test)),
            tests(|_| true) + mutated.failed.len(),
        );
        let _ = write!(text, "\n{}  {proven} of {} kill their mutants", heading.bold(), counted(all, "test"));
        let others = [
            (tests(|it| it.proof == Default::default() && it.unrun.is_empty()), "with none"),
            (mutated.failed.len(), "not passing"),
            (tests(|it| it.is_stored), "unchanged since the last run"),
        ];
        text.extend(others.iter().filter(|it| it.0 > 0).map(|(count, what)| format!(", {count} {what}")));
        text + &format!(" ({:.1} s)\n", mutated.duration.as_secs_f64())
    }

    /// The JSON report. Its fields are a contract: they may gain siblings, and never change or go.
    pub fn to_json(&self, excused: &ExcusedByTest) -> String {
        let [varied, assumed] = totals(excused);
        let mutated = &self.mutated;
        let score = |it: Score| json!({"killed": it.killed, "survived": it.survived, "waived": it.waived, "percent": it.percent()});
        let mutant = |test: &Test, it: &Survivor| {
            let at = it.at(test);
            json!({
                "kind": it.kind.name(), "step_number": it.step, "file": &*at.file, "line": at.line,
                "count": it.count, "what": it.what, "cure": it.cure, "waived": it.waiver(test),
            })
        };
        let test = |MutatedTest { test, proof, unrun, is_stored }: &MutatedTest| {
            let not_run = unrun.iter().map(|unrun| {
                let mut entry = mutant(test, &unrun.mutant);
                entry["reason"] = unrun.reason.as_str().into();
                entry
            });
            json!({
                "id": test.id, "proven": unrun.is_empty() && proof.proves(test), "stored": is_stored, "killed": proof.killed,
                "survivors": proof.survivors.iter().map(|it| mutant(test, it)).collect::<Value>(),
                "excused": excused.get(&test.id),
                "not_run": not_run.collect::<Value>(),
            })
        };
        let json = json!({
            "format": FORMAT,
            "exit_code": self.exit() as u8,
            "duration_ms": mutated.duration.as_millis() as u64,
            "response_mutants_ms": mutated.matching.as_millis() as u64,
            "score": score(mutated.score(|_| true)),
            "excused": {"varied": varied, "assumed": assumed},
            "kinds": MutantKind::ALL.map(|kind| (kind.name(), score(mutated.score(|it| it == kind)))).into_iter().collect::<Value>(),
            "warnings": mutated.warnings,
            "guards": self.violations.iter().map(ViolationJson::of).collect::<Vec<_>>(),
            "coverage": crate::json::coverage(&self.coverage),
            "not_passing": mutated.failed.iter().map(TestJson::of).collect::<Vec<_>>(),
            "tests": mutated.tests.iter().map(test).collect::<Value>(),
        });
        format!("{json:#}\n")
    }
}
