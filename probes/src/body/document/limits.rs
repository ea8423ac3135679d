//! How much one body may unpack to.

use std::cell::Cell;
use std::io::Read;

const MAX_BYTES: usize = 64 << 20;
const MAX_FILES: usize = 10_000;
/// Cells, lines, elements, attributes, a PDF's operators and its letters all count as values.
const MAX_VALUES: usize = 2_000_000;
const MAX_PIXELS: usize = 50_000_000;
/// How many documents may lie one inside the other.
const MAX_LEVELS: usize = 4;

/// Why a document is not read by its content. Goldens hold these words.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unread {
    #[error("it is damaged, or uses a feature that yardstick cannot read")]
    Damaged,
    #[error("it is encrypted")]
    Encrypted,
    #[error("it has no text that can be read")]
    NoText,
    #[error("it unpacks to more than the limit of {} MB", .0 >> 20)]
    TooLarge(usize),
    #[error("it has more than the limit of {0} {1}")]
    TooMany(usize, &'static str),
    #[error("it nests deeper than the limit of {0} levels")]
    TooDeep(usize),
}

/// Makes any error of a parser [`Unread::Damaged`], whose words do not change with the parser's version.
pub(super) fn damaged<E>(_: E) -> Unread {
    Unread::Damaged
}

/// What the documents in one body have used of the limits, all together.
#[derive(Debug, Default)]
pub(in crate::body) struct Budget {
    bytes: Cell<usize>,
    files: Cell<usize>,
    values: Cell<usize>,
    pixels: Cell<usize>,
    levels: Cell<usize>,
}

/// One level of nesting, which is given back when this is dropped.
pub(super) struct Level<'b>(&'b Budget);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.levels.update(|levels| levels - 1);
    }
}

fn spend(used: &Cell<usize>, amount: usize, limit: usize, excess: Unread) -> Result<(), Unread> {
    used.update(|used| used.saturating_add(amount));
    if used.get() > limit { Err(excess) } else { Ok(()) }
}

impl Budget {
    pub(super) fn descend(&self) -> Result<Level<'_>, Unread> {
        let level = Level(self);
        spend(&self.levels, 1, MAX_LEVELS, Unread::TooDeep(MAX_LEVELS)).map(|()| level)
    }

    pub(super) fn spend_bytes(&self, count: usize) -> Result<(), Unread> {
        spend(&self.bytes, count, MAX_BYTES, Unread::TooLarge(MAX_BYTES))
    }

    pub(super) fn spend_files(&self, count: usize) -> Result<(), Unread> {
        spend(&self.files, count, MAX_FILES, Unread::TooMany(MAX_FILES, "files"))
    }

    pub(super) fn spend_values(&self, count: usize) -> Result<(), Unread> {
        spend(&self.values, count, MAX_VALUES, Unread::TooMany(MAX_VALUES, "values"))
    }

    pub(super) fn spend_pixels(&self, count: usize) -> Result<(), Unread> {
        spend(&self.pixels, count, MAX_PIXELS, Unread::TooMany(MAX_PIXELS, "pixels"))
    }

    /// Pays for the values that parsing `text` could make, before they take up memory.
    pub(super) fn spend_on_parsing(&self, text: &str) -> Result<(), Unread> {
        let is_mark =
            |byte: &u8| matches!(byte, b',' | b';' | b'\t' | b'\n' | b'<' | b'&' | b'=' | b'[' | b'{');
        self.spend_values(text.bytes().filter(is_mark).count())
    }

    /// All that `reader` gives, whatever size its file claims.
    pub(super) fn unpack(&self, reader: impl Read) -> Result<Vec<u8>, Unread> {
        let mut bytes = Vec::new();
        let left = MAX_BYTES.saturating_sub(self.bytes.get());
        let outcome = reader.take(left as u64 + 1).read_to_end(&mut bytes);
        self.spend_bytes(bytes.len())?;
        outcome.map(|_| bytes).map_err(damaged)
    }
}
