//! The browser boundary. The browser starts with the first browser step, and not before.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use yardstick_flows::{Browser, Check, Credentials, Launch, Performed, StorageState, Usable, Visitor};
use yardstick_golden::value::PROSE_KEY;
use yardstick_probes::{Jar, Media, Reader};
use yardstick_suite::{Actor, BrowserStep, Locator, Step, Suite, Test, Text, golden_file};

use super::http::credentials;
use crate::binding::Reply;
use crate::context::Context;
use crate::fill::Values;
use crate::per_actor::PerActor;
use crate::target::setting;
use crate::{Artifact, Exchange, Failure, StepRun, TestRun};

/// The browser of one run, and who is in it.
#[derive(Default)]
pub(crate) struct Browsing {
    /// Whether the browser's window is shown.
    pub headed: bool,
    /// The browser or why it could not start, once that has been tried.
    browser: Option<Result<Browser, String>>,
    /// Each identity's browser context. The one that acted last is last.
    visitors: PerActor<Visitor>,
    /// The logins that identities have asked to keep.
    logins: PerActor<StorageState>,
    /// The locators of `absent` steps that need a witness. They are sought only while recording.
    sought: Vec<Locator>,
    /// Those of them that have matched in the running test.
    witnessed: BTreeSet<String>,
}

impl std::fmt::Debug for Browsing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Browsing").field("headed", &self.headed).finish_non_exhaustive()
    }
}

/// The browser of a runner that is done, if it had started one.
#[derive(Debug, Default)]
pub struct KeptBrowser(Option<Browser>);

fn launch(suite: Option<&Suite>, headed: bool) -> Launch {
    let own = suite.map(|suite| {
        Launch::new(&suite.config, &suite.root, &|text| setting(text, None).unwrap_or_default())
    });
    Launch { headed, ..own.unwrap_or_default() }
}

/// Checks each thing that flows need, with the suite's settings if there is one.
pub async fn doctor(suite: Option<&Suite>) -> Vec<Check> {
    yardstick_flows::doctor(&launch(suite, false)).await
}

impl From<yardstick_flows::Failure> for Failure {
    fn from(failure: yardstick_flows::Failure) -> Self {
        if failure.browser_lost {
            Failure::Unavailable(format!("the browser was lost: {}", failure.actual))
        } else {
            Failure::Target { expected: failure.expected, actual: failure.actual }
        }
    }
}

/// Does `gesture` as `visitor`, if all of its texts can be filled.
async fn perform(
    visitor: &mut Visitor,
    gesture: &BrowserStep,
    values: &Values<'_>,
    suite: &Suite,
    timeout: Option<Duration>,
) -> Result<Performed, Failure> {
    gesture.texts().into_iter().try_for_each(|text| values.text(text).map(drop))?;
    Ok(visitor.perform(gesture, &|text| values.text(text).unwrap_or_default(), &suite.root, timeout).await?)
}

fn observation(reader: Reader, performed: Performed, url: &url::Url) -> Result<Value, Failure> {
    Ok(match performed {
        Performed::Done => json!({}),
        Performed::Read(text) => json!({"body": text}),
        Performed::Snapshot(snapshot) => {
            json!({"body": {PROSE_KEY: snapshot["text"], "controls": snapshot["controls"]}})
        }
        Performed::Download { filename, bytes } => {
            let media = Media::of_file(&filename);
            let body =
                reader.body(&media, &bytes, url).map_err(|error| Failure::target("a download", error))?;
            [("filename".to_owned(), Value::from(filename))].into_iter().chain(body).collect()
        }
    })
}

pub(crate) fn no_browser() -> Failure {
    Failure::Invalid("no browser is open".into())
}

impl Browsing {
    pub fn visitor(&self, actor: &Actor) -> Option<&Visitor> {
        self.visitors.get(actor)
    }

    /// Puts `question` to the page of the identity that acted last.
    pub async fn translate(&mut self, question: &Value) -> Result<Value, Failure> {
        Ok(self.visitors.last_mut().ok_or_else(no_browser)?.translate(question).await?)
    }

    /// Looks out for witnesses of the suite's `absent` steps from here on.
    pub fn seek_witnesses(&mut self, suite: &Suite) {
        let steps = suite.tests.iter().flat_map(|test| &test.steps);
        self.sought = steps.filter_map(|step| step.browser()?.needs_witness()).cloned().collect();
        self.sought.sort_by_cached_key(ToString::to_string);
        self.sought.dedup_by_key(|locator| locator.to_string());
    }

    /// Starts the browser, unless that has been tried.
    pub async fn launch(&mut self, suite: &Suite) {
        if self.browser.is_none() {
            let launched = Browser::launch(&launch(Some(suite), self.headed)).await;
            self.browser = Some(launched.map_err(|problem| format!("there is no browser: {problem}")));
        }
    }

    /// Opens a clean context for `actor` with `cookies`, and says whether a kept login has signed it in.
    pub async fn open_visitor(
        &mut self,
        context: &Context<'_>,
        actor: &Actor,
        cookies: Option<&Jar>,
    ) -> Result<bool, Failure> {
        let values = context.values(actor);
        let mut headers = values.pairs(&context.suite.config.target.headers)?;
        if actor.browser_login.is_empty() {
            headers.extend(credentials(actor, &values, false)?);
        }
        let launched = self.browser.as_ref().ok_or_else(no_browser)?;
        let browser = launched.as_ref().map_err(|problem| Failure::Unavailable(problem.clone()))?;
        let (base_url, kept) = (context.instance.base_url.as_str(), self.logins.get(actor));
        let visitor = browser.visitor(base_url, &Credentials { basic: None, headers }, kept).await?;
        if let (Some(jar), None) = (cookies, kept) {
            visitor.adopt_cookies(jar.cookies()).await?;
        }
        self.visitors.insert(actor, visitor);
        Ok(kept.is_some())
    }

    /// Keeps the login of `actor` if it asks for that, and starts its trace, which must not hold the login.
    pub async fn finish_login(&mut self, actor: &Actor) -> Result<(), Failure> {
        let visitor = self.visitors.get_mut(actor).ok_or_else(no_browser)?;
        if actor.reuse_login && self.logins.get(actor).is_none() {
            self.logins.insert(actor, visitor.storage_state().await?);
        }
        Ok(visitor.start_tracing().await?)
    }

    /// Runs a browser step as `actor`.
    pub async fn act(
        &mut self,
        context: &mut Context<'_>,
        step: &Step,
        gesture: &BrowserStep,
        actor: &Actor,
        run: &StepRun,
    ) -> Result<Reply, Failure> {
        let timeout = run.hook.wait(step.timeout.unwrap_or(context.suite.config.browser.timeout));
        let (mut visitor, values) =
            (self.visitors.remove(actor).ok_or_else(no_browser)?, context.values(actor));
        let performed = perform(&mut visitor, gesture, &values, context.suite, Some(timeout)).await;
        let mut markup = Ok(None);
        if performed.is_ok() {
            if context.reader != Reader::Format1 {
                markup = visitor.markup(gesture, &|text| values.text(text).unwrap_or_default()).await;
            }
            self.note_witnesses(&mut visitor, &values).await;
        }

        let instance = &context.instance;
        for seen in visitor.take_requests() {
            tracing::debug!(
                "request {} {} in the browser: status {}",
                seen.method,
                instance.secrets.hide_for_log(&seen.url),
                seen.status
            );
            context.exchanges.push(Exchange {
                method: seen.method,
                path: instance.path_of(&seen.url),
                call: None,
                status: seen.status,
                error: None,
                is_empty: false,
                in_browser: true,
            });
        }
        let url = visitor.url().parse().unwrap_or_else(|_| instance.base_url.clone());
        self.visitors.insert(actor, visitor);
        if let Some(markup) = markup? {
            let body =
                context.pages.snapshot(&markup, &url).map_err(|error| Failure::target("a page", error))?;
            return Ok(Reply::of(json!({"body": body})));
        }
        observation(context.reader, performed?, &url).map(Reply::of)
    }

    async fn note_witnesses(&mut self, visitor: &mut Visitor, values: &Values<'_>) {
        let fill = |text: &Text| values.text(text).unwrap_or_default();
        for locator in &self.sought {
            let can_be_filled = locator.texts().into_iter().all(|text| values.text(text).is_ok());
            if can_be_filled && visitor.matches(locator, &fill).await {
                self.witnessed.insert(locator.to_string());
            }
        }
    }

    /// Saves the files that show how `test` failed in the browser, unless it has no browser open.
    pub async fn examine_failure(&mut self, context: &Context<'_>, test: &Test, run: &mut TestRun) {
        let Some(visitor) = self.visitors.last_mut() else { return };
        let name = golden_file(&test.id);
        let name = name.trim_start_matches(yardstick_suite::GOLDEN_DIR).trim_end_matches(".json");
        let Ok(folder) = context.suite.output_dir(&format!("failures/{}{name}", std::process::id())) else {
            return;
        };
        let secrets = &context.instance.secrets;
        let found = visitor.autopsy(&folder, &|text| secrets.hide(text)).await;
        let files = [
            ("screenshot", found.screenshot),
            ("accessibility tree", found.accessibility_tree),
            ("trace", found.trace),
        ];
        run.artifacts =
            files.into_iter().filter_map(|(kind, path)| Some(Artifact { kind, path: path? })).collect();
        let notes = [("console error", found.console_errors), ("failed request", found.failed_requests)];
        run.notes = notes
            .iter()
            .flat_map(|(kind, lines)| {
                lines.iter().take(5).map(move |line| format!("{kind}: {}", secrets.hide(line)))
            })
            .collect();
    }

    /// Closes each visitor, and gives the locators that they witnessed.
    pub async fn end_test(&mut self) -> BTreeSet<String> {
        for (_, visitor) in self.visitors.take() {
            visitor.close().await;
        }
        std::mem::take(&mut self.witnessed)
    }

    pub async fn close(&mut self) {
        if let Some(Ok(browser)) = self.browser.take() {
            browser.close().await;
        }
    }

    /// Gives up the browser, for another runner to [`adopt`](Self::adopt).
    pub fn keep(&mut self) -> KeptBrowser {
        KeptBrowser(self.browser.take().and_then(Result::ok))
    }

    pub fn adopt(&mut self, kept: KeptBrowser) {
        self.browser = kept.0.map(Ok);
    }

    /// Opens a page as `actor`, gives its URL and the locators that it offers, and closes the visitor.
    pub async fn look(
        &mut self,
        context: &Context<'_>,
        actor: &Actor,
        goto: &BrowserStep,
    ) -> Result<(String, Vec<Usable>), Failure> {
        let mut visitor = self.visitors.remove(actor).ok_or_else(no_browser)?;
        perform(&mut visitor, goto, &context.values(actor), context.suite, None).await?;
        let found = (visitor.url(), visitor.look().await?);
        visitor.close().await;
        Ok(found)
    }
}
