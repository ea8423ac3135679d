//! The JSON of a golden file, as a tree that borrows its text.
//!
//! A replay reads every golden once, and a large one is as large as its response. `serde_json::Value` takes
//! four times the time and the room for that, since it copies and hashes each key.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};
use serde_json::{Number, Value};

use crate::value::NUMBER_KEY;

pub(crate) type Entries<'t> = Vec<(Cow<'t, str>, Outline<'t>)>;

#[derive(Debug)]
pub(crate) enum Outline<'t> {
    Null,
    Flag(bool),
    Number(Number),
    Text(Cow<'t, str>),
    List(Vec<Outline<'t>>),
    Map(Entries<'t>),
}

impl<'t> Outline<'t> {
    pub fn of(value: &'t Value) -> Self {
        match value {
            Value::Null => Outline::Null,
            Value::Bool(flag) => Outline::Flag(*flag),
            Value::Number(number) => Outline::Number(number.clone()),
            Value::String(text) => Outline::Text(text.into()),
            Value::Array(items) => Outline::List(items.iter().map(Outline::of).collect()),
            Value::Object(map) => {
                Outline::Map(map.iter().map(|(key, value)| (key.into(), Outline::of(value))).collect())
            }
        }
    }

    pub fn into_value(self) -> Value {
        match self {
            Outline::Null => Value::Null,
            Outline::Flag(flag) => flag.into(),
            Outline::Number(number) => number.into(),
            Outline::Text(text) => text.into(),
            Outline::List(items) => items.into_iter().map(Outline::into_value).collect(),
            Outline::Map(entries) => {
                entries.into_iter().map(|(key, item)| (key, item.into_value())).collect()
            }
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Outline::Text(text) = self { Some(text) } else { None }
    }
}

/// Takes the entry with this key out of `entries`.
pub(crate) fn take<'t>(entries: &mut Entries<'t>, key: &str) -> Option<Outline<'t>> {
    entries.iter().position(|(known, _)| known == key).map(|place| entries.remove(place).1)
}

impl Serialize for Outline<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Outline::Null => out.serialize_unit(),
            Outline::Flag(flag) => out.serialize_bool(*flag),
            Outline::Number(number) => number.serialize(out),
            Outline::Text(text) => out.serialize_str(text),
            Outline::List(items) => out.collect_seq(items),
            Outline::Map(entries) => out.collect_map(entries.iter().map(|(key, item)| (key, item))),
        }
    }
}

/// Writes an outline with the keys of every map in order.
pub(crate) struct Sorted<'o, 't>(pub &'o Outline<'t>);

impl Serialize for Sorted<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Outline::List(items) => out.collect_seq(items.iter().map(Sorted)),
            Outline::Map(entries) => {
                let mut entries: Vec<_> = entries.iter().map(|(key, item)| (key, Sorted(item))).collect();
                entries.sort_by_key(|(key, _)| *key);
                out.collect_map(entries)
            }
            leaf => leaf.serialize(out),
        }
    }
}

impl<'t> Deserialize<'t> for Outline<'t> {
    fn deserialize<D: Deserializer<'t>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Reader)
    }
}

struct Reader;

impl<'t> Visitor<'t> for Reader {
    type Value = Outline<'t>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Outline<'t>, E> {
        Ok(Outline::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Outline<'t>, E> {
        Ok(Outline::Flag(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Outline<'t>, E> {
        Ok(Outline::Number(number.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Outline<'t>, E> {
        Ok(Outline::Number(number.into()))
    }

    fn visit_borrowed_str<E>(self, text: &'t str) -> Result<Outline<'t>, E> {
        Ok(Outline::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Outline<'t>, E> {
        Ok(Outline::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut input: A) -> Result<Outline<'t>, A::Error> {
        let items = std::iter::from_fn(|| input.next_element().transpose());
        items.collect::<Result<_, _>>().map(Outline::List)
    }

    fn visit_map<A: MapAccess<'t>>(self, mut input: A) -> Result<Outline<'t>, A::Error> {
        let mut entries = Vec::new();
        while let Some((Outline::Text(key), item)) = input.next_entry::<Outline, Outline>()? {
            match item.as_str().filter(|_| key == NUMBER_KEY).and_then(|text| text.parse().ok()) {
                Some(number) => return Ok(Outline::Number(number)),
                None => entries.push((key, item)),
            }
        }
        Ok(Outline::Map(entries))
    }
}
