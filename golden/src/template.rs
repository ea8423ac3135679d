//! Text with holes.

use crate::{Basis, Reading};

/// A volatile stretch of text, with every reading that has a basis.
#[derive(Clone, Debug)]
pub struct Hole {
    /// One must hold. More than one makes the hole ambiguous.
    pub readings: Vec<Reading>,
    /// The name of its [`Basis`]; empty in a golden of format 1.
    pub why: &'static str,
}

impl Hole {
    /// A hole of format 2.
    pub fn resting_on(basis: Basis, readings: Vec<Reading>) -> Self {
        Hole::new(readings, basis.name())
    }

    /// What it rests on; `None` in a golden of format 1, and in an accepted value.
    pub fn basis(&self) -> Option<Basis> {
        self.why.parse().ok()
    }

    /// Whether no experiment settled its meaning: it is guessed, or has several readings.
    pub fn is_guess(&self) -> bool {
        self.basis() == Some(Basis::Guessed) || self.definite().is_none()
    }

    /// A hole with these readings, and their basis in words.
    pub fn new(readings: Vec<Reading>, why: &'static str) -> Self {
        Hole { readings, why }
    }

    /// The reading of a hole that is not ambiguous.
    pub fn definite(&self) -> Option<&Reading> {
        match self.readings.as_slice() {
            [reading] => Some(reading),
            _ => None,
        }
    }
}

impl PartialEq for Hole {
    fn eq(&self, other: &Self) -> bool {
        self.readings == other.readings
    }
}

/// A piece of a [`Template`].
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Literal text.
    Text(String),
    /// Text that varies.
    Hole(Hole),
}

/// Literal text and holes. No two pieces of literal text are neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    parts: Vec<Part>,
}

impl Template {
    /// The template that matches `text` and nothing else.
    pub fn literal(text: &str) -> Self {
        Template { parts: if text.is_empty() { vec![] } else { vec![Part::Text(text.to_owned())] } }
    }

    /// Its pieces, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Appends literal text.
    pub fn push_text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }

    /// Appends a part. A hole whose one reading is literal becomes text.
    pub fn push(&mut self, part: Part) {
        match &part {
            Part::Text(text) => self.push_text(text),
            Part::Hole(hole) => match hole.definite() {
                Some(Reading::Literal(text)) => self.push_text(text),
                _ => self.parts.push(part),
            },
        }
    }

    /// The text of a template that has no holes.
    pub fn as_literal(&self) -> Option<&str> {
        match self.parts.as_slice() {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// The hole that is all of this template.
    pub fn as_hole(&self) -> Option<&Hole> {
        match self.parts.as_slice() {
            [Part::Hole(hole)] => Some(hole),
            _ => None,
        }
    }

    /// Its holes, in order.
    pub fn holes(&self) -> impl Iterator<Item = &Hole> {
        self.parts.iter().filter_map(|part| match part {
            Part::Hole(hole) => Some(hole),
            Part::Text(_) => None,
        })
    }

    /// Changes each hole, given with its number.
    pub fn edit_holes(&mut self, mut edit: impl FnMut(usize, &mut Hole)) {
        if self.as_literal().is_some() {
            return;
        }
        let mut number = 0;
        for mut part in std::mem::take(&mut self.parts) {
            if let Part::Hole(hole) = &mut part {
                edit(number, hole);
                number += 1;
            }
            self.push(part);
        }
    }

    /// The literal text, with a NUL for each hole. Rows of one path and skeleton mean the same thing.
    pub fn skeleton(&self) -> String {
        self.parts.iter().map(|part| if let Part::Text(text) = part { text.as_str() } else { "\0" }).collect()
    }
}

impl From<Hole> for Template {
    fn from(hole: Hole) -> Self {
        let mut template = Template::default();
        template.push(Part::Hole(hole));
        template
    }
}
