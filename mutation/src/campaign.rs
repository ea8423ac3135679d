//! A suite against its mutants.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use yardstick_golden::{Golden, Symbols};
use yardstick_guards::{Accepted, Proofs};
use yardstick_history::{Mutated, MutatedTest, PROOF_FILE, Proof};
use yardstick_runtime::{RunError, Runner, Target, TestResult, no_golden};
use yardstick_suite::{MutantKind, Suite, Test};

use crate::bench::{Bench, Setback};
use crate::trial::Trial;
use crate::{MutateOptions, Tally};

/// How long results may wait to be stored, so that an interrupted run loses little.
const UNSAVED: Duration = Duration::from_secs(1);

/// What a run tells whoever shows its progress.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'p> {
    /// This many tests have no current results.
    Planned(usize),
    Started(&'p Test),
}

/// What every worker reads.
pub(crate) struct Shared<'s> {
    pub suite: &'s Suite,
    pub options: &'s MutateOptions,
    pub environment: Symbols,
    pub accepted: Accepted,
    pub seed: Option<Golden>,
}

/// What the workers add to.
struct Ledger<'l, 's> {
    waiting: VecDeque<&'s Test>,
    done: HashMap<&'s str, Result<Tally, TestResult>>,
    unsaved: Vec<(&'s Test, Proof)>,
    saved: Instant,
    warning: Option<String>,
    proofs: &'l Proofs<'s>,
    on_progress: &'l mut dyn FnMut(Progress),
}

impl<'s> Ledger<'_, 's> {
    fn next(&mut self) -> Option<&'s Test> {
        self.waiting.pop_front().inspect(|test| (self.on_progress)(Progress::Started(test)))
    }

    fn save(&mut self) {
        if !self.unsaved.is_empty()
            && let Err(error) = self.proofs.save(&std::mem::take(&mut self.unsaved))
        {
            self.warning = Some(format!("the results are not stored: cannot write {PROOF_FILE}: {error}"));
        }
        self.saved = Instant::now();
    }
}

async fn work<'s>(
    shared: &Shared<'s>,
    target: Target<'s>,
    ledger: &RefCell<Ledger<'_, 's>>,
) -> Result<(), RunError> {
    let (suite, options) = (shared.suite, shared.options);
    let (mut bench, mut ending) = (Bench::new(shared, target), Ok(()));
    let next = || ledger.borrow_mut().next();
    while let Some(test) = next() {
        let tried = match suite.golden(test) {
            Ok(golden) => Trial::new(&mut bench, test, &golden, options).run().await,
            Err(problem) => Ok(Err(no_golden(test, &problem))),
        };
        let mut ledger = ledger.borrow_mut();
        match tried {
            Ok(tried) => {
                let is_whole =
                    |tally: &&Tally| tally.unrun.is_empty() && options.kinds.len() == MutantKind::ALL.len();
                ledger.unsaved.extend(tried.iter().filter(is_whole).map(|tally| (test, tally.proof.clone())));
                ledger.done.insert(&test.id, tried);
            }
            Err(setback) => {
                ledger.waiting.clear();
                match setback {
                    Setback::Target(error) => ending = Err(error.into()),
                    Setback::Seed(result) => drop(ledger.done.insert(&suite.seed.id, Err(*result))),
                }
            }
        }
        if ledger.saved.elapsed() > UNSAVED {
            ledger.save();
        }
    }
    bench.close().await;
    ending
}

/// Tries the mutants of each selected test that has no current results in `proofs`, and stores the new ones.
pub async fn mutate<'s>(
    suite: &'s Suite,
    target: Target<'s>,
    proofs: &Proofs<'s>,
    accepted: Accepted,
    options: &'s MutateOptions,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Mutated<'s>, RunError> {
    if let Some(problem) = options.selection.emptiness(suite) {
        return Err(RunError::NothingSelected(problem));
    }
    let began = Instant::now();
    let selected =
        suite.all_tests().filter(|test| !test.steps.is_empty() && options.selection.includes(test));
    let stored =
        |test| proofs.current(test).filter(|_| !options.again).map(|proof| proof.only(&options.kinds));
    let selected: Vec<_> = selected.map(|test| (test, stored(test))).collect();
    let waiting: VecDeque<_> =
        selected.iter().filter(|(_, stored)| stored.is_none()).map(|(test, _)| *test).collect();
    on_progress(Progress::Planned(waiting.len()));
    let mut mutated = Mutated::default();
    let seed = match Some(&suite.seed).filter(|seed| !seed.steps.is_empty()).map(|seed| suite.golden(seed)) {
        Some(Err(problem)) => {
            return Ok(Mutated { failed: vec![no_golden(&suite.seed, &problem)], ..mutated });
        }
        seed => seed.and_then(Result::ok),
    };
    // A test that needs file order runs those before it too.
    let planned = yardstick_runtime::plan(suite, &options.selection);
    let needed = [&suite.seed].into_iter().chain(planned).filter(|_| !waiting.is_empty());
    let shared = Shared { environment: Runner::environment(suite, needed)?, suite, options, accepted, seed };
    let targets = target.split(options.jobs.min(waiting.len()))?;
    let (done, unsaved, saved) = (HashMap::new(), Vec::new(), Instant::now());
    let ledger = RefCell::new(Ledger { waiting, done, unsaved, saved, warning: None, proofs, on_progress });
    let endings = join_all(targets.into_iter().map(|target| work(&shared, target, &ledger))).await;
    let mut ledger = ledger.into_inner();
    ledger.save();
    endings.into_iter().collect::<Result<(), _>>()?;
    if let Some(Err(seed)) = ledger.done.get("seed").filter(|_| !options.selection.includes(&suite.seed)) {
        mutated.failed.push(seed.clone());
    }
    for (test, stored) in selected {
        match (ledger.done.remove(test.id.as_str()), stored) {
            (Some(Err(result)), _) => mutated.failed.push(result),
            (Some(Ok(Tally { proof, unrun, matching })), _) => {
                mutated.matching += matching;
                mutated.tests.push(MutatedTest { test, proof, unrun, is_stored: false });
            }
            (None, Some(proof)) => {
                mutated.tests.push(MutatedTest { test, proof, unrun: vec![], is_stored: true })
            }
            (None, None) => {}
        }
    }
    Ok(Mutated { warnings: ledger.warning.into_iter().collect(), duration: began.elapsed(), ..mutated })
}
