//! Replaying a suite several times, to see whether it is steady enough to gate.

use std::collections::{BTreeSet, HashMap};

use yardstick_guards::HeldSteps;
use yardstick_history::{TestProgress, signature};
use yardstick_reports::Outcome;
use yardstick_reports::terminal::counted;
use yardstick_runtime::{Observer, ReplayOptions, RunError, Target, TargetOptions, TestResult, Verdict};

use crate::judging::Results;
use crate::{Gate, GateError};

/// How many of the places at which a test differed are named.
const NAMED_PLACES: usize = 3;

/// What several replays of one suite came to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Repeated {
    /// Each test has its worst result here, and each unsteady one has a warning.
    pub outcome: Outcome,
    /// The ids of the tests whose verdict or differences changed from run to run.
    pub unsteady: Vec<String>,
}

/// A test's result in a few words.
fn described(result: &TestResult) -> String {
    let places =
        result.findings.iter().map(|it| format!("{} of `{}`", it.difference.path.general(), it.step));
    let places: Vec<_> = places.collect::<BTreeSet<_>>().into_iter().collect();
    match result.verdict {
        Verdict::Pass if result.flaky => "passed only on a retry".to_owned(),
        Verdict::Pass => "passed".to_owned(),
        Verdict::Blocked => "was blocked".to_owned(),
        Verdict::NoVerdict => "had no verdict".to_owned(),
        Verdict::Differs => {
            let (named, others) = places.split_at(places.len().min(NAMED_PLACES));
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            format!("differed at {}{more} [{}]", named.join(", "), signature(result))
        }
    }
}

/// How often a test had each of its `results`, unless they are all alike.
fn changes(results: &[&TestResult]) -> Option<String> {
    let mut counts = Vec::<(String, usize)>::new();
    for words in results.iter().map(|result| described(result)) {
        match counts.iter_mut().find(|(known, _)| *known == words) {
            Some((_, count)) => *count += 1,
            None => counts.push((words, 1)),
        }
    }
    let counts: Vec<_> =
        counts.iter().map(|(words, count)| format!("{words} in {}", counted(*count, "run"))).collect();
    (counts.len() > 1).then(|| counts.join("; "))
}

impl Gate<'_> {
    /// Like [`replay`](Self::replay), for `runs` replays that each get fresh instances. They are judged as one
    /// run, which passes only if each of them does.
    pub async fn repeat(
        &self,
        runs: usize,
        options: &ReplayOptions,
        target: TargetOptions,
        command: &str,
        observer: &mut impl Observer,
    ) -> Result<Repeated, GateError> {
        let targets = Target::new(self.suite, target).and_then(|it| it.for_runs(runs.max(1), options.jobs));
        let mut all = Vec::new();
        for target in targets.map_err(RunError::from)? {
            all.push(self.run(options, target, command, observer).await?);
        }
        let held_steps =
            self.ratchet.as_ref().map(|_| HeldSteps::load(&self.suite.root)).transpose()?.unwrap_or_default();
        let progress: Vec<_> = all.iter().map(|run| TestProgress::of_all(self.suite, &run.report)).collect();
        let mut by_test = HashMap::<_, Vec<_>>::new();
        for (run, results) in all.iter().enumerate() {
            for result in &results.report.tests {
                by_test.entry(&result.id).or_default().push((run, result));
            }
        }
        let (mut worst_runs, mut unsteady, mut warnings) = (HashMap::new(), Vec::new(), Vec::new());
        for TestResult { id, .. } in all.iter().flat_map(|results| &results.report.tests) {
            let Some(results) = by_test.remove(id) else { continue };
            let worst = results.iter().min_by_key(|(run, result)| {
                let differs = matches!(result.verdict, Verdict::Differs | Verdict::Blocked);
                let keeps_held_steps = !differs || held_steps.broken(id, &progress[*run][id]).is_empty();
                (!result.is_invalid, keeps_held_steps, self.rank(result))
            });
            worst_runs.extend(worst.map(|(run, _)| (id.clone(), *run)));
            if let Some(changes) = changes(&results.iter().map(|(_, result)| *result).collect::<Vec<_>>()) {
                warnings.push(format!("`{id}` is unsteady: it {changes}"));
                unsteady.push(id.clone());
            }
        }
        let mut joined = join(all, &worst_runs);
        joined.report.settle(self.suite);
        joined.report.warnings.extend(warnings);
        joined.details.unsteady = unsteady.iter().cloned().collect();
        Ok(Repeated { outcome: self.judge(joined)?, unsteady })
    }

    /// The lower, the worse `result` is for the exit code.
    fn rank(&self, result: &TestResult) -> u8 {
        let may_fail = self.ratchet.as_ref().is_some_and(|ratchet| !ratchet.tests.contains(&result.id));
        match result.verdict {
            _ if result.is_invalid => 0,
            Verdict::NoVerdict if may_fail => 1,
            Verdict::Differs => 2,
            Verdict::Blocked => 3,
            Verdict::NoVerdict => 4,
            Verdict::Pass if result.flaky => 5,
            Verdict::Pass => 6,
        }
    }
}

/// The results of `runs` as one, with each test's from the run that `chosen` numbers for it.
fn join(runs: Vec<Results>, chosen: &HashMap<String, usize>) -> Results {
    let mut all = Results::default();
    let duration = runs.iter().map(|results| results.report.duration).sum();
    for (number, mut run) in runs.into_iter().enumerate() {
        let is_chosen = |id: &str| chosen.get(id) == Some(&number);
        run.report.tests.retain(|result| is_chosen(&result.id));
        let kept = std::mem::take(&mut run.kept);
        if number == 0 {
            all = run;
        } else {
            // An accepted difference that one run needed is not stale.
            all.stale.retain(|entry| run.stale.contains(entry));
            run.violations.retain(|violation| !all.violations.contains(violation));
            all.violations.extend(run.violations);
            all.report.absorb(run.report);
            all.details.absorb(run.details);
        }
        all.kept.absorb(kept, is_chosen);
    }
    all.report.duration = duration;
    all
}
