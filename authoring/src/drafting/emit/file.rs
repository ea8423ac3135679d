//! Putting a draft into a suite.
//!
//! A draft's first line holds a digest of the rest. While that fits, nobody has edited the file.

use std::io;
use std::path::{Path, PathBuf};

use yardstick_golden::digest;
use yardstick_suite::{OUTPUT_DIR, read_text};

/// A file could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct WriteError {
    /// The file.
    pub path: PathBuf,
    /// What the system reported.
    pub source: io::Error,
}

/// What writing a draft did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// There was no such file before.
    Created,
    /// The file was left as it is.
    Unchanged,
    /// It took the place of an earlier draft that nobody had edited.
    Replaced,
    /// A person wrote or edited the file, so the draft was written elsewhere.
    Kept {
        /// Where the draft is, from the suite's folder.
        draft: String,
    },
}

/// A file that a draft was meant for, and what happened to it.
#[derive(Clone, Debug)]
pub struct Written {
    /// The path from the suite's folder.
    pub path: String,
    /// What happened to the file.
    pub outcome: Outcome,
}

fn stamp(body: &str) -> String {
    format!("# Drafted by yardstick ({}). Once edited, it is never overwritten.", &digest(body)[..12])
}

/// Whether `text` is a draft just as it was written.
pub(crate) fn is_unedited(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, rest)| first == stamp(rest))
}

/// Writes a file whole or not at all.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), WriteError> {
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        let partial = path.with_extension("partial");
        std::fs::write(&partial, content)?;
        std::fs::rename(&partial, path)
    };
    write().map_err(|source| WriteError { path: path.to_owned(), source })
}

/// Writes `body`, in a format with `#` comments, to `path` under `root`, unless a person wrote or edited
/// what is there. A checkout's change of line endings is no edit.
pub fn write_draft(root: &Path, path: &str, body: &str) -> Result<Written, WriteError> {
    let (file, text) = (root.join(path), format!("{}\n{body}", stamp(body)));
    let outcome = match read_text(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Outcome::Created,
        Err(source) => return Err(WriteError { path: file, source }),
        Ok(old) if old == text => Outcome::Unchanged,
        Ok(old) if is_unedited(&old) => Outcome::Replaced,
        Ok(_) => Outcome::Kept { draft: format!("{OUTPUT_DIR}/drafts/{path}") },
    };
    match &outcome {
        Outcome::Created | Outcome::Replaced => replace(&file, text.as_bytes())?,
        Outcome::Unchanged => {}
        Outcome::Kept { draft } => {
            write_new(root, &format!("{OUTPUT_DIR}/.gitignore"), b"*\n")?;
            replace(&root.join(draft), text.as_bytes())?;
        }
    }
    Ok(Written { path: path.to_owned(), outcome })
}

/// Writes a file that cannot hold a comment, unless there is one at `path`.
pub fn write_new(root: &Path, path: &str, content: &[u8]) -> Result<Written, WriteError> {
    let outcome = if root.join(path).exists() { Outcome::Unchanged } else { Outcome::Created };
    if outcome == Outcome::Created {
        replace(&root.join(path), content)?;
    }
    Ok(Written { path: path.to_owned(), outcome })
}

/// Adds `text` to the end of the file at `path`, which is its owner's.
pub(crate) fn append(root: &Path, path: &str, text: &str) -> Result<Written, WriteError> {
    let file = root.join(path);
    let old = read_text(&file).map_err(|source| WriteError { path: file.clone(), source })?;
    replace(&file, format!("{}\n{text}", old.trim_end()).as_bytes())?;
    Ok(Written { path: path.to_owned(), outcome: Outcome::Replaced })
}

/// The first of `stem`, `stem-2` and so on that names no YAML file in `folder`.
pub fn unused_name(folder: &Path, stem: &str) -> String {
    first_free(stem, "-", |name| !folder.join(format!("{name}.yaml")).exists())
}

/// The first of `stem`, then `stem` with `separator` and 2, 3 and so on, that `is_free`.
pub(crate) fn first_free(stem: &str, separator: &str, is_free: impl FnMut(&String) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}{separator}{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
