//! Playing a scene: each operation's trial, then their variations, and then the tests that hold what came of it.

use super::catalog::Catalog;
use super::control::Control;
use super::draft::Harvest;
use super::full_things::edits_of_a_full_thing;
use super::options::AmplifyError;
use super::packing::{Act, Position, pack, title};
use super::scene::Scene;
use super::sequels;
use super::set::Set;
use super::subject::Subject;
use super::switches::after_switches;
use super::trial::{Sorted, Trial};
use super::variations::{act, by_its_own_maker, operations, too_early, with_marked_setup};
use super::verify::verify;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::words::checksum;

/// The acts for the attempts at `subject` that change something.
fn acts_of(subject: &Subject, sorted: Sorted, catalog: &Catalog) -> Vec<Act> {
    let act = |name: String, position, checks| Act {
        name,
        operations: vec![subject.name.clone()],
        covers: subject.covers.clone(),
        position,
        checks,
    };
    let position =
        if catalog.vocabulary.is_switch_off(&subject.name) { Position::Last } else { Position::Anywhere };
    let mut acts = vec![act(format!("what {} takes", subject.name), position, sorted.chain)];
    let singles = sorted.single.into_iter().chain(sorted.essential).map(|check| (Position::Last, check));
    for (position, check) in singles.chain(sorted.with_messages.map(|check| (Position::Alone, check))) {
        let mut names = check.calls.iter().rev().filter_map(|call| call.0.get("name")?.as_str());
        let name = names.find(|it| !it.contains(" after ")).and_then(|name| name.split_once(": "));
        acts.push(act(name.map_or(&*subject.name, |(_, rest)| rest).to_owned(), position, vec![check]));
    }
    acts
}

/// The tests for `scene`.
pub(super) async fn play(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    scene: &Scene,
    seed: u64,
) -> Result<Harvest, AmplifyError> {
    bench.keep_logins(catalog.cast.standing()).await;
    let (mut set, mut harvest) = (Set::new(bench, catalog, scene.clone()), Harvest::default());
    // What some set-ups make goes away only by being used, as an invitation does.
    let is_tidy = set.raise(false).await? && set.strike().await;
    if is_tidy && !scene.is_for_states {
        set.find_twin().await?;
    }
    let (mut quiet, mut known, mut acts) = (Vec::new(), Vec::new(), Vec::new());
    for subject in scene.subjects.iter().filter(|subject| is_tidy || subject.is_write) {
        let mut trial = Trial { set: &mut set, subject, control: Control::default(), harvest: &mut harvest };
        let mut works = trial.calibrate().await?;
        if !works && trial.set.bench.target.renews() {
            // An attempt at an earlier operation may have ended a session, or changed what no store shows.
            trial.set.strike().await;
            trial.set.bench.is_dirty = true;
            works = trial.calibrate().await?;
        }
        if !works {
            tracing::debug!("{} does not work in its scene", subject.name);
            continue;
        } else if !is_tidy && !trial.control.is_contained {
            continue;
        }
        let mut random = fastrand::Rng::with_seed(seed ^ checksum(&subject.name) as u64);
        let mut sorted = if scene.is_for_states {
            Sorted::default()
        } else {
            trial.run(known.is_empty(), &mut random).await?
        };
        known.push((subject, trial.control));
        quiet.append(&mut sorted.quiet);
        acts.extend(acts_of(subject, sorted, catalog));
    }
    let name = format!("what changes nothing at {}", title(&operations(&known)));
    acts.push(act(&known, name, Position::First, quiet));
    let has_room = acts.iter().all(|act| act.position != Position::Last);
    let mut others = Vec::new();
    if is_tidy {
        acts.extend(after_switches(&mut set, &known, has_room, &mut harvest).await?);
        for (subject, control) in &known {
            acts.extend(sequels::after(&mut set, subject, control).await?);
            let mut trial = Trial { set: &mut set, subject, control: control.clone(), harvest: &mut harvest };
            acts.extend(trial.dependants().await?);
        }
        others.extend(by_its_own_maker(&mut set, &known, &mut harvest).await?);
        others.extend(too_early(&mut set, &known, &mut harvest).await?);
        others.extend(edits_of_a_full_thing(&mut set, &known, &mut harvest).await?);
        others.extend(with_marked_setup(&mut set, &known, &mut harvest).await?);
    }
    set.strike().await;

    set.bench.keep_logins(Vec::new()).await;
    harvest.drafts = pack(&mut set, acts).await?;
    for draft in others {
        harvest.drafts.extend(verify(set.bench, catalog, draft).await?);
    }
    Ok(harvest)
}
