//! The console boundary: it runs the target's commands.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;
use yardstick_probes::{ProbeError, console_text};
use yardstick_suite::{Actor, Invocation, Location, Program, Step, Suite, suggestion};

use crate::binding::Reply;
use crate::context::Context;
use crate::target::setting;
use crate::{Failure, Process, TargetError, TargetOptions};

/// For each command's name, its program and the folder that it runs in.
pub(crate) type Programs = BTreeMap<String, (Program, PathBuf)>;

/// The commands of one instance.
#[derive(Debug)]
pub(crate) struct Commands {
    programs: Programs,
    /// The commands that have ended and left something running, which ends with the instance.
    left_running: Vec<Process>,
}

impl Commands {
    pub fn new(programs: Programs) -> Self {
        Commands { programs, left_running: Vec::new() }
    }

    /// The same commands for another runner on the instance.
    pub fn for_another_runner(&self) -> Self {
        Commands::new(self.programs.clone())
    }

    /// Ends whatever the commands left running.
    pub fn stop_all(&mut self) {
        self.left_running.clear();
    }
}

/// What each name runs on the target that `options` choose.
pub(crate) fn programs(suite: &Suite, options: &TargetOptions) -> Result<Programs, TargetError> {
    let target = &suite.config.target;
    let is_listed = |url: &String| {
        let same = |own: String| own.trim_end_matches('/') == url.trim_end_matches('/');
        target.base_urls.iter().any(|own| setting(own, None).is_ok_and(same))
    };
    // A rewrite must not pass on the strength of the legacy app's console.
    let is_own = (target.start.is_none() && target.base_urls.is_empty())
        || ((options.start.is_none() || options.start == target.start)
            && options.base_urls.iter().all(is_listed));
    let own = if is_own { Some(&target.commands) } else { None };
    let configured = suite.config.commands.iter().chain(own.into_iter().flatten());
    let mut programs: Programs =
        configured.map(|(name, program)| (name.clone(), (program.clone(), suite.root.clone()))).collect();
    for (name, line) in &options.commands {
        let used = suite.every_step().filter_map(Step::command).map(|invocation| invocation.name.as_str());
        let known: std::collections::BTreeSet<_> = used
            .chain(suite.config.commands.keys().chain(target.commands.keys()).map(String::as_str))
            .collect();
        if !known.contains(name.as_str()) {
            return Err(TargetError::Usage(format!(
                "the suite has no command `{name}`; {}",
                suggestion(name, known)
            )));
        }
        let program = Program::from_line(line, &Location::file("--command")).map_err(|error| {
            let help = error.help.map(|help| format!("\n  help: {help}")).unwrap_or_default();
            TargetError::Usage(format!("`--command {name}`: {}{help}", error.message))
        })?;
        programs.insert(name.clone(), (program, PathBuf::from(".")));
    }
    Ok(programs)
}

/// Runs the command of `step`, and observes its exit code and its output.
pub(crate) async fn run(
    context: &mut Context<'_>,
    step: &Step,
    invocation: &Invocation,
    actor: &Actor,
) -> Result<Reply, Failure> {
    let (name, target) = (&invocation.name, &context.suite.config.target);
    let cannot =
        |error: io::Error| Failure::Unavailable(format!("the command `{name}` cannot be run: {error}"));
    let mut command = command(context, invocation, actor)?;
    let stdin = invocation.stdin.as_ref().map(|text| context.values(actor).text(text)).transpose()?;
    // Unlike a pipe, a file does not keep a step waiting for what the command leaves running.
    let folder = tempfile::tempdir().map_err(cannot)?;
    let [input, output, errors] = ["in", "out", "err"].map(|name| folder.path().join(name));
    let mut start = || {
        std::fs::write(&input, stdin.as_deref().unwrap_or(""))?;
        command.stdin(File::open(&input)?).stdout(File::create(&output)?).stderr(File::create(&errors)?);
        Process::spawn(&mut command, errors.clone())
    };
    let mut process = start().map_err(|error| {
        cannot(io::Error::other(format!("{}: {error}", command.get_program().to_string_lossy())))
    })?;
    let (began, limit) = (Instant::now(), step.timeout.unwrap_or(target.timeout));
    let size = |file: &Path| std::fs::metadata(file).map_or(0, |metadata| metadata.len());
    let status = loop {
        match process.exit_status() {
            _ if size(&output) + size(&errors) > target.max_body as u64 => {
                return Err(Failure::target("the command's output", ProbeError::TooLarge(target.max_body)));
            }
            Some(status) => break status,
            None if began.elapsed() > limit => {
                let actual = format!("one that ran for more than the limit of {limit:?} (`timeout`)");
                return Err(Failure::target("a command that ends", actual));
            }
            None => tokio::time::sleep(Duration::from_millis(5)).await,
        }
    };
    if process.is_alive() {
        context.instance.commands.left_running.push(process);
    }
    let (output, errors) = (std::fs::read(output).map_err(cannot)?, std::fs::read(errors).map_err(cannot)?);
    let read =
        |bytes| context.reader.output(bytes).map_err(|error| Failure::target("the command's output", error));
    let status = status.code().map_or_else(|| status.to_string().into(), serde_json::Value::from);
    tracing::debug!("status {status} from the command {name}");
    let observation = json!({"status": status, "body": {"stdout": read(&output)?, "stderr": read(&errors)?}});
    let text = [&output, &errors].into_iter().filter_map(|bytes| console_text(bytes)).collect();
    Ok(Reply { texts: Some(vec![text]), ..Reply::of(observation) })
}

/// The program, arguments, folder and environment that `invocation` stands for.
fn command(context: &Context, invocation: &Invocation, actor: &Actor) -> Result<Command, Failure> {
    let (name, instance) = (&invocation.name, &context.instance);
    let Some((program, folder)) = instance.commands.programs.get(name) else {
        let elsewhere = if context.suite.config.target.commands.contains_key(name) {
            "the one under `[target.commands]` is for the suite's own target"
        } else {
            "or name it under `[target.commands]` in yardstick.toml"
        };
        return Err(Failure::Unavailable(format!(
            "this target does not say what the command `{name}` runs; give `--command '{name}=PROGRAM'`; {elsewhere}"
        )));
    };
    let filled = program.words.iter().map(|word| setting(word, instance.data_dir.as_deref()));
    let words: Vec<_> = filled
        .collect::<Result<_, _>>()
        .map_err(|problem| Failure::Unavailable(format!("the command `{name}` cannot be run: {problem}")))?;
    let mut command = match std::path::absolute(folder.join(&words[0])) {
        Ok(path) if words[0].contains('/') => Command::new(path),
        _ => Command::new(&words[0]),
    };
    command.args(&words[1..]).current_dir(folder).envs(instance.environment());
    for arg in &invocation.args {
        command.arg(context.values(actor).text(arg)?);
    }
    Ok(command)
}
