//! `yardstick explain`.

use clap::Args;
use console::style;
use yardstick_authoring::{Explanation, explain};
use yardstick_reports::Exit;
use yardstick_reports::terminal::printable;
use yardstick_suite::{Selection, glob_matches};

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Explain {
    #[command(flatten)]
    suite: SuiteFlag,
    /// A test's id, or a glob [default: every test]
    test: Option<String>,
    /// A path as a difference shows it, such as '$[0].owner' or '$[*].owner' [default: every leaf that is not literal]
    path: Option<String>,
    /// Only the leaves that are guessed, ambiguous or noise
    #[arg(long)]
    unsure: bool,
}

impl Explain {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let selection = Selection { globs: self.test.iter().cloned().collect(), ..Selection::default() };
        if let Some(problem) = selection.emptiness(&suite) {
            return Err(Problem::no_verdict(problem));
        }
        let (mut found, mut unrecorded) = (0, Vec::new());
        for test in suite.all_tests().filter(|test| !test.steps.is_empty() && selection.includes(test)) {
            let golden = match suite.golden(test) {
                Ok(golden) => golden,
                Err(problem) => {
                    unrecorded.push(format!("{}: {problem}; run `yardstick record`", test.id));
                    continue;
                }
            };
            let mut leaves = explain(&suite, test, &golden);
            leaves.retain(|leaf| self.wants(leaf));
            found += leaves.len();
            if !leaves.is_empty() {
                say(&format!(
                    "{}  (recorded with {})\n",
                    style(printable(&test.id)).bold(),
                    golden.evidence.name()
                ));
            }
            for leaves in leaves.chunk_by(|a, b| std::ptr::eq(a.step, b.step)) {
                say(&format!(
                    "  {} {}  {}\n",
                    style("-->").blue(),
                    leaves[0].step.at,
                    printable(&leaves[0].step.label)
                ));
                for leaf in leaves {
                    say(&format!("  {}  {}\n", style(printable(&leaf.path)).bold(), printable(&leaf.frozen)));
                    leaf.meanings.iter().for_each(|(meaning, why)| {
                        say(&format!("      {}: {}\n", printable(meaning), style(printable(why)).dim()))
                    });
                }
            }
        }
        if let Some(problem) = unrecorded.into_iter().next() {
            return Err(Problem::no_verdict(problem));
        }
        match (found, &self.path) {
            (0, Some(path)) => {
                return Err(Problem::usage(format!(
                    "no leaf is at {path}\n  help: leave the path out to see the volatile leaves"
                )));
            }
            (0, None) => say(if self.unsure {
                "no leaf is ambiguous or noise, and none is guessed\n"
            } else {
                "every leaf is literal\n"
            }),
            _ => {}
        }
        Ok(Exit::Success)
    }

    fn wants(&self, leaf: &Explanation) -> bool {
        let is_at = |path: &String| {
            ["", ".*", "[*"].iter().any(|below| glob_matches(&format!("{path}{below}"), &leaf.path))
        };
        self.path.as_ref().map_or(!leaf.is_literal, is_at) && (!self.unsure || leaf.is_unsure)
    }
}
