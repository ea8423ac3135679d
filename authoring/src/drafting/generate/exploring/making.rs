//! Taking the offers that make a thing, and finding the id of what they made.

use std::collections::VecDeque;

use serde_json::Value;
use yardstick_golden::value::text_of;
use yardstick_runtime::TargetError;

use super::adoption::{Source, is_fleeting};
use super::attempt::Deed;
use super::explorer::Explorer;
use super::input::Sort;
use super::labels::labels_in;
use super::leads::{Lead, leads};
use super::nouns::{noun, nouns};
use super::offer::{Intent, Offer};
use super::sheets::Sheet;
use super::world::Thing;
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::bench::{Changes, has_rows_of};
use crate::drafting::trying::call::{Call, kind};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::sources::{bind_of, bind_of_new};

/// The most things that the world has.
const MAX_THINGS: usize = 400;

/// The JSONPath and the value of the id that stands nearest to the top of `body`, which may be the whole result.
fn id_in(body: &Value) -> Option<(String, &Value)> {
    let is_an_id = |value: &Value| text_of(value).is_some_and(|text| !text.is_empty() && text != "0");
    let mut queue = VecDeque::from([match body.get("jsonrpc") {
        Some(_) if body["result"].is_number() => {
            return Some(("$.result".to_owned(), &body["result"])).filter(|it| is_an_id(it.1));
        }
        Some(_) => ("$.result".to_owned(), &body["result"]),
        None => ("$".to_owned(), body),
    }]);
    while let Some((path, value)) = queue.pop_front() {
        match value {
            Value::Object(map) if map.get("id").is_some_and(is_an_id) => {
                return Some((format!("{path}.id"), &map["id"]));
            }
            Value::Object(map) => {
                let plain =
                    map.iter().filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
                queue.extend(plain.map(|(key, inner)| (format!("{path}.{key}"), inner)));
            }
            Value::Array(rows) => queue.extend(rows.first().map(|row| (format!("{path}[0]"), row))),
            _ => {}
        }
    }
    None
}

/// An id that has just come to be.
pub(super) struct NewId {
    pub kind: String,
    pub value: Value,
    /// Where the last step so far shows it.
    pub bind: Value,
}

impl Explorer<'_> {
    pub fn table_of(&self, id: &Value) -> Option<String> {
        self.bench.palette.table_of(text_of(id)?.parse().ok()?).map(str::to_owned)
    }

    /// Takes the first row that the read with `index` gave as a thing, if the world has none of its kind.
    pub fn find_a_thing_in(&mut self, index: usize, reply: &Reply) {
        let (Offer { name, call, .. }, vocabulary) = (&self.pages[index].offer, &self.bench.vocabulary);
        let Some((kind, (path, id))) = noun(name, vocabulary).zip(id_in(&reply.observation["body"])) else {
            return;
        };
        if vocabulary.is_current_user(&kind)
            && labels_in([call]).is_empty()
            && call.symbols().is_empty()
            && !path.contains("[0]")
        {
            self.callers_id = Some(id.clone());
        }
        let table = self.table_of(id);
        let kind = table.as_ref().and_then(|table| vocabulary.subject(table)).unwrap_or(kind);
        let kind = self.world.kind_for(kind, table.as_deref());
        let is_known = self.known().symbols.iter().any(|(symbol, _)| symbol.starts_with(&format!("{kind}:")));
        if is_known || !kind.starts_with(char::is_alphabetic) || !path.contains("[0]") {
            return;
        }
        let (label, can_be_copied) = (self.world.new_label(), self.world.subject([call]).is_some());
        let symbol = format!("{kind}:{label}");
        let calls = Vec::from_iter(call.adding("bind", &symbol, path));
        self.bench.define(&symbol, id.clone());
        self.world.things.push(Thing {
            label,
            calls,
            symbol: Some(symbol),
            can_be_copied,
            ..Thing::default()
        });
    }

    /// The id in `reply` that no page has shown before: in where it leads, in a link with `label`, or in any link.
    pub fn new_id(&self, offer: &Offer, reply: &Reply, label: &str) -> Option<NewId> {
        let (response, body, vocabulary) =
            (reply.response()?, &reply.observation["body"], &self.bench.vocabulary);
        if !reply.is_page()
            && let Some((path, value)) = id_in(body)
        {
            let by_table = self.table_of(value).and_then(|table| vocabulary.subject(&table));
            let kind = by_table
                .or_else(|| noun(&offer.name, vocabulary))
                .filter(|it| it.starts_with(char::is_alphabetic));
            return Some(NewId {
                kind: kind.unwrap_or("id".into()),
                value: value.clone(),
                bind: path.into(),
            });
        }
        let known = self.known();
        let new_in =
            |lead: &Lead| self.loose_ids(lead, &known).into_iter().rfind(|id| !self.seen_ids.contains(id));
        if let Some(url) = reply.location() {
            let (kind, value) = new_in(&Lead::link(url, ""))?;
            return Some(NewId { kind, bind: bind_of(response, "", &value)?, value: value.into() });
        }
        let about = nouns(&offer.name);
        let all = leads(body, response, vocabulary);
        let new =
            all.iter().filter_map(|lead| Some((lead.title.to_lowercase().contains(label), new_in(lead)?)));
        let (_, (kind, value)) =
            new.min_by_key(|(is_named, (kind, _))| (!is_named, !about.contains(kind)))?;
        Some(NewId { kind, bind: bind_of_new(response, &value, label)?, value: value.into() })
    }

    /// Gets the page that `reply`, the last of `trail`, redirects to, and adds that step to `trail`.
    pub async fn follow(&mut self, reply: &Reply, trail: &mut Vec<Call>) -> Option<Reply> {
        let mut source = Source {
            trail: trail.clone(),
            response: reply.response()?,
            body: &Value::Null,
            referrer: None,
            depth: 1,
        };
        let call = self.adopt(&Lead::link(reply.location()?, ""), &mut source)?;
        let landing =
            Some(self.bench.send(&call).await).filter(|it| it.is_accepted && it.status / 100 == 2)?;
        self.locals.extend(source.trail.last()?.binds().cloned());
        *trail = source.trail;
        trail.push(call);
        Some(landing)
    }

    /// What `deed` has made under `label`, and the page that shows just that. Looks at its reply, where that leads, and
    /// the pages that led to its form. `None` if nothing shows that it did anything, as with a preview.
    async fn identify(&mut self, offer: &Offer, deed: Deed, label: &str) -> Option<(Thing, Option<Call>)> {
        let (mut calls, mut reply, mut is_shown) = (deed.calls, deed.reply, deed.has_effect == Some(true));
        let mut thing = Thing {
            label: label.to_owned(),
            calls: calls.clone(),
            maker: Some(offer.name.clone()),
            sort: offer.key.clone(),
            ..Thing::default()
        };
        let mut further = offer.referrer.iter().chain(offer.page()).map(Call::bare);
        loop {
            if let Some((NewId { kind, value, bind }, last)) =
                self.new_id(offer, &reply, label).zip(calls.last_mut())
            {
                let table = self.table_of(&value);
                let kind = self.world.kind_for(kind, table.as_deref());
                let symbol = format!("{kind}:{label}");
                *last = last.adding("bind", &symbol, bind).unwrap_or_else(|| last.clone());
                let sort = table.unwrap_or(kind);
                self.bench.define(&symbol, value);
                self.locals.push(symbol.clone());
                let mut trail = calls.clone();
                self.follow(&reply, &mut trail).await;
                let view =
                    trail.pop().filter(|call| call.method() == Some("get") && call.binds().next().is_none());
                return Some((
                    Thing { calls, symbol: Some(symbol), sort, can_be_copied: true, ..thing },
                    view,
                ));
            }
            let links = reply.observation["body"]["links"].as_array().into_iter().flatten();
            let mut addresses = links
                .filter_map(|link| link["url"].as_str())
                .map(str::to_owned)
                .chain(reply.location().map(String::from));
            thing.can_be_copied |= addresses.any(|address| address.contains(label));
            reply = match self.follow(&reply, &mut calls).await {
                Some(landing) => landing,
                None => {
                    let Some(page) = further.next() else {
                        return (is_shown || thing.can_be_copied).then_some((thing, None));
                    };
                    calls.push(page.clone());
                    self.bench.send(&page).await
                }
            };
            is_shown |= reply.text().contains(label);
        }
    }

    /// Queues `view`, the page of a new thing, to which no other may link while the thing is a draft.
    async fn take_up_page(&mut self, view: Call) {
        let reply = self.bench.send(&view).await;
        let Some(response) = reply.response() else { return };
        let source = Source { trail: vec![view], response, body: &Value::Null, referrer: None, depth: 0 };
        if let Some(offer) = self.take_up(&Lead::link(response.url.clone(), ""), &source, &self.known()) {
            self.queue(offer);
        }
    }

    /// Whether `changes` show that the empty form of `offer` has set its fields in a thing that was there.
    fn is_an_edit(&self, offer: &Offer, changes: &Changes) -> bool {
        changes.iter().filter(|change| !has_rows_of(changes, change)).any(|change| {
            offer.inputs.iter().any(|input| Some(input.name()) == change.column.as_deref())
                && self.world.things.iter().any(|thing| thing.sort == change.table && thing.can_be_copied)
                && self.world.subject(offer.calls()).is_some()
        })
    }

    /// Takes `offer`, and keeps what it makes under `label` in the world. `None` if the app refuses, or is broken by it.
    pub async fn make(&mut self, offer: &Offer, label: &str) -> Result<Option<Thing>, TargetError> {
        let before = self.bench.stored_state().await;
        let Some(deed) = self.attempt(offer, label).await else { return Ok(None) };
        let after = self.bench.stored_state().await;
        let changes = self.bench.changes(&before, &after);
        let mut found = self.identify(offer, deed, label).await;
        self.locals.clear();
        if found.take_if(|(thing, _)| thing.symbol.is_none() && self.is_an_edit(offer, &changes)).is_some() {
            self.start_afresh(true).await?;
        }
        let Some((mut thing, view)) = found else {
            self.writes.push(Offer { intent: Intent::Change, ..offer.clone() });
            return Ok(None);
        };
        if !self.is_healthy(offer.call.0["as"].as_str().filter(|_| thing.can_be_copied)).await {
            self.leave_out(&offer.name, "it locked the suite out, or broke the instance");
            self.start_afresh(true).await?;
            return Ok(None);
        }
        let named = labels_in(&thing.calls)
            .into_iter()
            .filter(|it| self.world.thing(it).is_some_and(|it| it.can_be_copied));
        thing.is_relation =
            !thing.can_be_copied && named.count() > 1 && !labels_in(&thing.calls).contains(label);
        thing.can_be_copied |= thing.is_relation;
        thing.tables = changes.into_iter().filter(|it| it.column.is_none()).map(|it| it.table).collect();
        let has = |sort| offer.inputs.iter().any(|input| input.sort == sort);
        thing.is_user = has(Sort::Password) && (has(Sort::Name) || has(Sort::Email));
        self.sheets.extend(Sheet::like_the_form(offer, &thing.calls));
        tracing::debug!("{} made {:?}", offer.name, thing.symbol.as_ref().unwrap_or(&thing.label));
        self.world.things.push(thing.clone());
        if let Some(view) = view {
            self.watch_over(&view).await;
            self.take_up_page(view).await;
        }
        Ok(Some(thing))
    }

    /// Whether `offer` would make something under a thing of a given seed, whose tests may see that, though the same
    /// is or may yet be offered under a thing of the explorer's own.
    fn must_wait(&self, offer: &Offer) -> bool {
        let address = offer.address();
        let names_a_thing = address.iter().flat_map(Call::symbols).any(|it| !is_fleeting(kind(&it)));
        let is_under_the_seed =
            !self.world.is_seed && names_a_thing && self.world.subject(&address).is_none();
        is_under_the_seed && (self.spares_the_seed || self.taken.get(&offer.key).is_some_and(|it| it.has_own))
    }

    /// Takes the waiting offers that make a thing. Gives those that the app took, each with its thing.
    pub async fn make_things(&mut self, made: &[(Offer, Thing)]) -> Result<Vec<(Offer, Thing)>, TargetError> {
        let is_made =
            |offer: &Offer| made.iter().any(|(other, thing)| other.key == offer.key && !thing.can_be_copied);
        let is_due =
            |offer: &Offer| offer.intent == Intent::Make && !is_made(offer) && !self.must_wait(offer);
        let (offers, others): (Vec<_>, _) = self.writes.iter().cloned().partition(is_due);
        self.writes = others;
        (self.report)(Stage::Pass("making things", offers.len()));
        let mut new = Vec::new();
        for offer in offers.clone() {
            if let Some(limit) = self.limit_reached(self.world.things.len(), MAX_THINGS, "things") {
                self.leave_out(&offer.name, &limit);
                continue;
            } else if self.awaits_an_option(&offer, &offers) {
                self.taken.entry(offer.key).or_default().free();
                continue;
            }
            (self.report)(Stage::Probe(&offer.name));
            let label = self.world.new_label();
            let thing = self.make(&offer, &label).await?;
            // A form that failed may work once there is more to choose from. One that made nothing new edits something.
            if thing.as_ref().map_or(self.errors.contains_key(&offer.name), |it| !it.can_be_copied) {
                self.taken.entry(offer.key.clone()).or_default().free();
            }
            new.extend(thing.map(|thing| (offer, thing)));
        }
        Ok(new)
    }
}
