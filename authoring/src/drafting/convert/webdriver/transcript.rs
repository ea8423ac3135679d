//! The commands of one browser session, as the events of a test.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::driver::{Driver, Reply, element};
use crate::drafting::convert::locators::Locators;
use crate::drafting::convert::old_test::{Answer, Event, typed_in};
use crate::drafting::exchanges::Draft;

/// How a client came by an element.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    /// Such as `css selector #list > xpath .//a`.
    pub selector: String,
    /// The ids of all that was found with it, or with the element that it was looked for in.
    pub peers: Vec<String>,
}

/// A read since the last action. A later one may still take its place, as in polling.
#[derive(Debug)]
pub(super) struct Pending {
    /// What was asked, of which selector.
    pub key: (String, String),
    pub elements: Vec<String>,
    /// Whether it only says that these elements are ready, which using them says too.
    pub is_wait: bool,
    pub event: Event,
}

/// What all sessions share.
pub(super) struct Surroundings {
    pub driver: Driver,
    pub locators: Locators,
    /// Holds the files that are uploaded.
    pub draft: Draft,
    pub script: String,
    pub test_id: String,
}

#[derive(Debug)]
pub(super) struct Transcript {
    pub session: String,
    pub elements: HashMap<String, Found>,
    events: Vec<Event>,
    pub pending: Vec<Pending>,
    /// The handles of its windows, in the order in which it came to them.
    pub windows: Vec<String>,
    /// The element that the older protocol's pointer is over.
    pub pointed: Option<String>,
    /// Whether a script has opened a page, and the client still asks whether that has loaded.
    pub is_loading: bool,
    pub began: Instant,
    /// How long the tap's own questions took.
    pub overhead: Duration,
}

impl Transcript {
    pub fn new(session: &str, began: Instant) -> Transcript {
        Transcript {
            session: session.to_owned(),
            elements: HashMap::new(),
            events: vec![],
            pending: vec![],
            windows: vec![],
            pointed: None,
            is_loading: false,
            began,
            overhead: Duration::ZERO,
        }
    }

    pub fn selector_of(&self, id: &str) -> String {
        self.elements.get(id).map(|found| found.selector.clone()).unwrap_or_default()
    }

    /// Puts a question of `translate.js` to the page. The error is chromedriver's.
    pub async fn ask(
        &mut self,
        surroundings: &mut Surroundings,
        ask: &str,
        name: &str,
        selector: &str,
        elements: &[String],
    ) -> Result<Answer, Reply> {
        let began = Instant::now();
        let references = |ids: &[String]| ids.iter().map(|id| element(id)).collect::<Vec<_>>();
        let peers =
            elements.first().and_then(|id| self.elements.get(id)).map(|found| references(&found.peers));
        let mut question = json!({
            "ask": ask, "selector": selector, "name": name, "testId": surroundings.test_id, "typed": typed_in(&self.events),
            "kept": surroundings.locators.of(selector), "elements": references(elements), "peers": peers,
        });
        let path = format!("/session/{}/execute/sync", self.session);
        let command = |question: &Value| json!({"script": surroundings.script, "args": [question]});
        let mut reply = surroundings.driver.send("POST", &path, &command(&question)).await;
        if reply.says("stale element") {
            question["peers"] = Value::Null;
            reply = surroundings.driver.send("POST", &path, &command(&question)).await;
        }
        self.overhead += began.elapsed();
        let answer = reply
            .value()
            .and_then(|text| serde_json::from_str::<Answer>(text.as_str()?).ok())
            .ok_or(reply)?;
        surroundings.locators.keep(selector, &answer.locator);
        surroundings.locators.keep(selector, &answer.control.locator);
        Ok(answer)
    }

    /// Forgets the reads that only waited for this element.
    pub fn uses(&mut self, id: &str) {
        self.pending.retain(|read| !read.is_wait || read.elements.iter().all(|own| own != id));
    }

    pub fn read(&mut self, read: Pending) {
        self.pending.retain(|earlier| earlier.key != read.key);
        self.pending.push(read);
    }

    pub fn push(&mut self, events: impl IntoIterator<Item = Event>) {
        self.events.extend(self.pending.drain(..).map(|read| read.event));
        self.events.extend(events);
    }

    /// The last action, for a dialog that it opened.
    pub fn last_action(&mut self) -> Option<&mut Event> {
        self.events.iter_mut().rfind(|event| event.step().is_some())
    }

    /// Ends a test, and gives its events.
    pub fn take(&mut self) -> Vec<Event> {
        self.push([]);
        std::mem::take(&mut self.events)
    }
}
