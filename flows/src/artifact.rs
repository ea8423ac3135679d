//! Fetching the files that the driver holds: downloads and traces.
//!
//! They are streamed, since `save_as` would write them on a remote server's disk.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use playwright_rs::protocol::BrowserContext;
use playwright_rs::server::channel_owner::ChannelOwner;
use serde_json::json;

use crate::Failure;

const CHUNK: usize = 1 << 20;
const LARGEST: usize = 256 << 20;

/// The ids of the files that belong to the context. A `Download` keeps its own private.
pub(crate) fn held_by(context: &BrowserContext) -> Vec<String> {
    let objects = context.connection().all_objects_sync();
    let files = objects.iter().filter(|object| {
        object.type_name() == "Artifact"
            && object.parent().is_some_and(|owner| owner.guid() == context.guid())
    });
    files.map(|file| file.guid().to_owned()).collect()
}

pub(crate) async fn read(context: &BrowserContext, guid: &str) -> Result<Vec<u8>, Failure> {
    let connection = context.connection();
    let opened = connection.send_message(guid, "stream", json!({})).await?;
    let stream = opened["stream"]["guid"].as_str().unwrap_or_default();
    let mut bytes = Vec::new();
    while bytes.len() <= LARGEST {
        let chunk = connection.send_message(stream, "read", json!({ "size": CHUNK })).await?;
        match chunk["binary"].as_str().unwrap_or_default() {
            "" => {
                connection.send_message(stream, "close", json!({})).await?;
                return Ok(bytes);
            }
            encoded => BASE64_STANDARD
                .decode_vec(encoded, &mut bytes)
                .map_err(|error| Failure::new("a file from the browser", error.to_string()))?,
        }
    }
    Err(Failure::new(format!("a file within the limit of {} MiB", LARGEST >> 20), "a larger one"))
}
