//! Inferring what a rewrite means where it differs, so that the difference can be accepted.

use serde_json::Value;
use yardstick_golden::{DifferenceKind, Evidence, Form, Hole, Path, Pattern, Reading, Shape, Symbol};
use yardstick_history::AcceptedDifference;
use yardstick_runtime::{Finding, Review};
use yardstick_suite::{Layer, Suite};
use yardstick_vocabulary::{Vocabulary, singular, words};

use crate::infer::{self, Context, Facts, Memory, Namer, Palette, Sample, Sending, Survey, Trust};

/// For each of `findings`, its place with the meaning of what the rewrite gave there; `None` for one that
/// cannot be accepted.
pub fn pins(suite: &Suite, review: &Review, findings: &[Finding]) -> Vec<Option<AcceptedDifference>> {
    let (mut sending, mut survey, palette) = (Sending::default(), Survey::default(), Palette::default());
    let vocabulary = suite.vocabulary();
    suite.seed.steps.iter().for_each(|step| sending.add(step, &[], &vocabulary));
    review
        .test
        .steps
        .iter()
        .zip(&review.run.steps)
        .for_each(|(step, run)| sending.add(step, &run.sent, &vocabulary));
    survey
        .add_kinds(review.global.keys().chain(review.run.steps.iter().flat_map(|step| step.symbols.keys())));
    let accepted = |finding: &Finding| {
        let (place, sides) =
            (AcceptedDifference::place(review.test, finding)?, finding.difference.sides.as_ref()?);
        let Some(seen) = &sides.seen else { return Some(place) };
        let (index, mut memory) = (finding.step_number - 1, Memory::default());
        let step = &review.run.steps[index];
        let sample = Sample {
            pass: 0,
            observation: seen,
            origin: review.origin,
            global: review.global,
            local: &step.symbols,
            bound: &step.bound,
            timeline: step.timeline,
            palette: &palette,
            trust: Trust::Full,
            is_moved: false,
            is_echo: false,
            ticked: false,
        };
        let facts = Facts {
            resource: infer::resource(&review.test.steps[index]),
            in_seed: review.test.layer == Layer::Seed,
            has_seed: !suite.seed.steps.is_empty(),
            seed_writes: true,
            suite_writes: true,
            is_all_there_is: true,
            ..Facts::default()
        };
        let context = Context {
            facts: &facts,
            level: Evidence::OneInstance,
            survey: &survey,
            sending: &sending,
            vocabulary: &vocabulary,
            zone: &suite.config.zone,
            rules: Default::default(),
        };
        let mut pattern = if finding.difference.kind == DifferenceKind::Order {
            Pattern::literal(seen)
        } else {
            infer::part(&context, &sample, &finding.difference.path, seen, &mut memory)
        };
        free_generated(&mut pattern, &memory.namer, is_generated(sides.frozen.as_ref()));
        settle_ids(&mut pattern, &finding.difference.path, sides.frozen.as_ref(), &vocabulary);
        // One run cannot tell a new digest from a random value. The legacy app's was a constant.
        let is_only_a_shape = matches!(&pattern, Pattern::Text(text) if text.as_hole().is_some_and(|hole| matches!(hole.definite(), Some(Reading::Any(_)))));
        if is_only_a_shape && seen.is_string() && !is_generated(sides.frozen.as_ref()) {
            pattern = Pattern::literal(seen);
        }
        let bound = step
            .symbols
            .iter()
            .chain(review.global)
            .find(|(symbol, value)| *value == seen && is_named_in(sides.frozen.as_ref(), symbol));
        if let (Some((symbol, _)), Value::String(_)) = (bound, seen) {
            pattern = Pattern::Text(Hole::new(vec![Reading::symbol(symbol.clone())], "").into());
        }
        Some(AcceptedDifference { rewrite: Some(pattern.to_json()), ..place })
    };
    findings.iter().map(accepted).collect()
}

fn is_named_in(frozen: Option<&Value>, symbol: &Symbol) -> bool {
    frozen
        .and_then(|frozen| Pattern::from_json(frozen).ok())
        .is_some_and(|pattern| pattern.symbols().contains(&symbol))
}

/// An accepted value stands alone, so it cannot tie a generated value to any other: it keeps only the shape.
fn free_generated(pattern: &mut Pattern, namer: &Namer, ids_are_generated: bool) {
    pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
        pattern.edit_own_holes(|_, hole| {
            for reading in &mut hole.readings {
                let Reading::Symbol { symbol, shape, form } = reading else { continue };
                match (namer.value(symbol).filter(|_| symbol.is_generated()), *shape) {
                    (None, _) => {}
                    (Some(_), Some(shape)) if *form == Form::Plain => *reading = Reading::Any(shape),
                    (Some(value), None) if !ids_are_generated => {
                        *reading = Reading::Literal(form.apply(value).into_owned())
                    }
                    (Some(_), None) if !matches!(form, Form::First(_) | Form::Last(_)) => {
                        *reading = Reading::Any(Shape::Integer)
                    }
                    (Some(_), _) => *reading = Reading::Any(Shape::Text),
                }
            }
        });
    });
}

/// A number of this many digits that equals an id is that id.
const TELLING_DIGITS: usize = 3;

/// Leaves one reading in each hole that a symbol may fill, and no generated id as a constant. On one fresh instance
/// many things have the id 1, and a choice among them all would accept the wrong thing.
fn settle_ids(pattern: &mut Pattern, place: &Path, frozen: Option<&Value>, vocabulary: &Vocabulary) {
    pattern.walk_mut(&mut place.clone(), &mut |path, pattern| {
        let key = path.keys().next().unwrap_or("");
        let is_raw_id = matches!(pattern, Pattern::Scalar(id) if id.as_u64().is_some_and(|id| id > 0));
        if is_raw_id && vocabulary.is_id(key) && is_generated(frozen) {
            *pattern = Pattern::Number(Hole::new(vec![Reading::Any(Shape::Integer)], ""));
        }
        let text: String = pattern.own_templates().iter().map(|template| template.skeleton()).collect();
        let is_whole_value = matches!(text.as_str(), "" | "\0");
        let subjects: Vec<_> =
            vocabulary.subject(key).into_iter().chain(words(&text).iter().map(|it| singular(it))).collect();
        pattern.edit_own_holes(|_, hole| {
            let is_id = |it: &Reading| it.as_symbol().is_some() || *it == Reading::Any(Shape::Integer);
            if hole.definite().is_some() || !hole.readings.iter().any(is_id) {
                return;
            }
            let only = |fits: &dyn Fn(&Symbol) -> bool| {
                let mut fitting =
                    hole.readings.iter().filter(|reading| reading.as_symbol().is_some_and(fits));
                fitting.next().filter(|_| fitting.next().is_none()).cloned()
            };
            let constant = hole.readings.iter().find(|reading| matches!(reading, Reading::Literal(_)));
            let is_telling =
                matches!(constant, Some(Reading::Literal(digits)) if digits.len() >= TELLING_DIGITS);
            let is_its_kind = |symbol: &Symbol| subjects.iter().any(|it| vocabulary.means(it, symbol.kind()));
            let chosen = only(&|symbol| is_named_in(frozen, symbol))
                .or_else(|| only(&|symbol| !vocabulary.is_amount(key) && (is_telling || is_its_kind(symbol))))
                .or_else(|| constant.filter(|_| is_whole_value && !vocabulary.is_id(key)).cloned());
            hole.readings = vec![chosen.unwrap_or(Reading::Any(Shape::Integer))];
        });
    });
}

/// Where the legacy app had a fixed id, so has a fresh instance of the rewrite.
fn is_generated(frozen: Option<&Value>) -> bool {
    frozen.is_none_or(|frozen| frozen.to_string().contains("${"))
}
