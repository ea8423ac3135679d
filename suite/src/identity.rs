//! Who a step acts as.

use std::sync::Arc;

use yardstick_vocabulary::Vocabulary;

use crate::boundaries::browser::vacuity;
use crate::boundaries::http::header_pairs;
use crate::step_reader::StepReader;
use crate::{Call, Location, Node, Step, SuiteError, Text};

/// A way to be someone.
#[derive(Debug)]
pub struct Identity {
    /// What steps and reports call it.
    pub name: String,
    /// User and password.
    pub basic: Option<(Text, Text)>,
    /// A bearer token.
    pub bearer: Option<Text>,
    /// Headers that go with each of its requests.
    pub headers: Vec<(Text, Text)>,
    /// Requests that sign in, before the identity's first request in a test.
    pub login: Vec<Step>,
    /// Steps that sign in, before the identity's first browser step in a flow.
    pub browser_login: Vec<Step>,
    /// Keep one session for the whole run.
    pub reuse_login: bool,
    /// Where it is written.
    pub at: Location,
}

/// An identity in use. Two steps share a session if they have the same actor.
pub type Actor = Arc<Identity>;

/// Whether what is sent under `name` to sign in must not be shown. It is wide, since such values are few.
pub fn is_credential_name(name: &str) -> bool {
    Vocabulary::english().is_credential(name)
}

impl Identity {
    pub(crate) fn anonymous() -> Actor {
        let (name, at) = ("anonymous".to_owned(), Location::file(crate::CONFIG_FILE));
        Arc::new(Identity {
            name,
            basic: None,
            bearer: None,
            headers: vec![],
            login: vec![],
            browser_login: vec![],
            reuse_login: false,
            at,
        })
    }

    /// `name` is `None` for an identity that is written inside a test.
    pub(crate) fn parse(
        name: Option<&str>,
        node: &Node,
        reader: &StepReader,
    ) -> Result<Identity, SuiteError> {
        let keys = ["basic", "bearer", "headers", "login", "browser_login", "default", "reuse_login"];
        let fields = node.fields("an identity", &keys[..if name.is_some() { 7 } else { 5 }])?;
        fields.one_of(&["basic", "bearer"])?;
        let basic = fields.optional("basic", |node| {
            let fields = node.fields("`basic`", &["user", "password"])?;
            Ok((Text::parse(fields.required("user")?)?, Text::parse(fields.required("password")?)?))
        })?;
        let own_steps = |key| {
            let steps = reader.steps(fields.get(key).map_or(&[], Node::one_or_many), &reader.anonymous())?;
            match steps.iter().find(|step| step.actor.name != "anonymous") {
                Some(step) => {
                    Err(step.at.error("a login's steps act as its own identity").help("remove `as`"))
                }
                None => Ok(steps),
            }
        };
        let (login, browser_login) = (own_steps("login")?, own_steps("browser_login")?);
        vacuity::refuse_browser(&login, "`login`")?;
        vacuity::check_gone(&browser_login)?;
        let user = basic.as_ref().map(|(user, _)| user.source.as_str());
        Ok(Identity {
            name: name.or(user).unwrap_or("the test's own user").to_owned(),
            bearer: fields.optional("bearer", Text::parse)?,
            headers: header_pairs(fields)?,
            login,
            browser_login,
            reuse_login: fields.flag("reuse_login")?,
            at: node.at.clone(),
            basic,
        })
    }

    /// The texts that go into each of its requests.
    pub fn credentials(&self) -> impl Iterator<Item = &Text> {
        let basic = self.basic.iter().flat_map(|(user, password)| [user, password]);
        basic.chain(&self.bearer).chain(self.headers.iter().map(|(_, value)| value))
    }

    /// The texts that must never be shown: its password, its token, and the like in its headers and login.
    pub fn secrets(&self) -> Vec<Text> {
        self.secrets_in(Vocabulary::english())
    }

    /// As [`secrets`](Self::secrets), by the words of `vocabulary`.
    pub fn secrets_in(&self, vocabulary: &Vocabulary) -> Vec<Text> {
        let headers = self.headers.iter().map(|(name, value)| (name.source.clone(), value.clone()));
        // What follows `/auth/` in a path is a route, and no credential.
        let sent = self.login.iter().chain(&self.browser_login).flat_map(|step| {
            let route = match step.call() {
                Some(Call::Http { path, .. }) => path.source.split('?').next().unwrap_or(""),
                _ => "",
            };
            let is_routed =
                move |(name, value): &(String, Text)| route.contains(&format!("{name}/{}", value.source));
            step.named_values().into_iter().filter(move |pair| !is_routed(pair))
        });
        let own = self.basic.iter().map(|(_, password)| password).chain(&self.bearer).cloned();
        own.chain(
            headers.chain(sent).filter(|(name, _)| vocabulary.is_credential(name)).map(|(_, value)| value),
        )
        .collect()
    }
}
