//! Where a test's golden lives, and whether it still belongs to the test.

use std::collections::HashSet;
use std::path::Path;

use yardstick_golden::{Golden, Order, Pattern, Rule, RuleKind, digest};

use crate::layouts::make_whole;
use crate::reading::first_stray_line;
use crate::{Location, Step, Suite, SuiteError, Test, read_text};

/// The folder of a suite that holds its goldens.
pub const GOLDEN_DIR: &str = "golden";

/// Why a test has no golden to be judged by.
#[derive(Debug, thiserror::Error)]
pub enum GoldenProblem {
    /// The test has not been recorded.
    #[error("it has no golden")]
    Missing,
    /// Its steps have changed since it was recorded.
    #[error("its golden is older than its steps")]
    StepsChanged,
    /// Its rules have changed in a way that needs a new recording, which the text names.
    #[error("its golden is older than its rules ({0})")]
    RulesChanged(String),
    /// The golden's file is damaged.
    #[error(transparent)]
    Unreadable(SuiteError),
}

/// The golden file of the test `id`, as a path from the suite's folder.
///
/// A name that is not plain lower-case words gains a hash, so that no two names share a file even where
/// case does not count.
pub fn golden_file(id: &str) -> String {
    let Some((folder, name)) = id.split_once(": ") else { return format!("{GOLDEN_DIR}/{id}.json") };
    let lower = name.to_ascii_lowercase();
    let words: Vec<_> =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-");
    let device = ["con", "prn", "aux", "nul", "com", "lpt"]
        .contains(&slug.trim_end_matches(|c: char| c.is_ascii_digit()));
    if words.join(" ") != name || slug.len() > 80 || device {
        slug = format!("{}_{}", &slug[..slug.len().min(70)], &digest(name)[..8]);
    }
    format!("{GOLDEN_DIR}/{folder}/{slug}.json")
}

/// The golden of the test `id` in the suite at `root`, and the size of its file.
pub fn read_golden(root: &Path, id: &str) -> (Result<Golden, GoldenProblem>, u64) {
    let (stored, size) = read_stored(root, id);
    (stored.and_then(|mut golden| make_whole(root, &mut golden).map(|()| golden)), size)
}

/// As [`read_golden`], with the references to its layouts left in it.
pub(crate) fn read_stored(root: &Path, id: &str) -> (Result<Golden, GoldenProblem>, u64) {
    let file = golden_file(id);
    let unreadable = |line: Option<usize>, message: String| {
        let at = Location { line: line.unwrap_or(0), column: 1, ..Location::file(&file) };
        let error = at.error(format!("this golden cannot be read: {message}"));
        GoldenProblem::Unreadable(error.help("restore it from version control, or record the test again"))
    };
    match read_text(&root.join(&file)) {
        Ok(text) => {
            let parsed = Golden::parse(&text).map_err(|error| unreadable(error.line, error.message));
            // Only its seal can show that a golden in another encoding was read rightly.
            let is_sealed = parsed.as_ref().is_ok_and(|golden| !golden.edited);
            if !is_sealed
                && let Some(line) = std::fs::read(root.join(&file)).ok().as_deref().and_then(first_stray_line)
            {
                return (Err(unreadable(Some(line), "it is not UTF-8".to_owned())), 0);
            }
            (parsed, text.len() as u64)
        }
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => (Err(GoldenProblem::Missing), 0),
        Err(error) => (Err(unreadable(None, error.to_string())), 0),
    }
}

/// How many of the lists in `pattern` any list would match.
fn vacuous_lists(pattern: &Pattern) -> usize {
    let mut count = 0;
    pattern.walk(&mut Default::default(), &mut |_, pattern| {
        count += usize::from(matches!(pattern, Pattern::List(rows, Order::Among) if rows.is_empty()));
    });
    count
}

impl Suite {
    /// The rules in force on `step`: the suite's, then its own.
    pub fn rules_of<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = &'s Rule> {
        self.config.rules.iter().chain(&step.rules)
    }

    /// The golden of `test` as it is on disk, whether or not it is current.
    pub fn stored_golden(&self, test: &Test) -> Result<Golden, GoldenProblem> {
        read_golden(&self.root, &test.id).0
    }

    /// Whether `test` was found to pass only after those before it. It is quicker than reading the golden.
    pub fn needs_file_order(&self, test: &Test) -> bool {
        read_text(&self.root.join(golden_file(&test.id))).is_ok_and(|text| {
            text.contains("\"needs_file_order\"")
                && Golden::parse(&text).is_ok_and(|golden| golden.needs_file_order)
        })
    }

    /// The golden that `test` is judged by, with the rules that were added since it was recorded applied.
    pub fn golden(&self, test: &Test) -> Result<Golden, GoldenProblem> {
        self.current_golden(test, self.stored_golden(test)?)
    }

    /// As [`golden`](Self::golden), from the stored one.
    pub fn current_golden(&self, test: &Test, mut golden: Golden) -> Result<Golden, GoldenProblem> {
        if golden.steps_digest != test.digest || golden.steps.len() != test.frozen_steps().count() {
            return Err(GoldenProblem::StepsChanged);
        }
        let is_format_1 = golden.format() == 1;
        let mut unaccounted: HashSet<_> = golden.rules.iter().cloned().collect();
        for (number, (step, frozen)) in test.frozen_steps().zip(&mut golden.steps).enumerate() {
            for rule in self.rules_of(step) {
                let name = Suite::rule_name(number, rule);
                unaccounted.remove(&name);
                if golden.rules.contains(&name) {
                    continue;
                }
                let vacuous = vacuous_lists(&frozen.pattern);
                // The first release took every bound row for the suite's own.
                let selects = match is_format_1 {
                    true => rule.apply(&mut frozen.pattern),
                    false => self.apply_rule(test, rule, &mut frozen.pattern),
                };
                if selects && rule.needs_recording() {
                    return Err(GoldenProblem::RulesChanged(format!("`{rule}` is new")));
                } else if vacuous_lists(&frozen.pattern) > vacuous {
                    return Err(GoldenProblem::RulesChanged(format!(
                        "`{rule}` is new, and leaves no row to check"
                    )));
                }
            }
        }
        match unaccounted.into_iter().min() {
            Some(rule) => Err(GoldenProblem::RulesChanged(format!("`{rule}` is gone"))),
            None => Ok(golden),
        }
    }

    /// Loosens `pattern`, which is of a step of `test`, as `rule` asks. Says whether the rule selected anything.
    pub fn apply_rule(&self, test: &Test, rule: &Rule, pattern: &mut Pattern) -> bool {
        let made = (rule.kind == RuleKind::Own).then(|| self.made_symbols(test, &self.vocabulary()));
        // A test that makes nothing can only mean the rows that it has bound.
        let made = made.filter(|made| made.iter().any(|symbol| !symbol.is_given()));
        rule.apply_for(pattern, &|symbol| made.as_ref().is_none_or(|made| made.contains(symbol)))
    }

    /// How a golden notes that `rule` shaped its frozen step number `step`, counted from 0.
    pub fn rule_name(step: usize, rule: &Rule) -> String {
        format!("step {}: {rule}", step + 1)
    }

    /// Every golden file, as a path from the suite's folder.
    pub fn golden_files(&self) -> Vec<String> {
        Suite::files(&self.root, GOLDEN_DIR, &["json"]).unwrap_or_default()
    }

    /// The golden files that belong to no test.
    pub fn orphans(&self) -> Vec<String> {
        let owned: HashSet<_> = self
            .all_tests()
            .filter(|test| !test.steps.is_empty())
            .map(|test| golden_file(&test.id))
            .chain(self.layout_files())
            .collect();
        self.golden_files().into_iter().filter(|file| !owned.contains(file)).collect()
    }
}
