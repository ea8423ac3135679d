//! Strings that wrap other values: JSON, base64 and JWTs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::Shape;
use crate::value::{parse_json, run_length};

/// How a value is wrapped in a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Encoding {
    /// A JSON object or array.
    Json,
    /// Readable text, in either base64 alphabet. A URL with cursors in it is a list of its pieces, of which every
    /// second one is decoded.
    Base64,
    /// A JSON Web Token: header, claims and signature.
    Jwt,
}

impl Encoding {
    /// The value inside `text`, if `text` is wrapped in this way.
    pub fn decode(self, text: &str) -> Option<Value> {
        match self {
            Encoding::Json => text.trim_start().starts_with(['{', '[']).then(|| parse_json(text).ok())?,
            Encoding::Base64 => readable_base64(text).map(Value::String).or_else(|| around_cursors(text)),
            Encoding::Jwt => {
                let mut parts = text.split('.');
                let mut object = || Encoding::Json.decode(&readable_base64(parts.next()?)?);
                let (header, claims) = (object()?, object()?);
                let (Some(signature), None) = (parts.next(), parts.next()) else { return None };
                let is_token = signature.bytes().all(|byte| crate::Alphabet::Token.contains(byte));
                is_token.then(|| json!({"header": header, "claims": claims, "signature": signature}))
            }
        }
    }
}

fn readable_base64(text: &str) -> Option<String> {
    let bare = text.trim_end_matches("%3D").trim_end_matches('=');
    if bare.is_empty() || !bare.bytes().all(|byte| crate::Alphabet::Token.contains(byte)) {
        return None;
    }
    let bytes = URL_SAFE_NO_PAD.decode(bare.replace('+', "-").replace('/', "_")).ok()?;
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

/// The pieces of `text`, cut at each parameter whose value is a cursor; `None` if it has none.
fn around_cursors(text: &str) -> Option<Value> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (mark, _) in text.match_indices('=').take(50) {
        let rest = &text[mark + 1..];
        let run = &rest[..run_length(rest, |byte| byte == b'%' || crate::Alphabet::Token.contains(byte))];
        if mark >= done && run.len() >= 4 && text[..mark].contains('?') && Shape::Cursor.fits(run) {
            let cursor = readable_base64(&percent_decode_str(run).decode_utf8_lossy())?;
            pieces.extend([text[done..=mark].to_owned(), cursor]);
            done = mark + 1 + run.len();
        }
    }
    (done > 0).then(|| pieces.into_iter().chain([text[done..].to_owned()]).collect())
}
