//! Other values for the parameters that filter or sort a list.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_golden::value::each_scalar;

use super::siblings::SIBLINGS;
use super::values::{is_a_word, is_an_address, is_date};
use super::world::World;
use crate::drafting::trying::call::{Call, Slot, reference};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::transcription::{DISTINCT, Known};

/// How many other values one parameter gets.
const MAX_VALUES: usize = 4;
/// How many fields of a list's rows are tried as parameters, and by how many other people.
const MAX_UNKNOWN: usize = 8;
const MAX_CALLERS: usize = 3;

/// How many objects `reply` has.
fn count(reply: &Reply) -> usize {
    reply.text().matches('{').count()
}

impl World<'_, '_> {
    /// What the parameter at `slot` could be as well, in a read whose whole list is `whole`.
    fn other_values(&self, slot: &Slot, whole: &Reply) -> Vec<String> {
        let (words, text, mut shown) = (&self.catalog.vocabulary, slot.text(), Vec::new());
        each_scalar(&whole.observation["body"], "", &mut |key, value| {
            shown.push((key.to_owned(), value.clone()))
        });
        let sent = || self.setup.iter().flat_map(Call::slots).filter(|it| it.is_in_body() && it.is_literal());
        let texts = |values: Vec<Value>| values.into_iter().filter_map(|it| Some(it.as_str()?.to_owned()));
        let values: Vec<String> = match text.as_str() {
            "asc" | "desc" => vec!["asc".into(), "desc".into()],
            _ if words.is_sort(&slot.name) => {
                let is_shown = |it: &Slot| shown.iter().any(|(key, _)| *key == it.name);
                sent().filter(is_shown).map(|it| it.name).collect()
            }
            "true" | "false" => vec!["true".into(), "false".into()],
            "0" | "1" => vec!["0".into(), "1".into()],
            // A row that lies on a bound shows whether the bound is included.
            _ if is_date(&text) => {
                let dates = sent().map(|it| it.text()).filter(|it| is_date(it) && it.is_ascii());
                dates.filter_map(|date| Some(date.get(..text.len())?.to_owned())).collect()
            }
            _ if text.parse::<f64>().is_ok() => {
                SIBLINGS.iter().flat_map(|(_, it, _)| [it.to_string(), (it / 10 + 1).to_string()]).collect()
            }
            _ => {
                let shown = shown.into_iter().filter(|(key, _)| *key == slot.name).map(|(_, it)| it);
                let known = self.catalog.words_under(&slot.name);
                texts(shown.collect()).chain(known).filter(|it| is_a_word(it)).collect()
            }
        };
        let mut seen = BTreeSet::from([text]);
        values.into_iter().filter(|it| seen.insert(it.clone())).take(MAX_VALUES).collect()
    }

    /// The list `call` with a field of its rows as a parameter, where the app takes that for a filter. It is then asked by
    /// the person with the fewest rights too, since a filter may take the place of their scope.
    pub async fn unknown_filters(&mut self, call: &Call, known: &[Call]) -> Vec<(Call, String)> {
        let (catalog, call, mut queries) = (self.catalog, call.unfiltered(), Vec::new());
        let whole = self.bench.send(&call).await;
        let body = &whole.observation["body"];
        let lists = [body].into_iter().chain(body.as_object().into_iter().flat_map(|it| it.values()));
        let rows = lists.filter_map(Value::as_array).find(|rows| rows.len() > 1 && rows[0].is_object());
        let first = rows
            .filter(|_| call.method() == Some("get") && !whole.is_page())
            .and_then(|rows| rows[0].as_object());
        let is_known = |name: &str| known.iter().flat_map(Call::slots).any(|slot| slot.name == name);
        let fields = first.into_iter().flatten().filter(|(name, _)| {
            *name != "id"
                && !is_known(name)
                && !catalog.vocabulary.is_host(name)
                && !catalog.vocabulary.is_url(name)
        });
        let symbols = Known::on(self.bench, &self.setup);
        let parameter = |(name, value): (&String, &Value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let is_installed = |id| !symbols.palette.is_empty() && symbols.palette.table_of(id).is_none();
            let symbol = symbols.symbols.iter().find(|(_, own)| *own == text && text.len() >= DISTINCT);
            let text = match symbol {
                Some((symbol, _)) => reference(symbol),
                None if catalog.vocabulary.is_id(name) => {
                    text.parse().is_ok_and(is_installed).then_some(text)?
                }
                None => (value.is_boolean() || (value.is_string() && is_a_word(&text))).then_some(text)?,
            };
            Some((call.adding("query", name, text)?, format!("with {name} as a filter")))
        };
        let least: Vec<_> = catalog.other_callers(&call).rev().take(MAX_CALLERS).collect();
        for (filtered, manner) in fields.filter_map(parameter).take(MAX_UNKNOWN).collect::<Vec<_>>() {
            let reply = self.bench.send(&filtered).await;
            let mut tells = reply.is_accepted && count(&reply) != count(&whole);
            for caller in &least {
                let (all, some) = (call.having("as", *caller), filtered.having("as", *caller));
                if count(&self.bench.send(&all).await) != count(&self.bench.send(&some).await) {
                    queries.push((some, format!("{manner}, as {caller}")));
                    tells = true;
                }
            }
            queries.extend(tells.then_some((filtered, manner)));
        }
        queries
    }

    /// An identity that gets fewer rows from the list `call` than are in `whole`.
    async fn one_who_sees_less(&mut self, call: &Call, whole: &Reply) -> Option<String> {
        for caller in self.catalog.other_callers(call).rev().filter(|_| !whole.is_page()).take(MAX_CALLERS) {
            let reply = self.bench.send(&call.having("as", caller)).await;
            if reply.is_accepted && count(&reply) < count(whole) {
                return Some(caller.to_owned());
            }
        }
        None
    }

    /// The read of `shapes` with each of their filters alone, as it is and with other values.
    pub async fn each_filter(&mut self, shapes: &[Call]) -> Vec<(Call, String)> {
        let (words, mut names, mut queries) = (&self.catalog.vocabulary, BTreeSet::new(), Vec::new());
        let is_a_filter = |slot: &Slot| {
            let is_other = slot.is_routing() || words.is_search(&slot.name) || words.is_paging(&slot.name);
            slot.is_under("query")
                && slot.is_literal()
                && !is_other
                && !slot.text().is_empty()
                && !is_an_address(slot, words)
        };
        for shape in shapes {
            let slots = shape.slots().into_iter().filter(is_a_filter);
            let slots: Vec<_> = slots.filter(|slot| names.insert(slot.name.clone())).collect();
            if slots.is_empty() {
                continue;
            }
            let (bare, whole) = (shape.unfiltered(), self.bench.send(&shape.unfiltered()).await);
            let narrower = self.one_who_sees_less(&bare, &whole).await;
            for slot in slots {
                // A direction means something only beside its field, and a bound may need the other one.
                let is_alone = whole.is_accepted && !["asc", "desc"].contains(&slot.text().as_str());
                let others = self.other_values(&slot, &whole);
                for value in is_alone.then(|| slot.text()).into_iter().chain(others) {
                    let call = if is_alone { &bare } else { shape }.setting(&slot, value.as_str().into());
                    let manner = format!("with {} {value}", slot.name);
                    // A filter may take the place of the caller's scope.
                    queries.extend(
                        narrower
                            .iter()
                            .map(|it| (call.having("as", it.as_str()), format!("{manner}, as {it}"))),
                    );
                    queries.extend((call != *shape).then_some((call, manner)));
                }
            }
        }
        queries
    }
}
