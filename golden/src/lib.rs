//! Values, symbols, patterns, matching and differences.
