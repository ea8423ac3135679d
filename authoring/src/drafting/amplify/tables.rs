//! The tables that may be read back. A suite that reads a table has made it a part of its contract.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_suite::Suite;

use super::trace::Trace;
use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::Call;

/// The tables that the `table` or `sql` step `call` names.
fn named_by(call: &Call) -> Vec<&str> {
    if let Some(query) = call.0.get("sql").and_then(Value::as_str) {
        let words: Vec<_> =
            query.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
        let is_source = |word: &str| ["from", "join"].iter().any(|it| word.eq_ignore_ascii_case(it));
        return words.windows(2).filter(|pair| is_source(pair[0])).map(|pair| pair[1]).collect();
    }
    let tables = call.0.get("table").map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    tables.into_iter().flatten().filter_map(Value::as_str).collect()
}

/// By store and table, a step for each table that the `written` steps read, and that is the same whichever of the
/// `traces` have run. `primed` is what their clean-ups change once and for all.
pub(super) fn readable(
    suite: &Suite,
    written: &[Call],
    traces: &[Trace],
    primed: &Changes,
) -> BTreeMap<(String, String), Call> {
    let littered: BTreeSet<_> =
        traces.iter().flat_map(|trace| &trace.leftovers).chain(primed).map(|it| it.table.as_str()).collect();
    let mut tables = BTreeMap::new();
    for call in written {
        let stated = call.0.get("store").and_then(Value::as_str);
        let Some(store) = stated.or(suite.config.stores.keys().next().map(String::as_str)) else { continue };
        for table in named_by(call).into_iter().filter(|table| !littered.contains(table)) {
            let step = Call::default().having("table", table);
            let step = stated.map_or(step.clone(), |store| step.having("store", store));
            tables.insert((store.to_owned(), table.to_owned()), step);
        }
    }
    tables
}
