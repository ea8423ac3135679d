//! Turning an endpoint and a guess into a step.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};
use yardstick_golden::value::each_scalar;

use super::catalog::{Catalog, Source, kind_of};
use super::endpoint::{Endpoint, Field};
use super::hints::{Hints, reference};
use super::samples::{self, is_demand, is_naming, is_prose};
use super::scene::{Line, Scene, is_success};
use crate::infer::names::is_plural;
use crate::infer::names::{is_id, words};

/// One way to call an endpoint.
#[derive(Clone, Debug, Default)]
pub(super) struct Guess {
    /// Which source the last parameter of the path is taken from.
    pub route: usize,
    /// 0 sends what is required or plainly useful, 1 all text as well, and 2 everything.
    breadth: u8,
    /// The fields that errors have named, each with which of its values to send.
    picks: BTreeMap<String, usize>,
}

impl Guess {
    /// The guess to try after this one changed nothing: more fields, and then other values.
    pub fn broader(&self, endpoint: &Endpoint) -> Option<Guess> {
        let picks = endpoint.fields().into_iter().map(|field| (field.name, 1)).collect();
        match self.breadth {
            _ if endpoint.body.is_none() => None,
            0 | 1 => Some(Guess { breadth: self.breadth + 1, ..self.clone() }),
            _ => (picks != self.picks).then(|| Guess { picks, ..self.clone() }),
        }
    }

    /// The guess to try after this one was refused with `seen`. There are `routes` sources.
    pub fn repaired(&self, endpoint: &Endpoint, step: &Value, seen: &Value, routes: usize) -> Option<Guess> {
        let squeezed = |name: &str| words(name).concat();
        let mut said = BTreeSet::new();
        each_scalar(&seen["body"], "", &mut |key, value| {
            let text = value.as_str().filter(|text| !text.starts_with("http")).unwrap_or("");
            said.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(squeezed));
            said.extend((!["message", "url", "error", "code"].contains(&key)).then(|| squeezed(key)));
        });
        let fields = [endpoint.fields(), endpoint.query.clone()].concat();
        let is_about_values = !matches!(seen["status"].as_u64(), Some(401 | 403 | 405 | 501))
            && (seen["status"] != 404 || endpoint.body.is_some() && self.route + 1 >= routes);
        let mut next = self.clone();
        for field in fields.iter().filter(|field| is_about_values && said.contains(&squeezed(&field.name))) {
            let was_sent =
                step.as_object().into_iter().flatten().any(|(_, part)| part.get(&field.name).is_some());
            let pick = self.picks.get(&field.name).map_or(usize::from(was_sent), |pick| pick + 1);
            next.picks.insert(field.name.clone(), pick.min(2));
        }
        if next.picks != self.picks {
            Some(next)
        } else if is_about_values && self.breadth < 2 && endpoint.body.is_some() {
            Some(Guess {
                breadth: self.breadth + 1,
                picks: self.picks.keys().map(|name| (name.clone(), 0)).collect(),
                ..next
            })
        } else {
            (self.route + 1 < routes).then(|| Guess { route: self.route + 1, ..Guess::default() })
        }
    }
}

/// Why there is no step yet.
#[derive(Debug)]
pub(super) enum Lack {
    /// This endpoint must be called first.
    Reply(usize),
    Value(String),
}

#[derive(Clone, Debug)]
pub(super) struct Composed {
    pub step: Value,
    /// What stands in each slot of the path.
    pub values: Vec<Value>,
    /// The things that the path names.
    pub things: Vec<usize>,
    /// The thing that the last parameter of the path names.
    pub subject: Option<usize>,
    /// The name that was made up for it.
    pub fresh: String,
}

pub(super) struct Composer<'c> {
    pub catalog: &'c Catalog,
    pub hints: &'c Hints,
    pub scene: &'c mut Scene,
    /// The endpoints that can give nothing.
    pub barren: &'c BTreeSet<usize>,
    pub at: usize,
    pub guess: &'c Guess,
    /// The thing to name in the last parameter, whatever its sources are.
    pub subject: Option<usize>,
    /// The account that sends it, which is not the one to follow or to block.
    pub sender: Option<usize>,
}

impl<'c> Composer<'c> {
    fn endpoint(&self) -> &'c Endpoint {
        &self.catalog.endpoints[self.at]
    }

    fn fresh(&self) -> String {
        self.scene.fresh(&self.endpoint().noun())
    }

    /// 0 for a making, and then one more for each change, so that no change repeats the one before.
    fn revision(&self) -> usize {
        let is_change = |line: &&Line| line.endpoint == self.at && is_success(&line.seen);
        if self.endpoint().method == "post" {
            0
        } else {
            1 + self.scene.lines.iter().filter(is_change).count()
        }
    }

    /// The step. With `last`, that is the last parameter of its path.
    pub fn compose(mut self, last: Option<Value>) -> Result<Composed, Lack> {
        let endpoint = self.endpoint();
        let count = endpoint.slots.len();
        let mut values: Vec<(Value, Option<usize>)> = vec![(Value::Null, None); count];
        // A slot that leads another is a field of that one's thing, so it comes after it.
        let order = (0..count).filter(|slot| !endpoint.leads(*slot));
        for slot in order.chain((0..count).rev().filter(|slot| endpoint.leads(*slot))) {
            let field = &endpoint.slots[slot];
            let led = values.get(slot + 1).and_then(|next| next.1).filter(|_| endpoint.leads(slot));
            let part = led.and_then(|thing| {
                Some((thing, self.scene.things[thing].field(&field.name, field.is_number())?))
            });
            values[slot] = match part {
                Some((thing, leaf)) => (self.scene.mention(thing, leaf), Some(thing)),
                None => self.slot(slot)?,
            };
        }
        let things: Vec<_> = values.iter().filter_map(|(_, thing)| *thing).collect();
        let is_foreign = !things.is_empty() && things.iter().all(|thing| !self.scene.things[*thing].is_own);
        if is_foreign && !endpoint.is_read() && !self.hints.allows(endpoint) {
            return Err(Lack::Value("it would change something that the probe did not make".to_owned()));
        }
        self.subject = values.last().and_then(|(_, thing)| *thing);
        if let (Some(last), Some(place)) = (last, values.last_mut()) {
            place.0 = last;
        }
        let values: Vec<_> = values.into_iter().map(|(value, _)| value).collect();
        let mut step = json!({&endpoint.method: endpoint.path_with(&values)});
        let mut query = Map::new();
        for field in &endpoint.query {
            let is_named = self.guess.picks.contains_key(&field.name)
                || self.hints.own(endpoint).contains_key(&field.name);
            if field.required || is_named {
                query.insert(field.name.clone(), self.value(field)?);
            }
        }
        if !query.is_empty() {
            step["query"] = query.into();
        }
        if let Some(body) = &endpoint.body {
            step[&body.name] = self.body(body)?;
        }
        Ok(Composed { step, values, things, subject: self.subject, fresh: self.fresh() })
    }

    fn slot(&mut self, slot: usize) -> Result<(Value, Option<usize>), Lack> {
        let endpoint = self.endpoint();
        let (field, is_last) = (&endpoint.slots[slot], slot + 1 == endpoint.slots.len());
        let unknown = || Lack::Value(format!("nothing gives a value for `{}`", field.name));
        if let Some(thing) = self.subject.filter(|_| is_last) {
            return Ok((self.key(thing, &field.name, field.is_number()).ok_or_else(unknown)?, Some(thing)));
        } else if let Some(hint) = self.hints.own(endpoint).get(&field.name) {
            return Ok((self.resolved(hint)?, None));
        } else if let Some(choice) = field.schema["enum"].get(0) {
            return Ok((choice.clone(), None));
        }
        for source in
            self.catalog.sources[self.at][slot].iter().skip(if is_last { self.guess.route } else { 0 })
        {
            let Source::Reply(origin) = source else { return Ok((self.fresh().into(), None)) };
            if let Some(thing) = self.thing(*origin)?
                && let Some(key) = self.key(thing, &field.name, field.is_number())
            {
                return Ok((key, Some(thing)));
            }
        }
        match self.hints.value(endpoint, &field.name) {
            Some(hint) => Ok((self.resolved(&hint)?, None)),
            None => Ok((
                samples::stated(field).into_iter().find(|_| endpoint.is_read()).ok_or_else(unknown)?,
                None,
            )),
        }
    }

    fn thing(&self, origin: usize) -> Result<Option<usize>, Lack> {
        match self.scene.things_from(origin).find(|thing| Some(*thing) != self.sender) {
            None if !self.barren.contains(&origin) => Err(Lack::Reply(origin)),
            found => Ok(found),
        }
    }

    fn key(&mut self, thing: usize, name: &str, number: bool) -> Option<Value> {
        let it = &self.scene.things[thing];
        if let Some(address) = it.address.clone().filter(|address| !number || address.is_number()) {
            return Some(address);
        }
        let leaf = it.key(name, number, &self.scene.tag)?;
        Some(self.scene.mention(thing, leaf))
    }

    /// A thing of `kind`, as a field called `name` would mean it.
    fn other(&mut self, kind: &str, name: &str, number: bool) -> Result<Option<Value>, Lack> {
        let mut makers = self.catalog.makers_of(kind, self.endpoint());
        makers.retain(|maker| self.catalog.endpoints[*maker].path != self.endpoint().path);
        for maker in makers.into_iter().take(2) {
            if let Some(thing) = self.thing(maker)? {
                return Ok(self.key(thing, name, number));
            }
        }
        Ok(None)
    }

    /// A hint, with a thing in place of each `${new:…}`.
    fn resolved(&mut self, hint: &Value) -> Result<Value, Lack> {
        match hint {
            Value::Array(items) => items.iter().map(|item| self.resolved(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, it)| Ok((key.clone(), self.resolved(it)?))).collect(),
            _ => match hint.as_str().and_then(reference) {
                Some((kind, field)) => self
                    .other(kind, field.unwrap_or(kind), false)?
                    .ok_or_else(|| Lack::Value(format!("no {kind} could be made for the hint {hint}"))),
                None => Ok(hint.clone()),
            },
        }
    }

    fn body(&mut self, body: &Field) -> Result<Value, Lack> {
        let mut value = match samples::stated(body).into_iter().next() {
            Some(example) if self.guess.breadth == 0 && self.guess.picks.is_empty() => example,
            _ if body.schema["type"].is_null() && body.name != "body" => self.object(body)?,
            _ => self.value(body)?,
        };
        let endpoint = self.endpoint();
        for (name, hint) in self.hints.own(endpoint) {
            if value.is_object()
                && !endpoint.slots.iter().chain(&endpoint.query).any(|field| field.name == name)
            {
                value[name] = self.resolved(&hint)?;
            }
        }
        Ok(value)
    }

    fn object(&mut self, object: &Field) -> Result<Value, Lack> {
        let (endpoint, mut map) = (self.endpoint(), Map::new());
        let fields = Field::all_of(&object.schema);
        let is_making = endpoint.method == "post";
        let first = |test: &dyn Fn(&Field) -> bool| {
            fields.iter().filter(|it| test(it)).map(|it| &it.name).min_by_key(|name| name.len())
        };
        let prose = first(&is_prose).filter(|_| endpoint.method != "delete");
        let is_named = fields.iter().any(|field| field.required && is_naming(&field.name));
        let naming = first(&|field| is_naming(&field.name) && field.sort() == "string")
            .filter(|_| if is_making { !is_named && !endpoint.is_item() } else { prose.is_none() });
        for field in &fields {
            let is_useful = [prose, naming].contains(&Some(&field.name))
                || is_making && (field.name == "password" || is_demand(field))
                || field.is_file()
                || fields.len() == 1;
            let is_plain = field.sort() == "string" && !is_id(&field.name);
            let is_wanted = field.required
                || is_useful
                || self.guess.picks.contains_key(&field.name)
                || self.hints.value(endpoint, &field.name).is_some()
                || self.guess.breadth >= if is_plain { 1 } else { 2 };
            if is_wanted {
                map.insert(field.name.clone(), self.value(field)?);
            }
        }
        Ok(map.into())
    }

    fn value(&mut self, field: &Field) -> Result<Value, Lack> {
        let endpoint = self.endpoint();
        if let Some(hint) = self.hints.value(endpoint, &field.name) {
            return self.resolved(&hint);
        } else if let Some(sent) = self.sent_before(&field.name).filter(|_| endpoint.method == "delete") {
            return Ok(sent);
        }
        match field.sort() {
            "object" => return self.object(field),
            "array" => {
                let schema = &field.schema["items"];
                let schema = if schema["type"].is_null() && schema["properties"].is_null() {
                    &json!({})
                } else {
                    schema
                };
                return match samples::stated(field).into_iter().find(Value::is_array) {
                    Some(example) => Ok(example),
                    None => Ok(json!([self.value(&Field { schema: schema.clone(), ..field.clone() })?])),
                };
            }
            _ => {}
        }
        let pick = self.guess.picks.get(&field.name).copied().unwrap_or(0);
        let mut values = samples::scalars(field, &self.fresh(), self.revision());
        let is_free = field.sort() != "boolean"
            && field.schema["enum"].is_null()
            && !is_prose(field)
            && !field.is_file()
            && !samples::is_email(field);
        // A change that must repeat a field of its thing, such as a revision, takes it from there.
        if let Some(thing) = self.subject.filter(|_| is_free && endpoint.is_item() && !is_naming(&field.name))
            && let Some(leaf) = self.scene.things[thing].field(&field.name, field.is_number())
            && pick == 0
            && field.required
        {
            return Ok(self.scene.mention(thing, leaf));
        }
        if let Some(kind) =
            kind_of(&field.name).filter(|_| is_free && pick == usize::from(is_naming(&field.name)))
            && (kind != endpoint.noun() || is_plural(&field.name))
            && let Some(other) = self.other(&kind, &field.name, field.is_number())?
        {
            return Ok(other);
        }
        values.truncate(pick + 1);
        Ok(values.pop().unwrap_or_default())
    }

    /// What an earlier write to the same path sent under `name`, for a removal to repeat.
    fn sent_before(&self, name: &str) -> Option<Value> {
        let earlier = self.scene.lines.iter().filter(|line| is_success(&line.seen));
        let mut same =
            earlier.filter(|line| self.catalog.endpoints[line.endpoint].path == self.endpoint().path);
        same.find(|line| line.step.get("post").is_some())?.step["json"].get(name).cloned()
    }
}
