//! The messages that no step takes.
//!
//! A golden lists those of its test by their headings. One that comes on replay is expected if any golden
//! of the suite lists it, so the verdict on a right rewrite does not depend on when it comes.

use std::collections::BTreeMap;

use yardstick_golden::OriginPart;
use yardstick_golden::time::scan;
use yardstick_probes::Message;
use yardstick_suite::{Suite, glob_matches, golden_file, read_text};

use super::queues::topic;
use super::route::{Arrival, Route};
use crate::context::Context;
use crate::fill::plain;

/// The most unexpected messages that one test reports.
const MAX_UNEXPECTED: usize = 20;

/// By test id, the headings of the messages that no step took.
pub type Unawaited = BTreeMap<String, Vec<String>>;

/// A message in one line: its recipients and subject, its method and path, or its queue and topic.
#[derive(Debug)]
pub(super) struct Heading {
    shown: String,
    /// With a `*` for whatever may differ between instances.
    pub general: String,
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// What the goldens list; `None` while recording.
    listed: Option<Unawaited>,
    /// The test that is running, or that ran last.
    pub test: Option<String>,
    is_over: bool,
    /// The test before that.
    previous: Option<String>,
    /// Each heading that came, with that test.
    came: Vec<(Option<String>, String)>,
    first_test: Option<String>,
    /// What the tests so far should have caused, and has not come.
    owed: Vec<String>,
    /// What came before it was owed.
    early: Vec<String>,
    /// The headings that steps took, each with the latest test that did.
    taken: BTreeMap<String, String>,
    /// In words, with their headings.
    unexpected: Vec<(String, String)>,
}

/// Takes the first of `list` that passes `test` out of it, and says whether there was one.
fn remove_first(list: &mut Vec<String>, test: impl Fn(&str) -> bool) -> bool {
    list.iter().position(|entry| test(entry)).map(|place| list.remove(place)).is_some()
}

impl Ledger {
    pub fn read_goldens(&mut self, suite: &Suite) {
        self.listed.get_or_insert_with(|| {
            // Most goldens list nothing, and need not be parsed for this.
            let may_list = |test: &&yardstick_suite::Test| {
                read_text(&suite.root.join(golden_file(&test.id)))
                    .is_ok_and(|text| text.contains("\"unawaited\""))
            };
            let tests = suite.all_tests().filter(may_list);
            tests
                .filter_map(|test| Some((test.id.clone(), suite.stored_golden(test).ok()?.unawaited)))
                .collect()
        });
    }

    pub fn turn_to(&mut self, test: &str) {
        self.end_test();
        self.first_test.get_or_insert_with(|| test.to_owned());
        (self.previous, self.is_over) = (self.test.replace(test.to_owned()), false);
        for entry in self.listed.iter().filter_map(|listed| listed.get(test)).flatten() {
            if !remove_first(&mut self.early, |heading| glob_matches(entry, heading)) {
                self.owed.push(entry.clone());
            }
        }
    }

    pub fn end_test(&mut self) {
        self.is_over = true;
    }

    pub fn is_owed(&self, routes: &[Route]) -> bool {
        self.owed.iter().any(|entry| routes.iter().any(|route| route.has_heading(entry)))
    }

    /// Stops waiting for what has not come.
    pub fn stop_waiting(&mut self, routes: &[Route]) {
        self.owed.retain(|entry| !routes.iter().any(|route| route.has_heading(entry)));
    }

    /// Notes a message that a step took.
    pub fn note_taken(&mut self, heading: &Heading) {
        self.taken.extend(self.test.clone().map(|test| (heading.general.clone(), test)));
    }

    /// Notes a message that no step took.
    pub fn enter(&mut self, Heading { shown, general }: Heading) {
        let Some(listed) = &self.listed else { return self.came.push((self.test.clone(), general)) };
        if remove_first(&mut self.owed, |entry| glob_matches(entry, &general)) {
            return;
        } else if listed.values().flatten().any(|entry| glob_matches(entry, &general)) {
            return self.early.push(general);
        }
        let whence = match (self.taken.get(&general), &self.test) {
            (Some(test), _) => format!(", like one that `{test}` had received already"),
            (None, Some(test)) if self.is_over => format!(", which came after the steps of `{test}`"),
            (None, None) => ", which came as the app started".to_owned(),
            _ => self
                .previous
                .iter()
                .map(|test| format!(", from this test or, if it was queued, from `{test}`"))
                .collect(),
        };
        self.unexpected.push((format!("{shown}{whence}"), general));
    }

    /// The unexpected messages since the last asking, in words. That ends the running test.
    pub fn unexpected(&mut self) -> Vec<String> {
        self.end_test();
        self.unexpected.sort_by(|a, b| a.1.cmp(&b.1));
        self.unexpected.drain(..).take(MAX_UNEXPECTED).map(|(words, _)| words).collect()
    }

    /// What the app sent as it started is put down to the first test.
    pub fn by_test(&self) -> Unawaited {
        let mut all = Unawaited::new();
        for (test, heading) in &self.came {
            if let Some(test) = test.as_ref().or(self.first_test.as_ref()) {
                all.entry(test.clone()).or_default().push(heading.clone());
            }
        }
        all
    }
}

/// `text` with a `*` for each time and each word with a digit, and one for a run of them.
fn generalised(mut rest: &str) -> String {
    let mut general = String::new();
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())];
        let time = scan(rest).first().map(|found| found.length.max(word.len()));
        let volatile =
            time.or((first == '*').then_some(1)).or(word.contains(char::is_numeric).then_some(word.len()));
        let length = volatile.unwrap_or(word.len()).max(first.len_utf8());
        match (volatile, general.trim_end_matches(['-', '_', '.', ':'])) {
            (Some(_), before) if before.ends_with('*') => general.truncate(before.len()),
            (Some(_), _) => general.push('*'),
            (None, _) => general += &rest[..length],
        }
        rest = &rest[length..];
    }
    general
}

impl Heading {
    pub fn of(message: &Arrival, context: &Context) -> Heading {
        let (kind, whom, what) = match message {
            Arrival::Sent(Message::Mail(mail)) => ("mail to", mail.recipients().join(", "), mail.subject()),
            Arrival::Sent(Message::Http(request)) => ("http", request.method.clone(), request.path.clone()),
            Arrival::Published(queue, message) => {
                let topic = Some(topic(message)).filter(|topic| !topic.is_empty());
                ("queue", queue.clone(), topic.unwrap_or_else(|| "a message".to_owned()))
            }
        };
        let given =
            context.global.iter().filter(|(symbol, _)| symbol.is_given()).map(|(_, value)| plain(value));
        let hosts = context.instance.origin.spellings(OriginPart::Hostname).iter().cloned();
        let volatile: Vec<_> = context
            .instance
            .secrets
            .values()
            .into_iter()
            .chain(given)
            .chain(hosts)
            .filter(|value| value.len() >= 6)
            .collect();
        let general = |text: &str| {
            generalised(&volatile.iter().fold(text.to_owned(), |text, value| text.replace(value, "0")))
        };
        // A queue's name is the suite's own, whatever digits it has.
        let general_whom =
            if matches!(message, Arrival::Published(..)) { whom.clone() } else { general(&whom) };
        Heading {
            shown: format!("{kind} {whom}: {what}"),
            general: format!("{kind} {general_whom}: {}", general(&what)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_heading_keeps_its_words_and_loses_its_ids_and_times() {
        for (text, general) in [
            ("[acme/app] Räksmörgås (#12)", "[acme/app] Räksmörgås (#*)"),
            ("/hooks/0b9d1c7e-11aa-4a5e-8f0c-6d2f3a4b5c6d/run", "/hooks/*/run"),
            ("Digest for Fri, 25 Dec 2026 08:00:00 +0000", "Digest for *"),
        ] {
            assert_eq!(super::generalised(text), general);
        }
    }
}
