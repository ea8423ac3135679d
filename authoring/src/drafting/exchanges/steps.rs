//! Writing each request of a journey as a step.

use std::collections::HashMap;

use serde_json::{Value, json};
use yardstick_inventory::is_one_graphql_operation;
use yardstick_probes::{FormField, Media};
use yardstick_suite::spec::{
    BodySpec, CallSpec, JsonTemplate, Pairs, PartSpec, RequestSpec, StepSpec, Template, UploadSpec,
};

use super::draft::Draft;
use super::headers::{Fate, fate};
use super::identities::scheme_and_token;
use super::noise::is_cache_buster;
use super::nouns::is_user;
use super::payload::Payload;
use super::provenance::{Carrier, Provenance};
use super::redactor::Redactor;
use super::replies::{Reply, subject};
use super::submission::{masked_fields, recognise};
use super::traffic::{ActorExchange, Exchange, Turn};
use super::values::{App, StepWriter};

/// The most bytes of an upload that a step holds itself. A longer one goes into a file of its own.
const LONGEST_INLINE: usize = 2000;

/// A step for each exchange. None says who it acts as.
pub(super) fn write(
    app: &App,
    exchanges: &[ActorExchange],
    redactor: &mut Redactor,
    draft: &mut Draft,
) -> Vec<StepSpec> {
    let provenance = Provenance::new(app.vocabulary, exchanges, app.seeded);
    let mut writer = StepWriter { app, redactor, draft, provenance, owner: "", unexplained: vec![] };
    let (mut steps, mut open_pages) = (Vec::new(), HashMap::new());
    for (index, ActorExchange { exchange, actor: sender }) in exchanges.iter().enumerate() {
        let request = writer.request(exchange, open_pages.get(sender).copied());
        let mut step = match &exchange.turn {
            Some(turn) => stream_step(request, turn),
            None => request.into(),
        };
        step.name.clone_from(&exchange.name);
        for (symbol, source) in &exchange.binds {
            step.bind(symbol, source.clone());
        }
        let reply = Reply::of(app.vocabulary, exchange);
        if reply.page.is_some() {
            open_pages.insert(sender, index);
        }
        writer.provenance.replies.push(reply);
        steps.push(step);
    }
    for binding in writer.provenance.bindings {
        steps[binding.step].bind(binding.symbol, binding.source);
    }
    if !writer.unexplained.is_empty() {
        let shown = writer.unexplained.iter().take(8).cloned().collect::<Vec<_>>().join(", ");
        let note = "no saved response gave these ids, so they stay as they are; bind any that a fresh instance changes";
        writer.draft.notes.push(format!("{note}: {shown}"));
    }
    steps
}

/// The step that takes `turn` on the stream that `request` opens. On a WebSocket, the request's body is what is sent.
fn stream_step(mut request: RequestSpec, turn: &Turn) -> StepSpec {
    (request.events, request.close) = (Some(turn.received.len()), turn.is_last);
    let step = StepSpec::from(request);
    let (true, Value::Object(keys)) = (turn.is_socket, step.to_value()) else { return step };
    let renamed = keys.into_iter().filter_map(|(key, value)| match key.as_str() {
        "get" => Some(("websocket".to_owned(), value)),
        "body" if value.is_object() => Some(("send_file".to_owned(), value["file"].clone())),
        "body" | "json" => Some(("send".to_owned(), value)),
        "events" => Some(("receive".to_owned(), value)),
        "follow" => None,
        _ => Some((key, value)),
    });
    StepSpec::from_value(&Value::Object(renamed.collect())).unwrap_or(step)
}

fn has_only(call: &Value, keys: &[&str]) -> bool {
    call.as_object().is_some_and(|map| map.keys().all(|key| keys.contains(&key.as_str())))
}

impl<'s> StepWriter<'s> {
    /// `open_page` is the index of the last reply that showed the sender a page.
    fn request(&mut self, exchange: &'s Exchange, open_page: Option<usize>) -> RequestSpec {
        self.owner = subject(exchange);
        self.keep_named_secrets(&exchange.payload);
        let submission = match open_page {
            Some(page) if exchange.method == "POST" => self.submission(exchange, page),
            _ => None,
        };
        let mut request = submission.map_or_else(|| self.direct_request(exchange), RequestSpec::new);
        request.headers = self.headers(exchange);
        request.follow = exchange.follow;
        if exchange.lacks_body {
            let (method, path) = (&exchange.method, self.path(&exchange.url));
            self.draft
                .notes
                .push(format!("the traffic lacks the body of {method} {path}: give that step one"));
        }
        request
    }

    /// Tells the redactor of each secret whose name stands beside it, as in `{name: smtp_password, value: …}`.
    fn keep_named_secrets(&mut self, payload: &Payload) {
        let tree = match payload {
            Payload::Json(value) => value.clone(),
            // `rows[0][name]` and `rows[0][value]` are one row.
            _ => payload.fields().into_iter().fold(json!({}), |mut rows, (name, value)| {
                let (row, key) = name.trim_end_matches(']').rsplit_once(['[', '.']).unwrap_or(("", &name));
                rows[row][key] = value.into();
                rows
            }),
        };
        for (key, secret) in self.redactor.finder.find_in("", &tree) {
            let is_issued = self.provenance.replies.iter().any(|reply| reply.shows(&secret));
            if key.to_lowercase().ends_with("value") && !is_issued {
                self.redactor.keep(&secret, "setting", "the secret that was sent as a setting's value");
            }
        }
    }

    /// The `submit` that sends what `exchange` sent, if a form of the page does. In any case, what was sent
    /// in the page's masked fields is a password from now on.
    fn submission(&mut self, exchange: &Exchange, page: usize) -> Option<CallSpec> {
        let page = &self.provenance.replies[page];
        let (masked, fields) = (masked_fields(page), exchange.fields());
        let user =
            fields.iter().find(|(name, _)| is_user(self.app.vocabulary, name)).map(|(_, user)| user.as_str());
        for (_, password) in fields.iter().filter(|(name, _)| masked.contains(name)) {
            self.redactor.keep_password(password, user);
        }
        let submission = recognise(exchange, page)?;
        let form = match submission.button {
            Some(text) => Template::literal(&text),
            None => Template::source(self.path(&exchange.url)),
        };
        Some(CallSpec::Submit { form, fields: self.parts(submission.changed) })
    }

    fn headers(&mut self, exchange: &Exchange) -> Pairs {
        let mut headers = Pairs::default();
        for (name, value) in
            exchange.headers.iter().filter(|(name, value)| fate(exchange, name, value) == Fate::Kept)
        {
            let value = match name.as_str() {
                "content-type" if implies_type(&exchange.payload, value) => continue,
                "content-type" => Template::literal(value),
                _ if self.app.vocabulary.is_token_or_key(name) => {
                    let (scheme, token) = scheme_and_token(value);
                    Template::source(format!("{scheme}{}", self.text(name, token, Carrier::Field)))
                }
                _ => Template::source(self.text(name, value, Carrier::Field)),
            };
            headers.push(Template::source(name), value);
        }
        headers
    }

    /// A request that goes through no form.
    fn direct_request(&mut self, exchange: &Exchange) -> RequestSpec {
        let (mut path, mut query) = (self.path(&exchange.url), Pairs::default());
        match exchange.url.query() {
            // `?raw` is not `?raw=`.
            Some(whole) if !whole.is_empty() && !whole.contains('=') => {
                path += &format!("?{}", self.text("", whole, Carrier::Field));
            }
            _ => {
                for (name, value) in
                    exchange.url.query_pairs().filter(|(name, value)| !is_cache_buster(name, value))
                {
                    let value = self.field(&name, &value);
                    query.push(self.redactor.template(&name), value);
                }
            }
        }
        let call = match &exchange.payload {
            Payload::Json(body) if exchange.method == "POST" => {
                self.rpc(body, &path).or_else(|| self.graphql(body, &path))
            }
            _ => None,
        };
        let mut request = RequestSpec::new(call.unwrap_or_else(|| CallSpec::Http {
            method: exchange.method.parse().expect("any other method is dropped as noise"),
            path: Template::source(path),
            body: self.body(&exchange.payload),
        }));
        request.query = query;
        request
    }

    fn body(&mut self, payload: &Payload) -> Option<BodySpec> {
        Some(match payload {
            Payload::None => return None,
            Payload::Json(value) => BodySpec::Json(JsonTemplate::source(self.json("", value))),
            Payload::Form(fields) => {
                BodySpec::Form(fields.iter().map(|field| self.plain_field(field)).collect())
            }
            Payload::Multipart(fields) => BodySpec::Multipart(self.parts(fields)),
            Payload::Text(text) => BodySpec::Text(Template::source(self.inside(text))),
            Payload::Bytes(bytes) => BodySpec::File(self.draft.keep_file("body.bin", bytes)),
        })
    }

    /// The JSON-RPC 2.0 call that `body` is, if it is one.
    fn rpc(&mut self, body: &Value, path: &str) -> Option<CallSpec> {
        let is_call = body["jsonrpc"] == "2.0" && body.get("id").is_some();
        if !is_call || !has_only(body, &["jsonrpc", "id", "method", "params"]) {
            return None;
        }
        let is_usual_path = self.app.suite.config.target.rpc_path.as_deref() == Some(path);
        Some(CallSpec::Rpc {
            method: self.redactor.template(body["method"].as_str()?),
            params: self.arguments(&body["params"]),
            path: (!is_usual_path).then(|| Template::source(path)),
        })
    }

    /// The GraphQL operation that `body` is, if it is one.
    fn graphql(&mut self, body: &Value, path: &str) -> Option<CallSpec> {
        let query = body["query"].as_str()?;
        if !has_only(body, &["query", "variables", "operationName"]) || !is_one_graphql_operation(query) {
            return None;
        }
        if body["operationName"].is_string() {
            let note = "a `graphql` step sends no `operationName`, which a document with one operation does not need";
            self.draft.notes.push(note.to_owned());
        }
        let is_usual_path = self.app.suite.config.target.graphql_path == path;
        Some(CallSpec::Graphql {
            query: Template::source(self.inside(query.trim())),
            variables: self.arguments(&body["variables"]),
            path: (!is_usual_path).then(|| Template::source(path)),
        })
    }

    /// The parameters of a call or the variables of an operation, unless there are none.
    fn arguments(&mut self, arguments: &Value) -> Option<JsonTemplate> {
        Some(JsonTemplate::source(match arguments {
            Value::Null => return None,
            Value::Object(map) if map.is_empty() => return None,
            Value::Array(items) => self.positional(items),
            other => self.json("", other),
        }))
    }

    fn plain_field(&mut self, field: &FormField) -> (Template, Template) {
        let value = self.field(&field.name, &String::from_utf8_lossy(&field.value));
        (self.redactor.template(&field.name), value)
    }

    /// The fields of a form that may carry files. A file field in which nothing was chosen is left out.
    fn parts<'f>(&mut self, fields: impl IntoIterator<Item = &'f FormField>) -> Pairs<PartSpec> {
        let mut parts = Pairs::default();
        for field in fields {
            match &field.file {
                None => {
                    let (name, value) = self.plain_field(field);
                    parts.push(name, PartSpec::Value(value));
                }
                Some((filename, _)) if filename.is_empty() => {}
                Some((filename, media_type)) => {
                    let upload = self.upload(filename, media_type, &field.value);
                    parts.push(self.redactor.template(&field.name), PartSpec::Upload(upload));
                }
            }
        }
        parts
    }

    fn upload(&mut self, filename: &str, media_type: &str, content: &[u8]) -> UploadSpec {
        if content.is_empty() {
            self.draft
                .notes
                .push(format!("the traffic lacks the content of {filename}: give that upload a `file`"));
        }
        let mut upload = UploadSpec::default();
        match str::from_utf8(content) {
            Ok(text) if text.len() <= LONGEST_INLINE => upload.content = Some(self.redactor.template(text)),
            _ => upload.file = Some(self.draft.keep_file(filename, content)),
        }
        upload.filename = Some(Template::literal(filename));
        upload.media_type = Some(media_type.to_owned());
        upload
    }
}

/// Whether a step with this body sends this `Content-Type` by itself.
fn implies_type(payload: &Payload, header: &str) -> bool {
    let essence = Media::parse(header).essence;
    match payload {
        Payload::Json(_) => essence == "application/json" || essence.is_empty(),
        Payload::Text(_) | Payload::Bytes(_) => essence.is_empty(),
        Payload::None | Payload::Form(_) | Payload::Multipart(_) => true,
    }
}
