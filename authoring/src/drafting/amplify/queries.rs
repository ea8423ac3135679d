//! The other ways to ask for a list: with other filters, searches and orders.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_vocabulary::Vocabulary;

use super::callers::as_identity;
use super::marks::marked;
use super::offers::{filters, links};
use super::siblings::{DECOY, RARE_WORD};
use super::texts::STEM;
use super::world::World;
use crate::drafting::trying::call::{Call, Slot, kind, person, reference};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::transcription::{DISTINCT, Known};

/// How many of a page's links to itself, which sort or filter it, are taken.
const MAX_LINKS: usize = 3;
/// With how many sets of parameters a read is asked, and with how many of the options in its page's forms.
const MAX_SHAPES: usize = 4;
const MAX_OPTIONS: usize = 6;
/// For how many things a filter is set whose options are ids.
const MAX_PARENTS: usize = 2;
/// What is searched for, beside what the suite searches for.
const SEARCHES: [&str; 6] = ["zULU", "%", "a_p", STEM, RARE_WORD, DECOY];

fn parameters(call: &Call) -> BTreeSet<String> {
    call.slots().into_iter().filter(|slot| slot.is_under("query")).map(|slot| slot.name).collect()
}

impl World<'_, '_> {
    /// The links of the page that `call` got which lead to the same page with a further parameter.
    pub fn links_to_itself(&self, call: &Call, reply: &Reply) -> Vec<Call> {
        let (catalog, known) = (self.catalog, Known::on(self.bench, &self.setup));
        let steps = links(&reply.observation["body"])
            .filter_map(|link| known.step(&link, &call.0["as"], &catalog.vocabulary));
        let steps = steps.filter(|(_, loose)| loose.is_empty()).map(|(step, _)| step);
        let is_variant = |link: &Call| {
            let has =
                |name: &str| link.slots().iter().any(|slot| slot.is_under("query") && name == slot.name);
            let is_for_lists = link.slots().iter().any(|it| {
                has(&it.name)
                    && !it.is_routing()
                    && (catalog.vocabulary.is_sort(&it.name) || catalog.vocabulary.is_paging(&it.name))
            });
            let is_second =
                |it: &Slot| it.text() == "2" && !parameters(call).contains(&it.name) && has(&it.name);
            let is_next = link.operation(&catalog.names) == call.operation(&catalog.names)
                && link.slots().iter().any(is_second);
            (is_for_lists || is_next) && link != call && link.looks_like_a_read(&catalog.vocabulary)
        };
        steps.filter(is_variant).collect()
    }

    /// Some of those links that are not among the `followed`.
    pub fn orders(
        &self,
        call: &Call,
        reply: &Reply,
        followed: &mut BTreeSet<String>,
        random: &mut fastrand::Rng,
    ) -> Vec<(Call, String)> {
        let mut links = self.links_to_itself(call, reply);
        links.retain(|link| {
            followed.insert(format!("{:?}{:?}", link.method().map(|it| &link.0[it]), link.0.get("query")))
        });
        random.shuffle(&mut links);
        links.into_iter().take(MAX_LINKS).map(|it| (it, "in another order".to_owned())).collect()
    }

    /// The forms in `reply` that ask for the operation `name` again, each as it would be sent.
    fn own_filters<'r>(&self, name: &str, call: &Call, reply: &'r Reply) -> Vec<(&'r Value, Call)> {
        let (catalog, known) = (self.catalog, Known::on(self.bench, &self.setup));
        let step = |(form, request)| {
            let (step, loose) = known.step(&request, &call.0["as"], &catalog.vocabulary)?;
            (loose.is_empty() && step.operation(&catalog.names)? == name).then_some((form, step))
        };
        filters(&reply.observation["body"], &catalog.vocabulary).filter_map(step).collect()
    }

    /// The read `call` with each box of its page's filters ticked alone.
    pub fn with_each_box_ticked(&self, name: &str, call: &Call, reply: &Reply) -> Vec<Call> {
        let mut all = Vec::new();
        for (form, _) in self.own_filters(name, call, reply) {
            let boxes = form["options"].as_object().into_iter().flatten();
            let boxes =
                boxes.filter(|(field, value)| value.is_string() && form["inputs"][field] == "checkbox");
            all.extend(
                boxes.filter_map(|(field, value)| call.unfiltered().adding("query", field, value.clone())),
            );
        }
        all.truncate(MAX_OPTIONS);
        all
    }

    /// The read `call` without the ids that the suite also asks for the operation `name` without. They only filter.
    pub fn without_ids(&self, name: &str, call: &Call) -> Call {
        let moves = self.catalog.traces.iter().flat_map(|trace| &trace.moves);
        let same: Vec<_> =
            moves.filter(|it| it.is_accepted && it.operation.as_deref() == Some(name)).collect();
        let is_optional = |slot: &Slot| same.iter().any(|it| !parameters(&it.call).contains(&slot.name));
        let ids = call.slots().into_iter().filter(|it| it.is_under("query") && it.symbol().is_some());
        ids.filter(is_optional).fold(call.clone(), |call, slot| call.without(&slot).unwrap_or(call))
    }

    /// The read `call`, and then the same with the other parameters that the suite or its own page sends.
    pub fn shapes(&self, name: &str, call: &Call, reply: &Reply) -> Vec<Call> {
        let moves = self.catalog.traces.iter().flat_map(|trace| &trace.moves);
        let same = moves.filter(|it| it.is_accepted && !it.is_write && it.operation.as_deref() == Some(name));
        let offered = self.own_filters(name, call, reply).into_iter().map(|(_, step)| step);
        let all = [call.clone(), call.unfiltered()]
            .into_iter()
            .chain(offered)
            .chain(same.filter_map(|it| self.about_copies(&it.call)))
            .map(|shape| self.without_ids(name, &shape));
        let mut seen = BTreeSet::new();
        all.filter(|call| seen.insert(parameters(call))).take(MAX_SHAPES).collect()
    }

    /// The read `call` with other parameters, options and searches, each with the words for that.
    pub fn queries(&self, name: &str, call: &Call, reply: &Reply) -> Vec<(Call, String)> {
        let shapes = self.shapes(name, call, reply);
        let mut queries: Vec<_> =
            shapes[1..].iter().map(|it| (it.clone(), "with other parameters".to_owned())).collect();
        let words = &self.catalog.vocabulary;
        let is_search = |slot: &Slot| words.is_search(&slot.name) && slot.value.is_string();
        let (known, mut options, mut parents) = (Known::on(self.bench, &self.setup), Vec::new(), Vec::new());
        for (form, step) in self.own_filters(name, call, reply) {
            let step = self.without_ids(name, &step);
            for slot in step.slots().iter().filter(|it| it.is_under("query") && it.is_literal()) {
                let all =
                    form["options"][&slot.name].as_array().into_iter().flatten().filter_map(Value::as_str);
                let words = all.clone().filter(|it| it.contains(char::is_alphabetic) && *it != slot.text());
                options.extend(words.map(|it| (step.with(slot, it), format!("with {} {it}", slot.name))));
                let is_offered = |id: &str| id.len() >= DISTINCT && all.clone().any(|it| it == id);
                let things = known.symbols.iter().filter(|(_, id)| is_offered(id));
                let with = |(thing, _): &(String, _)| {
                    (step.with(slot, reference(thing)), format!("with one {} as {}", kind(thing), slot.name))
                };
                parents.extend(things.take(MAX_PARENTS).map(with));
            }
        }
        let with_a_search = |(call, manner): &(Call, String)| {
            let slot = call.slots().into_iter().find(is_search)?;
            Some((call.with(&slot, STEM), format!("{manner}, searching for {STEM}")))
        };
        let searched: Vec<_> = options.last().into_iter().chain(&parents).filter_map(with_a_search).collect();
        queries.extend(options.into_iter().take(MAX_OPTIONS).chain(parents).chain(searched));
        let ticked = self.with_each_box_ticked(name, call, reply).into_iter();
        queries.extend(ticked.map(|call| (call, "with a box ticked".to_owned())));
        queries.extend(shapes.iter().find_map(|shape| self.cuts(shape)).into_iter().flatten());
        let search =
            shapes.iter().find_map(|shape| Some((shape, shape.slots().into_iter().find(is_search)?)));
        if let Some((shape, slot)) = search {
            let alone = self.without_ids(name, &shape.unfiltered()).setting(&slot, slot.value.clone());
            queries.extend(self.searches(name, &alone, &slot));
            // A search must keep to the filters beside it.
            let narrowest =
                self.catalog.reads().find(|(own, _)| *own == name).and_then(|it| self.about_copies(it.1));
            let filtered = narrowest
                .iter()
                .chain([shape])
                .filter(|it| parameters(it).difference(&parameters(&alone)).count() > 0);
            let beside = |it: &Call| {
                (it.setting(&slot, STEM.into()), format!("with its filters, searching for {STEM}"))
            };
            queries.extend(filtered.map(beside));
            queries.dedup();
        }
        queries
    }

    /// The whole list of the read `call` in its order, the other way round, and in pages of two rows. `None` if `call`
    /// neither sorts nor says how long a page is.
    fn cuts(&self, call: &Call) -> Option<Vec<(Call, String)>> {
        let words = &self.catalog.vocabulary;
        let slots: Vec<_> =
            call.slots().into_iter().filter(|it| it.is_under("query") && it.is_literal()).collect();
        let of = |is: fn(&Vocabulary, &str) -> bool| slots.iter().find(|slot| is(words, &slot.name));
        let (whole, mut cuts) = (call.unfiltered(), Vec::new());
        if let Some(order) = of(Vocabulary::is_sort) {
            let sorted = whole.setting(order, order.value.clone());
            cuts.push((sorted.with(order, format!("-{}", order.text())), "in the opposite order".to_owned()));
            cuts.push((sorted, "in its order".to_owned()));
        }
        if let Some(size) = of(Vocabulary::is_page_size) {
            let first = whole.setting(size, 2.into());
            let place = of(Vocabulary::is_page_number).or(of(Vocabulary::is_offset));
            cuts.extend(
                place.map(|slot| (first.setting(slot, 2.into()), "after its first two rows".to_owned())),
            );
            cuts.push((first, "cut to two rows".to_owned()));
            cuts.push((whole.setting(size, 1.into()), "cut to one row".to_owned()));
        }
        Some(cuts).filter(|cuts| !cuts.is_empty())
    }

    /// The read `call` with other texts at `slot`, and by the person who should find least.
    fn searches(&self, name: &str, call: &Call, slot: &Slot) -> Vec<(Call, String)> {
        let catalog = self.catalog;
        let mut searches =
            Vec::from(SEARCHES.map(|text| (call.with(slot, text), format!("searching for {text}"))));
        let with_marks = marked(call, name, &catalog.vocabulary).into_iter().next();
        searches.extend(with_marks.map(|call| (call, "searching for marked text".to_owned())));
        let mut others = catalog.people.iter().rev().filter(|it| *it != person(call.actor()));
        let has_accounts = catalog.people.iter().any(|it| catalog.cast.symbol_of(it).is_some());
        let stranger = others.find_map(|it| {
            catalog
                .cast
                .counterpart(call.actor(), it)
                .filter(|_| !has_accounts || catalog.cast.symbol_of(it).is_some())
        });
        searches.extend(
            stranger
                .map(|it| (as_identity(catalog, &call.with(slot, STEM), it), format!("searching as {it}"))),
        );
        searches
    }
}
