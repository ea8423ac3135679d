//! Cutting a string into the pieces that may each have a meaning, and lining those up across samples.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use yardstick_golden::time::{Phrase, scan};
use yardstick_golden::value::{is_digits, run_length};
use yardstick_golden::{Form, Origin, OriginPart, Shape, Symbol};

use super::random::looks_random;
use super::{Sample, names};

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

/// A longer run with no dot or space in it is most likely a file's content.
pub(super) const LONG_RUN: usize = 1024;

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

/// The tokens of `text`. `known` are the symbols to look for.
pub(super) fn tokens(text: &str, sample: &Sample, known: &[Symbol]) -> Vec<Token> {
    let known: Vec<_> = known
        .iter()
        .filter_map(|symbol| Some((symbol, sample.value(symbol)?)))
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
            value.len() >= 8 || !rest[value.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())
        });
        let opens = word > 0 || before.is_empty() || before.ends_with(['=', ' ', '"', ':']);
        let found = whole
            .map(|(symbol, encoded, value)| (Look::Known((*symbol).clone(), *encoded), value.len()))
            .or_else(|| may_hold_address.then(|| own_address(sample.origin, before, rest)).flatten())
            .or_else(|| cursor(before, rest).map(|length| (Look::Blob, length)))
            .or_else(|| {
                opens
                    .then(|| blob(rest, before.is_empty()))
                    .flatten()
                    .filter(|length| !(1..*length).any(|at| is_known(&rest[at..]).is_some()))
                    .map(|length| (Look::Blob, length))
            })
            .or_else(|| scan(rest).first().map(|found| (Look::Time, found.length)))
            .or_else(|| {
                Phrase::read(rest)
                    .filter(|it| !it.is_bare || it.length == text.len())
                    .map(|phrase| (Look::Age, phrase.length))
            })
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

/// A percent-escape is one mark, so that `%2F7` holds the number 7.
fn escape(rest: &str) -> Option<usize> {
    let digits = rest.strip_prefix('%')?.get(..2)?;
    digits.bytes().all(|byte| byte.is_ascii_digit() || (b'A'..=b'F').contains(&byte)).then_some(3)
}

/// Whether a word is base64 for readable text with a number in it.
pub(super) fn is_cursor(word: &str) -> bool {
    word.chars().skip(1).any(|c| c.is_ascii_uppercase()) && Shape::Cursor.fits(word)
}

/// The length of the cursor that is all of a parameter's value, with its padding.
fn cursor(before: &str, rest: &str) -> Option<usize> {
    let name = before.strip_suffix('=')?.rsplit(['?', '&', ' ']).next()?;
    let length = *Shape::Cursor.lengths(rest).first()?;
    let is_named = names::has_word(name, &["cursor", "after", "before", "next", "token"]);
    (is_cursor(&rest[..length]) && (is_named || length >= 6) && !rest[length..].starts_with('.'))
        .then_some(length)
}

/// One stretch of every sample's text, which has one meaning.
#[derive(Clone, Debug)]
pub(super) struct Column {
    pub look: Look,
    /// For each sample.
    pub ranges: Vec<Range<usize>>,
}

/// Lines up the tokens of several samples.
pub(super) fn columns(texts: &[&str], tokens: &[Vec<Token>]) -> Vec<Column> {
    let is_wordy = |look: &Look| matches!(look, Look::Word | Look::Number | Look::Blob);
    let key = |sample: usize, token: &Token| {
        (
            token.look.clone(),
            if matches!(token.look, Look::Word | Look::Mark) {
                &texts[sample][token.range.clone()]
            } else {
                ""
            },
        )
    };
    let keys: Vec<Vec<_>> = tokens
        .iter()
        .enumerate()
        .map(|(sample, tokens)| tokens.iter().map(|token| key(sample, token)).collect())
        .collect();
    // For each sample, the partner of each of the first sample's tokens.
    let partners = |other: &Vec<(Look, &str)>| -> Vec<Option<usize>> {
        if other.len() == keys[0].len()
            && keys[0].iter().zip(other).all(|(a, b)| a == b || (is_wordy(&a.0) && is_wordy(&b.0)))
        {
            return (0..other.len()).map(Some).collect();
        }
        let mut partners = vec![None; keys[0].len()];
        for op in capture_diff_slices(Algorithm::Myers, &keys[0], other) {
            if let DiffOp::Equal { old_index, new_index, len } = op {
                (0..len).for_each(|step| partners[old_index + step] = Some(new_index + step));
            }
        }
        partners
    };
    let partners: Vec<_> = keys.iter().map(partners).collect();
    let (mut columns, mut done) = (Vec::new(), vec![0; texts.len()]);
    let mut push = |look: Look, ranges: Vec<Range<usize>>, columns: &mut Vec<Column>| {
        let between: Vec<_> = done.iter().zip(&ranges).map(|(done, range)| *done..range.start).collect();
        done = ranges.iter().map(|range| range.end).collect();
        let filled = [Column { look: Look::Word, ranges: between }, Column { look, ranges }].into_iter();
        columns.extend(filled.filter(|column| column.ranges.iter().any(|range| !range.is_empty())));
    };
    for (index, token) in tokens[0].iter().enumerate() {
        let found: Option<Vec<_>> =
            partners.iter().zip(tokens).map(|(partners, tokens)| Some(&tokens[partners[index]?])).collect();
        if let Some(found) = found {
            let look = if found.iter().all(|other| other.look == token.look) {
                token.look.clone()
            } else {
                Look::Word
            };
            push(look, found.iter().map(|token| token.range.clone()).collect(), &mut columns);
        }
    }
    push(Look::Word, texts.iter().map(|text| text.len()..text.len()).collect(), &mut columns);
    join_broken_values(texts, columns)
}

/// Joins the pieces of a random value that happened to have a mark in it in every sample.
fn join_broken_values(texts: &[&str], columns: Vec<Column>) -> Vec<Column> {
    let is_ragged = |column: &Column| {
        matches!(column.look, Look::Word | Look::Blob)
            && column.ranges.iter().any(|range| range.len() != column.ranges[0].len())
    };
    let is_joiner =
        |column: &Column| column.look == Look::Mark && "-_+/=".contains(&texts[0][column.ranges[0].clone()]);
    let varies = |column: &Column| {
        column
            .ranges
            .iter()
            .zip(texts)
            .any(|(range, text)| text[range.clone()] != texts[0][column.ranges[0].clone()])
    };
    let mut joined: Vec<Column> = Vec::new();
    let mut start = 0;
    while start < columns.len() {
        // The shortest run from here whose lengths add up to the same in every sample.
        let run = columns[start..].iter().take(12).take_while(|column| {
            is_joiner(column)
                || (varies(column) && matches!(column.look, Look::Word | Look::Blob | Look::Number))
        });
        let ranges = |last: &Column| {
            columns[start]
                .ranges
                .iter()
                .zip(&last.ranges)
                .map(|(first, last)| first.start..last.end)
                .collect::<Vec<_>>()
        };
        let even = run
            .enumerate()
            .map(|(count, last)| (count, ranges(last)))
            .find(|(_, ranges)| ranges.iter().all(|range| range.len() == ranges[0].len()));
        let (count, column) = match even.filter(|_| is_ragged(&columns[start])) {
            Some((count, ranges)) => (count, Column { look: Look::Word, ranges }),
            None => (0, columns[start].clone()),
        };
        joined.push(column);
        start += count + 1;
    }
    joined
}
