//! From what a person did in a browser to the steps of a flow.

use std::collections::HashMap;

use serde_json::{Value, json};
use yardstick_flows::{Happening, Subject, View};
use yardstick_golden::value::is_digits;
use yardstick_suite::Suite;
use yardstick_vocabulary::Vocabulary;

use super::WindowOptions;
use super::checks::{local_path, propose};
use crate::drafting::exchanges::{Draft, Redactor, is_opaque_key};

const CHECKS: [&str; 4] = ["url", "see", "gone", "download"];

pub(super) struct Transcript<'t> {
    options: &'t WindowOptions,
    vocabulary: Vocabulary,
    redactor: Redactor,
    draft: Draft,
    /// With their texts as they were seen. Secrets are taken out at the end, when all are known.
    steps: Vec<Value>,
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
        if !self.steps.iter().any(|step| CHECKS.iter().any(|verb| step.get(verb).is_some())) {
            self.steps.push(json!({"snapshot": "page"}));
        }
        self.hide_passwords();
        let mut steps = vec![json!({"goto": self.options.path})];
        steps.extend(self.steps.iter().map(|step| spelled("", step, &self.redactor)));
        self.draft.steps = steps.len();
        self.draft.notes = self.draft.notes.iter().map(|note| self.redactor.text(note)).collect();
        let flow = json!({"name": name, "as": self.options.actor.name, "steps": steps});
        Some(self.draft.with_document(json!({"flows": [flow]}), &self.redactor))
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
                match local_path(&self.options.base_url, &url) {
                    _ if how != "goto" => self.push(json!({how: "page"})),
                    Some(path) => {
                        let query = path.split(['?', '#']).skip(1).flat_map(|query| query.split('&'));
                        for (name, value) in query.filter_map(|pair| pair.split_once('=')) {
                            if self.vocabulary.is_token_or_key(name)
                                || self.vocabulary.is_password(name)
                                || is_opaque_key(&self.vocabulary, name, value)
                            {
                                self.redactor.keep(value, name, &format!("what was sent as `{name}`"));
                            }
                        }
                        if path.split(['/', '=', '&']).any(is_digits) {
                            self.draft
                                .notes
                                .push(format!("`goto: {path}` may hold an id that a fresh instance changes"));
                        }
                        self.push(json!({"goto": path}));
                    }
                    None => self.draft.notes.push("a page outside the app was left out".to_owned()),
                }
            }
            Happening::Dialog { accepted, answer } => {
                if let Some(step) = self.steps.last_mut()
                    && self.before.is_some()
                {
                    step["dialog"] = if accepted { "accept" } else { "dismiss" }.into();
                    if accepted && !answer.is_empty() {
                        step["answer"] = answer.into();
                    }
                }
            }
            Happening::Download => {
                if let Some(step) = self.steps.last_mut().filter(|step| step.get("click").is_some()) {
                    *step = json!({"download": step["click"]});
                }
            }
        }
    }

    fn switch_to(&mut self, tab: usize) {
        if self.tabs.last() != Some(&tab) {
            self.check();
            self.steps.push(if self.tabs.contains(&tab) {
                json!({"tab": tab})
            } else {
                json!({"tab": "new"})
            });
            let left = std::mem::replace(&mut self.now, self.behind.remove(&tab).unwrap_or_default());
            self.behind.extend(self.tabs.last().map(|own| (*own, left)));
            self.tabs.push(tab);
        }
    }

    fn act(&mut self, verb: &str, subject: Option<Subject>, mut details: Value) {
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
        if self.steps.last().is_some_and(|last| last.get(replaced) == Some(&locator)) {
            self.steps.pop();
        } else {
            self.check();
        }
        if verb == "upload" {
            self.draft.notes.push(
                "an upload has a stand-in for its content: give it a `file` if that matters".to_owned(),
            );
        }
        let mut step = match verb {
            "press" if locator.is_null() => json!({"press": details["key"].take()}),
            "press" => json!({"press": details["key"].take(), "on": locator}),
            _ => json!({verb: locator}),
        };
        for (key, value) in details.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            step[key] = value.clone();
        }
        self.push(step);
    }

    fn push(&mut self, step: Value) {
        // What a field shows while it is being filled is rarely the point.
        self.before = step.get("fill").is_none().then(|| self.now.clone());
        self.steps.push(step);
    }

    /// Adds the checks for the last action.
    fn check(&mut self) {
        let Some(before) = self.before.take() else { return };
        let plain = self.steps.iter().filter(|step| step["masked"] == false);
        let typed: Vec<_> = plain
            .filter_map(|step| step["with"].as_str())
            .filter(|text| text.len() > 1)
            .map(str::to_owned)
            .collect();
        let used: Vec<_> =
            self.steps.iter().filter_map(|step| step.get("click").or(step.get("see"))).cloned().collect();
        let mut checks = propose(&self.options.base_url, &before, &self.now, &typed, &used);
        let opened = self.steps.last().and_then(|step| step.get("goto"));
        checks.retain(|check| opened.is_none() || check.get("url") != opened);
        self.steps.extend(checks);
    }

    /// Replaces what was typed into masked fields, or into fields named like them, with references.
    fn hide_passwords(&mut self) {
        let mut user = None;
        for step in self.steps.iter_mut().filter_map(Value::as_object_mut) {
            let Some(masked) = step.shift_remove("masked") else { continue };
            let name = ["name", "label", "placeholder"]
                .iter()
                .find_map(|key| step["fill"][key].as_str())
                .unwrap_or("");
            let value = step["with"].as_str().unwrap_or_default().to_owned();
            if masked == true
                || self.vocabulary.is_password(name)
                || self.vocabulary.is_token_or_key(name) && value.len() >= 16
            {
                step.insert("with".into(), json!([self.redactor.keep_password(&value, user.as_deref())]));
            } else {
                user = Some(value).filter(|user| !user.is_empty() && !user.contains(char::is_whitespace));
            }
        }
    }
}

/// A step as a suite spells it. A `with` that is a list holds a finished reference.
fn spelled(key: &str, value: &Value, redactor: &Redactor) -> Value {
    match value {
        Value::Array(reference) if key == "with" => reference.first().cloned().unwrap_or_default(),
        Value::Array(items) => items.iter().map(|item| spelled("", item, redactor)).collect(),
        Value::String(text) if key != "role" => redactor.text(text).into(),
        Value::Object(map) => {
            let mut own: Value =
                map.iter().map(|(key, inner)| (key, spelled(key, inner, redactor))).collect();
            if map.contains_key("nth") {
                own["reason"] = "only its place tells it apart".into();
            }
            own
        }
        other => other.clone(),
    }
}
