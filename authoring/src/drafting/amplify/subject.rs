//! One operation as its test sends it, with the steps that belong to what it makes.

use std::collections::BTreeSet;

use serde_json::Value;

use super::call::Call;
use super::catalog::{Catalog, Operation};
use super::renaming::{Renaming, letters, suffixed};

/// How many of the reads that follow it in its test are looked at.
const MAX_READS: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Subject {
    /// The operation.
    pub name: String,
    pub call: Call,
    pub covers: Vec<String>,
    pub is_write: bool,
    /// No probe of the suite sends it.
    pub is_new: bool,
    /// The reads that bind what it has made, for `undo`.
    pub finders: Vec<Call>,
    /// The steps that remove what it has made.
    pub undo: Vec<Call>,
    /// The reads that follow it in its test.
    pub reads: Vec<Call>,
    /// The names that it gives, and that nothing has before it.
    pub names: BTreeSet<String>,
    /// The forms of the last page before it.
    pub forms: Vec<Value>,
}

impl Subject {
    pub fn of(catalog: &Catalog, operation: &Operation) -> Self {
        let (trace, moved) = (&catalog.traces[operation.trace], catalog.moved(operation));
        let (earlier, later) = (&trace.moves[..operation.index], &trace.moves[operation.index + 1..]);
        let known: BTreeSet<_> = earlier.iter().flat_map(|it| catalog.made(&it.call)).collect();
        let mut names = catalog.new_names(&moved.call);
        names.retain(|name| !known.contains(name) && !catalog.seed_names.contains(name));
        let next = later.iter().take_while(|it| !it.is_write).filter(|it| it.is_accepted && moved.is_write);
        let next: Vec<_> = next.map(|it| &it.call).filter(|call| !call.0.contains_key("received")).collect();
        let cleaned: BTreeSet<_> = trace.finally.iter().flat_map(Call::symbols).collect();
        let finders = next.iter().filter(|call| call.binds().any(|symbol| cleaned.contains(symbol)));
        let finders: Vec<_> = finders.map(|call| (*call).clone()).collect();
        let own =
            finders.iter().chain([&moved.call]).flat_map(Call::binds).chain(&names).collect::<BTreeSet<_>>();
        let undo =
            trace.finally.iter().filter(|call| catalog.handles(call).iter().any(|it| own.contains(it)));
        let mut undo: Vec<_> = undo.filter(|_| moved.is_write).cloned().collect();
        if moved.is_write
            && undo.is_empty()
            && !catalog.handles(&moved.call).iter().any(|it| known.contains(it))
        {
            undo.extend(moved.call.binds().filter_map(|symbol| catalog.remover(symbol)));
        }
        let pages = earlier.iter().rev().filter_map(|it| it.sight.as_ref()?.body["forms"].as_array());
        Subject {
            name: operation.name.clone(),
            call: if moved.is_write { moved.call.clone() } else { moved.call.lacking(&["bind", "until"]) },
            covers: trace.covers.clone(),
            is_write: moved.is_write,
            is_new: operation.trace >= catalog.written || trace.test.starts_with("flows/"),
            reads: next.iter().take(MAX_READS).map(|call| call.lacking(&["bind", "until"])).collect(),
            forms: pages.take(1).flatten().cloned().collect(),
            finders,
            undo,
            names,
        }
    }

    /// The symbols that it and its finders bind.
    pub fn binds(&self) -> impl Iterator<Item = &String> {
        self.finders.iter().chain([&self.call]).flat_map(Call::binds)
    }

    /// What keeps the things of `variant`, the attempt with this `number`, apart from those of other attempts.
    pub fn apart(&self, variant: &Call, number: usize, needs_new_names: bool) -> Renaming {
        let tag = letters(number);
        let mut renaming = Renaming::default();
        renaming.symbols.extend(self.binds().map(|symbol| (symbol.clone(), format!("{symbol} {tag}"))));
        let sent = variant.slots();
        for slot in self.call.slots().iter().filter(|slot| self.names.contains(&slot.text())) {
            let new = sent.iter().find(|it| it.place == slot.place).and_then(|it| it.value.as_str());
            let new = match new.filter(|new| !new.is_empty() && *new != slot.text()) {
                Some(new) => new.to_owned(),
                None if needs_new_names => suffixed(&slot.text(), &tag),
                None => continue,
            };
            renaming.texts.entry(slot.text()).or_insert(new);
        }
        renaming
    }
}
