//! How patterns are written in a golden file.
//!
//! A pattern is JSON. In a string, `${…}` is a hole, and the dollar signs of literal text are doubled
//! where they come before a `{`. In a file, a hole ends with its basis, after a semicolon; `{:#}` writes it.
//! An object with one key such as `${unordered}` wraps a value.

mod patterns;

use std::fmt;

pub(crate) use self::patterns::Spelling;
use crate::time::{Age, Anchor, Time};
use crate::{Basis, Form, Hole, OriginPart, Part, Reading, Shape, Symbol, Template};

const AS_NUMBER: &str = " as number";

pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Whether the name of a symbol could be mistaken for the syntax around it.
fn needs_quotes(name: &str) -> bool {
    name.contains([',', '|', '\'', '}', ';']) || name.ends_with(AS_NUMBER) || name.trim() != name
}

pub(crate) fn unquoted(text: &str) -> Option<String> {
    Some(text.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"))
}

/// The position of the first `mark` that is not inside quotes.
fn find_unquoted(text: &str, mark: char) -> Option<usize> {
    let mut inside = false;
    text.find(|c| {
        inside ^= c == '\'';
        c == mark && !inside
    })
}

fn split_unquoted(mut text: &str, mark: char) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(end) = find_unquoted(text, mark) {
        pieces.push(text[..end].trim());
        text = &text[end + 1..];
    }
    pieces.push(text.trim());
    pieces
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Form::Plain => Ok(()),
            Form::Padded(width) => write!(f, ", padded {width}"),
            Form::Encoded => f.write_str(", url-encoded"),
            Form::First(count) => write!(f, ", first {count}"),
            Form::Last(count) => write!(f, ", last {count}"),
            Form::Upper => f.write_str(", upper case"),
        }
    }
}

fn parse_form(text: &str) -> Option<Form> {
    match text.split_once(' ').unwrap_or((text, "")) {
        ("url-encoded", "") => Some(Form::Encoded),
        ("upper", "case") => Some(Form::Upper),
        ("padded", width) => width.parse::<u16>().ok().map(|width| Form::Padded(width.into())),
        ("first", count) => count.parse().ok().map(Form::First),
        ("last", count) => count.parse().ok().map(Form::Last),
        _ => None,
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reading::Literal(text) if Shape::Number.fits(text) => f.write_str(text),
            Reading::Literal(text) => f.write_str(&quoted(text)),
            Reading::Symbol { symbol, shape, form } => {
                match symbol.as_str().split_once(':') {
                    Some((kind, name)) if needs_quotes(name) => write!(f, "{kind}:{}", quoted(name))?,
                    _ => write!(f, "{symbol}")?,
                }
                if let Some(shape) = shape {
                    write!(f, ", {shape}")?;
                }
                write!(f, "{form}")
            }
            Reading::Origin(part, form) => write!(f, "{}{form}", <&str>::from(part)),
            Reading::Time(time) => write!(f, "{time}"),
            Reading::Elapsed { anchor, millis, from } => {
                let unit = if *millis { "milliseconds" } else { "seconds" };
                write!(f, "elapsed {unit}, anchor {}", anchor.name())?;
                from.map_or(Ok(()), |from| write!(f, ", down from {from}"))
            }
            Reading::Age(Age::Run) => f.write_str("age"),
            Reading::Age(Age::Any) => f.write_str("any age"),
            Reading::Age(Age::Since(day)) => write!(f, "age since {day}"),
            Reading::Any(shape) => write!(f, "any {shape}"),
        }
    }
}

fn parse_symbol(head: &str, modifiers: &[&str]) -> Option<Reading> {
    let symbol = match head.split_once(':') {
        Some((kind, name)) if !kind.contains([' ', '\'']) => {
            Symbol::new(&format!("{kind}:{}", unquoted(name).as_deref().unwrap_or(name)))
        }
        Some(_) => return None,
        None => Some(Symbol::new(head)).filter(|symbol| symbol.is_generated() || symbol.is_given())?,
    };
    let (mut shape, mut form) = (None, Form::Plain);
    for modifier in modifiers {
        match Shape::parse(modifier) {
            Some(parsed) => shape = Some(parsed),
            None => form = parse_form(modifier)?,
        }
    }
    Some(Reading::Symbol { symbol, shape, form })
}

fn parse_reading(text: &str) -> Option<Reading> {
    let pieces = split_unquoted(text, ',');
    let (&head, modifiers) = pieces.split_first()?;
    if let Ok(part) = head.parse::<OriginPart>() {
        return Some(Reading::Origin(
            part,
            modifiers.first().map_or(Some(Form::Plain), |form| parse_form(form))?,
        ));
    }
    match (head.split_once(' ').unwrap_or((head, "")), modifiers) {
        _ if head.starts_with('\'') => unquoted(text).map(Reading::Literal),
        _ if Shape::Number.fits(text) => Some(Reading::Literal(text.to_owned())),
        (("age", ""), []) => Some(Reading::Age(Age::Run)),
        (("age", since), []) => Some(Reading::Age(Age::Since(since.strip_prefix("since ")?.parse().ok()?))),
        (("any", "age"), []) => Some(Reading::Age(Age::Any)),
        (("any", shape), []) => Shape::parse(shape).map(Reading::Any),
        (("elapsed", unit @ ("seconds" | "milliseconds")), [anchor, rest @ ..]) => Some(Reading::Elapsed {
            anchor: Anchor::parse(anchor.strip_prefix("anchor ")?)?,
            millis: unit == "milliseconds",
            from: match rest {
                [from] => Some(from.strip_prefix("down from ")?.parse().ok()?),
                _ => None,
            },
        }),
        _ => parse_symbol(head, modifiers)
            .or_else(|| Time::parse(head, modifiers).map(|time| Reading::Time(time.into()))),
    }
}

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.readings.iter().map(Reading::to_string).collect::<Vec<_>>().join(" | "))
    }
}

/// What ends a hole in a golden file of format 2.
fn basis_suffix(hole: &Hole) -> String {
    hole.basis().map(|basis| format!("; {}", basis.name())).unwrap_or_default()
}

/// Splits what is between a hole's braces into its readings and its basis.
fn split_basis(text: &str) -> (&str, Option<Basis>) {
    let split =
        text.rsplit_once("; ").and_then(|(readings, name)| Some((readings, Some(name.parse().ok()?))));
    split.unwrap_or((text, None))
}

fn parse_hole(text: &str, basis: Option<Basis>) -> Result<Hole, String> {
    let reading =
        |text| parse_reading(text).ok_or_else(|| format!("`{text}` is no reading that this release knows"));
    let readings = split_unquoted(text, '|').into_iter().map(reading).collect::<Result<_, _>>()?;
    Ok(Hole::new(readings, basis.map_or("", Basis::name)))
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dollars = |text: &str| text.len() - text.trim_end_matches('$').len();
        let mut before_hole = 0;
        for part in self.parts() {
            match part {
                Part::Text(text) => {
                    for piece in text.split_inclusive('{') {
                        match piece.strip_suffix('{') {
                            Some(piece) => write!(f, "{piece}{}{{", "$".repeat(dollars(piece)))?,
                            None => f.write_str(piece)?,
                        }
                    }
                    before_hole = dollars(text);
                }
                Part::Hole(hole) => {
                    let basis = if f.alternate() { basis_suffix(hole) } else { String::new() };
                    write!(f, "{}${{{hole}{basis}}}", "$".repeat(std::mem::take(&mut before_hole)))?
                }
            }
        }
        Ok(())
    }
}

impl Template {
    /// Reads a template as a golden file spells it.
    pub fn parse(mut text: &str) -> Result<Template, String> {
        if !text.contains('$') {
            return Ok(Template::literal(text));
        }
        let mut template = Template::default();
        while let Some(start) = text.find("${") {
            let before = text[..start].trim_end_matches('$');
            let dollars = start + 1 - before.len();
            template.push_text(before);
            template.push_text(&"$".repeat(dollars / 2));
            text = &text[start + 2..];
            if dollars.is_multiple_of(2) {
                template.push_text("{");
            } else {
                let end = find_unquoted(text, '}').ok_or("a `${` has no closing `}`")?;
                let (readings, basis) = split_basis(&text[..end]);
                template.push(Part::Hole(parse_hole(readings, basis)?));
                text = &text[end + 1..];
            }
        }
        template.push_text(text);
        Ok(template)
    }
}
