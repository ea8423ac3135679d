//! One conversion, from the old suite's tests to the files that it adds to the suite.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::{Symbol, Symbols};
use yardstick_runtime::Session;
use yardstick_suite::spec::FileSpec;
use yardstick_suite::{Suite, SuiteError, TestBuilder, to_yaml};

use super::assembly::{Assembler, Candidate, spelled};
use super::locators::Locators;
use super::logins::to_toml;
use super::mapping::Mapping;
use super::old_test::OldTest;
use super::trial::try_flow;
use crate::drafting::emit::{Outcome, WriteError, Written, write_draft};
use crate::drafting::exchanges::{Draft, Redactor};

/// What the tests of an old suite did and read on one instance of the app.
#[derive(Debug)]
pub struct OldSuite {
    pub(super) tests: Vec<OldTest>,
    pub(super) locators: Locators,
    pub(super) base_url: Url,
    /// What the seed bound on that instance.
    pub(super) seeded: Symbols,
    /// Holds the files that they uploaded.
    pub(super) draft: Draft,
}

impl OldSuite {
    /// Whether it has no test at all.
    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }
}

/// The flows of an old suite, before they are written.
#[derive(Debug)]
pub struct Conversion<'s> {
    suite: &'s Suite,
    old: OldSuite,
    flows: Vec<Candidate>,
    identities: Vec<(String, Vec<Value>)>,
    redactor: Redactor,
    secrets: BTreeMap<String, String>,
    /// How long each flow took in its trial.
    durations: Vec<Option<Duration>>,
}

/// What a conversion wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Delivery {
    /// The file of the flows if there are any, their uploads, and the mapping.
    pub written: Vec<Written>,
    /// The new identities, the variables that the flows read, and notes.
    pub draft: Draft,
    /// The mapping, unless the flows' file has a person's edits, and so was left as it is.
    pub mapping: Option<Mapping>,
    /// The value of each variable that the flows read, as the old suite typed it.
    pub environment: Vec<(String, String)>,
    /// How many locators were added to the kept ones, and how many of those were used.
    pub locators: (usize, usize),
    /// How many tests passed on both sides and were timed on both, with how long they took before and take now.
    pub times: Option<(usize, Duration, Duration)>,
}

impl<'s> Conversion<'s> {
    /// Makes a flow of each test that passed.
    pub fn new(suite: &'s Suite, mut old: OldSuite) -> Self {
        let mut assembler = Assembler::new(suite, &old.base_url, &old.seeded, &mut old.locators);
        let flows = assembler.candidates(&old.tests);
        let Assembler { identities, redactor, secrets, notes, .. } = assembler;
        old.draft.notes.extend(notes);
        Conversion { suite, durations: vec![None; flows.len()], old, flows, identities, redactor, secrets }
    }

    /// How many flows it has.
    pub fn flows(&self) -> usize {
        self.flows.iter().filter(|flow| flow.has_flow()).count()
    }

    fn environment(&self) -> Vec<(String, String)> {
        let name = |reference: &str| Some(reference.strip_prefix("${env:")?.strip_suffix('}')?.to_owned());
        self.secrets.iter().filter_map(|(reference, value)| Some((name(reference)?, value.clone()))).collect()
    }

    /// The `as` of `flow` while the new identities are not in the suite.
    fn actor(&self, flow: &Candidate) -> Value {
        let new = self.identities.iter().find(|(name, _)| flow.actor == name.as_str());
        new.map_or_else(|| flow.actor.clone(), |(_, steps)| json!({"browser_login": steps}))
    }

    /// Tries the flows in their order, on a fresh instance that is seeded. The error says why there is no browser.
    pub async fn try_on(
        &mut self,
        session: &mut Session<'_>,
        mut on_test: impl FnMut(&str),
    ) -> Result<(), String> {
        // The files that the flows upload are read from the suite.
        for (path, bytes) in &self.old.draft.files {
            crate::drafting::emit::write_new(&self.suite.root, path, bytes)
                .map_err(|error| error.to_string())?;
        }
        for (name, value) in self.environment() {
            session.define(Symbol::new(&format!("env:{name}")), value.into());
        }
        for index in 0..self.flows.len() {
            if self.flows[index].has_flow() {
                let actor = self.actor(&self.flows[index]);
                on_test(&self.flows[index].mapped.flow);
                self.durations[index] = Some(try_flow(session, &mut self.flows[index], &actor).await?);
            }
        }
        Ok(())
    }

    fn to_value(flow: &Candidate, actor: &Value) -> Value {
        let steps: Vec<_> = flow.steps.iter().map(|planned| &planned.step).collect();
        json!({"name": flow.mapped.flow, "as": actor, "steps": steps})
    }

    /// Gives up each flow that the suite would refuse, and fills in which check carries each read.
    fn settle(&mut self, path: &str) {
        let builder = TestBuilder::without_fragments(self.suite);
        for index in 0..self.flows.len() {
            let actor = self.actor(&self.flows[index]);
            let flow = &mut self.flows[index];
            if !flow.steps.iter().any(|planned| planned.is_check) {
                let first = flow
                    .mapped
                    .reads
                    .first()
                    .map(|read| format!("no check carries what it reads: {}", read.left));
                flow.give_up(first.unwrap_or_else(|| "it reads nothing from a page".to_owned()));
            }
            let check = |file: FileSpec| {
                file.flows.iter().try_for_each(|it| builder.test(path, it, &Default::default()).map(drop))
            };
            let file =
                FileSpec::parse(path, &to_yaml(&json!({"flows": [Conversion::to_value(flow, &actor)]})));
            if let Err(SuiteError { message, .. }) = file.and_then(check) {
                flow.give_up(format!("its flow would be refused: {message}"));
            }
            for planned in flow.has_flow().then_some(&flow.steps).into_iter().flatten() {
                planned.reads.iter().for_each(|read| flow.mapped.reads[*read].check = planned.step.clone());
            }
            for read in
                flow.mapped.reads.iter_mut().filter(|read| read.check.is_null() && read.left.is_empty())
            {
                read.left = "its test has no flow".to_owned();
            }
            if !flow.mapped.old.is_empty() {
                flow.mapped.flow.clear();
            }
        }
    }

    /// Writes `flows/NAME.yaml`, the mapping, the kept locators and the new identities.
    pub fn write(mut self, name: &str) -> Result<Delivery, WriteError> {
        let (root, path) = (&self.suite.root, format!("flows/{name}.yaml"));
        for (path, bytes) in &self.old.draft.files {
            crate::drafting::emit::write_new(root, path, bytes)?;
        }
        self.settle(&path);
        let kept = || self.flows.iter().filter(|flow| flow.has_flow());
        let flows: Vec<_> = kept().map(|flow| Conversion::to_value(flow, &flow.actor)).collect();
        let file = FileSpec::parse(&path, &to_yaml(&json!({"flows": flows}))).unwrap_or_default();
        let mut draft = std::mem::take(&mut self.old.draft);
        let is_used = |(name, _): &&(String, Vec<Value>)| kept().any(|flow| flow.actor == name.as_str());
        draft.identities = self
            .identities
            .iter()
            .filter(is_used)
            .map(|(name, steps)| (name.clone(), to_toml(steps)))
            .collect();
        let draft = draft.with_file(&file, &self.redactor);
        let mut written = if flows.is_empty() { vec![] } else { draft.write(root, &path)? };
        let is_edited = written.iter().any(|it| matches!(it.outcome, Outcome::Kept { .. }));
        let tests = self.flows.iter().map(|flow| flow.mapped.clone()).collect();
        // With no new flows, those of an earlier conversion stay, and so does their mapping.
        let is_stale = flows.is_empty() && root.join(&path).exists();
        let mapping = Mapping { name: name.to_owned(), tests };
        if !is_edited && !is_stale {
            written.push(write_draft(root, &Mapping::file_of(name), &mapping.to_yaml())?);
        }
        self.old.locators.save(root, |value| spelled(&self.redactor, value))?;
        let timed = self
            .flows
            .iter()
            .zip(&self.old.tests)
            .zip(&self.durations)
            .filter(|((flow, _), _)| flow.has_flow());
        let timed: Vec<_> = timed.filter_map(|((_, old), new)| old.duration.zip(*new)).collect();
        Ok(Delivery {
            environment: self.environment(),
            locators: self.old.locators.counts(),
            times: (!timed.is_empty())
                .then(|| (timed.len(), timed.iter().map(|it| it.0).sum(), timed.iter().map(|it| it.1).sum())),
            mapping: (!is_edited).then_some(mapping),
            written,
            draft,
        })
    }
}
