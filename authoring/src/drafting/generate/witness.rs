//! Finding the read that shows a write, by asking the reads near it before and after.
//!
//! With that read after it, a probe notices a server that says OK and saves nothing.

use std::cmp::Reverse;

use serde_json::{Value, json};
use yardstick_golden::time::scan;
use yardstick_golden::value::text_of;

use super::catalog::{Catalog, kind_of};
use super::composer::{Composed, Guess};
use super::endpoint::Endpoint;
use super::explorer::Explorer;
use super::scene::{Line, Role, is_success};
use crate::drafting::exchanges::is_opaque;
use crate::infer::names::{has_word, subject};

/// The most reads that are asked around one write.
const READS: usize = 10;

/// A read, with what it last answered.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    endpoint: usize,
    step: Value,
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
            a.len() != b.len() || a.iter().filter(|(key, _)| !has_word(key, &["size"])).any(moved)
        }
        _ => a != b && !(is_time(a) && is_time(b)),
    }
}

fn answers_differ(a: &Value, b: &Value) -> bool {
    a["status"] != b["status"] || differ(&a["body"], &b["body"])
}

/// For each slot of `read`, the slot of `write` that has its value: by its place, or else by its name.
fn shared_slots(read: &Endpoint, write: &Endpoint) -> Option<Vec<usize>> {
    let placed = read.shape().iter().take(read.common(write)).filter(|segment| **segment == "{}").count();
    let named = |name: &str| write.slots.iter().position(|it| it.name == name && kind_of(name).is_some());
    let slots = read.slots.iter().enumerate();
    slots.map(|(at, slot)| if at < placed { Some(at) } else { named(&slot.name) }).collect()
}

/// The reads that need no more than `write` has, likeliest to show it first.
fn reads_near(catalog: &Catalog, write: usize) -> Vec<(usize, Vec<usize>)> {
    let write = &catalog.endpoints[write];
    let nouns: Vec<_> = write.shape().into_iter().rev().take(2).filter_map(subject).collect();
    let reads = catalog.those(|it| it.method == "get" && !it.query.iter().any(|field| field.required));
    let mut near: Vec<_> =
        reads.into_iter().filter_map(|at| Some((at, shared_slots(&catalog.endpoints[at], write)?))).collect();
    near.sort_by_cached_key(|(at, slots)| {
        let read = &catalog.endpoints[*at];
        let is_above = read.common(write) == read.shape().len();
        let is_akin = nouns.contains(&read.noun());
        let is_close = is_above && read.shape().len() + 2 >= write.shape().len();
        (!is_close, !is_akin, Reverse(slots.len()), Reverse(read.common(write)), read.path.len())
    });
    near
}

impl Explorer<'_> {
    /// The `as` with which the probe reads what the write `at` is about.
    pub fn owner(&self, at: usize) -> Option<Value> {
        self.account(self.accounts.filter(|_| self.is_personal(at))?)
    }

    /// What a read answers. It is sent only if a write has been accepted since it last was.
    async fn ask(&mut self, step: &Value) -> Option<Value> {
        let step = self.scene.filled(step);
        if let Some(seen) = self.answers.get(&step.to_string()) {
            return Some(seen.clone());
        }
        let seen = self.bench.send(&step).await.ok()?;
        self.answers.insert(step.to_string(), seen.clone());
        Some(seen)
    }

    /// Whether a read gives `seen` once more, as one that shows an earlier write is known to.
    async fn is_steady(&mut self, read: &Reading, seen: &Value) -> bool {
        self.witnesses.values().any(|known| *known == read.endpoint)
            || self
                .bench
                .send(&self.scene.filled(&read.step))
                .await
                .is_ok_and(|again| !answers_differ(seen, &again))
    }

    /// What the reads that may show `write`, a call of `at`, answer before it is sent.
    pub async fn watch(&mut self, at: usize, write: &Composed) -> Vec<Reading> {
        let mut near = reads_near(self.catalog, at);
        let known = self.witnesses.get(&at);
        near.retain(|(read, _)| !self.left_out.contains_key(read) && known.is_none_or(|it| it == read));
        near.truncate(READS);
        // Some writes show only to whoever made them, as a subscription may.
        let mut actors = vec![self.owner(at), write.step.get("as").cloned()];
        actors.dedup();
        let mut readings = Vec::new();
        for (endpoint, slots) in near {
            let path = self.catalog.endpoints[endpoint].path_with(slots.iter().map(|it| &write.values[*it]));
            for actor in actors.iter().filter(|actor| actor.as_ref().is_none_or(|it| it != "anonymous")) {
                let mut step = json!({"get": path});
                actor.iter().for_each(|actor| step["as"] = actor.clone());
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

    /// A read of `thing` by what it is called now, which the write `at` has just made or renamed.
    async fn look_up(&mut self, at: usize, thing: usize) -> Option<Reading> {
        let reads = self.catalog.item_readers(self.scene.things[thing].origin);
        for endpoint in reads.into_iter().filter(|it| !self.left_out.contains_key(it)).collect::<Vec<_>>() {
            let Ok(Composed { mut step, .. }) = self.compose(endpoint, &Guess::default(), Some(thing), None)
            else {
                continue;
            };
            self.owner(at).into_iter().for_each(|owner| step["as"] = owner);
            if let Some(seen) = self.ask(&step).await.filter(is_success) {
                return Some(Reading { endpoint, step, seen });
            }
        }
        None
    }

    /// What shows the write that was just kept although no read changed. A thing that cannot be read cannot
    /// be removed twice either, and one that a read makes on first need is what the write gave.
    async fn last_resort(&mut self, at: usize) -> Option<Reading> {
        let (write, line) = (&self.catalog.endpoints[at], self.scene.lines.last()?.clone());
        if write.method == "delete" {
            let seen = self
                .send(at, &line.step)
                .await
                .filter(|seen| seen["status"] == 404 || seen["status"] == 410)?;
            return Some(Reading { endpoint: at, step: line.step, seen });
        }
        let endpoint = *self.catalog.those(|it| it.method == "get" && it.path == write.path).first()?;
        let mut step = json!({"get": line.step.get("post")?});
        line.step.get("as").into_iter().for_each(|actor| step["as"] = actor.clone());
        let is_same =
            |seen: &Value| is_success(seen) && seen["body"].is_object() && seen["body"] == line.seen["body"];
        let seen = if self.left_out.contains_key(&endpoint) { None } else { self.ask(&step).await };
        let seen = seen.filter(is_same)?;
        // Only a bind ties the read to this very reply: without the write, the read makes a token of its own.
        let is_token = |(key, value): &(&String, &Value)| {
            key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && value.as_str().is_some_and(is_opaque)
        };
        if let Some((key, _)) = seen["body"].as_object()?.iter().find(is_token) {
            self.scene.lines.last_mut()?.step["bind"][format!("token:{key}")] = format!("$.{key}").into();
        }
        Some(Reading { endpoint, seen, step })
    }

    /// Adds the read that shows the write that was just kept: that of the thing which it `named`, or else
    /// the one that `changed`.
    pub async fn read_back(&mut self, at: usize, named: Option<usize>, changed: Option<Reading>) {
        let own = match named {
            Some(thing) => self.look_up(at, thing).await,
            None => None,
        };
        let changed = match changed {
            None if own.is_none() => self.last_resort(at).await,
            changed => changed,
        };
        if let Some(learned) = changed.as_ref().or(own.as_ref()).filter(|it| it.endpoint != at) {
            self.witnesses.insert(at, learned.endpoint);
        }
        let Some(Reading { endpoint, mut step, seen }) = own.or(changed) else { return };
        let Some(write) = self.scene.lines.last_mut() else { return };
        write.is_shown = true;
        let role = Role::Witness { of_setup: named.filter(|_| write.role == Role::Setup) };
        if self.catalog.endpoints[at].method == "delete" {
            step["name"] = format!("{}, after the removal", self.catalog.endpoints[endpoint].id).into();
        }
        self.scene.lines.push(Line { endpoint, step, seen, role, is_shown: false });
    }
}
