//! Matching a page's text, whose line breaks depend on its markup.

use super::Matcher;
use super::solver::Solver;
use super::templates::Cover;
use crate::describe::excerpt;
use crate::{DifferenceKind, Pattern, Template};

/// How many expected lines are searched for the end of a difference.
const LINES_AHEAD: usize = 60;
/// How many bytes of text are searched for it.
const BYTES_AHEAD: usize = 20_000;

const SEPARATORS: [char; 2] = [' ', '\n'];

impl<'p> Solver<'_, 'p> {
    pub fn prose_fits(&mut self, lines: &'p [Template], text: &str) -> bool {
        let mut rest = text;
        for line in 0..lines.len() {
            let Some(cover) = self.cover_first_line(&lines[line..], rest) else { return false };
            rest = rest[cover.length..].trim_start_matches(SEPARATORS);
        }
        rest.is_empty()
    }

    /// Fits the first of `lines` to the beginning of `text`. It may end inside a word only where the next
    /// line goes on from there, as when two table cells have become two spans.
    fn cover_first_line<'t>(&mut self, lines: &'p [Template], text: &'t str) -> Option<Cover<'p, 't>> {
        let first = lines.first()?;
        let rest = &text[self.peek_line(first, text)?..];
        let ends_well = rest.is_empty()
            || rest.starts_with('\n')
            || lines.get(1).is_some_and(|next| rest.starts_with(' ') || self.peek_line(next, rest).is_some());
        if ends_well { self.cover_prose(first, text) } else { None }
    }

    /// How much of the beginning of `text` the line would take.
    fn peek_line(&mut self, line: &'p Template, text: &str) -> Option<usize> {
        self.peek(|solver| solver.cover_prose(line, text)).map(|cover| cover.length)
    }

    /// How many lines, and how many bytes of `text`, to skip so that the two match again. Nearest first.
    fn resynchronise(&mut self, lines: &'p [Template], text: &str) -> Option<(usize, usize)> {
        let breaks = text.match_indices('\n').map(|(position, _)| position + 1);
        let starts: Vec<_> =
            std::iter::once(0).chain(breaks).take_while(|start| *start < BYTES_AHEAD).collect();
        for distance in 1..LINES_AHEAD + starts.len() {
            for skipped in 0..=distance.min(LINES_AHEAD) {
                let (Some(line), Some(&start)) = (lines.get(skipped), starts.get(distance - skipped)) else {
                    continue;
                };
                let after = self.peek_line(line, &text[start..]).map(|length| &text[start + length..]);
                if after.is_some_and(|after| after.is_empty() || after.starts_with(SEPARATORS)) {
                    return Some((skipped, start));
                }
            }
        }
        None
    }
}

impl<'p> Matcher<'_, 'p> {
    pub(super) fn compare_prose(&mut self, lines: &'p [Template], text: &str) {
        let (mut line, mut rest) = (0, text);
        while line < lines.len() || !rest.is_empty() {
            let ahead = &lines[line..];
            if let Some(cover) = self.solver.cover_first_line(ahead, rest) {
                self.note_line(line, &cover);
                line += 1;
                rest = rest[cover.length..].trim_start_matches(SEPARATORS);
            } else {
                let (skipped, bytes) =
                    self.solver.resynchronise(ahead, rest).unwrap_or((ahead.len(), rest.len()));
                self.report_lines(&ahead[..skipped], rest[..bytes].trim_end());
                line += skipped;
                rest = &rest[bytes..];
            }
        }
    }

    /// Reports that `text` came in place of `lines`: as one wrong value if a hole is to blame, else as lines.
    fn report_lines(&mut self, lines: &'p [Template], text: &str) {
        let blame = match lines {
            [only] if !text.contains('\n') => {
                self.solver.peek(|solver| solver.cover(only, text).err().flatten())
            }
            _ => None,
        };
        let kind = if blame.is_some() { DifferenceKind::Changed } else { DifferenceKind::Lines };
        let (frozen, seen) = (Pattern::Prose(lines.to_vec()), text.into());
        self.report(kind, Some(&frozen), Some(&seen), |words| {
            let expected =
                excerpt(lines.iter().map(|line| words.filled(line)).collect::<Vec<_>>().join("\n"));
            match blame {
                Some(blame) => (
                    format!("{expected:?}, with {}", words.hole(blame.hole)),
                    words.diagnosed(&seen, blame.hole, &text[blame.position..]),
                ),
                None => (expected, excerpt(text.to_owned())),
            }
        });
    }
}
