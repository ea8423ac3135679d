//! Whole patterns as JSON, and back.

use serde_json::{Map, Value};

use super::{AS_NUMBER, basis_suffix, find_unquoted, parse_hole, quoted, split_basis, unquoted};
use crate::repeated_keys::{insert_marking_repeats, unmarked};
use crate::{Encoding, Order, Pattern, Template};

/// What is between the braces, if all of `text` is one `${…}`.
fn braced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("${")?;
    (find_unquoted(inside, '}')? + 1 == inside.len()).then(|| &inside[..inside.len() - 1])
}

/// What a pattern is spelled for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    /// To be shown or compared.
    Plain,
    /// To be stored: each hole has its basis, and keys that are spelled alike are marked apart.
    File,
}

impl Pattern {
    /// The pattern as a golden file spells it, without the bases. Of keys that are spelled alike, only the last
    /// is kept.
    pub fn to_json(&self) -> Value {
        self.spell(Spelling::Plain)
    }

    pub(crate) fn spell(&self, spelling: Spelling) -> Value {
        let text = |template: &Template| match spelling {
            Spelling::Plain => template.to_string(),
            Spelling::File => format!("{template:#}"),
        };
        let wrapped = |name: &str, inner: Value| Value::from_iter([(format!("${{{name}}}"), inner)]);
        match self {
            Pattern::Scalar(value) => value.clone(),
            Pattern::Number(hole) if spelling == Spelling::File => {
                format!("${{{hole}{AS_NUMBER}{}}}", basis_suffix(hole)).into()
            }
            Pattern::Number(hole) => format!("${{{hole}{AS_NUMBER}}}").into(),
            Pattern::Text(template) => text(template).into(),
            Pattern::Prose(lines) => wrapped("prose", lines.iter().map(text).collect()),
            Pattern::List(items, order) => {
                let items = items.iter().map(|item| item.spell(spelling)).collect();
                match order {
                    Order::Fixed => items,
                    Order::Free => wrapped("unordered", items),
                    Order::Among => wrapped("among others", items),
                    Order::SortedBy { key, descending } => {
                        let direction = if *descending { "descending" } else { "ascending" };
                        wrapped(&format!("{direction} by {}", quoted(key)), items)
                    }
                }
            }
            Pattern::Map { entries, open } => {
                let mut map = Map::with_capacity(entries.len());
                for (key, pattern) in entries {
                    let (key, value) = (text(key), pattern.spell(spelling));
                    match spelling {
                        Spelling::Plain => drop(map.insert(key, value)),
                        Spelling::File => insert_marking_repeats(&mut map, key, value),
                    }
                }
                if *open { wrapped("at least", map.into()) } else { map.into() }
            }
            Pattern::Encoded(encoding, inner) => wrapped(encoding.into(), inner.spell(spelling)),
            Pattern::Optional(inner) => wrapped("optional", inner.spell(spelling)),
            Pattern::Typed(json_type) => format!("${{type {}}}", json_type.name()).into(),
            Pattern::Ignored => "${ignored}".into(),
        }
    }

    /// Reads a pattern from a golden file.
    pub fn from_json(value: &Value) -> Result<Pattern, String> {
        match value {
            Value::String(text) => Self::from_string(text),
            Value::Array(items) => {
                Ok(Pattern::List(items.iter().map(Self::from_json).collect::<Result<_, _>>()?, Order::Fixed))
            }
            Value::Object(map) => {
                if let Some((wrapper, name, inner)) = as_wrapper(map) {
                    let wrong_type = || format!("`${{{name}}}` wraps a value of the wrong type");
                    return wrapper.read(inner)?.ok_or_else(wrong_type);
                }
                let mut entries = Vec::with_capacity(map.len());
                for (key, item) in map {
                    entries.push((Template::parse(unmarked(key))?, Self::from_json(item)?));
                }
                Ok(Pattern::map(entries))
            }
            scalar => Ok(Pattern::Scalar(scalar.clone())),
        }
    }

    fn from_string(text: &str) -> Result<Pattern, String> {
        let inside = braced(text).unwrap_or("");
        let (readings, basis) = split_basis(inside);
        if let Some(readings) = readings.strip_suffix(AS_NUMBER) {
            Ok(Pattern::number(parse_hole(readings, basis)?))
        } else if let Some(json_type) = inside.strip_prefix("type ").and_then(|name| name.parse().ok()) {
            Ok(Pattern::Typed(json_type))
        } else if inside == "ignored" {
            Ok(Pattern::Ignored)
        } else {
            Template::parse(text).map(Pattern::Text)
        }
    }
}

/// What the one key of an object, such as `${unordered}`, says about the value under it.
enum Wrapper {
    Encoded(Encoding),
    Prose,
    Optional,
    OpenMap,
    List(Order),
}

/// The wrapper that `map` is, with its name and its value. `None` for an ordinary object.
fn as_wrapper(map: &Map<String, Value>) -> Option<(Wrapper, &str, &Value)> {
    if map.len() != 1 {
        return None;
    }
    let (key, inner) = map.iter().next()?;
    let name = braced(key)?;
    let wrapper = match name.split_once(" by ").unwrap_or((name, "")) {
        ("prose", "") => Wrapper::Prose,
        ("optional", "") => Wrapper::Optional,
        ("at least", "") => Wrapper::OpenMap,
        ("unordered", "") => Wrapper::List(Order::Free),
        ("among others", "") => Wrapper::List(Order::Among),
        (direction @ ("ascending" | "descending"), key) => {
            Wrapper::List(Order::SortedBy { key: unquoted(key)?, descending: direction == "descending" })
        }
        _ => Wrapper::Encoded(name.parse().ok()?),
    };
    Some((wrapper, name, inner))
}

impl Wrapper {
    /// The pattern that it makes of `inner`; `None` if it cannot wrap a value of that type.
    fn read(self, inner: &Value) -> Result<Option<Pattern>, String> {
        Ok(match self {
            Wrapper::Encoded(encoding) => Some(Pattern::Encoded(encoding, Pattern::from_json(inner)?.into())),
            Wrapper::Optional => Some(Pattern::Optional(Pattern::from_json(inner)?.into())),
            Wrapper::Prose => {
                let lines: Option<Vec<_>> =
                    inner.as_array().and_then(|lines| lines.iter().map(Value::as_str).collect());
                let Some(lines) = lines else { return Ok(None) };
                Some(Pattern::Prose(lines.into_iter().map(Template::parse).collect::<Result<_, _>>()?))
            }
            Wrapper::OpenMap => match Pattern::from_json(inner)? {
                Pattern::Map { entries, .. } => Some(Pattern::Map { entries, open: true }),
                _ => None,
            },
            Wrapper::List(order) => match Pattern::from_json(inner)? {
                Pattern::List(items, _) => Some(Pattern::List(items, order)),
                _ => None,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Hole, Part, Reading, Shape};

    #[test]
    fn every_spelling_reads_back_as_itself() {
        let spelled = json!({
            "a": "${user:alice | 2 as number}",
            "b": "${origin}/t/${task:'One, two', padded 5}?k=${seed.random#1, 32 hex}",
            "c": "${now+1h+30m, '%Y-%m-%dT%H:%M:%S%:z', in +02:00}",
            "d": "${'2027-01-24' | today+30d, '%Y-%m-%d'} ${seed day+1mo at 23:59:59, unix seconds}",
            "i": "${month start+1mo-1d at 23:59:59, '%N %-d, %Y, %i'} ${year start, '%Y%%2F%m'} ${any cursor}",
            "e": "${2030-05-01 at now, unix milliseconds as number}",
            "f": {"${descending by 'created'}": [{"${user:bob}": "${'<15m' | age}"}]},
            "g": {"${json}": {"${at least}": {"x": "${elapsed seconds, anchor seed, down from 3600 as number}"}}},
            "h": ["${ignored}", "${type string}", "${any 20-30 base64}", {"${prose}": ["${unique}"]}],
        });
        assert_eq!(Pattern::from_json(&spelled).unwrap().to_json(), spelled);
    }

    #[test]
    fn text_that_looks_like_a_hole_stays_text() {
        for text in ["${ignored}", "$${x}", "a$$${", "${now as number}", "$", "{$}", "${a}${b}$"] {
            let pattern = Pattern::literal(&json!({ text: text }));
            assert_eq!(Pattern::from_json(&pattern.to_json()).unwrap(), pattern, "{text}");
        }
        let mut price = Template::literal("costs $");
        price.push(Part::Hole(Hole::new(vec![Reading::Any(Shape::Number)], "")));
        assert_eq!(Template::parse(&price.to_string()).unwrap(), price);
    }
}
