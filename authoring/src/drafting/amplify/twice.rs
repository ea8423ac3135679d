//! An operation as it is and then once more, among things that it must leave alone.

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::draft::{Check, Expected};
use super::options::AmplifyError;
use super::renaming::{Renaming, TWIN, suffixed};
use super::spans::neighbours;
use super::trial::{Sorted, Trial};
use super::twin::Twin;
use crate::drafting::trying::call::{Call, person};
use crate::drafting::trying::words::letters;

impl Trial<'_, '_, '_> {
    /// Makes a second thing beside the one that the operation changes or removes, if that goes when its parent does.
    async fn add_a_bystander(&mut self) -> Option<Call> {
        let (catalog, subject, tag) = (self.set.catalog, self.subject, letters(self.set.number()));
        let scene = &self.set.scene;
        let is_named = |call: &Call| call.binds().any(|it| catalog.things(&subject.call).contains(it));
        // What a form makes is often bound only by a later read.
        let finder = scene.setup.iter().rposition(is_named)?;
        let maker = scene.setup[..=finder].iter().rfind(|it| !it.looks_like_a_read(&catalog.vocabulary))?;
        let finder = &scene.setup[finder];
        let is_its_maker = maker == finder || maker.binds().next().is_none();
        let is_below = catalog.handles(maker).iter().any(|it| scene.own(catalog).contains(it));
        let is_cleaned =
            scene.cleanup.iter().flat_map(Call::symbols).any(|it| finder.binds().any(|own| *own == it));
        let alters = catalog.is_delete(&subject.call) || catalog.is_update(&subject.call);
        let texts =
            catalog.new_names(maker).into_iter().map(|name| (name.clone(), suffixed(&name, &tag))).collect();
        let call = Renaming { texts, ..Renaming::default() }.apply(&maker.bare());
        (alters && is_its_maker && is_below && !is_cleaned && self.set.send(&call).await.is_accepted).then(
            || {
                self.set.is_touched = true;
                call
            },
        )
    }

    /// What makes the operation somebody else's: about the twin, or about that person if it names no thing.
    fn anothers(&self) -> Option<Renaming> {
        let (catalog, call, twin) = (self.set.catalog, &self.subject.call, &self.set.twin);
        let is_personal = catalog.handles(call).iter().all(|it| catalog.cast.is_standing(it));
        let mut renaming = if is_personal && self.set.scene.setup.iter().all(|it| it.binds().next().is_none())
        {
            let other = catalog.other_callers(call).next()?;
            Twin::plan(catalog, &self.set.scene, Some(person(other))).renaming
        } else {
            twin.is_needed_by(&twin.renaming.apply(call)).then(|| twin.renaming.clone())?
        };
        renaming.symbols.extend(self.subject.binds().map(|it| (it.clone(), format!("{it} {TWIN}"))));
        Some(renaming)
    }

    /// The operation with the same values on another's things, unless it removes those, and a read of its own. `None` if
    /// that is refused.
    async fn do_the_same(&mut self, theirs: &Renaming) -> Option<Check> {
        let (subject, mut check) = (self.subject, Check::default());
        if self.set.catalog.is_delete(&subject.call) {
            return Some(check);
        }
        self.set.is_touched = true;
        check.cleanup = theirs.apply_all(&subject.undo);
        self.set.pending.extend(check.cleanup.iter().rev().cloned());
        for call in theirs.apply_all([&subject.call].into_iter().chain(&subject.finders)) {
            self.set.send(&call).await.is_accepted.then_some(())?;
            check.calls.push(call);
        }
        // Afterwards both have the same values, so only now does a write to both show.
        check.calls.extend(self.control.watcher.clone());
        Some(check)
    }

    /// The operation, which goes on to the page with its message unless the read after it shows that too.
    fn with_its_message(&self) -> Call {
        let (call, control) = (&self.subject.call, &self.control);
        let is_shown = control.watcher.as_ref().is_some_and(|it| it.actor() == call.actor());
        let may_follow =
            self.subject.has_session && control.outcome.starts_with('3') && call.binds().next().is_none();
        if may_follow && !is_shown { call.having("follow", true) } else { call.clone() }
    }

    /// Adds to `both` the operation, and then the same again. Says whether it worked the first time.
    async fn once_and_again(&mut self, both: &mut Check) -> bool {
        let (control, mut has_worked) = (self.control.clone(), false);
        (self.control.needs_new_names, self.control.needs_new_dates) = (false, false);
        both.calls.extend(self.add_a_bystander().await);
        let same = [("once", self.with_its_message()), ("a second time", self.subject.call.clone())];
        let near = neighbours(&self.subject.call).into_iter().filter(|_| control.needs_new_dates);
        for (manner, call) in same.into_iter().chain(near) {
            let Some(tried) = self.make(&Attempt::new(Challenge::State, manner, call)).await else { break };
            let step = both.calls.len();
            let is_unread = !tried.has_effect && !self.is_success(&tried.reply);
            both.calls.extend(
                tried.check.calls.into_iter().chain(self.control.watcher.clone().filter(|_| is_unread)),
            );
            both.cleanup.extend(tried.check.cleanup);
            if both.expected.is_none() {
                has_worked = tried.has_effect && self.is_success(&tried.reply);
                both.expected = tried.check.expected.map(|it| Expected { step: step + it.step, ..it });
                let further = self.control.witnesses.iter().chain(&self.control.tables);
                let unread = further.filter(|it| !both.calls[step..].contains(it));
                both.calls.extend(unread.cloned().collect::<Vec<_>>());
            }
        }
        self.control = control;
        has_worked
    }

    /// The same after somebody else has done it too, and then a read of what that person has. An app that forgets
    /// whose rows it works on refuses the name as taken, or changes both. `None` if the app itself does not take both.
    async fn beside_anothers(&mut self, theirs: Option<Renaming>) -> Result<Option<Check>, AmplifyError> {
        let Some(theirs) = theirs else { return Ok(None) };
        let read = self.control.watcher.as_ref().map(|it| theirs.apply(it));
        let Some(read) = read.filter(|it| Some(it) != self.control.watcher.as_ref()) else { return Ok(None) };
        let needs_twin = self.set.twin.is_needed_by(&theirs.apply(&self.subject.call));
        if !self.set.raise(needs_twin).await? {
            return Ok(None);
        }
        let Some(mut both) = self.do_the_same(&theirs).await else { return Ok(None) };
        let is_sound = self.once_and_again(&mut both).await && self.set.send(&read).await.is_accepted;
        both.calls.push(read);
        if !self.set.strike().await || !is_sound {
            return Ok(None);
        }
        // The attempts that follow it in its test are tried on what it leaves.
        if !self.control.is_single && self.set.raise(needs_twin).await? {
            for call in &both.calls {
                self.set.send(call).await;
            }
            self.set.pending.extend(both.cleanup.iter().rev().cloned());
            self.set.is_touched = true;
        }
        Ok(Some(both))
    }

    /// The operation by the twin's maker on the twin, if that is refused. A role may forbid it even to a thing's owner.
    async fn refused_to_an_owner(&mut self) -> Result<Option<Check>, AmplifyError> {
        let (twin, caller) = (&self.set.twin, self.subject.call.actor());
        let call = twin.renaming.apply(&self.subject.call.bare());
        if call.actor() == caller || !twin.is_needed_by(&call) {
            return Ok(None);
        }
        let attempt =
            Attempt::new(Challenge::Who, format!("as {}, on a thing of their own", call.actor()), call);
        let refused = self.make_afresh(&attempt).await?.filter(|tried| !tried.has_effect);
        Ok(refused.map(|tried| tried.check))
    }

    /// The operation, and then the same again: a duplicate, a second closing, or the removal of what is gone.
    pub async fn twice(&mut self, sorted: &mut Sorted) -> Result<(), AmplifyError> {
        if !self.subject.is_write {
            return Ok(());
        }
        let theirs = self.anothers();
        let mut beside = self.beside_anothers(theirs.clone()).await?;
        if beside.is_none()
            && let Some(refusal) = self.refused_to_an_owner().await?
        {
            sorted.quiet.push(refusal);
            beside =
                self.beside_anothers(theirs.map(|it| Renaming { actors: Default::default(), ..it })).await?;
        }
        let both = match beside {
            Some(both) => both,
            None if self.set.raise(false).await? => {
                let mut both = Check::default();
                self.once_and_again(&mut both).await;
                both
            }
            None => return Ok(()),
        };
        if self.control.is_single { &mut sorted.single } else { &mut sorted.chain }.insert(0, both);
        Ok(())
    }
}
