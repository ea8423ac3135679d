//! The messages in what Redis's `MONITOR` prints, such as `1700000000.1 [0 127.0.0.1:5000] "LPUSH" "jobs" "a\x00"`.

use base64::Engine;
use serde_json::{Map, Value};

use super::Message;
use crate::WireError;

/// The database and the words of one command.
fn parse(line: &str) -> Option<(i64, Vec<Vec<u8>>)> {
    let (head, rest) = line.split_once("] \"")?;
    let database = head.split_once('[')?.1.split(' ').next()?.parse().ok()?;
    let (mut words, mut word, mut bytes) = (Vec::new(), Vec::new(), rest.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => {
                words.push(std::mem::take(&mut word));
                // A space, and the next word's opening quote.
                bytes.nth(1);
            }
            b'\\' => word.push(match bytes.next()? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'a' => 7,
                b'b' => 8,
                b'x' => u8::from_str_radix(str::from_utf8(&[bytes.next()?, bytes.next()?]).ok()?, 16).ok()?,
                other => other,
            }),
            other => word.push(other),
        }
    }
    Some((database, words))
}

/// The id, the names and the values among the `arguments` of an `XADD`. They follow its options.
fn entry(arguments: &[Vec<u8>]) -> &[Vec<u8>] {
    let is =
        |word: &[u8], names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
    match arguments {
        [option, rest @ ..] if is(option, &["NOMKSTREAM", "KEEPREF", "DELREF", "ACKED"]) => entry(rest),
        [option, sign, _, rest @ ..] if is(option, &["MAXLEN", "MINID"]) && is(sign, &["=", "~"]) => {
            entry(rest)
        }
        [option, _, rest @ ..] if is(option, &["MAXLEN", "MINID", "LIMIT"]) => entry(rest),
        entry => entry,
    }
}

/// The body of a stream's entry that has these names and values in turn. Bytes that are no text are in base64.
pub(super) fn entry_body(fields: &[Vec<u8>]) -> Vec<u8> {
    let text = |bytes: &Vec<u8>| {
        String::from_utf8(bytes.clone())
            .unwrap_or_else(|_| base64::engine::general_purpose::STANDARD.encode(bytes))
    };
    let entry: Map<_, _> =
        fields.chunks_exact(2).map(|pair| (text(&pair[0]), text(&pair[1]).into())).collect();
    Value::from(entry).to_string().into()
}

/// What one command sends.
#[derive(Debug, Default)]
pub(super) struct Sent {
    pub messages: Vec<Message>,
    /// The types that the key can have afterwards, if the command succeeded. Empty if it cannot fail by those.
    pub types: &'static [&'static str],
}

/// What the command in `line` sends to `name` in `database`. Channels belong to no database.
pub(super) fn sent(line: &str, database: i64, name: &str) -> Result<Sent, WireError> {
    let Some((own_database, words)) = parse(line) else { return Ok(Sent::default()) };
    let [command, key, arguments @ ..] = words.as_slice() else { return Ok(Sent::default()) };
    let (mut command, is_ours) =
        (String::from_utf8_lossy(command).to_ascii_uppercase(), key == name.as_bytes());
    let moves_in = !is_ours && arguments.first().is_some_and(|destination| destination == name.as_bytes());
    let (bodies, types): (_, &[&str]) = match command.as_str() {
        "PUBLISH" | "SPUBLISH" if is_ours => (arguments.to_vec(), &[]),
        _ if own_database != database => return Ok(Sent::default()),
        // A consumer may have emptied the list already.
        "LPUSH" | "RPUSH" | "LPUSHX" | "RPUSHX" if is_ours => (arguments.to_vec(), &["list", "none"]),
        "LINSERT" if is_ours => (arguments.last().cloned().into_iter().collect(), &["list", "none"]),
        "XADD" if is_ours && let [id, fields @ ..] = entry(arguments) => {
            // Redis may refuse such an id, and `MONITOR` does not tell.
            if id != b"*" {
                command += " with its own id";
            }
            (vec![entry_body(fields)], &["stream"])
        }
        "RPOPLPUSH" | "BRPOPLPUSH" | "LMOVE" | "BLMOVE" if moves_in => {
            return Err(WireError::Unsupported(format!(
                "the app moves messages to `{name}` by {command}, which does not show them; watch the list that they come from"
            )));
        }
        "ZADD" | "SADD" if is_ours => {
            return Err(WireError::Unsupported(format!(
                "`{name}` is a set, and only lists, streams and channels can be watched"
            )));
        }
        _ => return Ok(Sent::default()),
    };
    let address = Map::from_iter([("command".to_owned(), command.into())]);
    let message = |body| Message { address: address.clone(), body, ..Message::default() };
    Ok(Sent { messages: bodies.into_iter().map(message).collect(), types })
}

#[cfg(test)]
mod tests {
    fn bodies(command: &str) -> Vec<Vec<u8>> {
        let sent = super::sent(&format!("1700000000.1 {command}"), 2, "jobs").unwrap();
        sent.messages.into_iter().map(|it| it.body).collect()
    }

    #[test]
    fn every_byte_of_a_message_comes_through() {
        let line = r#"[2 [::1]:5000] "lpush" "jobs" "a\x00\xff\"] \"\\\r\n" """#;
        assert_eq!(bodies(line), [&b"a\x00\xff\"] \"\\\r\n"[..], b""]);
    }

    #[test]
    fn a_key_of_another_name_or_database_is_no_message_but_a_channel_has_no_database() {
        assert!(
            bodies(r#"[2 lua] "LPUSH" "jobs2" "a""#).is_empty()
                && bodies(r#"[0 lua] "LPUSH" "jobs" "a""#).is_empty()
        );
        assert_eq!(bodies(r#"[0 lua] "PUBLISH" "jobs" "a""#), [b"a"]);
    }

    #[test]
    fn the_options_of_a_streams_entry_are_no_fields() {
        for options in ["", r#""NOMKSTREAM" "maxlen" "~" "9" "LIMIT" "3" "#, r#""MINID" "5" "#] {
            assert_eq!(
                bodies(&format!(r#"[2 lua] "XADD" "jobs" {options}"*" "limit" "1""#)),
                [br#"{"limit":"1"}"#]
            );
        }
    }
}
