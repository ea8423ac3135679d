//! What ran of one source file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Function {
    pub name: String,
    /// Its last line, if the report gives that. Otherwise it ends before the next function.
    pub last: Option<u32>,
    /// Whether it was called, if the report says. Otherwise its lines do.
    pub ran: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SourceFile {
    /// Each line that can run, and whether it did.
    pub lines: BTreeMap<u32, bool>,
    /// By their first lines.
    pub functions: BTreeMap<u32, Function>,
}

/// By their paths, as the reports spell them.
pub(super) type SourceFiles = BTreeMap<String, SourceFile>;

impl SourceFile {
    pub fn add_line(&mut self, number: u32, ran: bool) {
        *self.lines.entry(number).or_default() |= ran;
    }

    pub fn add_function(&mut self, first: u32, new: Function) {
        let known = self.functions.entry(first).or_insert_with(|| new.clone());
        known.ran = known.ran.max(new.ran);
    }

    pub fn merge(&mut self, other: SourceFile) {
        other.lines.into_iter().for_each(|(number, ran)| self.add_line(number, ran));
        other.functions.into_iter().for_each(|(first, function)| self.add_function(first, function));
    }

    /// Each function with its first and last line, and whether it ran.
    pub fn spans(&self) -> impl Iterator<Item = (&Function, u32, u32, bool)> {
        self.functions.iter().map(|(first, function)| {
            let next = self
                .functions
                .range(first.saturating_add(1)..)
                .next()
                .map(|(next, _)| next.saturating_sub(1));
            let last = function.last.or(next).unwrap_or(u32::MAX).max(*first);
            (
                function,
                *first,
                last,
                function.ran.unwrap_or_else(|| self.lines.range(*first..=last).any(|(_, ran)| *ran)),
            )
        })
    }
}
