//! Keeping secrets out of a pattern: a constant one is held by its digest, which is as strict as its text.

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
    found.extend(memory.secrets.iter().map(|secret| (String::new(), secret.clone())));
    found.sort_by(|a, b| (b.1.len(), b).cmp(&(a.1.len(), a)));
    found.dedup();
    if !found.is_empty() {
        pattern.walk_mut(&mut Path::default(), &mut |path, pattern| {
            let key = path.keys().next().unwrap_or("");
            // A password that is a plain word is a secret only under its own name.
            let here: Vec<_> = found
                .iter()
                .filter(|(name, secret)| name == key || !is_a_word(secret))
                .map(|(_, secret)| secret.as_str())
                .collect();
            match pattern {
                Pattern::Text(template) => seal(template, &here, memory),
                Pattern::Prose(lines) => lines.iter_mut().for_each(|line| seal(line, &here, memory)),
                Pattern::Map { entries, .. } => {
                    let here: Vec<_> = here.into_iter().filter(|secret| !is_a_word(secret)).collect();
                    entries.iter_mut().for_each(|(key, _)| seal(key, &here, memory));
                    entries.sort_by_key(|(key, _)| key.as_literal().is_none());
                }
                _ => {}
            }
        });
    }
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

/// Puts a digest in the place of each of `secrets` that `template` spells out. The longest comes first.
fn seal(template: &mut Template, secrets: &[&str], memory: &mut Memory) {
    // A guess, such as that `2031` is a year, may have cut a secret in pieces.
    let is_random = |reading: &Reading| matches!(reading, Reading::Symbol { shape: Some(shape), .. } | Reading::Any(shape) if *shape != Shape::Integer);
    let may_be_cut = template.as_literal().is_none()
        && template.holes().all(|hole| hole.is_guess() && !hole.readings.iter().any(is_random));
    let mut new = Template::default();
    for part in template.parts() {
        match part {
            Part::Text(text)
                if may_be_cut
                    && text.len() >= SHORTEST_PIECE
                    && secrets.iter().any(|it| it.contains(text)) =>
            {
                new.push(sealed(text))
            }
            Part::Text(text) => push_sealed(&mut new, text, secrets, memory),
            Part::Hole(hole)
                if hole.definite().and_then(Reading::as_symbol).is_some_and(Symbol::is_sealed) =>
            {
                new.push(Part::Hole(Hole::resting_on(Basis::Constant, hole.readings.clone())))
            }
            Part::Hole(_) => new.push(part.clone()),
        }
    }
    *template = new;
}

fn push_sealed(template: &mut Template, text: &str, secrets: &[&str], memory: &mut Memory) {
    let Some(index) = secrets.iter().position(|secret| text.contains(secret)) else {
        return template.push_text(text);
    };
    let secret = secrets[index];
    if !is_a_word(secret) && memory.secrets.len() < MOST_REMEMBERED {
        memory.secrets.insert(secret.to_owned());
    }
    for (number, between) in text.split(secret).enumerate() {
        if number > 0 {
            template.push(sealed(secret));
        }
        push_sealed(template, between, &secrets[index + 1..], memory);
    }
}
