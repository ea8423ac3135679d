//! Asking a page about its elements, through the selector engine under `page/`.

use std::collections::HashMap;
use std::fmt;

use playwright_rs::server::channel_owner::ChannelOwner;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use yardstick_suite::{By, Containing, Locator, Nth};

use crate::waiting::Wait;
use crate::{Failure, Fill, Visitor};

pub(crate) const ENGINE: &str = "yardstick";
/// What locators mean, for the engine and for the recorder.
pub(crate) const PAGE_SCRIPTS: &str = concat!(
    include_str!("../page/content.js"),
    include_str!("../page/roles.js"),
    include_str!("../page/cover.js"),
    include_str!("../page/locate.js"),
    include_str!("../page/snapshot.js"),
    include_str!("../page/markup.js"),
    include_str!("../page/look.js"),
);

pub(crate) fn engine_source() -> String {
    let exports = "return { queryAll, query: (root, selector) => queryAll(root, selector)[0] };";
    format!("(() => {{\n{PAGE_SCRIPTS}{}{exports}\n}})()", include_str!("../page/engine.js"))
}

/// A locator with its symbols filled in. A `null` locator stands for the whole document.
#[derive(Clone, Debug, Default)]
pub(crate) struct Target {
    pub locator: Value,
    pub frame: Option<Box<Target>>,
}

impl Target {
    pub fn new(locator: &Locator, fill: Fill) -> Target {
        let frame = locator.frame.as_ref().map(|frame| Box::new(Target::new(frame, fill)));
        Target { locator: filled(locator, fill), frame }
    }
}

fn filled(locator: &Locator, fill: Fill) -> Value {
    let role = if let By::Role { role, .. } = locator.by { Some(json!(role)) } else { None };
    let (key, text) = locator.by.entry();
    let containing = locator.containing.as_ref().map(|containing| match containing {
        Containing::Words(text) => json!(fill(text)),
        Containing::Match(inner) => filled(inner, fill),
    });
    let nth = locator.nth.map(|nth| match nth {
        Nth::Number(number) => json!(number),
        Nth::Last => json!("last"),
    });
    let entries = [
        ("role", role),
        (key, text.map(|text| json!(fill(text)))),
        ("containing", containing),
        ("column", locator.column.as_ref().map(|text| json!(fill(text)))),
        ("within", locator.within.as_ref().map(|inner| filled(inner, fill))),
        ("nth", nth),
    ];
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// As it would stand in a flow. With `{:#}`, a position comes with the `reason` that it needs to load.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut entries = Vec::new();
        for (key, value) in self.locator.as_object().into_iter().flatten() {
            entries.push(match value {
                Value::String(text) => format!("{key}: {}", Locator::quote(&text.replace("${", "$${"))),
                Value::Object(_) => format!("{key}: {}", Target { locator: value.clone(), frame: None }),
                _ => format!("{key}: {value}"),
            });
            if key == "nth" && f.alternate() {
                entries.push("reason: only its place tells it apart".to_owned());
            }
        }
        entries.extend(self.frame.iter().map(|frame| match f.alternate() {
            true => format!("frame: {frame:#}"),
            false => format!("frame: {frame}"),
        }));
        write!(f, "{{ {} }}", entries.join(", "))
    }
}

/// What the page says of one match.
#[derive(Debug, Deserialize)]
pub(crate) struct Element {
    pub text: String,
    /// `None` unless it is a field.
    pub value: Option<String>,
    pub attribute: Option<String>,
    /// `None` unless it is a `select`.
    pub options: Option<Vec<String>>,
    states: HashMap<String, Option<bool>>,
    /// A password field, whose value is never shown.
    pub secret: bool,
    pub takes_files: bool,
    /// Under a modal.
    pub veiled: bool,
}

impl Element {
    /// `None` if it cannot have this state.
    pub fn state(&self, name: &str) -> Option<bool> {
        self.states.get(name).copied().flatten()
    }
}

impl Visitor {
    /// A Playwright selector that puts `question` to the target's document.
    pub(crate) fn selector(&self, target: &Target, mut question: Value) -> String {
        question["locator"] = target.locator.clone();
        question["testId"] = self.settings.test_id.as_str().into();
        let way_in = target.frame.as_ref().map_or_else(String::new, |frame| {
            format!(
                "{} >> internal:control=enter-frame >> ",
                self.selector(frame, json!({ "ask": "element" }))
            )
        });
        format!("{way_in}{ENGINE}={question}")
    }

    /// Calls a method of the current tab's main frame. The typed API lacks time-outs or options for several.
    pub(crate) async fn call(&self, method: &str, mut params: Value, wait: Wait) -> Result<Value, Failure> {
        params["strict"] = true.into();
        params["timeout"] = json!(wait.patience.as_secs_f64() * 1000.0);
        Ok(self.page()?.main_frame().await?.channel().send(method, params).await?)
    }

    /// The answer, at once. Playwright would wait for the target's frame, so that must be there.
    pub(crate) async fn ask<T: DeserializeOwned>(
        &self,
        target: &Target,
        question: Value,
        wait: Wait,
    ) -> Result<T, Failure> {
        let params = json!({ "selector": self.selector(target, question) });
        let page = self.page()?;
        let reply = match self.call("textContent", params.clone(), wait).await {
            Err(_) if page.is_closed() => self.call("textContent", params, wait).await,
            reply => reply,
        }?;
        serde_json::from_str(reply["value"].as_str().unwrap_or_default())
            .map_err(|error| Failure::new("an answer from the page", error.to_string()))
    }

    /// The outermost of the target's frames that does not match exactly once, with how often it does.
    pub(crate) async fn missing_frame<'t>(
        &self,
        target: &'t Target,
        wait: Wait,
    ) -> Result<Option<(&'t Target, usize)>, Failure> {
        let frames: Vec<_> =
            std::iter::successors(target.frame.as_deref(), |inner| inner.frame.as_deref()).collect();
        for frame in frames.into_iter().rev() {
            match self.ask(frame, json!({ "ask": "count" }), wait).await? {
                1 => {}
                count => return Ok(Some((frame, count))),
            }
        }
        Ok(None)
    }

    /// One answer for each match.
    pub(crate) async fn ask_each<T: DeserializeOwned>(
        &self,
        target: &Target,
        question: Value,
        wait: Wait,
    ) -> Result<Vec<T>, Failure> {
        match self.missing_frame(target, wait).await? {
            None => self.ask(target, question, wait).await,
            Some((_, 0)) => Ok(vec![]),
            // Finding nothing in a frame that could not be chosen would let `absent` pass.
            Some((frame, _)) => Err(Failure::new(format!("one {frame}"), self.explain(target, wait).await?)),
        }
    }

    pub(crate) async fn inspect(&self, target: &Target, wait: Wait) -> Result<Vec<Element>, Failure> {
        self.ask_each(target, json!({ "ask": "inspect" }), wait).await
    }
}
