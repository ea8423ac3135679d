//! Finding the read that shows a write, by asking the reads near it before and after.
//!
//! With that read after it, a probe notices a server that says OK and saves nothing.

use std::cmp::Reverse;

use serde_json::Value;
use yardstick_golden::time::scan;
use yardstick_golden::value::text_of;
use yardstick_suite::spec::{ActorSpec, BindSpec, Method, StepSpec, Template};
use yardstick_vocabulary::{Vocabulary, words};

use super::catalog::{Catalog, kind_of};
use super::composer::Composed;
use super::endpoint::Endpoint;
use super::explorer::Explorer;
use super::guess::Guess;
use super::probe_draft::{Role, TriedStep, is_success};
use super::requests::{get, path_if};
use crate::drafting::exchanges::is_opaque;

/// The most reads that are asked around one write.
const READS: usize = 10;

/// A read, with what it last answered.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    endpoint: usize,
    step: StepSpec,
    seen: Value,
}

/// Whether two answers differ in more than their times and sizes, which may move by themselves.
fn differ(a: &Value, b: &Value) -> bool {
    let is_time = |value: &Value| {
        text_of(value).is_some_and(|text| scan(&text).iter().any(|found| found.length == text.len()))
    };
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() != b.len() || a.iter().any(|row| b.iter().all(|other| differ(row, other)))
        }
        (Value::Object(a), Value::Object(b)) => {
            let moved = |(key, value)| b.get(key).is_none_or(|other| differ(value, other));
            a.len() != b.len()
                || a.iter().filter(|(key, _)| !words(key).iter().any(|word| word == "size")).any(moved)
        }
        _ => a != b && !(is_time(a) && is_time(b)),
    }
}

fn answers_differ(a: &Value, b: &Value) -> bool {
    a["status"] != b["status"] || differ(&a["body"], &b["body"])
}

/// For each slot of `read`, the slot of `write` that has its value: by its place, or else by its name.
fn shared_slots(vocabulary: &Vocabulary, read: &Endpoint, write: &Endpoint) -> Option<Vec<usize>> {
    let placed = read.shape().iter().take(read.common(write)).filter(|segment| **segment == "{}").count();
    let named =
        |name: &str| write.slots.iter().position(|it| it.name == name && kind_of(vocabulary, name).is_some());
    let slots = read.slots.iter().enumerate();
    slots.map(|(at, slot)| if at < placed { Some(at) } else { named(&slot.name) }).collect()
}

/// The reads that need no more than `write` has, likeliest to show it first.
fn reads_near(catalog: &Catalog, write: usize) -> Vec<(usize, Vec<usize>)> {
    let write = &catalog.endpoints[write];
    let nouns: Vec<_> =
        write.shape().into_iter().rev().take(2).filter_map(|it| catalog.vocabulary.subject(it)).collect();
    let reads = catalog.matching(|it| it.method == "get" && !it.query.iter().any(|field| field.required));
    let mut near: Vec<_> = reads
        .into_iter()
        .filter_map(|at| Some((at, shared_slots(&catalog.vocabulary, &catalog.endpoints[at], write)?)))
        .collect();
    near.sort_by_cached_key(|(at, slots)| {
        let read = &catalog.endpoints[*at];
        let is_above = read.common(write) == read.shape().len();
        let has_same_noun = nouns.contains(&read.noun);
        let is_close = is_above && read.shape().len() + 2 >= write.shape().len();
        (!is_close, !has_same_noun, Reverse(slots.len()), Reverse(read.common(write)), read.path.len())
    });
    near
}

impl Explorer<'_> {
    /// What a read answers. It is sent again only if a write has been accepted since the last time.
    async fn ask(&mut self, step: &StepSpec) -> Option<Value> {
        let step = self.probe.filled(step);
        if let Some(seen) = self.answers.get(&step.to_yaml()) {
            return Some(seen.clone());
        }
        let seen = self.session.send(&step).await.ok()?;
        self.answers.insert(step.to_yaml(), seen.clone());
        Some(seen)
    }

    /// Whether a read gives `seen` a second time. A read that has shown an earlier write is trusted to.
    async fn is_steady(&mut self, read: &Reading, seen: &Value) -> bool {
        self.read_backs.values().any(|known| *known == read.endpoint)
            || self
                .session
                .send(&self.probe.filled(&read.step))
                .await
                .is_ok_and(|again| !answers_differ(seen, &again))
    }

    /// What the reads that may show `write`, a call of `at`, answer before it is sent.
    pub async fn watch(&mut self, at: usize, write: &Composed) -> Vec<Reading> {
        let mut near = reads_near(self.catalog, at);
        let known = self.read_backs.get(&at);
        near.retain(|(read, _)| !self.left_out.contains_key(read) && known.is_none_or(|it| it == read));
        near.truncate(READS);
        // Some writes show only to whoever made them, as a subscription may.
        let mut actors = vec![self.owner(at), write.step.actor.clone()];
        actors.dedup();
        let mut readings = Vec::new();
        for (endpoint, slots) in near {
            let path = self.catalog.endpoints[endpoint].path_with(slots.iter().map(|it| &write.values[*it]));
            for actor in actors.iter().filter(|actor| **actor != Some(ActorSpec::anonymous())) {
                let mut step = get(Template::source(&path), actor.clone());
                if let Some(request) = step.request_mut() {
                    request.headers =
                        super::samples::headers(&self.catalog.vocabulary, &self.catalog.endpoints[endpoint]);
                }
                readings.extend(self.ask(&step).await.map(|seen| Reading { endpoint, step, seen }));
            }
        }
        readings
    }

    /// The first of the reads that now answers otherwise, and steadily so.
    pub async fn changed(&mut self, before: &[Reading]) -> Option<Reading> {
        for reading in before {
            if let Some(seen) = self.ask(&reading.step).await
                && answers_differ(&reading.seen, &seen)
                && self.is_steady(reading, &seen).await
            {
                return Some(Reading { seen, ..reading.clone() });
            }
        }
        None
    }

    /// A read of `resource` by what it is called now, which the write `at` has just made or renamed.
    async fn look_up(&mut self, at: usize, resource: usize) -> Option<Reading> {
        let reads = self.catalog.item_readers(self.probe.resources[resource].origin);
        for endpoint in reads.into_iter().filter(|it| !self.left_out.contains_key(it)).collect::<Vec<_>>() {
            let Ok(Composed { mut step, .. }) =
                self.compose(endpoint, &Guess::default(), Some(resource), None)
            else {
                continue;
            };
            step.actor = self.owner(at);
            if let Some(seen) = self.ask(&step).await.filter(is_success) {
                return Some(Reading { endpoint, step, seen });
            }
        }
        None
    }

    /// Finds a read-back for the last write when no read changed. A removal is sent again and must find
    /// nothing. For a `POST`, a `GET` of the same path must give the same body.
    async fn fallback_read_back(&mut self, at: usize) -> Option<Reading> {
        let (write, tried) = (&self.catalog.endpoints[at], self.probe.steps.last()?.clone());
        if write.method == "delete" {
            let seen = self
                .send(at, &tried.step)
                .await
                .filter(|seen| seen["status"] == 404 || seen["status"] == 410)?;
            return Some(Reading { endpoint: at, step: tried.step, seen });
        }
        let endpoint = *self.catalog.matching(|it| it.method == "get" && it.path == write.path).first()?;
        let step = get(path_if(&tried.step, Method::Post)?.clone(), tried.step.actor.clone());
        let is_same =
            |seen: &Value| is_success(seen) && seen["body"].is_object() && seen["body"] == tried.seen["body"];
        let seen = if self.left_out.contains_key(&endpoint) { None } else { self.ask(&step).await };
        let seen = seen.filter(is_same)?;
        // Only a bind ties the read to this very reply: without the write, the read makes a token of its own.
        let is_token = |(key, value): &(&String, &Value)| {
            key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && value.as_str().is_some_and(is_opaque)
        };
        if let Some((key, _)) = seen["body"].as_object()?.iter().find(is_token) {
            self.probe
                .steps
                .last_mut()?
                .step
                .bind(format!("token:{key}"), BindSpec::path(format!("$.{key}")));
        }
        Some(Reading { endpoint, seen, step })
    }

    /// Adds the read that shows the write that was just kept: that of the resource which it `named`, or else
    /// the one that `changed`.
    pub async fn read_back(&mut self, at: usize, named: Option<usize>, changed: Option<Reading>) {
        let own = match named {
            Some(resource) => self.look_up(at, resource).await,
            None => None,
        };
        let changed = match changed {
            None if own.is_none() => self.fallback_read_back(at).await,
            changed => changed,
        };
        if let Some(learned) = changed.as_ref().or(own.as_ref()).filter(|it| it.endpoint != at) {
            self.read_backs.insert(at, learned.endpoint);
        }
        let Some(Reading { endpoint, mut step, seen }) = own.or(changed) else { return };
        let Some(write) = self.probe.steps.last_mut() else { return };
        write.is_shown = true;
        let role = Role::ReadBack { of_setup: if write.role == Role::Setup { named } else { None } };
        if self.catalog.endpoints[at].method == "delete" {
            step.name = Some(format!("{}, after the removal", self.catalog.endpoints[endpoint].id));
        }
        self.probe.steps.push(TriedStep { endpoint, step, seen, role, is_shown: false });
    }
}
