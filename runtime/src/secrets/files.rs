//! Files that others write, and that may hold secrets.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use super::Secrets;

/// Creates or empties a file that only its owner can read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.write(true).create(true).truncate(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}

impl Secrets {
    /// Takes the secrets out of a text file. If it cannot be written, it is removed.
    pub fn scrub(&self, file: &Path) {
        if let Ok(bytes) = std::fs::read(file) {
            let text = String::from_utf8_lossy(&bytes);
            let hidden = self.hide(&text);
            if hidden != text && std::fs::write(file, hidden).is_err() {
                let _ = std::fs::remove_file(file);
            }
        }
    }
}
