//! Matching a page's text, whose line breaks depend on its markup.

use super::Matcher;
use super::text::{Mode, Outcome};
use crate::describe::excerpt;
use crate::{DifferenceKind, Pattern, Template};

/// How many expected lines, and how many bytes of text, are searched for the end of a difference.
const LOOK_AHEAD: (usize, usize) = (60, 20_000);

impl<'p> Matcher<'_, 'p> {
    pub(super) fn prose(&mut self, lines: &'p [Template], text: &str) -> bool {
        let (mut line, mut rest, mut matched) = (0, text, true);
        while line < lines.len() || !rest.is_empty() {
            if let Some(length) = self.line(lines, line, rest) {
                (line, rest) = (line + 1, rest[length..].trim_start_matches([' ', '\n']));
                continue;
            }
            if self.in_trial {
                return false;
            }
            let (next_line, skipped) = self.resume(lines, line, rest).unwrap_or((lines.len(), rest.len()));
            let (expected, actual) = (&lines[line..next_line], rest[..skipped].trim_end());
            let blamed = match expected {
                [only] if !actual.contains('\n') => self.blame(only, actual),
                _ => None,
            };
            let kind = if blamed.is_some() { DifferenceKind::Changed } else { DifferenceKind::Lines };
            let frozen = Pattern::Prose(expected.to_vec());
            matched = self.differ(kind, Some(&frozen), Some(&actual.into()), |words| {
                let expected =
                    excerpt(expected.iter().map(|line| words.filled(line)).collect::<Vec<_>>().join("\n"));
                match blamed {
                    Some((hole, position)) => (
                        format!("{expected:?}, with {}", words.hole(hole)),
                        words.actual(&actual.into(), Some((hole, &actual[position..]))),
                    ),
                    None => (expected, excerpt(actual.to_owned())),
                }
            });
            (line, rest) = (next_line, &rest[skipped..]);
        }
        matched
    }

    /// The length of line `line` at the beginning of `text`. It may end inside a word only where the
    /// next line goes on from there, as when two table cells have become two spans.
    fn line(&mut self, lines: &'p [Template], line: usize, text: &str) -> Option<usize> {
        let template = lines.get(line)?;
        let length = self.peek(template, text)?;
        let rest = &text[length..];
        let apart = rest.is_empty() || rest.starts_with('\n');
        if !apart
            && self.peek(lines.get(line + 1)?, rest.trim_start_matches(' ')).is_none()
            && !rest.starts_with(' ')
        {
            return None;
        }
        self.cover(template, text, Mode::Prose);
        Some(length)
    }

    fn peek(&mut self, template: &'p Template, text: &str) -> Option<usize> {
        let mut length = None;
        self.trial(|matcher| {
            if let Outcome::Matched(matched) = matcher.cover(template, text, Mode::Prose) {
                length = Some(matched);
            }
            false
        });
        length
    }

    fn blame(&mut self, template: &'p Template, text: &str) -> Option<(&'p crate::Hole, usize)> {
        let mut blamed = None;
        self.trial(|matcher| {
            if let Outcome::Failed(hole) = matcher.cover(template, text, Mode::Whole) {
                blamed = hole;
            }
            false
        });
        blamed
    }

    /// The nearest line and position from which the text matches again.
    fn resume(&mut self, lines: &'p [Template], line: usize, text: &str) -> Option<(usize, usize)> {
        let breaks = text.match_indices('\n').map(|(position, _)| position + 1);
        let starts: Vec<_> =
            std::iter::once(0).chain(breaks).take_while(|start| *start < LOOK_AHEAD.1).collect();
        for distance in 1..LOOK_AHEAD.0 + starts.len() {
            for skipped in 0..=distance.min(LOOK_AHEAD.0) {
                let (Some(template), Some(start)) =
                    (lines.get(line + skipped), starts.get(distance - skipped))
                else {
                    continue;
                };
                let rest = &text[*start..];
                if self
                    .peek(template, rest)
                    .is_some_and(|length| !rest[length..].starts_with(|c| c != '\n' && c != ' '))
                {
                    return Some((line + skipped, *start));
                }
            }
        }
        None
    }
}
