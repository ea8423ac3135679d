//! From what an old test did and read to the steps of a flow.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::Symbols;
use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;

use super::addresses::Addresses;
use super::locators::{Locators, all_of};
use super::logins::{Login, identity_of};
use super::mapping::{MappedRead, MappedTest};
use super::old_test::{Deed, Event, Finding, OldTest, Verdict, typed_in};
use crate::drafting::capture::local_path;
use crate::drafting::emit::first_free;
use crate::drafting::exchanges::{Redactor, file_stem, is_opaque_key};

/// Typed in place of a password that the app refused, which may be a real one with a slip.
const WRONG_PASSWORD: &str = "not-the-password";

/// A step of a flow, as a suite spells it.
#[derive(Clone, Debug)]
pub(super) struct Planned {
    pub step: Value,
    /// The indices of the old test's reads that it carries.
    pub reads: Vec<usize>,
    /// Whether it only looks, so that the flow can go on without it.
    pub is_check: bool,
}

/// One old test on its way to a flow.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub mapped: MappedTest,
    /// The flow's `as`.
    pub actor: Value,
    pub steps: Vec<Planned>,
}

impl Candidate {
    pub fn has_flow(&self) -> bool {
        self.mapped.old.is_empty() && self.mapped.unconverted.is_empty()
    }

    pub fn give_up(&mut self, why: String) {
        if self.has_flow() {
            self.mapped.unconverted = why;
        }
    }
}

/// What the flows of one conversion share.
pub(super) struct Assembler<'a> {
    suite: &'a Suite,
    base_url: &'a Url,
    seeded: &'a Symbols,
    vocabulary: Vocabulary,
    pub locators: &'a mut Locators,
    pub redactor: Redactor,
    /// The value of each reference that stands for a secret.
    pub secrets: BTreeMap<String, String>,
    /// The name of each new identity, and its login's steps.
    pub identities: Vec<(String, Vec<Value>)>,
    /// The login that each browser session is left with.
    sessions: HashMap<String, Login>,
    /// The password by which each user has signed in.
    passwords: HashMap<String, String>,
    pub notes: Vec<String>,
}

/// `value` with `change` applied to each of its texts.
fn with_texts(value: &Value, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(text).into(),
        Value::Array(items) => items.iter().map(|item| with_texts(item, change)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, inner)| (key.clone(), with_texts(inner, change))).collect()
        }
        other => other.clone(),
    }
}

/// `value` as a suite spells it, with a reference for each secret.
pub(super) fn spelled(redactor: &Redactor, value: &Value) -> Value {
    with_texts(value, &|text| redactor.text(text))
}

/// Leaves out the clicks into a field, and the texts, that the next action types over.
fn without_overtyping(events: &[Event]) -> Vec<Event> {
    let mut kept: Vec<Event> = Vec::new();
    for event in events {
        let field = event.step().and_then(|step| step.get("fill"));
        let is_undone = |last: &mut Event| {
            last.step()
                .is_some_and(|step| field.is_some() && [step.get("fill"), step.get("click")].contains(&field))
        };
        while kept.pop_if(is_undone).is_some() {}
        kept.push(event.clone());
    }
    kept
}

impl<'a> Assembler<'a> {
    pub fn new(suite: &'a Suite, base_url: &'a Url, seeded: &'a Symbols, locators: &'a mut Locators) -> Self {
        let vocabulary = suite.vocabulary();
        Assembler {
            redactor: Redactor::new(suite, &vocabulary, seeded, vec![]),
            suite,
            base_url,
            seeded,
            vocabulary,
            locators,
            secrets: BTreeMap::new(),
            identities: vec![],
            sessions: HashMap::new(),
            passwords: HashMap::new(),
            notes: vec![],
        }
    }

    pub fn candidates(&mut self, tests: &[OldTest]) -> Vec<Candidate> {
        for login in tests.iter().filter_map(|test| Login::at_start_of(&without_overtyping(&test.events))) {
            if login.landing.is_some() {
                self.password(&login.password, Some(&login.user));
                self.passwords.insert(login.user, login.password);
            }
        }
        let mut all: Vec<Candidate> = Vec::new();
        for test in tests {
            let mut candidate = self.candidate(test);
            // A runner's id of a test starts with its file's path.
            let own = test.name.split_once("::").map_or(test.name.as_str(), |(_, own)| own);
            let own = self.redactor.text(own).split_whitespace().collect::<Vec<_>>().join(" ");
            candidate.mapped.flow =
                first_free(&own, " ", |name| all.iter().all(|it| it.mapped.flow != *name));
            all.push(candidate);
        }
        all
    }

    /// What is written for a password: the suite's own spelling of it, or else a variable.
    fn password(&mut self, value: &str, user: Option<&str>) -> String {
        let spelled_out = self.suite.config.identities.values().flat_map(|identity| identity.secrets());
        if let Some(own) = spelled_out.into_iter().find(|text| text.as_literal() == Some(value)) {
            return own.source;
        }
        let reference = self.redactor.keep_password(value, user);
        self.secrets.insert(reference.clone(), value.to_owned());
        reference
    }

    /// Notes the secrets among a request's or a query's values.
    fn find_secrets(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(map) => map.iter().for_each(|(name, inner)| self.find_secrets(name, inner)),
            Value::String(text) if self.vocabulary.is_password(name) => drop(self.password(text, None)),
            Value::String(text)
                if self.vocabulary.is_token_or_key(name)
                    || name.eq_ignore_ascii_case("authorization")
                    || is_opaque_key(&self.vocabulary, name, text) =>
            {
                let reference = self.redactor.keep(text, name, &format!("what was sent as `{name}`"));
                self.secrets.insert(reference, text.clone());
            }
            _ => {}
        }
    }

    /// A request as a suite spells it. A short secret is replaced only where it is a whole value.
    fn request(&mut self, step: &Value) -> Value {
        ["json", "form", "query", "headers"].iter().for_each(|key| self.find_secrets("", &step[key]));
        with_texts(step, &|text| self.redactor.reference(text).unwrap_or_else(|| self.redactor.text(text)))
    }

    /// An action as a suite spells it. `user` is the last name that was typed before it.
    fn action(&mut self, step: &Value, is_secret: bool, user: Option<&str>) -> Value {
        if step
            .as_object()
            .is_some_and(|step| ["json", "form", "query", "headers"].iter().any(|it| step.contains_key(*it)))
        {
            return self.request(step);
        }
        let text = step["with"].as_str().filter(|_| is_secret).map(|value| match value {
            WRONG_PASSWORD => value.to_owned(),
            _ => self.password(value, user),
        });
        let mut step = spelled(&self.redactor, step);
        if let Some(text) = text {
            step["with"] = text.into();
        }
        step
    }

    /// The name of the identity that signs in as `login` does, and whether it is left on the same page.
    fn identity(&mut self, login: &Login) -> (String, bool) {
        let mut steps = Vec::new();
        for event in &login.events {
            if let Deed::Action { step, is_secret } = &event.deed {
                let mut step = step.clone();
                if let Some(path) = step["goto"].as_str().and_then(|url| local_path(self.base_url, url)) {
                    step["goto"] = path.into();
                }
                steps.push(self.action(&step, *is_secret, Some(&login.user)));
            }
        }
        if let Some((identity, first)) = identity_of(self.suite, &login.user) {
            return (identity.name.clone(), first.is_some() && first == steps[0]["goto"].as_str());
        }
        if let Some((name, _)) = self.identities.iter().find(|(_, known)| *known == steps) {
            return (name.clone(), true);
        }
        let user =
            file_stem(login.user.split('@').next().unwrap_or_default()).replace(|c: char| !c.is_ascii(), "x");
        let is_free = |name: &String| {
            !self.suite.config.identities.contains_key(name)
                && self.identities.iter().all(|(other, _)| other != name)
        };
        let name = if is_free(&user) { user } else { first_free(&format!("{user}-browser"), "-", is_free) };
        self.identities.push((name.clone(), steps));
        (name, true)
    }

    /// Who the flow acts as, and the events that are left for its own steps.
    fn sign_in(&mut self, test: &OldTest) -> (Value, Vec<Event>) {
        let mut events = without_overtyping(&test.events);
        let session = test.session.clone().unwrap_or_default();
        let signs_out = |event: &Event| {
            let target =
                event.step().and_then(|step| step["goto"].as_str().or(step["click"]["name"].as_str()));
            matches!(event.deed, Deed::SignedOut)
                || target.is_some_and(|it| self.vocabulary.is_sign_out(&it.replace(' ', "")))
        };
        let starts_afresh = events.iter().take_while(|event| !event.does("fill")).any(signs_out);
        let ends_signed_out = events.iter().rev().take_while(|event| !event.does("fill")).any(signs_out);
        let own = Login::at_start_of(&events);
        let inherited = self.sessions.remove(&session).filter(|_| own.is_none() && !starts_afresh);
        let current = own.clone().filter(|login| login.landing.is_some()).or(inherited.clone());
        if let Some(login) = current.filter(|_| !ends_signed_out && test.session.is_some()) {
            self.sessions.insert(session, login);
        }
        let mut actor = if test.login.is_empty() {
            json!("anonymous")
        } else {
            json!({"login": test.login.iter().map(|step| self.request(step)).collect::<Vec<_>>()})
        };
        let mut is_on_a_page = false;
        match (own, inherited) {
            (Some(login), _) if login.landing.is_none() => {
                let is_wrong = self.passwords.get(&login.user).is_some_and(|right| *right != login.password);
                for event in events.iter_mut().take(login.length).filter(|_| is_wrong) {
                    if let Deed::Action { step, is_secret: true } = &mut event.deed {
                        step["with"] = WRONG_PASSWORD.into();
                    }
                }
            }
            // A test that reads the login's page, or does nothing after it, is about the login.
            (Some(login), _)
                if login.events.len() == login.length
                    && events[login.length..].iter().any(|it| it.step().is_some()) =>
            {
                let (name, lands_alike) = self.identity(&login);
                (actor, is_on_a_page) = (name.into(), lands_alike);
                events.drain(..login.length);
            }
            (None, Some(login)) => actor = self.identity(&login).0.into(),
            _ => {}
        }
        let first = events.iter().find(|event| event.step().is_some() || !event.page.url.is_empty());
        if let Some(first) =
            first.filter(|first| !is_on_a_page && !first.does("goto") && first.page.url.starts_with("http"))
        {
            events.insert(0, Event::action(json!({"goto": first.page.url}), &Default::default()));
        }
        (actor, events)
    }

    /// The check that nothing of `selector` shows, after `steps`.
    fn absence(&mut self, selector: &str, guess: Option<&Value>, steps: &[Planned]) -> Option<Value> {
        let was_there = |locator: &Value| {
            let locator = spelled(&self.redactor, locator);
            let mut seen = steps
                .iter()
                .filter(|it| it.step.get("absent").is_none())
                .filter_map(|it| it.step.as_object());
            seen.any(|step| step.values().any(|value| *value == locator))
        };
        // The locator of all that a selector finds comes first, since one of a single element says less here.
        let keys = [all_of(selector), selector.to_owned()];
        let kept =
            keys.iter().flat_map(|key| self.locators.of(key).into_iter().map(move |it| (Some(key), it)));
        let mut all = kept.chain(guess.map(|guess| (None, guess)));
        let (key, locator) = all.clone().find(|(_, it)| was_there(it)).or_else(|| all.next())?;
        let (is_gone, locator) = (was_there(locator), locator.clone());
        if let Some(key) = key {
            self.locators.keep(key, &locator);
        }
        Some(if is_gone {
            json!({"gone": locator})
        } else {
            json!({"absent": locator, "reason": "the old test found none"})
        })
    }

    fn candidate(&mut self, test: &OldTest) -> Candidate {
        let (actor, events) = self.sign_in(test);
        let mut flow = Candidate { actor, ..Candidate::default() };
        flow.mapped.test = self.redactor.text(&test.name);
        flow.mapped.old = match &test.verdict {
            Verdict::Passed => String::new(),
            Verdict::Failed(why) | Verdict::Unknown(why) => self.redactor.text(why),
        };
        let mut addresses = Addresses::new(self.seeded, typed_in(&events));
        let (mut user, mut opened) = (None, None);
        for (index, event) in events.iter().enumerate() {
            let local = |url: &str| local_path(self.base_url, url);
            if let Some(path) =
                local(&event.page.url).filter(|path| opened.as_ref() != Some(path) && index > 0)
            {
                addresses.saw(path, flow.steps.len(), json!({"read": "url"}));
            }
            match &event.deed {
                Deed::Action { step, is_secret } => {
                    let mut written = self.action(step, *is_secret, user);
                    user = if *is_secret {
                        user
                    } else {
                        step["with"].as_str().filter(|it| !it.contains(' ')).or(user)
                    };
                    if let Some(url) = step["goto"].as_str() {
                        let Some(path) = local_path(self.base_url, url) else {
                            flow.give_up("it opens a page outside the app".to_owned());
                            continue;
                        };
                        let query = path.split(['?', '#']).skip(1).flat_map(|query| query.split('&'));
                        query
                            .filter_map(|pair| pair.split_once('='))
                            .for_each(|(name, it)| self.find_secrets(name, &it.into()));
                        let led_to = events.get(index + 1).map(|next| &next.page);
                        written["goto"] = addresses.opened(&self.redactor.text(&path), led_to).into();
                        opened = Some(path);
                    }
                    flow.steps.push(Planned { step: written, reads: vec![], is_check: false });
                }
                Deed::Read { what, finding, link } => {
                    if let Some((locator, path)) =
                        link.as_ref().and_then(|(locator, url)| Some((locator, local(url)?)))
                    {
                        let read = json!({"read": spelled(&self.redactor, locator), "attribute": "href"});
                        addresses.saw(path, flow.steps.len(), read);
                    }
                    let (check, left) = match finding {
                        Finding::Check(check) => (Some(spelled(&self.redactor, check)), ""),
                        Finding::Url(url) => match local(url) {
                            Some(path) => (
                                Some(json!({"url": addresses.glob(&self.redactor.text(&path), &event.page)})),
                                "",
                            ),
                            None => (None, "the address is outside the app"),
                        },
                        Finding::Absent { selector, guess } => {
                            match self.absence(selector, guess.as_ref(), &flow.steps) {
                                Some(check) => (Some(spelled(&self.redactor, &check)), ""),
                                None => (
                                    None,
                                    "its selector never found anything: give it a locator in conversion/locators.yaml",
                                ),
                            }
                        }
                        Finding::Left { why, stand_in } => {
                            (stand_in.as_ref().map(|it| spelled(&self.redactor, it)), why.as_str())
                        }
                    };
                    let reads = if left.is_empty() { vec![flow.mapped.reads.len()] } else { vec![] };
                    let read = self.redactor.text(what);
                    flow.mapped.reads.push(MappedRead { read, check: Value::Null, left: left.to_owned() });
                    let Some(step) = check else { continue };
                    match flow.steps.iter_mut().rev().take_while(|it| it.is_check).find(|it| it.step == step)
                    {
                        Some(same) => same.reads.extend(reads),
                        None => flow.steps.push(Planned { step, reads, is_check: true }),
                    }
                }
                Deed::Skipped { what, why } => {
                    flow.mapped.skipped.push(self.redactor.text(&format!("{what}: {why}")))
                }
                Deed::Obstacle(why) => flow.give_up(self.redactor.text(why)),
                Deed::SignedOut
                    if flow.steps.len() > 1
                        && events[index..].iter().any(|it| matches!(it.deed, Deed::Read { .. })) =>
                {
                    flow.give_up("it removes cookies on its way".to_owned());
                }
                Deed::SignedOut => {}
            }
        }
        addresses.reads.sort_by_key(|(position, _)| std::cmp::Reverse(*position));
        for (position, step) in addresses.reads {
            flow.steps.insert(position, Planned { step, reads: vec![], is_check: false });
        }
        if flow.has_flow() {
            let note = |path| format!("`goto: {path}` may hold an id that a fresh instance changes");
            self.notes.extend(addresses.unexplained.into_iter().map(note));
        }
        flow
    }
}
