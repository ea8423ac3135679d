//! The operations of a scene in other circumstances: too early, on their own caller's work, and among marked text.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::callers::as_identity;
use super::control::Control;
use super::draft::{Check, Concern, Draft, Harvest, named};
use super::marks::{is_unescaped, marked, shows_a_mark};
use super::options::AmplifyError;
use super::packing::{Act, Position, title};
use super::renaming::Renaming;
use super::set::Set;
use super::subject::Subject;
use super::trial::Trial;
use crate::drafting::trying::call::{Call, person};

/// The operations of a scene that work in it.
pub(super) type Known<'k> = [(&'k Subject, Control)];

pub(super) fn covers(known: &Known) -> Vec<String> {
    let all: BTreeSet<_> = known.iter().flat_map(|(subject, _)| &subject.covers).collect();
    all.into_iter().cloned().collect()
}

pub(super) fn operations(known: &Known) -> Vec<String> {
    known.iter().map(|(subject, _)| subject.name.clone()).collect()
}

/// An act about all of `known`.
pub(super) fn act(known: &Known, name: String, position: Position, checks: Vec<Check>) -> Act {
    Act { name, operations: operations(known), covers: covers(known), position, checks }
}

/// The operations that fare otherwise before the last write of their set-up whose things they do not name.
pub(super) async fn too_early(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<Option<Draft>, AmplifyError> {
    let (catalog, whole) = (set.catalog, set.scene.setup.clone());
    let needs = |call: &Call, maker: &Call| {
        [call.symbols(), catalog.handles(call)].concat().iter().any(|it| catalog.made(maker).contains(it))
    };
    let is_optional = |index: &usize| {
        let call = &whole[*index];
        let is_idle = known.iter().all(|(subject, _)| !needs(&subject.call, call));
        let may_tell = |(subject, _): &(&Subject, Control)| match catalog.way_to(&subject.name) {
            Some(_) => !needs(&subject.call, call),
            None => is_idle && (!subject.is_write || catalog.made(call).is_empty()),
        };
        !call.looks_like_a_read(&catalog.vocabulary)
            && !call.operation(&catalog.names).is_some_and(|name| catalog.vocabulary.is_sign_in(&name))
            && !whole[index + 1..].iter().any(|later| needs(later, call))
            && known.iter().any(may_tell)
    };
    let Some(index) = (0..whole.len()).rfind(is_optional) else { return Ok(None) };
    set.strike().await;
    let skipped = set.scene.setup.remove(index).operation(&catalog.names).unwrap_or_default();
    let (grants, mut checks) = (std::mem::take(&mut set.scene.grants), Vec::new());
    for (subject, control) in
        known.iter().filter(|(it, control)| control.is_contained && !needs(&it.call, &whole[index]))
    {
        if !set.raise(false).await? {
            break;
        }
        let attempt = Attempt::new(Challenge::State, format!("before {skipped}"), subject.call.clone());
        let mut trial = Trial { set, subject, control: control.clone(), harvest };
        let Some(mut tried) = trial.make(&attempt).await.filter(|it| !it.has_effect) else { continue };
        if subject.is_write || tried.reply.gist() != control.gist {
            tried.check.calls.extend(control.watcher.clone());
            checks.push(tried.check);
        }
    }
    let name = format!("{} before {skipped}", title(&operations(known)));
    let draft = set.strike().await.then(|| set.draft(name, covers(known), checks));
    (set.scene.setup, set.scene.grants) = (whole, grants);
    Ok(draft)
}

/// The first write of the scene that somebody does to another's work, such as approving it, if it is refused to one
/// who has done that work too.
pub(super) async fn by_its_own_maker(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<Option<Draft>, AmplifyError> {
    let (catalog, shared) = (set.catalog, set.scene.setup.clone());
    let found =
        known.iter().filter(|(it, control)| it.is_write && control.is_contained).find_map(|(it, control)| {
            let thing = catalog.things(&it.call).pop()?;
            let maker = shared.iter().position(|call| call.binds().any(|bound| *bound == thing))?;
            let caller = catalog.cast.counterpart(shared[maker].actor(), person(it.call.actor()))?;
            (caller != shared[maker].actor()).then_some((it, control, maker, caller))
        });
    let Some((subject, control, maker, caller)) = found else { return Ok(None) };
    set.strike().await;
    for call in set.scene.setup[maker..].iter_mut().filter(|call| call.actor() == shared[maker].actor()) {
        *call = as_identity(catalog, call, caller);
    }
    let (manner, mut checks) = (format!("as {caller}, who has made it"), Vec::new());
    if set.raise(false).await? {
        let mut trial = Trial { set, subject, control: control.clone(), harvest };
        let tried = trial.make(&Attempt::new(Challenge::Who, &manner, subject.call.clone())).await;
        checks.extend(tried.filter(|tried| !tried.has_effect).map(|tried| tried.check));
    }
    let name = format!("{} {manner}", subject.name);
    let draft = set.strike().await.then(|| set.draft(name, subject.covers.clone(), checks));
    set.scene.setup = shared;
    Ok(draft)
}

/// The scene's pages, when its set-up has sent marked text.
pub(super) async fn with_marked_setup(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<Option<Draft>, AmplifyError> {
    let (catalog, plain) = (set.catalog, set.scene.setup.clone());
    let reads: Vec<_> =
        known.iter().map(|(it, _)| *it).filter(|it| !it.is_write && it.call.method().is_some()).collect();
    if reads.is_empty() || plain.is_empty() {
        return Ok(None);
    }
    set.strike().await;
    let grants = std::mem::take(&mut set.scene.grants);
    set.scene.setup.clear();
    set.raise(false).await?;
    set.is_touched = true;
    let (mut setup, mut renaming) = (Vec::new(), Renaming::default());
    for call in &plain {
        let call = renaming.apply(call);
        let is_write = !call.looks_like_a_read(&catalog.vocabulary);
        let variants = marked(&call, "set-up", &catalog.vocabulary).into_iter().filter(|_| is_write);
        for variant in variants.chain([call.clone()]) {
            let (reply, has_effect) = set.watch(&variant).await;
            if (reply.is_accepted && has_effect != Some(false)) || variant == call {
                renaming.learn_texts(&call, &variant);
                setup.push(variant);
                break;
            }
        }
    }
    let mut checks = Vec::new();
    for subject in reads {
        let call = renaming.apply(&subject.call);
        let reply = set.send(&call).await;
        if is_unescaped(&reply) {
            harvest.note(Concern::Unescaped, &subject.name, "with marked text in its set-up");
        }
        if reply.is_accepted && shows_a_mark(&reply) {
            checks.push(Check::of([named(
                &call,
                Challenge::Text,
                &subject.name,
                "with marked text in its set-up",
            )]));
        }
    }
    let cleanup = renaming.apply_all(&set.scene.cleanup);
    let (old_cleanup, _) =
        (std::mem::replace(&mut set.scene.cleanup, cleanup), std::mem::replace(&mut set.scene.setup, setup));
    let name = format!("marked text at {}", title(&operations(known)));
    let draft = set.strike().await.then(|| set.draft(name, covers(known), checks));
    (set.scene.setup, set.scene.grants, set.scene.cleanup) = (plain, grants, old_cleanup);
    Ok(draft)
}
