//! Proposing the tests that may cover a feature, and writing that they do.

use yardstick_inventory::{AMPLIFIED_FOLDER, Inventory, Item, Kind};
use yardstick_suite::{Node, Suite, SuiteError, Test, parse_yaml, read_text};

use crate::drafting::emit::replace;
use crate::drafting::related::{Index, text_of, uncovered};

/// The most tests that are proposed for one feature.
const MAX_PROPOSED: usize = 3;

/// Each feature that no test covers, with the ids of the tests whose words are most like its own.
pub fn proposals<'s>(suite: &'s Suite, inventory: &'s Inventory) -> Vec<(&'s Item, Vec<String>)> {
    let vocabulary = suite.vocabulary();
    let tests = suite.tests.iter().filter(|test| !test.is_shared() && !test.id.starts_with(AMPLIFIED_FOLDER));
    // A test's first steps mostly make what it needs, and say little of what it is about.
    let text = |test: &Test| {
        let last = test.steps.iter().rev().take(3).map(|step| step.label.as_str());
        format!(
            "{} {}",
            test.id.rsplit_once(": ").map_or(&*test.id, |it| it.1),
            last.collect::<Vec<_>>().join(" ")
        )
    };
    let index = Index::new(&vocabulary, tests.map(|test| (test.id.as_str(), text(test))));
    let proposal = |feature: &'s Item| {
        (feature, index.closest(&text_of(feature), MAX_PROPOSED).into_iter().map(str::to_owned).collect())
    };
    uncovered(suite, inventory, Kind::Feature).into_iter().map(proposal).collect()
}

/// `text` with `new` before `node`: on a line of its own after `lead` if `node` opens a line, and else with a comma.
fn inserted(text: &str, node: &Node, new: &str) -> Option<String> {
    let start: usize = text.split_inclusive('\n').take(node.at.line.checked_sub(1)?).map(str::len).sum();
    let at =
        start + text[start..].chars().take(node.at.column.checked_sub(1)?).map(char::len_utf8).sum::<usize>();
    let lead = &text[start..at];
    let is_block = lead.trim_matches([' ', '-']).is_empty();
    // A dash before a key opens a map, and is not repeated. One before a plain item is.
    let margin = if new.starts_with("covers:") { lead.replace('-', " ") } else { lead.to_owned() };
    let separator = if is_block { format!("\n{margin}") } else { ", ".to_owned() };
    Some(format!("{}{new}{separator}{}", &text[..at], &text[at..]))
}

/// The node of the test with this `name` in a file.
fn test_in<'n>(file: &'n Node, name: &str) -> Option<&'n Node> {
    let tests = ["probes", "flows"].into_iter().filter_map(|key| file.get(key)?.list().ok()).flatten();
    tests.into_iter().find(|node| node.get("name").is_some_and(|own| own.key() == name))
}

/// Adds `feature` to the `covers` of `test`. The rest of its file stays as it is.
pub fn confirm(suite: &Suite, test: &Test, feature: &str) -> Result<(), SuiteError> {
    let (path, name) = (suite.root.join(&*test.at.file), test.id.split_once(": ").map_or("", |it| it.1));
    let text = read_text(&path).map_err(|error| test.at.error(format!("cannot read this file: {error}")))?;
    let (file, id) = (parse_yaml(&test.at.file, &text)?, serde_json::Value::from(feature));
    let edited = test_in(&file, name).and_then(|node| match node.get("covers") {
        Some(covers) => inserted(&text, covers.list().ok()?.first()?, &id.to_string()),
        None => inserted(
            &text,
            &node.entries().ok()?.iter().find(|(key, _)| key.key() == "steps")?.0,
            &format!("covers: [{id}]"),
        ),
    });
    let has_it = |text: &String| {
        let covers = parse_yaml(&test.at.file, text)
            .ok()
            .and_then(|file| Some(test_in(&file, name)?.get("covers")?.to_json()));
        covers.is_some_and(|covers| covers[0] == id)
    };
    let help = format!("write `{feature}` into its `covers` yourself");
    let edited = edited
        .filter(has_it)
        .ok_or_else(|| test.at.error("nothing can be added to this test as it is laid out").help(help))?;
    replace(&path, edited.as_bytes()).map_err(|error| test.at.error(error.to_string()))
}
