//! A scene as it stands on a bench: put up, disturbed by attempts, taken down and put up again.

use std::collections::BTreeSet;

use super::callers::{as_identity, as_the_maker};
use super::catalog::Catalog;
use super::draft::{Check, Draft};
use super::options::AmplifyError;
use super::renaming::{Renaming, salted};
use super::scene::Scene;
use super::twin::Twin;
use crate::drafting::trying::bench::{Bench, State};
use crate::drafting::trying::call::{Call, person};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::words::letters;

pub(super) struct Set<'a, 's> {
    pub bench: &'a mut Bench<'s>,
    pub catalog: &'a Catalog,
    pub scene: Scene,
    pub twin: Twin,
    /// The app's state before it was put up, while it stands.
    before: Option<State>,
    /// What removes the things that attempts have made since.
    pub pending: Vec<Call>,
    /// An attempt has changed something since.
    pub is_touched: bool,
    has_twin: bool,
    /// New names for its things, where those of an earlier time are still there.
    disguise: Renaming,
    /// How many attempts were made in it.
    attempts: usize,
    /// How often it has left something behind.
    pub spoiled: usize,
}

impl<'a, 's> Set<'a, 's> {
    pub fn new(bench: &'a mut Bench<'s>, catalog: &'a Catalog, scene: Scene) -> Self {
        let (twin, before, pending, disguise) = Default::default();
        Set {
            bench,
            catalog,
            scene,
            twin,
            before,
            pending,
            is_touched: false,
            has_twin: false,
            disguise,
            attempts: 0,
            spoiled: 0,
        }
    }

    /// A number that no earlier attempt had.
    pub fn number(&mut self) -> usize {
        self.attempts += 1;
        self.attempts
    }

    pub async fn send(&mut self, call: &Call) -> Reply {
        let call = self.disguised(call);
        self.bench.send(&call).await
    }

    /// Sends `call`, and says whether it changed a store. `None` if there is none to see.
    pub async fn watch(&mut self, call: &Call) -> (Reply, Option<bool>) {
        let call = self.disguised(call);
        self.bench.watch(&call).await
    }

    /// The step of its set-up that makes `thing`, or else finds it.
    fn maker_of(&self, thing: &String) -> Option<&Call> {
        self.scene.setup.iter().find(|call| self.catalog.made(call).contains(thing))
    }

    /// The step that removes `thing`, which its set-up has made.
    pub fn removal_of(&self, thing: &String) -> Option<Call> {
        self.catalog.remover_for(thing, self.maker_of(thing)?)
    }

    /// Sends the write `call`, and if that does nothing, the same as whoever has made its thing. Gives the one that
    /// worked, and what sort of reply it got.
    pub async fn get_done(&mut self, call: &Call) -> Option<(Call, String)> {
        let (catalog, things) = (self.catalog, self.catalog.innermost_first(call));
        let maker = things.first().and_then(|thing| self.maker_of(thing));
        let theirs = maker.and_then(|maker| as_the_maker(catalog, call, maker));
        for call in [call.clone()].into_iter().chain(theirs) {
            let (reply, has_effect) = self.watch(&call).await;
            self.is_touched |= has_effect != Some(false);
            if reply.is_accepted && has_effect != Some(false) {
                return Some((call, reply.outcome));
            }
        }
        None
    }

    fn disguised(&mut self, call: &Call) -> Call {
        if self.scene.leftovers.is_empty() {
            return call.clone();
        }
        for name in self.catalog.new_names(call).difference(&self.catalog.seed_names) {
            let new = salted(name, &letters(self.bench.closings));
            self.disguise.texts.entry(name.clone()).or_insert(new);
        }
        self.disguise.apply(call)
    }

    /// Makes sure that it stands as its set-up leaves it. False if the set-up fails.
    pub async fn raise(&mut self, with_twin: bool) -> Result<bool, AmplifyError> {
        if self.is_touched {
            self.strike().await;
        }
        for is_last in [false, true] {
            if self.before.is_some() {
                break;
            }
            self.bench.freshen().await?;
            self.before = Some(self.bench.state().await);
            if !self.send_all(self.scene.setup.clone()).await {
                self.strike().await;
                self.bench.is_dirty |= !is_last;
                continue;
            }
            for grant in std::mem::take(&mut self.scene.grants) {
                if self.send(&grant).await.is_accepted {
                    self.scene.grants.push(grant);
                }
            }
        }
        if self.before.is_some() && with_twin && !self.has_twin {
            self.has_twin = true;
            self.send_all(self.twin.calls.clone()).await;
        }
        Ok(self.before.is_some())
    }

    async fn send_all(&mut self, calls: Vec<Call>) -> bool {
        for call in &calls {
            if self.send(call).await.failed {
                return false;
            }
        }
        true
    }

    /// Takes it down. False if that leaves more behind than the scene's own test does.
    pub async fn strike(&mut self) -> bool {
        let Some(before) = self.before.take() else { return true };
        let twin = self.twin.cleanup.iter().filter(|_| self.has_twin);
        let cleanup =
            self.disguise.apply_all(self.pending.iter().rev().chain(twin).chain(&self.scene.cleanup));
        self.bench.close(&cleanup).await;
        (self.pending, self.is_touched, self.has_twin, self.disguise) = Default::default();
        let has_leaked = self.bench.has_leaked(&before, &self.scene.leftovers).await;
        self.spoiled += usize::from(has_leaked);
        !has_leaked
    }

    /// Sends the twin's clean-up. A removal that is refused goes from then on to the first person who may make it.
    async fn remove_the_twin(&mut self) {
        let catalog = self.catalog;
        for (index, call) in self.twin.cleanup.clone().iter().enumerate() {
            let reply = self.send(call).await;
            let is_refused = !reply.is_accepted && reply.status != 0 && catalog.is_delete(call);
            for other in catalog.other_callers(call).filter(|_| is_refused) {
                let theirs = as_identity(catalog, call, other);
                let (reply, has_effect) = self.watch(&theirs).await;
                if reply.is_accepted && has_effect != Some(false) {
                    self.twin.cleanup[index] = theirs;
                    break;
                }
            }
        }
    }

    /// Finds out who can make a twin that is gone afterwards. People who call none of the operations come first.
    pub async fn find_twin(&mut self) -> Result<(), AmplifyError> {
        let catalog = self.catalog;
        let callers: BTreeSet<_> =
            self.scene.subjects.iter().map(|it| person(it.call.actor()).to_owned()).collect();
        let busy = catalog.people.iter().filter(|name| !catalog.idle_people.contains(name));
        let others = busy.chain(&catalog.idle_people).filter(|name| !callers.contains(*name));
        let makers =
            others.chain(catalog.people.iter().filter(|name| callers.contains(*name) && callers.len() > 1));
        let mut best = Twin::default();
        for maker in makers.map(|name| Some(name.as_str())).chain([None]) {
            self.twin = Twin::plan(catalog, &self.scene, maker);
            let planned = self.twin.calls.len();
            if planned == 0 || !self.raise(false).await? {
                break;
            }
            let mut index = 0;
            while let Some(call) = self.twin.calls.get(index).cloned() {
                if self.send(&call).await.is_accepted {
                    index += 1;
                } else {
                    self.twin.forget(index);
                }
            }
            if index == 0 {
                continue;
            }
            self.remove_the_twin().await;
            if !self.strike().await {
                break;
            } else if index > best.calls.len() {
                best = self.twin.clone();
            }
            if index * 2 > planned {
                break;
            }
        }
        self.twin = best;
        Ok(())
    }

    /// A test of `checks` in this scene, with as much of the set-up as they need.
    pub fn draft(&self, name: String, covers: Vec<String>, checks: Vec<Check>) -> Draft {
        let Scene { group, setup, grants, cleanup, leftovers, .. } = self.scene.clone();
        let needs_twin =
            checks.iter().flat_map(|check| &check.calls).any(|call| self.twin.is_needed_by(call));
        let twin = if needs_twin { self.twin.clone() } else { Twin::default() };
        let makers: BTreeSet<_> = setup.iter().map(|call| person(call.actor())).collect();
        let is_of_others = |call: &Call| {
            let named = call
                .symbols()
                .into_iter()
                .filter_map(|it| self.catalog.cast.named_by(&it).map(str::to_owned));
            named.chain([person(call.actor()).to_owned()]).any(|name| !makers.contains(name.as_str()))
        };
        let needs_grants = checks.iter().flat_map(|check| &check.calls).any(is_of_others);
        let setup =
            vec![[setup.clone(), if needs_grants { grants } else { Vec::new() }].concat(), twin.calls];
        let cleanup = [twin.cleanup, cleanup].concat();
        Draft { name, group, covers, setup, checks, cleanup, leftovers, ..Draft::default() }
    }
}
