//! One pass of the suite over one instance.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use yardstick_golden::time::{Anchor, scan};
use yardstick_golden::value::text_of;
use yardstick_golden::{Origin, Symbols};
use yardstick_runtime::{Instance, Intercept, Runner, Secrets, StepRun, TestRun};
use yardstick_stores::StoreUrl;
use yardstick_suite::{Layer, Suite, Test};

use crate::colour::{Palette, colour};
use crate::infer::changes::lists_changes;
use crate::record::Progress;
use crate::record::tables::TableWatch;

/// Long enough for a clock that counts whole seconds to tick.
pub(crate) const TICK: Duration = Duration::from_millis(1100);

/// What one pass yielded.
#[derive(Clone, Debug)]
pub(crate) struct Pass {
    pub origin: Origin,
    pub global: Symbols,
    pub secrets: Secrets,
    /// Empty unless ids were coloured.
    pub palette: Palette,
    /// By test id.
    pub runs: BTreeMap<String, TestRun>,
    pub unawaited: yardstick_runtime::Unawaited,
}

impl Pass {
    pub fn steps(&self) -> impl Iterator<Item = &StepRun> {
        self.runs.values().flat_map(|run| &run.steps)
    }
}

/// For each test id, the steps before which the target's clock must tick.
pub(crate) type Ticks = HashMap<String, HashSet<usize>>;

/// How a pass is to be run.
#[derive(Debug, Default)]
pub(crate) struct Manner<'m> {
    pub watch: Option<&'m mut TableWatch>,
    /// Leave gaps around the seed, so that its times can be told from the installation's and the tests'.
    pub spaced: bool,
    pub ticks: Ticks,
    pub palette: Palette,
    /// An observation that is the same as this pass's is not kept twice.
    pub first: Option<&'m Pass>,
}

/// Runs the seed and then `tests`, and leaves the runner open for more questions.
pub(crate) async fn run(
    runner: &mut Runner<'_>,
    suite: &Suite,
    tests: &[&Test],
    mut manner: Manner<'_>,
    progress: &mut dyn FnMut(Progress),
) -> Pass {
    let mut runs = BTreeMap::new();
    let mut hook = |test: &Test, step: usize| match manner.ticks.get(&test.id) {
        Some(steps) if steps.contains(&step) => Intercept::Pause(Duration::from_secs(1)),
        _ => Intercept::Proceed,
    };
    for test in [&suite.seed].into_iter().chain(tests.iter().copied()) {
        progress(Progress::Test(&test.id));
        let is_seed = test.layer == Layer::Seed;
        if manner.spaced && is_seed {
            tokio::time::sleep(TICK + TICK / 2).await;
        }
        let mut run = runner.run_steps(test, &mut hook).await;
        let failed = run.steps.iter().any(|step| step.failure.is_some());
        if let Some(watch) = &mut manner.watch {
            watch.look().await;
        }
        runner.end(test, &mut run, failed).await;
        if manner.spaced {
            runner.let_messages_come().await;
        }
        let earlier =
            manner.first.and_then(|first| first.runs.get(&test.id)).map_or(&[][..], |run| &run.steps);
        for (step, earlier) in run.steps.iter_mut().zip(earlier) {
            if step.observation == earlier.observation {
                step.observation.clone_from(&earlier.observation);
            }
        }
        runs.insert(test.id.clone(), run);
        if is_seed && failed {
            break;
        } else if manner.spaced && is_seed && !test.steps.is_empty() {
            tokio::time::sleep(2 * TICK).await;
        }
    }
    Pass {
        unawaited: runner.unawaited().await,
        origin: runner.instance().origin.clone(),
        global: runner.global().clone(),
        secrets: runner.secrets().clone(),
        palette: manner.palette,
        runs,
    }
}

/// Whether some list in `value` has two neighbouring rows with the same time from this run.
fn has_tied_times(value: &Value, step: &StepRun) -> bool {
    let is_recent = |value: &Value| {
        let found =
            text_of(value).and_then(|text| scan(&text).into_iter().find(|found| found.length == text.len()));
        let span = found
            .filter(|found| found.stamp.has_clock())
            .and_then(|found| found.stamp.span(&yardstick_golden::time::Zone::UTC, None));
        span.is_some_and(|span| {
            span.end - span.start < 1000 && span.gap(Anchor::Run.window(&step.timeline)) < 15 * 3_600_000
        })
    };
    let ties = |pair: &[Value]| {
        pair[0].as_object().is_some_and(|row| {
            row.iter().any(|(key, time)| pair[1].get(key) == Some(time) && is_recent(time))
        })
    };
    match value {
        Value::Array(rows) => {
            rows.windows(2).take(50).any(ties) || rows.iter().take(50).any(|row| has_tied_times(row, step))
        }
        Value::Object(map) => map.values().any(|value| has_tied_times(value, step)),
        _ => false,
    }
}

/// Where to let the clock tick in the next pass. Rows that tied in `first` then get times of their own,
/// which shows whether their list is sorted by time: two fast passes would only agree by luck. Likewise, a
/// list of changes then has the times that change only across a tick.
pub(crate) fn ticks(suite: &Suite, tests: &[&Test], first: &Pass) -> Ticks {
    let writes_before = |test: &Test, end: usize, most: usize| {
        let mut writes: Vec<_> = (0..end).filter(|step| !test.steps[*step].is_read()).skip(1).collect();
        // The latest of the steps that make something matter most.
        writes.sort_by_key(|step| std::cmp::Reverse((!test.steps[*step].binds.is_empty(), *step)));
        writes.into_iter().take(most).collect::<HashSet<_>>()
    };
    let mut ticks = Ticks::new();
    for test in [&suite.seed].into_iter().chain(tests.iter().copied()) {
        let is_tied = |step: &StepRun| {
            !step.unordered && step.observation.as_deref().is_some_and(|seen| has_tied_times(seen, step))
        };
        if let Some(last) = first.runs.get(&test.id).and_then(|run| run.steps.iter().rposition(is_tied)) {
            ticks.insert(test.id.clone(), writes_before(test, last, 2));
            ticks.insert(suite.seed.id.clone(), writes_before(&suite.seed, suite.seed.steps.len(), 4));
        }
        let shows_changes = |step: &StepRun| step.observation.as_deref().is_some_and(lists_changes);
        if let Some(last) = first.runs.get(&test.id).and_then(|run| run.steps.iter().rposition(shows_changes))
        {
            let writes = (1..=last).rev().filter(|step| !test.steps[*step].is_read());
            ticks.entry(test.id.clone()).or_default().extend(writes.take(6));
        }
    }
    ticks
}

/// The SQLite files under `folder`.
fn databases_in(folder: &Path, depth: usize, found: &mut Vec<StoreUrl>) {
    let mut entries: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(std::fs::DirEntry::path);
    for entry in entries.into_iter().take(500) {
        let (mut header, path) = ([0; 16], entry.path());
        // A link may lead out of the folder, to a file that is not ours to write.
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && depth > 0 => databases_in(&path, depth - 1, found),
            Ok(kind) if kind.is_file() => {
                let read = std::fs::File::open(&path)
                    .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut header));
                if read.is_ok() && header == *b"SQLite format 3\0" {
                    found.extend(StoreUrl::parse(&format!("sqlite:{}", path.display()), folder));
                }
            }
            _ => {}
        }
    }
}

/// Colours the ids of each store that may be written. The second result says why any other was not.
pub(crate) async fn colour_stores(suite: &Suite, instance: &Instance) -> (Palette, Vec<String>) {
    let (mut palette, mut notes, mut urls) = (Palette::default(), Vec::new(), Vec::new());
    for (name, url) in &instance.stores {
        match url {
            Ok(url) if instance.owns(url) || suite.config.stores[name].disposable => urls.push(url.clone()),
            Ok(_) => notes.push(format!("ids were not coloured in the store `{name}`; if it holds only test data, give it `disposable = true`")),
            Err(problem) => notes.push(format!("ids were not coloured: {problem}")),
        }
    }
    if let Some(folder) = instance.own_folder().filter(|_| instance.stores.is_empty()) {
        databases_in(folder, 3, &mut urls);
    }
    for url in urls {
        match colour(&url, &palette).await {
            Ok(more) => palette.merge(more),
            Err(error) => notes.push(format!("ids were not coloured: {error}")),
        }
    }
    (palette, notes)
}
