//! Something that a probe made or found, and how to name it from the reply that showed it.

use serde_json::Value;

use super::catalog::kind_of;
use crate::infer::names::{is_id, is_person, words};

/// Fields that name a thing in words.
const NAMES: [&str; 7] = ["login", "username", "slug", "name", "key", "code", "title"];
const IDS: [&str; 4] = ["id", "uuid", "_id", "pk"];
/// Fields that count things within their parent.
const ORDINALS: [&str; 3] = ["number", "index", "iid"];

#[derive(Clone, Debug)]
pub(super) struct Thing {
    /// The endpoint that made or listed it.
    pub origin: usize,
    pub noun: String,
    /// What tells its symbols from those of others with its noun.
    pub label: String,
    /// The step that made or listed it.
    pub birth: usize,
    /// The step whose reply is `body`.
    pub step: usize,
    pub body: Value,
    /// The name that was made up for it.
    pub name: String,
    /// What stands for it in any path, where the caller chose that.
    pub address: Option<Value>,
    pub is_own: bool,
    pub is_gone: bool,
    /// A later step succeeds that would not without it.
    pub is_used: bool,
}

/// A value in a reply.
#[derive(Debug)]
pub(super) struct Leaf {
    pub path: String,
    /// The keys that lead to it from its thing.
    pub key: String,
    pub value: Value,
}

impl Leaf {
    pub fn is_id(&self) -> bool {
        IDS.contains(&&*self.key)
    }
}

fn below(path: &str, key: &str) -> String {
    let is_plain = key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    if is_plain { format!("{path}.{key}") } else { format!("{path}[{}]", Value::from(key)) }
}

fn is_usable(value: &Value) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| !text.is_empty())
}

/// The thing itself within a reply, past lists and wrappers, with its JSONPath.
fn core<'v>(value: &'v Value, path: &str) -> Option<(String, &'v Value)> {
    match value {
        Value::Array(items) => match items.first()? {
            first if is_usable(first) && path == "$" => Some((format!("{path}[0]"), first)),
            first => core(first, &format!("{path}[0]")),
        },
        Value::Object(map) => {
            let is_naming = |key: &str| NAMES.contains(&key) || is_id(key) || ["sha", "hash"].contains(&key);
            let inner = || map.iter().find_map(|(key, value)| core(value, &below(path, key)));
            let is_it = map.iter().any(|(key, value)| is_naming(key) && is_usable(value));
            (!is_it).then(inner).flatten().or_else(|| is_it.then(|| (path.to_owned(), value)))
        }
        _ => None,
    }
}

fn first_of<'k>(
    path: &str,
    object: &Value,
    keys: impl IntoIterator<Item = &'k str>,
    number: bool,
) -> Option<Leaf> {
    keys.into_iter().find_map(|wanted| {
        let (key, value) = object.as_object()?.iter().find(|(key, _)| words(key) == words(wanted))?;
        let fits = is_usable(value) && (value.is_number() || !number);
        fits.then(|| Leaf { path: below(path, key), key: key.clone(), value: value.clone() })
    })
}

impl Thing {
    /// The field called `name`. If that holds another thing, as `owner` may, what that one is called.
    pub fn field(&self, name: &str, number: bool) -> Option<Leaf> {
        let (path, object) = core(&self.body, "$").unwrap_or(("$".to_owned(), &self.body));
        first_of(&path, object, [name], number).or_else(|| {
            let key = kind_of(name)?;
            let keys = NAMES.into_iter().filter(|_| !is_id(name)).chain(IDS);
            let leaf = first_of(&below(&path, &key), object.get(&key)?, keys, number)?;
            Some(Leaf { key: format!("{key}_{}", leaf.key), ..leaf })
        })
    }

    /// Its id, unless it has none and the reply only shows who made it.
    pub fn own_id(&self) -> Option<Leaf> {
        let is_anothers =
            |id: &Leaf| !is_person(&self.noun) && words(&id.path).iter().any(|word| is_person(word));
        self.field("id", false).filter(|id| !is_anothers(id))
    }

    /// What a parameter called `name` takes to mean this thing. `tag` is what ends the made-up names.
    pub fn key(&self, name: &str, number: bool, tag: &str) -> Option<Leaf> {
        let (path, object) = core(&self.body, "$").unwrap_or(("$".to_owned(), &self.body));
        if is_usable(object) {
            return Some(Leaf { path, key: "name".to_owned(), value: object.clone() });
        }
        let (last, spelled) = (words(name).pop().unwrap_or_default(), format!("{name}_name"));
        let own_id = format!("{}_id", self.noun);
        let echoes = object.as_object().into_iter().flatten().filter(|(_, value)| {
            value.as_str().is_some_and(|text| text.contains(tag) && text.chars().all(char::is_alphanumeric))
        });
        let mut keys = vec![name, &spelled];
        if ORDINALS.contains(&&*last) {
            keys.extend(ORDINALS);
        } else if !is_id(name) && !number {
            keys.push(&last);
            keys.extend(NAMES.into_iter().chain(echoes.map(|(key, _)| &**key)));
        }
        keys.extend(IDS.into_iter().chain([&*own_id, "sha", "hash"]).chain(NAMES));
        first_of(&path, object, keys, number)
    }
}
