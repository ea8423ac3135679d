//! Matching credentials to the suite's identities, and adding those that it lacks.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use yardstick_suite::{Identity, Step, Suite, Text};

use super::draft::file_stem;
use super::nouns::is_opaque;
use super::redactor::{Redactor, resolve};
use super::traffic::{Exchange, Setting};

/// The suite's identities, and those that the traffic adds.
pub(super) struct Identities<'s> {
    suite: &'s Suite,
    setting: &'s Setting,
    /// The identity for each set of credentials that has been seen.
    known: BTreeMap<Vec<(String, String)>, String>,
    /// The name of each new identity, and the lines of TOML that define it.
    pub added: Vec<(String, String)>,
    pub notes: Vec<String>,
}

impl<'s> Identities<'s> {
    pub fn new(suite: &'s Suite, setting: &'s Setting) -> Self {
        Identities { suite, setting, known: BTreeMap::new(), added: vec![], notes: vec![] }
    }

    fn declared(&self) -> impl Iterator<Item = &'s Identity> + use<'s> {
        self.suite.config.identities.values().map(|actor| &**actor)
    }

    /// Whether a suite's text is `value`; `None` if that cannot be told here.
    fn equals(&self, text: &Text, value: &str) -> Option<bool> {
        resolve(text, &self.setting.seeded).map(|known| known == value)
    }

    /// The identity whose own `login` sends this user and password, or a password alone. The request must have been let in, by a
    /// redirect that sets a cookie.
    pub fn signs_in_by(
        &self,
        exchange: &Exchange,
        (user, password): &(Option<String>, String),
    ) -> Option<String> {
        let is_let_in =
            exchange.response.as_ref()?.status / 100 == 3 && exchange.cookies_set().next().is_some();
        if !is_let_in {
            return None;
        }
        let sent = exchange.fields();
        let does_it = |identity: &&Identity| {
            let typed: Vec<_> = identity.login.last().into_iter().flat_map(Step::named_values).collect();
            let has = |name: &str, value: &str| {
                sent.iter().any(|field| (field.0.as_str(), field.1.as_str()) == (name, value))
            };
            let names = |user: &String| {
                typed.iter().any(|(name, text)| has(name, user) && self.equals(text, user) == Some(true))
            };
            user.as_ref().map_or(sent.len() == 1, names)
                && typed
                    .iter()
                    .any(|(name, text)| has(name, password) && self.equals(text, password) != Some(false))
        };
        self.declared().find(does_it).map(|identity| identity.name.clone())
    }

    /// An identity with nothing but cookies of its own.
    pub fn visitor(&mut self, number: usize) -> String {
        let name = format!("visitor-{number}");
        if !self.suite.config.identities.contains_key(&name)
            && self.added.iter().all(|(known, _)| *known != name)
        {
            self.added.push((name.clone(), "# A further client, with cookies of its own.\n".to_owned()));
        }
        name
    }

    /// The identity that has these credentials. It is added if the suite has none.
    pub fn holder(
        &mut self,
        credentials: Vec<(String, String)>,
        exchange: &Exchange,
        redactor: &mut Redactor,
    ) -> String {
        if let Some(name) = self.known.get(&credentials) {
            return name.clone();
        }
        let is_rejected = exchange.response.as_ref().is_some_and(|response| response.status == 401);
        let has = |identity: &Identity, (name, value): &(String, String)| {
            let by_basic =
                identity.basic.as_ref().zip(basic(value)).is_some_and(|(own, (user, password))| {
                    (self.equals(&own.0, &user) == Some(true) || own.0.source == redactor.text(&user))
                        && self.equals(&own.1, &password).unwrap_or(!is_rejected)
                });
            let by_bearer =
                identity.bearer.iter().any(|own| self.equals(own, scheme_and_token(value).1) == Some(true));
            let mut headers =
                identity.headers.iter().filter(|(own, _)| own.source.eq_ignore_ascii_case(name));
            by_basic || by_bearer || headers.any(|(_, own)| self.equals(own, value) == Some(true))
        };
        let own =
            self.declared().find(|identity| credentials.iter().all(|credential| has(identity, credential)));
        let is_token = credentials.iter().all(|(_, value)| basic(value).is_none());
        let given = if is_token && !is_rejected { self.setting.identity.clone() } else { None };
        let name = match own.map(|identity| identity.name.clone()).or(given) {
            Some(name) => name,
            None => self.add(&credentials, is_rejected, redactor),
        };
        self.known.insert(credentials, name.clone());
        name
    }

    fn add(
        &mut self,
        credentials: &[(String, String)],
        is_rejected: bool,
        redactor: &mut Redactor,
    ) -> String {
        let pair = credentials.iter().find_map(|(_, value)| basic(value));
        let is_session = credentials.iter().any(|(name, _)| name == "cookie");
        let stem = match pair
            .filter(|(user, password)| is_a_name(user, password) && !redactor.has_placeholder(user))
        {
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
            let is_unset = |text: &Text| text.source.contains("${env:") && self.equals(text, "").is_none();
            identity.basic.as_ref().is_none_or(|(user, _)| is_unset(user) || is_rejected)
                && identity.credentials().any(|text| is_unset(text) || is_rejected)
        };
        let is_usable = |name: &String| {
            !self.known.values().any(|known| known == name)
                && self.suite.config.identities.get(name).is_none_or(|identity| is_from_before(identity))
        };
        let name = crate::drafting::emit::first_free(&stem, "-", is_usable);
        let toml = definition(&name, credentials, is_rejected, redactor);
        if !self.suite.config.identities.contains_key(&name) {
            self.added.push((name.clone(), toml));
        }
        name
    }
}

/// The user and the password in an `Authorization: Basic` header.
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

/// Whether the user of a basic login is a name. Some APIs take their key in its place.
fn is_a_name(user: &str, password: &str) -> bool {
    let is_key = user.len() >= 20 || (is_opaque(user) && password.len() <= 1);
    !user.is_empty() && (user.contains('@') || !is_key)
}

/// The lines of TOML that give an identity these credentials. Those that the app rejected need not be real.
fn definition(
    identity: &str,
    credentials: &[(String, String)],
    is_rejected: bool,
    redactor: &mut Redactor,
) -> String {
    let (mut toml, mut headers) = (String::new(), Vec::new());
    let quoted = |text: String| Value::from(text).to_string();
    for (name, value) in credentials {
        let (scheme, token) = scheme_and_token(value);
        let hidden = |redactor: &mut Redactor, secret: &str, what: &str| {
            if is_rejected {
                "rejected-on-purpose".to_owned()
            } else {
                redactor.keep(secret, &format!("{identity} {what}"), &format!("the {what} of {identity}"))
            }
        };
        if let Some((user, password)) = basic(value)
            && name == "authorization"
        {
            let user = if is_a_name(&user, &password) {
                redactor.text(&user)
            } else {
                hidden(redactor, &user, "key")
            };
            let password = hidden(redactor, &password, "password");
            toml += &format!("basic = {{ user = {}, password = {} }}\n", quoted(user), quoted(password));
        } else if name == "authorization" && scheme.eq_ignore_ascii_case("bearer ") {
            toml += &format!("bearer = {}\n", quoted(hidden(redactor, token, "token")));
        } else {
            let secret = hidden(redactor, token, if name == "cookie" { "cookie" } else { "token" });
            headers.push(format!("{} = {}", quoted(name.clone()), quoted(format!("{scheme}{secret}"))));
        }
    }
    if headers.is_empty() { toml } else { format!("{toml}headers = {{ {} }}\n", headers.join(", ")) }
}
