//! A database's structure, reduced to what means the same on every engine.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The tables of a database, without views and the engine's own tables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    /// The tables, by name.
    pub tables: BTreeMap<String, Table>,
}

/// One table of a schema.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The columns, by name.
    pub columns: BTreeMap<String, Column>,
    /// In the key's own order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub primary_key: Vec<String>,
    /// Sets of columns that are unique, by constraint or by index. Sorted, within and among the sets,
    /// because neither order changes what may be stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unique: Vec<Vec<String>>,
}

/// One column of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// The sort of value that it holds, whatever the engine calls its type.
    #[serde(rename = "type")]
    pub family: Family,
    /// Whether it may be `NULL`.
    pub nullable: bool,
    /// The table that a declared foreign key points to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub references: Option<String>,
}

/// A group of column types, wide enough that a faithful port to another engine stays inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Booleans too, which MySQL and SQLite keep as integers.
    Integer,
    /// Exact and floating point.
    Decimal,
    /// JSON, UUIDs and enums too.
    Text,
    /// Timestamps, dates and times of day.
    Time,
    /// Bytes.
    Binary,
    /// Arrays, geometry, a SQLite column without a type, and the like.
    Other,
}

impl Family {
    /// Goes by whole words, since SQLite allows any name and `point` or `interval` is no integer.
    pub(crate) fn of(type_name: &str) -> Self {
        let type_name = type_name.to_ascii_lowercase();
        let family = |word| match word {
            "int" | "integer" | "tinyint" | "smallint" | "mediumint" | "bigint" | "serial" | "bigserial"
            | "bool" | "boolean" | "bit" | "year" | "oid" => Some(Self::Integer),
            "decimal" | "numeric" | "number" | "real" | "float" | "double" => Some(Self::Decimal),
            "date" | "datetime" | "time" | "timetz" | "timestamp" | "timestamptz" => Some(Self::Time),
            "bytea" | "binary" | "varbinary" => Some(Self::Binary),
            "character" | "clob" | "string" | "name" | "json" | "jsonb" | "uuid" | "enum" | "set" | "xml"
            | "inet" => Some(Self::Text),
            _ if word.ends_with("char") || word.ends_with("text") => Some(Self::Text),
            _ if word.ends_with("blob") => Some(Self::Binary),
            _ => None,
        };
        type_name.split(|c: char| !c.is_ascii_alphabetic()).find_map(family).unwrap_or(Self::Other)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Text => "text",
            Self::Time => "time",
            Self::Binary => "binary",
            Self::Other => "other",
        })
    }
}
