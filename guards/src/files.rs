//! The small files that guards keep.

use std::io::{self, Write};
use std::path::Path;

use yardstick_suite::{Location, SuiteError, read_text};

/// The text of one of a suite's files; `None` if there is no such file.
pub(crate) fn read_optional(root: &Path, file: &str) -> Result<Option<String>, SuiteError> {
    match read_text(&root.join(file)) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Location::file(file).error(format!("cannot read this file: {error}"))),
    }
}

/// Replaces a file in one step, so that a reader or a crash never sees half of it.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
