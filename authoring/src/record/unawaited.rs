//! What goldens say of the messages that no step takes.

use yardstick_runtime::Unawaited;

use super::passes::{Goldens, Passes};

/// A heading without its subject or path.
fn loosened(heading: &str) -> String {
    format!("{}: *", heading.split_once(": ").map_or(heading, |(whom, _)| whom))
}

fn has(all: &Unawaited, heading: &str) -> bool {
    all.values().flatten().any(|known| known == heading)
}

/// Lists in each golden what its test caused in the first pass, which alone waits for that after every
/// test. A subject or a path that the passes do not agree on is left open. Gives a warning if there are any.
pub(super) fn list(passes: &Passes, goldens: &mut Goldens) -> Option<String> {
    let (first, others) = passes.all.split_first()?;
    let others: Vec<_> = others.iter().filter(|pass| pass.is_whole).collect();
    let mut listed = first.unawaited.clone();
    for heading in listed.values_mut().flatten() {
        if others.iter().any(|pass| !has(&pass.unawaited, heading)) {
            *heading = loosened(heading);
        }
    }
    for (test, headings) in others.iter().flat_map(|pass| &pass.unawaited) {
        for heading in headings {
            if !has(&listed, heading) && !has(&listed, &loosened(heading)) {
                listed.entry(test.clone()).or_default().push(loosened(heading));
            }
        }
    }
    for (id, golden) in goldens {
        golden.unawaited = listed.get(id).cloned().unwrap_or_default();
        golden.unawaited.sort();
    }
    let (test, headings) = listed.first_key_value()?;
    Some(format!(
        "{} of the app's messages reached no `received` step, such as `{}` in `{test}`; a rewrite may send those \
         or not. Add the step to freeze them",
        listed.values().flatten().count(),
        headings.first()?
    ))
}
