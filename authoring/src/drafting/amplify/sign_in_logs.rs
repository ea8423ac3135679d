//! Reads that show who has signed in, such as a list of a person's sessions.
//!
//! No clean-up undoes a sign-in, so what such a read gives depends on every test before it.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::draft::Harvest;
use super::options::AmplifyError;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::unsteady::{if_rare, timeless};

/// What `read` shows. `None` if it is refused, or changes by itself.
async fn shown(bench: &mut Bench<'_>, read: &Call) -> Option<String> {
    // The first reply may have a greeting more.
    let mut last = None;
    for _ in 0..3 {
        let reply = Some(bench.send(read).await).filter(|it| it.is_accepted)?;
        let text = Some(timeless(&reply.text()));
        if text == last {
            return text;
        }
        last = text;
    }
    None
}

/// Finds the reads of the seed's things whose replies differ once everybody has signed in again.
pub(super) async fn find(bench: &mut Bench<'_>, catalog: &Catalog) -> Result<Harvest, AmplifyError> {
    if !catalog.cast.identities().any(|it| catalog.cast.has_login(it)) {
        return Ok(Harvest::default());
    }
    // A list of the latest sign-ins may be full on an instance that has been in use.
    bench.is_dirty = true;
    bench.freshen().await?;
    bench.keep_logins(Vec::new()).await;
    let reads = catalog.reads().filter_map(|(name, call)| Some((name, catalog.about_the_seed(call)?)));
    let reads: Vec<_> = reads.filter(|(_, call)| !call.waits()).collect();
    let mut views = Vec::new();
    for _ in 0..2 {
        for vital in bench.vitals.clone() {
            bench.send(&vital).await;
        }
        let mut view = Vec::new();
        for (_, read) in &reads {
            view.push(shown(bench, read).await);
        }
        views.push(view);
        bench.close(&[]).await;
    }
    let has_changed =
        |index: &usize| views[0][*index].as_ref().zip(views[1][*index].as_ref()).is_some_and(|(a, b)| a != b);
    let logs: BTreeSet<_> =
        (0..reads.len()).filter(has_changed).map(|index| reads[index].0.to_owned()).collect();
    tracing::debug!("these follow the sign-ins: {logs:?}");
    Ok(Harvest { sign_in_logs: if_rare(logs, reads.len()), ..Harvest::default() })
}
