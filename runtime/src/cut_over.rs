//! The cut-over: the legacy app is seeded, a command hands its data over, and the rewrite takes its place.

use std::ffi::OsString;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;
use yardstick_golden::{OriginPart, Symbol};

use crate::boundaries::sinks::Sinks;
use crate::context::Context;
use crate::process::Process;
use crate::{Instance, Target, TargetError, TargetOptions};

/// Where the seed runs, and how its data gets to the rewrite.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CutOver {
    /// The legacy app.
    pub legacy: TargetOptions,
    /// A shell command that migrates the data from `$LEGACY_DATA_DIR` to `$DATA_DIR`, or hands a database over.
    pub command: String,
}

impl CutOver {
    /// The cut-over from `legacy` by this shell `command`.
    pub fn new(legacy: TargetOptions, command: &str) -> Self {
        CutOver { legacy, command: command.to_owned() }
    }
}

/// What the rewrite's instance takes over from the legacy app's.
#[derive(Debug)]
pub(crate) struct Handover {
    /// The port of a legacy app that was started and has ended, so that links in the data stay right.
    pub port: Option<u16>,
    /// The folder that the command filled.
    pub data: TempDir,
    pub sinks: Sinks,
}

impl Handover {
    /// One with an empty folder.
    pub fn new(port: Option<u16>, sinks: Sinks) -> std::io::Result<Handover> {
        Ok(Handover { port, sinks, data: tempfile::Builder::new().prefix("yardstick-data-").tempdir()? })
    }
}

/// Ends `legacy` if it was started, runs `command`, and gives the instance of `target` that has the data.
async fn hand_over(
    legacy: &mut Instance,
    command: &str,
    target: &mut Target<'_>,
) -> Result<Instance, TargetError> {
    let failed = |error| TargetError::Unreachable(format!("cannot run the cut-over's command: {error}"));
    // The legacy app's folder stays until the command has read it.
    let old_folder = legacy.started.take().map(|(process, folder)| {
        let log = process.log.clone();
        drop(process);
        legacy.secrets.scrub(&log);
        folder
    });
    let port = old_folder.as_ref().and(legacy.base_url.port());
    let handover = Handover::new(port, std::mem::take(&mut legacy.sinks)).map_err(failed)?;
    let new_folder = if target.starts() { Some(handover.data.path()) } else { target.data_dir() };
    let variables: [(&str, Option<OsString>); 3] = [
        ("LEGACY_DATA_DIR", legacy.data_dir.as_ref().map(Into::into)),
        ("LEGACY_URL", old_folder.is_none().then(|| legacy.origin.get(OriginPart::Base).into())),
        ("DATA_DIR", new_folder.map(Into::into)),
    ];
    let environment: Vec<_> =
        variables.iter().filter_map(|(name, value)| Some((*name, value.as_deref()?))).collect();
    legacy.secrets.add_found_in("", command);
    let log = target.log("cut-over", 0).map_err(failed)?;
    let process = Process::start(command, Path::new("."), &environment, log).map_err(failed)?;
    legacy.await_command("the cut-over's command", process).await?;
    target.take_over(handover).await
}

impl Context<'_> {
    /// Goes on with the rewrite in place of the legacy app. What the seed bound stays bound.
    pub(crate) async fn cut_over(
        &mut self,
        command: &str,
        target: &mut Target<'_>,
    ) -> Result<(), TargetError> {
        let rewrite = hand_over(&mut self.instance, command, target).await?;
        let legacy = std::mem::replace(&mut self.instance, rewrite);
        let [old_base, new_base] =
            [&legacy, &self.instance].map(|it| it.origin.get(OriginPart::Base).to_owned());
        for (symbol, mut value) in std::mem::take(&mut self.global) {
            if let Some(path) = value.as_str().and_then(|link| link.strip_prefix(&old_base)) {
                value = format!("{new_base}{path}").into();
            }
            self.hide_if_secret(&symbol, &value);
            self.global.insert(symbol, value);
        }
        let folder = self.instance.data_dir.as_ref().map(|folder| Value::from(folder.display().to_string()));
        self.global.remove(&Symbol::new("data_dir"));
        self.global.extend(folder.map(|folder| (Symbol::new("data_dir"), folder)));
        Ok(())
    }
}
