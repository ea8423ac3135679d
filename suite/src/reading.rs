//! Decoding bytes to text, and reading text files as people save them.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{CONFIG_FILE, Location, Suite, SuiteError};

/// Decodes `bytes` by their BOM, or else as `declared`, and says whether they break that encoding. Bytes
/// that declare nothing are UTF-8 if they can be, and otherwise Windows-1252.
pub fn decode_text<'b>(bytes: &'b [u8], declared: Option<&'static Encoding>) -> (Cow<'b, str>, bool) {
    let undeclared = || if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, _, is_malformed) = declared.unwrap_or_else(undeclared).decode(bytes);
    (text, is_malformed)
}

/// Reads a text file in UTF-8, UTF-16 or Windows-1252, with or without a BOM, and with any line ending.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = std::fs::read(path)?;
    // A suite's files start with an ASCII character, so a zero byte there tells of UTF-16.
    let utf16 = match bytes.as_slice() {
        [1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    };
    let (text, _) = decode_text(&bytes, utf16);
    // DOS editors end a file with Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() })
}

/// The text of one of a suite's files; `None` if there is no such file.
pub fn read_optional(root: &Path, file: &str) -> Result<Option<String>, SuiteError> {
    match read_text(&root.join(file)) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Location::file(file).error(format!("cannot read this file: {error}"))),
    }
}

/// The line of the first byte that is not UTF-8, counted from 1.
pub(crate) fn first_stray_line(bytes: &[u8]) -> Option<usize> {
    let valid = &bytes[..str::from_utf8(bytes).err()?.valid_up_to()];
    Some(valid.split(|byte| *byte == b'\n').count())
}

/// The same, if other bytes are letters in UTF-8, so that no one encoding reads the whole file rightly.
fn mixed_line(bytes: &[u8]) -> Option<usize> {
    let is_utf16 = bytes.contains(&0);
    let has_utf8 = || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    if !is_utf16 && has_utf8() { first_stray_line(bytes) } else { None }
}

impl Suite {
    /// A warning for each of its files that is UTF-8 but for some bytes, and whose other letters are misread for that.
    pub fn encoding_warnings(&self) -> Vec<String> {
        let folders = ["fragments", "probes", "flows", "inventory"];
        let listed =
            folders.iter().flat_map(|folder| Suite::files(&self.root, folder, &["yaml", "yml"])).flatten();
        let warning = |file: String| {
            let line = mixed_line(&std::fs::read(self.root.join(&file)).ok()?)?;
            Some(format!(
                "{file}:{line}: this line is not UTF-8, though others are, so letters such as `é` are misread in \
                 this file; mend the line, and save the file as UTF-8"
            ))
        };
        [CONFIG_FILE, "seed.yaml", "seed.yml"]
            .map(String::from)
            .into_iter()
            .chain(listed)
            .filter_map(warning)
            .collect()
    }
}
