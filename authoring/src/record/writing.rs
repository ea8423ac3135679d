//! Putting a recording on disk, all at once or not at all.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use yardstick_runtime::SCHEMA_FILE;
use yardstick_suite::{GOLDEN_DIR, Suite, read_text};

use super::reasons;
use super::recording::Recording;

/// In format 1, an index that is invalid or on a part of a column counted as unique.
const SCHEMA_FORMAT: u64 = 2;
const STAGED_FILE: &str = "staged";

/// One file that a recording would write or remove.
#[derive(Clone, Debug)]
pub struct Change {
    /// From the suite's folder.
    pub file: String,
    /// Its text now; `None` if it is new.
    pub old: Option<String>,
    /// Its text afterwards; `None` if it goes.
    pub new: Option<String>,
}

impl Recording {
    /// The files whose text would change. With `prune`, goldens that belong to no test are removed.
    pub fn changes(&self, suite: &Suite, prune: bool) -> Vec<Change> {
        let old = |file: &str| read_text(&suite.root.join(file)).ok();
        let mut files = super::layouts::files(suite, &self.goldens);
        files.extend(suite.orphans().into_iter().filter(|_| prune).map(|file| (file, None)));
        if !self.stores.is_empty() {
            let recorded: Value =
                old(SCHEMA_FILE).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
            let schema = |name: &String| {
                Some((
                    name.clone(),
                    self.stores
                        .get(name)
                        .map(|store| json!(store.schema))
                        .or_else(|| recorded["stores"].get(name).cloned())?,
                ))
            };
            let stores: BTreeMap<_, _> = suite.config.stores.keys().filter_map(schema).collect();
            files.push((
                SCHEMA_FILE.to_owned(),
                Some(format!("{:#}\n", json!({"format": SCHEMA_FORMAT, "stores": stores}))),
            ));
        }
        files
            .into_iter()
            .map(|(file, new)| Change { old: old(&file), file, new })
            .filter(|change| change.old != change.new)
            .collect()
    }

    /// Makes `changes`. If this is interrupted, the goldens are the old set or the new one, never a mix.
    ///
    /// Links are followed. Hold the [`WriteLock`](super::WriteLock) since before the changes were worked out.
    pub fn write(&self, suite: &Suite, changes: &[Change]) -> io::Result<()> {
        let (folder, output) = (resolve(&suite.root.join(GOLDEN_DIR))?, suite.output_dir("staging")?);
        // A rename cannot leave its file system, and a link may.
        let is_linked = suite.root.join(GOLDEN_DIR).is_symlink();
        let staging = staging_in(if is_linked { folder.parent().unwrap_or(&output) } else { &output })?;
        let staged = staging.path().join(GOLDEN_DIR);

        let (mut goldens, mut others) = (Vec::new(), Vec::new());
        for change in changes {
            let path = resolve(&suite.root.join(&change.file))?;
            match path.strip_prefix(&folder) {
                Ok(inside) => goldens.push((staged.join(inside), &change.new)),
                Err(_) => others.push((path, &change.new)),
            }
        }
        if !goldens.is_empty() {
            link_tree(&folder, &staged)?;
        }
        for (path, text) in &goldens {
            // The staged file is a link to the old one, which must not be written through.
            if path.exists() {
                std::fs::remove_file(path)?;
            }
            text.as_deref().map(|text| write_synced(path, text)).transpose()?;
        }
        // All that takes room on the disk comes before the first change.
        let root = resolve(&suite.root)?;
        let stage = |path: &Path, text: &str| {
            let parent = path.parent().unwrap_or(path);
            std::fs::create_dir_all(parent)?;
            let staging = staging_in(if path.starts_with(&root) { &output } else { parent })?;
            write_synced(&staging.path().join(STAGED_FILE), text).map(|()| staging)
        };
        let ready =
            others.iter().map(|(path, text)| text.as_deref().map(|text| stage(path, text)).transpose());
        let ready: Vec<_> = ready.collect::<io::Result<_>>()?;
        if !goldens.is_empty() {
            swap(&staged, &folder)?;
        }
        for ((path, _), staging) in others.iter().zip(ready) {
            match staging {
                Some(staging) => std::fs::rename(staging.path().join(STAGED_FILE), path)?,
                None => std::fs::remove_file(path)?,
            }
        }
        // The goldens are in place, and `explain` can do without its notes.
        for (test, reasons) in self.goldens.iter().filter_map(|it| self.reasons.get_key_value(&it.test)) {
            let _ = reasons::save(suite, test, reasons);
        }
        Ok(())
    }
}

/// Where `path` leads through any links, even if nothing is there yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((parent, name))) if error.kind() == io::ErrorKind::NotFound => {
            match path.read_link() {
                Ok(target) => resolve(&parent.join(target)),
                Err(_) => Ok(resolve(&Path::new(".").join(parent))?.join(name)),
            }
        }
        (real, _) => real,
    }
}

/// A hidden, temporary folder in `parent`.
fn staging_in(parent: &Path) -> io::Result<TempDir> {
    std::fs::create_dir_all(parent)?;
    tempfile::tempdir_in(parent)
}

fn write_synced(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut file = std::fs::File::create(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}

/// Makes `to` a copy of the folder `from`, by links where the file system has them.
fn link_tree(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::create_dir_all(to)?;
    if !from.exists() {
        return Ok(());
    }
    for entry in std::fs::read_dir(from)? {
        let entry = entry?;
        let (source, target) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            link_tree(&source, &target)?;
        } else if std::fs::hard_link(&source, &target).is_err() {
            std::fs::copy(&source, &target)?;
        }
    }
    Ok(())
}

/// Puts the folder `new` in the place of `old`, in one step where the system can.
fn swap(new: &Path, old: &Path) -> io::Result<()> {
    if !old.exists() {
        return std::fs::rename(new, old);
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    let aside = new.with_extension("old");
    std::fs::rename(old, &aside)?;
    std::fs::rename(new, old).or_else(|error| std::fs::rename(&aside, old).and(Err(error)))
}
