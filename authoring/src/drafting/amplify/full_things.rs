//! Edits of a thing that has a value in every field. A rewrite may reset the fields that an edit does not send.

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::catalog::Catalog;
use super::draft::{Draft, Harvest};
use super::edit::edited;
use super::options::AmplifyError;
use super::packing::title;
use super::set::Set;
use super::subject::Subject;
use super::trial::Trial;
use super::values::other_options;
use super::variations::{Known, covers, operations};
use crate::drafting::trying::call::{Call, Slot};

/// How many sets of fields one edit is sent with.
const MAX_SHAPES: usize = 3;

/// `maker` with the fields that other steps make such a thing with, and on other options. The fullest comes first.
fn fuller(catalog: &Catalog, maker: &Call) -> Vec<Call> {
    let name = maker.operation(&catalog.names);
    let Some(operation) = catalog.operations.iter().find(|it| Some(&it.name) == name.as_ref()) else {
        return Vec::new();
    };
    let subject = Subject::of(catalog, operation);
    let own = maker.slots();
    let is_lacking = |slot: &Slot| slot.symbol().is_none() && own.iter().all(|it| it.name != slot.name);
    let further: Vec<_> = subject
        .call
        .slots()
        .into_iter()
        .filter(Slot::is_in_body)
        .chain(subject.other_fields.clone())
        .filter(is_lacking)
        .collect();
    let with = |is_wanted: &dyn Fn(&&Slot) -> bool| {
        further.iter().filter(is_wanted).fold(maker.clone(), |call, it| call.setting(it, it.value.clone()))
    };
    // A name may have to be unique.
    let (all, nameless) = (with(&|_| true), with(&|it| !catalog.names.contains(&it.text())));
    let options = other_options(catalog, &Subject { call: maker.clone(), ..subject });
    let chosen = options.first().map(|edits| edited(&all, edits.iter()));
    let mut calls: Vec<_> = chosen.into_iter().chain([all, nameless]).filter(|it| it != maker).collect();
    calls.dedup();
    calls
}

/// The request of `subject`, and those of its operation that other tests send with other fields.
fn shapes(catalog: &Catalog, subject: &Subject, own: &[String]) -> Vec<Call> {
    let fields =
        |call: &Call| Vec::from_iter(call.slots().into_iter().filter(Slot::is_in_body).map(|it| it.name));
    let moves = catalog.traces[..catalog.written].iter().flat_map(|trace| &trace.moves);
    let alike = moves.filter(|it| it.is_accepted && it.operation.as_ref() == Some(&subject.name));
    let mut shapes = vec![subject.call.clone()];
    for call in alike.filter_map(|it| catalog.retarget(&it.call, own)) {
        let is_new = shapes.iter().all(|known| fields(known) != fields(&call));
        if is_new && catalog.handles(&call).contains(&own[0]) && shapes.len() < MAX_SHAPES {
            shapes.push(call.having("as", subject.call.actor()));
        }
    }
    // What names a person may take the thing out of its editor's hands.
    shapes.sort_by_key(|call| call.symbols().iter().any(|it| catalog.cast.is_standing(it)));
    shapes
}

/// The scene's edits of one thing, after its set-up has made that with more fields.
pub(super) async fn edits_of_a_full_thing(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    harvest: &mut Harvest,
) -> Result<Option<Draft>, AmplifyError> {
    let (catalog, own) = (set.catalog, set.scene.own(set.catalog));
    let thing_of =
        |subject: &Subject| catalog.innermost_first(&subject.call).into_iter().find(|it| own.contains(it));
    let mut edits = known.to_vec();
    edits.retain(|(it, control)| {
        it.is_write && control.is_contained && control.watcher.is_some() && catalog.is_update(&it.call)
    });
    let Some(thing) = edits.iter().find_map(|(it, _)| thing_of(it)) else { return Ok(None) };
    edits.retain(|(it, _)| thing_of(it).as_ref() == Some(&thing));
    // What a form makes is often bound only by a later read.
    let found = set.scene.setup.iter().position(|call| catalog.made(call).contains(&thing)).unwrap_or(0);
    let is_write = |call: &Call| !call.looks_like_a_read(&catalog.vocabulary);
    let Some(index) = set.scene.setup[..=found].iter().rposition(is_write) else { return Ok(None) };

    let (plain, own, mut draft) = (set.scene.setup[index].clone(), [vec![thing], own.clone()].concat(), None);
    for maker in fuller(catalog, &plain) {
        set.strike().await;
        set.scene.setup[index] = maker;
        if !set.raise(false).await? {
            continue;
        }
        let mut checks = Vec::new();
        for (subject, control) in &edits {
            for call in shapes(catalog, subject, &own) {
                let attempt = Attempt::new(Challenge::State, "of a thing that has more fields", call);
                let mut trial = Trial { set, subject, control: control.clone(), harvest };
                checks.extend(trial.make(&attempt).await.filter(|it| it.has_effect).map(|it| it.check));
            }
        }
        let name = format!("{} of a thing that has more fields", title(&operations(&edits)));
        draft = set.strike().await.then(|| set.draft(name, covers(&edits), checks));
        break;
    }
    set.scene.setup[index] = plain;
    Ok(draft)
}
