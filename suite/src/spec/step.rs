//! One step as a plain value.

use std::time::Duration;

use serde_json::Value;

use super::yaml::{MapReader, MapWriter, Yaml};
use super::{
    ActionSpec, ActorSpec, BindSpec, BrowserSpec, CallSpec, EachSpec, GestureSpec, Method, PagesSpec,
    RequestSpec, RuleSpec, Template,
};
use crate::boundaries::StepKind;
use crate::{MutantKind, Node, SuiteError, Waiver, to_yaml};

/// One step, as a suite's file holds it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepSpec {
    /// What it does.
    pub action: ActionSpec,
    /// Who it acts as, if not as its test does.
    pub actor: Option<ActorSpec>,
    /// What reports call it.
    pub name: Option<String>,
    /// The symbols that it binds, such as `task:Launch`, each with where its value is read.
    pub binds: Vec<(String, BindSpec)>,
    /// A JSONPath that must select something; until it does, the step is repeated.
    pub until: Option<Template>,
    /// How long it may take.
    pub timeout: Option<Duration>,
    /// The target's clock must reach another second before it is sent.
    pub tick: bool,
    /// How it gets the further pages of a list.
    pub pages: Option<PagesSpec>,
    /// The reads that it makes for each item of a list.
    pub each: Option<EachSpec>,
    /// The rules on its observation.
    pub rules: Vec<RuleSpec>,
    /// Why its mutants may survive.
    pub waivers: Vec<Waiver>,
}

impl StepSpec {
    /// A step that does `action` as its test's identity, and binds nothing.
    pub fn new(action: ActionSpec) -> Self {
        StepSpec {
            action,
            actor: None,
            name: None,
            binds: vec![],
            until: None,
            timeout: None,
            tick: false,
            pages: None,
            each: None,
            rules: vec![],
            waivers: vec![],
        }
    }

    /// A request with no body.
    pub fn http(method: Method, path: Template) -> Self {
        CallSpec::Http { method, path, body: None }.into()
    }

    /// Reads one step from YAML, such as `get: /tasks`.
    pub fn parse(yaml: &str) -> Result<Self, SuiteError> {
        Self::read_text("a step", yaml)
    }

    /// The step as YAML, which [`parse`](Self::parse) reads back as the same value.
    pub fn to_yaml(&self) -> String {
        to_yaml(&self.write())
    }

    /// Reads the JSON equivalent of a step, in whose strings `${…}` is a reference.
    pub fn from_value(value: &Value) -> Result<Self, SuiteError> {
        Self::read_value("a step", value)
    }

    /// The JSON equivalent of its YAML.
    pub fn to_value(&self) -> Value {
        self.write()
    }
}

impl From<RequestSpec> for StepSpec {
    fn from(request: RequestSpec) -> Self {
        StepSpec::new(ActionSpec::Request(request.into()))
    }
}

impl From<CallSpec> for StepSpec {
    fn from(call: CallSpec) -> Self {
        RequestSpec::new(call).into()
    }
}

impl From<GestureSpec> for StepSpec {
    fn from(gesture: GestureSpec) -> Self {
        StepSpec::new(ActionSpec::Browser(BrowserSpec::new(gesture).into()))
    }
}

impl Yaml for StepSpec {
    fn read(node: &Node) -> Result<Self, SuiteError> {
        let (kind, verb) = StepKind::of(node)?;
        MapReader::read(node, "a step", |map| {
            Ok(StepSpec {
                action: (kind.read_spec)(verb, map)?,
                actor: map.get("as")?,
                name: map.get("name")?,
                binds: map.get("bind")?,
                until: map.get("until")?,
                timeout: map.get("timeout")?,
                tick: map.get("tick")?,
                pages: map.get("pages")?,
                each: map.get("each")?,
                rules: map.get("rules")?,
                waivers: map.node("waive").map(Waiver::parse_all).transpose()?.unwrap_or_default(),
            })
        })
    }

    fn write(&self) -> Value {
        let map = self
            .action
            .write(MapWriter::default())
            .put("as", &self.actor)
            .put("name", &self.name)
            .put("bind", &self.binds)
            .put("until", &self.until)
            .put("timeout", &self.timeout)
            .put("tick", &self.tick)
            .put("pages", &self.pages)
            .put("each", &self.each)
            .put("rules", &self.rules);
        if self.waivers.is_empty() { map } else { map.put_value("waive", write_waivers(&self.waivers)) }
            .finish()
    }
}

/// A reason for every live kind of mutant, or else a mapping from kinds to reasons.
fn write_waivers(waivers: &[Waiver]) -> Value {
    if let [Waiver { kind: None, reason }] = waivers {
        return reason.write();
    }
    let by_kind = waivers.iter().flat_map(|waiver| {
        let kinds = MutantKind::ALL.into_iter().filter(|kind| waiver.covers(*kind));
        kinds.map(|kind| (kind.name(), waiver.reason.write()))
    });
    by_kind.collect()
}
