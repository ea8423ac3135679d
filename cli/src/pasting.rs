//! Arguments for a command line that is shown, and that must run as it is shown.

use std::path::PathBuf;

use yardstick_reports::shell_quoted;
use yardstick_runtime::Secrets;

/// The most arguments that are kept. After that the first file is used again.
const MOST_KEPT: usize = 1000;

/// Flags for a shell, with no secret in them.
#[derive(Debug, Default)]
pub struct Flags {
    /// Each flag, with a space before it.
    pub text: String,
    /// The files that were written for it.
    written: Vec<PathBuf>,
}

impl Flags {
    /// Adds a flag. The shell takes each secret in its `argument` from the variable that holds it. If none does, it
    /// takes the whole argument from a file in a folder of this user alone.
    pub fn push(&mut self, flag: &str, argument: &str, secrets: &Secrets) {
        let found = secrets.find("", argument);
        let value = argument.find('=').map_or(0, |mark| mark + 1)..argument.len();
        let word = match found.is_empty() {
            true => shell_quoted(argument),
            false => with_variables(argument, found)
                .or_else(|| with_variables(argument, [value]))
                .or_else(|| {
                    Some(format!("\"$(cat {})\"", shell_quoted(&self.keep(argument)?.to_string_lossy())))
                })
                .unwrap_or_else(|| shell_quoted(&secrets.hide(argument))),
        };
        self.text += &format!(" --{flag} {word}");
    }

    /// The file that holds `argument`, which is written unless it is there.
    fn keep(&mut self, argument: &str) -> Option<PathBuf> {
        let folder = private_folder()?;
        let files = || (1..=MOST_KEPT).map(|number| folder.join(number.to_string()));
        if let Some(file) =
            files().find(|file| std::fs::read(file).is_ok_and(|kept| kept == argument.as_bytes()))
        {
            return Some(file);
        }
        let file =
            files().find(|file| std::fs::File::create_new(file).is_ok()).unwrap_or_else(|| folder.join("1"));
        std::fs::write(&file, argument).ok()?;
        self.written.push(file.clone());
        Some(file)
    }

    /// Removes the files that were written for it, since it was never shown.
    pub fn discard(self) {
        self.written.iter().for_each(|file| drop(std::fs::remove_file(file)));
    }
}

/// A temporary folder that only this user can enter. It is outside the suite, whose output CI may upload.
#[cfg(unix)]
fn private_folder() -> Option<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    let user = rustix::process::getuid().as_raw();
    let folder = std::env::temp_dir().join(format!("yardstick-arguments-{user}"));
    let _ = std::fs::DirBuilder::new().mode(0o700).create(&folder);
    let about = folder.symlink_metadata().ok()?;
    (about.is_dir() && about.uid() == user && about.mode() & 0o077 == 0).then_some(folder)
}

#[cfg(not(unix))]
fn private_folder() -> Option<PathBuf> {
    None
}

/// `argument` with a variable in the place of each of `secrets`, if the environment has them all.
fn with_variables(
    argument: &str,
    secrets: impl IntoIterator<Item = std::ops::Range<usize>>,
) -> Option<String> {
    let quoted = |text: &str| if text.is_empty() { String::new() } else { shell_quoted(text) };
    let (mut word, mut done) = (String::new(), 0);
    for range in secrets {
        let holders = std::env::vars_os().filter(|(_, value)| *value == argument[range.clone()]);
        let names = holders.filter_map(|(name, _)| name.into_string().ok());
        let name = names.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).min()?;
        word += &format!("{}\"${name}\"", quoted(&argument[done..range.start]));
        done = range.end;
    }
    Some(word + &quoted(&argument[done..]))
}
