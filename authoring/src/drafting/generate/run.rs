//! One run of `generate`: read the spec, explore the target, run the drafts again, and sum up.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use yardstick_inventory::List;
use yardstick_runtime::{Runner, Target};
use yardstick_suite::{Invalid, Suite, SuiteError};
use yardstick_vocabulary::words;

use super::bench::Bench;
use super::catalog::Catalog;
use super::drafts::Drafts;
use super::endpoint::Endpoint;
use super::error::GenerateError;
use super::explorer::Explorer;
use super::hints::Hints;
use super::probe_draft::{ProbeDraft, Role, is_success};
use super::recheck::Recheck;
use super::spec::read_spec;
use super::stage::Stage;
use super::{files, risk};

/// Drafts probes for `operations`, the API inventory. All that is sent goes to `target`.
pub async fn probes(
    suite: &Suite,
    operations: &List,
    hints: &Hints,
    target: &mut Target<'_>,
    report: &mut dyn FnMut(Stage),
) -> Result<Drafts, GenerateError> {
    let invalid = |error: SuiteError| GenerateError::Invalid(Invalid(vec![error.quoting(&suite.root)]));
    let has_own_seed = ["seed.yaml", "seed.yml"].iter().any(|file| files::is_users(&suite.root.join(file)));
    Runner::environment(suite, has_own_seed.then_some(&suite.seed).into_iter())?;
    let mut bench = Bench::new(suite, target).await?;
    let spec = read_spec(suite, operations, &mut bench).await?.map_err(invalid)?;
    let listed: BTreeMap<_, _> = operations.items.iter().map(|item| (&item.id, item)).collect();
    let described = spec.operations().0.into_iter().filter(|operation| listed.contains_key(&operation.id()));
    let vocabulary = suite.vocabulary();
    let endpoints = described.map(|operation| Endpoint::read(&spec, &vocabulary, &operation)).collect();
    let catalog = Catalog::new(vocabulary, endpoints);
    hints.check(&catalog).map_err(invalid)?;
    if has_own_seed {
        bench.sow(&suite.seed).await?;
    }

    let others = suite.config.identities.keys().filter(|name| **name != suite.config.default_actor.name);
    let mut explorer = Explorer::new(&catalog, hints, bench, others.map(|name| json!(name)).collect());
    for (at, endpoint) in catalog.endpoints.iter().enumerate() {
        let excuse = listed.get(&endpoint.id).and_then(|item| operations.excuse(item));
        explorer.left_out.extend(excuse.map(|reason| (at, format!("excluded: {reason}"))));
    }
    let mut seed = explorer.seed(has_own_seed).await;
    if !has_own_seed {
        seed.steps.extend(explorer.whoami().await);
    }
    for (at, endpoint) in catalog.endpoints.iter().enumerate().filter(|(_, it)| !hints.allows(it)) {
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
        probes.push(
            explorer
                .probe(ProbeDraft::new(&name, if group.is_empty() { "api" } else { &group }), members)
                .await,
        );
    }
    let has_subject = |probe: &ProbeDraft| {
        probe.steps.iter().any(|tried| tried.role == Role::Subject && is_success(&tried.seen))
    };
    probes.retain(has_subject);
    explorer.probe = ProbeDraft {
        cleanups: seed.cleanups.clone(),
        symbols: std::mem::take(&mut seed.symbols),
        tag: seed.tag.clone(),
        ..ProbeDraft::default()
    };
    explorer.close().await;
    let Explorer { mut bench, mut left_out, errors, .. } = explorer;
    if has_own_seed {
        bench.runner.finish().await;
    }
    if probes.is_empty() {
        let last: String = errors
            .iter()
            .take(3)
            .map(|(at, it)| format!("\n  {}: {it}", catalog.endpoints[*at].id))
            .collect();
        return Err(GenerateError::Target(format!(
            "no operation gave a success, so nothing was written{last}\n  help: check the base URL, and give yardstick.toml an identity with `default = true`"
        )));
    }

    let sharing = files::may_share(&suite.root);
    let render = |probes: &[ProbeDraft]| {
        files::seed(&seed).into_iter().chain(files::probes(probes, &catalog, sharing)).collect::<Vec<_>>()
    };
    report(Stage::Pass("checking", probes.len()));
    let recheck = Recheck { suite, catalog: &catalog, has_own_seed, files: render(&probes) };
    recheck.run(bench, target, &mut probes, &mut left_out, report).await?;
    probes.retain(has_subject);

    let steps = probes.iter().chain([&seed]).flat_map(|probe| &probe.steps);
    let reached: BTreeSet<_> =
        steps.filter(|tried| is_success(&tried.seen)).map(|tried| tried.endpoint).collect();
    let mut drafts =
        Drafts { files: render(&probes), probes: probes.len(), reached: reached.len(), ..Drafts::default() };
    for probe in &probes {
        let unread: Vec<_> = probe
            .steps
            .iter()
            .filter(|tried| tried.is_unread(&catalog))
            .map(|tried| {
                tried
                    .step
                    .get("name")
                    .cloned()
                    .unwrap_or_else(|| catalog.endpoints[tried.endpoint].id.as_str().into())
            })
            .collect();
        drafts.unread.extend((!unread.is_empty()).then(|| (probe.name.clone(), unread.into())));
    }
    for item in &operations.items {
        let at = catalog.endpoints.iter().position(|endpoint| endpoint.id == item.id);
        let error = at.map_or("the spec does not describe it", |at| {
            errors.get(&at).map_or("it was not reached", |it| it)
        });
        match at.and_then(|at| left_out.get(&at)) {
            _ if at.is_some_and(|at| reached.contains(&at)) => None,
            Some(reason) => drafts.left_out.insert(item.id.clone(), json!(reason)),
            None => drafts.gaps.insert(item.id.clone(), error.into()),
        };
    }
    Ok(drafts)
}
