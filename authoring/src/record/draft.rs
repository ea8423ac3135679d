//! From passes to goldens that are not written yet.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::{Evidence, Golden, GoldenStep, Symbol};
use yardstick_suite::{Layer, Step, Suite, Test};

use super::continuity::{Names, carry_over, is_worth_keeping};
use super::passes::{Goldens, Passes};
use crate::infer::{self, Context, Facts, Memory, Notes, Question, Sending, Survey};

/// Stands for the second run among the numbers of the passes.
const AGAIN: usize = usize::MAX;

#[derive(Debug, Default)]
pub(super) struct Draft {
    pub goldens: Goldens,
    /// By test id, what inference had to say, even where an old golden is kept.
    pub notes: BTreeMap<String, Notes>,
    pub survey: Survey,
}

impl Draft {
    /// A quick draft, good only for its questions.
    pub fn sketch(passes: &Passes) -> Draft {
        infer_all(passes, passes.survey(), &mut Memory::default(), false)
    }

    /// The goldens that `passes` speak for. An old one is kept if it says as much.
    pub fn of(passes: &Passes) -> Draft {
        // What one test shows about a field holds for the tests before it too, so all are inferred twice.
        let mut memory = Memory::default();
        let survey = infer_all(passes, passes.survey(), &mut memory, false).survey;
        memory.namer = Default::default();
        let mut draft = infer_all(passes, survey, &mut memory, true);

        let stored =
            |test: &&Test| Some((test.id.clone(), passes.suite.golden(test).ok().filter(|old| !old.edited)?));
        let old: Goldens = passes.tests.iter().filter_map(stored).collect();
        let mut names = Names::new(passes.suite, &passes.judge(&old, passes.first()));
        for test in &passes.tests {
            draft
                .goldens
                .get_mut(&test.id)
                .into_iter()
                .for_each(|golden| names.settle(golden, &memory.namer));
        }
        passes.all.iter().for_each(|pass| passes.allow_collisions(&mut draft.goldens, pass));
        if !old.is_empty() {
            draft.goldens = keep_what_holds(passes, old, draft.goldens);
        }
        draft
    }

    pub fn questions(&self, test: &Test) -> impl Iterator<Item = &Question> + use<'_> {
        self.notes.get(&test.id).into_iter().flat_map(|notes| &notes.questions)
    }
}

fn keep_what_holds(passes: &Passes, mut old: Goldens, mut inferred: Goldens) -> Goldens {
    let broken: BTreeSet<_> = passes.unstable(&old).into_iter().map(|result| result.id).collect();
    passes.all.iter().for_each(|pass| passes.narrow(&mut old, pass));
    let mut goldens = inferred.clone();
    for (id, golden) in &mut goldens {
        match old.remove(id) {
            Some(old) if !broken.contains(id) && is_worth_keeping(&old, golden) => *golden = old,
            Some(old) => carry_over(&old, golden),
            None => {}
        }
    }
    // What was kept of an old golden may not fit the names in a new seed or snapshot.
    for result in passes.unstable(&goldens) {
        goldens.extend(inferred.remove_entry(&result.id));
    }
    goldens
}

/// Infers every test. With `looks_back`, one that names a generated value is inferred again, since the value may
/// have come in a text before the field that shows what it is.
fn infer_all(passes: &Passes, survey: Survey, memory: &mut Memory, looks_back: bool) -> Draft {
    let (mut goldens, mut all_notes, mut seeded) = (Goldens::new(), BTreeMap::new(), Sending::default());
    let suite = passes.suite;
    let of_suite = Facts {
        has_seed: !suite.seed.steps.is_empty(),
        seed_writes: passes.test_writes(&suite.seed),
        suite_writes: passes.suite_writes(),
        is_shared: suite.staging().is_shared(),
        ..Facts::default()
    };
    let first_of_its_own = passes.tests.iter().position(|test| !test.is_shared());
    for (number, test) in passes.tests.iter().enumerate() {
        let mut sending = seeded.clone();
        let run = passes.first().runs.get(&test.id).into_iter().flat_map(|run| &run.steps);
        test.steps.iter().zip(run).for_each(|(step, run)| sending.add(step, &run.sent, &passes.vocabulary));
        let facts = Facts {
            in_seed: test.layer == Layer::Seed,
            may_see_earlier_tests: first_of_its_own.is_some_and(|first| first < number),
            ..of_suite.clone()
        };
        let inference = TestInference { passes, survey: &survey, sending: &sending, test, number, facts };
        let named = memory.namer.count();
        let mut inferred = inference.run(memory);
        if looks_back && memory.namer.count() > named {
            inferred = inference.run(memory);
        }
        goldens.insert(test.id.clone(), inferred.0);
        all_notes.insert(test.id.clone(), inferred.1);
        if test.layer == Layer::Seed {
            seeded = sending;
        }
    }
    Draft { goldens, notes: all_notes, survey }
}

struct TestInference<'t> {
    passes: &'t Passes<'t>,
    survey: &'t Survey,
    sending: &'t Sending,
    test: &'t Test,
    /// Its place among the recorded tests.
    number: usize,
    /// Those that hold before its first step.
    facts: Facts,
}

impl TestInference<'_> {
    fn run(&self, memory: &mut Memory) -> (Golden, Notes) {
        let (passes, test, mut facts) = (self.passes, self.test, self.facts.clone());
        let level =
            if passes.uncoloured.contains(&test.id) { Evidence::FreshInstances } else { passes.level };
        memory.namer.enter((!test.is_shared()).then_some(self.number));
        let (mut steps, mut rules, mut deleted) = (Vec::new(), Vec::new(), Vec::new());
        for (index, step) in test.steps.iter().enumerate() {
            let deletes = passes.vocabulary.is_delete(&step.label);
            self.advance(&mut facts, index, step);
            if deletes {
                deleted.extend(step.texts().into_iter().flat_map(|text| text.symbols()).last().cloned());
            } else if facts.writes {
                facts.reusable.append(&mut deleted);
            }
            if let Some(mut pattern) = self.step(step, &facts, level, memory) {
                let applied = passes
                    .suite
                    .rules_of(step)
                    .filter(|rule| passes.suite.apply_rule(test, rule, &mut pattern));
                rules.extend(applied.map(|rule| Suite::rule_name(steps.len(), rule)));
                steps.push(GoldenStep { label: step.label.clone(), pattern });
            }
            if deletes && level != Evidence::ColouredIds {
                memory.namer.forget_ids();
            }
        }
        let notes = memory.finish_test(steps.iter_mut().map(|step| &mut step.pattern));
        let golden = Golden {
            test: test.id.clone(),
            steps_digest: test.digest.clone(),
            evidence: level,
            needs_file_order: false,
            rules,
            may_equal: self.may_share_an_id(&steps, &facts.reusable),
            witnesses: vec![],
            unawaited: vec![],
            steps,
            edited: false,
        };
        (golden, notes)
    }

    /// Makes `facts` those of `step`.
    fn advance(&self, facts: &mut Facts, index: usize, step: &Step) {
        let run = self.passes.first().runs.get(&self.test.id).and_then(|run| run.steps.get(index));
        (facts.index, facts.resource, facts.writes) =
            (index, infer::resource(step), self.passes.writes(step));
        (facts.is_unordered, facts.has_messages) =
            run.map_or((false, false), |run| (run.unordered, run.has_messages));
        facts.in_browser = step.browser().is_some();
        if facts.writes {
            let verb = step.label.split(' ').next().unwrap_or_default();
            facts.latest_write = Some((index, format!("{verb} {}", facts.resource)));
            facts.may_see_earlier_tests = false;
        }
    }

    /// The pattern of `step`, if it is frozen.
    fn step(
        &self,
        step: &Step,
        facts: &Facts,
        level: Evidence,
        memory: &mut Memory,
    ) -> Option<yardstick_golden::Pattern> {
        let (passes, id) = (self.passes, self.test.id.as_str());
        let first = passes.first().sample(0, id, facts.index)?;
        if !step.is_frozen() {
            return None;
        }
        let numbered = passes.all.iter().enumerate();
        let samples: Vec<_> =
            numbered.filter_map(|(number, pass)| pass.sample(number, id, facts.index)).collect();
        let again = passes.again.as_ref().and_then(|pass| pass.sample(AGAIN, id, facts.index));
        let deciding = passes.suite.rules_of(step).filter(|rule| rule.needs_recording());
        let context = Context {
            facts,
            level,
            survey: self.survey,
            sending: self.sending,
            vocabulary: &passes.vocabulary,
            zone: &passes.suite.config.zone,
            rules: deciding
                .flat_map(|rule| rule.locate(first.observation).into_iter().map(|at| (at, &rule.kind)))
                .collect(),
        };
        Some(infer::step(&context, &samples, again.as_ref(), &passes.first().secrets, memory))
    }

    /// The bound symbols that a right rewrite may give the id of another of their kind: those of deleted rows, and
    /// those of a kind that the suite uses for several tables.
    fn may_share_an_id(&self, steps: &[GoldenStep], reusable: &[Symbol]) -> Vec<Symbol> {
        let shown: BTreeSet<_> = steps.iter().flat_map(|step| step.pattern.symbols()).collect();
        let may_share =
            |symbol: &&Symbol| reusable.contains(symbol) || self.survey.spans_tables(symbol.kind());
        let has_a_fellow =
            |symbol: &&Symbol| shown.iter().any(|other| other != symbol && other.kind() == symbol.kind());
        shown
            .iter()
            .copied()
            .filter(|symbol| !symbol.is_generated())
            .filter(may_share)
            .filter(has_a_fellow)
            .cloned()
            .collect()
    }
}
