//! One running instance of the app: its address, its stores, and whether it answers.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use url::Url;
use yardstick_golden::Origin;
use yardstick_golden::time::Window;
use yardstick_probes::{Client, Jar, Outgoing, ProbeError};
use yardstick_stores::StoreUrl;
use yardstick_suite::Suite;

use crate::boundaries::command::Commands;
use crate::boundaries::sinks::Sinks;
use crate::clock::{Clock, local_now};
use crate::process::Process;
use crate::{Secrets, TargetError};

/// How long the command of a reset or of a cut-over may run.
const COMMAND_LIMIT: Duration = Duration::from_secs(600);
/// After this many time-outs in a row, the instance must show that it is alive before it is asked more.
const MAX_TIMEOUTS: usize = 2;
/// How long it has to show that.
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);

/// One fresh instance. Dropping one that yardstick started ends it.
#[derive(Debug)]
pub struct Instance {
    /// Where it answers.
    pub base_url: Url,
    /// The spellings of that address, which goldens hold as placeholders.
    pub origin: Origin,
    /// Each store's URL, or why it has none here.
    pub stores: BTreeMap<String, Result<StoreUrl, String>>,
    pub(crate) data_dir: Option<PathBuf>,
    pub(crate) client: Client,
    pub(crate) clock: Clock,
    /// The variables that move its clock, which its commands get too.
    pub(crate) moved_clock: Vec<(&'static str, OsString)>,
    /// The values that must not show in reports, or in its log.
    pub(crate) secrets: Secrets,
    /// How many of the latest requests ran out of time.
    pub(crate) timeouts: usize,
    /// What its forms call a CSRF field, by the name that the suite has for it.
    pub(crate) csrf_fields: BTreeMap<String, String>,
    pub(crate) started: Option<(Process, TempDir)>,
    pub(crate) sinks: Sinks,
    pub(crate) commands: Commands,
}

impl Instance {
    /// The same instance for another runner. Dropping that ends nothing.
    pub(crate) fn for_another_runner(&self) -> Instance {
        Instance {
            base_url: self.base_url.clone(),
            origin: self.origin.clone(),
            stores: self.stores.clone(),
            data_dir: self.data_dir.clone(),
            client: self.client.clone(),
            clock: self.clock,
            moved_clock: self.moved_clock.clone(),
            secrets: self.secrets.clone(),
            commands: self.commands.for_another_runner(),
            timeouts: 0,
            csrf_fields: self.csrf_fields.clone(),
            started: None,
            sinks: Sinks::default(),
        }
    }

    /// The time by its own clock, in milliseconds since 1970, as far as its `Date` headers have shown.
    pub fn now(&self) -> i64 {
        self.clock.now()
    }

    /// The data folder that yardstick made for this instance alone.
    pub fn own_folder(&self) -> Option<&Path> {
        self.started.as_ref().map(|(_, data)| data.path())
    }

    /// Whether `store` is a file in the data folder that yardstick made for this instance alone.
    pub fn owns(&self, store: &StoreUrl) -> bool {
        let real = |path: &Path| path.canonicalize().ok();
        let folder = self.own_folder().and_then(real);
        store.file().and_then(real).zip(folder).is_some_and(|(file, folder)| file.starts_with(folder))
    }

    /// What its commands are told about it.
    pub(crate) fn environment(&self) -> Vec<(&'static str, OsString)> {
        let mut all = vec![("YARDSTICK_BASE_URL", self.base_url.as_str().trim_end_matches('/').into())];
        all.extend(self.base_url.port_or_known_default().map(|port| ("PORT", port.to_string().into())));
        all.extend(self.data_dir.iter().map(|folder| ("DATA_DIR", folder.into())));
        all.extend(self.sinks.environment());
        all.extend(self.moved_clock.iter().cloned());
        all
    }

    /// The URL of `path` under the base URL.
    pub(crate) fn url(&self, path: &str) -> Result<Url, url::ParseError> {
        Url::parse(&format!(
            "{}/{}",
            self.base_url.as_str().trim_end_matches('/'),
            path.strip_prefix('/').unwrap_or(path)
        ))
    }

    /// The path and query of one of the instance's URLs, without the base URL's prefix.
    pub(crate) fn path_of(&self, url: &str) -> String {
        let parts = [yardstick_golden::OriginPart::Base, yardstick_golden::OriginPart::Root];
        parts.into_iter().find_map(|part| url.strip_prefix(self.origin.get(part))).unwrap_or(url).to_owned()
    }

    /// If yardstick started the instance and it has ended since, where its log is.
    pub(crate) async fn death(&mut self) -> Option<String> {
        let (process, _) = self.started.as_mut()?;
        // A process that dies closes its sockets a moment before it is seen to have ended.
        let began = Instant::now();
        while process.is_alive() && began.elapsed() < SIGN_OF_LIFE / 2 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        (!process.is_alive()).then(|| format!("the target has exited; its log is {}", process.log.display()))
    }

    /// Whether it has stopped answering altogether, so that waiting out each further time-out is in vain.
    pub(crate) async fn is_hung(&mut self, ready_path: &str) -> bool {
        self.timeouts >= MAX_TIMEOUTS
            && matches!(self.ask(ready_path, SIGN_OF_LIFE).await, Err(ProbeError::TimedOut(_)))
    }

    /// Asks for `path`, and takes in the target's clock.
    pub(crate) async fn ask(&mut self, path: &str, timeout: Duration) -> Result<u16, ProbeError> {
        let url = self.url(path).map_err(|error| ProbeError::Unsendable(error.to_string()))?;
        let request =
            Outgoing { method: "GET".into(), url, headers: vec![], body: None, follow: false, timeout };
        let start = local_now();
        let response = self.client.send(&request, &mut Jar::default()).await?;
        response
            .headers("date")
            .for_each(|date| self.clock.observe(date, Window { start, end: local_now() }));
        Ok(response.status)
    }

    /// Waits until `process` has ended well. `what` names it in an error.
    pub(crate) async fn await_command(&self, what: &str, mut process: Process) -> Result<(), TargetError> {
        let began = Instant::now();
        let problem = loop {
            match process.exit_status() {
                Some(status) if status.success() => {
                    self.secrets.scrub(&process.log);
                    process.release();
                    return Ok(());
                }
                Some(status) => break format!("failed ({status})"),
                None if began.elapsed() > COMMAND_LIMIT => {
                    break format!("ran for more than the limit of {COMMAND_LIMIT:?}");
                }
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        };
        self.secrets.scrub(&process.log);
        Err(TargetError::Unreachable(format!("{what} {problem}{}", process.log_tail())))
    }

    pub(crate) async fn await_ready(&mut self, suite: &Suite, wait: Duration) -> Result<(), TargetError> {
        let began = Instant::now();
        loop {
            let limit = wait
                .saturating_sub(began.elapsed())
                .max(Duration::from_secs(4))
                .min(suite.config.target.timeout);
            let problem = match self.ask(&suite.config.target.ready_path, limit).await {
                Ok(status @ 502..=504) if !wait.is_zero() => format!("status {status}"),
                Err(ProbeError::Unreachable(cause)) => cause,
                Err(error @ (ProbeError::Broken(_) | ProbeError::TimedOut(_))) if !wait.is_zero() => {
                    error.to_string()
                }
                // Something listens. Whether it behaves is for the tests to say.
                _ => return Ok(()),
            };
            let waited = if wait.is_zero() { String::new() } else { format!(" within {wait:?}") };
            let mut message = format!("nothing answers at {}{waited}: {problem}", self.base_url);
            if let Some((process, _)) = &mut self.started {
                let status = process.exit_status().filter(|status| !status.success() || !process.is_alive());
                if status.is_some() || began.elapsed() >= wait {
                    message = status.map_or(message, |status| {
                        format!("the start command ended ({status}) before anything answered on $PORT")
                    });
                    let tail = self.secrets.hide(&process.log_tail());
                    return Err(TargetError::Unreachable(format!(
                        "{message}{tail}\n  its log is {}",
                        process.log.display()
                    )));
                }
            } else if began.elapsed() >= wait {
                let help = if problem.contains("certificate") {
                    "set `ca_file` under `[target]`"
                } else {
                    "start the app, or give `--wait 30s` if it is still starting"
                };
                return Err(TargetError::Unreachable(format!("{message}\n  help: {help}")));
            }
            tokio::time::sleep(
                (began.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_millis(100)),
            )
            .await;
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.commands.stop_all();
        // The data folder goes after the process, and the log is whole only then.
        if let Some((process, _data)) = self.started.take() {
            let log = process.log.clone();
            drop(process);
            self.secrets.scrub(&log);
        }
    }
}
