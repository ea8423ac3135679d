//! A thing that refers to others: made after one of those is switched off, and read after one is changed or removed.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::catalog::Catalog;
use super::draft::{Check, Expected, named};
use super::options::AmplifyError;
use super::packing::{Act, Position};
use super::subject::Subject;
use super::trial::{Trial, Tried};
use super::values::flags;
use crate::drafting::trying::call::Call;

/// How many of the things that one operation names are taken in turn, and how many edits and flags of each.
const MAX_REFERENTS: usize = 3;
const MAX_EDITS: usize = 2;

/// The suite's edits of things like `thing`, each as its operation and as a request about `thing`.
fn edits_of(catalog: &Catalog, thing: &String, own: &[String]) -> Vec<(Subject, Call)> {
    let own = [std::slice::from_ref(thing), own].concat();
    let edits = catalog.operations.iter().filter_map(|operation| {
        let moved = catalog.moved(operation);
        let is_an_edit = moved.is_write && catalog.is_update(&moved.call) && moved.call.body_key().is_some();
        let call = catalog.retarget(&moved.call.bare(), &own).filter(|_| is_an_edit)?;
        let is_about_it = catalog.innermost_first(&call).first() == Some(thing);
        (is_about_it && catalog.reason_to_skip(operation).is_none())
            .then(|| (Subject::of(catalog, operation), call))
    });
    edits.take(MAX_EDITS).collect()
}

impl Trial<'_, '_, '_> {
    /// The things of the set-up that the operation names, one of each sort.
    fn referents(&self) -> Vec<String> {
        let (catalog, own, mut sorts) =
            (self.set.catalog, self.set.scene.own(self.set.catalog), BTreeSet::new());
        let mut things = catalog.innermost_first(&self.subject.call);
        // A parent's own parent is a referent of that parent.
        let makers = || self.set.scene.setup.iter();
        let is_made = |thing: &String, call: &Call| catalog.made(call).contains(thing);
        let further: BTreeSet<_> = makers()
            .filter(|call| things.iter().any(|thing| is_made(thing, call)))
            .filter(|call| !call.looks_like_a_read(&catalog.vocabulary))
            .flat_map(|call| catalog.handles(call))
            .collect();
        things.retain(|it| {
            own.contains(it) && !further.contains(it) && sorts.insert(catalog.sort_of(it).to_owned())
        });
        things.truncate(MAX_REFERENTS);
        things
    }

    fn act(&self, name: String, checks: Vec<Check>) -> Act {
        let (operations, covers) = (vec![self.subject.name.clone()], self.subject.covers.clone());
        Act { name, operations, covers, position: Position::Last, checks }
    }

    /// The operation after a flag of `thing` was set the other way, if it is refused then.
    async fn after_a_flag(&mut self, thing: &String) -> Result<Option<Act>, AmplifyError> {
        let (catalog, own) = (self.set.catalog, self.set.scene.own(self.set.catalog));
        for (edit, call) in edits_of(catalog, thing, &own) {
            for flag in flags(catalog, &edit).into_iter().take(MAX_EDITS) {
                if !self.set.raise(false).await? {
                    return Ok(None);
                }
                let Some((first, outcome)) = self.set.get_done(&flag.made_to(&call)).await else {
                    continue;
                };
                let manner = format!("after {} with {} the other way", edit.name, flag.slot.title());
                let attempt = Attempt::new(Challenge::State, &manner, self.subject.call.clone());
                if let Some(Tried { mut check, has_effect: false, .. }) = self.make(&attempt).await {
                    check.calls.insert(0, first);
                    check.calls.extend(self.control.watcher.clone());
                    check.expected = Some(Expected { step: 0, outcome, is_accepted: true, has_effect: true });
                    let act = self.act(format!("{} {manner}", self.subject.name), vec![check]);
                    return Ok(self.set.strike().await.then_some(act));
                }
            }
        }
        Ok(None)
    }

    /// The operation, and then the edits and the removal of each of `things`, each with a look at what it made.
    async fn before_changes(&mut self, things: &[String]) -> Result<Option<Act>, AmplifyError> {
        let (catalog, subject, own) = (self.set.catalog, self.subject, self.set.scene.own(self.set.catalog));
        if things.is_empty() || !self.set.raise(false).await? {
            return Ok(None);
        }
        let attempt = Attempt::new(Challenge::State, "before its things change", subject.call.clone());
        let Some(Tried { check, has_effect: true, .. }) = self.make(&attempt).await else { return Ok(None) };
        let look =
            check.calls.last().filter(|call| call.looks_like_a_read(&catalog.vocabulary)).map(Call::bare);
        let (manner, mut checks) = (format!("after {}", subject.name), vec![check]);
        let mut keep = |call: &Call| {
            let name = call.operation(&catalog.names).unwrap_or_default();
            checks.push(Check::of(
                [named(call, Challenge::State, &name, &manner)].into_iter().chain(look.clone()),
            ));
        };
        for (_, edit) in things.iter().flat_map(|thing| edits_of(catalog, thing, &own).into_iter().take(1)) {
            self.set.get_done(&edit).await.into_iter().for_each(|(edit, _)| keep(&edit));
        }
        for thing in things {
            let is_its = |call: &&Call| {
                catalog.is_delete(call) && catalog.innermost_first(call).first() == Some(thing)
            };
            let cleanup = self.set.scene.cleanup.iter().find(is_its).map(Call::bare);
            let Some(removal) = cleanup.or_else(|| self.set.removal_of(thing)) else { continue };
            let (reply, has_effect) = self.set.watch(&removal).await;
            if !reply.failed && !reply.is_crash() {
                keep(&removal);
            }
            if has_effect.unwrap_or(reply.is_accepted) {
                break;
            }
        }
        let act = (checks.len() > 1).then(|| self.act(format!("what becomes of {}", subject.name), checks));
        Ok(if self.set.strike().await { act } else { None })
    }

    /// The operation, the end of what it made, and the same again, where it is refused while the first is there.
    async fn after_its_end(&mut self) -> Result<Option<Act>, AmplifyError> {
        let (catalog, subject, control) = (self.set.catalog, self.subject, self.control.clone());
        if !(control.needs_new_names || control.needs_new_dates || control.is_single) {
            return Ok(None);
        }
        let (made, own): (Vec<_>, _) = (subject.binds().cloned().collect(), self.set.scene.own(catalog));
        let about = |call: &Call, made: &[String]| {
            let call = catalog.retarget(call, &[made, &own].concat())?;
            catalog.handles(&call).iter().any(|it| made.contains(it)).then_some(call)
        };
        let endings = catalog.switches.iter().filter(|(name, call)| catalog.is_ending(name, call));
        let ending = endings
            .filter(|(_, call)| about(call, &made).is_some())
            .min_by_key(|it| catalog.is_delete(&it.1));
        let Some((name, ending)) = ending else { return Ok(None) };
        if !self.set.raise(false).await? {
            return Ok(None);
        }
        (self.control.needs_new_names, self.control.needs_new_dates) = (false, false);
        let mut checks = Vec::new();
        for manner in [format!("before {name}"), format!("again after {name}")] {
            let Some(tried) = self.make(&Attempt::new(Challenge::State, manner, subject.call.clone())).await
            else {
                break;
            };
            let mut check = tried.check;
            let bound: Vec<_> = check.calls.iter().flat_map(Call::binds).cloned().collect();
            if let Some(ending) = about(ending, &bound).filter(|_| checks.is_empty()) {
                let Some((ending, _)) = self.set.get_done(&ending).await else { break };
                check.calls.push(ending);
            }
            checks.push(check);
        }
        self.control = control;
        let act =
            (checks.len() == 2).then(|| self.act(format!("{} again after {name}", subject.name), checks));
        Ok(if self.set.strike().await { act } else { None })
    }

    /// The acts about what the operation makes and the things that this depends on.
    pub async fn dependants(&mut self) -> Result<Vec<Act>, AmplifyError> {
        let (catalog, subject, mut acts) = (self.set.catalog, self.subject, Vec::new());
        let alters = subject.moves_on || catalog.is_delete(&subject.call) || catalog.is_update(&subject.call);
        let things = self.referents();
        if !subject.is_write || alters || !self.control.is_contained {
            return Ok(acts);
        }
        acts.extend(self.after_its_end().await?);
        for thing in &things {
            acts.extend(self.after_a_flag(thing).await?);
        }
        acts.extend(self.before_changes(&things).await?);
        Ok(acts)
    }
}
