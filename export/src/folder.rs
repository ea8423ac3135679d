//! Writing a project to its folder, and never over a person's edits.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use yardstick_golden::digest;

use crate::Project;

/// Holds the digest of each file as it was exported.
const MANIFEST: &str = ".exported.json";

/// Why a project was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FolderError {
    /// These files are a person's, and the project has others of their names. Nothing was written.
    #[error("the export would overwrite files that it did not write, or that were edited since: {}", .0.join(", "))]
    Edited(Vec<String>),
    /// A file could not be written.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

/// A checkout may change line endings, which is no edit.
fn fingerprint(bytes: &[u8]) -> String {
    digest(bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>())[..16].to_owned()
}

impl Project {
    /// Writes the project into `folder`, and removes what an earlier export left there that it no longer has.
    pub fn write(&self, folder: &Path) -> Result<(), FolderError> {
        let manifest = std::fs::read(folder.join(MANIFEST)).unwrap_or_default();
        let earlier: BTreeMap<String, String> = serde_json::from_slice(&manifest).unwrap_or_default();
        let on_disk = |path: &str| std::fs::read(folder.join(path)).ok().map(|bytes| fingerprint(&bytes));
        let now: BTreeMap<_, _> =
            self.files.iter().map(|(path, bytes)| (path.clone(), fingerprint(bytes))).collect();
        // An edited file may stay as long as the export has nothing new for it.
        let changed =
            || now.iter().filter(|(path, new)| earlier.get(*path) != Some(new) || on_disk(path).is_none());
        let is_edited = |(path, new): &(&String, &String)| {
            on_disk(path).is_some_and(|found| found != **new && earlier.get(*path) != Some(&found))
        };
        let edited: Vec<_> = changed().filter(is_edited).map(|(path, _)| path.clone()).collect();
        if !edited.is_empty() {
            return Err(FolderError::Edited(edited));
        }
        let manifest = serde_json::to_vec_pretty(&now).unwrap_or_default();
        let files = changed().map(|(path, _)| (path.as_str(), &self.files[path]));
        for (path, bytes) in files.chain([(MANIFEST, &manifest)]) {
            let path = folder.join(path);
            let written = std::fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| std::fs::write(&path, bytes));
            written.map_err(|error| FolderError::Unwritable(path, error))?;
        }
        let is_inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        for (path, old) in earlier.iter().filter(|(path, _)| !now.contains_key(*path) && is_inside(path)) {
            if on_disk(path).as_ref() == Some(old) {
                let path = folder.join(path);
                std::fs::remove_file(&path).map_err(|error| FolderError::Unwritable(path, error))?;
            }
        }
        Ok(())
    }
}
