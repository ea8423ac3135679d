//! Whole patterns as JSON, and back.

use std::borrow::Cow;

use serde_json::Value;

use super::{AS_NUMBER, find_unquoted, parse_hole, quoted, unquoted};
use crate::outline::Outline;
use crate::{Encoding, JsonType, Order, Pattern, Template};

/// What is between the braces, if all of `text` is one `${…}`.
fn braced(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("${")?;
    (find_unquoted(inside, '}')? + 1 == inside.len()).then(|| &inside[..inside.len() - 1])
}

impl Template {
    fn spelled(&self) -> Cow<'_, str> {
        self.as_literal()
            .filter(|text| !text.contains('$'))
            .map_or_else(|| self.to_string().into(), Cow::from)
    }
}

impl Pattern {
    /// The pattern as a golden file holds it.
    pub fn to_json(&self) -> Value {
        self.outline().into_value()
    }

    /// Reads a pattern from a golden file.
    pub fn from_json(value: &Value) -> Result<Pattern, String> {
        Pattern::from_outline(Outline::of(value))
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        let wrapped = |name: &str, inner| Outline::Map(vec![(format!("${{{name}}}").into(), inner)]);
        match self {
            Pattern::Scalar(value) => Outline::of(value),
            Pattern::Number(hole) => Outline::Text(format!("${{{hole}{AS_NUMBER}}}").into()),
            Pattern::Text(template) => Outline::Text(template.spelled()),
            Pattern::Prose(lines) => wrapped(
                "prose",
                Outline::List(lines.iter().map(|line| Outline::Text(line.spelled())).collect()),
            ),
            Pattern::List(items, order) => {
                let items = Outline::List(items.iter().map(Pattern::outline).collect());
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
                let map = Outline::Map(
                    entries.iter().map(|(key, pattern)| (key.spelled(), pattern.outline())).collect(),
                );
                if *open { wrapped("at least", map) } else { map }
            }
            Pattern::Encoded(encoding, inner) => wrapped(encoding.name(), inner.outline()),
            Pattern::Optional(inner) => wrapped("optional", inner.outline()),
            Pattern::Typed(json_type) => Outline::Text(format!("${{type {}}}", json_type.name()).into()),
            Pattern::Ignored => Outline::Text("${ignored}".into()),
        }
    }

    pub(crate) fn from_outline(outline: Outline) -> Result<Pattern, String> {
        match outline {
            Outline::Text(text) => Self::from_string(&text),
            Outline::List(outlines) => {
                let mut items = Vec::with_capacity(outlines.len());
                outlines
                    .into_iter()
                    .try_for_each(|item| Self::from_outline(item).map(|item| items.push(item)))?;
                Ok(Pattern::List(items, Order::Fixed))
            }
            Outline::Map(mut outlines) => {
                if let [(key, inner)] = outlines.as_mut_slice()
                    && let Some(pattern) = braced(key).and_then(|name| Self::from_wrapper(name, inner))
                {
                    return pattern;
                }
                let mut entries = Vec::with_capacity(outlines.len());
                for (key, item) in outlines {
                    entries.push((Template::parse(&key)?, Self::from_outline(item)?));
                }
                Ok(Pattern::map(entries))
            }
            scalar => Ok(Pattern::Scalar(scalar.into_value())),
        }
    }

    fn from_string(text: &str) -> Result<Pattern, String> {
        let inside = braced(text).unwrap_or("");
        let typed = inside
            .strip_prefix("type ")
            .and_then(|name| JsonType::NAMES.iter().find(|known| known.1 == name));
        Ok(match (inside.strip_suffix(AS_NUMBER), typed) {
            (Some(hole), _) => Pattern::number(parse_hole(hole)?),
            (_, Some((json_type, _))) => Pattern::Typed(*json_type),
            _ if inside == "ignored" => Pattern::Ignored,
            _ => Pattern::Text(Template::parse(text)?),
        })
    }

    /// `None` if `name` names no wrapper, and so is a key with a hole. Otherwise `inner` is used up.
    fn from_wrapper(name: &str, inner: &mut Outline) -> Option<Result<Pattern, String>> {
        let wrong = || format!("`${{{name}}}` wraps a value of the wrong type");
        let mut wrapped = || std::mem::replace(inner, Outline::Null);
        if let Some((encoding, _)) = Encoding::NAMES.iter().find(|(_, known)| *known == name) {
            return Some(
                Self::from_outline(wrapped()).map(|inner| Pattern::Encoded(*encoding, inner.into())),
            );
        }
        let order = match name.split_once(" by ").unwrap_or((name, "")) {
            ("prose", "") => {
                let Outline::List(lines) = wrapped() else { return Some(Err(wrong())) };
                let line = |line: &Outline| Template::parse(line.as_str().ok_or_else(wrong)?);
                return Some(lines.iter().map(line).collect::<Result<_, _>>().map(Pattern::Prose));
            }
            ("optional", "") => {
                return Some(Self::from_outline(wrapped()).map(|inner| Pattern::Optional(inner.into())));
            }
            ("at least", "") => None,
            ("unordered", "") => Some(Order::Free),
            ("among others", "") => Some(Order::Among),
            (direction @ ("ascending" | "descending"), key) => {
                Some(Order::SortedBy { key: unquoted(key)?, descending: direction == "descending" })
            }
            _ => return None,
        };
        Some(Self::from_outline(wrapped()).and_then(|inner| match (inner, order) {
            (Pattern::List(items, _), Some(order)) => Ok(Pattern::List(items, order)),
            (Pattern::Map { entries, .. }, None) => Ok(Pattern::Map { entries, open: true }),
            _ => Err(wrong()),
        }))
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
