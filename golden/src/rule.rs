//! Rules: the user's way to overrule `record` at one path.

use std::fmt;

use serde_json::Value;

use crate::region::PagePart;
use crate::value::{KIND_KEY, PROSE_KEY};
use crate::{JsonPath, JsonType, Order, Path, Pattern, Reading, Region, Segment, Symbol};

/// The parts of an observation that a rule for the header `Set-Cookie` selects.
const COOKIE_PARTS: [&str; 3] = ["cookies", "session", "session_cookie"];

/// What a rule asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleKind {
    /// Types and keys count, values do not.
    Shape,
    /// The order of a list's rows does not count.
    Unordered,
    /// Nothing counts, not even whether the key is there.
    Ignore,
    /// Only the rows that mention one of the suite's symbols count.
    Own,
    /// The value is a constant, whatever it looks like.
    Literal,
    /// The value is a time.
    Time,
    /// An id of this kind.
    Id(String),
}

/// A path, and how to match what is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// A query into the body, or with `in_headers` into the headers.
    pub path: JsonPath,
    /// Whether `path` selects headers.
    pub in_headers: bool,
    /// What it asks for.
    pub kind: RuleKind,
    /// Why the suite needs it.
    pub reason: String,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            RuleKind::Id(kind) => write!(f, "id of {kind}")?,
            kind => f.write_str(&format!("{kind:?}").to_lowercase())?,
        }
        write!(f, "{} {}", if self.in_headers { " header" } else { "" }, self.path)
    }
}

impl Rule {
    /// Whether only `record` can apply it, since it needs the recorded value.
    pub fn needs_recording(&self) -> bool {
        matches!(self.kind, RuleKind::Literal | RuleKind::Time | RuleKind::Id(_)) || self.region().is_some()
    }

    /// The region of a page that it ignores, if it selects one.
    pub fn region(&self) -> Option<&Region> {
        match self.path.part_of_page()? {
            PagePart::Region(region) => Some(region),
            PagePart::Lines(_) => None,
        }
    }

    /// The places that it selects in an observation, and in the further pages and reads that it holds.
    pub fn locate(&self, observation: &Value) -> Vec<Path> {
        let mut found = Vec::new();
        self.locate_within(observation, &mut Vec::new(), &mut found);
        found
    }

    fn locate_within(&self, value: &Value, here: &mut Vec<Segment>, found: &mut Vec<Path>) {
        let children: Vec<_> = match value {
            Value::Array(items) => {
                items.iter().enumerate().map(|(i, item)| (Segment::Index(i), item)).collect()
            }
            Value::Object(map) => map.iter().map(|(key, item)| (Segment::Key(key.clone()), item)).collect(),
            _ => vec![],
        };
        for (segment, child) in children {
            let part = match &segment {
                Segment::Key(key) => ["body", "headers"].into_iter().find(|part| part == key),
                _ => None,
            };
            let holds_cookies = matches!(&segment, Segment::Key(key) if COOKIE_PARTS.contains(&key.as_str()));
            here.push(segment);
            match (part, self.in_headers) {
                (Some("body"), false) | (Some("headers"), true) => {
                    let within = self.path.locate(child);
                    found.extend(within.into_iter().map(|path| Path([&here[..], &path.0].concat())));
                }
                (Some(_), _) => {}
                (None, true) if holds_cookies && self.path.to_string() == "$['set-cookie']" => {
                    found.push(Path(here.clone()));
                }
                (None, _) => self.locate_within(child, here, found),
            }
            here.pop();
        }
    }

    /// Loosens `pattern` as the rule asks, and says whether the rule selected anything.
    pub fn apply(&self, pattern: &mut Pattern) -> bool {
        self.apply_for(pattern, &|_| true)
    }

    /// The same, where a row is the suite's own only by a symbol whose thing the suite `has_made`.
    pub fn apply_for(&self, pattern: &mut Pattern, has_made: &dyn Fn(&Symbol) -> bool) -> bool {
        match self.path.part_of_page() {
            Some(PagePart::Lines(words)) => return drop_frozen_lines(pattern, words),
            // A region is left out when its page is read, so the pattern shows only that there was a page.
            Some(PagePart::Region(_)) => {
                return pattern.get(KIND_KEY).is_some()
                    && pattern.any(&mut |it| matches!(it, Pattern::Prose(_)));
            }
            None => {}
        }
        let places = self.locate(&pattern.view());
        // Children first: dropping rows from a list would move what is inside it.
        for place in places.iter().rev() {
            let Some(mut target) = pattern.at_mut(place) else { continue };
            match self.kind {
                RuleKind::Ignore => *target = Pattern::Ignored,
                RuleKind::Shape => keep_shape(target),
                RuleKind::Unordered | RuleKind::Own => {
                    while let Pattern::Encoded(_, inner) = target {
                        target = inner;
                    }
                    let Pattern::List(items, order) = target else { continue };
                    if self.kind == RuleKind::Own {
                        // The rule itself says that some rows are the suite's, so a possible id will do where none is sure.
                        let is_sure = items.iter().any(|row| is_own(row, true, has_made));
                        items.retain(|row| is_own(row, is_sure, has_made));
                        *order = Order::Among;
                    } else if *order != Order::Among {
                        *order = Order::Free;
                    }
                }
                RuleKind::Literal | RuleKind::Time | RuleKind::Id(_) => {}
            }
        }
        !places.is_empty()
    }

    /// Removes the keys that an `ignore` rule selects, so that one that only the rewrite has is ignored too.
    pub fn strip(&self, observation: &mut Value) {
        if self.kind != RuleKind::Ignore {
            return;
        } else if let Some(PagePart::Lines(words)) = self.path.part_of_page() {
            return drop_seen_lines(observation, words);
        }
        for Path(place) in self.locate(observation) {
            let Some((Segment::Key(key), parents)) = place.split_last() else { continue };
            let parent = parents.iter().try_fold(&mut *observation, |value, segment| match segment {
                Segment::Key(key) => value.get_mut(key),
                Segment::Index(index) => value.get_mut(index),
                Segment::Each => None,
            });
            if let Some(Value::Object(map)) = parent {
                map.shift_remove(key);
            }
        }
    }
}

/// Takes the lines that hold `words` out of each text, and says whether there was a text to look in. The lines may
/// be gone already, or be ones that only a rewrite has.
fn drop_frozen_lines(pattern: &mut Pattern, words: &str) -> bool {
    let mut has_text = false;
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
        if let Pattern::Prose(lines) = pattern {
            lines.retain(|line| !line.skeleton().contains(words));
            has_text = true;
        }
    });
    has_text
}

fn drop_seen_lines(value: &mut Value, words: &str) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_seen_lines(item, words)),
        Value::Object(entries) => {
            if let Some(Value::String(text)) = entries.get_mut(PROSE_KEY) {
                *text = text.lines().filter(|line| !line.contains(words)).collect::<Vec<_>>().join("\n");
            }
            entries.values_mut().for_each(|item| drop_seen_lines(item, words));
        }
        _ => {}
    }
}

/// Whether a row mentions something that the suite bound or made up; if `surely`, by its only reading.
fn is_own(row: &Pattern, surely: bool, has_made: &dyn Fn(&Symbol) -> bool) -> bool {
    let mut own = false;
    row.walk(&mut Path::default(), &mut |_, pattern| {
        let holes = pattern.own_holes().into_iter().filter(|hole| !surely || hole.definite().is_some());
        own |= holes
            .flat_map(|hole| &hole.readings)
            .filter_map(Reading::as_symbol)
            .any(|symbol| !symbol.is_generated() && has_made(symbol));
    });
    own
}

fn keep_shape(pattern: &mut Pattern) {
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| match pattern {
        Pattern::Scalar(value) => *pattern = Pattern::Typed(JsonType::of(value)),
        Pattern::Number(_) => *pattern = Pattern::Typed(JsonType::Number),
        Pattern::Text(_) | Pattern::Prose(_) => *pattern = Pattern::Typed(JsonType::String),
        _ => {}
    });
}
