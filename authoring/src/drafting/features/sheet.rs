//! A feature list that a spreadsheet saved.

use yardstick_inventory::Item;
use yardstick_suite::SuiteError;

use super::columns::{Columns, line};

/// How far down the header may be, under titles and notes.
const HEADER_WITHIN: usize = 20;

/// Each row that has anything in it, with its line.
fn rows(text: &str, delimiter: u8) -> Vec<(usize, Vec<String>)> {
    // A quote opens a cell only at its very start.
    let padding = regex::Regex::new(&format!("{} +\"", regex::escape(&char::from(delimiter).to_string())));
    let text = padding.expect("a fixed pattern").replace_all(text, format!("{}\"", char::from(delimiter)));
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let start = record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let blank = text.as_bytes()[start.1..].iter().take_while(|byte| **byte == b'\n').count();
        (start.0 + blank, record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>())
    };
    reader.into_records().flatten().map(row).filter(|(_, row)| filled(row) > 0).collect()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

pub(super) fn read(file: &str, text: &str, warnings: &mut Vec<String>) -> Result<Vec<Item>, SuiteError> {
    let readings = [b'|', b'\t', b';', b','].into_iter().filter_map(|delimiter| {
        let rows = rows(text, delimiter);
        let headers = rows.iter().take(HEADER_WITHIN).enumerate().rev();
        let headers = headers.filter_map(|(place, (_, row))| Some((place, Columns::of(row)?)));
        let (place, columns) = headers.max_by_key(|(_, columns)| columns.count())?;
        Some((columns, place, rows))
    });
    let Some((columns, place, rows)) =
        readings.max_by_key(|(columns, place, rows)| (columns.count(), rows[*place].1.len()))
    else {
        return Err(line(file, 1)
            .error("no row names the columns")
            .help("start with a row such as `id,domain,title`; only `title` is needed"));
    };
    let (header, mut items) = (&rows[place].1, Vec::<Item>::new());
    for (number, row) in rows[place + 1..].iter().filter(|(_, row)| row != header) {
        let at = line(file, *number);
        let is_total = row.iter().find(|cell| !cell.is_empty()).is_some_and(|first| {
            ["total", "totals", "sum", "grand total"].contains(&first.to_lowercase().trim_end_matches(':'))
        });
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(at
                .error("this row has more cells than the header")
                .help("quote the cell that holds a separator"));
        } else if row.iter().any(|cell| cell.lines().count() > 1) && text.matches('"').count() % 2 == 1 {
            return Err(at.error("a quote in this row is never closed").help("close it, or double it"));
        } else if is_total || (filled(row) == 1 && columns.count() > 2) || row[0].starts_with("# ") {
            warnings.push(format!("{at}: skipped `{}`, which looks like a note", row.join(" ").trim()));
            continue;
        }
        // A merged cell is saved in its first row alone.
        let domain = items.last().map_or("", |above| &above.group);
        items.extend(columns.item(row, domain, at)?);
    }
    Ok(items)
}
