//! Comparing one request. A read that differs is sent again to both apps, which tells noise from a cause.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::time::Window;
use yardstick_golden::{Difference, DifferenceKind, Path};
use yardstick_probes::{ProbeError, Response};
use yardstick_runtime::Finding;
use yardstick_suite::Test;

use super::copy::MAX_BODY;
use super::judging::{Case, Judging};
use super::operations::Operation;
use super::options::{Event, LeftOut, ShadowOptions, Source};
use super::request::{Losses, Request};
use super::side::{Side, are_equal, url_at};
use super::tally::{Symptom, Tally, is_hidden_by};

/// The most operations that are told apart. All further ones count as one.
const MAX_OPERATIONS: usize = 1000;
const OTHER_OPERATIONS: &str = "other operations";

pub(super) struct Mirror<'m> {
    pub options: &'m ShadowOptions,
    pub judging: Judging<'m>,
    pub legacy: Side,
    pub rewrite: Side,
    pub losses: Losses,
    pub tell: &'m dyn Fn(Event),
    pub tallies: RefCell<BTreeMap<String, Rc<RefCell<Tally>>>>,
    pub unconfirmed: Cell<u64>,
    pub has_rewrite_answered: Cell<bool>,
    /// The latest reason why the legacy app or the rewrite gave no answer.
    pub failures: RefCell<[Option<String>; 2]>,
}

/// What an app answered: an observation, or why there is none.
type Seen = Result<Arc<Value>, String>;

/// The findings of one request, and whether they came again when the apps were asked again.
type Judged = Result<(Vec<Finding>, bool), LeftOut>;

impl Mirror<'_> {
    fn tally_of(&self, name: &str) -> Option<Rc<RefCell<Tally>>> {
        let mut tallies = self.tallies.borrow_mut();
        let name = if tallies.len() < MAX_OPERATIONS || tallies.contains_key(name) {
            name
        } else {
            OTHER_OPERATIONS
        };
        if !tallies.contains_key(name) {
            tallies
                .insert(name.to_owned(), RefCell::new(Tally::new(self.judging.test_for(name).ok()?)).into());
        }
        tallies.get(name).cloned()
    }

    async fn ask_legacy(&self, request: &Request) -> Result<Response, LeftOut> {
        self.legacy.send(request).await.map_err(|error| match error {
            ProbeError::TooLarge(_) => LeftOut::Unbounded,
            ProbeError::Unsendable(_) => LeftOut::Foreign,
            error => {
                self.failures.borrow_mut()[0] = Some(error.to_string());
                LeftOut::Unanswered
            }
        })
    }

    async fn ask_rewrite(&self, request: &Request) -> Result<Response, String> {
        let mut response = self.rewrite.send(request).await.map_err(|error| match error {
            ProbeError::TooLarge(_) => format!("a body of over {} MB", MAX_BODY >> 20),
            error => error.to_string(),
        });
        match &mut response {
            Ok(response) => {
                response.url = url_at(&self.legacy.origin, &request.target);
                self.has_rewrite_answered.set(true);
            }
            Err(reason) => self.failures.borrow_mut()[1] = Some(reason.clone()),
        }
        response
    }

    fn observe(&self, side: &Side, request: &Request, response: &Response) -> Arc<Value> {
        side.observe(request, response, &self.judging.pages, &self.judging.vocabulary).into()
    }

    fn observe_rewrite(&self, request: &Request, reply: &Result<Response, String>) -> Seen {
        reply.as_ref().map(|it| self.observe(&self.rewrite, request, it)).map_err(String::clone)
    }

    /// The findings of each of `others`, by a golden of the `legacy` app's observations.
    fn judge(
        &self,
        case: &Case,
        legacy: &[Arc<Value>],
        others: &[Seen],
    ) -> Result<Vec<Vec<Finding>>, LeftOut> {
        let golden = self.judging.golden(case, legacy);
        let of = |seen: &Seen| match seen {
            Ok(observation) => self.judging.findings(case, &golden, observation).ok_or(LeftOut::Unsteady),
            Err(reason) => {
                let reason = self.judging.secrets.hide(reason);
                let difference = Difference::in_words(
                    Path::of("step"),
                    DifferenceKind::Failed,
                    "a response".into(),
                    reason,
                );
                Ok(vec![Finding::new(0, &case.test.steps[0], difference)])
            }
        };
        others.iter().map(of).collect()
    }

    /// Asks the legacy app twice more, and the rewrite in between. What the legacy app varies in is noise, and what
    /// the rewrite gets wrong both times is a difference.
    async fn ask_again(
        &self,
        request: &Request,
        tally: &RefCell<Tally>,
        first: Arc<Value>,
        seen: Seen,
    ) -> Judged {
        let second = self.observe(&self.legacy, request, &self.ask_legacy(request).await?);
        let again = self.observe_rewrite(request, &self.ask_rewrite(request).await);
        let third = self.observe(&self.legacy, request, &self.ask_legacy(request).await?);
        let (test, legacy) = (tally.borrow().test.clone(), [first, second, third]);
        if legacy.iter().any(|it| it["status"] != legacy[0]["status"]) {
            return Err(LeftOut::Unsteady);
        }
        let (case, repeats) =
            (case_of(&test, request, false), [Ok(legacy[1].clone()), Ok(legacy[2].clone())]);
        let varied = if legacy.iter().all(|it| *it == legacy[0]) {
            vec![]
        } else {
            self.judge(&case, &legacy[..1], &repeats)?.concat()
        };
        tally.borrow_mut().learn_noise(&varied);

        let mut all = self.judge(&case, &legacy, &[[seen, again], repeats].concat())?;
        let unexplained = all.split_off(2).concat();
        for findings in &mut all {
            findings
                .retain(|it| !unexplained.iter().any(|own| is_hidden_by(&it.difference, &own.difference)));
        }
        if unexplained.iter().any(|it| it.difference.path == Path::of("body")) {
            return Err(LeftOut::Unsteady);
        }
        let twice: Vec<_> = all[1].iter().map(|it| Symptom::of(&it.difference)).collect();
        let mut kept = all.swap_remove(0);
        let had_some = !kept.is_empty();
        kept.retain(|it| {
            twice.contains(&Symptom::of(&it.difference)) || tally.borrow_mut().is_no_fluke(&it.difference)
        });
        self.unconfirmed.update(|count| count + u64::from(kept.is_empty() && had_some));
        Ok((kept, true))
    }

    async fn findings(&self, request: &mut Request, is_write: bool, tally: &RefCell<Tally>) -> Judged {
        let (is_live, url) =
            (matches!(self.options.source, Source::Proxy(_)), url_at(&self.legacy.origin, &request.target));
        let mut given = None;
        if let Some(answer) = request.answer.as_mut().filter(|_| is_live) {
            let response = answer.response(url).decompressed(MAX_BODY).map_err(|_| LeftOut::Unbounded)?;
            answer.body.clone_from(&response.body);
            // What a cache was told says nothing of the reply itself.
            given = Some(response).filter(|it| it.status != 304 || is_write);
        } else {
            request.began = jiff::Timestamp::now().as_millisecond();
        }
        let request = &*request;
        let legacy = match given {
            Some(response) => response,
            None => self.ask_legacy(request).await?,
        };
        let rewrite = self.ask_rewrite(request).await;
        let is_equal = rewrite.as_ref().is_ok_and(|it| are_equal(&legacy, it));
        let observations = (!is_equal)
            .then(|| (self.observe(&self.legacy, request, &legacy), self.observe_rewrite(request, &rewrite)));
        // Tokens are learned only now, so that the reply which gives one is judged as it came.
        if !self.options.writes.is_empty() {
            let sides =
                [(&self.legacy, Some(&legacy).filter(|_| !is_live)), (&self.rewrite, rewrite.as_ref().ok())];
            for (side, own) in sides {
                own.inspect(|own| side.learn(request, own, is_write, &self.judging.vocabulary));
            }
        }
        let Some((first, seen)) = observations.filter(|(first, seen)| seen.as_ref() != Ok(first)) else {
            return Ok((Vec::new(), false));
        };
        let test = tally.borrow().test.clone();
        let case = case_of(&test, request, is_write);
        let findings = self.judge(&case, std::slice::from_ref(&first), std::slice::from_ref(&seen))?.concat();
        if findings.is_empty() || is_write {
            return Ok((findings, false));
        }
        let known = tally.borrow_mut().sort_out(&findings);
        match known {
            Some(findings) => Ok((findings, false)),
            None => Box::pin(self.ask_again(request, tally, first, seen)).await,
        }
    }

    /// Compares `request`, and counts it for its `operation`.
    pub async fn compare(&self, mut request: Request, operation: Operation) {
        let Some(tally) = self.tally_of(&operation.name) else { return self.losses.count(LeftOut::Foreign) };
        let (mut findings, is_proven) = match self.findings(&mut request, operation.may_write, &tally).await {
            Ok(judged) => judged,
            Err(reason) => {
                *tally.borrow_mut().left_out.entry(reason).or_default() += 1;
                return self.losses.count(reason);
            }
        };
        let (mut tally, shows_values) = (tally.borrow_mut(), self.options.shows_values);
        for finding in &mut findings {
            let whole = || self.judging.secrets.hide(&format!("{} {}", request.method, request.target));
            finding.step = if shows_values { whole() } else { tally.test.id.clone() };
            (finding.at, finding.actor) = (request.at.clone(), None);
        }
        for place in tally.count(findings, is_proven, shows_values) {
            (self.tell)(Event::Differs(&tally.test.id, &place));
        }
    }
}

/// The case of `request`, whose last reply has just come.
fn case_of<'c>(test: &'c Test, request: &Request, is_write: bool) -> Case<'c> {
    Case {
        test,
        is_write,
        window: Window { start: request.began, end: jiff::Timestamp::now().as_millisecond() },
    }
}
