//! Trying guesses on the target until one succeeds.

use serde_json::Value;
use yardstick_golden::value::each_scalar;
use yardstick_suite::spec::StepSpec;

use super::composer::{Composed, Missing};
use super::explorer::Explorer;
use super::guess::Guess;
use super::masking::masked;
use super::probe_draft::{Role, is_success};
use super::read_back::Reading;

/// The most guesses for one endpoint in one probe.
const MAX_GUESSES: usize = 8;

/// The longest chain of parents.
const MAX_DEPTH: usize = 8;

/// A refusal in one line, without anything that differs between runs.
fn refusal_summary(seen: &Value) -> String {
    let mut texts = Vec::new();
    each_scalar(&seen["body"], "", &mut |_, value| {
        texts.extend(value.as_str().filter(|it| !it.starts_with("http")))
    });
    let said = texts.join("; ").split_whitespace().collect::<Vec<_>>().join(" ");
    format!("status {}{}{said}", seen["status"], if said.is_empty() { "" } else { ": " })
}

impl Explorer<'_> {
    /// The step for `guess`, once all that it needs has been made.
    pub async fn prepare(&mut self, at: usize, guess: &Guess, depth: usize) -> Result<Composed, String> {
        let maker = if depth == 0 { self.account_maker_for(at) } else { None };
        loop {
            let needed = match (
                maker.map(|maker| (maker, self.account(maker))),
                self.compose(at, guess, None, None),
            ) {
                (Some((maker, None)), _) if !self.unavailable.contains(&maker) => maker,
                (Some((_, None)), _) => return Err("no account could be made for it".to_owned()),
                (_, Err(Missing::Reply(needed))) => needed,
                (_, Err(Missing::Value(problem))) => return Err(problem),
                (account, Ok(mut composed)) => {
                    composed.step.actor = account.and_then(|(_, account)| account);
                    return Ok(composed);
                }
            };
            let had = self.probe.resources_from(needed).count();
            if depth < MAX_DEPTH {
                Box::pin(self.reach(needed, depth + 1)).await;
            }
            if self.probe.resources_from(needed).count() <= had {
                self.unavailable.insert(needed);
            }
        }
    }

    /// Adds a successful call of `at` to the probe, if a guess gives one. `depth` is 0 unless it is set-up.
    pub async fn reach(&mut self, at: usize, depth: usize) -> Option<Composed> {
        let was_unavailable = !self.unavailable.insert(at);
        let reached = self.guess_at(at, depth).await;
        if !was_unavailable {
            self.unavailable.remove(&at);
        }
        if reached.is_none() && depth <= 1 && self.catalog.is_maker(at) && !self.learned.contains_key(&at) {
            self.failed_makers.insert(at);
        }
        reached
    }

    async fn guess_at(&mut self, at: usize, depth: usize) -> Option<Composed> {
        let endpoint = &self.catalog.endpoints[at];
        let role = if depth > 0 { Role::Setup } else { Role::Subject };
        let routes = self.catalog.sources[at].last().map_or(0, Vec::len).min(3);
        let mut guess = self.guess(at);
        let mut refused: Vec<(StepSpec, Value)> = Vec::new();
        // The first success whose effect no read showed. It is kept if no other guess does better.
        let mut without_effect = None;
        let can_be_looked_up = self.catalog.is_maker(at) && !self.catalog.item_readers(at).is_empty();
        let mut enablers = self.catalog.enablers(at).into_iter();
        for _ in 0..MAX_GUESSES {
            let composed = match self.prepare(at, &guess, depth).await {
                Ok(composed) => composed,
                Err(problem) => {
                    self.errors.entry(at).or_insert(problem);
                    break;
                }
            };
            let (seen, changed) = match refused.iter().find(|(step, _)| *step == composed.step) {
                Some((_, seen)) => (seen.clone(), None),
                None if let Some(tried) = self.attempt(at, &composed).await => tried,
                None => break,
            };
            let next = if !is_success(&seen) {
                self.note_refusal(at, &seen);
                let repaired = guess.repaired(endpoint, &composed.step, &seen, routes);
                refused.push((composed.step, seen));
                repaired
            } else if changed.is_some() || endpoint.is_read() || can_be_looked_up {
                self.failed_makers.remove(&at);
                self.learned.insert(at, guess);
                self.keep(at, &composed, seen, role, changed).await;
                return Some(composed);
            } else {
                without_effect.get_or_insert((guess.clone(), composed, seen));
                if self.enable(&mut enablers).await {
                    Some(guess)
                } else if matches!(&*endpoint.method, "put" | "patch") {
                    guess.broader(endpoint)
                } else {
                    None
                }
            };
            let Some(next) = next else { break };
            guess = next;
        }
        let (guess, composed, seen) = without_effect?;
        self.failed_makers.remove(&at);
        self.learned.insert(at, guess);
        self.keep(at, &composed, seen, role, None).await;
        Some(composed)
    }

    /// Calls the first of `writes` whose effect a read shows, and says whether there was one.
    async fn enable(&mut self, writes: &mut impl Iterator<Item = usize>) -> bool {
        for at in writes {
            let is_unseen = self.learned.contains_key(&at) && !self.read_backs.contains_key(&at);
            let is_usable = !is_unseen && !self.unavailable.contains(&at) && !self.left_out.contains_key(&at);
            if is_usable
                && let Ok(composed) = self.prepare(at, &self.guess(at), 0).await
                && let Some((seen, changed @ Some(_))) = self.attempt(at, &composed).await
            {
                self.keep(at, &composed, seen, Role::Subject, changed).await;
                return true;
            }
        }
        false
    }

    /// Sends a call of `at`, and gives what it answered and, for a write that succeeds, a read that it changed.
    pub async fn attempt(&mut self, at: usize, composed: &Composed) -> Option<(Value, Option<Reading>)> {
        let is_read = self.catalog.endpoints[at].is_read();
        let before = if is_read { vec![] } else { self.watch(at, composed).await };
        let seen = self.send(at, &composed.step).await?;
        let changed = if is_success(&seen) { self.changed(&before).await } else { None };
        Some((seen, changed))
    }

    fn note_refusal(&mut self, at: usize, seen: &Value) {
        let summary = self.session.runner().secrets().hide(&refusal_summary(seen));
        let (status, said) = summary.split_at(summary.find(':').unwrap_or(summary.len()));
        let said = masked(said, &self.probe.symbols);
        self.errors.insert(at, status.chars().chain(said.chars().take(200)).collect());
    }
}
