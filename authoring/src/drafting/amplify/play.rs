//! Playing a scene: each operation's trial, and then all of them after something has changed under them.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use super::access::{Attempt, as_identity};
use super::bench::Bench;
use super::call::Call;
use super::catalog::Catalog;
use super::draft::{Check, Concern, Harvest, named};
use super::marks::{is_unescaped, marked, shows_a_mark};
use super::options::AmplifyError;
use super::renaming::checksum;
use super::scene::Scene;
use super::set::Set;
use super::subject::Subject;
use super::trial::{Control, Trial};

/// How many changes, such as closing a thing or taking a right away, are tried under a scene, and how many are kept.
const MAX_SWITCHES: usize = 8;
const MAX_AFTERMATHS: usize = 2;

type Known<'k> = [(&'k Subject, Control)];

fn covers(known: &Known) -> Vec<String> {
    let all: BTreeSet<_> = known.iter().flat_map(|(subject, _)| &subject.covers).collect();
    all.into_iter().cloned().collect()
}

/// What a test of several operations is called.
fn title(known: &Known) -> String {
    let first = known.first().map_or("", |(subject, _)| &subject.name);
    if known.len() > 1 { format!("{first} and {} more", known.len() - 1) } else { first.to_owned() }
}

/// The tests for `scene`.
pub(super) async fn play(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    scene: &Scene,
    seed: u64,
) -> Result<Harvest, AmplifyError> {
    let (mut set, mut harvest) = (Set::new(bench, catalog, scene.clone()), Harvest::default());
    set.find_twin().await?;
    let (mut quiet, mut known) = (Vec::new(), Vec::new());
    for subject in &scene.subjects {
        let mut trial = Trial { set: &mut set, subject, control: Control::default(), harvest: &mut harvest };
        if !trial.calibrate().await? {
            tracing::debug!("{} does not work in its scene", subject.name);
            continue;
        }
        let mut random = fastrand::Rng::with_seed(seed ^ checksum(&subject.name) as u64);
        let sorted = trial.run(known.is_empty(), &mut random).await?;
        known.push((subject, trial.control));
        quiet.extend(sorted.quiet);
        let test = |name, checks| set.draft(name, subject.covers.clone(), checks);
        harvest.drafts.push(test(format!("what {} takes", subject.name), sorted.chain));
        for check in sorted.single {
            let name = check
                .calls
                .iter()
                .rev()
                .filter_map(|call| call.0.get("name")?.as_str())
                .find(|it| !it.contains(" after "));
            let name = name
                .and_then(|name| name.split_once(": "))
                .map_or(&*subject.name, |(_, rest)| rest)
                .to_owned();
            harvest.drafts.push(test(name, vec![check]));
        }
    }
    harvest
        .drafts
        .insert(0, set.draft(format!("what changes nothing at {}", title(&known)), covers(&known), quiet));
    after_switches(&mut set, &known, &mut harvest).await?;
    with_marked_setup(&mut set, &known, &mut harvest).await?;
    set.strike().await;
    Ok(harvest)
}

/// The operations after one of their things was closed or removed, or after their caller lost a right to it.
async fn after_switches(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<(), AmplifyError> {
    let (catalog, own) = (set.catalog, set.scene.own(set.catalog));
    let used =
        known.iter().flat_map(|(subject, _)| catalog.handles(&subject.call)).filter(|it| own.contains(it));
    let own: Vec<_> = used.chain(own.iter().cloned()).collect();
    let is_own = |call: &Call| catalog.handles(call).iter().all(|it| own.contains(it));
    let switches = catalog
        .switches
        .iter()
        .filter(|(name, call)| catalog.is_delete(call) || catalog.vocabulary.is_switch_off(name))
        .filter_map(|(name, call)| Some((name, catalog.retarget(call, &own).filter(is_own)?)));
    let mut switches: Vec<_> =
        switches.filter(|(name, _)| known.len() > 1 || known.iter().all(|it| it.0.name != **name)).collect();
    // Once a thing is gone every operation fails alike, which says least.
    let is_removal =
        |call: &Call| catalog.is_delete(call) && catalog.handles(call).len() == call.symbols().len();
    switches.sort_by_key(|(_, call)| (is_removal(call), call.method().is_some()));
    // A page that is read after its thing is gone says what one with an unknown id says.
    switches.retain(|(_, call)| !is_removal(call) || known.iter().any(|(subject, _)| subject.is_write));
    let mut kept = 0;
    for (name, switch) in switches.into_iter().take(MAX_SWITCHES) {
        if kept == MAX_AFTERMATHS || (kept > 0 && is_removal(&switch)) || !set.raise(false).await? {
            break;
        }
        let before = set.bench.stored_state().await;
        set.is_touched = true;
        if !set.send(&switch).await.is_accepted
            || (set.bench.sees_stores() && set.bench.stored_state().await == before)
        {
            set.is_touched = !set.bench.sees_stores();
            continue;
        }
        let loser = switch.symbols().into_iter().find(|it| catalog.cast.is_standing(it));
        let loser = loser.as_deref().and_then(|symbol| catalog.cast.named_by(symbol));
        let mut checks = vec![Check::of([switch.clone()])];
        for (subject, control) in
            known.iter().filter(|(subject, control)| control.is_contained && subject.name != *name)
        {
            let identity = loser.and_then(|loser| catalog.cast.counterpart(subject.call.actor(), loser));
            let call = identity
                .map_or(subject.call.clone(), |identity| as_identity(catalog, &subject.call, identity));
            let manner = format!("{}after {name}", identity.map_or(String::new(), |it| format!("as {it} ")));
            let mut trial = Trial { set, subject, control: control.clone(), harvest };
            let tried = trial.make(&Attempt::new(Challenge::State, manner, call)).await;
            let differs = tried.filter(|it| {
                !it.has_effect && (it.reply.outcome != control.outcome || !it.reply.is_accepted)
            });
            checks.extend(differs.map(|tried| tried.check));
        }
        if set.strike().await && checks.len() > 1 {
            let watcher = known.iter().find_map(|(_, control)| control.watcher.clone());
            checks.extend(watcher.map(|watcher| Check::of([watcher])));
            harvest.drafts.push(set.draft(format!("{} after {name}", title(known)), covers(known), checks));
            kept += 1;
        }
    }
    Ok(())
}

/// The scene's pages, when its set-up has sent marked text.
async fn with_marked_setup(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<(), AmplifyError> {
    let (catalog, plain) = (set.catalog, set.scene.setup.clone());
    let reads: Vec<_> =
        known.iter().map(|(it, _)| *it).filter(|it| !it.is_write && it.call.method().is_some()).collect();
    if reads.is_empty() || plain.is_empty() {
        return Ok(());
    }
    set.strike().await;
    let grants = std::mem::take(&mut set.scene.grants);
    set.scene.setup.clear();
    set.raise(false).await?;
    set.is_touched = true;
    let (mut setup, mut renaming) = (Vec::new(), super::renaming::Renaming::default());
    for call in &plain {
        let call = renaming.apply(call);
        let is_write = !call.looks_like_a_read(&catalog.vocabulary);
        let variants = marked(&call, "set-up", &catalog.vocabulary).into_iter().filter(|_| is_write);
        for variant in variants.chain([call.clone()]) {
            let before = set.bench.stored_state().await;
            let is_taken = set.send(&variant).await.is_accepted
                && (!set.bench.sees_stores() || set.bench.stored_state().await != before);
            if is_taken || variant == call {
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
    if set.strike().await {
        harvest.drafts.push(set.draft(format!("marked text at {}", title(known)), covers(known), checks));
    }
    (set.scene.setup, set.scene.grants, set.scene.cleanup) = (plain, grants, old_cleanup);
    Ok(())
}
