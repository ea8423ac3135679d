//! The suite's identities as people, each of whom may have several ways in.
//!
//! The seed's `user:alice` is the id of the person `alice`.

use std::collections::BTreeSet;

use yardstick_suite::{Identity, Suite};
use yardstick_vocabulary::Vocabulary;

use crate::drafting::trying::call::{kind, person};

pub(super) const ANONYMOUS: &str = "anonymous";

#[derive(Debug)]
struct Member {
    identity: String,
    /// It signs in by requests, and has a session.
    has_login: bool,
    /// The symbols that its login binds.
    symbols: Vec<String>,
    /// The CSRF token among those.
    token: Option<String>,
    /// The user name of its basic authentication.
    user: Option<String>,
    has_bearer: bool,
}

#[derive(Debug, Default)]
pub(super) struct Cast {
    members: Vec<Member>,
    /// The people whose accounts exist only in the tests that make them.
    pub passing: BTreeSet<String>,
    /// The seed's symbols for people.
    symbols: Vec<String>,
}

impl Cast {
    pub fn of(suite: &Suite, vocabulary: &Vocabulary) -> Self {
        let member = |identity: &Identity| Member {
            identity: identity.name.clone(),
            has_login: !identity.login.is_empty(),
            symbols: identity
                .login
                .iter()
                .flat_map(|step| &step.binds)
                .map(|it| it.symbol.to_string())
                .collect(),
            token: (identity.login.iter().flat_map(|step| &step.binds).map(|bind| bind.symbol.to_string()))
                .rfind(|symbol| vocabulary.is_csrf(kind(symbol))),
            user: identity.basic.as_ref().map(|(user, _)| user.source.clone()),
            has_bearer: identity.bearer.is_some(),
        };
        let named = suite.config.identities.values().filter(|identity| identity.name != ANONYMOUS);
        let mut cast = Cast { members: named.map(|identity| member(identity)).collect(), ..Cast::default() };
        let symbols = suite.seed.bound_symbols().map(ToString::to_string);
        cast.symbols =
            symbols.filter(|it| vocabulary.is_person(kind(it)) && cast.named_by(it).is_some()).collect();
        cast
    }

    fn member(&self, identity: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.identity == identity)
    }

    pub fn identities(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.identity.as_str())
    }

    /// The identities that every test can use.
    pub fn standing(&self) -> Vec<String> {
        self.identities().filter(|name| !self.passing.contains(person(name))).map(str::to_owned).collect()
    }

    pub fn is_person(&self, name: &str) -> bool {
        self.members.iter().any(|member| person(&member.identity) == name)
    }

    /// The person who has the name of `symbol`.
    pub fn named_by<'t>(&self, symbol: &'t str) -> Option<&'t str> {
        symbol.split_once(':').map(|(_, name)| name).filter(|name| self.is_person(name))
    }

    /// The seed's symbol for `person`.
    pub fn symbol_of(&self, person: &str) -> Option<&str> {
        self.symbols.iter().map(String::as_str).find(|symbol| self.named_by(symbol) == Some(person))
    }

    /// Whether `symbol` is the seed's id of a person.
    pub fn is_standing(&self, symbol: &str) -> bool {
        self.symbols.iter().any(|known| known == symbol)
    }

    /// The identities that every test can use: those that have a login, or else the others.
    pub fn peers(&self, has_login: bool) -> impl Iterator<Item = &str> {
        let peers = self.members.iter().filter(move |member| member.has_login == has_login);
        peers.map(|member| member.identity.as_str()).filter(|name| !self.passing.contains(person(name)))
    }

    /// The identity of `other` that comes in as `identity` does.
    pub fn counterpart(&self, identity: &str, other: &str) -> Option<&str> {
        let has_login = self.member(identity)?.has_login;
        self.identity_of(other, has_login)
    }

    pub fn identity_of(&self, own: &str, has_login: bool) -> Option<&str> {
        let is_meant = |member: &&Member| person(&member.identity) == own && member.has_login == has_login;
        self.members.iter().find(is_meant).map(|member| member.identity.as_str())
    }

    pub fn has_login(&self, identity: &str) -> bool {
        self.member(identity).is_some_and(|member| member.has_login)
    }

    pub fn is_bound_by_login(&self, identity: &str, symbol: &str) -> bool {
        self.member(identity).is_some_and(|member| member.symbols.iter().any(|bound| bound == symbol))
    }

    /// The CSRF token that the login of `identity` binds.
    pub fn token(&self, identity: &str) -> Option<&str> {
        self.member(identity)?.token.as_deref()
    }

    /// Treats `token` as if the login of `identity` bound it.
    pub fn give_token(&mut self, identity: &str, token: &str) {
        for member in self.members.iter_mut().filter(|member| member.identity == identity) {
            member.symbols.push(token.to_owned());
            member.token = Some(token.to_owned());
        }
    }

    /// An identity like this one, whose password or token is wrong.
    pub fn impostor(&self, identity: &str) -> Option<(&'static str, serde_json::Value)> {
        match self.member(identity)? {
            Member { has_bearer: true, .. } => {
                Some(("a junk token", serde_json::json!({"bearer": "not-a-token"})))
            }
            Member { user: Some(user), .. } => Some((
                "a wrong password",
                serde_json::json!({"basic": {"user": user, "password": "not-the-password"}}),
            )),
            _ => None,
        }
    }
}
