//! Reading steps.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::bind::json_path;
use crate::browser::vacuity;
use crate::fragment::Fragments;
use crate::kind::StepKind;
use crate::rules::parse_rules;
use crate::{
    Action, Actor, Bind, BrowserStep, Data, Each, Fields, Identity, Invocation, Node, Pages, Query, Received,
    Request, SetReply, Source, Step, SuiteError, Until, suggestion,
};

/// Keys that do not change what a step observes, and so do not make its golden stale.
const UNDIGESTED: [&str; 4] = ["name", "rules", "timeout", "waive"];

/// The identities that are written inside tests, by their text. Two that read the same share a session.
pub(crate) type InlineActors = RefCell<HashMap<String, Actor>>;

/// Reads steps, with what they may refer to.
pub(crate) struct StepReader<'r> {
    identities: &'r BTreeMap<String, Actor>,
    stores: Vec<&'r str>,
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
            match kind {
                StepKind::Use => {
                    steps.extend(self.fragments.expand(node, |nodes| self.steps(nodes, &actor))?)
                }
                StepKind::Table => {
                    let fields =
                        node.fields("a `table` step", &["table", "store", "name", "rules", "waive", "as"])?;
                    for table in fields.required("table")?.one_or_many() {
                        let name = table.words("the table's name")?;
                        let action = Action::Query {
                            store: self.store(fields)?,
                            query: Query::Table(name.to_owned()),
                        };
                        let step = self.step(fields, action, format!("table {name}"), &actor)?;
                        steps.push(Step { at: table.at.clone(), ..step });
                    }
                }
                StepKind::Received | StepKind::Reply | StepKind::Command => {
                    steps.push(self.outside(verb, node)?)
                }
                StepKind::Browser => steps.push(self.in_browser(verb, node, &actor)?),
                StepKind::Request | StepKind::Sql => steps.push(self.single(verb, node, &actor)?),
            }
        }
        Ok(steps)
    }

    fn in_browser(&self, verb: &'static str, node: &Node, actor: &Actor) -> Result<Step, SuiteError> {
        let keys = [&[verb], &BrowserStep::keys(verb)[..], &["as", "name", "timeout", "waive"]].concat();
        let fields = node.fields(&format!("a `{verb}` step"), &keys)?;
        let browser = BrowserStep::parse(verb, fields)?;
        let label = browser.label();
        let step = self.step(fields, Action::Browser(browser.into()), label, actor)?;
        vacuity::check_binds(&step)?;
        Ok(step)
    }

    /// A step that deals with the app by neither a request nor a browser, and so as nobody.
    fn outside(&self, verb: &str, node: &Node) -> Result<Step, SuiteError> {
        let keys: &[&str] = match verb {
            "received" => &Received::KEYS,
            "reply" => &SetReply::KEYS,
            _ => &Invocation::KEYS,
        };
        let fields = node.fields(&format!("a `{verb}` step"), &[&[verb], keys].concat())?;
        let action = match verb {
            "received" => Action::Received(Received::parse(fields)?),
            "reply" => Action::Reply(SetReply::parse(fields)?.into()),
            _ => Action::Command(Invocation::parse(fields)?),
        };
        // A command's arguments stay out of its label, since one of them may be a password.
        let label = format!("{verb} {}", fields.required(verb)?.str()?);
        let step = self.step(fields, action, label, &self.anonymous())?;
        match step.binds.iter().find(|bind| bind.path().is_none() && !matches!(bind.source, Source::Body)) {
            Some(bind) => Err(bind
                .at
                .error(format!("a `{verb}` step cannot bind {}", bind.source))
                .help("bind by a JSONPath, such as `$[0].subject` or `$.stdout[0]`, or by `{ regex: … }`")),
            None => Ok(step),
        }
    }

    fn single(&self, verb: &str, node: &Node, actor: &Actor) -> Result<Step, SuiteError> {
        let fields = |own: &[&str]| {
            let keys = [&[verb], own, &["as", "bind", "name", "rules", "until", "timeout", "each", "waive"]]
                .concat();
            node.fields(&format!("a `{verb}` step"), &keys).map_err(|error| {
                let is_check = ["expect", "assert", "status"]
                    .iter()
                    .any(|word| error.message.contains(&format!("key `{word}")));
                if is_check {
                    error.help(
                        "a suite holds no expected values: `yardstick record` freezes the whole response",
                    )
                } else {
                    error
                }
            })
        };
        if let Some(keys) = Request::keys(verb) {
            let fields = fields(&[&keys[..], &["pages"]].concat())?;
            let request = Request::parse(verb, fields)?;
            let label = request.label();
            return self.step(fields, Action::Request(request.into()), label, actor);
        }
        let fields = fields(&["args", "store"])?;
        let sql = fields.required("sql")?;
        let text = sql.words("the query")?.to_owned();
        if text.contains("${") {
            return Err(sql
                .error("a query cannot hold a symbol")
                .help("write `?` in its place, and give the symbol in `args`"));
        }
        let args = fields
            .get("args")
            .map_or(&[][..], Node::one_or_many)
            .iter()
            .map(Data::parse)
            .collect::<Result<_, _>>()?;
        let label = format!("sql {text}");
        self.step(
            fields,
            Action::Query { store: self.store(fields)?, query: Query::Sql { text, args } },
            label,
            actor,
        )
    }

    fn store(&self, fields: Fields) -> Result<String, SuiteError> {
        match (fields.get("store"), self.stores.as_slice()) {
            (None, [only]) => Ok((*only).to_owned()),
            (_, []) => Err(fields
                .node
                .error("this step reads a database, and the suite has none")
                .help("add `[stores.main]` with a `url` to yardstick.toml")),
            (None, _) => Err(fields
                .node
                .error("there are several stores")
                .help(format!("add `store`, and {}", suggestion("", self.stores.iter().copied())))),
            (Some(node), _) if self.stores.contains(&node.str()?) => Ok(node.str()?.to_owned()),
            (Some(node), _) => Err(node
                .error(format!("yardstick.toml has no store `{}`", node.str()?))
                .help(suggestion(node.str()?, self.stores.iter().copied()))),
        }
    }

    fn step(&self, fields: Fields, action: Action, label: String, actor: &Actor) -> Result<Step, SuiteError> {
        let mut definition = fields.node.to_json();
        strip_undigested(&mut definition);
        if let Some(map) = definition.as_object_mut() {
            let is_named = self.identities.get(&actor.name).is_some_and(|named| Arc::ptr_eq(named, actor));
            let spelled = || actor.credentials().map(|text| text.source.as_str()).collect();
            let who =
                || if is_named || actor.basic.is_some() { actor.name.as_str().into() } else { spelled() };
            map.entry("as").or_insert_with(who);
        }
        let step = Step {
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
        };
        // Some apps read by POST, and nothing says what an RPC method does, so only sure writes are refused.
        let writes = ["put", "patch", "delete", "submit"].iter().any(|verb| fields.get(verb).is_some());
        match ["until", "pages"].into_iter().find_map(|key| Some((key, fields.get(key)?))) {
            Some((key, node)) if writes => {
                Err(node.error(format!("`{key}` repeats its step, so it goes only with a read")))
            }
            _ => Ok(step),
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
