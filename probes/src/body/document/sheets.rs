//! Spreadsheets as rows of typed cells. Styles, widths and empty rows are free.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use roxmltree::Node;
use serde_json::{Map, Number, Value, json};
use yardstick_golden::value::{canonical_number, insert_keeping_duplicates};

use super::limits::{Budget, Unread, damaged};
use super::package::{Package, all_named, attribute, related, tag};
use super::writing::text_of;

/// The cells of a row that hold something, by the number of their column, from 0.
type Row = BTreeMap<usize, Value>;

/// What the cells of an xlsx file refer to.
#[derive(Default)]
struct Workbook {
    strings: Vec<String>,
    /// For each style, whether it shows a number as a date or a time.
    date_styles: Vec<bool>,
    counts_from_1904: bool,
}

pub(super) fn read_xlsx(package: &Package, main: &str) -> Result<Value, Unread> {
    let (index, relations) = (package.xml(main)?, package.relations(main)?);
    let mut workbook = Workbook {
        counts_from_1904: all_named(index.root(), "workbookPr")
            .any(|settings| matches!(settings.attribute("date1904"), Some("1" | "true"))),
        ..Workbook::default()
    };
    for relation in &relations {
        let part = || package.xml(&relation.target);
        match relation.role.as_str() {
            "sharedStrings" => workbook.strings = all_named(part()?.root(), "si").map(string).collect(),
            "styles" => workbook.date_styles = date_styles(part()?.root()),
            _ => {}
        }
    }
    let mut sheets = Vec::new();
    for entry in all_named(index.root(), "sheet") {
        let part = package.xml(related(entry, &relations).ok_or(Unread::Damaged)?)?;
        let rows = all_named(part.root(), "row").map(|row| workbook.row(row, package.budget));
        let mut sheet = sheet(entry, rows.collect::<Result<_, _>>()?, package.budget)?;
        if entry.attribute("state").is_some_and(|state| state != "visible") {
            sheet["hidden"] = true.into();
        }
        sheets.push(sheet);
    }
    Ok(json!({"sheets": sheets}))
}

/// A string's runs joined, without the phonetic hints of Japanese text.
fn string(node: Node) -> String {
    let runs = all_named(node, "t").filter(|run| run.parent().is_none_or(|parent| tag(parent) != "rPh"));
    runs.filter_map(|run| run.text()).collect::<String>().replace("_x000D_", "\r").replace("\r\n", "\n")
}

fn date_styles(styles: Node) -> Vec<bool> {
    let own_formats: HashMap<_, _> = all_named(styles, "numFmt")
        .filter_map(|format| {
            Some((format.attribute("numFmtId")?, is_date_format(format.attribute("formatCode")?)))
        })
        .collect();
    let is_date = |style: Node| {
        let id = style.attribute("numFmtId").unwrap_or("0");
        own_formats
            .get(id)
            .copied()
            .unwrap_or(matches!(id.parse(), Ok(14..=22 | 27..=36 | 45..=47 | 50..=58)))
    };
    all_named(styles, "cellXfs").take(1).flat_map(|list| all_named(list, "xf")).map(is_date).collect()
}

/// Whether a number format has a letter of a date or a time outside its quotes, brackets and escapes.
fn is_date_format(code: &str) -> bool {
    let mut letters = code.chars();
    while let Some(letter) = letters.next() {
        match letter.to_ascii_lowercase() {
            '"' => drop(letters.find(|c| *c == '"')),
            '[' => drop(letters.find(|c| *c == ']')),
            '\\' | '_' | '*' => drop(letters.next()),
            'y' | 'm' | 'd' | 'h' | 's' => return true,
            _ => {}
        }
    }
    false
}

impl Workbook {
    fn row(&self, row: Node, budget: &Budget) -> Result<Row, Unread> {
        let (mut cells, mut next) = (Row::new(), 0);
        for cell in row.children().filter(|cell| tag(*cell) == "c") {
            let column = cell.attribute("r").map_or(Some(next), column_of).ok_or(Unread::Damaged)?;
            next = column + 1;
            let value = self.cell(cell)?;
            budget.spend_bytes(value.as_str().map_or(0, str::len))?;
            if value != "" {
                cells.insert(column, value);
            }
        }
        Ok(cells)
    }

    fn cell(&self, cell: Node) -> Result<Value, Unread> {
        let child = |name| cell.children().find(|child| tag(*child) == name).and_then(|child| child.text());
        // Most libraries do not calculate, so the result that is stored with a formula means nothing.
        if let Some(formula) = child("f") {
            return Ok(formula_cell(formula.trim_start_matches('=')));
        }
        let Some(stored) = child("v") else { return Ok(string(cell).into()) };
        let style = cell.attribute("s").and_then(|style| style.parse::<usize>().ok()).unwrap_or(0);
        Ok(match cell.attribute("t").unwrap_or("n") {
            "s" => self
                .strings
                .get(stored.parse::<usize>().map_err(damaged)?)
                .ok_or(Unread::Damaged)?
                .as_str()
                .into(),
            "b" => matches!(stored, "1" | "true").into(),
            "e" => json!({"error": stored}),
            "d" => date_cell(stored.trim_end_matches('Z').parse().map_err(damaged)?),
            "n" if self.date_styles.get(style) == Some(&true) => {
                self.date(stored).map_or_else(|| number(stored), Ok)?
            }
            "n" => number(stored)?,
            _ => stored.into(),
        })
    }

    /// A count of days as a date, to the nearest second.
    fn date(&self, stored: &str) -> Option<Value> {
        let days: f64 = stored.parse().ok()?;
        let start = if self.counts_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        let passed = SignedDuration::from_secs((days * 86_400.0).round() as i64);
        let moment = start.at(0, 0, 0, 0).checked_add(passed).ok()?;
        Some(if (0.0..1.0).contains(&days) {
            json!({"time": moment.time().to_string()})
        } else {
            date_cell(moment)
        })
    }
}

/// LibreOffice writes a boolean as a formula.
fn formula_cell(formula: &str) -> Value {
    match formula {
        "TRUE()" => true.into(),
        "FALSE()" => false.into(),
        _ => json!({"formula": formula}),
    }
}

fn date_cell(moment: DateTime) -> Value {
    let format = if moment.time() == Time::midnight() { "%F" } else { "%F %T" };
    json!({"date": moment.strftime(format).to_string()})
}

/// A number to the 15 digits that a spreadsheet keeps. Libraries write up to 17.
fn number(stored: &str) -> Result<Value, Unread> {
    let rounded = format!("{:.14e}", stored.trim().parse::<f64>().map_err(damaged)?);
    Ok(canonical_number(&rounded).parse::<Number>().map_err(damaged)?.into())
}

/// The column of a reference such as `AB7`.
fn column_of(reference: &str) -> Option<usize> {
    let letters = reference.bytes().take_while(u8::is_ascii_uppercase).take(4);
    letters.fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1).checked_sub(1)
}

fn letters_of(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", letters_of(column / 26 - 1)) }
}

pub(super) fn read_ods(package: &Package, main: &str) -> Result<Value, Unread> {
    let (content, budget) = (package.xml(main)?, package.budget);
    let repeats =
        |node, name| attribute(node, name).and_then(|count| count.parse::<u32>().ok()).unwrap_or(1) as usize;
    let mut sheets = Vec::new();
    for table in all_named(content.root(), "table") {
        let mut rows = Vec::new();
        for row in all_named(table, "table-row") {
            let (mut cells, mut column, height) = (Row::new(), 0, repeats(row, "number-rows-repeated"));
            for cell in row.children().filter(Node::is_element) {
                let (value, width) = (ods_cell(cell)?, repeats(cell, "number-columns-repeated"));
                if value != "" {
                    let count = width.saturating_mul(height.max(1));
                    budget.spend_values(count)?;
                    budget.spend_bytes(count.saturating_mul(cell.range().len()))?;
                    cells.extend((column..column + width).map(|column| (column, value.clone())));
                }
                column += width;
            }
            if !cells.is_empty() {
                rows.extend(std::iter::repeat_n(cells, height));
            }
        }
        sheets.push(sheet(table, rows, budget)?);
    }
    Ok(json!({"sheets": sheets}))
}

fn ods_cell(cell: Node) -> Result<Value, Unread> {
    Ok(if let Some(formula) = attribute(cell, "formula") {
        formula_cell(formula.split_once('=').map_or(formula, |(_, formula)| formula))
    } else if let Some(stored) = attribute(cell, "value") {
        number(stored)?
    } else if let Some(stored) = attribute(cell, "date-value") {
        date_cell(stored.trim_end_matches('Z').parse().map_err(damaged)?)
    } else if let Some(stored) = attribute(cell, "boolean-value") {
        (stored == "true").into()
    } else {
        text_of(cell).into()
    })
}

/// A sheet whose rows are objects. A cell goes by its column's heading if the first row has only headings, and
/// else by its column's letters.
fn sheet(entry: Node, mut rows: Vec<Row>, budget: &Budget) -> Result<Value, Unread> {
    rows.retain(|row| !row.is_empty());
    let mut seen = HashSet::new();
    let is_heading = |cell: &Value| {
        cell.as_str().is_some_and(|text| {
            !text.starts_with(|c: char| c.is_ascii_digit()) && seen.insert(text.to_owned())
        })
    };
    let width = rows.iter().map(Row::len).max().unwrap_or(0);
    let has_headings =
        rows.first().is_some_and(|first| first.len() == width && first.values().all(is_heading));
    let headings = if has_headings { rows.remove(0) } else { Row::new() };
    let mut objects = Vec::new();
    for row in rows {
        let mut object = Map::new();
        for (column, value) in row {
            let name = headings
                .get(&column)
                .and_then(Value::as_str)
                .map_or_else(|| letters_of(column), str::to_owned);
            budget.spend_bytes(name.len())?;
            insert_keeping_duplicates(&mut object, name, value);
        }
        objects.push(object);
    }
    let columns: Map<_, _> = headings.into_iter().map(|(column, name)| (letters_of(column), name)).collect();
    Ok(json!({"name": attribute(entry, "name"), "columns": columns, "rows": objects}))
}
