//! Postman's `{{variables}}`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_vocabulary::Vocabulary;

use super::document::{items, text};
use crate::drafting::exchanges::variable_name;

/// Deeper than this, variables refer to each other in a circle.
const MAX_DEPTH: usize = 16;
/// What a text may grow to as its variables are filled in.
const MAX_LENGTH: usize = 16 << 20;

/// The values that one request can see. The nearest scope was added last.
pub(super) type Scope = BTreeMap<String, Variable>;

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub value: String,
    is_secret: bool,
}

pub(super) fn is_enabled(entry: &&Value) -> bool {
    entry["disabled"] != true && entry["enabled"] != false
}

/// The value of a variable after the cast to its `type`, which follows JavaScript: any text but the empty one is true.
fn typed_value(entry: &Value) -> String {
    let written = text(&entry["value"]);
    match (entry["type"].as_str(), entry["value"].is_string()) {
        (Some("boolean"), true) => (!written.is_empty()).to_string(),
        (Some("number"), true) if written.trim().is_empty() => "0".to_owned(),
        (Some("number"), true) => written.trim().parse::<f64>().unwrap_or(f64::NAN).to_string(),
        _ => written,
    }
}

/// `outer` with the variables of `list`.
pub(super) fn with_variables(outer: &Scope, list: &Value) -> Scope {
    let variable = |entry: &Value| {
        let name = text(entry.get("key").unwrap_or(&entry["id"]));
        let is_secret = entry["type"] == "secret"
            || Vocabulary::english().is_password(&name)
            || Vocabulary::english().is_token_or_key(&name);
        (name, Variable { value: typed_value(entry), is_secret })
    };
    outer.clone().into_iter().chain(items(list).filter(is_enabled).map(variable)).collect()
}

/// Fills variables in. One whose value is not known until a run becomes a placeholder: a word that passes
/// unharmed through URLs, JSON and base64, and is spelled as a reference in the end.
#[derive(Debug, Default)]
pub(super) struct Filler {
    pub placeholders: Vec<(String, String)>,
    /// The symbol for each variable that a script has set so far.
    pub bound: BTreeMap<String, String>,
    /// The symbols that have been used since this was last emptied.
    pub used: BTreeSet<String>,
    pub notes: Vec<String>,
}

impl Filler {
    fn placeholder(&mut self, reference: String) -> String {
        if let Some((word, _)) = self.placeholders.iter().find(|(_, known)| *known == reference) {
            return word.clone();
        }
        let word = format!("yardstickplaceholder{}x", self.placeholders.len());
        self.placeholders.push((word.clone(), reference));
        word
    }

    pub fn is_placeholder(&self, text: &str) -> bool {
        self.placeholders.iter().any(|(word, _)| word == text)
    }

    pub fn fill(&mut self, text: &str, scope: &Scope) -> Result<String, String> {
        let mut text = text.to_owned();
        for _ in 0..MAX_DEPTH {
            let (mut filled, mut rest) = (String::new(), text.as_str());
            // The innermost braces go first, so that a variable can be part of another's name.
            while let Some((before, after)) = rest.split_once("}}") {
                match before.rsplit_once("{{").filter(|(_, name)| !name.contains(['{', '}', '"', '\n'])) {
                    Some((before, name)) => filled += &format!("{before}{}", self.value(name.trim(), scope)),
                    None => filled += &format!("{before}}}}}"),
                }
                rest = after;
                if filled.len() > MAX_LENGTH {
                    return Err("its variables grow without end".to_owned());
                }
            }
            filled += rest;
            if filled == text && !scope.keys().any(|name| text.contains(&format!("{{{{{name}}}}}"))) {
                return Ok(text);
            }
            text = filled;
        }
        Err("its variables refer to each other in a circle".to_owned())
    }

    fn value(&mut self, name: &str, scope: &Scope) -> String {
        if let Some(symbol) = self.bound.get(name).cloned() {
            self.used.insert(symbol.clone());
            return self.placeholder(format!("${{{symbol}}}"));
        }
        let reference = match (name, scope.get(name)) {
            ("$timestamp", _) => "${now as unix}".to_owned(),
            ("$isoTimestamp", _) => "${now}".to_owned(),
            ("$randomInt", _) => return "7".to_owned(),
            ("$guid" | "$randomUUID", _) => {
                self.notes.push(format!("{{{{{name}}}}} became a fixed UUID"));
                let number = self.notes.len();
                return format!("00000000-0000-4000-8000-{number:012}");
            }
            ("$randomEmail" | "$randomExampleEmail", _) => {
                return self.placeholder("${unique}".into()) + "@example.com";
            }
            _ if name.starts_with('$') => "${unique}".to_owned(),
            (_, Some(known)) if known.value.contains("{{") || !known.is_secret && !known.value.is_empty() => {
                return known.value.clone();
            }
            _ => format!("${{env:{}}}", variable_name(name)),
        };
        self.placeholder(reference)
    }
}
