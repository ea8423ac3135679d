//! Keeping passwords and tokens out of a flow, and making identities of its logins.

use serde_json::{Value, json};

use super::assembly::{Assembler, spelled, with_texts, without_overtyping};
use super::logins::{Login, identity_of};
use super::old_test::{Deed, Event, OldTest};
use crate::drafting::capture::local_path;
use crate::drafting::emit::first_free;
use crate::drafting::exchanges::{file_stem, is_opaque_key};

/// Typed in place of a password that the app refused, which may be a real one with a slip.
const WRONG_PASSWORD: &str = "not-the-password";

/// A shorter text in a plain field is not taken for a secret.
const SHORTEST_TOKEN: usize = 8;

impl Assembler<'_> {
    /// What is written for a password: the suite's own spelling of it, or else a variable.
    pub fn password(&mut self, value: &str, user: Option<&str>) -> String {
        let spelled_out = self.suite.config.identities.values().flat_map(|identity| identity.secrets());
        if let Some(own) = spelled_out.into_iter().find(|text| text.as_literal() == Some(value)) {
            return own.source;
        }
        let reference = self.redactor.keep_password(value, user);
        self.secrets.insert(reference.clone(), value.to_owned());
        reference
    }

    /// Notes the secrets among a request's or a query's values.
    pub fn find_secrets(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(map) => map.iter().for_each(|(name, inner)| self.find_secrets(name, inner)),
            Value::String(text) if self.vocabulary.is_password(name) => drop(self.password(text, None)),
            Value::String(text)
                if self.vocabulary.is_token_or_key(name)
                    || name.eq_ignore_ascii_case("authorization")
                    || is_opaque_key(&self.vocabulary, name, text) =>
            {
                let reference = self.redactor.keep(text, name, &format!("what was sent as `{name}`"));
                self.secrets.insert(reference, text.clone());
            }
            _ => {}
        }
    }

    /// Notes a text that is typed into a plain field, if that field's name, a variable or its looks make it a secret.
    fn find_typed_secret(&mut self, field: &Value, value: &str) {
        let vocabulary = &self.vocabulary;
        let is_telling = |name: &String| vocabulary.is_password(name) || vocabulary.is_token_or_key(name);
        let variables = std::env::vars_os()
            .filter(|(_, own)| own == value)
            .filter_map(|(name, _)| name.into_string().ok());
        let labels =
            ["name", "label", "placeholder"].iter().filter_map(|key| field[key].as_str().map(str::to_owned));
        let by_looks = || (!self.redactor.finder.find("", value).is_empty()).then(|| "credential".to_owned());
        let name = variables.chain(labels).find(is_telling).or_else(by_looks);
        if let Some(name) =
            name.filter(|_| value.len() >= SHORTEST_TOKEN && !value.contains(char::is_whitespace))
        {
            let reference = self.redactor.keep(value, &name, &format!("what was typed as `{name}`"));
            self.secrets.insert(reference, value.to_owned());
        }
    }

    /// A request as a suite spells it. A short secret is replaced only where it is a whole value.
    fn request(&mut self, step: &Value) -> Value {
        ["json", "form", "query", "headers"].iter().for_each(|key| self.find_secrets("", &step[key]));
        with_texts(step, &|text| self.redactor.reference(text).unwrap_or_else(|| self.redactor.text(text)))
    }

    /// An action as a suite spells it. `user` is the last name that was typed before it.
    pub fn action(&mut self, step: &Value, is_secret: bool, user: Option<&str>) -> Value {
        if step
            .as_object()
            .is_some_and(|step| ["json", "form", "query", "headers"].iter().any(|it| step.contains_key(*it)))
        {
            return self.request(step);
        }
        if let Some(value) = step["with"].as_str().filter(|_| !is_secret) {
            self.find_typed_secret(&step["fill"], value);
        }
        let text = step["with"].as_str().filter(|_| is_secret).map(|value| match value {
            WRONG_PASSWORD => value.to_owned(),
            _ => self.password(value, user),
        });
        let mut step = spelled(&self.redactor, step);
        if let Some(text) = text {
            step["with"] = text.into();
        }
        step
    }

    /// The name of the identity that signs in as `login` does, and whether it is left on the same page.
    fn identity(&mut self, login: &Login) -> (String, bool) {
        let mut steps = Vec::new();
        for event in &login.events {
            if let Deed::Action { step, is_secret } = &event.deed {
                let mut step = step.clone();
                if let Some(path) = step["goto"].as_str().and_then(|url| local_path(self.base_url, url)) {
                    step["goto"] = path.into();
                }
                steps.push(self.action(&step, *is_secret, Some(&login.user)));
            }
        }
        if let Some((identity, first)) = identity_of(self.suite, &login.user) {
            return (identity.name.clone(), first.is_some() && first == steps[0]["goto"].as_str());
        }
        if let Some((name, _)) = self.identities.iter().find(|(_, known)| *known == steps) {
            return (name.clone(), true);
        }
        let user =
            file_stem(login.user.split('@').next().unwrap_or_default()).replace(|c: char| !c.is_ascii(), "x");
        let is_free = |name: &String| {
            !self.suite.config.identities.contains_key(name)
                && self.identities.iter().all(|(other, _)| other != name)
        };
        let name = if is_free(&user) { user } else { first_free(&format!("{user}-browser"), "-", is_free) };
        self.identities.push((name.clone(), steps));
        (name, true)
    }

    /// Who the flow acts as, and the events that are left for its own steps.
    pub fn sign_in(&mut self, test: &OldTest) -> (Value, Vec<Event>) {
        let mut events = without_overtyping(&test.events);
        let session = test.session.clone().unwrap_or_default();
        let signs_out = |event: &Event| {
            let target =
                event.step().and_then(|step| step["goto"].as_str().or(step["click"]["name"].as_str()));
            matches!(event.deed, Deed::SignedOut)
                || target.is_some_and(|it| self.vocabulary.is_sign_out(&it.replace(' ', "")))
        };
        let starts_afresh = events.iter().take_while(|event| !event.does("fill")).any(signs_out);
        let ends_signed_out = events.iter().rev().take_while(|event| !event.does("fill")).any(signs_out);
        let own = Login::at_start_of(&events);
        let inherited = self.sessions.remove(&session).filter(|_| own.is_none() && !starts_afresh);
        let current = own.clone().filter(|login| login.landing.is_some()).or(inherited.clone());
        if let Some(login) = current.filter(|_| !ends_signed_out && test.session.is_some()) {
            self.sessions.insert(session, login);
        }
        let mut actor = if test.login.is_empty() {
            json!("anonymous")
        } else {
            json!({"login": test.login.iter().map(|step| self.request(step)).collect::<Vec<_>>()})
        };
        let mut is_on_a_page = false;
        match (own, inherited) {
            (Some(login), _) if login.landing.is_none() => {
                let is_wrong = self.passwords.get(&login.user).is_some_and(|right| *right != login.password);
                for event in events.iter_mut().take(login.length).filter(|_| is_wrong) {
                    if let Deed::Action { step, is_secret: true } = &mut event.deed {
                        step["with"] = WRONG_PASSWORD.into();
                    }
                }
            }
            // A test that reads the login's page, or does nothing after it, is about the login.
            (Some(login), _)
                if login.events.len() == login.length
                    && events[login.length..].iter().any(|it| it.step().is_some()) =>
            {
                let (name, lands_alike) = self.identity(&login);
                (actor, is_on_a_page) = (name.into(), lands_alike);
                events.drain(..login.length);
            }
            (None, Some(login)) => actor = self.identity(&login).0.into(),
            _ => {}
        }
        let first = events.iter().find(|event| event.step().is_some() || !event.page.url.is_empty());
        if let Some(first) =
            first.filter(|first| !is_on_a_page && !first.does("goto") && first.page.url.starts_with("http"))
        {
            events.insert(0, Event::action(json!({"goto": first.page.url}), &Default::default()));
        }
        (actor, events)
    }
}
