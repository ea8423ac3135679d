//! Running the real binary, and reading what it said.

use std::fmt;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_yardstick");

/// The binary, with no target, proxy or colours from the caller's environment.
pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.env_remove("YARDSTICK_BASE_URL").env_remove("CLICOLOR_FORCE").args(arguments);
    command
}

/// Runs the binary in an empty folder.
pub fn yardstick(arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    Run::of(command(arguments).current_dir(folder.path()))
}

/// Waits until `condition` holds, and fails if it never does.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(90), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether the process exists and is not merely waiting to be reaped.
pub fn is_running(pid: u32) -> bool {
    match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.rsplit(") ").next().unwrap().starts_with('Z'),
        Err(_) => rustix::process::test_kill_process(Pid::from_raw(pid as i32).unwrap()).is_ok(),
    }
}

/// A run that has begun. Dropping it interrupts it.
pub struct Running {
    child: Child,
    output: TempDir,
}

impl Running {
    /// A `replay` also writes its JSON report, unless it was given a `--report`.
    pub fn start(command: &mut Command) -> Running {
        let output = tempfile::tempdir().unwrap();
        if command.get_args().next().is_some_and(|first| first == "replay")
            && !command.get_args().any(|argument| argument == "--report")
        {
            command.arg(format!("--report=json={}", output.path().join("report").display()));
        }
        let file = |name| std::fs::File::create(output.path().join(name)).unwrap();
        let child = command.stdin(Stdio::null()).stdout(file("out")).stderr(file("err")).spawn().unwrap();
        Running { child, output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// As Ctrl-C does.
    pub fn interrupt(&self) {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    pub fn finish(mut self) -> Run {
        let code = self.child.wait().unwrap().code().unwrap_or(-1);
        let read = |name| {
            String::from_utf8_lossy(&std::fs::read(self.output.path().join(name)).unwrap_or_default())
                .into_owned()
        };
        let report = serde_json::from_str(&read("report")).unwrap_or_default();
        let run = Run { code, stdout: read("out"), stderr: read("err"), report };
        assert!(!run.stderr.contains("panicked at"), "{run}");
        run
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.interrupt();
            let _ = self.child.wait();
        }
    }
}

/// A finished run. A test is named by its id, or by its name alone.
#[derive(Clone, Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The JSON report of a replay, or `null`.
    pub report: Value,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        Running::start(command).finish()
    }

    /// Standard output, then standard error.
    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert!(self.code == code, "expected exit {code}, got {self}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(self.output().contains(text), "expected {text:?}, got {self}");
        self
    }

    /// Neither on the terminal nor in the report.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Run {
        let all = format!("{}{}", self.output(), self.report);
        assert!(!all.contains(text), "did not expect {text:?}, got {self}\n{:#}", self.report);
        self
    }

    fn tests(&self) -> impl Iterator<Item = &Value> {
        self.report["tests"].as_array().into_iter().flatten()
    }

    /// The ids of the report's tests, in order.
    pub fn ids(&self) -> Vec<&str> {
        self.tests().map(|test| test["id"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn test(&self, name: &str) -> &Value {
        let is_it = |id: &str| id == name || id.split_once(": ").is_some_and(|(_, own)| own == name);
        match self.ids().into_iter().position(is_it) {
            Some(index) => &self.report["tests"][index],
            None => panic!("the report has no test {name:?}: {self}"),
        }
    }

    #[track_caller]
    pub fn verdict(&self, name: &str) -> &str {
        self.test(name)["verdict"].as_str().unwrap()
    }

    /// The path, the expected and the actual value of each of the test's differences.
    #[track_caller]
    pub fn differences(&self, name: &str) -> Vec<(&str, &str, &str)> {
        let all = self.test(name)["differences"].as_array().unwrap().iter();
        all.map(|found| ["path", "expected", "actual"].map(|key| found[key].as_str().unwrap()).into())
            .collect()
    }

    #[track_caller]
    pub fn paths(&self, name: &str) -> Vec<&str> {
        self.differences(name).into_iter().map(|(path, ..)| path).collect()
    }

    /// Asserts that the test differs at `path`, and that what it got there holds `text`.
    #[track_caller]
    pub fn got(&self, name: &str, path: &str, text: &str) {
        let found = self.differences(name).iter().any(|(at, _, actual)| *at == path && actual.contains(text));
        assert!(found, "expected {text:?} at {path} in {name:?}, got {:#?}", self.differences(name));
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "exit {}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

/// Notes that a test is skipped for want of something, which CI must never do.
pub fn skip(why: &str) {
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{why}");
    // Written directly, because the harness hides what a passing test prints.
    let _ = writeln!(std::io::stderr(), "skipped: {why}");
}
