//! What the tests did on the legacy app, as `record` keeps it for commands that have no target.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::json;
use yardstick_golden::FORMAT;
use yardstick_suite::{Location, Query, Suite, SuiteError, Test, read_optional};

use crate::route::protocol;
use crate::{Coverage, Kind, Router};

/// Where traffic is stored, from the suite's folder.
pub const TRAFFIC_FILE: &str = "inventory/traffic.json";

/// How the app took a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// It did what was asked.
    Success,
    /// It refused for lack of a login or a right.
    Denied,
    /// It refused the input.
    Invalid,
    /// It had no such thing.
    NotFound,
    /// The app failed.
    Error,
}

impl Answer {
    /// Every answer.
    pub const ALL: [Answer; 5] =
        [Answer::Success, Answer::Denied, Answer::Invalid, Answer::NotFound, Answer::Error];

    /// Its name in reports and in the stored traffic.
    pub fn name(self) -> &'static str {
        match self {
            Answer::Success => "success",
            Answer::Denied => "denied",
            Answer::Invalid => "invalid",
            Answer::NotFound => "not-found",
            Answer::Error => "error",
        }
    }
}

/// The answers that each request got, by a form such as `GET /tasks/{}` or `rpc createTask`.
pub type Requests = BTreeMap<String, BTreeSet<Answer>>;

/// What one test sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestTraffic {
    /// The digest of the steps that sent it.
    pub steps: String,
    /// What its steps sent.
    #[serde(default)]
    pub requests: Requests,
    /// What the browser sent on its behalf.
    #[serde(default)]
    pub browser: Requests,
}

impl TestTraffic {
    /// The requests of its steps, then those of the browser.
    pub fn all(&self) -> impl Iterator<Item = (&String, &BTreeSet<Answer>)> {
        self.requests.iter().chain(&self.browser)
    }
}

/// Whether the seed or a test changed a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TableUse {
    /// Its rows changed during the recording.
    Changed,
    /// Its rows stayed the same.
    Unchanged,
}

/// The content of [`TRAFFIC_FILE`].
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Traffic {
    /// By the test's id.
    pub tests: BTreeMap<String, TestTraffic>,
    /// By the names of the store and the table.
    pub tables: BTreeMap<String, BTreeMap<String, TableUse>>,
}

impl Traffic {
    /// What was recorded, without the tests that have changed or gone since.
    pub fn load(suite: &Suite) -> Result<Traffic, SuiteError> {
        let unreadable = |line, problem: String| {
            Location { line, column: 1, ..Location::file(TRAFFIC_FILE) }
                .error(format!("this file cannot be read: {problem}"))
                .help("restore it from version control, or run `yardstick record` on the whole suite")
        };
        let mut traffic: Traffic = match read_optional(&suite.root, TRAFFIC_FILE)? {
            Some(text) => {
                serde_json::from_str(&text).map_err(|error| unreadable(error.line(), error.to_string()))?
            }
            None => Traffic::default(),
        };
        let current: BTreeMap<_, _> = suite.all_tests().map(|test| (&test.id, &test.digest)).collect();
        traffic.tests.retain(|id, sent| current.get(id) == Some(&&sent.steps));
        traffic.tables.retain(|store, _| suite.config.stores.contains_key(store));
        Ok(traffic)
    }

    /// Takes in a new recording of one test. A page's background requests come and go with its timing, so
    /// those of earlier recordings of the same steps stay.
    pub fn learn(&mut self, id: &str, mut sent: TestTraffic) {
        if let Some(earlier) = self.tests.remove(id).filter(|earlier| earlier.steps == sent.steps) {
            for (request, answers) in earlier.browser {
                sent.browser.entry(request).or_default().extend(answers);
            }
        }
        self.tests.insert(id.to_owned(), sent);
    }

    /// The tests that have steps, and no traffic.
    pub fn lacking<'s>(&self, suite: &'s Suite) -> impl Iterator<Item = &'s Test> {
        suite.all_tests().filter(|test| !test.steps.is_empty() && !self.tests.contains_key(&test.id))
    }

    /// The requests of steps that succeeded, and that are none of the operations or journeys in `coverage`. Only
    /// the sorts of request count of which an operation is listed.
    pub fn unlisted(&self, coverage: &Coverage) -> BTreeSet<&str> {
        let ids = |kind| {
            let sections = coverage.sections.iter().filter(move |section| section.kind == kind);
            sections.flat_map(|section| &section.entries).map(|entry| entry.item.id.as_str())
        };
        let sorts: BTreeSet<_> = ids(Kind::Operation).map(protocol).collect();
        let router = Router::new(ids(Kind::Operation).chain(ids(Kind::Journey)));
        let requests = self.tests.values().flat_map(|sent| &sent.requests);
        let mut all: BTreeSet<_> = requests
            .filter(|(_, answers)| answers.contains(&Answer::Success))
            .map(|it| it.0.as_str())
            .collect();
        all.retain(|request| sorts.contains(&protocol(request)) && router.find(request).is_none());
        all
    }

    /// The tables that no test changes or reads, by store.
    pub fn untouched_tables(&self, suite: &Suite) -> BTreeMap<String, Vec<String>> {
        let mut read = BTreeSet::new();
        for step in suite.all_tests().flat_map(Test::all_steps) {
            if let Some((store, query)) = step.query() {
                let names = match query {
                    Query::Table(table) => vec![table.to_lowercase()],
                    Query::Sql { text, .. } => tables_in(text),
                };
                read.extend(names.into_iter().map(|table| (store, table)));
            }
        }
        let untouched = |(store, tables): (&String, &BTreeMap<String, TableUse>)| {
            let unchanged = tables.iter().filter(|(_, used)| **used == TableUse::Unchanged);
            let unread =
                unchanged.filter(|(table, _)| !read.contains(&(store.as_str(), table.to_lowercase())));
            (store.clone(), unread.map(|(table, _)| table.clone()).collect::<Vec<_>>())
        };
        self.tables.iter().map(untouched).filter(|(_, tables)| !tables.is_empty()).collect()
    }

    /// The file's text: sorted, and one request or table a line.
    pub fn render(&self) -> String {
        let requests =
            |requests: &Requests| object(3, requests.iter().map(|(key, it)| (key, json!(it).to_string())));
        let test = |sent: &TestTraffic| {
            let lists = [("requests", &sent.requests), ("browser", &sent.browser)];
            let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
            let steps = ("steps", json!(sent.steps).to_string());
            object(2, [steps].into_iter().chain(lists.map(|(key, list)| (key, requests(list)))))
        };
        let store =
            |tables: &BTreeMap<_, _>| object(2, tables.iter().map(|(key, it)| (key, json!(it).to_string())));
        let parts = [
            ("format", FORMAT.to_string()),
            ("tests", object(1, self.tests.iter().map(|(id, sent)| (id, test(sent))))),
            ("tables", object(1, self.tables.iter().map(|(name, tables)| (name, store(tables))))),
        ];
        object(0, parts.into_iter()) + "\n"
    }
}

fn object(depth: usize, entries: impl Iterator<Item = (impl Serialize, String)>) -> String {
    let margin = "  ".repeat(depth);
    let lines: Vec<_> = entries.map(|(key, value)| format!("{margin}  {}: {value}", json!(key))).collect();
    if lines.is_empty() { "{}".to_owned() } else { format!("{{\n{}\n{margin}}}", lines.join(",\n")) }
}

/// The names that follow `from` and `join`, or a comma after `from`, in lower case.
fn tables_in(sql: &str) -> Vec<String> {
    let sql = sql.to_lowercase().replace(',', " , ");
    let words =
        sql.split(|c: char| c.is_whitespace() || "();\"`[]".contains(c)).filter(|word| !word.is_empty());
    let (mut tables, mut in_from, mut is_next) = (Vec::new(), false, false);
    for word in words {
        match word {
            "from" | "join" => (in_from, is_next) = (true, true),
            "select" | "where" | "group" | "order" | "limit" => (in_from, is_next) = (false, false),
            "," => is_next = in_from,
            _ if std::mem::take(&mut is_next) => tables.extend(word.rsplit('.').next().map(str::to_owned)),
            _ => {}
        }
    }
    tables
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_column_that_is_named_like_a_table_is_no_read_of_it() {
        let sql = "SELECT label, t.id FROM public.tasks t, \"user\" u JOIN (select 1 from tags) x ORDER BY a, topic";
        assert_eq!(super::tables_in(sql), ["tasks", "user", "tags"]);
    }
}
