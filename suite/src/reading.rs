//! Reading text files as people save them.

use std::io;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Location, SuiteError};

fn is_plain(text: &str) -> bool {
    !text.starts_with('\u{feff}') && !text.ends_with('\u{1a}') && !text.contains('\r') && !text.contains('\0')
}

/// Reads a text file in UTF-8, UTF-16 or Windows-1252, with or without a BOM, and with any line ending.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = match String::from_utf8(std::fs::read(path)?) {
        // The usual file needs no decoding, and no copy.
        Ok(text) if is_plain(&text) => return Ok(text),
        text => text.map_or_else(|error| error.into_bytes(), String::into_bytes),
    };
    let encoding = match (Encoding::for_bom(&bytes), bytes.as_slice()) {
        (Some((encoding, _)), _) => encoding,
        (None, [1..=255, 0, ..]) => UTF_16LE,
        (None, [0, 1..=255, ..]) => UTF_16BE,
        _ if str::from_utf8(&bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let text = encoding.decode_with_bom_removal(&bytes).0;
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
