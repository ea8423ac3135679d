//! Other values for the parameters that filter or sort a list.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_golden::value::each_scalar;

use super::siblings::SIBLINGS;
use super::values::{is_a_word, is_date};
use super::world::World;
use crate::drafting::trying::call::{Call, Slot};
use crate::drafting::trying::reply::Reply;

/// How many other values one parameter gets.
const MAX_VALUES: usize = 4;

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

    /// The read of `shapes` with each of their filters alone, as it is and with other values.
    pub async fn each_filter(&mut self, shapes: &[Call]) -> Vec<(Call, String)> {
        let (words, mut names, mut queries) = (&self.catalog.vocabulary, BTreeSet::new(), Vec::new());
        let is_a_filter = |slot: &Slot| {
            let is_other = slot.is_routing() || words.is_search(&slot.name) || words.is_paging(&slot.name);
            slot.is_under("query") && slot.is_literal() && !is_other && !slot.text().is_empty()
        };
        for shape in shapes {
            let slots = shape.slots().into_iter().filter(is_a_filter);
            let slots: Vec<_> = slots.filter(|slot| names.insert(slot.name.clone())).collect();
            if slots.is_empty() {
                continue;
            }
            let (bare, whole) = (shape.unfiltered(), self.bench.send(&shape.unfiltered()).await);
            for slot in slots {
                // A direction means something only beside its field, and a bound may need the other one.
                let is_alone = whole.is_accepted && !["asc", "desc"].contains(&slot.text().as_str());
                let others = self.other_values(&slot, &whole);
                for value in is_alone.then(|| slot.text()).into_iter().chain(others) {
                    let call = if is_alone { &bare } else { shape }.setting(&slot, value.as_str().into());
                    queries.extend((call != *shape).then(|| (call, format!("with {} {value}", slot.name))));
                }
            }
        }
        queries
    }
}
