//! Telling a table of data, whose cells count, from one that only arranges a page.

use scraper::ElementRef;

use super::elements::{keyword, tag};

/// The most columns that one cell spans, and the most that are followed from row to row.
const MAX_COLUMNS: usize = 100;

fn has_role(element: ElementRef, roles: &[&str]) -> bool {
    element.attr("role").is_some_and(|role| roles.iter().any(|known| known.eq_ignore_ascii_case(role.trim())))
}

pub(super) fn is_table(element: ElementRef) -> bool {
    tag(element) == "table" || has_role(element, &["table", "grid", "treegrid"])
}

pub(super) fn is_row(element: ElementRef) -> bool {
    tag(element) == "tr" || has_role(element, &["row"])
}

pub(super) fn is_cell(element: ElementRef) -> bool {
    matches!(tag(element), "td" | "th")
        || has_role(element, &["cell", "gridcell", "columnheader", "rowheader"])
}

fn holds_data(table: ElementRef) -> bool {
    if tag(table) != "table" || has_role(table, &["table", "grid", "treegrid"]) {
        return true;
    } else if has_role(table, &["presentation", "none"]) {
        return false;
    }
    let rows = table.child_elements().flat_map(|section| section.child_elements()).filter(|row| is_row(*row));
    let rows: Vec<Vec<_>> =
        rows.map(|row| row.child_elements().filter(|cell| is_cell(*cell)).collect()).collect();
    let cells = || rows.iter().flatten().copied();
    if cells().any(|cell| tag(cell) == "th") || table.child_elements().any(|child| tag(child) == "thead") {
        return true;
    }
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let inside = || table.descendent_elements().skip(1);
    let is_field = |element: ElementRef| match tag(element) {
        "input" => keyword(element, "type") != "hidden",
        name => matches!(name, "select" | "textarea"),
    };
    let arranges_a_form = || columns == 2 && inside().any(is_field);
    if columns < 2 || inside().any(|element| matches!(tag(element), "table" | "h1" | "h2" | "nav")) {
        return false;
    }
    let is_empty = |cell: ElementRef| {
        cell.child_elements().next().is_none() && cell.text().all(|it| it.trim().is_empty())
    };
    !arranges_a_form() && (rows.len() > 1 || columns > 2 || cells().any(is_empty))
}

/// A table that is being read.
#[derive(Default)]
pub(super) struct Table {
    pub only_arranges: bool,
    /// For each column, how many rows, from the current one on, a cell of an earlier row covers.
    covered: Vec<usize>,
    /// The first column of the current row that has no cell yet.
    column: usize,
}

impl Table {
    pub fn of(table: ElementRef) -> Table {
        Table { only_arranges: !holds_data(table), ..Table::default() }
    }

    pub fn begin_row(&mut self) {
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        self.column = 0;
    }

    /// Places a cell. Gives how many columns before it are covered from above, and how many it spans.
    pub fn place(&mut self, cell: ElementRef) -> (usize, usize) {
        let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1_usize).max(1);
        let skipped = self.covered.iter().skip(self.column).take_while(|rows| **rows > 0).count();
        let (first, columns) = (self.column + skipped, span("colspan").min(MAX_COLUMNS));
        self.column = first + columns;
        if span("rowspan") > 1 && self.column <= MAX_COLUMNS {
            self.covered.resize(self.covered.len().max(self.column), 0);
            self.covered[first..self.column].fill(span("rowspan"));
        }
        (skipped, columns)
    }
}
