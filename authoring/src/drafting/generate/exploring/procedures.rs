//! The offers of a listing: JSON-RPC methods, GraphQL fields and routes, with the world's things for their ids.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use yardstick_golden::value::text_of;
use yardstick_inventory::{Item, VARIABLE, generalised, worded_pairs};
use yardstick_suite::spec::Template;
use yardstick_vocabulary::{Vocabulary, words};

use super::explorer::{Explorer, Page};
use super::input::{Input, Sort};
use super::nouns::{noun, nouns};
use super::offer::{Intent, Offer};
use super::world::Thing;
use crate::drafting::discover::PARAMETERS;
use crate::drafting::risk;
use crate::drafting::trying::call::{Call, Slot, add_pair, kind, reference};

/// In how many rounds a procedure that fails is tried.
const MAX_ROUNDS: usize = 3;

/// An offer whose ids are still to be chosen. A path has its parameters in braces.
#[derive(Clone, Debug)]
pub(super) struct Procedure(pub Offer);

/// What the operation `name`, such as `createTask`, does by its first word.
pub(super) fn intent_of(name: &str, vocabulary: &Vocabulary) -> Intent {
    let name = name.rsplit(['.', '/']).next().unwrap_or(name);
    match words(name) {
        _ if vocabulary.is_read(name) => Intent::Read,
        all if all.iter().any(|word| vocabulary.is_create(word)) => Intent::Make,
        _ => Intent::Change,
    }
}

/// The inputs in a description such as `takes title, tags[]?`.
fn described_inputs(description: &str, vocabulary: &Vocabulary) -> Option<Vec<Input>> {
    let input = |word: &str| {
        let (name, is_required) = word.strip_suffix('?').map_or((word, true), |name| (name, false));
        match name.strip_suffix("[]") {
            Some(name) if vocabulary.is_id(name) => {
                Input { is_repeated: true, is_required, ..Input::named(name, vocabulary) }
            }
            Some(name) => Input { sort: Sort::List, is_required, ..Input::named(name, vocabulary) },
            None => Input { is_required, ..Input::named(name, vocabulary) },
        }
    };
    Some(description.strip_prefix(PARAMETERS)?.split(", ").map(input).collect())
}

impl Procedure {
    /// The JSON-RPC method, route or journey that `item` lists, as `actor` would call it.
    pub fn listed(item: &Item, actor: &str, vocabulary: &Vocabulary) -> Option<Procedure> {
        let (method, address) =
            if item.id.starts_with('/') { ("GET", item.id.as_str()) } else { item.id.split_once(' ')? };
        let mut offer = Offer { name: item.id.clone(), key: format!("{} ", item.id), ..Offer::default() };
        if method == "rpc" {
            let inputs = described_inputs(&item.description, vocabulary);
            (offer.is_undescribed, offer.inputs) = (inputs.is_none(), inputs.unwrap_or_default());
            (offer.intent, offer.body) = (intent_of(address, vocabulary), "params");
            offer.call =
                Call::default().having("rpc", Template::literal(address).into_source()).having("as", actor);
            return Some(Procedure(offer));
        }
        let method = if method == "ANY" { "GET" } else { method };
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        offer.intent = match method {
            "GET" if vocabulary.is_unsafe_link(address) => Intent::Doubtful,
            "GET" => Intent::Read,
            "POST" if !path.ends_with('}') && !vocabulary.is_unsafe_link(path) => Intent::Make,
            "POST" | "PUT" | "PATCH" | "DELETE" => Intent::Change,
            _ => return None,
        };
        let general: Vec<_> =
            path.split('/').map(|it| if it.contains('{') { VARIABLE } else { it }).collect();
        offer.name =
            format!("{method} {}", generalised(&format!("{}?{query}", general.join("/")), &|_| false));
        offer.key = format!("{} {}", offer.name, worded_pairs(address).join(" "));
        offer.call = Call::default().having(&method.to_lowercase(), path.replace('$', "%24"));
        let mut pairs = serde_json::Map::new();
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            add_pair(&mut pairs, name.into(), Template::literal(&value).into_source().into());
        }
        offer.call.0.extend((!pairs.is_empty()).then(|| ("query".to_owned(), pairs.into())));
        if matches!(method, "POST" | "PUT" | "PATCH") {
            (offer.body, offer.is_undescribed) = ("json", true);
            offer.inputs = ["name", "title"].map(|name| Input::named(name, vocabulary)).into();
            offer.call = offer.call.having("json", json!({}));
        }
        offer.call = offer.call.having("as", actor);
        Some(Procedure(offer))
    }
}

impl Explorer<'_> {
    /// The thing of the kind `about` that best suits `purpose`, beside those that are `chosen` already.
    pub fn best_thing(&self, about: &str, purpose: &str, chosen: &BTreeSet<String>) -> Option<&Thing> {
        let family: BTreeSet<_> = self.world.lineage(chosen.clone()).iter().map(|it| &it.label).collect();
        let merit = |thing: &&Thing| {
            let (own, lineage) = (
                nouns(thing.maker.as_deref().unwrap_or("")),
                self.world.lineage([thing.label.clone()].into()),
            );
            let likeness = 2 * own.intersection(&nouns(purpose)).count() as isize - own.len() as isize;
            let is_related = lineage.iter().any(|it| family.contains(&it.label));
            // A `task_link` is meant only where tasks are spoken of, and then sooner than any other link.
            let qualifiers: Vec<_> = thing.kind().iter().flat_map(|it| it.split('_').rev().skip(1)).collect();
            (
                qualifiers.iter().all(|it| nouns(purpose).contains(*it)).then_some(qualifiers.len()),
                !chosen.contains(&thing.label),
                family.contains(&thing.label),
                thing.can_be_copied,
                is_related,
                thing.maker.is_some(),
                likeness,
            )
        };
        let fits = |thing: &&Thing| thing.kind().is_some_and(|kind| self.bench.vocabulary.means(about, kind));
        self.world.things.iter().rev().filter(fits).max_by_key(merit)
    }

    /// A reference to an id for the parameter `name` of `operation`. A bare `id` is that of `owner`.
    fn id_for(
        &self,
        name: &str,
        owner: &str,
        operation: &str,
        chosen: &mut BTreeSet<String>,
    ) -> Option<String> {
        let vocabulary = &self.bench.vocabulary;
        let about = vocabulary.subject(name).or_else(|| noun(owner, vocabulary))?;
        if let Some(thing) = self.best_thing(&about, &format!("{operation} {name}"), chosen) {
            chosen.insert(thing.label.clone());
            return thing.symbol.as_deref().map(reference);
        }
        let given =
            self.known().symbols.into_iter().find(|(symbol, _)| vocabulary.means(&about, kind(symbol)));
        given.filter(|_| !self.spares_the_seed).map(|(symbol, _)| reference(&symbol))
    }

    /// The id of the user who calls the API: by its symbol, or as it is for a row from the app's installation.
    fn reference_to_caller(&self) -> Option<Value> {
        let id = self.callers_id.clone()?;
        let is_its = |(symbol, value): &(String, String)| {
            self.bench.vocabulary.is_person(kind(symbol)) && text_of(&id).is_some_and(|it| it == **value)
        };
        Some(
            self.known()
                .symbols
                .into_iter()
                .find(is_its)
                .map_or(id.clone(), |(symbol, _)| reference(&symbol).into()),
        )
    }

    /// `call` with things for the parameters in its path.
    fn with_path(&self, offer: &Offer, chosen: &mut BTreeSet<String>) -> Option<Call> {
        let (vocabulary, mut call) = (&self.bench.vocabulary, offer.call.clone());
        let is_a_parameter = |slot: &Slot| !slot.is_in_body() && slot.text().contains('{');
        for slot in offer.call.slots().into_iter().filter(is_a_parameter).rev() {
            let name = slot.text().split(['{', '}']).nth(1)?.to_owned();
            let by_name =
                || Some(self.best_thing(&noun(&slot.name, vocabulary)?, &offer.name, chosen)?.label.clone());
            let value = match vocabulary.is_handle(&name) {
                true => by_name()?,
                false => self.id_for(&name, &slot.name, &offer.name, chosen)?,
            };
            call = call.with(&slot, slot.text().replacen(&format!("{{{name}}}"), &value, 1));
        }
        Some(call)
    }

    /// `procedure` with the world's things for its ids. `None` if the world lacks one that it needs.
    fn resolve(&self, Procedure(listed): &Procedure) -> Option<Offer> {
        let (vocabulary, mut chosen, mut offer) = (&self.bench.vocabulary, BTreeSet::new(), listed.clone());
        offer.call = self.with_path(listed, &mut chosen)?;
        let is_an_id = |input: &Input| input.sort == Sort::Choice && input.choices.is_empty();
        // The last id is mostly that of the thing itself, and the others are those of its parents.
        let mut order: Vec<_> =
            (0..offer.inputs.len()).rev().filter(|at| is_an_id(&offer.inputs[*at])).collect();
        order.sort_by_key(|at| !offer.inputs[*at].is_required);
        let has_several = order.iter().filter(|at| offer.inputs[**at].is_required).count() > 1;
        for at in order {
            // Beside a `task_link_id`, the operation's own words do not say what a `link_id` is.
            let end = format!("_{}", words(offer.inputs[at].name()).join("_"));
            let is_apart = listed.inputs.iter().any(|other| words(other.name()).join("_").ends_with(&end));
            let (input, purpose) = (&mut offer.inputs[at], if is_apart { "" } else { &listed.name });
            let id = self.id_for(input.name(), &listed.name, purpose, &mut chosen);
            let is_a_person = vocabulary.subject(input.name()).is_some_and(|it| vocabulary.is_person(&it));
            match id {
                // An app may let a caller act only in their own name.
                Some(id) if is_a_person && has_several && offer.intent == Intent::Make => {
                    input.choices = [id.into()].into_iter().chain(self.reference_to_caller()).collect();
                }
                // It belongs to the request's address, and is the same in every try.
                Some(id) if input.is_required && input.path.len() == 1 && !input.is_repeated => {
                    offer.call = offer.call.adding(offer.body, input.name(), id)?;
                    input.path.clear();
                }
                None if input.is_required => return None,
                id => input.choices.extend(id.map(Into::into)),
            }
        }
        offer.inputs.retain(|input| !input.path.is_empty());
        let named = noun(&listed.name, vocabulary)
            .and_then(|about| self.best_thing(&about, &listed.name, &BTreeSet::new()));
        for input in &mut offer.inputs {
            if let Some(thing) = named
                .filter(|_| offer.intent == Intent::Read && matches!(input.sort, Sort::Name | Sort::Email))
            {
                input.choices = input.values(&thing.label).into_iter().take(1).collect();
            } else if input.sort == Sort::Unknown
                || (input.sort == Sort::Name && words(input.name()).len() > 1 && input.is_required)
            {
                let names =
                    [input.name().to_owned()].into_iter().chain(words(input.name()).into_iter().take(1));
                let seen = names.filter_map(|name| self.seen_words.get(&name)).flatten().cloned();
                input.choices.extend(seen.collect::<Vec<_>>());
            }
        }
        Some(offer)
    }

    /// The reads among `procedures` that take nothing, and may be sent.
    pub fn plain_reads(&self, procedures: &[Procedure]) -> Vec<Call> {
        let is_plain = |offer: &&Offer| {
            let is_safe = offer.call.method().is_none()
                || risk::reason(&self.bench.vocabulary, &offer.name, false, false).is_none();
            let takes_nothing = offer.inputs.is_empty() && !offer.name.contains(VARIABLE);
            offer.intent == Intent::Read && takes_nothing && is_safe && !self.hints.skips(&offer.name)
        };
        procedures.iter().map(|it| &it.0).filter(is_plain).map(|offer| offer.call.clone()).collect()
    }

    /// Learns what the app stores for any call, such as a session, from a listed read that takes nothing.
    pub async fn learn_noise_of_calls(&mut self, procedures: &[Procedure]) {
        let Some(call) = self.plain_reads(procedures).into_iter().find(|it| it.method().is_none()) else {
            return;
        };
        let before = self.bench.stored_state().await;
        self.bench.send(&call).await;
        let after = self.bench.stored_state().await;
        self.bench.add_noise(&self.bench.changes(&before, &after));
    }

    /// Queues those of `procedures` that can be called now and whose intent `is_due`, unless a page offers them too.
    pub fn offer_procedures(&mut self, procedures: &[Procedure], is_due: impl Fn(Intent) -> bool) {
        for procedure in procedures.iter().filter(|it| is_due(it.0.intent)) {
            let Procedure(Offer { name, key, intent, .. }) = procedure;
            let is_a_page = |it: &&Page| it.offer.key == *key;
            let is_shown = self
                .pages
                .iter()
                .filter(is_a_page)
                .any(|page| page.is_open || page.offer.intent == Intent::Doubtful);
            let is_offered = self.taken.range(key.clone()..).take_while(|(other, _)| other.starts_with(key));
            let is_offered = is_offered.map(|(_, it)| it).any(|it| it.has_own || it.has_shared);
            let is_a_read = matches!(intent, Intent::Read | Intent::Doubtful);
            if is_shown
                || (is_offered && !is_a_read)
                || self.taken.get(key).is_some_and(|it| it.count >= MAX_ROUNDS)
            {
                continue;
            }
            let Some(offer) = self.resolve(procedure) else {
                self.errors
                    .entry(name.clone())
                    .or_insert_with(|| "no thing was made or found for one of its ids".to_owned());
                continue;
            };
            let is_own = self.world.subject(&offer.address()).is_some();
            let is_harmless = is_a_read && name.starts_with(char::is_lowercase) && !self.hints.skips(name);
            if is_harmless || self.may_try(name, name, !is_own && !is_a_read) {
                let taken = self.taken.entry(key.clone()).or_default();
                taken.count += 1;
                *(if is_own { &mut taken.has_own } else { &mut taken.has_shared }) = true;
                self.pages
                    .iter_mut()
                    .filter(|page| page.offer.key == *key)
                    .for_each(|page| page.is_left_out = true);
                self.queue(offer);
            }
        }
    }
}
