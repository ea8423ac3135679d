//! The parts `session`, `session_cookie` and `cookies` of a response's observation.

use serde_json::{Map, Value};
use yardstick_vocabulary::{Vocabulary, words};

use super::Asked;
use crate::Response;
use crate::cookies::{Cookie, Purpose};

pub(super) fn settle(
    parts: &mut Map<String, Value>,
    habits: &mut Map<String, Value>,
    asked: &Asked,
    response: &Response,
    vocabulary: &Vocabulary,
) {
    let mut all = Cookie::all(response, vocabulary);
    all.sort_by_key(|cookie| (cookie.purpose, cookie.is_cleared, cookie.path.len()));
    let mut all = all.into_iter().peekable();

    if let Some(session) = all.next_if(|cookie| cookie.purpose <= Purpose::LikelySession) {
        let change = if session.is_cleared {
            format!("closed at {}", session.path)
        } else if signs_in(asked, response, vocabulary) {
            "opened".to_owned()
        } else {
            "set".to_owned()
        };
        habits.insert("session_name".to_owned(), session.name.into());
        parts.insert("session".to_owned(), change.into());
        if !session.is_cleared {
            parts.insert("session_cookie".to_owned(), session.attributes.into());
        }
    }

    let (mut own, mut frameworks) = (Map::new(), Map::new());
    for cookie in all {
        let cookies = if cookie.purpose == Purpose::Framework { &mut frameworks } else { &mut own };
        let is_second = cookies.contains_key(&cookie.name);
        let key = if is_second { format!("{} at {}", cookie.name, cookie.path) } else { cookie.name.clone() };
        cookies.insert(key, cookie.into_value());
    }
    for (into, cookies) in [(parts, own), (habits, frameworks)] {
        if !cookies.is_empty() {
            into.insert("cookies".to_owned(), cookies.into());
        }
    }
}

/// Whether this is a sign-in that was not refused, by a client that had no session.
fn signs_in(asked: &Asked, response: &Response, vocabulary: &Vocabulary) -> bool {
    let names_a_session =
        words(&asked.path).iter().any(|word| vocabulary.is_session_cookie(word.trim_end_matches('s')));
    let is_sign_in = vocabulary.is_sign_in(&asked.path) || names_a_session;
    is_sign_in && asked.method != "GET" && response.status < 400 && asked.sessions.is_empty()
}
