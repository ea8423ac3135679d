//! What an import or a capture adds to a suite.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use yardstick_suite::CONFIG_FILE;
use yardstick_suite::spec::FileSpec;

use super::Redactor;
use crate::drafting::emit::{WriteError, Written, write_draft, write_new};
use crate::record::CapturedStatuses;

/// Drafted tests, with the identities and files that they need.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub(crate) yaml: String,
    /// How many steps the tests have.
    pub steps: usize,
    /// The name of each new identity, and the lines of TOML under it.
    pub identities: Vec<(String, String)>,
    /// The environment variables that it reads, each with what it must hold.
    pub variables: BTreeMap<String, String>,
    /// Uploads, by their path in the suite.
    pub(crate) files: BTreeMap<String, Vec<u8>>,
    pub(crate) statuses: CapturedStatuses,
    /// What the suite's owner should know or check.
    pub notes: Vec<String>,
}

/// `name` as the name of a file on any system.
pub fn file_stem(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "traffic".to_owned()
    } else {
        words.join("-").to_lowercase().chars().take(60).collect()
    }
}

impl Draft {
    /// Finishes the draft with its tests, and notes the variables that they read.
    pub(crate) fn with_file(mut self, file: &FileSpec, redactor: &Redactor) -> Draft {
        self.yaml = file.to_yaml();
        let is_read = |name: &str| {
            let reference = format!("${{env:{name}}}");
            self.yaml.contains(&reference)
                || self.identities.iter().any(|(_, toml)| toml.contains(&reference))
        };
        self.variables = redactor.variables().filter(|(name, _)| is_read(name)).collect();
        let mut seen = BTreeSet::new();
        self.notes.retain(|note| seen.insert(note.clone()));
        self
    }

    /// Keeps the bytes of an upload, and gives their path in the suite.
    pub(crate) fn keep_file(&mut self, filename: &str, bytes: &[u8]) -> String {
        let (stem, extension) = filename.rsplit_once('.').unwrap_or((filename, "bin"));
        let digest = yardstick_golden::digest(bytes);
        let path = format!("files/{}-{}.{}", file_stem(stem), &digest[..8], file_stem(extension));
        self.files.insert(path.clone(), bytes.to_vec());
        path
    }

    /// Writes the tests to `path`, then their uploads. New identities go to the end of `yardstick.toml`.
    pub fn write(&self, root: &Path, path: &str) -> Result<Vec<Written>, WriteError> {
        let mut written = vec![write_draft(root, path, &self.yaml)?];
        self.statuses.save(root, path).map_err(|source| WriteError { path: root.join(path), source })?;
        for (path, bytes) in &self.files {
            written.push(write_new(root, path, bytes)?);
        }
        if !self.identities.is_empty() {
            let table = |(name, toml): &(String, String)| format!("\n[identities.{name}]\n{toml}");
            let (path, tables) =
                (root.join(CONFIG_FILE), self.identities.iter().map(table).collect::<String>());
            let file = std::fs::OpenOptions::new().append(true).open(&path);
            file.and_then(|mut file| file.write_all(tables.as_bytes()))
                .map_err(|source| WriteError { path, source })?;
        }
        Ok(written)
    }
}
