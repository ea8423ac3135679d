//! Passing a client's commands on to chromedriver, and telling its tests apart.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;

use super::driver::{Reply, element_id};
use super::reads::Search;
use super::scripts::Script;
use super::transcript::{Surroundings, Transcript};
use crate::drafting::convert::old_test::{Deed, Event, OldTest, Verdict};

pub(super) struct Watcher {
    pub surroundings: Surroundings,
    base_url: Url,
    /// Whether browsers show no window.
    headless: bool,
    /// The origin at which the old suite expects the app, once it has opened a page.
    old_origin: Option<String>,
    sessions: Vec<Transcript>,
    /// When the first command since the last hook came.
    began: Option<Instant>,
    /// The tests that a hook has named.
    named: Vec<OldTest>,
    /// How long each session that has ended took.
    lifetimes: Vec<(String, Duration)>,
}

impl Watcher {
    pub fn new(surroundings: Surroundings, base_url: Url, headless: bool) -> Watcher {
        Watcher {
            surroundings,
            base_url,
            headless,
            old_origin: None,
            sessions: vec![],
            began: None,
            named: vec![],
            lifetimes: vec![],
        }
    }

    /// The tests that hooks named, and then each session that none did. `succeeded` is how the whole suite ended.
    pub fn tests(&mut self, succeeded: bool) -> Vec<OldTest> {
        let (mut tests, sessions) = (std::mem::take(&mut self.named), std::mem::take(&mut self.sessions));
        let is_hooked = !tests.is_empty();
        for mut transcript in sessions {
            let events = transcript.take();
            let reads = |event: &Event| matches!(event.deed, Deed::Read { .. });
            if events.is_empty() || is_hooked && !events.iter().any(reads) {
                continue;
            }
            let verdict = match (is_hooked, succeeded) {
                (false, true) => Verdict::Passed,
                (false, false) => Verdict::Unknown(
                    "the suite failed, and no hook told which of its tests passed".to_owned(),
                ),
                (true, _) => Verdict::Unknown("no hook told how it ended".to_owned()),
            };
            let duration = self.lifetimes.iter().find(|(id, _)| *id == transcript.session).map(|(_, it)| *it);
            tests.push(OldTest {
                name: format!("session {}", tests.len() + 1),
                verdict,
                duration,
                events,
                ..OldTest::default()
            });
        }
        tests
    }

    /// Leads `url` to the target if it is at the origin that the old suite opened first.
    fn redirected(&mut self, url: &str) -> String {
        let Some(own) = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http")) else {
            return url.to_owned();
        };
        let origin = own.origin().ascii_serialization();
        if *self.old_origin.get_or_insert_with(|| origin.clone()) != origin {
            return url.to_owned();
        }
        format!("{}{}", self.base_url.origin().ascii_serialization(), &own[url::Position::BeforePath..])
    }

    /// Gives the old suite the app's addresses at the origin that it expects.
    fn restore_origin(&self, reply: &mut Reply) {
        let own = self.base_url.origin().ascii_serialization();
        let rest = reply.body["value"]
            .as_str()
            .and_then(|text| text.strip_prefix(&own))
            .filter(|rest| rest.starts_with('/'));
        if let Some((origin, rest)) = self.old_origin.as_ref().zip(rest) {
            reply.body["value"] = format!("{origin}{rest}").into();
        }
    }

    pub fn end_test(&mut self, name: String, outcome: &str) {
        let verdict = match outcome.to_lowercase().as_str() {
            "passed" | "pass" | "true" | "ok" | "success" | "successful" => Verdict::Passed,
            "skipped" | "pending" | "disabled" | "excluded" => Verdict::Unknown("it was skipped".to_owned()),
            "" => Verdict::Unknown("its hook gave no `outcome`".to_owned()),
            _ => Verdict::Failed("it failed".to_owned()),
        };
        let overhead: Duration = self.sessions.iter_mut().map(|it| std::mem::take(&mut it.overhead)).sum();
        let duration = self.began.take().map(|began| began.elapsed().saturating_sub(overhead));
        let mut test = OldTest { name, verdict, duration, ..OldTest::default() };
        for transcript in &mut self.sessions {
            let events = transcript.take();
            if events.iter().any(|event| !matches!(event.deed, Deed::SignedOut))
                || test.session.is_none() && !events.is_empty()
            {
                let other = test.session.replace(transcript.session.clone());
                test.events.extend(other.map(|_| Deed::Obstacle("it uses two browsers".to_owned()).into()));
                test.events.extend(events);
            }
        }
        self.sessions.retain(|it| self.lifetimes.iter().all(|(ended, _)| *ended != it.session));
        self.named.push(test);
    }

    pub async fn command(&mut self, method: &str, path: &str, mut body: Value) -> Reply {
        let (driver, now) = (&self.surroundings.driver, Instant::now());
        let Some(rest) = path.strip_prefix("/session") else { return driver.send(method, path, &body).await };
        self.began.get_or_insert(now);
        let (session, command) =
            rest.trim_start_matches('/').split_once('/').unwrap_or((rest.trim_start_matches('/'), ""));
        if session.is_empty() {
            driver.equip(&mut body, self.headless);
            let reply = driver.send(method, path, &body).await;
            let id = reply
                .value()
                .and_then(|value| value["sessionId"].as_str().or(reply.body["sessionId"].as_str()));
            self.sessions.extend(id.map(|id| Transcript::new(id, now)));
            return reply;
        }
        let Some(index) = self.sessions.iter().position(|it| it.session == session) else {
            return driver.send(method, path, &body).await;
        };
        let arguments = body["args"].as_array().cloned().unwrap_or_default();
        let text = body["script"].as_str().filter(|_| command.starts_with("execute")).map(str::to_owned);
        let script = text.as_ref().map(|text| Script::of(text, &arguments));
        let mut meant = (method, command.to_owned(), body.clone());
        match &script {
            Some(Script::Command(own)) => {
                let id = arguments.first().and_then(element_id).unwrap_or_default();
                meant = (
                    if ["click", "submit"].contains(&own.as_str()) { "POST" } else { "GET" },
                    format!("element/{id}/{own}"),
                    Value::Null,
                );
            }
            Some(Script::Navigation(url)) => {
                let own = self.redirected(url);
                body["script"] = text.as_deref().unwrap_or_default().replace(url, &own).into();
                meant = ("POST", "url".to_owned(), json!({"url": own}));
            }
            Some(Script::PageRead(what)) if !self.sessions[index].is_loading => {
                meant = ("GET", (*what).to_owned(), Value::Null)
            }
            None if let Some(url) = body["url"].as_str().filter(|_| command == "url") => {
                body["url"] = self.redirected(url).into();
                meant.2 = body.clone();
            }
            _ => {}
        }
        let (surroundings, transcript) = (&mut self.surroundings, &mut self.sessions[index]);
        let on_element = meant.1.strip_prefix("element/").and_then(|rest| rest.split_once('/'));
        let foreseen = match (meant.0, on_element) {
            ("POST", Some((id, own @ ("click" | "clear" | "submit" | "value")))) => {
                transcript.on_element(surroundings, id, own, &meant.2).await.map(Some)
            }
            _ => transcript.on_page(surroundings, meant.0, &meant.1, &meant.2).await,
        };
        // The question has dismissed the dialog, as the command itself would have.
        if let Some(refusal) = foreseen.as_ref().err().filter(|reply| reply.says("unexpected alert open")) {
            return refusal.clone();
        }
        let mut reply = surroundings.driver.send(method, path, &body).await;
        match (foreseen, reply.value()) {
            (Ok(Some(events)), Some(_)) => {
                on_element.into_iter().for_each(|(id, _)| transcript.uses(id));
                transcript.is_loading = matches!(script, Some(Script::Navigation(_)));
                transcript.push(events);
            }
            (Err(refusal), Some(_)) => {
                let why = refusal.body["value"]["message"]
                    .as_str()
                    .and_then(|it| it.lines().next())
                    .unwrap_or_default();
                transcript
                    .push([
                        Deed::Obstacle(format!("the page could not be asked for a locator: {why}")).into()
                    ]);
            }
            (Ok(Some(_)) | Err(_), None) => {}
            (Ok(None), _) => {
                let script = text.as_deref().zip(script.as_ref()).filter(|_| meant.1 == command);
                observe(transcript, surroundings, (meant.0, &meant.1), script, &body, &reply).await;
            }
        }
        if method == "DELETE" && command.is_empty() {
            self.lifetimes
                .push((session.to_owned(), transcript.began.elapsed().saturating_sub(transcript.overhead)));
        }
        self.restore_origin(&mut reply);
        reply
    }
}

/// Notes a command that does not act, once it is answered.
async fn observe(
    transcript: &mut Transcript,
    surroundings: &mut Surroundings,
    (method, command): (&str, &str),
    script: Option<(&str, &Script)>,
    body: &Value,
    reply: &Reply,
) {
    let on_element = command.strip_prefix("element/").and_then(|rest| rest.split_once('/'));
    let (parent, own) = on_element.map_or((None, command), |(id, own)| (Some(id), own));
    let arguments = body["args"].as_array().map_or(&[][..], Vec::as_slice);
    let search = match script {
        Some((text, _)) => reply.value().and_then(|result| Search::by_script(text, arguments, result)),
        None if own.ends_with("element") || own.ends_with("elements") => {
            Search::by_selector(body, parent, own.ends_with('s'), reply)
        }
        None => None,
    };
    if let Some(search) = search {
        transcript.is_loading = false;
        return transcript.searched(surroundings, search).await;
    }
    let Some(value) = reply.value() else { return };
    match (method, parent, own) {
        _ if let Some((text, Script::Other)) = script => transcript.ran(text, value),
        ("GET", Some(id), _) => transcript.read_element(surroundings, id, own, value).await,
        ("GET", None, "url" | "title" | "source") => transcript.read_page(surroundings, own, value).await,
        ("GET", None, "alert/text" | "alert_text") => {
            transcript.read_in_vain("the text of a dialog", "a flow checks only that a dialog opens");
        }
        ("GET", None, _) if own.starts_with("cookie") => {
            transcript.read_in_vain("the cookies", "a flow does not read cookies")
        }
        ("POST", None, "alert/accept" | "accept_alert") => transcript.answered("dialog", "accept".into()),
        ("POST", None, "alert/dismiss" | "dismiss_alert") => transcript.answered("dialog", "dismiss".into()),
        ("POST", None, "alert/text" | "alert_text") => transcript.answered("answer", body["text"].clone()),
        ("POST", None, "frame") => element_id(&body["id"]).into_iter().for_each(|id| transcript.uses(id)),
        _ => {}
    }
}
