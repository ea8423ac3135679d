//! Comparing what the two formats lay out differently, such as a page, by its words.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use similar::{Algorithm, DiffOp, capture_diff_slices};
use yardstick_golden::{Hole, Path, Pattern, Reading, Symbol};
use yardstick_vocabulary::Vocabulary;

use super::holes::{may_become, named, takes_spaces};
use super::texts::{self, Atom, agree, shown};

/// How many of the words that stand in a word's place are tried against it.
const MAX_NEIGHBOURS: usize = 200;

/// Whether a field of this name is one that frameworks add to forms and queries. Format 2 sets those apart.
pub(super) fn is_form_habit(name: &str) -> bool {
    ["utf8", "(csrf)"].contains(&name) || Vocabulary::english().is_csrf(name)
}

/// The words of the literal text in `atoms`, unescaped and in lower case.
fn words(atoms: &[Atom]) -> Vec<String> {
    let text: String = atoms.iter().map(|atom| atom.as_char().unwrap_or(' ')).collect();
    let is_habit = |pair: &&str| {
        pair.split('=').next().is_some_and(|name| !name.contains([' ', '/']) && is_form_habit(name))
    };
    let text = text.split(['?', '&']).filter(|pair| !is_habit(pair)).collect::<Vec<_>>().join(" ");
    let text = percent_decode_str(&text).decode_utf8_lossy().to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn holes<'p>(atoms: &[Atom<'p>]) -> impl Iterator<Item = &'p Hole> {
    atoms.iter().filter_map(Atom::as_hole)
}

/// All that some patterns say, in no order.
#[derive(Default)]
pub(super) struct Pool {
    words: HashSet<String>,
    symbols: HashSet<Symbol>,
}

impl Pool {
    /// The keys and leaves of `pattern`, apart from those under its key `except`.
    pub fn of(pattern: &Pattern, except: Option<&str>) -> Pool {
        let mut pool = Pool::default();
        pattern.walk(&mut Path::default(), &mut |path, inner| {
            if path.0.len() == 1 && path.keys().next() == except && except.is_some() {
                return;
            }
            let keys = || inner.own_templates().into_iter().map(texts::of_template).collect();
            for atoms in texts::of_leaf(inner).map_or_else(keys, |leaf| vec![leaf]) {
                pool.words.extend(words(&atoms));
                pool.symbols.extend(holes(&atoms).flat_map(named).cloned());
            }
        });
        pool
    }

    /// Whether it has all that the leaf `pattern` says.
    pub fn has_all(&self, pattern: &Pattern) -> bool {
        texts::of_leaf(pattern).is_some_and(|atoms| is_among(&atoms, self))
    }
}

/// Whether `pool` has each word of `atoms`, and a reading of each hole that names a bound symbol.
pub(super) fn is_among(atoms: &[Atom], pool: &Pool) -> bool {
    let is_known = |hole: &Hole| {
        let is_word =
            |reading: &Reading| matches!(reading, Reading::Literal(text) if pool.words.contains(text));
        named(hole).next().is_none()
            || named(hole).any(|it| pool.symbols.contains(it))
            || hole.readings.iter().any(is_word)
    };
    words(atoms).iter().all(|word| pool.words.contains(word)) && holes(atoms).all(is_known)
}

/// A stretch of a page's text between spaces.
struct Token<'t, 'p> {
    atoms: &'t [Atom<'p>],
    /// Its letters and digits, with a NUL for each hole.
    key: String,
}

fn tokens<'t, 'p>(text: &'t [Atom<'p>]) -> Vec<Token<'t, 'p>> {
    let token = |atoms: &'t [Atom<'p>]| {
        let characters = atoms.iter().map(|atom| atom.as_char().unwrap_or('\0'));
        Token { atoms, key: characters.filter(|c| c.is_alphanumeric() || *c == '\0').collect() }
    };
    text.split(Atom::is_space).map(token).filter(|token| !token.key.is_empty()).collect()
}

/// The first of `own` that neither `others`, which stand in their place, nor `pool` account for.
fn unexplained(
    own: &[Token],
    others: &[Token],
    pool: &Pool,
    agrees: impl Fn(&Token, &Token) -> bool,
) -> Option<String> {
    let count =
        |tokens: &[Token]| tokens.iter().flat_map(|it| holes(it.atoms)).filter(|it| takes_spaces(it)).count();
    let joined = |tokens: &[Token]| tokens.iter().map(|token| token.key.as_str()).collect::<String>();
    if count(others) > count(own) || joined(own) == joined(others) {
        return None;
    }
    let is_explained = |token: &&Token| {
        is_among(token.atoms, pool) || others.iter().take(MAX_NEIGHBOURS).any(|other| agrees(token, other))
    };
    own.iter().find(|token| !is_explained(token)).map(|token| shown(token.atoms))
}

/// Each way in which a page's `new` text says something else than its `old` one. A word may have moved to the
/// `new_parts` of the page, or come from its `old_parts`.
pub(super) fn changes_of_text(old: &[Atom], new: &[Atom], old_parts: &Pool, new_parts: &Pool) -> Vec<String> {
    let (old, new) = (tokens(old), tokens(new));
    let [old_keys, new_keys] = [&old, &new].map(|tokens| tokens.iter().map(|it| &it.key).collect::<Vec<_>>());
    let mut changes = Vec::new();
    for op in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        let (was, is) = (&old[op.old_range()], &new[op.new_range()]);
        if let DiffOp::Equal { .. } = op {
            let differs = |(was, is): &(&Token, &Token)| {
                !holes(was.atoms).zip(holes(is.atoms)).all(|(was, is)| may_become(was, is))
            };
            let changed = was.iter().zip(is).filter(differs);
            changes.extend(
                changed.map(|(was, is)| format!("`{}` became `{}`", shown(was.atoms), shown(is.atoms))),
            );
        } else if let Some(word) = unexplained(was, is, new_parts, |was, is| agree(was.atoms, is.atoms)) {
            changes.push(format!("`{word}` is gone"));
        } else if let Some(word) = unexplained(is, was, old_parts, |is, was| agree(was.atoms, is.atoms)) {
            changes.push(format!("`{word}` is new"));
        }
    }
    changes
}
