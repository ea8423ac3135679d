//! Queues and exchanges on RabbitMQ.
//!
//! A consumer would compete with the app's own, so a watch never is one. It gets copies, from an exchange by a queue of
//! its own, or of what goes to a queue from the firehose. With the firehose off, it can still look at a queue that
//! nobody consumes, and put back what it saw.

use std::time::Duration;

use futures_util::StreamExt;
use lapin::options::{BasicConsumeOptions, BasicNackOptions, ExchangeDeclareOptions, QueueDeclareOptions};
use lapin::types::{FieldTable, ShortString};
use lapin::uri::AMQPUri;
use lapin::{BasicProperties, Channel, Connection, ConnectionProperties, Error, ExchangeKind};

use super::amqp_values::{delivered, properties_of, short, traced};
use super::watch::Inbox;
use super::{Message, Queue};
use crate::WireError;
use crate::error::root_cause;

const FIREHOSE: &str = "amq.rabbitmq.trace";
/// How often a queue is looked at, where that is the only way to watch it.
const POLL: Duration = Duration::from_millis(20);

fn failed(error: Error) -> WireError {
    WireError::Broken(root_cause(&error))
}

fn address(queue: &Queue) -> Result<AMQPUri, WireError> {
    let unreadable = |_| WireError::Invalid("its `url` is no AMQP URL".into());
    let mut address: AMQPUri = queue.url.as_str().parse().map_err(unreadable)?;
    // Most clients take a bare `/` for the default host.
    if address.vhost.is_empty() {
        "/".clone_into(&mut address.vhost);
    }
    Ok(address)
}

async fn connect(queue: &Queue) -> Result<Connection, WireError> {
    let connected = Connection::connect_uri(address(queue)?, ConnectionProperties::default()).await;
    connected.map_err(|error| WireError::Unreachable(root_cause(&error)))
}

async fn close(connection: &Connection) -> Result<(), WireError> {
    connection.close(200, "OK".into()).await.map_err(failed)
}

pub(super) async fn ping(queue: &Queue) -> Result<(), WireError> {
    close(&connect(queue).await?).await
}

/// How many messages and consumers the queue `name` has. `None` if there is no such queue, which closes `channel`.
async fn sizes(channel: &Channel, name: &str) -> Result<Option<(u32, u32)>, WireError> {
    match channel
        .queue_declare(short(name)?, QueueDeclareOptions::default().passive(), FieldTable::default())
        .await
    {
        Ok(queue) => Ok(Some((queue.message_count(), queue.consumer_count()))),
        Err(error) if error.is_amqp_soft_error() => Ok(None),
        Err(error) => Err(failed(error)),
    }
}

async fn require_exchange(channel: &Channel, name: &str) -> Result<(), WireError> {
    let passive = ExchangeDeclareOptions { passive: true, ..Default::default() };
    match channel.exchange_declare(short(name)?, ExchangeKind::Direct, passive, FieldTable::default()).await {
        Err(error) if error.is_amqp_soft_error() => Err(WireError::Missing(format!("no exchange `{name}`"))),
        declared => declared.map_err(failed),
    }
}

pub(super) async fn publish(
    queue: &Queue,
    message: &Message,
    inbox: Option<&Inbox>,
) -> Result<(), WireError> {
    let key = message.address.get("routing_key").and_then(|key| key.as_str()).unwrap_or(&queue.name);
    let (exchange, key) = (short(queue.exchange.as_deref().unwrap_or(""))?, short(key)?);
    let (properties, connection) = (properties_of(message)?, connect(queue).await?);
    let published = async {
        let channel = connection.create_channel().await.map_err(failed)?;
        match &queue.exchange {
            Some(exchange) => require_exchange(&channel, exchange).await?,
            None if sizes(&channel, &queue.name).await?.is_some() => {}
            None => return Err(WireError::Missing(format!("no queue `{}`", queue.name))),
        }
        inbox.inspect(|inbox| inbox.expect_own(&message.body));
        // The commit returns once the broker has taken the message.
        channel.tx_select().await.map_err(failed)?;
        channel
            .basic_publish(exchange, key, Default::default(), &message.body, properties)
            .await
            .map_err(failed)?;
        channel.tx_commit().await.map_err(failed)
    };
    let result = published.await;
    let _ = close(&connection).await;
    result
}

/// Makes a queue that goes with the connection, binds it to `exchange`, and gives its name.
async fn tap(channel: &Channel, exchange: &str, key: &str) -> Result<ShortString, WireError> {
    let declared =
        channel.queue_declare("".into(), QueueDeclareOptions::exclusive(), FieldTable::default()).await;
    let name = declared.map_err(failed)?.name().clone();
    let bound = channel.queue_bind(
        name.clone(),
        short(exchange)?,
        short(key)?,
        Default::default(),
        FieldTable::default(),
    );
    bound.await.map(|()| name).map_err(failed)
}

/// The name of a queue that gets the firehose. `None` if that is off, or this user may not have it.
async fn firehose(connection: &Connection) -> Option<ShortString> {
    let channel = connection.create_channel().await.ok()?;
    let name = tap(&channel, FIREHOSE, "publish.#").await.ok()?;
    // A message that goes to no queue is traced all the same, and by the time of the commit.
    let nowhere = short(&format!("{name}.nowhere")).ok()?;
    channel.tx_select().await.ok()?;
    channel
        .basic_publish("".into(), nowhere, Default::default(), b"?", BasicProperties::default())
        .await
        .ok()?;
    channel.tx_commit().await.ok()?;
    for _ in 0..5 {
        if sizes(&channel, name.as_str()).await.ok()??.0 > 0 {
            return Some(name);
        }
        tokio::time::sleep(POLL).await;
    }
    None
}

pub(super) async fn watch(queue: &Queue, inbox: &Inbox) -> Result<(), WireError> {
    let connection = connect(queue).await?;
    let channel = connection.create_channel().await.map_err(failed)?;
    let (own, is_traced) = if let Some(exchange) = &queue.exchange {
        require_exchange(&channel, exchange).await?;
        (tap(&channel, exchange, queue.binding_key.as_deref().unwrap_or("#")).await?, false)
    } else if let Some(own) = firehose(&connection).await {
        (own, true)
    } else {
        return look(&connection, channel, queue, inbox).await;
    };
    let options = BasicConsumeOptions { no_ack: true, ..Default::default() };
    let mut deliveries =
        channel.basic_consume(own, "".into(), options, FieldTable::default()).await.map_err(failed)?;
    inbox.begin();
    while let Some(delivery) = deliveries.next().await {
        let message = delivered(delivery.map_err(failed)?);
        if !is_traced {
            inbox.add(message)?;
        } else if let (message, queues) = traced(message)
            && queues.iter().any(|name| *name == queue.name)
        {
            inbox.add(message)?;
        }
    }
    Ok(())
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
        let (count, consumers) = match sizes(&channel, &queue.name).await? {
            Some(sizes) => sizes,
            None => {
                channel = connection.create_channel().await.map_err(failed)?;
                (0, 0)
            }
        };
        let known = *seen.get_or_insert(count);
        if consumers > 0 || count < known {
            return Err(WireError::Unsupported(format!(
                "something consumes `{}`, so only the firehose can show its messages; run `rabbitmqctl trace_on -p {}`, or name the `exchange` that they go through",
                queue.name,
                address(queue)?.vhost
            )));
        }
        inbox.begin();
        if count > known {
            let mut last = 0;
            for place in 0..count {
                let fetched =
                    channel.basic_get(short(&queue.name)?, Default::default()).await.map_err(failed)?;
                let Some(fetched) = fetched else { break };
                last = fetched.delivery.delivery_tag;
                if place >= known {
                    inbox.add(delivered(fetched.delivery))?;
                }
            }
            channel
                .basic_nack(last, BasicNackOptions { multiple: true, requeue: true })
                .await
                .map_err(failed)?;
            seen = Some(count);
        }
        tokio::time::sleep(POLL).await;
    }
}
