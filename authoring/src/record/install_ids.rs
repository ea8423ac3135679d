//! Finding the ids of rows made at install time, such as the first admin's, that were frozen as constants.

use std::collections::{BTreeMap, HashSet};

use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Path, Pattern, Reading, Segment, Template};
use yardstick_suite::Step;
use yardstick_vocabulary::Vocabulary;

use super::passes::{Goldens, Passes};

/// The most ids that are warned of.
const SHOWN: usize = 3;

/// A key that is named like an id, with all the keys of its object.
type Field<'g> = (&'g str, Vec<&'g str>);

/// A constant in such a field.
struct Constant<'g> {
    field: Field<'g>,
    value: String,
    step: &'g Step,
    path: Path,
}

/// Tells apart the lists of a suite, for the object at `path` if that is a row.
fn list_of(step: &Step, path: &[Segment]) -> Option<(String, Vec<Segment>)> {
    let (last, list) = path.split_last()?;
    (!matches!(last, Segment::Key(_))).then(|| (step.at.to_string(), list.to_vec()))
}

fn constant(pattern: &Pattern) -> Option<String> {
    let text = match pattern {
        Pattern::Scalar(value) => text_of(value)?.into_owned(),
        Pattern::Text(template) => template.as_literal()?.to_owned(),
        _ => return None,
    };
    (is_digits(&text) && !text.starts_with('0')).then_some(text)
}

fn holds_a_person((key, keys): &Field, vocabulary: &Vocabulary) -> bool {
    match vocabulary.subject(key) {
        Some(subject) => vocabulary.is_person(&subject),
        None if *key == "uid" => true,
        None => *key == "id" && keys.iter().any(|key| vocabulary.is_username(key)),
    }
}

/// A warning for each constant that stands where a person's id does, or where other rows have generated ids.
pub(super) fn warnings(passes: &Passes, goldens: &Goldens) -> Vec<String> {
    let (mut generated, mut lists, mut constants) = (HashSet::new(), HashSet::new(), Vec::new());
    let recorded = passes.tests.iter().filter_map(|test| Some((test, goldens.get(&test.id)?)));
    for (step, frozen) in recorded.flat_map(|(test, golden)| test.frozen_steps().zip(&golden.steps)) {
        frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
            let Pattern::Map { entries, .. } = pattern else { return };
            let named = || entries.iter().filter_map(|(key, it)| Some((Template::as_literal(key)?, it)));
            let keys: Vec<_> = named().map(|(key, _)| key).collect();
            // The id of a JSON-RPC call is yardstick's own.
            for (key, value) in
                named().filter(|(key, _)| passes.vocabulary.is_id(key) && !keys.contains(&"jsonrpc"))
            {
                let field = (key, keys.clone());
                let mut readings = value.own_holes().into_iter().filter_map(|hole| hole.definite());
                if let Some(value) = constant(value) {
                    let path = Path([&path.0[..], &[Segment::Key(key.to_owned())]].concat());
                    constants.push(Constant { field, value, step, path });
                } else if !matches!(value, Pattern::Map { .. })
                    && readings.any(|it| Reading::as_symbol(it).is_some())
                {
                    lists.extend(list_of(step, &path.0).map(|list| (list, key)));
                    generated.insert(field);
                }
            }
        });
    }
    let mut ids = BTreeMap::<_, Vec<_>>::new();
    for found in &constants {
        let is_person = holds_a_person(&found.field, &passes.vocabulary);
        let is_typed = || found.step.texts().iter().any(|text| text.as_literal() == Some(&found.value));
        // Objects as plain as `{id, name}` look alike whatever they are.
        let is_alike = found.field.1.len() > 4 && generated.contains(&found.field);
        let list = list_of(found.step, &found.path.0[..found.path.0.len() - 1]);
        let is_among_them = list.is_some_and(|list| lists.contains(&(list, found.field.0)));
        if (is_person || is_alike || is_among_them) && !is_typed() {
            ids.entry(((!is_person).then_some(&found.field), &found.value)).or_default().push(found);
        }
    }
    let warning = |places: &Vec<&Constant>| {
        let Constant { step, path, value, .. } = places[0];
        let others = if places.len() > 1 {
            format!(", here and in {} more places", places.len() - 1)
        } else {
            String::new()
        };
        format!(
            "{}: {path} is frozen as the constant {value}{others}, and looks like the id of a row made at \
             install time; if the rewrite may give it another, bind it in the seed",
            step.at
        )
    };
    ids.values().take(SHOWN).map(warning).collect()
}
