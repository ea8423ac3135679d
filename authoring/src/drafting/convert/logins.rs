//! Finding where an old test signs in, and the identity that does the same.

use serde_json::Value;
use yardstick_suite::{Gesture, Identity, Step, Suite};

use super::old_test::{Deed, Event};

/// How many actions may lead to a login's form, such as opening the home page and following a link.
const LONGEST_APPROACH: usize = 3;

/// A login at the start of a test.
#[derive(Clone, Debug)]
pub(super) struct Login {
    pub user: String,
    pub password: String,
    /// Its actions.
    pub events: Vec<Event>,
    /// How many of the test's events it spans.
    pub length: usize,
    /// The address that it led to, or `None` if the page still asked for a password.
    pub landing: Option<String>,
}

impl Login {
    /// The login that `events` start with: a page, a user's name, one password, and a click or a key.
    pub fn at_start_of(events: &[Event]) -> Option<Login> {
        let actions: Vec<_> = events.iter().enumerate().filter(|(_, event)| event.step().is_some()).collect();
        let first_fill = actions.iter().position(|(_, event)| event.does("fill"))?;
        let [(_, user), (_, password), rest @ ..] = &actions[first_fill..] else { return None };
        let is_secret = |event: &Event| matches!(event.deed, Deed::Action { is_secret: true, .. });
        let (last, submit) = rest.iter().find(|(_, event)| !event.does("check") && !event.does("uncheck"))?;
        let is_form = actions[0].1.does("goto") && !is_secret(user) && is_secret(password);
        if !is_form || first_fill > LONGEST_APPROACH || !(submit.does("click") || submit.does("press")) {
            return None;
        }
        // The first reads may be of the page that is about to be left.
        let later = events[last + 1..].iter().filter(|event| !event.page.url.is_empty());
        let settled = later.clone().find(|event| event.step().is_some()).or(later.clone().next_back())?;
        let text = |event: &Event| Some(event.step()?["with"].as_str()?.to_owned());
        Some(Login {
            user: text(user)?,
            password: text(password)?,
            events: events[..=*last].iter().filter(|event| event.step().is_some()).cloned().collect(),
            length: last + 1,
            landing: (!settled.page.asks_password).then(|| settled.page.url.clone()),
        })
    }
}

/// The suite's identity that signs in as `user` in a browser, with the page that its login opens first.
pub(super) fn identity_of<'s>(suite: &'s Suite, user: &str) -> Option<(&'s Identity, Option<&'s str>)> {
    let names_user =
        |steps: &[Step]| steps.iter().flat_map(Step::named_values).any(|(_, text)| text.source == user);
    let all = || suite.config.identities.values();
    let in_browser = all().find(|identity| names_user(&identity.browser_login));
    let identity =
        in_browser.or_else(|| all().find(|it| it.browser_login.is_empty() && names_user(&it.login)))?;
    let first = identity.browser_login.first().and_then(Step::browser).map(|step| &step.gesture);
    Some((identity, if let Some(Gesture::Goto(path)) = first { Some(&path.source) } else { None }))
}

/// The lines of `yardstick.toml` for an identity that signs in by `steps`.
pub(super) fn to_toml(steps: &[Value]) -> String {
    fn inline(value: &Value) -> String {
        match value {
            Value::Object(map) => {
                let entries: Vec<_> =
                    map.iter().map(|(key, inner)| format!("{key} = {}", inline(inner))).collect();
                format!("{{ {} }}", entries.join(", "))
            }
            other => other.to_string().replace('\u{7f}', "\\u007f"),
        }
    }
    let lines: String = steps.iter().map(|step| format!("  {},\n", inline(step))).collect();
    format!("browser_login = [\n{lines}]\n")
}
