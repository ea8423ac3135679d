//! From what an old test did and read to the steps of a flow.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::Symbols;
use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;

use super::addresses::Addresses;
use super::locators::{Locators, all_of};
use super::logins::Login;
use super::mapping::{MappedRead, MappedTest};
use super::old_test::{Deed, Event, Finding, OldTest, Verdict, typed_in};
use crate::drafting::capture::local_path;
use crate::drafting::emit::first_free;
use crate::drafting::exchanges::Redactor;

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
    pub suite: &'a Suite,
    pub base_url: &'a Url,
    seeded: &'a Symbols,
    pub vocabulary: Vocabulary,
    pub locators: &'a mut Locators,
    pub redactor: Redactor,
    /// The value of each reference that stands for a secret.
    pub secrets: BTreeMap<String, String>,
    /// The name of each new identity, and its login's steps.
    pub identities: Vec<(String, Vec<Value>)>,
    /// The login that each browser session is left with.
    pub sessions: HashMap<String, Login>,
    /// The password by which each user has signed in.
    pub passwords: HashMap<String, String>,
    pub notes: Vec<String>,
}

/// `value` with `change` applied to each of its texts.
pub(super) fn with_texts(value: &Value, change: &impl Fn(&str) -> String) -> Value {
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
pub(super) fn without_overtyping(events: &[Event]) -> Vec<Event> {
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
                                    "nothing of its selector ever showed: give it a locator in conversion/locators.yaml",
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
