//! Finding ids that were typed into a request, where the recording shows that they are ids.

use yardstick_golden::Symbol;
use yardstick_golden::value::{is_digits, text_of};
use yardstick_guards::{Leak, LeakKind, Violation};
use yardstick_runtime::{Sent, StepRun};
use yardstick_suite::Step;

use super::passes::Passes;
use crate::infer::{Survey, resource};

/// Whether a step fared differently in two passes, by its status or by having something to show.
fn fared_differently(a: &StepRun, b: &StepRun) -> bool {
    let outline = |step: &StepRun| {
        let seen = step.observation.as_deref()?;
        let content = seen["body"].get("result").unwrap_or(&seen["body"]);
        Some((
            seen["status"].clone(),
            content.is_null() || *content == false,
            content.as_array().map(Vec::len),
            step.failure.is_some(),
        ))
    };
    outline(a) != outline(b)
}

pub(super) fn find(passes: &Passes, survey: &Survey) -> Vec<Violation> {
    let (first, vocabulary) = (passes.first(), &passes.vocabulary);
    let coloured = passes.all.iter().find(|pass| !pass.palette.is_empty());
    let mut leaks = Vec::new();
    for test in &passes.tests {
        for (index, run) in first.runs.get(&test.id).into_iter().flat_map(|run| run.steps.iter().enumerate())
        {
            let other = coloured.and_then(|pass| pass.runs.get(&test.id)?.steps.get(index));
            let broke = other.is_some_and(|other| fared_differently(run, other));
            let leak = |sent: &Sent| {
                let subject = vocabulary
                    .subject(&sent.name)
                    .or_else(|| vocabulary.subject(&resource(&test.steps[index])))?;
                // What this step or a later one binds is no cure for what it sends.
                let is_later = |symbol: &Symbol| {
                    let binds =
                        |steps: &[Step]| steps.iter().flat_map(|it| &it.binds).any(|it| it.symbol == *symbol);
                    binds(&test.steps[index..]) && !binds(&test.steps[..index])
                };
                let symbols = run.symbols.iter().chain(&first.global).filter(|(symbol, _)| !is_later(symbol));
                let mut equal = symbols.filter(|(symbol, value)| {
                    text_of(value).as_deref() == Some(&sent.value)
                        && vocabulary.means(&subject, symbol.kind())
                });
                // A row made at install time keeps its id when others are coloured, and may be named by it.
                let moved = |symbol| {
                    other.zip(coloured).is_none_or(|(other, pass)| {
                        other.symbols.get(symbol).or(pass.global.get(symbol))
                            != run.symbols.get(symbol).or(first.global.get(symbol))
                    })
                };
                let symbol = equal.find(|(symbol, _)| moved(symbol)).map(|(symbol, _)| symbol);
                let is_generated = |(table, id): &(String, i64)| {
                    id.to_string() == sent.value
                        && (vocabulary.means(&subject, table) || vocabulary.is_id(&sent.name))
                };
                let cure = match symbol {
                    Some(symbol)
                        if broke
                            || (vocabulary.is_id(&sent.name) && vocabulary.subject(&sent.name).is_some()) =>
                    {
                        format!("write `${{{symbol}}}` in its place")
                    }
                    None if broke && survey.generated.iter().any(is_generated) => {
                        "bind the id where the row is made, and write that symbol in its place".to_owned()
                    }
                    _ => return None,
                };
                Some(Leak {
                    kind: LeakKind::TypedId,
                    at: sent.text.at.clone(),
                    place: sent.name.clone(),
                    found: sent.value.clone(),
                    cure,
                })
            };
            leaks.extend(
                run.sent.iter().filter(|sent| sent.text.as_literal().is_some_and(is_digits)).filter_map(leak),
            );
        }
    }
    leaks.into_iter().map(Violation::from).collect()
}
