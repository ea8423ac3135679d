//! Values, symbols, patterns, matching and differences.
//!
//! An *observation* is a JSON tree, whatever boundary it came from. A [`Pattern`] is that tree with each
//! volatile value replaced by its meaning. The [`Matcher`] compares an observation with a pattern and
//! never guesses: all guessing is done when the pattern is written.

#![warn(missing_docs)]

mod aspect;
mod basis;
mod describe;
mod difference;
mod digest;
mod encoding;
mod file;
mod layout;
mod long_file;
mod matcher;
mod mismatch;
mod origin;
mod path;
mod pattern;
mod pixels;
mod reading;
mod region;
mod repeated_keys;
mod rule;
mod shape;
mod spelling;
mod symbol;
mod template;
#[cfg(test)]
mod testing;
mod ticks;
pub mod time;
pub mod value;

pub use aspect::{Aspect, Contract, Severity};
pub use basis::Basis;
pub use describe::{describe_reading, shortened};
pub use difference::{Difference, DifferenceKind, Sides};
pub use digest::{Checksum, digest};
pub use encoding::Encoding;
pub use file::{Evidence, FORMAT, Golden, GoldenError, GoldenStep};
pub use layout::Layout;
pub use matcher::{Judgement, Learned, Matcher, OverBudget, Scene};
pub use mismatch::{Mismatch, MismatchKind, blurred};
pub use origin::{Origin, OriginPart};
pub use path::{JsonPath, Path, Segment};
pub use pattern::{JsonType, Order, Pattern};
pub use pixels::PixelGrid;
pub use reading::{Class, Form, Reading};
pub use region::Region;
pub use rule::{Rule, RuleKind};
pub use serde_json::Value;
pub use shape::{Alphabet, Shape};
pub use symbol::{Symbol, Symbols};
pub use template::{Hole, Part, Template};
