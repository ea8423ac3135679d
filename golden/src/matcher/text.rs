//! Matching templates against text.

use std::collections::HashSet;

use serde_json::Value;

use super::{Matcher, Sighting, Step};
use crate::{Alphabet, DifferenceKind, Form, Hole, Part, Pattern, Reading, Shape, Symbol, Template};

/// Where a template may end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// At the end of the text.
    Whole,
    /// Anywhere; and a line break in the text counts as a space or as nothing.
    Prose,
}

/// One search for the way in which a template covers a text.
struct Search<'p, 't> {
    parts: &'p [Part],
    text: &'t str,
    mode: Mode,
    /// Each hole that has matched, with its text.
    filled: Vec<(&'p Hole, &'t str)>,
    /// Parts and positions that are known to lead nowhere.
    dead_ends: HashSet<(usize, usize)>,
    /// The furthest hole that was tried, and where.
    furthest: Option<(&'p Hole, usize)>,
    /// Whether that hole matched, so that it is not to blame.
    passed_furthest: bool,
}

/// How far a template got.
pub(super) enum Outcome<'p> {
    /// It matched this many bytes.
    Matched(usize),
    /// It did not; this hole, at this position, is to blame.
    Failed(Option<(&'p Hole, usize)>),
}

/// The length of the beginning of `text` that reads as `literal`, when line breaks are free.
fn loose_length(literal: &str, text: &str) -> Option<usize> {
    let (text, mut position) = (text.as_bytes(), 0);
    for expected in literal.bytes() {
        if text.get(position) == Some(&b'\n') && expected != b' ' {
            position += 1;
        }
        let actual = *text.get(position)?;
        if actual != expected && (actual, expected) != (b'\n', b' ') {
            return None;
        }
        position += 1;
    }
    Some(position)
}

impl<'p> Matcher<'_, 'p> {
    pub(super) fn number(&mut self, pattern: &Pattern, hole: &'p Hole, text: &str, value: &Value) -> bool {
        if hole.readings.iter().any(|reading| self.holds(reading, text) && self.accept(reading, text)) {
            self.note(hole, text, "", 0);
            return true;
        }
        self.differ(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
            (words.expected(pattern), words.actual(value, Some((hole, text))))
        })
    }

    pub(super) fn text(
        &mut self,
        pattern: &Pattern,
        template: &'p Template,
        text: &str,
        value: &Value,
    ) -> bool {
        let Outcome::Failed(blamed) = self.cover(template, text, Mode::Whole) else { return true };
        if text.contains('\n') && template.skeleton().contains('\n') {
            return self.differ(DifferenceKind::Lines, Some(pattern), Some(value), |words| {
                (words.filled(template), text.to_owned())
            });
        }
        self.differ(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
            let mut expected = words.expected(pattern);
            if let Some((hole, _)) = blamed.filter(|_| template.as_hole().is_none()) {
                expected = format!("{expected}, with {}", words.hole(hole));
            }
            let hole = blamed.or(template.as_hole().map(|hole| (hole, 0)));
            (expected, words.actual(value, hole.map(|(hole, position)| (hole, &text[position..]))))
        })
    }

    /// Matches `template` against the beginning of `text`, learning symbols if it succeeds.
    pub(super) fn cover(&mut self, template: &'p Template, text: &str, mode: Mode) -> Outcome<'p> {
        if let (Some(literal), Mode::Whole) = (template.as_literal(), mode) {
            return if literal == text { Outcome::Matched(text.len()) } else { Outcome::Failed(None) };
        }
        let (filled, dead_ends) = (Vec::new(), HashSet::new());
        let mut search = Search {
            parts: template.parts(),
            text,
            mode,
            filled,
            dead_ends,
            furthest: None,
            passed_furthest: false,
        };
        let Some(length) = self.search(&mut search, 0, 0) else {
            return Outcome::Failed(search.furthest.filter(|_| !search.passed_furthest));
        };
        if !self.in_trial {
            let skeleton = if template.holes().any(|hole| hole.definite().is_none()) {
                template.skeleton()
            } else {
                String::new()
            };
            for (number, (hole, text)) in search.filled.into_iter().enumerate() {
                self.note(hole, text, &skeleton, if mode == Mode::Prose { usize::MAX } else { number });
            }
        }
        Outcome::Matched(length)
    }

    fn search(&mut self, search: &mut Search<'p, '_>, part: usize, mut position: usize) -> Option<usize> {
        let hole = match search.parts.get(part) {
            None => return (search.mode == Mode::Prose || position == search.text.len()).then_some(position),
            Some(Part::Text(literal)) => {
                let rest = &search.text[position..];
                let length = match search.mode {
                    Mode::Whole => rest.starts_with(literal.as_str()).then_some(literal.len())?,
                    Mode::Prose => loose_length(literal, rest)?,
                };
                return self.search(search, part + 1, position + length);
            }
            Some(Part::Hole(hole)) => hole,
        };
        if search.mode == Mode::Prose && search.text[position..].starts_with('\n') {
            position += 1;
        }
        if search.dead_ends.contains(&(part, position)) {
            return None;
        }
        let rest = &search.text[position..];
        let mut choices: Vec<_> = hole
            .readings
            .iter()
            .flat_map(|reading| self.lengths(reading, rest).into_iter().map(move |length| (reading, length)))
            .collect();
        choices.sort_by_key(|(_, length)| std::cmp::Reverse(*length));
        if search.furthest.is_none_or(|(_, furthest)| position >= furthest) {
            // A hole that matched only the start of a longer word is still the one to blame.
            let ends_a_word = |(_, length): &(_, usize)| !rest[*length..].starts_with(char::is_alphanumeric);
            (search.furthest, search.passed_furthest) =
                (Some((hole, position)), choices.iter().any(ends_a_word));
        }
        for (reading, length) in choices {
            let mark = self.trail.len();
            self.accept(reading, &rest[..length]);
            search.filled.push((hole, &rest[..length]));
            if let Some(end) = self.search(search, part + 1, position + length) {
                return Some(end);
            }
            search.filled.pop();
            self.undo(mark);
        }
        search.dead_ends.insert((part, position));
        None
    }

    fn holds(&self, reading: &Reading, text: &str) -> bool {
        self.lengths(reading, text).contains(&text.len())
    }

    /// The lengths of the beginnings of `text` that have this reading.
    fn lengths(&self, reading: &Reading, text: &str) -> Vec<usize> {
        let known = |expected: &str| text.starts_with(expected).then_some(expected.len());
        match reading {
            Reading::Literal(literal) => known(literal).into_iter().collect(),
            Reading::Origin(part, form) => self
                .scene
                .origin
                .spellings(*part)
                .iter()
                .filter_map(|spelling| known(&form.apply(spelling)))
                .collect(),
            Reading::Any(shape) => shape.lengths(text),
            Reading::Symbol { symbol, shape, form } => match self.learned.value(self.scene, symbol) {
                Some(value) if shape.is_some_and(|shape| !shape.fits(&value)) => vec![],
                Some(value) => form.spellings(&value).iter().filter_map(|spelling| known(spelling)).collect(),
                None => first_sight(symbol, *shape, *form, text),
            },
            by_the_clock => by_the_clock.clock_length(text, &self.scene.timeline).into_iter().collect(),
        }
    }

    /// Takes `text` as the value of the reading's symbol, if that has none yet. Always `true`.
    fn accept(&mut self, reading: &Reading, text: &str) -> bool {
        if let Reading::Symbol { symbol, form, .. } = reading
            && self.learned.value(self.scene, symbol).is_none()
            && let Some(value) = whole_value(*form, text)
        {
            self.learned.values.insert(symbol.clone(), value);
            self.trail.push(symbol.clone());
        }
        true
    }

    /// Keeps what the checks over the whole observation need to know about a hole that matched `text`.
    fn note(&mut self, hole: &'p Hole, text: &str, skeleton: &str, number: usize) {
        if self.in_trial {
            return;
        }
        match hole.definite() {
            Some(Reading::Symbol { symbol, form: form @ (Form::First(_) | Form::Last(_)), .. }) => {
                self.pieces.push((symbol.clone(), *form, text.to_owned(), self.path()));
            }
            Some(Reading::Symbol { symbol, shape, .. }) => {
                if self.sighted.insert(symbol.clone()) {
                    let random = shape.is_some_and(Shape::is_random);
                    self.sightings.push(Sighting { symbol: symbol.clone(), path: self.path(), random });
                }
            }
            Some(_) => {}
            None => {
                let held: Vec<_> = hole.readings.iter().map(|reading| self.holds(reading, text)).collect();
                // Lines of a page and items of a plain list are not rows of one column.
                if number != usize::MAX && matches!(self.here.last(), Some(Step::Key(_))) {
                    let words = crate::describe::Describer { scene: self.scene, learned: self.learned };
                    self.rows.add(
                        self.path(),
                        (skeleton.to_owned(), number),
                        hole,
                        &held,
                        (words.hole(hole), text),
                    );
                }
                self.judgement.held.insert(std::ptr::from_ref(hole).addr(), held);
            }
        }
    }
}

/// The value of a symbol that is written as `text`; `None` if `text` is only a piece of it.
fn whole_value(form: Form, text: &str) -> Option<String> {
    match form {
        Form::Plain => Some(text.to_owned()),
        Form::Padded(_) => Some(text.trim_start_matches('0').to_owned()),
        Form::Encoded => Some(percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()),
        Form::Upper => Some(text.to_lowercase()),
        Form::First(_) | Form::Last(_) => None,
    }
}

/// The lengths that a symbol with no value yet could take at the beginning of `text`.
fn first_sight(symbol: &Symbol, shape: Option<Shape>, form: Form, text: &str) -> Vec<usize> {
    let shape = shape.unwrap_or(if symbol.is_generated() { Shape::Integer } else { Shape::Text });
    let run = |min, max| Shape::Run { alphabet: Alphabet::Token, min, max }.lengths(text);
    let mut lengths = match form {
        Form::First(count) | Form::Last(count) => return run(count, count),
        Form::Plain | Form::Padded(_) => shape.lengths(text),
        Form::Upper | Form::Encoded => {
            let length =
                crate::value::run_length(text, |byte| byte == b'%' || Alphabet::Token.contains(byte));
            (1..=length.min(1000)).rev().collect()
        }
    };
    lengths.retain(|length| {
        let written = &text[..*length];
        whole_value(form, written).is_some_and(|value| {
            // No generated id is 0 or negative: that is how apps write "none".
            let is_none = shape == Shape::Integer && value.starts_with(['0', '-']);
            !is_none && (shape == Shape::Text || shape.fits(&value)) && form.apply(&value) == written
        })
    });
    lengths
}
