//! The checks that need the whole observation, made from notes on what each hole matched.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::Matcher;
use super::changes::Fillings;
use super::columns::{Column, Columns};
use super::judgement::HolePlace;
use super::relations::Related;
use super::templates::Cover;
use crate::value::text_of;
use crate::{Form, Hole, Path, Reading, Shape, Symbol, Template};

/// Where a symbol first appeared in this observation.
struct Sighting {
    symbol: Symbol,
    path: Path,
    is_random: bool,
}

/// The first or last characters of a symbol, which may have come before its whole value did.
struct Piece {
    symbol: Symbol,
    form: Form,
    text: String,
    path: Path,
}

/// What the holes of one observation matched.
#[derive(Default)]
pub(super) struct Notes {
    sightings: Vec<Sighting>,
    sighted: HashSet<Symbol>,
    pieces: Vec<Piece>,
    columns: Columns,
    related: Vec<(Related, Path)>,
    /// Collected only for a caller that puts a map here.
    pub fillings: Option<Fillings>,
}

impl Matcher<'_, '_> {
    pub(super) fn note_number(&mut self, hole: &Hole, text: &str) {
        self.note_hole(hole, text, 0, 0);
        self.note_column(hole, text, String::new, 0);
    }

    /// Notes the holes of a string, or of the key at `position` in its map.
    pub(super) fn note_holes(&mut self, template: &Template, position: usize, cover: &Cover) {
        for (number, (hole, text)) in cover.holes.iter().enumerate() {
            self.note_hole(hole, text, position, number);
            self.note_column(hole, text, || template.skeleton(), number);
        }
    }

    /// Notes the holes of a line of a page. Lines are not rows, so they form no columns.
    pub(super) fn note_line(&mut self, line: usize, cover: &Cover) {
        for (number, (hole, text)) in cover.holes.iter().enumerate() {
            self.note_hole(hole, text, line, number);
        }
    }

    fn note_hole(&mut self, hole: &Hole, text: &str, template: usize, number: usize) {
        let here = &self.solver.here;
        if let Some(fillings) = &mut self.notes.fillings {
            let place = HolePlace { positions: here.positions(), template, hole: number };
            fillings.insert(place, (hole.clone(), text.to_owned()));
        }
        self.notes.related.extend(Related::of(hole, text).map(|related| (related, here.path())));
        match hole.definite() {
            Some(Reading::Symbol { symbol, form: form @ (Form::First(_) | Form::Last(_)), .. }) => {
                let piece =
                    Piece { symbol: symbol.clone(), form: *form, text: text.into(), path: here.path() };
                self.notes.pieces.push(piece);
            }
            Some(Reading::Symbol { symbol, shape, .. }) => {
                if self.notes.sighted.insert(symbol.clone()) {
                    let is_random = shape.is_some_and(Shape::is_random);
                    self.notes.sightings.push(Sighting {
                        symbol: symbol.clone(),
                        path: here.path(),
                        is_random,
                    });
                }
            }
            Some(_) => {}
            None => {
                let held = hole.readings.iter().map(|reading| self.solver.holds(reading, text)).collect();
                self.judgement
                    .held
                    .insert(HolePlace { positions: here.positions(), template, hole: number }, held);
            }
        }
    }

    /// Adds an ambiguous hole to its column. The items of a plain list are not rows, so they form none.
    fn note_column(&mut self, hole: &Hole, text: &str, skeleton: impl FnOnce() -> String, number: usize) {
        if hole.definite().is_none() && self.solver.here.is_field() {
            let path = self.solver.here.path();
            let column = Column { path: path.general(), skeleton: skeleton(), hole: number };
            self.notes.columns.add(column, path, hole, text, &self.solver);
        }
    }

    /// Runs the checks, once the walk is over.
    pub(super) fn check_notes(&mut self, may_equal: &[Symbol]) {
        let Notes { sightings, pieces, columns, related, .. } = std::mem::take(&mut self.notes);
        self.check_pieces(pieces);
        self.check_distinct(sightings, may_equal);
        self.check_relations(related, may_equal);
        self.judgement.differences.extend(columns.inconsistent());
    }

    fn check_pieces(&mut self, pieces: Vec<Piece>) {
        for Piece { symbol, form, text, path } in pieces {
            if self.solver.value_of(&symbol).is_some_and(|whole| form.apply(&whole) != text) {
                self.report_in_words(path, format!("{symbol}{form}"), format!("{text:?}"));
            }
        }
    }

    /// Two things of one kind in one response have two ids, and no random value comes twice in a test.
    fn check_distinct(&mut self, sightings: Vec<Sighting>, may_equal: &[Symbol]) {
        let mut id_owners: HashMap<(String, String), Symbol> = HashMap::new();
        for Sighting { symbol, path, is_random } in sightings {
            let Some(value) = self.solver.value_of(&symbol).map(Cow::into_owned) else { continue };
            if may_equal.contains(&symbol) || symbol.is_given() {
                continue;
            }
            let owner = if is_random {
                self.solver.learned.randoms.entry(value.clone()).or_insert_with(|| symbol.clone()).clone()
            } else {
                let first_owner = || self.bound_by_the_seed(&symbol, &value).unwrap_or(&symbol).clone();
                id_owners.entry((symbol.kind().to_owned(), value.clone())).or_insert_with(first_owner).clone()
            };
            if owner != symbol {
                let actual = if is_random {
                    format!("the same value as {owner}")
                } else {
                    format!("{value}, the id of {owner}")
                };
                self.report_in_words(path, format!("{symbol}, with a value of its own"), actual);
                self.judgement.collisions.extend([owner, symbol]);
            }
        }
    }

    /// For one of the seed's unbound symbols, a symbol of its kind that the seed bound to the same `value`.
    fn bound_by_the_seed(&self, symbol: &Symbol, value: &str) -> Option<&Symbol> {
        if !symbol.is_of_seed() {
            return None;
        }
        let mut same_kind =
            self.solver.scene.global.iter().filter(|(other, _)| other.kind() == symbol.kind());
        same_kind.find(|(_, bound)| text_of(bound).as_deref() == Some(value)).map(|(other, _)| other)
    }
}
