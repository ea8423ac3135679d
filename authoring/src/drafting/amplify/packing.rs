//! Putting the attempts of a scene into as few tests as leave each its meaning.
//!
//! A test's set-up, logins and clean-up cost more than most of its attempts. So acts follow each other in one test,
//! and an act moves on to the next test if it fares otherwise than it did alone.

use std::collections::BTreeSet;

use super::draft::{Check, Draft};
use super::options::AmplifyError;
use super::set::Set;
use super::verify::{mend, run};

/// Where in a test an act can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Position {
    /// It changes nothing, and means most in an untouched set-up.
    First,
    Anywhere,
    /// It uses the set-up up.
    Last,
    /// It takes messages, which no other attempt's may come before.
    Alone,
}

/// Checks that belong together.
#[derive(Debug)]
pub(super) struct Act {
    /// What a test of nothing else is called.
    pub name: String,
    /// The operations that it challenges.
    pub operations: Vec<String>,
    pub covers: Vec<String>,
    pub position: Position,
    pub checks: Vec<Check>,
}

/// `first`, and how many other `operations` there are.
pub(super) fn title<'o>(operations: impl IntoIterator<Item = &'o String>) -> String {
    let mut operations = operations.into_iter();
    let first = operations.next().cloned().unwrap_or_default();
    match operations.filter(|it| **it != first).collect::<BTreeSet<_>>().len() {
        0 => first,
        others => format!("{first} and {others} more"),
    }
}

fn draft_of(set: &Set, acts: &[Act]) -> Draft {
    let name = match acts {
        [only] => only.name.clone(),
        _ => format!("attempts at {}", title(acts.iter().flat_map(|act| &act.operations))),
    };
    let covers: BTreeSet<_> = acts.iter().flat_map(|act| act.covers.clone()).collect();
    set.draft(name, covers.into_iter().collect(), acts.iter().flat_map(|act| act.checks.clone()).collect())
}

/// Takes out of `waiting` the acts that may share the next test.
fn next_acts(waiting: &mut Vec<Act>) -> Vec<Act> {
    waiting.sort_by_key(|act| act.position);
    let open = waiting.iter().take_while(|act| act.position < Position::Last).count();
    let has_an_end = waiting.get(open).is_some_and(|act| act.position == Position::Last || open == 0);
    waiting.drain(..open + usize::from(has_an_end)).collect()
}

/// The tests for `acts`, each of which has run through and cleaned up after itself.
pub(super) async fn pack(set: &mut Set<'_, '_>, mut waiting: Vec<Act>) -> Result<Vec<Draft>, AmplifyError> {
    waiting.retain(|act| {
        act.checks.iter().flat_map(|check| &check.calls).any(|call| call.0.contains_key("name"))
    });
    let (mut drafts, mut acts) = (Vec::new(), next_acts(&mut waiting));
    while !acts.is_empty() {
        let draft = draft_of(set, &acts);
        let faults = run(set.bench, set.catalog, &draft).await?;
        let (count, mut end) = (acts.len(), 0);
        let mut is_disturbed = |act: &mut Act| {
            let own = end..end + act.checks.len();
            end = own.end;
            own.start > 0 && faults.disturbed.range(own).next().is_some()
        };
        waiting.extend(acts.extract_if(.., &mut is_disturbed));
        if acts.len() == count && faults.has_leaked && count > 1 {
            // They are tried apart, so that the one which leaves something behind is cut down alone.
            waiting.extend(
                acts.drain(count / 2..).map(|act| Act { position: act.position.max(Position::Last), ..act }),
            );
        } else if acts.len() == count {
            drafts.extend(mend(set.bench, set.catalog, draft, faults).await?);
            acts = next_acts(&mut waiting);
        }
    }
    Ok(drafts)
}
