//! Getting a fresh instance of the app.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use url::Url;
use yardstick_golden::{Origin, Symbol, Symbols};
use yardstick_probes::{Client, ClientSettings};
use yardstick_stores::StoreUrl;
use yardstick_suite::{Channel, Suite, Text, Wiring};
use yardstick_wires::grpc;

use crate::boundaries::command::{Commands, Programs, programs};
use crate::boundaries::sinks::Sinks;
use crate::clock::Clock;
use crate::cut_over::Handover;
use crate::fill::given_text;
use crate::process::Process;
use crate::{Instance, Secrets, moved_clock};

/// How long a started or reset instance may take to answer, unless told otherwise.
const START_WAIT: Duration = Duration::from_secs(60);

/// What the command line says about the target. It overrules `yardstick.toml`.
#[derive(Clone, Debug, Default)]
pub struct TargetOptions {
    /// The addresses of running instances.
    pub base_urls: Vec<String>,
    /// A shell command that starts a fresh instance.
    pub start: Option<String>,
    /// A shell command that makes a running instance fresh.
    pub reset: Option<String>,
    /// How long an instance may take to come up.
    pub wait: Option<Duration>,
    /// `${data_dir}` of a running instance.
    pub data_dir: Option<PathBuf>,
    /// Names and URLs. A name that comes several times goes with the base URLs, in order.
    pub stores: Vec<(String, String)>,
    /// Names of commands, and what each runs.
    pub commands: Vec<(String, String)>,
    /// The fixed ports of the mail sink and of the HTTP sink, which instances take in turn.
    pub sink_ports: [Vec<u16>; 2],
}

/// Why there is no instance to run tests on.
#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    /// The user must say something else.
    #[error("{0}")]
    Usage(String),
    /// There is no instance to ask.
    #[error("{0}")]
    Unreachable(String),
}

#[derive(Clone, Debug)]
enum Source {
    Running { urls: Vec<Url>, reset: Option<(String, PathBuf)> },
    Started { command: String, folder: PathBuf },
}

/// Where fresh instances come from.
#[derive(Clone, Debug)]
pub struct Target<'s> {
    suite: &'s Suite,
    source: Source,
    options: TargetOptions,
    programs: Programs,
    wiring: Wiring,
    /// How many instances have been handed out.
    used: usize,
    /// Which of how many workers it serves. They take the instances' numbers in turn.
    lane: (usize, usize),
}

fn base_url(text: &str) -> Result<Url, TargetError> {
    let usage = |problem: &str| {
        TargetError::Usage(format!("the base URL {problem}; write it like http://127.0.0.1:8080"))
    };
    let url = Url::parse(text.trim()).map_err(|error| usage(&format!("cannot be read ({error})")))?;
    if !["http", "https"].contains(&url.scheme()) {
        Err(usage("must start with http:// or https://"))
    } else if url.password().is_some() || !url.username().is_empty() {
        Err(usage("holds credentials, which belong in an identity"))
    } else if url.query().is_some() || url.fragment().is_some() {
        Err(usage("cannot have a query or a fragment"))
    } else {
        Ok(url)
    }
}

/// A port that is likely to stay free while an app starts. It lies below those that systems hand out by themselves.
fn free_port() -> std::io::Result<u16> {
    let bind = |port| std::net::TcpListener::bind(("127.0.0.1", port));
    let chosen = (0..50).find_map(|_| bind(fastrand::u16(20_000..32_000)).ok());
    Ok(chosen.map_or_else(|| bind(0), Ok)?.local_addr()?.port())
}

/// Fills a setting from the environment and the instance's data folder.
pub(crate) fn setting(text: &Text, data_dir: Option<&Path>) -> Result<String, String> {
    setting_with(text, data_dir, &[])
}

/// The same, with the values of `own` in place of the environment's.
pub(crate) fn setting_with(
    text: &Text,
    data_dir: Option<&Path>,
    own: &[(&str, String)],
) -> Result<String, String> {
    let mut given = Symbols::new();
    for symbol in text.symbols() {
        let value = match symbol.variable() {
            Some(name) if let Some((_, value)) = own.iter().find(|(own, _)| *own == name) => value.clone(),
            Some(name) => std::env::var(name)
                .map_err(|_| format!("the environment variable {name} is not set ({})", text.at))?,
            None if *symbol == Symbol::new("data_dir") => data_dir
                .ok_or_else(|| {
                    format!("`${{data_dir}}` is not known without `--start` or `--data-dir` ({})", text.at)
                })?
                .display()
                .to_string(),
            None => return Err(format!("`${{{symbol}}}` cannot be used in a setting ({})", text.at)),
        };
        given.insert(symbol.clone(), value.into());
    }
    Ok(given_text(text, &given).unwrap_or_default())
}

impl<'s> Target<'s> {
    /// The target that `options` and the suite's settings name. Nothing is started yet.
    pub fn new(suite: &'s Suite, options: TargetOptions) -> Result<Self, TargetError> {
        let (settings, wiring) = (&suite.config.target, suite.wiring());
        // A command from the command line runs where the user is; one from the suite runs in the suite.
        let command = |given: &Option<String>, configured: &Option<String>| {
            given
                .clone()
                .map(|command| (command, PathBuf::from(".")))
                .or(configured.clone().map(|command| (command, suite.root.clone())))
        };
        let source = match command(&options.start, &settings.start) {
            Some((command, folder)) if options.start.is_some() || options.base_urls.is_empty() => {
                if options.reset.is_some() {
                    return Err(TargetError::Usage(
                        "`--reset` goes with `--base-url`; a started instance is always fresh".into(),
                    ));
                }
                Source::Started { command, folder }
            }
            _ => {
                let configured = if options.base_urls.is_empty() { &settings.base_urls[..] } else { &[] };
                let mut urls = configured
                    .iter()
                    .map(|url| setting(url, None))
                    .collect::<Result<Vec<_>, _>>()
                    .map_err(TargetError::Usage)?;
                urls.extend(options.base_urls.iter().cloned());
                if urls.is_empty() {
                    urls.extend(wiring.grpc.url.as_ref().and_then(|url| setting(url, None).ok()));
                }
                if urls.is_empty() {
                    return Err(TargetError::Usage(
                        "there is no target; give `--base-url URL` for a running instance, or `--start CMD` to start one".into(),
                    ));
                }
                // The suite's reset command resets the suite's instance, and no other.
                let is_suites_instance = options.base_urls.is_empty() || settings.base_urls.is_empty();
                let own_reset = if is_suites_instance { settings.reset.clone() } else { None };
                let urls: Vec<_> = urls.iter().map(|url| base_url(url)).collect::<Result<_, _>>()?;
                if let Some((_, url)) = urls.iter().enumerate().find(|(n, url)| urls[..*n].contains(url)) {
                    return Err(TargetError::Usage(format!(
                        "the base URL {url} comes twice, and each must be a fresh instance; to use one again, give `--reset CMD`"
                    )));
                }
                Source::Running { urls, reset: command(&options.reset, &own_reset) }
            }
        };
        for (name, url) in &options.stores {
            if !suite.config.stores.contains_key(name) {
                let help = yardstick_suite::suggestion(name, suite.config.stores.keys().map(String::as_str));
                return Err(TargetError::Usage(format!("yardstick.toml has no store `{name}`; {help}")));
            } else if !url.starts_with("${") {
                StoreUrl::parse(url, Path::new("."))
                    .map_err(|error| TargetError::Usage(error.to_string()))?;
            }
        }
        Ok(Target {
            suite,
            source,
            programs: programs(suite, &options)?,
            options,
            wiring,
            used: 0,
            lane: (0, 1),
        })
    }

    /// Says whether each further instance gets a mail sink, though the suite has no step and no port for one.
    pub fn set_mail_sink(&mut self, is_wanted: bool) {
        let [smtp, _] = &mut self.options.sink_ports;
        smtp.retain(|port| *port != 0);
        if is_wanted && smtp.is_empty() && self.suite.config.sinks.ports_of(Channel::Mail).is_empty() {
            smtp.push(0);
        }
    }

    /// One for each of `jobs` workers, or for as many as there are running instances. No two share an instance.
    pub fn split(&self, jobs: usize) -> Result<Vec<Target<'s>>, TargetError> {
        let most = if let Source::Running { urls, .. } = &self.source { urls.len() } else { usize::MAX };
        let lanes = jobs.clamp(1, most);
        // Started instances would all write to one database, unless its URL is their own.
        let starts_several = most == usize::MAX && lanes > 1;
        for (name, store) in &self.suite.config.stores {
            let given: Vec<_> = self.options.stores.iter().filter(|(known, _)| known == name).collect();
            let url = given.last().map_or(&store.url.source, |(_, url)| url);
            if starts_several && !url.contains("${data_dir}") && given.len() < lanes {
                return Err(TargetError::Usage(format!(
                    "{lanes} instances would share the store `{name}`\n  help: give `--store {name}=URL` once for each job; the start command finds its job's number in $YARDSTICK_JOB"
                )));
            }
        }
        let is_own = |text: &Text| {
            ["${data_dir}", "${env:PORT}", "${env:YARDSTICK_JOB}"].iter().any(|it| text.source.contains(it))
        };
        let queues = self.wiring.queues.iter().filter(|(_, queue)| !queue.name.as_ref().is_some_and(is_own));
        let servers = queues.map(|(name, queue)| (format!("the queue `{name}`"), &queue.url));
        let mut servers =
            servers.chain(self.wiring.grpc.url.iter().map(|url| ("the gRPC server".to_owned(), url)));
        if lanes > 1
            && let Some((server, _)) = servers.find(|(_, url)| !is_own(url))
        {
            return Err(TargetError::Usage(format!(
                "{lanes} instances would share {server}\n  help: put `${{env:PORT}}`, `${{env:YARDSTICK_JOB}}` or `${{data_dir}}` in its `url`"
            )));
        }
        Ok((0..lanes).map(|lane| Target { lane: (lane, lanes), ..self.clone() }).collect())
    }

    /// Whether [`fresh`](Self::fresh) has another instance to give.
    pub fn has_fresh(&self) -> bool {
        self.renews()
            || matches!(&self.source, Source::Running { urls, .. } if self.lane.0 + self.used * self.lane.1 < urls.len())
    }

    /// One for each of `runs` replays that follow each other, with `jobs` workers each. No instance serves two of
    /// them, unless it is reset in between.
    pub fn for_runs(&self, runs: usize, jobs: usize) -> Result<Vec<Target<'s>>, TargetError> {
        let Source::Running { urls, reset: None } = &self.source else { return Ok(vec![self.clone(); runs]) };
        let needed = runs * jobs.clamp(1, urls.len());
        if urls.len() < needed {
            return Err(TargetError::Usage(format!(
                "{runs} runs need {needed} fresh instances, and the target has {}\n  help: give `--start CMD` or `--reset CMD`, or a `--base-url` for each job of each run",
                urls.len()
            )));
        }
        Ok((0..runs).map(|used| Target { used, ..self.clone() }).collect())
    }

    /// Whether yardstick itself makes each instance fresh, by starting or resetting it.
    pub fn renews(&self) -> bool {
        !matches!(self.source, Source::Running { reset: None, .. })
    }

    /// The next fresh instance, once it answers.
    pub async fn fresh(&mut self) -> Result<Instance, TargetError> {
        self.next(Vec::new(), None).await
    }

    /// The instance that takes over from the legacy app's. A running one is not reset, since that would undo it.
    pub(crate) async fn take_over(&mut self, handover: Handover) -> Result<Instance, TargetError> {
        self.next(Vec::new(), Some(handover)).await
    }

    /// The data folder of a running instance, if it is known.
    pub(crate) fn data_dir(&self) -> Option<&Path> {
        self.options.data_dir.as_deref()
    }

    /// Its start command or its base URLs, with secrets hidden.
    pub fn names(&self) -> Vec<String> {
        let secrets = Secrets::of(self.suite, std::iter::empty());
        match &self.source {
            Source::Started { command, .. } => vec![secrets.hide(command.trim())],
            Source::Running { urls, .. } => urls.iter().map(|url| secrets.hide(url.as_str())).collect(),
        }
    }

    /// The next fresh instance, asked to run with its clock `seconds` ahead. Its `Date` header shows whether it does.
    pub async fn fresh_ahead(&mut self, seconds: i64) -> Result<Instance, TargetError> {
        self.next(moved_clock::environment(seconds, self.starts()), None).await
    }

    /// Whether yardstick starts each instance itself.
    pub fn starts(&self) -> bool {
        matches!(self.source, Source::Started { .. })
    }

    /// `clock` has the variables that move the instance's clock, if any do.
    async fn next(
        &mut self,
        clock: Vec<(&'static str, OsString)>,
        handover: Option<Handover>,
    ) -> Result<Instance, TargetError> {
        let (lane, lanes) = self.lane;
        let number = match &self.source {
            // A worker resets its own instances, and no other's.
            Source::Running { urls, .. } => lane + self.used % (urls.len() - lane).div_ceil(lanes) * lanes,
            Source::Started { .. } => lane + self.used * lanes,
        };
        self.used += 1;
        let failed = |error: std::io::Error| {
            TargetError::Unreachable(format!("cannot run the target's command: {error}"))
        };
        let wait = self.options.wait.or(self.suite.config.target.wait);
        match &self.source {
            Source::Started { command, folder } => {
                let Handover { port, data, sinks } = match handover {
                    Some(handover) => handover,
                    None => Handover::new(None, Sinks::start(self.suite, &self.options, number, true)?)
                        .map_err(failed)?,
                };
                // The sinks come first, or a fixed one might take the port that is found free.
                let port = port.map_or_else(free_port, Ok).map_err(failed)?.to_string();
                let addresses: Vec<_> = sinks.environment().chain(clock.clone()).collect();
                let job = (lane + 1).to_string();
                let mut environment = vec![
                    ("PORT", port.as_ref()),
                    ("DATA_DIR", data.path().as_os_str()),
                    ("YARDSTICK_JOB", job.as_ref()),
                ];
                environment.extend(addresses.iter().map(|(name, value)| (*name, value.as_os_str())));
                let process =
                    Process::start(command, folder, &environment, self.log("start", number).map_err(failed)?)
                        .map_err(failed)?;
                let mut instance = self.instance(
                    base_url(&format!("http://127.0.0.1:{port}"))?,
                    Some(data.path().to_owned()),
                    number,
                )?;
                (instance.sinks, instance.moved_clock) = (sinks, clock);
                instance.started = Some((process, data));
                instance.await_ready(self.suite, wait.unwrap_or(START_WAIT)).await?;
                Ok(instance)
            }
            Source::Running { urls, reset } => {
                let mut instance =
                    self.instance(urls[number].clone(), self.options.data_dir.clone(), number)?;
                let reset = if handover.is_some() { &None } else { reset };
                instance.sinks = match handover {
                    Some(handover) => handover.sinks,
                    None => Sinks::start(self.suite, &self.options, number, reset.is_some())?,
                };
                instance.moved_clock = clock;
                if let Some((command, folder)) = reset {
                    let told = instance.environment();
                    let environment: Vec<_> = told
                        .iter()
                        .filter(|(name, _)| name.starts_with("YARDSTICK_"))
                        .map(|(name, value)| (*name, value.as_os_str()))
                        .collect();
                    let process = Process::start(
                        command,
                        folder,
                        &environment,
                        self.log("reset", number).map_err(failed)?,
                    );
                    instance.await_command("the reset command", process.map_err(failed)?).await?;
                }
                instance
                    .await_ready(
                        self.suite,
                        wait.unwrap_or(if reset.is_some() { START_WAIT } else { Duration::ZERO }),
                    )
                    .await?;
                Ok(instance)
            }
        }
    }

    /// Where a command's output goes. Two runs at once have two logs; those of earlier days are removed.
    pub(crate) fn log(&self, what: &str, number: usize) -> std::io::Result<PathBuf> {
        let folder = self.suite.output_dir("logs").unwrap_or_else(|_| std::env::temp_dir());
        let is_suites_folder = folder.starts_with(&self.suite.root);
        for old in std::fs::read_dir(&folder)?.flatten() {
            let written = old.metadata().and_then(|metadata| metadata.modified());
            if is_suites_folder
                && written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 86_400))
            {
                let _ = std::fs::remove_file(old.path());
            }
        }
        Ok(folder.join(format!("{what}-{}-{}.log", std::process::id(), number + 1)))
    }

    fn instance(
        &self,
        base_url: Url,
        data_dir: Option<PathBuf>,
        number: usize,
    ) -> Result<Instance, TargetError> {
        let settings = &self.suite.config.target;
        let read = |file: &PathBuf| {
            std::fs::read(self.suite.root.join(file)).map_err(|error| {
                TargetError::Usage(format!("cannot read `ca_file` {}: {error}", file.display()))
            })
        };
        let authorities = settings.ca_file.as_ref().map(read).transpose()?;
        let client = Client::new(ClientSettings {
            base_url: base_url.clone(),
            authorities: authorities.clone(),
            max_body: settings.max_body,
        })
        .map_err(|error| TargetError::Usage(error.to_string()))?;
        let store = |name: &String| (name.clone(), self.store_url(name, data_dir.as_deref(), number));
        let stores: BTreeMap<_, _> = self.suite.config.stores.keys().map(store).collect();
        let origin = Origin::new(
            base_url.scheme(),
            base_url.host_str().unwrap_or(""),
            base_url.port(),
            base_url.path(),
        );
        let mut secrets = Secrets::of(self.suite, stores.values().flatten());
        secrets.add_programs(self.programs.values().map(|(program, _)| program));
        let commands = self.options.commands.iter().map(|(_, line)| line);
        for line in commands.chain(&self.options.start).chain(&self.options.reset) {
            secrets.add_found_in("", line);
        }
        let mut instance = Instance {
            base_url,
            origin,
            stores,
            data_dir,
            client,
            grpc: Err(String::new()),
            job: self.lane.0 + 1,
            clock: Clock::default(),
            moved_clock: Vec::new(),
            secrets,
            timeouts: 0,
            csrf_fields: Default::default(),
            started: None,
            sinks: Sinks::default(),
            commands: Commands::new(self.programs.clone()),
        };
        instance.grpc = self.grpc_client(&instance, authorities);
        Ok(instance)
    }

    fn grpc_client(
        &self,
        instance: &Instance,
        authorities: Option<Vec<u8>>,
    ) -> Result<Arc<grpc::Client>, String> {
        let given = &self.wiring.grpc;
        let url = match &given.url {
            Some(url) => {
                instance.setting(url).and_then(|url| base_url(&url).map_err(|error| error.to_string()))
            }
            None => Ok(instance.base_url.clone()),
        };
        let url = url.map_err(|problem| format!("`url` under `[grpc]` gives no address: {problem}"))?;
        let from_root = |paths: &[PathBuf]| paths.iter().map(|path| self.suite.root.join(path)).collect();
        let mut settings = grpc::Settings::new(url, self.suite.config.target.max_body);
        (settings.authorities, settings.protos, settings.includes) =
            (authorities, from_root(&given.protos), from_root(&given.includes));
        Ok(grpc::Client::new(settings).into())
    }

    fn store_url(&self, name: &str, data_dir: Option<&Path>, number: usize) -> Result<StoreUrl, String> {
        let given: Vec<_> =
            self.options.stores.iter().filter(|(known, _)| known == name).map(|(_, url)| url).collect();
        let (instances, number) = match &self.source {
            Source::Running { urls, .. } => (urls.len(), number),
            Source::Started { .. } if given.len() >= self.lane.1 => (self.lane.1, self.lane.0),
            Source::Started { .. } => (1, 0),
        };
        let configured = &self.suite.config.stores[name].url;
        let (url, folder) = match given.get(if instances == 1 {
            given.len().saturating_sub(1)
        } else {
            number
        }) {
            Some(url) => {
                (Text::from_source(url, &configured.at).map_err(|error| error.message)?, Path::new("."))
            }
            None if number == 0 || instances == 1 => (configured.clone(), self.suite.root.as_path()),
            None => {
                return Err(format!(
                    "the store `{name}` has no URL for base URL {}; give `--store {name}=URL` once for each",
                    number + 1
                ));
            }
        };
        let url = setting(&url, data_dir).map_err(|problem| {
            format!("the store `{name}` has no URL: {problem}; or give `--store {name}=URL`")
        })?;
        StoreUrl::parse(&url, folder).map_err(|error| error.to_string())
    }
}
