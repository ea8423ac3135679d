//! The progress that `generate` reports.

/// How far the work is.
#[derive(Debug)]
pub enum Stage<'n> {
    /// A pass with this name, over this many probes, begins.
    Pass(&'static str, usize),
    /// The probe with this name begins.
    Probe(&'n str),
}
