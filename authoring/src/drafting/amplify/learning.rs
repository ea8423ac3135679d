//! Filling the catalog: from the suite's files, from a run of its tests, and from what its pages offer.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_runtime::Change;
use yardstick_suite::spec::{ActorSpec, StepSpec, TestSpec};
use yardstick_suite::{Suite, SuiteError, SuiteFiles, TestBuilder, glob_matches};

use super::access::strangers;
use super::bench::{Bench, Changes};
use super::call::Call;
use super::cast::{ANONYMOUS, Cast, person};
use super::catalog::{Catalog, given_names};
use super::crew::Crew;
use super::offers;
use super::options::AmplifyError;
use super::survey::{Script, Surveyor};
use super::trace::Trace;

/// How many links deep what pages offer is followed.
const OFFER_ROUNDS: usize = 3;
/// What this many different reads change is the app's bookkeeping.
const READS_FOR_NOISE: usize = 3;
/// How many reads stand for the app's state where no store can be seen.
const MAX_CANARIES: usize = 12;

fn invalid(error: SuiteError) -> AmplifyError {
    AmplifyError::Invalid(error.to_string())
}

/// What a suite's files say, with their fragments spelled out.
struct Sources {
    seed: Vec<Call>,
    snapshot: Vec<Call>,
    /// The tests that were not amplified.
    scripts: Vec<Script>,
}

fn read(suite: &Suite) -> Result<Sources, SuiteError> {
    let (files, builder) = (SuiteFiles::on_disk(&suite.root), TestBuilder::new(suite)?);
    let default = suite.config.default_actor.name.as_str();
    let script = |test: String, spec: &TestSpec| {
        let spec = builder.expanded(spec)?;
        let actor = spec.actor.clone().unwrap_or_else(|| ActorSpec::named(default));
        let calls = |steps: &[StepSpec]| steps.iter().map(|step| Call::of(step, &actor)).collect::<Vec<_>>();
        let cues = calls(&spec.steps).into_iter().map(Into::into).collect();
        Ok::<_, SuiteError>(Script { test, covers: spec.covers.clone(), cues, finally: calls(&spec.finally) })
    };
    let calls = |steps| {
        Ok(script(String::new(), &TestSpec::new("", steps))?.cues.into_iter().map(|cue| cue.call).collect())
    };
    let seed = ["seed.yaml", "seed.yml"].into_iter().find(|path| suite.root.join(path).exists());
    let seed = seed.map(|path| files.get(path)).transpose()?.unwrap_or_default();
    let mut scripts = Vec::new();
    for folder in ["probes", "flows"] {
        for path in Suite::files(&suite.root, folder, &["yaml", "yml"])?
            .iter()
            .filter(|it| !it.starts_with(AMPLIFIED_FOLDER))
        {
            let (file, stem) =
                (files.get(path)?, path.rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem));
            for spec in file.probes.iter().chain(&file.flows) {
                scripts.push(script(format!("{stem}: {}", spec.name), spec)?);
            }
        }
    }
    Ok(Sources { seed: calls(seed.seed)?, snapshot: calls(seed.snapshot)?, scripts })
}

/// What signing in and looking at the front page change.
async fn idle_changes(bench: &mut Bench<'_>, cast: &Cast, path: &str) -> Result<Changes, AmplifyError> {
    bench.freshen().await?;
    let before = bench.stored_state().await;
    for identity in cast.identities().filter(|identity| !cast.passing.contains(person(identity))) {
        bench.send(&Call::default().having("get", path).having("as", identity)).await;
    }
    bench.close(&[]).await;
    let after = bench.stored_state().await;
    let mut changes = bench.changes(&before, &after);
    let tables =
        after.keys().filter(|it| it.column.is_none() && bench.vocabulary.is_bookkeeping_table(&it.table));
    changes.extend(tables.cloned());
    Ok(changes)
}

/// What several different reads change.
fn changes_by_reads(traces: &[Trace]) -> Changes {
    let mut readers = BTreeMap::<&Change, BTreeSet<_>>::new();
    for read in traces.iter().flat_map(|trace| &trace.moves).filter(|it| !it.is_write) {
        for change in &read.changes {
            readers.entry(change).or_default().insert(&read.operation);
        }
    }
    readers
        .into_iter()
        .filter(|(_, reads)| reads.len() >= READS_FOR_NOISE)
        .map(|(it, _)| it.clone())
        .collect()
}

/// Takes noise out of `traces`. A read that still changes something is a write.
fn settle(traces: &mut [Trace], bench: &Bench) {
    for trace in traces {
        trace.leftovers.retain(|change| !bench.is_noise(change));
        for moved in &mut trace.moves {
            moved.changes.retain(|change| !bench.is_noise(change));
            moved.is_write |= !moved.changes.is_empty() && moved.call.is_request();
        }
    }
}

/// The reads of the seed's things that give the same twice, the snapshot's first.
async fn canaries(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    snapshot: Vec<Call>,
    scripts: &[Script],
) -> Vec<Call> {
    let reads = scripts.iter().flat_map(|script| &script.cues).map(|cue| &cue.call);
    let reads = reads.filter(|call| call.is_request() && call.looks_like_a_read(&catalog.vocabulary));
    let (mut canaries, mut operations) = (Vec::new(), BTreeSet::new());
    for call in snapshot.iter().chain(reads).filter_map(|call| catalog.retarget(call, &[])) {
        if canaries.len() < MAX_CANARIES && operations.insert(call.operation(&catalog.names)) {
            let (first, second) = (bench.send(&call).await, bench.send(&call).await);
            canaries.extend((first.is_accepted && first.digest() == second.digest()).then_some(call));
        }
    }
    bench.close(&[]).await;
    canaries
}

/// The attempts by strangers that change a store, though they only ask to read.
async fn counted(bench: &mut Bench<'_>, catalog: &Catalog) -> Result<BTreeSet<(bool, String)>, AmplifyError> {
    let mut counted = BTreeSet::new();
    for has_login in [false, true] {
        let is_meant =
            |call: &&Call| call.actor() != ANONYMOUS && catalog.cast.has_login(call.actor()) == has_login;
        let Some(read) = catalog.reads().map(|(_, call)| call).find(is_meant) else { continue };
        let read = read
            .slots()
            .iter()
            .filter(|slot| !slot.is_literal())
            .fold(read.bare(), |read, slot| read.with(slot, "1"));
        for attempt in strangers(catalog, &read) {
            bench.freshen().await?;
            let before = bench.state().await;
            bench.send(&attempt.call).await;
            bench.close(&[]).await;
            if bench.has_leaked(&before, &Changes::new()).await {
                counted.insert((has_login, attempt.manner));
            }
        }
    }
    Ok(counted)
}

/// For each operation that only clean-ups send, a script that ends with it.
fn cleanups(catalog: &Catalog, traces: &[Trace], tried: &mut BTreeSet<String>) -> Vec<Script> {
    let mut scripts = Vec::new();
    for trace in traces {
        for (index, call) in trace.finally.iter().enumerate() {
            if call.operation(&catalog.names).is_some_and(|operation| tried.insert(operation)) {
                let leading = trace.leading_to(trace.moves.len()).into_iter().map(|it| &it.call);
                let cues = leading.chain(&trace.finally[..=index]).map(|call| call.clone().into()).collect();
                let Trace { test, covers, finally, .. } = trace;
                scripts.push(Script {
                    test: test.clone(),
                    covers: covers.clone(),
                    cues,
                    finally: finally.clone(),
                });
            }
        }
    }
    scripts
}

/// Runs the tests of `suite` that `only` selects, and what their pages offer.
pub(super) async fn learn(
    suite: &Suite,
    only: &[String],
    crew: &mut Crew<'_, '_>,
) -> Result<Catalog, AmplifyError> {
    let vocabulary = suite.vocabulary();
    let Sources { seed, snapshot, mut scripts } = read(suite).map_err(invalid)?;
    let cues = snapshot.iter().cloned().map(Into::into).collect();
    scripts.extend((!snapshot.is_empty()).then(|| Script {
        test: "snapshot".to_owned(),
        cues,
        ..Script::default()
    }));
    let written: Vec<_> =
        scripts.iter().flat_map(|script| &script.cues).map(|cue| cue.call.clone()).collect();
    let mut cast = Cast::of(suite, &vocabulary);
    let seed_names = given_names(&seed, &vocabulary);
    let is_passing =
        |name: &String| cast.is_person(name) && cast.symbol_of(name).is_none() && !seed_names.contains(name);
    let is_bound =
        |name: &String| written.iter().flat_map(Call::binds).any(|it| cast.named_by(it) == Some(name));
    cast.passing =
        given_names(&written, &vocabulary).into_iter().filter(is_passing).filter(is_bound).collect();
    let mut catalog = Catalog::new(vocabulary, cast, seed, &written);

    let is_selected =
        |script: &Script| only.is_empty() || only.iter().any(|glob| glob_matches(glob, &script.test));
    scripts.retain(is_selected);
    let Some(bench) = crew.benches.first_mut().filter(|_| !scripts.is_empty()) else {
        return Err(AmplifyError::Invalid("there is no test to start from\n  help: `--only` takes globs for whole test ids, such as 'probes/tasks*'".into()));
    };
    let noise = idle_changes(bench, &catalog.cast, &suite.config.target.ready_path).await?;
    let canaries =
        if bench.sees_stores() { Vec::new() } else { canaries(bench, &catalog, snapshot, &scripts).await };
    for bench in &mut crew.benches {
        (bench.noise, bench.canaries) = (noise.clone(), canaries.clone());
    }

    let (mut tried, mut purpose) = (BTreeSet::new(), "running the suite");
    for round in 0..=OFFER_ROUNDS {
        let surveyor = Surveyor { cast: &catalog.cast, names: &catalog.names };
        let trace = async |bench: &mut Bench<'_>, script: &Script| surveyor.trace(bench, script).await;
        let mut traces = crew.each(purpose, &scripts, |script| &script.test, trace).await?;
        let noise = if round == 0 { changes_by_reads(&traces) } else { Changes::new() };
        crew.benches.iter_mut().for_each(|bench| bench.noise.extend(noise.clone()));
        crew.benches.iter().take(1).for_each(|bench| settle(&mut traces, bench));
        tried.extend(
            traces
                .iter()
                .flat_map(|trace| &trace.moves)
                .filter(|it| it.is_accepted)
                .filter_map(|it| it.operation.clone()),
        );
        scripts =
            if round < OFFER_ROUNDS { offers::scripts(&catalog, &traces, &mut tried) } else { Vec::new() };
        if round == 0 {
            scripts.extend(cleanups(&catalog, &traces, &mut tried));
        }
        catalog.written = if round == 0 { traces.len() } else { catalog.written };
        catalog.traces.extend(traces);
        purpose = "taking what pages offer";
        if scripts.is_empty() {
            break;
        }
    }
    catalog.learn();
    if let Some(bench) = crew.benches.first_mut() {
        catalog.counted = counted(bench, &catalog).await?;
    }
    for operation in &catalog.operations {
        tracing::debug!(
            "operation {}: {}",
            operation.name,
            serde_json::Value::from(catalog.moved(operation).call.0.clone())
        );
    }
    Ok(catalog)
}
