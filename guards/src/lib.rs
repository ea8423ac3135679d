//! Verdicts on a suite and its results.
