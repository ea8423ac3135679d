//! Judging a reply by a golden that is made on the spot from the legacy app's replies.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::time::{Timeline, Window};
use yardstick_golden::{Evidence, Golden, GoldenStep, Origin, Symbols};
use yardstick_probes::PageOptions;
use yardstick_runtime::{Finding, Intended, Judge, Review, Secrets, StepRun, TestRun};
use yardstick_suite::spec::{StepSpec, TestSpec};
use yardstick_suite::{Suite, SuiteError, Test, TestBuilder};
use yardstick_vocabulary::Vocabulary;

use crate::drafting::compare::Allowances;
use crate::infer::{self, Context, Facts, Memory, Palette, Sample, Sending, Survey, Trust};

pub(super) struct Judging<'s> {
    suite: &'s Suite,
    pub vocabulary: Vocabulary,
    pub pages: PageOptions,
    pub secrets: Secrets,
    allowances: Allowances<'s>,
    intended: Intended,
    /// The legacy app's address, which stands for the rewrite's too.
    origin: Origin,
}

/// One request, and the time in which all replies to it came.
pub(super) struct Case<'c> {
    pub test: &'c Test,
    pub is_write: bool,
    pub window: Window,
}

impl<'s> Judging<'s> {
    pub fn new(suite: &'s Suite, legacy: &Url) -> Result<Self, SuiteError> {
        let (allowances, mut pages) = (Allowances::load(suite)?, PageOptions::default());
        pages.ignored = suite.config.rules.iter().filter_map(|rule| rule.region().cloned()).collect();
        Ok(Judging {
            suite,
            vocabulary: suite.vocabulary(),
            pages,
            secrets: Secrets::of(suite, std::iter::empty()),
            intended: allowances.intended(&[])?,
            allowances,
            origin: Origin::new(legacy.scheme(), legacy.host_str().unwrap_or_default(), legacy.port(), ""),
        })
    }

    /// A test with one step for the operation `name`, by which the suite's allowances know it.
    pub fn test_for(&self, name: &str) -> Result<Test, SuiteError> {
        let build = |step: Value| {
            let spec = TestSpec::new("shadow", vec![StepSpec::from_value(&step)?]);
            TestBuilder::without_fragments(self.suite).test("probes/shadow.yaml", &spec, &BTreeSet::new())
        };
        let (verb, subject) = name.split_once(' ').unwrap_or_default();
        let own = build(json!({verb.to_lowercase(): subject, "as": "anonymous"})).ok();
        let own = own.filter(|test| test.steps.len() == 1 && test.steps[0].call().is_some());
        let mut test = own.map_or_else(|| build(json!({"get": "/", "as": "anonymous"})), Ok)?;
        test.id = name.to_owned();
        Ok(test)
    }

    fn timeline(&self, case: &Case) -> Timeline {
        Timeline {
            seed: case.window,
            now: case.window,
            tolerance: self.suite.config.tolerance.as_millis() as i64,
        }
    }

    /// What the legacy app's `observations` have in common. Both apps hold the same data, so ids, keys and old times
    /// stay as they are, unless a write has just made them.
    pub fn golden(&self, case: &Case, observations: &[Arc<Value>]) -> Golden {
        let (step, none, palette) = (&case.test.steps[0], Symbols::new(), Palette::default());
        let sample = |(pass, observation)| Sample {
            pass,
            observation,
            origin: &self.origin,
            global: &none,
            local: &none,
            bound: &[],
            timeline: self.timeline(case),
            palette: &palette,
            trust: Trust::Full,
            is_moved: false,
            is_echo: false,
            ticked: false,
        };
        let samples: Vec<_> = observations.iter().map(Arc::as_ref).enumerate().map(sample).collect();
        let mut survey = Survey::default();
        observations[1..].iter().for_each(|other| survey.add_pair(&observations[0], other));
        let facts = Facts {
            resource: infer::resource(step),
            writes: case.is_write,
            suite_writes: case.is_write,
            is_all_there_is: case.is_write,
            ..Facts::default()
        };
        let deciding = self.suite.rules_of(step).filter(|rule| rule.needs_recording());
        let places =
            deciding.flat_map(|rule| rule.locate(&observations[0]).into_iter().map(|at| (at, &rule.kind)));
        let context = Context {
            facts: &facts,
            level: Evidence::OneInstance,
            survey: &survey,
            sending: &Sending::default(),
            vocabulary: &self.vocabulary,
            zone: &self.suite.config.zone,
            rules: places.collect(),
        };
        let mut memory = Memory::default();
        let mut pattern = infer::step(&context, &samples, None, &self.secrets, &mut memory);
        memory.finish_test([&mut pattern].into_iter());
        // All rows are somebody's here, so `own` would leave none.
        for rule in self.suite.rules_of(step).filter(|rule| rule.kind != yardstick_golden::RuleKind::Own) {
            rule.apply(&mut pattern);
        }
        Golden {
            test: case.test.id.clone(),
            steps_digest: String::new(),
            evidence: Evidence::OneInstance,
            needs_file_order: false,
            rules: vec![],
            may_equal: vec![],
            witnesses: vec![],
            unawaited: vec![],
            steps: vec![GoldenStep { label: step.label.clone(), pattern }],
            edited: false,
        }
    }

    /// Where `observation` breaks `golden` in a way that the suite does not allow. `None` if there is no verdict.
    pub fn findings(&self, case: &Case, golden: &Golden, observation: &Arc<Value>) -> Option<Vec<Finding>> {
        let (mut step, none) = (StepRun::default(), Symbols::new());
        (step.observation, step.timeline) = (Some(observation.clone()), self.timeline(case));
        let run = TestRun { steps: vec![step], ..TestRun::default() };
        let mut judge = Judge::new(self.suite, &self.origin).expecting(&self.intended);
        let judged = judge.judge(case.test, golden, &run, &none, &self.secrets);
        let review = Review {
            test: case.test,
            run: &run,
            origin: &self.origin,
            global: &none,
            secrets: &self.secrets,
        };
        let mut result = self.allowances.apply(&review, golden, judged);
        // With another status the body is another thing altogether.
        if result.findings.first().is_some_and(|it| it.difference.path.to_string() == "status") {
            result.findings.truncate(1);
        }
        (result.reason.is_none() || !result.findings.is_empty()).then_some(result.findings)
    }
}
