//! Which range of ids belongs to which table.

use super::ColourError;

const WIDTH: i64 = 100_000;
/// Above the counts, sizes, ports and round millions that apps commonly return.
const LOWEST_BASE: i64 = 1_100_000;
/// A key may be 64 bits wide while the app, or a column that refers to it, takes only 32.
const CEILING: i64 = i32::MAX as i64;

/// The ranges of ids that colouring gave out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Palette {
    ranges: Vec<Range>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Range {
    table: String,
    /// What the sequence was moved to. It is never an id itself, so a round number stays a literal.
    base: i64,
    /// What the sequence was moved from.
    previous: i64,
}

/// A source of ids, as an engine found it.
#[derive(Debug)]
pub(super) struct Sequence<Handle> {
    pub table: String,
    /// The next id, less one step.
    pub previous: i64,
    /// The highest id that the sequence and its column can hold.
    pub capacity: i64,
    /// What the engine needs to move it.
    pub handle: Handle,
}

/// Sequences, each with the value to move it to.
pub(super) type Moves<Handle> = Vec<(Sequence<Handle>, i64)>;

impl Palette {
    /// A palette from `(table, base, previous)`: the table's sequence was moved from `previous` to
    /// `base`. With `("tasks", 1_100_000, 0)`, task 1,100,001 would have been task 1.
    pub fn new<'a>(ranges: impl IntoIterator<Item = (&'a str, i64, i64)>) -> Self {
        let range = |(table, base, previous): (&str, _, _)| Range { table: table.to_owned(), base, previous };
        Self { ranges: ranges.into_iter().map(range).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    pub fn merge(&mut self, other: Self) {
        self.ranges.extend(other.ranges);
    }

    /// The coloured tables, in the order of their ranges.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.ranges.iter().map(|range| range.table.as_str())
    }

    /// The table whose range holds `id`. A sequence that serves no one table goes by its own name.
    pub fn table_of(&self, id: i64) -> Option<&str> {
        self.range_of(id).map(|range| range.table.as_str())
    }

    /// The id that the row would have got without colouring.
    pub fn uncoloured(&self, id: i64) -> Option<i64> {
        self.range_of(id).and_then(|range| range.previous.checked_add(id - range.base))
    }

    fn range_of(&self, id: i64) -> Option<&Range> {
        self.ranges.iter().find(|range| id > range.base && id < range.base.saturating_add(WIDTH))
    }

    /// Shares out the ranges above this palette's, above every sequence, and above the `ids` in use.
    pub(super) fn plan<Handle>(
        &self,
        mut sequences: Vec<Sequence<Handle>>,
        ids: impl IntoIterator<Item = i64>,
    ) -> Result<(Self, Moves<Handle>), ColourError> {
        let taken = self.ranges.iter().map(|range| range.base.saturating_add(WIDTH - 1));
        let used = sequences.iter().map(|sequence| sequence.previous).chain(ids).chain(taken);
        // Values beyond the ceiling cannot fall in any range, so they need not push the ranges up.
        let highest = used.filter(|&value| value <= CEILING).max().unwrap_or(0);
        let mut base = LOWEST_BASE.max((highest / WIDTH + 1) * WIDTH);

        sequences.sort_by(|a, b| a.table.cmp(&b.table));
        let mut moves = Vec::new();
        for sequence in sequences {
            if sequence.previous > CEILING {
                continue;
            }
            let last = base + WIDTH - 1;
            if last > CEILING {
                return Err(ColourError::NoRoom { highest });
            }
            if last <= sequence.capacity {
                moves.push((sequence, base));
                base += WIDTH;
            }
        }
        let ranges = moves.iter().map(|(sequence, base)| (sequence.table.as_str(), *base, sequence.previous));
        Ok((Self::new(ranges), moves))
    }
}
