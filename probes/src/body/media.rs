//! Media types, and turning bytes into text.

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252};
use yardstick_suite::decode_text;

/// A parsed `Content-Type`.
#[derive(Clone, Debug, Default)]
pub struct Media {
    /// Such as `text/html`, in lower case; empty if none was given.
    pub essence: String,
    parameters: Vec<(String, String)>,
}

impl Media {
    /// Parses any header of the form `value; name=value`, and refuses none.
    ///
    /// The `mime` crate cannot stand in here. It refuses a `Content-Disposition`, and sloppy types that old apps
    /// send and browsers read, such as `text/html ;charset = utf-8`.
    pub fn parse(header: &str) -> Media {
        let mut quoted = false;
        let mut pieces = header.split(|c| {
            quoted ^= c == '"';
            c == ';' && !quoted
        });
        let essence = pieces.next().unwrap_or("").trim().to_ascii_lowercase();
        let parameter = |piece: &str| {
            let (name, value) = piece.split_once('=')?;
            Some((name.trim().to_ascii_lowercase(), value.trim().trim_matches('"').to_owned()))
        };
        Media { essence, parameters: pieces.filter_map(parameter).collect() }
    }

    /// The media type that a file's name suggests.
    pub fn of_file(filename: &str) -> Media {
        Media::parse(match filename.rsplit('.').next().unwrap_or("").to_ascii_lowercase().as_str() {
            "txt" | "md" => "text/plain",
            "csv" => "text/csv",
            "json" => "application/json",
            "xml" => "application/xml",
            "html" | "htm" => "text/html",
            "pdf" => "application/pdf",
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            _ => "application/octet-stream",
        })
    }

    /// The value of the parameter `name`, which is given in lower case.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// A header of the same form, such as `Content-Disposition`, in one spelling whatever its quoting,
    /// spacing and order.
    pub(crate) fn respelled(header: &str) -> String {
        let Media { essence, mut parameters } = Media::parse(header);
        parameters.sort();
        let parameter = |(name, value): &(String, String)| {
            if name.ends_with('*') { format!("; {name}={value}") } else { format!("; {name}=\"{value}\"") }
        };
        [essence].into_iter().chain(parameters.iter().map(parameter)).collect()
    }

    /// The encoding that the header, a BOM or a declaration inside gives to `bytes`.
    pub(crate) fn encoding(&self, bytes: &[u8]) -> Option<&'static Encoding> {
        let stated = self.parameter("charset").and_then(|label| Encoding::for_label(label.as_bytes()));
        stated
            .or_else(|| Some(Encoding::for_bom(bytes)?.0))
            .or_else(|| if self.is_text() { declared(bytes) } else { None })
    }

    /// The name of that encoding, if `bytes` break it.
    pub(crate) fn broken_encoding(&self, bytes: &[u8]) -> Option<&'static str> {
        self.encoding(bytes).filter(|encoding| decode_text(bytes, Some(encoding)).1).map(Encoding::name)
    }

    fn is_text(&self) -> bool {
        ["text", "json", "xml", "html", "csv", "javascript", "urlencoded"].iter().any(|word| self.is(word))
    }

    pub(crate) fn is(&self, word: &str) -> bool {
        self.essence.split(['/', '+', '-']).any(|part| part == word)
    }

    /// `bytes` as text: by the header's charset, else by a BOM or a declaration inside, else by the bytes
    /// themselves. `None` if they are binary.
    pub fn decode<'b>(&self, bytes: &'b [u8]) -> Option<Cow<'b, str>> {
        let (is_text, encoding) = (self.is_text(), self.encoding(bytes));
        if !is_text && encoding.is_none() && str::from_utf8(bytes).is_err() {
            return None;
        }
        let text = match decode_text(bytes, encoding) {
            (text, false) => text,
            // Replacement characters would make different bytes compare equal, so each byte gets its own.
            (_, true) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        };
        let is_binary = |c: char| c.is_control() && !c.is_whitespace() && c != '\u{1b}';
        (is_text || !text.contains(is_binary)).then_some(text)
    }
}

/// The encoding that a `<meta>` tag or an XML declaration names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    if !bytes.trim_ascii_start().starts_with(b"<") {
        return None;
    }
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_ascii_lowercase();
    let mut tags = head.split('<').filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml"));
    tags.find_map(|tag| {
        let (_, rest) = tag.split_once("charset").or_else(|| tag.split_once("encoding"))?;
        let label =
            rest.trim_start_matches([' ', '=', '"', '\'']).split(['"', '\'', ' ', ';', '>', '/']).next()?;
        Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
    })
}

#[cfg(test)]
mod tests {
    use super::Media;

    #[test]
    fn a_sloppy_header_is_read() {
        let media = Media::parse("Text/HTML ;Charset = utf-8; empty=\"\"; flag");
        assert_eq!((&*media.essence, media.parameter("charset")), ("text/html", Some("utf-8")));
    }
}
