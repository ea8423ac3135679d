//! A suite in a temporary folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{App, Run, Running};

/// Removed when dropped.
pub struct Suite {
    folder: TempDir,
    environment: Vec<(String, String)>,
}

/// Every file under `folder`, by its path from `root`.
fn walk(root: &Path, folder: &Path, files: &mut BTreeMap<String, Vec<u8>>) {
    for path in std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.ends_with("node_modules") {
            continue;
        } else if path.is_dir() {
            walk(root, &path, files);
        } else if let Ok(bytes) = std::fs::read(&path) {
            files.insert(path.strip_prefix(root).unwrap().display().to_string(), bytes);
        }
    }
}

impl Suite {
    /// A suite of these paths and contents. It gets a bare `yardstick.toml` unless one is among them.
    pub fn new(files: &[(&str, &str)]) -> Suite {
        let suite = Suite { folder: tempfile::tempdir().unwrap(), environment: vec![] };
        suite.write("yardstick.toml", "format = 1\n");
        files.iter().for_each(|(path, content)| suite.write(path, content));
        suite
    }

    /// A copy of the suite in `folder`, without the output of its runs.
    pub fn copy_of(folder: &Path) -> Suite {
        let (suite, mut files) = (Suite::new(&[]), BTreeMap::new());
        walk(folder, folder, &mut files);
        files.retain(|path, _| !path.starts_with(".yardstick"));
        files.iter().for_each(|(path, content)| suite.write(path, content));
        suite
    }

    /// A copy to change, so that several tests can share one recording.
    pub fn copy(&self) -> Suite {
        Suite { environment: self.environment.clone(), ..Suite::copy_of(self.root()) }
    }

    /// Sets a variable for every later run.
    pub fn env(mut self, name: &str, value: &str) -> Suite {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file under `folder` as text, by its path in the suite.
    pub fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        walk(self.root(), &self.path(folder), &mut files);
        files.into_iter().map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
    }

    /// All goldens as one text.
    pub fn goldens(&self) -> String {
        self.files("golden").into_values().collect()
    }

    /// The same, with no basis in any hole.
    pub fn meanings(&self) -> String {
        let bases = ["bound", "sent", "coloured", "seen to vary", "clock", "rule", "guessed"];
        bases.iter().fold(self.goldens(), |text, basis| text.replace(&format!("; {basis}}}"), "}"))
    }

    /// The binary, in the suite's folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = super::command(arguments);
        command.current_dir(self.root()).envs(self.environment.iter().cloned());
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::start(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.start(arguments).finish()
    }

    pub fn record(&self, app: &App) -> Run {
        self.run(&["record", "--base-url", &app.url])
    }

    /// Records without running any test twice, for a test that counts what was sent.
    pub fn record_each_once(&self, app: &App) -> Run {
        self.run(&["record", "--base-url", &app.url, "--skip-experiment", "repeat"])
    }

    pub fn replay(&self, app: &App) -> Run {
        self.run(&["replay", "--base-url", &app.url])
    }
}
