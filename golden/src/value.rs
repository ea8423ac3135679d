//! JSON values as yardstick reads and compares them: exact numbers, and no key dropped.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::map::Entry;
use serde_json::{Map, Number, Value};

/// The deepest nesting that an observation may have.
pub const MAX_DEPTH: usize = 100;

/// The key under which a page gives its readable text, whose line breaks depend on its markup.
pub const PROSE_KEY: &str = "readable_text";

/// The part of an observation that says what its body was read as. Every frozen step of format 2 has it.
pub const KIND_KEY: &str = "kind";

/// What stands before and after each cell of a table's row, in a page's text.
pub const CELL_BORDER: char = '│';

/// What ends a line of a page's text that a `<br>` or a `<pre>` broke.
pub const LINE_BREAK: char = '↵';

/// What a repeated key's name gains, before its number.
pub const DUPLICATE_MARK: &str = " (duplicate key ";

/// serde_json hands over a number that fits no machine integer as a map with this one key.
const NUMBER_KEY: &str = "$serde_json::private::Number";

/// Why text could not be read as JSON.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    /// It nests deeper than [`MAX_DEPTH`].
    #[error("it nests deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    /// It is not JSON.
    #[error(transparent)]
    Invalid(serde_json::Error),
}

/// Parses JSON. A repeated key is kept, as `key (duplicate key 2)`, so that it shows as a difference.
pub fn parse_json(text: &str) -> Result<Value, JsonError> {
    match read_json(text, insert_keeping_duplicates) {
        Ok(value) if deeper_than(&value, MAX_DEPTH) => Err(JsonError::TooDeep),
        Ok(value) => Ok(value),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(JsonError::TooDeep),
        Err(error) => Err(JsonError::Invalid(error)),
    }
}

fn deeper_than(value: &Value, depth: usize) -> bool {
    match value {
        Value::Array(items) => depth == 0 || items.iter().any(|item| deeper_than(item, depth - 1)),
        Value::Object(map) => depth == 0 || map.values().any(|item| deeper_than(item, depth - 1)),
        _ => false,
    }
}

/// Inserts an entry, renaming the key if the map has it already.
pub fn insert_keeping_duplicates(map: &mut Map<String, Value>, key: String, value: Value) {
    let key = match map.entry(key) {
        Entry::Vacant(free) => {
            free.insert(value);
            return;
        }
        Entry::Occupied(taken) => taken.key().clone(),
    };
    // The map's size bounds how often the key has come, so this takes one try even for a flood of them.
    let numbers = std::iter::once(2).chain(map.len() + 1..);
    let free = numbers.map(|n| format!("{key}{DUPLICATE_MARK}{n})")).find(|new| !map.contains_key(new));
    map.insert(free.unwrap_or(key), value);
}

/// Adds an entry to an object, and so decides what becomes of a key that comes twice.
pub(crate) type Insert = fn(&mut Map<String, Value>, String, Value);

/// Parses JSON, and builds each object with `insert`.
pub(crate) fn read_json(text: &str, insert: Insert) -> serde_json::Result<Value> {
    let mut input = serde_json::Deserializer::from_str(text);
    let value = Reader { insert }.deserialize(&mut input)?;
    input.end().map(|()| value)
}

#[derive(Clone, Copy)]
struct Reader {
    insert: Insert,
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key::<String>()? {
            let value = access.next_value_seed(self)?;
            if key == NUMBER_KEY
                && let Some(number) = value.as_str().and_then(|text| text.parse::<Number>().ok())
            {
                return Ok(Value::Number(number));
            }
            entries.push((key, value));
        }
        // A map that grows as it is filled hashes its keys again and again, and ends up with room to spare.
        let mut map = Map::with_capacity(entries.len());
        for (key, value) in entries {
            (self.insert)(&mut map, key, value);
        }
        Ok(Value::Object(map))
    }
}

/// One spelling for every way to write a number: `1.50`, `15e-1` and `1.5` all give `1.5`.
pub fn canonical_number(text: &str) -> Cow<'_, str> {
    if !text.contains(['.', 'e', 'E']) && text != "-0" {
        return text.into();
    }
    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let Ok(exponent) = exponent.parse::<i32>() else { return text.into() };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    let digits = all.trim_matches('0');
    if digits.is_empty() {
        return "0".into();
    }
    let leading_zeros = all.len() - all.trim_start_matches('0').len();
    let point = whole.len() as i64 - leading_zeros as i64 + i64::from(exponent);
    let length = digits.len() as i64;
    match point {
        -400..=0 => format!("{sign}0.{}{digits}", "0".repeat(-point as usize)),
        1.. if point < length => format!("{sign}{}.{}", &digits[..point as usize], &digits[point as usize..]),
        1.. if point - length <= 400 => format!("{sign}{digits}{}", "0".repeat((point - length) as usize)),
        _ => format!("{sign}0.{digits}e{point}"),
    }
    .into()
}

/// Whether two values are the same: numbers by exact value, keys in any order.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => canonical_number(a.as_str()) == canonical_number(b.as_str()),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => a == b,
    }
}

/// The text of a string or a number.
pub fn text_of(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(number) => Some(canonical_number(number.as_str())),
        _ => None,
    }
}

/// Orders two sort keys: as numbers or times where both are, else as text.
pub fn compare_keys(a: &Value, b: &Value) -> Option<Ordering> {
    let (a, b) = (text_of(a)?, text_of(b)?);
    if let (Some(a), Some(b)) = (crate::time::instant_of(&a), crate::time::instant_of(&b)) {
        return Some(a.cmp(&b));
    }
    let numeric = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
    match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(x), Ok(y)) if numeric(&a) && numeric(&b) => x.partial_cmp(&y),
        _ => Some(a.cmp(&b)),
    }
}

/// Whether `text` is one or more ASCII digits. Digits of other scripts are text.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// How many leading bytes of `text` pass `test`, which must accept only ASCII.
pub fn run_length(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|byte| test(*byte)).count()
}

/// Calls `visit` with every string and number in `value`, and the key nearest to it.
pub fn each_scalar<'v>(value: &'v Value, key: &'v str, visit: &mut impl FnMut(&'v str, &'v Value)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_scalar(item, key, visit)),
        Value::Object(map) => map.iter().for_each(|(key, item)| each_scalar(item, key, visit)),
        Value::String(_) | Value::Number(_) => visit(key, value),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_compare_by_exact_value() {
        let equal = |a, b| same(&parse_json(a).unwrap(), &parse_json(b).unwrap());
        assert!(equal("1.50", "15e-1") && equal("100", "1e2") && equal("-0", "0.0") && equal("0.01", "1E-2"));
        assert!(!equal("9007199254740993", "9007199254740992"));
        assert!(!equal("18446744073709551617", "18446744073709551616"));
        assert!(!equal("0.10000000000000000001", "0.1"));
        assert!(!equal("1", "\"1\""));
    }

    #[test]
    fn a_repeated_key_is_kept() {
        let value = parse_json(r#"{"a": 1, "a": 2, "a": 3}"#).unwrap();
        assert_eq!(value.to_string(), r#"{"a":1,"a (duplicate key 2)":2,"a (duplicate key 3)":3}"#);
    }

    #[test]
    fn deep_nesting_is_refused_by_name() {
        for depth in [MAX_DEPTH + 1, 10_000] {
            let text = "[".repeat(depth) + &"]".repeat(depth);
            assert!(matches!(parse_json(&text), Err(JsonError::TooDeep)));
        }
    }
}
