//! What a recording on a shared instance left out, and what of other people's data may still be in it.

use std::collections::BTreeSet;

use yardstick_golden::Path;
use yardstick_golden::value::{LINE_BREAK, PROSE_KEY, each_scalar};

use super::passes::{Goldens, Passes};

fn is_an_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

pub(super) fn warnings(passes: &Passes, goldens: &Goldens) -> Vec<String> {
    let (mut warnings, mut left_out, mut sifted_steps, first) = (Vec::new(), 0, 0, passes.first());
    let (staging, mut addresses) = (passes.suite.staging(), BTreeSet::new());
    let sent: BTreeSet<_> = first.steps().flat_map(|step| &step.sent).map(|it| it.value.as_str()).collect();
    for test in passes.tests.iter().filter(|test| goldens.contains_key(&test.id)) {
        let done = first.runs.get(&test.id).into_iter().flat_map(|run| &run.steps);
        for (step, done) in test.steps.iter().zip(done).filter(|(step, _)| step.is_frozen()) {
            let (Some(sifted), Some(seen)) = (done.sifted(), &done.observation) else { continue };
            (left_out, sifted_steps) =
                (left_out + sifted.left_out, sifted_steps + usize::from(sifted.left_out > 0));
            let is_emptied = sifted.left_out > 0 || seen["kind"] == "html" || seen["kind"] == "page";
            if sifted.has_nothing_own && is_emptied {
                warnings.push(format!(
                    "{}: nothing in this reply is the suite's own, so none of its rows is checked; if it holds nobody's \
                     data, add \"{}\" to `keep` under `[staging]`",
                    step.at, step.label
                ));
            } else if sifted.has_nothing_own && !passes.writes(step) && seen["body"].is_object() {
                warnings.push(format!(
                    "{}: this reply is about nothing that the suite made, and is frozen; name its personal fields in \
                     `mask` under `[staging]`",
                    step.at
                ));
            }
            each_scalar(Path::of("body").get(seen).unwrap_or_default(), "", &mut |key, value| {
                let is_foreign_word = |word: &str| is_an_address(word) && !sent.contains(word);
                let in_text = value.as_str().filter(|_| key == PROSE_KEY).unwrap_or_default();
                if in_text.split(|c: char| c.is_whitespace() || c == LINE_BREAK).any(is_foreign_word) {
                    warnings.push(format!(
                        "{}: the page's text has a mail address that the suite did not send; a rule can ignore its `line` or `region`",
                        step.at
                    ));
                }
                let is_foreign =
                    value.as_str().is_some_and(|text| text.contains('@') && !sent.contains(text));
                if is_foreign
                    && passes.vocabulary.is_email(key)
                    && !staging.masks(key)
                    && addresses.insert(key.to_owned())
                {
                    warnings.push(format!(
                        "{}: `{key}` holds an address that the suite did not send; add it to `mask` under `[staging]`",
                        step.at
                    ));
                }
            });
        }
    }
    if left_out > 0 {
        warnings.push(format!(
            "the instance is shared, so {left_out} rows and parts of pages that the suite did not make are left out of \
             {sifted_steps} replies, and a rewrite may differ in them"
        ));
    }
    warnings
}
