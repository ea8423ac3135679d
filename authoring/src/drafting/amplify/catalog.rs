//! What the suite's traces say about the app as a whole.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use yardstick_golden::value::text_of;
use yardstick_vocabulary::Vocabulary;

use super::cast::Cast;
use super::renaming::{COPY, TWIN, suffixed};
use super::texts::{is_code, is_marked, is_words};
use super::trace::{Move, Sight, Trace};
use crate::drafting::generate::is_generated;
use crate::drafting::risk;
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::{Call, Place, Slot, kind, person};
use crate::drafting::trying::token_pages::TokenPages;

/// The most forms with different fields that are challenged at one operation.
const MAX_FORMS: usize = 5;

/// An operation, and the best place in the suite where it succeeds.
#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub name: String,
    pub trace: usize,
    pub index: usize,
}

#[derive(Debug)]
pub(super) struct Catalog {
    pub vocabulary: Vocabulary,
    pub cast: Cast,
    /// The seed's steps, as plain requests where those are known.
    pub seed: Vec<Call>,
    /// The symbols that the seed binds for every test.
    seeded: BTreeSet<String>,
    /// The texts by which a path may name a thing.
    pub names: BTreeSet<String>,
    /// Those of them that the seed gives.
    pub seed_names: BTreeSet<String>,
    /// For each of them, the operation and the field that first give it.
    pub name_givers: BTreeMap<String, String>,
    /// Those that do stand in a path, and those of their copies and twins.
    pub path_names: BTreeSet<String>,
    /// The codes that look like names, and are choices.
    pub choices: BTreeSet<String>,
    pub token_pages: TokenPages,
    /// Rows that the suite's clean-ups leave, as a soft delete does, are harmless as long as no read shows them.
    pub has_lookouts: bool,
    /// The tables to which the seed adds rows, and their columns.
    pub seeded_tables: Changes,
    pub traces: Vec<Trace>,
    /// How many of the traces, from the first, are of tests. The others are of what pages offer.
    pub written: usize,
    pub operations: Vec<Operation>,
    /// The writes among them that are about the seed's things, where they succeed on copies of those.
    pub on_copies: Vec<Operation>,
    /// By the sort of a thing, a step that deletes such a thing and needs nothing else.
    pub removers: BTreeMap<String, Call>,
    /// Writes that send ids and nothing else, such as one that closes a task.
    pub switches: Vec<(String, Call)>,
    /// The people, the one who is seen to do most first.
    pub people: Vec<String>,
    /// Those of them whom no test shows at work, the one who is let into the fewest pages first.
    pub idle_people: Vec<String>,
    /// The attempts by strangers that the app keeps count of, and so may lock the suite out for: whether the caller
    /// whom they stand in for has a login, and their manner.
    pub counted: BTreeSet<(bool, String)>,
    /// A write to the seed's things, or to the whole app, would be seen, and a fresh instance can then be had. A run
    /// that starts from only some tests makes none that they do not.
    pub may_spoil: bool,
    /// By store and table, the steps that read the tables which the suite reads too, and in which no test leaves anything.
    pub tables: BTreeMap<(String, String), Call>,
}

/// The texts in `calls` that name what those make.
pub(super) fn given_names<'c>(
    calls: impl IntoIterator<Item = &'c Call>,
    vocabulary: &Vocabulary,
) -> BTreeSet<String> {
    calls.into_iter().flat_map(|call| naming_slots(call, vocabulary)).map(|slot| slot.text()).collect()
}

/// The fields in which `call` names what it makes.
fn naming_slots(call: &Call, vocabulary: &Vocabulary) -> Vec<Slot> {
    let slots = if call.looks_like_a_read(vocabulary) { Vec::new() } else { call.slots() };
    // A tag `v1` that is made under `/api/v1` cannot be told from that in any path.
    let mut route: Vec<_> =
        slots.iter().filter(|it| matches!(it.place, Place::Segment(_))).map(Slot::text).collect();
    route.pop();
    let is_name = |slot: &Slot| {
        let text = slot.text();
        let is_named = vocabulary.is_naming(&slot.name) || vocabulary.is_email(&slot.name) || is_code(&text);
        let is_a_path = text.contains(['\\', '/']) && !is_marked(&text);
        let is_named = is_named && !is_a_path && !vocabulary.is_choice(&slot.name);
        slot.is_in_body()
            && slot.is_literal()
            && text.contains(char::is_alphabetic)
            && !route.contains(&text)
            && (is_named || is_words(slot))
    };
    slots.into_iter().filter(is_name).collect()
}

impl Catalog {
    /// What can be known of a suite with this `seed` and these `steps` before any of them has run.
    pub fn new(vocabulary: Vocabulary, cast: Cast, seed: Vec<Call>, steps: &[Call]) -> Self {
        let all = || seed.iter().chain(steps);
        let (seed_names, mut names) = (given_names(&seed, &vocabulary), given_names(all(), &vocabulary));
        let mut name_givers = BTreeMap::new();
        for call in all() {
            let operation = call.operation(&names).unwrap_or_default();
            for slot in naming_slots(call, &vocabulary) {
                name_givers.entry(slot.text()).or_insert_with(|| format!("{operation} {}", slot.name));
            }
        }
        let segments = all().flat_map(Call::slots).filter(|slot| matches!(slot.place, Place::Segment(_)));
        let mut path_names: BTreeSet<_> =
            segments.map(|slot| slot.text()).filter(|it| names.contains(it)).collect();
        for (name, label) in path_names.clone().iter().flat_map(|name| [(name, COPY), (name, TWIN)]) {
            let giver = name_givers.get(name).cloned().unwrap_or_default();
            name_givers.entry(suffixed(name, label)).or_insert(giver);
            path_names.insert(suffixed(name, label));
        }
        names.extend(path_names.iter().cloned());
        let (traces, written, operations, removers, switches, people, counted, tables) = Default::default();
        Catalog {
            vocabulary,
            cast,
            seeded: seed.iter().flat_map(Call::binds).cloned().collect(),
            seed,
            on_copies: Vec::new(),
            names,
            seed_names,
            name_givers,
            path_names,
            choices: BTreeSet::new(),
            token_pages: TokenPages::default(),
            has_lookouts: false,
            seeded_tables: Changes::new(),
            traces,
            written,
            operations,
            removers,
            switches,
            people,
            counted,
            idle_people: Vec::new(),
            may_spoil: false,
            tables,
        }
    }

    /// Takes `plain` for the seed's steps. What it knows of the suite's `steps` stays.
    pub fn set_seed(&mut self, plain: Vec<Call>, steps: &[Call]) {
        let Catalog { seed, names, seed_names, name_givers, path_names, .. } =
            Catalog::new(self.vocabulary.clone(), Cast::default(), plain, steps);
        (self.seed, self.names, self.seed_names) = (seed, names, seed_names);
        (self.name_givers, self.path_names) = (name_givers, path_names);
    }

    /// From now on, takes none of `choices` for a name.
    pub fn set_choices(&mut self, choices: BTreeSet<String>) {
        self.names.retain(|name| !choices.contains(name));
        self.seed_names.retain(|name| !choices.contains(name));
        self.choices = choices;
    }

    /// Why `operation` is not challenged, if it is not.
    pub fn reason_to_skip(&self, operation: &Operation) -> Option<&'static str> {
        let moved = self.moved(operation);
        let is_own = |handle: &String| !self.is_of_the_seed(handle);
        let is_global = !self.handles(&moved.call).iter().any(is_own) && moved.call.binds().next().is_none();
        if moved.is_write && self.vocabulary.is_sign_in(&operation.name) {
            return Some("wrong attempts could lock the suite out");
        }
        self.risk_of(&moved.call, &operation.name, !moved.is_write, is_global)
    }

    /// As [`risk`](Self::risk), but an import of a file that `call` uploads has no host to contact.
    pub fn risk_of(&self, call: &Call, name: &str, is_read: bool, is_global: bool) -> Option<&'static str> {
        let words = &self.vocabulary;
        let is_address = |slot: &Slot| words.is_url(&slot.name) || words.is_host(&slot.name);
        if call.uploads() && !call.slots().iter().any(is_address) {
            let local: Vec<_> =
                yardstick_vocabulary::words(name).into_iter().filter(|it| !words.is_outbound(it)).collect();
            return self.risk(&local.join(" "), is_read, is_global);
        }
        self.risk(name, is_read, is_global)
    }

    pub fn is_chosen(&self, name: &str) -> bool {
        self.operations
            .iter()
            .any(|operation| operation.name == name && self.reason_to_skip(operation).is_none())
    }

    /// What sort of reply the operation `name` gets in its test.
    pub fn outcome_of(&self, name: &str) -> &str {
        self.operations.iter().find(|it| it.name == name).map_or("", |it| &self.moved(it).outcome)
    }

    /// The name under which requests send the id of this kind of thing.
    pub fn id_field(&self, wanted: &str) -> String {
        let slots = self.operations.iter().flat_map(|operation| self.moved(operation).call.slots());
        let mut named = slots.filter(|slot| {
            !matches!(slot.place, Place::Segment(_))
                && self.vocabulary.subject(&slot.name).is_some_and(|it| self.vocabulary.means(&it, wanted))
        });
        named
            .find(|slot| slot.symbol().is_some_and(|it| kind(it) == wanted))
            .map_or_else(|| format!("{wanted}_id"), |slot| slot.name)
    }

    pub fn moved(&self, operation: &Operation) -> &Move {
        &self.traces[operation.trace].moves[operation.index]
    }

    pub fn is_delete(&self, call: &Call) -> bool {
        call.operation(&self.names).is_some_and(|name| self.vocabulary.is_delete(&name))
            && !call.looks_like_a_read(&self.vocabulary)
    }

    pub fn is_update(&self, call: &Call) -> bool {
        let words = yardstick_vocabulary::words(&call.operation(&self.names).unwrap_or_default());
        let has_values = call.slots().iter().any(|it| it.is_in_body() && it.is_literal() && !it.is_routing());
        let replaces = has_values && words.first().is_some_and(|it| ["put", "patch"].contains(&it.as_str()));
        replaces || words.iter().any(|it| self.vocabulary.is_update(it))
    }

    /// Why the operation with this name is left alone, if it is.
    pub fn risk(&self, operation: &str, is_read: bool, is_global: bool) -> Option<&'static str> {
        risk::reason(&self.vocabulary, operation, is_read, is_global)
    }

    /// The symbols of `call` that stand for things: not for people of the seed, nor for CSRF tokens.
    pub fn things(&self, call: &Call) -> Vec<String> {
        let is_thing =
            |symbol: &String| !self.cast.is_standing(symbol) && !self.vocabulary.is_csrf(kind(symbol));
        call.symbols().into_iter().filter(is_thing).collect()
    }

    /// The identities by which the other people would send `call`, the one who is seen to do most first.
    pub fn other_callers<'c>(&'c self, call: &'c Call) -> impl DoubleEndedIterator<Item = &'c str> {
        let all = self.people.iter().filter_map(|name| self.cast.counterpart(call.actor(), name));
        all.filter(|it| *it != call.actor())
    }

    pub fn is_seeded(&self, symbol: &str) -> bool {
        self.seeded.contains(symbol)
    }

    /// Works out all that follows from the traces.
    pub fn learn(&mut self) {
        let mut best = BTreeMap::<&str, Vec<(_, BTreeSet<String>, Operation)>>::new();
        let mut deeds = BTreeMap::<&str, BTreeSet<&str>>::new();
        for (number, trace) in self.traces.iter().enumerate() {
            for (index, moved) in trace.moves.iter().enumerate().filter(|(_, it)| it.is_accepted) {
                let Some(name) = moved.operation.as_deref() else { continue };
                deeds.entry(person(moved.call.actor())).or_default().insert(name);
                let things = self.things(&moved.call);
                let is_shared = things.is_empty() || things.iter().any(|symbol| self.is_seeded(symbol));
                // A link that looked like a read has changed one of the seed's things.
                if number >= self.written && is_shared && trace.is_litter(moved) && !self.may_spoil {
                    continue;
                }
                // A write should change something of its own, and the more fields it has the more can be tried.
                let is_below_the_seed =
                    self.handles(&moved.call).iter().any(|it| self.seed_names.contains(it));
                let merit = (moved.changes.is_empty(), is_shared, is_below_the_seed);
                let merit = Some(merit).filter(|_| moved.is_write).unwrap_or_default();
                let fields = if moved.is_write { moved.call.slots().len() } else { things.len() };
                let leading = trace.leading_to(index);
                let follows_litter = leading.iter().any(|it| trace.is_litter(it));
                // A person's set-up tends to have the people and rights that matter to the operation.
                let is_generated = is_generated(&trace.test);
                let rank = (merit, follows_litter, is_generated, usize::MAX - fields, leading.len());
                let (sent, forms) = (self.form_fields(moved), best.entry(name).or_default());
                let is_alike =
                    |other: &BTreeSet<_>| sent.intersection(other).count() * 2 >= sent.len().min(other.len());
                let (at, count) = (forms.iter().position(|(_, other, _)| is_alike(other)), forms.len());
                let new = (rank, sent, Operation { name: name.to_owned(), trace: number, index });
                match at {
                    Some(at) if rank < forms[at].0 => forms[at] = new,
                    None if count < MAX_FORMS => forms.push(new),
                    _ => {}
                }
            }
        }
        let mut operations: Vec<_> = best.into_values().flatten().map(|(.., operation)| operation).collect();
        operations.sort_by_key(|operation| (operation.trace, operation.index));
        let is_standing = |name: &&str| self.cast.is_person(name) && !self.cast.passing.contains(*name);
        let everyone = self.cast.identities().map(person).filter(is_standing).collect::<BTreeSet<_>>();
        let mut people: Vec<_> = everyone.into_iter().map(str::to_owned).collect();
        let merit =
            |name: &str| (self.cast.symbol_of(name).is_some(), deeds.get(name).map_or(0, BTreeSet::len));
        people.sort_by_key(|name| std::cmp::Reverse(merit(name)));
        self.idle_people = people.iter().filter(|name| merit(name).1 == 0).cloned().collect();
        (self.operations, self.people) = (operations, people);
        self.learn_switches();
    }

    /// The names of the fields that `moved` submits. One address may take several forms, as for pages of settings.
    fn form_fields(&self, moved: &Move) -> BTreeSet<String> {
        let is_field = |slot: &Slot| slot.is_under("form") && slot.symbol().is_none() && moved.is_write;
        moved.call.slots().into_iter().filter(is_field).map(|slot| slot.name).collect()
    }

    fn learn_switches(&mut self) {
        let (mut removers, mut switches) = (BTreeMap::new(), Vec::new());
        let writes =
            self.operations.iter().map(|it| self.moved(it)).filter(|it| it.is_write).map(|it| &it.call);
        for call in self.traces.iter().flat_map(|trace| &trace.finally).chain(writes) {
            let Some(name) = call.operation(&self.names) else { continue };
            let is_fixed = |slot: &Slot| matches!(slot.place, Place::Segment(_));
            let state = call.new_state();
            let is_plain = |slot: &Slot| {
                slot.symbol().is_some() || slot.is_routing() || is_fixed(slot) || state.as_ref() == Some(slot)
            };
            let needs_a_page = call
                .symbols()
                .iter()
                .any(|it| self.vocabulary.is_csrf(kind(it)) && self.cast.token(call.actor()) != Some(it));
            let is_usable = !needs_a_page && !self.cast.passing.contains(person(call.actor()));
            let is_new = switches.iter().all(|(known, _)| *known != name) && call.binds().next().is_none();
            if !is_usable
                || !is_new
                || !call.slots().iter().all(is_plain)
                || self.risk(&name, false, false).is_some()
            {
                continue;
            }
            let (things, people) =
                (self.handles(call), call.symbols().iter().any(|it| self.cast.is_standing(it)));
            if let ([only], false, true) = (things.as_slice(), people, self.is_delete(call)) {
                removers.entry(self.sort_of(only).to_owned()).or_insert_with(|| call.bare());
            }
            switches.extend((!things.is_empty()).then(|| (name, call.bare())));
        }
        (self.removers, self.switches) = (removers, switches);
    }

    /// The reads among the operations.
    pub fn reads(&self) -> impl Iterator<Item = (&str, &Call)> {
        let reads = self.operations.iter().filter(|it| !self.moved(it).is_write);
        let reads = reads.filter(|it| !self.vocabulary.is_sign_out(&it.name));
        reads.map(|it| (it.name.as_str(), &self.moved(it).call))
    }

    /// The objects at the top of the replies, each with the reply that it is in.
    pub fn objects(&self) -> impl Iterator<Item = (&Sight, &Map<String, Value>)> {
        let sights = self.traces.iter().flat_map(|trace| &trace.moves).filter_map(|it| it.sight.as_deref());
        sights.flat_map(|sight| sight.objects().map(move |object| (sight, object)))
    }

    /// The texts that the suite sends in fields with this `name`, and then those that the app shows there.
    pub fn words_under(&self, name: &str) -> Vec<String> {
        let moves = self.traces.iter().flat_map(|trace| &trace.moves).filter(|it| it.is_accepted);
        let slots = self.seed.iter().chain(moves.map(|it| &it.call)).flat_map(Call::slots);
        let sent =
            slots.filter(|it| it.name == name && !matches!(it.place, Place::Segment(_))).map(|it| it.text());
        let shown = self.objects().filter_map(|(_, row)| Some(row.get(name)?.as_str()?.to_owned()));
        let mut seen = BTreeSet::new();
        sent.chain(shown).filter(|it| seen.insert(it.clone())).collect()
    }

    /// The objects in replies that have a thing of this kind as their id.
    pub fn rows_of(&self, wanted: &str) -> Vec<&Map<String, Value>> {
        let is_wanted = |(sight, row): &(&Sight, &Map<String, Value>)| {
            let id = row.get("id").and_then(text_of);
            sight
                .known
                .symbols
                .iter()
                .any(|(symbol, value)| kind(symbol) == wanted && id.as_deref() == Some(value))
        };
        self.objects().filter(is_wanted).map(|(_, row)| row).collect()
    }
}
