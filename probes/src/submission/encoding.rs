//! From a form's fields to the bytes that are sent.

use std::borrow::Cow;

use encoding_rs::Encoding;
use url::Url;
use url::form_urlencoded::byte_serialize;

use crate::FormField;
use crate::body::multipart::write_multipart_in;

/// The encoding that a form's text is sent in.
#[derive(Clone, Copy)]
pub(super) struct Charset(&'static Encoding);

impl Charset {
    pub fn new(encoding: &'static Encoding) -> Self {
        Charset(encoding.output_encoding())
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// `link` from `base`. A URL's query is in its page's encoding.
    pub fn resolve(self, base: &Url, link: &str) -> Option<Url> {
        let encode: &dyn Fn(&str) -> Cow<[u8]> = &|text| self.0.encode(text).0;
        Url::options().base_url(Some(base)).encoding_override(Some(encode)).parse(link).ok()
    }

    /// `text` with every line ending in CRLF. A character that the encoding lacks becomes `&#number;`.
    fn encode(self, text: &str) -> Vec<u8> {
        self.0.encode(&text.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n")).0.into_owned()
    }

    /// A field's name and value where no file can be sent: an upload gives only its file's name.
    fn pair(self, field: &FormField) -> [Vec<u8>; 2] {
        let value = field
            .file
            .as_ref()
            .map_or_else(|| String::from_utf8_lossy(&field.value), |(name, _)| name.into());
        [self.encode(&field.name), self.encode(&value)]
    }

    pub fn urlencoded(self, fields: &[FormField]) -> String {
        urlencoded(fields.iter().map(|field| self.pair(field)))
    }
}

pub(super) fn urlencoded(pairs: impl Iterator<Item = [Vec<u8>; 2]>) -> String {
    let pairs = pairs.map(|pair| pair.map(|bytes| byte_serialize(&bytes).collect::<String>()).join("="));
    pairs.collect::<Vec<_>>().join("&")
}

pub(super) const URLENCODED: &str = "application/x-www-form-urlencoded";

/// How a form that is posted writes its body.
#[derive(Clone, Copy)]
pub(super) enum Enctype {
    Urlencoded,
    Multipart,
    PlainText,
}

impl Enctype {
    pub fn named(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "multipart/form-data" => Enctype::Multipart,
            "text/plain" => Enctype::PlainText,
            _ => Enctype::Urlencoded,
        }
    }

    /// The body, and its media type.
    pub fn content(self, fields: &[FormField], charset: Charset) -> (Vec<u8>, String) {
        match self {
            Enctype::Urlencoded => (charset.urlencoded(fields).into_bytes(), URLENCODED.to_owned()),
            Enctype::PlainText => {
                let lines =
                    fields.iter().flat_map(|field| [charset.pair(field).join(&b'='), b"\r\n".to_vec()]);
                (lines.flatten().collect(), "text/plain".to_owned())
            }
            Enctype::Multipart => {
                let encoded = |field: &FormField| {
                    let [_, value] = charset.pair(field);
                    if field.file.is_some() { field.clone() } else { FormField { value, ..field.clone() } }
                };
                write_multipart_in(charset.0, &fields.iter().map(encoded).collect::<Vec<_>>())
            }
        }
    }
}
