//! Telling a code that names a new thing, such as a project's key, from one that is a choice, such as a currency.

use std::collections::BTreeSet;

use super::catalog::{Catalog, given_names};
use super::options::AmplifyError;
use super::renaming::{Renaming, suffixed};
use super::survey::Script;
use super::texts::is_code;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::{Call, Slot};

/// Whether `call` works after the `earlier` steps with new names, but not with a new code at `slot` as well.
async fn is_a_choice(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    (earlier, call, finally): (&[Call], &Call, &[Call]),
    slot: &Slot,
) -> Result<bool, AmplifyError> {
    bench.freshen().await?;
    let before = bench.state().await;
    for call in earlier {
        bench.send(call).await;
    }
    let names = given_names([call], &catalog.vocabulary).into_iter().filter(|name| *name != slot.text());
    let texts = names.map(|name| (name.clone(), suffixed(&name, "new"))).collect();
    let renaming = Renaming { texts, ..Renaming::default() };
    let renamed = renaming.apply(call);
    let is_a_choice = !bench.send(&renamed.with(slot, suffixed(&slot.text(), "x"))).await.is_accepted
        && bench.send(&renamed).await.is_accepted;
    bench.close(&renaming.apply_all(finally)).await;
    bench.has_leaked(&before, &Default::default()).await;
    Ok(is_a_choice)
}

/// The codes in `scripts` and in the seed that the app takes only as they are.
pub(super) async fn choices(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    scripts: &[Script],
) -> Result<BTreeSet<String>, AmplifyError> {
    let tests =
        scripts.iter().map(|it| (it.cues.iter().map(|cue| cue.call.clone()).collect(), &it.finally[..]));
    // Nothing is known to remove what a step of the seed makes.
    let seed =
        catalog.seed.iter().filter(|_| bench.target.renews()).map(|call| (vec![call.clone()], &[][..]));
    let all: Vec<(Vec<Call>, &[Call])> = tests.chain(seed).collect();
    let codes = |call: &Call| {
        let names = given_names([call], &catalog.vocabulary);
        call.slots().into_iter().filter(move |slot| is_code(&slot.text()) && names.contains(&slot.text()))
    };
    let (mut tried, mut fields) = (BTreeSet::new(), BTreeSet::new());
    for (calls, finally) in &all {
        for (index, call) in calls.iter().enumerate() {
            for slot in codes(call).filter(|slot| tried.insert(slot.name.clone())) {
                if is_a_choice(bench, catalog, (&calls[..index], call, finally), &slot).await? {
                    fields.insert(slot.name);
                }
            }
        }
    }
    let slots = all.iter().flat_map(|(calls, _)| calls).chain(&catalog.seed).flat_map(codes);
    Ok(slots.filter(|slot| fields.contains(&slot.name)).map(|slot| slot.text()).collect())
}
