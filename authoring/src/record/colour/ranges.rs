//! Sharing out ranges of ids among a database's sequences.

use super::error::ColourError;
use crate::infer::{Palette, RANGE_WIDTH as WIDTH};

/// Above the counts, sizes, ports and round millions that apps commonly return.
const LOWEST_BASE: i64 = 1_100_000;
/// A key may be 64 bits wide while the app, or a column that refers to it, takes only 32.
const CEILING: i64 = i32::MAX as i64;

/// Which of PostgreSQL's sequences are moved. On the other engines, each belongs to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequences {
    All,
    /// Those that may give ids. The others give numbers that users see, such as an invoice's.
    OfKeys,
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

/// Shares out the ranges above those of `after`, above every sequence, and above the `ids` in use.
pub(super) fn plan<Handle>(
    after: &Palette,
    mut sequences: Vec<Sequence<Handle>>,
    ids: impl IntoIterator<Item = i64>,
) -> Result<(Palette, Moves<Handle>), ColourError> {
    let taken = after.highest();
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
    Ok((Palette::new(ranges), moves))
}
