//! What the whole recording shows, gathered before any one value is explained.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Path, Segment, Symbol};
use yardstick_vocabulary::Vocabulary;

use super::field::{Field, PLAIN_OBJECT, field};
use super::sample::Sample;

type Object = Map<String, Value>;

/// Calls `visit` with each key in `value`, its object, and its value.
fn each_field<'v>(value: &'v Value, visit: &mut impl FnMut(&'v str, &'v Object, &'v Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_field(item, visit)),
        Value::Object(map) => {
            for (key, item) in map {
                visit(key, map, item);
                each_field(item, visit);
            }
        }
        _ => {}
    }
}

fn field_at(place: &Path, observation: &Value) -> Option<Field> {
    let (Segment::Key(key), parents) = place.0.split_last()? else { return None };
    Some(field(key, Path(parents.to_vec()).get(observation)?.as_object()))
}

/// The lists of two or more words in objects that are not plain.
fn lists_of_words(observation: &Value) -> HashSet<(Field, Vec<&str>)> {
    let mut found = HashSet::new();
    each_field(observation, &mut |key, object, value| {
        let list = value.as_array().filter(|list| list.len() > 1 && object.len() > PLAIN_OBJECT);
        if let Some(words) = list.and_then(|list| list.iter().map(Value::as_str).collect()) {
            found.insert((field(key, Some(object)), words));
        }
    });
    found
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The tables whose coloured ids each field held.
    pub(super) colours: HashMap<Field, BTreeSet<String>>,
    /// The tables that each kind's symbols came from.
    pub(super) tables: HashMap<String, BTreeSet<String>>,
    /// The kinds that were bound from each field, or sent under each name.
    pub(super) kinds: HashMap<Field, BTreeSet<String>>,
    /// Every kind that a step binds.
    pub(super) bound_kinds: BTreeSet<String>,
    /// Fields whose lists of words the app itself gave in several orders. Where such a list held still, that was
    /// luck, or the order of one database engine.
    pub(super) sets: HashSet<Field>,
    /// The numbers that the first pass showed as the ids of rows.
    pub(super) row_ids: BTreeSet<u64>,
    /// Each generated id that the coloured pass showed, by its table and its value without colouring.
    pub generated: HashSet<(String, i64)>,
}

impl Survey {
    /// Takes in a sample with coloured ids. These come before all else.
    pub fn add_colours(&mut self, sample: &Sample) {
        let mut table = |value: &Value| {
            let id = text_of(value).filter(|text| is_digits(text))?.parse().ok()?;
            let (table, plain) = sample.palette.table_of(id).zip(sample.palette.uncoloured(id))?;
            self.generated.insert((table.to_owned(), plain));
            Some(table.to_owned())
        };
        for (symbol, value, _) in sample.bound {
            if let Some(table) = table(value) {
                self.tables.entry(symbol.kind().to_owned()).or_default().insert(table);
            }
        }
        each_field(sample.observation, &mut |key, object, value| {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            for table in values.iter().filter_map(&mut table) {
                self.colours.entry(field(key, Some(object))).or_default().insert(table.clone());
                self.colours.entry(field(key, None)).or_default().insert(table);
            }
        });
    }

    /// Takes in where a step of the first pass bound its symbols from.
    pub fn add_binds(&mut self, sample: &Sample, vocabulary: &Vocabulary) {
        for (symbol, _, place) in sample.bound {
            self.bound_kinds.insert(symbol.kind().to_owned());
            let field = place.as_ref().and_then(|place| field_at(place, sample.observation));
            let Some(field) = field.filter(|(key, _)| vocabulary.is_id(key)) else { continue };
            // A row made at install time has no colour, but others in the same field have.
            let tables = self.colours.get(&field).filter(|tables| tables.len() == 1).cloned();
            self.tables.entry(symbol.kind().to_owned()).or_insert(tables.unwrap_or_default());
            self.kinds.entry(field).or_default().insert(symbol.kind().to_owned());
        }
    }

    /// Takes in the ids of the rows that a step of the first pass showed.
    pub fn add_rows(&mut self, sample: &Sample, vocabulary: &Vocabulary) {
        each_field(sample.observation, &mut |key, _, value| {
            if let Some(id) = text_of(value).and_then(|text| text.parse().ok())
                && vocabulary.is_id(key)
            {
                self.row_ids.insert(id);
            }
        });
    }

    /// Whether rows showed every id from 1 to `id`, as those of a new table do.
    pub(super) fn counts_up_to(&self, id: &str) -> bool {
        id.parse().is_ok_and(|id: u64| self.row_ids.range(..=id).filter(|it| **it > 0).count() as u64 == id)
    }

    /// Takes in that a step sent `symbol` under `name`.
    pub fn add_sent(&mut self, name: &str, symbol: &Symbol) {
        self.kinds.entry(field(name, None)).or_default().insert(symbol.kind().to_owned());
    }

    /// Takes in what one step gave in two passes that ran alike.
    pub fn add_pair(&mut self, first: &Value, other: &Value) {
        fn sorted<'v>((field, words): &(Field, Vec<&'v str>)) -> (Field, Vec<&'v str>) {
            let mut words = words.clone();
            words.sort_unstable();
            (field.clone(), words)
        }
        if std::ptr::eq(first, other) {
            return;
        }
        let own = lists_of_words(first);
        let contents: HashSet<_> = own.iter().map(sorted).collect();
        let is_shuffled = |list: &(Field, Vec<&str>)| !own.contains(list) && contents.contains(&sorted(list));
        self.sets.extend(lists_of_words(other).into_iter().filter(is_shuffled).map(|(field, _)| field));
    }

    /// Takes the kinds of `symbols` to be kinds that the suite binds.
    pub fn add_kinds<'s>(&mut self, symbols: impl Iterator<Item = &'s Symbol>) {
        self.bound_kinds
            .extend(symbols.filter(|symbol| !symbol.is_given()).map(|symbol| symbol.kind().to_owned()));
    }

    /// Whether the symbols of `kind` are known to come from several tables, and so may share a value.
    pub fn spans_tables(&self, kind: &str) -> bool {
        self.tables.get(kind).is_some_and(|tables| tables.len() > 1)
    }

    /// What the suite calls the rows of `table`: the one kind that means just that table, or its name.
    pub(super) fn kind_of(&self, table: &str) -> String {
        let mut kinds = self.tables.iter().filter(|(_, tables)| tables.len() == 1 && tables.contains(table));
        match (kinds.next(), kinds.next()) {
            (Some((kind, _)), None) => kind.clone(),
            // The table's own name must not pass for a kind that the suite uses for something else.
            _ if self.bound_kinds.contains(table) => format!("{table}_row"),
            _ => table.to_owned(),
        }
    }
}
