//! A probe in the making: its steps so far, and the things that they made.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use yardstick_golden::digest;
use yardstick_golden::value::text_of;

use super::catalog::Catalog;
use super::thing::{Leaf, Thing};

/// Stands in a step for the letters that end each name which its probe makes up.
pub(super) const TAG: &str = "${input:tag}";

/// Why a step is in its probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It only makes or finds what the probe's own operations need.
    Setup,
    Subject,
    /// It shows the write before it. `of_setup` is the thing, if that write only set one up.
    Witness {
        of_setup: Option<usize>,
    },
}

/// One step, as it will be written.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub endpoint: usize,
    pub step: Value,
    /// What it observed when it was tried.
    pub seen: Value,
    pub role: Role,
    /// It is a write, and a later step would answer otherwise without it.
    pub is_shown: bool,
}

impl Line {
    /// Whether it is a write that the probe would not miss.
    pub fn is_unread(&self, catalog: &Catalog) -> bool {
        !catalog.endpoints[self.endpoint].is_read() && is_success(&self.seen) && !self.is_shown
    }
}

#[derive(Debug, Default)]
pub(super) struct Scene {
    pub name: String,
    /// The file's name, without folder or extension.
    pub group: String,
    pub tag: String,
    pub lines: Vec<Line>,
    /// In the order of making.
    pub cleanups: Vec<Value>,
    pub things: Vec<Thing>,
    /// The value of each symbol when it was tried.
    pub symbols: BTreeMap<String, Value>,
    /// How many names each noun has used up.
    pub used: BTreeMap<String, usize>,
}

pub(super) fn is_success(seen: &Value) -> bool {
    seen["status"].as_u64().is_some_and(|status| (200..300).contains(&status))
}

/// `value` with `change` made to each string.
pub(super) fn map_text(value: &Value, change: &impl Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter().map(|item| map_text(item, change)).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), map_text(value, change))).collect(),
        other => other.clone(),
    }
}

impl Scene {
    pub fn new(name: &str, group: &str) -> Scene {
        // Consonants alone spell no word that an app might reserve.
        let letter = |digit: char| char::from(b"bcdfghjkmnpqrstv"[digit.to_digit(16).unwrap_or(0) as usize]);
        let tag = digest(name).chars().take(3).map(letter).collect();
        Scene { name: name.to_owned(), group: group.to_owned(), tag, ..Scene::default() }
    }

    /// A name that no thing has had. It is letters and digits, which nearly any app accepts.
    pub fn fresh(&self, noun: &str) -> String {
        let stem: String = noun.chars().filter(char::is_ascii_alphabetic).take(12).collect();
        let number = self.used.get(noun).map(|used| (used + 1).to_string()).unwrap_or_default();
        format!("{stem}{TAG}{number}")
    }

    /// The things from this endpoint that are still there, oldest first.
    pub fn things_from(&self, origin: usize) -> impl Iterator<Item = usize> {
        (0..self.things.len())
            .filter(move |at| self.things[*at].origin == origin && !self.things[*at].is_gone)
    }

    pub fn thing_from(&self, origin: usize) -> Option<usize> {
        self.things_from(origin).next()
    }

    /// How a step says `leaf` of a thing: as the name that was sent, or by a symbol that is bound now.
    pub fn mention(&mut self, thing: usize, leaf: Leaf) -> Value {
        let thing = &self.things[thing];
        if leaf.value == thing.name.replace(TAG, &self.tag) {
            return thing.name.clone().into();
        }
        let key: String = leaf.key.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        let symbol = match leaf.is_id() {
            true => format!("{}:{}", thing.noun, thing.label),
            false => format!("{}_{key}:{}", thing.noun, thing.label),
        };
        if self.symbols.get(&symbol) != Some(&leaf.value) {
            self.lines[thing.step].step["bind"][&symbol] = leaf.path.into();
            self.symbols.insert(symbol.clone(), leaf.value);
        }
        format!("${{{symbol}}}").into()
    }

    /// Takes out the reads that add nothing: of a thing that later steps stand on, and repeats.
    pub fn trim(&mut self) {
        for thing in self.things.iter().filter(|thing| thing.is_used) {
            self.lines[thing.birth].is_shown = true;
        }
        let mut asked = Vec::new();
        self.lines.retain(|line| {
            if line.step.get("get").is_none() {
                asked.clear();
                return true;
            } else if matches!(line.role, Role::Witness { of_setup: Some(thing) } if self.things[thing].is_used) {
                return false;
            }
            let request = ["get", "query", "as"].map(|key| line.step[key].clone());
            let is_new = !asked.contains(&request);
            asked.push(request);
            is_new || line.step.get("bind").is_some()
        });
    }

    pub fn tagged(&self, step: &Value) -> Value {
        map_text(step, &|text| text.replace(TAG, &self.tag).into())
    }

    /// A step that binds what `step` needs is long past, so its values are put in for trying it alone.
    pub fn filled(&self, step: &Value) -> Value {
        let fill = |text: &str, is_path: bool| {
            let mut text = text.to_owned();
            for (symbol, value) in &self.symbols {
                let (reference, plain) = (format!("${{{symbol}}}"), text_of(value).unwrap_or_default());
                if text == reference {
                    return map_text(value, &|text| crate::drafting::emit::literal(text).into());
                }
                let spelled = if is_path {
                    yardstick_golden::Form::Encoded.apply(&plain).to_string()
                } else {
                    crate::drafting::emit::literal(&plain)
                };
                text = text.replace(&reference, &spelled);
            }
            json!(text)
        };
        let step = self.tagged(step);
        let entries = step.as_object().into_iter().flatten().enumerate();
        entries
            .map(|(at, (key, value))| (key.clone(), map_text(value, &|text| fill(text, at == 0))))
            .collect()
    }
}
