//! The locators that stand for an old suite's selectors, kept from one conversion to the next.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::Path;

use serde_json::{Value, json};
use yardstick_suite::{Location, Locator, SuiteError, parse_yaml, read_text, to_yaml};

use crate::drafting::emit::{WriteError, replace};

pub(super) const LOCATORS_FILE: &str = "conversion/locators.yaml";
const HEAD: &str = "# What each selector of the old suite stands for. Mend a locator or add one, and the next conversion uses it\n\
                    # wherever it finds the same element. yardstick only ever adds to this file.\n";
/// A selector such as `h1` finds another element on each page. Further locators for it are not kept.
const MOST_FOR_A_SELECTOR: usize = 20;

#[derive(Debug, Default)]
pub(super) struct Locators {
    /// The file as it was read.
    text: String,
    /// Each selector with one of its locators. The first `stored` are the file's.
    entries: Vec<(String, Value)>,
    stored: usize,
    /// Those of the file's that were used.
    reused: BTreeSet<usize>,
}

/// What the locator of all that `selector` finds is kept under. One for a single element says more of that.
pub(super) fn all_of(selector: &str) -> String {
    format!("all of {selector}")
}

impl Locators {
    pub fn load(root: &Path) -> Result<Locators, SuiteError> {
        let text = match read_text(&root.join(LOCATORS_FILE)) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            Err(error) => return Err(Location::file(LOCATORS_FILE).error(format!("cannot read it: {error}"))),
        };
        let mut entries = Vec::new();
        let list = parse_yaml(LOCATORS_FILE, &text)?;
        if text
            .lines()
            .find(|line| !line.is_empty() && !line.starts_with(['#', '-']))
            .is_some_and(|line| !line.starts_with(' '))
        {
            return Err(list
                .error("yardstick could not add to this file")
                .help("start each entry with `- ` at the start of a line"));
        }
        for entry in list.list()? {
            let fields = entry.fields("a kept locator", &["selector", "locator"])?;
            let locator = fields.required("locator")?;
            Locator::parse(locator)?;
            let unescaped = as_on_the_page(&locator.to_json(), false);
            entries.push((fields.required("selector")?.str()?.to_owned(), unescaped));
        }
        Ok(Locators { text, stored: entries.len(), entries, reused: BTreeSet::new() })
    }

    pub fn of(&self, selector: &str) -> Vec<&Value> {
        self.entries.iter().filter(|(own, _)| own == selector).map(|(_, locator)| locator).collect()
    }

    /// Notes that `locator` stood for `selector`.
    pub fn keep(&mut self, selector: &str, locator: &Value) {
        match self.entries.iter().position(|(own, known)| own == selector && known == locator) {
            Some(index) => self.reused.extend((index < self.stored).then_some(index)),
            None if locator.is_object()
                && !selector.is_empty()
                && self.of(selector).len() < MOST_FOR_A_SELECTOR =>
            {
                self.entries.push((selector.to_owned(), locator.clone()));
            }
            None => {}
        }
    }

    /// How many are new, and how many of the file's were used.
    pub fn counts(&self) -> (usize, usize) {
        (self.entries.len() - self.stored, self.reused.len())
    }

    /// Adds the new ones to the file. `spell` writes a value as a suite does.
    pub fn save(&self, root: &Path, spell: impl Fn(&Value) -> Value) -> Result<(), WriteError> {
        let entry = |(selector, locator): &(String, Value)| {
            let yaml = to_yaml(&json!({"selector": selector, "locator": spell(locator)}));
            format!("- {}\n", yaml.trim_end().replace('\n', "\n  "))
        };
        // A selector with a secret in it is not kept.
        let is_plain =
            |(selector, _): &&(String, Value)| spell(&selector.as_str().into()) == selector.as_str();
        let new: String = self.entries[self.stored..].iter().filter(is_plain).map(entry).collect();
        if new.is_empty() {
            return Ok(());
        }
        let old = if self.text.trim().is_empty() { HEAD } else { &self.text };
        replace(&root.join(LOCATORS_FILE), format!("{}\n{new}", old.trim_end()).as_bytes())
    }
}

/// A stored locator with its texts as a page has them. YAML reads `name: 7` as a number.
fn as_on_the_page(value: &Value, is_position: bool) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().map(|(key, inner)| (key.clone(), as_on_the_page(inner, key == "nth"))).collect()
        }
        Value::String(text) => text.replace("$${", "${").into(),
        _ if is_position => value.clone(),
        other => other.to_string().into(),
    }
}
