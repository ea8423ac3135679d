//! The state of a search for calls that succeed, and the sending of one step.
//!
//! The search itself is layered on this: `read_back`, then `tracking`, `search` and `scenario`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_runtime::Session;
use yardstick_suite::spec::{ActorSpec, StepSpec, Template};

use super::catalog::Catalog;
use super::composer::{Composed, Composer, Missing};
use super::guess::Guess;
use super::hints::Hints;
use super::masking::masked;
use super::probe_draft::ProbeDraft;
use super::requests::{json_body, scalar};
use super::samples::PASSWORD;

/// The probe that is being drafted, and what has been learned about each endpoint so far.
pub(super) struct Explorer<'e> {
    pub catalog: &'e Catalog,
    pub hints: &'e Hints,
    pub session: Session<'e>,
    pub probe: ProbeDraft,
    /// Each identity but the default one.
    pub other_actors: Vec<ActorSpec>,
    /// The maker of accounts, if those can sign in with their passwords.
    pub accounts: Option<usize>,
    /// The endpoints that are not tried, with the reason.
    pub left_out: BTreeMap<usize, String>,
    /// The last error of each endpoint.
    pub errors: BTreeMap<usize, String>,
    /// The guess that worked for each endpoint.
    pub learned: BTreeMap<usize, Guess>,
    /// The read that showed each write.
    pub read_backs: BTreeMap<usize, usize>,
    /// What reads have answered since the last write that was not refused, by their steps.
    pub answers: BTreeMap<String, Value>,
    /// The makers that never worked.
    pub failed_makers: BTreeSet<usize>,
    /// The endpoints that gave nothing in this probe, or are waiting for their own needs.
    pub unavailable: BTreeSet<usize>,
}

impl<'e> Explorer<'e> {
    pub fn new(
        catalog: &'e Catalog,
        hints: &'e Hints,
        session: Session<'e>,
        other_actors: Vec<ActorSpec>,
    ) -> Self {
        let (left_out, errors, learned, read_backs, answers, failed_makers, unavailable) = Default::default();
        let probe = ProbeDraft::default();
        Explorer {
            catalog,
            hints,
            session,
            probe,
            other_actors,
            accounts: None,
            left_out,
            errors,
            learned,
            read_backs,
            answers,
            failed_makers,
            unavailable,
        }
    }

    pub fn compose(
        &mut self,
        at: usize,
        guess: &Guess,
        subject: Option<usize>,
        last: Option<Value>,
    ) -> Result<Composed, Missing> {
        let unavailable =
            self.unavailable.iter().chain(&self.failed_makers).chain(self.left_out.keys()).copied().collect();
        let (catalog, hints) = (self.catalog, self.hints);
        let sender = self.account_maker_for(at).and_then(|it| self.probe.resource_from(it));
        Composer {
            catalog,
            hints,
            probe: &mut self.probe,
            unavailable: &unavailable,
            at,
            guess,
            subject,
            sender,
        }
        .compose(last)
    }

    /// Whether `at` acts on whoever is signed in, and a probe can be someone of its own for that.
    pub fn is_personal(&self, at: usize) -> bool {
        self.accounts.is_some()
            && self.catalog.me.is_some_and(|me| {
                self.catalog.endpoints[at].shape().starts_with(&self.catalog.endpoints[me].shape())
            })
    }

    /// The endpoint that makes the account which `at` acts on, if `at` is personal.
    pub fn account_maker_for(&self, at: usize) -> Option<usize> {
        if self.is_personal(at) { self.accounts } else { None }
    }

    /// The probe's own account, if `at` is personal.
    pub fn owner(&self, at: usize) -> Option<ActorSpec> {
        self.account(self.account_maker_for(at)?)
    }

    /// The account that `maker` made in this probe.
    pub fn account(&self, maker: usize) -> Option<ActorSpec> {
        let resource = &self.probe.resources[self.probe.resource_from(maker)?];
        let sent = json_body(&self.probe.steps[resource.step].step).get("password");
        Some(ActorSpec::basic(
            Template::source(&resource.name),
            sent.map_or(Template::literal(PASSWORD), scalar),
        ))
    }

    /// The guess that worked for `at`, or else the first.
    pub fn guess(&self, at: usize) -> Guess {
        self.learned.get(&at).cloned().unwrap_or_default()
    }

    /// Sends a call of `at` and gives its observation. If there is none, the reason becomes the endpoint's
    /// error.
    pub async fn send(&mut self, at: usize, step: &StepSpec) -> Option<Value> {
        let sent = self.session.send(&self.probe.filled(step)).await;
        let is_refused = sent.as_ref().is_ok_and(|seen| matches!(seen["status"].as_u64(), Some(400..500)));
        if !is_refused && !self.catalog.endpoints[at].is_read() {
            self.answers.clear();
        }
        sent.map_err(|error| self.errors.insert(at, masked(&error.to_string(), &self.probe.symbols))).ok()
    }
}
