//! The walk over a pattern and its observation that reports each difference.

use serde_json::{Map, Value};

use super::alignment::{is_twin, pair_the_similar};
use super::keys::{FreeKeys, Member, symbolic_entries};
use super::location::Step;
use super::order::moved_rows;
use super::pairing::{Pairing, first_out_of_order};
use super::templates::Blame;
use super::{MAX_DIFFERENCES, Matcher};
use crate::describe::quoted;
use crate::pixels::grids;
use crate::value::{canonical_number, same};
use crate::{DifferenceKind, Hole, JsonType, Order, Pattern, Segment, Template};

/// How many items of a list an extra row is compared with, to see whether it repeats one.
const MAX_TWIN_CANDIDATES: usize = 200;
/// How many rows a difference of order lists.
const MAX_LISTED_ROWS: usize = 20;

impl<'p> Matcher<'_, 'p> {
    pub(super) fn compare(&mut self, pattern: &'p Pattern, value: &Value) {
        match (pattern, value) {
            (Pattern::Ignored, _) => {}
            (Pattern::Optional(inner), _) => self.compare(inner, value),
            (Pattern::Typed(json_type), _) if *json_type == JsonType::of(value) => {}
            (Pattern::Scalar(expected), _) if same(expected, value) => {}
            (Pattern::Number(hole), Value::Number(number)) => {
                self.compare_number(pattern, hole, &canonical_number(number.as_str()), value);
            }
            (Pattern::Text(template), Value::String(text))
                if let Some((frozen, seen)) = grids(template, text) =>
            {
                if let Some(words) = frozen.difference(&seen) {
                    self.report(DifferenceKind::Changed, Some(pattern), Some(value), |_| words);
                }
            }
            (Pattern::Text(template), Value::String(text)) => match self.solver.cover(template, text) {
                Ok(cover) => self.note_holes(template, 0, &cover),
                Err(blame) => self.report_text(pattern, template, text, blame),
            },
            (Pattern::Prose(lines), Value::String(text)) => self.compare_prose(lines, text),
            (Pattern::List(items, Order::Fixed), Value::Array(values)) => self.compare_ordered(items, values),
            (Pattern::List(items, order), Value::Array(values)) => {
                self.compare_unordered(items, order, values)
            }
            (Pattern::Map { entries, open }, Value::Object(map)) => self.compare_map(entries, *open, map),
            (Pattern::Encoded(encoding, inner), Value::String(text)) => match encoding.decode(text) {
                Some(decoded) => self.compare(inner, &decoded),
                None => self.report(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
                    (words.expected(pattern), format!("{}, {}", quoted(value), encoding.failure()))
                }),
            },
            _ => self.report_other_value(pattern, value),
        }
    }

    fn report_other_value(&mut self, pattern: &Pattern, value: &Value) {
        // `1` and `"1"` are easy to mistake for each other, so their types are named.
        let (expected_type, actual_type) = match (pattern, value) {
            (Pattern::Number(_) | Pattern::Scalar(Value::Number(_)), Value::String(_)) => {
                (", a number", ", a string")
            }
            (Pattern::Text(_), Value::Number(_)) => (", a string", ", a number"),
            _ => ("", ""),
        };
        self.report(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
            (words.expected(pattern) + expected_type, quoted(value) + actual_type)
        });
    }

    fn compare_number(&mut self, pattern: &Pattern, hole: &Hole, text: &str, value: &Value) {
        if self.solver.fill(hole, text) {
            self.note_number(hole, text);
        } else {
            self.report(DifferenceKind::Changed, Some(pattern), Some(value), |words| {
                (words.expected(pattern), words.diagnosed(value, hole, text))
            });
        }
    }

    fn report_text(&mut self, pattern: &Pattern, template: &Template, text: &str, blame: Option<Blame>) {
        let value = Value::from(text);
        if text.contains('\n') && template.skeleton().contains('\n') {
            return self.report(DifferenceKind::Lines, Some(pattern), Some(&value), |words| {
                (words.filled(template), text.to_owned())
            });
        }
        self.report(DifferenceKind::Changed, Some(pattern), Some(&value), |words| {
            let expected = words.expected(pattern);
            match (template.as_hole(), blame) {
                (Some(hole), _) => (expected, words.diagnosed(&value, hole, text)),
                (None, Some(Blame { hole, position })) => (
                    format!("{expected}, with {}", words.hole(hole)),
                    words.diagnosed(&value, hole, &text[position..]),
                ),
                (None, None) => (expected, quoted(&value)),
            }
        });
    }

    fn compare_ordered(&mut self, items: &'p [Pattern], values: &[Value]) {
        let is_one_row = items.len() == 1 && values.len() == 1;
        if is_one_row || self.solver.rows_fit_in_order(items, values) {
            return self.compare_rows(items, values, &(0..items.len()).map(Some).collect());
        }
        let reported = self.judgement.differences.len();
        let pairing = self.solver.align(items, values);
        self.report_moved_rows(items, values, &pairing);
        self.compare_rows(items, values, &pairing);
        self.report_extra_rows(items, values, &pairing);
        // The list does not fit, so it must not pass even if each of its rows does alone.
        if self.judgement.differences.len() == reported {
            self.report(DifferenceKind::Order, None, None, |_| {
                ("the recorded rows".to_owned(), "other rows".to_owned())
            });
        }
    }

    fn compare_unordered(&mut self, items: &'p [Pattern], order: &Order, values: &[Value]) {
        let mut pairing = self.pair(items, values);
        pair_the_similar(items, values, &mut pairing);
        self.compare_rows(items, values, &pairing);
        if *order != Order::Among {
            self.report_extra_rows(items, values, &pairing);
        }
        if let Order::SortedBy { key, descending } = order
            && let Some([first, second]) = first_out_of_order(values, key, *descending)
        {
            let direction = if *descending { "descending" } else { "ascending" };
            self.report(DifferenceKind::Order, None, None, |_| {
                (format!("rows sorted by {key}, {direction}"), format!("{first} before {second}"))
            });
        }
    }

    /// Compares each item with its row, and reports the items that have none.
    fn compare_rows(&mut self, items: &'p [Pattern], values: &[Value], pairing: &Pairing) {
        for (item, (pattern, partner)) in items.iter().zip(pairing).enumerate() {
            match *partner {
                Some(row) => {
                    self.at(Step::Row { item, row }, |matcher| matcher.compare(pattern, &values[row]))
                }
                None => self.at(Step::Row { item, row: item }, |matcher| matcher.report_missing(pattern)),
            }
        }
    }

    fn report_extra_rows(&mut self, items: &[Pattern], values: &[Value], pairing: &Pairing) {
        let mut is_paired = vec![false; values.len()];
        for row in pairing.iter().flatten() {
            is_paired[*row] = true;
        }
        for row in (0..values.len()).filter(|row| !is_paired[*row]).take(MAX_DIFFERENCES + 1) {
            let value = &values[row];
            let repeats_an_item = items.iter().take(MAX_TWIN_CANDIDATES).any(|item| is_twin(item, value));
            let kind = if repeats_an_item { DifferenceKind::Twin } else { DifferenceKind::Extra };
            self.report_extra(kind, Segment::Index(row), value, "no such row");
            let place = pairing
                .iter()
                .rposition(|partner| partner.is_some_and(|it| it < row))
                .map_or(0, |item| item + 1);
            self.narrow_spot(place..place);
        }
    }

    /// Reports a row or a key of the current list or object that the pattern does not have.
    fn report_extra(&mut self, kind: DifferenceKind, place: Segment, value: &Value, expected: &str) {
        let reported = self.judgement.differences.len();
        self.report(kind, None, Some(value), |_| (expected.to_owned(), quoted(value)));
        if let Some(difference) = self.judgement.differences.get_mut(reported) {
            difference.path.0.push(place);
        }
    }

    fn report_moved_rows(&mut self, items: &[Pattern], values: &[Value], pairing: &Pairing) {
        if pairing.iter().flatten().is_sorted() {
            return;
        }
        let recorded: Vec<_> = (0..pairing.len()).filter(|item| pairing[*item].is_some()).collect();
        let mut seen = recorded.clone();
        seen.sort_by_key(|item| pairing[*item]);
        let listed = |items: &[usize]| {
            let shown: Vec<_> = items.iter().take(MAX_LISTED_ROWS).map(usize::to_string).collect();
            let more = if items.len() > MAX_LISTED_ROWS { ", …" } else { "" };
            format!("rows in the order {}{more}", shown.join(", "))
        };
        let words = if self.solver.is_format_1 {
            (listed(&recorded), listed(&seen))
        } else {
            moved_rows(items, values, pairing, [&recorded, &seen])
        };
        self.report(DifferenceKind::Order, None, Some(&seen.as_slice().into()), |_| words);
        let moved = || recorded.iter().zip(&seen).filter(|(was, is)| was != is).map(|(was, _)| *was);
        self.narrow_spot(moved().min().unwrap_or(0)..moved().max().map_or(0, |last| last + 1));
    }

    fn compare_map(&mut self, entries: &'p [(Template, Pattern)], open: bool, map: &Map<String, Value>) {
        let mut found = 0;
        for (entry, (key, pattern)) in entries.iter().enumerate() {
            let Some(name) = key.as_literal() else { continue };
            let value = map.get(name);
            found += usize::from(value.is_some());
            self.compare_entry(Step::Entry { entry, key }, pattern, value);
        }
        let symbolic: Vec<_> = symbolic_entries(entries).collect();
        if symbolic.is_empty() && (open || found == map.len()) {
            return;
        }
        let mut free = FreeKeys::new(entries, map);
        let mut unpaired = Vec::new();
        for (entry, key, pattern) in symbolic {
            match free.take_by_key_and_value(&mut self.solver, key, pattern) {
                Some(member) => self.compare_symbolic_entry(entry, key, pattern, Some(member)),
                None => unpaired.push((entry, key, pattern)),
            }
        }
        for (entry, key, pattern) in unpaired {
            let member = free.take_by_key(&mut self.solver, key);
            self.compare_symbolic_entry(entry, key, pattern, member);
        }
        if !open {
            for (name, value) in free.remaining() {
                self.report_extra(DifferenceKind::Extra, Segment::Key(name.to_owned()), value, "nothing");
            }
        }
    }

    fn compare_symbolic_entry(
        &mut self,
        entry: usize,
        key: &'p Template,
        pattern: &'p Pattern,
        member: Option<Member>,
    ) {
        if let Some((name, _)) = member
            && let Ok(cover) = self.solver.cover(key, name)
        {
            self.note_holes(key, entry, &cover);
        }
        self.compare_entry(Step::Entry { entry, key }, pattern, member.map(|(_, value)| value));
    }

    fn compare_entry(&mut self, step: Step<'p>, pattern: &'p Pattern, value: Option<&Value>) {
        self.at(step, |matcher| match value {
            Some(value) => matcher.compare(pattern, value),
            None if pattern.may_be_absent() => {}
            None => matcher.report_missing(pattern),
        });
    }
}
