//! Running a draft as it will be written, and taking out what fails, crashes the app or leaves something behind.

use std::collections::BTreeSet;

use super::bench::Bench;
use super::call::Call;
use super::catalog::Catalog;
use super::draft::Draft;
use super::options::AmplifyError;
use super::renaming::{Renaming, checksum, letters, suffixed};

/// How often a draft is cut down and run again.
const MAX_RUNS: usize = 4;

/// What went wrong in one run.
enum Fault {
    Setup,
    Checks(BTreeSet<usize>),
    Leak,
}

/// Gives the things of a test that leaves them behind names which no other test has.
fn with_own_names(draft: &Draft, catalog: &Catalog, salt: &str) -> Draft {
    let suffix = format!("x{}", letters(checksum(&format!("{}{}{salt}", draft.group, draft.name)) % 17576));
    let mut renaming = Renaming::default();
    let names =
        draft.steps().flat_map(|call| catalog.new_names(call)).filter(|it| !catalog.seed_names.contains(it));
    renaming.texts.extend(
        names.filter(|it| !it.trim().is_empty()).map(|name| (name.clone(), suffixed(&name, &suffix))),
    );
    let mut draft = draft.clone();
    let checks = draft.checks.iter_mut().flat_map(|check| [&mut check.calls, &mut check.cleanup]);
    for calls in draft.setup.iter_mut().chain(checks).chain([&mut draft.cleanup]) {
        *calls = renaming.apply_all(&*calls);
    }
    draft
}

async fn run(bench: &mut Bench<'_>, catalog: &Catalog, draft: &Draft) -> Result<Option<Fault>, AmplifyError> {
    bench.freshen().await?;
    let salt = bench.closings.to_string();
    let draft =
        &if draft.leftovers.is_empty() { draft.clone() } else { with_own_names(draft, catalog, &salt) };
    let (before, mut fault) = (bench.state().await, None);
    let mut bound = BTreeSet::new();
    for (step, call) in draft.steps().enumerate() {
        let is_valid = call.symbols().iter().all(|it| bound.contains(it) || catalog.is_global(call, it));
        bound.extend(call.binds());
        let reply = bench.send(call).await;
        if is_valid && !(reply.failed || reply.is_crash()) {
            continue;
        }
        tracing::debug!(
            "{}: step {} fails: {}",
            draft.name,
            step + 1,
            serde_json::Value::from(call.0.clone())
        );
        match (draft.check_at(step), &mut fault) {
            (Some(check), Some(Fault::Checks(checks))) => drop(checks.insert(check)),
            (Some(check), _) => fault = Some(Fault::Checks([check].into())),
            (None, _) => {
                fault = Some(Fault::Setup);
                break;
            }
        }
    }
    bench.close(&draft.finally(|call: &Call, symbol| catalog.is_global(call, symbol))).await;
    let has_leaked = bench.has_leaked(&before, &draft.leftovers).await;
    Ok(fault.or(has_leaked.then_some(Fault::Leak)))
}

/// The indices of the checks of `draft` that leave something behind, found by halving.
async fn leaking(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    draft: &Draft,
) -> Result<BTreeSet<usize>, AmplifyError> {
    let all = 0..draft.checks.len();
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
            if run(bench, catalog, &part).await?.is_some() {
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
    draft: &Draft,
) -> Result<Option<Draft>, AmplifyError> {
    let mut draft = draft.clone();
    for _ in 0..MAX_RUNS {
        let faulty = match run(bench, catalog, &draft).await? {
            None if draft.leftovers.is_empty() => return Ok(Some(draft)),
            None => return Ok(Some(with_own_names(&draft, catalog, ""))),
            Some(Fault::Setup) => break,
            Some(Fault::Checks(checks)) => checks,
            Some(Fault::Leak) => leaking(bench, catalog, &draft).await?,
        };
        draft.retain(|index| !faulty.contains(&index));
        if faulty.is_empty() || !draft.has_attempts() {
            break;
        }
    }
    tracing::debug!("{} is left out", draft.name);
    Ok(None)
}
