//! Read-only access to SQLite, PostgreSQL and MySQL, with values that compare across engines.
//!
//! What keeps a [`Store`] from writing is the engine's own read-only mode, never a reading of the
//! SQL. Every call gets a connection of its own, so nothing that one step sets can reach the next.

#![warn(missing_docs)]

mod catalog;
mod collations;
pub mod connect;
mod error;
mod format;
mod limits;
mod mysql;
mod postgres;
mod rows;
mod schema;
mod sqlite;
mod statement;
mod store;
mod store_url;
mod tls;
mod value;

pub use error::StoreError;
pub use limits::Limits;
pub use rows::Rows;
pub use schema::{Column, Family, Schema, Table};
pub use statement::quote_identifier;
pub use store::Store;
pub use store_url::{Engine, StoreUrl};
