//! Headers by their grammar, so that spelling which means nothing is free.

use encoding_rs::{Encoding, UTF_8};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use crate::tokens::look_of;
use crate::{Media, Response};

/// Headers of the transport and of server software, which say nothing about the app. Cookies have parts of their own.
const IGNORED: &str =
    "accept-ranges age alt-svc connection content-encoding content-length content-md5 date host
    keep-alive proxy-connection server server-timing set-cookie status trailer transfer-encoding upgrade via
    x-aspnet-version x-aspnetmvc-version x-cache x-powered-by x-runtime";

/// The headers of `message`, each name once.
pub(crate) fn read(message: &Response) -> Map<String, Value> {
    let mut map = Map::new();
    for (name, _) in &message.headers {
        if !map.contains_key(name) && !IGNORED.split_whitespace().any(|ignored| ignored == name) {
            let lines: Vec<_> = message.headers(name).map(str::trim).collect();
            map.extend(value(name, &lines, &message.url).map(|value| (name.clone(), value)));
        }
    }
    map
}

/// What the `lines` of one header mean; `None` if that is the same as not sending it.
fn value(name: &str, lines: &[&str], url: &Url) -> Option<Value> {
    let (joined, last) = (lines.join(", "), *lines.last()?);
    let text = match name {
        "etag" | "last-modified" => "(present)".to_owned(),
        "content-security-policy" | "content-security-policy-report-only" => return Some(policies(&joined)),
        "content-type" => Media::parse(last).essence,
        "content-disposition" => Some(disposition(&joined)).filter(|it| it != "inline")?,
        "location" | "content-location" => resolved(&joined, url),
        "link" => links(&joined, url),
        "refresh" => refresh(&joined, url),
        "www-authenticate" => challenges(&joined),
        "strict-transport-security" => set(lines[0], ';').join("; "),
        "x-xss-protection" => set(&joined, ';').join("; "),
        "cache-control" => cache_control(set(&joined, ','))?,
        // Compression is the server's doing.
        "vary" => {
            let names: Vec<_> =
                set(&joined, ',').into_iter().filter(|name| name != "accept-encoding").collect();
            Some(names.join(", ")).filter(|names| !names.is_empty())?
        }
        "accept-patch"
        | "access-control-allow-headers"
        | "access-control-allow-methods"
        | "access-control-expose-headers"
        | "allow"
        | "clear-site-data"
        | "content-language"
        | "cross-origin-embedder-policy"
        | "cross-origin-opener-policy"
        | "cross-origin-resource-policy"
        | "permissions-policy"
        | "pragma"
        | "x-content-type-options"
        | "x-frame-options"
        | "x-robots-tag" => Some(set(&joined, ',').join(", ")).filter(|items| !items.is_empty())?,
        // The last policy that a browser knows is the one that counts.
        "referrer-policy" => items(&joined, ',').join(", ").to_ascii_lowercase(),
        // A cookie for a script to set, which apps send where a browser would refuse the real header.
        _ if name.ends_with("-set-cookie") => {
            lines.iter().map(|line| cookie(line)).collect::<Vec<_>>().join(", ")
        }
        _ => joined,
    };
    Some(text.into())
}

/// The pieces of `text` between each `mark` that is outside quotes and angle brackets.
fn items(text: &str, mark: char) -> Vec<&str> {
    let mut closing = None;
    let is_border = |c: char| {
        match (closing, c) {
            (None, '"') => closing = Some('"'),
            (None, '<') => closing = Some('>'),
            (Some(end), _) if c == end => closing = None,
            _ => {}
        }
        c == mark && closing.is_none()
    };
    text.split(is_border).map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// Items whose order, case, quoting and repeats are free.
fn set(text: &str, mark: char) -> Vec<String> {
    let plain = |item: &str| {
        let sides: Vec<_> = item.splitn(2, '=').map(|side| side.trim().trim_matches('"')).collect();
        sides.join("=").to_ascii_lowercase()
    };
    let mut set: Vec<_> = items(text, mark).into_iter().map(plain).collect();
    set.sort();
    set.dedup();
    set
}

/// A cookie with its attributes as a set. `Max-Age` overrules `Expires`.
fn cookie(line: &str) -> String {
    let (pair, attributes) = line.split_once(';').unwrap_or((line, ""));
    let spelled = |attribute: &&str| match attribute.split_once('=') {
        Some((name, value)) => format!("{}={}", name.trim().to_ascii_lowercase(), value.trim()),
        None => attribute.to_ascii_lowercase(),
    };
    let mut attributes: Vec<_> = items(attributes, ';').iter().map(spelled).collect();
    if attributes.iter().any(|attribute| attribute.starts_with("max-age=")) {
        attributes.retain(|attribute| !attribute.starts_with("expires="));
    }
    attributes.sort();
    [vec![pair.trim().to_owned()], attributes].concat().join("; ")
}

/// The directives, without those that others make idle.
fn cache_control(mut directives: Vec<String>) -> Option<String> {
    let has = |name: &str| directives.iter().any(|directive| directive == name);
    if has("no-store") {
        return Some("no-store".to_owned());
    }
    if has("no-cache") || (has("max-age=0") && has("must-revalidate")) {
        let idle = ["max-age=0", "must-revalidate", "no-cache", "post-check=0", "pre-check=0"];
        directives.retain(|directive| !idle.contains(&directive.as_str()));
        directives.push("no-cache".to_owned());
        directives.sort();
    }
    Some(directives.join(", ")).filter(|text| !text.is_empty())
}

/// A content security policy as an object of directives, or a list of such if there are several.
fn policies(header: &str) -> Value {
    let source = |source: &str| match source.strip_prefix("'nonce-") {
        Some(nonce) => format!("'nonce-{}'", look_of(nonce.trim_end_matches('\''))),
        None if source.starts_with("'sha") || source.contains('/') => source.to_owned(),
        None => source.to_ascii_lowercase(),
    };
    let policy = |text: &str| {
        let mut directives = Map::new();
        for mut words in text.split(';').map(str::split_whitespace) {
            let Some(name) = words.next() else { continue };
            let mut sources: Vec<_> = words.map(source).collect();
            sources.sort();
            sources.dedup();
            // A browser takes the first of two directives with one name.
            directives.entry(name.to_ascii_lowercase()).or_insert(sources.join(" ").into());
        }
        directives.sort_keys();
        Value::from(directives)
    };
    let mut all: Vec<_> = header.split(',').map(policy).collect();
    all.sort_by_cached_key(Value::to_string);
    all.dedup();
    if all.len() == 1 { all.remove(0) } else { all.into() }
}

/// The type, and the name that a browser gives the file.
fn disposition(header: &str) -> String {
    let parsed = Media::parse(header);
    let extended = parsed.parameter("filename*").and_then(|value| {
        let (charset, rest) = value.split_once('\'')?;
        let bytes: Vec<_> = percent_decode_str(rest.split_once('\'')?.1).collect();
        Some(Encoding::for_label(charset.as_bytes()).unwrap_or(UTF_8).decode(&bytes).0.into_owned())
    });
    match extended.as_deref().or(parsed.parameter("filename")) {
        Some(name) => format!("{}; filename=\"{name}\"", parsed.essence),
        None => Media::respelled(header),
    }
}

fn resolved(reference: &str, url: &Url) -> String {
    url.join(reference).map_or_else(|_| reference.to_owned(), String::from)
}

/// Each link with an absolute URL, in the order of their relations.
fn links(header: &str, url: &Url) -> String {
    let link = |item: &str| match item.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        Some((target, parameters)) => (Media::respelled(parameters), format!("<{}>", resolved(target, url))),
        None => (String::new(), item.to_owned()),
    };
    let mut links: Vec<_> = items(header, ',').into_iter().map(link).collect();
    links.sort();
    links.into_iter().map(|(parameters, target)| target + &parameters).collect::<Vec<_>>().join(", ")
}

fn refresh(header: &str, url: &Url) -> String {
    let Some((delay, rest)) = header.split_once([';', ',']) else { return header.to_owned() };
    let target = match rest.split_once('=') {
        Some((name, target)) if name.trim().eq_ignore_ascii_case("url") => target,
        _ => rest,
    };
    format!("{}; url={}", delay.trim(), resolved(target.trim().trim_matches(['"', '\'']), url))
}

/// Each challenge with its scheme in lower case, and its parameters sorted and quoted.
fn challenges(header: &str) -> String {
    let mut challenges: Vec<String> = Vec::new();
    for item in items(header, ',') {
        let (first, rest) = item.split_once(' ').unwrap_or((item, ""));
        let is_parameter = first.contains('=') || rest.trim_start().starts_with('=');
        match challenges.last_mut() {
            Some(challenge) if is_parameter => *challenge += &format!(";{item}"),
            _ => challenges.push(format!("{first};{rest}")),
        }
    }
    challenges.iter().map(|challenge| Media::respelled(challenge)).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether two spellings of the header `name` mean the same. `|` parts lines.
    fn is_same(name: &str, a: &str, b: &str) -> bool {
        let read =
            |text: &str| value(name, &text.split('|').collect::<Vec<_>>(), &"http://h/a/b".parse().unwrap());
        read(a) == read(b)
    }

    #[test]
    fn spelling_is_free_and_meaning_is_not() {
        for (name, legacy, same, other) in [
            (
                "content-security-policy",
                "default-src 'self' data:; script-src 'nonce-9f86d081884c7d65'",
                "script-src  'nonce-Zk3pQ81xLm0aVt7R';Default-Src data: 'SELF';",
                "default-src 'self' data:; script-src 'nonce-'",
            ),
            (
                "content-security-policy",
                "img-src a|font-src b",
                "font-src b, img-src a",
                "img-src a; img-src b",
            ),
            (
                "strict-transport-security",
                "max-age=9; preload",
                "Preload ;max-age=\"9\"",
                "max-age=8; preload",
            ),
            (
                "content-disposition",
                "attachment; filename=\"cafe.csv\"; filename*=UTF-8''caf%C3%A9.csv",
                "Attachment;filename*=iso-8859-1'fr'caf%E9.csv",
                "attachment; filename=cafe.csv",
            ),
            (
                "link",
                "<c?x=1,2>; rel=next|</z>; rel=last",
                "<http://h/z>;rel=\"last\", </a/c?x=1,2>; rel=next",
                "</z>; rel=next|<c?x=1,2>; rel=last",
            ),
            ("refresh", "0; url=/in", "0;URL='http://h/in'", "5; url=/in"),
            (
                "www-authenticate",
                "Bearer realm=\"a\", error=b",
                "bearer error=\"b\",realm=a",
                "Basic realm=a, error=b",
            ),
            ("cache-control", "no-store, no-cache, must-revalidate", "No-Store", "no-cache"),
            ("cache-control", "private, max-age=60", "max-age=60|private", "public, max-age=60"),
            ("x-frame-options", "DENY", "deny|deny", "SAMEORIGIN"),
            ("x-tags", "a|b", "a, b", "b, a"),
            ("access-control-allow-origin", "*", "*", "*|*"),
        ] {
            assert!(is_same(name, legacy, same), "{name}: {same}");
            assert!(!is_same(name, legacy, other), "{name}: {other}");
        }
    }
}
