//! The result of a read.

use serde_json::{Map, Value};

/// Rows as JSON, in values that compare across engines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    /// One object for each row. A repeated column name gets a suffix: `id`, `id_2`, `id_3`.
    pub rows: Vec<Value>,
    /// Whether the statement has a top-level ORDER BY. Without one, the order means nothing.
    pub ordered: bool,
}

/// A result as an engine gives it: by position, with names that may repeat.
#[derive(Debug)]
pub(crate) struct Grid {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

impl Grid {
    pub fn into_rows(self, ordered: bool) -> Rows {
        let mut names: Vec<String> = Vec::new();
        for column in &self.columns {
            let (mut name, mut suffix) = (column.clone(), 1);
            // A suffix must not take the name of a column that really is called `id_2`.
            while names.contains(&name) || (suffix > 1 && self.columns.contains(&name)) {
                suffix += 1;
                name = format!("{column}_{suffix}");
            }
            names.push(name);
        }
        let object = |row: Vec<Value>| Value::Object(names.iter().cloned().zip(row).collect::<Map<_, _>>());
        Rows { rows: self.rows.into_iter().map(object).collect(), ordered }
    }
}
