//! Listing the files under one of a suite's folders.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::Path;

use crate::{Location, Suite, SuiteError};

impl Suite {
    /// The files under `folder` that have one of `extensions`, sorted, as paths from the suite's folder.
    ///
    /// Links are followed, but for those that lead back up. Each folder is read once, by a path without links if it
    /// has one.
    pub fn files(root: &Path, folder: &str, extensions: &[&str]) -> Result<Vec<String>, SuiteError> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut waiting = VecDeque::from([folder.to_owned()]);
        while let Some(folder) = waiting.pop_front() {
            let unreadable =
                |error| Location::file(&folder).error(format!("cannot read this folder: {error}"));
            let real = match root.join(&folder).canonicalize() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                real => real.map_err(unreadable)?,
            };
            if !seen.insert(real.clone()) {
                continue;
            }
            let mut entries: Vec<_> =
                std::fs::read_dir(&real).and_then(Iterator::collect).map_err(unreadable)?;
            entries.sort_by_cached_key(std::fs::DirEntry::file_name);
            for entry in entries {
                let name = entry.file_name().to_string_lossy().into_owned();
                let extension =
                    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase());
                let (path, shown) = (entry.path(), format!("{folder}/{name}"));
                if name.starts_with('.') {
                    continue;
                } else if !path.is_dir() {
                    found.extend(extensions.contains(&extension.as_str()).then_some(shown));
                } else if !path.is_symlink() {
                    waiting.push_front(shown);
                } else if !path.canonicalize().is_ok_and(|target| real.starts_with(target)) {
                    waiting.push_back(shown);
                }
            }
        }
        found.sort();
        Ok(found)
    }
}
