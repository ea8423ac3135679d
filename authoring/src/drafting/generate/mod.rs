//! Drafting a suite from the inventories, by trying guesses on a disposable instance.

mod bench;
mod catalog;
mod caution;
mod composer;
mod endpoint;
mod exclusions;
mod explorer;
mod files;
mod hints;
mod keeping;
mod leads;
mod rehearsal;
mod samples;
mod scene;
mod script;
mod thing;
mod witness;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use yardstick_inventory::{Inventory, Kind, List, SpecSource};
use yardstick_runtime::{Runner, Target, TargetError};
use yardstick_suite::{Invalid, Location, Suite, SuiteError, read_text};

use self::bench::Bench;
use self::catalog::Catalog;
use self::endpoint::Endpoint;
pub use self::exclusions::without_drafted_exclusions;
use self::explorer::Explorer;
pub use self::hints::{HINTS_FILE, Hints};
use self::rehearsal::Rehearsal;
use self::scene::{Role, Scene, is_success};
use crate::drafting::discover::{Spec, document};
use crate::drafting::emit::{WriteError, Written, to_yaml, write_draft};
use crate::infer::names::words;

/// What was not reached and why, and the leads for features. From the suite's folder.
pub const GAPS_FILE: &str = "inventory/generated.yaml";
const FLOWS_FILE: &str = "flows/generated/journeys.yaml";

#[derive(Debug, thiserror::Error)]
pub enum GenerateError {
    #[error("{0}")]
    Invalid(Invalid),
    #[error(transparent)]
    Start(#[from] TargetError),
    /// The target did not do what generating needs.
    #[error("{0}")]
    Target(String),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// How far the work is.
#[derive(Debug)]
pub enum Stage<'n> {
    /// A pass over this many probes begins.
    Pass(&'static str, usize),
    Probe(&'n str),
}

/// The files to write, and what they reach.
#[derive(Debug, Default)]
pub struct Drafts {
    /// Each path from the suite's folder, with its YAML.
    files: Vec<(String, String)>,
    pub probes: usize,
    pub flows: usize,
    /// How many operations some step gets a success from.
    pub reached: usize,
    /// Operations that are not tried, or are unstable, each with the reason.
    pub left_out: Map<String, Value>,
    /// Operations that no guess reached, each with the last error.
    pub gaps: Map<String, Value>,
    /// For each probe, the writes whose effect no read showed.
    pub unread: Map<String, Value>,
    /// Journeys that have no flow, each with the reason.
    unopened: Map<String, Value>,
}

/// Drafts probes for `operations`, the API inventory. All that is sent goes to `target`.
pub async fn probes(
    suite: &Suite,
    operations: &List,
    hints: &Hints,
    target: &mut Target<'_>,
    tell: &mut dyn FnMut(Stage),
) -> Result<Drafts, GenerateError> {
    let invalid = |error: SuiteError| GenerateError::Invalid(Invalid(vec![error.quoting(&suite.root)]));
    let has_own_seed = ["seed.yaml", "seed.yml"].iter().any(|file| files::is_users(&suite.root.join(file)));
    Runner::environment(suite, has_own_seed.then_some(&suite.seed).into_iter())?;
    let mut bench = Bench::new(suite, target).await?;
    let spec = read_spec(suite, operations, &mut bench).await?.map_err(invalid)?;
    let listed: BTreeMap<_, _> = operations.items.iter().map(|item| (&item.id, item)).collect();
    let described = spec.operations().0.into_iter().filter(|operation| listed.contains_key(&operation.id()));
    let catalog = Catalog::new(described.map(|operation| Endpoint::read(&spec, &operation)).collect());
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
        seed.lines.extend(explorer.whoami().await);
    }
    for (at, endpoint) in catalog.endpoints.iter().enumerate().filter(|(_, it)| !hints.allows(it)) {
        if let Some(reason) = caution::reason(endpoint, explorer.is_personal(at)) {
            explorer.left_out.entry(at).or_insert(reason.to_owned());
        }
    }
    let (families, mut scenes) = (catalog.families(), Vec::new());
    tell(Stage::Pass("trying", families.len()));
    for (home, members) in &families {
        let name = format!("/{}", home.join("/"));
        tell(Stage::Probe(&name));
        let group = words(&catalog.endpoints[members[0]].tag).join("-");
        scenes.push(
            explorer.probe(Scene::new(&name, if group.is_empty() { "api" } else { &group }), members).await,
        );
    }
    let has_subject =
        |scene: &Scene| scene.lines.iter().any(|line| line.role == Role::Subject && is_success(&line.seen));
    scenes.retain(has_subject);
    explorer.scene = Scene {
        cleanups: seed.cleanups.clone(),
        symbols: std::mem::take(&mut seed.symbols),
        tag: seed.tag.clone(),
        ..Scene::default()
    };
    explorer.close().await;
    let Explorer { mut bench, mut left_out, errors, .. } = explorer;
    if has_own_seed {
        bench.runner.finish().await;
    }
    if scenes.is_empty() {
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
    let render = |scenes: &[Scene]| {
        files::seed(&seed).into_iter().chain(files::probes(scenes, &catalog, sharing)).collect::<Vec<_>>()
    };
    tell(Stage::Pass("checking", scenes.len()));
    let rehearsal = Rehearsal { suite, catalog: &catalog, has_own_seed, files: render(&scenes) };
    rehearsal.run(bench, target, &mut scenes, &mut left_out, tell).await?;
    scenes.retain(has_subject);

    let lines = scenes.iter().chain([&seed]).flat_map(|scene| &scene.lines);
    let reached: BTreeSet<_> =
        lines.filter(|line| is_success(&line.seen)).map(|line| line.endpoint).collect();
    let mut drafts =
        Drafts { files: render(&scenes), probes: scenes.len(), reached: reached.len(), ..Drafts::default() };
    for scene in &scenes {
        let unread: Vec<_> = scene
            .lines
            .iter()
            .filter(|line| line.is_unread(&catalog))
            .map(|line| {
                line.step
                    .get("name")
                    .cloned()
                    .unwrap_or_else(|| catalog.endpoints[line.endpoint].id.as_str().into())
            })
            .collect();
        drafts.unread.extend((!unread.is_empty()).then(|| (scene.name.clone(), unread.into())));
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

/// The spec that the inventory names. The inner error is the user's to mend.
async fn read_spec(
    suite: &Suite,
    operations: &List,
    bench: &mut Bench<'_>,
) -> Result<Result<Spec, SuiteError>, GenerateError> {
    let listing = Location::file(Kind::Operation.file());
    let help = "`yardstick discover api` with a Swagger or OpenAPI spec sets it; for any other API, `yardstick capture` drafts probes from traffic";
    Ok(match &operations.spec {
        None => Err(listing.error("this names no `spec` to make probes from").help(help)),
        Some(SpecSource::File(name)) => {
            let file = suite.root.join(name);
            let text = read_text(&file)
                .map_err(|error| listing.error(format!("cannot read {name}: {error}")).help(help));
            text.and_then(|text| document(name, &text)).map(|document| Spec::new(document, Some(&file)))
        }
        Some(SpecSource::Get(path)) => {
            let mut step =
                json!({"get": crate::drafting::emit::literal(path), "follow": true, "as": "anonymous"});
            let mut text = bench.send(&step).await.and_then(|seen| crate::drafting::discover::text_of(&seen));
            if text.is_err() {
                step["as"] = suite.config.default_actor.name.as_str().into();
                text = bench.send(&step).await.and_then(|seen| crate::drafting::discover::text_of(&seen));
            }
            let unread = |problem: String| {
                let problem = bench.runner.secrets().hide(&problem);
                GenerateError::Target(format!("cannot read {path}: {problem}\n  help: {help}"))
            };
            document(path, &text.map_err(unread)?).map(|document| Spec::new(document, None))
        }
    })
}

impl Drafts {
    /// Adds a flow for each journey and the list of what is left to do, and writes all that nobody has edited.
    pub fn write(&mut self, suite: &Suite, inventory: &Inventory) -> Result<Vec<Written>, WriteError> {
        let (flows, unopened) = leads::flows(suite, inventory);
        (self.flows, self.unopened) = (flows.len(), unopened);
        self.files
            .extend((!flows.is_empty()).then(|| (FLOWS_FILE.to_owned(), to_yaml(&json!({"flows": flows})))));
        let parts = [
            ("gaps", self.gaps.clone()),
            ("left_out", self.left_out.clone()),
            ("writes_that_no_read_shows", self.unread.clone()),
            ("journeys_without_a_flow", self.unopened.clone()),
            ("related_to_features", leads::related(suite, inventory)),
        ];
        let report: Map<_, _> = parts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(key, part)| (key.to_owned(), part.into()))
            .collect();
        self.files.push((GAPS_FILE.to_owned(), to_yaml(&report.into())));
        // An unedited draft that is no longer made could use a fragment that is gone.
        let earlier = std::fs::read_dir(suite.root.join(files::PROBES_DIR)).into_iter().flatten().flatten();
        for path in
            earlier.map(|entry| entry.path()).filter(|path| self.probes > 0 && read_text(path).is_ok())
        {
            if !files::is_users(&path) && !self.files.iter().any(|(made, _)| path.ends_with(made)) {
                std::fs::remove_file(&path).map_err(|source| WriteError { path, source })?;
            }
        }
        self.files.iter().map(|(path, text)| write_draft(&suite.root, path, text)).collect()
    }
}
