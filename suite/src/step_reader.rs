//! Reading what steps of all kinds have in common.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::bind::json_path;
use crate::boundaries::browser::vacuity;
use crate::boundaries::{StepKind, StepSource};
use crate::fragment::Fragments;
use crate::rules::parse_rules;
use crate::{
    Action, Actor, Bind, Each, Fields, Identity, Node, Pages, Source, Step, SuiteError, Until, suggestion,
};

/// Keys that do not change what a step observes, and so do not make its golden stale.
const UNDIGESTED: [&str; 4] = ["name", "rules", "timeout", "waive"];

/// The identities that are written inside tests, by their text. Two that read the same share a session.
pub(crate) type InlineActors = RefCell<HashMap<String, Actor>>;

/// Reads steps, with what they may refer to.
pub(crate) struct StepReader<'r> {
    identities: &'r BTreeMap<String, Actor>,
    /// The names of the suite's stores.
    pub stores: Vec<&'r str>,
    pub fragments: &'r Fragments,
    inline: &'r InlineActors,
}

impl<'r> StepReader<'r> {
    pub fn new(
        identities: &'r BTreeMap<String, Actor>,
        stores: &'r BTreeMap<String, crate::StoreSettings>,
        fragments: &'r Fragments,
        inline: &'r InlineActors,
    ) -> Self {
        StepReader { identities, stores: stores.keys().map(String::as_str).collect(), fragments, inline }
    }

    pub fn anonymous(&self) -> Actor {
        self.identities.get("anonymous").cloned().unwrap_or_else(Identity::anonymous)
    }

    /// The actor that an `as` names or spells out.
    pub fn actor(&self, node: &Node) -> Result<Actor, SuiteError> {
        if node.is_map() {
            let actor = Arc::new(Identity::parse(None, node, self)?);
            return Ok(self.inline.borrow_mut().entry(node.to_json().to_string()).or_insert(actor).clone());
        }
        let name = node.str()?;
        self.identities.get(name).cloned().ok_or_else(|| {
            node.error(format!("yardstick.toml has no identity `{name}`"))
                .help(suggestion(name, self.identities.keys().map(String::as_str)))
        })
    }

    /// Reads a list of steps, with each fragment's steps in place of its `use`.
    pub fn steps(&self, nodes: &[Node], actor: &Actor) -> Result<Vec<Step>, SuiteError> {
        let mut steps = Vec::new();
        for node in nodes {
            vacuity::refuse_sleep(node)?;
            let (kind, verb) = StepKind::of(node)?;
            let actor = node.get("as").map_or(Ok(actor.clone()), |node| self.actor(node))?;
            steps.extend((kind.read)(self, StepSource { verb, node, actor: &actor })?);
        }
        steps.shrink_to_fit();
        Ok(steps)
    }

    /// Makes a step of `action`, with the keys that any step may have, such as `bind` and `rules`. `label` is
    /// what reports call it unless it has a `name`.
    pub fn step(
        &self,
        fields: Fields,
        action: Action,
        label: String,
        actor: &Actor,
    ) -> Result<Step, SuiteError> {
        let mut definition = fields.node.to_json();
        strip_undigested(&mut definition);
        if let Some(map) = definition.as_object_mut() {
            let is_named = self.identities.get(&actor.name).is_some_and(|named| Arc::ptr_eq(named, actor));
            let spelled = || actor.credentials().map(|text| text.source.as_str()).collect();
            let who =
                || if is_named || actor.basic.is_some() { actor.name.as_str().into() } else { spelled() };
            map.entry("as").or_insert_with(who);
        }
        Ok(Step {
            at: fields.node.at.clone(),
            label: one_line(&fields.string("name")?.unwrap_or(label)),
            actor: actor.clone(),
            binds: fields.optional("bind", Bind::parse_all)?.unwrap_or_default(),
            rules: parse_rules(fields.list("rules")?)?,
            waivers: fields.optional("waive", crate::Waiver::parse_all)?.unwrap_or_default(),
            until: fields.optional("until", |node| Ok(Until { path: json_path(node)? }))?,
            timeout: fields.optional("timeout", Node::duration)?,
            pages: fields.optional("pages", pages)?,
            each: fields.optional("each", |node| self.each(node, actor))?,
            action,
            definition,
        })
    }

    /// Like [`step`](Self::step), for a step that acts as nobody. It has no response, and so can bind only from
    /// its observation's body.
    pub fn step_as_nobody(&self, verb: &str, fields: Fields, action: Action) -> Result<Step, SuiteError> {
        // The other keys stay out of the label, since one of them may hold a password.
        let label = format!("{verb} {}", fields.required(verb)?.str()?);
        self.labelled_step_as_nobody(verb, label, fields, action)
    }

    /// The same, with a label of the caller's.
    pub fn labelled_step_as_nobody(
        &self,
        verb: &str,
        label: String,
        fields: Fields,
        action: Action,
    ) -> Result<Step, SuiteError> {
        let step = self.step(fields, action, label, &self.anonymous())?;
        match step.binds.iter().find(|bind| bind.path().is_none() && !matches!(bind.source, Source::Body)) {
            Some(bind) => Err(bind
                .at
                .error(format!("a `{verb}` step cannot bind {}", bind.source))
                .help("bind by a JSONPath, such as `$[0].subject` or `$.stdout[0]`, or by `{ regex: … }`")),
            None => Ok(step),
        }
    }

    fn each(&self, node: &Node, actor: &Actor) -> Result<Each, SuiteError> {
        let fields = node.fields("`each`", &["bind", "steps"])?;
        let each = Each {
            binds: Bind::parse_all(fields.required("bind")?)?,
            steps: self.steps(fields.required("steps")?.list()?, actor)?,
        };
        vacuity::refuse_browser(&each.steps, "`each`")?;
        if each.binds.is_empty() || each.binds.iter().any(|bind| bind.path().is_none()) {
            return Err(node
                .error("`each` binds by a JSONPath that selects every item")
                .help("as in `bind: { \"task:each\": \"$[*].id\" }`"));
        }
        match each.steps.iter().find(|step| !step.rules.is_empty()) {
            Some(step) => Err(step
                .at
                .error("a step inside `each` has no rules of its own")
                .help("move them to the outer step, whose rules reach its reads")),
            None => Ok(each),
        }
    }
}

impl<'n> StepSource<'n> {
    /// The step's entries. Besides its verb, it may have only `keys`.
    pub fn fields(&self, keys: &[&str]) -> Result<Fields<'n>, SuiteError> {
        self.node.fields(&format!("a `{}` step", self.verb), &[&[self.verb], keys].concat())
    }

    /// Like [`fields`](Self::fields), for a step that may also have an identity, `until` and `each`.
    pub fn fields_of_repeatable(&self, keys: &[&str]) -> Result<Fields<'n>, SuiteError> {
        let common = ["as", "bind", "name", "rules", "until", "timeout", "each", "waive"];
        self.fields(&[keys, &common].concat()).map_err(|error| {
            let is_assertion = ["expect", "assert", "status"]
                .iter()
                .any(|word| error.message.contains(&format!("key `{word}")));
            if is_assertion {
                error.help("a suite holds no expected values: `yardstick record` freezes the whole response")
            } else {
                error
            }
        })
    }
}

fn pages(node: &Node) -> Result<Pages, SuiteError> {
    const FORMS: &str =
        "write `link`, `{ next: $.next }`, `{ param: page }` or `{ param: cursor, from: $.cursor }`";
    if !node.is_map() {
        return if node.str()? == "link" {
            Ok(Pages::Link)
        } else {
            Err(node.error("this is no way to page").help(FORMS))
        };
    }
    let fields = node.fields("`pages`", &["next", "param", "from", "rows"])?;
    let path = |key| fields.optional(key, json_path);
    match (path("next")?, fields.string("param")?, path("from")?, path("rows")?) {
        (Some(next), None, None, None) => Ok(Pages::Next(next)),
        (None, Some(param), Some(from), None) => Ok(Pages::Cursor { param, from }),
        (None, Some(param), None, rows) => Ok(Pages::Count { param, rows }),
        _ => Err(node.error("this is no way to page").help(FORMS)),
    }
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(120).map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

/// Takes the keys that cannot change an observation out of a step, and out of its steps for each item.
fn strip_undigested(step: &mut serde_json::Value) {
    step.as_object_mut().into_iter().for_each(|map| map.retain(|key, _| !UNDIGESTED.contains(&key.as_str())));
    let inner = step.pointer_mut("/each/steps").and_then(serde_json::Value::as_array_mut);
    for map in inner.into_iter().flatten().filter_map(serde_json::Value::as_object_mut) {
        // An inner step's name is a key of the observation.
        map.retain(|key, _| !["timeout", "waive"].contains(&key.as_str()));
    }
}
