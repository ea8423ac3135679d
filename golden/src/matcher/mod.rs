//! Holding an observation against its pattern.

mod alignment;
mod buckets;
mod lists;
mod maps;
mod prose;
mod rows;
mod text;

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use crate::describe::{Describer, excerpt};
use crate::time::Timeline;
use crate::value::{canonical_number, same, text_of};
use crate::{
    Difference, DifferenceKind, Form, JsonType, Origin, Path, Pattern, Segment, Sides, Symbol, Symbols,
};

/// The most differences that one step reports.
const MAX_DIFFERENCES: usize = 1000;
/// How many rows the search for an order may try in one step, beyond a few for each row.
const BUDGET: usize = 2_000_000;

/// What is known of one instance at one step.
#[derive(Clone, Copy, Debug)]
pub struct Scene<'s> {
    pub origin: &'s Origin,
    /// What the seed bound, and what the run gave.
    pub global: &'s Symbols,
    /// What this test bound.
    pub local: &'s Symbols,
    pub timeline: Timeline,
}

/// What matching has found out so far: the values of the symbols that no step binds.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    values: HashMap<Symbol, String>,
    /// Who has each random value.
    randoms: HashMap<String, Symbol>,
}

impl Learned {
    pub(crate) fn value<'v>(&'v self, scene: &Scene<'v>, symbol: &Symbol) -> Option<Cow<'v, str>> {
        match scene.local.get(symbol).or_else(|| scene.global.get(symbol)) {
            Some(value) => text_of(value),
            None => self.values.get(symbol).map(Cow::from),
        }
    }

    /// Each symbol that took its value from an observation.
    pub fn iter(&self) -> impl Iterator<Item = (&Symbol, &str)> {
        self.values.iter().map(|(symbol, value)| (symbol, value.as_str()))
    }

    /// Takes out what was seen in place of environment variables that the run did not give.
    pub fn take_variables(&mut self) -> Vec<(Symbol, String)> {
        self.values.extract_if(|symbol, _| symbol.variable().is_some()).collect()
    }

    /// What every test shares of this: the seed's symbols.
    pub fn of_seed(mut self) -> Learned {
        self.values.retain(|symbol, _| symbol.is_of_seed());
        self.randoms.retain(|_, symbol| symbol.is_of_seed() || !symbol.is_generated());
        self
    }
}

/// The search for an order of a list's rows ran out of budget, so there is no verdict.
#[derive(Debug, thiserror::Error)]
#[error(
    "matching the rows of {path} in any order ran out of its budget of {BUDGET} tries; give the read an order"
)]
pub struct OverBudget {
    pub path: Path,
}

/// The result of matching one observation.
#[derive(Debug, Default)]
pub struct Judgement {
    pub differences: Vec<Difference>,
    /// The symbols that had the value of another; each has a difference too.
    pub collisions: Vec<Symbol>,
    /// For each ambiguous hole, by its address, which of its readings held.
    held: HashMap<usize, Vec<bool>>,
}

impl Judgement {
    /// Drops the readings that did not hold from `pattern`, which must be the very one that was judged.
    pub fn narrow(&self, pattern: &mut Pattern) {
        // Editing moves holes, so the verdicts are looked up by address first, then applied in that order.
        pattern.walk_mut(&mut Path::default(), &mut |_, pattern| {
            let verdicts: Vec<_> = pattern
                .own_holes()
                .into_iter()
                .map(|hole| self.held.get(&std::ptr::from_ref(hole).addr()))
                .collect();
            let mut verdicts = verdicts.into_iter();
            pattern.edit_own_holes(|_, hole| {
                if let Some(held) = verdicts.next().flatten() {
                    let mut held = held.iter();
                    hole.readings.retain(|_| held.next().is_none_or(|held| *held));
                }
            });
        });
    }
}

#[derive(Clone, Copy)]
enum Step<'p> {
    Key(&'p crate::Template),
    Index(usize),
}

/// Where a symbol first showed in this observation.
struct Sighting {
    symbol: Symbol,
    path: Path,
    random: bool,
}

/// Matches one observation.
pub struct Matcher<'m, 'p> {
    scene: &'m Scene<'m>,
    learned: &'m mut Learned,
    /// The symbols learned in this observation, in order, so that a trial can be undone.
    trail: Vec<Symbol>,
    /// In a trial nothing is reported, and the first mismatch ends the walk.
    in_trial: bool,
    /// A trial has just matched what is walked, pair by pair, so only its holes are of interest.
    is_known_to_match: bool,
    here: Vec<Step<'p>>,
    tries_left: usize,
    over_budget: Option<Path>,
    judgement: Judgement,
    sightings: Vec<Sighting>,
    sighted: std::collections::HashSet<Symbol>,
    /// Pieces of symbols that came before the whole value did.
    pieces: Vec<(Symbol, Form, String, Path)>,
    rows: rows::Rows,
}

impl std::fmt::Debug for Matcher<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Matcher").finish_non_exhaustive()
    }
}

impl<'m, 'p> Matcher<'m, 'p> {
    fn new(scene: &'m Scene<'m>, learned: &'m mut Learned) -> Self {
        Matcher {
            scene,
            learned,
            trail: Vec::new(),
            in_trial: false,
            is_known_to_match: false,
            here: Vec::new(),
            tries_left: BUDGET,
            over_budget: None,
            judgement: Judgement::default(),
            sightings: Vec::new(),
            sighted: Default::default(),
            pieces: Vec::new(),
            rows: rows::Rows::default(),
        }
    }

    /// Whether each leaf of `value` matches. It stops at the first that does not, and learns nothing. What
    /// only a whole observation shows, such as two things with one id, is left to [`judge`](Self::judge).
    pub fn fits(pattern: &'p Pattern, value: &Value, scene: &'m Scene<'m>, learned: &'m mut Learned) -> bool {
        Matcher::new(scene, learned).would_match(pattern, value)
    }

    /// Holds `observation` against `pattern`. Symbols of one kind must differ unless one is in `may_equal`.
    pub fn judge(
        pattern: &'p Pattern,
        observation: &Value,
        scene: &'m Scene<'m>,
        learned: &'m mut Learned,
        may_equal: &[Symbol],
    ) -> Result<Judgement, OverBudget> {
        let mut matcher = Matcher::new(scene, learned);
        matcher.walk(pattern, observation);
        if let Some(path) = matcher.over_budget {
            return Err(OverBudget { path });
        }
        matcher.check_pieces();
        matcher.check_distinct(may_equal);
        let mut judgement = matcher.judgement;
        judgement.differences.extend(matcher.rows.inconsistent());
        // A wrong status explains the rest, so it comes first.
        judgement.differences.sort_by_key(|difference| difference.path != Path::of("status"));
        Ok(judgement)
    }

    fn walk(&mut self, pattern: &'p Pattern, value: &Value) -> bool {
        match (pattern, value) {
            (Pattern::Ignored, _) => true,
            (Pattern::Optional(inner), _) => self.walk(inner, value),
            (Pattern::Typed(json_type), _) if *json_type == JsonType::of(value) => true,
            (Pattern::Scalar(expected), _) if same(expected, value) => true,
            (Pattern::Number(hole), Value::Number(number)) => {
                self.number(pattern, hole, &canonical_number(number.as_str()), value)
            }
            (Pattern::Text(template), Value::String(text)) => self.text(pattern, template, text, value),
            (Pattern::Prose(lines), Value::String(text)) => self.prose(lines, text),
            (Pattern::List(items, order), Value::Array(values)) => self.list(items, order, values),
            (Pattern::Map { entries, open }, Value::Object(map)) => self.map(entries, *open, map),
            (Pattern::Encoded(encoding, inner), Value::String(text)) => match encoding.decode(text) {
                Some(decoded) => self.walk(inner, &decoded),
                None => self.differ(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
                    (
                        words.expected(pattern),
                        format!("{}, {}", words.actual(value, None), encoding.failure()),
                    )
                }),
            },
            _ => self.differ(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
                let (expected, actual) = (words.expected(pattern), words.actual(value, None));
                match (pattern, value) {
                    (Pattern::Number(_) | Pattern::Scalar(Value::Number(_)), Value::String(_)) => {
                        (format!("{expected}, a number"), format!("{actual}, a string"))
                    }
                    (Pattern::Text(_), Value::Number(_)) => {
                        (format!("{expected}, a string"), format!("{actual}, a number"))
                    }
                    _ => (expected, actual),
                }
            }),
        }
    }

    /// Runs `inner` one step further down.
    fn at<T>(&mut self, step: Step<'p>, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.here.push(step);
        let result = inner(self);
        self.here.pop();
        result
    }

    /// Runs `inner` without reporting. What it learned is kept if it succeeds.
    fn trial(&mut self, inner: impl FnOnce(&mut Self) -> bool) -> bool {
        let (mark, outer) = (self.trail.len(), std::mem::replace(&mut self.in_trial, true));
        let matched = self.knowing(false, inner);
        self.in_trial = outer;
        if !matched {
            self.undo(mark);
        }
        matched
    }

    /// Runs `inner` on what `is_known` to match, or is not.
    fn knowing(&mut self, is_known: bool, inner: impl FnOnce(&mut Self) -> bool) -> bool {
        let outer = std::mem::replace(&mut self.is_known_to_match, is_known);
        let matched = inner(self);
        self.is_known_to_match = outer;
        matched
    }

    /// Whether `value` would match, with nothing reported or learned.
    fn would_match(&mut self, pattern: &'p Pattern, value: &Value) -> bool {
        let mark = self.trail.len();
        let matched = self.trial(|matcher| matcher.walk(pattern, value));
        self.undo(mark);
        matched
    }

    fn undo(&mut self, mark: usize) {
        for symbol in self.trail.drain(mark..) {
            self.learned.values.remove(&symbol);
        }
    }

    fn path(&self) -> Path {
        let segment = |step: &Step| match step {
            Step::Key(key) => Segment::Key(key.as_key()),
            Step::Index(index) => Segment::Index(*index),
        };
        Path(self.here.iter().map(segment).collect())
    }

    /// Reports a difference here, as expected and actual. Always `false`, for the caller to return.
    fn differ(
        &mut self,
        kind: DifferenceKind,
        frozen: Option<&Pattern>,
        seen: Option<&Value>,
        words: impl FnOnce(&Describer) -> (String, String),
    ) -> bool {
        if self.in_trial || self.judgement.differences.len() > MAX_DIFFERENCES {
            return false;
        } else if self.judgement.differences.len() == MAX_DIFFERENCES {
            // It has no sides, so accepting all the others does not let the rest through.
            let expected = format!("at most the limit of {MAX_DIFFERENCES} differences in one step");
            self.report_at(
                self.path(),
                expected,
                "more from here on; a rule can free many rows at once".into(),
            );
        } else {
            let (expected, actual) = words(&Describer { scene: self.scene, learned: self.learned });
            let sides = Sides { frozen: frozen.map(Pattern::to_json), seen: seen.cloned() };
            let sides = (frozen.is_some() || seen.is_some()).then(|| sides.into());
            self.judgement.differences.push(Difference { path: self.path(), kind, expected, actual, sides });
        }
        false
    }

    fn missing(&mut self, pattern: &Pattern) -> bool {
        self.differ(DifferenceKind::Missing, Some(pattern), None, |words| {
            (words.expected(pattern), "nothing".to_owned())
        })
    }

    fn report_at(&mut self, path: Path, expected: String, actual: String) {
        let (kind, actual) = (DifferenceKind::Changed, excerpt(actual));
        self.judgement.differences.push(Difference::in_words(path, kind, expected, actual));
    }

    fn check_pieces(&mut self) {
        for (symbol, form, piece, path) in std::mem::take(&mut self.pieces) {
            if self.learned.value(self.scene, &symbol).is_some_and(|whole| form.apply(&whole) != piece) {
                self.report_at(path, format!("{symbol}{form}"), format!("{piece:?}"));
            }
        }
    }

    /// Two things of one kind in one response have two ids, and no random value comes twice in a test.
    fn check_distinct(&mut self, may_equal: &[Symbol]) {
        let mut owners: HashMap<(String, String), Symbol> = HashMap::new();
        for Sighting { symbol, path, random } in std::mem::take(&mut self.sightings) {
            let Some(value) = self.learned.value(self.scene, &symbol).map(Cow::into_owned) else { continue };
            if may_equal.contains(&symbol) || symbol.is_given() {
                continue;
            }
            let owner = if random {
                self.learned.randoms.entry(value.clone()).or_insert_with(|| symbol.clone())
            } else {
                let is_twin = |(other, bound): &(&Symbol, &Value)| {
                    symbol.is_of_seed()
                        && other.kind() == symbol.kind()
                        && text_of(bound).as_deref() == Some(&value)
                };
                let seeded = self.scene.global.iter().find(is_twin).map_or(&symbol, |(other, _)| other);
                owners.entry((symbol.kind().to_owned(), value.clone())).or_insert_with(|| seeded.clone())
            };
            if *owner != symbol {
                let actual = if random {
                    format!("the same value as {owner}")
                } else {
                    format!("{value}, the id of {owner}")
                };
                self.judgement.collisions.extend([owner.clone(), symbol.clone()]);
                self.report_at(path, format!("{symbol}, with a value of its own"), actual);
            }
        }
    }
}
