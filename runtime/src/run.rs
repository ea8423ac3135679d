//! What running a test yields.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use yardstick_golden::time::Timeline;
use yardstick_golden::{Path, Symbol, Symbols};
use yardstick_probes::{Jar, Outgoing, PageOptions};
use yardstick_suite::{Location, Text};

/// Why a step did not do all that it was asked.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It was not sent, since this symbol has no value.
    Unbound(Symbol),
    /// The target did not do what the step needs.
    Target {
        /// What the step needed, in words.
        expected: String,
        /// What the target did instead.
        actual: String,
    },
    /// A store or the browser is missing, so nothing is known about the target.
    Unavailable(String),
    /// The step itself is wrong, in a way that only running it shows.
    Invalid(String),
}

impl Failure {
    /// What a request expects that gets no response at all.
    const A_RESPONSE: &str = "a response";

    /// The failure of a request that got no response, for this `reason`.
    pub(crate) fn unanswered(reason: impl ToString) -> Self {
        Failure::target(Self::A_RESPONSE, reason)
    }

    /// Whether a request got no response at all, as when the target hangs or has crashed.
    pub fn is_unanswered(&self) -> bool {
        matches!(self, Failure::Target { expected, .. } if expected == Self::A_RESPONSE)
    }

    /// The same failure, with the known secrets in its texts hidden.
    pub(crate) fn hiding(self, secrets: &crate::Secrets) -> Self {
        match self {
            Failure::Unbound(symbol) => Failure::Unbound(symbol),
            Failure::Target { expected, actual } => {
                Failure::target(secrets.hide(&expected), secrets.hide(&actual))
            }
            Failure::Unavailable(reason) => Failure::Unavailable(secrets.hide(&reason)),
            Failure::Invalid(reason) => Failure::Invalid(secrets.hide(&reason)),
        }
    }

    pub(crate) fn target(expected: impl Into<String>, actual: impl ToString) -> Self {
        Failure::Target { expected: expected.into(), actual: actual.to_string() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Failure::Unbound(symbol) => write!(f, "${{{symbol}}} was never bound"),
            Failure::Target { expected, actual } => write!(f, "expected {expected}, but got {actual}"),
            Failure::Unavailable(reason) | Failure::Invalid(reason) => f.write_str(reason),
        }
    }
}

/// One value that a step sent.
#[derive(Clone, Debug)]
pub struct Sent {
    /// The key, parameter or path segment that it came under.
    pub name: String,
    /// What the suite says.
    pub text: Text,
    /// What that came to.
    pub value: String,
}

/// One request that was really sent and answered.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// The method, in upper case.
    pub method: String,
    /// Path and query, without the base URL's prefix.
    pub path: String,
    /// The JSON-RPC method or the GraphQL document that it carried.
    pub call: Option<String>,
    /// The HTTP status.
    pub status: u16,
    /// The `error` of a JSON-RPC reply, or the `errors` of a GraphQL one.
    pub error: Option<Value>,
    /// A JSON-RPC reply's `result` was `null` or `false`.
    pub is_empty: bool,
    /// Whether the browser sent it.
    pub in_browser: bool,
}

/// What one step did.
#[derive(Clone, Debug, Default)]
pub struct StepRun {
    /// What it observed. It can have a failure too, as when a bind finds nothing in this. Passes that saw
    /// the same can share one.
    pub observation: Option<Arc<Value>>,
    /// Why the step did not do all that it was asked.
    pub failure: Option<Failure>,
    /// Each symbol that it bound, with its place in the observation where it has one.
    pub bound: Vec<(Symbol, Value, Option<Path>)>,
    /// The test's symbols, with the values that hold at this step. Those bound later are here too.
    pub symbols: Arc<Symbols>,
    /// When the seed and the test ran, by the target's clock.
    pub timeline: Timeline,
    /// With those of any login that it needed, its further pages and its reads for each item.
    pub exchanges: Vec<Exchange>,
    /// Its rows are messages, or came from a query with no `ORDER BY`.
    pub unordered: bool,
    /// Its rows are messages.
    pub has_messages: bool,
    /// What it sent; kept only for a runner that is asked to keep requests.
    pub sent: Vec<Sent>,
    pub(crate) request: Option<Box<(Outgoing, Jar, PageOptions)>>,
    /// Kept for a step that the hook asked to study.
    pub study: Option<Arc<crate::Study>>,
    /// Its reply was played back, so it has no observation.
    pub is_made_up: bool,
    /// The path of the base URL, which the paths of its exchanges lack.
    pub base_path: String,
    pub(crate) follows_a_tick: bool,
    pub(crate) sifted: Option<yardstick_probes::Sifted>,
    pub(crate) waited: Option<Duration>,
    pub(crate) hook: crate::intercept::HookOptions,
}

impl StepRun {
    /// Whether the runner waited for a second or more before it.
    pub fn follows_a_tick(&self) -> bool {
        self.follows_a_tick
    }

    /// How long the target took to answer its last request. `None` if it sent none, or got no answer.
    pub fn waited(&self) -> Option<Duration> {
        self.waited
    }

    /// What was left out of its reply, if only the suite's own rows count there.
    pub fn sifted(&self) -> Option<yardstick_probes::Sifted> {
        self.sifted
    }

    /// Its observation, or `null`.
    pub fn take_observation(&mut self) -> Value {
        self.observation.take().map(Arc::unwrap_or_clone).unwrap_or_default()
    }
}

/// What one test did.
#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// One for each step. A test other than the seed stops at its first failure, so there may be fewer.
    pub steps: Vec<StepRun>,
    /// Each clean-up step that failed, and how.
    pub failed_cleanups: Vec<(Location, String)>,
    /// How long its steps took, without the clean-up.
    pub duration: Duration,
    /// The locators of the suite's `absent` steps that matched something in this test.
    pub witnessed: std::collections::BTreeSet<String>,
    /// For a flow that failed, the files that show how, and what the browser complained of.
    pub artifacts: Vec<crate::Artifact>,
    /// The browser's console errors and failed requests, for a flow that failed.
    pub notes: Vec<String>,
    /// The messages that no step took, and that no golden lists.
    pub unexpected: Vec<yardstick_golden::Difference>,
}

impl TestRun {
    /// Gives each step the symbols that hold there: the latest binding, or else the first one to come.
    pub(crate) fn share_symbols(&mut self) {
        let all = self.steps.iter().rev().flat_map(|step| &step.bound);
        let mut current: Arc<Symbols> =
            Arc::new(all.map(|(symbol, value, _)| (symbol.clone(), value.clone())).collect());
        for step in &mut self.steps {
            for (symbol, value, _) in &step.bound {
                if current.get(symbol) != Some(value) {
                    Arc::make_mut(&mut current).insert(symbol.clone(), value.clone());
                }
            }
            step.symbols = current.clone();
        }
    }
}
