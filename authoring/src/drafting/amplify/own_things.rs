//! Giving a write that is about the seed's things copies of those, which attempts may close, change and remove.

use std::collections::BTreeSet;

use super::catalog::{Catalog, Operation};
use super::crew::Crew;
use super::options::AmplifyError;
use super::recipe::Recipe;
use super::renaming::{Renaming, suffixed};
use super::survey::{Script, Surveyor};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::{Call, kind};

/// What the names and symbols of such copies end with.
const OWN: &str = "own";

struct Copies<'c> {
    catalog: &'c Catalog,
    steps: Vec<Call>,
    cleanup: Vec<Call>,
    renaming: Renaming,
}

impl Copies<'_> {
    fn is_copied(&self, handle: &String) -> bool {
        self.renaming.symbols.contains_key(handle) || self.renaming.texts.contains_key(handle)
    }

    fn add(&mut self, recipe: &Recipe) {
        let catalog = self.catalog;
        let is_below = catalog.handles(&recipe.call).iter().any(|it| self.is_copied(it));
        self.renaming.symbols.extend(recipe.binds().map(|it| (it.clone(), format!("{it} {OWN}"))));
        let names = catalog.new_names(&recipe.call);
        self.renaming.texts.extend(names.iter().map(|name| (name.clone(), suffixed(name, OWN))));
        for call in recipe.making() {
            let removers = catalog.made(call).into_iter().filter_map(|it| catalog.remover_for(&it, call));
            let is_needed =
                |it: &Call| !is_below || catalog.traces.iter().any(|t| catalog.cleans_up_with(t, it));
            let is_made = !recipe.call.looks_like_a_read(&catalog.vocabulary);
            let removers: Vec<_> = removers.filter(|it| is_made && is_needed(it)).collect();
            self.cleanup.splice(..0, self.renaming.apply_all(&removers));
            self.steps.push(self.renaming.apply(call));
        }
    }
}

/// The steps of the seed, by their index, that give `calls` their things, and those things theirs.
fn lineage(catalog: &Catalog, recipes: &[Recipe], calls: &[&Call]) -> BTreeSet<usize> {
    let needs = |call: &Call| [call.symbols(), catalog.handles(call)].concat();
    let mut needed: BTreeSet<_> = calls.iter().flat_map(|call| catalog.handles(call)).collect();
    let mut lineage = BTreeSet::new();
    for (index, recipe) in recipes.iter().enumerate().rev() {
        let is_person = recipe.binds().any(|symbol| catalog.cast.is_standing(symbol));
        let gives = recipe.making().flat_map(|call| catalog.made(call)).any(|it| needed.contains(&it));
        if gives && !is_person && recipe.call.is_request() {
            needed.extend(recipe.making().chain(&recipe.followers).flat_map(needs));
            lineage.insert(index);
        }
    }
    lineage
}

/// The copies of the seed's things that `calls` name.
fn copies<'c>(catalog: &'c Catalog, calls: &[&Call]) -> Copies<'c> {
    let seed = &catalog.seed;
    let recipes: Vec<_> =
        (0..seed.len()).map(|at| catalog.recipe(&seed[at], seed[at + 1..].iter())).collect();
    let lineage = lineage(catalog, &recipes, calls);
    let mut copies =
        Copies { catalog, steps: Vec::new(), cleanup: Vec::new(), renaming: Renaming::default() };
    for (index, recipe) in recipes.iter().enumerate() {
        let (call, handles) = (&recipe.call, catalog.handles(&recipe.call));
        let is_below = handles.iter().any(|it| copies.is_copied(it));
        let is_write = !call.looks_like_a_read(&catalog.vocabulary);
        if call.binds().any(|it| copies.is_copied(it)) {
            continue;
        } else if !lineage.contains(&index) {
            let is_about_copies = is_below && handles.iter().all(|it| copies.is_copied(it));
            let follows = is_write && is_about_copies && catalog.made(call).is_empty();
            copies.steps.extend(follows.then(|| copies.renaming.apply(call)));
        } else if is_write || is_below || !call.binds().all(|it| catalog.is_seeded(it)) {
            copies.add(recipe);
        } else {
            // The seed only finds these, as it does the rows of the app's installation.
            let is_named = |symbol: &&String| calls.iter().any(|call| call.symbols().contains(symbol));
            for symbol in call.binds().filter(is_named) {
                let Some(other) = catalog.recipe_in_tests(kind(symbol)) else { continue };
                let made = other.binds().find(|it| kind(it) == kind(symbol)).cloned();
                let symbols = made.into_iter().map(|made| (made, symbol.clone())).collect();
                copies.add(&other.renamed(&Renaming { symbols, ..Renaming::default() }));
            }
        }
    }
    copies
}

/// Whether the test of `operation` leaves what it does, so that a second run of it would meet the first.
fn must_move(catalog: &Catalog, operation: &Operation) -> bool {
    catalog.is_untidy() || catalog.traces[operation.trace].is_litter(catalog.moved(operation))
}

/// The test of `operation` up to that and the reads after it, about copies. `None` if it needs none.
fn script(catalog: &Catalog, operation: &Operation) -> Option<Script> {
    let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
    let leading = trace.leading_to(operation.index).into_iter().map(|it| &it.call);
    let reads = trace.moves[operation.index + 1..].iter().take_while(|it| !it.is_write).map(|it| &it.call);
    let mut needing: Vec<_> = leading.chain([&moved.call]).collect();
    // The page with its form says which options it has.
    let page =
        trace.moves[..operation.index].last().filter(|it| !it.is_write && moved.call.body_key().is_some());
    if let Some(page) =
        page.map(|it| &it.call).filter(|page| page.method().is_some() && !needing.contains(page))
    {
        needing.insert(needing.len() - 1, page);
    }
    let writes = || needing.iter().filter(|call| !call.looks_like_a_read(&catalog.vocabulary));
    let is_of_the_seed = |handle: &String| catalog.is_of_the_seed(handle);
    let is_wanted = if must_move(catalog, operation) {
        writes().flat_map(|call| catalog.handles(call)).any(|it| is_of_the_seed(&it))
    } else {
        let (handles, made): (_, Vec<_>) = (
            catalog.handles(&moved.call),
            writes().rev().skip(1).flat_map(|call| catalog.made(call)).collect(),
        );
        moved.is_write && handles.iter().any(is_of_the_seed) && !handles.iter().any(|it| made.contains(it))
    };
    if !is_wanted || catalog.reason_to_skip(operation).is_some() {
        return None;
    }
    let Copies { steps, cleanup, renaming, .. } = copies(catalog, &needing);
    let own = renaming.apply_all(needing.iter().copied().chain(reads.filter(|_| moved.is_write)));
    (!steps.is_empty()).then(|| Script {
        test: trace.test.clone(),
        covers: trace.covers.clone(),
        cues: steps.into_iter().chain(own).map(Into::into).collect(),
        finally: [renaming.apply_all(&trace.finally), cleanup].concat(),
    })
}

/// Tries each write that names the seed's things on copies of those. Where its own test leaves the seed's things
/// changed, that takes the test's place. Otherwise it is kept for the attempts that change the things' state.
pub(super) async fn learn(catalog: &mut Catalog, crew: &mut Crew<'_, '_>) -> Result<(), AmplifyError> {
    let scripts =
        (0..catalog.operations.len()).filter_map(|at| Some((at, script(catalog, &catalog.operations[at])?)));
    let scripts: Vec<_> = scripts.collect();
    let surveyor = Surveyor { cast: &catalog.cast, names: &catalog.names };
    let trace = async |bench: &mut Bench<'_>, item: &(usize, Script)| Ok(surveyor.walk(bench, &item.1).await);
    let traces =
        crew.each("writing to copies of the seed's things", &scripts, |item| &item.1.test, trace).await?;
    for ((at, _), trace) in scripts.into_iter().zip(traces) {
        let old = &catalog.operations[at];
        let (name, moved) = (old.name.clone(), catalog.moved(old));
        let is_alike = |index: &usize| {
            let new = &trace.moves[*index];
            new.operation == moved.operation
                && new.outcome == moved.outcome
                && new.changes.is_empty() == moved.changes.is_empty()
        };
        let index = trace.moves.iter().rposition(|it| it.is_write || it.operation == moved.operation);
        let is_tidy = trace.leftovers.is_subset(&catalog.tolerated([&trace]));
        let Some(index) = index.filter(|index| is_tidy && is_alike(index)) else { continue };
        let new = Operation { name, trace: catalog.traces.len(), index };
        if must_move(catalog, old) {
            catalog.operations[at] = new;
        } else {
            catalog.on_copies.push(new);
        }
        catalog.traces.push(trace);
    }
    Ok(())
}
