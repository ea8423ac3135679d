//! Who a step acts as.

use std::sync::Arc;

use crate::browser::vacuity;
use crate::request::header_pairs;
use crate::step_reader::StepReader;
use crate::{Location, Node, Step, SuiteError, Text};

/// A way to be someone.
#[derive(Debug)]
pub struct Identity {
    pub name: String,
    /// User and password.
    pub basic: Option<(Text, Text)>,
    pub bearer: Option<Text>,
    pub headers: Vec<(Text, Text)>,
    /// Requests that sign in, before the identity's first request in a test.
    pub login: Vec<Step>,
    /// Steps that sign in, before the identity's first browser step in a flow.
    pub browser_login: Vec<Step>,
    /// Keep one session for the whole run.
    pub reuse_login: bool,
    pub at: Location,
}

/// An identity in use. Two steps share a session if they have the same actor.
pub type Actor = Arc<Identity>;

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
        let is_secret = |name: &str| {
            ["pass", "secret", "token", "key", "auth", "cookie"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
        };
        let headers = self.headers.iter().map(|(name, value)| (name.source.clone(), value.clone()));
        let typed = headers.chain(self.login.iter().chain(&self.browser_login).flat_map(Step::named_values));
        let own = self.basic.iter().map(|(_, password)| password).chain(&self.bearer).cloned();
        own.chain(
            typed
                .filter(|(name, value)| is_secret(name) && !value.source.contains("login"))
                .map(|(_, value)| value),
        )
        .collect()
    }
}
