//! One browser for all tests, which take turns with it.

use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use yardstick_flows::{Browser, Credentials, Failure, Launch, Performed, Visitor};
use yardstick_suite::{BrowserStep, Piece, Text, parse_yaml};

use crate::site::Site;

pub const BOARD: &str = include_str!("pages/board.html");

static SHARED: LazyLock<Mutex<(Runtime, Option<Browser>)>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    let browser = runtime.block_on(launch(&Launch::default()));
    Mutex::new((runtime, browser))
});

/// `None` skips a test, which CI must never do.
#[expect(clippy::print_stderr, reason = "a skip must be seen")]
async fn launch(launch: &Launch) -> Option<Browser> {
    match Browser::launch(launch).await {
        Ok(browser) => Some(browser),
        Err(why) if std::env::var("CI").is_ok_and(|ci| ci == "true") => panic!("{why}"),
        Err(why) => {
            eprintln!("skipped: {why}");
            None
        }
    }
}

pub fn with_browser(test: impl AsyncFnOnce(&Browser)) {
    if let (runtime, Some(browser)) = &*SHARED.lock().unwrap_or_else(PoisonError::into_inner) {
        runtime.block_on(test(browser));
    }
}

/// Runs `test` with `page` open.
pub fn on_page(page: &str, test: impl AsyncFnOnce(&mut Flow)) {
    with_browser(async |browser| {
        let mut flow = Flow::open(browser, page, &Credentials::default()).await;
        test(&mut flow).await;
        flow.visitor.close().await;
    });
}

/// Fills each symbol with its own name.
pub fn fill(text: &Text) -> String {
    let part = |piece: &Piece| match piece {
        Piece::Literal(text) => text.clone(),
        Piece::Symbol(symbol) => symbol.as_str().rsplit(':').next().unwrap_or("").to_owned(),
        Piece::Origin | Piece::Date(_) | Piece::Totp { .. } => String::new(),
    };
    text.pieces.iter().map(part).collect()
}

pub fn step(yaml: &str) -> BrowserStep {
    parse_yaml("flow.yaml", yaml)
        .and_then(|node| BrowserStep::from_node(&node))
        .unwrap_or_else(|error| panic!("{yaml}: {error}"))
}

pub struct Flow {
    pub visitor: Visitor,
    pub site: Site,
}

impl Flow {
    pub async fn open(browser: &Browser, page: &str, credentials: &Credentials) -> Flow {
        let site = Site::serve(page).await;
        let visitor = browser.visitor(&site.url, credentials, None).await.expect("a visitor");
        let mut flow = Flow { visitor, site };
        flow.passes("goto: /").await;
        flow
    }

    pub async fn perform(&mut self, yaml: &str, timeout: Option<Duration>) -> Result<Performed, Failure> {
        self.visitor.perform(&step(yaml), &fill, Path::new(env!("CARGO_MANIFEST_DIR")), timeout).await
    }

    /// Asserts that each line passes as a step, and gives what the last one yields.
    pub async fn passes(&mut self, lines: &str) -> Performed {
        let mut last = Performed::Done;
        for line in lines.lines().map(str::trim) {
            last = self.perform(line, None).await.unwrap_or_else(|failure| panic!("{line}: {failure}"));
        }
        last
    }

    /// Asserts that the step fails, and that what it found includes `actual`.
    pub async fn fails(&mut self, yaml: &str, actual: &str) -> Failure {
        let failure = self.perform(yaml, Some(Duration::from_millis(100))).await.expect_err(yaml);
        assert!(failure.actual.contains(actual) && !failure.browser_lost, "{yaml}: {failure}");
        failure
    }
}
