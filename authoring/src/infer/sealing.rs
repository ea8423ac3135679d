//! Keeping secrets out of a pattern: a constant one is held by its digest, which is as strict as its text.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::{AhoCorasick, MatchKind};
use yardstick_golden::value::each_scalar;
use yardstick_golden::{Basis, Form, Hole, Part, Path, Pattern, Reading, Shape, Symbol, Symbols, Template};
use yardstick_runtime::Secrets;

use super::context::Context;
use super::memory::Memory;
use super::sample::Sample;
use super::tree;

/// The most secrets that are looked for in other steps than the one that showed what they are.
const MOST_REMEMBERED: usize = 1000;
/// A shorter piece of a secret tells too little to be hidden.
const SHORTEST_PIECE: usize = 6;

/// The pattern of one step, with no secret in it. `samples` begins with the first pass's, whose `secrets` these
/// are; `again` is from running its test again.
pub(crate) fn step(
    context: &Context,
    samples: &[Sample],
    again: Option<&Sample>,
    secrets: &Secrets,
    memory: &mut Memory,
) -> Pattern {
    let escaped = samples.first().map(|first| escaped_secrets(first, secrets)).unwrap_or_default();
    let mut pattern = if escaped.is_empty() {
        tree::step(context, samples, again, memory)
    } else {
        // As symbols they stay whole, and no number inside one is taken for an id.
        let all = || samples.iter().chain(again);
        let globals: Vec<Symbols> =
            all().map(|sample| sample.global.clone().into_iter().chain(escaped.clone()).collect()).collect();
        let all: Vec<_> = all().zip(&globals).map(|(sample, global)| Sample { global, ..*sample }).collect();
        tree::step(context, &all[..samples.len()], all.get(samples.len()), memory)
    };
    let mut found = samples.first().map(|first| secrets.find_in("", first.observation)).unwrap_or_default();
    found.retain(|(_, secret)| !context.sending.has_literal(secret) || secrets.is_in(secret));
    let (words, others): (HashSet<_>, HashSet<_>) =
        found.into_iter().partition(|(_, secret)| is_a_word(secret));
    let others: BTreeSet<_> =
        others.into_iter().map(|(_, secret)| secret).chain(memory.secrets.clone()).collect();
    if words.is_empty() && others.is_empty() {
        return pattern;
    }
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&others);
    let finder = finder.expect("the secrets of one reply are far below the finder's limit");
    let mut sealer = Sealer { words, others, finder, memory };
    pattern.walk_mut(&mut Path::default(), &mut |path, pattern| {
        let key = path.keys().next();
        match pattern {
            Pattern::Text(template) => sealer.seal(template, Some(key.unwrap_or(""))),
            Pattern::Prose(lines) => lines.iter_mut().for_each(|line| sealer.seal(line, key)),
            Pattern::Map { entries, .. } => {
                entries.iter_mut().for_each(|(key, _)| sealer.seal(key, None));
                entries.sort_by_key(|(key, _)| key.as_literal().is_none());
            }
            _ => {}
        }
    });
    pattern
}

/// A symbol for each spelling of a secret of the run that its own symbol cannot stand for.
fn escaped_secrets(sample: &Sample, secrets: &Secrets) -> Symbols {
    let mut symbols = Symbols::new();
    each_scalar(sample.observation, "", &mut |_, value| {
        let text = value.as_str().unwrap_or("");
        for (range, plain) in secrets.find_given(text) {
            let spelled = &text[range];
            if spelled != plain && Form::Encoded.spellings(plain).iter().all(|known| known != spelled) {
                symbols.insert(Symbol::sealed(spelled), spelled.into());
            }
        }
    });
    symbols
}

fn is_a_word(secret: &str) -> bool {
    secret.len() < 16 && secret.chars().all(char::is_alphabetic)
}

fn sealed(text: &str) -> Part {
    Part::Hole(Hole::resting_on(Basis::Constant, vec![Reading::symbol(Symbol::sealed(text))]))
}

/// The secrets of one step.
struct Sealer<'s> {
    /// Passwords that are plain words, each after its key. Anywhere else such a word is no secret.
    words: HashSet<(String, String)>,
    others: BTreeSet<String>,
    /// Finds the `others`.
    finder: AhoCorasick,
    memory: &'s mut Memory,
}

impl Sealer<'_> {
    /// Puts a digest in the place of each secret that `template`, which stands under `key`, spells out.
    fn seal(&mut self, template: &mut Template, key: Option<&str>) {
        // A guess, such as that `2031` is a year, may have cut a secret in pieces.
        let is_random = |reading: &Reading| match reading {
            Reading::Symbol { shape: Some(shape), .. } | Reading::Any(shape) => *shape != Shape::Integer,
            _ => false,
        };
        let may_be_cut = template.as_literal().is_none()
            && template.holes().all(|hole| hole.is_guess() && !hole.readings.iter().any(is_random));
        let is_sealed =
            |hole: &Hole| hole.definite().and_then(Reading::as_symbol).is_some_and(Symbol::is_sealed);
        let mut new = Template::default();
        for part in template.parts() {
            match part {
                Part::Text(text) if may_be_cut && self.is_a_piece(text) => new.push(sealed(text)),
                Part::Text(text) => self.push(&mut new, text, key),
                Part::Hole(hole) if is_sealed(hole) => {
                    new.push(Part::Hole(Hole::resting_on(Basis::Constant, hole.readings.clone())))
                }
                Part::Hole(_) => new.push(part.clone()),
            }
        }
        *template = new;
    }

    fn is_a_piece(&self, text: &str) -> bool {
        text.len() >= SHORTEST_PIECE && self.others.iter().any(|secret| secret.contains(text))
    }

    fn push(&mut self, template: &mut Template, text: &str, key: Option<&str>) {
        let mut done = 0;
        for found in self.finder.find_iter(text) {
            let secret = &text[found.range()];
            self.push_words(template, &text[done..found.start()], key);
            template.push(sealed(secret));
            done = found.end();
            if self.memory.secrets.len() < MOST_REMEMBERED {
                self.memory.secrets.insert(secret.to_owned());
            }
        }
        self.push_words(template, &text[done..], key);
    }

    fn push_words(&self, template: &mut Template, text: &str, key: Option<&str>) {
        let Some(key) = key.filter(|_| !self.words.is_empty()) else { return template.push_text(text) };
        for piece in text.split_inclusive(|c: char| !c.is_alphabetic()) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
            match self.words.contains(&(key.to_owned(), word.to_owned())) {
                true => template.push(sealed(word)),
                false => template.push_text(word),
            }
            template.push_text(&piece[word.len()..]);
        }
    }
}
