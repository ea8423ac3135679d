//! The probes as files, with the set-up that several of them share as fragments.

use std::collections::BTreeMap;
use std::path::Path;

use yardstick_suite::spec::{ActionSpec, FileSpec, FragmentSpec, StepSpec, Template, TestSpec};
use yardstick_suite::{Suite, read_text};

use super::catalog::Catalog;
use super::probe_draft::{ProbeDraft, Role, TAG_SYMBOL, TriedStep};
use super::requests::refers_to;
use crate::drafting::emit::{first_free, is_unedited};

pub(super) const SEED_FILE: &str = "seed.yaml";
pub(super) const PROBES_DIR: &str = "probes/generated";
pub(super) const FLOWS_FILE: &str = "flows/generated/journeys.yaml";
const FRAGMENTS_FILE: &str = "fragments/generated.yaml";

/// Whether the test with this id is in one of the files that `generate` writes.
pub(in crate::drafting) fn is_generated(test: &str) -> bool {
    [PROBES_DIR, FLOWS_FILE.trim_end_matches(".yaml")].iter().any(|place| test.starts_with(place))
}

/// Whether there is a file at `path` that a person wrote or edited.
pub(super) fn is_users(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| !is_unedited(&text))
}

/// Whether the file of fragments may be written anew: neither it nor a probe that may use it was edited.
pub(super) fn may_share(root: &Path) -> bool {
    let (fragments, probes) = (root.join(FRAGMENTS_FILE), Suite::files(root, PROBES_DIR, &["yaml"]));
    let has_edited_probe = probes.unwrap_or_default().iter().any(|file| is_users(&root.join(file)));
    !(is_users(&fragments) || (fragments.exists() && has_edited_probe))
}

/// What makes two steps of set-up the same: all but what they bind.
fn sharing_key(tried: &TriedStep) -> String {
    let mut step = tried.step.clone();
    // Symbols with another label belong to another fragment, whose outputs would collide with these.
    let binds = std::mem::take(&mut step.binds);
    let mut labels: Vec<_> = binds.iter().filter_map(|(symbol, _)| symbol.rsplit(':').next()).collect();
    labels.dedup();
    format!("{} {labels:?}", step.to_value())
}

/// The clean-up of `probe`, which removes first what was made last.
fn cleanups(probe: &ProbeDraft) -> Vec<StepSpec> {
    probe.cleanups.iter().rev().map(|step| probe.tagged(step)).collect()
}

/// The file for a drafted seed, unless it has no steps. Its symbols take its tag for their label, since the
/// probes have their own `user:new`.
pub(super) fn seed(seed: &ProbeDraft) -> Option<(String, FileSpec)> {
    let renamed = |symbol: &str| symbol.replace(":new", &format!(":{}", seed.tag));
    let relabel = |mut step: StepSpec| {
        for symbol in seed.symbols.keys() {
            step = step.replace_symbol(symbol, &Template::symbol(&renamed(symbol)));
        }
        step.binds.iter_mut().for_each(|(symbol, _)| *symbol = renamed(symbol));
        step
    };
    let steps: Vec<_> = seed.steps.iter().map(|tried| relabel(seed.tagged(&tried.step))).collect();
    let finally = cleanups(seed).into_iter().map(relabel).collect();
    (!steps.is_empty()).then(|| (SEED_FILE.to_owned(), FileSpec::of_seed(steps, finally)))
}

/// A fragment for each step of set-up that `probes` have more than once, by its [`sharing_key`].
fn fragments(probes: &[ProbeDraft], catalog: &Catalog) -> BTreeMap<String, FragmentSpec> {
    let mut alike = BTreeMap::<_, Vec<&TriedStep>>::new();
    for tried in probes.iter().flat_map(|probe| &probe.steps).filter(|tried| tried.role == Role::Setup) {
        alike.entry(sharing_key(tried)).or_default().push(tried);
    }
    let mut fragments = BTreeMap::<_, FragmentSpec>::new();
    for (key, uses) in alike.into_iter().filter(|(_, uses)| uses.len() > 1) {
        let endpoint = &catalog.endpoints[uses[0].endpoint];
        let stem = format!("{} {}", if endpoint.is_read() { "find" } else { "new" }, endpoint.noun);
        let name = first_free(&stem, " ", |name| fragments.values().all(|it| it.name != *name));
        let binds: BTreeMap<_, _> = uses.iter().flat_map(|tried| tried.step.binds.clone()).collect();
        let mut fragment = FragmentSpec::new(name, vec![uses[0].step.clone()]);
        if refers_to(&uses[0].step, TAG_SYMBOL) {
            fragment.inputs.push("tag".to_owned());
        }
        fragment.outputs = binds.keys().cloned().collect();
        fragment.steps[0].binds = binds.into_iter().collect();
        fragments.insert(key, fragment);
    }
    fragments
}

/// `probe` as a test, which uses `fragments` where its set-up has one.
fn test(probe: &ProbeDraft, fragments: &BTreeMap<String, FragmentSpec>) -> TestSpec {
    let step = |tried: &TriedStep| match fragments.get(&sharing_key(tried)) {
        Some(fragment) if tried.role == Role::Setup => {
            let tag = |input: &String| (input.clone(), Template::literal(&probe.tag).into());
            StepSpec::new(ActionSpec::Use {
                fragment: fragment.name.clone(),
                inputs: fragment.inputs.iter().map(tag).collect(),
            })
        }
        _ => probe.tagged(&tried.step),
    };
    let mut test = TestSpec::new(&probe.name, probe.steps.iter().map(step).collect());
    test.finally = cleanups(probe);
    test
}

/// The path of the file that `probe` goes into.
pub(super) fn path_of(probe: &ProbeDraft) -> String {
    format!("{PROBES_DIR}/{}.yaml", probe.group)
}

/// The files for `probes`, each with its path. Without `sharing`, every probe spells its set-up out.
pub(super) fn probes(probes: &[ProbeDraft], catalog: &Catalog, sharing: bool) -> Vec<(String, FileSpec)> {
    let fragments = if sharing { fragments(probes, catalog) } else { BTreeMap::new() };
    let mut files = BTreeMap::<_, FileSpec>::new();
    for probe in probes {
        files.entry(path_of(probe)).or_default().probes.push(test(probe, &fragments));
    }
    let mut shared: Vec<_> = fragments.into_values().collect();
    shared.sort_by(|a, b| a.name.cmp(&b.name));
    let shared = (!shared.is_empty()).then(|| (FRAGMENTS_FILE.to_owned(), FileSpec::of_fragments(shared)));
    shared.into_iter().chain(files).collect()
}
