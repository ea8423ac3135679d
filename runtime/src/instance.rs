//! One running instance of the app: its address, its stores, and whether it answers.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use url::Url;
use yardstick_golden::Origin;
use yardstick_golden::time::Window;
use yardstick_probes::{Client, Jar, Outgoing, ProbeError};
use yardstick_stores::StoreUrl;
use yardstick_suite::{FurtherAction, Suite, Text};
use yardstick_wires::{WireError, grpc};

use crate::boundaries::command::Commands;
use crate::boundaries::sinks::{Queues, Sinks};
use crate::clock::{Clock, local_now};
use crate::process::Process;
use crate::target::setting_with;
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
    /// The client of its gRPC server, or why it has none here.
    pub(crate) grpc: Result<Arc<grpc::Client>, String>,
    /// Which job it serves, counted from 1.
    pub(crate) job: usize,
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
            grpc: self.grpc.clone(),
            job: self.job,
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

    /// Fills the address of a server that may be this instance's own. `PORT` and `YARDSTICK_JOB` are as its start
    /// command has them.
    pub(crate) fn setting(&self, text: &Text) -> Result<String, String> {
        let port = self.base_url.port_or_known_default().unwrap_or_default();
        setting_with(
            text,
            self.data_dir.as_deref(),
            &[("PORT", port.to_string()), ("YARDSTICK_JOB", self.job.to_string())],
        )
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

    /// Whether yardstick started it, and its command has failed.
    pub(crate) fn has_failed(&mut self) -> bool {
        self.started
            .as_mut()
            .and_then(|(process, _)| process.exit_status())
            .is_some_and(|status| !status.success())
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

    /// Waits until the app and its brokers answer, and begins to watch its queues.
    pub(crate) async fn await_ready(&mut self, suite: &Suite, wait: Duration) -> Result<(), TargetError> {
        let calls_grpc =
            suite.every_step().any(|step| matches!(step.further(), Some(FurtherAction::Grpc(_))));
        if calls_grpc && !grpc::IS_BUILT {
            self.ping_grpc(wait).await.map_err(|error| TargetError::Unreachable(error.to_string()))?;
        }
        let own_server =
            self.grpc.as_ref().ok().map(|client| &client.settings().url).filter(|url| **url != self.base_url);
        let own_server = own_server.filter(|_| calls_grpc).cloned();
        let needs_http = || {
            let speaks_http = |step: &yardstick_suite::Step| {
                step.has_actor() && !matches!(step.further(), Some(FurtherAction::Grpc(_)))
            };
            suite.every_step().any(speaks_http)
        };
        let is_a_worker = suite.config.target.ready_path.is_empty()
            && suite.every_step().any(|step| step.queue().is_some());
        if !is_a_worker && (own_server.is_none() || needs_http()) {
            self.await_answer(suite, wait, None).await?;
        }
        if let Some(url) = own_server {
            self.await_answer(suite, wait, Some(url)).await?;
        }
        // A worker has no port to wait for, so its broker gets the whole wait.
        let for_brokers = if is_a_worker { wait } else { wait.min(suite.config.sinks.timeout) };
        self.sinks.queues = Queues::start(suite, self, for_brokers).await?;
        Ok(())
    }

    /// Asks whether a gRPC server is there.
    async fn ping_grpc(&self, limit: Duration) -> Result<(), WireError> {
        let client = self.grpc.as_ref().map_err(|problem| WireError::Invalid(problem.clone()))?;
        let silent = |_| WireError::Broken(format!("no answer within {limit:?}"));
        tokio::time::timeout(limit, client.ping()).await.map_err(silent)?
    }

    /// Why the base URL does not count as up yet, if it does not.
    async fn problem_at_base(&mut self, path: &str, limit: Duration, is_patient: bool) -> Option<String> {
        let has_grpc = self.grpc.as_ref().is_ok_and(|client| client.settings().url == self.base_url);
        match self.ask(path, limit).await {
            Ok(status @ 502..=504) if is_patient => Some(format!("status {status}")),
            Err(ProbeError::Unreachable(cause)) => Some(cause),
            // A server that speaks only gRPC takes no HTTP/1.
            Err(ProbeError::Broken(_)) if is_patient && has_grpc && self.ping_grpc(limit).await.is_ok() => {
                None
            }
            Err(error @ (ProbeError::Broken(_) | ProbeError::TimedOut(_))) if is_patient => {
                Some(error.to_string())
            }
            // Something listens. Whether it behaves is for the tests to say.
            _ => None,
        }
    }

    /// Waits for the gRPC server at `grpc_url`, or else for the base URL.
    async fn await_answer(
        &mut self,
        suite: &Suite,
        wait: Duration,
        grpc_url: Option<Url>,
    ) -> Result<(), TargetError> {
        let began = Instant::now();
        loop {
            let limit = wait
                .saturating_sub(began.elapsed())
                .max(Duration::from_secs(4))
                .min(suite.config.target.timeout);
            let problem = match grpc_url {
                Some(_) => self.ping_grpc(limit).await.err().map(|error| error.to_string()),
                None => self.problem_at_base(&suite.config.target.ready_path, limit, !wait.is_zero()).await,
            };
            let Some(problem) = problem else { return Ok(()) };
            let waited = if wait.is_zero() { String::new() } else { format!(" within {wait:?}") };
            let mut message = format!(
                "nothing answers at {}{waited}: {problem}",
                grpc_url.as_ref().unwrap_or(&self.base_url)
            );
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
