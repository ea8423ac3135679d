//! Strings that wrap other values: JSON, base64 and JWTs.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::value::parse_json;

/// How a value is wrapped in a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Encoding {
    /// A JSON object or array.
    Json,
    /// Readable text, in either base64 alphabet.
    Base64,
    /// A JSON Web Token: header, claims and signature.
    Jwt,
}

impl Encoding {
    /// The value inside `text`, if `text` is wrapped in this way.
    pub fn decode(self, text: &str) -> Option<Value> {
        match self {
            Encoding::Json => text.trim_start().starts_with(['{', '[']).then(|| parse_json(text).ok())?,
            Encoding::Base64 => readable_base64(text).map(Value::String),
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
