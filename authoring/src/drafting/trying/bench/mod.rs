//! One disposable instance of the legacy app, on which things are tried.

mod csrf;
mod leaks;

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::time::Zone;
use yardstick_golden::value::text_of;
use yardstick_golden::{OriginPart, Symbol, Symbols};
use yardstick_runtime::{Change, Runner, Session, StoreWatch, Target, TargetError};
use yardstick_suite::{Subject, Suite, TestBuilder};
use yardstick_vocabulary::{Concept, Vocabulary};

use super::call::Call;
use super::reply::Reply;
use super::token_pages::TokenPages;
use super::variables::variables_of_identities;
use crate::infer::Palette;
use crate::record::{colour_stores, watch_stores};

/// A digest of each table and column. Where there is no store, each of some reads stands for a table.
pub(crate) type State = BTreeMap<Change, u64>;
pub(crate) type Changes = BTreeSet<Change>;

/// Whether `changes` add or remove rows in the table of `change`.
pub(crate) fn has_rows_of(changes: &Changes, change: &Change) -> bool {
    changes.contains(&Change { column: None, ..change.clone() })
}

#[derive(Debug)]
pub(crate) struct Bench<'s> {
    suite: &'s Suite,
    pub vocabulary: Vocabulary,
    pub target: Target<'s>,
    environment: Symbols,
    session: Option<Session<'s>>,
    watch: Option<StoreWatch>,
    /// Empty unless each table's ids have a range of their own.
    pub palette: Palette,
    /// What changes whatever is sent, such as a table of sessions.
    noise: Changes,
    /// The reads that show the app's state if no store can.
    pub canaries: Vec<Call>,
    /// The reads that show whether the rows which a clean-up leaves in a store can be seen, and what they gave before
    /// there were any.
    lookouts: (Vec<Call>, Vec<u64>),
    pub token_pages: TokenPages,
    /// The names of the hidden fields that were looked into for a CSRF token.
    hidden_fields: BTreeSet<String>,
    /// What is sent after the seed: the clean-ups that leave rows the first time that they run.
    pub primer: Vec<Call>,
    /// The identities that stay signed in from one test to the next, which only saves time.
    kept_logins: Vec<String>,
    /// The state of the stores, if nothing was sent since it was read.
    known_state: Option<State>,
    /// Something was left behind since the instance was fresh.
    pub is_dirty: bool,
    /// Rows that were there have been left changed since, as some tests may leave them.
    pub is_edited: bool,
    /// What the seed changed on its first instance.
    pub seeded: Changes,
    /// A read by each identity that must stay able to sign in.
    pub vitals: Vec<Call>,
    /// One of those failed when leaks were last looked for.
    pub locks_out: bool,
    /// How many tests have ended on it.
    pub closings: usize,
}

/// The paths at which the logins of `suite` begin, where those say enough to stand for that page alone.
fn login_pages(suite: &Suite) -> impl Iterator<Item = &str> {
    let first = suite.config.identities.values().filter_map(|identity| identity.login.first());
    let plain = first
        .filter(|step| step.is_read() && step.request().is_some_and(|it| it.query.is_empty() && !it.follow));
    plain.filter_map(|step| match step.subject()? {
        Subject::Path(path)
            if path.matches('/').count() > 1 && !path.ends_with('/') && !path.contains('.') =>
        {
            Some(path)
        }
        _ => None,
    })
}

impl<'s> Bench<'s> {
    pub fn new(suite: &'s Suite, target: Target<'s>, mut environment: Symbols) -> Self {
        // Things are tried as every identity, also as one that no test uses.
        let needed = variables_of_identities(suite);
        let whole = Runner::whole_environment().into_iter();
        environment.extend(whole.filter(|(symbol, _)| needed.iter().any(|(it, _)| *it == symbol)));
        let (session, watch, palette, noise, canaries, primer, kept_logins) = Default::default();
        let mut vocabulary = suite.vocabulary();
        login_pages(suite).for_each(|path| vocabulary.add(Concept::SignIn, path));
        Bench {
            suite,
            vocabulary,
            target,
            environment,
            session,
            watch,
            palette,
            noise,
            canaries,
            lookouts: Default::default(),
            token_pages: TokenPages::default(),
            hidden_fields: BTreeSet::new(),
            primer,
            kept_logins,
            known_state: None,
            is_dirty: false,
            is_edited: false,
            seeded: Changes::new(),
            vitals: Vec::new(),
            locks_out: false,
            closings: 0,
        }
    }

    /// Makes sure of a seeded instance, and of one without leftovers if the target has another to give.
    pub async fn freshen(&mut self) -> Result<(), TargetError> {
        if self.session.is_some() && !(self.is_dirty && self.target.renews()) {
            return Ok(());
        }
        self.begin_unseeded().await?;
        let before = if self.closings == 0 { Some(self.stored_state().await) } else { None };
        if let Some(session) = &mut self.session {
            session
                .seed(&self.suite.seed)
                .await
                .map_err(|error| TargetError::Unreachable(error.to_string()))?;
        }
        self.known_state = None;
        if let Some(before) = before {
            let after = self.stored_state().await;
            self.seeded = self.changes(&before, &after);
        }
        self.close(&self.primer.clone()).await;
        self.post_lookouts(self.lookouts.0.clone()).await;
        Ok(())
    }

    /// Takes the target's next instance, and sends it nothing.
    pub async fn begin_unseeded(&mut self) -> Result<(), TargetError> {
        self.leave().await;
        let instance = self.target.fresh().await?;
        self.palette = colour_stores(self.suite, &instance).await.0;
        self.watch = watch_stores(self.suite, &instance).await;
        let runner = Runner::new(self.suite, instance, &self.environment);
        self.session = Some(Session::new(runner, TestBuilder::without_fragments(self.suite)));
        (self.is_dirty, self.is_edited) = (false, false);
        Ok(())
    }

    /// From now on, rows that are left behind count as a leak if they change what `reads` give.
    pub async fn post_lookouts(&mut self, reads: Vec<Call>) {
        let view = self.view(&reads).await;
        self.lookouts = (reads, view);
    }

    /// A digest of what each of `reads` gives between two tests.
    async fn view(&mut self, reads: &[Call]) -> Vec<u64> {
        let (mut view, mut callers) = (Vec::new(), BTreeSet::new());
        for read in reads {
            // A caller's first page may hold a greeting, or a message about what went before.
            if callers.insert(read.actor()) {
                self.send(read).await;
            }
            view.push(self.send(read).await.digest());
        }
        if !reads.is_empty() {
            self.close(&[]).await;
        }
        view
    }

    /// Ends the instance.
    pub async fn leave(&mut self) {
        (self.watch, self.known_state) = (None, None);
        if let Some(mut session) = self.session.take() {
            session.finish().await;
        }
    }

    pub async fn send(&mut self, call: &Call) -> Reply {
        let Some((page, call)) = self.token_pages.resolve(call) else {
            return self.send_as_it_is(call).await;
        };
        if page.binds().any(|token| self.value(token).is_none()) {
            self.send_as_it_is(&page).await;
        }
        self.send_as_it_is(&call).await
    }

    async fn send_as_it_is(&mut self, call: &Call) -> Reply {
        let Some(session) = &mut self.session else { return Reply::failure() };
        self.known_state = None;
        let sent = async { session.transcribe(&call.spec()?).await }.await;
        let Ok((run, transcript)) = sent.inspect_err(|error| tracing::debug!("not sent: {}", error.message))
        else {
            return Reply::failure();
        };
        if let Some(failure) = &run.failure {
            tracing::debug!("failed: {}", self.hide(&failure.to_string()));
        }
        let mut reply = Reply::of(run, transcript, &self.vocabulary);
        // A form that strangers are offered, as for a lost password, may well end at the login page.
        let is_a_strangers_form = call.0.contains_key("submit") && call.actor() == "anonymous";
        reply.is_accepted |= is_a_strangers_form && reply.location().is_some() && !reply.failed;
        self.is_dirty |= reply.is_unanswered;
        reply
    }

    /// Runs a clean-up, and forgets the logins and symbols of what came before.
    pub async fn close(&mut self, finally: &[Call]) {
        self.closings += 1;
        for call in finally {
            self.send(call).await;
        }
        if let Some(session) = &mut self.session {
            session.reset_keeping(&self.kept_logins).await;
        }
    }

    /// Ends the test, and from now on keeps the logins of `identities` and of no others.
    pub async fn keep_logins(&mut self, identities: Vec<String>) {
        self.kept_logins = identities;
        self.close(&[]).await;
    }

    /// What changes when `identities` sign in and look at `path`, and the tables in which the app keeps notes on its use.
    pub async fn idle_changes(&mut self, identities: &[String], path: &str) -> Result<Changes, TargetError> {
        self.freshen().await?;
        let before = self.stored_state().await;
        for identity in identities {
            self.send(&Call::default().having("get", path).having("as", identity.as_str())).await;
        }
        self.close(&[]).await;
        let after = self.stored_state().await;
        let mut changes = self.changes(&before, &after);
        let tables =
            after.keys().filter(|it| it.column.is_none() && self.vocabulary.is_bookkeeping_table(&it.table));
        changes.extend(tables.cloned());
        Ok(changes)
    }

    /// `text` without the instance's secrets and its address.
    pub fn hide(&self, text: &str) -> String {
        let hidden = self.session.as_ref().map(|session| session.runner().secrets().hide(text));
        hidden.unwrap_or_default().replace(&self.origin(), "")
    }

    pub fn add_noise(&mut self, noise: &Changes) {
        self.noise.extend(noise.iter().cloned());
        self.known_state = None;
    }

    /// The value of `symbol` as text.
    pub fn value(&self, symbol: &str) -> Option<String> {
        text_of(self.session.as_ref()?.symbol(&Symbol::new(symbol))?).map(String::from)
    }

    /// Gives `symbol` a value for as long as the instance lasts, as if the seed had bound it.
    pub fn define(&mut self, symbol: &str, value: serde_json::Value) {
        self.session.iter_mut().for_each(|session| session.define(Symbol::new(symbol), value.clone()));
    }

    /// Lets the symbols that `call` has just bound last as long as the instance.
    pub fn keep_binds(&mut self, call: &Call) {
        for symbol in call.binds() {
            let value = self.session.as_ref().and_then(|session| session.symbol(&Symbol::new(symbol)));
            value.cloned().into_iter().for_each(|value| self.define(symbol, value));
        }
    }

    /// The symbols of the seed and of the run.
    pub fn global_symbols(&self) -> Vec<String> {
        let global = self.session.iter().flat_map(|session| session.runner().global().keys());
        // No step can refer to an identity's secret.
        global.filter(|symbol| symbol.kind() != "secret").map(Symbol::to_string).collect()
    }

    /// The instance's base URL.
    pub fn origin(&self) -> String {
        let origin = |session: &Session| session.runner().instance().origin.get(OriginPart::Base).to_owned();
        self.session.as_ref().map(origin).unwrap_or_default()
    }

    /// The instance's time in milliseconds, and the zone in which it writes dates.
    pub fn clock(&self) -> Option<(i64, Zone)> {
        Some((self.session.as_ref()?.runner().now(), self.suite.config.zone.clone()))
    }

    /// How many mails the running test has caused that no step has taken.
    pub fn waiting_mails(&self) -> usize {
        self.session.as_ref().map_or(0, Session::waiting_mails)
    }

    pub fn sees_stores(&self) -> bool {
        self.watch.is_some()
    }

    /// The state of the stores; empty if there are none.
    pub async fn stored_state(&mut self) -> State {
        let Some(watch) = &mut self.watch else { return State::new() };
        if self.known_state.is_none() {
            self.known_state = watch.digests(|table| !self.noise.contains(table)).await;
        }
        self.known_state.clone().unwrap_or_default()
    }

    /// The app's state between two tests.
    pub async fn state(&mut self) -> State {
        if self.sees_stores() {
            return self.stored_state().await;
        }
        let place = |number: usize| Change { store: String::new(), table: number.to_string(), column: None };
        let view = self.view(&self.canaries.clone()).await;
        self.close(&[]).await;
        (0..).map(place).zip(view).collect()
    }

    /// What differs between two states, and is no noise.
    pub fn changes(&self, before: &State, after: &State) -> Changes {
        let places = before.keys().chain(after.keys()).filter(|place| before.get(place) != after.get(place));
        places.filter(|place| !self.is_noise(place)).cloned().collect()
    }

    /// Whether `table` gets rows whatever is sent, as one of sessions does.
    pub fn is_noisy_table(&self, table: &str) -> bool {
        self.noise.iter().any(|change| change.table == table && change.column.is_none())
    }

    /// Whether `place` changes by itself, or only when the clock has ticked.
    pub fn is_noise(&self, place: &Change) -> bool {
        let is_stamp = |column: &String| {
            let words = &self.vocabulary;
            words.is_touch_time(column) || (words.is_change_time(column) && words.is_date(column))
        };
        self.noise.contains(place)
            || has_rows_of(&self.noise, place)
            || place.column.as_ref().is_some_and(is_stamp)
    }

    /// Sends `call`, and says whether it changed a store. `None` if there is none to see.
    pub async fn watch(&mut self, call: &Call) -> (Reply, Option<bool>) {
        let before = self.stored_state().await;
        let reply = self.send(call).await;
        let after = self.stored_state().await;
        (reply, self.sees_stores().then(|| !self.changes(&before, &after).is_empty()))
    }
}
