//! Making the same steps speak of other things: other symbols, names and identities.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::texts::{is_code, is_marked};
use crate::drafting::trying::call::{Call, Place, reference};
use crate::drafting::trying::words::{checksum, letters};

/// What the names of the copies of the seed's things end with, and those of a scene's twin.
pub(super) const COPY: &str = "copy";
pub(super) const TWIN: &str = "twin";
/// What long texts are made of: plain letters, and letters of two bytes.
pub(super) const FILLERS: [&str; 2] = ["Long", "é"];

/// A length that hardly any app refuses in a code.
const SHORT_CODE: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Renaming {
    pub symbols: BTreeMap<String, String>,
    /// Whole values, and segments of paths.
    pub texts: BTreeMap<String, String>,
    pub actors: BTreeMap<String, String>,
}

impl Renaming {
    pub fn apply(&self, call: &Call) -> Call {
        let mut call = call.clone();
        for slot in call.slots().iter().filter(|slot| !slot.is_routing()) {
            match slot.value.as_str().and_then(|text| self.texts.get(text)) {
                Some(new) if matches!(slot.place, Place::Segment(_)) && new.contains('/') => {}
                Some(new) => call = call.with(slot, new.as_str()),
                None => {}
            }
        }
        if let Some(actor) = self.actors.get(call.actor()) {
            call.0["as"] = actor.as_str().into();
        }
        if let Some(Value::Object(binds)) = call.0.get_mut("bind") {
            let bind = |(symbol, source): (&String, &Value)| {
                let quoted = |text: String, (old, new): (&String, &String)| {
                    text.replace(&format!("'{old}'"), &format!("'{}'", new.replace('\'', "\\'")))
                };
                let mut source = source
                    .as_str()
                    .map_or(source.clone(), |path| self.texts.iter().fold(path.to_owned(), quoted).into());
                if let Some(Value::String(expression)) = source.get_mut("regex") {
                    *expression = self.in_expression(expression);
                }
                (self.symbols.get(symbol).unwrap_or(symbol).clone(), source)
            };
            *binds = binds.iter().map(bind).collect();
        }
        Call(self.in_map(&call.0))
    }

    pub fn apply_all<'c>(&self, calls: impl IntoIterator<Item = &'c Call>) -> Vec<Call> {
        calls.into_iter().map(|call| self.apply(call)).collect()
    }

    /// From now on, gives each text of `old` the value that `new` has in its place.
    pub fn learn_texts(&mut self, old: &Call, new: &Call) {
        for (old, new) in old
            .slots()
            .iter()
            .zip(new.slots())
            .filter(|(old, new)| old.is_in_body() && old.is_literal() && old.value != new.value)
        {
            self.texts.insert(old.text(), new.text());
        }
    }

    /// A regular expression that finds a thing by its name, for the longest of the names that it spells as a word.
    fn in_expression(&self, expression: &str) -> String {
        let renamed = self.texts.iter().filter_map(|(old, new)| {
            let (before, after) = expression.split_once(&spelled(old))?;
            let is_a_word = !before.ends_with(|c: char| c.is_alphanumeric() || c == '\\' || c == '/')
                && !after.starts_with(|c: char| c.is_alphanumeric() || c == '=');
            is_a_word.then(|| (old.len(), format!("{before}{}{after}", spelled(new))))
        });
        renamed.max().map_or_else(|| expression.to_owned(), |(_, renamed)| renamed)
    }

    fn in_map(&self, map: &Map<String, Value>) -> Map<String, Value> {
        map.iter().map(|(key, value)| (self.in_text(key), self.in_value(value))).collect()
    }

    fn in_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.in_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.in_value(item)).collect(),
            Value::Object(map) => self.in_map(map).into(),
            _ => value.clone(),
        }
    }

    /// Replaces each reference once, so that two symbols may trade places.
    fn in_text(&self, text: &str) -> String {
        let replaced = |piece: &str| {
            let found = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once("${"));
            match found.and_then(|(before, symbol)| Some((before, self.symbols.get(symbol)?))) {
                Some((before, new)) if !before.ends_with('$') => format!("{before}{}", reference(new)),
                _ => piece.to_owned(),
            }
        };
        text.split_inclusive('}').map(replaced).collect()
    }
}

/// `name` with `salt`, to tell it from what earlier tests have left. A code gets no longer than such codes may be.
pub(super) fn salted(name: &str, salt: &str) -> String {
    let new = suffixed(name, &format!("x{salt}"));
    if !is_code(name) || new.len() <= SHORT_CODE {
        return new;
    }
    let (length, digest) =
        (name.len().max(SHORT_CODE), letters(17_576 + checksum(&new) % 400_000).to_uppercase());
    name.chars().take(length - digest.len()).chain(digest.chars()).collect()
}

/// An expression for `name` as a page shows it. A page has entities in the rest of a marked text.
fn spelled(name: &str) -> String {
    match name.split_once('"').filter(|_| is_marked(name)) {
        Some((head, _)) => format!("{head}[^<]*"),
        None => regex::escape(name.trim()),
    }
}

/// `name` with `suffix`, which is of letters, spelled so that it stays the sort of name that it is.
pub(super) fn suffixed(name: &str, suffix: &str) -> String {
    let length = name.chars().count();
    // Text that is there for its length must keep it.
    if length > suffix.len() && FILLERS.iter().any(|filler| name.starts_with(&filler.repeat(2))) {
        name.chars().take(length - suffix.len()).chain(suffix.chars()).collect()
    } else if let Some((head, tail)) = name.split_once('"').filter(|_| is_marked(name)) {
        format!("{head}{suffix}\"{tail}")
    } else if let Some((user, host)) = name.split_once('@') {
        format!("{user}{suffix}@{host}")
    } else if let Some((stem, extension)) =
        name.rsplit_once('.').filter(|(_, it)| (1..=4).contains(&it.len()))
    {
        format!("{stem}{suffix}.{extension}")
    } else if !name.contains(|c: char| c.is_lowercase() || c == ' ') {
        format!("{name}{}", suffix.to_uppercase())
    } else if name.contains(' ') {
        format!("{name} {suffix}")
    } else {
        format!("{name}{suffix}")
    }
}
