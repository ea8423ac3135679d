//! HTTP archives, as browsers and proxies write them.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use serde_json::Value;
use url::Url;
use yardstick_probes::{FormField, Response};

use super::document::{ImportError, items, read_json, text};
use crate::drafting::exchanges::{Exchange, Journey, Payload, Traffic};

const HELP: &str = "save it again from the browser's network panel, as a HAR with content";
/// The most bytes of a body that are read from a file of its own.
const LARGEST_ATTACHMENT: u64 = 64 << 20;

/// Reads the HAR in `file` as one journey called `name`.
pub fn read_har(file: &Path, name: &str) -> Result<Traffic, ImportError> {
    let archive = read_json(file, HELP)?;
    let Some(entries) = archive["log"]["entries"].as_array() else {
        let help = if archive.get("item").is_some() {
            "it looks like one for `yardstick import postman`"
        } else {
            HELP
        };
        return Err(ImportError::new(file, "this is not a HAR: it has no list at `log.entries`", help));
    };
    let mut timed = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let exchange = exchange(entry, file.parent().unwrap_or(Path::new("")))
            .map_err(|problem| ImportError::new(file, format!("`log.entries[{index}]` {problem}"), HELP))?;
        let started = text(&entry["startedDateTime"]).parse::<jiff::Timestamp>().ok();
        timed.extend(exchange.map(|exchange| (started, exchange)));
    }
    // Some tools list requests as they end.
    if timed.iter().all(|(started, _)| started.is_some()) {
        timed.sort_by_key(|(started, _)| *started);
    }
    let exchanges = timed.into_iter().map(|(_, exchange)| exchange).collect();
    Ok(Traffic { journeys: vec![Journey { name: name.to_owned(), exchanges }], ..Traffic::default() })
}

/// The headers of a request or a response. Cookies and the media type may be listed apart from them.
fn headers(message: &Value, content: &Value, cookie_header: &str) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for header in items(&message["headers"]) {
        let (name, value) = (text(&header["name"]).to_lowercase(), text(&header["value"]));
        headers.extend(value.split('\n').map(|line| (name.clone(), line.to_owned())));
    }
    let has = |headers: &[(String, String)], wanted: &str| headers.iter().any(|(name, _)| name == wanted);
    if !has(&headers, cookie_header) {
        let pair = |cookie: &Value| format!("{}={}", text(&cookie["name"]), text(&cookie["value"]));
        headers.extend(items(&message["cookies"]).map(|cookie| (cookie_header.to_owned(), pair(cookie))));
    }
    if !has(&headers, "content-type") && !text(&content["mimeType"]).is_empty() {
        headers.push(("content-type".to_owned(), text(&content["mimeType"])));
    }
    headers
}

/// A body that Playwright saved beside the archive. No file outside that `folder` is read.
fn attached(content: &Value, folder: &Path) -> Option<Vec<u8>> {
    let file = folder.join(content["_file"].as_str()?).canonicalize().ok()?;
    let is_inside = file.starts_with(folder.join(".").canonicalize().ok()?);
    let is_small = file.metadata().is_ok_and(|about| about.is_file() && about.len() <= LARGEST_ATTACHMENT);
    (is_inside && is_small).then(|| std::fs::read(file).ok())?
}

/// Whether a message had a body, by the `size` that the archive gives, or by a file that it names.
fn had_a_body(content: &Value, size: &Value) -> bool {
    content["_file"].is_string() || text(size).parse::<f64>().is_ok_and(|size| size > 0.0)
}

fn bytes(content: &Value, folder: &Path) -> Result<Vec<u8>, &'static str> {
    let text = text(&content["text"]);
    if text.is_empty() {
        return Ok(attached(content, folder).unwrap_or_default());
    }
    if content["encoding"] != "base64" {
        return Ok(text.into_bytes());
    }
    let bare = text.replace(|c: char| c.is_whitespace() || c == '=', "");
    BASE64_STANDARD_NO_PAD.decode(bare).map_err(|_| "has a body that is marked as base64, and is not")
}

/// Reads one entry. Gives `None` for a request that never went to a server, such as a `data:` URL.
fn exchange(entry: &Value, folder: &Path) -> Result<Option<Exchange>, &'static str> {
    let (request, answer) = (&entry["request"], &entry["response"]);
    let url = request["url"].as_str().ok_or("has no `request.url`")?;
    let mut url = Url::parse(url).map_err(|_| "has a `request.url` that is not a whole URL")?;
    if !["http", "https", "ws", "wss"].contains(&url.scheme()) {
        return Ok(None);
    }
    url.set_fragment(None);
    let method = request["method"].as_str().ok_or("has no `request.method`")?;
    let sent = headers(request, &request["postData"], "cookie");
    let mut exchange = Exchange::new(method, url.clone(), sent, Payload::None);
    exchange.payload = payload(&request["postData"], exchange.header("content-type").unwrap_or(""), folder)?;
    let length = exchange.header("content-length").map_or(request["bodySize"].clone(), Value::from);
    let is_read = ["GET", "HEAD"].contains(&exchange.method.as_str());
    exchange.lacks_body =
        !is_read && matches!(exchange.payload, Payload::None) && had_a_body(&request["postData"], &length);
    if answer.is_object() {
        let content = &answer["content"];
        let mut headers = headers(answer, content, "set-cookie");
        if content["encoding"] != "base64" && !content["_file"].is_string() {
            // The text has been decoded already, whatever the server sent.
            for (_, value) in headers.iter_mut().filter(|(name, _)| name == "content-type") {
                *value = format!("{}; charset=utf-8", value.split(';').next().unwrap_or(""));
            }
        }
        let redirect = text(&answer["redirectURL"]);
        if !redirect.is_empty() && headers.iter().all(|(name, _)| name != "location") {
            headers.push(("location".to_owned(), redirect));
        }
        let status = match text(&answer["status"]).trim() {
            "" => 0,
            // Some tools write -1 for a request that was never answered, and some write every number with a point.
            status => {
                status.parse::<f64>().map_err(|_| "has a `response.status` that is not a number")? as u16
            }
        };
        let body = bytes(content, folder)?;
        // Playwright gives the size -1 for all that it was told to leave out.
        let is_omitted = content["size"] == -1 && content.get("text").is_none();
        exchange.lacks_answer = body.is_empty()
            && matches!(status, 200 | 201)
            && (is_omitted || had_a_body(content, &content["size"]));
        exchange.response = Some(Response { url, status, headers, body, redirects: vec![] });
    }
    Ok(Some(exchange))
}

fn payload(data: &Value, content_type: &str, folder: &Path) -> Result<Payload, &'static str> {
    let body = bytes(data, folder)?;
    if !body.is_empty() || items(&data["params"]).next().is_none() {
        let is_form = |body: &[u8]| body.contains(&b'=') && body.iter().all(u8::is_ascii_graphic);
        let is_untyped_form = content_type.is_empty() && is_form(&body);
        return Ok(Payload::read(
            if is_untyped_form { "application/x-www-form-urlencoded" } else { content_type },
            &body,
        ));
    }
    let params: Vec<_> =
        items(&data["params"]).map(|param| (text(&param["name"]), text(&param["value"]), param)).collect();
    let is_multipart = content_type.starts_with("multipart")
        || params.iter().any(|(.., param)| param["fileName"].is_string());
    // Some tools decode `params` and some do not. They are encoded only if every one of them could be.
    let is_encoded = !is_multipart
        && params.iter().all(|(name, value, _)| could_be_encoded(name) && could_be_encoded(value));
    let decoded = |text: &str| {
        if is_encoded {
            percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
        } else {
            text.to_owned()
        }
    };
    let field = |(name, value, param): &(String, String, &Value)| {
        let media_type = param["contentType"].as_str().unwrap_or("application/octet-stream");
        let file = param["fileName"].as_str().map(|name| (name.to_owned(), media_type.to_owned()));
        FormField { file, ..Payload::field(&decoded(name), &decoded(value)) }
    };
    let fields = params.iter().map(field).collect();
    Ok(if is_multipart { Payload::Multipart(fields) } else { Payload::Form(fields) })
}

fn could_be_encoded(text: &str) -> bool {
    let is_escape = |rest: &str| rest.len() >= 2 && rest.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"*-._~+%!'()".contains(&byte))
        && text.split('%').skip(1).all(is_escape)
}
