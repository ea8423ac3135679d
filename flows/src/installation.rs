//! Finding Node and Chromium, and installing the Playwright driver.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use crate::Unavailable;

/// The driver whose protocol the pinned `playwright-rs` speaks.
pub(crate) const DRIVER_VERSION: &str = "1.64.0";
const OLDEST_NODE: u32 = 20;
const INSTALL_PATIENCE: Duration = Duration::from_secs(300);
const CLI: &str = "node_modules/playwright-core/cli.js";
/// Chromium without its window. It opens a context in a fraction of the time, so it is tried first.
const HEADLESS_SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const BROWSERS: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    "microsoft-edge",
];

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The command that installs a package on this system.
fn install_command(debian: &str, homebrew: &str, winget: &str) -> String {
    match env::consts::OS {
        "macos" => format!("brew install {homebrew}"),
        "windows" => format!("winget install {winget}"),
        _ => format!("sudo apt-get install {debian}"),
    }
}

/// A program by its path, or by its name on `PATH`.
fn find_program(program: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return std::path::absolute(program).ok().filter(|path| path.is_file());
    }
    let extensions: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[] };
    env::split_paths(&variable("PATH")?).map(|folder| folder.join(program)).find_map(|path| {
        let extended = extensions.iter().map(|extension| path.with_extension(extension));
        extended.chain([path.clone()]).find(|path| path.is_file())
    })
}

/// `YARDSTICK_BROWSER` comes first, since where a browser lies depends on the machine, not on the suite.
pub(crate) fn chromium(setting: Option<&Path>, headed: bool) -> Result<PathBuf, Unavailable> {
    let install = install_command("chromium", "--cask google-chrome", "Google.Chrome");
    let cure = format!(
        "run `{install}`, or give its path in YARDSTICK_BROWSER or as `executable` under `[browser]`"
    );
    let shells: &[&str] = if headed { &[] } else { &HEADLESS_SHELLS };
    match variable("YARDSTICK_BROWSER").map(PathBuf::from).as_deref().or(setting) {
        Some(given) => find_program(given)
            .ok_or_else(|| Unavailable::new(format!("there is no browser at `{}`", given.display()), cure)),
        None => shells
            .iter()
            .chain(&BROWSERS)
            .find_map(|name| find_program(Path::new(name)))
            .ok_or_else(|| Unavailable::new("flows need Chromium or Chrome, and neither was found", cure)),
    }
}

/// Node's path and its version.
pub(crate) async fn node() -> Result<(PathBuf, String), Unavailable> {
    let install = install_command("nodejs npm", "node", "OpenJS.NodeJS.LTS");
    let cure = format!("install Node.js {OLDEST_NODE} or later, as with `{install}`");
    let path = find_program(Path::new("node"))
        .ok_or_else(|| Unavailable::new("flows need Node.js, and `node` is not on PATH", &cure))?;
    let output = Command::new(&path).arg("--version").stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.map_err(|error| Unavailable::new(format!("`node` does not run: {error}"), &cure))?;
    let version = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    match version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok()) {
        Some(OLDEST_NODE..) => Ok((path, version)),
        _ => Err(Unavailable::new(format!("Node.js `{version}` is too old for Playwright"), cure)),
    }
}

/// The folder for what is installed once for each user.
pub(crate) fn cache() -> Result<PathBuf, Unavailable> {
    let user = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")).map(PathBuf::from);
    let user = user.or_else(|| Some(PathBuf::from(variable("HOME")?).join(".cache")));
    variable("YARDSTICK_CACHE").map(PathBuf::from).or_else(|| Some(user?.join("yardstick"))).ok_or_else(
        || {
            Unavailable::new(
                "there is no home folder for the Playwright driver",
                "set YARDSTICK_CACHE to a folder",
            )
        },
    )
}

/// The driver's entry script, installed under `cache` if it is not there yet.
pub(crate) async fn driver(cache: &Path) -> Result<PathBuf, Unavailable> {
    let home = cache.join(format!("playwright-{DRIVER_VERSION}"));
    if home.join(CLI).is_file() {
        return Ok(home.join(CLI));
    }
    let package = format!("playwright-core@{DRIVER_VERSION}");
    let failed = |why: String| {
        Unavailable::new(
            format!("the Playwright driver could not be installed: {why}"),
            format!(
                "run `npm install --prefix \"{}\" {package}`, or set YARDSTICK_CACHE to another folder",
                home.display()
            ),
        )
    };
    let npm = find_program(Path::new("npm")).ok_or_else(|| failed("`npm` is not on PATH".to_owned()))?;
    // It is built aside and moved into place, so that no run ever sees half of it.
    let staging = std::fs::create_dir_all(&home).and_then(|()| tempfile::tempdir_in(cache));
    let staging = staging.map_err(|error| failed(error.to_string()))?;
    let mut command = Command::new(npm);
    command.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", &package]);
    command.arg("--prefix").arg(staging.path()).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(INSTALL_PATIENCE, command.output())
        .await
        .map_err(|_| failed(format!("npm did not finish in {INSTALL_PATIENCE:?}")))?
        .map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        return Err(failed(
            String::from_utf8_lossy(&output.stderr).lines().take(2).collect::<Vec<_>>().join("; "),
        ));
    }
    match std::fs::rename(staging.path().join("node_modules"), home.join("node_modules")) {
        // If it is there all the same, another run was quicker.
        Err(error) if !home.join(CLI).is_file() => Err(failed(error.to_string())),
        _ => Ok(home.join(CLI)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn two_runs_can_install_the_driver_at_once() {
        if find_program(Path::new("npm")).is_none() && variable("CI").is_none() {
            return eprintln!("skipped: there is no npm");
        }
        let cache = tempfile::tempdir().unwrap();
        let (first, second) = tokio::join!(driver(cache.path()), driver(cache.path()));
        assert!(first.unwrap().is_file() && second.unwrap().is_file());
        assert_eq!(std::fs::read_dir(cache.path()).unwrap().count(), 1, "no staging folder is left");
    }

    #[test]
    fn the_driver_is_the_one_that_the_bindings_expect() {
        assert_eq!(DRIVER_VERSION, playwright_rs::PLAYWRIGHT_VERSION);
    }
}
