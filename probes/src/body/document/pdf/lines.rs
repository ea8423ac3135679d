//! From the letters of a page to its lines, top to bottom, whatever order they were painted in.

use std::f32::consts::FRAC_PI_2;

use unicode_normalization::UnicodeNormalization;

use crate::body::squeeze;

// Distances are shares of the font's size.
/// A wider gap parts two words.
const WORD_GAP: f32 = 0.15;
/// A wider gap parts two cells of a table.
const CELL_GAP: f32 = 1.0;
/// Letters that are less far above or below each other are in one line.
const LINE_GAP: f32 = 0.5;
/// A line with more cells than this is not taken for a table's heading.
const MAX_COLUMNS: usize = 100;

/// A letter, or a run of them, in coordinates that are turned so that it reads from left to right.
pub(super) struct Letter {
    pub text: String,
    /// How many quarter turns it is from upright.
    pub turns: i32,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
}

impl Letter {
    /// `direction` is as long as the font's size, and `width` is a share of that.
    pub fn new(text: String, (x, y): (f32, f32), direction: (f32, f32), width: f32) -> Letter {
        let (angle, size) = (direction.1.atan2(direction.0), direction.0.hypot(direction.1));
        let (sin, cos) = angle.sin_cos();
        let (left, baseline) = (x * cos + y * sin, y * cos - x * sin);
        let turns = ((angle / FRAC_PI_2).round() as i32).rem_euclid(4);
        Letter { text, turns, left, right: left + width * size, baseline, size }
    }

    fn is_level_with(&self, other: &Letter) -> bool {
        self.turns == other.turns
            && (self.baseline - other.baseline).abs() < LINE_GAP * self.size.min(other.size)
    }

    fn middle(&self) -> f32 {
        self.left.midpoint(self.right)
    }
}

/// Joins each letter to the one before it if that is near, with a space unless they touch.
fn joined(
    letters: impl IntoIterator<Item = Letter>,
    is_near: impl Fn(&Letter, &Letter) -> bool,
) -> Vec<Letter> {
    let mut runs: Vec<Letter> = Vec::new();
    for letter in letters {
        match runs.last_mut() {
            Some(run) if is_near(run, &letter) => {
                // Text that runs over its neighbour does not make one word with it.
                if !(-0.5..WORD_GAP).contains(&((letter.left - run.right) / run.size)) {
                    run.text.push(' ');
                }
                run.text += &letter.text;
                run.right = run.right.max(letter.right);
            }
            _ => runs.push(letter),
        }
    }
    runs
}

pub(super) fn read(letters: Vec<Letter>) -> Vec<String> {
    let follows = |run: &Letter, letter: &Letter| {
        run.is_level_with(letter) && (-0.5..WORD_GAP).contains(&((letter.left - run.right) / run.size))
    };
    let mut runs = joined(letters, follows);
    runs.retain(|run| !run.text.trim().is_empty());
    runs.sort_by(|a, b| a.turns.cmp(&b.turns).then(b.baseline.total_cmp(&a.baseline)));
    let mut rows: Vec<Vec<Letter>> = Vec::new();
    for run in runs {
        match rows.last_mut() {
            Some(row) if row[0].is_level_with(&run) => row.push(run),
            _ => rows.push(vec![run]),
        }
    }
    let (mut lines, mut columns) = (Vec::new(), Vec::new());
    for mut row in rows {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        // Bold type may be faked by painting the same text twice.
        row.dedup_by(|a, b| a.text == b.text && a.left - b.left < 0.1 * a.size);
        let cells = joined(row, |cell, run| run.left - cell.right < CELL_GAP * cell.size);
        let texts = with_empty_cells(&cells, &columns)
            .unwrap_or_else(|| cells.iter().map(|cell| &*cell.text).collect());
        lines.push(squeeze(&texts.join(" ")).nfc().collect());
        if cells.len() < 2 || cells.len() > columns.len() {
            columns = if (3..=MAX_COLUMNS).contains(&cells.len()) { cells } else { Vec::new() };
        }
    }
    lines
}

/// A row of a table that has fewer cells than a row above it, with `(empty)` for each column that it skips. So a
/// figure cannot move to another column unseen. `None` unless each cell has a column of its own.
fn with_empty_cells<'c>(cells: &'c [Letter], columns: &[Letter]) -> Option<Vec<&'c str>> {
    if cells.len() < 2 || cells.len() >= columns.len() {
        return None;
    }
    let mut texts = Vec::new();
    for cell in cells {
        // Text may be aligned left, right or in the middle.
        let distance = |column: &Letter| {
            let edges = (cell.left - column.left).abs().min((cell.right - column.right).abs());
            edges.min((cell.middle() - column.middle()).abs())
        };
        let nearest =
            (0..columns.len()).min_by(|a, b| distance(&columns[*a]).total_cmp(&distance(&columns[*b])))?;
        if nearest < texts.len() {
            return None;
        }
        texts.resize(nearest, "(empty)");
        texts.push(&cell.text);
    }
    Some(texts)
}
