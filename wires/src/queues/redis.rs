//! Lists, streams and channels on Redis. They are watched by `MONITOR`, which shows each command and takes nothing.

use futures_util::StreamExt;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, RedisError, cmd};
use serde_json::Value;

use super::watch::Inbox;
use super::{Message, Queue, monitor};
use crate::WireError;

fn failed(error: RedisError) -> WireError {
    if error.is_io_error() {
        WireError::Unreachable(error.to_string())
    } else {
        WireError::Broken(format!("Redis says: {error}"))
    }
}

fn client(queue: &Queue) -> Result<Client, WireError> {
    Client::open(queue.url.as_str()).map_err(|error| WireError::Invalid(error.to_string()))
}

pub(super) async fn connect(queue: &Queue) -> Result<MultiplexedConnection, WireError> {
    // The caller has a limit of its own, and the library's is too short for a busy machine.
    let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
    let mut connection =
        client(queue)?.get_multiplexed_async_connection_with_config(&config).await.map_err(failed)?;
    cmd("PING").exec_async(&mut connection).await.map_err(failed)?;
    Ok(connection)
}

async fn type_of(key: &str, connection: &mut MultiplexedConnection) -> Result<String, WireError> {
    cmd("TYPE").arg(key).query_async(connection).await.map_err(failed)
}

pub(super) async fn watch(queue: &Queue, inbox: &Inbox) -> Result<(), WireError> {
    let (client, mut connection) = (client(queue)?, connect(queue).await?);
    let database = client.get_connection_info().redis_settings().db();
    let mut lines =
        std::pin::pin!(client.get_async_monitor().await.map_err(failed)?.into_on_message::<String>());
    inbox.begin();
    while let Some(line) = lines.next().await {
        let monitor::Sent { messages, types } = monitor::sent(&line, database, &queue.name)?;
        // `MONITOR` also shows a command that failed.
        if types.is_empty() || types.contains(&&*type_of(&queue.name, &mut connection).await?) {
            messages.into_iter().try_for_each(|message| inbox.add(message))?;
        }
    }
    Ok(())
}

/// The names and values, in turn, of the JSON object in `body`.
fn entry_fields(body: &[u8]) -> Result<Vec<Vec<u8>>, WireError> {
    let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match serde_json::from_slice(body) {
        Ok(Value::Object(map)) if !map.is_empty() => {
            Ok(map.into_iter().flat_map(|(name, value)| [name.into(), text(value).into()]).collect())
        }
        _ => Err(WireError::Invalid(
            "an entry of a stream has fields; give them as a mapping under `json`".into(),
        )),
    }
}

pub(super) async fn publish(
    queue: &Queue,
    message: &Message,
    inbox: Option<&Inbox>,
) -> Result<(), WireError> {
    let (name, mut connection) = (&queue.name, connect(queue).await?);
    let stored = type_of(name, &mut connection).await?;
    let (_, subscribers): (String, usize) =
        cmd("PUBSUB").arg("NUMSUB").arg(name).query_async(&mut connection).await.map_err(failed)?;
    let kind = match (queue.kind.as_deref(), stored.as_str()) {
        (Some(kind), _) | (None, kind @ "stream") => kind,
        (None, "none") if subscribers > 0 => "channel",
        (None, _) => "list",
    };
    let (mut command, mut body) =
        (cmd(if kind == "channel" { "PUBLISH" } else { "LPUSH" }), message.body.clone());
    if kind == "stream" {
        let fields = entry_fields(&body)?;
        (command, body) = (cmd("XADD"), monitor::entry_body(&fields));
        command.arg(name).arg("*").arg(fields);
    } else {
        command.arg(name).arg(&body);
    }
    if kind == "channel" && subscribers == 0 {
        let patterns: usize =
            cmd("PUBSUB").arg("NUMPAT").query_async(&mut connection).await.map_err(failed)?;
        if patterns == 0 {
            return Err(WireError::Missing(format!("no subscriber of the channel `{name}`")));
        }
    }
    inbox.inspect(|inbox| inbox.expect_own(&body));
    command.exec_async(&mut connection).await.map_err(failed)
}
