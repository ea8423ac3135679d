//! Running apps, and the tools that old suites and exported projects need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;
use yardstick_runtime::Process;

use crate::support::{BINARY, Suite, Value, closed_port, eventually, skip, yardstick};

const NODE_MODULES: &str = "/var/tmp/yardstick-export-tools/node_modules";
pub const PYTHON: &str = "/var/tmp/yardstick-selenium/bin/python";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// One of two turns at the browsers, or `None` if a tool is missing. More at once would starve each other.
pub fn turn(lane: usize) -> Option<MutexGuard<'static, ()>> {
    static LANES: [Mutex<()>; 2] = [Mutex::new(()), Mutex::new(())];
    let turn = LANES[lane].lock().unwrap_or_else(PoisonError::into_inner);
    let has_driver = Command::new("chromedriver").arg("--version").output().is_ok();
    if !has_driver || [NODE_MODULES, PYTHON].iter().any(|path| !Path::new(path).exists()) {
        skip("chromedriver, Selenium or Playwright Test is missing; .ci/setup installs them");
        return None;
    }
    yardstick(&["doctor"]).exits(0);
    Some(turn)
}

pub fn demo_command(edition: &str) -> String {
    format!("'{BINARY}' demo-app {edition}")
}

/// The demo's identities and seed, with no tests.
pub fn demo_suite() -> Suite {
    let demo = Suite::copy_of(&repository("demo/suite"));
    let config =
        format!("{}\n[target]\nstart = \"{}\"\n", demo.read("yardstick.toml"), demo_command("legacy"));
    Suite::new(&[("yardstick.toml", &config), ("seed.yaml", &demo.read("seed.yaml"))])
}

/// A fresh instance of an app, which ends when dropped.
pub struct Instance {
    pub url: String,
    _process: Process,
    data: TempDir,
}

impl Instance {
    pub fn start(command: &str) -> Instance {
        let (data, port) = (tempfile::tempdir().unwrap(), closed_port().1.local_addr().unwrap().port());
        let log = tempfile::NamedTempFile::new().unwrap().path().to_owned();
        let environment =
            [("PORT", port.to_string().into()), ("DATA_DIR", data.path().as_os_str().to_owned())];
        let environment =
            environment.each_ref().map(|(name, value): &(_, std::ffi::OsString)| (*name, value.as_os_str()));
        let process = Process::start(command, data.path(), &environment, log.clone()).unwrap();
        std::fs::remove_file(log).unwrap();
        eventually("the app listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        Instance { url: format!("http://127.0.0.1:{port}"), _process: process, data }
    }

    pub fn data(&self) -> &Path {
        self.data.path()
    }
}

/// A tool of the project that `suite` exported to its folder `exported`.
fn tool(suite: &Suite, name: &str) -> Command {
    let modules = suite.path("exported/node_modules");
    if !modules.exists() {
        std::os::unix::fs::symlink(NODE_MODULES, &modules).unwrap();
    }
    let mut command = Command::new(modules.join(".bin").join(name));
    command.current_dir(suite.path("exported"));
    command
}

/// Asserts that the exported project passes its type checker and its linter.
pub fn lint(suite: &Suite) {
    for (name, arguments) in [("tsc", &[][..]), ("eslint", &["--max-warnings=0", "."])] {
        let output = tool(suite, name).args(arguments).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{name}: {said}");
    }
}

/// How each exported test ended.
#[derive(Debug, Default)]
pub struct Outcomes {
    pub passed: Vec<String>,
    pub skipped: Vec<String>,
    /// Each with its error.
    pub failed: Vec<(String, String)>,
}

/// Runs the exported project against the app at `url`.
pub fn playwright(suite: &Suite, url: &str, environment: &[(&str, &Path)]) -> Outcomes {
    let mut command = tool(suite, "playwright");
    command
        .args(["test", "--reporter=json"])
        .env("YARDSTICK_BASE_URL", url)
        .envs(environment.iter().copied());
    let output = command.output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["errors"], Value::Array(vec![]));
    let mut outcomes = Outcomes::default();
    for spec in report["suites"].as_array().unwrap().iter().flat_map(|file| file["specs"].as_array().unwrap())
    {
        let (title, result) = (spec["title"].as_str().unwrap().to_owned(), &spec["tests"][0]["results"][0]);
        match result["status"].as_str().unwrap() {
            "passed" => outcomes.passed.push(title),
            "skipped" => outcomes.skipped.push(title),
            _ => outcomes
                .failed
                .push((title, result["error"]["message"].as_str().unwrap_or_default().to_owned())),
        }
    }
    outcomes
}
