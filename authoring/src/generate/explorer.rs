//! Trying guesses on the target until one succeeds, and keeping track of what each success changed.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use yardstick_golden::value::each_scalar;

use super::bench::Bench;
use super::catalog::Catalog;
use super::composer::{Composed, Composer, Guess, Lack};
use super::hints::Hints;
use super::rehearsal::masked;
use super::samples::{PASSWORD, is_naming};
use super::scene::{Line, Role, Scene, is_success};
use super::thing::Thing;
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
        let mut opposite = self.catalog.opposite(at);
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
                match opposite.take() {
                    Some(opposite) if self.undo(opposite).await => Some(guess),
                    _ => guess.broader(endpoint).filter(|_| matches!(&*endpoint.method, "put" | "patch")),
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

    /// Calls `opposite` if a read shows its effect, and says whether it did.
    async fn undo(&mut self, opposite: usize) -> bool {
        let is_unseen = self.learned.contains_key(&opposite) && !self.witnesses.contains_key(&opposite);
        if is_unseen || self.barren.contains(&opposite) || self.left_out.contains_key(&opposite) {
            return false;
        }
        let Ok(composed) = self.prepare(opposite, &self.guess(opposite), 0).await else { return false };
        let Some((seen, changed @ Some(_))) = self.attempt(opposite, &composed).await else { return false };
        self.keep(opposite, &composed, seen, Role::Subject, changed).await;
        true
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

    /// Adds a step that was tried to the probe, and after a write the read that shows it.
    pub async fn keep(
        &mut self,
        at: usize,
        composed: &Composed,
        seen: Value,
        role: Role,
        changed: Option<Reading>,
    ) {
        let (succeeded, is_read) = (is_success(&seen), self.catalog.endpoints[at].is_read());
        self.scene.lines.push(Line {
            endpoint: at,
            step: composed.step.clone(),
            seen,
            role,
            is_shown: false,
        });
        if !succeeded {
            return;
        }
        let signed_in =
            self.accounts.filter(|maker| self.account(*maker).as_ref() == composed.step.get("as"));
        let account = signed_in.and_then(|maker| self.scene.thing_from(maker));
        composed.things.iter().chain(&account).for_each(|thing| self.scene.things[*thing].is_used = true);
        if !is_read {
            let named = self.track(at, composed);
            self.read_back(at, named, changed).await;
        } else if role == Role::Setup {
            self.track(at, composed);
        }
    }

    /// Notes what the last step made, found, renamed or removed. Gives the thing that has a new name by it.
    fn track(&mut self, at: usize, composed: &Composed) -> Option<usize> {
        let (endpoint, step) = (&self.catalog.endpoints[at], self.scene.lines.len() - 1);
        let body = self.scene.lines[step].seen["body"].clone();
        let (noun, fresh) = (endpoint.noun(), composed.fresh.clone());
        if !endpoint.is_read() {
            *self.scene.used.entry(noun.clone()).or_default() += 1;
        }
        let is_making = self.catalog.is_maker(at)
            || endpoint.method == "post" && self.scene.lines[step].seen["status"] == 201 && body.is_object();
        let mut is_renaming = false;
        each_scalar(&composed.step["json"], "", &mut |key, value| {
            is_renaming |= is_naming(key) && *value == fresh
        });
        let subject = composed.subject.filter(|thing| {
            let origin = &self.catalog.endpoints[self.scene.things[*thing].origin];
            origin.noun() == noun || origin.collection() == endpoint.collection() || noun == "rename"
        });
        if is_making || endpoint.is_read() {
            let earlier = self.scene.things.iter().filter(|thing| thing.noun == noun).count();
            let stem = if endpoint.is_read() { "found" } else { "new" };
            let label = if earlier == 0 { stem.to_owned() } else { format!("{stem}{}", earlier + 1) };
            let address =
                composed.values.last().cloned().filter(|_| endpoint.is_item() && self.catalog.is_maker(at));
            let (is_own, thing) = (is_making, self.scene.things.len());
            self.scene.things.push(Thing {
                origin: at,
                noun,
                label,
                birth: step,
                step,
                body,
                name: fresh,
                address,
                is_own,
                is_gone: false,
                is_used: false,
            });
            if is_own {
                let id = self.scene.things[thing].own_id();
                id.map(|leaf| self.scene.mention(thing, leaf));
                self.plan_cleanup(thing, composed.step.get("as"));
                return Some(thing);
            }
        } else if let Some(at) = subject {
            let thing = &mut self.scene.things[at];
            thing.is_gone = endpoint.method == "delete" && endpoint.is_item();
            if body.is_object() && endpoint.is_item() && !thing.is_gone {
                (thing.step, thing.body) = (step, body);
                thing.name = if is_renaming { fresh } else { thing.name.clone() };
            } else if is_renaming {
                thing.address = Some(fresh.into());
            }
            if is_renaming {
                self.plan_cleanup(at, composed.step.get("as"));
                return Some(at);
            }
        }
        None
    }

    fn plan_cleanup(&mut self, thing: usize, actor: Option<&Value>) {
        let deleter = self.catalog.deleter(self.scene.things[thing].origin);
        let Some(deleter) = deleter.filter(|it| !self.left_out.contains_key(it)) else { return };
        let Ok(Composed { mut step, .. }) = self.compose(deleter, &Guess::default(), Some(thing), None)
        else {
            return;
        };
        if let Some(actor) = actor.filter(|_| self.is_personal(deleter)) {
            step["as"] = actor.clone();
        }
        if !self.scene.cleanups.contains(&step) {
            self.scene.cleanups.push(step);
        }
    }

    /// Cleans up, keeps those steps of the clean-up that work, and hands the probe over.
    pub async fn close(&mut self) -> Scene {
        let mut working = Vec::new();
        for step in std::mem::take(&mut self.scene.cleanups).into_iter().rev() {
            let seen = self.bench.send(&self.scene.filled(&step)).await.unwrap_or_default();
            if is_success(&seen) || seen["status"] == 404 || seen["status"] == 410 {
                working.insert(0, step);
            }
        }
        self.bench.end_test().await;
        self.barren.clear();
        self.answers.clear();
        self.scene.trim();
        Scene { cleanups: working, ..std::mem::take(&mut self.scene) }
    }
}
