//! Following Cypress specs without Cypress.
//!
//! `syntax` parses a file, `interpreter` works out its plain JavaScript, and `commands` turns its calls of `cy` into
//! operations. `run` does those on the app.

mod assertions;
mod builtins;
mod commands;
mod expressions;
mod interpreter;
mod keys;
mod modules;
mod run;
mod specs;
mod syntax;
mod values;

pub use specs::CypressSpecs;
