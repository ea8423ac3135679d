//! What the suite sent, which explains much of what comes back.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Map, Value};
use yardstick_golden::time::{Found, scan, scan_any_language};
use yardstick_golden::{Hole, Part, Reading, Symbol, Template};
use yardstick_runtime::Sent;
use yardstick_suite::{DateRef, Piece, Step, Text};
use yardstick_vocabulary::{Vocabulary, words};

/// The most texts whose checksums are looked for.
const MOST_TEMPLATES: usize = 200;

/// Longer texts, each with an offset at which a shorter one stands in it.
type Places = Rc<[(Rc<str>, usize)]>;

/// What the seed and one test sent, in the first pass.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sending {
    /// Each stretch of text that the suite spells out.
    literals: BTreeSet<Rc<str>>,
    /// Where each text that was asked about stands in those. Pages ask about the same words again and again.
    places: RefCell<HashMap<String, Places>>,
    /// Names with the values typed under them.
    typed: HashSet<(String, String)>,
    /// The times in what the suite spells out.
    pub(super) literal_times: Vec<Found>,
    /// The relative dates.
    pub(super) dates: Vec<DateRef>,
    /// The texts that hold symbols.
    pub(super) templates: Vec<Template>,
    /// For each symbol, the names and titles that the step which bound it sent.
    titles: HashMap<Symbol, Vec<(String, String)>>,
}

/// `text` as a template; `None` unless it is made of literal text and at least one symbol.
fn template(text: &Text) -> Option<Template> {
    let mut template = Template::default();
    for piece in &text.pieces {
        match piece {
            Piece::Literal(text) => template.push_text(text),
            Piece::Symbol(symbol) => {
                template.push(Part::Hole(Hole::new(vec![Reading::symbol(symbol.clone())], "")))
            }
            _ => return None,
        }
    }
    template.as_literal().is_none().then_some(template)
}

impl Sending {
    /// Takes in `step`, and the values that it came to send.
    pub fn add(&mut self, step: &Step, sent: &[Sent], vocabulary: &Vocabulary) {
        for text in step.with_inner().into_iter().flat_map(Step::texts) {
            text.pieces.iter().for_each(|piece| self.add_piece(piece));
            if self.templates.len() < MOST_TEMPLATES && !step.is_read() {
                self.templates.extend(template(text).filter(|new| !self.templates.contains(new)));
            }
        }
        for sent in sent.iter().filter(|sent| sent.text.as_literal().is_some()) {
            self.literal_times
                .extend(scan(&sent.value).into_iter().filter(|found| found.stamp.unix.is_some()));
            self.typed.insert((words(&sent.name).concat(), sent.value.clone()));
        }
        let is_title = |sent: &&Sent| {
            words(&sent.name).iter().any(|word| vocabulary.is_label(word) || vocabulary.is_caption(word))
        };
        let titles: Vec<_> =
            sent.iter().filter(is_title).map(|sent| (sent.name.clone(), sent.value.clone())).collect();
        self.titles.extend(step.binds.iter().map(|bind| (bind.symbol.clone(), titles.clone())));
    }

    fn add_piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Literal(text) if self.literals.insert(text.as_str().into()) => {
                self.places.get_mut().clear();
                let starts =
                    text.char_indices().filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric));
                self.literal_times.extend(starts.flat_map(|(start, _)| scan_any_language(&text[start..])));
            }
            Piece::Date(date) if !self.dates.contains(date) => self.dates.push(date.clone()),
            _ => {}
        }
    }

    fn places_of(&self, text: &str) -> Places {
        if let Some(known) = self.places.borrow().get(text) {
            return known.clone();
        }
        let longer = self.literals.iter().filter(|it| it.len() > text.len() && it.contains(text));
        let places: Places = longer
            .flat_map(|it| {
                it.char_indices()
                    .filter(|(at, _)| it[*at..].starts_with(text))
                    .map(|(at, _)| (it.clone(), at))
            })
            .collect();
        self.places.borrow_mut().insert(text.to_owned(), places.clone());
        places
    }

    /// Whether the suite spells out `text`, alone or inside something longer.
    pub(super) fn has_literal(&self, text: &str) -> bool {
        self.literals.contains(text) || (text.len() >= 6 && !self.places_of(text).is_empty())
    }

    /// Whether the bytes `range` of `text` are part of a longer stretch that the suite spells out.
    pub(super) fn covers(&self, text: &str, range: std::ops::Range<usize>) -> bool {
        // A path's pieces, such as `/issues/1`, come back in links whatever the number in them means.
        self.places_of(&text[range.clone()]).iter().filter(|(literal, _)| !literal.starts_with('/')).any(
            |(literal, at)| {
                range
                    .start
                    .checked_sub(*at)
                    .is_some_and(|start| text.as_bytes()[start..].starts_with(literal.as_bytes()))
            },
        )
    }

    /// Whether the suite typed `value` under this name, in any style.
    pub(super) fn typed(&self, name: &str, value: &str) -> bool {
        self.typed.contains(&(words(name).concat(), value.to_owned()))
    }

    /// Whether `object` shows a name that `symbol` was made with.
    pub(super) fn titles_object(&self, symbol: &Symbol, object: &Map<String, Value>) -> bool {
        let mut titles = self.titles.get(symbol).into_iter().flatten();
        titles.any(|(name, title)| object.get(name).is_some_and(|value| value == title))
    }

    /// Whether `value` is such a name, or an object that shows one.
    pub(super) fn titles_value(&self, symbol: &Symbol, value: &Value) -> bool {
        match value {
            Value::Object(object) => self.titles_object(symbol, object),
            _ => self.titles.get(symbol).into_iter().flatten().any(|(_, title)| value == title),
        }
    }
}
