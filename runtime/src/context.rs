//! What every boundary needs to run a step: the suite, the instance, and the symbols that are bound.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::{PageOptions, Reader};
use yardstick_suite::{Actor, BrowserStep, Gesture, Piece, Step, Suite, Test, Text};

use crate::binding::Reply;
use crate::fill::{Values, plain};
use crate::per_actor::PerActor;
use crate::{Exchange, Instance, Intended};

/// How far one identity has come with signing in.
#[derive(Debug, Default)]
pub(crate) struct LoginState {
    /// The symbols that its login bound. Two identities may bind one name, such as a CSRF token's.
    symbols: Symbols,
    /// Its `login` has run to the end.
    pub is_done: bool,
    /// The steps of one of its logins are running.
    pub is_running: bool,
}

/// The part of a runner that belongs to no one boundary.
#[derive(Debug)]
pub(crate) struct Context<'s> {
    pub suite: &'s Suite,
    pub instance: Instance,
    /// Symbols that every test can use: the environment's, the instance's, and those bound by the seed.
    pub global: Symbols,
    /// Symbols that the running test has bound.
    pub local: Symbols,
    /// The requests of the running step.
    pub exchanges: Vec<Exchange>,
    /// How long the target took over the latest of them.
    pub waited: Option<std::time::Duration>,
    /// Whether the run is a pass of a recording, which keeps what each step sent.
    pub is_recording: bool,
    /// How the running test's replies are read.
    pub reader: Reader,
    /// How the running step's pages are read. It knows the texts that the seed and the running test have sent.
    pub pages: PageOptions,
    /// The same, as the seed left it.
    pub pages_after_seed: PageOptions,
    pub staging: std::sync::Arc<yardstick_suite::Staging>,
    /// The symbols for what the seed and the running test make, if `staging` needs them.
    pub made: std::collections::BTreeSet<Symbol>,
    /// Whether a whole test is running, whose observations are frozen or compared. A session's are only looked at.
    pub is_judged: bool,
    /// The names of the identities that stay signed in, though they have no `reuse_login`.
    pub kept_logins: Vec<String>,
    /// How the target differs on purpose from the app that the suite was written for.
    pub intended: Intended,
    /// The id of the running test.
    pub test_id: String,
    logins: PerActor<LoginState>,
    /// The symbols that some identity of the suite sends as a credential.
    credentials: HashSet<Symbol>,
}

impl<'s> Context<'s> {
    pub fn new(suite: &'s Suite, instance: Instance, environment: &Symbols) -> Self {
        let mut global = instance.secrets.given();
        global.extend(environment.clone());
        global.extend(instance.sinks.symbols());
        let unique: String =
            std::iter::once('u').chain(std::iter::repeat_with(|| fastrand::digit(36)).take(9)).collect();
        global.insert(Symbol::new("unique"), unique.into());
        if let Some(folder) = &instance.data_dir {
            global.insert(Symbol::new("data_dir"), folder.display().to_string().into());
        }

        let mut seen = HashSet::new();
        let actors = suite.config.identities.values().chain(suite.every_step().map(|step| &step.actor));
        let secrets: Vec<_> = actors
            .filter(|actor| seen.insert(Arc::as_ptr(actor)))
            .flat_map(|actor| actor.secrets_in(instance.secrets.vocabulary()))
            .collect();
        Context {
            credentials: secrets.iter().flat_map(Text::symbols).cloned().collect(),
            suite,
            instance,
            global,
            local: Symbols::new(),
            exchanges: Vec::new(),
            waited: None,
            is_recording: false,
            reader: Reader::default(),
            pages: PageOptions::default(),
            pages_after_seed: PageOptions::default(),
            staging: suite.staging().into(),
            made: Default::default(),
            is_judged: false,
            kept_logins: Vec::new(),
            intended: Intended::default(),
            test_id: String::new(),
            logins: PerActor::default(),
        }
    }

    /// The values that fill the texts of a step that acts as `actor`.
    pub fn values(&self, actor: &Actor) -> Values<'_> {
        Values {
            scopes: [
                self.logins.get(actor).map(|login| &login.symbols),
                Some(&self.local),
                Some(&self.global),
            ],
            origin: &self.instance.origin,
            now: self.instance.clock.now(),
            zone: &self.suite.config.zone,
        }
    }

    /// The value of `symbol` in the running test.
    pub fn symbol(&self, symbol: &Symbol) -> Option<&Value> {
        self.local.get(symbol).or_else(|| self.global.get(symbol))
    }

    /// Where the target has the page that `step` asks for at `path`, if that has moved. Both follow the base URL.
    pub fn moved_path(&self, step: &Step, path: &str) -> Option<String> {
        self.intended.of_step(&self.test_id, &step.label).moved_url(path)
    }

    /// The browser step `goto` with the path at which the target has its page, if that has moved.
    pub fn moved_goto(&self, step: &Step, goto: &BrowserStep, actor: &Actor) -> Option<BrowserStep> {
        let Gesture::Goto(path) = &goto.gesture else { return None };
        let new_path = self.moved_path(step, &self.values(actor).path(path).ok()?.0)?;
        let mut moved = goto.clone();
        moved.gesture = Gesture::Goto(Text { pieces: vec![Piece::Literal(new_path)], ..path.clone() });
        Some(moved)
    }

    /// `reply` with its keys where the paths of `step` look for them, if the target has moved any.
    pub fn with_old_keys(&self, step: &Step, reply: &Reply) -> Option<Reply> {
        let observation =
            self.intended.of_step(&self.test_id, &step.label).with_old_keys(&reply.observation)?;
        Some(Reply { observation, ..reply.clone() })
    }

    /// Hides `value` from now on, if `symbol` is a secret.
    pub fn hide_if_secret(&mut self, symbol: &Symbol, value: &Value) {
        let secrets = &mut self.instance.secrets;
        let is_secret = secrets.vocabulary().is_secret(symbol.as_str()) || self.credentials.contains(symbol);
        if is_secret && value.is_string() {
            secrets.add(plain(value), symbol.clone());
        }
    }

    /// Binds `symbol` for the rest of the test, and hides its value from then on if it is a secret.
    pub fn bind(&mut self, symbol: &Symbol, value: &Value, actor: &Actor) {
        self.hide_if_secret(symbol, value);
        if let Some(login) = self.logins.get_mut(actor)
            && (login.is_running || login.symbols.contains_key(symbol))
        {
            login.symbols.insert(symbol.clone(), value.clone());
        }
        self.local.insert(symbol.clone(), value.clone());
    }

    /// Makes the symbols that `seed` has just bound global.
    pub fn keep_for_all_tests(&mut self, seed: &Test) {
        self.global.extend(seed.bound_symbols().filter_map(|symbol| self.local.remove_entry(symbol)));
        self.pages_after_seed = self.pages.clone();
    }

    /// Whether `step` looks as if it changes nothing, by the suite's vocabulary.
    pub fn is_read(&self, step: &Step) -> bool {
        step.is_read_in(self.instance.secrets.vocabulary())
    }

    /// Sets how the pages of `step` are read, by what it asks for and what it is about to send.
    pub fn prepare_pages(&mut self, step: &Step, actor: &Actor) {
        if self.reader == Reader::Format1 {
            self.pages = PageOptions::default();
            return;
        }
        self.pages.region = step.region();
        self.pages.ignored = self.suite.rules_of(step).filter_map(|rule| rule.region().cloned()).collect();
        if step.has_actor() {
            let values = self.values(actor);
            let sent: Vec<_> = step.texts().into_iter().filter_map(|text| values.text(text).ok()).collect();
            sent.iter().for_each(|text| self.pages.note_sent(text));
        }
    }

    pub fn login(&mut self, actor: &Actor) -> &mut LoginState {
        self.logins.get_or_default(actor)
    }

    pub fn is_signing_in(&self, actor: &Actor) -> bool {
        self.logins.get(actor).is_some_and(|login| login.is_running)
    }

    fn reuses_login(&self, actor: &Actor) -> bool {
        actor.reuse_login || self.kept_logins.contains(&actor.name)
    }

    /// Whether `actor` keeps its session when the test ends.
    pub fn stays_signed_in(&self, actor: &Actor) -> bool {
        self.reuses_login(actor) && self.logins.get(actor).is_some_and(|login| login.is_done)
    }

    /// Forgets the test's symbols and logins, but for those of the identities that stay signed in.
    pub fn end_test(&mut self) {
        (self.reader, self.is_judged) = (Reader::default(), false);
        self.exchanges.clear();
        self.waited = None;
        self.local.clear();
        self.pages = self.pages_after_seed.clone();
        for (actor, login) in self.logins.take() {
            if self.reuses_login(&actor) && login.is_done {
                self.local.extend(login.symbols.clone());
                self.logins.insert(&actor, login);
            }
        }
    }

    /// Asks the target for the time, if no response has told it yet.
    pub async fn learn_the_clock(&mut self) {
        if !self.instance.clock.is_known() {
            let target = &self.suite.config.target;
            let _ = self.instance.ask(&target.ready_path, target.timeout).await;
        }
    }
}
