//! `yardstick check`.

use clap::Args;
use console::style;
use yardstick_authoring::generate::Hints;
use yardstick_guards::{
    Accepted, Account, HeldSteps, LeakGuard, Proofs, Ratchet, Violation, WeakeningError, Witnesses, guesses,
    too_many_guesses, weakenings,
};
use yardstick_reports::{Exit, coverage, terminal};
use yardstick_runtime::Intended;
use yardstick_suite::{GoldenProblem, Selection};

use crate::arguments::SuiteFlag;
use crate::inventories::Measured;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Also name each way in which the suite asks less than it did at this git revision
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,
}

impl Check {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        suite.check_paths()?;
        suite.encoding_warnings().iter().for_each(|warning| say(&terminal::warning(warning)));
        let measured = Measured::of(&suite)?;
        Accepted::load(&suite.root)?;
        Intended::load(&suite.root)?;
        Hints::load(&suite.root)?;
        let (ratchet, held_steps) = (Ratchet::load(&suite.root)?, HeldSteps::load(&suite.root)?);
        let weakened = match self.against.as_deref().map(|against| weakenings(&suite, against)) {
            Some(Err(error @ WeakeningError::NoSuite(_))) => {
                return Err(Problem::no_verdict(error.to_string()));
            }
            found => {
                found.transpose().map_err(|error| Problem::usage(error.to_string()))?.unwrap_or_default()
            }
        };
        if weakened.is_empty()
            && let Some(problem) = Selection::default().emptiness(&suite)
        {
            return Err(Problem::no_verdict(problem));
        }
        let (mut leaks, mut account, mut witnesses) =
            (LeakGuard::new(&suite), Account::default(), Witnesses::default());
        let (mut tests, mut unrecorded, mut warnings) = (0, Vec::new(), Vec::new());
        let mut guessed = 0;
        for test in suite.all_tests().filter(|test| !test.steps.is_empty()) {
            tests += 1;
            let golden = match suite.golden(test) {
                Ok(golden) => Some(golden),
                Err(GoldenProblem::Unreadable(error)) => return Err(error.into()),
                Err(problem) => {
                    unrecorded.push(format!(
                        "{}  {}: {problem}\n",
                        style("NO VERDICT").yellow().bold(),
                        terminal::printable(&test.id)
                    ));
                    // An outdated golden is still checked for leaks, if its steps line up.
                    suite
                        .stored_golden(test)
                        .ok()
                        .filter(|golden| golden.steps.len() == test.frozen_steps().count())
                }
            };
            if let Some(golden) = golden {
                leaks.inspect(test, &golden);
                witnesses.add(&golden.witnesses);
                account += Account::of(&golden);
                guessed += guesses(&golden);
                warnings.extend(
                    Violation::edited(&golden).map(|edited| {
                        format!("{}: {}, so `replay` will not pass", edited.at, edited.message)
                    }),
                );
            }
        }
        let mut violations: Vec<_> = leaks.finish().into_iter().map(Violation::from).collect();
        let (leaked, weakenings) = (violations.len(), terminal::counted(weakened.len(), "weakening"));
        violations
            .extend(weakened.into_iter().chain(ratchet.iter().flat_map(|ratchet| ratchet.vanished(&suite))));
        violations.extend(held_steps.vanished(&suite));
        if unrecorded.is_empty() {
            violations.extend(witnesses.lacking(suite.tests.iter()));
        }
        violations.extend(Proofs::load(&suite)?.demanded());
        violations.extend(too_many_guesses(&suite, &[]));
        violations.extend(measured.gaps(&suite, unrecorded.is_empty()));
        warnings.extend(measured.warnings(&suite));
        warnings.extend(measured.outdated_report(&suite));
        warnings
            .extend(suite.orphans().iter().map(|file| format!("{file} is an orphan: it belongs to no test")));
        terminal::violations(&violations).iter().for_each(|block| say(&format!("{block}\n")));
        unrecorded.iter().for_each(|line| say(line));
        warnings.iter().for_each(|warning| say(&terminal::warning(warning)));
        say(&format!("{}\n", coverage::summary(&measured.coverage, false)));
        let (exit, heading) = match (violations.len(), unrecorded.len()) {
            (0, 0) => (Exit::Success, style("OK").green()),
            (0, _) => (Exit::NoVerdict, style("NO VERDICT").yellow()),
            _ => (Exit::Guard, style("FAILED").red()),
        };
        let to_record = if unrecorded.is_empty() {
            String::new()
        } else {
            format!(", {} to be recorded", unrecorded.len())
        };
        let compared =
            self.against.map(|against| format!(", {weakenings} since {against}")).unwrap_or_default();
        let (tests, leaks) = (terminal::counted(tests, "test"), terminal::counted(leaked, "leak"));
        say(&format!(
            "{}  the suite is valid: {tests}{to_record}, {leaks}{compared}\n  {}  {}",
            heading.bold(),
            terminal::account(&account),
            terminal::guesses(guessed)
        ));
        Ok(exit)
    }
}
