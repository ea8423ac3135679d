//! What the suite's other operations do to a thing once an operation has moved it on, drawn on it, or given somebody a
//! right to it.

use yardstick_inventory::Challenge;

use super::amounts::quantities;
use super::callers::as_identity;
use super::catalog::Catalog;
use super::control::Control;
use super::draft::{Check, Expected, named};
use super::edit::typed_like;
use super::options::AmplifyError;
use super::packing::{Act, Position};
use super::set::Set;
use super::subject::Subject;
use crate::drafting::trying::call::{Call, person};

/// How many requests follow one operation, and how many places among them are kept for removals.
const MAX_SEQUELS: usize = 8;
const MAX_REMOVALS: usize = 2;

/// A request of another operation, with that operation's name and what else sets it apart.
struct Sequel<'c> {
    name: &'c str,
    manner: String,
    call: Call,
}

/// The writes of the suite about the first of `handles`, with those for their own. Removals come last.
fn others<'c>(catalog: &'c Catalog, subject: &Subject, handles: &[String]) -> Vec<Sequel<'c>> {
    let thing = handles.first();
    let operations = catalog.operations.iter().filter(|it| it.name != subject.name);
    let writes = operations.filter(|it| catalog.moved(it).is_write && catalog.reason_to_skip(it).is_none());
    let mut sequels: Vec<_> = writes
        .filter_map(|it| Some((&it.name, catalog.retarget(&catalog.moved(it).call.bare(), handles)?)))
        .filter(|(_, call)| catalog.handles(call).iter().any(|it| Some(it) == thing))
        .map(|(name, call)| Sequel { name, manner: String::new(), call })
        .collect();
    // An edit leaves the state as it is, and what follows it can still be refused for the same reason.
    sequels.sort_by_key(|it| {
        (catalog.is_delete(&it.call), !catalog.is_update(&it.call), it.call.new_state().is_some())
    });
    let removals = sequels.iter().filter(|it| catalog.is_delete(&it.call)).count().min(MAX_REMOVALS);
    let room = MAX_SEQUELS - removals;
    let mut count = 0..;
    sequels.retain(|it| catalog.is_delete(&it.call) || count.next() < Some(room));
    sequels
}

/// The same after a `subject` that has drawn on the thing: its edits with too little of each quantity.
fn shrinkings<'c>(catalog: &'c Catalog, subject: &Subject, handles: &[String]) -> Vec<Sequel<'c>> {
    let edits = others(catalog, subject, handles);
    let shrunk = edits.iter().filter(|it| catalog.is_update(&it.call)).flat_map(|edit| {
        quantities(&edit.call, &catalog.vocabulary).map(|slot| Sequel {
            name: edit.name,
            manner: format!("with {} at 1 ", slot.title()),
            call: edit.call.with(&slot, typed_like(&slot, 1.into())),
        })
    });
    shrunk.collect()
}

/// The same by the person to whom `subject` has given a right. `None` if it names nobody else.
fn by_the_grantee<'c>(
    catalog: &'c Catalog,
    subject: &Subject,
    handles: &[String],
) -> Option<Vec<Sequel<'c>>> {
    let (cast, symbols) = (&catalog.cast, subject.call.symbols());
    let mut people = symbols.iter().filter(|it| cast.is_standing(it)).filter_map(|it| cast.named_by(it));
    let grantee = people.rfind(|it| *it != person(subject.call.actor()))?;
    let theirs = |Sequel { name, call, .. }| {
        let identity = cast.counterpart(call.actor(), grantee)?;
        Some(Sequel { name, manner: format!("as {identity} "), call: as_identity(catalog, &call, identity) })
    };
    let is_grave = |it: &Sequel| catalog.is_delete(&it.call) || catalog.is_update(&it.call);
    Some(others(catalog, subject, handles).into_iter().filter(is_grave).filter_map(theirs).collect())
}

/// `subject`, and then the other operations on its thing. `None` unless one of those is now refused.
pub(super) async fn after(
    set: &mut Set<'_, '_>,
    subject: &Subject,
    control: &Control,
) -> Result<Option<Act>, AmplifyError> {
    let (catalog, own) = (set.catalog, set.scene.own(set.catalog));
    let named_by_it = catalog.innermost_first(&subject.call);
    let is_about_its_own = named_by_it.first().is_some_and(|it| own.contains(it));
    let handles = [named_by_it, own].concat();
    let is_an_edit = catalog.is_delete(&subject.call) || catalog.is_update(&subject.call);
    let sequels = match subject.moves_on {
        _ if !subject.is_write || !control.is_contained || !is_about_its_own || is_an_edit => Vec::new(),
        true => others(catalog, subject, &handles),
        false if quantities(&subject.call, &catalog.vocabulary).next().is_some() => {
            shrinkings(catalog, subject, &handles)
        }
        false => by_the_grantee(catalog, subject, &handles).unwrap_or_default(),
    };
    if sequels.is_empty() || !set.raise(false).await? {
        return Ok(None);
    }
    let mut first = Check::of([subject.call.bare()]);
    let outcome = set.send(&first.calls[0]).await.outcome;
    first.expected = Some(Expected { step: 0, outcome, is_accepted: true, has_effect: false });
    let (mut checks, mut is_telling) = (vec![first], false);
    set.is_touched = true;
    for Sequel { name, manner, call } in sequels.into_iter().take(MAX_SEQUELS) {
        let call = named(&call, Challenge::State, name, &format!("{manner}after {}", subject.name));
        let (reply, has_effect) = set.watch(&call).await;
        if reply.failed || reply.is_crash() {
            continue;
        }
        let has_worked = reply.is_accepted && has_effect != Some(false);
        let is_the_end = has_worked && catalog.is_delete(&call);
        is_telling |= !reply.is_accepted || (!has_worked && reply.outcome != catalog.outcome_of(name));
        // What is refused may be told only on the next page.
        checks.push(Check::of([call].into_iter().chain(control.watcher.clone().filter(|_| !is_the_end))));
        if is_the_end {
            break;
        }
    }
    let act = Act {
        name: format!("what may follow {}", subject.name),
        operations: vec![subject.name.clone()],
        covers: subject.covers.clone(),
        position: Position::Last,
        checks,
    };
    Ok((set.strike().await && is_telling).then_some(act))
}
