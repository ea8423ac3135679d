//! Running a draft as it will be written, and taking out what fails, crashes the app or leaves something behind.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::draft::Draft;
use super::options::AmplifyError;
use super::renaming::{Renaming, salted};
use super::spans::postponed;
use crate::drafting::trying::bench::{Bench, Changes};
use crate::drafting::trying::call::Call;
use crate::drafting::trying::words::{checksum, letters};

/// How often a draft is cut down and run again.
const MAX_RUNS: usize = 4;

/// A longer reply that is no page would swell the goldens.
const MAX_REPLY: usize = 48_000;

/// What went wrong in one run.
#[derive(Debug, Default)]
pub(super) struct Faults {
    pub in_setup: bool,
    /// The checks that fail or crash the app, by index.
    pub failed: BTreeSet<usize>,
    /// The checks whose attempts did something else than when they were tried.
    pub disturbed: BTreeSet<usize>,
    pub has_leaked: bool,
    /// All that it left changed, leak or not.
    pub litter: Changes,
    /// Its checks cause mail that no step takes.
    pub has_mail: bool,
    /// The steps of its clean-up that the app refuses.
    pub refused: Vec<Call>,
}

impl Faults {
    pub fn are_none(&self) -> bool {
        !self.in_setup && !self.has_leaked && self.failed.is_empty() && self.disturbed.is_empty()
    }
}

/// Gives the things of a test that leaves them behind names which no other test has.
pub(super) fn with_own_names(draft: &Draft, catalog: &Catalog, salt: &str) -> Draft {
    if draft.leftovers.is_empty() {
        return draft.clone();
    }
    let salt = letters(checksum(&format!("{}{}{salt}", draft.group, draft.name)) % 17576);
    let mut renaming = Renaming::default();
    let names =
        draft.steps().flat_map(|call| catalog.new_names(call)).filter(|it| !catalog.seed_names.contains(it));
    renaming
        .texts
        .extend(names.filter(|it| !it.trim().is_empty()).map(|name| (name.clone(), salted(&name, &salt))));
    let mut draft = draft.clone();
    for calls in draft.parts_mut() {
        *calls = renaming.apply_all(&*calls);
    }
    draft
}

/// Runs `draft` once, as a test.
pub(super) async fn run(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    draft: &Draft,
) -> Result<Faults, AmplifyError> {
    bench.freshen().await?;
    let finally = |draft: &Draft| draft.finally(|call: &Call, symbol| catalog.is_global(call, symbol));
    let as_written = finally(draft);
    let draft = &with_own_names(draft, catalog, &bench.closings.to_string());
    let (before, mut faults, mut bound) = (bench.state().await, Faults::default(), BTreeSet::new());
    let setup = draft.setup.iter().flatten().map(|call| (None, call, None));
    let checks = draft.checks.iter().enumerate().flat_map(|(index, check)| {
        let expected = move |step| check.expected.as_ref().filter(|it| it.step == step);
        check.calls.iter().enumerate().map(move |(step, call)| (Some(index), call, expected(step)))
    });
    let mut mails = None;
    for (check, call, expected) in setup.chain(checks) {
        mails = mails.or(check.map(|_| bench.waiting_mails()));
        let is_valid = call.symbols().iter().all(|it| bound.contains(it) || catalog.is_global(call, it));
        bound.extend(call.binds());
        let (reply, has_effect) = match expected {
            Some(expected) if expected.has_effect => bench.watch(call).await,
            _ => (bench.send(call).await, None),
        };
        if expected.is_some_and(|it| it.outcome != reply.outcome || has_effect == Some(false)) {
            faults.disturbed.extend(check);
        }
        let is_too_long = check.is_some() && !reply.is_page() && reply.text().len() > MAX_REPLY;
        if !is_valid || reply.failed || reply.is_crash() || is_too_long {
            tracing::debug!("{}: this fails: {}", draft.name, serde_json::Value::from(call.0.clone()));
            faults.failed.extend(check);
            faults.in_setup = check.is_none();
            if faults.in_setup {
                break;
            }
        }
    }
    faults.has_mail = mails.is_some_and(|before| bench.waiting_mails() > before);
    for (call, written) in finally(draft).iter().zip(as_written) {
        let status = bench.send(call).await.status;
        faults.refused.extend((status >= 400 && status != 404).then_some(written));
    }
    bench.close(&[]).await;
    faults.has_leaked = bench.has_leaked(&before, &draft.leftovers).await;
    let after = bench.stored_state().await;
    faults.litter = if bench.sees_stores() { bench.changes(&before, &after) } else { Changes::new() };
    if bench.locks_out && !faults.in_setup {
        // The check that has locked somebody out is to blame for those that failed after it.
        faults.failed.clear();
    }
    Ok(faults)
}

/// The indices of the checks of `draft` that leave something behind, found by halving.
async fn leaking(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    draft: &Draft,
) -> Result<BTreeSet<usize>, AmplifyError> {
    let all = 0..draft.checks.len();
    if run(bench, catalog, &Draft { checks: Vec::new(), ..draft.clone() }).await?.has_leaked {
        return Ok(all.collect());
    }
    let (mut suspects, mut found) = (vec![all], BTreeSet::new());
    // Each leak costs a fresh instance, so a draft with many is given up.
    let mut leaks = 0;
    while let Some(range) = suspects.pop() {
        if range.len() <= 1 || leaks >= 2 * MAX_RUNS {
            found.extend(range);
            continue;
        }
        let middle = range.start.midpoint(range.end);
        for half in [range.start..middle, middle..range.end] {
            let mut part = draft.clone();
            part.retain(|index| half.contains(&index));
            if run(bench, catalog, &part).await?.has_leaked {
                leaks += 1;
                suspects.push(half);
            }
        }
    }
    Ok(found)
}

/// What is left of `draft` once it runs through and cleans up after itself.
pub(super) async fn verify(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    draft: Draft,
) -> Result<Option<Draft>, AmplifyError> {
    if !draft.has_attempts() {
        return Ok(None);
    }
    let faults = run(bench, catalog, &draft).await?;
    mend(bench, catalog, draft, faults).await
}

/// Moves `draft` to days of its own, since what earlier tests have left may have used up a day's allowance. False if it
/// sends no date.
fn postpone(draft: &mut Draft) -> bool {
    let (days, old): (_, Vec<_>) =
        (7 * (5 + checksum(&draft.name) % 200) as i64, draft.steps().cloned().collect());
    draft.parts_mut().flatten().for_each(|call| *call = postponed(call, days));
    !draft.steps().eq(&old)
}

/// The same for a draft that has just run with these `faults`.
pub(super) async fn mend(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    mut draft: Draft,
    mut faults: Faults,
) -> Result<Option<Draft>, AmplifyError> {
    if faults.in_setup && !draft.leftovers.is_empty() && postpone(&mut draft) {
        faults = run(bench, catalog, &draft).await?;
    }
    for _ in 0..MAX_RUNS {
        let faulty = match faults {
            Faults { in_setup: true, .. } => break,
            Faults { failed, .. } if !failed.is_empty() => failed,
            Faults { has_leaked: true, .. } => leaking(bench, catalog, &draft).await?,
            Faults { refused, litter, has_mail, .. } => {
                (draft.litter, draft.has_mail) = (litter, has_mail);
                let cleanups =
                    draft.checks.iter_mut().map(|check| &mut check.cleanup).chain([&mut draft.cleanup]);
                cleanups.for_each(|calls| calls.retain(|call| !refused.contains(call)));
                return Ok(Some(draft));
            }
        };
        draft.retain(|index| !faulty.contains(&index));
        if faulty.is_empty() || !draft.has_attempts() {
            break;
        }
        faults = run(bench, catalog, &draft).await?;
    }
    tracing::debug!("{} is left out", draft.name);
    Ok(None)
}
