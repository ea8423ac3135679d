//! Names for values that differ from one instance to the next.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

/// The values of symbols on one instance.
pub type Symbols = BTreeMap<Symbol, Value>;

/// A name with one value wherever it appears.
///
/// A step binds `kind:name`. `record` names a generated value that no step bound `kind#1`, or
/// `seed.kind#1` if it belongs to the seed. `unique`, `data_dir`, `sink:NAME`, `env:NAME` and
/// `secret:NAME` come from the run itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(Arc<str>);

impl Symbol {
    /// The symbol with this whole name, such as `task:Launch`.
    pub fn new(name: &str) -> Self {
        Symbol(name.into())
    }

    /// The `number`th symbol of its kind that `record` named.
    pub fn generated(kind: &str, number: usize, of_seed: bool) -> Self {
        let kind: String = kind.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        Symbol::new(&format!("{}{kind}#{number}", if of_seed { "seed." } else { "" }))
    }

    /// Its whole name.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What sort of thing it names: `task` for `task:Launch` and for `seed.task#2`.
    pub fn kind(&self) -> &str {
        let name = self.0.strip_prefix("seed.").unwrap_or(&self.0);
        name.split([':', '#']).next().unwrap_or(name)
    }

    /// The number of a symbol that `record` named.
    pub fn number(&self) -> Option<usize> {
        self.0.split_once('#').filter(|(kind, _)| !kind.contains(':'))?.1.parse().ok()
    }

    /// Whether `record` named it, so that it takes its value where it first appears.
    pub fn is_generated(&self) -> bool {
        self.number().is_some()
    }

    /// Whether `record` named it and every test shares it.
    pub fn is_of_seed(&self) -> bool {
        self.is_generated() && self.0.starts_with("seed.")
    }

    /// Whether `record` named it as a token that the app makes anew each time.
    pub fn is_fresh(&self) -> bool {
        self.is_generated() && self.0.starts_with("fresh#")
    }

    /// The environment variable that it stands for, if any.
    pub fn variable(&self) -> Option<&str> {
        self.0.strip_prefix("env:")
    }

    /// Whether the run gives it its value, and not the target.
    pub fn is_given(&self) -> bool {
        let has_given_kind = matches!(self.kind(), "env" | "secret" | "unique" | "data_dir" | "sink");
        !self.is_generated() && (has_given_kind || crate::Checksum::parse(self).is_some())
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
