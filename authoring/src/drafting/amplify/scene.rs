//! Operations that need the same set-up, and so can be challenged together.

use super::bench::Changes;
use super::call::Call;
use super::catalog::{Catalog, Operation};
use super::subject::Subject;
use super::trace::Move;

/// The most operations in one scene.
const MAX_SUBJECTS: usize = 12;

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
            (&scene.group, &scene.setup, &scene.cleanup) == (&trace.group(), &setup, &cleanup)
                && scene.subjects.len() < MAX_SUBJECTS
        };
        if let Some(scene) = scenes.iter_mut().find(is_home) {
            scene.leftovers.extend(leftovers);
            scene.subjects.push(subject);
        } else {
            let (group, grants, subjects) = (trace.group(), Vec::new(), vec![subject]);
            scenes.push(Scene { group, setup, grants, cleanup, leftovers, subjects });
        }
    }
    for scene in &mut scenes {
        scene.grants = scene.find_grants(catalog);
    }
    scenes
}

/// The steps before `operation` that it may depend on. A read of the seed's things depends on none.
fn needed_by(catalog: &Catalog, operation: &Operation) -> Vec<Call> {
    let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
    let handles = catalog.handles(&moved.call);
    let is_seeded = |it: &String| catalog.is_seeded(it) || catalog.seed_names.contains(it);
    if !moved.is_write && handles.iter().all(is_seeded) && catalog.retarget(&moved.call, &[]).is_some() {
        return Vec::new();
    }
    let tolerated = catalog.tolerated([trace]);
    let only_litters = |moved: &Move| {
        let stays = |change| trace.leftovers.contains(change) && !tolerated.contains(change);
        !moved.changes.is_empty() && moved.changes.iter().all(stays) && moved.call.binds().next().is_none()
    };
    trace
        .leading_to(operation.index)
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
