//! Which part of a changed value is to blame.
//!
//! A difference keeps no scene, so the values of symbols and the time of the run are not known here. A hole
//! whose text has the wrong form is surely to blame. If each has the right form, the first one whose value
//! depends on the run is.

use serde_json::Value;

use super::MismatchKind;
use super::signature::blurred;
use crate::time::{Time, scan};
use crate::value::text_of;
use crate::{Hole, JsonType, Origin, OriginPart, Part, Pattern, Reading, Template};

/// What the text of one hole shows.
enum Evaluation {
    /// It cannot be right.
    Wrong(MismatchKind),
    /// It has the right form and this length. If it may have the wrong value, that is this kind of mismatch.
    Plausible(usize, Option<MismatchKind>),
}

/// How `seen` differs from `frozen`. `expected` quotes the golden with the target's address filled in.
pub(super) fn of_value(frozen: &Pattern, seen: &Value, expected: &str) -> MismatchKind {
    if frozen.json_type() != Some(JsonType::of(seen)) {
        return MismatchKind::Type(JsonType::of(seen));
    }
    let text = text_of(seen).unwrap_or_default();
    match frozen {
        Pattern::Number(hole) => of_text(&hole.clone().into(), &text, expected),
        Pattern::Text(template) => of_text(template, &text, expected),
        Pattern::Prose(lines) if lines.len() == 1 => of_text(&lines[0], &text, expected),
        Pattern::Encoded(..) => MismatchKind::Shape,
        _ => MismatchKind::Value,
    }
}

fn of_text(template: &Template, text: &str, expected: &str) -> MismatchKind {
    let (parts, mut rest, mut suspect) = (template.parts(), text, None);
    for (index, part) in parts.iter().enumerate() {
        let length = match part {
            Part::Text(literal) if rest.starts_with(literal.as_str()) => literal.len(),
            Part::Text(_) => return MismatchKind::Value,
            Part::Hole(hole) => match examine(hole, rest, parts.get(index + 1), expected) {
                Evaluation::Wrong(kind) => return kind,
                Evaluation::Plausible(length, kind) => {
                    suspect = suspect.or(kind);
                    length
                }
            },
        };
        rest = &rest[length..];
    }
    match suspect {
        Some(kind) if rest.is_empty() || template.as_hole().is_some() => kind,
        _ => MismatchKind::Value,
    }
}

/// Reads `hole` at the beginning of `text`. `next` is the part of the template that follows it.
fn examine(hole: &Hole, text: &str, next: Option<&Part>, expected: &str) -> Evaluation {
    let up_to_next = |from: usize| match next {
        Some(Part::Text(literal)) => text[from..].find(literal.as_str()).map(|end| from + end),
        _ => Some(text.len()),
    };
    match hole.readings.iter().find(|reading| !matches!(reading, Reading::Literal(_))) {
        Some(Reading::Time(time)) => examine_time(time, text),
        Some(Reading::Origin(OriginPart::Prefix, _)) => {
            Evaluation::Plausible(up_to_next(0).unwrap_or(0), None)
        }
        Some(Reading::Origin(part, _)) => {
            let scheme = ["http://", "https://"].into_iter().find(|scheme| text.starts_with(scheme));
            let host = scheme.map_or(0, str::len);
            let host_ends = text[host..].find(['/', '?', '#', ' ']).map_or(text.len(), |end| host + end);
            let length = up_to_next(host).unwrap_or(host_ends);
            let address = &text[..length.min(host_ends)];
            let is_unaware = *part == OriginPart::BaseOrLocalhost && address.ends_with("://localhost");
            if is_unaware || is_own_address(address, expected) {
                Evaluation::Plausible(length, None)
            } else {
                Evaluation::Wrong(MismatchKind::ForeignHost)
            }
        }
        Some(Reading::Any(shape)) => match up_to_next(0) {
            Some(length) if shape.fits(&text[..length]) => Evaluation::Plausible(length, None),
            _ => Evaluation::Wrong(MismatchKind::Shape),
        },
        Some(Reading::Symbol { .. }) => {
            Evaluation::Plausible(up_to_next(0).unwrap_or(text.len()), Some(MismatchKind::Symbol))
        }
        Some(Reading::Elapsed { .. } | Reading::Age(_)) => {
            Evaluation::Plausible(up_to_next(0).unwrap_or(text.len()), Some(MismatchKind::Time))
        }
        Some(Reading::Literal(_)) | None => Evaluation::Wrong(MismatchKind::Value),
    }
}

/// Whether `expected` quotes `address`. On this machine any name will do, if the port is the same.
fn is_own_address(address: &str, expected: &str) -> bool {
    let is_quoted = |piece: &str| {
        let mut after = expected.match_indices(piece).map(|(start, _)| &expected[start + piece.len()..]);
        !piece.is_empty() && after.any(|after| !after.starts_with(|c: char| c == ':' || c.is_alphanumeric()))
    };
    let host = address.rsplit('/').next().unwrap_or(address);
    match host.rsplit_once(':') {
        Some((name, _)) if Origin::is_loopback(name) => is_quoted(&host[name.len()..]),
        _ => is_quoted(address),
    }
}

fn examine_time(time: &Time, text: &str) -> Evaluation {
    let any_format = scan(text).first().map(|found| found.length);
    if let Some((stamp, length)) = time.format.read(text)
        && any_format.is_none_or(|longest| length >= longest)
        && stamp.span(&time.zone, None).is_none_or(|span| time.zone.agrees_with(&stamp, span.start))
    {
        return Evaluation::Plausible(length, Some(MismatchKind::Time));
    }
    Evaluation::Wrong(match any_format {
        Some(length) => MismatchKind::TimeFormat {
            frozen: format!("{} {}", time.format, time.zone),
            seen: blurred(&text[..length]),
        },
        None => MismatchKind::Time,
    })
}
