//! From what a person did in a browser to the steps of a flow.

use std::collections::HashMap;

use serde_json::Value;
use yardstick_flows::{Happening, Subject, View};
use yardstick_golden::value::is_digits;
use yardstick_suite::spec::{ActorSpec, DialogSpec, FileSpec, GestureSpec, Template, TestSpec};
use yardstick_suite::{Suite, Tab};
use yardstick_vocabulary::Vocabulary;

use super::WindowOptions;
use super::checks::{Check, local_path, propose};
use super::recorded::{Event, Recorded, Typed};
use crate::drafting::exchanges::{Draft, Redactor, is_opaque_key};

/// Turns what the browser's recorder reports into a flow.
pub(super) struct Transcript<'t> {
    options: &'t WindowOptions,
    vocabulary: Vocabulary,
    redactor: Redactor,
    draft: Draft,
    steps: Vec<Recorded>,
    /// The page before the last action, while that action still lacks its checks.
    before: Option<View>,
    now: View,
    /// What each other tab showed last.
    behind: HashMap<usize, View>,
    /// The tabs that have been acted in; the current one is last.
    tabs: Vec<usize>,
}

impl<'t> Transcript<'t> {
    pub fn new(suite: &Suite, options: &'t WindowOptions) -> Self {
        let vocabulary = suite.vocabulary();
        let redactor = Redactor::new(suite, &vocabulary, &options.seeded, vec![]);
        Transcript {
            options,
            vocabulary,
            redactor,
            draft: Draft::default(),
            steps: vec![],
            before: None,
            now: View::default(),
            behind: HashMap::new(),
            tabs: vec![1],
        }
    }

    pub fn draft(mut self, name: &str, happenings: Vec<(usize, Happening)>) -> Option<Draft> {
        for (tab, happening) in happenings {
            self.take(tab, happening);
        }
        self.check();
        if self.steps.is_empty() {
            return None;
        }
        if !self.steps.iter().any(|step| matches!(step.event, Event::Check(_) | Event::Download(_))) {
            self.add(Event::Snapshot);
        }
        self.hide_passwords();
        let mut steps = vec![GestureSpec::Goto(Template::source(&self.options.path)).into()];
        for recorded in &self.steps {
            match recorded.step(&self.redactor) {
                Ok(step) => steps.push(step),
                Err(error) => self.draft.notes.push(format!("a step was left out: {}", error.message)),
            }
        }
        self.draft.steps = steps.len();
        self.draft.notes = self.draft.notes.iter().map(|note| self.redactor.text(note)).collect();
        let mut flow = TestSpec::new(name, steps);
        flow.actor = Some(ActorSpec::named(&self.options.actor.name));
        Some(self.draft.with_file(&FileSpec::of_flows(vec![flow]), &self.redactor))
    }

    fn take(&mut self, tab: usize, happening: Happening) {
        match happening {
            Happening::View(view) if self.tabs.last() == Some(&tab) => self.now = view,
            Happening::View(view) => drop(self.behind.insert(tab, view)),
            Happening::Action { verb, subject, details } => {
                self.switch_to(tab);
                self.act(&verb, subject, details);
            }
            // A new tab's first page is the doing of whatever opened it.
            Happening::Went { .. } if !self.tabs.contains(&tab) => {}
            Happening::Went { how, url } => {
                self.switch_to(tab);
                self.check();
                match how.as_str() {
                    "reload" => self.push(Event::Reload),
                    "back" => self.push(Event::Back),
                    _ => self.go_to(&url),
                }
            }
            Happening::Dialog { accepted, answer } => {
                if self.before.is_some()
                    && let Some(step) = self.steps.last_mut()
                {
                    step.dialog = Some(if accepted {
                        (DialogSpec::Accept, (!answer.is_empty()).then_some(answer))
                    } else {
                        (DialogSpec::Dismiss, None)
                    });
                }
            }
            Happening::Download => {
                if let Some(step) = self.steps.last_mut()
                    && let Some(locator) = step.event.clicked()
                {
                    *step = Recorded { event: Event::Download(locator.clone()), dialog: None };
                }
            }
        }
    }

    /// Notes that the person opened an address, and the secrets in its query.
    fn go_to(&mut self, url: &str) {
        let Some(path) = local_path(&self.options.base_url, url) else {
            return self.draft.notes.push("a page outside the app was left out".to_owned());
        };
        let query = path.split(['?', '#']).skip(1).flat_map(|query| query.split('&'));
        for (name, value) in query.filter_map(|pair| pair.split_once('=')) {
            let vocabulary = &self.vocabulary;
            if vocabulary.is_token_or_key(name)
                || vocabulary.is_password(name)
                || is_opaque_key(vocabulary, name, value)
            {
                self.redactor.keep(value, name, &format!("what was sent as `{name}`"));
            }
        }
        if path.split(['/', '=', '&']).any(is_digits) {
            self.draft.notes.push(format!("`goto: {path}` may hold an id that a fresh instance changes"));
        }
        self.push(Event::Goto(path));
    }

    fn switch_to(&mut self, tab: usize) {
        if self.tabs.last() != Some(&tab) {
            self.check();
            self.add(Event::Tab(if self.tabs.contains(&tab) { Tab::Number(tab) } else { Tab::New }));
            let left = std::mem::replace(&mut self.now, self.behind.remove(&tab).unwrap_or_default());
            self.behind.extend(self.tabs.last().map(|own| (*own, left)));
            self.tabs.push(tab);
        }
    }

    fn act(&mut self, verb: &str, subject: Option<Subject>, details: Value) {
        let page = local_path(&self.options.base_url, &self.now.url).unwrap_or_default();
        let page = page.split(['?', '#']).next().unwrap_or_default().to_owned();
        let locator = subject.as_ref().map(|subject| subject.locator.clone()).unwrap_or_default();
        match subject {
            Some(Subject { markup, .. }) if locator.is_null() && verb != "press" => {
                return self
                    .draft
                    .notes
                    .push(format!("{page}: no locator finds {markup}, so a `{verb}` on it is missing"));
            }
            Some(Subject { markup, unnamed: true, .. }) => {
                self.draft.notes.push(format!("{page}: {markup} has no accessible name"))
            }
            None if verb != "press" => return,
            _ => {}
        }
        // Each key of a text is told, a double click starts as a click, and so does the choice of a file.
        let replaced = match verb {
            "fill" | "select" => verb,
            "upload" => "click",
            _ if details["double"] == true => "click",
            _ => "",
        };
        if self.steps.last().is_some_and(|last| last.event.action() == Some((replaced, &locator))) {
            self.steps.pop();
        } else {
            self.check();
        }
        if verb == "upload" {
            self.draft.notes.push(
                "an upload has a stand-in for its content: give it a `file` if that matters".to_owned(),
            );
        }
        self.push(if verb == "fill" {
            let text = details["with"].as_str().unwrap_or_default().to_owned();
            Event::Fill {
                locator,
                text: if details["masked"] == true { Typed::Masked(text) } else { Typed::Visible(text) },
            }
        } else {
            Event::Action { verb: verb.to_owned(), locator, details }
        });
    }

    fn add(&mut self, event: Event) {
        self.steps.push(Recorded { event, dialog: None });
    }

    /// Adds an action, whose checks follow when the next one begins.
    fn push(&mut self, event: Event) {
        // What a field shows while it is being filled is rarely the point.
        self.before = (!matches!(event, Event::Fill { .. })).then(|| self.now.clone());
        self.add(event);
    }

    /// Adds the checks for the last action.
    fn check(&mut self) {
        let Some(before) = self.before.take() else { return };
        let (mut typed, mut used) = (Vec::new(), Vec::new());
        for step in &self.steps {
            match &step.event {
                Event::Fill { text: Typed::Visible(text), .. } if text.len() > 1 => typed.push(text.clone()),
                Event::Check(Check::See(locator)) => used.push(locator.clone()),
                other => used.extend(other.clicked().cloned()),
            }
        }
        let mut checks = propose(&self.options.base_url, &before, &self.now, &typed, &used);
        if let Some(Recorded { event: Event::Goto(path), .. }) = self.steps.last() {
            checks.retain(|check| *check != Check::Url(path.clone()));
        }
        checks.into_iter().for_each(|check| self.add(Event::Check(check)));
    }

    /// Replaces what was typed into masked fields, or into fields named like them, with references.
    fn hide_passwords(&mut self) {
        let mut user = None;
        for step in &mut self.steps {
            let Event::Fill { locator, text } = &mut step.event else { continue };
            let name =
                ["name", "label", "placeholder"].iter().find_map(|key| locator[key].as_str()).unwrap_or("");
            let is_secret = |value: &str| {
                self.vocabulary.is_password(name)
                    || self.vocabulary.is_token_or_key(name) && value.len() >= 16
            };
            match text {
                Typed::Visible(value) if !is_secret(value) => {
                    user = Some(value.clone())
                        .filter(|user| !user.is_empty() && !user.contains(char::is_whitespace));
                }
                Typed::Visible(value) | Typed::Masked(value) => {
                    *text = Typed::Reference(self.redactor.keep_password(value, user.as_deref()));
                }
                Typed::Reference(_) => {}
            }
        }
    }
}
