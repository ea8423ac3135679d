//! Telling a test's writes from its reads and refusals.
//!
//! A store decides, where there is one. But reads change stores too: they log a login, or stamp a token as
//! used. Such changes are incidental, and make no step a write.

use std::collections::BTreeSet;

use yardstick_flows::{Overheard, Swallowed};
use yardstick_runtime::{Change, StepRun, Study};
use yardstick_suite::{Call, Step, Test};
use yardstick_vocabulary::Vocabulary;

/// One step of a run, with what was seen of its effects.
struct Studied<'w> {
    step: &'w Step,
    done: &'w StepRun,
    study: &'w Study,
}

impl Studied<'_> {
    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.study.changes.iter().flatten()
    }

    /// Whether it made `change`, or added or removed whole rows of that table.
    fn made(&self, change: &Change) -> bool {
        self.changes().any(|own| own == change || (own.table == change.table && own.column.is_none()))
    }
}

/// The steps of one run that was studied.
pub(crate) struct Writes<'w> {
    steps: Vec<Studied<'w>>,
    vocabulary: &'w Vocabulary,
}

fn is_redirect(study: &Study) -> bool {
    study.response.as_ref().is_some_and(|it| it.status / 100 == 3 || !it.redirects.is_empty())
}

impl<'w> Writes<'w> {
    pub fn of(test: &'w Test, steps: &'w [StepRun], vocabulary: &'w Vocabulary) -> Self {
        let studied =
            |(step, done): (_, &'w StepRun)| Some(Studied { step, done, study: done.study.as_ref()? });
        Writes { steps: test.steps.iter().zip(steps).map_while(studied).collect(), vocabulary }
    }

    /// Whether `change` is the app's note on its own use, and not what a step was for.
    fn is_incidental(&self, change: &Change) -> bool {
        let (table, column) = (change.table.to_lowercase(), change.column.as_deref().unwrap_or_default());
        let is_bookkeeping =
            table.rsplit(['_', '-']).next().is_some_and(|word| self.vocabulary.is_bookkeeping_table(word));
        if self.vocabulary.is_touch_time(column) || (is_bookkeeping && self.vocabulary.is_expiry(column)) {
            return true;
        }
        let makers: Vec<_> = self.steps.iter().filter(|step| step.made(change)).collect();
        let reads_and_refusals: BTreeSet<_> = makers
            .iter()
            .filter(|it| it.step.is_read() || !it.study.accepted)
            .map(|it| &it.step.label)
            .collect();
        let requests = self.steps.iter().filter(|it| it.step.call().is_some()).count();
        let comes_with_every_request = requests >= 2 && makers.len() >= requests;
        let comes_with_other_changes = makers.len() >= 2
            && makers.iter().any(|it| it.changes().any(|other| other.table != change.table));
        match reads_and_refusals.len() {
            0 => is_bookkeeping && comes_with_other_changes,
            1 => is_bookkeeping || comes_with_every_request,
            _ => true,
        }
    }

    /// What the step with this index changed on purpose. `None` if there is no store to tell.
    pub fn changes(&self, index: usize) -> Option<Vec<&'w Change>> {
        let changes = self.steps.get(index)?.study.changes.as_ref()?;
        Some(changes.iter().filter(|change| !self.is_incidental(change)).collect())
    }

    /// Whether the step with this index, which is not the browser's, is a write.
    pub fn is_write(&self, index: usize) -> bool {
        let Some(Studied { step, done, study }) = self.steps.get(index).filter(|it| it.study.accepted) else {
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
            (None, Some(Call::Http { method: "post", path, .. }))
                if is_question(&path.source, study, self.vocabulary) =>
            {
                false
            }
            (None, _) => done.exchanges.last().is_none_or(|it| it.error.is_none() && !it.is_empty),
        }
    }

    /// The requests by which the browser's action with this index writes.
    pub fn requests(&self, index: usize) -> Vec<Swallowed> {
        let Some(Studied { study, .. }) = self.steps.get(index) else { return vec![] };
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
fn is_question(path: &str, study: &Study, vocabulary: &Vocabulary) -> bool {
    let last =
        path.split('?').next().unwrap_or(path).rsplit(|c: char| !c.is_alphabetic()).find(|it| !it.is_empty());
    last.is_some_and(|word| vocabulary.is_question(&word.to_lowercase()))
        && study.response.as_ref().is_some_and(|it| it.status == 200 && it.redirects.is_empty())
}
