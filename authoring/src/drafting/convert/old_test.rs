//! What an old test did and read. Steps are the JSON of a flow's, with their texts as they were on the page.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

/// The page on which something happened.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Page {
    /// Empty inside a frame, and where it is not known.
    pub url: String,
    /// Its title and its first headings.
    pub names: Vec<String>,
    pub asks_password: bool,
}

/// The element of an action.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Control {
    /// `null` if no locator finds it.
    pub locator: Value,
    pub markup: String,
    /// What it holds, if one can type into it.
    pub value: Option<String>,
    /// Whether it is ticked, if it is a box.
    pub checked: Option<bool>,
    pub is_radio: bool,
    /// For a `select`, the options that the action leaves chosen.
    pub options: Option<Vec<String>>,
    pub is_masked: bool,
    pub is_multiline: bool,
    pub takes_files: bool,
}

impl Control {
    /// The step for a click on it. A click that only opens a list is none.
    pub fn click(&self) -> Option<Value> {
        Some(match (&self.options, self.checked) {
            (Some(options), _) if options.is_empty() => return None,
            (Some(options), _) => json!({"select": self.locator, "option": options}),
            (None, Some(true)) if !self.is_radio => json!({"uncheck": self.locator}),
            (None, Some(_)) => json!({"check": self.locator}),
            (None, None) => json!({"click": self.locator}),
        })
    }
}

/// What `flows/page/translate.js` answers.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Answer {
    pub page: Page,
    pub control: Control,
    pub check: Value,
    pub locator: Value,
    pub absent: bool,
    pub guess: Value,
    pub why: String,
    pub stand_in: Value,
    pub is_option: bool,
    /// Whether it is about the `html` or the `body`, which every page has.
    pub is_root: bool,
    /// Whether a Cypress query found something, or its assertion holds.
    pub is_met: bool,
    /// How many elements that query found.
    pub found: usize,
    pub error: Option<String>,
}

impl Answer {
    /// What it says of a read of `selector`. `guess` is what the selector itself suggests, should nothing match it.
    pub fn finding(&self, selector: &str, guess: Option<Value>) -> Finding {
        if self.absent {
            let guess = Some(self.guess.clone()).filter(Value::is_object).or(guess);
            Finding::Absent { selector: selector.to_owned(), guess }
        } else if self.check.is_object() {
            Finding::Check(self.check.clone())
        } else {
            Finding::Left {
                why: self.why.clone(),
                stand_in: Some(self.stand_in.clone()).filter(Value::is_object),
            }
        }
    }
}

/// How a flow can check what an old test read.
#[derive(Clone, Debug)]
pub(super) enum Finding {
    Check(Value),
    /// The page's address is this.
    Url(String),
    /// Nothing showed. Which locator stands for the selector is settled when all tests are known.
    Absent {
        selector: String,
        guess: Option<Value>,
    },
    /// No check does the same. `stand_in` is the one that comes nearest.
    Left {
        why: String,
        stand_in: Option<Value>,
    },
}

impl Finding {
    pub fn left(why: &str) -> Finding {
        Finding::Left { why: why.to_owned(), stand_in: None }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Deed {
    /// A step that acts. `is_secret` if it types into a masked field.
    Action { step: Value, is_secret: bool },
    /// `link` is the element and the address that it read, if it read a link's.
    Read { what: String, finding: Finding, link: Option<(Value, String)> },
    /// Something that a flow can go without, such as a script.
    Skipped { what: String, why: String },
    /// Something that a flow cannot do, and cannot go without.
    Obstacle(String),
    /// The browser's cookies were removed.
    SignedOut,
}

#[derive(Clone, Debug)]
pub(super) struct Event {
    pub deed: Deed,
    /// For an action, the page before it.
    pub page: Page,
}

impl Event {
    pub fn action(step: Value, page: &Page) -> Event {
        Event { deed: Deed::Action { step, is_secret: false }, page: page.clone() }
    }

    pub fn read(what: String, finding: Finding, page: &Page) -> Event {
        Event { deed: Deed::Read { what, finding, link: None }, page: page.clone() }
    }

    pub fn step(&self) -> Option<&Value> {
        if let Deed::Action { step, .. } = &self.deed { Some(step) } else { None }
    }

    /// Whether it is an action with this verb.
    pub fn does(&self, verb: &str) -> bool {
        self.step().is_some_and(|step| step.get(verb).is_some())
    }
}

impl From<Deed> for Event {
    fn from(deed: Deed) -> Event {
        Event { deed, page: Page::default() }
    }
}

/// How a test fared in the old suite.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Verdict {
    #[default]
    Passed,
    Failed(String),
    /// It was skipped, or nothing told whether it passed.
    Unknown(String),
}

#[derive(Clone, Debug, Default)]
pub(super) struct OldTest {
    pub name: String,
    pub verdict: Verdict,
    /// How long it took in the old suite.
    pub duration: Option<Duration>,
    /// The browser session that it ran in, if a later test can take that over.
    pub session: Option<String>,
    /// Requests that it made before it opened a page, whose cookies its browser has.
    pub login: Vec<Value>,
    pub events: Vec<Event>,
}

/// The texts that `events` typed.
pub(super) fn typed_in(events: &[Event]) -> Vec<&str> {
    let texts = events.iter().filter_map(|event| match &event.deed {
        Deed::Action { step, is_secret: false } => step["with"].as_str(),
        _ => None,
    });
    texts.filter(|text| text.trim().len() > 2).collect()
}
