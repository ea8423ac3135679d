//! Strings: which stretches are literal, and what the others mean.

use std::ops::Range;
use std::rc::Rc;

use yardstick_golden::time::{name_formats, scan};
use yardstick_golden::value::is_digits;
use yardstick_golden::{Alphabet, Form, Part, Path, Reading, Shape, Symbol, Template};

use super::columns::{Column, columns};
use super::context::Context;
use super::memory::{Memory, Question};
use super::place::{Place, TIMING_KEY};
use super::resolver::resolve;
use super::sample::Seen;
use super::spelling::{are_passwords, is_cursor, may_be_made_up, split_word};
use super::stretch::Stretch;
use super::tokens::{Look, TokenCache};
use super::{dated_numbers, rows};

/// A longer run of letters may be a checksum or a token.
const LONGEST_WORD: usize = 24;

/// Infers the templates of one step's strings.
pub(super) struct Texts<'t> {
    context: &'t Context<'t>,
    /// The symbols that are looked for inside any text, each with its value in the first pass.
    sought: Vec<(&'t Symbol, String)>,
    /// The values that this step binds, in the first pass.
    bound_here: Vec<String>,
}

impl<'t> Texts<'t> {
    pub fn new<T>(context: &'t Context<'t>, samples: &Seen<'t, T>) -> Self {
        let first = samples.first_sample();
        let with_value = |symbol| Some((symbol, first.value(symbol)?.into_owned()));
        let sought = first.symbols().filter_map(with_value);
        Texts {
            sought: sought.filter(|(symbol, value)| is_sought(symbol, value, context, samples)).collect(),
            bound_here: first
                .bound
                .iter()
                .filter_map(|(symbol, ..)| with_value(symbol))
                .map(|it| it.1)
                .collect(),
            context,
        }
    }

    pub fn template(&self, texts: &Seen<&str>, place: Place, path: &Path, memory: &mut Memory) -> Template {
        let first = texts.first();
        let (columns, again) = self.cut(texts, place, &mut memory.tokens);
        self.ask_about_luck(first, &columns, memory);
        let near_a_year = place.near_a_year || has_a_near_year(first, texts.first_sample());
        let is_one_id = self.context.vocabulary.is_id(place.key) && has_one_number(first) && !place.in_text;
        let place = Place { is_in_an_id: is_one_id && place.key_of.is_none(), ..place };
        let mut template = Template::default();
        for (number, Column { look, ranges }) in columns.iter().enumerate() {
            let range = &ranges[0];
            if *look == Look::Mark {
                template.push_text(&first[range.clone()]);
                continue;
            }
            let passes =
                texts.passes.iter().zip(ranges).map(|((sample, text), at)| (*sample, &text[at.clone()]));
            let again =
                texts.again.zip(again[number].clone()).map(|((sample, text), at)| (sample, &text[at]));
            let values = Seen { passes: passes.collect(), again };
            let mut place = Place { near_a_year, is_bound: self.is_bound(first, range), ..place };
            if columns.len() > 1 || place.in_text {
                place = place.within(first, range, *look == Look::Number);
            }
            let stretch = Stretch { context: self.context, values: &values, look, place, path };
            if self.is_plain_word(&stretch) || self.is_typed(&stretch, first, range) {
                template.push_text(values.first());
            } else if let Some(parts) = dated_numbers::parts(&stretch, memory) {
                parts.into_iter().for_each(|part| template.push(part));
            } else if !self.push_numbered_word(&stretch, &mut template, memory) {
                template.push(
                    resolve(&stretch, memory).map_or_else(|| Part::Text(values.first().into()), Part::Hole),
                );
            }
        }
        rows::allow_the_weeks_year(&mut template);
        if is_digits(first) {
            keep_digits(&mut template);
        }
        template
    }

    /// The columns of the passes' texts, and for each its place in the second run's text, where that lines up.
    fn cut(
        &self,
        texts: &Seen<&str>,
        place: Place,
        cache: &mut TokenCache,
    ) -> (Vec<Column>, Vec<Option<Range<usize>>>) {
        let first = texts.first();
        let known = self.held_by(texts);
        if known.is_empty()
            && let Some(start) = self.made_up(texts, place)
        {
            let column = |look, range| Column { look, ranges: vec![range; texts.passes.len()] };
            let again = texts.again.map(|_| start..first.len());
            return (
                vec![column(Look::Mark, 0..start), column(Look::Blob, start..first.len())],
                vec![None, again],
            );
        }
        let (all, count): (Vec<_>, _) = (texts.all().map(|(_, text)| *text).collect(), texts.passes.len());
        if known.is_empty() && !place.in_text && are_passwords(&all) {
            let whole = 0..first.len();
            let column = Column { look: Look::Password, ranges: vec![whole.clone(); count] };
            return (vec![column], vec![texts.again.map(|_| whole)]);
        }
        let mut cut = Vec::<Rc<[_]>>::new();
        for (sample, text) in texts.all() {
            let is_as_the_first = known.is_empty() && *text == first;
            let same = cut.first().filter(|_| is_as_the_first).cloned();
            cut.push(same.unwrap_or_else(|| cache.tokens(text, sample, &known, self.context.vocabulary)));
        }
        // On one instance the second run is all that shows where a random value begins and ends.
        if texts.moved_again() && !self.context.is_calibrated() {
            let mut together = columns(&all, &cut);
            if together.iter().all(|column| column.is_one_value(&all)) {
                let again = together.iter_mut().map(|column| column.ranges.pop()).collect();
                return (together, again);
            }
        }
        let own = columns(&all[..count], &cut[..count]);
        let again = match texts.again {
            Some((_, text)) if text == first => {
                own.iter().map(|column| Some(column.ranges[0].clone())).collect()
            }
            Some((_, text)) => {
                let pair = columns(&[first, text], &[cut[0].clone(), cut[count].clone()]);
                let partner = |column: &Column| {
                    let index =
                        pair.binary_search_by_key(&column.ranges[0].end, |it| it.ranges[0].end).ok()?;
                    (pair[index].ranges[0] == column.ranges[0]).then(|| pair[index].ranges[1].clone())
                };
                own.iter().map(partner).collect()
            }
            None => vec![None; own.len()],
        };
        (own, again)
    }

    /// Whether all of the text is the value of a symbol that an earlier step bound.
    pub fn is_bound_earlier(&self, texts: &Seen<&str>) -> bool {
        let is_it = |symbol: &&Symbol| {
            !symbol.is_given()
                && texts.all().all(|(sample, text)| sample.value(symbol).as_deref() == Some(text))
        };
        !self.bound_here.iter().any(|value| value == texts.first()) && self.held_by(texts).iter().any(is_it)
    }

    /// The sought symbols whose values are in the text of every sample. A token that is issued anew is not.
    fn held_by(&self, texts: &Seen<&str>) -> Vec<&'t Symbol> {
        let holds = |text: &str, value: &str| {
            text.contains(value)
                || (text.contains(['%', '+'])
                    && Form::Encoded.spellings(value).iter().any(|it| text.contains(&**it)))
        };
        let is_everywhere = |symbol: &Symbol| {
            texts.all().all(|(sample, text)| sample.value(symbol).is_none_or(|value| holds(text, &value)))
        };
        let in_first = self.sought.iter().filter(|(_, value)| holds(texts.first(), value));
        in_first
            .map(|(symbol, _)| *symbol)
            .filter(|symbol| symbol.is_given() || is_everywhere(symbol))
            .collect()
    }

    /// Where the made-up part starts, if one instance's text is a token by its name: after any `prefix_`.
    fn made_up(&self, texts: &Seen<&str>, place: Place) -> Option<usize> {
        let (text, vocabulary) = (texts.first(), self.context.vocabulary);
        if !self.context.may_be_instances_own()
            || texts.has_moved()
            || place.in_text
            || place.key_of.is_some()
        {
            return None;
        }
        let is_prefix =
            |end: &usize| *end > 2 && text[..*end].bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        let start = text.rfind('_').map(|mark| mark + 1).filter(is_prefix).unwrap_or(0);
        let word = &text[start..];
        let is_plain = |piece: &str| is_digits(piece) || piece.bytes().all(|it| it.is_ascii_lowercase());
        let is_one_word = word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            || (word.bytes().all(|byte| Alphabet::Token.contains(byte))
                && vocabulary.is_link_token(place.key)
                && !word.split(['-', '_']).all(is_plain));
        (is_one_word
            && may_be_made_up(word, place.key, vocabulary)
            && !self.context.sending.has_literal(text))
        .then_some(start)
    }

    /// Asks for a tick if a signed text with a time in it comes again, as it would if it were issued anew.
    fn ask_about_luck(&self, text: &str, columns: &[Column], memory: &mut Memory) {
        let has = |look| columns.iter().any(|column| column.look == look);
        if has(Look::Time) && has(Look::Blob) {
            note_issued(text, self.context, memory);
        }
    }

    fn is_bound(&self, text: &str, range: &Range<usize>) -> bool {
        let mut places =
            self.bound_here.iter().filter(|value| !is_digits(value)).flat_map(|it| text.match_indices(it));
        places.any(|(start, value)| start <= range.start && range.end <= start + value.len())
    }

    /// Whether a stretch is an ordinary word that never changed. Most of a page is, and no recogniser would take it.
    fn is_plain_word(&self, stretch: &Stretch) -> bool {
        let word = stretch.text();
        *stretch.look == Look::Word
            && self.context.is_calibrated()
            && !stretch.values.has_moved()
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (2..=LONGEST_WORD).contains(&word.len())
            && stretch.rule().is_none()
            && (stretch.saw_another_day() || name_formats(word).is_empty())
    }

    /// Whether a constant stretch is one that the suite spells out, or a negative number, which is never an id.
    fn is_typed(&self, stretch: &Stretch, text: &str, range: &Range<usize>) -> bool {
        let sending = self.context.sending;
        let is_negative =
            text[..range.start].strip_suffix('-').is_some_and(|it| !it.ends_with(char::is_alphanumeric));
        stretch.values.is_constant()
            && match stretch.look {
                Look::Known(..) => false,
                Look::Number => is_negative || sending.covers(text, range.clone()),
                Look::Time => sending.covers(text, range.clone()),
                _ => sending.covers(text, range.clone()) || sending.has_literal(stretch.text()),
            }
    }

    /// Handles a word such as `T7` or `12ms`, whose letters stay and whose number may mean something.
    fn push_numbered_word(&self, stretch: &Stretch, template: &mut Template, memory: &mut Memory) -> bool {
        let (prefix, _, suffix) = split_word(stretch.text());
        let digits = stretch.values.filter_map(|word| {
            let (before, digits, after) = split_word(word);
            (before == prefix && after == suffix && !digits.is_empty()).then_some(digits)
        });
        if *stretch.look != Look::Word
            || digits.all().count() < stretch.values.all().count()
            || !suffix.bytes().all(|byte| byte.is_ascii_alphabetic())
        {
            return false;
        }
        // `v1`, `utf8` and `h2` are words, unless the number in them is seen to change.
        let is_kind =
            || self.context.survey.bound_kinds.iter().any(|it| self.context.vocabulary.means(prefix, it));
        let may_be_id = suffix.is_empty() && (prefix.starts_with(char::is_uppercase) || is_kind());
        if !(digits.has_moved() || may_be_id || suffix == "ms") {
            return false;
        }
        let key = if suffix == "ms" { TIMING_KEY } else { prefix };
        let place =
            Place { key, in_text: true, in_list: false, siblings: None, before: prefix, ..stretch.place };
        let Some(hole) =
            resolve(&Stretch { values: &digits, look: &Look::Number, place, ..*stretch }, memory)
        else {
            return false;
        };
        template.push_text(prefix);
        template.push(Part::Hole(hole));
        template.push_text(suffix);
        true
    }
}

/// Notes a value that carries its time of issue, and asks for a tick if an earlier step gave the same.
pub(super) fn note_issued(value: &str, context: &Context, memory: &mut Memory) {
    let step = context.facts.index;
    if *memory.issued.entry(value.to_owned()).or_insert(step) < step {
        memory.ask(Question::Luck { step });
    }
}

/// Whether `text` has a number that is this year, or one of the two beside it.
pub(super) fn has_a_near_year(text: &str, sample: &super::sample::Sample) -> bool {
    let Some(now) = yardstick_golden::time::Zone::UTC.civil(sample.timeline.now.end) else { return false };
    let years = text.split(|c: char| !c.is_ascii_digit()).filter(|number| number.len() == 4);
    years.filter_map(|year| year.parse::<i16>().ok()).any(|year| year.abs_diff(now.year()) <= 1)
}

/// Whether `symbol` is recognised inside any text: what the run gave, and bound values that are no plain numbers.
fn is_sought<T>(symbol: &Symbol, value: &str, context: &Context, samples: &Seen<T>) -> bool {
    if symbol.is_given() {
        return value.len() >= 6;
    } else if value.len() < 3 || is_digits(value) || scan(value).iter().any(|time| time.length == value.len())
    {
        return false;
    }
    if samples.all().any(|(sample, _)| sample.value(symbol).is_some_and(|other| other != value)) {
        // The step that binds it freezes what it is made of.
        return value.len() >= 4 && samples.first_sample().bound.iter().all(|(own, ..)| own != symbol);
    }
    // Without colours to go by, a code such as `TASK-7` or `a3f2` may be another on another instance.
    let is_code = value.len() < 16
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && value.contains(|c: char| c.is_ascii_digit());
    (is_code || is_cursor(value)) && !context.is_coloured() && !context.sending.has_literal(value)
}

/// Whether `text` has no space, and one run of digits.
fn has_one_number(text: &str) -> bool {
    !text.contains(' ') && text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).count() == 1
}

/// Makes a bound id that is all of a string stay digits. A piece of a token may be digits by chance.
fn keep_digits(template: &mut Template) {
    template.edit_holes(|_, hole| {
        for reading in &mut hole.readings {
            if let Reading::Symbol { symbol, shape: shape @ None, form } = reading
                && !matches!(form, Form::First(_) | Form::Last(_))
                && !symbol.is_generated()
            {
                *shape = Some(Shape::Integer);
            }
        }
    });
}
