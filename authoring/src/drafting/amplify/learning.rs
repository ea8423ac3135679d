//! Filling the catalog: from the suite's files, from a run of its tests, and from what its pages offer.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_runtime::Change;
use yardstick_suite::{Suite, glob_matches};
use yardstick_vocabulary::Concept;

use super::access::strangers;
use super::cast::{ANONYMOUS, Cast};
use super::catalog::{Catalog, given_names};
use super::crew::Crew;
use super::options::AmplifyError;
use super::renaming::{Renaming, suffixed};
use super::scripts::{Sources, read};
use super::survey::{Script, Surveyor};
use super::trace::{Move, Trace};
use super::{codes, offers, own_things, plain_seed, tables, tokens};
use crate::drafting::trying::bench::{Bench, Changes, has_rows_of};
use crate::drafting::trying::call::Call;
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::token_pages::SESSION_TOKEN;

/// How many links deep what pages offer is followed.
const OFFER_ROUNDS: usize = 3;
/// What this many different reads change is the app's bookkeeping.
const READS_FOR_NOISE: usize = 3;
/// How many reads stand for the app's state where no store can be seen.
const MAX_CANARIES: usize = 12;
/// How many reads show what rights a person has.
const MAX_RANKING_READS: usize = 100;

/// The clean-ups of `scripts` that need nothing of their tests and change a fresh instance, with what they change.
/// One that restores a setting may write a row for it, which no later test should be blamed for.
async fn primer(bench: &mut Bench<'_>, catalog: &Catalog, scripts: &[Script]) -> (Vec<Call>, Changes) {
    let (before, mut calls, mut tried) = (bench.stored_state().await, Vec::new(), Vec::new());
    for call in scripts.iter().flat_map(|script| &script.finally) {
        let is_global = catalog.handles(call).is_empty() && catalog.retarget(call, &[]).is_some();
        if is_global && !catalog.is_delete(call) && !tried.contains(&call) {
            tried.push(call);
            calls.extend((bench.watch(call).await.1 == Some(true)).then(|| call.clone()));
        }
    }
    bench.close(&[]).await;
    let after = bench.stored_state().await;
    (calls, bench.changes(&before, &after))
}

/// Whether the read `new` shows about as much as `old` does, and has as many fields in its forms.
fn shows_as_much(new: &Move, old: &Move) -> bool {
    let size = |moved: &Move| {
        let body = moved.sight.as_ref().map(|sight| &sight.body);
        let forms = body.and_then(|body| body["forms"].as_array()).into_iter().flatten();
        let fields: usize = forms.filter_map(|form| form["fields"].as_object()).map(|it| it.len()).sum();
        (fields, body.map_or(0, |body| body.to_string().len()))
    };
    let ((fields, length), (old_fields, old_length)) = (size(new), size(old));
    let is_a_read = new.is_accepted && new.changes.is_empty() && new.outcome == old.outcome;
    is_a_read && fields >= old_fields && length * 5 >= old_length * 4
}

/// Lets each read that can be about the seed's things be about them. It then needs no set-up.
async fn move_reads_to_the_seed(catalog: &mut Catalog, crew: &mut Crew<'_, '_>) -> Result<(), AmplifyError> {
    let script = |number: usize| {
        let (operation, moved) = (&catalog.operations[number], catalog.moved(&catalog.operations[number]));
        let call = catalog.about_the_seed(&moved.call).filter(|_| !moved.is_write)?;
        let Trace { test, covers, .. } = &catalog.traces[operation.trace];
        let script = Script { test: test.clone(), covers: covers.clone(), ..Script::default() };
        (call != moved.call.lacking(&["bind", "until", "each"]))
            .then(|| (number, Script { cues: vec![call.into()], ..script }))
    };
    let scripts: Vec<_> = (0..catalog.operations.len()).filter_map(script).collect();
    let surveyor = Surveyor { cast: &catalog.cast, names: &catalog.names };
    let trace = async |bench: &mut Bench<'_>, item: &(usize, Script)| surveyor.trace(bench, &item.1).await;
    let traces = crew.each("reading the seed's things", &scripts, |item| &item.1.test, trace).await?;
    for ((number, _), trace) in scripts.into_iter().zip(traces) {
        let old = catalog.moved(&catalog.operations[number]);
        if trace.moves.first().is_some_and(|new| shows_as_much(new, old)) {
            let operation = &mut catalog.operations[number];
            (operation.trace, operation.index) = (catalog.traces.len(), 0);
            catalog.traces.push(trace);
        }
    }
    Ok(())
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

/// What `read` gives once its caller has signed in again and got any greeting.
async fn in_a_new_session(bench: &mut Bench<'_>, read: &Call) -> Reply {
    bench.close(&[]).await;
    bench.send(read).await;
    bench.send(read).await
}

/// The reads of the seed's things that give the same twice, the snapshot's first.
async fn canaries(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    snapshot: &[Call],
    scripts: &[Script],
) -> Vec<Call> {
    let reads = scripts.iter().flat_map(|script| &script.cues).map(|cue| &cue.call);
    let reads = reads.filter(|call| call.is_request() && call.looks_like_a_read(&catalog.vocabulary));
    let (mut canaries, mut operations, mut tried) = (Vec::new(), BTreeSet::new(), Vec::new());
    let reads = snapshot.iter().chain(reads).filter_map(|call| catalog.retarget(call, &[]));
    // A filter may hide what is left behind.
    for call in reads.flat_map(|call| [call.unfiltered(), call]) {
        let operation = call.operation(&catalog.names);
        if canaries.len() < MAX_CANARIES && !operations.contains(&operation) && !tried.contains(&call) {
            let (first, second) =
                (in_a_new_session(bench, &call).await, in_a_new_session(bench, &call).await);
            if first.is_accepted && first.digest() == second.digest() {
                operations.insert(operation);
                canaries.push(call.clone());
            }
            tried.push(call);
        }
    }
    bench.close(&[]).await;
    canaries
}

/// For each identity, the reads that may show whether it can still sign in. A login fails by itself if it cannot.
fn vital_reads(catalog: &Catalog, reads: &[Call], ready_path: &str) -> Vec<Call> {
    let (cast, ready) = (&catalog.cast, Call::default().having("get", ready_path));
    let own = |identity: String| {
        let is_alike = |read: &&Call| read.actor() != ANONYMOUS && !cast.has_login(read.actor());
        let reads = reads.iter().filter(is_alike).filter(|_| !cast.has_login(&identity));
        reads.chain([&ready]).map(|read| read.having("as", identity.as_str())).collect::<Vec<_>>()
    };
    cast.standing().into_iter().flat_map(own).collect()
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

/// Orders the people whom no test shows at work by how many of the reads about no one thing they are let into.
async fn rank_idle_people(bench: &mut Bench<'_>, catalog: &mut Catalog) -> Result<(), AmplifyError> {
    if catalog.idle_people.len() < 2 {
        return Ok(());
    }
    bench.freshen().await?;
    let mut ranked = Vec::new();
    for name in &catalog.idle_people {
        let reads = catalog.reads().map(|(_, call)| call.bare()).filter(|call| call.symbols().is_empty());
        let theirs =
            reads.filter_map(|call| Some(call.having("as", catalog.cast.counterpart(call.actor(), name)?)));
        let mut count = 0;
        for read in theirs.take(MAX_RANKING_READS) {
            count += usize::from(bench.send(&read).await.is_accepted);
        }
        ranked.push((count, name.clone()));
    }
    bench.close(&[]).await;
    ranked.sort();
    catalog.idle_people = ranked.into_iter().map(|(_, name)| name).collect();
    Ok(())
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

/// For each operation that only the seed sends, a script that makes another such thing.
fn of_the_seed(catalog: &Catalog, tried: &mut BTreeSet<String>) -> Vec<Script> {
    let again = |call: &Call| {
        let mut renaming = Renaming::default();
        let names = given_names([call], &catalog.vocabulary);
        let names = names.difference(&catalog.choices);
        renaming.texts.extend(names.map(|name| (name.clone(), suffixed(name, "again"))));
        renaming.symbols.extend(call.binds().map(|symbol| (symbol.clone(), format!("{symbol} again"))));
        let is_new = !renaming.texts.is_empty() && tried.insert(call.operation(&catalog.names)?);
        is_new.then(|| Script {
            test: "seed".into(),
            cues: vec![renaming.apply(call).into()],
            ..Script::default()
        })
    };
    catalog.seed.iter().filter(|_| catalog.may_spoil).filter_map(again).collect()
}

/// Runs the tests of `suite` that `only` selects, and what their pages offer.
pub(super) async fn learn(
    suite: &Suite,
    only: &[String],
    crew: &mut Crew<'_, '_>,
) -> Result<Catalog, AmplifyError> {
    let sources = read(suite).map_err(|error| AmplifyError::Invalid(error.to_string()))?;
    fill(suite, sources, only, crew, true).await
}

/// The same, as if `suite` had no other tests than those of `sources`.
pub(super) async fn learn_from(
    suite: &Suite,
    sources: Sources,
    only: &[String],
    crew: &mut Crew<'_, '_>,
) -> Result<Catalog, AmplifyError> {
    fill(suite, sources, only, crew, false).await
}

/// A catalog that `stays_on_these_benches` may rely on what they are told here: their token pages and lookouts.
async fn fill(
    suite: &Suite,
    sources: Sources,
    only: &[String],
    crew: &mut Crew<'_, '_>,
    stays_on_these_benches: bool,
) -> Result<Catalog, AmplifyError> {
    let (vocabulary, Sources { seed, snapshot, mut scripts }) = (suite.vocabulary(), sources);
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
        return Err(AmplifyError::Invalid("there is no test to start from\n  help: `--only` takes globs for whole test ids, such as 'probes/tasks*'. Amplified tests are not amplified again".into()));
    };
    let noise = bench.idle_changes(&catalog.cast.standing(), &suite.config.target.ready_path).await?;
    let (reads, sees_stores) = (canaries(bench, &catalog, &snapshot, &scripts).await, bench.sees_stores());
    bench.add_noise(&noise);
    let (primer, primed) = primer(bench, &catalog, &scripts).await;
    let has_new_rows = |it: &&Change| has_rows_of(&bench.seeded, it);
    catalog.seeded_tables = bench.seeded.iter().filter(has_new_rows).cloned().collect();
    bench.watch_over(vital_reads(&catalog, &reads, &suite.config.target.ready_path)).await;
    let vitals = bench.vitals.clone();
    catalog.may_spoil = sees_stores && bench.target.renews() && only.is_empty();
    if stays_on_these_benches {
        catalog.token_pages = tokens::find(bench, &catalog, &written, &snapshot).await;
        catalog.token_pages.0.keys().for_each(|identity| catalog.cast.give_token(identity, SESSION_TOKEN));
    }
    let learnt = bench.vocabulary.clone();
    learnt.words_of(Concept::CsrfName).for_each(|name| catalog.vocabulary.add(Concept::CsrfName, name));
    for bench in &mut crew.benches {
        bench.add_noise(&noise);
        bench.vocabulary.clone_from(&learnt);
        bench.vitals.clone_from(&vitals);
        bench.canaries = if sees_stores { Vec::new() } else { reads.clone() };
        (bench.primer, bench.token_pages) = (primer.clone(), catalog.token_pages.clone());
    }
    if let Some(bench) = crew.benches.first_mut() {
        if stays_on_these_benches && let Some(plain) = plain_seed::learn(bench, &catalog).await? {
            catalog.set_seed(plain, &written);
        }
        let choices = codes::choices(bench, &catalog, &scripts).await?;
        catalog.set_choices(choices);
    }

    let (mut tried, mut purpose) = (BTreeSet::new(), "running the suite");
    for round in 0..=OFFER_ROUNDS {
        let surveyor = Surveyor { cast: &catalog.cast, names: &catalog.names };
        let trace = async |bench: &mut Bench<'_>, script: &Script| surveyor.trace(bench, script).await;
        let mut traces = crew.each(purpose, &scripts, |script| &script.test, trace).await?;
        let noise = if round == 0 { changes_by_reads(&traces) } else { Changes::new() };
        crew.benches.iter_mut().for_each(|bench| bench.add_noise(&noise));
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
            scripts.extend(of_the_seed(&catalog, &mut tried));
            catalog.tables = tables::readable(suite, &written, &traces, &primed);
            for bench in &mut crew.benches {
                bench.keep_logins(catalog.cast.standing()).await;
            }
        }
        catalog.written = if round == 0 { traces.len() } else { catalog.written };
        catalog.traces.extend(traces);
        purpose = "taking what pages offer";
        if scripts.is_empty() {
            break;
        }
    }
    catalog.learn();
    let leaves_rows = |trace: &Trace| trace.leftovers.iter().any(|it| it.column.is_none());
    let may_hide_rows =
        sees_stores && !catalog.is_untidy() && catalog.traces[..catalog.written].iter().any(leaves_rows);
    catalog.has_lookouts = stays_on_these_benches && may_hide_rows && !reads.is_empty();
    for bench in crew.benches.iter_mut().filter(|_| catalog.has_lookouts) {
        bench.freshen().await?;
        bench.post_lookouts(reads.clone()).await;
    }
    move_reads_to_the_seed(&mut catalog, crew).await?;
    if stays_on_these_benches {
        own_things::learn(&mut catalog, crew).await?;
    }
    if let Some(bench) = crew.benches.first_mut() {
        rank_idle_people(bench, &mut catalog).await?;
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
