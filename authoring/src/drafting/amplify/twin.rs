//! A second copy of the things that a scene is about, made by somebody else.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::renaming::{Renaming, TWIN, suffixed};
use super::scene::Scene;
use crate::drafting::trying::call::{Call, kind, person};

#[derive(Clone, Debug, Default)]
pub(super) struct Twin {
    pub calls: Vec<Call>,
    pub cleanup: Vec<Call>,
    /// From the scene's things, people and identities to the twin's.
    pub renaming: Renaming,
}

/// The steps of the seed and of the set-up that make what the scene's operations are about.
fn makers<'a>(catalog: &'a Catalog, scene: &'a Scene) -> Vec<&'a Call> {
    let mut needed: BTreeSet<_> = scene.subjects.iter().flat_map(|it| catalog.handles(&it.call)).collect();
    if needed.is_empty() {
        return Vec::new();
    }
    let mut calls = Vec::new();
    let is_person = |call: &Call| call.binds().any(|symbol| catalog.cast.is_standing(symbol));
    let all =
        catalog.seed.iter().map(|call| (call, false)).chain(scene.setup.iter().map(|call| (call, true)));
    let is_repeatable = |call: &Call| call.is_request() || call.0.contains_key("sql");
    // What a form makes is often bound only by a later read.
    let mut awaits_its_maker = false;
    for (call, is_own) in all.rev().filter(|(call, _)| is_repeatable(call) && !is_person(call)) {
        let (made, is_write) = (catalog.made(call), !call.looks_like_a_read(&catalog.vocabulary));
        let is_sought = made.iter().any(|it| needed.contains(it));
        let is_needed = is_sought
            || (is_own && (!made.is_empty() || (is_write && awaits_its_maker)))
            || (is_write && awaits_its_maker && made.iter().any(|name| catalog.is_sought(name)));
        awaits_its_maker = !is_write && (is_sought || awaits_its_maker);
        if is_needed && !catalog.cast.passing.contains(person(call.actor())) {
            needed.extend(call.symbols().into_iter().chain(catalog.handles(call)));
            calls.push(call);
        }
    }
    calls.reverse();
    calls
}

impl Twin {
    /// The twin that `maker` would make, or else the people who made the scene.
    pub fn plan(catalog: &Catalog, scene: &Scene, maker: Option<&str>) -> Twin {
        let (mut twin, cast) = (Twin::default(), &catalog.cast);
        let makers = makers(catalog, scene);
        for (maker, identity) in
            maker.into_iter().flat_map(|maker| cast.identities().map(move |it| (maker, it)))
        {
            let Some(new) = cast.counterpart(identity, maker) else { continue };
            let own = person(identity);
            if cast.passing.contains(own) {
                continue;
            }
            twin.renaming.actors.insert(identity.to_owned(), new.to_owned());
            let symbols = cast.symbol_of(own).zip(cast.symbol_of(maker));
            twin.renaming.symbols.extend(symbols.map(|(old, new)| (old.to_owned(), new.to_owned())));
            if makers.iter().any(|call| person(call.actor()) == own) {
                twin.renaming.texts.insert(own.to_owned(), maker.to_owned());
            }
        }
        let mut copied = BTreeSet::new();
        for call in makers {
            let is_below = catalog.handles(call).iter().any(|it| copied.contains(it));
            let finds_a_copy = call.slots().iter().any(|slot| copied.contains(&slot.text()))
                || twin.renaming.texts.keys().any(|name| copied.contains(name) && call.seeks(name));
            let binds_a_token = call.binds().any(|symbol| catalog.vocabulary.is_csrf(kind(symbol)));
            let is_write = !call.looks_like_a_read(&catalog.vocabulary);
            if !(is_write || is_below || finds_a_copy || binds_a_token) {
                continue;
            }
            twin.renaming.symbols.extend(call.binds().map(|it| (it.clone(), format!("{it} {TWIN}"))));
            let passing =
                call.slots().into_iter().map(|slot| slot.text()).filter(|it| cast.passing.contains(it));
            for name in catalog.new_names(call).into_iter().chain(passing.filter(|_| is_write)) {
                twin.renaming.texts.insert(name.clone(), suffixed(&name, TWIN));
                copied.insert(name);
            }
            copied.extend(call.binds().cloned());
            twin.calls.push(twin.renaming.apply(call));
        }
        twin.cleanup = twin.removal(catalog, scene, &copied);
        twin
    }

    /// The scene's own clean-up for the copies, and a removal of each copy that hangs on no other.
    fn removal(&self, catalog: &Catalog, scene: &Scene, copied: &BTreeSet<String>) -> Vec<Call> {
        let own =
            scene.cleanup.iter().filter(|call| catalog.handles(call).iter().any(|it| copied.contains(it)));
        let same_actors = Renaming { actors: Default::default(), ..self.renaming.clone() };
        let own = same_actors.apply_all(own);
        let cleaned: BTreeSet<_> =
            own.iter().filter_map(|call| catalog.innermost_first(call).into_iter().next()).collect();
        let made: BTreeSet<_> = self.calls.iter().flat_map(|call| catalog.made(call)).collect();
        let roots =
            self.calls.iter().rev().filter(|call| !catalog.handles(call).iter().any(|it| made.contains(it)));
        let removers = roots
            .flat_map(|call| catalog.made(call))
            .filter(|it| !cleaned.contains(it))
            .filter_map(|it| catalog.remover(&it));
        // Whoever may remove the scene's things need not be let near the twin's.
        let has_accounts = catalog.people.iter().any(|name| catalog.cast.symbol_of(name).is_some());
        let is_ordinary = |name: &str| {
            !has_accounts || catalog.cast.symbol_of(name).is_some() || self.renaming.texts.contains_key(name)
        };
        let by_its_maker = |call: Call| match self.renaming.actors.get(call.actor()) {
            Some(maker) if is_ordinary(person(call.actor())) => call.having("as", maker.as_str()),
            _ => call,
        };
        own.into_iter().chain(removers).map(by_its_maker).collect()
    }

    /// Forgets the step with this index, which failed, and so the copies that it would have made.
    pub fn forget(&mut self, index: usize) {
        let call = self.calls.remove(index);
        self.renaming.symbols.retain(|_, new| !call.binds().any(|bound| bound == new));
        let sent: Vec<_> =
            call.slots().iter().filter(|slot| slot.is_in_body()).map(|slot| slot.text()).collect();
        self.renaming.texts.retain(|_, new| !sent.contains(new));
    }

    /// Whether `call` is about any of the copies.
    pub fn is_needed_by(&self, call: &Call) -> bool {
        let is_copy = |symbol: &String| self.calls.iter().flat_map(Call::binds).any(|bound| bound == symbol);
        let is_named = |text: String| text.to_lowercase().contains(TWIN) && !text.contains("${");
        call.symbols().iter().any(is_copy) || call.slots().iter().any(|slot| is_named(slot.text()))
    }
}
