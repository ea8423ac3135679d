//! Doing a spec's operations on the app, which turns its selectors into locators and tells whether it passes.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::{Position, Url};
use yardstick_runtime::{Failure, Session};
use yardstick_suite::Suite;
use yardstick_suite::spec::JsonTemplate;

use super::CypressSpecs;
use super::assertions::holds_of;
use super::keys::strokes;
use super::values::{Operation, Query};
use crate::drafting::capture::{CaptureError, local_path};
use crate::drafting::convert::conversion::OldSuite;
use crate::drafting::convert::locators::{Locators, all_of};
use crate::drafting::convert::old_test::{Answer, Deed, Event, Finding, OldTest, Page, Verdict, typed_in};
use crate::drafting::convert::trial::attempt;
use crate::drafting::convert::typing::typed;
use crate::drafting::exchanges::Draft;

/// Cypress's own limit on a query and its assertions.
const PATIENCE: Duration = Duration::from_secs(4);
/// The most elements that `each` goes through.
const LONGEST_EACH: usize = 100;

/// A query as Cypress spells it, such as `get("li").eq(1)`.
fn spelled(query: &Query) -> String {
    let link = |link: &Value| {
        let parts = link.as_array().map_or(&[][..], Vec::as_slice);
        let arguments: Vec<_> =
            parts.iter().skip(1).filter(|it| !it.is_null()).map(Value::to_string).collect();
        format!("{}({})", link[0].as_str().unwrap_or_default(), arguments.join(", "))
    };
    query.iter().map(link).collect::<Vec<_>>().join(".")
}

/// `operation` for the element at `index` of the `each` whose query has `length` links.
fn for_element(operation: &Operation, length: usize, index: usize) -> Operation {
    let mut own = operation.clone();
    if let Operation::Act { query, .. } | Operation::Assert { query, .. } | Operation::Each { query, .. } =
        &mut own
        && let Some(link) = query.get_mut(length).filter(|link| link[0] == "each")
    {
        *link = json!(["eq", index]);
    }
    if let Operation::Each { operations, .. } = &mut own {
        *operations = operations.iter().map(|inner| for_element(inner, length, index)).collect();
    }
    own
}

/// Why a test cannot go on.
enum Stop {
    /// What it asserts or needs is not so.
    Fails(String),
    /// A flow cannot do what it does.
    Obstacle(String),
    NoBrowser(String),
}

struct Run<'r, 's> {
    suite: &'r Suite,
    session: &'r mut Session<'s>,
    locators: &'r mut Locators,
    test: OldTest,
    has_page: bool,
    dismisses: bool,
    /// The origin at which the specs expect the app.
    origin: &'r mut Option<String>,
}

impl Run<'_, '_> {
    fn base_url(&self) -> Url {
        self.session.runner().instance().base_url.clone()
    }

    /// The path under the base URL that a spec means by `url`.
    fn path_of(&mut self, url: &str) -> Result<String, Stop> {
        let Ok(whole) = Url::parse(url) else { return Ok(format!("/{}", url.trim_start_matches('/'))) };
        let origin = whole.origin().ascii_serialization();
        if *self.origin.get_or_insert_with(|| origin.clone()) != origin {
            return Err(Stop::Obstacle("it opens a page outside the app".to_owned()));
        }
        Ok(whole[Position::BeforePath..].to_owned())
    }

    async fn ask(&mut self, mut question: Value, query: Option<&Query>) -> Result<Answer, Stop> {
        let counts = ["length", "above", "below", "least", "most"]
            .iter()
            .any(|it| question["assertion"]["name"] == *it);
        let selector =
            query.map(spelled).map(|own| if counts { all_of(&own) } else { own }).unwrap_or_default();
        let shared = json!({
            "query": query, "selector": selector, "elements": [], "kept": self.locators.of(&selector),
            "typed": typed_in(&self.test.events), "testId": self.suite.config.browser.test_id,
        });
        shared.as_object().into_iter().flatten().for_each(|(key, value)| question[key] = value.clone());
        let started = Instant::now();
        loop {
            let is_last = started.elapsed() > PATIENCE;
            match self.session.translate(&question).await.map(serde_json::from_value::<Answer>) {
                Ok(Ok(Answer { error: Some(error), .. })) => {
                    return Err(Stop::Obstacle(format!("{selector} cannot be followed: {error}")));
                }
                Ok(Ok(answer)) if answer.is_met || is_last => {
                    self.locators.keep(&selector, &answer.locator);
                    self.locators.keep(&selector, &answer.control.locator);
                    return Ok(answer);
                }
                Err(Failure::Unavailable(problem)) => return Err(Stop::NoBrowser(problem)),
                Err(failure) if is_last || !self.has_page => return Err(Stop::Obstacle(failure.to_string())),
                Ok(Err(error)) => return Err(Stop::Obstacle(error.to_string())),
                _ => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    async fn page(&mut self) -> Result<Page, Stop> {
        if self.has_page {
            Ok(self.ask(json!({"ask": "page"}), None).await?.page)
        } else {
            Ok(Page::default())
        }
    }

    async fn send(&mut self, step: &Value) -> Result<Result<Value, String>, Stop> {
        let actor =
            if self.test.login.is_empty() { json!("anonymous") } else { json!({"login": self.test.login}) };
        let [step, actor] = [step, &actor].map(|value| JsonTemplate::literal(value).as_source().clone());
        attempt(self.session, &step, &actor).await.map_err(Stop::NoBrowser)
    }

    /// Does an action. Cypress accepts any dialog, and a flow must expect it.
    async fn act(&mut self, mut event: Event) -> Result<(), Stop> {
        let Deed::Action { step, .. } = &mut event.deed else { return Ok(()) };
        let mut result = self.send(step).await?;
        if let Some(failure) = result.as_ref().err().filter(|failure| failure.contains("no dialog")) {
            let is_confirmation = failure.contains("confirm(");
            step["dialog"] = if is_confirmation && self.dismisses { "dismiss" } else { "accept" }.into();
            result =
                if is_confirmation && !self.dismisses { self.send(step).await? } else { Ok(Value::Null) };
        }
        self.test.events.push(event);
        result.map(drop).map_err(|failure| Stop::Obstacle(format!("a step fails: {failure}")))
    }

    async fn step(&mut self, mut step: Value) -> Result<(), Stop> {
        let Some((verb, url)) =
            step.as_object().and_then(|it| it.iter().next()).map(|(verb, it)| (verb.clone(), it.clone()))
        else {
            return Ok(());
        };
        let is_request = step.get("follow").is_some();
        if is_request || verb == "goto" {
            step[&verb] = self.path_of(url.as_str().unwrap_or_default())?.into();
        }
        if is_request && !self.has_page {
            self.test.login.push(step);
            return Ok(());
        } else if is_request {
            let reply = self.send(&step).await?.map_err(Stop::Obstacle)?;
            self.test.events.push(Event::action(step, &Page::default()));
            return match reply["status"].as_u64() {
                Some(status @ 400..) => Err(Stop::Obstacle(format!(
                    "a request gets {status}, as it does not share the page's session"
                ))),
                _ => Ok(()),
            };
        }
        let page = self.page().await?;
        self.act(Event::action(step, &page)).await?;
        self.has_page = true;
        let base = self.base_url();
        if let Some(Event { deed: Deed::Action { step, .. }, .. }) = self.test.events.last_mut()
            && let Some(path) = step["goto"].as_str()
        {
            step["goto"] = format!("{}{path}", base.as_str().trim_end_matches('/')).into();
        }
        Ok(())
    }

    async fn command(
        &mut self,
        query: &Query,
        command: &str,
        argument: &Value,
        what: &str,
    ) -> Result<(), Stop> {
        let text = argument.as_str().map_or_else(|| argument.to_string(), str::to_owned);
        if command == "blur" {
            return self.act(Event::action(json!({"press": "Tab"}), &Page::default())).await;
        }
        let name = if command == "select" { text.as_str() } else { "\n" };
        let answer = self.ask(json!({"ask": "control", "name": name}), Some(query)).await?;
        let (control, locator) = (&answer.control, &answer.control.locator);
        if !answer.is_met {
            return Err(Stop::Fails(format!("{} finds nothing for {what}", spelled(query))));
        } else if locator.is_null() && (command != "type" || control.value.is_some()) {
            return Err(Stop::Obstacle(format!("no locator finds {}", control.markup)));
        }
        let step = match command {
            "type" => {
                for event in typed(control, &strokes(&text), &answer.page) {
                    self.act(event).await?;
                }
                return Ok(());
            }
            "clear" => Some(json!({"fill": locator, "with": ""})),
            "check" | "uncheck" if control.checked == Some(command == "check") => None,
            "check" | "uncheck" | "hover" => Some(json!({ command: locator })),
            // A click gives a field the focus, and would work any other control.
            "focus" => control.value.is_some().then(|| json!({"click": locator})),
            "dblclick" => Some(json!({"click": locator, "double": true})),
            "rightclick" => Some(json!({"click": locator, "right": true})),
            "select" if argument.is_array() => Some(json!({"select": locator, "option": argument})),
            "select" => {
                Some(control.click().ok_or_else(|| Stop::Fails(format!("there is no option for {what}")))?)
            }
            _ => control.click(),
        };
        match step {
            Some(step) => self.act(Event::action(step, &answer.page)).await,
            None => Ok(()),
        }
    }

    async fn assert(&mut self, query: &Query, assertion: &Value, what: String) -> Result<(), Stop> {
        let answer = self.ask(json!({"ask": "page", "assertion": assertion}), Some(query)).await?;
        if !answer.is_met {
            return Err(Stop::Fails(format!("{what} does not hold")));
        }
        let content = query.last().filter(|link| link[0] == "contains").and_then(|link| link[2].as_str());
        let guess = content.map(|words| json!({"role": "document", "containing": words}));
        self.test.events.push(Event::read(what, answer.finding(&spelled(query), guess), &answer.page));
        Ok(())
    }

    async fn assert_page(&mut self, part: &str, assertion: &Value, what: String) -> Result<(), Stop> {
        let started = Instant::now();
        loop {
            let page = self.page().await?;
            let path = local_path(&self.base_url(), &page.url).unwrap_or_default();
            let url =
                Url::parse(&page.url).map_err(|_| Stop::Obstacle("it has no page to read".to_owned()))?;
            // The spec may name the app by its own origin, or by none for `Cypress.config("baseUrl")`.
            let wanted = assertion["values"][0].as_str().and_then(|it| Url::parse(it).ok());
            let origin = wanted.map(|it| it.origin().ascii_serialization()).unwrap_or_default();
            let actual = match part {
                "title" => page.names.first().cloned().unwrap_or_default(),
                "href" => format!("{origin}{path}"),
                "pathname" => url.path().to_owned(),
                "search" => url[Position::AfterPath..Position::AfterQuery].to_owned(),
                "hash" => url[Position::AfterQuery..].to_owned(),
                _ => {
                    self.test.events.push(Event::read(
                        what,
                        Finding::left("it is about where the app runs"),
                        &page,
                    ));
                    return Ok(());
                }
            };
            if holds_of(&actual, assertion) {
                let title = json!({"see": {"role": "document", "name": actual}});
                let finding =
                    if part == "title" { Finding::Check(title) } else { Finding::Url(page.url.clone()) };
                self.test.events.push(Event::read(what, finding, &page));
                return Ok(());
            } else if started.elapsed() > PATIENCE {
                return Err(Stop::Fails(format!("{what} does not hold")));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// Does the first operation of `queue`.
    async fn next(&mut self, queue: &mut VecDeque<Operation>) -> Result<(), Stop> {
        let Some(operation) = queue.pop_front() else { return Ok(()) };
        let unread = |what, why: &str| Event::read(what, Finding::left(why), &Page::default());
        match operation {
            Operation::Step(step) => self.step(step).await?,
            Operation::Act { query, command, argument, what } => {
                self.command(&query, &command, &argument, &what).await?
            }
            Operation::Assert { query, assertion, what, .. } => self.assert(&query, &assertion, what).await?,
            Operation::AssertPage { part, assertion, what } => {
                self.assert_page(&part, &assertion, what).await?
            }
            Operation::AssertResponse { what } => {
                self.test.events.push(unread(what, "it is about a response: freeze that in a probe"))
            }
            Operation::Each { query, operations } => {
                let found = self.ask(json!({"ask": "page"}), Some(&query)).await?.found;
                match found {
                    0 => return Err(Stop::Fails(format!("{} finds nothing", spelled(&query)))),
                    1..=LONGEST_EACH => {}
                    _ => {
                        return Err(Stop::Obstacle(format!(
                            "it goes through more than {LONGEST_EACH} elements"
                        )));
                    }
                }
                for index in (0..found).rev() {
                    operations
                        .iter()
                        .rev()
                        .for_each(|it| queue.push_front(for_element(it, query.len(), index)));
                }
            }
            Operation::Fail(what) => return Err(Stop::Fails(format!("{what} fails"))),
            Operation::Dismiss => self.dismisses = true,
            Operation::Unread { what, why } => self.test.events.push(unread(what, &why)),
            Operation::Skipped { what, why } => self.test.events.push(Deed::Skipped { what, why }.into()),
        }
        Ok(())
    }

    /// The error says why there is no browser.
    async fn all(&mut self, operations: Vec<Operation>) -> Result<(), String> {
        let mut queue = VecDeque::from(operations);
        while let Some(current) = queue.front().cloned() {
            let Err(stop) = self.next(&mut queue).await else { continue };
            let skipped = self.test.events.iter().rev().find_map(|event| match &event.deed {
                Deed::Skipped { what, why } => Some(format!("it needs {what}, and {why}")),
                _ => None,
            });
            match (stop, skipped) {
                (Stop::NoBrowser(problem), _) => return Err(problem),
                (Stop::Fails(why), None) => self.test.verdict = Verdict::Failed(why),
                (Stop::Fails(_), Some(why)) | (Stop::Obstacle(why), _) => {
                    self.test.events.push(Deed::Obstacle(why).into())
                }
            }
            queue.push_front(current);
            while let Some(operation) = queue.pop_front() {
                let (what, why) = match operation {
                    Operation::Unread { what, why } => (what, why),
                    Operation::Assert { what, .. }
                    | Operation::AssertPage { what, .. }
                    | Operation::AssertResponse { what } => (what, "its test has no flow".to_owned()),
                    Operation::Each { operations, .. } => {
                        queue = operations.into_iter().chain(queue).collect();
                        continue;
                    }
                    _ => continue,
                };
                self.test.events.push(Event::read(what, Finding::left(&why), &Page::default()));
            }
        }
        Ok(())
    }
}

impl CypressSpecs {
    /// Does each test's steps in `session`, which has run the seed. `on_test` hears of each test as it begins.
    pub async fn run(
        self,
        suite: &Suite,
        session: &mut Session<'_>,
        mut on_test: impl FnMut(&str),
    ) -> Result<OldSuite, CaptureError> {
        let mut locators =
            Locators::load(&suite.root).map_err(|error| CaptureError::Usage(error.to_string()))?;
        let (mut tests, mut origin) = (Vec::new(), None);
        for spec in self.tests {
            on_test(&spec.name);
            let mut test = OldTest { name: spec.name, ..OldTest::default() };
            match (spec.operations, spec.obstacle) {
                (None, _) => test.verdict = Verdict::Unknown("it is skipped".to_owned()),
                (_, Some(why)) => test.events.push(Deed::Obstacle(why).into()),
                (Some(operations), None) => {
                    let mut run = Run {
                        suite,
                        session,
                        locators: &mut locators,
                        test,
                        has_page: false,
                        dismisses: false,
                        origin: &mut origin,
                    };
                    run.all(operations).await.map_err(CaptureError::Unavailable)?;
                    test = run.test;
                    session.reset().await;
                }
            }
            tests.push(test);
        }
        let runner = session.runner();
        let seeded = runner
            .global()
            .iter()
            .filter(|(symbol, _)| !symbol.is_given())
            .map(|(symbol, it)| (symbol.clone(), it.clone()));
        let draft = Draft { notes: self.notes, ..Draft::default() };
        Ok(OldSuite {
            tests,
            locators,
            base_url: runner.instance().base_url.clone(),
            seeded: seeded.collect(),
            draft,
        })
    }
}
