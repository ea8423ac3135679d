//! Multipart bodies: read without their boundary, and written for uploads.

use serde_json::{Map, Value};
use url::Url;
use yardstick_golden::digest;

use super::{Media, read_body};
use crate::{FormField, ProbeError};

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}

/// Each part with its headers and body; `None` if this is not a multipart body.
pub(super) fn read(media: &Media, bytes: &[u8], url: &Url) -> Option<Result<Value, ProbeError>> {
    let boundary = format!("\n--{}", media.parameter("boundary").filter(|_| media.is("multipart"))?);
    let mut rest = &bytes[find(bytes, &boundary.as_bytes()[1..])? + boundary.len() - 1..];
    let mut parts = Vec::new();
    while !rest.starts_with(b"--") {
        let end = find(rest, boundary.as_bytes())?;
        let (part, mut headers) = (&rest[..end], Map::new());
        let blank =
            [&b"\n\r\n"[..], b"\n\n"].into_iter().filter_map(|gap| Some((find(part, gap)?, gap.len()))).min();
        let (head, body) =
            blank.map_or((part, &[][..]), |(start, length)| (&part[..start], &part[start + length..]));
        let mut inner = Media::default();
        for (name, value) in String::from_utf8_lossy(head).lines().filter_map(|line| line.split_once(':')) {
            match name.trim().to_ascii_lowercase().as_str() {
                "content-length" => {}
                // A part inside a part is not taken apart, so that nesting has an end.
                "content-type" => inner = Media::parse(&value.replace("boundary", "")),
                name @ "content-disposition" => {
                    headers.insert(name.to_owned(), Media::respelled(value).into());
                }
                name => drop(headers.insert(name.to_owned(), value.trim().into())),
            }
        }
        headers.insert("content-type".to_owned(), inner.essence.as_str().into());
        match read_body(&inner, body.strip_suffix(b"\r").unwrap_or(body), url) {
            Ok(content) => parts
                .push([("headers".to_owned(), headers.into())].into_iter().chain(content).collect::<Value>()),
            Err(error) => return Some(Err(error)),
        }
        rest = &rest[end + boundary.len()..];
    }
    Some(Ok(parts.into()))
}

/// A `multipart/form-data` body, and its `Content-Type`.
pub fn write_multipart(fields: &[FormField]) -> (Vec<u8>, String) {
    // No content can hold its own digest, and the same upload is always sent as the same bytes.
    let boundary = format!(
        "yardstick{}",
        &digest(fields.iter().flat_map(|field| &field.value).copied().collect::<Vec<_>>())[..24]
    );
    let quoted = |text: &str| text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut body = Vec::new();
    for field in fields {
        body.extend(
            format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", quoted(&field.name))
                .bytes(),
        );
        if let Some((filename, media_type)) = &field.file {
            body.extend(format!("; filename=\"{}\"\r\nContent-Type: {media_type}", quoted(filename)).bytes());
        }
        body.extend([b"\r\n\r\n", field.value.as_slice(), b"\r\n"].concat());
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    (body, format!("multipart/form-data; boundary={boundary}"))
}
