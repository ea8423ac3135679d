//! Whether a golden of format 2 can have been recorded from the app that gave one of format 1.
//!
//! The new golden has more parts, spells some otherwise, and reads volatile values anew, so it is not asked to
//! refuse all that the old one did. It must only not contradict it.

mod holes;
mod parts;
mod texts;
mod words;

use std::mem::discriminant;

use yardstick_golden::value::PROSE_KEY;
use yardstick_golden::{Order, Path, Pattern, Segment, Template};

use self::texts::{Atom, agree, shown};
use self::words::{Pool, changes_of_text, is_among, is_form_habit};
use super::patterns::shown as shown_pattern;

/// Each place where `new` contradicts `old`, with how.
pub(super) fn contradictions(old: &Pattern, new: &Pattern) -> Vec<(Path, String)> {
    let mut upgrade = Upgrade::default();
    upgrade.compare(old, new, Place::Parts);
    upgrade.found
}

/// What a pattern stands for.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// An observation, or a message or page in one. It may gain keys.
    Parts,
    /// The app's own data, which keeps its keys, rows and types.
    Data,
    /// Something that is laid out otherwise, and keeps its words.
    Words,
}

#[derive(Default)]
struct Upgrade {
    here: Path,
    found: Vec<(Path, String)>,
}

/// Whether `pattern` is that of a binary, which format 1 knows only by its size and hash.
fn is_binary(pattern: &Pattern) -> bool {
    pattern.get("bytes").is_some() && pattern.get("sha256").is_some()
}

fn is_page(pattern: &Pattern) -> bool {
    matches!(pattern.get(PROSE_KEY), Some(Pattern::Prose(_))) && pattern.get("to").is_none()
}

fn is_number(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Number(_) | Pattern::Scalar(serde_json::Value::Number(_)))
}

impl Upgrade {
    fn report(&mut self, problem: String) {
        self.found.push((self.here.clone(), format!("other data than in format 1: {problem}")));
    }

    fn below(&mut self, segment: Segment, inner: impl FnOnce(&mut Self)) {
        self.here.0.push(segment);
        inner(self);
        self.here.0.pop();
    }

    fn agrees(old: &Pattern, new: &Pattern, place: Place) -> bool {
        let mut trial = Upgrade::default();
        trial.compare(old, new, place);
        trial.found.is_empty()
    }

    fn compare(&mut self, old: &Pattern, new: &Pattern, place: Place) {
        match (old, new) {
            _ if old == new => {}
            (Pattern::Ignored | Pattern::Typed(_), _) => {}
            (Pattern::Optional(old), _) => self.compare(old, new, place),
            (_, Pattern::Optional(new)) => self.compare(old, new, place),
            (Pattern::Encoded(_, old), Pattern::Encoded(_, new)) => self.compare(old, new, place),
            _ if is_page(old) && is_page(new) => self.page(old, new),
            _ if is_binary(old) && !is_binary(new) => {}
            _ if place == Place::Words => self.words(old, new),
            // Only one of the goldens looks inside this text.
            (Pattern::Text(_), Pattern::Encoded(..)) | (Pattern::Encoded(..), Pattern::Text(_)) => {}
            (Pattern::Text(_), _) if is_page(new) => {}
            (Pattern::Map { entries: was, .. }, Pattern::Map { entries: is, .. }) => match place {
                Place::Parts => self.parts(old, new),
                _ => self.map(was, is),
            },
            (Pattern::List(was, old_order), Pattern::List(is, order)) => {
                self.list(was, is, *old_order == Order::Fixed && *order == Order::Fixed, place);
            }
            _ => {
                let has_one_type =
                    discriminant(old) == discriminant(new) || (is_number(old) && is_number(new));
                let texts = texts::of_leaf(old).zip(texts::of_leaf(new)).filter(|_| has_one_type);
                if !texts.is_some_and(|(was, is)| agree(&was, &is) || is_url_respelled(old, new, &was, &is)) {
                    self.report(format!("{} became {}", shown_pattern(old), shown_pattern(new)));
                }
            }
        }
    }

    fn map(&mut self, old: &[(Template, Pattern)], new: &[(Template, Pattern)]) {
        let mut unmatched: Vec<_> = new.iter().collect();
        for (key, was) in old {
            let has_key = |(other, _): &&(Template, Pattern)| {
                agree(&texts::of_template(key), &texts::of_template(other))
            };
            let position = unmatched.iter().position(|(other, _)| key.as_literal().is_some() && other == key);
            let position = position
                .or_else(|| {
                    unmatched
                        .iter()
                        .position(|entry| has_key(entry) && Self::agrees(was, &entry.1, Place::Data))
                })
                .or_else(|| unmatched.iter().position(has_key));
            match position.map(|position| unmatched.remove(position)) {
                Some((_, is)) => {
                    self.below(Segment::Key(key.as_key()), |it| it.compare(was, is, Place::Data))
                }
                None if matches!(was, Pattern::Optional(_) | Pattern::Ignored) => {}
                None => self.report(format!("`{}` is gone", key.as_key())),
            }
        }
        let added = unmatched.iter().find(|(_, is)| !matches!(is, Pattern::Optional(_) | Pattern::Ignored));
        if let Some((key, _)) = added {
            self.report(format!("`{}` is new", key.as_key()));
        }
    }

    fn list(&mut self, old: &[Pattern], new: &[Pattern], is_ordered: bool, place: Place) {
        if old.len() != new.len() {
            return self.report(format!("{} rows became {}", old.len(), new.len()));
        }
        // Rows that are the same in both goldens are paired first, so that a vague one does not take another's.
        let (mut lone, mut free): (Vec<_>, Vec<_>) = (old.iter().enumerate().collect(), new.iter().collect());
        if !is_ordered {
            lone.retain(|(_, was)| free.iter().position(|is| is == was).map(|it| free.remove(it)).is_none());
            lone.retain(|(_, was)| {
                free.iter().position(|is| Self::agrees(was, is, place)).map(|it| free.remove(it)).is_none()
            });
        }
        for ((index, was), is) in lone.into_iter().zip(free) {
            self.below(Segment::Index(index), |it| it.compare(was, is, place));
        }
    }

    /// Compares the text of a page in its order, and the other parts by their words.
    fn page(&mut self, old: &Pattern, new: &Pattern) {
        let [was, is] =
            [old, new].map(|page| page.get(PROSE_KEY).and_then(texts::of_leaf).unwrap_or_default());
        let [old_parts, new_parts] = [old, new].map(|page| Pool::of(page, Some(PROSE_KEY)));
        for change in changes_of_text(&was, &is, &old_parts, &new_parts) {
            self.below(Segment::Key(PROSE_KEY.to_owned()), |it| it.report(change));
        }
        let Pattern::Map { entries, .. } = old else { return };
        for (key, part) in entries.iter().filter(|(key, _)| key.as_literal() != Some(PROSE_KEY)) {
            // What a browser's snapshot lists as controls is named otherwise, and its text is compared above.
            if key.as_literal() != Some("controls") {
                self.below(Segment::Key(key.as_key()), |it| it.words(part, new));
            }
        }
    }

    /// Reports each leaf of `old`, and each name of a form's field, that is nowhere in `new`.
    fn words(&mut self, old: &Pattern, new: &Pattern) {
        let (pool, mut with_holes, mut lost) = (Pool::of(new, None), Vec::new(), Vec::new());
        new.walk(&mut Path::default(), &mut |_, leaf| {
            with_holes.extend(texts::of_leaf(leaf).filter(|_| !leaf.own_holes().is_empty()));
        });
        let is_kept = |was: &[Atom]| is_among(was, &pool) || with_holes.iter().any(|is| agree(was, is));
        old.walk(&mut Path::default(), &mut |path, leaf| {
            if path.keys().next().is_some_and(is_form_habit) {
                return;
            }
            let mut all = Vec::from_iter(texts::of_leaf(leaf));
            if let (Some("fields"), Pattern::Map { entries, .. }) = (path.keys().next(), leaf) {
                let constant = entries.iter().filter(|(_, value)| value.own_holes().is_empty());
                all.extend(constant.map(|(name, _)| texts::of_template(name)));
            }
            lost.extend(
                all.iter().filter(|was| !is_kept(was)).map(|was| format!("`{}` is gone", shown(was))),
            );
        });
        lost.into_iter().for_each(|problem| self.report(problem));
    }
}

/// Whether two texts differ only in the order or the escaping of a URL's query.
fn is_url_respelled(old: &Pattern, new: &Pattern, was: &[Atom], is: &[Atom]) -> bool {
    let is_url = |text: &[Atom]| {
        text.contains(&Atom::Char('/')) && text.iter().any(|atom| matches!(atom, Atom::Char('?' | '%')))
    };
    (is_url(was) || is_url(is)) && is_among(was, &Pool::of(new, None)) && is_among(is, &Pool::of(old, None))
}

#[cfg(test)]
mod tests;
