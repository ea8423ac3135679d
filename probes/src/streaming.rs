//! Responses whose connection stays open: a stream of server-sent events, and an upgrade.

use serde_json::Value;
use yardstick_vocabulary::Vocabulary;

use crate::ProbeError;

/// What follows the head of a response.
#[derive(Debug)]
#[non_exhaustive]
pub enum Rest {
    /// Nothing: the response has its whole body.
    Nothing,
    /// Server-sent events, none of which is read yet.
    Events(EventStream),
    /// The connection, which now speaks another protocol.
    Upgraded(reqwest::Upgraded),
}

/// The lines of an event stream up to a blank one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// As they came, with the blank line.
    pub bytes: Vec<u8>,
}

impl Block {
    /// The event's name, which may be empty, and its data. `None` for a comment, or any other block with no data.
    pub fn event(&self) -> Option<(String, String)> {
        let text = String::from_utf8_lossy(&self.bytes);
        let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']);
        let fields = lines.map(|line| line.split_once(':').unwrap_or((line, "")));
        let values = |name| fields.clone().filter(move |field| field.0 == name).map(|field| field.1.trim());
        let data: Vec<_> = values("data").collect();
        (!data.is_empty()).then(|| (values("event").next_back().unwrap_or("").to_owned(), data.join("\n")))
    }

    /// Whether it is an event that only keeps the connection open.
    pub fn is_keep_alive(&self, vocabulary: &Vocabulary) -> bool {
        self.event().is_some_and(|(name, data)| match name.as_str() {
            "" | "message" => data.is_empty() || is_keep_alive(&data, vocabulary),
            name => {
                vocabulary.is_keep_alive(name)
                    && says_nothing(&serde_json::from_str(&data).unwrap_or(data.into()), vocabulary)
            }
        })
    }
}

/// Whether a message is a keep-alive: a word such as `ping`, or an object whose `type` or `event` is one, and that says nothing else.
pub fn is_keep_alive(text: &str, vocabulary: &Vocabulary) -> bool {
    let Ok(message @ Value::Object(_)) = serde_json::from_str(text) else {
        return text.len() < 16 && vocabulary.is_keep_alive(text);
    };
    let mut names = ["type", "event"].iter().filter_map(|key| message[key].as_str());
    names.any(|word| vocabulary.is_keep_alive(word)) && says_nothing(&message, vocabulary)
}

/// Whether `value` has no words but those of keep-alives. A text with a digit is taken for a time or a counter.
fn says_nothing(value: &Value, vocabulary: &Vocabulary) -> bool {
    match value {
        Value::String(text) => {
            text.contains(char::is_numeric)
                || !text.contains(char::is_alphabetic)
                || vocabulary.is_keep_alive(text)
        }
        Value::Array(items) => items.iter().all(|item| says_nothing(item, vocabulary)),
        Value::Object(map) => map.values().all(|item| says_nothing(item, vocabulary)),
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
    }
}

/// Cuts bytes into blocks, however they are cut into chunks.
#[derive(Debug, Default)]
struct Blocks {
    buffer: Vec<u8>,
    /// How much of it has been searched.
    searched: usize,
    /// The line that is being read has something in it.
    is_in_a_line: bool,
    /// The last byte was a CR, so that an LF now ends no further line.
    follows_cr: bool,
}

impl Blocks {
    fn next(&mut self) -> Option<Block> {
        while let Some(&byte) = self.buffer.get(self.searched) {
            self.searched += 1;
            if std::mem::replace(&mut self.follows_cr, byte == b'\r') && byte == b'\n' {
                continue;
            }
            let ends_a_line = matches!(byte, b'\r' | b'\n');
            if !std::mem::replace(&mut self.is_in_a_line, !ends_a_line) && ends_a_line {
                return Some(Block {
                    bytes: self.buffer.drain(..std::mem::take(&mut self.searched)).collect(),
                });
            }
        }
        None
    }
}

/// A response of the type `text/event-stream`. Dropping it closes its connection.
#[derive(Debug)]
pub struct EventStream {
    incoming: reqwest::Response,
    blocks: Blocks,
    max_size: usize,
    size: usize,
}

impl EventStream {
    pub(crate) fn new(incoming: reqwest::Response, max_size: usize) -> Self {
        EventStream { incoming, blocks: Blocks::default(), max_size, size: 0 }
    }

    /// The next block. `None` once the stream has ended. Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Result<Option<Block>, ProbeError> {
        loop {
            if let Some(block) = self.blocks.next() {
                return Ok(Some(block));
            }
            let Some(chunk) = self.incoming.chunk().await? else { return Ok(None) };
            self.size += chunk.len();
            if self.size > self.max_size {
                return Err(ProbeError::TooLarge(self.max_size));
            }
            self.blocks.buffer.extend_from_slice(&chunk);
        }
    }

    /// What has come after the last whole block.
    pub fn into_remainder(self) -> Vec<u8> {
        self.blocks.buffer
    }
}

#[cfg(test)]
mod tests {
    use super::Blocks;

    #[test]
    fn a_ping_that_has_words_of_its_own_is_a_message() {
        let english = yardstick_vocabulary::Vocabulary::english();
        assert!(super::is_keep_alive(r#"{"type": "ping", "at": "2026-01-01T10:00:00Z"}"#, english));
        assert!(!super::is_keep_alive(r#"{"type": "ping", "from": "bob"}"#, english));
        let event = |text: &str| super::Block { bytes: text.into() }.is_keep_alive(english);
        assert!(event("event: ping\ndata: 17\n\n") && !event("event: ping\ndata: look at this\n\n"));
    }

    #[test]
    fn events_are_the_same_whatever_ends_their_lines_and_wherever_a_chunk_ends() {
        for ending in ["\n", "\r\n", "\r"] {
            let text =
                ": ping\n\nevent: a\ndata: 1\ndata: 2\n\ndata\n\ndata: cut off\n".replace('\n', ending);
            let (mut blocks, mut events) = (Blocks::default(), Vec::new());
            for byte in text.bytes() {
                blocks.buffer.push(byte);
                events.extend(blocks.next().and_then(|block| block.event()));
            }
            assert_eq!(events, [("a".into(), "1\n2".into()), (String::new(), String::new())], "{ending:?}");
        }
    }
}
