//! A copy of the seed with marked text and more rows.

use std::collections::BTreeMap;

use super::amounts::with_odd_cents;
use super::catalog::{Catalog, Operation, given_names};
use super::draft::{Check, Draft};
use super::marks::{marked, tags};
use super::recipe::Recipe;
use super::renaming::{COPY, Renaming, suffixed};
use super::subject::Subject;
use super::values::on_other_options;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::words::letters;

/// How many operations that add rows to the same tables are repeated under the copies.
const MAX_ALIKE: usize = 2;

/// Which of the things that only tests make are added to the copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Furniture {
    /// All, and things in each state that tests move them to.
    InAllStates,
    All,
    /// Those under a copy, whose own tests leave them to go with their parent.
    Below,
    None,
}

pub(super) struct World<'a, 's> {
    pub bench: &'a mut Bench<'s>,
    pub catalog: &'a Catalog,
    pub setup: Vec<Call>,
    pub cleanup: Vec<Call>,
    /// From the seed's things to their copies.
    pub renaming: Renaming,
    /// From the seed's people to theirs.
    pub people: Renaming,
    /// The copies' symbols and names.
    pub own: Vec<String>,
    /// For each operation that makes a thing, the steps as they were before they got their marks.
    pub makers: BTreeMap<String, Recipe>,
    /// The symbols of the things that are in another state than the seed's.
    pub decoys: Vec<String>,
    /// By the letters of each marked text, the operation and the field that it was sent in.
    pub sources: BTreeMap<String, String>,
}

/// `call` with marked text and odd amounts, but not in a name that paths must spell.
pub(super) fn with_marks(catalog: &Catalog, call: &Call, purpose: &str) -> Vec<Call> {
    let kept: Vec<_> =
        call.slots().into_iter().filter(|slot| catalog.path_names.contains(&slot.text())).collect();
    let restored = |call: Call| kept.iter().fold(call, |call, slot| call.with(slot, slot.value.clone()));
    let mut all: Vec<_> = marked(call, purpose, &catalog.vocabulary).into_iter().map(restored).collect();
    all.insert(0, with_odd_cents(all.first().unwrap_or(call)));
    all.retain(|it| it != call);
    all.dedup();
    all
}

impl<'a, 's> World<'a, 's> {
    /// Makes the copies, and adds `furniture`.
    pub async fn build(bench: &'a mut Bench<'s>, catalog: &'a Catalog, furniture: Furniture) -> Self {
        let (setup, cleanup, renaming, people, own, makers, decoys, sources) = Default::default();
        let mut world =
            World { bench, catalog, setup, cleanup, renaming, people, own, makers, decoys, sources };
        for (index, step) in catalog.seed.iter().enumerate() {
            world.copy(&catalog.recipe(step, catalog.seed[index + 1..].iter())).await;
        }
        if furniture != Furniture::None {
            world.furnish(furniture != Furniture::Below).await;
        }
        world.add_siblings(furniture == Furniture::InAllStates).await;
        world
    }

    /// Whether `operation` adds something that goes when the copies go.
    fn is_furniture(&self, operation: &Operation, takes_all: bool) -> bool {
        let (catalog, moved) = (self.catalog, self.catalog.moved(operation));
        let is_among = |calls: &[Call], name: &Option<String>| {
            calls.iter().any(|it| it.operation(&catalog.names) == *name)
        };
        let trace = &catalog.traces[operation.trace];
        let adds = moved.call.binds().next().is_some() || moved.changes.iter().any(|it| it.column.is_none());
        moved.is_write
            && adds
            && catalog.reason_to_skip(operation).is_none()
            && !catalog.is_delete(&moved.call)
            && !catalog.vocabulary.is_switch_off(&operation.name)
            && !is_among(&catalog.seed, &moved.operation)
            && trace.leftovers.is_subset(&catalog.tolerated([trace]))
            && !catalog.leaves_rare_rows(operation)
            && !catalog.vocabulary.is_sign_in_or_out(&operation.name)
            && (takes_all
                || trace.finally.iter().all(|call| is_among(&self.cleanup, &call.operation(&catalog.names))))
    }

    /// Repeats under the copies what the suite's tests add, with marked text and on each option of its form.
    async fn furnish(&mut self, takes_all: bool) {
        let (catalog, mut counts) = (self.catalog, BTreeMap::<Vec<String>, usize>::new());
        let mut waiting: Vec<_> =
            catalog.operations.iter().filter(|it| self.is_furniture(it, takes_all)).collect();
        // One may need a thing that a later one makes.
        for _ in 0..2 {
            for operation in std::mem::take(&mut waiting) {
                let (subject, changes) = (Subject::of(catalog, operation), &catalog.moved(operation).changes);
                let Some(renaming) = catalog.retargeting(&subject.call, &self.own) else {
                    waiting.push(operation);
                    continue;
                };
                let is_below =
                    catalog.handles(&renaming.apply(&subject.call)).iter().any(|it| self.own.contains(it));
                let tables = changes.iter().filter(|it| it.column.is_none()).map(|it| it.table.clone());
                let count = counts
                    .entry(tables.chain(changes.is_empty().then(|| subject.name.clone())).collect())
                    .or_default();
                let recipe = catalog.recipe(&subject.call, subject.finders.iter());
                let stands_alone = recipe.binds().next().is_some() && self.removal_of(&recipe).is_some();
                let is_wanted =
                    if takes_all { is_below || stands_alone } else { is_below && subject.undo.is_empty() };
                if is_wanted && *count < MAX_ALIKE {
                    *count += usize::from(self.repeat(operation, &subject, renaming).await);
                }
            }
        }
    }

    /// Sends `subject` with `renaming`, and the reads of its test that find what it made. False if the app refuses.
    async fn repeat(&mut self, operation: &Operation, subject: &Subject, mut renaming: Renaming) -> bool {
        let (catalog, tag) = (self.catalog, letters(self.setup.len()));
        let later =
            catalog.traces[operation.trace].moves[operation.index + 1..].iter().take_while(|it| !it.is_write);
        let is_finder =
            |call: &&Call| call.binds().next().is_some() && !call.0.contains_key("received") && !call.waits();
        let finders: Vec<_> = later.map(|it| &it.call).filter(is_finder).collect();
        let bound = finders.iter().flat_map(|call| call.binds()).chain(subject.call.binds());
        renaming.symbols.extend(bound.map(|symbol| (symbol.clone(), format!("{symbol} copy {tag}"))));
        let variants =
            |call: &Call, purpose: &str| [with_marks(catalog, call, purpose), vec![call.clone()]].concat();
        let recipe = catalog.recipe(&subject.call, finders.iter().copied()).renamed(&renaming);
        let (plain, parents) = (renaming.apply(&subject.call), renaming.clone());
        let Some(sent) = self.add(variants(&plain, &subject.name)).await else { return false };
        renaming.learn_texts(&subject.call, &sent);
        self.cleanup.splice(..0, self.removal(&sent).unwrap_or_default());
        self.own.extend(sent.binds().cloned());
        for finder in renaming.apply_all(finders) {
            let is_usable =
                finder.symbols().iter().all(|it| self.own.contains(it) || catalog.is_global(&finder, it));
            let found = self.add(is_usable.then_some(finder)).await;
            let is_its_name = !recipe.finders.is_empty();
            let removal = found.as_ref().filter(|_| is_its_name).and_then(|it| self.removal(it));
            self.cleanup.splice(..0, removal.unwrap_or_default());
            self.own.extend(found.iter().flat_map(Call::binds).cloned());
        }
        let can_be_removed = self.removal(&sent).is_some();
        for (number, other) in
            on_other_options(catalog, subject).iter().filter(|_| can_be_removed).enumerate()
        {
            let mut apart = Renaming { symbols: renaming.symbols.clone(), ..parents.clone() };
            apart
                .symbols
                .extend(other.binds().map(|it| (it.clone(), format!("{it} copy {tag} {}", letters(number)))));
            let sent = self.add(variants(&apart.apply(other), &format!("{} {number}", subject.name))).await;
            self.cleanup.splice(..0, sent.and_then(|sent| self.removal(&sent)).unwrap_or_default());
        }
        self.makers.entry(subject.name.clone()).or_insert(recipe);
        true
    }

    /// A test of `checks` after `copy` and what has been added `since` the set-up and the clean-up had these lengths.
    pub fn on_top_of(&self, copy: &Draft, since: (usize, usize), name: String, checks: Vec<Check>) -> Draft {
        Draft {
            name,
            setup: [copy.setup.clone(), vec![self.setup[since.0..].to_vec()]].concat(),
            checks,
            cleanup: [&self.cleanup[..self.cleanup.len() - since.1], &copy.cleanup].concat(),
            ..copy.clone()
        }
    }

    /// Sends the first of `variants` that the app takes.
    pub async fn add(&mut self, variants: impl IntoIterator<Item = Call>) -> Option<Call> {
        for call in variants {
            // The reply to a step of the set-up is frozen too, and a whole page is much to hold steady.
            let call = if call.binds().next().is_none() { call.lacking(&["follow"]) } else { call };
            let (reply, has_effect) = self.bench.watch(&call).await;
            if reply.is_accepted
                && (has_effect != Some(false) || call.looks_like_a_read(&self.catalog.vocabulary))
            {
                for slot in call.slots() {
                    let source = format!("{:?} {:?}", call.operation(&self.catalog.names), slot.place);
                    self.sources.extend(tags(&slot.text()).map(|tag| (tag.to_owned(), source.clone())));
                }
                self.setup.push(call.clone());
                return Some(call);
            }
        }
        None
    }

    /// What removes the thing that `call` made. One that hangs on a copy goes with that, unless the suite's clean-ups
    /// remove such things one by one. `None` if the suite does not show how.
    fn removal(&self, call: &Call) -> Option<Vec<Call>> {
        let catalog = self.catalog;
        let mut removers: Vec<_> =
            catalog.made(call).iter().filter_map(|it| catalog.remover_for(it, call)).collect();
        if catalog.handles(call).iter().any(|handle| self.own.contains(handle)) {
            removers.retain(|it| catalog.traces.iter().any(|trace| catalog.cleans_up_with(trace, it)));
            return Some(removers);
        }
        (!removers.is_empty() || catalog.is_untidy()).then_some(removers)
    }

    /// The same for the thing that `recipe` makes.
    pub fn removal_of(&self, recipe: &Recipe) -> Option<Vec<Call>> {
        let removals: Vec<_> = recipe.making().filter_map(|call| self.removal(call)).collect();
        (!removals.is_empty()).then(|| removals.concat())
    }

    /// Repeats for the copies the step of the seed with which `recipe` begins.
    async fn copy(&mut self, recipe: &Recipe) {
        let (catalog, original, recipe) = (self.catalog, &recipe.call, recipe.renamed(&self.renaming));
        let (is_write, call) =
            (!original.looks_like_a_read(&catalog.vocabulary), self.renaming.apply(original));
        let is_person = original.binds().any(|symbol| catalog.cast.is_standing(symbol));
        let is_below = catalog.handles(&call).iter().any(|handle| self.own.contains(handle));
        let is_maker = is_write && (is_person || !catalog.made(&call).is_empty());
        let finds_a_copy = call.0.get("bind") != original.0.get("bind");
        let gives_a_token = !call.binds().all(|symbol| catalog.is_seeded(symbol));
        let can_stay = gives_a_token || self.removal_of(&recipe).is_some();
        if !call.is_request() || !(is_below || is_maker || finds_a_copy || gives_a_token) || !can_stay {
            return;
        }
        let mut fresh = Renaming::default();
        fresh.symbols.extend(call.binds().map(|symbol| (symbol.clone(), format!("{symbol} copy"))));
        let names = if is_person {
            &given_names([&call], &catalog.vocabulary) - &catalog.choices
        } else {
            catalog.new_names(&call)
        };
        fresh
            .texts
            .extend(names.iter().filter(|_| !is_below).map(|name| (name.clone(), suffixed(name, COPY))));
        let plain = fresh.apply(&call);
        let purpose = original.binds().next().cloned().unwrap_or_default();
        let with_marks = with_marks(catalog, &plain, &purpose).into_iter().filter(|_| is_write);
        let variants: Vec<_> = with_marks.chain([plain.clone()]).collect();
        // A step that makes nothing, such as one that grants a right, is for both a person and that person's copy.
        let for_copies: Vec<_> =
            variants.iter().map(|it| self.people.apply(it)).filter(|it| !variants.contains(it)).collect();
        let mut sent = self.add(for_copies).await;
        if sent.is_none() || !is_maker {
            sent = self.add(variants).await.or(sent);
        }
        let Some(sent) = sent else { return };
        self.cleanup.splice(..0, self.removal(&sent).unwrap_or_default());
        if is_person {
            return self.people.symbols.extend(fresh.symbols);
        }
        self.renaming.symbols.extend(fresh.symbols);
        self.renaming.learn_texts(original, &sent);
        self.own.extend(catalog.made(&sent));
        if let Some(operation) = call.operation(&catalog.names).filter(|_| is_maker) {
            self.makers.entry(operation).or_insert(recipe);
        }
    }
}
