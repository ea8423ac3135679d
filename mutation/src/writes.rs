//! Telling a test's writes from its reads and refusals.
//!
//! A store decides, where there is one. But reads change stores too: they log a login, or stamp a token as
//! used. Such changes are incidental, and make no step a write.

use std::collections::BTreeSet;

use yardstick_flows::{Overheard, Swallowed};
use yardstick_runtime::{Change, StepRun, Study};
use yardstick_suite::{Call, Step, Test};

/// The last words of the names of tables in which an app keeps notes on its own use.
const BOOKKEEPING: [&str; 15] = [
    "attempts", "audit", "audits", "cache", "history", "hits", "log", "logins", "logs", "metrics", "session",
    "sessions", "stats", "trail", "visits",
];
/// Parts of the names of columns that say when a row was last touched.
const STAMPS: [&str; 9] = [
    "updated",
    "modified",
    "accessed",
    "lastlogin",
    "lastseen",
    "lastused",
    "lastactiv",
    "lastvisit",
    "lastsign",
];

/// The steps of one run that was studied.
pub(crate) struct Writes<'w> {
    steps: Vec<(&'w Step, &'w StepRun, &'w Study)>,
}

fn is_redirect(study: &Study) -> bool {
    study.response.as_ref().is_some_and(|it| it.status / 100 == 3 || !it.redirects.is_empty())
}

impl<'w> Writes<'w> {
    pub fn of(test: &'w Test, steps: &'w [StepRun]) -> Self {
        let studied = |(step, done): (_, &'w StepRun)| Some((step, done, &**done.study.as_ref()?));
        Writes { steps: test.steps.iter().zip(steps).map_while(studied).collect() }
    }

    fn is_incidental(&self, change: &Change) -> bool {
        let column = change.column.as_deref().unwrap_or_default().to_lowercase().replace('_', "");
        let made_it = |study: &Study| {
            let is_it = |it: &Change| it == change || (it.table == change.table && it.column.is_none());
            study.changes.iter().flatten().any(is_it)
        };
        let makers: Vec<_> = self.steps.iter().filter(|(.., study)| made_it(study)).collect();
        let readers = makers.iter().filter(|(step, _, study)| step.is_read() || !study.accepted);
        let readers: BTreeSet<_> = readers.map(|(step, ..)| &step.label).collect();
        let requests = self.steps.iter().filter(|(step, ..)| step.call().is_some()).count();
        let table = change.table.to_lowercase();
        let is_bookkeeping = table.rsplit(['_', '-']).next().is_some_and(|word| BOOKKEEPING.contains(&word));
        let does_more =
            |(.., study): &&(_, _, &Study)| study.changes.iter().flatten().any(|it| it.table != change.table);
        STAMPS.iter().any(|stamp| column.contains(stamp))
            || (is_bookkeeping && column.contains("expir"))
            || readers.len() >= 2
            || (readers.len() == 1 && (is_bookkeeping || (requests >= 2 && makers.len() >= requests)))
            || (is_bookkeeping && makers.len() >= 2 && makers.iter().any(does_more))
    }

    /// What the step with this index changed on purpose. `None` if there is no store to tell.
    pub fn changes(&self, index: usize) -> Option<Vec<&'w Change>> {
        let changes = self.steps.get(index)?.2.changes.as_ref()?;
        Some(changes.iter().filter(|change| !self.is_incidental(change)).collect())
    }

    /// Whether the step with this index, which is not the browser's, is a write.
    pub fn is_write(&self, index: usize) -> bool {
        let Some((step, done, study)) = self.steps.get(index).filter(|(.., study)| study.accepted) else {
            return false;
        };
        match (self.changes(index), step.call()) {
            // Work in the background may fall into any read. A link that changes data leads on to a page.
            (Some(changes), Some(Call::Http { .. })) if step.is_read() => {
                !changes.is_empty() && is_redirect(study)
            }
            (Some(changes), Some(Call::Rpc { .. })) => !changes.is_empty() && step.until.is_none(),
            _ if step.is_read() || step.until.is_some() || step.pages.is_some() => false,
            // What is created may be a file, which no store shows.
            (Some(changes), _) => {
                !changes.is_empty() || study.response.as_ref().is_some_and(|it| it.status == 201)
            }
            (None, Some(Call::Http { method: "post", path, .. })) if asks(&path.source, study) => false,
            (None, _) => done.exchanges.last().is_none_or(|it| it.error.is_none() && !it.is_empty),
        }
    }

    /// The requests by which the browser's action with this index writes.
    pub fn requests(&self, index: usize) -> Vec<Swallowed> {
        let Some((.., study)) = self.steps.get(index) else { return vec![] };
        let accepted = || study.overheard.iter().filter(|heard| (200..400).contains(&heard.status));
        let mut requests: Vec<&Overheard> = accepted().filter(|heard| heard.method != "GET").collect();
        let is_known = match self.changes(index) {
            Some(changes) if changes.is_empty() => return vec![],
            Some(_) if requests.is_empty() => {
                // A link that changes data redirects, or is fetched by a script. A page that is only opened does not.
                requests.extend(accepted().next().filter(|it| it.status >= 300 || !it.body.is_empty()));
                true
            }
            changes => changes.is_some(),
        };
        // A POST that may be a search would survive being answered, and be no fault of the flow.
        let is_write = |heard: &Overheard| is_known || heard.method != "POST" || heard.status != 200;
        requests
            .into_iter()
            .map(|like| Swallowed { is_answered: is_write(like), like: like.clone() })
            .collect()
    }
}

/// Whether a POST to `path` looks like a question, by its last word and a plain 200.
fn asks(path: &str, study: &Study) -> bool {
    const QUESTIONS: [&str; 8] =
        ["search", "query", "find", "lookup", "preview", "render", "validate", "markdown"];
    let last =
        path.split('?').next().unwrap_or(path).rsplit(|c: char| !c.is_alphabetic()).find(|it| !it.is_empty());
    last.is_some_and(|word| QUESTIONS.contains(&word.to_lowercase().as_str()))
        && study.response.as_ref().is_some_and(|it| it.status == 200 && it.redirects.is_empty())
}
