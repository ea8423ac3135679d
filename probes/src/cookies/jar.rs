//! The cookies that a session holds, kept and sent as Chromium does.

use std::cmp::Reverse;

use cookie::Cookie as RawCookie;
use jiff::Timestamp;
use yardstick_vocabulary::Vocabulary;

use super::acceptance::{Destination, Scope};
use super::{LONGEST, is_session, path_of, seconds_to_live};
use crate::{Reader, Response};

/// Beyond this many cookies, the oldest are dropped.
const MAX_COOKIES: usize = 180;

/// A cookie that the jar was given.
#[derive(Clone, Debug)]
struct Entry {
    cookie: RawCookie<'static>,
    path: String,
    /// Where it is sent, or why it was refused.
    scope: Result<Scope, String>,
    /// In milliseconds since 1970, by this machine's clock.
    expires: Option<i64>,
    /// The number of the last response that set it.
    response: usize,
}

impl Entry {
    fn is_expired(&self) -> bool {
        self.expires.is_some_and(|moment| moment <= Timestamp::now().as_millisecond())
    }

    fn is_http_only(&self) -> bool {
        self.cookie.http_only() == Some(true)
    }

    fn is_session(&self, vocabulary: &Vocabulary) -> bool {
        is_session(self.cookie.name(), self.cookie.value(), self.is_http_only(), vocabulary)
    }

    fn goes_to(&self, to: &Destination) -> bool {
        let rest = to.url.path().strip_prefix(&self.path);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') || self.path.ends_with('/'))
            && self.scope.as_ref().is_ok_and(|scope| to.is_in(scope))
            && (self.cookie.secure() != Some(true) || to.is_secure())
    }
}

/// The cookies of one session.
#[derive(Clone, Debug, Default)]
pub struct Jar {
    /// The oldest comes first.
    entries: Vec<Entry>,
    responses: usize,
}

impl Jar {
    /// Takes in those cookies of `response` whose names it does not have yet.
    pub fn add_missing(&mut self, response: &Response) {
        let missing: Vec<_> = response.cookies().filter(|cookie| self.get(cookie.name()).is_none()).collect();
        for cookie in missing {
            let seconds = seconds_to_live(&cookie, response);
            self.put(cookie, Ok(Scope::Target), seconds, response);
        }
    }

    /// The value of a cookie, whatever its path.
    pub fn get(&self, name: &str) -> Option<&str> {
        let named = self.held().filter(|entry| entry.cookie.name() == name);
        named.max_by_key(|entry| entry.response).map(|entry| entry.cookie.value())
    }

    /// Each cookie's name, value and path, and whether scripts are barred from it.
    pub fn cookies(&self) -> impl Iterator<Item = (&str, &str, &str, bool)> {
        self.held()
            .map(|entry| (entry.cookie.name(), entry.cookie.value(), &*entry.path, entry.is_http_only()))
    }

    /// The name of a refused cookie without which a login is likely to be lost, and why it was refused.
    pub fn refused_session(&self, vocabulary: &Vocabulary) -> Option<(&str, &str)> {
        let sessions = self.held().filter(|entry| entry.is_session(vocabulary));
        let latest_session = sessions.map(|entry| entry.response).max();
        let matters = |refused: &&Entry| match latest_session {
            // Apps set a second cookie for the browsers that refuse the first.
            Some(response) => response < refused.response && refused.is_session(vocabulary),
            None => refused.is_session(vocabulary) || self.held().all(|it| it.response < refused.response),
        };
        let mut candidates = self.entries.iter().rev().filter(matters);
        candidates.find_map(|entry| Some((entry.cookie.name(), entry.scope.as_ref().err()?.as_str())))
    }

    /// Takes in the cookies of a `response` to a request that went `to` there.
    pub(crate) fn store(&mut self, response: &Response, to: &Destination) {
        self.responses += 1;
        let lives: Vec<_> = match to.reader {
            Reader::Format1 => lives_in_format_1(response),
            Reader::Format2 => response.cookies().map(|it| (seconds_to_live(&it, response), it)).collect(),
        };
        for (seconds, cookie) in lives {
            let scope = to.accept(&cookie);
            self.put(cookie, scope, seconds, response);
        }
    }

    /// Each `name=value` for a request that goes `to` there: the longer path first, and then the older cookie.
    pub(crate) fn pairs(&self, to: &Destination) -> Vec<String> {
        let mut sent: Vec<_> = self.held().filter(|entry| entry.goes_to(to)).collect();
        sent.sort_by_key(|entry| Reverse(entry.path.len()));
        sent.iter().map(|entry| entry.cookie.stripped().to_string()).collect()
    }

    fn held(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.scope.is_ok() && !entry.is_expired())
    }

    fn put(
        &mut self,
        cookie: RawCookie<'static>,
        scope: Result<Scope, String>,
        seconds: Option<i64>,
        response: &Response,
    ) {
        let expires =
            seconds.map(|seconds| Timestamp::now().as_millisecond() + seconds.clamp(-1, LONGEST) * 1000);
        let path = path_of(&cookie, response).to_owned();
        let new = Entry { cookie, path, scope, expires, response: self.responses };
        let is_replaced = |old: &Entry| {
            (old.cookie.name(), &old.path, &old.scope) == (new.cookie.name(), &new.path, &new.scope)
        };
        // A cookie that is set to the value that it has keeps its age.
        match self.entries.iter().position(|old| is_replaced(old) && old.cookie.value() == new.cookie.value())
        {
            Some(place) => self.entries[place] = new,
            None => {
                self.entries.retain(|old| !is_replaced(old));
                self.entries.push(new);
            }
        }
        self.entries.retain(|entry| !entry.is_expired());
        self.entries.drain(..self.entries.len().saturating_sub(MAX_COOKIES));
    }
}

/// Each cookie and its seconds to live, as the first release had them: by a strict `Expires`, and this machine's clock.
fn lives_in_format_1(response: &Response) -> Vec<(Option<i64>, RawCookie<'static>)> {
    let with_life = |cookie: RawCookie<'static>| {
        let until_expiry =
            || Some(cookie.expires_datetime()?.unix_timestamp() - Timestamp::now().as_second());
        (cookie.max_age().map(|age| age.whole_seconds()).or_else(until_expiry), cookie)
    };
    response
        .headers("set-cookie")
        .filter_map(|line| RawCookie::parse(line.to_owned()).ok())
        .map(with_life)
        .collect()
}
