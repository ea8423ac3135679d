//! Publishing to a queue, and watching what others publish to it, on RabbitMQ and on Redis.

#[cfg(feature = "amqp")]
mod amqp;
#[cfg(feature = "amqp")]
mod amqp_values;
#[cfg(feature = "redis")]
mod monitor;
#[cfg(feature = "redis")]
mod redis;
mod watch;

use std::time::Duration;

use serde_json::{Map, Value};
use url::Url;
pub use watch::{MAX_MESSAGES, Watch};

use crate::WireError;

/// How long a broker may take over a connection or a publication.
const ANSWERING: Duration = Duration::from_secs(10);
/// How long a client's tasks get to close a connection that was dropped.
const CLOSING: Duration = Duration::from_secs(1);

/// One place on a broker to which messages go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Queue {
    /// The broker's address.
    pub url: Url,
    /// The name of the queue, or on Redis of the key or the channel.
    pub name: String,
    /// On RabbitMQ, the exchange that is used in place of the queue.
    pub exchange: Option<String>,
    /// The key by which that exchange is watched.
    pub binding_key: Option<String>,
    /// On Redis, whether `name` is a `list`, a `stream` or a `channel`, if that is not to be found out.
    pub kind: Option<String>,
    /// The most bytes of the messages that a watch holds at once.
    pub max_size: usize,
}

/// One message.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Message {
    /// How it was addressed: its `exchange` and `routing_key`, or the Redis `command`.
    pub address: Map<String, Value>,
    /// Its headers.
    pub headers: Map<String, Value>,
    /// Its properties, under AMQP's names, such as `content_type`.
    pub properties: Map<String, Value>,
    /// Its body. The fields of a Redis stream's entry are one JSON object.
    pub body: Vec<u8>,
}

impl Queue {
    /// The queue `name` on the broker at `url`.
    pub fn new(url: Url, name: &str, max_size: usize) -> Queue {
        Queue { url, name: name.to_owned(), exchange: None, binding_key: None, kind: None, max_size }
    }

    /// The broker's address without its credentials.
    pub fn broker(&self) -> String {
        format!("{}://{}", self.url.scheme(), &self.url[url::Position::BeforeHost..url::Position::AfterPath])
    }

    /// Why its URL cannot be used.
    fn unsupported(&self) -> WireError {
        match self.url.scheme() {
            #[cfg(not(feature = "amqp"))]
            "amqp" => WireError::not_built("amqp"),
            #[cfg(not(feature = "redis"))]
            "redis" | "redis+unix" => WireError::not_built("redis"),
            other => WireError::Invalid(format!(
                "a URL starts with `amqp://`, `redis://` or `redis+unix://`, not `{other}:`"
            )),
        }
    }

    /// Succeeds if the broker answers.
    pub async fn ping(&self) -> Result<(), WireError> {
        let queue = self.clone();
        on_its_own_thread(async move || match queue.url.scheme() {
            #[cfg(feature = "amqp")]
            "amqp" => amqp::ping(&queue).await,
            #[cfg(feature = "redis")]
            "redis" | "redis+unix" => redis::connect(&queue).await.map(drop),
            _ => Err(queue.unsupported()),
        })
        .await
    }

    /// Publishes `message`. It is [`Missing`](WireError::Missing), and nothing is sent, if nothing could take it yet.
    /// A `watch` of this queue leaves the message out.
    #[cfg_attr(not(any(feature = "amqp", feature = "redis")), allow(unused_variables))]
    pub async fn publish(&self, message: &Message, watch: Option<&Watch>) -> Result<(), WireError> {
        let (queue, message, inbox) = (self.clone(), message.clone(), watch.map(Watch::inbox));
        on_its_own_thread(async move || match queue.url.scheme() {
            #[cfg(feature = "amqp")]
            "amqp" => amqp::publish(&queue, &message, inbox.as_ref()).await,
            #[cfg(feature = "redis")]
            "redis" | "redis+unix" => redis::publish(&queue, &message, inbox.as_ref()).await,
            _ => Err(queue.unsupported()),
        })
        .await
    }

    /// Begins to watch it. Every message that is published after this has returned is seen.
    #[cfg_attr(not(any(feature = "amqp", feature = "redis")), allow(unused_variables))]
    pub async fn watch(&self) -> Result<Watch, WireError> {
        let queue = self.clone();
        Watch::start(self.max_size, async move |inbox| match queue.url.scheme() {
            #[cfg(feature = "amqp")]
            "amqp" => amqp::watch(&queue, &inbox).await,
            #[cfg(feature = "redis")]
            "redis" | "redis+unix" => redis::watch(&queue, &inbox).await,
            _ => Err(queue.unsupported()),
        })
        .await
    }
}

fn silent() -> WireError {
    WireError::Unreachable(format!("no answer within the limit of {ANSWERING:?}"))
}

/// Runs `work` with a runtime of its own, whose end takes the tasks of a broker's client with it.
fn spawn(work: impl AsyncFnOnce() + Send + 'static) -> Result<(), WireError> {
    let failed = |error: std::io::Error| WireError::Unsupported(format!("cannot start a thread: {error}"));
    let run = move || {
        tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
            runtime.block_on(async {
                work().await;
                tokio::time::sleep(CLOSING).await;
            })
        })
    };
    std::thread::Builder::new().spawn(run).map(drop).map_err(failed)
}

async fn on_its_own_thread(
    work: impl AsyncFnOnce() -> Result<(), WireError> + Send + 'static,
) -> Result<(), WireError> {
    let (done, result) = tokio::sync::oneshot::channel();
    spawn(async move || drop(done.send(tokio::time::timeout(ANSWERING, work()).await)))?;
    result.await.ok().and_then(Result::ok).unwrap_or_else(|| Err(silent()))
}
