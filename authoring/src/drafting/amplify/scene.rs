//! Operations that need the same set-up, and so can be challenged together.

use std::collections::BTreeSet;

use super::cast::ANONYMOUS;
use super::catalog::{Catalog, Operation};
use super::subject::Subject;
use super::trace::Move;
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::Call;

/// The most operations in one scene, and in one that only reads the seed's things.
const MAX_SUBJECTS: usize = 12;
const MAX_READS: usize = 24;

#[derive(Clone, Debug)]
pub(super) struct Scene {
    /// The stem of the name of its file.
    pub group: String,
    pub setup: Vec<Call>,
    /// Steps that give people the rights to its things that they have to the seed's.
    pub grants: Vec<Call>,
    pub cleanup: Vec<Call>,
    pub leftovers: Changes,
    pub subjects: Vec<Subject>,
    /// Its operations are challenged elsewhere, and here only with changes to the state of their things.
    pub is_for_states: bool,
}

impl Scene {
    /// The symbols and names of what its set-up makes, the latest first.
    pub fn own(&self, catalog: &Catalog) -> Vec<String> {
        self.setup.iter().rev().flat_map(|call| catalog.made(call)).collect()
    }

    /// The seed's steps that relate one of its things to a person or a group, for this scene's things.
    fn find_grants(&self, catalog: &Catalog) -> Vec<Call> {
        let own = self.own(catalog);
        let all: Vec<_> =
            self.setup.iter().chain(self.subjects.iter().map(|subject| &subject.call)).collect();
        let grant = |call: &Call| {
            let first = catalog.handles(call).into_iter().next()?;
            let mine = own.iter().rfind(|it| catalog.sort_of(it) == catalog.sort_of(&first))?;
            let is_grantee = |text: &String| {
                let is_person =
                    catalog.cast.is_standing(text) || catalog.vocabulary.is_group(catalog.sort_of(text));
                *text != first && (is_person || catalog.cast.is_person(text))
            };
            let texts = |call: &Call| {
                call.slots().iter().map(|it| it.text()).chain(call.symbols()).collect::<Vec<_>>()
            };
            let grantee = texts(call).into_iter().rfind(is_grantee).filter(|it| it != call.actor())?;
            let operation = call.operation(&catalog.names);
            let is_there = |other: &&Call| {
                other.operation(&catalog.names) == operation && texts(other).contains(&grantee)
            };
            catalog.retarget(call, std::slice::from_ref(mine)).filter(|_| !all.iter().any(is_there))
        };
        let writes = catalog.seed.iter().filter(|call| !call.looks_like_a_read(&catalog.vocabulary));
        writes.filter(|call| catalog.made(call).is_empty()).filter_map(grant).collect()
    }
}

/// The scenes for `operations`.
pub(super) fn scenes<'o>(catalog: &Catalog, operations: impl Iterator<Item = &'o Operation>) -> Vec<Scene> {
    let mut scenes = Vec::<Scene>::new();
    for operation in operations {
        let trace = &catalog.traces[operation.trace];
        let subject = Subject::of(catalog, operation);
        let setup = needed_by(catalog, operation);
        let is_cleanup = |call: &&Call| !subject.undo.contains(call);
        let mut cleanup: Vec<_> = trace.finally.iter().filter(is_cleanup).cloned().collect();
        cleanup.extend(further_cleanup(catalog, &setup, &cleanup));
        // What only reads the seed has nothing to clean up.
        let is_idle = setup.is_empty() && !subject.is_write;
        let (cleanup, leftovers) =
            if is_idle { Default::default() } else { (cleanup, catalog.tolerated([trace])) };
        let is_home = |scene: &&mut Scene| {
            let room = if is_idle && scene.subjects.iter().all(|it| !it.is_write) {
                MAX_READS
            } else {
                MAX_SUBJECTS
            };
            (&scene.group, &scene.cleanup) == (&trace.group(), &cleanup) && scene.subjects.len() < room
        };
        let mut homes = scenes.iter_mut().filter(is_home);
        if let Some((both, scene)) = homes.find_map(|it| Some((joined(catalog, &it.setup, &setup)?, it))) {
            scene.setup = both;
            scene.leftovers.extend(leftovers);
            scene.subjects.push(subject);
        } else {
            let (group, grants, subjects) = (trace.group(), Vec::new(), vec![subject]);
            scenes.push(Scene { group, setup, grants, cleanup, leftovers, subjects, is_for_states: false });
        }
    }
    for scene in &mut scenes {
        scene.grants = scene.find_grants(catalog);
    }
    scenes
}

/// One set-up that serves for both `own` and `other`, if they make the same writes and read the same pages.
fn joined(catalog: &Catalog, own: &[Call], other: &[Call]) -> Option<Vec<Call>> {
    let is_write = |call: &&Call| !call.looks_like_a_read(&catalog.vocabulary);
    let further: Vec<_> = other.iter().filter(|call| !own.contains(call)).cloned().collect();
    let is_bound = |symbol| own.iter().flat_map(Call::binds).any(|bound| bound == symbol);
    let is_alike = own.iter().filter(is_write).eq(other.iter().filter(is_write));
    let is_a_page = |call: &Call| catalog.cast.has_login(call.actor());
    (is_alike && !further.iter().any(is_a_page) && !further.iter().flat_map(Call::binds).any(is_bound))
        .then(|| [own, &further].concat())
}

/// The things that a chain of the `earlier` steps ties to those of `call`.
fn related(catalog: &Catalog, earlier: &[Move], call: &Call) -> BTreeSet<String> {
    let is_way_in = |it: &&Move| it.operation.iter().any(|name| catalog.vocabulary.is_sign_in(name));
    let things =
        |call: &Call| catalog.things(call).into_iter().chain(call.binds().cloned()).collect::<Vec<_>>();
    let steps: Vec<_> = earlier.iter().filter(|it| !is_way_in(it)).map(|it| things(&it.call)).collect();
    let mut related: BTreeSet<_> = catalog.things(call).into_iter().collect();
    let is_tied = |things: &&Vec<String>, related: &BTreeSet<_>| {
        things.iter().any(|it| related.contains(it)) && !things.iter().all(|it| related.contains(it))
    };
    while let Some(things) = steps.iter().find(|things| is_tied(things, &related)) {
        related.extend(things.iter().cloned());
    }
    related
}

/// The steps by which the test of `operation` signs its caller in before that, if no identity's login does.
fn way_in(catalog: &Catalog, operation: &Operation) -> Vec<Call> {
    let (trace, actor) = (&catalog.traces[operation.trace], catalog.moved(operation).call.actor());
    let signs_in = |it: &Move| {
        let is_a_login = it.operation.iter().any(|name| catalog.vocabulary.is_sign_in(name));
        is_a_login && it.is_write && it.is_accepted && it.call.actor() == actor && actor == ANONYMOUS
    };
    let Some(index) = trace.moves[..operation.index].iter().rposition(signs_in) else { return Vec::new() };
    let pages = trace.leading_by(index, |_| false).into_iter().filter(|it| !it.is_write);
    pages.chain([&trace.moves[index]]).map(|it| it.call.clone()).collect()
}

/// The steps before `operation` that it may depend on. A read of the seed's things needs only its caller's session.
fn needed_by(catalog: &Catalog, operation: &Operation) -> Vec<Call> {
    let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
    let handles = catalog.handles(&moved.call);
    let is_seeded = |it: &String| catalog.is_of_the_seed(it);
    let texts: Vec<_> = moved.call.slots().iter().map(|slot| slot.text()).collect();
    let gives_a_name =
        |earlier: &Move| catalog.new_names(&earlier.call).iter().any(|name| texts.contains(name));
    let is_by_name = trace.moves[..operation.index].iter().any(gives_a_name)
        || texts.iter().any(|text| catalog.cast.passing.contains(text));
    if !moved.is_write
        && !is_by_name
        && handles.iter().all(is_seeded)
        && catalog.retarget(&moved.call, &[]).is_some()
    {
        return way_in(catalog, operation);
    }
    let tolerated = catalog.tolerated([trace]);
    let only_litters = |moved: &Move| {
        let stays = |change| trace.leftovers.contains(change) && !tolerated.contains(change);
        !moved.changes.is_empty() && moved.changes.iter().all(stays) && moved.call.binds().next().is_none()
    };
    // A test with no clean-up is often a long session, in which much has nothing to do with the rest.
    let related = related(catalog, &trace.moves[..operation.index], &moved.call);
    let matters = |earlier: &Move| {
        let things = catalog.things(&earlier.call);
        !trace.finally.is_empty() || things.is_empty() || things.iter().any(|it| related.contains(it))
    };
    trace
        .leading_by(operation.index, matters)
        .into_iter()
        .filter(|moved| !only_litters(moved))
        .map(|moved| moved.call.clone())
        .collect()
}

/// What removes the things of `setup` that hang on none of its others, and that `cleanup` does not name. A test that
/// removes such a thing itself has no clean-up for it.
fn further_cleanup(catalog: &Catalog, setup: &[Call], cleanup: &[Call]) -> Vec<Call> {
    let writes = || setup.iter().filter(|call| !call.looks_like_a_read(&catalog.vocabulary));
    let made: Vec<_> = writes().flat_map(|call| catalog.made(call)).collect();
    let named: Vec<_> = cleanup.iter().flat_map(|call| catalog.handles(call)).collect();
    let is_left = |call: &&Call| {
        catalog.handles(call).iter().all(|it| !made.contains(it))
            && catalog.made(call).iter().all(|it| !named.contains(it))
    };
    writes()
        .rev()
        .filter(is_left)
        .filter_map(|call| catalog.made(call).iter().find_map(|it| catalog.remover(it)))
        .collect()
}
