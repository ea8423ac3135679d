//! The server that a WebDriver client talks to in place of chromedriver.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use url::Url;
use yardstick_golden::{Origin, Symbols};
use yardstick_suite::Suite;

use super::driver::{Driver, LARGEST_MESSAGE, Reply, element_id};
use super::reads::Search;
use super::scripts::Script;
use super::transcript::{Surroundings, Transcript};
use crate::drafting::capture::CaptureError;
use crate::drafting::convert::conversion::OldSuite;
use crate::drafting::convert::locators::Locators;
use crate::drafting::convert::old_test::{Deed, Event, OldTest, Verdict};
use crate::drafting::exchanges::Draft;

/// Where a test runner's hook says that a test has ended.
const HOOK_PATH: &str = "/yardstick/test";
const PLUGIN: &str = "yardstick_pytest";

/// How a [`Tap`] is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TapOptions {
    /// The app's base URL.
    pub base_url: Url,
    /// What the seed bound on that instance.
    pub seeded: Symbols,
    /// The program that runs [`relay`](super::relay()), when it is given `capture --relay PORT --` and chromedriver's arguments.
    pub relay_program: PathBuf,
    /// The tap's port, or 0 for a free one.
    pub port: u16,
    /// Whether browsers show no window even if the old suite asks for one.
    pub headless: bool,
}

impl TapOptions {
    /// For a free port, and browsers as the old suite asks for them.
    pub fn new(base_url: Url, seeded: Symbols, relay_program: PathBuf) -> Self {
        TapOptions { base_url, seeded, relay_program, port: 0, headless: false }
    }
}

struct Watcher {
    surroundings: Surroundings,
    options: TapOptions,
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
    /// Leads `url` to the target if it is at the origin that the old suite opened first.
    fn redirected(&mut self, url: &str) -> String {
        let Some(own) = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http")) else {
            return url.to_owned();
        };
        let origin = own.origin().ascii_serialization();
        if *self.old_origin.get_or_insert_with(|| origin.clone()) != origin {
            return url.to_owned();
        }
        format!(
            "{}{}",
            self.options.base_url.origin().ascii_serialization(),
            &own[url::Position::BeforePath..]
        )
    }

    /// Gives the old suite the app's addresses at the origin that it expects.
    fn restore_origin(&self, reply: &mut Reply) {
        let own = self.options.base_url.origin().ascii_serialization();
        let rest = reply.body["value"]
            .as_str()
            .and_then(|text| text.strip_prefix(&own))
            .filter(|rest| rest.starts_with('/'));
        if let Some((origin, rest)) = self.old_origin.as_ref().zip(rest) {
            reply.body["value"] = format!("{origin}{rest}").into();
        }
    }

    fn end_test(&mut self, name: String, outcome: &str) {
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

    async fn command(&mut self, method: &str, path: &str, mut body: Value) -> Reply {
        let (driver, now) = (&self.surroundings.driver, Instant::now());
        let Some(rest) = path.strip_prefix("/session") else { return driver.send(method, path, &body).await };
        self.began.get_or_insert(now);
        let (session, command) =
            rest.trim_start_matches('/').split_once('/').unwrap_or((rest.trim_start_matches('/'), ""));
        if session.is_empty() {
            driver.equip(&mut body, self.options.headless);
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

async fn handle(State(watcher): State<Arc<Mutex<Watcher>>>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    // A web page can reach loopback too, and chromedriver turns it away in the same way.
    let host = head
        .headers
        .get(header::HOST)
        .and_then(|host| Url::parse(&format!("http://{}", host.to_str().ok()?)).ok());
    if head.headers.contains_key(header::ORIGIN)
        || !host.is_some_and(|it| it.host_str().is_some_and(Origin::is_loopback))
    {
        return (StatusCode::FORBIDDEN, "only programs on this machine may use the tap\n").into_response();
    }
    let Ok(body) = to_bytes(body, LARGEST_MESSAGE).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let path = head.uri.path().trim_start_matches("/wd/hub").to_owned();
    if path == HOOK_PATH {
        let query = head.uri.query().unwrap_or_default().as_bytes();
        let field = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(query).chain(url::form_urlencoded::parse(&body));
            pairs.find(|(own, _)| own == name).map(|(_, value)| value.trim().to_owned()).unwrap_or_default()
        };
        if field("name").is_empty() {
            return (StatusCode::BAD_REQUEST, "give the test's `name` and its `outcome`\n").into_response();
        }
        watcher.lock().await.end_test(field("name"), &field("outcome"));
        return StatusCode::OK.into_response();
    } else if path == "/shutdown" {
        return StatusCode::OK.into_response();
    }
    // A task of its own finishes even if the client hangs up, and keeps the commands in their order.
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let command = async move { watcher.lock().await.command(head.method.as_str(), &path, body).await };
    let reply = tokio::spawn(command).await.unwrap_or_else(|error| Reply::error(500, &error.to_string()));
    let status = StatusCode::from_u16(reply.status).unwrap_or(StatusCode::BAD_GATEWAY);
    (status, [(header::CONTENT_TYPE, "application/json; charset=utf-8")], reply.body.to_string())
        .into_response()
}

/// A running tap, with its chromedriver. Both end when it is dropped.
pub struct Tap {
    /// The variables by which clients and test runners find it.
    pub environment: Vec<(&'static str, OsString)>,
    watcher: Arc<Mutex<Watcher>>,
    server: JoinHandle<std::io::Result<()>>,
    _scratch: TempDir,
}

/// Writes the program that clients take for chromedriver, and the plugin for pytest.
fn write_stand_ins(folder: &Path, real: &Path, relay: &Path, port: u16) -> std::io::Result<PathBuf> {
    std::fs::write(folder.join(format!("{PLUGIN}.py")), include_str!("pytest_plugin.py"))?;
    if cfg!(windows) {
        let path = folder.join("chromedriver.cmd");
        return std::fs::write(&path, format!("@\"{}\" capture --relay {port} -- %*\r\n", relay.display()))
            .map(|()| path);
    }
    let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', "'\\''"));
    let (path, real, relay) = (folder.join("chromedriver"), quoted(real), quoted(relay));
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && exec {real} --version\nexec {relay} capture --relay {port} -- \"$@\"\n"
    );
    std::fs::write(&path, script)?;
    #[cfg(unix)]
    std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(path)
}

impl Tap {
    /// Starts chromedriver, and listens in front of it on loopback.
    pub async fn start(suite: &Suite, options: TapOptions) -> Result<Tap, CaptureError> {
        let locators = Locators::load(&suite.root).map_err(|error| CaptureError::Usage(error.to_string()))?;
        let failed =
            |error: std::io::Error| CaptureError::Unavailable(format!("cannot set up the tap: {error}"));
        let scratch = tempfile::tempdir().map_err(failed)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await.map_err(|error| {
            CaptureError::Usage(format!(
                "cannot listen on port {}: {error}\n  help: give another `--port`, or none",
                options.port
            ))
        })?;
        let (port, driver) =
            (listener.local_addr().map_err(failed)?.port(), Driver::start(suite, scratch.path()).await?);
        let stand_in =
            write_stand_ins(scratch.path(), &driver.program, &options.relay_program, port).map_err(failed)?;
        let first_in = |variable| {
            let old = std::env::var_os(variable).unwrap_or_default();
            let rest = std::env::split_paths(&old).filter(|folder| !folder.as_os_str().is_empty());
            std::env::join_paths([scratch.path().to_owned()].into_iter().chain(rest)).unwrap_or(old.clone())
        };
        let plugins =
            std::env::var("PYTEST_PLUGINS").map_or(PLUGIN.to_owned(), |others| format!("{others},{PLUGIN}"));
        let environment = vec![
            ("SE_CHROMEDRIVER", stand_in.into()),
            ("PATH", first_in("PATH")),
            ("SELENIUM_REMOTE_URL", format!("http://127.0.0.1:{port}").into()),
            ("PYTHONPATH", first_in("PYTHONPATH")),
            ("PYTEST_PLUGINS", plugins.into()),
            ("YARDSTICK_TEST_URL", format!("http://127.0.0.1:{port}{HOOK_PATH}").into()),
            ("YARDSTICK_BASE_URL", options.base_url.as_str().trim_end_matches('/').into()),
        ];
        let script = format!("return {}(arguments[0]);", yardstick_flows::translation_script());
        let test_id = suite.config.browser.test_id.clone();
        let surroundings = Surroundings { driver, locators, draft: Draft::default(), script, test_id };
        let watcher = Watcher {
            surroundings,
            options,
            old_origin: None,
            sessions: vec![],
            began: None,
            named: vec![],
            lifetimes: vec![],
        };
        let watcher = Arc::new(Mutex::new(watcher));
        let router = axum::Router::new().fallback(handle).with_state(watcher.clone());
        Ok(Tap {
            environment,
            watcher,
            server: tokio::spawn(axum::serve(listener, router).into_future()),
            _scratch: scratch,
        })
    }

    /// What the old suite's tests did. Where no hook named them, each session is one, which passed if the suite `succeeded`.
    pub async fn finish(self, succeeded: bool) -> OldSuite {
        let mut watcher = self.watcher.lock().await;
        let (mut tests, sessions) =
            (std::mem::take(&mut watcher.named), std::mem::take(&mut watcher.sessions));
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
            let duration =
                watcher.lifetimes.iter().find(|(id, _)| *id == transcript.session).map(|(_, it)| *it);
            tests.push(OldTest {
                name: format!("session {}", tests.len() + 1),
                verdict,
                duration,
                events,
                ..OldTest::default()
            });
        }
        OldSuite {
            tests,
            locators: std::mem::take(&mut watcher.surroundings.locators),
            draft: std::mem::take(&mut watcher.surroundings.draft),
            base_url: watcher.options.base_url.clone(),
            seeded: watcher.options.seeded.clone(),
        }
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        self.server.abort();
        if let Ok(mut watcher) = self.watcher.try_lock() {
            watcher.surroundings.driver.stop();
        }
    }
}

impl std::fmt::Debug for Tap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Tap").finish_non_exhaustive()
    }
}
