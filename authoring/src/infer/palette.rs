//! Which range of ids belongs to which table.

/// How many ids one table's range has.
pub(crate) const WIDTH: i64 = 100_000;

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

impl Palette {
    /// A palette from `(table, base, previous)`: the table's sequence was moved from `previous` to
    /// `base`. With `("tasks", 1_100_000, 0)`, task 1,100,001 would have been task 1.
    pub fn new<'a>(ranges: impl IntoIterator<Item = (&'a str, i64, i64)>) -> Self {
        let range = |(table, base, previous): (&str, _, _)| Range { table: table.to_owned(), base, previous };
        Self { ranges: ranges.into_iter().map(range).collect() }
    }

    /// Whether no table was coloured.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Adds the ranges of another store.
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

    /// The highest id that one of its ranges has room for.
    pub(crate) fn highest(&self) -> Option<i64> {
        self.ranges.iter().map(|range| range.base.saturating_add(WIDTH - 1)).max()
    }
}
