//! Requests from an access log, one line at a time.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use yardstick_suite::Location;

use super::options::{LeftOut, ShadowError};
use super::request::{Queue, Request};

/// A longer line is passed over.
const MAX_LINE: u64 = 64 << 10;
/// The keys under which a log of JSON lines may have the method and the target.
const METHOD_KEYS: [&str; 3] = ["method", "request_method", "RequestMethod"];
const TARGET_KEYS: [&str; 5] = ["request_uri", "RequestPath", "uri", "url", "path"];

static REQUEST_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|")([A-Z]{3,10}) (\S+) HTTP/[0-9.]+(?:"|$)"#).expect("the pattern is valid")
});
/// How nginx and Apache write a byte that is a quote, a backslash or not ASCII.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\\(?:x([0-9A-Fa-f]{2})|(["\\]))"#).expect("the pattern is valid"));

fn in_text(line: &str) -> Option<(String, String)> {
    let found = REQUEST_LINE.captures(line)?;
    let percent = |escape: &Captures| match escape.get(1) {
        Some(digits) => format!("%{}", digits.as_str()),
        None => format!("%{:02X}", escape[2].as_bytes()[0]),
    };
    Some((found[1].to_owned(), ESCAPE.replace_all(&found[2], percent).into_owned()))
}

fn in_json(line: &str) -> Option<(String, String)> {
    let entry: Value = serde_json::from_str(line).ok()?;
    let of = |object: &Value| {
        let first = |keys: &[&str]| keys.iter().find_map(|key| object[key].as_str()).map(str::to_owned);
        first(&METHOD_KEYS).zip(first(&TARGET_KEYS))
    };
    entry["request"].as_str().and_then(in_text).or_else(|| of(&entry)).or_else(|| of(&entry["request"]))
}

/// The method and the path that `line` tells of. A load balancer's log has whole URLs, whose hosts are dropped.
fn request_in(line: &str) -> Option<(String, String)> {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (method, target) = if line.starts_with('{') { in_json(line) } else { in_text(line) }?;
    if target.starts_with('/') {
        return Some((method, target));
    }
    let url = url::Url::parse(&target).ok().filter(|url| url.scheme().starts_with("http"))?;
    Some((method, url[url::Position::BeforePath..url::Position::AfterQuery].to_owned()))
}

/// Opens the log at `path`, and gives what reads it into a queue.
pub(super) fn open(
    path: &Path,
) -> Result<impl FnOnce(Queue) -> Result<(), ShadowError> + use<>, ShadowError> {
    let name = path.display().to_string();
    let (place, problem) =
        (Location::file(&name), move |text: String| ShadowError::Usage(format!("{name}: {text}")));
    let input: Box<dyn Read + Send> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(|error| problem(format!("cannot read it: {error}")))?)
    };
    Ok(move |queue: Queue| {
        let (mut input, mut bytes, mut has_request) = (BufReader::new(input), Vec::new(), false);
        let unreadable = |error| problem(format!("cannot read it: {error}"));
        match input.fill_buf().map_err(unreadable)? {
            [0x1f, 0x8b, ..] => {
                return Err(problem(
                    "it is compressed\n  help: `zcat FILE | yardstick shadow --log - …`".into(),
                ));
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                return Err(problem("it is in UTF-16\n  help: save it as UTF-8".into()));
            }
            _ => {}
        }
        for line in 1.. {
            bytes.clear();
            let length = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).map_err(unreadable)?;
            if length == 0 {
                break;
            } else if length as u64 == MAX_LINE && !bytes.ends_with(b"\n") {
                input.skip_until(b'\n').map_err(unreadable)?;
                queue.losses.count(LeftOut::Foreign);
                continue;
            }
            let Some((method, target)) = request_in(&String::from_utf8_lossy(&bytes)) else {
                bytes.trim_ascii().first().inspect(|_| queue.losses.count(LeftOut::Foreign));
                continue;
            };
            has_request = true;
            if queue.wants(&method)
                && !queue.push(Request::new(Location { line, ..place.clone() }, &method, &target))
            {
                break;
            }
        }
        if has_request {
            return Ok(());
        }
        Err(problem("no line has a request\n  help: a line needs a part like \"GET /path HTTP/1.1\", or JSON with a `method` and a `uri`".into()))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_usual_formats_give_their_requests_and_other_lines_none() {
        for (line, expected) in [
            (
                r#"10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "curl""#,
                "GET /a?b=1",
            ),
            (
                "\u{feff}h - - [t] \"HEAD /caf\\xC3\\xA9?q=\\x22\\\" HTTP/2.0\" 200 -\r\n",
                "HEAD /caf%C3%A9?q=%22%22",
            ),
            (
                r#"https 2026 app/lb 200 "GET https://shop.example:443/cart?x=1 HTTP/2.0" "curl""#,
                "GET /cart?x=1",
            ),
            (r#"{"request":{"method":"GET","uri":"/a"},"status":200}"#, "GET /a"),
            (r#"{"request":"POST /a HTTP/1.1"}"#, "POST /a"),
            (r#"{"request_method":"GET","uri":"/a","request_uri":"/a?b"}"#, "GET /a?b"),
            (r#"h - - [t] "\x16\x03\x01" 400 0"#, ""),
            (r#"h - - [t] "CONNECT shop.example:443 HTTP/1.1" 400 0"#, ""),
        ] {
            let read = super::request_in(line).map(|(method, target)| format!("{method} {target}"));
            assert_eq!(read.unwrap_or_default(), expected, "{line}");
        }
    }
}
