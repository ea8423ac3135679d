//! Trying the mutants of a whole suite, on one worker or several.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use yardstick_golden::{Golden, Symbols};
use yardstick_guards::{Accepted, Proofs};
use yardstick_history::{Excused, ExcusedByTest, Mutated, MutatedTest, PROOF_FILE, Proof};
use yardstick_runtime::{RunError, Runner, Target, TestResult, no_golden};
use yardstick_suite::{MutantKind, Suite, Test};
use yardstick_vocabulary::Vocabulary;

use crate::sandbox::{Sandbox, SetupError};
use crate::trial::Trial;
use crate::{MutateOptions, Tally};

/// How long results may wait to be stored, so that an interrupted run loses little.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// What a run tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'p> {
    /// This many tests have no current results.
    Planned(usize),
    /// The mutants of this test are tried now.
    Started(&'p Test),
}

/// What stays the same throughout one run of `mutate`, for all workers.
pub(crate) struct Campaign<'s> {
    pub suite: &'s Suite,
    pub options: &'s MutateOptions,
    pub environment: Symbols,
    pub vocabulary: Vocabulary,
    pub accepted: Accepted,
    pub seed: Option<Golden>,
}

/// The tests that wait for a worker, and the results of those that are done.
struct WorkQueue<'l, 's> {
    waiting: VecDeque<&'s Test>,
    done: HashMap<&'s str, Result<Tally, TestResult>>,
    unsaved: Vec<(&'s Test, Proof, Option<Excused>)>,
    saved: Instant,
    warning: Option<String>,
    proofs: &'l Proofs<'s>,
    on_progress: &'l mut dyn FnMut(Progress),
}

impl<'s> WorkQueue<'_, 's> {
    fn next(&mut self) -> Option<&'s Test> {
        self.waiting.pop_front().inspect(|test| (self.on_progress)(Progress::Started(test)))
    }

    fn save(&mut self) {
        if !self.unsaved.is_empty()
            && let Err(error) = self.proofs.store(&std::mem::take(&mut self.unsaved))
        {
            self.warning = Some(format!("the results are not stored: cannot write {PROOF_FILE}: {error}"));
        }
        self.saved = Instant::now();
    }
}

/// One worker: takes tests from the queue until none is left, or no instance can be had.
async fn work<'s>(
    campaign: &Campaign<'s>,
    target: Target<'s>,
    queue: &RefCell<WorkQueue<'_, 's>>,
) -> Result<(), RunError> {
    let (suite, options) = (campaign.suite, campaign.options);
    let (mut sandbox, mut ending) = (Sandbox::new(campaign, target), Ok(()));
    let next = || queue.borrow_mut().next();
    while let Some(test) = next() {
        let tried = match suite.golden(test) {
            Ok(golden) => Trial::new(&mut sandbox, test, &golden, options).run().await,
            Err(problem) => Ok(Err(no_golden(test, &problem))),
        };
        let mut queue = queue.borrow_mut();
        match tried {
            Ok(tried) => {
                let is_whole =
                    |tally: &&Tally| tally.unrun.is_empty() && options.kinds.len() == MutantKind::ALL.len();
                queue.unsaved.extend(
                    tried
                        .iter()
                        .filter(is_whole)
                        .map(|tally| (test, tally.proof.clone(), Some(tally.excused))),
                );
                queue.done.insert(&test.id, tried);
            }
            Err(error) => {
                queue.waiting.clear();
                match error {
                    SetupError::Target(error) => ending = Err(error.into()),
                    SetupError::Seed(result) => drop(queue.done.insert(&suite.seed.id, Err(*result))),
                }
            }
        }
        if queue.saved.elapsed() > SAVE_INTERVAL {
            queue.save();
        }
    }
    sandbox.close().await;
    ending
}

/// Tries the mutants of each selected test that has no current results in `proofs`, and stores the new ones.
/// Beside the results, it gives how many mutants each test excused.
pub async fn try_mutants<'s>(
    suite: &'s Suite,
    target: Target<'s>,
    proofs: &Proofs<'s>,
    accepted: Accepted,
    options: &'s MutateOptions,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<(Mutated<'s>, ExcusedByTest), RunError> {
    if let Some(problem) = options.selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem));
    }
    let began = Instant::now();
    let selected =
        suite.all_tests().filter(|test| !test.steps.is_empty() && options.selection.includes(test));
    let stored = |test| {
        if options.again { None } else { proofs.current(test).map(|proof| proof.only(&options.kinds)) }
    };
    let selected: Vec<_> = selected.map(|test| (test, stored(test))).collect();
    let waiting: VecDeque<_> =
        selected.iter().filter(|(_, stored)| stored.is_none()).map(|(test, _)| *test).collect();
    on_progress(Progress::Planned(waiting.len()));
    let (mut mutated, mut all_excused) = (Mutated::default(), ExcusedByTest::new());
    let seed = if suite.seed.steps.is_empty() {
        None
    } else {
        match suite.golden(&suite.seed) {
            Ok(golden) => Some(golden),
            Err(problem) => {
                return Ok((
                    Mutated { failed: vec![no_golden(&suite.seed, &problem)], ..mutated },
                    all_excused,
                ));
            }
        }
    };
    let mut needed = Vec::new();
    if !waiting.is_empty() {
        // A test that needs file order runs those before it too.
        needed.push(&suite.seed);
        needed.extend(yardstick_runtime::plan(suite, &options.selection));
    }
    let campaign = Campaign {
        environment: Runner::environment(suite, needed.into_iter())?,
        vocabulary: suite.vocabulary(),
        suite,
        options,
        accepted,
        seed,
    };
    let targets = target.split(options.jobs.min(waiting.len()))?;
    let (done, unsaved, saved) = (HashMap::new(), Vec::new(), Instant::now());
    let queue = RefCell::new(WorkQueue { waiting, done, unsaved, saved, warning: None, proofs, on_progress });
    let endings = join_all(targets.into_iter().map(|target| work(&campaign, target, &queue))).await;
    let mut queue = queue.into_inner();
    queue.save();
    endings.into_iter().collect::<Result<(), _>>()?;
    if !options.selection.includes(&suite.seed)
        && let Some(Err(seed)) = queue.done.get("seed")
    {
        mutated.failed.push(seed.clone());
    }
    for (test, stored) in selected {
        match (queue.done.remove(test.id.as_str()), stored) {
            (Some(Err(result)), _) => mutated.failed.push(result),
            (Some(Ok(Tally { proof, excused, unrun, matching })), _) => {
                all_excused.insert(test.id.clone(), excused);
                mutated.matching += matching;
                mutated.tests.push(MutatedTest { test, proof, unrun, is_stored: false });
            }
            (None, Some(proof)) => {
                let has_responses = options.kinds.contains(&MutantKind::Response);
                let excused = if has_responses { proofs.excused(test) } else { Some(Excused::default()) };
                all_excused.extend(excused.map(|excused| (test.id.clone(), excused)));
                mutated.tests.push(MutatedTest { test, proof, unrun: vec![], is_stored: true })
            }
            (None, None) => {}
        }
    }
    let warnings = queue.warning.into_iter().collect();
    Ok((Mutated { warnings, duration: began.elapsed(), ..mutated }, all_excused))
}
