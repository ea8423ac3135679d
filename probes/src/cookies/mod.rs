//! The cookies that a response sets and clears. The value of a session, or of any token, is never among them.

mod acceptance;
mod expiry;
mod jar;

use cookie::Cookie as RawCookie;
use cookie::time::OffsetDateTime;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use yardstick_vocabulary::{Vocabulary, words};

pub(crate) use acceptance::Destination;
pub use jar::Jar;

use crate::Response;
use crate::tokens::{is_nothing, is_opaque, is_words};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Browsers keep no cookie for longer.
const LONGEST: i64 = 400 * DAY;

/// What a cookie is for, as far as its name and look tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// It is named like a session.
    Session,
    /// It is a token that scripts cannot read, and that ends with the browser, so it is likely a session.
    LikelySession,
    /// It carries a CSRF token or a message for the next page, which other frameworks keep in the session.
    Framework,
    /// The app's own.
    Other,
}

/// One cookie as a response sets it.
pub(crate) struct Cookie {
    pub name: String,
    pub purpose: Purpose,
    pub path: String,
    pub is_cleared: bool,
    /// Its value, or what stands for a token.
    pub value: String,
    pub attributes: Map<String, Value>,
}

/// Whether the cookie that a client holds is likely a session.
pub(crate) fn is_session(name: &str, value: &str, is_http_only: bool, vocabulary: &Vocabulary) -> bool {
    !is_frameworks(name, vocabulary)
        && ((vocabulary.is_session_cookie(name) && !is_setting(name, value, vocabulary))
            || (is_http_only && is_opaque(value)))
}

/// Whether a cookie holds plain words about something, as `session_lang=de` does, whatever else its name mentions.
fn is_setting(name: &str, value: &str, vocabulary: &Vocabulary) -> bool {
    let names_a_token = |word: &String| {
        vocabulary.is_session_cookie(word) || vocabulary.is_credential(word) || vocabulary.is_random(word)
    };
    let words = words(name);
    !value.is_empty() && is_words(value) && words.len() > 1 && !words.last().is_some_and(names_a_token)
}

fn is_frameworks(name: &str, vocabulary: &Vocabulary) -> bool {
    vocabulary.is_csrf(name) || vocabulary.is_framework_cookie(name)
}

/// The seconds from when `response` was made until the HTTP date `text`.
pub(crate) fn seconds_until(text: &str, response: &Response) -> Option<i64> {
    Some(
        DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text).ok()?.as_second()
            - made_at(response),
    )
}

/// When `response` was made, by the target's clock if it tells that.
fn made_at(response: &Response) -> i64 {
    let stated = response.headers("date").find_map(|date| DateTimeParser::new().parse_timestamp(date).ok());
    stated.unwrap_or_else(Timestamp::now).as_second()
}

/// Reads a `Set-Cookie` line.
pub(crate) fn parse(line: &str) -> Option<RawCookie<'static>> {
    let mut cookie = RawCookie::parse(line.to_owned()).ok()?;
    let attributes = line.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
    let stated = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("expires")).last();
    if let Some(moment) =
        stated.and_then(|(_, date)| OffsetDateTime::from_unix_timestamp(expiry::parse(date)?).ok())
    {
        cookie.set_expires(moment);
    }
    Some(cookie)
}

/// How long `cookie` lasts, unless that is until the browser closes. `Expires` goes by the target's clock.
fn seconds_to_live(cookie: &RawCookie, response: &Response) -> Option<i64> {
    let until_expiry = || Some(cookie.expires_datetime()?.unix_timestamp() - made_at(response));
    cookie.max_age().map(|age| age.whole_seconds()).or_else(until_expiry)
}

/// The path that `cookie` names, or else the folder of the URL that set it.
fn path_of<'p>(cookie: &'p RawCookie, response: &'p Response) -> &'p str {
    let folder = response.url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|it| !it.is_empty());
    cookie.path().filter(|path| path.starts_with('/')).or(folder).unwrap_or("/")
}

/// A lifetime in words, rounded so that a tick of the clock or a short month changes nothing.
fn lifetime(seconds: i64) -> String {
    let rounded = |unit: i64| (seconds + unit / 2) / unit;
    let month = 365 * DAY / 12;
    let is_whole_months = (rounded(DAY) * DAY - rounded(month) * month).abs() <= 3 * DAY;
    let (count, unit) = match seconds {
        LONGEST.. => return "400 days or more".to_owned(),
        _ if seconds >= 28 * DAY - 2 * HOUR && is_whole_months => (rounded(month), "month"),
        _ if seconds >= 2 * DAY - 2 * HOUR => (rounded(DAY), "day"),
        _ if seconds >= 5 * HOUR + 45 * MINUTE => (rounded(HOUR), "hour"),
        _ if seconds >= 5 * MINUTE - 15 => (rounded(MINUTE), "minute"),
        _ => (rounded(5) * 5, "second"),
    };
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// What is frozen of a token. It tells only whether the app forgot to fill it in.
fn token_look(value: &str) -> &'static str {
    if is_nothing(value) { "(no token)" } else { "(a token)" }
}

impl Cookie {
    fn read(raw: &RawCookie, response: &Response, vocabulary: &Vocabulary) -> Cookie {
        let (name, value) = (raw.name(), percent_decode_str(raw.value_trimmed()).decode_utf8_lossy());
        let (seconds, path) = (seconds_to_live(raw, response), path_of(raw, response));
        let is_http_only = raw.http_only() == Some(true);

        let same_site = raw.same_site().map_or("not set".to_owned(), |policy| policy.to_string());
        let mut attributes = Map::from_iter([
            ("lifetime".to_owned(), seconds.map_or("until the browser closes".to_owned(), lifetime).into()),
            ("Path".to_owned(), path.into()),
            ("HttpOnly".to_owned(), is_http_only.into()),
            ("Secure".to_owned(), (raw.secure() == Some(true)).into()),
            ("SameSite".to_owned(), same_site.into()),
        ]);
        attributes
            .extend(raw.domain().map(|domain| ("Domain".to_owned(), domain.to_ascii_lowercase().into())));
        attributes.extend(raw.partitioned().map(|is_so| ("Partitioned".to_owned(), is_so.into())));

        let is_cleared = seconds.is_some_and(|seconds| seconds <= 0);
        // What a cookie is set to while it is cleared, such as `deleted`, says nothing about it.
        let is_setting = !is_cleared && is_setting(name, &value, vocabulary);
        let purpose = if is_frameworks(name, vocabulary) {
            Purpose::Framework
        } else if vocabulary.is_session_cookie(name) && !is_setting {
            Purpose::Session
        } else if is_http_only && seconds.is_none() && is_opaque(&value) {
            Purpose::LikelySession
        } else {
            Purpose::Other
        };
        let is_token =
            purpose != Purpose::Other || (vocabulary.is_secret(name) && !is_setting) || is_opaque(&value);
        Cookie {
            name: name.to_owned(),
            path: path.to_owned(),
            is_cleared: is_cleared || (is_token && value.is_empty()),
            value: if is_token { token_look(&value).to_owned() } else { value.replace('+', " ") },
            purpose,
            attributes,
        }
    }

    /// The cookies of `response`. Of two with one name and path, the later counts.
    pub fn all(response: &Response, vocabulary: &Vocabulary) -> Vec<Cookie> {
        let mut all: Vec<_> =
            response.cookies().map(|raw| Cookie::read(&raw, response, vocabulary)).collect();
        all.reverse();
        all.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
        all.dedup_by(|earlier, later| (&earlier.name, &earlier.path) == (&later.name, &later.path));
        all
    }

    /// What is frozen of a cookie that is no session.
    pub fn into_value(self) -> Value {
        if self.is_cleared {
            return format!("cleared at {}", self.path).into();
        }
        [("value".to_owned(), Value::from(self.value))].into_iter().chain(self.attributes).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lifetime_is_the_same_a_second_later_and_in_a_short_month() {
        for seconds in [30, 60, 300, 1800, HOUR, 6 * HOUR, DAY, 2 * DAY, 14 * DAY, 28 * DAY, 365 * DAY] {
            assert_eq!(lifetime(seconds - 1), lifetime(seconds));
            assert_ne!(lifetime(seconds), lifetime(seconds * 2));
        }
        let lifetimes = [28, 31, 45, 89, 366].map(|days| lifetime(days * DAY));
        assert_eq!(lifetimes, ["1 month", "1 month", "45 days", "3 months", "12 months"]);
    }
}
