//! A request's body, taken apart.

use serde_json::Value;
use yardstick_golden::value::{each_scalar, parse_json, text_of};
use yardstick_probes::{FormField, Media};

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
        if let Some(parts) = media.parameter("boundary").and_then(|boundary| parts(bytes, boundary)) {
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

fn split_once<'b>(bytes: &'b [u8], mark: &[u8]) -> Option<(&'b [u8], &'b [u8])> {
    let start = bytes.windows(mark.len()).position(|window| window == mark)?;
    Some((&bytes[..start], &bytes[start + mark.len()..]))
}

fn parts(bytes: &[u8], boundary: &str) -> Option<Vec<FormField>> {
    let (mut rest, mut fields) = (split_once(bytes, format!("--{boundary}").as_bytes())?.1, Vec::new());
    while !rest.starts_with(b"--") {
        let (head, after) = split_once(rest, b"\r\n\r\n")?;
        let (value, after) = split_once(after, format!("\r\n--{boundary}").as_bytes())?;
        let head = String::from_utf8_lossy(head);
        let header = |wanted: &str| {
            let mut headers = head.lines().filter_map(|line| line.split_once(':'));
            headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
        };
        let disposition = Media::parse(header("content-disposition")?);
        let media_type = header("content-type").unwrap_or("application/octet-stream");
        fields.push(FormField {
            name: disposition.parameter("name")?.to_owned(),
            value: value.to_vec(),
            file: disposition.parameter("filename").map(|name| (name.to_owned(), media_type.to_owned())),
        });
        rest = after;
    }
    Some(fields)
}
