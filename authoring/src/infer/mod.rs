//! Working out what each volatile value means.
//!
//! [`tree`] walks the same step's observation from every pass side by side, and [`text`] cuts each string into
//! stretches. For a stretch, each of the [`recognisers`] offers the meanings that it has evidence for, and the
//! [`resolver`] keeps the strongest. A stretch with no candidate stays literal.

mod candidate;
mod columns;
mod context;
mod dated_numbers;
mod field;
mod memory;
mod namer;
mod order;
mod pairing;
mod palette;
mod place;
#[cfg(test)]
mod properties;
mod recognisers;
mod resolver;
mod resource;
mod row_times;
mod rows;
mod sample;
mod sealing;
mod sending;
mod spelling;
mod stretch;
mod survey;
mod text;
mod ties;
mod tokens;
mod tree;

pub(crate) use context::{Context, Facts};
pub(crate) use memory::{Memory, Notes, Question, Remark};
pub(crate) use namer::Namer;
pub use palette::Palette;
pub(crate) use palette::WIDTH as RANGE_WIDTH;
pub(crate) use resource::resource;
pub(crate) use sample::{Sample, Trust};
pub(crate) use sealing::step;
pub(crate) use sending::Sending;
pub(crate) use survey::Survey;
pub(crate) use tree::part;
