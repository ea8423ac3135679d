//! Noticing a recording that shows a wrong password or an app that is down, and not what the app does.

use std::collections::{BTreeMap, HashMap};

use yardstick_golden::Pattern;
use yardstick_suite::{Identity, Step, Suite};
use yardstick_vocabulary::Vocabulary;

use super::recording::Recording;

/// With no golden to compare with, fewer refusals than this may well be what the tests are about.
const FEWEST_NEW: usize = 2;
/// While some replies still succeed, fewer losses than this are taken for changes in the app.
const FEWEST_LOST: usize = 3;

/// How the app took a request, as far as its status tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Success,
    /// 401, or a redirect to the login page.
    SignedOut,
    Forbidden,
    NotFound,
    ServerError,
    /// Any other refusal, which shows that the app works.
    Rejected,
}

impl Outcome {
    /// The outcome and the status of a frozen step. `None` if it is no request.
    fn of(step: &Step, pattern: &Pattern, words: &Vocabulary) -> Option<(Outcome, u64)> {
        let status =
            pattern.get("status").filter(|_| step.has_actor() && step.browser().is_none())?.to_json();
        let status = status
            .as_u64()
            .or_else(|| yardstick_wires::grpc::http_status(status.as_str()?).map(u64::from))?;
        let last_hop = match pattern.get("redirects") {
            Some(Pattern::List(hops, _)) => hops.last(),
            _ => None,
        };
        let mut locations =
            [pattern.get("headers"), last_hop].into_iter().filter_map(|it| it?.get("location"));
        let is_sent_to_login =
            locations.any(|url| url.to_json().as_str().is_some_and(|url| words.is_sign_in(url)));
        let outcome = match status {
            401 => Outcome::SignedOut,
            403 => Outcome::Forbidden,
            404 => Outcome::NotFound,
            500.. => Outcome::ServerError,
            400.. => Outcome::Rejected,
            // Signing in, out or up rightly leads to the login page.
            _ if is_sent_to_login && !words.is_sign_in_or_out(&step.label) => Outcome::SignedOut,
            _ => Outcome::Success,
        };
        Some((outcome, status))
    }
}

/// One recorded reply.
#[derive(Debug)]
struct Reply<'r> {
    step: &'r Step,
    status: u64,
    now: Outcome,
    /// What the stored golden has for this step.
    before: Option<Outcome>,
}

impl Reply<'_> {
    fn has_failed(&self) -> bool {
        !matches!(self.now, Outcome::Success | Outcome::Rejected)
    }

    fn had_succeeded(&self) -> bool {
        self.before == Some(Outcome::Success)
    }

    fn likely_cause(&self) -> String {
        let actor = &self.step.actor;
        match self.now {
            Outcome::ServerError => {
                "the app, or its database, is likely to be down; look at its log".to_owned()
            }
            Outcome::NotFound => {
                "the base URL is likely to be wrong, or the app's data to be missing".to_owned()
            }
            _ if signs_in(actor) => {
                format!("the password or token of `{}` ({}) is likely to be wrong", actor.name, actor.at)
            }
            _ => "the app is likely to need a login; add an identity with `default = true`".to_owned(),
        }
    }
}

fn signs_in(actor: &Identity) -> bool {
    actor.credentials().next().is_some() || !actor.login.is_empty()
}

impl Recording {
    /// If the replies look like those to a wrong password, or of an app that is down: what shows it, and the likely
    /// cause. Such a recording should be written only if the user insists.
    pub fn outage(&self, suite: &Suite) -> Option<String> {
        let replies = self.replies(suite);
        let mut by_identity = BTreeMap::<_, Vec<_>>::new();
        for reply in replies.iter().filter(|reply| signs_in(&reply.step.actor)) {
            by_identity.entry(&reply.step.actor.name).or_default().push(reply);
        }
        let all: Vec<_> = replies.iter().collect();
        let of_default = by_identity.get(&suite.config.default_actor.name).map_or(&[][..], Vec::as_slice);
        lost(&all)
            .or_else(|| by_identity.values().find_map(|own| lost(own)))
            .or_else(|| never_succeeds(of_default, &[Outcome::SignedOut]))
            .or_else(|| never_succeeds(&all, &[Outcome::ServerError]))
            .map(described)
    }

    /// A warning if this is the first recording of a whole suite, and the app refuses all of it. With nobody signed
    /// in by default, that may be what the tests are about.
    pub fn only_refusals(&self, suite: &Suite) -> Option<String> {
        let is_all_there_is = suite.golden_files().is_empty() && self.goldens.len() >= suite.tests.len();
        let replies = if is_all_there_is { self.replies(suite) } else { Vec::new() };
        never_succeeds(&Vec::from_iter(&replies), &[Outcome::SignedOut, Outcome::Forbidden]).map(described)
    }

    fn replies<'s>(&self, suite: &'s Suite) -> Vec<Reply<'s>> {
        let (words, mut replies) = (suite.vocabulary(), Vec::new());
        let goldens: HashMap<_, _> = self.goldens.iter().map(|golden| (&golden.test, golden)).collect();
        for (test, golden) in suite.all_tests().filter_map(|test| Some((test, goldens.get(&test.id)?))) {
            // Steps that were edited may be meant to fare otherwise.
            let stored = suite.stored_golden(test).ok().filter(|stored| stored.steps_digest == test.digest);
            for (number, (step, frozen)) in test.frozen_steps().zip(&golden.steps).enumerate() {
                let Some((now, status)) = Outcome::of(step, &frozen.pattern, &words) else { continue };
                let old = stored.as_ref().and_then(|stored| stored.steps.get(number));
                let before = old.and_then(|old| Outcome::of(step, &old.pattern, &words)).map(|(it, _)| it);
                replies.push(Reply { step, status, now, before });
            }
        }
        replies
    }
}

/// A sign of an outage, with its example and the likely cause.
fn described((sign, example): (String, &Reply)) -> String {
    let Reply { step, status, now, .. } = example;
    let got = match now {
        Outcome::SignedOut if *status != 401 => "is sent to the login page".to_owned(),
        _ => format!("gets status {status}"),
    };
    format!("{sign}\n  --> {}  {} {got}\n  {}", step.at, step.label, example.likely_cause())
}

/// Says so if most of the `replies` that succeed in the stored goldens now fail, and gives the first.
fn lost<'r>(replies: &[&'r Reply<'r>]) -> Option<(String, &'r Reply<'r>)> {
    let had_succeeded = replies.iter().filter(|reply| reply.had_succeeded()).count();
    let lost: Vec<_> = replies.iter().filter(|reply| reply.had_succeeded() && reply.has_failed()).collect();
    let is_total = replies.iter().all(|reply| reply.now != Outcome::Success);
    let fewest = match lost.first()?.now {
        Outcome::NotFound => FEWEST_LOST,
        _ if is_total => 1,
        _ => FEWEST_LOST,
    };
    let sign = format!("{} of {had_succeeded} requests that succeed in the goldens now fail", lost.len());
    (lost.len() >= fewest && 2 * lost.len() > had_succeeded).then(|| (sign, *lost[0]))
}

/// Says so if all `replies` fail, and enough of those that no golden has yet do it in one of these `ways`.
fn never_succeeds<'r>(replies: &[&'r Reply<'r>], ways: &[Outcome]) -> Option<(String, &'r Reply<'r>)> {
    let new: Vec<_> =
        replies.iter().filter(|reply| reply.before.is_none() && ways.contains(&reply.now)).collect();
    (new.len() >= FEWEST_NEW && replies.iter().all(|reply| reply.has_failed()))
        .then(|| (format!("none of {} requests succeeds", replies.len()), *new[0]))
}
