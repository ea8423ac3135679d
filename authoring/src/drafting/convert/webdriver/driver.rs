//! The real chromedriver, and commands to it.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::Url;
use yardstick_probes::{Client, ClientSettings, Jar, Outgoing};
use yardstick_runtime::Process;
use yardstick_suite::Suite;

use crate::drafting::capture::CaptureError;

/// The key of an element's id in the W3C protocol, and in the one before it.
const ELEMENT_KEYS: [&str; 2] = ["element-6066-11e4-a52e-4f735466cecf", "ELEMENT"];
const START_PATIENCE: Duration = Duration::from_secs(30);
/// Longer than chromedriver's own limit on a page load.
const COMMAND_PATIENCE: Duration = Duration::from_secs(330);
pub(super) const LARGEST_MESSAGE: usize = 128 << 20;
const QUIET_FLAGS: [&str; 4] =
    ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"];

/// The id of the element that `value` refers to.
pub(super) fn element_id(value: &Value) -> Option<&str> {
    ELEMENT_KEYS.iter().find_map(|key| value[key].as_str())
}

pub(super) fn element(id: &str) -> Value {
    ELEMENT_KEYS.iter().map(|key| (*key, id)).collect()
}

/// What chromedriver answered.
#[derive(Clone, Debug)]
pub(super) struct Reply {
    pub status: u16,
    pub body: Value,
}

impl Reply {
    /// An error as the protocol words it.
    pub fn error(status: u16, message: &str) -> Reply {
        Reply {
            status,
            body: json!({"value": {"error": "unknown error", "message": message, "stacktrace": ""}}),
        }
    }

    /// Its value, unless it is an error. The older protocol has the error in the body.
    pub fn value(&self) -> Option<&Value> {
        (self.status == 200 && self.body["status"].as_u64().unwrap_or(0) == 0).then(|| &self.body["value"])
    }

    pub fn says(&self, error: &str) -> bool {
        self.value().is_none()
            && self.body["value"]["message"].as_str().is_some_and(|it| it.starts_with(error))
    }
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    folders.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())
}

/// A running chromedriver. It ends with its browsers when dropped.
pub(super) struct Driver {
    pub program: PathBuf,
    url: Url,
    client: Client,
    viewport: (u32, u32),
    browser: Option<PathBuf>,
    process: Option<Process>,
}

impl Driver {
    pub async fn start(suite: &Suite, scratch: &Path) -> Result<Driver, CaptureError> {
        let unavailable = |error: &dyn std::fmt::Display| {
            CaptureError::Unavailable(format!("cannot start chromedriver: {error}"))
        };
        let named = |variable| std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
        let program = named("SE_CHROMEDRIVER").or_else(|| on_path("chromedriver")).ok_or_else(|| {
            unavailable(&"it is not on PATH\n  help: install it, as with `apt-get install chromium-driver`, or give its path in SE_CHROMEDRIVER")
        })?;
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
        let port = free.map_err(|error| unavailable(&error))?.port();
        let log = suite.output_dir("logs").map_err(|error| unavailable(&error))?.join("chromedriver.log");
        let variable = if cfg!(windows) { "\"%DRIVER%\"" } else { "exec \"$DRIVER\"" };
        let process = Process::start(
            &format!("{variable} --port={port}"),
            scratch,
            &[("DRIVER", program.as_os_str())],
            log,
        );
        let mut process = process.map_err(|error| unavailable(&error))?;
        let url = Url::parse(&format!("http://127.0.0.1:{port}/")).map_err(|error| unavailable(&error))?;
        let started = Instant::now();
        while tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_err() {
            if !process.is_alive() || started.elapsed() > START_PATIENCE {
                return Err(unavailable(&format!(
                    "{} does not answer\n{}",
                    program.display(),
                    process.log_tail()
                )));
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let settings = ClientSettings { base_url: url.clone(), authorities: None, max_body: LARGEST_MESSAGE };
        let client = Client::new(settings).map_err(|error| unavailable(&error))?;
        let browser = named("YARDSTICK_BROWSER").or_else(|| suite.config.browser.executable.clone());
        Ok(Driver {
            program,
            url,
            client,
            viewport: suite.config.browser.viewport,
            browser,
            process: Some(process),
        })
    }

    /// Ends it now, though a client's open connection may keep it from being dropped.
    pub fn stop(&mut self) {
        self.process = None;
    }

    /// `path` is a command's, such as `/session`.
    pub async fn send(&self, method: &str, path: &str, body: &Value) -> Reply {
        let mut url = self.url.clone();
        url.set_path(path);
        let request = Outgoing {
            method: method.to_owned(),
            url,
            headers: vec![("content-type".to_owned(), "application/json".to_owned())],
            body: (method == "POST")
                .then(|| if body.is_null() { "{}".into() } else { body.to_string().into_bytes() }),
            follow: false,
            timeout: COMMAND_PATIENCE,
        };
        match self.client.send(&request, &mut Jar::default()).await {
            Ok(response) => Reply {
                status: response.status,
                body: serde_json::from_slice(&response.body).unwrap_or_default(),
            },
            Err(error) => Reply::error(500, &format!("chromedriver does not answer: {error}")),
        }
    }

    /// Adds to a request for a session what its browser needs to start here, and the size that flows will have.
    pub fn equip(&self, request: &mut Value, headless: bool) {
        let has_display = !cfg!(target_os = "linux")
            || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var_os(it).is_some());
        let own = if request["capabilities"]["firstMatch"][0].get("goog:chromeOptions").is_some() {
            &mut request["capabilities"]["firstMatch"][0]
        } else if request["capabilities"].is_object() {
            &mut request["capabilities"]["alwaysMatch"]
        } else if request.is_object() {
            &mut request["desiredCapabilities"]
        } else {
            return;
        };
        let mut options = ["goog:chromeOptions", "chromeOptions"]
            .iter()
            .find_map(|key| own[key].as_object())
            .cloned()
            .unwrap_or_default();
        let given = options.get("args").and_then(Value::as_array).cloned().unwrap_or_default();
        let has = |flag: &str| {
            given.iter().filter_map(Value::as_str).any(|it| it.trim_start_matches('-').starts_with(flag))
        };
        let is_headless = headless || !has_display || has("headless");
        let mut added: Vec<String> = QUIET_FLAGS.map(str::to_owned).into();
        added.extend((is_headless && !has("headless")).then(|| "--headless".to_owned()));
        added.extend(
            (!has("window-size")).then(|| format!("--window-size={},{}", self.viewport.0, self.viewport.1)),
        );
        // Chromium refuses to start as root otherwise.
        #[cfg(unix)]
        added.extend(rustix::process::geteuid().is_root().then(|| "--no-sandbox".to_owned()));
        options
            .insert("args".to_owned(), given.into_iter().chain(added.into_iter().map(Value::from)).collect());
        let shell = || {
            ["chromium-headless-shell", "chrome-headless-shell"]
                .into_iter()
                .find_map(on_path)
                .filter(|_| is_headless)
        };
        if let Some(browser) = self.browser.clone().or_else(shell).filter(|_| !options.contains_key("binary"))
        {
            options.insert("binary".to_owned(), browser.to_string_lossy().into());
        }
        if own.is_object() || own.is_null() {
            own["goog:chromeOptions"] = options.into();
        }
    }
}
