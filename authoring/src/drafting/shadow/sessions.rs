//! The cookies and tokens that one app gave, in place of those that the client got for the same requests.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;
use url::form_urlencoded;
use yardstick_probes::{read_multipart, write_multipart};
use yardstick_vocabulary::Vocabulary;

use super::recent::Recent;
use super::request::{Headers, values};

/// A shorter value may be the same for two people, so it names no session and is no token.
const SHORTEST: usize = 12;
/// The most bytes in a token or a cookie, and the most cookies in a session.
const LONGEST: usize = 4096;
const MAX_COOKIES: usize = 16;
/// The most tokens that are taken from one reply.
const MAX_TOKENS: usize = 64;

fn pair(cookie: &str) -> Option<(&str, &str)> {
    let (name, value) = cookie.split_once('=').filter(|_| cookie.len() <= LONGEST)?;
    Some((name.trim(), value.trim()))
}

pub(super) fn cookies_sent(headers: &Headers) -> impl Iterator<Item = (&str, &str)> {
    values(headers, "cookie").flat_map(|line| line.split(';')).filter_map(pair)
}

pub(super) fn cookies_set(headers: &Headers) -> impl Iterator<Item = (&str, &str)> {
    values(headers, "set-cookie").filter_map(|line| pair(line.split(';').next()?))
}

pub(super) fn is_token(text: &str) -> bool {
    let is_word = text.chars().all(|c| c.is_ascii_lowercase() || "_-/".contains(c));
    (SHORTEST..=LONGEST).contains(&text.len()) && !is_word && text.chars().all(|c| c.is_ascii_graphic())
}

/// A value of this app's. A CSRF field may have another name too.
#[derive(Clone, Debug)]
struct Token {
    name: Option<String>,
    value: String,
}

#[derive(Debug, Default)]
pub(super) struct Sessions {
    /// By the value of a cookie that the client got, all that this app has set in that session.
    jars: Recent<Rc<BTreeMap<String, String>>>,
    /// By the client's value, this app's.
    tokens: Recent<Token>,
    /// The other way round.
    originals: Recent<String>,
}

impl Sessions {
    /// The cookies of each session that `headers` name.
    fn jar_of(&mut self, headers: &Headers) -> BTreeMap<String, String> {
        let jars = cookies_sent(headers).filter_map(|(_, value)| self.jars.get(value));
        jars.flat_map(Rc::unwrap_or_clone).collect()
    }

    /// Notes the cookies that this app set in its `own` reply to a request that the client `sent`, and `got` another for.
    pub fn learn_cookies(&mut self, sent: &Headers, got: &Headers, own: &Headers) {
        if cookies_set(got).chain(cookies_set(own)).next().is_none() {
            return;
        }
        let mut jar = self.jar_of(sent);
        for (name, value) in cookies_set(own) {
            if jar.len() < MAX_COOKIES || jar.contains_key(name) {
                jar.insert(name.to_owned(), value.to_owned());
            }
        }
        let jar = Rc::new(jar);
        // A cookie that was not given here may be the same for many people.
        let held: Vec<_> = cookies_sent(sent).filter(|(_, value)| self.jars.get(value).is_some()).collect();
        for (_, value) in cookies_set(got).filter(|(_, value)| is_token(value)).chain(held) {
            self.jars.insert(value.to_owned(), jar.clone());
        }
        // A script may read a cookie, and send it back in a header.
        for (name, value) in cookies_set(got) {
            jar.get(name).inspect(|own| self.add_token(value, Token { name: None, value: (*own).clone() }));
        }
    }

    fn add_token(&mut self, given: &str, token: Token) {
        if given != token.value && is_token(given) && is_token(&token.value) {
            self.originals.insert(token.value.clone(), given.to_owned());
            self.tokens.insert(given.to_owned(), token);
        }
    }

    /// Notes the values at which the body that the client `got` and this app's `own` differ: CSRF tokens, and after a
    /// write all that may be keys of what it made.
    pub fn learn_tokens(&mut self, got: &Value, own: &Value, is_write: bool, vocabulary: &Vocabulary) {
        let (mut pending, mut found) = (vec![("", got, own)], 0);
        while let Some((key, got, own)) = pending.pop().filter(|_| found < MAX_TOKENS) {
            match (got, own) {
                (Value::String(got), Value::String(own)) if got != own => {
                    let is_key =
                        vocabulary.is_secret(key) || vocabulary.is_id(key) || vocabulary.is_random(key);
                    if vocabulary.is_csrf(key) || (is_write && is_key) {
                        found += 1;
                        self.add_token(got, Token { name: None, value: own.clone() });
                    }
                }
                (Value::Array(got), Value::Array(own)) => {
                    pending.extend(got.iter().zip(own).map(|(a, b)| (key, a, b)))
                }
                (Value::Object(got), Value::Object(own)) => {
                    let [given, field] = [got, own].map(|fields| {
                        let field = fields
                            .iter()
                            .find(|(name, _)| key == "fields" && vocabulary.is_csrf_field(name))?;
                        Some((field.0, field.1.as_str()?))
                    });
                    if let Some(((_, given), (name, value))) = given.zip(field) {
                        self.add_token(given, Token { name: Some(name.clone()), value: value.to_owned() });
                    } else {
                        pending.extend(
                            got.iter().filter_map(|(key, it)| Some((key.as_str(), it, own.get(key)?))),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// `text` with this app's value for each part between two `marks` that is a token.
    fn in_parts(&mut self, text: &str, mark: char) -> String {
        let own = |part: &str| self.tokens.get(part).map_or_else(|| part.to_owned(), |it| it.value);
        text.split(mark).map(own).collect::<Vec<_>>().join(&mark.to_string())
    }

    /// A query or a form with this app's tokens. All else stays as it was spelled.
    fn in_pairs(&mut self, pairs: &str) -> String {
        let own = |pair: &str| {
            let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
            let token = self.tokens.get(&value)?;
            let name = token.name.as_deref().unwrap_or(&name);
            Some(form_urlencoded::Serializer::new(String::new()).append_pair(name, &token.value).finish())
        };
        let own: Vec<_> = pairs.split('&').map(own).collect();
        pairs
            .split('&')
            .zip(&own)
            .map(|(old, new)| new.as_deref().unwrap_or(old))
            .collect::<Vec<_>>()
            .join("&")
    }

    pub fn target(&mut self, target: &str) -> String {
        match target.split_once('?') {
            _ if self.tokens.is_empty() => target.to_owned(),
            Some((path, query)) => format!("{}?{}", self.in_parts(path, '/'), self.in_pairs(query)),
            None => self.in_parts(target, '/'),
        }
    }

    /// The client's cookies, unless this app has set its own under the same names, and its others too.
    pub fn headers(&mut self, sent: &Headers) -> Headers {
        let (jar, mut headers) = (self.jar_of(sent), sent.clone());
        if !self.tokens.is_empty() {
            headers.iter_mut().for_each(|(_, value)| *value = self.in_parts(value, ' '));
        }
        if !jar.is_empty() {
            let kept = cookies_sent(sent).filter(|(name, _)| !jar.contains_key(*name));
            let own =
                jar.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (&**name, &**value));
            let all: Vec<_> = kept.chain(own).map(|(name, value)| format!("{name}={value}")).collect();
            headers.retain(|(name, _)| name != "cookie");
            headers.push(("cookie".to_owned(), all.join("; ")));
        }
        headers
    }

    /// `body` with this app's tokens. A multipart body that changes gets a new boundary in `headers`.
    pub fn body(&mut self, body: &[u8], headers: &mut Headers) -> Vec<u8> {
        let media_type = headers.iter_mut().find(|(name, _)| name == "content-type");
        let Some((_, media_type)) = media_type.filter(|_| !self.tokens.is_empty()) else {
            return body.to_vec();
        };
        if let Some(mut fields) = read_multipart(&yardstick_probes::Media::parse(media_type), body) {
            let mut has_changed = false;
            for field in &mut fields {
                let Some(token) = str::from_utf8(&field.value).ok().and_then(|it| self.tokens.get(it)) else {
                    continue;
                };
                field.name = token.name.unwrap_or(field.name.clone());
                (field.value, has_changed) = (token.value.into(), true);
            }
            if has_changed {
                let written = write_multipart(&fields);
                *media_type = written.1;
                return written.0;
            }
        }
        match str::from_utf8(body) {
            Ok(text) if media_type.contains("urlencoded") => self.in_pairs(text).into(),
            Ok(text) if media_type.contains("json") => self.in_parts(text, '"').into(),
            _ => body.to_vec(),
        }
    }

    /// Puts the client's values in place of this app's tokens, so that the replies of both apps can be compared.
    pub fn restore(&mut self, observation: &mut Value) {
        match observation {
            _ if self.originals.is_empty() => {}
            Value::String(text) if text.len() >= SHORTEST => {
                let original = |part: &str| self.originals.get(part).unwrap_or_else(|| part.to_owned());
                let parts: Vec<_> = text.split('/').map(original).collect();
                *text = self.originals.get(text).unwrap_or_else(|| parts.join("/"));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.restore(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.restore(item)),
            _ => {}
        }
    }
}
