//! An image's colours as one string, which the matcher compares within a tolerance.

use std::fmt;

/// What the string starts with. It has only letters, so that nothing in it can be taken for an id or a time.
const PREFIX: &str = "pixel grid: ";
/// A channel is written as one of 26 letters, which are this far apart on its scale from 0 to 255.
const STEP: f32 = 10.2;
/// By how many letters a channel may be off. With one, a value at the border of two letters passes on either side.
const TOLERANCE: u8 = 1;

/// The mean colour of each cell of a grid that is laid over an image.
///
/// Two grids match if no channel of any cell differs by more than 10 of 255, and never if one differs by more
/// than 20.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PixelGrid {
    /// Each cell is a letter for each of red, green, blue and opacity.
    rows: Vec<Vec<[u8; 4]>>,
}

impl PixelGrid {
    /// The grid of these cells, row after row. Each has its red, green, blue and opacity.
    pub fn new(columns: usize, cells: impl IntoIterator<Item = [u8; 4]>) -> Self {
        let letters = |cell: [u8; 4]| cell.map(|channel| b'a' + (f32::from(channel) / STEP).round() as u8);
        let cells: Vec<_> = cells.into_iter().map(letters).collect();
        PixelGrid { rows: cells.chunks(columns.max(1)).map(<[_]>::to_vec).collect() }
    }

    /// The grid that `text` spells, if it spells one.
    pub fn parse(text: &str) -> Option<Self> {
        let cell = |word: &str| {
            word.as_bytes().try_into().ok().filter(|cell: &[u8; 4]| cell.iter().all(u8::is_ascii_lowercase))
        };
        let rows = text.strip_prefix(PREFIX)?.split(", ").map(|row| row.split(' ').map(cell).collect());
        Some(PixelGrid { rows: rows.collect::<Option<_>>()? })
    }

    /// Whether `other` shows the same, within the tolerance.
    pub fn matches(&self, other: &PixelGrid) -> bool {
        self.difference(other).is_none()
    }

    /// What this grid has and what `other` has, in words, unless they match.
    pub(crate) fn difference(&self, other: &PixelGrid) -> Option<(String, String)> {
        if !self.rows.iter().map(Vec::len).eq(other.rows.iter().map(Vec::len)) {
            return Some(("the recorded picture".to_owned(), "a picture of another size".to_owned()));
        }
        let columns = self.rows.first()?.len();
        let cells = || self.rows.iter().flatten().zip(other.rows.iter().flatten());
        let mut unlike = cells()
            .enumerate()
            .filter(|(_, (a, b))| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > TOLERANCE));
        let (first, (own, seen)) = unlike.next()?;
        let percent = |cell: usize, cells: usize| (200 * cell + 100) / (2 * cells);
        let (left, top) = (percent(first % columns, columns), percent(first / columns, self.rows.len()));
        Some((
            format!("about {} at {left}% from the left and {top}% from the top", colour(*own)),
            format!("about {}; {} of {} cells differ", colour(*seen), unlike.count() + 1, cells().count()),
        ))
    }
}

/// A cell as CSS writes a colour.
fn colour(cell: [u8; 4]) -> String {
    let channels = cell.map(|letter| format!("{:02x}", (f32::from(letter - b'a') * STEP).round() as u8));
    format!("#{}", channels[..if cell[3] == b'z' { 3 } else { 4 }].concat())
}

impl fmt::Display for PixelGrid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let row = |row: &Vec<[u8; 4]>| {
            row.iter().map(|cell| String::from_utf8_lossy(cell)).collect::<Vec<_>>().join(" ")
        };
        write!(f, "{PREFIX}{}", self.rows.iter().map(row).collect::<Vec<_>>().join(", "))
    }
}

/// The grids of a golden's text and of the text that came, if both are grids.
pub(crate) fn grids(template: &crate::Template, text: &str) -> Option<(PixelGrid, PixelGrid)> {
    let seen = PixelGrid::parse(text)?;
    Some((PixelGrid::parse(template.as_literal()?)?, seen))
}

#[cfg(test)]
mod tests {
    use super::PixelGrid;

    #[test]
    fn every_colour_passes_within_10_and_fails_beyond_20() {
        let grid =
            |red| PixelGrid::parse(&PixelGrid::new(2, [[0; 4], [red, 0, 0, 255]]).to_string()).unwrap();
        for (a, b) in (0..=255_u8).flat_map(|a| (a..=255).map(move |b| (a, b))) {
            match b - a {
                0..=10 => assert!(grid(a).matches(&grid(b)), "{a} {b}"),
                11..=20 => {}
                _ => assert!(!grid(a).matches(&grid(b)), "{a} {b}"),
            }
        }
    }
}
