//! Turning an endpoint and a guess into a step.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use yardstick_suite::SuiteError;
use yardstick_suite::spec::{BodySpec, CallSpec, Method, Pairs, RequestSpec, StepSpec, Template};
use yardstick_vocabulary::{Vocabulary, is_plural};

use super::catalog::{Catalog, Source, kind_of};
use super::endpoint::{Endpoint, Field};
use super::guess::{Breadth, Guess};
use super::hints::{Hints, reference};
use super::probe_draft::{ProbeDraft, TriedStep, is_success};
use super::requests::{json_body, path_if};
use super::samples::{self, demands_action, is_prose};
use super::styles;

/// What is missing before a step can be composed.
#[derive(Debug)]
pub(super) enum Missing {
    /// This endpoint must be called first.
    Reply(usize),
    /// No value can be found, for this reason.
    Value(String),
}

impl From<SuiteError> for Missing {
    fn from(error: SuiteError) -> Self {
        Missing::Value(error.message.to_string())
    }
}

/// A step, and the resources that it names.
#[derive(Clone, Debug)]
pub(super) struct Composed {
    pub step: StepSpec,
    /// What stands in each slot of the path.
    pub values: Vec<Value>,
    /// The resources that the path names.
    pub resources: Vec<usize>,
    /// The resource that the last parameter of the path names.
    pub subject: Option<usize>,
    /// The name that was made up for it.
    pub fresh: String,
}

/// Builds the step for one endpoint from one guess.
pub(super) struct Composer<'c> {
    pub catalog: &'c Catalog,
    pub hints: &'c Hints,
    pub probe: &'c mut ProbeDraft,
    /// The endpoints that cannot be called for a value.
    pub unavailable: &'c BTreeSet<usize>,
    /// The index of the endpoint in the catalog.
    pub at: usize,
    pub guess: &'c Guess,
    /// The resource to name in the last parameter, whatever its sources are.
    pub subject: Option<usize>,
    /// The account that sends it, which is not the one to follow or to block.
    pub sender: Option<usize>,
}

impl<'c> Composer<'c> {
    fn endpoint(&self) -> &'c Endpoint {
        &self.catalog.endpoints[self.at]
    }

    fn vocabulary(&self) -> &'c Vocabulary {
        &self.catalog.vocabulary
    }

    fn fresh(&self) -> String {
        self.probe.fresh(&self.endpoint().noun)
    }

    /// 0 for a creation, and then one more for each change, so that no change repeats the one before.
    fn revision(&self) -> usize {
        let is_change = |tried: &&TriedStep| tried.endpoint == self.at && is_success(&tried.seen);
        if self.endpoint().method == "post" {
            0
        } else {
            1 + self.probe.steps.iter().filter(is_change).count()
        }
    }

    /// Builds the step. `last` overrides the last parameter of its path.
    pub fn compose(mut self, last: Option<Value>) -> Result<Composed, Missing> {
        let endpoint = self.endpoint();
        let count = endpoint.slots.len();
        let mut values: Vec<(Value, Option<usize>)> = vec![(Value::Null, None); count];
        // A slot that leads another is a field of that one's resource, so it comes after it.
        let order = (0..count).filter(|slot| !endpoint.leads(*slot));
        for slot in order.chain((0..count).rev().filter(|slot| endpoint.leads(*slot))) {
            let field = &endpoint.slots[slot];
            let led = if endpoint.leads(slot) { values[slot + 1].1 } else { None };
            let part = led.and_then(|resource| {
                Some((
                    resource,
                    self.probe.resources[resource].field(
                        self.vocabulary(),
                        &field.name,
                        field.is_number(),
                    )?,
                ))
            });
            values[slot] = match part {
                Some((resource, leaf)) => (self.probe.reference_to(resource, leaf), Some(resource)),
                None => self.slot(slot)?,
            };
        }
        let resources: Vec<_> = values.iter().filter_map(|(_, resource)| *resource).collect();
        let is_foreign =
            !resources.is_empty() && resources.iter().all(|resource| !self.probe.resources[*resource].is_own);
        if is_foreign && !endpoint.is_read() && !self.hints.allows(&endpoint.id) {
            return Err(Missing::Value("it would change something that the probe did not make".to_owned()));
        }
        self.subject = values.last().and_then(|(_, resource)| *resource);
        if let (Some(last), Some(place)) = (last, values.last_mut()) {
            place.0 = last;
        }
        let values: Vec<_> = values.into_iter().map(|(value, _)| value).collect();
        let step = self.request(Template::source(endpoint.path_with(&values)))?.into();
        Ok(Composed { step, values, resources, subject: self.subject, fresh: self.fresh() })
    }

    /// The request to `path`, with its query and its body.
    fn request(&mut self, path: Template) -> Result<RequestSpec, Missing> {
        let endpoint = self.endpoint();
        let unsendable = |_| Missing::Value(format!("a step cannot send {}", endpoint.method.to_uppercase()));
        let method = endpoint.method.parse().map_err(unsendable)?;
        let mut query = Map::new();
        for field in &endpoint.query {
            let is_named = self.guess.picks.contains_key(&field.name)
                || self.hints.own(&endpoint.id).contains_key(&field.name);
            if field.required || is_named {
                query.extend(styles::in_query(&field.name, &field.schema, self.value(field)?));
            }
        }
        let body = match &endpoint.body {
            Some(body) => Some(BodySpec::from_value(&body.name, &self.body(body)?)?),
            None => None,
        };
        let mut request = RequestSpec::new(CallSpec::Http { method, path, body });
        request.query = Pairs::from_value(&query.into())?;
        for field in &endpoint.headers {
            let value = styles::joined(&self.value(field)?, ",");
            request.headers.push(Template::literal(&field.name), Template::source(value));
        }
        if let (Some(media_type), Some("json")) =
            (&endpoint.media_type, endpoint.body.as_ref().map(|it| it.name.as_str()))
        {
            request.headers.push(Template::literal("Content-Type"), Template::literal(media_type));
        }
        Ok(request)
    }

    /// The value for one parameter of the path, and the resource that it names.
    fn slot(&mut self, slot: usize) -> Result<(Value, Option<usize>), Missing> {
        let endpoint = self.endpoint();
        let (field, is_last) = (&endpoint.slots[slot], slot + 1 == endpoint.slots.len());
        let unknown = || Missing::Value(format!("nothing gives a value for `{}`", field.name));
        if let Some(resource) = self.subject
            && is_last
        {
            return Ok((
                self.key(resource, &field.name, field.is_number()).ok_or_else(unknown)?,
                Some(resource),
            ));
        } else if let Some(hint) = self.hints.own(&endpoint.id).get(&field.name) {
            return Ok((self.resolved(hint)?, None));
        } else if let Some(choice) = field.schema["enum"].get(0) {
            return Ok((choice.clone(), None));
        }
        for source in
            self.catalog.sources[self.at][slot].iter().skip(if is_last { self.guess.route } else { 0 })
        {
            let Source::Reply(origin) = source else { return Ok((self.fresh().into(), None)) };
            if let Some(resource) = self.resource(*origin)?
                && let Some(key) = self.key(resource, &field.name, field.is_number())
            {
                return Ok((key, Some(resource)));
            }
        }
        match self.hints.value(&endpoint.id, &field.name) {
            Some(hint) => Ok((self.resolved(&hint)?, None)),
            None if endpoint.is_read() => {
                // A parameter that names no resource, such as a year, takes any value of its type.
                let is_plain =
                    self.catalog.sources[self.at][slot].is_empty() && !self.vocabulary().is_id(&field.name);
                let made = samples::scalars(self.vocabulary(), field, &self.fresh(), 0)
                    .into_iter()
                    .filter(|_| is_plain);
                let mut values = samples::from_spec(self.vocabulary(), field).into_iter().chain(made);
                Ok((values.next().ok_or_else(unknown)?, None))
            }
            None => Err(unknown()),
        }
    }

    fn resource(&self, origin: usize) -> Result<Option<usize>, Missing> {
        match self.probe.resources_from(origin).find(|resource| Some(*resource) != self.sender) {
            None if !self.unavailable.contains(&origin) => Err(Missing::Reply(origin)),
            found => Ok(found),
        }
    }

    fn key(&mut self, resource: usize, name: &str, number: bool) -> Option<Value> {
        let it = &self.probe.resources[resource];
        if let Some(address) = it.address.clone().filter(|address| !number || address.is_number()) {
            return Some(address);
        }
        let leaf = it.key(self.vocabulary(), name, number, &self.probe.tag)?;
        Some(self.probe.reference_to(resource, leaf))
    }

    /// The value by which a field called `name` refers to another resource, of `kind`.
    fn other(&mut self, kind: &str, name: &str, number: bool) -> Result<Option<Value>, Missing> {
        let mut makers = self.catalog.makers_of(kind, self.endpoint());
        makers.retain(|maker| self.catalog.endpoints[*maker].path != self.endpoint().path);
        for maker in makers.into_iter().take(2) {
            if let Some(resource) = self.resource(maker)? {
                return Ok(self.key(resource, name, number));
            }
        }
        Ok(None)
    }

    /// A hint, with a resource in place of each `${new:…}`.
    fn resolved(&mut self, hint: &Value) -> Result<Value, Missing> {
        match hint {
            Value::Array(items) => items.iter().map(|item| self.resolved(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, it)| Ok((key.clone(), self.resolved(it)?))).collect(),
            _ => match hint.as_str().and_then(reference) {
                Some((kind, field)) => self
                    .other(kind, field.unwrap_or(kind), false)?
                    .ok_or_else(|| Missing::Value(format!("no {kind} could be made for the hint {hint}"))),
                None => Ok(hint.clone()),
            },
        }
    }

    fn body(&mut self, body: &Field) -> Result<Value, Missing> {
        let mut value = match samples::from_spec(self.vocabulary(), body).into_iter().next() {
            Some(example) if self.guess.breadth == Breadth::Needed && self.guess.picks.is_empty() => example,
            _ if body.schema["type"].is_null() && body.name != "body" => self.object(body)?,
            _ => self.value(body)?,
        };
        let endpoint = self.endpoint();
        for (name, hint) in self.hints.own(&endpoint.id) {
            if value.is_object()
                && !endpoint
                    .slots
                    .iter()
                    .chain(&endpoint.query)
                    .chain(&endpoint.headers)
                    .any(|field| field.name == name)
            {
                value[name] = self.resolved(&hint)?;
            }
        }
        Ok(value)
    }

    fn object(&mut self, object: &Field) -> Result<Value, Missing> {
        let (endpoint, mut map) = (self.endpoint(), Map::new());
        let fields = Field::all_of(&object.schema);
        let is_making = endpoint.method == "post";
        let first = |test: &dyn Fn(&Field) -> bool| {
            fields.iter().filter(|it| test(it)).map(|it| &it.name).min_by_key(|name| name.len())
        };
        let prose = if endpoint.method == "delete" {
            None
        } else {
            first(&|field| is_prose(self.vocabulary(), field))
        };
        let is_named = fields.iter().any(|field| field.required && self.vocabulary().is_naming(&field.name));
        let needs_name = if is_making { !is_named && !endpoint.is_item() } else { prose.is_none() };
        let naming = first(&|field| {
            needs_name && self.vocabulary().is_naming(&field.name) && field.json_type() == "string"
        });
        for field in &fields {
            let is_useful = [prose, naming].contains(&Some(&field.name))
                || is_making && (field.name == "password" || demands_action(self.vocabulary(), field))
                || field.is_file()
                || fields.len() == 1;
            let is_plain = field.json_type() == "string" && !self.vocabulary().is_id(&field.name);
            let is_wanted = field.required
                || is_useful
                || self.guess.picks.contains_key(&field.name)
                || self.hints.value(&endpoint.id, &field.name).is_some()
                || self.guess.breadth >= if is_plain { Breadth::Texts } else { Breadth::All };
            if is_wanted {
                map.insert(field.name.clone(), self.value(field)?);
            }
        }
        Ok(map.into())
    }

    fn value(&mut self, field: &Field) -> Result<Value, Missing> {
        let endpoint = self.endpoint();
        if let Some(hint) = self.hints.value(&endpoint.id, &field.name) {
            return self.resolved(&hint);
        } else if let Some(sent) = self.sent_before(&field.name)
            && endpoint.method == "delete"
        {
            return Ok(sent);
        }
        match field.json_type() {
            "object" => return self.object(field),
            "array" => {
                let schema = &field.schema["items"];
                let schema = if schema["type"].is_null() && schema["properties"].is_null() {
                    &json!({})
                } else {
                    schema
                };
                return match samples::from_spec(self.vocabulary(), field).into_iter().find(Value::is_array) {
                    Some(example) => Ok(example),
                    None => Ok(json!([self.value(&Field { schema: schema.clone(), ..field.clone() })?])),
                };
            }
            _ => {}
        }
        let pick = self.guess.picks.get(&field.name).copied().unwrap_or(0);
        let mut values = samples::scalars(self.vocabulary(), field, &self.fresh(), self.revision());
        let is_free = field.json_type() != "boolean"
            && field.schema["enum"].is_null()
            && !is_prose(self.vocabulary(), field)
            && !field.is_file()
            && !samples::is_email(self.vocabulary(), field);
        // A change that must repeat a field of its resource, such as a revision, takes it from there.
        let may_repeat = is_free
            && field.required
            && pick == 0
            && endpoint.is_item()
            && !self.vocabulary().is_naming(&field.name);
        if may_repeat
            && let Some(resource) = self.subject
            && let Some(leaf) =
                self.probe.resources[resource].field(self.vocabulary(), &field.name, field.is_number())
        {
            return Ok(self.probe.reference_to(resource, leaf));
        }
        // A field such as `repo_name` gets a made-up name first, and another resource's on the second try.
        let may_refer = is_free && pick == usize::from(self.vocabulary().is_naming(&field.name));
        if may_refer
            && let Some(kind) = kind_of(self.vocabulary(), &field.name)
            && (kind != endpoint.noun || is_plural(&field.name))
            && let Some(other) = self.other(&kind, &field.name, field.is_number())?
        {
            return Ok(other);
        }
        values.truncate(pick + 1);
        Ok(values.pop().unwrap_or_default())
    }

    /// What an earlier write to the same path sent under `name`, for a removal to repeat.
    fn sent_before(&self, name: &str) -> Option<Value> {
        let earlier = self.probe.steps.iter().filter(|tried| is_success(&tried.seen));
        let mut same =
            earlier.filter(|tried| self.catalog.endpoints[tried.endpoint].path == self.endpoint().path);
        let post = same.find(|tried| path_if(&tried.step, Method::Post).is_some())?;
        json_body(&post.step).get(name).cloned()
    }
}
