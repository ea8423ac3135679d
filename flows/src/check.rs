//! Steps that only look.

use std::time::Duration;

use serde_json::{Value, json};
use yardstick_suite::{BrowserStep, Expectation, Gesture};

use crate::question::{Element, Target};
use crate::waiting::{Calm, Wait};
use crate::{Failure, Fill, Visitor};

/// Text in the form in which it is compared.
pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

fn wrong_value(element: &Element, wanted: &str, target: &Target) -> Option<Failure> {
    let actual = element.value.as_deref().unwrap_or(&element.text);
    if actual.split_whitespace().eq(wanted.split_whitespace()) {
        None
    } else if element.secret {
        Some(Failure::new(format!("{target} to hold the given password"), "it holds another"))
    } else {
        Some(Failure::new(format!("{target} to hold {wanted:?}"), format!("it holds {actual:?}")))
    }
}

pub(crate) fn wrong_state(element: &Element, state: &str, wanted: bool, target: &Target) -> Option<Failure> {
    let actual = match element.state(state) {
        Some(actual) if actual == wanted => return None,
        Some(true) => format!("it is {state}"),
        Some(false) => format!("it is not {state}"),
        None => format!("it is nothing that can be {state}"),
    };
    Some(Failure::new(format!("{target} {}to be {state}", if wanted { "" } else { "not " }), actual))
}

impl Visitor {
    pub(crate) async fn see(
        &self,
        target: &Target,
        expectation: &Expectation,
        fill: Fill<'_>,
        wait: Wait,
    ) -> Result<(), Failure> {
        let value = expectation.value.as_ref().map(fill);
        let objection = |element: &Element| {
            let mut states = expectation.states.iter();
            let state = states.find_map(|(state, wanted)| wrong_state(element, state, *wanted, target));
            state.or_else(|| wrong_value(element, value.as_ref()?, target))
        };
        self.expect(target, expectation.count.unwrap_or(1), wait, objection).await.map(drop)
    }

    /// Whether a `see` that has just passed would pass again with its matches hidden. They are shown again
    /// afterwards. `None` for any other step, and if the matches have gone by themselves.
    pub async fn holds_when_hidden(
        &self,
        step: &BrowserStep,
        fill: Fill<'_>,
    ) -> Result<Option<bool>, Failure> {
        let Gesture::See { locator, expectation } = &step.gesture else { return Ok(None) };
        let (target, wait) = (Target::new(locator, fill), self.wait(Some(Duration::ZERO)));
        let attempt = async {
            let hidden: usize = self.ask(&target, json!({ "ask": "hide" }), wait).await?;
            let holds = self.see(&target, expectation, fill, wait).await.is_ok();
            self.ask::<usize>(&target, json!({ "ask": "show" }), wait).await?;
            Ok((hidden > 0).then_some(holds))
        };
        self.lifeline.guard(wait.limit(), attempt).await
    }

    /// A page that is being redrawn has nothing on it for a moment, so it is asked again once it has settled.
    pub(crate) async fn gone(&self, target: &Target, wait: Wait) -> Result<(), Failure> {
        let stays_away = async || {
            let is_gone =
                self.inspect(target, wait).await?.is_empty() && self.is_absent(target, wait).await?;
            Ok(is_gone.then_some(()))
        };
        match wait.until(stays_away).await? {
            Some(()) => Ok(()),
            None => Err(self.miscount(target, 0, wait).await),
        }
    }

    /// Unlike `gone`, this does not wait for a match to leave: a message that fades away was still shown.
    pub(crate) async fn absent(&self, target: &Target, wait: Wait) -> Result<(), Failure> {
        if self.is_absent(target, wait).await? { Ok(()) } else { Err(self.miscount(target, 0, wait).await) }
    }

    async fn is_absent(&self, target: &Target, wait: Wait) -> Result<bool, Failure> {
        self.settle_on_page(wait).await?;
        Ok(self.inspect(target, wait).await?.is_empty())
    }

    /// Everything is absent from a blank tab, and from the browser's own error page.
    async fn settle_on_page(&self, wait: Wait) -> Result<(), Failure> {
        self.settle(Calm::Thorough, wait).await?;
        match self.url().as_str() {
            "about:blank" if self.visited.len() == 1 => {
                Err(Failure::new("a page", "a blank tab; start with `goto`"))
            }
            url if url.starts_with("chrome-error:") => {
                Err(Failure::new("a page", "the last one did not load"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn at_url(&self, glob: &str, wait: Wait) -> Result<(), Failure> {
        let arrived = wait.until(async || Ok(self.base.matches(glob, &self.url()).then_some(()))).await?;
        arrived.ok_or_else(|| Failure::new(format!("the URL {glob}"), self.base.relative(&self.url())))
    }

    /// The content once two looks in a row agree, or the last look at a page that keeps changing.
    pub(crate) async fn snapshot(&self, target: &Target, wait: Wait) -> Result<Value, Failure> {
        let mut last: Vec<Value> = Vec::new();
        let is_steady = async || {
            self.settle_on_page(wait).await?;
            let regions = self.ask_each(target, json!({ "ask": "snapshot" }), wait).await?;
            let is_steady = regions.len() == 1 && regions == last;
            last = regions;
            Ok(is_steady.then_some(()))
        };
        wait.until(is_steady).await?;
        match <[Value; 1]>::try_from(last) {
            Ok([region]) => Ok(region),
            Err(_) => Err(self.miscount(target, 1, wait).await),
        }
    }

    /// What the region of a `snapshot` step that has just passed shows, as HTML. `None` for any other step.
    pub async fn markup(&self, step: &BrowserStep, fill: Fill<'_>) -> Result<Option<String>, Failure> {
        let Gesture::Snapshot(region) = &step.gesture else { return Ok(None) };
        let target = region.as_ref().map(|region| Target::new(region, fill)).unwrap_or_default();
        let wait = self.wait(None);
        let asked = self.ask_each::<String>(&target, json!({ "ask": "markup" }), wait);
        Ok(Some(self.lifeline.guard(wait.limit(), asked).await?.concat()))
    }

    pub(crate) async fn read_url(&self, wait: Wait) -> Result<String, Failure> {
        self.settle_on_page(wait).await?;
        Ok(self.base.relative(&self.url()))
    }

    pub(crate) async fn read(
        &self,
        target: &Target,
        attribute: Option<&str>,
        wait: Wait,
    ) -> Result<String, Failure> {
        self.settle_on_page(wait).await?;
        self.expect(target, 1, wait, |_| None).await?;
        let matches: Vec<Element> =
            self.ask_each(target, json!({ "ask": "inspect", "attribute": attribute }), wait).await?;
        match (matches.into_iter().next(), attribute) {
            (None, _) => Err(self.miscount(target, 1, wait).await),
            (Some(element), None) => Ok(element.value.unwrap_or(element.text)),
            (Some(element), Some(name)) => element.attribute.ok_or_else(|| {
                Failure::new(format!("{target} to have the attribute `{name}`"), "it has none")
            }),
        }
    }
}
