//! A request's body, taken apart.

use serde_json::Value;
use yardstick_golden::value::{each_scalar, parse_json, text_of};
use yardstick_probes::{FormField, Media, read_multipart};

#[derive(Clone, Debug)]
pub(crate) enum Payload {
    None,
    Json(Value),
    Form(Vec<FormField>),
    Multipart(Vec<FormField>),
    Text(String),
    Bytes(Vec<u8>),
}

impl Payload {
    pub fn read(content_type: &str, bytes: &[u8]) -> Payload {
        let media = Media::parse(content_type);
        if bytes.is_empty() {
            return Payload::None;
        }
        if let Some(parts) = read_multipart(&media, bytes) {
            return Payload::Multipart(parts);
        }
        let Ok(text) = str::from_utf8(bytes) else { return Payload::Bytes(bytes.to_vec()) };
        match parse_json(text) {
            Ok(value) if value.is_object() || value.is_array() => Payload::Json(value),
            _ if media.essence.ends_with("urlencoded") && text.contains('=') => Payload::Form(
                url::form_urlencoded::parse(bytes).map(|(name, value)| Self::field(&name, &value)).collect(),
            ),
            _ if text.contains('\0') => Payload::Bytes(bytes.to_vec()),
            _ => Payload::Text(text.to_owned()),
        }
    }

    pub fn field(name: &str, value: &str) -> FormField {
        FormField { name: name.to_owned(), value: value.into(), file: None }
    }

    /// Each text and number, with the name nearest to it.
    pub fn fields(&self) -> Vec<(String, String)> {
        let mut found = Vec::new();
        match self {
            Payload::Json(value) => each_scalar(value, "", &mut |name, value| {
                found.extend(text_of(value).map(|text| (name.to_owned(), text.into_owned())));
            }),
            Payload::Form(fields) | Payload::Multipart(fields) => {
                let typed = fields.iter().filter(|field| field.file.is_none());
                found.extend(
                    typed.map(|field| (field.name.clone(), String::from_utf8_lossy(&field.value).into())),
                );
            }
            Payload::None | Payload::Text(_) | Payload::Bytes(_) => {}
        }
        found
    }
}
