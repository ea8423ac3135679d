//! Lining up the pieces of one string across samples.

use std::ops::Range;
use std::rc::Rc;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use yardstick_golden::Alphabet;

use super::tokens::{Look, Token};

/// One stretch of every sample's text, which has one meaning.
#[derive(Clone, Debug)]
pub(super) struct Column {
    pub look: Look,
    /// For each sample.
    pub ranges: Vec<Range<usize>>,
}

impl Column {
    /// Whether it is the same in all `texts`, or one unbroken value in each.
    pub fn is_one_value(&self, texts: &[&str]) -> bool {
        let mut values = texts.iter().zip(&self.ranges).map(|(text, range)| &text[range.clone()]);
        let is_unbroken =
            |value: &str| !value.is_empty() && value.bytes().all(|byte| Alphabet::Token.contains(byte));
        self.look != Look::Word
            || values.clone().all(|value| value == &texts[0][self.ranges[0].clone()])
            || values.all(|value| is_unbroken(value) && value.len() == self.ranges[0].len())
    }
}

/// Lines up the tokens of several samples.
pub(super) fn columns(texts: &[&str], tokens: &[Rc<[Token]>]) -> Vec<Column> {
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
