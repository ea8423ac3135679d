//! One operation as its test sends it, with the steps that belong to what it makes.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use yardstick_suite::spec::Template;
use yardstick_vocabulary::Vocabulary;

use super::catalog::{Catalog, Operation};
use super::marks::{is_free_text, marked};
use super::renaming::{Renaming, suffixed};
use super::trace::Move;
use crate::drafting::trying::call::{Call, Place, Slot, kind, reference};
use crate::drafting::trying::links::quoted_urls;
use crate::drafting::trying::transcription::DISTINCT;
use crate::drafting::trying::words::letters;

/// How many of the reads that follow it in its test are looked at.
const MAX_READS: usize = 3;
/// How many of the steps that follow a setting in its test are repeated after each attempt at it.
const MAX_SEQUEL: usize = 5;

#[derive(Clone, Debug)]
pub(super) struct Subject {
    /// The operation.
    pub name: String,
    pub call: Call,
    pub covers: Vec<String>,
    pub is_write: bool,
    /// It makes nothing, and so may change the state of a thing.
    pub moves_on: bool,
    /// What sort of reply it got in its test.
    pub outcome: String,
    /// Its caller has a session, by an identity's login or by steps of the test.
    pub has_session: bool,
    /// No probe of the suite sends it.
    pub is_new: bool,
    /// The reads that bind what it has made, for `undo`. For a setting, the steps that show it at work.
    pub finders: Vec<Call>,
    /// The steps that remove what it has made, or put back what it has set.
    pub undo: Vec<Call>,
    /// The reads that follow it in its test.
    pub reads: Vec<Call>,
    /// The steps among those that take a mail or a webhook.
    pub messages: Vec<Call>,
    /// The plain values that other steps send to the same operation, or make its thing with, in fields that it lacks.
    pub other_fields: Vec<Slot>,
    /// The names that it gives, and that nothing has before it.
    pub names: BTreeSet<String>,
    /// The thing that it answers with, if that has an id.
    pub row: Option<Map<String, Value>>,
    /// The forms of the last page before it.
    pub forms: Vec<Value>,
    /// The read that gave that page.
    pub form_page: Option<Call>,
    /// The names of the tables that it changes.
    pub changed: BTreeSet<String>,
    /// The steps that read those of them which may be read.
    pub tables: Vec<Call>,
    /// The parameters for ids that the URLs in its own page have.
    pub parameters: BTreeSet<String>,
}

/// The list of plain values in JSON whose first item is `slot`, or else `slot` itself.
fn as_a_whole(call: &Call, slot: Slot) -> Slot {
    let place = Place::Field("json", format!("/{}", slot.name));
    let is_first = slot.is_literal() && slot.place == Place::Field("json", format!("/{}/0", slot.name));
    if is_first { Slot { place, value: call.0["json"][&slot.name].clone(), ..slot } } else { slot }
}

fn other_fields(catalog: &Catalog, operation: &Operation) -> Vec<Slot> {
    let call = &catalog.moved(operation).call;
    let key = if catalog.moved(operation).is_write { call.body_key() } else { Some("query") };
    let accepted = catalog.traces.iter().flat_map(|trace| &trace.moves).filter(|it| it.is_accepted);
    // An address that takes several forms has each challenged apart.
    let is_only = catalog.operations.iter().filter(|it| it.name == operation.name).count() == 1;
    let sent = accepted.filter(|it| it.operation.as_ref() == Some(&operation.name)).map(|it| &it.call);
    let seeded =
        catalog.seed.iter().filter(|it| it.operation(&catalog.names).as_ref() == Some(&operation.name));
    let mut names: BTreeSet<_> = call.slots().into_iter().map(|slot| slot.name).collect();
    let is_plain = |slot: &Slot| {
        let is_on_top = matches!(&slot.place, Place::Field(own, pointer) if Some(*own) == key && pointer[1..] == slot.name);
        let is_usable = slot.symbol().is_none_or(|it| catalog.is_seeded(it) && slot.is_in_body());
        is_on_top && is_usable && !slot.is_token(&catalog.vocabulary) && !slot.is_routing()
    };
    // An edit by JSON mostly takes the fields that such a thing is made with, and sends only some.
    let thing = catalog.things(call).pop().filter(|_| key == Some("json") && catalog.is_update(call));
    let makes_such = |it: &&Call| it.binds().any(|own| thing.as_deref().map(kind) == Some(kind(own)));
    let written = catalog.traces.iter().flat_map(|trace| &trace.moves).filter(|it| it.is_accepted);
    // A form may take the fields that a wider one has for the same thing, though it should not.
    let own: BTreeSet<_> =
        call.slots().into_iter().filter(|it| it.name.ends_with(']')).map(|it| it.name).collect();
    let is_wider =
        |it: &&Call| it.slots().iter().filter(|slot| own.contains(&slot.name)).count() * 2 > own.len();
    let makers = written.map(|it| &it.call).chain(&catalog.seed).filter(|it| makes_such(it) || is_wider(it));
    sent.chain(seeded)
        .chain(makers)
        .filter(|_| is_only)
        .flat_map(|call| call.slots().into_iter().map(|slot| as_a_whole(call, slot)))
        .filter(is_plain)
        .filter(|slot| names.insert(slot.name.clone()))
        .collect()
}

/// `call` with the values that its form among `forms` showed, which puts back whatever an attempt at it has set.
fn as_shown(call: &Call, forms: &[Value], vocabulary: &Vocabulary) -> Option<Call> {
    let sent = call.0.get("form")?.as_object()?;
    let fields = forms.iter().filter_map(|form| form["fields"].as_object());
    let shown =
        fields.filter(|it| sent.keys().all(|name| it.contains_key(name))).min_by_key(|it| it.len())?;
    let is_a_setting = |slot: &Slot| slot.is_under("form") && slot.is_literal() && !slot.is_routing();
    let slots = call.slots().into_iter().filter(|slot| is_a_setting(slot) && !slot.is_token(vocabulary));
    let mut form = sent.clone();
    for slot in slots {
        match shown.get(&slot.name)? {
            Value::String(text) => form.insert(slot.name, Template::literal(text).into_source().into()),
            Value::Array(ticked) if !ticked.is_empty() => form.insert(slot.name, ticked.clone().into()),
            _ => form.shift_remove(&slot.name),
        };
    }
    Some(call.bare().having("form", form))
}

/// The `forms` of `page`, with a symbol for each option that is the id of one of the seed's people.
fn with_people(forms: &[Value], page: &Move, catalog: &Catalog) -> Vec<Value> {
    let known = page.sight.iter().flat_map(|sight| &sight.known.symbols);
    let people: Vec<_> =
        known.filter(|(symbol, id)| id.len() >= DISTINCT && catalog.cast.is_standing(symbol)).collect();
    let mut forms = forms.to_vec();
    let fields = forms
        .iter_mut()
        .filter_map(|form| form.get_mut("options")?.as_object_mut())
        .flat_map(Map::values_mut);
    for option in fields.filter_map(Value::as_array_mut).flatten() {
        if let Some((symbol, _)) = people.iter().find(|(_, id)| option == id) {
            *option = reference(symbol).into();
        }
    }
    forms
}

impl Subject {
    pub fn of(catalog: &Catalog, operation: &Operation) -> Self {
        let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
        let (earlier, later) = (&trace.moves[..operation.index], &trace.moves[operation.index + 1..]);
        let known: BTreeSet<_> = earlier.iter().flat_map(|it| catalog.made(&it.call)).collect();
        let mut names = catalog.new_names(&moved.call);
        names.retain(|name| !known.contains(name) && !catalog.seed_names.contains(name));
        let next = later.iter().take_while(|it| !it.is_write).filter(|it| it.is_accepted && moved.is_write);
        let (messages, next): (Vec<_>, Vec<_>) = next
            .map(|it| &it.call)
            .filter(|call| !call.waits())
            .partition(|call| call.0.contains_key("received"));
        let cleaned: BTreeSet<_> = trace.finally.iter().flat_map(Call::symbols).collect();
        let finders = next.iter().filter(|call| call.binds().any(|symbol| cleaned.contains(symbol)));
        let mut finders: Vec<_> = finders.map(|call| (*call).clone()).collect();
        let is_setting =
            moved.is_write && catalog.handles(&moved.call).is_empty() && moved.call.binds().next().is_none();
        let makes = |it: &Move| it.is_write && it.call.binds().next().is_some();
        let sequel = &later[..later.len().min(MAX_SEQUEL)];
        // Where the test goes on after those steps, it may remove by itself what they make.
        let is_undone = |it: &Move| it.call.binds().any(|symbol| cleaned.contains(symbol));
        let is_coherent =
            later.len() <= MAX_SEQUEL || sequel.iter().find(|it| makes(it)).is_some_and(is_undone);
        if is_setting && finders.is_empty() && messages.is_empty() && is_coherent && sequel.iter().any(makes)
        {
            finders = sequel.iter().map(|it| it.call.clone()).collect();
        }
        let own =
            finders.iter().chain([&moved.call]).flat_map(Call::binds).chain(&names).collect::<BTreeSet<_>>();
        let undo =
            trace.finally.iter().filter(|call| catalog.handles(call).iter().any(|it| own.contains(it)));
        let mut undo: Vec<_> = undo.filter(|_| moved.is_write).cloned().collect();
        if moved.is_write
            && undo.is_empty()
            && !catalog.handles(&moved.call).iter().any(|it| known.contains(it))
        {
            undo.extend(moved.call.binds().filter_map(|symbol| catalog.remover(symbol)));
        }
        let page =
            earlier.iter().rev().find_map(|it| Some((it, it.sight.as_ref()?.body["forms"].as_array()?)));
        if is_setting && moved.changes.iter().all(|it| it.column.is_some()) {
            undo.extend(page.and_then(|(_, forms)| as_shown(&moved.call, forms, &catalog.vocabulary)));
        }
        let signs_in = |it: &Move| {
            it.is_write
                && it.call.actor() == moved.call.actor()
                && it.operation.iter().any(|it| catalog.vocabulary.is_sign_in(it))
        };
        let tables =
            moved.changes.iter().map(|it| (it.store.clone(), it.table.clone())).collect::<BTreeSet<_>>();
        let urls = moved.sight.iter().filter(|_| !moved.is_write).flat_map(|it| quoted_urls(&it.response));
        let parameters =
            urls.flat_map(|url| url.query_pairs().map(|(name, _)| name.into_owned()).collect::<Vec<_>>());
        Subject {
            name: operation.name.clone(),
            call: if moved.is_write { moved.call.clone() } else { moved.call.lacking(&["bind", "until"]) },
            covers: trace.covers.clone(),
            is_write: moved.is_write,
            moves_on: moved.call.binds().next().is_none()
                && (moved.changes.iter().all(|it| it.column.is_some())
                    || catalog.way_to(&operation.name).is_some()),
            is_new: operation.trace >= catalog.written || trace.test.starts_with("flows/"),
            reads: next.iter().take(MAX_READS).map(|call| call.lacking(&["bind", "until"])).collect(),
            outcome: moved.outcome.clone(),
            row: moved
                .sight
                .iter()
                .flat_map(|it| it.objects())
                .next()
                .filter(|it| it.contains_key("id"))
                .cloned(),
            has_session: catalog.cast.has_login(moved.call.actor()) || earlier.iter().any(signs_in),
            forms: page.map(|(page, forms)| with_people(forms, page, catalog)).unwrap_or_default(),
            form_page: page
                .filter(|(it, _)| !it.is_write && moved.call.body_key().is_some())
                .map(|(it, _)| it.call.bare()),
            tables: tables.iter().filter_map(|it| catalog.tables.get(it)).cloned().collect(),
            changed: tables.into_iter().map(|(_, table)| table).collect(),
            parameters: parameters.filter(|name| catalog.vocabulary.is_id(name)).collect(),
            messages: messages.into_iter().map(|call| call.lacking(&["bind"])).collect(),
            other_fields: other_fields(catalog, operation),
            finders,
            undo,
            names,
        }
    }

    /// Its request with marked text, in the order in which to try them. The first has the other fields that take text.
    pub fn marked(&self, vocabulary: &Vocabulary) -> Vec<Call> {
        let texts = self.other_fields.iter().filter(|slot| is_free_text(slot, vocabulary));
        let wider = texts.fold(self.call.clone(), |call, slot| call.setting(slot, slot.value.clone()));
        let first = marked(&wider, &self.name, vocabulary).into_iter().take(usize::from(wider != self.call));
        first.chain(marked(&self.call, &self.name, vocabulary)).collect()
    }

    /// The symbols that it and its finders bind.
    pub fn binds(&self) -> impl Iterator<Item = &String> {
        self.finders.iter().chain([&self.call]).flat_map(Call::binds)
    }

    /// What keeps the names and symbols of `variant`, the attempt with this `number`, apart from those of other attempts.
    pub fn apart(&self, variant: &Call, number: usize, needs_new_names: bool) -> Renaming {
        let tag = letters(number);
        let mut renaming = Renaming::default();
        renaming.symbols.extend(self.binds().map(|symbol| (symbol.clone(), format!("{symbol} {tag}"))));
        let sent = variant.slots();
        for slot in self.call.slots().iter().filter(|slot| self.names.contains(&slot.text())) {
            let new = sent.iter().find(|it| it.place == slot.place).and_then(|it| it.value.as_str());
            let new = match new.filter(|new| !new.is_empty() && *new != slot.text()) {
                Some(new) => new.to_owned(),
                None if needs_new_names => suffixed(&slot.text(), &tag),
                None => continue,
            };
            renaming.texts.entry(slot.text()).or_insert(new);
        }
        renaming
    }
}
