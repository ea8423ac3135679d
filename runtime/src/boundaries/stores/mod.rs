//! The database boundary: it runs queries, and tells which tables a step changed.

mod changes;

use std::collections::BTreeSet;

use serde_json::json;
use yardstick_probes::Reader;
use yardstick_stores::{Store, StoreError};
use yardstick_suite::{Actor, Query};

pub use changes::{Change, StoreWatch};

use crate::binding::Reply;
use crate::context::Context;
use crate::{Failure, Instance, StepRun};

/// What the stores held when the running test last looked at them.
#[derive(Debug, Default)]
pub(crate) struct Stores {
    has_started: bool,
    /// `None` if there is no store that can be read.
    watch: Option<StoreWatch>,
}

impl Stores {
    /// Starts watching the stores unless this test does so already, and says whether it started just now.
    pub async fn start_watching(&mut self, instance: &Instance) -> bool {
        let starts = !std::mem::replace(&mut self.has_started, true);
        if starts {
            self.watch = StoreWatch::start(instance).await;
        }
        starts
    }

    /// What changed since the last call. `None` if there is no store to tell.
    pub async fn changes(&mut self) -> Option<BTreeSet<Change>> {
        self.watch.as_mut()?.look().await
    }

    pub fn end_test(&mut self) {
        *self = Stores::default();
    }
}

fn failure(error: StoreError) -> Failure {
    match error {
        StoreError::Query { .. } => Failure::target("rows", error),
        StoreError::Refused { .. } => Failure::Invalid(error.to_string()),
        StoreError::BadUrl { .. } | StoreError::Unreachable { .. } => Failure::Unavailable(error.to_string()),
    }
}

/// Runs `query` on the store `name`.
pub(crate) async fn read(
    context: &Context<'_>,
    name: &str,
    query: &Query,
    actor: &Actor,
    run: &mut StepRun,
) -> Result<Reply, Failure> {
    let url =
        context.instance.stores[name].as_ref().map_err(|problem| Failure::Unavailable(problem.clone()))?;
    let mut store = Store::open(url).await.map_err(failure)?;
    if context.reader == Reader::Format1 {
        store = store.for_format_1();
    }
    let rows = match query {
        Query::Table(table) => store.table(table).await,
        Query::Sql { text, args } => {
            let args: Vec<_> =
                args.iter().map(|arg| context.values(actor).data(arg)).collect::<Result<_, _>>()?;
            store.query(text, &args).await
        }
    };
    let rows = rows.map_err(failure)?;
    tracing::debug!("{} rows from the store {name}", rows.rows.len());
    run.unordered = !rows.ordered;
    Ok(Reply::of(json!({"body": rows.rows})))
}
