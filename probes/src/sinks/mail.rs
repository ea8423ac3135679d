//! A mail as what its reader gets, whatever its MIME structure and encodings.

use mailparse::{DispositionType, MailAddr, MailHeader, MailHeaderMap, ParsedMail, SingleInfo};
use serde_json::{Map, Value, json};
use url::Url;
use yardstick_golden::value::{PROSE_KEY, each_scalar};

use super::Opened;
use crate::body::squeeze;
use crate::{Media, ProbeError, Reader};

/// Headers of the transport and of mail libraries, and those that have a place of their own in the tree.
const IGNORED: [&str; 12] = [
    "bcc",
    "date",
    "dkim-signature",
    "from",
    "message-id",
    "mime-version",
    "received",
    "return-path",
    "subject",
    "user-agent",
    "x-mailer",
    "x-php-originating-script",
];
/// They hold other mails' ids, so only their presence is compared.
const THREADING: [&str; 2] = ["in-reply-to", "references"];
const ADDRESSES: [&str; 4] = ["to", "cc", "reply-to", "sender"];
/// How deep a mail may lie inside others and still be read as one.
const MAX_FORWARDS: usize = 5;

/// A mail as it came.
#[derive(Debug)]
pub struct Mail {
    /// Those of the envelope, who really get it.
    pub(super) recipients: Vec<String>,
    pub(super) content: Vec<u8>,
    /// It came after STARTTLS, and so did any login.
    pub(super) is_secure: bool,
}

impl Mail {
    /// The envelope's recipients, sorted.
    pub fn recipients(&self) -> Vec<String> {
        let mut recipients: Vec<_> = self.recipients.iter().map(|address| respelled(address)).collect();
        recipients.sort();
        recipients
    }

    /// Its subject, decoded and on one line.
    pub fn subject(&self) -> String {
        mailparse::parse_headers(&self.content).map(|(headers, _)| subject(&headers)).unwrap_or_default()
    }

    /// Decodes the mail.
    pub(crate) fn read(&self, reader: Reader) -> Result<Opened, ProbeError> {
        let mut tree = Map::from_iter([("to".to_owned(), self.recipients().into())]);
        tree.extend(read(reader, &self.content, 0)?);
        if self.is_secure {
            tree.insert("tls".to_owned(), true.into());
        }
        let mut text = String::new();
        for part in ["subject", PROSE_KEY, "html"].iter().filter_map(|key| tree.get(*key)) {
            each_scalar(part, "", &mut |_, leaf| text.extend([leaf.as_str().unwrap_or(""), "\n"]));
        }
        Ok(Opened { tree: tree.into(), text })
    }
}

fn subject(headers: &[MailHeader]) -> String {
    squeeze(&headers.get_first_value("subject").unwrap_or_default())
}

/// A domain's case means nothing.
fn respelled(address: &str) -> String {
    address
        .rsplit_once('@')
        .map_or(address.to_owned(), |(name, domain)| format!("{name}@{}", domain.to_lowercase()))
}

/// A header's addresses, in one spelling whatever their quoting and order.
fn addresses(header: &MailHeader) -> String {
    let Ok(list) = mailparse::addrparse_header(header) else { return squeeze(&header.get_value()) };
    let one = |one: &SingleInfo| match one.display_name.as_deref().map(squeeze) {
        Some(name) if !name.is_empty() && name != one.addr => format!("{name} <{}>", respelled(&one.addr)),
        _ => respelled(&one.addr),
    };
    let members = list.iter().flat_map(|address| match address {
        MailAddr::Single(single) => std::slice::from_ref(single),
        MailAddr::Group(group) => &group.addrs,
    });
    let mut all: Vec<_> = members.map(one).collect();
    all.sort();
    all.join(", ")
}

fn headers(all: &[MailHeader]) -> Map<String, Value> {
    let mut map = Map::new();
    for header in all {
        let name = header.get_key().to_ascii_lowercase();
        let value = match name.as_str() {
            name if IGNORED.contains(&name) || name.starts_with("content-") => continue,
            name if THREADING.contains(&name) => "(present)".to_owned(),
            name if ADDRESSES.contains(&name) => addresses(header),
            _ => squeeze(&header.get_value()),
        };
        match map.get_mut(&name) {
            Some(Value::String(earlier)) => *earlier = format!("{earlier}, {value}"),
            _ => drop(map.insert(name, value.into())),
        }
    }
    map.sort_keys();
    map
}

/// Plain text, a line for each that says something. `format=flowed` may break a line inside a word.
fn plain_text(media: &Media, text: &str) -> String {
    let mut text = text.replace("\r\n", "\n");
    let is = |name, value| media.parameter(name).is_some_and(|own| own.eq_ignore_ascii_case(value));
    if is("format", "flowed") {
        text = text.replace("\n ", "\n").replace("\n-- \n", "\n--\n");
        text = text.replace(" \n", if is("delsp", "yes") { "" } else { " " });
    }
    text.lines().map(squeeze).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn read(reader: Reader, content: &[u8], depth: usize) -> Result<Map<String, Value>, ProbeError> {
    let broken = |error| ProbeError::Unreadable(format!("a mail that cannot be decoded: {error}"));
    let mail = mailparse::parse_mail(content).map_err(broken)?;
    // A mail has no address of its own, so a relative link leads nowhere, and stays as it is.
    let nowhere = Url::parse("about:blank").map_err(|error| ProbeError::Unreadable(error.to_string()))?;
    let mut tree = Map::new();
    tree.insert("subject".into(), subject(&mail.headers).into());
    tree.extend(
        mail.headers.get_first_header("from").map(|from| ("from".to_owned(), addresses(from).into())),
    );
    tree.insert("headers".into(), headers(&mail.headers).into());
    let (mut texts, mut attachments) = (Vec::new(), Vec::new());
    for part in mail.parts().filter(|part| part.subparts.is_empty()) {
        let media =
            Media::parse(&part.headers.get_first_value("content-type").unwrap_or("text/plain".into()));
        let (bytes, filename) = (part.get_body_raw().map_err(broken)?, filename(part));
        let body =
            || Ok::<_, ProbeError>(reader.body(&media, &bytes, &nowhere)?.remove("body").unwrap_or_default());
        let is_shown =
            filename.is_none() && part.get_content_disposition().disposition != DispositionType::Attachment;
        let mut attach =
            |body| attachments.push(json!({"filename": filename, "type": media.essence, "body": body}));
        let is_undeclared = !bytes.is_ascii() && media.encoding(&bytes).is_none();
        if reader != Reader::Format1 && is_shown && media.is("text") && is_undeclared {
            tree.insert("charset".into(), "not declared".into());
        }
        match media.essence.as_str() {
            "text/plain" if is_shown => {
                texts.extend(media.decode(&bytes).map(|text| plain_text(&media, &text)))
            }
            "text/html" if is_shown && !tree.contains_key("html") => {
                drop(tree.insert("html".into(), body()?))
            }
            "message/rfc822" if depth < MAX_FORWARDS => attach(read(reader, &bytes, depth + 1)?.into()),
            _ => attach(body()?),
        }
    }
    texts.retain(|text| !text.is_empty());
    if !texts.is_empty() {
        tree.insert(PROSE_KEY.into(), texts.join("\n").into());
    }
    attachments.sort_by(|a, b| a["filename"].as_str().cmp(&b["filename"].as_str()));
    tree.insert("attachments".into(), attachments.into());
    Ok(tree)
}

fn filename(part: &ParsedMail) -> Option<String> {
    part.get_content_disposition()
        .params
        .remove("filename")
        .or_else(|| part.ctype.params.get("name").cloned())
}
