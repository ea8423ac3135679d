//! Trying steps on a disposable instance of the app, which `generate`, `amplify` and `compare` all do.

pub(super) mod bench;
pub(super) mod call;
pub(super) mod links;
pub(super) mod recording;
pub(super) mod reply;
pub(super) mod sequence;
pub(super) mod sources;
pub(super) mod stopwatch;
pub(super) mod token_pages;
pub(super) mod transcription;
pub(super) mod unsteady;
pub(super) mod variables;
pub(super) mod words;
