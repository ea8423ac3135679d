//! Watching a person use the browser.

use std::time::Duration;

use playwright_rs::protocol::{BrowserContext, Page};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::question::PAGE_SCRIPTS;
use crate::waiting::Calm;
use crate::{EventState, Failure, Visitor};

const WORLD: &str = "yardstick-recorder";
const BINDING: &str = "yardstickTell";
/// Longer than the stillness that `record.js` waits for before it describes a page.
const LAST_VIEW: Duration = Duration::from_millis(1000);

/// What an action was done to.
#[derive(Clone, Debug, Deserialize)]
pub struct Subject {
    /// It matched this element alone just before the action. `null` if no locator does.
    pub locator: Value,
    /// Its tag, to find it in the app's source.
    pub markup: String,
    /// It has no accessible name.
    pub unnamed: bool,
}

/// What a page showed at one moment.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct View {
    /// The page's address.
    pub url: String,
    /// The locators of its dialogs and headings, each with one match.
    pub landmarks: Vec<Value>,
    /// The texts that stand on it once.
    pub texts: Vec<String>,
    /// The texts of its alerts.
    pub messages: Vec<String>,
    /// The locator of what was last clicked, if it matches nothing now.
    pub gone: Value,
}

/// One thing that a person did in the browser, or that the page then showed.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Happening {
    /// `details` holds the step's other keys. For a `fill`, `with` may be a password, and `masked` says so.
    Action {
        /// The verb of the step that does the same.
        verb: String,
        /// What was acted on, if anything.
        subject: Option<Subject>,
        /// The step's other keys.
        details: Value,
    },
    /// The page showed this.
    View(View),
    /// The person opened an address, reloaded or went back; the page did not lead there.
    Went {
        /// `goto`, `reload` or `back`.
        how: String,
        /// Where that led.
        url: String,
    },
    /// The person answered an `alert`, a `confirm` or a `prompt`.
    Dialog {
        /// Whether they pressed OK.
        accepted: bool,
        /// What they typed into a prompt.
        answer: String,
    },
    /// A download began.
    Download,
}

/// What has happened so far, each with the number of its tab, from 1.
#[derive(Clone, Debug, Default)]
pub struct Recorder(EventState<Log>);

#[derive(Debug, Default)]
struct Log {
    happenings: Vec<(usize, Happening)>,
    tabs: usize,
}

/// The way to the page that a tab is loading.
#[derive(Default)]
struct Passage {
    /// The page asked for it.
    is_led: bool,
    started: Option<Happening>,
}

impl Recorder {
    /// Everything that has happened so far, each with the number of its tab.
    pub fn happenings(&self) -> Vec<(usize, Happening)> {
        self.0.lock().happenings.clone()
    }

    async fn watch(self, context: BrowserContext, page: Page, script: String) -> playwright_rs::Result<()> {
        let tab = {
            let mut log = self.0.lock();
            log.tabs += 1;
            log.tabs
        };
        let session = context.new_cdp_session(&page).await?;
        let main =
            session.send("Page.getFrameTree", None).await?["result"]["frameTree"]["frame"]["id"].clone();
        let passage = EventState::<Passage>::default();
        let listen = |event: &str, read: fn(&mut Passage, &Value) -> Option<Happening>, main_only: bool| {
            let (log, passage, main) = (self.0.clone(), passage.clone(), main.clone());
            session.on(event, move |params| {
                if !main_only || *params.get("frameId").unwrap_or(&params["frame"]["id"]) == main {
                    log.lock()
                        .happenings
                        .extend(read(&mut passage.lock(), &params).map(|happening| (tab, happening)));
                }
                std::future::ready(Ok(()))
            });
        };
        listen(
            "Runtime.bindingCalled",
            |_, call| serde_json::from_str(call["payload"].as_str()?).ok(),
            false,
        );
        listen("Page.javascriptDialogClosed", dialog, false);
        listen("Page.downloadWillBegin", Passage::download, false);
        listen("Page.frameRequestedNavigation", Passage::lead, true);
        listen("Page.frameStartedNavigating", Passage::start, true);
        listen("Page.frameNavigated", Passage::arrive, true);
        session.send("Page.enable", None).await?;
        session.send("Runtime.enable", None).await?;
        session
            .send("Runtime.addBinding", Some(json!({ "name": BINDING, "executionContextName": WORLD })))
            .await?;
        let script = json!({ "source": script, "worldName": WORLD, "runImmediately": true });
        session.send("Page.addScriptToEvaluateOnNewDocument", Some(script)).await.map(drop)
    }
}

fn dialog(_: &mut Passage, closed: &Value) -> Option<Happening> {
    let answer = closed["userInput"].as_str().unwrap_or_default().to_owned();
    Some(Happening::Dialog { accepted: closed["result"] == true, answer })
}

impl Passage {
    fn lead(&mut self, request: &Value) -> Option<Happening> {
        self.is_led |= request["disposition"] == "currentTab";
        None
    }

    fn start(&mut self, start: &Value) -> Option<Happening> {
        let how = match start["navigationType"].as_str()? {
            "reload" | "reloadBypassingCache" => "reload",
            "historyDifferentDocument" => "back",
            "historySameDocument" => return Some(Happening::Went { how: "back".into(), url: String::new() }),
            "differentDocument" => "goto",
            _ => return None,
        };
        self.started = Some(Happening::Went { how: how.to_owned(), url: start["url"].as_str()?.to_owned() });
        None
    }

    fn arrive(&mut self, _: &Value) -> Option<Happening> {
        let Passage { is_led, started } = std::mem::take(self);
        if is_led { None } else { started }
    }

    fn download(&mut self, _: &Value) -> Option<Happening> {
        *self = Passage::default();
        Some(Happening::Download)
    }
}

impl Visitor {
    /// Hands the context to a person, who from now on answers its dialogs too.
    pub async fn record(&mut self) -> Result<Recorder, Failure> {
        let script = format!(
            "(() => {{\n{PAGE_SCRIPTS}{}record((message) => {BINDING}(message), {});\n}})()",
            include_str!("../page/record.js"),
            json!(self.settings.test_id),
        );
        self.dialogs.lock().is_attended = true;
        let (recorder, context) = (Recorder::default(), self.context.clone());
        let start = async {
            recorder.clone().watch(context.clone(), self.page()?.clone(), script.clone()).await?;
            let recorder = recorder.clone();
            let on_page = move |page| recorder.clone().watch(context.clone(), page, script.clone());
            Ok(self.context.on_page(on_page).await?)
        };
        self.lifeline.guard(self.wait(None).patience, start).await?;
        Ok(recorder)
    }

    /// Waits until the person has closed every tab, or the browser.
    pub async fn abandoned(&self) {
        let closed = async {
            while self.context.pages().iter().any(|page| !page.is_closed()) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            Ok(())
        };
        let _ = self.lifeline.guard(Duration::MAX, closed).await;
    }

    /// Waits until the recorder has seen what the last action led to.
    pub async fn linger(&self) {
        let wait = self.wait(None);
        // A page that has gone has nothing more to show.
        if self.lifeline.guard(wait.patience, self.settle(Calm::Thorough, wait)).await.is_ok() {
            tokio::time::sleep(LAST_VIEW).await;
        }
    }
}
