//! Sharing work among the benches, with results that do not depend on which took what.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use futures_util::future::try_join_all;

use super::options::{AmplifyError, Stage};
use crate::drafting::trying::bench::Bench;

pub(super) struct Crew<'s, 'r> {
    pub benches: Vec<Bench<'s>>,
    pub report: &'r dyn Fn(Stage),
    /// No item is begun after this.
    pub deadline: Option<Instant>,
    /// How many items were not begun for that reason.
    pub unfinished: usize,
}

impl<'s> Crew<'s, '_> {
    /// Does `work` for each of `items` on a bench without leftovers, and gives the results in the items' order.
    pub async fn each<T, R>(
        &mut self,
        purpose: &str,
        items: &[T],
        name: impl Fn(&T) -> &str,
        work: impl AsyncFn(&mut Bench<'s>, &T) -> Result<R, AmplifyError>,
    ) -> Result<Vec<R>, AmplifyError> {
        (self.report)(Stage::Pass(purpose, items.len()));
        let (next, results) = (Cell::new(0), RefCell::new(Vec::new()));
        let (report, deadline) = (self.report, self.deadline);
        let lane = async |bench: &mut Bench<'s>| {
            while next.get() < items.len() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
                let index = next.replace(next.get() + 1);
                report(Stage::Item(name(&items[index])));
                tracing::debug!("{purpose}: {}", name(&items[index]));
                bench.is_dirty |= bench.is_edited;
                bench.freshen().await?;
                let result = work(bench, &items[index]).await?;
                results.borrow_mut().push((index, result));
            }
            Ok::<_, AmplifyError>(())
        };
        try_join_all(self.benches.iter_mut().map(|bench| Box::pin(lane(bench)))).await?;
        self.unfinished += items.len() - next.get();
        let mut results = results.into_inner();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
