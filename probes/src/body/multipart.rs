//! Multipart bodies: read without their boundary, and written for uploads.

use std::convert::Infallible;

use encoding_rs::{Encoding, UTF_8};
use futures_util::{FutureExt, stream};
use serde_json::{Map, Value};
use yardstick_golden::digest;

use super::Media;
use crate::{FormField, ProbeError};

/// One part of a multipart body.
struct Part {
    /// Names are in lower case.
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Part {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

fn replaced(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let (mut result, mut rest) = (Vec::new(), bytes);
    while let Some(start) = position(rest, from) {
        result.extend([&rest[..start], to.as_bytes()].concat());
        rest = &rest[start + from.len()..];
    }
    [&result, rest].concat()
}

fn position(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

/// The parts of `bytes`, or `None` if they are not a whole multipart body.
///
/// `multer` reads only what browsers send. Servers also end lines with a bare LF, and send parts without
/// headers, so those are respelled for it.
fn split(bytes: &[u8], boundary: &str) -> Option<Vec<Part>> {
    let has_bare_line_ends = position(bytes, &format!("--{boundary}\n")).is_some();
    let bytes = if has_bare_line_ends { replaced(bytes, "\n", "\r\n") } else { bytes.to_vec() };
    let opening = format!("--{boundary}\r\n");
    let bytes = replaced(&bytes, &format!("{opening}\r\n"), &format!("{opening}content-type:\r\n\r\n"));

    let mut reader = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let mut parts = Vec::new();
    // All bytes are in memory, so nothing is ever waited for.
    while let Some(field) = reader.next_field().now_or_never()?.ok()? {
        let headers = field
            .headers()
            .iter()
            .map(|(name, value)| {
                (name.to_string(), String::from_utf8_lossy(value.as_bytes()).trim().to_owned())
            })
            .collect();
        let body = field.bytes().now_or_never()?.ok()?;
        parts.push(Part {
            headers,
            body: if has_bare_line_ends { replaced(&body, "\r\n", "\n") } else { body.into() },
        });
    }
    Some(parts)
}

/// Reads the body of one part.
type ReadBody<'r> = &'r dyn Fn(&Media, &[u8]) -> Result<Map<String, Value>, ProbeError>;

/// Each part with its headers and body; `None` if this is not a multipart body. Both formats read it so.
pub(crate) fn read(media: &Media, bytes: &[u8], read_body: ReadBody) -> Option<Result<Value, ProbeError>> {
    if !media.is("multipart") {
        return None;
    }
    Some(
        split(bytes, media.parameter("boundary")?)?
            .iter()
            .map(|part| observe_part(part, read_body))
            .collect(),
    )
}

fn observe_part(part: &Part, read_body: ReadBody) -> Result<Value, ProbeError> {
    // A part inside a part is not taken apart, so that nesting has an end.
    let media = Media::parse(&part.header("content-type").unwrap_or("").replace("boundary", ""));
    let mut headers = Map::new();
    for (name, value) in &part.headers {
        let value = match name.as_str() {
            "content-length" | "content-type" => continue,
            "content-disposition" => Media::respelled(value),
            _ => value.clone(),
        };
        headers.insert(name.clone(), value.into());
    }
    headers.insert("content-type".to_owned(), media.essence.as_str().into());
    Ok([("headers".to_owned(), headers.into())].into_iter().chain(read_body(&media, &part.body)?).collect())
}

/// The fields of a `multipart/form-data` body, or `None` if `bytes` are not one.
pub fn read_multipart(media: &Media, bytes: &[u8]) -> Option<Vec<FormField>> {
    let field = |part: Part| {
        let disposition = Media::parse(part.header("content-disposition")?);
        let media_type = part.header("content-type").unwrap_or("application/octet-stream");
        Some(FormField {
            name: disposition.parameter("name")?.to_owned(),
            file: disposition.parameter("filename").map(|name| (name.to_owned(), media_type.to_owned())),
            value: part.body,
        })
    };
    split(bytes, media.parameter("boundary")?)?.into_iter().map(field).collect()
}

/// A `multipart/form-data` body, and its `Content-Type`.
pub fn write_multipart(fields: &[FormField]) -> (Vec<u8>, String) {
    write_multipart_in(UTF_8, fields)
}

/// The same, with the names of fields and files in `encoding`.
pub(crate) fn write_multipart_in(encoding: &'static Encoding, fields: &[FormField]) -> (Vec<u8>, String) {
    // No content can hold its own digest, and the same upload is always sent as the same bytes.
    let boundary = format!(
        "yardstick{}",
        &digest(fields.iter().flat_map(|field| &field.value).copied().collect::<Vec<_>>())[..24]
    );
    let quoted = |text: &str| text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut body = Vec::new();
    for field in fields {
        let mut head =
            format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", quoted(&field.name));
        if let Some((filename, media_type)) = &field.file {
            head += &format!("; filename=\"{}\"\r\nContent-Type: {media_type}", quoted(filename));
        }
        body.extend_from_slice(&encoding.encode(&head).0);
        body.extend([b"\r\n\r\n", field.value.as_slice(), b"\r\n"].concat());
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    (body, format!("multipart/form-data; boundary={boundary}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_written_form_is_read_back() {
        let file = Some(("a b.bin".to_owned(), "image/png".to_owned()));
        let (bytes, media_type) = write_multipart(&[FormField {
            name: "f".into(),
            value: b"\xff\r\n\n".into(),
            file: file.clone(),
        }]);
        let fields = read_multipart(&Media::parse(&media_type), &bytes).unwrap();
        assert_eq!((fields.len(), &*fields[0].value, &fields[0].file), (1, &b"\xff\r\n\n"[..], &file));
    }

    #[test]
    fn bare_line_ends_and_parts_without_headers_are_read() {
        let (media, url) = (Media::parse("multipart/mixed; boundary=b"), "about:blank".parse().unwrap());
        let read_body = |media: &Media, bytes: &[u8]| crate::format_1::read_body(media, bytes, &url);
        let body = "--b\n\none\ntwo\n--b\nContent-Type: application/json\nX-Row: 2\n\n[1]\n--b--\n";
        let expected = json!([
        {"headers": {"content-type": ""}, "body": ["one", "two"]},
        {"headers": {"x-row": "2", "content-type": "application/json"}, "body": [1]},
        ]);
        for body in [body.to_owned(), body.replace('\n', "\r\n")] {
            assert_eq!(read(&media, body.as_bytes(), &read_body).unwrap().unwrap(), expected);
        }
        assert!(read(&media, &body.as_bytes()[..30], &read_body).is_none());
    }
}
