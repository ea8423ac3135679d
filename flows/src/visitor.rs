//! One identity in one flow.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use playwright_rs::protocol::{
    self, BrowserContext, BrowserContextOptions, Download, FilePayload, Page, Viewport,
};
use serde_json::Value;
use yardstick_suite::{Body, BrowserSettings, BrowserStep, Dialog, Gesture, Locator, Reading, Text};

use crate::action::loading;
use crate::address::Base;
use crate::credentials::Courier;
use crate::dialogs::{Dialogs, Reply};
use crate::link::Lifeline;
use crate::question::Target;
use crate::traffic::Traffic;
use crate::waiting::{Calm, Wait};
use crate::{Browser, Credentials, EventState, Failure, SeenRequest};

const CLOSE_PATIENCE: Duration = Duration::from_secs(10);

/// Gives a text with its references filled in. It should go by `pieces`: a path is filled one piece at a time.
pub type Fill<'f> = &'f dyn Fn(&Text) -> String;

/// What a step yields.
#[derive(Clone, Debug, PartialEq)]
pub enum Performed {
    /// The step has nothing to observe.
    Done,
    /// `{"text": …, "controls": [{"role": …, "name": …}, …]}`.
    Snapshot(Value),
    /// A file was downloaded.
    Download {
        /// The name that the app gave it.
        filename: String,
        /// Its content.
        bytes: Vec<u8>,
    },
    /// The text that a `read` step read.
    Read(String),
}

/// The cookies and local storage of a visitor who has signed in.
#[derive(Clone)]
pub struct StorageState(protocol::StorageState);

/// A clean browser context.
pub struct Visitor {
    pub(crate) context: BrowserContext,
    pub(crate) lifeline: Lifeline,
    pub(crate) settings: BrowserSettings,
    pub(crate) base: Base,
    /// The tabs in the order in which they were switched to.
    pub(crate) visited: Vec<Page>,
    pub(crate) traffic: EventState<Traffic>,
    pub(crate) downloads: EventState<Vec<Download>>,
    pub(crate) is_tracing: bool,
    pub(crate) dialogs: EventState<Dialogs>,
    courier: Option<Courier>,
}

impl Visitor {
    pub(crate) async fn open(
        browser: &Browser,
        base_url: &str,
        credentials: &Credentials,
        saved: Option<&StorageState>,
    ) -> Result<Visitor, Failure> {
        let (base, settings) = (Base::parse(base_url)?, browser.launch.settings.clone());
        let courier = Courier::hire(&browser.chromium, &base.origin, credentials).await?;
        let zone = browser.launch.zone.to_string();
        let mut options = BrowserContextOptions::builder()
            .viewport(Viewport { width: settings.viewport.0, height: settings.viewport.1 })
            .locale(settings.locale.clone())
            .timezone_id(if zone.starts_with(['+', '-']) { format!("GMT{zone}") } else { zone })
            .reduced_motion("reduce".to_owned())
            .build();
        options.user_agent = courier.as_ref().map(|courier| courier.user_agent.clone());
        options.storage_state = saved.map(|saved| saved.0.clone());
        let context = browser.chromium.new_context_with_options(options).await?;
        let downloads = EventState::default();
        let (traffic, dialogs, (), ()) = tokio::try_join!(
            Traffic::watch(&context, browser.long_polls.clone()),
            Dialogs::watch(&context),
            context.on_download(downloads.handler(Vec::push)),
            context.add_init_script(include_str!("../page/activity.js")),
        )?;
        Ok(Visitor {
            visited: vec![context.new_page().await?],
            lifeline: browser.lifeline().clone(),
            is_tracing: false,
            context,
            settings,
            base,
            traffic,
            downloads,
            dialogs,
            courier,
        })
    }

    /// Does one step. After an action it returns only when the action's own requests have been answered,
    /// so that the next step may read the database.
    pub async fn perform(
        &mut self,
        step: &BrowserStep,
        fill: Fill<'_>,
        suite_root: &Path,
        timeout: Option<Duration>,
    ) -> Result<Performed, Failure> {
        let (wait, lifeline) = (self.wait(timeout), self.lifeline.clone());
        self.dialogs.lock().expected = step.dialog.as_ref().map(|dialog| match dialog {
            Dialog::Accept { answer } => Reply::Accept(answer.as_ref().map(fill)),
            Dialog::Dismiss => Reply::Dismiss,
        });
        let stall = self.stall(wait.patience);
        let result = tokio::select! {
            biased;
            failure = stall => Err(failure),
            result = lifeline.guard(wait.limit(), self.gesture(&step.gesture, fill, suite_root, wait)) => result,
        };
        let unexpected = std::mem::take(&mut *self.dialogs.lock()).unexpected;
        match (unexpected, result) {
            // A dialog that was turned away is the likely cause of whatever else went wrong.
            (Some(dialog), _) => Err(Failure::new(
                "no dialog",
                format!("{dialog}; if it belongs, add `dialog: accept` to its action"),
            )),
            (None, Err(_)) if !self.is_alive().await => Err(Failure::lost()),
            (None, Err(failure)) => Err(self.unanswered()(wait.timeout).unwrap_or(failure)),
            (None, result) => result,
        }
    }

    /// A dying browser fails a call before it is reported as gone, so after a failure it is asked.
    async fn is_alive(&self) -> bool {
        let ping = async { Ok(self.context.cookies(None).await?) };
        self.lifeline.guard(self.wait(None).patience, ping).await.is_ok()
    }

    async fn gesture(
        &mut self,
        gesture: &Gesture,
        fill: Fill<'_>,
        root: &Path,
        wait: Wait,
    ) -> Result<Performed, Failure> {
        let target = |locator: &Locator| Target::new(locator, fill);
        let done = |()| Performed::Done;
        match gesture {
            Gesture::See { locator, expectation } => {
                return self.see(&target(locator), expectation, fill, wait).await.map(done);
            }
            Gesture::Gone(locator) => return self.gone(&target(locator), wait).await.map(done),
            Gesture::Absent { locator, .. } => return self.absent(&target(locator), wait).await.map(done),
            Gesture::Url(glob) => return self.at_url(&fill(glob), wait).await.map(done),
            Gesture::Snapshot(region) => {
                let region = region.as_ref().map(target).unwrap_or_default();
                return self.snapshot(&region, wait).await.map(Performed::Snapshot);
            }
            Gesture::Read(Reading::Url) => return self.read_url(wait).await.map(Performed::Read),
            Gesture::Read(Reading::Element { locator, attribute }) => {
                return self.read(&target(locator), attribute.as_deref(), wait).await.map(Performed::Read);
            }
            Gesture::Download(locator) => {
                let file = self.download(&target(locator), wait).await?;
                return self.aftermath(wait).await.map(|()| file);
            }
            Gesture::Goto(path) => self.goto(&self.base.resolve(path, fill)?, wait).await?,
            Gesture::Reload => drop(self.page()?.reload(loading(wait)).await?),
            Gesture::Back => drop(self.page()?.go_back(loading(wait)).await?),
            Gesture::Tab(tab) => self.switch_tab(*tab, wait).await?,
            Gesture::Click { locator, double, right } => {
                self.click(&target(locator), *double, *right, wait).await?
            }
            Gesture::Fill { locator, value } => self.fill(&target(locator), &fill(value), wait).await?,
            Gesture::Press { key, on } => {
                self.press(&fill(key), on.as_ref().map(target).as_ref(), wait).await?
            }
            Gesture::Check { locator, checked } => self.check(&target(locator), *checked, wait).await?,
            Gesture::Select { locator, options } => {
                self.select(&target(locator), &options.iter().map(fill).collect::<Vec<_>>(), wait).await?;
            }
            Gesture::Hover(locator) => self.hover(&target(locator), wait).await?,
            Gesture::Drag { locator, to } => self.drag(&target(locator), &target(to), wait).await?,
            Gesture::Upload { locator, filename, media_type, content } => {
                let bytes = bytes_of(content, fill, root)?;
                let file = FilePayload::new(fill(filename), media_type.clone().unwrap_or_default(), bytes);
                self.upload(&target(locator), &file, wait).await?;
            }
        }
        self.aftermath(wait).await.map(done)
    }

    /// Waits for the dialog that an action should open, and for all that it set off.
    async fn aftermath(&self, wait: Wait) -> Result<(), Failure> {
        let answered = wait.until(async || Ok(self.dialogs.lock().expected.is_none().then_some(()))).await?;
        answered.ok_or_else(|| Failure::new("a dialog", "none opened"))?;
        self.settle(Calm::Reacted, wait).await
    }

    /// Whether the locator matches anything now, without waiting.
    pub async fn matches(&mut self, locator: &Locator, fill: Fill<'_>) -> bool {
        let (target, wait) = (Target::new(locator, fill), self.wait(None));
        let found = self.lifeline.guard(wait.patience, self.inspect(&target, wait)).await;
        found.is_ok_and(|matches| !matches.is_empty())
    }

    /// The document, XHR and fetch requests to the target that were answered since the last call.
    pub fn take_requests(&mut self) -> Vec<SeenRequest> {
        let seen = std::mem::take(&mut self.traffic.lock().seen);
        seen.into_iter().filter(|request| self.base.owns(&request.url)).collect()
    }

    /// The current tab's whole URL.
    pub fn url(&self) -> String {
        self.page().map(Page::url).unwrap_or_default()
    }

    /// Takes over a session from outside the browser: each cookie's name, value and path, and whether
    /// scripts are barred from it.
    pub async fn adopt_cookies(
        &self,
        cookies: impl Iterator<Item = (&str, &str, &str, bool)>,
    ) -> Result<(), Failure> {
        let host = url::Url::parse(&self.base.origin).ok().and_then(|url| url.host_str().map(str::to_owned));
        let cookie = |(name, value, path, http_only): (&str, &str, &str, bool)| {
            let mut cookie = protocol::Cookie::new(name, value);
            cookie.domain = host.clone().unwrap_or_default();
            (cookie.path, cookie.http_only) = (path.to_owned(), http_only);
            // Browsers refuse a name such as `__Host-sid` otherwise.
            cookie.secure = self.base.origin.starts_with("https:") || name.starts_with("__");
            cookie
        };
        let cookies: Vec<_> = cookies.map(cookie).collect();
        let add = async { Ok(self.context.add_cookies(&cookies).await?) };
        self.lifeline.guard(self.wait(None).patience, add).await
    }

    /// Its cookies and local storage, with which another visitor can start signed in.
    pub async fn storage_state(&self) -> Result<StorageState, Failure> {
        let save = async { Ok(StorageState(self.context.storage_state(None).await?)) };
        self.lifeline.guard(self.wait(None).patience, save).await
    }

    /// A visitor that is only dropped keeps its context until the browser closes.
    pub async fn close(self) {
        let close = async {
            self.context.close().await?;
            if let Some(courier) = &self.courier {
                courier.session.detach().await?;
            }
            Ok(())
        };
        // Nothing can be done about a context that will not close, and it goes with the browser.
        let _ = self.lifeline.guard(CLOSE_PATIENCE, close).await;
    }
}

fn bytes_of(content: &Body, fill: Fill, root: &Path) -> Result<Vec<u8>, Failure> {
    match content {
        Body::File(path) => std::fs::read(root.join(path))
            .map_err(|error| Failure::new(format!("the suite's file {}", path.display()), error.to_string())),
        Body::Text(text) => Ok(fill(text).into_bytes()),
        Body::Json(_) | Body::Form(_) | Body::Multipart(_) => {
            Err(Failure::new("a file to upload", "a request's body"))
        }
    }
}

impl fmt::Debug for Visitor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Visitor").field("base", &self.base).finish_non_exhaustive()
    }
}

impl fmt::Debug for StorageState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("StorageState").finish_non_exhaustive()
    }
}
