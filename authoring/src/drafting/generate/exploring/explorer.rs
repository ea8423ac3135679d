//! What the explorer knows of the app, and its instance.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use serde_json::Value;
use yardstick_runtime::TargetError;

use super::entrance::Entrance;
use super::forms::asks_for_a_password;
use super::labels::labels_in;
use super::offer::Offer;
use super::sheets::Sheet;
use super::world::World;
use crate::drafting::generate::hints::Hints;
use crate::drafting::generate::stage::Stage;
use crate::drafting::risk;
use crate::drafting::trying::bench::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::stopwatch::PAUSE;

/// An offer that reads.
#[derive(Clone, Debug, Default)]
pub(super) struct Page {
    pub offer: Offer,
    /// It answered with content when it was last opened.
    pub is_open: bool,
    pub was_opened: bool,
    /// It is never opened again.
    pub is_left_out: bool,
    pub has_scripts: bool,
    /// It has the name of the thing that it is about.
    pub shows_its_thing: bool,
    /// The same read about another such thing, which shows more.
    pub fullest: Option<Call>,
}

/// Which offers with one key have been taken up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Taken {
    /// One about a thing that a test can copy, and one about anything else.
    pub has_own: bool,
    pub has_shared: bool,
    /// How many were looked at.
    pub count: usize,
}

impl Taken {
    /// Lets another such offer be taken up.
    pub fn free(&mut self) {
        (self.has_own, self.has_shared) = (false, false);
    }
}

/// How many reads of one identity are compared with a stranger's, and how many about the world's things are watched.
const MAX_COMPARED: usize = 20;
const MAX_WATCHED: usize = 2;

/// What sort of reply a read gets, whether that asks for a password, and whether it shows the things that it is about.
type Look = (String, bool, bool);

/// A read that shows whether its identity can still sign in, or whether a thing is still there.
#[derive(Clone, Debug)]
struct Vital {
    call: Call,
    look: Look,
    /// How many more of the identity's reads may be tried in its place, since a stranger gets the same from it.
    tries_left: usize,
}

pub(super) struct Explorer<'e> {
    pub bench: Bench<'e>,
    pub hints: &'e Hints,
    pub report: &'e mut dyn FnMut(Stage),
    /// Nothing new is begun after this.
    pub deadline: Option<Instant>,
    pub is_cut_short: bool,
    /// The identities that use pages.
    pub users: Vec<String>,
    /// By its label, how each user can sign in of whom tests get copies.
    pub accounts: BTreeMap<String, Vec<Entrance>>,
    pub world: World,
    pub pages: Vec<Page>,
    /// The writes that are yet to be tried.
    pub writes: Vec<Offer>,
    pub taken: BTreeMap<String, Taken>,
    /// The keys of the offers that only a write leads to.
    pub sequels: BTreeSet<String>,
    /// The options of lone selects that have had their turn, each after the key of its form.
    pub tried_options: BTreeSet<(String, String)>,
    /// The keys of the offers that pages only hand to their scripts. `None` until the links have had their turn, since
    /// a script may get less from the same address.
    pub for_scripts: Option<BTreeSet<String>>,
    /// Nothing is made under the things of a seed that was given, as long as things of the explorer's own may turn up.
    pub spares_the_seed: bool,
    /// The offers for something new that only other writes lead to, and that the app has taken.
    pub chains: Vec<Offer>,
    /// The CSV files that reads have given.
    pub sheets: Vec<Sheet>,
    /// The ids that pages have shown, each with its kind.
    pub seen_ids: BTreeSet<(String, String)>,
    /// By the name of a field, words that the app has shown in it.
    pub seen_words: BTreeMap<String, Vec<Value>>,
    /// The id of the user who calls the API, if a read has told it.
    pub callers_id: Option<Value>,
    /// The symbols that the running experiment has bound.
    pub locals: Vec<String>,
    /// By operation, why it has no test.
    pub left_out: BTreeMap<String, String>,
    /// By operation, how the app last refused it.
    pub errors: BTreeMap<String, String>,
    vitals: Vec<Vital>,
}

impl<'e> Explorer<'e> {
    pub fn new(bench: Bench<'e>, hints: &'e Hints, report: &'e mut dyn FnMut(Stage)) -> Self {
        let (world, pages, writes, taken, seen_ids, seen_words, locals, left_out, errors, vitals) =
            Default::default();
        let (deadline, is_cut_short) = (None, false);
        Explorer {
            bench,
            hints,
            report,
            deadline,
            is_cut_short,
            world,
            pages,
            writes,
            taken,
            seen_ids,
            seen_words,
            locals,
            left_out,
            errors,
            vitals,
            accounts: BTreeMap::new(),
            sequels: BTreeSet::new(),
            tried_options: BTreeSet::new(),
            for_scripts: None,
            spares_the_seed: false,
            chains: Vec::new(),
            sheets: Vec::new(),
            callers_id: None,
            users: Vec::new(),
        }
    }

    /// Brings the deadline forward to half of the time that is left, so that pages cannot use up the time for forms.
    /// Gives the old one, to be put back.
    pub fn halve_the_time(&mut self) -> Option<Instant> {
        let end = self.deadline?;
        self.deadline.replace(end - end.saturating_duration_since(Instant::now()) / 2)
    }

    pub fn is_out_of_time(&mut self) -> bool {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        self.is_cut_short |= is_late;
        is_late
    }

    /// Why nothing more is tried, once the time is up or `count` has reached the `most` of `what` that a run takes.
    pub fn limit_reached(&mut self, count: usize, most: usize, what: &str) -> Option<String> {
        if self.is_out_of_time() {
            return Some("the time ran out before its turn; give a longer `--time-limit`".to_owned());
        }
        (count >= most).then(|| format!("the limit of {most} {what} was reached before its turn"))
    }

    pub fn leave_out(&mut self, name: &str, reason: &str) {
        tracing::debug!("{name} is left out: {reason}");
        self.left_out.insert(name.to_owned(), reason.to_owned());
    }

    /// Whether the operation `name` may be tried. `words` are those by which it is judged. A page is judged as a write
    /// is, since one for plugins or updates may call out while it is only read.
    pub fn may_try(&mut self, name: &str, words: &str, is_global: bool) -> bool {
        let reason = match self.hints.allows(name) {
            _ if self.hints.skips(name) => Some("the hints skip it"),
            true => None,
            false => risk::reason(&self.bench.vocabulary, words, false, is_global),
        };
        reason.inspect(|reason| self.leave_out(name, reason)).is_none()
    }

    async fn look_at(&mut self, call: &Call) -> Look {
        let reply = self.bench.send(call).await;
        let shows_them = labels_in([call]).iter().all(|label| reply.shows(label));
        (reply.outcome, asks_for_a_password(&reply.observation["body"]), shows_them)
    }

    /// Takes `call`, a read that works, as a sign of the app's health if it tells more than those that are known.
    pub async fn watch_over(&mut self, call: &Call) {
        let is_about_a_thing = |call: &Call| !call.symbols().is_empty();
        let is_alike = |it: &Vital| !is_about_a_thing(&it.call) && it.call.actor() == call.actor();
        if is_about_a_thing(call) {
            let watched = self.vitals.iter().filter(|it| is_about_a_thing(&it.call)).count();
            if watched < MAX_WATCHED && self.world.subject([call]).is_some_and(|thing| thing.maker.is_some())
            {
                let look = self.look_at(call).await;
                self.vitals.extend(look.2.then(|| Vital { call: call.clone(), look, tries_left: 0 }));
            }
        } else if let Some(tries_left) =
            self.vitals.iter().find(|it| is_alike(it)).map_or(MAX_COMPARED, |it| it.tries_left).checked_sub(1)
        {
            let look = self.look_at(call).await;
            let is_public =
                call.actor() != "anonymous" && self.look_at(&call.having("as", "anonymous")).await == look;
            self.vitals.retain(|it| !is_alike(it));
            self.vitals.push(Vital {
                call: call.clone(),
                look,
                tries_left: if is_public { tries_left } else { 0 },
            });
        }
    }

    /// Whether `actor` still gets what it did, in the session as it is.
    pub async fn is_signed_in(&mut self, actor: &str) -> bool {
        let own = self.vitals.iter().find(|it| it.call.actor() == actor && it.call.symbols().is_empty());
        let Some(Vital { call, look, .. }) = own.cloned() else { return true };
        self.look_at(&call).await == look
    }

    /// Ends the session, and says whether `actor`, or else everybody, can sign in again and use the app as before.
    pub async fn is_healthy(&mut self, actor: Option<&str>) -> bool {
        self.bench.close(&[]).await;
        for Vital { call, look, .. } in self.vitals.clone() {
            if actor.is_none_or(|actor| actor == call.actor()) && self.look_at(&call).await != look {
                return false;
            }
        }
        self.bench.close(&[]).await;
        true
    }

    /// Takes a fresh instance, if there is one. With `is_furnished`, the world's things are made on it.
    pub async fn start_afresh(&mut self, is_furnished: bool) -> Result<(), TargetError> {
        if !self.bench.target.renews() {
            return Ok(());
        }
        self.bench.is_dirty = true;
        self.bench.freshen().await?;
        if is_furnished {
            return self.furnish_with_pauses(&[]).await;
        }
        self.bench.close(&[]).await;
        Ok(())
    }

    /// Makes the world's things on a fresh instance, and pauses before those with these indices.
    pub async fn furnish_with_pauses(&mut self, pauses: &[usize]) -> Result<(), TargetError> {
        let mut index = 0;
        while let Some(thing) = self.world.things.get(index).cloned() {
            if index > 0 && pauses.contains(&index) {
                tokio::time::sleep(PAUSE).await;
            }
            index += 1;
            for call in &thing.calls {
                if self.bench.send(call).await.failed {
                    tracing::debug!("{} cannot be made again", thing.label);
                    let lost = self.world.forget(&thing.label);
                    self.vitals.retain(|vital| labels_in([&vital.call]).is_disjoint(&lost));
                    Box::pin(self.start_afresh(false)).await?;
                    return Box::pin(self.furnish_with_pauses(pauses)).await;
                }
                self.bench.keep_binds(call);
            }
        }
        self.bench.close(&[]).await;
        Ok(())
    }
}
