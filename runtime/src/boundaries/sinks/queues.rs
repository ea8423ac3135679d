//! The queues of one instance: watching them, publishing to them, and reading their messages.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use base64::Engine;
use serde_json::{Map, Value, json};
use yardstick_probes::{Keys, Media, Opened, ProbeError};
use yardstick_suite::{Actor, Body, Data, Publication, Step, Suite};
use yardstick_wires::WireError;
use yardstick_wires::queues::{Message, Queue, Watch};

use crate::binding::Reply;
use crate::boundaries::http::Builder;
use crate::boundaries::listening::wait_of;
use crate::context::Context;
use crate::{Failure, Instance, StepRun, TargetError};

/// How long is waited before a broker is asked again.
const RETRY: Duration = Duration::from_millis(100);
/// Headers of tracing.
const IGNORED: [&str; 4] = ["baggage", "sentry-trace", "traceparent", "tracestate"];

/// The queues that the suite's steps name. Those that some step reads are watched.
#[derive(Debug, Default)]
pub(crate) struct Queues(BTreeMap<String, (Queue, Option<Watch>)>);

fn outage(name: &str, queue: &Queue, error: &WireError) -> String {
    format!("the queue `{name}` at {} cannot be used: {error}", queue.broker())
}

impl Queues {
    /// Reaches the brokers of `instance`, and waits for them as long as `wait`. No selection of tests changes which.
    pub async fn start(
        suite: &Suite,
        instance: &mut Instance,
        wait: Duration,
    ) -> Result<Queues, TargetError> {
        let used: BTreeSet<_> = suite.every_step().filter_map(Step::queue).collect();
        let (mut all, began) = (Queues::default(), Instant::now());
        let settings = if used.is_empty() { BTreeMap::new() } else { suite.wiring().queues };
        for (name, settings) in settings.into_iter().filter(|(name, _)| used.contains(name.as_str())) {
            let usage = |problem| TargetError::Usage(format!("the queue `{name}` has no address: {problem}"));
            let url = instance.setting(&settings.url).map_err(usage)?;
            instance.secrets.add_found_in("", &url);
            let url = url.parse().map_err(|error| usage(format!("its `url` cannot be read ({error})")))?;
            let own_name =
                settings.name.as_ref().map(|text| instance.setting(text)).transpose().map_err(usage)?;
            let mut queue = Queue::new(url, own_name.as_ref().unwrap_or(&name), suite.config.target.max_body);
            (queue.exchange, queue.binding_key, queue.kind) =
                (settings.exchange, settings.binding_key, settings.kind);

            let is_read = suite.every_step().filter_map(Step::queued).any(|read| read.queue == name);
            let watch = loop {
                match if is_read { queue.watch().await.map(Some) } else { queue.ping().await.map(|()| None) }
                {
                    Ok(watch) => break watch,
                    Err(WireError::Unreachable(_) | WireError::Missing(_))
                        if began.elapsed() < wait && !instance.has_failed() =>
                    {
                        tokio::time::sleep(RETRY).await;
                    }
                    Err(error @ WireError::Invalid(_)) => {
                        return Err(TargetError::Usage(outage(&name, &queue, &error)));
                    }
                    Err(error) => return Err(TargetError::Unreachable(outage(&name, &queue, &error))),
                }
            };
            all.0.insert(name, (queue, watch));
        }
        Ok(all)
    }

    pub fn watched(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, (_, watch))| watch.is_some()).map(|(name, _)| name.as_str())
    }

    pub fn watch(&self, name: &str) -> Option<&Watch> {
        self.0.get(name)?.1.as_ref()
    }

    /// Fails if a watch has ended, since nothing is known then of what the app publishes.
    pub fn check_watches(&self) -> Result<(), Failure> {
        let ended = self
            .0
            .iter()
            .find_map(|(name, (queue, watch))| Some(outage(name, queue, &watch.as_ref()?.failure()?)));
        ended.map_or(Ok(()), |outage| Err(Failure::Unavailable(outage)))
    }

    /// Fails if the broker of the queue `name` does not answer.
    pub async fn check_broker(&self, name: &str) -> Result<(), Failure> {
        let (queue, _) = self.get(name)?;
        queue.ping().await.map_err(|error| Failure::Unavailable(outage(name, queue, &error)))
    }

    fn get(&self, name: &str) -> Result<&(Queue, Option<Watch>), Failure> {
        self.0
            .get(name)
            .ok_or_else(|| Failure::Invalid(format!("no step of the suite uses the queue `{name}`")))
    }
}

/// Publishes the message of `step`, once there is something to take it.
pub(crate) async fn publish(
    context: &Context<'_>,
    (step, publication): (&Step, &Publication),
    actor: &Actor,
    run: &StepRun,
) -> Result<Reply, Failure> {
    let (name, values) = (&publication.queue, context.values(actor));
    let (queue, watch) = context.instance.sinks.queues.get(name)?;
    let map = |data: &Option<Data>| -> Result<Map<_, _>, Failure> {
        let filled = data.as_ref().map(|data| values.data(data)).transpose()?;
        Ok(filled.and_then(|value| value.as_object().cloned()).unwrap_or_default())
    };
    let mut message = Message::default();
    (message.headers, message.properties) = (map(&publication.headers)?, map(&publication.properties)?);
    if let Some(key) = &publication.routing_key {
        if queue.exchange.is_none() {
            return Err(Failure::Invalid(format!(
                "`routing_key` needs an `exchange` under `[queues.{name}]`"
            )));
        }
        message.address.insert("routing_key".to_owned(), values.text(key)?.into());
    }
    if queue.url.scheme() != "amqp" && !(message.headers.is_empty() && message.properties.is_empty()) {
        return Err(Failure::Invalid("a message on Redis has no `headers` or `properties`".into()));
    }
    let (body, media_type) =
        Builder::without_page(context, &values).content(&publication.body)?.unwrap_or_default();
    message.body = body;
    message.properties.entry("content_type").or_insert(Media::parse(&media_type).essence.into());
    if !matches!(publication.body, Body::File(_)) {
        message.properties.entry("content_encoding").or_insert("utf-8".into());
    }

    let (began, limit) = (Instant::now(), wait_of(context, step, run));
    loop {
        return match queue.publish(&message, watch.as_ref()).await {
            Ok(()) => Ok(Reply::of(json!({}))),
            Err(WireError::Missing(_)) if began.elapsed() < limit => {
                tokio::time::sleep(RETRY).await;
                continue;
            }
            Err(WireError::Missing(what)) => {
                Err(Failure::target(format!("the app to listen within {limit:?}"), what))
            }
            Err(WireError::Invalid(problem)) => Err(Failure::Invalid(problem)),
            Err(error) => Err(Failure::Unavailable(outage(name, queue, &error))),
        };
    }
}

/// `message` without the JSON envelope in which AMQP's clients carry theirs over Redis, if it has one.
pub(super) fn unwrapped(mut message: Message) -> Message {
    let envelope: Value = serde_json::from_slice(&message.body).unwrap_or_default();
    let body = envelope["body"]
        .as_str()
        .and_then(|body| base64::engine::general_purpose::STANDARD.decode(body).ok());
    let (Some(body), Some(properties)) = (body, envelope["properties"].as_object()) else { return message };
    if !message.address.contains_key("command") || envelope["properties"]["body_encoding"] != "base64" {
        return message;
    }
    (message.body, message.properties) = (body, properties.clone());
    message.headers = envelope["headers"].as_object().cloned().unwrap_or_default();
    message.address.extend(envelope["properties"]["delivery_info"].as_object().cloned().unwrap_or_default());
    message
        .properties
        .retain(|name, _| !["body_encoding", "delivery_info", "delivery_tag"].contains(&name.as_str()));
    for name in ["content-type", "content-encoding"] {
        message.properties.extend(envelope.get(name).map(|value| (name.replace('-', "_"), value.clone())));
    }
    message
}

/// What kind of message this is, as far as its address and its headers say.
pub(super) fn topic(message: &Message) -> String {
    let says =
        [message.address.get("routing_key"), message.properties.get("type"), message.headers.get("task")];
    says.into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

/// Decodes a message. Its body is read as a response's is.
pub(super) fn read(context: &Context, message: &Message, keys: Keys) -> Result<Opened, ProbeError> {
    let (mut headers, mut properties) = (message.headers.clone(), message.properties.clone());
    // An `origin` such as `worker@host` names the process that sent it.
    let is_sender =
        |name: &str, value: &Value| name == "origin" && value.as_str().is_some_and(|it| it.contains('@'));
    headers.retain(|name, value| !IGNORED.contains(&name.as_str()) && !is_sender(name, value));
    headers.sort_keys();
    for (name, value) in &mut headers {
        // Inference seals a bare secret, and would take one behind a scheme such as `Bearer` for a sentence.
        let is_credential = |text: &&str| {
            name.eq_ignore_ascii_case("cookie") || ((keys.is_secret)(name) && text.contains(' '))
        };
        if let Some(text) = value.as_str().filter(is_credential) {
            *value = keys.hidden_header(text).into();
        }
    }
    properties.sort_keys();
    let media = Media::parse(properties.get("content_type").and_then(Value::as_str).unwrap_or(""));
    let mut tree = message.address.clone();
    tree.insert("headers".to_owned(), headers.into());
    tree.insert("properties".to_owned(), properties.into());
    tree.extend(context.reader.body(&media, &message.body, &context.instance.base_url)?);
    Ok(Opened { tree: tree.into(), text: media.decode(&message.body).unwrap_or_default().into_owned() })
}
