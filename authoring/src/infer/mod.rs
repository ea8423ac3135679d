//! Working out what each volatile value means.
//!
//! Inference walks the same step's observations from every pass side by side, and keeps each reading
//! that has evidence and that all of them bear out.

mod ages;
pub(crate) mod changes;
mod ids;
mod namer;
pub(crate) mod names;
mod numbers;
mod order;
#[cfg(test)]
mod properties;
mod random;
mod rows;
mod sets;
mod survey;
mod text;
mod times;
mod tokens;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::{Map, Value, json};
use yardstick_golden::time::{Timeline, Zone};
use yardstick_golden::value::{PROSE_KEY, same, text_of};
use yardstick_golden::{
    Encoding, Evidence, JsonType, Order, Origin, Path, Pattern, RuleKind, Segment, Symbol, Symbols, Template,
};
use yardstick_runtime::StepRun;

pub(crate) use namer::Namer;
pub(crate) use survey::{Sending, Survey};

use crate::colour::Palette;

/// One pass's view of one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample<'s> {
    pub origin: &'s Origin,
    pub global: &'s Symbols,
    pub palette: &'s Palette,
    pub step: &'s StepRun,
}

impl<'s> Sample<'s> {
    fn timeline(&self) -> &'s Timeline {
        &self.step.timeline
    }

    fn value(&self, symbol: &Symbol) -> Option<Cow<'s, str>> {
        text_of(self.step.symbols.get(symbol).or_else(|| self.global.get(symbol))?)
    }

    /// The seed's symbols, then the test's.
    fn symbols(&self) -> impl Iterator<Item = &'s Symbol> {
        let local = &self.step.symbols;
        self.global.keys().filter(|symbol| !local.contains_key(symbol)).chain(local.keys())
    }
}

/// What the passes gave at one place, each with its sample's number. The first is always sample 0's.
type Seen<T> = [(usize, T)];

fn is_constant(texts: &Seen<&str>) -> bool {
    texts.iter().all(|(_, text)| *text == texts[0].1)
}

/// What surrounds a value.
#[derive(Clone, Copy, Debug, Default)]
struct Place<'p> {
    /// The nearest key.
    key: &'p str,
    /// What the object that holds the key is called: by the key above it, or by the request.
    owner: &'p str,
    /// The object that holds the key.
    siblings: Option<&'p Map<String, Value>>,
    /// It is an item of a list under the key, and not the key's own value.
    in_list: bool,
    /// It is only a part of a string.
    in_text: bool,
    /// It is itself a key, with this value.
    key_of: Option<&'p Value>,
}

impl Place<'_> {
    /// Whether a number here counts or measures. `pages: 4` does, and `/pages/4` names one.
    fn is_amount(&self) -> bool {
        names::is_amount(self.key) && !(self.in_text && self.in_list && names::is_plural(self.key))
    }
}

/// Infers the pattern of one step.
pub(crate) struct Inference<'i> {
    pub samples: Vec<Sample<'i>>,
    pub evidence: Evidence,
    pub survey: &'i Survey,
    pub namer: &'i mut Namer,
    /// What the seed and this test sent.
    pub sending: &'i Sending,
    pub zone: &'i Zone,
    /// The places that a rule decides.
    pub directed: HashMap<Path, &'i RuleKind>,
    /// Symbols whose rows were deleted before something else was made, which may have got their ids.
    pub reusable: &'i [Symbol],
    pub in_seed: bool,
    /// The suite has a seed with steps, which may have made a time.
    pub has_seed: bool,
    /// The test has changed nothing so far, and others have run before it.
    pub may_see_earlier_tests: bool,
    /// Lists whose order only more passes can explain.
    pub doubts: usize,
    pub here: Path,
    /// The symbols that are looked for inside any text, once a text has asked for them.
    pub recognised: OnceCell<Vec<Symbol>>,
}

impl Inference<'_> {
    /// The pattern of the step's observation. `resource` is what its request is about.
    pub fn step(&mut self, resource: &str) -> Pattern {
        let samples = self.samples.clone();
        let seen: Vec<_> = samples
            .iter()
            .enumerate()
            .filter_map(|(i, sample)| Some((i, sample.step.observation.as_deref()?)))
            .collect();
        let mut pattern = self.value(&seen, Place { key: resource, ..Place::default() });
        rows::make_consistent(&mut pattern);
        rows::spread_noise(&mut pattern);
        if samples[0].step.unordered {
            order::free_rows(&mut pattern);
        }
        pattern
    }

    /// The pattern of one value at the current path, in a step about `resource`.
    pub fn part(&mut self, value: &Value, resource: &str) -> Pattern {
        let keys: Vec<_> = self.here.keys().map(str::to_owned).collect();
        let owner = keys.iter().skip(1).find(|key| !names::is_wrapper(key)).map_or(resource, String::as_str);
        self.value(
            &[(0, value)],
            Place { key: keys.first().map_or("", String::as_str), owner, ..Place::default() },
        )
    }

    fn is_calibrated(&self) -> bool {
        self.evidence > Evidence::OneInstance
    }

    /// What a rule asks for here, or at a place above.
    fn direction(&self) -> Option<&RuleKind> {
        if self.directed.is_empty() {
            return None;
        }
        (0..=self.here.0.len())
            .rev()
            .find_map(|length| self.directed.get(&Path(self.here.0[..length].to_vec())).copied())
    }

    /// Whether this is the part `name` of an observation, and not a field of that name in a body.
    fn is_at_part(&self, name: &str) -> bool {
        self.here.keys().next() == Some(name) && !self.in_body()
    }

    fn in_body(&self) -> bool {
        self.here.keys().any(|key| key == "body")
    }

    fn value(&mut self, all: &Seen<&Value>, place: Place) -> Pattern {
        let first = all[0].1;
        let is_exact = self.is_at_part("status")
            || (place.key == "id" && place.siblings.is_some_and(|map| map.contains_key("jsonrpc")));
        if is_exact || self.direction() == Some(&RuleKind::Literal) {
            return Pattern::literal(first);
        }
        // A pass that gave another type or length is no evidence about this value. Checking the finished
        // pattern against that pass will name the place as unstable.
        let fits = |value: &Value| {
            JsonType::of(value) == JsonType::of(first)
                && value.as_array().map(Vec::len) == first.as_array().map(Vec::len)
        };
        let seen: Vec<_> = all.iter().copied().filter(|(_, value)| fits(value)).collect();
        let owned: Vec<_> =
            seen.iter().filter_map(|(sample, value)| Some((*sample, text_of(value)?))).collect();
        let texts: Vec<_> = owned.iter().map(|(sample, text)| (*sample, &**text)).collect();
        match first {
            Value::Number(_) => {
                self.number(&texts, place).map_or_else(|| Pattern::literal(first), Pattern::number)
            }
            Value::String(_) if place.key == PROSE_KEY => self.prose(&texts, place),
            Value::String(_) => {
                self.encoded(&texts, place).unwrap_or_else(|| Pattern::Text(self.template(&texts, place)))
            }
            Value::Array(_) => self.list(&seen, place),
            Value::Object(map) => self.map(map, &seen, place),
            _ => Pattern::literal(first),
        }
    }

    fn at(&mut self, segment: Segment, seen: &Seen<&Value>, place: Place) -> Pattern {
        self.here.0.push(segment);
        let pattern = self.value(seen, place);
        self.here.0.pop();
        pattern
    }

    fn encoded(&mut self, texts: &Seen<&str>, place: Place) -> Option<Pattern> {
        let text = texts[0].1;
        let may_be_base64 =
            (text.len() >= 8 || text.ends_with('=')) && text.contains(|c: char| c.is_ascii_uppercase());
        [Encoding::Json, Encoding::Jwt, Encoding::Base64].into_iter().find_map(|encoding| {
            if encoding == Encoding::Base64 && (!may_be_base64 || self.sending.has_literal(text)) {
                return None;
            }
            let decoded: Vec<_> = texts
                .iter()
                .map(|(sample, text)| Some((*sample, encoding.decode(text)?)))
                .collect::<Option<_>>()?;
            // A golden file has to hold the wrappers too.
            if self.here.0.len() + depth(&decoded[0].1) > 40 {
                return None;
            }
            let inner = self
                .value(&decoded.iter().map(|(sample, value)| (*sample, value)).collect::<Vec<_>>(), place);
            if encoding != Encoding::Base64 || inner != Pattern::literal(&decoded[0].1) {
                return Some(Pattern::Encoded(encoding, inner.into()));
            }
            // Base64 with nothing volatile inside may just be a word, or a cursor with an id that nothing names.
            let is_content = decoded[0].1.as_str().is_some_and(|text| text.trim().contains([' ', '\n']));
            (is_content && is_constant(texts)).then(|| Pattern::Text(Template::literal(text)))
        })
    }

    fn prose(&mut self, texts: &Seen<&str>, place: Place) -> Pattern {
        let split: Vec<_> =
            texts.iter().map(|(sample, text)| (*sample, text.lines().collect::<Vec<_>>())).collect();
        let count = split[0].1.len();
        let line = |number| {
            let lines = split
                .iter()
                .filter(|(_, lines)| lines.len() == count)
                .map(|(sample, lines)| (*sample, lines[number]));
            self.template(&lines.collect::<Vec<_>>(), Place { in_text: true, ..place })
        };
        Pattern::Prose((0..count).map(line).collect())
    }

    fn list(&mut self, seen: &Seen<&Value>, place: Place) -> Pattern {
        let lists: Vec<_> =
            seen.iter().filter_map(|(sample, value)| Some((*sample, value.as_array()?.as_slice()))).collect();
        let pairings: Vec<_> = lists
            .iter()
            .map(|(sample, rows)| order::pair(lists[0].1, &self.samples[0], rows, &self.samples[*sample]))
            .collect();
        let item = |index: usize| {
            let row: Vec<_> = lists
                .iter()
                .zip(&pairings)
                .map(|((sample, rows), pairing)| (*sample, &rows[pairing[index]]))
                .collect();
            self.at(Segment::Index(index), &row, Place { in_list: true, ..place })
        };
        let mut items: Vec<_> = (0..lists[0].1.len()).map(item).collect();
        let moved = pairings.iter().any(|pairing| !pairing.is_sorted())
            || !place.in_list
                && items.len() > 1
                && self.survey.sets.contains(&survey::field(place.key, place.siblings));
        let (order, doubtful) = order::explain(&items, &lists, moved);
        self.doubts += usize::from(doubtful);
        if order != Order::Fixed {
            items.sort_by_cached_key(namer::nameless);
        }
        Pattern::List(items, order)
    }

    fn map(&mut self, first: &Map<String, Value>, seen: &Seen<&Value>, place: Place) -> Pattern {
        let maps: Vec<_> =
            seen.iter().filter_map(|(sample, value)| Some((*sample, value.as_object()?))).collect();
        let of_message =
            self.samples[0].step.has_messages && self.here.0.len() == 3 && place.key == "headers";
        let is_headers = of_message || self.is_at_part("headers");
        let owner = if names::is_wrapper(place.key) { place.owner } else { place.key };
        let fleeting = self.fleeting_times(&maps, place.key);
        let is_fleeting = |key: &str| fleeting.iter().any(|(own, _)| own.as_literal() == Some(key));
        // Keys that some pass lacks are volatile, and are paired as rows of key and value are.
        let is_shared = |key: &str| is_headers || maps.iter().all(|(_, map)| map.contains_key(key));
        let loose = |map: &Map<String, Value>| {
            map.iter()
                .filter(|(key, _)| !is_shared(key) && !is_fleeting(key))
                .map(|entry| json!([entry.0, entry.1]))
                .collect::<Vec<_>>()
        };
        let own = loose(first);
        let others: Vec<_> = maps
            .iter()
            .map(|(sample, map)| (*sample, loose(map)))
            .filter(|(_, rows)| rows.len() == own.len())
            .collect();
        let pairings: Vec<_> = others
            .iter()
            .map(|(sample, rows)| order::pair(&own, &self.samples[0], rows, &self.samples[*sample]))
            .collect();
        let mut entries = fleeting.clone();
        let mut loose_index = 0;
        for (key, value) in first.iter().filter(|(key, _)| !is_fleeting(key)) {
            let found: Vec<(usize, (&str, &Value))> = if is_shared(key) {
                maps.iter()
                    .filter_map(|(sample, map)| Some((*sample, (key.as_str(), map.get(key)?))))
                    .collect()
            } else {
                loose_index += 1;
                let rows = others
                    .iter()
                    .zip(&pairings)
                    .map(|((sample, rows), pairing)| (*sample, &rows[pairing[loose_index - 1]]));
                rows.map(|(sample, row)| (sample, (row[0].as_str().unwrap_or(""), &row[1]))).collect()
            };
            // A header that comes and goes, as a cache's does, says nothing about the app.
            if is_headers
                && found.len() < maps.len()
                && found.iter().all(|(_, (_, other))| same(other, value))
            {
                continue;
            }
            let keys: Vec<_> = found.iter().map(|(sample, (key, _))| (*sample, *key)).collect();
            let is_name = is_constant(&keys)
                && (is_headers || !self.in_body() || names::is_identifier(key) || first.contains_key("0"));
            let key_place = Place { key: "id", owner, key_of: Some(value), ..Place::default() };
            let template = if is_name { Template::literal(key) } else { self.template(&keys, key_place) };
            let inner = if template.as_literal().is_some() { key } else { owner };
            let values: Vec<_> = found.iter().map(|(sample, (_, value))| (*sample, *value)).collect();
            let place = Place { key: inner, owner, siblings: Some(first), ..Place::default() };
            entries.push((template, self.at(Segment::Key(key.clone()), &values, place)));
        }
        entries.sort_by_cached_key(|(key, value)| {
            key.as_literal()
                .is_none()
                .then(|| (namer::nameless(&Pattern::Text(key.clone())), namer::nameless(value)))
        });
        let mut pattern = Pattern::map(entries);
        if let Pattern::Map { open, .. } = &mut pattern {
            *open = is_headers;
        }
        pattern
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
