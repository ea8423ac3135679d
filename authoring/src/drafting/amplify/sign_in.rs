//! Attempts at the way in: a wrong password, none, and a return to another site.

use yardstick_inventory::Challenge;

use super::cast::ANONYMOUS;
use super::catalog::Catalog;
use super::draft::{Check, Draft, Expected, Harvest, named};
use super::options::AmplifyError;
use super::verify::run;
use crate::drafting::trying::bench::Bench;

/// An app that locks callers out does so within this many runs of the test.
const RUNS: usize = 6;
/// A browser would take this to another site. The app only names it.
const ELSEWHERE: &str = "//elsewhere.invalid/";

/// A test of the first sign-in that the suite's own steps make. It ends with the right password, and is kept only if
/// that still works when the test has run several times.
pub(super) async fn attempts(bench: &mut Bench<'_>, catalog: &Catalog) -> Result<Harvest, AmplifyError> {
    let (words, mut harvest) = (&catalog.vocabulary, Harvest::default());
    let found = catalog.operations.iter().find_map(|operation| {
        let moved = catalog.moved(operation);
        let password =
            moved.call.slots().into_iter().find(|it| it.is_in_body() && words.is_password(&it.name))?;
        (words.is_sign_in(&operation.name) && moved.call.actor() == ANONYMOUS)
            .then_some((operation, password))
    });
    // On an instance that cannot be replaced, finding out that it locks callers out would be too late.
    let Some((operation, password)) = found.filter(|_| bench.target.renews()) else { return Ok(harvest) };
    let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
    let call = moved.call.bare();
    let setup: Vec<_> = trace.leading_to(operation.index).into_iter().map(|it| it.call.clone()).collect();
    let attempt = |challenge, manner, call| Check::of([named(&call, challenge, &operation.name, manner)]);
    let mut checks = vec![
        attempt(Challenge::Who, "with a wrong password", call.with(&password, "not-the-password")),
        attempt(Challenge::Who, "with a blank password", call.with(&password, "")),
    ];
    let mut last = match call.slots().iter().find(|slot| words.is_return_address(&slot.name)) {
        Some(slot) => {
            attempt(Challenge::Forgery, "with a return to another site", call.with(slot, ELSEWHERE))
        }
        None => Check::of([call.clone()]),
    };
    bench.keep_logins(Vec::new()).await;
    for call in &setup {
        bench.send(call).await;
    }
    let reply = bench.send(&last.calls[0]).await;
    bench.close(&trace.finally).await;
    last.expected = Some(Expected { step: 0, outcome: reply.outcome, is_accepted: true, has_effect: false });
    checks.push(last);
    let draft = Draft {
        name: format!("attempts at {}", operation.name),
        group: trace.group(),
        covers: trace.covers.clone(),
        setup: vec![setup],
        checks,
        cleanup: trace.finally.clone(),
        leftovers: catalog.tolerated([trace]),
        ..Draft::default()
    };
    let mut is_harmless = reply.is_accepted;
    for _ in 0..RUNS {
        is_harmless = is_harmless && run(bench, catalog, &draft).await?.are_none();
    }
    bench.is_dirty = true;
    harvest.drafts.extend(is_harmless.then_some(draft));
    Ok(harvest)
}
