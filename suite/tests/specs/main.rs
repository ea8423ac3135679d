//! Steps as plain values, and suites that are built from them.

mod edits;
mod in_memory;
mod round_trip;
