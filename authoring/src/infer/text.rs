//! Strings: which stretches are literal, and what the others mean.

use std::ops::Range;

use yardstick_golden::value::{is_digits, run_length};
use yardstick_golden::{
    Alphabet, Evidence, Form, Hole, Origin, OriginPart, Part, Reading, Shape, Symbol, Template,
};

use super::random::{is_named_made_up, is_speakable, may_be_made_up};
use super::tokens::{Column, LONG_RUN, Look, ORIGIN_PARTS, columns, is_cursor, tokens};
use super::{Inference, Place, Seen, ids, is_constant, names};

/// Names of values that are one of a few words.
const CHOICES: [&str; 11] =
    ["status", "state", "result", "outcome", "type", "kind", "role", "mode", "reason", "action", "phase"];

/// The name that a stretch of text is given by what comes before it, as in `task_id=`, `/tasks/` or
/// `Task #`; and whether the marks between say that it names one thing and counts nothing.
fn name_before(before: &str) -> (&str, bool) {
    let gap = before
        .trim_end_matches("%2F")
        .trim_end_matches("%3D")
        .trim_end_matches(['=', '/', '#', '-', ':', ' ', '"', '[', '_']);
    let marks = &before[gap.len()..];
    let start = gap.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_').len();
    (if marks.len() <= 3 { &gap[start..] } else { "" }, marks.contains(['/', '#', '-', '%']))
}

/// The place of the stretch `range` of a `text` that stands at `whole`. A number is named by the word
/// before it, and anything else only by a parameter's name.
fn place_within<'p>(text: &'p str, range: &Range<usize>, look: &Look, whole: Place<'p>) -> Place<'p> {
    let (before, is_number) = (&text[..range.start], *look == Look::Number);
    let (name, names_one) = name_before(before);
    let unit = text[range.end..].trim_start().strip_prefix("ms");
    // As in `· 1 comment`.
    let is_counting = !names_one
        && text[range.end..].strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase));
    let key = match name {
        _ if is_number && unit.is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) => "took_ms",
        "" if is_number && !before.is_empty() => {
            if is_counting {
                "count"
            } else {
                ""
            }
        }
        name if !name.is_empty() && (is_number || before.ends_with('=')) => name,
        _ => return Place { in_text: true, in_list: names_one, key_of: None, ..whole },
    };
    Place { key, owner: whole.owner, in_list: names_one, in_text: true, ..Place::default() }
}

impl Inference<'_> {
    pub(super) fn template(&mut self, texts: &Seen<&str>, place: Place) -> Template {
        let first = texts[0].1;
        let known = self.recognised();
        let cut: Vec<_> =
            texts.iter().map(|(sample, text)| tokens(text, &self.samples[*sample], known)).collect();
        let whole: Vec<_> = texts.iter().map(|(_, text)| *text).collect();
        let columns = self.made_up(first, place).filter(|_| is_constant(texts)).map_or_else(
            || columns(&whole, &cut),
            |start| {
                let column = |look, range: Range<usize>| Column { look, ranges: vec![range; texts.len()] };
                vec![column(Look::Mark, 0..start), column(Look::Blob, start..first.len())]
            },
        );
        let mut template = Template::default();
        for Column { look, ranges } in &columns {
            let values: Vec<_> = texts
                .iter()
                .zip(ranges)
                .map(|((sample, text), range)| (*sample, &text[range.clone()]))
                .collect();
            let range = ranges[0].clone();
            let place = if columns.len() > 1 || place.in_text {
                place_within(first, &range, look, place)
            } else {
                place
            };
            let is_negative = *look == Look::Number
                && first[..range.start]
                    .strip_suffix('-')
                    .is_some_and(|before| !before.ends_with(char::is_alphanumeric));
            let is_typed = *look != Look::Mark
                && is_constant(&values)
                && (is_negative || self.sending.covers(first, range));
            let may_vary = !self.is_calibrated() || !is_constant(&values);
            match look {
                Look::Known(..) => template.push(Part::Hole(self.known(look))),
                Look::Mark => template.push_text(values[0].1),
                _ if is_typed => template.push_text(values[0].1),
                // A piece of a token may happen to be all digits, or all letters.
                _ if let Some(piece) = self.piece(&values).filter(|_| may_vary) => {
                    template.push(Part::Hole(piece))
                }
                Look::Word | Look::Blob => self.word(look, &values, place, &mut template),
                _ => template.push(
                    self.hole(look, &values, place)
                        .map_or_else(|| Part::Text(values[0].1.to_owned()), Part::Hole),
                ),
            }
        }
        if is_digits(first) {
            template.edit_holes(|_, hole| ids::keep_digits(hole));
        }
        template
    }

    /// The symbols that are recognised inside any text: what the run gave, and, without colours to go by,
    /// bound ids such as `TASK-7` or `a3f2` that are not plain numbers.
    fn recognised(&self) -> &[Symbol] {
        let sample = &self.samples[0];
        let is_recognised = |symbol: &&Symbol| {
            let Some(value) =
                sample.value(symbol).filter(|_| symbol.is_given() || self.evidence != Evidence::ColouredIds)
            else {
                return false;
            };
            if symbol.is_given() {
                return value.len() >= 6;
            }
            let is_code = (3..16).contains(&value.len())
                && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
            let stayed = self.samples.iter().all(|other| other.value(symbol).as_ref() == Some(&value));
            is_code
                && stayed
                && !is_digits(&value)
                && value.contains(|c: char| c.is_ascii_digit())
                && yardstick_golden::time::scan(&value).is_empty()
                && !self.sending.has_literal(&value)
        };
        self.recognised.get_or_init(|| sample.symbols().filter(is_recognised).cloned().collect())
    }

    fn known(&self, look: &Look) -> Hole {
        let readings = match look {
            Look::Known(symbol, encoded) => vec![Reading::Symbol {
                symbol: symbol.clone(),
                shape: None,
                form: if *encoded { Form::Encoded } else { Form::Plain },
            }],
            _ => vec![],
        };
        Hole::new(readings, "it is the value of this symbol")
    }

    /// Where the made-up part starts, if one instance's `text` is a token by its name: after any `prefix_`.
    fn made_up(&self, text: &str, place: Place) -> Option<usize> {
        let start = text.rfind('_').map(|mark| mark + 1).filter(|start| {
            *start > 2 && text[..*start].bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        });
        let word = &text[start.unwrap_or(0)..];
        let is_one_word = word.bytes().all(|byte| Alphabet::Token.contains(byte))
            && (!names::is_id(place.key) && !names::has_word(place.key, &["code", "key"])
                || word.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let is_given = self
            .recognised()
            .iter()
            .any(|symbol| self.samples[0].value(symbol).is_some_and(|value| text.contains(&*value)));
        let is_random = !self.is_calibrated()
            && !place.in_text
            && place.key_of.is_none()
            && is_one_word
            && !is_given
            && !self.sending.has_literal(text);
        (is_random && may_be_made_up(word, place.key) && !Shape::Uuid { upper: false }.fits(word))
            .then_some(start.unwrap_or(0))
    }

    fn hole(&mut self, look: &Look, values: &Seen<&str>, place: Place) -> Option<Hole> {
        let literal = Reading::Literal(values[0].1.to_owned());
        let is_typed = is_constant(values) && self.sending.has_literal(values[0].1);
        match look {
            Look::Origin(index) => {
                let (part, form) = ORIGIN_PARTS[*index];
                let own = Reading::Origin(part, form);
                // On loopback the server's address is the client's too.
                let may_be_fixed =
                    is_constant(values) && part == OriginPart::Hostname && Origin::is_loopback(values[0].1);
                (!is_typed).then(|| {
                    Hole::new(
                        [own].into_iter().chain(may_be_fixed.then_some(literal)).collect(),
                        "it is the target's own address",
                    )
                })
            }
            Look::Localhost if !is_typed => Some(Hole::new(
                vec![Reading::Origin(OriginPart::BaseOrLocalhost, Form::Plain)],
                "the app calls itself this, whatever its address",
            )),
            Look::Time if values.iter().all(|(_, value)| Shape::Number.fits(value)) => {
                self.number(values, place)
            }
            Look::Time => self.time(values, place),
            Look::Age if !is_typed => self.age(values),
            Look::Number => self.number(values, place),
            _ => None,
        }
    }

    fn word(&mut self, look: &Look, values: &Seen<&str>, place: Place, template: &mut Template) {
        let (first, constant) = (values[0].1, is_constant(values));
        // A key in a small alphabet, such as base32, need not look random. That a step binds it says enough.
        if !self.is_calibrated()
            && first.len() >= 16
            && first.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            && !self.sending.has_literal(first)
            && !self.bound_to(values).is_empty()
            && let Some(hole) = self.random(values, place)
        {
            return template.push(Part::Hole(hole));
        }
        if constant
            && (self.sending.has_literal(first)
                || !first.contains(|c: char| c.is_ascii_digit()) && *look == Look::Word)
        {
            return template.push_text(first);
        }
        if *look == Look::Word && self.numbered_word(values, place, template) {
            return;
        }
        // The digest of a binary body is yardstick's own, and is as fixed as the body is.
        let is_digest = place.key == "sha256" && place.siblings.is_some_and(|map| map.contains_key("bytes"));
        let is_scrambled = |value: &str| {
            value.contains(|c: char| c.is_ascii_digit())
                || value.chars().skip(1).any(char::is_uppercase) && value.contains(char::is_lowercase)
        };
        let hole = if (*look == Look::Blob || first.len() >= 6)
            && values.iter().all(|(_, value)| is_cursor(value))
            && (!constant || self.evidence != Evidence::ColouredIds)
        {
            Some(Hole::new(
                vec![Reading::Any(Shape::Cursor)],
                "it is base64 for text with an id or a time in it",
            ))
        } else if !constant {
            // Plain words that change are not noise to be blanked: the test is unstable, and will be named.
            let is_even = values.iter().all(|(_, value)| value.len() == first.len());
            let are_words = !place.in_text
                && names::has_word(place.key, &CHOICES)
                && values.iter().all(|(_, value)| is_speakable(value));
            (values.iter().any(|(_, value)| is_scrambled(value))
                || (is_even && ((first.len() >= 8 && !are_words) || !self.bound_to(values).is_empty())))
            .then(|| self.random(values, place))
            .flatten()
        } else if self.is_calibrated()
            || is_digest
            || (first.len() > LONG_RUN && !is_named_made_up(place.key))
        {
            None
        } else {
            (*look == Look::Blob).then(|| self.random(values, place)).flatten()
        };
        template.push(hole.map_or_else(|| Part::Text(first.to_owned()), Part::Hole));
    }

    /// Handles a word such as `T7` or `12ms`, whose letters stay and whose number may mean something.
    fn numbered_word(&mut self, values: &Seen<&str>, place: Place, template: &mut Template) -> bool {
        fn split(word: &str) -> (&str, &str, &str) {
            let (prefix, rest) = word.split_at(run_length(word, |byte| byte.is_ascii_alphabetic()));
            let (digits, suffix) = rest.split_at(run_length(rest, |byte| byte.is_ascii_digit()));
            (prefix, digits, suffix)
        }
        let (prefix, _, suffix) = split(values[0].1);
        let fits = |(_, word): &(usize, &str)| matches!(split(word), (p, digits, s) if p == prefix && s == suffix && !digits.is_empty());
        if !values.iter().all(fits)
            || !suffix.bytes().all(|byte| byte.is_ascii_alphabetic())
            || !self.bound_to(values).is_empty()
                && !is_constant(values)
                && self.evidence != Evidence::ColouredIds
        {
            return false;
        }
        let digits: Vec<_> = values.iter().map(|(sample, word)| (*sample, split(word).1)).collect();
        let place = Place {
            key: if suffix == "ms" { "took_ms" } else { prefix },
            in_text: true,
            owner: place.owner,
            ..Place::default()
        };
        // `v1`, `utf8` and `h2` are words, unless the number in them is seen to change.
        let may_be_id = suffix.is_empty()
            && prefix != "v"
            && (prefix.starts_with(char::is_uppercase)
                || self.survey.bound_kinds.iter().any(|kind| names::means(prefix, kind)));
        let Some(hole) = (!is_constant(&digits) || may_be_id || suffix == "ms")
            .then(|| self.number(&digits, place))
            .flatten()
        else {
            return false;
        };
        template.push_text(prefix);
        template.push(Part::Hole(hole));
        template.push_text(suffix);
        true
    }
}
