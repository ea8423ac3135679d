//! The operations of a scene after the state of its things has changed.

use yardstick_inventory::Challenge;

use super::access::Attempt;
use super::callers::as_identity;
use super::catalog::Catalog;
use super::draft::{Check, Expected, Harvest};
use super::options::AmplifyError;
use super::packing::{Act, Position, title};
use super::set::Set;
use super::trial::Trial;
use super::variations::{Known, act, operations};
use crate::drafting::trying::call::Call;

/// How many endings, such as closing a thing or taking a right away, are tried under a scene, and how many are kept.
const MAX_ENDINGS: usize = 8;
const MAX_AFTERMATHS: usize = 2;
/// How many other changes of state are tried, and the most steps that may lead to one.
const MAX_TRANSITIONS: usize = 4;
const MAX_STEPS: usize = 3;

/// An operation that changes a thing's state, as the last of the steps that it takes to get there.
struct Switch<'c> {
    name: &'c str,
    steps: Vec<Call>,
}

impl Catalog {
    /// Whether `switch`, the operation `name`, closes or removes a thing, or takes away a right to it.
    pub fn is_ending(&self, name: &str, switch: &Call) -> bool {
        self.is_delete(switch) || self.vocabulary.is_switch_off(name)
    }

    /// The writes of its test up to the operation `name`, if that moves a thing on, as submitting or approving does.
    pub fn way_to(&self, name: &str) -> Option<Vec<&Call>> {
        let operation = self.operations.iter().find(|it| it.name == name && self.moved(it).is_write)?;
        let (_, switch) = self.switches.iter().find(|(known, _)| known == name)?;
        let changes = &self.moved(operation).changes;
        (!self.is_ending(name, switch)
            && (changes.is_empty() || changes.iter().any(|it| it.column.is_some())))
        .then(|| self.writes_up_to(name))?
    }

    /// The writes of its test up to the write `name`.
    pub fn writes_up_to(&self, name: &str) -> Option<Vec<&Call>> {
        let operation = self.operations.iter().find(|it| it.name == name && self.moved(it).is_write)?;
        let moves = self.traces[operation.trace].moves[..=operation.index].iter();
        Some(moves.filter(|it| it.is_write && it.is_accepted).map(|it| &it.call).collect())
    }
}

/// Whether a thing is gone after `call`. Every operation then fails alike, which says least.
fn is_removal(catalog: &Catalog, call: &Call) -> bool {
    catalog.is_delete(call) && catalog.handles(call).len() == call.symbols().len()
}

/// `call` about one of `own`. A parent that its path names may be the seed's.
fn about(catalog: &Catalog, call: &Call, own: &[String]) -> Option<Call> {
    let is_own = |call: &Call| {
        let is_own = |handle: &String| own.contains(handle);
        catalog.things(call).iter().all(is_own) && catalog.handles(call).iter().any(is_own)
    };
    catalog.retarget(call, own).filter(is_own)
}

/// What closes or removes one of `own`, or takes away a right to it. Removals come last.
fn endings<'c>(catalog: &'c Catalog, own: &[String]) -> Vec<Switch<'c>> {
    let all = catalog.switches.iter().filter(|(name, call)| catalog.is_ending(name, call));
    let mut all: Vec<_> = all.filter_map(|(name, call)| Some((name, about(catalog, call, own)?))).collect();
    all.sort_by_key(|(_, call)| (is_removal(catalog, call), call.method().is_some()));
    all.into_iter().map(|(name, call)| Switch { name, steps: vec![call] }).collect()
}

/// What moves one of the `used` things on, with the steps of its test that `setup` lacks.
fn transitions<'c>(catalog: &'c Catalog, setup: &[Call], used: &[String], own: &[String]) -> Vec<Switch<'c>> {
    let done: Vec<_> = setup.iter().map(|call| call.operation(&catalog.names)).collect();
    let switch = |(name, call): &'c (String, Call)| {
        let (last, way) = (about(catalog, call, used)?, catalog.way_to(name)?);
        let is_lacking = |call: &&&Call| {
            !catalog.handles(call).is_empty() && !done.contains(&call.operation(&catalog.names))
        };
        let before = way[..way.len() - 1].iter().filter(is_lacking).filter_map(|it| about(catalog, it, own));
        let steps: Vec<_> = before.chain([last]).collect();
        // Opening what was closed only leads back to the start.
        let mut names = steps.iter().filter_map(|call| call.operation(&catalog.names));
        let is_a_round =
            names.any(|it| catalog.vocabulary.is_switch_off(&it) || catalog.vocabulary.is_delete(&it));
        (steps.len() <= MAX_STEPS && !is_a_round && !done.contains(&Some(name.clone())))
            .then_some(Switch { name, steps })
    };
    let mut all: Vec<_> = catalog.switches.iter().filter_map(switch).collect();
    // The further on a thing is, the less may be done to it.
    all.sort_by_key(|switch| std::cmp::Reverse(switch.steps.len()));
    all.truncate(MAX_TRANSITIONS);
    all
}

/// Throws `switch`, and gives the operations that are refused after it. `None` if there are none.
async fn aftermath(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    switch: &Switch<'_>,
    harvest: &mut Harvest,
) -> Result<Option<Act>, AmplifyError> {
    let (catalog, name, mut first) = (set.catalog, switch.name, Check::default());
    if !set.raise(false).await? {
        return Ok(None);
    }
    for call in &switch.steps {
        let Some((call, outcome)) = set.get_done(call).await else { return Ok(None) };
        first.expected =
            Some(Expected { step: first.calls.len(), outcome, is_accepted: true, has_effect: true });
        first.calls.push(call);
    }
    let loser =
        switch.steps.last().into_iter().flat_map(Call::symbols).find(|it| catalog.cast.is_standing(it));
    let loser = loser.as_deref().and_then(|symbol| catalog.cast.named_by(symbol));
    let mut subjects: Vec<_> =
        known.iter().filter(|(it, control)| control.is_contained && it.name != name).collect();
    subjects.sort_by_key(|(subject, _)| catalog.is_delete(&subject.call));
    let mut checks = vec![first];
    for (subject, control) in subjects {
        let identity = loser.and_then(|loser| catalog.cast.counterpart(subject.call.actor(), loser));
        let call = identity.map_or(subject.call.clone(), |it| as_identity(catalog, &subject.call, it));
        let manner = format!("{}after {name}", identity.map_or(String::new(), |it| format!("as {it} ")));
        let mut trial = Trial { set, subject, control: control.clone(), harvest };
        match trial.make(&Attempt::new(Challenge::State, manner, call)).await {
            // What is refused from here on may be refused for the thing that is gone.
            Some(tried) if tried.has_effect && catalog.is_delete(&subject.call) => break,
            Some(tried) if tried.has_effect => {}
            Some(tried) if tried.reply.outcome != control.outcome || !tried.reply.is_accepted => {
                checks.push(tried.check);
            }
            // A form's refusal may lead to the same page as its success.
            Some(tried) if subject.has_session && !subject.changed.is_empty() => checks.push(tried.check),
            _ => {}
        }
    }
    if !set.strike().await || checks.len() == 1 {
        return Ok(None);
    }
    let watcher = known.iter().find_map(|(_, control)| control.watcher.clone());
    checks.extend(watcher.map(|watcher| Check::of([watcher])));
    Ok(Some(act(known, format!("{} after {name}", title(&operations(known))), Position::Last, checks)))
}

/// The operations after one of their things was closed, removed or moved on, or after their caller lost a right to it.
/// A removal says little more than an unknown id does, so it is tried only where a test `has_room` for it at its end.
pub(super) async fn after_switches(
    set: &mut Set<'_, '_>,
    known: &Known<'_>,
    has_room: bool,
    harvest: &mut Harvest,
) -> Result<Vec<Act>, AmplifyError> {
    let (catalog, own, mut acts) = (set.catalog, set.scene.own(set.catalog), Vec::new());
    let used = known.iter().flat_map(|(subject, _)| catalog.handles(&subject.call));
    let used: Vec<_> = used.filter(|it| own.contains(it)).collect();
    let own = [used.clone(), own].concat();
    let is_another = |switch: &Switch| known.len() > 1 || known.iter().all(|it| it.0.name != switch.name);
    for switch in endings(catalog, &own).into_iter().filter(is_another).take(MAX_ENDINGS) {
        let removes = switch.steps.iter().any(|call| is_removal(catalog, call));
        if acts.len() == MAX_AFTERMATHS || (removes && !(has_room && acts.is_empty())) {
            break;
        }
        acts.extend(aftermath(set, known, &switch, harvest).await?);
    }
    let writes: Vec<_> =
        known.iter().filter(|(it, control)| it.is_write && control.is_contained).cloned().collect();
    for switch in transitions(catalog, &set.scene.setup, &used, &own) {
        if writes.iter().any(|(subject, _)| subject.name != switch.name) {
            acts.extend(aftermath(set, &writes, &switch, harvest).await?);
        }
    }
    Ok(acts)
}
