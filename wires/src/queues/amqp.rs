//! Queues and exchanges on RabbitMQ.
//!
//! A consumer would compete with the app's own, so a watch never is one. It gets copies, from an exchange by a queue of
//! its own, or of what goes to a queue from the firehose. With the firehose off, it can still look at a queue that
//! nobody consumes, and put back what it saw.

use std::time::Duration;

use amqprs::BasicProperties;
use amqprs::channel::{
    BasicConsumeArguments, BasicGetArguments, BasicNackArguments, BasicPublishArguments, Channel,
    ConsumerMessage, ExchangeDeclareArguments, QueueBindArguments, QueueDeclareArguments,
};
use amqprs::connection::{Connection, OpenConnectionArguments};
use amqprs::error::Error;
use percent_encoding::percent_decode_str;
use tokio::sync::mpsc::UnboundedReceiver;

use super::amqp_values::{delivered, properties_of, short, traced};
use super::watch::Inbox;
use super::{Message, Queue};
use crate::WireError;

const FIREHOSE: &str = "amq.rabbitmq.trace";
/// How often a queue is looked at, where that is the only way to watch it.
const POLL: Duration = Duration::from_millis(20);

fn failed(error: Error) -> WireError {
    WireError::Broken(format!("RabbitMQ refused, or has closed the connection ({error})"))
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn virtual_host(queue: &Queue) -> String {
    match queue.url.path() {
        "" | "/" => "/".to_owned(),
        path => decoded(&path[1..]),
    }
}

async fn connect(queue: &Queue) -> Result<Connection, WireError> {
    let (url, virtual_host) = (&queue.url, virtual_host(queue));
    for name in [&queue.name, &virtual_host].into_iter().chain(&queue.exchange).chain(&queue.binding_key) {
        short("a name", name)?;
    }
    let user = if url.username().is_empty() { "guest".to_owned() } else { decoded(url.username()) };
    let (host, password) =
        (url.host_str().unwrap_or("localhost"), decoded(url.password().unwrap_or("guest")));
    let mut arguments = OpenConnectionArguments::new(host, url.port().unwrap_or(5672), &user, &password);
    Connection::open(arguments.virtual_host(&virtual_host)).await.map_err(|error| match error {
        Error::NetworkError(cause) if cause.contains("os error") => WireError::Unreachable(cause),
        _ => WireError::Unreachable(format!(
            "the broker refuses the user `{user}` on the virtual host `{virtual_host}`"
        )),
    })
}

pub(super) async fn ping(queue: &Queue) -> Result<(), WireError> {
    connect(queue).await?.close().await.map_err(failed)
}

/// How many messages and consumers the queue `name` has. `None` if there is no such queue, which closes `channel`.
async fn sizes(channel: &Channel, name: &str) -> Option<(u32, u32)> {
    let declared = channel.queue_declare(QueueDeclareArguments::new(name).passive(true).finish()).await;
    declared.ok().flatten().map(|(_, messages, consumers)| (messages, consumers))
}

async fn require_exchange(channel: &Channel, name: &str) -> Result<(), WireError> {
    let declared =
        channel.exchange_declare(ExchangeDeclareArguments::new(name, "direct").passive(true).finish()).await;
    declared.map_err(|_| WireError::Missing(format!("no exchange `{name}`")))
}

pub(super) async fn publish(
    queue: &Queue,
    message: &Message,
    inbox: Option<&Inbox>,
) -> Result<(), WireError> {
    let (properties, connection) = (properties_of(message)?, connect(queue).await?);
    let key = message.address.get("routing_key").and_then(|key| key.as_str()).unwrap_or(&queue.name);
    let published = async {
        let channel = connection.open_channel(None).await.map_err(failed)?;
        match &queue.exchange {
            Some(exchange) => require_exchange(&channel, exchange).await?,
            None if sizes(&channel, &queue.name).await.is_some() => {}
            None => return Err(WireError::Missing(format!("no queue `{}`", queue.name))),
        }
        let arguments = BasicPublishArguments::new(
            queue.exchange.as_deref().unwrap_or(""),
            short("the routing key", key)?,
        );
        inbox.inspect(|inbox| inbox.expect_own(&message.body));
        // The commit returns once the broker has taken the message.
        channel.tx_select().await.map_err(failed)?;
        channel.basic_publish(properties, message.body.clone(), arguments).await.map_err(failed)?;
        channel.tx_commit().await.map_err(failed)?;
        channel.close().await.map_err(failed)
    };
    let result = published.await;
    result.and(connection.close().await.map_err(failed))
}

/// Makes a queue that goes with the connection, binds it to `exchange`, and gives its name.
async fn tap(channel: &Channel, exchange: &str, key: &str) -> Result<String, WireError> {
    let declared =
        channel.queue_declare(QueueDeclareArguments::exclusive_server_named()).await.map_err(failed)?;
    let (name, ..) = declared.unwrap_or_default();
    channel.queue_bind(QueueBindArguments::new(&name, exchange, key)).await.map_err(failed)?;
    Ok(name)
}

async fn consume(channel: &Channel, name: &str) -> Result<UnboundedReceiver<ConsumerMessage>, WireError> {
    let arguments = BasicConsumeArguments::new(name, "").manual_ack(false).finish();
    Ok(channel.basic_consume_rx(arguments).await.map_err(failed)?.1)
}

fn message_of(delivery: ConsumerMessage) -> Message {
    let (exchange, key) = delivery.deliver.as_ref().map_or(("", ""), |it| (it.exchange(), it.routing_key()));
    delivered(
        exchange,
        key,
        &delivery.basic_properties.unwrap_or_default(),
        delivery.content.unwrap_or_default(),
    )
}

/// The name of a queue that gets the firehose. `None` if that is off, or this user may not have it.
async fn firehose(connection: &Connection) -> Option<String> {
    let channel = connection.open_channel(None).await.ok()?;
    let name = tap(&channel, FIREHOSE, "publish.#").await.ok()?;
    // A message that goes to no queue is traced all the same.
    let nowhere = BasicPublishArguments::new("", &format!("{name}.nowhere"));
    channel.basic_publish(BasicProperties::default(), b"?".to_vec(), nowhere).await.ok()?;
    for _ in 0..5 {
        if sizes(&channel, &name).await?.0 > 0 {
            return channel.close().await.ok().map(|()| name);
        }
        tokio::time::sleep(POLL).await;
    }
    None
}

pub(super) async fn watch(queue: &Queue, inbox: &Inbox) -> Result<(), WireError> {
    let connection = connect(queue).await?;
    let watching = async {
        let channel = connection.open_channel(None).await.map_err(failed)?;
        let (own, is_traced) = if let Some(exchange) = &queue.exchange {
            require_exchange(&channel, exchange).await?;
            (tap(&channel, exchange, queue.binding_key.as_deref().unwrap_or("#")).await?, false)
        } else if let Some(own) = firehose(&connection).await {
            (own, true)
        } else {
            return look(&connection, channel, queue, inbox).await;
        };
        let mut deliveries = consume(&channel, &own).await?;
        inbox.begin();
        while let Some(message) = deliveries.recv().await.map(message_of) {
            if !is_traced {
                inbox.add(message)?;
            } else if let (message, queues) = traced(message)
                && queues.iter().any(|name| *name == queue.name)
            {
                inbox.add(message)?;
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = watching => ended,
        _ = connection.listen_network_io_failure() => Ok(()),
    }
}

/// Watches a queue that nobody consumes. Whenever it has grown, its messages are fetched and all put back.
async fn look(
    connection: &Connection,
    mut channel: Channel,
    queue: &Queue,
    inbox: &Inbox,
) -> Result<(), WireError> {
    let mut seen = None;
    loop {
        let (count, consumers) = match sizes(&channel, &queue.name).await {
            Some(sizes) => sizes,
            None => {
                channel = connection.open_channel(None).await.map_err(failed)?;
                (0, 0)
            }
        };
        let known = *seen.get_or_insert(count);
        if consumers > 0 || count < known {
            return Err(WireError::Unsupported(format!(
                "something consumes `{}`, so only the firehose can show its messages; run `rabbitmqctl trace_on -p {}`, or name the `exchange` that they go through",
                queue.name,
                virtual_host(queue)
            )));
        }
        inbox.begin();
        if count > known {
            let mut last = 0;
            for place in 0..count {
                let fetched = channel.basic_get(BasicGetArguments::new(&queue.name)).await.map_err(failed)?;
                let Some((about, properties, body)) = fetched else { break };
                last = about.delivery_tag();
                if place >= known {
                    inbox.add(delivered(about.exchange(), about.routing_key(), &properties, body))?;
                }
            }
            channel.basic_nack(BasicNackArguments::new(last, true, true)).await.map_err(failed)?;
            seen = Some(count);
        }
        tokio::time::sleep(POLL).await;
    }
}
