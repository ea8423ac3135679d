//! Reads that count the seconds between steps, such as a report of the time spent.
//!
//! Steps mostly fall into one second, so such a read looks steady in a few passes and then fails a replay by chance.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::draft::Draft;
use super::options::AmplifyError;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::stopwatch::{PAUSE, PAUSES, Stopwatch};
use crate::drafting::trying::unsteady::timeless;

/// Makes the things of `draft`, with pauses between them if it `is_slow`.
async fn set_up(bench: &mut Bench<'_>, draft: &Draft, is_slow: bool) {
    let setup = draft.setup.concat();
    for (index, part) in setup.chunks(setup.len().div_ceil(PAUSES).max(1)).enumerate() {
        if is_slow && index > 0 {
            tokio::time::sleep(PAUSE).await;
        }
        for call in part {
            bench.send(call).await;
        }
    }
}

/// What each step of the checks of `draft` gets. The instance is used up after that.
async fn replies(bench: &mut Bench<'_>, draft: &Draft, stopwatch: &mut Stopwatch) -> Vec<String> {
    let mut replies = Vec::new();
    for (index, call) in draft.checks.iter().flat_map(|check| &check.calls).enumerate() {
        let text = stopwatch.read(index, bench.send(call)).await.text().replace(&bench.origin(), "");
        replies.push(timeless(&text));
    }
    bench.is_dirty = true;
    replies
}

/// The operations of `draft`, which only reads, whose replies differ when its set-up takes longer.
pub(super) async fn find(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    draft: &Draft,
) -> Result<BTreeSet<String>, AmplifyError> {
    if !bench.target.renews() || draft.checks.is_empty() {
        return Ok(BTreeSet::new());
    }
    bench.is_dirty = true;
    bench.freshen().await?;
    let mut stopwatch = Stopwatch::start();
    set_up(bench, draft, false).await;
    let quick = replies(bench, draft, &mut stopwatch).await;
    bench.freshen().await?;
    set_up(bench, draft, true).await;
    stopwatch.restart();
    let slow = replies(bench, draft, &mut stopwatch).await;
    let calls = || draft.checks.iter().flat_map(|check| &check.calls);
    let differing = calls().zip(quick.iter().zip(&slow)).filter(|(_, (quick, slow))| quick != slow);
    let ticking: BTreeSet<_> = differing.filter_map(|(call, _)| call.operation(&catalog.names)).collect();
    tracing::debug!("these follow the clock: {ticking:?}");
    Ok(ticking)
}

/// Whether the operation `name` is a form that changes nothing and goes to the address of one of the `unsteady` pages.
/// It shows that page again.
pub(super) fn shows_one(name: &str, catalog: &Catalog, unsteady: &BTreeSet<String>) -> bool {
    let page = name.strip_prefix("POST ").map(|path| format!("GET {path}"));
    let sent = catalog.operations.iter().find(|it| it.name == name).map(|it| catalog.moved(it));
    page.is_some_and(|page| unsteady.contains(&page))
        && sent.is_some_and(|it| it.changes.is_empty() && it.outcome.starts_with("200"))
}

/// Takes the `unsteady` reads out of `draft`, but for the attempts at them that are refused.
pub(super) fn remove(draft: &mut Draft, catalog: &Catalog, unsteady: &BTreeSet<String>) {
    let shows_one =
        |call: &Call| call.operation(&catalog.names).is_some_and(|it| shows_one(&it, catalog, unsteady));
    let is_kept: Vec<_> = draft.checks.iter().map(|check| !check.calls.iter().any(shows_one)).collect();
    draft.retain(|index| is_kept[index]);
    for check in &mut draft.checks {
        check.drop_reads(|call| call.operation(&catalog.names).is_some_and(|it| unsteady.contains(&it)));
    }
}
