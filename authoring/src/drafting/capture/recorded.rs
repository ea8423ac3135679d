//! What was done or seen in the browser, with its texts as they were, and the step that stands for it.
//!
//! Steps are written only when the capture ends, since a text may turn out to be a secret later.

use serde_json::{Map, Value};
use yardstick_suite::spec::{DialogSpec, GestureSpec, LocatorSpec, StepSpec, Template};
use yardstick_suite::{SuiteError, Tab};

use super::checks::Check;
use crate::drafting::exchanges::Redactor;

/// One future step.
#[derive(Debug)]
pub(super) struct Recorded {
    pub event: Event,
    /// How the dialog that it opened was closed, and what was typed into it.
    pub dialog: Option<(DialogSpec, Option<String>)>,
}

/// A locator is as the browser's recorder gives it.
#[derive(Debug)]
pub(super) enum Event {
    Goto(String),
    Reload,
    Back,
    Tab(Tab),
    Fill {
        locator: Value,
        text: Typed,
    },
    /// Any other action, with the further keys of its step.
    Action {
        verb: String,
        locator: Value,
        details: Value,
    },
    Download(Value),
    Check(Check),
    Snapshot,
}

/// What was typed into a field.
#[derive(Debug)]
pub(super) enum Typed {
    Visible(String),
    /// The field showed dots in its place.
    Masked(String),
    /// The reference that stands for a password.
    Reference(String),
}

impl Event {
    /// The verb and the locator of an action on an element.
    pub fn action(&self) -> Option<(&str, &Value)> {
        match self {
            Event::Fill { locator, .. } => Some(("fill", locator)),
            Event::Action { verb, locator, .. } => Some((verb, locator)),
            _ => None,
        }
    }

    pub fn clicked(&self) -> Option<&Value> {
        self.action().filter(|(verb, _)| *verb == "click").map(|(_, locator)| locator)
    }
}

impl Recorded {
    /// The step, with a reference in place of each secret that `redactor` knows.
    pub fn step(&self, redactor: &Redactor) -> Result<StepSpec, SuiteError> {
        let locate = |locator: &Value| LocatorSpec::from_value(&redacted(locator, redactor));
        let mut step = match &self.event {
            Event::Goto(path) => GestureSpec::Goto(redactor.template(path)).into(),
            Event::Reload => GestureSpec::Reload.into(),
            Event::Back => GestureSpec::Back.into(),
            Event::Tab(tab) => GestureSpec::Tab(*tab).into(),
            Event::Fill { locator, text } => {
                let value = match text {
                    Typed::Visible(text) | Typed::Masked(text) => redactor.template(text),
                    Typed::Reference(reference) => Template::source(reference),
                };
                GestureSpec::Fill { locator: locate(locator)?, value }.into()
            }
            Event::Action { verb, locator, details } => {
                StepSpec::from_value(&redacted(&action_keys(verb, locator, details), redactor))?
            }
            Event::Download(locator) => GestureSpec::Download(locate(locator)?).into(),
            Event::Check(Check::Url(glob)) => GestureSpec::Url(redactor.template(glob)).into(),
            Event::Check(Check::Gone(locator)) => GestureSpec::Gone(locate(locator)?).into(),
            Event::Check(Check::See(locator)) => GestureSpec::See {
                locator: locate(locator)?,
                count: None,
                value: None,
                states: Default::default(),
            }
            .into(),
            Event::Snapshot => GestureSpec::Snapshot(None).into(),
        };
        if let (Some(browser), Some((dialog, answer))) = (StepSpec::browser_mut(&mut step), &self.dialog) {
            browser.dialog = Some(*dialog);
            browser.answer = answer.as_deref().map(|answer| redactor.template(answer));
        }
        Ok(step)
    }
}

/// The keys of an action's step. The recorder gives a `press` its key as a detail.
fn action_keys(verb: &str, locator: &Value, details: &Value) -> Value {
    let mut keys = details.as_object().cloned().unwrap_or_default();
    if verb == "press" {
        let key = keys.remove("key").unwrap_or_default();
        keys.extend([("press".to_owned(), key), ("on".to_owned(), locator.clone())]);
    } else {
        keys.insert(verb.to_owned(), locator.clone());
    }
    keys.retain(|_, value| !value.is_null());
    keys.into()
}

/// `value` with its texts as a suite spells them, and with the reason that a locator needs for its `nth`.
fn redacted(value: &Value, redactor: &Redactor) -> Value {
    match value {
        Value::String(text) => redactor.text(text).into(),
        Value::Array(items) => items.iter().map(|item| redacted(item, redactor)).collect(),
        Value::Object(map) => {
            let entry = |(key, inner): (&String, &Value)| {
                (key.clone(), if key == "role" { inner.clone() } else { redacted(inner, redactor) })
            };
            let mut own: Map<_, _> = map.iter().map(entry).collect();
            if own.contains_key("nth") {
                own.insert("reason".to_owned(), "only its place tells it apart".into());
            }
            own.into()
        }
        other => other.clone(),
    }
}
