//! What a recording on a shared instance left out, and what of other people's data may still be in it.

use std::collections::BTreeSet;

use yardstick_golden::value::each_scalar;

use super::passes::{Goldens, Passes};

fn is_an_address(word: &str) -> bool {
    word.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

pub(super) fn warnings(passes: &Passes, goldens: &Goldens) -> Vec<String> {
    let (mut warnings, mut left_out, mut sifted_steps, first) = (Vec::new(), 0, 0, passes.first());
    let mut addresses = BTreeSet::new();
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
                     `mask` under `[staging]`, or give it a rule",
                    step.at
                ));
            }
            each_scalar(&seen["body"], "", &mut |key, value| {
                let mut words = value
                    .as_str()
                    .unwrap_or_default()
                    .split(|c: char| c.is_whitespace() || "↵\"<>,:".contains(c));
                if !words.any(|word| is_an_address(word) && !sent.contains(word)) {
                    return;
                }
                if !passes.vocabulary.is_email(key) {
                    warnings.push(format!(
                        "{}: this reply has a mail address that the suite did not send; `mask`, or a rule that ignores its \
                         path, line or region, keeps it out",
                        step.at
                    ));
                } else if addresses.insert(key.to_owned()) {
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
