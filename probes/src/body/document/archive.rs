//! Archives as their files by name. Order, times, owners, folders and compression are free.

use std::io::Cursor;

use flate2::read::MultiGzDecoder;
use serde_json::{Map, Value, json};
use unicode_normalization::UnicodeNormalization;
use url::Url;
use yardstick_golden::value::insert_keeping_duplicates;
use zip::ZipArchive;

use super::limits::{Budget, Unread, damaged};
use super::package::Package;
use super::{sheets, writing};
use crate::Media;
use crate::body::kind::Kind;
use crate::body::read_content;

pub(super) fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar "))
}

/// A zip file, which may be an office document.
pub(super) fn read_zip(bytes: &[u8], url: &Url, budget: &Budget) -> Result<(Kind, Value), Unread> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    budget.spend_files(zip.len())?;
    let mut files = Vec::new();
    for index in 0..zip.len() {
        if zip.by_index_raw(index).map_err(damaged)?.encrypted() {
            return Err(Unread::Encrypted);
        }
        let file = zip.by_index(index).map_err(damaged)?;
        if !file.is_dir() {
            files.push((file.name().map_err(damaged)?.to_string(), budget.unpack(file)?));
        }
    }
    let package = Package { files: &files, budget };
    match package.office_kind()? {
        Some((Kind::Xlsx, main)) => Ok((Kind::Xlsx, sheets::read_xlsx(&package, &main)?)),
        Some((Kind::Ods, main)) => Ok((Kind::Ods, sheets::read_ods(&package, &main)?)),
        Some((kind, main)) => Ok((kind, writing::read(&package, kind, &main)?)),
        None => {
            let read = |(name, bytes): (String, Vec<u8>)| Ok((read_file(&name, &bytes, url, budget)?, name));
            Ok((Kind::Zip, listing(files.into_iter().map(read).collect::<Result<_, Unread>>()?)))
        }
    }
}

pub(super) fn read_tar(bytes: &[u8], url: &Url, budget: &Budget) -> Result<Value, Unread> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(bytes).entries().map_err(damaged)? {
        budget.spend_files(1)?;
        let mut entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let entry_type = entry.header().entry_type();
        if let Some(target) = entry.link_name_bytes() {
            files.push((json!({"link": String::from_utf8_lossy(&target)}), name));
        } else if !entry_type.is_dir() && !entry_type.is_pax_global_extensions() {
            files.push((read_file(&name, &budget.unpack(&mut entry)?, url, budget)?, name));
        }
    }
    Ok(listing(files))
}

/// A compressed tar file, or one compressed file. The name that gzip may store is free, so it is not used.
pub(super) fn read_gzip(bytes: &[u8], url: &Url, budget: &Budget) -> Result<(Kind, Value), Unread> {
    let plain = budget.unpack(MultiGzDecoder::new(bytes))?;
    if is_tar(&plain) {
        Ok((Kind::TarGz, read_tar(&plain, url, budget)?))
    } else {
        Ok((Kind::Gzip, read_file("", &plain, url, budget)?))
    }
}

/// A file's parts, as if it were the body of a response with the media type that its name suggests.
fn read_file(name: &str, bytes: &[u8], url: &Url, budget: &Budget) -> Result<Value, Unread> {
    let media = Media::of_file(name);
    if let Some(text) = media.decode(bytes) {
        budget.spend_on_parsing(&text)?;
        if media.is("csv") {
            // Each row will repeat the names of the columns.
            let mut lines = text.lines();
            budget.spend_bytes(lines.next().map_or(0, str::len).saturating_mul(lines.count()))?;
        }
    }
    Ok(read_content(&media, bytes, url, budget).map_err(damaged)?.into())
}

fn listing(mut files: Vec<(Value, String)>) -> Value {
    files.sort_by(|(_, a), (_, b)| a.cmp(b));
    let mut by_name = Map::new();
    for (content, name) in files {
        insert_keeping_duplicates(&mut by_name, name.trim_start_matches("./").nfc().collect(), content);
    }
    json!({"files": by_name})
}
