//! More things of each sort beside the copy of the seed: with other names, numbers, dates and options, and in other states.

use std::collections::BTreeSet;

use super::amounts::{is_a_quantity, quantities};
use super::callers::{as_identity, as_the_maker};
use super::edit::{edited, typed_like};
use super::marks::is_free_text;
use super::recipe::Recipe;
use super::renaming::{Renaming, suffixed};
use super::spans::postponed;
use super::subject::Subject;
use super::texts::is_code;
use super::values::other_options;
use super::world::{World, with_marks};
use crate::drafting::trying::call::{Call, Slot};
use crate::drafting::trying::words::letters;

/// The name and number of a row's two siblings, and how many days before its own their dates lie. They are made in this
/// order, so that no order by any of those is the order by id, and numbers sort otherwise as text.
pub(super) const SIBLINGS: [(&str, u32, i64); 2] = [("Zulu", 100, 3), ("alpha", 9, 2)];
/// How the names of the siblings begin that are in another state than the seed's things.
pub(super) const DECOY: &str = "Yankee";
/// The name of the sibling that somebody else makes, and how many people are tried for that.
const ANOTHERS: &str = "Xray";
const MAX_MAKERS: usize = 2;
/// A word that only the longer texts of one sibling have.
pub(super) const RARE_WORD: &str = "quokka";
/// In how many further states things of one sort are left.
const MAX_STATES: usize = 3;
/// How many lists are looked at for a thing in such a state.
const MAX_LISTS: usize = 12;

impl World<'_, '_> {
    /// Makes another thing by `recipe`, under `name`. Gives the recipe as it was sent.
    pub async fn sibling(&mut self, recipe: &Recipe, name: &str) -> Option<Recipe> {
        let (mut renaming, names) = (Renaming::default(), self.catalog.new_names(&recipe.call));
        renaming.symbols.extend(recipe.binds().map(|symbol| (symbol.clone(), format!("{symbol} {name}"))));
        let is_keyed = names.len() > 1;
        let renamed = |old: String| match old.rsplit_once('.') {
            _ if old.contains('@') => (old.clone(), suffixed(&old, &name.replace(' ', ""))),
            Some((_, extension)) if !extension.is_empty() => (old.clone(), format!("{name}.{extension}")),
            _ if is_code(&old) && is_keyed => (old, name.to_uppercase()),
            // A slug may have to be in lower case.
            _ if !old.contains(char::is_uppercase) && is_keyed => (old, name.to_lowercase()),
            _ => (old, name.to_owned()),
        };
        renaming.texts.extend(names.into_iter().map(renamed));
        if renaming.texts.is_empty() {
            let mut slots = recipe.call.slots().into_iter();
            match slots.find(|slot| is_free_text(slot, &self.catalog.vocabulary)) {
                Some(text) => drop(renaming.texts.insert(text.text(), name.to_owned())),
                // Things such as bookings differ only in their dates.
                None if recipe.binds().next().is_some() && postponed(&recipe.call, 1) != recipe.call => {}
                None => return None,
            }
        }
        self.follow(recipe, &renaming).await
    }

    /// `recipe` with `number` for each of its quantities, and with each of its dates so many `days` earlier.
    fn varied(&self, recipe: &Recipe, number: Option<u32>, days: i64) -> Recipe {
        let vary = |call: Call, slot: Slot| {
            let (text, words) = (slot.text(), &self.catalog.vocabulary);
            match number {
                _ if days == SIBLINGS[0].2 && words.is_prose(&slot.name) && is_free_text(&slot, words) => {
                    call.with(&slot, format!("{text} {RARE_WORD}"))
                }
                Some(number) if is_a_quantity(&slot, words) => {
                    call.with(&slot, typed_like(&slot, number.into()))
                }
                _ => call,
            }
        };
        let call = recipe.call.slots().into_iter().filter(Slot::is_in_body).fold(recipe.call.clone(), vary);
        Recipe { call: postponed(&call, -days), ..recipe.clone() }
    }

    /// A [`sibling`](Self::sibling), on days that go by its `number` if no two such things may have the same.
    pub async fn sibling_at_some_time(
        &mut self,
        recipe: &Recipe,
        name: &str,
        number: usize,
    ) -> Option<Recipe> {
        let offset = if name.starts_with(DECOY) { 1 } else { 2 + MAX_STATES + 1 };
        let later = self.varied(recipe, None, -7 * (number + offset) as i64);
        match self.sibling(recipe, name).await {
            None if later.call != recipe.call => self.sibling(&later, name).await,
            made => made,
        }
    }

    /// Makes the sibling with this `number` among those that will be in another state, and gives its handles.
    async fn decoy(&mut self, recipe: &Recipe, number: usize) -> Option<Vec<String>> {
        let name = format!("{DECOY}-{}", letters(number));
        let decoy = self.sibling_at_some_time(recipe, &name, number).await?;
        self.decoys.extend(decoy.binds().next().cloned());
        let made = decoy.binds().cloned().chain(self.catalog.new_names(&decoy.call));
        Some(made.chain(self.catalog.handles(&decoy.call)).collect())
    }

    /// Those of `calls` that can be about the first of `own`, as such.
    pub fn about<'c>(&self, calls: impl IntoIterator<Item = &'c Call>, own: &[String]) -> Vec<Call> {
        let is_about = |call: &Call| own.first().is_some_and(|it| self.catalog.handles(call).contains(it));
        calls.into_iter().filter_map(|call| self.catalog.retarget(call, own)).filter(is_about).collect()
    }

    /// Sends the first of `calls` that works for its own caller or for whoever follows `recipe`.
    pub async fn add_by_anyone(&mut self, calls: Vec<Call>, recipe: &Recipe) -> Option<Call> {
        let further: Vec<_> =
            calls.iter().filter_map(|call| as_the_maker(self.catalog, call, &recipe.call)).collect();
        self.add([calls, further].concat()).await
    }

    /// The reads about no one thing that show `name`, by their place among all such.
    async fn lists_with(&mut self, name: &str) -> BTreeSet<usize> {
        let (catalog, mut lists) = (self.catalog, BTreeSet::new());
        let reads = catalog.reads().map(|(name, call)| self.without_ids(name, &call.bare().unfiltered()));
        let reads: Vec<_> =
            reads.filter(|it| it.symbols().is_empty() && it.method().is_some()).take(MAX_LISTS).collect();
        for (index, read) in reads.iter().enumerate() {
            lists.extend(self.bench.send(read).await.shows(&name.to_lowercase()).then_some(index));
        }
        lists
    }

    /// Leaves one sibling in each state that a test moves such a thing to, and cleans up as that test does. Gives the
    /// first way that brings a thing into a further list, as approving does, with its steps about the thing of `recipe`.
    async fn add_states(&mut self, recipe: &Recipe) -> Vec<Call> {
        let (catalog, mut opening) = (self.catalog, Vec::new());
        let own: Vec<_> = recipe.binds().cloned().chain(catalog.handles(&recipe.call)).collect();
        let usual: Vec<_> = recipe.followers.iter().map(|call| call.operation(&catalog.names)).collect();
        let is_further = |(name, call): &&(String, Call)| {
            !usual.contains(&Some(name.clone())) && !self.about([call], &own).is_empty()
        };
        let ways = catalog.switches.iter().filter(is_further).filter_map(|(name, _)| {
            let test =
                catalog.operations.iter().find(|it| it.name == *name && !catalog.leaves_rare_rows(it))?.trace;
            Some((catalog.way_to(name)?, &catalog.traces[test].finally))
        });
        for (number, (way, finally)) in ways.take(MAX_STATES).collect::<Vec<_>>().into_iter().enumerate() {
            let Some(decoy) = self.decoy(recipe, number + 2).await else { break };
            let name = format!("{DECOY}-{}", letters(number + 2));
            let (before, mut steps) = (self.lists_with(&name).await, Vec::new());
            for step in self.about(way, &decoy) {
                steps.extend(self.add_by_anyone(vec![step], recipe).await);
            }
            let (removal, before_removal): (Vec<_>, Vec<_>) =
                self.about(finally, &decoy).into_iter().partition(|call| catalog.is_delete(call));
            // Whoever has handed a thing over may no longer remove it.
            if !removal.is_empty()
                && steps.iter().flat_map(Call::symbols).any(|it| catalog.cast.is_standing(&it))
            {
                self.cleanup
                    .retain(|call| !catalog.is_delete(call) || !catalog.handles(call).contains(&decoy[0]));
                self.cleanup.splice(..0, removal);
            }
            if opening.is_empty()
                && before_removal.is_empty()
                && !self.lists_with(&name).await.is_subset(&before)
            {
                opening = self.about(&steps, &own);
            }
            self.cleanup.splice(..0, before_removal);
        }
        opening
    }

    async fn add_a_marked_sibling(&mut self, recipe: &Recipe) {
        for call in with_marks(self.catalog, &recipe.call, "sibling") {
            let mut renaming = Renaming::default();
            renaming
                .symbols
                .extend(recipe.binds().map(|symbol| (symbol.clone(), format!("{symbol} marked"))));
            renaming.learn_texts(&recipe.call, &call);
            if self.follow(recipe, &renaming).await.is_some() {
                break;
            }
        }
    }

    /// Has somebody else make a thing by `recipe`, with one less of each quantity, if it goes when its parent does. A
    /// list may have to leave it out, and a mean must be rounded.
    async fn add_anothers_sibling(&mut self, recipe: &Recipe) {
        let (catalog, call) = (self.catalog, &recipe.call);
        if recipe.call.binds().next().is_none() || self.removal_of(recipe) != Some(Vec::new()) {
            return;
        }
        let less = quantities(call, &catalog.vocabulary).fold(call.clone(), |call, slot| {
            let less = slot.text().parse::<u64>().map_or(1, |own| own - 1);
            call.with(&slot, typed_like(&slot, less.into()))
        });
        for other in catalog.other_callers(call).take(MAX_MAKERS) {
            let theirs = Recipe { call: as_identity(catalog, &less, other), ..Recipe::default() };
            if self.sibling_at_some_time(&theirs, ANOTHERS, 0).await.is_some() {
                break;
            }
        }
    }

    /// Makes a thing by `recipe` with `renaming`. Gives the recipe as it was sent.
    async fn follow(&mut self, recipe: &Recipe, renaming: &Renaming) -> Option<Recipe> {
        let (removal, new) = (renaming.apply_all(&self.removal_of(recipe)?), recipe.renamed(renaming));
        self.add([new.call.clone()]).await?;
        for call in new.finders.iter().chain(&new.followers) {
            self.add([call.clone()]).await;
        }
        self.cleanup.splice(..0, removal);
        Some(new)
    }

    /// Gives each sort of thing two siblings, one by somebody else, one that is closed or switched off, and one that
    /// stays as it is made.
    pub async fn add_siblings(&mut self, with_states: bool) {
        let catalog = self.catalog;
        for (operation, mut recipe) in self.makers.clone() {
            let opening = if with_states { self.add_states(&recipe).await } else { Vec::new() };
            if recipe.followers.is_empty() && !opening.is_empty() {
                recipe.followers = opening;
                self.makers.insert(operation.clone(), recipe.clone());
                self.add_a_marked_sibling(&recipe).await;
            }
            let operation = catalog.operations.iter().find(|it| it.name == operation);
            let subject =
                operation.map(|it| Subject { call: recipe.call.clone(), ..Subject::of(catalog, it) });
            let options = subject.map(|it| other_options(catalog, &it)).unwrap_or_default();
            for (index, (name, number, days)) in SIBLINGS.into_iter().enumerate() {
                // An app may refuse so large a number.
                let variants =
                    [Some(number), Some(number / 10 + 1), None].map(|it| self.varied(&recipe, it, days));
                let later = self.varied(&recipe, None, -days);
                let chosen = options.get(index).into_iter().flat_map(|edits| {
                    variants[..2]
                        .iter()
                        .map(|it| Recipe { call: edited(&it.call, edits.iter()), ..it.clone() })
                });
                for variant in chosen.collect::<Vec<_>>().iter().chain(&variants).chain([&later, &recipe]) {
                    if self.sibling(variant, name).await.is_some() {
                        break;
                    }
                }
            }
            self.add_anothers_sibling(&recipe).await;
            let Some(own) = self.decoy(&recipe, 0).await else { continue };
            let switches = catalog.switches.iter().filter(|(name, _)| catalog.vocabulary.is_switch_off(name));
            let switches: Vec<_> =
                switches.filter(|(_, call)| !self.about([call], &own).is_empty()).collect();
            if self
                .add_by_anyone(self.about(switches.iter().map(|(_, call)| call), &own), &recipe)
                .await
                .is_none()
            {
                // Only what has been approved may be cancelled.
                let way =
                    switches.first().and_then(|(name, _)| catalog.writes_up_to(name)).unwrap_or_default();
                for step in self.about(way, &own) {
                    self.add_by_anyone(vec![step], &recipe).await;
                }
            }
            if !recipe.followers.is_empty() {
                self.decoy(&recipe.unfinished(), 1).await;
            }
        }
    }
}
