//! Terminal and file reports of a run.
