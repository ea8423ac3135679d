//! One run of `generate`: read the spec, explore the target, run the drafts again, and sum up.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_inventory::List;
use yardstick_runtime::{Runner, Target};
use yardstick_suite::Suite;
use yardstick_suite::spec::{ActorSpec, FileSpec};
use yardstick_vocabulary::words;

use super::catalog::Catalog;
use super::drafts::Drafts;
use super::endpoint::Endpoint;
use super::error::GenerateError;
use super::explorer::Explorer;
use super::hints::Hints;
use super::probe_draft::{ProbeDraft, TriedStep, is_success};
use super::recheck::{Recheck, run_seed};
use super::spec::read_spec;
use super::stage::Stage;
use super::{files, risk};
use crate::drafting::discover::{Operation, Spec};
use crate::drafting::session;

/// Drafts probes for `operations`, the API inventory. All that is sent goes to `target`, and `report` is
/// told of the progress.
pub async fn probes(
    suite: &Suite,
    operations: &List,
    hints: &Hints,
    target: &mut Target<'_>,
    report: &mut dyn FnMut(Stage),
) -> Result<Drafts, GenerateError> {
    let has_own_seed = ["seed.yaml", "seed.yml"].iter().any(|file| files::is_users(&suite.root.join(file)));
    Runner::environment(suite, has_own_seed.then_some(&suite.seed).into_iter())?;
    let mut session = session::open(suite, target).await?;
    let spec = read_spec(suite, operations, &mut session).await?;
    let catalog = catalog(suite, operations, &spec, session.runner().instance().base_url.path());
    hints.check(&catalog).map_err(|error| GenerateError::invalid(error.quoting(&suite.root)))?;
    if has_own_seed {
        run_seed(&mut session, &suite.seed).await?;
    }

    let others = suite.config.identities.keys().filter(|name| **name != suite.config.default_actor.name);
    let mut explorer = Explorer::new(&catalog, hints, session, others.map(ActorSpec::named).collect());
    explorer.left_out = excluded(&catalog, operations);
    let (seed, mut probes) = explore(&mut explorer, has_own_seed, report).await;
    let Explorer { mut session, mut left_out, errors, .. } = explorer;
    session.finish().await;
    if probes.is_empty() {
        return Err(no_success(&catalog, &errors));
    }

    let sharing = files::may_share(&suite.root);
    let render = |probes: &[ProbeDraft]| -> Vec<(String, FileSpec)> {
        files::seed(&seed).into_iter().chain(files::probes(probes, &catalog, sharing)).collect()
    };
    report(Stage::Pass("checking", probes.len()));
    let recheck =
        Recheck { suite, catalog: &catalog, has_own_seed, files: render(&probes).into_iter().collect() };
    recheck.run(session, target, &mut probes, &mut left_out, report).await?;
    probes.retain(ProbeDraft::has_success);

    let steps = probes.iter().chain([&seed]).flat_map(|probe| &probe.steps);
    let reached: BTreeSet<_> =
        steps.filter(|tried| is_success(&tried.seen)).map(|tried| tried.endpoint).collect();
    let mut drafts = Drafts {
        files: render(&probes).into_iter().map(|(path, file)| (path, file.to_yaml())).collect(),
        probes: probes.len(),
        reached: reached.len(),
        unread: probes
            .iter()
            .filter_map(|probe| Some((probe.name.clone(), unread_writes(probe, &catalog)?.into())))
            .collect(),
        ..Drafts::default()
    };
    for item in &operations.items {
        let id = item.id.clone();
        match catalog.endpoints.iter().position(|endpoint| endpoint.id == id) {
            None => drafts.gaps.insert(id, "the spec does not describe it".into()),
            Some(at) if reached.contains(&at) => continue,
            Some(at) if let Some(reason) = left_out.get(&at) => {
                drafts.left_out.insert(id, reason.as_str().into())
            }
            Some(at) => drafts.gaps.insert(id, errors.get(&at).map_or("it was not reached", |it| it).into()),
        };
    }
    Ok(drafts)
}

/// The operations of `spec` that the inventory lists, for a base URL with the path `base_path`.
fn catalog(suite: &Suite, operations: &List, spec: &Spec, base_path: &str) -> Catalog {
    let listed: BTreeSet<_> = operations.items.iter().map(|item| &item.id).collect();
    let described: Vec<_> = spec.operations().0.into_iter().filter(|it| listed.contains(&it.id())).collect();
    // The base URL may end in what every path of the spec begins with.
    let base_path = base_path.trim_end_matches('/');
    let is_shared =
        |end: &&str| described.iter().all(|it| format!("{}/", it.path).starts_with(&format!("{end}/")));
    let shared =
        base_path.match_indices('/').map(|(start, _)| &base_path[start..]).find(is_shared).unwrap_or("");

    let vocabulary = suite.vocabulary();
    let given = suite.config.target.headers.iter().chain(&suite.config.default_actor.headers);
    let given: Vec<_> = given.map(|(name, _)| name.source.to_lowercase()).collect();
    let is_given = |name: &str| {
        given.contains(&name.to_lowercase())
            || vocabulary.is_token_or_key(name)
            || ["accept", "content-type"].contains(&name.to_lowercase().as_str())
    };
    let endpoint = |operation: &Operation| {
        let path = format!("/{}", operation.path[shared.len()..].trim_start_matches('/'));
        let mut endpoint = Endpoint::read(spec, &vocabulary, &Operation { path, ..operation.clone() });
        endpoint.headers.retain(|header| !is_given(&header.name));
        endpoint.id = operation.id();
        endpoint
    };
    let endpoints = described.iter().map(endpoint).collect();
    Catalog::new(vocabulary, endpoints)
}

/// The endpoints that the inventory excludes, each with its reason.
fn excluded(catalog: &Catalog, operations: &List) -> BTreeMap<usize, String> {
    let listed: BTreeMap<_, _> = operations.items.iter().map(|item| (&item.id, item)).collect();
    let reason = |endpoint: &Endpoint| operations.excuse(listed.get(&endpoint.id)?);
    let endpoints = catalog.endpoints.iter().enumerate();
    endpoints.filter_map(|(at, endpoint)| Some((at, format!("excluded: {}", reason(endpoint)?)))).collect()
}

/// Drafts a seed, and a probe for each family of endpoints in which something succeeds. The target is left
/// cleaned up.
async fn explore(
    explorer: &mut Explorer<'_>,
    has_own_seed: bool,
    report: &mut dyn FnMut(Stage),
) -> (ProbeDraft, Vec<ProbeDraft>) {
    let (catalog, hints) = (explorer.catalog, explorer.hints);
    let mut seed = explorer.seed(has_own_seed).await;
    if !has_own_seed {
        seed.steps.extend(explorer.whoami().await);
    }
    // What is risky depends on whether the seed showed that a probe can have an account of its own.
    for (at, endpoint) in catalog.endpoints.iter().enumerate().filter(|(_, it)| !hints.allows(&it.id)) {
        if let Some(reason) = risk::reason(&catalog.vocabulary, endpoint, explorer.is_personal(at)) {
            explorer.left_out.entry(at).or_insert(reason.to_owned());
        }
    }
    let (families, mut probes) = (catalog.families(), Vec::new());
    report(Stage::Pass("trying", families.len()));
    for (home, members) in &families {
        let name = format!("/{}", home.join("/"));
        report(Stage::Probe(&name));
        let group = words(&catalog.endpoints[members[0]].tag).join("-");
        let empty = ProbeDraft::new(&name, if group.is_empty() { "api" } else { &group });
        probes.push(explorer.probe(empty, members).await);
    }
    probes.retain(ProbeDraft::has_success);
    explorer.probe = ProbeDraft {
        cleanups: seed.cleanups.clone(),
        symbols: seed.symbols.clone(),
        tag: seed.tag.clone(),
        ..ProbeDraft::default()
    };
    explorer.close().await;
    (seed, probes)
}

fn no_success(catalog: &Catalog, errors: &BTreeMap<usize, String>) -> GenerateError {
    let example = |(at, error): (&usize, _)| format!("\n  {}: {error}", catalog.endpoints[*at].id);
    let examples: String = errors.iter().take(3).map(example).collect();
    GenerateError::Target(format!(
        "no operation gave a success, so nothing was written{examples}\n  \
         help: check the base URL, and give yardstick.toml an identity with `default = true`"
    ))
}

/// The names of the writes in `probe` that no read shows, if there are any.
fn unread_writes(probe: &ProbeDraft, catalog: &Catalog) -> Option<Vec<String>> {
    let name =
        |tried: &TriedStep| tried.step.name.as_ref().unwrap_or(&catalog.endpoints[tried.endpoint].id).clone();
    let names: Vec<_> = probe.steps.iter().filter(|tried| tried.is_unread(catalog)).map(name).collect();
    (!names.is_empty()).then_some(names)
}
