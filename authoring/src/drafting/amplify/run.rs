//! One run of `amplify`, from the first pass to the files.

use std::collections::BTreeSet;
use std::time::Instant;

use futures_util::FutureExt;
use yardstick_runtime::{Runner, Target};
use yardstick_suite::Suite;

use super::catalog::Catalog;
use super::crew::Crew;
use super::draft::{Check, Draft, Harvest};
use super::learning::learn;
use super::options::{AmplifyError, AmplifyOptions, Stage};
use super::output::{Amplified, name_apart};
use super::rehearsal::rehearse;
use super::scene::{Scene, scenes};
use super::verify::with_own_names;
use super::{play, restamping, sign_in, sign_in_logs, sweep, ticking, tokens};
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;

/// The parts of a time limit after which learning ends, and making attempts. Recording them on trial takes the rest.
const END_OF_LEARNING: f32 = 0.3;
const END_OF_ATTEMPTS: f32 = 0.65;

/// How many tests end by taking the mail that their attempts cause. Each has to wait for more.
const MAX_TESTS_OF_MAIL: usize = 40;

/// Writes tests that challenge each operation of `suite`, by trying them on `target`, which is written to.
pub async fn amplify(
    suite: &Suite,
    target: &Target<'_>,
    options: &AmplifyOptions,
    report: &dyn Fn(Stage),
) -> Result<Amplified, AmplifyError> {
    let environment = Runner::environment(suite, suite.tests.iter().chain([&suite.seed]))?;
    let mut target = target.clone();
    target.set_mail_sink(true);
    let benches =
        target.split(options.jobs)?.into_iter().map(|target| Bench::new(suite, target, environment.clone()));
    let mut crew = Crew { benches: benches.collect(), report, deadline: None, unfinished: 0 };
    let outcome = work(suite, options, &mut crew).boxed_local().await;
    for bench in &mut crew.benches {
        bench.leave().await;
    }
    outcome
}

async fn work(
    suite: &Suite,
    options: &AmplifyOptions,
    crew: &mut Crew<'_, '_>,
) -> Result<Amplified, AmplifyError> {
    let start = Instant::now();
    let deadline = |share| options.time_limit.and_then(|limit| start.checked_add(limit.mul_f32(share)));
    crew.deadline = deadline(END_OF_LEARNING);
    let catalog = learn(suite, &options.only, crew).await?;
    crew.deadline = deadline(END_OF_ATTEMPTS);
    let mut amplified = Amplified::default();
    let chosen: Vec<_> = catalog.operations.iter().filter(|it| catalog.is_chosen(&it.name)).collect();
    let reasons =
        catalog.operations.iter().filter_map(|it| Some((it.name.clone(), catalog.reason_to_skip(it)?)));
    amplified.operations = chosen.iter().map(|it| &it.name).collect::<BTreeSet<_>>().len();
    amplified.left_out = reasons.collect();
    amplified.left_out.dedup();
    for (has_login, manner) in &catalog.counted {
        let requests = if *has_login { "pages" } else { "API calls" };
        amplified
            .left_out
            .push((format!("{requests} {manner}"), "the app counts those, and could lock the suite out"));
    }
    let removals = chosen.iter().map(|it| catalog.moved(it)).filter(|it| catalog.is_delete(&it.call));
    let unread = removals.flat_map(|it| &it.changes).filter(|it| it.column.is_none());
    let unread = unread.filter(|it| !catalog.tables.contains_key(&(it.store.clone(), it.table.clone())));
    amplified.unread_tables = unread.map(|it| it.table.clone()).collect();
    if chosen.is_empty() && crew.unfinished == 0 {
        return Err(AmplifyError::Target("no request of the suite succeeds on this target, so there is nothing to amplify\n  help: `yardstick record` shows why".into()));
    }
    let names: BTreeSet<_> =
        chosen.iter().filter(|it| catalog.moved(it).is_write).map(|it| it.name.clone()).collect();
    let on_copies = scenes(&catalog, catalog.on_copies.iter()).into_iter();
    let mut all = scenes(&catalog, chosen.into_iter());
    all.extend(on_copies.map(|scene| Scene { is_for_states: true, ..scene }));
    let Harvest { mut drafts, findings, ticking, sign_in_logs, restamped, has_lost_the_copy } =
        attempt(&catalog, all, options, crew).await?;
    amplified.findings = findings.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
    (amplified.unfinished, crew.deadline) = (crew.unfinished, None);

    let unsteady = &ticking | &sign_in_logs;
    for draft in &mut drafts {
        ticking::remove(draft, &catalog, &unsteady);
        restamping::remove(draft, &catalog, &restamped);
    }
    drafts.retain(Draft::has_attempts);
    let reason = |name: &String| match ticking.contains(name) {
        true => "it counts seconds; only its refusals are kept",
        false => "it changes as other tests sign in; only its refusals are kept",
    };
    amplified.left_out.extend(unsteady.iter().map(|name| (name.clone(), reason(name))));
    if has_lost_the_copy {
        let reason = "their copy of the seed could not be made twice, or no clean-up removed it";
        amplified.left_out.push(("the reads among more rows".to_owned(), reason));
    }
    for draft in drafts.iter_mut().filter(|draft| draft.has_mail).take(MAX_TESTS_OF_MAIL) {
        draft.checks.push(Check::of([Call::taking_mail()]));
    }
    let takes_mail = drafts.iter().any(|draft| draft.has_mail);
    crew.benches.iter_mut().for_each(|bench| bench.target.set_mail_sink(takes_mail));
    name_apart(&mut drafts);
    let mut drafts: Vec<_> = drafts.iter().map(|draft| with_own_names(draft, &catalog, "")).collect();
    drafts.iter_mut().for_each(|draft| tokens::spell_out(draft, &catalog));
    if !drafts.is_empty() {
        match rehearse(suite, &catalog, crew, &mut drafts).await {
            Ok(found) => (amplified.unsteady, amplified.disturbed) = found,
            Err(AmplifyError::Target(reason)) => amplified.unrehearsed = Some(reason),
            Err(error) => return Err(error),
        }
    }
    let steps: Vec<_> =
        drafts.iter().flat_map(Draft::steps).filter_map(|it| it.0.get("name")?.as_str()).collect();
    let is_tried = |name: &String| {
        let start = format!("{name} ");
        steps.iter().any(|step| step.split_once(": ").is_some_and(|(_, rest)| rest.starts_with(&start)))
    };
    amplified.left_out.retain(|(name, _)| !(catalog.vocabulary.is_sign_in(name) && is_tried(name)));
    let untried = names.into_iter().filter(|name| amplified.unfinished == 0 && !is_tried(name));
    let (showing, unchallenged): (Vec<_>, _) =
        untried.partition(|name| ticking::shows_one(name, &catalog, &unsteady));
    amplified
        .left_out
        .extend(showing.into_iter().map(|name| (name, "it only shows a page that is left out")));
    amplified.unchallenged = unchallenged;
    let is_whole = options.only.is_empty() && amplified.unfinished == 0;
    amplified.write(suite, &catalog, &drafts, is_whole)?;
    Ok(amplified)
}

/// One piece of work for a bench.
enum Work {
    CopyOfTheSeed,
    SigningIn,
    SignInLogs,
    Scene(Scene),
}

/// Makes the attempts of all scenes, after those that are about the whole app.
async fn attempt(
    catalog: &Catalog,
    scenes: Vec<Scene>,
    options: &AmplifyOptions,
    crew: &mut Crew<'_, '_>,
) -> Result<Harvest, AmplifyError> {
    let whole = [Work::CopyOfTheSeed, Work::SigningIn].into_iter().filter(|_| options.only.is_empty());
    let items: Vec<_> = whole.chain([Work::SignInLogs]).chain(scenes.into_iter().map(Work::Scene)).collect();
    let work = async |bench: &mut Bench<'_>, item: &Work| match item {
        Work::CopyOfTheSeed => sweep::explore(bench, catalog, options.seed).boxed_local().await,
        Work::SigningIn => sign_in::attempts(bench, catalog).boxed_local().await,
        Work::SignInLogs => sign_in_logs::find(bench, catalog).boxed_local().await,
        Work::Scene(scene) => play::play(bench, catalog, scene, options.seed).boxed_local().await,
    };
    fn name(item: &Work) -> &str {
        match item {
            Work::CopyOfTheSeed => "a marked copy of the seed",
            Work::SigningIn => "signing in",
            Work::SignInLogs => "what shows sign-ins",
            Work::Scene(scene) => scene.subjects.first().map_or("", |it| &it.name),
        }
    }
    let mut all = Harvest::default();
    for harvest in crew.each("making attempts", &items, name, work).await? {
        all.add(harvest);
    }
    Ok(all)
}
