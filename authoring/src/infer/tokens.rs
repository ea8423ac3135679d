//! Cutting a string into the pieces that may each have a meaning.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use yardstick_golden::time::{Phrase, scan_any_language};
use yardstick_golden::value::{is_digits, run_length};
use yardstick_golden::{Form, Origin, OriginPart, Shape, Symbol};

use yardstick_vocabulary::Vocabulary;

use super::sample::Sample;
use super::spelling::{LONG_RUN, is_cursor, looks_random};

/// What a piece of text looks like.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Look {
    /// The value of a symbol that is recognised wherever it turns up; `true` if it is percent-encoded.
    Known(Symbol, bool),
    /// The part of the origin at this index of [`ORIGIN_PARTS`].
    Origin(usize),
    /// How an app that does not know its address calls itself.
    Localhost,
    Time,
    Age,
    Number,
    /// Random by the look of it.
    Blob,
    /// Random, with marks of any kind in it. Only several samples show that.
    Password,
    Word,
    /// One character that is no letter or digit.
    Mark,
}

/// In the order in which they are looked for.
pub(super) const ORIGIN_PARTS: [(OriginPart, Form); 8] = [
    (OriginPart::Base, Form::Plain),
    (OriginPart::Root, Form::Plain),
    (OriginPart::Base, Form::Encoded),
    (OriginPart::Root, Form::Encoded),
    (OriginPart::Host, Form::Plain),
    (OriginPart::Host, Form::Encoded),
    (OriginPart::Hostname, Form::Plain),
    (OriginPart::Prefix, Form::Plain),
];

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub look: Look,
    pub range: Range<usize>,
}

/// The tokens of the texts that were cut already, by the number of their pass. Pages share most of their lines.
#[derive(Debug, Default)]
pub(super) struct TokenCache(HashMap<usize, HashMap<String, Rc<[Token]>>>);

impl TokenCache {
    /// The most texts that it holds of one pass, and the longest.
    const LIMITS: (usize, usize) = (100_000, 1000);

    /// The tokens of `text`. `known` are the symbols to look for.
    pub fn tokens(
        &mut self,
        text: &str,
        sample: &Sample,
        known: &[&Symbol],
        words: &Vocabulary,
    ) -> Rc<[Token]> {
        let cut = || Rc::from(tokens(text, sample, known, words));
        if !known.is_empty() || text.len() > Self::LIMITS.1 {
            return cut();
        }
        let texts = self.0.entry(sample.pass).or_default();
        if let Some(tokens) = texts.get(text) {
            return tokens.clone();
        } else if texts.len() == Self::LIMITS.0 {
            texts.clear();
        }
        texts.entry(text.to_owned()).or_insert_with(cut).clone()
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

fn own_address(origin: &Origin, before: &str, rest: &str) -> Option<(Look, usize)> {
    let ends = |length: usize, ports_too: bool| {
        let after = &rest[length..];
        let goes_on = |mark| {
            after
                .strip_prefix(mark)
                .is_some_and(|after: &str| after.starts_with(|c: char| c.is_ascii_alphanumeric()))
        };
        length > 0
            && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !goes_on('.')
            && !goes_on('-')
            && (ports_too || !goes_on(':'))
    };
    let found = ORIGIN_PARTS.iter().enumerate().find_map(|(index, (part, form))| {
        let spellings = match part {
            // Under another name, a bare host is more likely a client's address or part of a mail address.
            OriginPart::Hostname => &origin.spellings(*part)[..1],
            OriginPart::Prefix if !(before.is_empty() || before.ends_with([' ', '"', '=', '(', '<'])) => {
                return None;
            }
            _ => origin.spellings(*part),
        };
        let lengths = spellings
            .iter()
            .filter(|spelling| rest.starts_with('%') || spelling.bytes().next() == rest.bytes().next())
            .map(|spelling| form.apply(spelling))
            .filter(|spelling| rest.starts_with(&**spelling));
        // A host with another port, or none, is some other server.
        let is_bare_host = *part == OriginPart::Hostname;
        lengths
            .map(|spelling| spelling.len())
            .find(|length| ends(*length, is_bare_host))
            .map(|length| (Look::Origin(index), length))
    });
    let localhost = ["http://localhost", "https://localhost"]
        .into_iter()
        .find(|name| rest.starts_with(name) && ends(name.len(), false));
    found.or(localhost.map(|name| (Look::Localhost, name.len())))
}

/// Whether the start of a long run looks like base64, by its many capitals, and not like a path.
fn is_encoded_file(head: &str) -> bool {
    let mut pieces = head.split(['/', '-', '_']).filter(|piece| !piece.is_empty()).take(2);
    head.bytes().filter(u8::is_ascii_uppercase).count() * 5 > head.len() && !pieces.any(is_plain)
}

/// Whether a piece of a run is a word or a number, as in a path.
fn is_plain(piece: &str) -> bool {
    piece.len() >= 3 && (is_digits(piece) || piece.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// The length of the random run at the start of `rest`. Marks belong to it unless they set off a word.
fn blob(rest: &str, is_first: bool) -> Option<usize> {
    let named = [Shape::Uuid { upper: false }, Shape::Uuid { upper: true }, Shape::PasswordHash];
    let named = named.iter().find_map(|shape| shape.lengths(rest).first().copied());
    named
        .filter(|length| {
            !rest[*length..].starts_with(|c: char| c.is_ascii_alphanumeric())
                && rest[..*length].matches('$').count() != 1
        })
        .or_else(|| {
            ["+/_-", "_-", ""].into_iter().find_map(|marks| {
                let belongs = |byte| is_word(byte) || marks.as_bytes().contains(&byte);
                // A long run is judged by its start, or each word in it would scan the rest again.
                let head = run_length(&rest[..rest.floor_char_boundary(LONG_RUN)], belongs);
                let is_long = head == LONG_RUN;
                if is_long && !marks.is_empty() && !is_encoded_file(&rest[..head]) {
                    return None;
                }
                let length = if is_long { run_length(rest, belongs) } else { head };
                let padding = run_length(&rest[length..], |byte| byte == b'=');
                let padding = if padding <= 2 && (length + padding) % 4 == 0 { padding } else { 0 };
                if is_long && !marks.is_empty() {
                    return Some(length + padding);
                }
                let run = &rest[..length];
                let pieces: Vec<_> = run.split(|c| marks.contains(c)).collect();
                // Hex has no marks, so one beside it joins it to something else.
                let is_one_value = pieces.len() == 1
                    || (!pieces.iter().copied().any(is_plain)
                        && run.contains(|c: char| c.is_ascii_uppercase())
                        && run.contains(|c: char| c.is_ascii_lowercase()));
                let may_be_path = run.starts_with('/') && (padding == 0 || !is_first);
                (is_one_value && !may_be_path && looks_random(run)).then_some(length + padding)
            })
        })
}

fn tokens(text: &str, sample: &Sample, known: &[&Symbol], vocabulary: &Vocabulary) -> Vec<Token> {
    let known: Vec<_> = known
        .iter()
        .filter_map(|symbol| Some((*symbol, sample.value(symbol)?)))
        .flat_map(|(symbol, value)| {
            let encoded = Form::Encoded
                .spellings(&value)
                .into_iter()
                .map(|spelling| (symbol, true, spelling.into_owned()));
            encoded.chain([(symbol, false, value.to_string())]).collect::<Vec<_>>()
        })
        .filter(|(.., value)| text.contains(value.as_str()))
        .collect();
    let may_hold_address = text.contains(['.', ':', '/', '%']) || text.contains("localhost");
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let (before, rest) = text.split_at(start);
        let is_known = |rest: &str| {
            known
                .iter()
                .filter(|(.., value)| rest.starts_with(value.as_str()))
                .max_by_key(|(_, encoded, value)| (value.len(), !encoded))
        };
        // A long value is recognised even inside a word, as `${unique}` may be.
        let word = run_length(rest, is_word);
        let word = (1..word)
            .find(|end| is_known(&rest[*end..]).is_some_and(|(.., value)| value.len() >= 8))
            .unwrap_or(word);
        let whole = is_known(rest).filter(|(.., value)| {
            let is_digit = |c: char| c.is_ascii_digit();
            let after = &rest[value.len()..];
            let cuts_a_number = value.ends_with(is_digit) && after.starts_with(is_digit);
            (value.len() >= 8 && !cuts_a_number) || !after.starts_with(|c: char| c.is_ascii_alphanumeric())
        });
        let opens = word > 0 || before.is_empty() || before.ends_with(['=', ' ', '"', ':']);
        let found = whole
            .map(|(symbol, encoded, value)| (Look::Known((*symbol).clone(), *encoded), value.len()))
            .or_else(|| may_hold_address.then(|| own_address(sample.origin, before, rest)).flatten())
            .or_else(|| cursor(before, rest, vocabulary).map(|length| (Look::Blob, length)))
            .or_else(|| {
                opens
                    .then(|| blob(rest, before.is_empty()))
                    .flatten()
                    .filter(|length| !(1..*length).any(|at| is_known(&rest[at..]).is_some()))
                    .map(|length| (Look::Blob, length))
            })
            .or_else(|| time_or_age(before, rest))
            .or_else(|| accented_word(rest).map(|length| (Look::Word, length)))
            .or_else(|| escape(rest).map(|length| (Look::Mark, length)));
        let (look, length) = found.unwrap_or_else(|| match Shape::Number.lengths(rest).first() {
            _ if word == 0 => (Look::Mark, first.len_utf8()),
            // A version or an address is no decimal, and `1.5` is not two numbers.
            Some(length) if rest[..*length].contains('.') => {
                let dotted = run_length(rest, |byte| byte.is_ascii_digit() || byte == b'.');
                let dotted = rest[..dotted].trim_end_matches('.').len();
                (if dotted > *length { Look::Word } else { Look::Number }, dotted)
            }
            _ if is_digits(&rest[..word]) => (Look::Number, word),
            _ if word >= 6 && is_cursor(&rest[..word]) => (Look::Blob, word),
            _ => (Look::Word, word),
        });
        tokens.push(Token { look, range: start..start + length });
        start += length;
    }
    tokens
}

/// The time, or the age in words, that `rest` begins with.
fn time_or_age(before: &str, rest: &str) -> Option<(Look, usize)> {
    if !rest.starts_with(|c: char| c.is_alphanumeric() || c == '<') {
        return None;
    }
    let time = scan_any_language(rest).first().map(|found| (Look::Time, found.length));
    time.or_else(|| {
        let (_, phrase) = Phrase::find(rest).into_iter().next()?;
        (!phrase.is_bare || (before.is_empty() && phrase.length == rest.len()))
            .then_some((Look::Age, phrase.length))
    })
}

/// The length of a word such as `März` or `декабря`. Scripts without case are cut at each character.
fn accented_word(rest: &str) -> Option<usize> {
    let length = rest.find(|c: char| !c.is_lowercase() && !c.is_uppercase()).unwrap_or(rest.len());
    (!rest[..length].is_ascii()).then_some(length)
}

/// A percent-escape is one mark, so that `%2F7` holds the number 7.
fn escape(rest: &str) -> Option<usize> {
    let digits = rest.strip_prefix('%')?.get(..2)?;
    digits.bytes().all(|byte| byte.is_ascii_digit() || (b'A'..=b'F').contains(&byte)).then_some(3)
}

/// The length of the cursor that is all of a parameter's value, with its padding.
fn cursor(before: &str, rest: &str, vocabulary: &Vocabulary) -> Option<usize> {
    let name = before.strip_suffix('=')?.rsplit(['?', '&', ' ']).next()?;
    let length = *Shape::Cursor.lengths(rest).first()?;
    let is_named = vocabulary.is_cursor(name);
    (is_cursor(&rest[..length]) && (is_named || length >= 6) && !rest[length..].starts_with('.'))
        .then_some(length)
}
