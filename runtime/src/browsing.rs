//! Browser steps in the one runner. The browser starts with the first of them, and not before.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use yardstick_flows::{Browser, Check, Credentials, Launch, Performed, StorageState, Usable, Visitor};
use yardstick_golden::value::PROSE_KEY;
use yardstick_probes::{Media, read_body};
use yardstick_suite::{Actor, BrowserStep, Locator, Suite, Test, Text, golden_file};

use crate::binding::Reply;
use crate::request::credentials;
use crate::target::setting;
use crate::{Artifact, Exchange, Failure, Runner, StepRun, TestRun};

/// The browser of one run, and who is in it.
#[derive(Default)]
pub(crate) struct Browsing {
    pub headed: bool,
    /// The locators of `absent` steps that have yet to match anything; sought only while recording.
    pub unwitnessed: Vec<Locator>,
    /// Why it could not start, once that has been tried.
    pub browser: Option<Result<Browser, String>>,
    /// By the number of their session; the one that acted last is last.
    visitors: Vec<(usize, Visitor)>,
    /// The logins that identities have asked to keep.
    logins: Vec<(Actor, StorageState)>,
    witnessed: BTreeSet<String>,
}

impl std::fmt::Debug for Browsing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Browsing").field("visitors", &self.visitors.len()).finish_non_exhaustive()
    }
}

/// The browser of a runner that is done, if it had started one.
#[derive(Debug, Default)]
pub struct KeptBrowser(pub(crate) Option<Browser>);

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

impl Runner<'_> {
    pub(crate) fn visitor(&self, session: usize) -> Option<&Visitor> {
        self.browsing.visitors.iter().find(|(known, _)| *known == session).map(|(_, visitor)| visitor)
    }

    /// Runs a browser step as `session`'s identity.
    pub(crate) async fn browse(
        &mut self,
        gesture: &BrowserStep,
        timeout: Duration,
        session: usize,
    ) -> Result<Reply, Failure> {
        // The visitor is taken out while it acts, since filling a text needs the rest of the runner.
        let place = self.browsing.visitors.iter().position(|(known, _)| *known == session);
        let mut visitor = place
            .map(|place| self.browsing.visitors.remove(place).1)
            .ok_or_else(|| Failure::Invalid("no browser is open".into()))?;
        let performed = self.act(&mut visitor, gesture, timeout, session).await;
        let url = visitor.url().parse().unwrap_or_else(|_| self.instance.base_url.clone());
        self.state.exchanges.extend(visitor.take_requests().into_iter().map(|seen| Exchange {
            method: seen.method,
            path: self.instance.path_of(&seen.url),
            call: None,
            status: seen.status,
            error: None,
            is_empty: false,
            in_browser: true,
        }));
        self.browsing.visitors.push((session, visitor));
        let observation = match performed? {
            Performed::Done => json!({}),
            Performed::Read(text) => json!({"body": text}),
            Performed::Snapshot(snapshot) => {
                json!({"body": {PROSE_KEY: snapshot["text"], "controls": snapshot["controls"]}})
            }
            Performed::Download { filename, bytes } => {
                let media = Media::parse(crate::request::media_type_of(&filename));
                let body =
                    read_body(&media, &bytes, &url).map_err(|error| Failure::target("a download", error))?;
                [("filename".to_owned(), Value::from(filename))].into_iter().chain(body).collect()
            }
        };
        Ok(Reply::of(observation))
    }

    async fn act(
        &mut self,
        visitor: &mut Visitor,
        gesture: &BrowserStep,
        timeout: Duration,
        session: usize,
    ) -> Result<Performed, Failure> {
        let values = self.values(session);
        gesture.texts().into_iter().try_for_each(|text| values.text(text).map(drop))?;
        let fill = |text: &Text| values.text(text).unwrap_or_default();
        let performed = visitor.perform(gesture, &fill, &self.suite.root, Some(timeout)).await?;
        let mut witnessed = Vec::new();
        for locator in self
            .browsing
            .unwitnessed
            .iter()
            .filter(|locator| locator.texts().into_iter().all(|text| values.text(text).is_ok()))
        {
            if visitor.matches(locator, &fill).await {
                witnessed.push(locator.to_string());
            }
        }
        self.browsing.witnessed.extend(witnessed);
        Ok(performed)
    }

    /// Opens a clean context for `session` unless it has one, and signs in.
    pub(crate) async fn open_visitor(&mut self, session: usize, run: &mut StepRun) -> Result<(), Failure> {
        if self.visitor(session).is_some() {
            return Ok(());
        }
        if self.browsing.browser.is_none() {
            let launched = Browser::launch(&launch(Some(self.suite), self.browsing.headed)).await;
            self.browsing.browser =
                Some(launched.map_err(|problem| format!("there is no browser: {problem}")));
        }
        // Times on a page are judged by the target's clock, which only its HTTP responses tell.
        self.learn_the_clock().await;
        let actor = self.state.sessions[session].actor.clone();
        let borrows_session = actor.browser_login.is_empty() && !actor.login.is_empty();
        if borrows_session {
            self.sign_in(session, run).await?;
        }
        let values = self.values(session);
        let mut headers = values.pairs(&self.suite.config.target.headers)?;
        if actor.browser_login.is_empty() {
            headers.extend(credentials(&actor, &values, false)?);
        }
        let kept = self
            .browsing
            .logins
            .iter()
            .find(|(known, _)| Arc::ptr_eq(known, &actor))
            .map(|(_, login)| login.clone());
        let browser = self.browsing.browser.iter().flatten().next();
        let problem = || {
            Failure::Unavailable(
                self.browsing
                    .browser
                    .iter()
                    .filter_map(|launched| launched.as_ref().err())
                    .cloned()
                    .collect(),
            )
        };
        let visitor = browser
            .ok_or_else(problem)?
            .visitor(self.instance.base_url.as_str(), &Credentials { basic: None, headers }, kept.as_ref())
            .await?;
        if borrows_session && kept.is_none() {
            visitor.adopt_cookies(self.state.sessions[session].jar.cookies()).await?;
        }
        self.browsing.visitors.push((session, visitor));
        if kept.is_none() {
            self.run_login(&actor.browser_login, session, run).await?;
        }
        let Some((_, visitor)) = self.browsing.visitors.iter_mut().find(|(known, _)| *known == session)
        else {
            return Ok(());
        };
        if actor.reuse_login && kept.is_none() {
            self.browsing.logins.push((actor, visitor.storage_state().await?));
        }
        Ok(visitor.start_tracing().await?)
    }

    /// Keeps what shows how `test` failed in the browser, unless it has no browser open.
    pub(crate) async fn autopsy(&mut self, test: &Test, run: &mut TestRun) {
        let Some((_, visitor)) = self.browsing.visitors.last_mut() else { return };
        let name = golden_file(&test.id);
        let name = name.trim_start_matches(yardstick_suite::GOLDEN_DIR).trim_end_matches(".json");
        let Ok(folder) = self.suite.output_dir(&format!("failures/{}{name}", std::process::id())) else {
            return;
        };
        let secrets = &self.instance.secrets;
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
    pub(crate) async fn close_visitors(&mut self) -> BTreeSet<String> {
        for (_, visitor) in std::mem::take(&mut self.browsing.visitors) {
            visitor.close().await;
        }
        std::mem::take(&mut self.browsing.witnessed)
    }

    pub(crate) async fn close_browser(&mut self) {
        if let Some(Ok(browser)) = self.browsing.browser.take() {
            browser.close().await;
        }
    }

    /// Opens a page as `actor`, and gives its URL and the locators that it offers. The seed must have run.
    pub async fn look(
        &mut self,
        actor: &Actor,
        goto: &BrowserStep,
    ) -> Result<(String, Vec<Usable>), Failure> {
        let session = self.state.session(actor);
        self.open_visitor(session, &mut StepRun::default()).await?;
        let Some((_, mut visitor)) = self.browsing.visitors.pop() else { return Ok(Default::default()) };
        let values = self.values(session);
        goto.texts().into_iter().try_for_each(|text| values.text(text).map(drop))?;
        visitor.perform(goto, &|text| values.text(text).unwrap_or_default(), &self.suite.root, None).await?;
        let found = (visitor.url(), visitor.look().await?);
        visitor.close().await;
        Ok(found)
    }
}
