//! The holes that no experiment settled, and the cap that a suite can put on them.

use std::cmp::Reverse;

use yardstick_golden::{Golden, Path};
use yardstick_suite::{CONFIG_FILE, Location, Suite};

use crate::Violation;

/// How many tests a violation names.
const NAMED: usize = 3;

/// How many holes of `golden` are [guesses](yardstick_golden::Hole::is_guess).
pub fn guesses(golden: &Golden) -> usize {
    let mut count = 0;
    for step in &golden.steps {
        step.pattern.walk(&mut Path::default(), &mut |_, pattern| {
            count += pattern.own_holes().iter().filter(|hole| hole.is_guess()).count();
        });
    }
    count
}

/// The violation of a suite whose goldens hold more guesses than its `max_guesses`. Each golden of `unwritten`
/// counts in place of its test's stored one. Without a cap, no golden is read.
pub fn too_many_guesses(suite: &Suite, unwritten: &[Golden]) -> Option<Violation> {
    let cap = suite.max_guesses()?;
    let mut counts: Vec<_> = unwritten.iter().map(|golden| (&golden.test, guesses(golden))).collect();
    let others = suite.all_tests().filter(|test| !unwritten.iter().any(|golden| golden.test == test.id));
    counts.extend(others.filter_map(|test| Some((&test.id, guesses(&suite.stored_golden(test).ok()?)))));
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    if total <= cap {
        return None;
    }
    counts.retain(|(_, count)| *count > 0);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let worst: Vec<_> = counts.iter().take(NAMED).map(|(id, count)| format!("`{id}` ({count})")).collect();
    Some(Violation {
        guard: "guesses",
        at: Location::file(CONFIG_FILE),
        message: format!(
            "`max_guesses` allows {cap}, and the goldens hold {total}; most are in {}",
            worst.join(", ")
        ),
        cure: "`yardstick explain --unsure` lists them; bind each value, name it in a rule, or record with \
               `--start` and a store, so that experiments settle it"
            .to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixture::{ONE, TWO, golden, suite};

    #[test]
    fn a_guess_is_a_guessed_hole_or_one_with_several_readings() {
        let body = json!({
            "${id#1; guessed}": "${id#2; guessed} and ${user:a | 2}",
            "sure": ["${user:a as number; bound}", "${any uuid; seen to vary}", "${task#1}", 4],
        });
        assert_eq!(guesses(&golden(&suite().1, 0, body)), 3);
    }

    #[test]
    fn the_cap_is_for_stored_and_unwritten_goldens_together_and_the_worst_test_comes_first() {
        let (folder, suite) = suite();
        let with = |test, count| golden(&suite, test, json!(vec!["${any uuid; guessed}"; count]));
        let write =
            |file: &str, text: &str| yardstick_history::write_whole(&folder.path().join(file), text).unwrap();
        write(&yardstick_suite::golden_file(ONE), &with(0, 1).render());
        write(&yardstick_suite::golden_file(TWO), &with(1, 2).render());
        assert_eq!(too_many_guesses(&suite, &[]), None);
        write(CONFIG_FILE, "format = 1\nrecord.max_guesses = 2");
        let message = too_many_guesses(&suite, &[]).unwrap().message;
        assert!(message.ends_with(&format!("hold 3; most are in `{TWO}` (2), `{ONE}` (1)")), "{message}");
        assert_eq!(too_many_guesses(&suite, &[with(1, 1)]), None);
        assert!(too_many_guesses(&suite, &[with(1, 2)]).is_some());
    }
}
