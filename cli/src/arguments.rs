//! The groups of flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use yardstick_reports::shell_quoted;
use yardstick_runtime::{Secrets, TargetOptions};
use yardstick_suite::{Actor, CONFIG_FILE, Suite, parse_duration, suggestion};

use crate::pasting::Flags;
use crate::problem::Problem;

#[derive(Clone, Debug, Default, Args)]
pub struct SuiteFlag {
    /// The suite's folder [default: the nearest one with a yardstick.toml]
    #[arg(long, value_name = "DIR")]
    pub suite: Option<PathBuf>,
}

impl SuiteFlag {
    pub fn root(&self) -> Result<PathBuf, Problem> {
        let here = std::env::current_dir()
            .map_err(|error| Problem::usage(format!("cannot find the current folder: {error}")))?;
        match &self.suite {
            Some(folder) if folder.join(CONFIG_FILE).is_file() => Ok(here.join(folder)),
            Some(file) if file.ends_with(CONFIG_FILE) && file.is_file() => Ok(here.join(file).with_file_name("")),
            Some(folder) => Err(Problem::usage(format!("{} has no {CONFIG_FILE}\n  help: `yardstick init {0}` starts a suite there", folder.display()))),
            None => Suite::find(&here).map(PathBuf::from).ok_or_else(|| {
                Problem::usage(format!("there is no {CONFIG_FILE} here or above\n  help: give `--suite DIR`, or start a suite with `yardstick init`"))
            }),
        }
    }

    pub fn load(&self) -> Result<Suite, Problem> {
        let suite = Suite::load(&self.root()?)?;
        crate::output::hide_secrets_of(&suite);
        Ok(suite)
    }

    /// The flag as it was given, with a space before it.
    pub fn spelled(&self) -> String {
        self.suite
            .iter()
            .map(|folder| format!(" --suite {}", shell_quoted(&folder.to_string_lossy())))
            .collect()
    }
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Target (or `[target]` in yardstick.toml)")]
pub struct TargetFlags {
    /// A running, fresh instance; repeat it for several [env: YARDSTICK_BASE_URL]
    #[arg(long, value_name = "URL")]
    pub base_url: Vec<String>,
    /// A shell command that makes the running instance fresh again
    #[arg(long, value_name = "CMD", conflicts_with = "start")]
    pub reset: Option<String>,
    /// A shell command that starts a fresh instance on $PORT, with its data in $DATA_DIR
    #[arg(long, value_name = "CMD", conflicts_with = "base_url")]
    pub start: Option<String>,
    /// How long to wait for an instance to answer, such as 30s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub wait: Option<Duration>,
    /// Another URL for one of the suite's stores; with several base URLs, once for each
    #[arg(long, value_name = "NAME=URL")]
    pub store: Vec<String>,
    /// What one of the suite's commands runs on this target; no shell reads it
    #[arg(long, value_name = "NAME=PROGRAM")]
    pub command: Vec<String>,
    /// A fixed port for the sink that takes the app's mail; with several instances, once for each
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    pub smtp_port: Vec<u16>,
    /// The same for the sink that takes its HTTP requests
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..))]
    pub sink_port: Vec<u16>,
    /// What ${data_dir} is for a running instance
    #[arg(long, value_name = "DIR", conflicts_with = "start")]
    pub data_dir: Option<PathBuf>,
}

impl TargetFlags {
    pub fn options(&self) -> Result<TargetOptions, Problem> {
        let from_environment = std::env::var("YARDSTICK_BASE_URL")
            .ok()
            .filter(|url| !url.is_empty() && self.base_url.is_empty() && self.start.is_none());
        // The argument is not repeated in the error, since it may hold a password.
        let store = |store: &String| {
            let (name, url) =
                store.split_once('=').filter(|(name, _)| !name.contains(':')).ok_or_else(|| {
                    Problem::usage("`--store` takes NAME=URL, as in `--store main=sqlite:app.db`")
                })?;
            Ok((name.to_owned(), url.to_owned()))
        };
        let command = |command: &String| {
            let (name, program) = command.split_once('=').ok_or_else(|| {
                Problem::usage(
                    "`--command` takes NAME=PROGRAM, as in `--command 'add-user=bin/console user:add'`",
                )
            })?;
            Ok((name.to_owned(), program.to_owned()))
        };
        Ok(TargetOptions {
            commands: self.command.iter().map(command).collect::<Result<_, Problem>>()?,
            sink_ports: [self.smtp_port.clone(), self.sink_port.clone()],
            base_urls: self.base_url.iter().cloned().chain(from_environment).collect(),
            start: self.start.clone(),
            reset: self.reset.clone(),
            wait: self.wait,
            data_dir: self
                .data_dir
                .as_deref()
                .map(std::path::absolute)
                .transpose()
                .map_err(|error| Problem::usage(format!("`--data-dir`: {error}")))?,
            stores: self.store.iter().map(store).collect::<Result<_, Problem>>()?,
        })
    }

    /// The flags for another run of this program.
    pub fn arguments(&self) -> Vec<String> {
        fn flag<T: ToString>(name: &str, values: impl IntoIterator<Item = T>) -> Vec<String> {
            values.into_iter().map(|value| format!("--{name}={}", value.to_string())).collect()
        }
        let flags = [
            flag("base-url", &self.base_url),
            flag("reset", &self.reset),
            flag("start", &self.start),
            flag("wait", self.wait.map(|wait| format!("{}ms", wait.as_millis()))),
            flag("data-dir", self.data_dir.iter().map(|folder| folder.display())),
            flag("store", &self.store),
            flag("command", &self.command),
            flag("smtp-port", &self.smtp_port),
            flag("sink-port", &self.sink_port),
        ];
        flags.concat()
    }

    /// The flags as they were given, but with no secret in them.
    pub fn spelled(&self, suite: &Suite) -> Flags {
        let data_dir = self.data_dir.as_ref().map(|folder| folder.display().to_string());
        let secrets = Secrets::of(suite, std::iter::empty());
        let flags = [
            ("base-url", self.base_url.first()),
            ("reset", self.reset.as_ref()),
            ("start", self.start.as_ref()),
            ("data-dir", data_dir.as_ref()),
        ];
        let flags = flags
            .into_iter()
            .filter_map(|(flag, value)| Some((flag, value?.clone())))
            .chain(self.store.iter().map(|store| ("store", store.clone())))
            .chain(self.command.iter().map(|command| ("command", command.clone())))
            .chain(self.smtp_port.first().map(|port| ("smtp-port", port.to_string())))
            .chain(self.sink_port.first().map(|port| ("sink-port", port.to_string())));
        let mut spelled = Flags::default();
        flags.for_each(|(flag, value)| spelled.push(flag, &value, &secrets));
        spelled
    }
}

/// The identity that `--as` names.
pub fn identity<'s>(suite: &'s Suite, name: &str) -> Result<&'s Actor, Problem> {
    let known = &suite.config.identities;
    known.get(name).ok_or_else(|| {
        Problem::usage(format!(
            "{CONFIG_FILE} has no identity `{name}`; {}",
            suggestion(name, known.keys().map(String::as_str))
        ))
    })
}
