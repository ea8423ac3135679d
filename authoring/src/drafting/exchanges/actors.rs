//! Who sent each request.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use yardstick_suite::{Identity, Step, Suite, Text};

use super::nouns::{is_credential, is_csrf, is_opaque, is_password, is_user};
use super::{Exchange, Setting, Vault, file_stem, resolve};

const ANONYMOUS: &str = "anonymous";

/// An exchange, without the credentials that its identity adds.
#[derive(Debug)]
pub(super) struct Turn {
    pub exchange: Exchange,
    pub actor: String,
}

/// A client that keeps cookies.
struct Session {
    actor: String,
    cookies: BTreeMap<String, String>,
}

/// The suite's identities, and those that the traffic adds.
pub(super) struct Cast<'s> {
    suite: &'s Suite,
    setting: &'s Setting,
    /// The identity for each set of credentials that has been seen.
    known: BTreeMap<Vec<(String, String)>, String>,
    pub added: Vec<(String, String)>,
    pub notes: Vec<String>,
}

pub(super) fn most_frequent(turns: &[Turn]) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    turns.iter().for_each(|turn| *counts.entry(&turn.actor).or_default() += 1);
    turns
        .iter()
        .rev()
        .map(|turn| turn.actor.as_str())
        .max_by_key(|actor| counts[actor])
        .unwrap_or(ANONYMOUS)
        .into()
}

fn cookie(text: &str) -> Option<(String, String)> {
    let (name, value) = text.split(';').next()?.split_once('=')?;
    Some((name.trim().to_owned(), value.trim().to_owned()))
}

fn cookies_sent(exchange: &Exchange) -> Vec<(String, String)> {
    let headers = exchange.headers.iter().filter(|(name, _)| name == "cookie");
    headers.flat_map(|(_, value)| value.split(';')).filter_map(cookie).collect()
}

fn cookies_set(exchange: &Exchange) -> impl Iterator<Item = (String, String)> {
    exchange.response.iter().flat_map(|response| response.headers("set-cookie")).filter_map(cookie)
}

fn basic(header: &str) -> Option<(String, String)> {
    let (_, encoded) = header.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))?;
    let text = String::from_utf8_lossy(&BASE64_STANDARD.decode(encoded.trim()).ok()?).into_owned();
    text.split_once(':').map(|(user, password)| (user.to_owned(), password.to_owned()))
}

/// A header's scheme with its space, if it has one, and its token.
pub(super) fn scheme_and_token(header: &str) -> (&str, &str) {
    let is_scheme = |space: &usize| header[..*space].bytes().all(|byte| byte.is_ascii_alphabetic());
    header.split_at(header.find(' ').filter(is_scheme).map_or(0, |space| space + 1))
}

/// Whether `value` came from the app, or from a variable that an earlier request sets.
fn was_issued(value: &str, earlier: &[Turn], vault: &Vault) -> bool {
    let spelled = vault.text(value);
    earlier.iter().any(|Turn { exchange, .. }| {
        exchange.binds.iter().any(|(symbol, _)| spelled.contains(&format!("${{{symbol}}}")))
            || value.len() >= 6
                && exchange.response.iter().any(|response| {
                    response.headers.iter().any(|(_, header)| header.contains(value))
                        || response.text().is_some_and(|text| text.replace("\\/", "/").contains(value))
                })
    })
}

impl<'s> Cast<'s> {
    pub fn new(suite: &'s Suite, setting: &'s Setting) -> Self {
        Cast { suite, setting, known: BTreeMap::new(), added: vec![], notes: vec![] }
    }

    /// Gives each exchange to an identity, and puts every password into the vault.
    pub fn assign(&mut self, exchanges: Vec<Exchange>, vault: &mut Vault) -> Vec<Turn> {
        let tracks_cookies = exchanges.iter().any(|exchange| exchange.header("cookie").is_some())
            && exchanges.iter().any(|exchange| cookies_set(exchange).next().is_some());
        let set: Vec<_> = exchanges.iter().flat_map(cookies_set).map(|(name, _)| name).collect();
        let signs_in = exchanges.iter().flat_map(Exchange::fields).any(|(name, _)| is_password(&name));
        let (mut turns, mut sessions) = (Vec::<Turn>::new(), Vec::<Session>::new());
        for mut exchange in exchanges {
            let login = keep_passwords(&exchange, vault);
            let sent = cookies_sent(&exchange);
            let is_own = |(name, value): &(String, String)| {
                is_credential(name) && !was_issued(scheme_and_token(value).1, &turns, vault)
            };
            let (mut credentials, rest): (Vec<_>, _) = std::mem::take(&mut exchange.headers)
                .into_iter()
                .filter(|(name, _)| {
                    !name.starts_with("proxy-") && !name.starts_with("sec-") && name != "postman-token"
                })
                .partition(is_own);
            exchange.headers = rest;
            // An identity has one value for each header.
            let mut names = std::collections::HashSet::new();
            credentials.retain(|(name, _)| names.insert(name.clone()));
            let is_older = |name: &String| {
                let lower = name.to_lowercase();
                !set.contains(name)
                    && !is_csrf(name)
                    && (is_credential(name) || lower.contains("sess") || lower.ends_with("sid"))
            };
            if credentials.is_empty() && !signs_in && self.setting.identity.is_none() {
                let older = sent
                    .iter()
                    .filter(|(name, _)| is_older(name))
                    .map(|(name, value)| format!("{name}={value}"));
                let older = older.collect::<Vec<_>>().join("; ");
                credentials.extend((!older.is_empty()).then(|| ("cookie".to_owned(), older)));
            }
            if !credentials.is_empty() {
                let actor = self.holder(credentials, &exchange, vault);
                turns.push(Turn { exchange, actor });
                continue;
            }
            let shared = |session: &Session| {
                sent.iter().filter(|(name, value)| session.cookies.get(name) == Some(value)).count()
            };
            let best = (0..sessions.len()).max_by_key(|index| shared(&sessions[*index]));
            let is_stranger = tracks_cookies && !sent.iter().any(|(name, _)| set.contains(name));
            let own = if is_stranger {
                sessions.iter().position(|session| session.cookies.is_empty())
            } else {
                best
            };
            let index = own.unwrap_or_else(|| {
                let actor = match sessions.len() {
                    0 => self.setting.identity.clone().filter(|_| !signs_in).unwrap_or(ANONYMOUS.into()),
                    count => self.visitor(count + 1),
                };
                sessions.push(Session { actor, cookies: BTreeMap::new() });
                sessions.len() - 1
            });
            let session = &mut sessions[index];
            session.cookies.extend(cookies_set(&exchange));
            match login
                .filter(|_| !exchange.is_refused())
                .and_then(|login| self.signs_in_by(&exchange, &login))
            {
                Some(identity) => session.actor = identity,
                None => turns.push(Turn { exchange, actor: session.actor.clone() }),
            }
        }
        turns
    }

    fn identities(&self) -> impl Iterator<Item = &'s Identity> + use<'s> {
        self.suite.config.identities.values().map(|actor| &**actor)
    }

    /// Whether a suite's text is `value`; `None` if that cannot be told here.
    fn is(&self, text: &Text, value: &str) -> Option<bool> {
        resolve(text, &self.setting.seeded).map(|known| known == value)
    }

    /// The identity whose own `login` does what this request did: it was let in by a redirect and a cookie.
    fn signs_in_by(&self, exchange: &Exchange, (user, password): &(String, String)) -> Option<String> {
        let is_let_in =
            exchange.response.as_ref()?.status / 100 == 3 && cookies_set(exchange).next().is_some();
        let sent = exchange.fields();
        let does_it = |identity: &&Identity| {
            let typed: Vec<_> = identity.login.last().into_iter().flat_map(Step::named_values).collect();
            let has = |name: &str, value: &str| {
                sent.iter().any(|field| (field.0.as_str(), field.1.as_str()) == (name, value))
            };
            typed.iter().any(|(name, text)| has(name, user) && self.is(text, user) == Some(true))
                && typed
                    .iter()
                    .any(|(name, text)| has(name, password) && self.is(text, password) != Some(false))
        };
        self.identities().find(does_it).filter(|_| is_let_in).map(|identity| identity.name.clone())
    }

    /// An identity with nothing but cookies of its own.
    fn visitor(&mut self, number: usize) -> String {
        let name = format!("visitor-{number}");
        if !self.suite.config.identities.contains_key(&name)
            && self.added.iter().all(|(known, _)| *known != name)
        {
            self.added.push((name.clone(), "# A further client, with cookies of its own.\n".to_owned()));
        }
        name
    }

    /// The identity that has these credentials. It is added if the suite has none.
    fn holder(
        &mut self,
        credentials: Vec<(String, String)>,
        exchange: &Exchange,
        vault: &mut Vault,
    ) -> String {
        if let Some(name) = self.known.get(&credentials) {
            return name.clone();
        }
        let is_rejected = exchange.response.as_ref().is_some_and(|response| response.status == 401);
        let has = |identity: &Identity, (name, value): &(String, String)| {
            let by_basic =
                identity.basic.as_ref().zip(basic(value)).is_some_and(|(own, (user, password))| {
                    (self.is(&own.0, &user) == Some(true) || own.0.source == vault.text(&user))
                        && self.is(&own.1, &password).unwrap_or(!is_rejected)
                });
            let by_bearer =
                identity.bearer.iter().any(|own| self.is(own, scheme_and_token(value).1) == Some(true));
            let mut headers =
                identity.headers.iter().filter(|(own, _)| own.source.eq_ignore_ascii_case(name));
            by_basic || by_bearer || headers.any(|(_, own)| self.is(own, value) == Some(true))
        };
        let own =
            self.identities().find(|identity| credentials.iter().all(|credential| has(identity, credential)));
        let is_token = credentials.iter().all(|(_, value)| basic(value).is_none());
        let given = self.setting.identity.clone().filter(|_| is_token && !is_rejected);
        let name = match own.map(|identity| identity.name.clone()).or(given) {
            Some(name) => name,
            None => self.add(&credentials, is_rejected, vault),
        };
        self.known.insert(credentials, name.clone());
        name
    }

    fn add(&mut self, credentials: &[(String, String)], is_rejected: bool, vault: &mut Vault) -> String {
        let pair = credentials.iter().find_map(|(_, value)| basic(value));
        let is_session = credentials.iter().any(|(name, _)| name == "cookie");
        let stem =
            match pair.filter(|(user, password)| is_a_name(user, password) && !vault.has_placeholder(user)) {
                Some((user, _)) => {
                    file_stem(user.split('@').next().unwrap_or(&user)).replace(|c: char| !c.is_ascii(), "x")
                }
                None if is_session => "session".to_owned(),
                None => "client".to_owned(),
            };
        let stem = if is_rejected { format!("{stem}-rejected") } else { stem };
        if is_session {
            self.notes.push(
                "the traffic began in a session that was open already, and a fresh instance will not know its \
                 cookie: include the login, or give `--as` an identity that has a `login`"
                    .to_owned(),
            );
        }
        // An earlier run may have added this identity. Its variable is then unset, or it would have matched.
        let is_from_before = |identity: &Identity| {
            let is_unset = |text: &Text| text.source.contains("${env:") && self.is(text, "").is_none();
            identity.basic.as_ref().is_none_or(|(user, _)| is_unset(user) || is_rejected)
                && identity.credentials().any(|text| is_unset(text) || is_rejected)
        };
        let is_usable = |name: &String| {
            !self.known.values().any(|known| known == name)
                && self.suite.config.identities.get(name).is_none_or(|identity| is_from_before(identity))
        };
        let name = crate::drafting::emit::first_free(&stem, "-", is_usable);
        let toml = definition(&name, credentials, is_rejected, vault);
        if !self.suite.config.identities.contains_key(&name) {
            self.added.push((name.clone(), toml));
        }
        name
    }
}

/// Some APIs take their key in place of the user's name.
fn is_a_name(user: &str, password: &str) -> bool {
    let is_key = user.len() >= 20 || (is_opaque(user) && password.len() <= 1);
    !user.is_empty() && (user.contains('@') || !is_key)
}

/// The lines of TOML that give an identity these credentials. Those that the app rejected need not be real.
fn definition(
    identity: &str,
    credentials: &[(String, String)],
    is_rejected: bool,
    vault: &mut Vault,
) -> String {
    let (mut toml, mut headers) = (String::new(), Vec::new());
    let quoted = |text: String| Value::from(text).to_string();
    for (name, value) in credentials {
        let (scheme, token) = scheme_and_token(value);
        let hidden = |vault: &mut Vault, secret: &str, what: &str| match is_rejected {
            true => "rejected-on-purpose".to_owned(),
            false => vault.keep(secret, &format!("{identity} {what}"), &format!("the {what} of {identity}")),
        };
        if let Some((user, password)) = basic(value).filter(|_| name == "authorization") {
            let user =
                if is_a_name(&user, &password) { vault.text(&user) } else { hidden(vault, &user, "key") };
            let password = hidden(vault, &password, "password");
            toml += &format!("basic = {{ user = {}, password = {} }}\n", quoted(user), quoted(password));
        } else if name == "authorization" && scheme.eq_ignore_ascii_case("bearer ") {
            toml += &format!("bearer = {}\n", quoted(hidden(vault, token, "token")));
        } else {
            let secret = hidden(vault, token, if name == "cookie" { "cookie" } else { "token" });
            headers.push(format!("{} = {}", quoted(name.clone()), quoted(format!("{scheme}{secret}"))));
        }
    }
    if headers.is_empty() { toml } else { format!("{toml}headers = {{ {} }}\n", headers.join(", ")) }
}

/// Puts the request's passwords into the vault. Gives the user and the password, if it looks like a login.
fn keep_passwords(exchange: &Exchange, vault: &mut Vault) -> Option<(String, String)> {
    const SWITCHES: [&str; 7] = ["", "true", "false", "on", "off", "0", "1"];
    let fields = exchange.fields();
    let user = fields.iter().find(|(name, value)| is_user(name) && !value.is_empty()).map(|(_, user)| user);
    let passwords: Vec<_> = fields
        .iter()
        .filter(|(name, value)| is_password(name) && !SWITCHES.contains(&value.as_str()))
        .collect();
    for (_, password) in &passwords {
        vault.keep_password(password, user.map(String::as_str));
    }
    match passwords.as_slice() {
        [(_, password)] => Some((user?.clone(), password.clone())),
        _ => None,
    }
}
