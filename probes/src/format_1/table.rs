//! CSV as rows.

use std::collections::HashSet;

use serde_json::{Map, Value};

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
    Some(Map::from_iter([("csv".to_owned(), layout.into()), ("body".to_owned(), body)]))
}
