//! CSV as rows.

use std::collections::HashSet;

use encoding_rs::Encoding;
use serde_json::{Map, Value, json};

use super::Media;
use super::kind::Kind;

/// `body`, a row for each record, and `csv`, its layout. Rows are objects if the first looks like a header.
pub(super) fn read(text: &str) -> Option<Map<String, Value>> {
    let first_line = text.lines().next()?;
    let delimiter = [b'\t', b';', b',']
        .into_iter()
        .max_by_key(|mark| first_line.bytes().filter(|byte| byte == mark).count())?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    let records: Vec<_> = reader.records().collect::<Result<_, _>>().ok()?;
    let (header, rows) = records.split_first()?;
    let is_header =
        header.iter().all(|name| !name.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit()))
            && header.iter().collect::<HashSet<_>>().len() == header.len();
    let mut layout = Map::from_iter([("delimiter".to_owned(), char::from(delimiter).to_string().into())]);
    let row = |record: &csv::StringRecord| -> Value {
        if is_header && record.len() == header.len() {
            header.iter().zip(record).collect()
        } else {
            record.iter().collect()
        }
    };
    if is_header {
        layout.insert("columns".to_owned(), header.iter().collect());
    }
    let body = if is_header { rows } else { &records }.iter().map(row).collect();
    let mut parts = Kind::Csv.with(body);
    parts.insert("csv".to_owned(), layout.into());
    Some(parts)
}

/// Adds the byte order mark of a table to its `parts`, since a spreadsheet picks the encoding by it. Old apps
/// label a table as an Excel file or as a bare download, which is read as text.
pub(super) fn note_bom(parts: &mut Map<String, Value>, media: &Media, bytes: &[u8]) {
    let bom = Encoding::for_bom(bytes).map(|(encoding, _)| encoding.name());
    if let Some(layout) = parts.get_mut("csv") {
        layout["bom"] = bom.unwrap_or("none").into();
    } else if let Some(bom) = bom
        && ["excel", "octet", "download"].iter().any(|word| media.essence.contains(word))
    {
        parts.insert("csv".to_owned(), json!({"bom": bom}));
    }
}
