//! The read or check that would kill a live mutant.

use yardstick_history::Survivor;
use yardstick_runtime::Change;
use yardstick_suite::{Call, MutantKind, Step, Suite, Test};

/// `name` without its first word: `Task` for `updateTask`, and for `task.update` the `task`.
fn noun(name: &str) -> String {
    let noun = match name.rsplit_once(['.', '/']) {
        Some((owner, _)) => owner,
        None => name.trim_start_matches(char::is_lowercase),
    };
    noun.trim_matches('_').to_lowercase()
}

/// A request that reads what `step` writes, as a suite would spell it.
fn request(suite: &Suite, step: &Step) -> Option<String> {
    match step.call()? {
        Call::Http { method, path, .. } => {
            let path = path.source.split('?').next()?.trim_end_matches('/');
            // `/tasks/${task:A}/close` acts on the task, and `/tasks/${task:A}/notes` may be a list.
            let thing = path.rsplit_once('/').filter(|(thing, last)| {
                *method == "post" && thing.ends_with('}') && !last.ends_with('s') && !last.contains("${")
            });
            Some(format!("get: {}", thing.map_or(path, |(thing, _)| thing)))
        }
        Call::Rpc { method, .. } => {
            let (wanted, steps) = (noun(&method.source), suite.all_tests().flat_map(|test| &test.steps));
            let reads = steps.filter(|step| step.is_read()).filter_map(|step| match step.call()? {
                Call::Rpc { method, .. } => Some(method.source.as_str()),
                _ => None,
            });
            let near = reads.filter(|read| !wanted.is_empty() && noun(read).contains(&wanted));
            near.min_by_key(|read| read.len()).map(|read| format!("rpc: {read}"))
        }
        _ => None,
    }
}

/// A query for what changed. Tables that the step names come first.
fn query(step: &Step, changes: &[&Change]) -> Option<String> {
    let label = step.label.to_lowercase();
    let table = &changes.iter().min_by_key(|it| !label.contains(it.table.trim_end_matches('s')))?.table;
    let own = changes.iter().filter(|change| change.table == *table);
    let columns: Option<Vec<_>> = own.map(|change| change.column.as_deref()).collect();
    Some(format!("sql: select {} from {table} where …", columns.map_or("*".to_owned(), |it| it.join(", "))))
}

/// How the mutant of the step with this `index` is reported. `changes` are what the step does to the stores.
pub(crate) fn survivor(
    suite: &Suite,
    test: &Test,
    index: usize,
    kind: MutantKind,
    changes: &[&Change],
) -> Survivor {
    let step = &test.steps[index];
    let reads = |first: Option<String>| {
        let reads: Vec<_> =
            first.into_iter().chain(query(step, changes)).map(|read| format!("`{read}`")).collect();
        if reads.is_empty() { String::new() } else { format!(", such as {}", reads.join(" or ")) }
    };
    let (what, cure) = match kind {
        MutantKind::Skip => (
            "its checks hold without the action",
            "check what only this action brings about: `see` or `gone` after it, or a `snapshot`".to_owned(),
        ),
        MutantKind::Swallow => (
            "its checks hold though the app never gets the request of",
            format!(
                "read the result back from the app{}",
                reads(Some("reload: page` and a `see".to_owned()))
            ),
        ),
        MutantKind::Hide => (
            "something else takes the place of what is hidden from",
            "name the element by what it says or by what holds it, not by its position".to_owned(),
        ),
        _ => ("it never reads back the write", format!("add a read after it{}", reads(request(suite, step)))),
    };
    Survivor { kind, step: index + 1, count: 1, what: format!("{what} `{}`", step.label), cure }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::suite;

    /// The cure for dropping the first of `steps`, which made `changes`.
    fn cure(steps: &str, changes: &[(&str, Option<&str>)]) -> String {
        let suite = suite(steps);
        let change = |(table, column): &(&str, Option<&str>)| Change {
            store: "main".to_owned(),
            table: table.to_string(),
            column: column.map(str::to_owned),
        };
        let changes: Vec<_> = changes.iter().map(change).collect();
        survivor(&suite, &suite.tests[0], 0, MutantKind::Drop, &changes.iter().collect::<Vec<_>>()).cure
    }

    #[test]
    fn an_action_on_a_thing_is_read_back_from_the_thing_and_an_addition_from_its_list() {
        assert!(cure("[{ post: '/tasks/${unique}/close?now=1' }]", &[]).ends_with("`get: /tasks/${unique}`"));
        assert!(cure("[{ post: '/tasks/${unique}/notes' }]", &[]).ends_with("`get: /tasks/${unique}/notes`"));
    }

    #[test]
    fn a_method_is_read_back_by_the_shortest_read_of_its_noun() {
        let steps = "[{ rpc: updateTask }, { rpc: getAllTasks }, { rpc: getTask }, { rpc: getTag }]";
        assert_eq!(cure(steps, &[]), "add a read after it, such as `rpc: getTask`");
        assert_eq!(cure("[{ rpc: updateTask }, { rpc: getTag }]", &[]), "add a read after it");
    }

    #[test]
    fn the_query_is_for_the_changed_columns_of_the_table_that_the_step_names() {
        let changes = [("events", None), ("tasks", Some("title")), ("tasks", Some("owner"))];
        assert!(
            cure("[{ put: /task }]", &changes).ends_with("`sql: select title, owner from tasks where …`")
        );
    }
}
