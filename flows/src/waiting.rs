//! Waiting for conditions: for a locator to match, and for a page to settle.

use std::time::{Duration, Instant};

use playwright_rs::server::channel_owner::ChannelOwner;
use serde_json::json;

use crate::question::{Element, Target};
use crate::{Failure, Visitor};

/// How long a page may take to load or to answer, unless a step says otherwise.
const PAGE_PATIENCE: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(80);

/// The time that one step has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wait {
    /// For a condition to come true.
    pub timeout: Duration,
    /// For the browser to do what it is told. A busy machine needs this, and a passing step never uses it up.
    pub patience: Duration,
}

/// How still a page must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Calm {
    /// What an action set off is done.
    Reacted,
    /// So are animations, and the short timers that the page set by itself.
    Thorough,
}

impl Wait {
    /// A step is a few waits in a row. One that takes longer than this is stuck.
    pub fn limit(self) -> Duration {
        (self.timeout + self.patience) * 3
    }

    /// Tries until there is a result. The last try starts after the time is up, so a stall cannot fail it.
    pub async fn until<T>(
        self,
        mut attempt: impl AsyncFnMut() -> Result<Option<T>, Failure>,
    ) -> Result<Option<T>, Failure> {
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            let is_last = started.elapsed() >= self.timeout;
            let result = attempt().await?;
            if result.is_some() || is_last {
                return Ok(result);
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
        }
    }
}

impl Visitor {
    pub(crate) fn wait(&self, timeout: Option<Duration>) -> Wait {
        let timeout = timeout.unwrap_or(self.settings.timeout);
        Wait { timeout, patience: timeout.max(PAGE_PATIENCE) }
    }

    /// A test for whether the current tab has waited at least so long for a page. While it does, it answers
    /// no question, so the request is all there is to report.
    pub(crate) fn unanswered(&self) -> impl Fn(Duration) -> Option<Failure> + use<> {
        let frame =
            self.page().map(|page| page.initializer()["mainFrame"]["guid"].clone()).unwrap_or_default();
        let (traffic, base) = (self.traffic.clone(), self.base.clone());
        move |least| {
            let traffic = traffic.lock();
            let (request, waited) =
                traffic.unanswered(frame.as_str()?).filter(|(_, waited)| *waited >= least)?;
            let (method, path) = (request.method(), base.relative(request.url()));
            let seconds = waited.as_secs_f64().round();
            Some(Failure::new(
                "a page",
                format!("{method} {path} gave no answer in {seconds} s; see the app's log"),
            ))
        }
    }

    /// Ends when a page has not come within `limit`, however many waits of a step that spans.
    pub(crate) fn stall(&self, limit: Duration) -> impl Future<Output = Failure> + use<> {
        let unanswered = self.unanswered();
        async move {
            loop {
                match unanswered(limit) {
                    Some(failure) => return failure,
                    None => tokio::time::sleep(LONGEST_PAUSE).await,
                }
            }
        }
    }

    /// Waits until no request is open and the page has nothing in hand. A page that never gets there is
    /// polling, which is no failure.
    pub(crate) async fn settle(&self, calm: Calm, wait: Wait) -> Result<(), Failure> {
        let question = json!({ "ask": "busy", "thorough": calm == Calm::Thorough });
        self.traffic.lock().begin_wait();
        let is_settled = async || {
            if !self.traffic.lock().is_quiet() {
                return Ok(None);
            }
            let before = self.traffic.lock().changes;
            // The page reports each request that it made before it answers this.
            let is_busy: bool = self.ask(&Target::default(), question.clone(), wait).await?;
            // Those reports are handled by tasks of their own.
            tokio::task::yield_now().await;
            let traffic = self.traffic.lock();
            Ok((!is_busy && traffic.is_quiet() && traffic.changes == before).then_some(()))
        };
        if wait.until(is_settled).await?.is_none() {
            self.traffic.lock().give_up();
        }
        Ok(())
    }

    /// Waits for `count` matches against which there is no `objection`.
    pub(crate) async fn expect(
        &self,
        target: &Target,
        count: usize,
        wait: Wait,
        objection: impl Fn(&Element) -> Option<Failure>,
    ) -> Result<Vec<Element>, Failure> {
        let mut last = None;
        let attempt = async || {
            let matches = self.inspect(target, wait).await?;
            last = if matches.len() == count { matches.iter().find_map(&objection) } else { None };
            Ok((matches.len() == count && last.is_none()).then_some(matches))
        };
        match (wait.until(attempt).await?, last) {
            (Some(matches), _) => Ok(matches),
            (None, Some(failure)) => Err(failure),
            (None, None) => Err(self.miscount(target, count, wait).await),
        }
    }

    /// Waits for the one match, and for it to be neither covered nor disabled.
    pub(crate) async fn usable(&self, target: &Target, wait: Wait) -> Result<Element, Failure> {
        let obstacle = |element: &Element| {
            let why = match (element.veiled, element.state("disabled")) {
                (true, _) => "it is under a modal",
                (_, Some(true)) => "it is disabled",
                _ => return None,
            };
            Some(Failure::new(format!("{target} to be usable"), why))
        };
        Ok(self.expect(target, 1, wait, obstacle).await?.remove(0))
    }

    /// The failure for a target that does not have `count` matches.
    pub(crate) async fn miscount(&self, target: &Target, count: usize, wait: Wait) -> Failure {
        let expected = match count {
            0 => format!("no {target}"),
            1 => format!("one {target}"),
            _ => format!("{count} of {target}"),
        };
        self.explain(target, wait)
            .await
            .map_or_else(|failure| failure, |actual| Failure::new(expected, actual))
    }
}
