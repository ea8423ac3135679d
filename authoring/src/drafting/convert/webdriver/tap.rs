//! The server that a WebDriver client talks to in place of chromedriver.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use url::Url;
use yardstick_golden::{Origin, Symbols};
use yardstick_suite::Suite;

use super::driver::{Driver, LARGEST_MESSAGE, Reply};
use super::transcript::Surroundings;
use super::watcher::Watcher;
use crate::drafting::capture::CaptureError;
use crate::drafting::convert::conversion::OldSuite;
use crate::drafting::convert::locators::Locators;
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
    options: TapOptions,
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
        let watcher =
            Arc::new(Mutex::new(Watcher::new(surroundings, options.base_url.clone(), options.headless)));
        let router = axum::Router::new().fallback(handle).with_state(watcher.clone());
        Ok(Tap {
            environment,
            watcher,
            server: tokio::spawn(axum::serve(listener, router).into_future()),
            options,
            _scratch: scratch,
        })
    }

    /// What the old suite's tests did. Where no hook named them, each session is one, which passed if the suite `succeeded`.
    pub async fn finish(self, succeeded: bool) -> OldSuite {
        let mut watcher = self.watcher.lock().await;
        let tests = watcher.tests(succeeded);
        OldSuite {
            tests,
            locators: std::mem::take(&mut watcher.surroundings.locators),
            draft: std::mem::take(&mut watcher.surroundings.draft),
            base_url: self.options.base_url.clone(),
            seeded: self.options.seeded.clone(),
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
