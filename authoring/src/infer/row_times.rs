//! Finding the times of one row, so that they can be tied to what earlier steps showed of it.

use serde_json::{Map, Value};
use yardstick_golden::time::{Anchor, Offset, Shift};
use yardstick_golden::value::text_of;
use yardstick_golden::{Basis, Pattern, Reading, Template};

use super::context::Context;
use super::field::field;
use super::place::Place;
use super::rows::whole_hole;
use super::sample::Seen;
use super::ties::Ties;

type Object = Map<String, Value>;
type Entries = [(Template, Pattern)];

/// The key of the object's own id. That of a JSON-RPC call is yardstick's.
pub(super) fn id_key<'o>(object: &'o Object, context: &Context) -> Option<&'o String> {
    let is_own_id =
        |key: &&String| context.vocabulary.is_id(key) && context.vocabulary.subject(key).is_none();
    if object.contains_key("jsonrpc") { None } else { object.keys().find(is_own_id) }
}

/// Ties the times among `entries`, which are the patterns of `objects`.
pub(super) fn tie(
    entries: &mut Entries,
    objects: &Seen<&Object>,
    place: Place,
    context: &Context,
    ties: &mut Ties,
) {
    if let Some(row) = row_name(entries, objects, place, context) {
        let has_an_id = id_key(objects.first(), context).is_some();
        Row { context, ties, has_an_id }.tie(&row, entries, objects);
    }
}

/// What the object is known again by.
fn row_name(entries: &Entries, objects: &Seen<&Object>, place: Place, context: &Context) -> Option<String> {
    // A row of a list may hold a copy of a thing as it once was, as an entry of a log does.
    if place.is_below_a_listed_row {
        return None;
    }
    let (first, id_key) = (objects.first(), id_key(objects.first(), context));
    if let Some(key) = id_key {
        // One sample can only ask for a tick, and may not know yet whose id this is.
        if objects.all().count() == 1 {
            return Some(first[key].to_string());
        }
        let id = entries.iter().find(|(name, _)| name.as_literal() == Some(key));
        if let Some(symbol) = id.and_then(|(_, id)| whole_hole(id)?.definite()?.as_symbol()) {
            return Some(symbol.to_string());
        }
    }
    // With no id to go by, only a whole body is known again, by its keys.
    let is_whole_body = !place.in_list && !place.is_below_a_row && context.vocabulary.is_wrapper(place.key);
    is_whole_body.then(|| field("", Some(first)).1.to_string())
}

struct Row<'r> {
    context: &'r Context<'r>,
    ties: &'r mut Ties,
    /// Then its parts that have no id, such as `attributes` or `meta`, are known again by it.
    has_an_id: bool,
}

impl Row<'_> {
    fn tie(&mut self, name: &str, entries: &mut Entries, objects: &Seen<&Object>) {
        for (key, value) in entries {
            let Some((key, seen)) = key.as_literal().and_then(|key| objects.first().get_key_value(key))
            else {
                continue;
            };
            if let (Pattern::Map { entries, .. }, Value::Object(part)) = (&mut *value, seen) {
                if self.has_an_id && id_key(part, self.context).is_none() {
                    self.tie(
                        &format!("{name}.{key}"),
                        entries,
                        &objects.filter_map(|object| object.get(key)?.as_object()),
                    );
                }
            } else if whole_hole(value).is_some_and(|hole| is_moment(&hole.readings)) {
                let texts = objects.filter_map(|object| text_of(object.get(key)?));
                value.edit_own_holes(|_, hole| {
                    if let (Some(Basis::Clock), [Reading::Time(time)]) =
                        (hole.basis(), &mut hole.readings[..])
                    {
                        self.ties.tie(name, key, time, &texts.map(|text| &**text), self.context.facts);
                    }
                });
            }
        }
    }
}

/// Whether the one reading is a moment of the run, to the second or finer.
fn is_moment(readings: &[Reading]) -> bool {
    let [Reading::Time(time)] = readings else { return false };
    let has_seconds = time.format.unix_name().is_some() || time.format.as_str().contains(['S', 's']);
    has_seconds && time.shift == Shift::Moment(Offset::default()) && time.anchor != Anchor::Before
}
