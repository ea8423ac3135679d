//! Finding the response that a sent value came from.
//!
//! An opaque value is found by itself. A number is not, since on a fresh database every id is 1. So a number
//! is bound only where the request and the response call it the same kind of thing.

use std::collections::HashSet;

use yardstick_golden::Symbols;
use yardstick_golden::value::{is_digits, text_of};
use yardstick_suite::spec::{BindSpec, SourceSpec, Template};
use yardstick_vocabulary::{Vocabulary, is_plural, words};

use super::nouns::{is_opaque, kind_in, kinds_agree};
use super::replies::{Leaf, Reply, is_label, loose_pattern, narrowed_bind};
use super::traffic::ActorExchange;

/// An id with at least this many digits is taken to be unique across all kinds.
const UNIQUE_DIGITS: usize = 4;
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

    pub fn claims_an_id(&self, vocabulary: &Vocabulary) -> bool {
        is_digits(self.value) && self.value != "0" && (self.is_segment() || vocabulary.is_id(self.name))
    }

    /// Whether it may be an id of any shape, which a fresh instance would not know.
    pub fn may_be_an_id(&self, vocabulary: &Vocabulary) -> bool {
        let is_code =
            self.value.contains(|c: char| c.is_ascii_digit()) && !self.value.contains(char::is_whitespace);
        match is_digits(self.value) {
            true => self.claims_an_id(vocabulary),
            false if self.is_segment() => is_opaque(self.value) || is_code && is_plural(self.name),
            false => {
                vocabulary.is_id(self.name)
                    && (is_code || is_opaque(self.value))
                    && !vocabulary.is_token_or_key(self.name)
            }
        }
    }

    fn kind(&self, vocabulary: &Vocabulary) -> Option<String> {
        if self.name == "uid" {
            return Some("user".to_owned());
        }
        let is_bare = vocabulary.is_id(self.name) || self.name.is_empty();
        kind_in(vocabulary, self.name)
            .or_else(|| if is_bare { kind_in(vocabulary, self.owner) } else { None })
    }
}

/// A symbol that a step binds.
#[derive(Debug)]
pub(super) struct Binding {
    pub step: usize,
    pub symbol: String,
    pub source: BindSpec,
    value: String,
    kind: String,
}

/// The responses of one journey so far, and what has been bound from them.
pub(super) struct Provenance<'p> {
    vocabulary: &'p Vocabulary,
    exchanges: &'p [ActorExchange],
    seeded: &'p Symbols,
    pub replies: Vec<Reply>,
    pub bindings: Vec<Binding>,
    /// Opaque values that a request sent before any response had them.
    chosen: HashSet<String>,
}

impl<'p> Provenance<'p> {
    pub fn new(vocabulary: &'p Vocabulary, exchanges: &'p [ActorExchange], seeded: &'p Symbols) -> Self {
        Provenance {
            vocabulary,
            exchanges,
            seeded,
            replies: vec![],
            bindings: vec![],
            chosen: HashSet::new(),
        }
    }

    /// The symbol for a value that an earlier response or the seed gave.
    pub fn symbol(&mut self, slot: Slot) -> Option<String> {
        let is_named_so = (self.vocabulary.is_csrf(slot.name) || self.vocabulary.is_token_or_key(slot.name))
            && slot.value.len() >= 6;
        if is_digits(slot.value) && !is_named_so {
            return self.number(slot);
        }
        if self.chosen.contains(slot.value) || slot.value.is_empty() {
            return None;
        }
        let found = if is_opaque(slot.value) || is_named_so {
            self.opaque(slot)
        } else {
            self.word(slot).or_else(|| self.slug(slot))
        };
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
        let kind = if self.vocabulary.is_csrf(slot.name) {
            "csrf".to_owned()
        } else if self.vocabulary.is_token_or_key(slot.name) {
            "token".to_owned()
        } else {
            slot.kind(self.vocabulary).unwrap_or("value".to_owned())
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
                Some(leaf) => Some((*step, BindSpec::path(&leaf.path), leaf.label.clone())),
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
        (slot.is_segment() || self.vocabulary.is_id(slot.name))
            .then(|| self.in_json(slot, &slot.kind(self.vocabulary)?, false))
            .flatten()
    }

    /// A name that the app made up in answer to a write, as it makes a slug of a title.
    fn slug(&mut self, slot: Slot) -> Option<String> {
        let vocabulary = self.vocabulary;
        let is_handle = |key: &str| words(key).last().is_some_and(|last| vocabulary.is_handle(last));
        let has_marks = slot.value.contains(|c: char| c.is_ascii_digit() || "-_".contains(c));
        if slot.value.len() < 3 || slot.value.contains(char::is_whitespace) {
            return None;
        }
        let (step, source, label) = self.replies.iter().enumerate().find_map(|(step, reply)| {
            let exchange = &self.exchanges[step].exchange;
            let is_made = |leaf: &&Leaf| {
                let is_named_so = match slot.is_segment() {
                    true => is_handle(&leaf.key) || has_marks,
                    false => {
                        is_handle(&leaf.key) && is_handle(slot.name) && (has_marks || leaf.key == slot.name)
                    }
                };
                leaf.value == slot.value && is_named_so && (leaf.is_own || is_handle(&leaf.key))
            };
            if exchange.method == "GET" || is_a_read(vocabulary, super::replies::subject(exchange)) {
                return None;
            } else if let Some(leaf) = reply.leaves.iter().find(is_made) {
                return Some((step, BindSpec::path(&leaf.path), leaf.label.clone()));
            }
            // A redirect to `/posts/a-title` names a new thing, and one to `/posts/new` does not.
            let Carrier::Segment { before, .. } = slot.carrier else { return None };
            let is_of_a_title = exchange.payload.fields().iter().any(|(_, sent)| {
                let sent = words(&sent.to_lowercase());
                !sent.is_empty() && words(slot.value).windows(sent.len()).any(|part| part == sent)
            });
            let is_there = reply.location.as_ref()?.ends_with(&format!("{before}{}", slot.value));
            let pattern = format!("{}([^/?#]+)", loose_pattern(before));
            (is_there && is_of_a_title)
                .then(|| (step, narrowed_bind(SourceSpec::Header("location".to_owned()), pattern), None))
        })?;
        let owner = kind_in(vocabulary, super::replies::subject(&self.exchanges[step].exchange));
        let kind = owner.map_or("slug".to_owned(), |owner| format!("{owner}_slug"));
        Some(self.bind(step, source, slot, &kind, label))
    }

    fn number(&mut self, slot: Slot) -> Option<String> {
        // `lock_version` counts something, and only happens to equal the id of a version.
        let is_amount = !slot.is_segment()
            && self.vocabulary.is_amount(slot.name)
            && !self.vocabulary.is_ordinal(slot.name);
        if slot.value == "0" || is_amount && words(slot.name).len() > 1 {
            return None;
        }
        let kind = slot.kind(self.vocabulary);
        let names_no_kind =
            kind.as_ref().map_or(slot.claims_an_id(self.vocabulary), |it| self.vocabulary.is_relation(it));
        if names_no_kind && let Some(symbol) = self.just_made(slot) {
            return Some(symbol);
        }
        let kind = kind?;
        let is_unique = slot.claims_an_id(self.vocabulary) && slot.value.len() >= UNIQUE_DIGITS;
        self.in_json(slot, &kind, true)
            .or_else(|| {
                self.in_seed(slot, |own| {
                    is_unique || kind_in(self.vocabulary, own).is_some_and(|own| kinds_agree(&own, &kind))
                })
            })
            .or_else(|| self.in_json(slot, &kind, false))
            .or_else(|| self.in_text(slot, &kind))
    }

    /// An id whose place does not say of what, as `/id/7` and `parent` do not, is of the thing that was last made
    /// with that id.
    fn just_made(&mut self, slot: Slot) -> Option<String> {
        let is_it = |leaf: &&Leaf| {
            let keeps_its_type =
                slot.carrier != if leaf.is_number { Carrier::JsonText } else { Carrier::JsonNumber };
            leaf.is_own && leaf.value == slot.value && self.vocabulary.is_id(&leaf.key) && keeps_its_type
        };
        let (step, leaf) = self.replies.iter().enumerate().rev().find_map(|(step, reply)| {
            let exchange = &self.exchanges[step].exchange;
            let is_addressed_to_it = exchange.url.path().split('/').any(|segment| segment == slot.value);
            let makes =
                exchange.method == "POST" && !is_a_read(self.vocabulary, super::replies::subject(exchange));
            Some((step, reply.leaves.iter().find(is_it).filter(|_| makes && !is_addressed_to_it)?))
        })?;
        let (source, kind, label) = (BindSpec::path(&leaf.path), leaf.kind.clone(), leaf.label.clone());
        Some(self.bind(step, source, slot, kind.as_deref().unwrap_or("item"), label))
    }

    fn in_json(&mut self, slot: Slot, kind: &str, only_made: bool) -> Option<String> {
        let is_unique = slot.claims_an_id(self.vocabulary) && slot.value.len() >= UNIQUE_DIGITS;
        let wants_ordinal = slot.is_segment() || self.vocabulary.is_ordinal(slot.name);
        let fits = |leaf: &Leaf| {
            leaf.value == slot.value
                && leaf.kind.as_ref().is_some_and(|own| is_unique || kinds_agree(own, kind))
                && (leaf.is_number || slot.carrier != Carrier::JsonNumber)
        };
        let vocabulary = self.vocabulary;
        let candidates = self.replies.iter().enumerate().flat_map(|(step, reply)| {
            let exchange = &self.exchanges[step].exchange;
            // A response that repeats what it was asked for did not produce it.
            let is_echo = |leaf: &Leaf| {
                let segments: Vec<_> = exchange.url.path().split('/').collect();
                segments.windows(2).any(|pair| {
                    pair[1] == leaf.value
                        && kind_in(vocabulary, pair[0]).is_some_and(|own| kinds_agree(&own, kind))
                })
            };
            let is_write =
                exchange.method == "POST" && !is_a_read(self.vocabulary, super::replies::subject(exchange));
            let leaves = reply.leaves.iter().filter(move |leaf| fits(leaf) && !is_echo(leaf));
            leaves.map(move |leaf| (step, leaf, is_write && leaf.is_own))
        });
        // Of two things that were made with one id, the earlier has been deleted.
        let rank = |(step, leaf, is_made): &(usize, &Leaf, bool)| {
            let order = if *is_made { usize::MAX - step } else { *step };
            (!is_made, order, self.vocabulary.is_ordinal(&leaf.key) != wants_ordinal, leaf.path.len())
        };
        let (step, leaf, _) = candidates.filter(|(.., is_made)| *is_made || !only_made).min_by_key(rank)?;
        let source = if leaf.is_number && slot.carrier == Carrier::JsonText {
            // What an expression matches is text, so the number is sent as a string.
            narrowed_bind(SourceSpec::Path(Template::source(&leaf.path)), ".+".to_owned())
        } else {
            BindSpec::path(&leaf.path)
        };
        let own = leaf.kind.clone().unwrap_or_default();
        let own = if self.vocabulary.is_ordinal(&leaf.key) { format!("{own}_number") } else { own };
        Some(self.bind(step, source, slot, &own, leaf.label.clone()))
    }

    /// A number in a link, a `Location`, a field or an attribute. What is read from text stays text.
    fn in_text(&mut self, slot: Slot, kind: &str) -> Option<String> {
        if slot.carrier == Carrier::JsonNumber {
            return None;
        }
        // A path may count within a parent, so its number says nothing about a field's id.
        let kind = if self.vocabulary.is_id(slot.name) && !slot.is_segment() {
            format!("{kind}_id")
        } else {
            kind.to_owned()
        };
        let known = self.bindings.iter().rfind(|known| known.value == slot.value && known.kind == kind);
        if let Some(known) = known {
            return Some(known.symbol.clone());
        }
        let mut as_a_thing = None;
        if !slot.claims_an_id(self.vocabulary) {
            as_a_thing = Some((self.context_as_a_thing(slot)?, String::new()));
        }
        let name = loose_pattern(slot.name);
        let mut contexts = match slot.carrier {
            Carrier::Segment { before, after } => {
                let next = after.split_inclusive('/').take(2).collect::<String>();
                vec![
                    (loose_pattern(before), String::new()),
                    (loose_pattern(before), loose_pattern(next.trim_end_matches('/'))),
                ]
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
        contexts.extend(as_a_thing);
        let (step, source) = self.replies.iter().enumerate().find_map(|(step, reply)| {
            let field = reply.page.as_ref().filter(|page| !slot.is_segment() && page.field(slot.name) == Some(slot.value));
            let field = field.map(|_| BindSpec::new(SourceSpec::Field(slot.name.to_owned())));
            let is_echo = matches!(slot.carrier, Carrier::Segment { before, .. }
                if format!("{}/", self.exchanges[step].exchange.url.path()).contains(&format!("{before}{}/", slot.value)));
            let by_context = || contexts.iter().find_map(|(before, after)| reply.between(before, slot.value, after));
            if is_echo { None } else { Some((step, field.or_else(by_context)?)) }
        })?;
        Some(self.bind(step, source, slot, &kind, None))
    }

    /// A field such as `customer=7` is not named like an id. It is one if a response has `/customers/7` or
    /// `id="customer-7"`, and this gives what stands before the number there.
    fn context_as_a_thing(&self, slot: Slot) -> Option<String> {
        if self.vocabulary.is_paging(slot.name) {
            return None;
        }
        let name = loose_pattern(slot.name);
        let is_shown = |before: &String| {
            self.replies.iter().any(|reply| reply.between(before, slot.value, "").is_some())
        };
        // A name of one or two letters is short for its thing.
        let rest = if slot.name.len() <= 2 { "[a-z]*" } else { "" };
        [format!("/{name}s?/"), format!(r#"\bid=["']?{name}{rest}[-_]"#)].into_iter().find(is_shown)
    }

    fn bind(
        &mut self,
        step: usize,
        source: BindSpec,
        slot: Slot,
        kind: &str,
        label: Option<String>,
    ) -> String {
        if let Some(known) = self.bindings.iter().find(|known| known.step == step && known.source == source) {
            return known.symbol.clone();
        }
        let sent = self.exchanges[step]
            .exchange
            .payload
            .fields()
            .into_iter()
            .find(|(key, text)| is_label(self.vocabulary, key, text));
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

/// Whether an RPC method only reads. They are all sent by POST, and the verb may come last: `tasks.list`.
pub(super) fn is_a_read(vocabulary: &Vocabulary, method: &str) -> bool {
    !method.starts_with('/') && words(method).iter().any(|word| vocabulary.is_read(word))
}
