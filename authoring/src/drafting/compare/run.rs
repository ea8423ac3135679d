//! One run of `compare`, from learning the suite to the report.

use std::time::Instant;

use yardstick_golden::{Difference, DifferenceKind, Path};
use yardstick_runtime::{Finding, Runner, Target, TestResult, Verdict};
use yardstick_suite::Suite;

use super::allowances::Allowances;
use super::confirm::confirm;
use super::latency::Latency;
use super::options::{CompareOptions, Compared};
use super::search::{Found, Search};
use super::sides::{Sides, invalid};
use crate::drafting::amplify::{AmplifyError, Stage, Wanderer};
use crate::drafting::trying::bench::Bench;

/// The parts of a time limit after which learning ends, and the search. Confirming the finds takes the rest.
const END_OF_LEARNING: f32 = 0.4;
const END_OF_SEARCH: f32 = 0.75;

/// Sends the same new sequences to `legacy` and to `rewrite`, which are both written to. No file is.
pub async fn compare<'s>(
    suite: &'s Suite,
    legacy: Target<'s>,
    rewrite: Target<'s>,
    options: &CompareOptions,
    report: &dyn Fn(Stage),
) -> Result<Compared, AmplifyError> {
    let began = Instant::now();
    let deadline = |share| options.time_limit.and_then(|limit| began.checked_add(limit.mul_f32(share)));
    let is_chosen = |id: &str| options.starts_from(id);
    check(suite, [&legacy, &rewrite], &is_chosen)?;
    let environment = Runner::environment(suite, suite.tests.iter().chain([&suite.seed]))?;
    let bench = Bench::new(suite, legacy.clone(), environment.clone());
    let allowances = Allowances::load(suite).map_err(invalid)?;
    let sides = &mut Sides { suite, legacy, rewrite, environment, allowances };

    let plan = (options.seed, deadline(END_OF_LEARNING), options.shard);
    let mut wanderer = Wanderer::learn(suite, bench, is_chosen, plan, report).await?;
    let (deadline, found) = (deadline(END_OF_SEARCH), Found::default());
    let found =
        Box::pin(Search { sides, wanderer: &mut wanderer, options, deadline, report, found }.run()).await;
    wanderer.bench.leave().await;
    let mut found = found?;

    let mut compared = std::mem::take(&mut found.counts);
    if !found.finds.is_empty() || found.differs_from_the_start {
        let confirmed = Box::pin(confirm(sides, &found.finds, wanderer.is_untidy(), report)).await?;
        compared.unconfirmed += found.finds.len() - confirmed.finds.len();
        // These too must have differed twice.
        if found.differs_from_the_start {
            compared.report.tests = confirmed.shared;
        }
        let (finds, results): (_, Vec<_>) = confirmed.finds.into_iter().unzip();
        compared.report.tests.extend(results);
        (found.finds, compared.probes) = (finds, confirmed.probes);
    }
    let mut slow = Vec::new();
    if let Some(limit) = options.max_slowdown {
        report(Stage::Pass("measuring slow operations again", 0));
        slow = Box::pin(found.stopwatch.too_slow(sides, limit)).await?;
    }
    if compared.sequences == 0 && compared.report.tests.is_empty() && !options.is_half_built {
        let reason =
            found.reason.unwrap_or_else(|| "the legacy app repeats itself in no sequence".to_owned());
        return Err(AmplifyError::Target(format!(
            "nothing could be compared: {reason}\n  help: `yardstick record` shows what keeps the suite from running"
        )));
    }
    add_sources(suite, &found, &slow, options.max_slowdown.unwrap_or_default(), &mut compared.report.tests);
    if compared.report.verdict() == Verdict::Pass && !found.unexamined.is_empty() {
        return Err(AmplifyError::Target(
            "differences were seen, and the time was up before they could be tried again\n  help: give a longer `--time-limit`".to_owned(),
        ));
    }
    compared.report.warnings = warnings(&found, wanderer.unlearned);
    (compared.latencies, compared.report.duration) = (found.stopwatch.latencies(), began.elapsed());
    Ok(compared)
}

fn check(suite: &Suite, targets: [&Target; 2], is_chosen: &dyn Fn(&str) -> bool) -> Result<(), AmplifyError> {
    let vocabulary = suite.vocabulary();
    let seed_stays =
        suite.seed.finally.is_empty() && suite.seed.steps.iter().any(|it| !it.is_read_in(&vocabulary));
    let problem = if !suite.tests.iter().any(|test| is_chosen(&test.id)) {
        "there is no test to start from\n  help: `--only` takes globs for whole test ids, such as 'probes/tasks*'. Amplified tests are not started from"
    } else if targets[0].names() == targets[1].names() && !targets[0].starts() {
        "the legacy app and the rewrite are one instance\n  help: name the legacy app with `--legacy-url`, and the rewrite with `--base-url`"
    } else if seed_stays && !targets.iter().all(|target| target.renews()) {
        "the seed writes and has no clean-up, and a comparison runs it many times\n  help: give both apps a start command or a reset command"
    } else {
        return Ok(());
    };
    Err(AmplifyError::Invalid(problem.to_owned()))
}

/// Adds a result for each test of the suite that steps stem from, unless a find stands for it. It passes, unless one of
/// its operations is `slow`.
fn add_sources(
    suite: &Suite,
    found: &Found,
    slow: &[(Latency, String)],
    limit: f64,
    results: &mut Vec<TestResult>,
) {
    for test in suite.tests.iter().filter(|test| found.sources.contains(&test.id)) {
        let mut findings = Vec::new();
        for ((latency, _), step) in
            slow.iter().filter(|(_, id)| *id == test.id).zip(test.steps.iter().take(1).cycle())
        {
            let expected = format!("at most {limit} times the legacy app's {:.1?}", latency.legacy);
            let actual = format!("{:.1?}, which is {:.1} times", latency.rewrite, latency.ratio());
            let difference =
                Difference::in_words(Path::of("latency"), DifferenceKind::Changed, expected, actual);
            let (at, operation) = (test.at.clone(), latency.operation.clone());
            findings.push(Finding { at, step: operation, actor: None, ..Finding::new(0, step, difference) });
        }
        match results.iter_mut().find(|result| result.id == test.id) {
            Some(result) => result.findings.extend(findings),
            None if !findings.is_empty() => {
                results.push(TestResult { findings, ..TestResult::new(test, Verdict::Differs) })
            }
            None if found.clears(&test.id) => results.push(TestResult::new(test, Verdict::Pass)),
            None => {}
        }
    }
}

fn warnings(found: &Found, unlearned: usize) -> Vec<String> {
    let mut warnings = Vec::new();
    if unlearned > 0 {
        warnings.push(format!("the time limit kept {unlearned} tests or links from being learned, so their operations were not compared; give a longer `--time-limit`, or `--only`"));
    }
    if !found.unexamined.is_empty() {
        warnings.push(format!(
            "further differences that were seen and not followed up: {}; mend these, or give a longer `--time-limit`",
            found.unexamined.len()
        ));
    }
    warnings.extend(found.reason.iter().map(|reason| format!("some sequences have no verdict: {reason}")));
    warnings
}
