//! The probes as files, with the set-up that several of them share as fragments.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use yardstick_suite::{Suite, read_text};

use super::catalog::Catalog;
use super::probe_draft::{ProbeDraft, Role, TAG, TriedStep};
use crate::drafting::emit::{first_free, is_unedited, to_yaml};

pub(super) const PROBES_DIR: &str = "probes/generated";
pub(super) const FRAGMENTS_FILE: &str = "fragments/generated.yaml";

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
fn request(tried: &TriedStep) -> String {
    let mut step = tried.step.clone();
    step.as_object_mut().map(|step| step.shift_remove("bind"));
    // Symbols with another label belong to another fragment, whose outputs would collide with these.
    let symbols = tried.step["bind"].as_object().into_iter().flatten();
    let mut labels: Vec<_> = symbols.filter_map(|(symbol, _)| symbol.rsplit(':').next()).collect();
    labels.dedup();
    format!("{step} {labels:?}")
}

fn cleanups(probe: &ProbeDraft) -> Vec<Value> {
    probe.cleanups.iter().rev().map(|step| probe.tagged(step)).collect()
}

pub(super) fn seed(probe: &ProbeDraft) -> Option<(String, String)> {
    let steps: Vec<_> = probe.steps.iter().map(|tried| probe.tagged(&tried.step)).collect();
    // The probes have their own symbols of this kind.
    let text = to_yaml(&json!({"seed": steps, "finally": cleanups(probe)}))
        .replace(":new", &format!(":{}", probe.tag));
    (!steps.is_empty()).then(|| ("seed.yaml".to_owned(), text))
}

/// The path and the YAML of each file. Without `sharing`, every probe spells its set-up out.
pub(super) fn probes(probes: &[ProbeDraft], catalog: &Catalog, sharing: bool) -> Vec<(String, String)> {
    let mut alike = BTreeMap::<_, Vec<&TriedStep>>::new();
    for tried in
        probes.iter().flat_map(|probe| &probe.steps).filter(|tried| tried.role == Role::Setup && sharing)
    {
        alike.entry(request(tried)).or_default().push(tried);
    }
    let (mut fragments, mut names) = (BTreeMap::new(), BTreeMap::new());
    for (request, steps) in alike.iter().filter(|(_, steps)| steps.len() > 1) {
        let endpoint = &catalog.endpoints[steps[0].endpoint];
        let stem = format!("{} {}", if endpoint.is_read() { "find" } else { "new" }, endpoint.noun);
        let name = first_free(&stem, " ", |name| !fragments.contains_key(name));
        let binds: BTreeMap<_, _> =
            steps.iter().filter_map(|tried| tried.step["bind"].as_object()).flatten().collect();
        let (mut step, mut fragment) = (steps[0].step.clone(), json!({"name": name}));
        if request.contains(TAG) {
            fragment["inputs"] = json!(["tag"]);
        }
        if !binds.is_empty() {
            fragment["outputs"] = binds.keys().map(|symbol| json!(symbol)).collect();
            step["bind"] = json!(binds);
        }
        fragment["steps"] = json!([step]);
        fragments.insert(name.clone(), fragment);
        names.insert(request, name);
    }
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for probe in probes {
        let step = |tried: &TriedStep| match names.get_key_value(&request(tried)) {
            _ if tried.role != Role::Setup => probe.tagged(&tried.step),
            Some((request, name)) if request.contains(TAG) => {
                json!({"use": name, "with": {"tag": probe.tag}})
            }
            Some((_, name)) => json!({"use": name}),
            None => probe.tagged(&tried.step),
        };
        let mut test =
            json!({"name": probe.name, "steps": probe.steps.iter().map(step).collect::<Vec<_>>()});
        if !probe.cleanups.is_empty() {
            test["finally"] = cleanups(probe).into();
        }
        files.entry(format!("{PROBES_DIR}/{}.yaml", probe.group)).or_default().push(test);
    }
    let shared = json!({"fragments": fragments.values().collect::<Vec<_>>()});
    let shared = (!fragments.is_empty()).then(|| (FRAGMENTS_FILE.to_owned(), to_yaml(&shared)));
    shared
        .into_iter()
        .chain(files.into_iter().map(|(path, probes)| (path, to_yaml(&json!({"probes": probes})))))
        .collect()
}
