//! Who sent each request.

use std::collections::{BTreeMap, HashSet};

use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;

use super::identities::{Identities, scheme_and_token};
use super::nouns::is_user;
use super::redactor::Redactor;
use super::traffic::{ActorExchange, Exchange, Setting};

const ANONYMOUS: &str = "anonymous";

/// A client that keeps cookies.
struct Session {
    actor: String,
    cookies: BTreeMap<String, String>,
}

/// Tells which identity sent each request.
pub(super) struct ActorResolver<'s> {
    vocabulary: &'s Vocabulary,
    setting: &'s Setting,
    pub identities: Identities<'s>,
}

/// The identity that sent the most requests.
pub(super) fn most_frequent(assigned: &[ActorExchange]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    assigned.iter().for_each(|it| *counts.entry(&it.actor).or_default() += 1);
    assigned
        .iter()
        .rev()
        .map(|it| it.actor.as_str())
        .max_by_key(|actor| counts[actor])
        .unwrap_or(ANONYMOUS)
        .into()
}

/// Whether `value` came from the app, or from a variable that an earlier request sets.
fn was_issued(value: &str, earlier: &[ActorExchange], redactor: &Redactor) -> bool {
    let spelled = redactor.text(value);
    earlier.iter().any(|ActorExchange { exchange, .. }| {
        exchange.binds.iter().any(|(symbol, _)| spelled.contains(&format!("${{{symbol}}}")))
            || value.len() >= 6
                && exchange.response.iter().any(|response| {
                    response.headers.iter().any(|(_, header)| header.contains(value))
                        || response.text().is_some_and(|text| text.replace("\\/", "/").contains(value))
                })
    })
}

impl<'s> ActorResolver<'s> {
    pub fn new(suite: &'s Suite, vocabulary: &'s Vocabulary, setting: &'s Setting) -> Self {
        ActorResolver { vocabulary, setting, identities: Identities::new(suite, setting) }
    }

    /// Gives each exchange to an identity, and tells the redactor of every password. A login that the
    /// identity performs by itself is left out.
    pub fn assign(&mut self, exchanges: Vec<Exchange>, redactor: &mut Redactor) -> Vec<ActorExchange> {
        let vocabulary = self.vocabulary;
        let issued: Vec<_> = exchanges.iter().flat_map(Exchange::cookies_set).map(|(name, _)| name).collect();
        let tracks_cookies =
            !issued.is_empty() && exchanges.iter().any(|exchange| exchange.header("cookie").is_some());
        let signs_in =
            exchanges.iter().flat_map(Exchange::fields).any(|(name, _)| vocabulary.is_password(&name));
        let (mut assigned, mut sessions) = (Vec::<ActorExchange>::new(), Vec::<Session>::new());
        for mut exchange in exchanges {
            let login = keep_passwords(vocabulary, &exchange, redactor);
            let cookies = exchange.cookies_sent();
            let mut credentials = take_credentials(vocabulary, &mut exchange, &assigned, redactor);
            if credentials.is_empty() && !signs_in && self.setting.identity.is_none() {
                credentials.extend(earlier_session(vocabulary, &cookies, &issued));
            }
            if !credentials.is_empty() {
                let actor = self.identities.holder(credentials, &exchange, redactor);
                assigned.push(ActorExchange { exchange, actor });
                continue;
            }
            let shared = |session: &Session| {
                cookies.iter().filter(|(name, value)| session.cookies.get(name) == Some(value)).count()
            };
            let is_new_client = tracks_cookies && !cookies.iter().any(|(name, _)| issued.contains(name));
            let known = if is_new_client {
                sessions.iter().position(|session| session.cookies.is_empty())
            } else {
                (0..sessions.len()).max_by_key(|index| shared(&sessions[*index]))
            };
            let index = known.unwrap_or_else(|| {
                let actor = match (sessions.len(), &self.setting.identity) {
                    (0, Some(identity)) if !signs_in => identity.clone(),
                    (0, _) => ANONYMOUS.to_owned(),
                    (count, _) => self.identities.visitor(count + 1),
                };
                sessions.push(Session { actor, cookies: BTreeMap::new() });
                sessions.len() - 1
            });
            let session = &mut sessions[index];
            session.cookies.extend(exchange.cookies_set());
            // A client whose cookies were all cleared is no new one.
            session.cookies.retain(|_, value| !value.is_empty());
            match login.and_then(|login| self.identities.signs_in_by(&exchange, &login)) {
                Some(identity) => session.actor = identity,
                None => assigned.push(ActorExchange { exchange, actor: session.actor.clone() }),
            }
        }
        assigned
    }
}

/// Takes out of the request the credential headers that no `earlier` response issued, one of each name.
fn take_credentials(
    vocabulary: &Vocabulary,
    exchange: &mut Exchange,
    earlier: &[ActorExchange],
    redactor: &Redactor,
) -> Vec<(String, String)> {
    let is_from_tool =
        |name: &str| name.starts_with("proxy-") || name.starts_with("sec-") || name == "postman-token";
    let is_own = |(name, value): &(String, String)| {
        vocabulary.is_token_or_key(name) && !was_issued(scheme_and_token(value).1, earlier, redactor)
    };
    let headers = std::mem::take(&mut exchange.headers).into_iter().filter(|(name, _)| !is_from_tool(name));
    let (mut credentials, rest): (Vec<_>, _) = headers.partition(is_own);
    exchange.headers = rest;
    let mut names = HashSet::new();
    credentials.retain(|(name, _)| names.insert(name.clone()));
    credentials
}

/// A `Cookie` header with the session cookies that are older than the traffic, which `issued` the others.
fn earlier_session(
    vocabulary: &Vocabulary,
    cookies: &[(String, String)],
    issued: &[String],
) -> Option<(String, String)> {
    let is_older = |name: &String| !issued.contains(name) && is_session_cookie(vocabulary, name);
    let older: Vec<_> = cookies
        .iter()
        .filter(|(name, _)| is_older(name))
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    (!older.is_empty()).then(|| ("cookie".to_owned(), older.join("; ")))
}

fn is_session_cookie(vocabulary: &Vocabulary, name: &str) -> bool {
    let lower = name.to_lowercase();
    !vocabulary.is_csrf(name)
        && (vocabulary.is_token_or_key(name) || lower.contains("sess") || lower.ends_with("sid"))
}

/// Tells the redactor of the request's passwords. Gives the user and the password if it looks like a login.
fn keep_passwords(
    vocabulary: &Vocabulary,
    exchange: &Exchange,
    redactor: &mut Redactor,
) -> Option<(Option<String>, String)> {
    const SWITCHES: [&str; 7] = ["", "true", "false", "on", "off", "0", "1"];
    let fields = exchange.fields();
    let user = fields
        .iter()
        .find(|(name, value)| is_user(vocabulary, name) && !value.is_empty())
        .map(|(_, user)| user);
    let passwords: Vec<_> = fields
        .iter()
        .filter(|(name, value)| vocabulary.is_password(name) && !SWITCHES.contains(&value.as_str()))
        .collect();
    for (_, password) in &passwords {
        redactor.keep_password(password, user.map(String::as_str));
    }
    match passwords.as_slice() {
        [(_, password)] => Some((user.cloned(), password.clone())),
        _ => None,
    }
}
