//! Fitting templates and holes to text.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::solver::Solver;
use crate::value::run_length;
use crate::{Alphabet, Form, Hole, Part, Reading, Shape, Symbol, Template};

/// How a template fitted a text.
pub(super) struct Cover<'p, 't> {
    /// How many bytes of the text it took.
    pub length: usize,
    /// Each of its holes, with the text that it took.
    pub holes: Vec<(&'p Hole, &'t str)>,
}

/// The hole at which a template stopped fitting a text.
#[derive(Clone, Copy)]
pub(super) struct Blame<'p> {
    pub hole: &'p Hole,
    /// Where in the text the hole begins.
    pub position: usize,
}

/// What sort of text a template is fitted to.
#[derive(Clone, Copy, PartialEq)]
enum TextKind {
    /// A string, all of which the template must take.
    String,
    /// A page's text. The template takes its beginning, and a line break counts as a space or as nothing.
    Prose,
}

/// The state of one search for a [`Cover`].
struct Search<'p, 't> {
    parts: &'p [Part],
    text: &'t str,
    kind: TextKind,
    /// The holes that have fitted so far.
    holes: Vec<(&'p Hole, &'t str)>,
    /// Parts and positions that are known to lead nowhere.
    dead_ends: HashSet<(usize, usize)>,
    /// The furthest position at which a hole was tried.
    furthest: usize,
    /// That hole, unless it fitted.
    blame: Option<Blame<'p>>,
}

impl<'p> Solver<'_, 'p> {
    /// Fits `template` to all of `text`, and learns its symbols. The error is `None` if literal text differs.
    pub fn cover<'t>(
        &mut self,
        template: &'p Template,
        text: &'t str,
    ) -> Result<Cover<'p, 't>, Option<Blame<'p>>> {
        match template.as_literal() {
            Some(literal) if literal == text => Ok(Cover { length: text.len(), holes: Vec::new() }),
            Some(_) => Err(None),
            None => self.search(template, text, TextKind::String),
        }
    }

    /// Fits `template` to the beginning of a page's text, and learns its symbols.
    pub fn cover_prose<'t>(&mut self, template: &'p Template, text: &'t str) -> Option<Cover<'p, 't>> {
        self.search(template, text, TextKind::Prose).ok()
    }

    /// Fits `hole` to all of `text` by the first reading that holds, and learns that reading's symbol.
    pub fn fill(&mut self, hole: &Hole, text: &str) -> bool {
        let Some(reading) = hole.readings.iter().find(|reading| self.holds(reading, text)) else {
            return false;
        };
        self.learn_from(reading, text);
        true
    }

    /// Whether all of `text` has this reading.
    pub fn holds(&self, reading: &Reading, text: &str) -> bool {
        self.lengths(reading, text).contains(&text.len())
    }

    fn search<'t>(
        &mut self,
        template: &'p Template,
        text: &'t str,
        kind: TextKind,
    ) -> Result<Cover<'p, 't>, Option<Blame<'p>>> {
        let (parts, holes, dead_ends) = (template.parts(), Vec::new(), HashSet::new());
        let mut search = Search { parts, text, kind, holes, dead_ends, furthest: 0, blame: None };
        match self.search_from(&mut search, 0, 0) {
            Some(length) => Ok(Cover { length, holes: search.holes }),
            None => Err(search.blame),
        }
    }

    /// Fits the parts from `part` on to the text from `position` on, and returns where they end.
    fn search_from(&mut self, search: &mut Search<'p, '_>, part: usize, position: usize) -> Option<usize> {
        let rest = &search.text[position..];
        match (search.parts.get(part), search.kind) {
            (None, TextKind::String) => rest.is_empty().then_some(position),
            (None, TextKind::Prose) => Some(position),
            (Some(Part::Text(literal)), kind) => {
                let length = match kind {
                    TextKind::String => rest.starts_with(literal.as_str()).then_some(literal.len()),
                    TextKind::Prose => self.length_in_prose(literal, search.text, position),
                };
                self.search_from(search, part + 1, position + length?)
            }
            (Some(Part::Hole(hole)), TextKind::Prose)
                if rest.starts_with('\n') && self.may_close(search.text, position) =>
            {
                self.search_hole(search, hole, part, position + 1)
            }
            (Some(Part::Hole(hole)), _) => self.search_hole(search, hole, part, position),
        }
    }

    /// Tries each length that `hole` can take at `position`, the longest first.
    fn search_hole(
        &mut self,
        search: &mut Search<'p, '_>,
        hole: &'p Hole,
        part: usize,
        position: usize,
    ) -> Option<usize> {
        if search.dead_ends.contains(&(part, position)) {
            return None;
        }
        let rest = &search.text[position..];
        let mut choices = Vec::new();
        for reading in &hole.readings {
            choices.extend(self.lengths(reading, rest).into_iter().map(|length| (reading, length)));
        }
        choices.sort_by_key(|(_, length)| Reverse(*length));
        if position >= search.furthest {
            // A hole that took only the start of a longer word is still the one to blame.
            let fitted =
                choices.iter().any(|(_, length)| !rest[*length..].starts_with(char::is_alphanumeric));
            search.furthest = position;
            search.blame = if fitted { None } else { Some(Blame { hole, position }) };
        }
        for (reading, length) in choices {
            let checkpoint = self.checkpoint();
            self.learn_from(reading, &rest[..length]);
            search.holes.push((hole, &rest[..length]));
            if let Some(end) = self.search_from(search, part + 1, position + length) {
                return Some(end);
            }
            search.holes.pop();
            self.undo(checkpoint);
        }
        search.dead_ends.insert((part, position));
        None
    }

    /// The lengths of the beginnings of `text` that have this reading.
    fn lengths(&self, reading: &Reading, text: &str) -> Vec<usize> {
        let length_of = |expected: &str| text.starts_with(expected).then_some(expected.len());
        match reading {
            Reading::Literal(literal) => length_of(literal).into_iter().collect(),
            Reading::Origin(part, form) => {
                let spellings = self.scene.origin.spellings(*part);
                spellings.iter().filter_map(|spelling| length_of(&form.apply(spelling))).collect()
            }
            Reading::Any(shape) => shape.lengths(text),
            Reading::Symbol { symbol, shape, form } => match self.value_of(symbol) {
                Some(value) if shape.is_some_and(|shape| !shape.fits(&value)) => vec![],
                Some(value) => {
                    form.spellings(&value).iter().filter_map(|spelling| length_of(spelling)).collect()
                }
                None if symbol.is_sealed() => symbol.unseal(text).map(str::len).into_iter().collect(),
                None => lengths_of_new_symbol(symbol, *shape, *form, text),
            },
            Reading::Time(_) | Reading::Elapsed { .. } | Reading::Age(_) => {
                reading.clock_length(text, &self.scene.timeline).into_iter().collect()
            }
        }
    }

    /// Takes `text` as the value of the reading's symbol, if that has none yet.
    fn learn_from(&mut self, reading: &Reading, text: &str) {
        if let Reading::Symbol { symbol, form, .. } = reading
            && self.value_of(symbol).is_none()
            && let Some(value) = whole_value(*form, text)
        {
            self.learn(symbol, value);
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
fn lengths_of_new_symbol(symbol: &Symbol, shape: Option<Shape>, form: Form, text: &str) -> Vec<usize> {
    let shape = shape.unwrap_or(if symbol.is_generated() { Shape::Integer } else { Shape::Text });
    let mut lengths = match form {
        Form::First(count) | Form::Last(count) => {
            return Shape::Run { alphabet: Alphabet::Token, min: count, max: count }.lengths(text);
        }
        Form::Plain | Form::Padded(_) => shape.lengths(text),
        Form::Upper | Form::Encoded => {
            let length = run_length(text, |byte| byte == b'%' || Alphabet::Token.contains(byte));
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
