//! Finding the response that a sent value came from.
//!
//! An opaque value is its own proof. A number is not: on a fresh database everything is 1. So a number is
//! bound only where the request and the response call it the same kind of thing.

use std::collections::HashSet;

use serde_json::{Value, json};
use yardstick_golden::Symbols;
use yardstick_golden::value::{is_digits, text_of};

use super::actors::Turn;
use super::nouns::{agree, is_credential, is_csrf, is_id, is_opaque, is_ordinal, kind_in};
use super::replies::{Leaf, Reply, is_label, loosely};

/// An id with this many digits does not coincide with another.
const TELLING_DIGITS: usize = 4;
/// The kinds that a suite keeps for itself.
const RESERVED: [&str; 3] = ["env", "input", "secret"];

/// How a value is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Carrier<'c> {
    /// In a path, between these parts of it.
    Segment {
        before: &'c str,
        after: &'c str,
    },
    /// In a query, a form or a header, where all is text.
    Field,
    JsonText,
    JsonNumber,
}

/// One value in a request.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot<'s> {
    pub name: &'s str,
    /// What a bare `id` here is the id of.
    pub owner: &'s str,
    pub value: &'s str,
    pub carrier: Carrier<'s>,
}

impl Slot<'_> {
    fn is_segment(&self) -> bool {
        matches!(self.carrier, Carrier::Segment { .. })
    }

    pub fn claims_an_id(&self) -> bool {
        is_digits(self.value) && self.value != "0" && (self.is_segment() || is_id(self.name))
    }

    fn kind(&self) -> Option<String> {
        if self.name == "uid" {
            return Some("user".to_owned());
        }
        let is_bare = is_id(self.name) || self.name.is_empty();
        kind_in(self.name).or_else(|| kind_in(self.owner).filter(|_| is_bare))
    }
}

/// A symbol that a step binds.
#[derive(Debug)]
pub(super) struct Binding {
    pub step: usize,
    pub symbol: String,
    pub source: Value,
    value: String,
    kind: String,
}

/// The responses of one journey so far, and what has been bound from them.
pub(super) struct Provenance<'p> {
    turns: &'p [Turn],
    seeded: &'p Symbols,
    pub replies: Vec<Reply>,
    pub bindings: Vec<Binding>,
    /// Opaque values that the client thought of first.
    chosen: HashSet<String>,
}

impl<'p> Provenance<'p> {
    pub fn new(turns: &'p [Turn], seeded: &'p Symbols) -> Self {
        Provenance { turns, seeded, replies: vec![], bindings: vec![], chosen: HashSet::new() }
    }

    /// The symbol for a value that an earlier response or the seed gave.
    pub fn symbol(&mut self, slot: Slot) -> Option<String> {
        let is_named_so = (is_csrf(slot.name) || is_credential(slot.name)) && slot.value.len() >= 6;
        if is_digits(slot.value) && !is_named_so {
            return self.number(slot).filter(|_| slot.value != "0");
        }
        if self.chosen.contains(slot.value) || slot.value.is_empty() {
            return None;
        }
        let found = if is_opaque(slot.value) || is_named_so { self.opaque(slot) } else { self.word(slot) };
        if found.is_none() {
            self.chosen.insert(slot.value.to_owned());
        }
        found
    }

    fn in_seed(&self, slot: Slot, is_its_kind: impl Fn(&str) -> bool) -> Option<String> {
        let mut symbols = self.seeded.iter().filter(|(symbol, value)| {
            text_of(value).is_some_and(|text| text == slot.value)
                && is_its_kind(symbol.kind())
                && slot.carrier != if value.is_number() { Carrier::JsonText } else { Carrier::JsonNumber }
        });
        symbols.next().map(|(symbol, _)| symbol.to_string())
    }

    fn opaque(&mut self, slot: Slot) -> Option<String> {
        if let Some(known) = self.bindings.iter().rfind(|binding| binding.value == slot.value) {
            return Some(known.symbol.clone());
        }
        if let Some(symbol) = self.in_seed(slot, |_| true) {
            return Some(symbol);
        }
        let kind = match () {
            () if is_csrf(slot.name) => "csrf".to_owned(),
            () if is_credential(slot.name) => "token".to_owned(),
            () => slot.kind().unwrap_or("value".to_owned()),
        };
        // An id is taken from where it was made, and a CSRF value from the page that is open.
        let mut steps: Vec<_> = (0..self.replies.len()).collect();
        if kind == "csrf" {
            steps.reverse();
        }
        let whole = steps.iter().find_map(|step| {
            let reply = &self.replies[*step];
            match reply.leaves.iter().filter(|leaf| leaf.value == slot.value).min_by_key(|leaf| !leaf.is_own)
            {
                Some(leaf) => Some((*step, json!(leaf.path), leaf.label.clone())),
                None => Some((*step, reply.holder_of(slot.value, slot.name)?, None)),
            }
        });
        let inside =
            || steps.iter().find_map(|step| Some((*step, self.replies[*step].around(slot.value)?, None)));
        let (step, source, label) = whole.or_else(inside)?;
        Some(self.bind(step, source, slot, &kind, label))
    }

    /// A short id that is no number, such as `a3f9`, counts if a response calls it an id too.
    fn word(&mut self, slot: Slot) -> Option<String> {
        (slot.is_segment() || is_id(slot.name)).then(|| self.in_json(slot, &slot.kind()?, false)).flatten()
    }

    fn number(&mut self, slot: Slot) -> Option<String> {
        let kind = slot.kind().filter(|_| slot.value != "0")?;
        let is_telling = slot.claims_an_id() && slot.value.len() >= TELLING_DIGITS;
        self.in_json(slot, &kind, true)
            .or_else(|| {
                self.in_seed(slot, |own| is_telling || kind_in(own).is_some_and(|own| agree(&own, &kind)))
            })
            .or_else(|| self.in_json(slot, &kind, false))
            .or_else(|| self.in_text(slot, &kind))
    }

    fn in_json(&mut self, slot: Slot, kind: &str, only_made: bool) -> Option<String> {
        let is_telling = slot.claims_an_id() && slot.value.len() >= TELLING_DIGITS;
        let wants_ordinal = slot.is_segment() || is_ordinal(slot.name);
        let fits = |leaf: &Leaf| {
            leaf.value == slot.value
                && leaf.kind.as_ref().is_some_and(|own| is_telling || agree(own, kind))
                && (leaf.is_number || slot.carrier != Carrier::JsonNumber)
        };
        let candidates = self.replies.iter().enumerate().flat_map(|(step, reply)| {
            let exchange = &self.turns[step].exchange;
            // A response that repeats what it was asked for did not produce it.
            let is_echo = |leaf: &Leaf| {
                let segments: Vec<_> = exchange.url.path().split('/').collect();
                segments.windows(2).any(|pair| {
                    pair[1] == leaf.value && kind_in(pair[0]).is_some_and(|own| agree(&own, kind))
                })
            };
            let is_write = exchange.method == "POST" && !is_a_read(super::replies::subject(exchange));
            let leaves = reply.leaves.iter().filter(move |leaf| fits(leaf) && !is_echo(leaf));
            leaves.map(move |leaf| (step, leaf, is_write && leaf.is_own))
        });
        // Of two things that were made with one id, the earlier has been deleted.
        let rank = |(step, leaf, is_made): &(usize, &Leaf, bool)| {
            let order = if *is_made { usize::MAX - step } else { *step };
            (!is_made, order, is_ordinal(&leaf.key) != wants_ordinal, leaf.path.len())
        };
        let (step, leaf, _) = candidates.filter(|(.., is_made)| *is_made || !only_made).min_by_key(rank)?;
        let source = match leaf.is_number && slot.carrier == Carrier::JsonText {
            true => json!({"path": leaf.path, "regex": ".+"}),
            false => json!(leaf.path),
        };
        let own = leaf.kind.clone().unwrap_or_default();
        let own = if is_ordinal(&leaf.key) { format!("{own}_number") } else { own };
        Some(self.bind(step, source, slot, &own, leaf.label.clone()))
    }

    /// A number in a link, a `Location`, a field or an attribute. What is read from text stays text.
    fn in_text(&mut self, slot: Slot, kind: &str) -> Option<String> {
        if slot.carrier == Carrier::JsonNumber {
            return None;
        }
        // A path may count within a parent, so its number says nothing about a field's id.
        let kind =
            if is_id(slot.name) && !slot.is_segment() { format!("{kind}_id") } else { kind.to_owned() };
        let known = self.bindings.iter().rfind(|known| known.value == slot.value && known.kind == kind);
        if known.is_some() || !slot.claims_an_id() {
            return known.map(|known| known.symbol.clone());
        }
        let name = loosely(slot.name);
        let contexts = match slot.carrier {
            Carrier::Segment { before, after } => {
                let next = after.split_inclusive('/').take(2).collect::<String>();
                vec![(loosely(before), String::new()), (loosely(before), loosely(next.trim_end_matches('/')))]
            }
            _ => vec![
                (format!(r"[?&;]{name}="), String::new()),
                (format!(r#"\b{name}["']?:\s*["']?"#), String::new()),
                (
                    format!(r#"(?i)\b{}[-_]?id["']?\s*[=:]\s*["']?"#, kind.trim_end_matches("_id")),
                    String::new(),
                ),
                (format!(r#"(?s)<select[^>]*name="{name}".*?value=""#), String::new()),
            ],
        };
        let (step, source) = self.replies.iter().enumerate().find_map(|(step, reply)| {
            let field = reply.page.as_ref().filter(|page| !slot.is_segment() && page.field(slot.name) == Some(slot.value));
            let field = field.map(|_| json!({"field": slot.name}));
            let is_echo = matches!(slot.carrier, Carrier::Segment { before, .. }
                if format!("{}/", self.turns[step].exchange.url.path()).contains(&format!("{before}{}/", slot.value)));
            let by_context = || contexts.iter().find_map(|(before, after)| reply.between(before, slot.value, after));
            Some((step, field.or_else(by_context).filter(|_| !is_echo)?))
        })?;
        Some(self.bind(step, source, slot, &kind, None))
    }

    fn bind(&mut self, step: usize, source: Value, slot: Slot, kind: &str, label: Option<String>) -> String {
        if let Some(known) = self.bindings.iter().find(|known| known.step == step && known.source == source) {
            return known.symbol.clone();
        }
        let sent =
            self.turns[step].exchange.payload.fields().into_iter().find(|(key, text)| is_label(key, text));
        let label = label.or(sent.map(|(_, text)| text)).filter(|label| !is_opaque(label) && kind != "csrf");
        let spelled = if RESERVED.contains(&kind) { format!("{kind}_id") } else { kind.to_owned() };
        let stem = format!("{spelled}:{}", label.unwrap_or_else(|| format!("step{}", step + 1)));
        let is_free = |symbol: &String| {
            self.bindings.iter().all(|known| known.symbol != *symbol)
                && self.seeded.keys().all(|known| known.as_str() != symbol)
        };
        let symbol = crate::drafting::emit::first_free(&stem, " ", is_free);
        let (value, kind) = (slot.value.to_owned(), kind.to_owned());
        self.bindings.push(Binding { step, symbol: symbol.clone(), source, value, kind });
        symbol
    }
}

/// Whether an RPC method only reads. They are all sent by POST.
fn is_a_read(method: &str) -> bool {
    !method.starts_with('/')
        && crate::infer::names::words(method)
            .iter()
            .any(|word| ["get", "list", "find", "search"].contains(&word.as_str()))
}
