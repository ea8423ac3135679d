//! Taking symbols' values from what a step got back.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use yardstick_golden::{JsonPath, Path, Segment};
use yardstick_probes::{Asked, Jar, Page, Reader, Response};
use yardstick_suite::{Bind, Source, Text};
use yardstick_vocabulary::Vocabulary;

use crate::Failure;
use crate::context::Context;
use crate::fill::{Values, plain};

/// What a step got back.
#[derive(Clone, Debug)]
pub(crate) struct Reply {
    /// What is frozen. Binds and rules look at its `body`.
    pub observation: Value,
    /// The response, if it came by HTTP.
    pub response: Option<Response>,
    /// The request that the response answers.
    pub asked: Option<Asked>,
    /// What a regular expression searches in place of the body: each message, or a command's output.
    pub texts: Option<Vec<String>>,
    /// Why the step fails although it has an observation, as when too few messages came.
    pub shortfall: Option<Failure>,
    /// How the response was read.
    pub reader: Reader,
}

impl Reply {
    pub fn of(observation: Value) -> Self {
        Reply {
            observation,
            response: None,
            asked: None,
            texts: None,
            shortfall: None,
            reader: Reader::default(),
        }
    }

    pub fn of_response(observation: Value, response: Response, asked: Asked) -> Self {
        Reply { response: Some(response), asked: Some(asked), ..Reply::of(observation) }
    }

    pub fn body(&self) -> &Value {
        &self.observation["body"]
    }

    /// The value at `place` in the body. HTML inside JSON is given as its text, and not as its model.
    fn as_sent(&self, place: &Path) -> Option<Value> {
        let value = place.get(self.body())?;
        let text = || {
            let json = yardstick_golden::value::parse_json(&self.response.as_ref()?.text()?).ok()?;
            place.get(&json).filter(|sent| sent.is_string()).cloned()
        };
        let is_model = value.get(yardstick_golden::value::PROSE_KEY).is_some();
        Some(is_model.then(text).flatten().unwrap_or_else(|| value.clone()))
    }

    /// The name of the CSRF field in the page's forms, if `name` is another framework's name for it.
    pub fn csrf_field_for(&self, name: &str, vocabulary: &Vocabulary) -> Option<String> {
        let forms = self.body()["forms"].as_array().filter(|_| vocabulary.is_csrf_field(name))?;
        let fields = forms.iter().filter_map(|form| form["fields"].as_object()).flat_map(Map::keys);
        let mut names: BTreeSet<_> = fields.filter(|own| vocabulary.is_csrf_field(own)).collect();
        names.pop_first().filter(|own| names.is_empty() && *own != name).cloned()
    }

    /// Makes the observation ready to be frozen or compared. Binds, `until` and `pages` must come first.
    pub fn settle(&mut self, context: &Context) {
        let exchange = self.asked.as_ref().zip(self.response.as_ref());
        context.reader.settle(&mut self.observation, exchange, context.instance.secrets.vocabulary());
    }

    /// Its status and the start of its body.
    pub fn summary(&self) -> String {
        let body = self.body().get(yardstick_golden::value::PROSE_KEY).unwrap_or(self.body()).to_string();
        let body = yardstick_golden::shortened(body, 200);
        match &self.response {
            Some(response) if response.body.is_empty() && self.texts.is_none() => {
                format!("status {}", response.status)
            }
            Some(response) => format!("status {} with {body}", response.status),
            None => body,
        }
    }
}

pub(crate) fn query(path: &Text, values: &Values) -> Result<JsonPath, Failure> {
    JsonPath::parse(&values.text(path)?)
        .map_err(|message| Failure::target(format!("values that fit into {}", path.source), message))
}

/// Whether a value is something to bind or to wait for: apps say "no" with `null` and `false`.
pub(crate) fn is_something(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}

/// Every value that `bind` selects, each with its place in the observation where it has one.
pub(crate) fn select(
    bind: &Bind,
    reply: &Reply,
    jar: &Jar,
    values: &Values,
) -> Result<Vec<(Value, Option<Path>)>, Failure> {
    let response = reply.response.as_ref();
    let unplaced = |text: Option<String>| text.map(|text| (text.into(), None)).into_iter().collect();
    let found: Vec<(Value, Option<Path>)> = match &bind.source {
        Source::Path(path) | Source::Key(path) => {
            let found = |place: Path| {
                let value = match (&bind.source, place.0.last()) {
                    (Source::Key(_), Some(Segment::Key(key))) => return Some((key.as_str().into(), None)),
                    (Source::Key(_), _) => return None,
                    _ => reply.as_sent(&place)?,
                };
                Some((value, Some(Path([Path::of("body").0, place.0].concat()))))
            };
            query(path, values)?.locate(reply.body()).into_iter().filter_map(found).collect()
        }
        Source::Header(name) => {
            let own = response.and_then(|response| response.headers(name).next()).map(str::to_owned);
            let followed = response.and_then(|response| response.redirects.last());
            match (own, followed) {
                (None, Some((_, url))) if name == "location" => unplaced(Some(url.to_string())),
                (own, _) => unplaced(own),
            }
        }
        Source::Cookie(name) => unplaced(jar.get(name).map(str::to_owned)),
        Source::Field(name) => {
            unplaced(response.and_then(Page::read).and_then(|page| page.field(name).map(str::to_owned)))
        }
        Source::Body if let Some(texts) = &reply.texts => {
            texts.iter().map(|text| (text.as_str().into(), None)).collect()
        }
        Source::Body => unplaced(
            response.map_or_else(|| Some(plain(reply.body())), |response| response.text().map(String::from)),
        ),
    };
    let Some(regex) = &bind.regex else { return Ok(found) };
    let narrowed = |(value, _): (Value, _)| {
        let text = plain(&value);
        let groups = regex.captures(&text)?;
        Some((groups.get(1).or(groups.get(0))?.as_str().into(), None))
    };
    Ok(found.into_iter().filter_map(narrowed).collect())
}

/// The one value that `bind` selects.
pub(crate) fn select_one(
    bind: &Bind,
    reply: &Reply,
    jar: &Jar,
    values: &Values,
) -> Result<(Value, Option<Path>), Failure> {
    let mut found = select(bind, reply, jar, values)?;
    found.dedup_by(|a, b| a.0 == b.0);
    let regex = bind.regex.as_ref().map(|regex| format!(", matching {regex}")).unwrap_or_default();
    let actual = match found.as_slice() {
        [(value, _)] if is_something(value) => return Ok(found.remove(0)),
        [] => format!("nothing there, in {}", reply.summary()),
        [(value, _)] => format!("{value} there, in {}", reply.summary()),
        several => format!("{} different values; narrow it with an index or a filter", several.len()),
    };
    Err(Failure::target(format!("a value for {} at {}{regex}", bind.symbol, bind.source), actual))
}
