//! Trying guesses on the target until one succeeds.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use yardstick_golden::value::each_scalar;

use super::bench::Bench;
use super::catalog::Catalog;
use super::composer::{Composed, Composer, Guess, Lack};
use super::hints::Hints;
use super::rehearsal::masked;
use super::samples::PASSWORD;
use super::scene::{Role, Scene, is_success};
use super::witness::Reading;

/// The most guesses for one endpoint in one probe.
const GUESSES: usize = 8;
/// The longest chain of parents.
const DEPTH: usize = 8;

pub(super) struct Explorer<'e> {
    pub catalog: &'e Catalog,
    pub hints: &'e Hints,
    pub bench: Bench<'e>,
    pub scene: Scene,
    /// The `as` of each identity but the default one.
    pub weaker: Vec<Value>,
    /// The maker of accounts, if those can sign in with their passwords.
    pub accounts: Option<usize>,
    /// The endpoints that are not tried, with the reason.
    pub left_out: BTreeMap<usize, String>,
    /// The last error of each endpoint.
    pub errors: BTreeMap<usize, String>,
    /// The guess that worked for each endpoint.
    pub learned: BTreeMap<usize, Guess>,
    /// The read that showed each write.
    pub witnesses: BTreeMap<usize, usize>,
    /// What reads have answered since the last write that was not refused, by their steps.
    pub answers: BTreeMap<String, Value>,
    /// The makers that never worked.
    pub hopeless: BTreeSet<usize>,
    /// The endpoints that gave nothing in this probe, or are waiting for their own needs.
    pub barren: BTreeSet<usize>,
}

/// A refusal in one line, without anything that differs between runs.
fn complaint(seen: &Value) -> String {
    let mut texts = Vec::new();
    each_scalar(&seen["body"], "", &mut |_, value| {
        texts.extend(value.as_str().filter(|it| !it.starts_with("http")))
    });
    let said = texts.join("; ").split_whitespace().collect::<Vec<_>>().join(" ");
    format!("status {}{}{said}", seen["status"], if said.is_empty() { "" } else { ": " })
}

impl<'e> Explorer<'e> {
    pub fn new(catalog: &'e Catalog, hints: &'e Hints, bench: Bench<'e>, weaker: Vec<Value>) -> Self {
        let (left_out, errors, learned, witnesses, answers, hopeless, barren) = Default::default();
        let scene = Scene::default();
        Explorer {
            catalog,
            hints,
            bench,
            scene,
            weaker,
            accounts: None,
            left_out,
            errors,
            learned,
            witnesses,
            answers,
            hopeless,
            barren,
        }
    }

    pub fn compose(
        &mut self,
        at: usize,
        guess: &Guess,
        subject: Option<usize>,
        last: Option<Value>,
    ) -> Result<Composed, Lack> {
        let barren = self.barren.iter().chain(&self.hopeless).chain(self.left_out.keys()).copied().collect();
        let (catalog, hints) = (self.catalog, self.hints);
        let sender = self.accounts.filter(|_| self.is_personal(at)).and_then(|it| self.scene.thing_from(it));
        Composer { catalog, hints, scene: &mut self.scene, barren: &barren, at, guess, subject, sender }
            .compose(last)
    }

    /// Whether `at` acts on whoever is signed in, and a probe can be someone of its own for that.
    pub fn is_personal(&self, at: usize) -> bool {
        let me = self.catalog.me.filter(|_| self.accounts.is_some());
        me.is_some_and(|me| {
            self.catalog.endpoints[at].shape().starts_with(&self.catalog.endpoints[me].shape())
        })
    }

    /// The `as` of the account that `maker` made in this probe.
    pub fn account(&self, maker: usize) -> Option<Value> {
        let thing = &self.scene.things[self.scene.thing_from(maker)?];
        let sent = self.scene.lines[thing.step].step["json"].get("password").cloned();
        Some(json!({"basic": {"user": thing.name, "password": sent.unwrap_or(PASSWORD.into())}}))
    }

    /// The step for `guess`, once all that it needs has been made.
    pub async fn prepare(&mut self, at: usize, guess: &Guess, depth: usize) -> Result<Composed, String> {
        let maker = self.accounts.filter(|_| depth == 0 && self.is_personal(at));
        loop {
            let needed = match (
                maker.map(|maker| (maker, self.account(maker))),
                self.compose(at, guess, None, None),
            ) {
                (Some((maker, None)), _) if !self.barren.contains(&maker) => maker,
                (Some((_, None)), _) => return Err("no account could be made for it".to_owned()),
                (_, Err(Lack::Reply(needed))) => needed,
                (_, Err(Lack::Value(problem))) => return Err(problem),
                (account, Ok(mut composed)) => {
                    if let Some((_, Some(account))) = account {
                        composed.step["as"] = account;
                    }
                    return Ok(composed);
                }
            };
            let had = self.scene.things_from(needed).count();
            if depth < DEPTH {
                Box::pin(self.reach(needed, depth + 1)).await;
            }
            if self.scene.things_from(needed).count() <= had {
                self.barren.insert(needed);
            }
        }
    }

    /// Adds a successful call of `at` to the probe, if a guess gives one. `depth` is 0 unless it is set-up.
    pub async fn reach(&mut self, at: usize, depth: usize) -> Option<Composed> {
        let was_barren = !self.barren.insert(at);
        let reached = self.guess_at(at, depth).await;
        if !was_barren {
            self.barren.remove(&at);
        }
        if reached.is_none() && depth <= 1 && self.catalog.is_maker(at) && !self.learned.contains_key(&at) {
            self.hopeless.insert(at);
        }
        reached
    }

    async fn guess_at(&mut self, at: usize, depth: usize) -> Option<Composed> {
        let endpoint = &self.catalog.endpoints[at];
        let role = if depth > 0 { Role::Setup } else { Role::Subject };
        let routes = self.catalog.sources[at].last().map_or(0, Vec::len).min(3);
        let mut guess = self.guess(at);
        let mut refused: Vec<(Value, Value)> = Vec::new();
        // The first success that no read showed, which has to do if no other guess has more effect.
        let mut idle = None;
        let can_be_looked_up = self.catalog.is_maker(at) && !self.catalog.item_readers(at).is_empty();
        let mut enablers = self.catalog.enablers(at).into_iter();
        for _ in 0..GUESSES {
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
                self.hopeless.remove(&at);
                self.learned.insert(at, guess);
                self.keep(at, &composed, seen, role, changed).await;
                return Some(composed);
            } else {
                idle.get_or_insert((guess.clone(), composed, seen));
                match self.enable(&mut enablers).await {
                    true => Some(guess),
                    false => guess.broader(endpoint).filter(|_| matches!(&*endpoint.method, "put" | "patch")),
                }
            };
            let Some(next) = next else { break };
            guess = next;
        }
        let (guess, composed, seen) = idle?;
        self.hopeless.remove(&at);
        self.learned.insert(at, guess);
        self.keep(at, &composed, seen, role, None).await;
        Some(composed)
    }

    /// Calls the first of `writes` whose effect a read shows, and says whether there was one.
    async fn enable(&mut self, writes: &mut impl Iterator<Item = usize>) -> bool {
        for at in writes {
            let is_unseen = self.learned.contains_key(&at) && !self.witnesses.contains_key(&at);
            if !is_unseen
                && !self.barren.contains(&at)
                && !self.left_out.contains_key(&at)
                && let Ok(composed) = self.prepare(at, &self.guess(at), 0).await
                && let Some((seen, changed @ Some(_))) = self.attempt(at, &composed).await
            {
                self.keep(at, &composed, seen, Role::Subject, changed).await;
                return true;
            }
        }
        false
    }

    /// The guess that worked for `at`, or else the first.
    pub fn guess(&self, at: usize) -> Guess {
        self.learned.get(&at).cloned().unwrap_or_default()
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
        let complaint = self.bench.runner.secrets().hide(&complaint(seen));
        let (status, said) = complaint.split_at(complaint.find(':').unwrap_or(complaint.len()));
        let said = masked(said, &self.scene.symbols);
        self.errors.insert(at, status.chars().chain(said.chars().take(200)).collect());
    }

    pub async fn send(&mut self, at: usize, step: &Value) -> Option<Value> {
        let sent = self.bench.send(&self.scene.filled(step)).await;
        let is_refused = sent.as_ref().is_ok_and(|seen| matches!(seen["status"].as_u64(), Some(400..500)));
        if !is_refused && !self.catalog.endpoints[at].is_read() {
            self.answers.clear();
        }
        let hidden =
            |problem: String| masked(&self.bench.runner.secrets().hide(&problem), &self.scene.symbols);
        sent.map_err(|problem| self.errors.insert(at, hidden(problem))).ok()
    }
}
