//! Matching a page's text, whose line breaks depend on its markup.

use super::Matcher;
use super::solver::Solver;
use super::templates::Cover;
use crate::describe::{excerpt, shortened};
use crate::difference::AROUND;
use crate::value::{CELL_BORDER, LINE_BREAK};
use crate::{DifferenceKind, Pattern, Template};

/// How many expected lines are searched for the end of a difference.
const LINES_AHEAD: usize = 60;
/// How many bytes of text are searched for it.
const BYTES_AHEAD: usize = 20_000;

/// The most characters that are shown of a line around a difference.
const MAX_LINE_AROUND: usize = 200;

const SEPARATORS: [char; 2] = [' ', '\n'];

/// Whether the two texts, written with nothing between them, would have one number where they meet.
fn numbers_meet(before: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (whole, fraction) = (before.strip_suffix(['.', ',']), after.strip_prefix(['.', ',']));
    (before.ends_with(is_digit) && fraction.unwrap_or(after).starts_with(is_digit))
        || (whole.is_some_and(|whole| whole.ends_with(is_digit)) && after.starts_with(is_digit))
}

impl<'p> Solver<'_, 'p> {
    /// Whether the line break at `position` may stand for a space. One that ends a row, or that the page asked
    /// for, may not.
    fn is_soft(&self, text: &str, position: usize) -> bool {
        self.is_format_1 || !text[..position].ends_with([CELL_BORDER, LINE_BREAK])
    }

    /// Whether the line break at `position` may stand for nothing.
    pub fn may_close(&self, text: &str, position: usize) -> bool {
        self.is_format_1
            || (self.is_soft(text, position) && !numbers_meet(&text[..position], &text[position + 1..]))
    }

    /// How many bytes of `text`, from `start` on, read as `literal`.
    pub fn length_in_prose(&self, literal: &str, text: &str, start: usize) -> Option<usize> {
        if text[start..].starts_with(literal) {
            return Some(literal.len());
        }
        let mut position = start;
        for expected in literal.chars() {
            if text[position..].starts_with('\n') {
                match expected {
                    ' ' if self.is_soft(text, position) => {
                        position += 1;
                        continue;
                    }
                    // The end of a block will do for a `<br>`.
                    LINE_BREAK if !self.is_format_1 => continue,
                    _ if self.may_close(text, position) => position += 1,
                    _ => return None,
                }
            }
            text[position..].starts_with(expected).then_some(())?;
            position += expected.len_utf8();
        }
        Some(position - start)
    }

    /// `rest` without what ends the line before it. A `<br>` will do for the end of a block.
    fn after_line<'t>(&self, rest: &'t str) -> &'t str {
        let after_break = rest.strip_prefix(LINE_BREAK).filter(|_| !self.is_format_1);
        after_break.unwrap_or(rest).trim_start_matches(SEPARATORS)
    }

    pub fn prose_fits(&mut self, lines: &'p [Template], text: &str) -> bool {
        let mut rest = text;
        for line in 0..lines.len() {
            let Some(cover) = self.cover_first_line(&lines[line..], rest) else { return false };
            rest = self.after_line(&rest[cover.length..]);
        }
        rest.is_empty()
    }

    /// Fits the first of `lines` to the beginning of `text`. It may end inside a word only where the next
    /// line goes on from there, as when two table cells have become two spans.
    fn cover_first_line<'t>(&mut self, lines: &'p [Template], text: &'t str) -> Option<Cover<'p, 't>> {
        let first = lines.first()?;
        let (line, rest) = text.split_at(self.peek_line(first, text)?);
        let ends_well = if rest.is_empty() || rest.starts_with('\n') {
            true
        } else if self.is_format_1 {
            self.goes_on(lines.get(1), rest)
        } else if rest.starts_with(LINE_BREAK) {
            true
        } else {
            !line.ends_with(CELL_BORDER) && !numbers_meet(line, rest) && self.goes_on(lines.get(1), rest)
        };
        if ends_well { self.cover_prose(first, text) } else { None }
    }

    /// Whether the `next` line may begin with `rest`, which is the remainder of a line.
    fn goes_on(&mut self, next: Option<&'p Template>, rest: &str) -> bool {
        let Some(next) = next else { return false };
        match rest.strip_prefix(' ') {
            Some(_) if self.is_format_1 => true,
            // Otherwise words that were added to a line would show as a line of their own.
            Some(after_space) => self.peek_line(next, after_space).is_some(),
            None => self.peek_line(next, rest).is_some(),
        }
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
                let Some(length) = self.peek_line(line, &text[start..]) else { continue };
                let after = &text[start + length..];
                let ends_there = match after.chars().next() {
                    None | Some('\n') => true,
                    Some(' ') => self.is_format_1 || self.goes_on(lines.get(skipped + 1), after),
                    Some(other) => other == LINE_BREAK && !self.is_format_1,
                };
                if ends_there {
                    return Some((skipped, start));
                }
            }
        }
        None
    }
}

/// The lines that show where in a page a difference is.
#[derive(Default)]
struct Around<'t> {
    /// The line before it; in a table, the first row, which names the columns.
    before: Option<&'t str>,
    after: Option<&'t str>,
}

impl<'t> Around<'t> {
    /// The lines of `text` around the first `bytes` of `rest`, which is its end.
    fn of(text: &'t str, rest: &'t str, bytes: usize) -> Self {
        let is_row = |line: &&str| line.starts_with(CELL_BORDER) && line.ends_with(CELL_BORDER);
        let earlier = || text[..text.len() - rest.len()].lines().rev();
        let heading = rest.lines().next().filter(is_row).and_then(|_| earlier().take_while(is_row).last());
        Around { before: heading.or_else(|| earlier().next()), after: rest[bytes..].lines().next() }
    }

    fn surround(&self, lines: &str) -> String {
        let short = |line: &str| shortened(line.to_owned(), MAX_LINE_AROUND) + AROUND;
        let lines = (!lines.is_empty()).then(|| lines.to_owned());
        [self.before.map(short), lines, self.after.map(short)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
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
                rest = self.solver.after_line(&rest[cover.length..]);
            } else {
                let (skipped, bytes) =
                    self.solver.resynchronise(ahead, rest).unwrap_or((ahead.len(), rest.len()));
                let around =
                    if self.solver.is_format_1 { Around::default() } else { Around::of(text, rest, bytes) };
                self.report_lines(&ahead[..skipped], rest[..bytes].trim_end(), &around);
                self.narrow_spot(line..line + skipped);
                line += skipped;
                rest = &rest[bytes..];
            }
        }
    }

    /// Reports that `text` came in place of `lines`: as one wrong value if a hole is to blame, else as lines.
    fn report_lines(&mut self, lines: &'p [Template], text: &str, around: &Around) {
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
                None => (around.surround(&expected), around.surround(&excerpt(text.to_owned()))),
            }
        });
    }
}
