//! Walking the samples of one step side by side.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use yardstick_golden::time::{Offset, Shift, name_formats, scan};
use yardstick_golden::value::{PROSE_KEY, same, text_of};
use yardstick_golden::{Encoding, JsonType, Order, Path, Pattern, Reading, RuleKind, Segment, Template};

use super::context::Context;
use super::memory::{Memory, Question};
use super::namer::nameless;
use super::pairing::paired;
use super::place::Place;
use super::resolver::resolve;
use super::rows::whole_hole;
use super::sample::{Sample, Seen};
use super::spelling::is_identifier;
use super::stretch::Stretch;
use super::text::{Texts, has_a_near_year, note_issued};
use super::tokens::Look;
use super::{order, row_times, rows};

type Object = Map<String, Value>;

/// The deepest that a golden nests, with the wrappers of encoded values.
const DEEPEST: usize = 40;
/// A list or an object with more values than this is no date in parts.
const MOST_DATE_PARTS: usize = 12;

/// The pattern of one step. `samples` begins with the first pass's; `again` is from running its test again.
pub(super) fn step(
    context: &Context,
    samples: &[Sample],
    again: Option<&Sample>,
    memory: &mut Memory,
) -> Pattern {
    let passes = samples.iter().map(|sample| (sample, sample.observation)).collect();
    let seen = Seen { passes, again: again.map(|sample| (sample, sample.observation)) };
    let mut walk = Walk { context, texts: Texts::new(context, &seen), memory, here: Path::default() };
    let mut pattern = walk.value(&seen, Place { key: &context.facts.resource, ..Place::default() });
    rows::settle(&mut pattern);
    if context.facts.is_unordered {
        order::free_rows(&mut pattern);
    }
    pattern
}

/// The pattern of the one `value` that `sample` has at `path`.
pub(crate) fn part(
    context: &Context,
    sample: &Sample,
    path: &Path,
    value: &Value,
    memory: &mut Memory,
) -> Pattern {
    let seen = Seen { passes: vec![(sample, value)], again: None };
    let owner = path.keys().skip(1).find(|key| !context.vocabulary.is_wrapper(key));
    let (key, owner) = (path.keys().next().unwrap_or(""), owner.unwrap_or(&context.facts.resource));
    let mut walk = Walk { context, texts: Texts::new(context, &seen), memory, here: path.clone() };
    let mut pattern = walk.value(&seen, Place { key, owner, in_row: true, ..Place::default() });
    memory.finish_test([&mut pattern].into_iter());
    pattern
}

struct Walk<'w> {
    context: &'w Context<'w>,
    texts: Texts<'w>,
    memory: &'w mut Memory,
    here: Path,
}

impl Walk<'_> {
    fn in_body(&self) -> bool {
        self.here.keys().any(|key| key == "body")
    }

    /// Whether this is the part `name` of an observation, and not a field of that name in a body.
    fn is_at_part(&self, name: &str) -> bool {
        self.here.keys().next() == Some(name) && !self.in_body()
    }

    fn at(&mut self, segment: Segment, seen: &Seen<&Value>, place: Place) -> Pattern {
        self.here.0.push(segment);
        let pattern = self.value(seen, place);
        self.here.0.pop();
        pattern
    }

    fn value(&mut self, all: &Seen<&Value>, place: Place) -> Pattern {
        let first = all.first();
        let is_call_id = place.key == "id" && place.siblings.is_some_and(|map| map.contains_key("jsonrpc"));
        if is_call_id
            || self.is_at_part("status")
            || self.context.rule_at(&self.here) == Some(&RuleKind::Literal)
        {
            return Pattern::literal(first);
        }
        // A pass that gave another type or length says nothing about this value. Checking the finished
        // pattern against that pass will name the place as unstable.
        let length = |value: &Value| value.as_array().map(Vec::len);
        let fits =
            |value: &Value| JsonType::of(value) == JsonType::of(first) && length(value) == length(first);
        let seen = all.filter_map(|value| fits(value).then_some(*value));
        let texts = seen.filter_map(|value| text_of(value));
        let texts = texts.map(|text| &**text);
        match first {
            Value::Number(_) => {
                let (context, path) = (self.context, &self.here);
                let hole = resolve(
                    &Stretch { context, values: &texts, look: &Look::Number, place, path },
                    self.memory,
                );
                hole.map_or_else(|| Pattern::literal(first), Pattern::number)
            }
            Value::String(_) if place.key == PROSE_KEY => self.prose(&texts, place),
            Value::String(_) => match self.encoded(&texts, place) {
                Some(pattern) => pattern,
                None => Pattern::Text(self.texts.template(&texts, place, &self.here, self.memory)),
            },
            Value::Array(_) => self.list(&seen.filter_map(|value| Some(value.as_array()?.as_slice())), place),
            Value::Object(_) => self.object(&seen.filter_map(|value| value.as_object()), place),
            _ => Pattern::literal(first),
        }
    }

    fn encoded(&mut self, texts: &Seen<&str>, place: Place) -> Option<Pattern> {
        let text = texts.first();
        let may_be_base64 =
            (text.len() >= 8 || text.ends_with('=')) && text.contains(|c: char| c.is_ascii_uppercase());
        [Encoding::Json, Encoding::Jwt, Encoding::Base64].into_iter().find_map(|encoding| {
            let is_known = || self.context.sending.has_literal(text) || self.texts.is_bound_earlier(texts);
            if encoding == Encoding::Base64 && (!may_be_base64 || is_known()) {
                return None;
            }
            let first = encoding.decode(text)?;
            let decoded = texts.filter_map(|text| encoding.decode(text));
            if decoded.passes.len() < texts.passes.len() || self.here.0.len() + depth(&first) > DEEPEST {
                return None;
            } else if encoding == Encoding::Jwt {
                note_issued(text, self.context, self.memory);
            }
            let place = Place { is_wrapped: encoding != Encoding::Json, ..place };
            let inner = match &first {
                Value::Array(pieces) if encoding == Encoding::Base64 => {
                    let piece = |index| self.value(&decoded.filter_map(|pieces| pieces.get(index)), place);
                    Pattern::List((0..pieces.len()).map(piece).collect(), Order::Fixed)
                }
                _ => self.value(&decoded.map(|value| value), place),
            };
            let has_holes = inner.any(&mut |pattern| !pattern.own_holes().is_empty());
            if encoding != Encoding::Base64 || has_holes {
                Some(Pattern::Encoded(encoding, inner.into()))
            } else {
                texts.is_constant().then(|| Pattern::Text(Template::literal(text)))
            }
        })
    }

    fn prose(&mut self, texts: &Seen<&str>, place: Place) -> Pattern {
        let count = texts.first().lines().count();
        let pages =
            texts.filter_map(|text| Some(text.lines().collect::<Vec<_>>()).filter(|it| it.len() == count));
        let line = |number: usize| {
            let place = Place { in_text: true, ..place };
            self.texts.template(&pages.map(|lines| lines[number]), place, &self.here, self.memory)
        };
        Pattern::Prose((0..count).map(line).collect())
    }

    fn list(&mut self, lists: &Seen<&[Value]>, place: Place) -> Pattern {
        let (first, paired) = (lists.first(), paired(lists));
        let near_a_year = holds_a_near_year(first.iter(), lists.first_sample());
        let place = Place { in_list: true, near_a_year, ..place };
        let item = |index: usize| self.at(Segment::Index(index), &paired.map(|rows| rows[index].1), place);
        let mut items: Vec<_> = (0..first.len()).map(item).collect();
        rows::share_date_offset(items.iter_mut());

        let is_set = first.len() > 1 && self.context.survey.sets.contains(&place.field());
        let moved = paired.map(|rows| !rows.is_sorted_by_key(|(position, _)| *position));
        let order = order::explain(&items, lists, &moved, is_set, self.context, &self.here, self.memory);
        if order != Order::Fixed {
            items.sort_by_cached_key(nameless);
        }
        Pattern::List(items, order)
    }

    fn object(&mut self, objects: &Seen<&Object>, place: Place) -> Pattern {
        let (first, vocabulary) = (objects.first(), self.context.vocabulary);
        let of_message = self.context.facts.has_messages && self.here.0.len() == 3 && place.key == "headers";
        let is_headers = of_message || self.is_at_part("headers");
        let is_wrapper = vocabulary.is_wrapper(place.key);
        let has_an_id = row_times::id_key(first, self.context).is_some();
        let is_row = place.in_list || has_an_id;
        let inner = Place {
            owner: if is_wrapper { place.owner } else { place.key },
            siblings: Some(first),
            in_row: is_wrapper || place.in_list,
            is_below_a_row: place.is_below_a_row || (is_row && self.in_body()),
            is_below_a_listed_row: place.is_below_a_listed_row || (place.in_list && has_an_id),
            is_wrapped: place.is_wrapped,
            near_a_year: holds_a_near_year(first.values(), objects.first_sample()),
            ..Place::default()
        };
        let mut entries = self.fleeting_times(objects, place.key);
        let fleeting: Vec<_> =
            entries.iter().filter_map(|(key, _)| key.as_literal().map(str::to_owned)).collect();
        for entry in line_up(objects, &fleeting, is_headers) {
            let ((key, value), keys) = (entry.first(), entry.map(|(key, _)| key.as_str()));
            // A header that comes and goes, as a cache's does, says nothing about the app.
            if is_headers && entry.passes.len() < objects.passes.len() && entry.each(|it| same(it.1, value)) {
                continue;
            }
            let is_name = is_headers || !self.in_body() || is_identifier(key) || first.contains_key("0");
            let template = if is_name && keys.is_constant() && !keys.moved_again() {
                Template::literal(key)
            } else {
                let place = Place { key: "id", owner: inner.owner, key_of: Some(value), ..Place::default() };
                self.texts.template(&keys, place, &self.here, self.memory)
            };
            let place =
                Place { key: if template.as_literal().is_some() { key } else { inner.owner }, ..inner };
            entries
                .push((template, self.at(Segment::Key(key.clone()), &entry.map(|(_, value)| *value), place)));
        }
        rows::share_date_offset(entries.iter_mut().map(|(_, value)| value));
        if self.in_body() && !self.context.facts.in_seed {
            row_times::tie(&mut entries, objects, place, self.context, &mut self.memory.ties);
        }
        entries.sort_by_cached_key(|(key, value)| {
            key.as_literal().is_none().then(|| (nameless(&Pattern::Text(key.clone())), nameless(value)))
        });
        let mut pattern = Pattern::map(entries);
        if let Pattern::Map { open, .. } = &mut pattern {
            *open = is_headers;
        }
        pattern
    }

    /// The entries that may be missing: each is a moment of the run that some pass lacks, or that a change sets
    /// again. A list of what changed in a row has its `updated` only if the clock ticked.
    fn fleeting_times(&mut self, objects: &Seen<&Object>, name: &str) -> Vec<(Template, Pattern)> {
        let vocabulary = self.context.vocabulary;
        if !self.in_body() {
            return vec![];
        }
        let is_changes = vocabulary.is_changes(name);
        if is_changes {
            self.memory.ask(Question::Changes { step: self.context.facts.index });
        }
        let may_go = |key: &&String| {
            (is_changes && vocabulary.is_change_time(key))
                || !objects.each(|object| object.contains_key(*key))
        };
        // An object whose keys are all its own is a map from ids to times, and no row.
        if !is_changes && objects.first().keys().all(|key| may_go(&key)) {
            return vec![];
        }
        let keys: BTreeSet<_> =
            objects.passes.iter().flat_map(|(_, object)| object.keys()).filter(may_go).collect();
        let entry = |key: &String| {
            let values = Seen { again: None, ..objects.filter_map(|object| object.get(key)) };
            let text = text_of(values.first())?;
            scan(&text).iter().find(|found| found.length == text.len())?;
            let pattern = self.at(Segment::Key(key.clone()), &values, Place { key, ..Place::default() });
            let is_moment = matches!(whole_hole(&pattern)?.definite(), Some(Reading::Time(time)) if time.shift == Shift::Moment(Offset::default()));
            is_moment.then(|| (Template::literal(key), Pattern::Optional(pattern.into())))
        };
        keys.into_iter().filter(|key| is_identifier(key)).filter_map(entry).collect()
    }
}

/// For each entry of the first object but the `skipped`, that entry in each sample.
///
/// Keys that some pass lacks are volatile, and are paired as rows of key and value are.
fn line_up<'s, 'v>(
    objects: &Seen<'s, &'v Object>,
    skipped: &[String],
    is_headers: bool,
) -> Vec<Seen<'s, (&'v String, &'v Value)>> {
    let first = objects.first();
    // Keys that moved when the test ran again count only if the object kept its size.
    let again = objects.again.filter(|(_, object)| object.len() == first.len());
    // Keys that are the last few days or months are paired by their places.
    let is_a_window =
        objects.passes.iter().any(|(sample, object)| sample.is_moved && !object.keys().eq(first.keys()))
            && first.keys().all(|key| !name_formats(key).is_empty());
    let is_shared = |key: &String| {
        is_headers
            || (!is_a_window
                && objects.each(|it| it.contains_key(key))
                && again.is_none_or(|(_, it)| it.contains_key(key)))
    };
    let loose = |object: &&'v Object| -> Vec<_> {
        object.iter().filter(|(key, _)| !is_shared(key) && !skipped.contains(key)).collect()
    };
    let count = loose(&first).len();
    let loose = objects.filter_map(|object| Some(loose(object)).filter(|entries| entries.len() == count));
    let rows =
        loose.map(|entries| entries.iter().map(|(key, value)| json!([key, value])).collect::<Vec<_>>());
    let rows = rows.map(Vec::as_slice);
    let paired = paired(&rows);
    let mut number = 0;
    let entry = |key: &String| {
        if is_shared(key) {
            return objects.filter_map(|object| object.get_key_value(key));
        }
        number += 1;
        let mut positions = paired.all().map(|(_, rows)| rows[number - 1].0);
        loose.filter_map(|entries| Some(entries[positions.next()?]))
    };
    first.keys().filter(|key| !skipped.contains(key)).map(entry).collect()
}

fn holds_a_near_year<'v>(values: impl ExactSizeIterator<Item = &'v Value>, sample: &Sample) -> bool {
    let is_few = values.len() <= MOST_DATE_PARTS;
    is_few && values.filter_map(text_of).any(|text| text.len() == 4 && has_a_near_year(&text, sample))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
