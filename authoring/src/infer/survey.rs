//! What the whole recording shows, gathered before any one value is explained.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value};
use yardstick_golden::time::{Found, scan};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Path, Segment, Symbol};
use yardstick_runtime::{Sent, StepRun};
use yardstick_suite::{DateRef, Piece, Step};

use super::names;
use crate::record::pass::Pass;

/// A field: its key, and which other keys its object has. The same field holds the same kind of id.
pub(super) type Field = (String, u64);

pub(super) fn field(key: &str, siblings: Option<&Map<String, Value>>) -> Field {
    let hash = |key: &String| {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        hasher.finish()
    };
    (key.to_owned(), siblings.map_or(0, |map| map.keys().map(hash).fold(0, u64::wrapping_add)))
}

fn each_field<'v>(
    value: &'v Value,
    holder: Option<(&'v str, &'v Map<String, Value>)>,
    visit: &mut impl FnMut(&'v str, &'v Map<String, Value>, &'v Value),
) {
    match (value, holder) {
        (Value::Array(items), _) => items.iter().for_each(|item| each_field(item, holder, visit)),
        (Value::Object(map), _) => {
            map.iter().for_each(|(key, item)| each_field(item, Some((key, map)), visit))
        }
        (_, Some((key, map))) => visit(key, map, value),
        _ => {}
    }
}

fn field_at(place: &Path, observation: &Value) -> Option<Field> {
    let (Segment::Key(key), parents) = place.0.split_last()? else { return None };
    Some(field(key, Path(parents.to_vec()).get(observation)?.as_object()))
}

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The tables whose coloured ids each field held; under signature 0, each key in any object.
    pub(super) colours: HashMap<Field, BTreeSet<String>>,
    /// The tables that each kind's symbols came from.
    pub(super) tables: HashMap<String, BTreeSet<String>>,
    /// The kinds that were bound from each field; under signature 0, that were sent under each name.
    pub(super) kinds: HashMap<Field, BTreeSet<String>>,
    /// Every kind that a step binds.
    pub(super) bound_kinds: BTreeSet<String>,
    /// Fields that were still 0, or held a fraction, in rows some seconds old, and so count no seconds. Each
    /// has the keys of the objects in which it was seen so.
    pub(super) resting: HashMap<String, HashSet<BTreeSet<String>>>,
    /// Fields whose lists of words the app itself gave in several orders.
    pub(super) sets: HashSet<Field>,
    /// Each generated id that the coloured pass showed, by its table and its value without colouring.
    pub generated: HashSet<(String, i64)>,
}

impl Survey {
    pub fn of(passes: &[&Pass]) -> Survey {
        let mut survey = Survey { sets: super::sets::find(passes), ..Survey::default() };
        for pass in passes.iter().filter(|pass| !pass.palette.is_empty()) {
            pass.steps().for_each(|step| survey.add_colours(pass, step));
        }
        let Some(first) = passes.first() else { return survey };
        for step in first.steps() {
            for (symbol, _, place) in &step.bound {
                survey.bound_kinds.insert(symbol.kind().to_owned());
                let field = place
                    .as_ref()
                    .zip(step.observation.as_deref())
                    .and_then(|(place, observation)| field_at(place, observation));
                let Some(field) = field.filter(|(key, _)| names::is_id(key)) else { continue };
                // A row made at install time has no colour, but others in the same field have.
                let tables = survey
                    .colours
                    .get(&field)
                    .filter(|tables| tables.len() == 1)
                    .cloned()
                    .unwrap_or_default();
                survey.tables.entry(symbol.kind().to_owned()).or_insert(tables);
                survey.kinds.entry(field).or_default().insert(symbol.kind().to_owned());
            }
            for sent in step.sent.iter().filter(|sent| names::subject(&sent.name).is_some()) {
                if let [Piece::Symbol(symbol)] = sent.text.pieces.as_slice() {
                    survey.kinds.entry(field(&sent.name, None)).or_default().insert(symbol.kind().to_owned());
                }
            }
        }
        for observation in first
            .runs
            .get("snapshot")
            .into_iter()
            .flat_map(|run| &run.steps)
            .filter_map(|step| step.observation.as_deref())
        {
            each_field(observation, None, &mut |key, siblings, value| {
                let rests = |text: &str| text == "0" || (text.contains('.') && text.parse::<f64>().is_ok());
                if text_of(value).is_some_and(|text| rests(&text)) {
                    survey
                        .resting
                        .entry(key.to_owned())
                        .or_default()
                        .insert(siblings.keys().cloned().collect());
                }
            });
        }
        survey
    }

    /// Whether `key` is known not to count seconds, in an object that is mostly like `siblings`. A task's
    /// `time_spent` says nothing about that of a log's entry.
    pub(super) fn is_resting(&self, key: &str, siblings: Option<&Map<String, Value>>) -> bool {
        self.resting.get(key).into_iter().flatten().any(|known| {
            siblings.is_none_or(|own| 2 * own.keys().filter(|key| known.contains(*key)).count() > own.len())
        })
    }

    /// Takes the kinds of `symbols` to be kinds that the suite binds.
    pub fn know<'s>(&mut self, symbols: impl Iterator<Item = &'s Symbol>) {
        self.bound_kinds
            .extend(symbols.filter(|symbol| !symbol.is_given()).map(|symbol| symbol.kind().to_owned()));
    }

    fn add_colours(&mut self, pass: &Pass, step: &StepRun) {
        let id = |value: &Value| text_of(value).filter(|text| is_digits(text))?.parse::<i64>().ok();
        let mut table = |value: &Value| {
            let (table, plain) =
                id(value).and_then(|id| pass.palette.table_of(id).zip(pass.palette.uncoloured(id)))?;
            self.generated.insert((table.to_owned(), plain));
            Some(table.to_owned())
        };
        for (symbol, value, _) in &step.bound {
            if let Some(table) = table(value) {
                self.tables.entry(symbol.kind().to_owned()).or_default().insert(table);
            }
        }
        let Some(observation) = &step.observation else { return };
        each_field(observation, None, &mut |key, siblings, value| {
            if let Some(table) = table(value) {
                self.colours.entry(field(key, Some(siblings))).or_default().insert(table.clone());
                self.colours.entry(field(key, None)).or_default().insert(table);
            }
        });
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

/// What the seed and one test sent, in the first pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sending {
    /// Each stretch of text that the suite spells out.
    literals: BTreeSet<String>,
    /// Names with the values typed under them.
    typed: HashSet<(String, String)>,
    /// The times in what the suite spells out.
    pub(super) literal_times: Vec<Found>,
    /// The relative dates.
    pub(super) dates: Vec<DateRef>,
    /// For each symbol, the names and titles that the step which bound it sent.
    titles: HashMap<Symbol, Vec<(String, String)>>,
}

impl Sending {
    pub fn add(&mut self, step: &Step, run: &StepRun) {
        const TITLES: [&str; 10] =
            ["name", "title", "username", "login", "email", "subject", "label", "slug", "text", "summary"];
        for piece in step.with_inner().into_iter().flat_map(Step::texts).flat_map(|text| &text.pieces) {
            match piece {
                Piece::Literal(text) if self.literals.insert(text.clone()) => {
                    let starts = text
                        .char_indices()
                        .filter(|(start, _)| !text[..*start].ends_with(char::is_alphanumeric));
                    self.literal_times.extend(starts.flat_map(|(start, _)| scan(&text[start..])));
                }
                Piece::Date(date) if !self.dates.contains(date) => self.dates.push(date.clone()),
                _ => {}
            }
        }
        let pair = |sent: &Sent| (sent.name.clone(), sent.value.clone());
        for sent in run.sent.iter().filter(|sent| sent.text.as_literal().is_some()) {
            self.literal_times
                .extend(scan(&sent.value).into_iter().filter(|found| found.stamp.unix.is_some()));
            self.typed.insert((names::words(&sent.name).concat(), sent.value.clone()));
        }
        let titles: Vec<_> =
            run.sent.iter().filter(|sent| names::has_word(&sent.name, &TITLES)).map(pair).collect();
        self.titles.extend(run.bound.iter().map(|(symbol, ..)| (symbol.clone(), titles.clone())));
    }

    /// Whether the suite spells out `text`, alone or inside something longer.
    pub(super) fn has_literal(&self, text: &str) -> bool {
        self.literals.contains(text)
            || (text.len() >= 6 && self.literals.iter().any(|literal| literal.contains(text)))
    }

    /// Whether the bytes `range` of `text` are part of a longer stretch that the suite spells out.
    pub(super) fn covers(&self, text: &str, range: std::ops::Range<usize>) -> bool {
        // A path's pieces, such as `/issues/1`, come back in links whatever the number in them means.
        let longer = self.literals.iter().filter(|literal| {
            literal.len() > range.len() && literal.len() <= text.len() && !literal.starts_with('/')
        });
        longer
            .flat_map(|literal| text.match_indices(literal.as_str()))
            .any(|(start, literal)| start <= range.start && range.end <= start + literal.len())
    }

    /// Whether the suite typed `value` under this name, in any style.
    pub(super) fn typed(&self, name: &str, value: &str) -> bool {
        self.typed.contains(&(names::words(name).concat(), value.to_owned()))
    }

    /// Whether `holder`, an object or a plain value, shows a name that `symbol` was made with.
    pub(super) fn is_titled(&self, symbol: &Symbol, holder: Result<&Map<String, Value>, &Value>) -> bool {
        self.titles.get(symbol).into_iter().flatten().any(|(name, title)| match holder {
            Ok(map) => map.get(name).is_some_and(|value| value == title),
            Err(value) => value == title || value.get(name).is_some_and(|value| value == title),
        })
    }
}
