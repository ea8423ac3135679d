//! Whether two texts with holes can have been recorded from one text.

use std::collections::HashSet;

use yardstick_golden::{Hole, Part, Pattern, Template};

use super::holes::{may_become, may_narrow, may_widen, named, takes_spaces};

/// The most characters that one hole is taken to stand for.
const MAX_HOLE_LENGTH: usize = 600;
/// Two texts that take more steps than this to line up count as different.
const MAX_STEPS: usize = 1_000_000;

/// A character or a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Atom<'p> {
    Char(char),
    Hole(&'p Hole),
}

impl<'p> Atom<'p> {
    pub fn as_char(&self) -> Option<char> {
        if let Atom::Char(character) = self { Some(*character) } else { None }
    }

    pub fn as_hole(&self) -> Option<&'p Hole> {
        if let Atom::Hole(hole) = self { Some(hole) } else { None }
    }

    pub fn is_space(&self) -> bool {
        self.as_char().is_some_and(char::is_whitespace)
    }
}

pub(super) fn of_template(template: &Template) -> Vec<Atom<'_>> {
    let mut atoms = Vec::new();
    for part in template.parts() {
        match part {
            Part::Text(text) => atoms.extend(text.chars().map(Atom::Char)),
            Part::Hole(hole) => atoms.push(Atom::Hole(hole)),
        }
    }
    atoms
}

/// The text of a leaf; `None` for any other pattern.
pub(super) fn of_leaf(pattern: &Pattern) -> Option<Vec<Atom<'_>>> {
    match pattern {
        Pattern::Scalar(value) => Some(value.to_string().chars().map(Atom::Char).collect()),
        Pattern::Number(hole) => Some(vec![Atom::Hole(hole)]),
        Pattern::Text(template) => Some(of_template(template)),
        Pattern::Prose(lines) => {
            Some(lines.iter().map(of_template).collect::<Vec<_>>().join(&Atom::Char('\n')))
        }
        _ => None,
    }
}

/// `atoms` as a golden spells them.
pub(super) fn shown(atoms: &[Atom]) -> String {
    let spelled = |atom: &Atom| match atom {
        Atom::Char(character) => character.to_string(),
        Atom::Hole(hole) => format!("${{{hole}}}"),
    };
    atoms.iter().take(80).map(spelled).collect()
}

/// The lengths of the beginnings of `atoms` that `hole` may stand for. `takes` decides on literal text.
fn lengths(hole: &Hole, atoms: &[Atom], takes: impl Fn(&str) -> bool) -> Vec<usize> {
    let (mut lengths, mut text, mut has_hole, mut has_space) = (Vec::new(), String::new(), false, false);
    for (index, atom) in atoms.iter().take(MAX_HOLE_LENGTH).enumerate() {
        match atom {
            Atom::Char(character) => text.push(*character),
            Atom::Hole(other) if named(other).next().is_some() && named(hole).next().is_some() => break,
            Atom::Hole(_) => has_hole = true,
        }
        has_space |= atom.is_space();
        // The goldens may draw the borders of one value differently.
        let is_redrawn = has_hole && index > 0 && (!has_space || takes_spaces(hole));
        if is_redrawn || (!has_hole && takes(&text)) {
            lengths.push(index + 1);
        }
    }
    lengths
}

/// Whether `old` and `new` line up, with each hole standing for what the other has in its place.
pub(super) fn agree(old: &[Atom], new: &[Atom]) -> bool {
    let (mut waiting, mut seen) = (vec![(0, 0)], HashSet::new());
    while let Some((mut i, mut j)) = waiting.pop() {
        while old.get(i).and_then(Atom::as_char).is_some() && old.get(i) == new.get(j) {
            (i, j) = (i + 1, j + 1);
        }
        if (i, j) == (old.len(), new.len()) {
            return true;
        } else if seen.len() >= MAX_STEPS || !seen.insert((i, j)) {
            continue;
        }
        let (was, is) = (old.get(i).and_then(Atom::as_hole), new.get(j).and_then(Atom::as_hole));
        if let Some(was) = was {
            let lengths = lengths(was, &new[j..], |text| may_narrow(was, text));
            waiting.extend(lengths.into_iter().map(|length| (i + 1, j + length)));
        }
        if let Some(is) = is {
            let lengths = lengths(is, &old[i..], |text| may_widen(text, is));
            waiting.extend(lengths.into_iter().map(|length| (i + length, j + 1)));
        }
        if was.zip(is).is_some_and(|(was, is)| may_become(was, is)) {
            waiting.push((i + 1, j + 1));
        }
    }
    false
}
