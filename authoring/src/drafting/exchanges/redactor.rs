//! Replacing the credentials in traffic with references to environment variables.

use std::collections::BTreeMap;

use url::form_urlencoded::byte_serialize;
use yardstick_golden::Symbols;
use yardstick_golden::value::text_of;
use yardstick_runtime::Secrets;
use yardstick_suite::spec::Template;
use yardstick_suite::{Piece, Step, Suite, Text};
use yardstick_vocabulary::{Vocabulary, words};

use crate::drafting::emit::first_free;

/// A shorter secret is replaced only where it is a whole value, since it could stand inside another by
/// chance.
const SHORTEST_INSIDE: usize = 8;

/// Whether a secret is one of the words that requests are made of, as in `grant_type=password`.
pub(super) fn is_a_word(secret: &str) -> bool {
    ["password", "secret"].iter().any(|word| secret.eq_ignore_ascii_case(word))
}

/// What a suite's text stands for, if the environment and the seed are enough to tell.
pub(crate) fn resolve(text: &Text, seeded: &Symbols) -> Option<String> {
    let piece = |piece: &Piece| match piece {
        Piece::Literal(text) => Some(text.clone()),
        Piece::Symbol(symbol) => match symbol.variable() {
            Some(name) => std::env::var(name).ok(),
            None => Some(text_of(seeded.get(symbol)?)?.into_owned()),
        },
        Piece::Origin | Piece::Date(_) | Piece::Totp { .. } => None,
    };
    text.pieces.iter().map(piece).collect()
}

/// `name` as shells spell a variable.
pub(crate) fn variable_name(name: &str) -> String {
    let name = words(name).join("_").to_uppercase().replace(|c: char| !c.is_ascii(), "");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("APP_{name}") }
}

/// Knows the secrets that were seen, and writes texts with a reference in place of each.
#[derive(Debug, Default)]
pub(crate) struct Redactor {
    /// Each secret, and the reference that is written in its place.
    secrets: Vec<(String, String)>,
    placeholders: Vec<(String, String)>,
    /// What each variable must hold.
    variables: BTreeMap<String, String>,
    /// The reference by which the suite gives each user's password.
    passwords: BTreeMap<String, Text>,
    /// Finds the secrets of the suite, and credentials by their looks.
    pub finder: Secrets,
}

impl Redactor {
    pub fn new(
        suite: &Suite,
        vocabulary: &Vocabulary,
        seeded: &Symbols,
        placeholders: Vec<(String, String)>,
    ) -> Redactor {
        let mut redactor = Redactor::default();
        for identity in suite.config.identities.values() {
            let is_reference = |text: &Text| matches!(text.pieces.as_slice(), [Piece::Symbol(_)]);
            for text in identity.secrets().iter().filter(|text| is_reference(text)) {
                redactor.secrets.extend(resolve(text, seeded).map(|value| (value, text.source.clone())));
            }
            let typed: Vec<_> =
                identity.login.iter().chain(&identity.browser_login).flat_map(Step::named_values).collect();
            let password = typed.iter().find(|(name, _)| vocabulary.is_password(name)).map(|(_, text)| text);
            let logins =
                password.into_iter().flat_map(|password| typed.iter().map(move |(_, user)| (user, password)));
            for (user, password) in
                logins.chain(identity.basic.iter().map(|(user, password)| (user, password)))
            {
                if is_reference(password) && resolve(password, seeded).is_none() {
                    redactor.passwords.insert(user.source.clone(), password.clone());
                }
            }
        }
        for (_, reference) in &placeholders {
            if let Some(name) = reference.strip_prefix("${env:").and_then(|rest| rest.strip_suffix('}')) {
                redactor
                    .variables
                    .insert(name.to_owned(), "what the collection's variable of that name holds".to_owned());
            }
        }
        Redactor { placeholders, finder: Secrets::of(suite, std::iter::empty()), ..redactor }
    }

    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.variables.clone().into_iter()
    }

    pub fn has_placeholder(&self, value: &str) -> bool {
        self.placeholders.iter().any(|(word, _)| value.contains(word))
    }

    pub fn reference(&self, value: &str) -> Option<String> {
        self.secrets.iter().find(|(known, _)| known == value).map(|(_, reference)| reference.clone())
    }

    /// The reference for a secret. A new one gets a variable named after `name`.
    pub fn keep(&mut self, value: &str, name: &str, meaning: &str) -> String {
        if self.has_placeholder(value) || value.is_empty() {
            return self.text(value);
        }
        if let Some(reference) = self.reference(value) {
            return reference;
        }
        let name = variable_name(name);
        let is_free = |name: &String| {
            !self.variables.contains_key(name)
                && self.secrets.iter().all(|(_, used)| *used != format!("${{env:{name}}}"))
        };
        let name = first_free(&name, "_", is_free);
        self.secrets.push((value.to_owned(), format!("${{env:{name}}}")));
        self.variables.insert(name.clone(), meaning.to_owned());
        format!("${{env:{name}}}")
    }

    /// The reference for a password, which is the suite's own if it has one for `user`.
    pub fn keep_password(&mut self, value: &str, user: Option<&str>) -> String {
        if self.reference(value).is_none()
            && let Some(own) = user.and_then(|user| self.passwords.remove(user))
        {
            self.secrets.push((value.to_owned(), own.source));
        }
        match user.filter(|user| !self.has_placeholder(user)) {
            Some(user) => {
                let name = user.split('@').next().unwrap_or(user);
                self.keep(value, &format!("{name} password"), &format!("the password of {user}"))
            }
            None => self.keep(value, "password", "the password that was typed"),
        }
    }

    /// As [`text`](Self::text), for a value that no name or response explains. A credential in it is known from now on.
    pub fn unexplained(&mut self, value: &str) -> String {
        for range in self.finder.find("", value) {
            let secret = &value[range];
            if secret.len() >= SHORTEST_INSIDE && self.text(secret) == Template::literal(secret).into_source()
            {
                self.keep(secret, "credential", "a credential that was sent");
            }
        }
        self.text(value)
    }

    /// [`text`](Self::text) as a template.
    pub fn template(&self, value: &str) -> Template {
        Template::source(self.text(value))
    }

    /// `value` as a suite spells it, with a reference for each secret and placeholder inside it.
    pub fn text(&self, value: &str) -> String {
        let long =
            self.secrets.iter().filter(|(secret, _)| secret.len() >= SHORTEST_INSIDE && !is_a_word(secret));
        let mut swaps: Vec<_> = long
            .flat_map(|(secret, reference)| {
                [secret.clone(), byte_serialize(secret.as_bytes()).collect()]
                    .map(|form| (form, reference.clone()))
            })
            .chain(self.placeholders.iter().cloned())
            .collect();
        swaps.sort_by_key(|(word, _)| std::cmp::Reverse(word.len()));
        swap(value, &swaps)
    }
}

/// `text` with each of `swaps` made, and the rest of it literal.
fn swap(text: &str, swaps: &[(String, String)]) -> String {
    match swaps.iter().position(|(word, _)| text.contains(word)) {
        Some(index) => {
            let (word, reference) = &swaps[index];
            text.split(word).map(|part| swap(part, &swaps[index + 1..])).collect::<Vec<_>>().join(reference)
        }
        None => Template::literal(text).into_source(),
    }
}
