//! A probe in the making: its steps so far, and the resources that they made.

use std::collections::BTreeMap;

use serde_json::Value;
use yardstick_golden::value::text_of;
use yardstick_golden::{Form, digest};
use yardstick_suite::spec::{BindSpec, CallSpec, Method, StepSpec, Template};

use super::catalog::Catalog;
use super::requests::{path_if, refers_to, scalar};
use super::resource::{Leaf, Resource};

/// Stands in a step for the letters that end each name which its probe makes up.
pub(super) const TAG: &str = "${input:tag}";
/// The symbol that [`TAG`] refers to.
pub(super) const TAG_SYMBOL: &str = "input:tag";

/// Why a step is in its probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It only makes or finds what the probe's own operations need.
    Setup,
    /// It calls one of the operations that the probe tests.
    Subject,
    /// It shows the write before it. `of_setup` is the resource, if that write only set one up.
    ReadBack { of_setup: Option<usize> },
}

/// One step, as it will be written.
#[derive(Clone, Debug)]
pub(super) struct TriedStep {
    pub endpoint: usize,
    pub step: StepSpec,
    /// What it observed when it was tried.
    pub seen: Value,
    pub role: Role,
    /// It is a write, and a later step would answer otherwise without it.
    pub is_shown: bool,
}

impl TriedStep {
    /// Whether it is a successful write whose effect no later step shows.
    pub fn is_unread(&self, catalog: &Catalog) -> bool {
        !catalog.endpoints[self.endpoint].is_read() && is_success(&self.seen) && !self.is_shown
    }
}

/// A probe that is being drafted.
#[derive(Debug, Default)]
pub(super) struct ProbeDraft {
    pub name: String,
    /// The file's name, without folder or extension.
    pub group: String,
    /// The letters that end each name which this probe makes up.
    pub tag: String,
    pub steps: Vec<TriedStep>,
    /// The steps that remove what the probe made, in the order of making.
    pub cleanups: Vec<StepSpec>,
    pub resources: Vec<Resource>,
    /// The value of each symbol when it was tried.
    pub symbols: BTreeMap<String, Value>,
    /// How many names each noun has used up.
    pub used: BTreeMap<String, usize>,
}

pub(super) fn is_success(seen: &Value) -> bool {
    seen["status"].as_u64().is_some_and(|status| (200..300).contains(&status))
}

impl ProbeDraft {
    pub fn new(name: &str, group: &str) -> ProbeDraft {
        // Consonants alone spell no word that an app might reserve.
        let letter = |digit: char| char::from(b"bcdfghjkmnpqrstv"[digit.to_digit(16).unwrap_or(0) as usize]);
        let tag = digest(name).chars().take(3).map(letter).collect();
        ProbeDraft { name: name.to_owned(), group: group.to_owned(), tag, ..ProbeDraft::default() }
    }

    /// A name that no resource has had. It is letters and digits, which nearly any app accepts.
    pub fn fresh(&self, noun: &str) -> String {
        let stem: String = noun.chars().filter(char::is_ascii_alphabetic).take(12).collect();
        let number = self.used.get(noun).map(|used| (used + 1).to_string()).unwrap_or_default();
        format!("{stem}{TAG}{number}")
    }

    /// The resources from this endpoint that are still there, oldest first.
    pub fn resources_from(&self, origin: usize) -> impl Iterator<Item = usize> {
        (0..self.resources.len())
            .filter(move |at| self.resources[*at].origin == origin && !self.resources[*at].is_gone)
    }

    pub fn resource_from(&self, origin: usize) -> Option<usize> {
        self.resources_from(origin).next()
    }

    /// How a step refers to `leaf` of a resource: by the name that was sent, or by a symbol, whose bind is
    /// added to the step that saw it.
    pub fn reference_to(&mut self, resource: usize, leaf: Leaf) -> Value {
        let resource = &self.resources[resource];
        if leaf.value == resource.name.replace(TAG, &self.tag) {
            return resource.name.clone().into();
        }
        let key: String = leaf.key.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect();
        let symbol = if leaf.is_id() {
            format!("{}:{}", resource.noun, resource.label)
        } else {
            format!("{}_{key}:{}", resource.noun, resource.label)
        };
        if self.symbols.get(&symbol) != Some(&leaf.value) {
            self.steps[resource.step].step.bind(&symbol, BindSpec::path(leaf.path));
            self.symbols.insert(symbol.clone(), leaf.value);
        }
        format!("${{{symbol}}}").into()
    }

    /// Drops the reads that add nothing: repeats, and read-backs of resources that later steps use anyway.
    pub fn trim(&mut self) {
        for resource in self.resources.iter().filter(|resource| resource.is_used) {
            self.steps[resource.first_step].is_shown = true;
        }
        let mut asked = Vec::new();
        self.steps.retain(|tried| {
            if path_if(&tried.step, Method::Get).is_none() {
                asked.clear();
                return true;
            } else if matches!(tried.role, Role::ReadBack { of_setup: Some(resource) } if self.resources[resource].is_used) {
                return false;
            }
            let request = (tried.step.action.clone(), tried.step.actor.clone());
            let is_new = !asked.contains(&request);
            asked.push(request);
            is_new || !tried.step.binds.is_empty()
        });
    }

    /// Whether one of the operations that it tests succeeds.
    pub fn has_success(&self) -> bool {
        self.steps.iter().any(|tried| tried.role == Role::Subject && is_success(&tried.seen))
    }

    /// `step` with this probe's tag in the names that it makes up.
    pub fn tagged(&self, step: &StepSpec) -> StepSpec {
        step.replace_symbol(TAG_SYMBOL, &Template::literal(&self.tag))
    }

    /// `step` with a value in place of each symbol. A bind is added only once a later step needs it, which is
    /// after its own step was sent, so the session does not know these symbols.
    pub fn filled(&self, step: &StepSpec) -> StepSpec {
        let mut filled = self.tagged(step);
        for (symbol, value) in self.symbols.iter().filter(|(symbol, _)| refers_to(step, symbol)) {
            let text = text_of(value).unwrap_or_default();
            if let Some(CallSpec::Http { path, .. }) = filled.request_mut().map(|request| &mut request.call) {
                let reference = Template::symbol(symbol);
                *path = Template::source(
                    path.as_source().replace(reference.as_source(), &Form::Encoded.apply(&text)),
                );
            }
            let replacement = if value.is_string() { Template::literal(&text) } else { scalar(value) };
            filled = filled.replace_symbol(symbol, &replacement);
        }
        filled
    }
}
