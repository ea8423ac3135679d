//! From passes to goldens: inference, rules, and checking the result against the passes themselves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use yardstick_golden::{Evidence, Golden, GoldenStep, Pattern};
use yardstick_runtime::{Judge, Judged, Verdict};
use yardstick_suite::{Layer, Suite, Test};

use crate::infer::{Inference, Namer, Sample, Sending, Survey, names};
use crate::record::continuity::{Names, carry_over, is_worth_keeping};
use crate::record::explain::{Reasons, reasons};
use crate::record::pass::Pass;

/// Goldens by test id.
pub(crate) type Goldens = BTreeMap<String, Golden>;

/// The passes of one recording.
#[derive(Debug)]
pub(crate) struct Material<'m> {
    pub suite: &'m Suite,
    /// The seed if it has steps, then the tests that ran, in file order.
    pub tests: Vec<&'m Test>,
    /// The first is plain and in file order. Another may lack a test that it is no evidence for.
    pub passes: Vec<Pass>,
    pub evidence: Evidence,
    /// The ids of the tests that misbehave with coloured ids, and so have a plain pass in place of that one.
    pub uncoloured: BTreeSet<String>,
}

/// Goldens that are not written yet.
#[derive(Debug)]
pub(crate) struct Draft {
    pub goldens: Goldens,
    /// By test id, the evidence for each hole as it was inferred, even where an old golden is kept.
    pub reasons: BTreeMap<String, Reasons>,
    /// Lists whose order only more passes can explain.
    pub doubts: usize,
    pub survey: Survey,
}

impl Material<'_> {
    /// Whether every test of the suite ran.
    pub fn is_whole(&self) -> bool {
        self.tests.iter().filter(|test| test.layer != Layer::Seed).count() == self.suite.tests.len()
    }

    /// Judges each test that `pass` ran and `goldens` has, in file order.
    pub fn judge(&self, goldens: &Goldens, pass: &Pass) -> BTreeMap<String, Judged> {
        let mut judge = Judge::new(self.suite, &pass.origin);
        let judged = |test: &&Test| {
            let (golden, run) = (goldens.get(&test.id)?, pass.runs.get(&test.id)?);
            Some((test.id.clone(), judge.judge(test, golden, run, &pass.global, &pass.secrets)))
        };
        self.tests.iter().filter_map(judged).collect()
    }

    /// Drops from `goldens` each reading that `pass` rules out in a test that it otherwise bears out.
    pub fn narrow(&self, goldens: &mut Goldens, pass: &Pass) {
        for (id, judged) in
            self.judge(goldens, pass).into_iter().filter(|(_, judged)| judged.result.verdict == Verdict::Pass)
        {
            let steps = goldens.get_mut(&id).into_iter().flat_map(|golden| &mut golden.steps);
            steps.zip(&judged.judgements).for_each(|(step, judgement)| {
                judgement.iter().for_each(|judgement| judgement.narrow(&mut step.pattern))
            });
        }
    }

    /// Notes in `goldens` the symbols that share a value in `pass`, as an id does that is used again.
    pub fn allow_collisions(&self, goldens: &mut Goldens, pass: &Pass) {
        for (id, judged) in self.judge(goldens, pass) {
            if let Some(golden) = goldens.get_mut(&id) {
                let collisions =
                    judged.judgements.into_iter().flatten().flat_map(|judgement| judgement.collisions);
                golden.may_equal = golden
                    .may_equal
                    .drain(..)
                    .chain(collisions)
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect();
            }
        }
    }

    /// The ids of the tests that some pass does not bear out.
    fn failing(&self, goldens: &Goldens) -> BTreeSet<String> {
        let judged = self.passes.iter().flat_map(|pass| self.judge(goldens, pass));
        judged.filter(|(_, judged)| judged.result.verdict != Verdict::Pass).map(|(id, _)| id).collect()
    }

    pub fn draft(&self) -> Draft {
        let survey = Survey::of(&self.passes.iter().collect::<Vec<_>>());
        let (mut namer, mut seeded, mut doubts) = (Namer::default(), Sending::default(), 0);
        let mut inferred = Goldens::new();
        for (number, test) in self.tests.iter().enumerate() {
            let mut sending = seeded.clone();
            let run = self.passes[0].runs.get(&test.id).into_iter().flat_map(|run| &run.steps);
            test.steps.iter().zip(run).for_each(|(step, run)| sending.add(step, run));
            // If the first round names generated values, a second can find one in a text that comes before
            // the field which shows what it is.
            let named = namer.count();
            let first =
                Some(self.infer(number, &survey, &sending, &mut namer)).filter(|_| namer.count() == named);
            let (golden, doubted) =
                first.unwrap_or_else(|| self.infer(number, &survey, &sending, &mut namer));
            doubts += doubted;
            inferred.insert(test.id.clone(), golden);
            if test.layer == Layer::Seed {
                seeded = sending;
            }
        }
        let old: Goldens = self
            .tests
            .iter()
            .filter_map(|test| {
                Some((test.id.clone(), self.suite.golden(test).ok().filter(|old| !old.edited)?))
            })
            .collect();
        let mut names = Names::new(self.suite, &self.judge(&old, &self.passes[0]));
        self.tests.iter().for_each(|test| {
            inferred.get_mut(&test.id).into_iter().for_each(|golden| names.settle(golden, &namer))
        });
        self.passes.iter().for_each(|pass| self.allow_collisions(&mut inferred, pass));

        let reasons = inferred.iter().map(|(id, golden)| (id.clone(), reasons(golden))).collect();
        if old.is_empty() {
            return Draft { goldens: inferred, reasons, doubts, survey };
        }
        let (mut kept, mut goldens) = (old, inferred.clone());
        let broken = self.failing(&kept);
        self.passes.iter().for_each(|pass| self.narrow(&mut kept, pass));
        for (id, golden) in &mut goldens {
            match kept.remove(id) {
                Some(old) if !broken.contains(id) && is_worth_keeping(&old, golden) => *golden = old,
                Some(old) => carry_over(&old, golden),
                None => {}
            }
        }
        // What was kept of an old golden may not fit the names in a new seed or snapshot.
        for id in self.failing(&goldens) {
            goldens.extend(inferred.remove_entry(&id));
        }
        Draft { goldens, reasons, doubts, survey }
    }

    fn infer(&self, number: usize, survey: &Survey, sending: &Sending, namer: &mut Namer) -> (Golden, usize) {
        let test = self.tests[number];
        let evidence =
            if self.uncoloured.contains(&test.id) { Evidence::FreshInstances } else { self.evidence };
        let is_shared = test.is_shared();
        namer.enter((!is_shared).then_some(number));
        let follows_tests = !is_shared && self.tests[..number].iter().any(|earlier| !earlier.is_shared());
        let (mut steps, mut rules, mut doubts) = (Vec::new(), Vec::new(), 0);
        let (mut deleted, mut reusable) = (Vec::new(), Vec::new());
        for (index, step) in test.steps.iter().enumerate() {
            let deletes = names::has_word(&step.label, &["delete", "remove", "destroy"]);
            if deletes {
                deleted.extend(step.texts().into_iter().flat_map(|text| text.symbols()).last().cloned());
            } else if !step.is_read() {
                reusable.append(&mut deleted);
            }
            let samples = self.passes.iter().filter_map(|Pass { origin, global, palette, runs, .. }| {
                let step = runs.get(&test.id)?.steps.get(index).filter(|step| step.observation.is_some())?;
                Some(Sample { origin, global, palette, step })
            });
            let samples: Vec<_> = samples.collect();
            if let Some(observation) = samples
                .first()
                .and_then(|sample| sample.step.observation.as_deref())
                .filter(|_| step.is_frozen())
            {
                let directing = self.suite.rules_of(step).filter(|rule| rule.needs_recording());
                let directed: HashMap<_, _> = directing
                    .flat_map(|rule| rule.locate(observation).into_iter().map(|path| (path, &rule.kind)))
                    .collect();
                let mut inference = Inference {
                    samples,
                    evidence,
                    survey,
                    namer,
                    sending,
                    zone: &self.suite.config.zone,
                    directed,
                    reusable: &reusable,
                    in_seed: test.layer == Layer::Seed,
                    has_seed: !self.suite.seed.steps.is_empty(),
                    may_see_earlier_tests: follows_tests
                        && test.steps[..=index].iter().all(|step| step.is_read()),
                    doubts: 0,
                    recognised: Default::default(),
                    here: Default::default(),
                };
                let mut pattern: Pattern = inference.step(&names::resource(step));
                doubts += inference.doubts;
                let applied = self.suite.rules_of(step).filter(|rule| rule.apply(&mut pattern));
                rules.extend(applied.map(|rule| Suite::rule_name(steps.len(), rule)));
                steps.push(GoldenStep { label: step.label.clone(), pattern });
            }
            if deletes && evidence != Evidence::ColouredIds {
                namer.forget_ids();
            }
        }
        let (test, steps_digest) = (test.id.clone(), test.digest.clone());
        (
            Golden {
                test,
                steps_digest,
                evidence,
                needs_file_order: false,
                rules,
                may_equal: vec![],
                witnesses: vec![],
                unawaited: vec![],
                steps,
                edited: false,
            },
            doubts,
        )
    }
}
