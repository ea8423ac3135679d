//! The world and the drafts as a suite's files.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_suite::SuiteError;
use yardstick_suite::spec::{ActorSpec, FileSpec, StepSpec, TestSpec};

use super::draft::{Draft, Spelled};
use super::world::World;
use crate::drafting::emit::first_free;
use crate::drafting::generate::files::{FLOWS_FILE, PROBES_DIR, SEED_FILE};
use crate::drafting::trying::call::Call;

/// The path of the file for `draft`. Reads come before writes, in which order the tests also run.
fn path_of(draft: &Draft) -> String {
    match draft.is_flow() {
        true => FLOWS_FILE.to_owned(),
        false => {
            format!("{PROBES_DIR}/{}-{}.yaml", if draft.is_write { "writes" } else { "reads" }, draft.group)
        }
    }
}

pub(super) fn id_of(draft: &Draft) -> String {
    format!("{}: {}", path_of(draft).trim_end_matches(".yaml"), draft.name)
}

/// Puts `drafts` in the order in which they will run, and gives each a name that no other in its file has. Their copies
/// get new labels, since a first try may have left some behind.
pub(super) fn arrange(drafts: &mut [Draft]) {
    drafts.sort_by_key(|draft| (draft.is_flow(), path_of(draft), !draft.calls.is_empty()));
    let (mut taken, first) = (BTreeSet::new(), drafts.iter().filter(|draft| draft.is_write).count() * 2);
    for (draft, number) in drafts.iter_mut().zip(first..) {
        draft.number = number;
        let (name, path) = (draft.name.replace("${", "{"), path_of(draft));
        draft.name = first_free(&name, ", no. ", |name| taken.insert((path.clone(), name.to_lowercase())));
    }
}

fn specs<'c>(calls: impl IntoIterator<Item = &'c Call>, actor: &str) -> Result<Vec<StepSpec>, SuiteError> {
    let spec = |call: &Call| if call.actor() == actor { call.lacking(&["as"]).spec() } else { call.spec() };
    calls.into_iter().map(spec).collect()
}

fn test(draft: &Draft, world: &World, default: &str) -> Result<TestSpec, SuiteError> {
    let Spelled { steps, cleanup } = draft.spelled(world);
    let actor = steps.iter().map(Call::actor).rfind(|it| !it.is_empty()).unwrap_or(default);
    let mut test = TestSpec::new(&draft.name, specs(&steps, actor)?);
    test.actor = (actor != default).then(|| ActorSpec::named(actor));
    test.finally = specs(cleanup.iter().flat_map(|(_, calls)| calls), actor)?;
    Ok(test)
}

/// The steps that remove the world's things.
pub(super) fn removal_of(world: &World) -> Vec<Call> {
    world.cleanup(&world.things.iter().collect::<Vec<_>>(), None).concat()
}

/// Each file with its path. `default` is the identity of the steps that name none. A seed for an instance that
/// `stays` removes its things afterwards.
pub(super) fn files(
    world: &World,
    drafts: &[Draft],
    default: &str,
    stays: bool,
) -> Result<BTreeMap<String, FileSpec>, SuiteError> {
    let mut files = BTreeMap::<_, FileSpec>::new();
    let snapshot: Vec<_> =
        drafts.iter().filter(|draft| draft.is_in_snapshot).flat_map(|draft| &draft.calls).collect();
    if world.is_seed && !(world.things.is_empty() && snapshot.is_empty()) {
        let finally = if stays { specs(&removal_of(world), default)? } else { Vec::new() };
        let mut seed =
            FileSpec::of_seed(specs(world.things.iter().flat_map(|thing| &thing.calls), default)?, finally);
        seed.snapshot = specs(snapshot, default)?;
        files.insert(SEED_FILE.to_owned(), seed);
    }
    for draft in drafts.iter().filter(|draft| !draft.is_in_snapshot) {
        let file = files.entry(path_of(draft)).or_default();
        if draft.is_flow() { &mut file.flows } else { &mut file.probes }.push(test(draft, world, default)?);
    }
    Ok(files)
}
