//! Something that a probe made or found, and how to name it from the reply that showed it.

use serde_json::Value;
use yardstick_vocabulary::{Concept, Vocabulary, words};

use super::catalog::kind_of;

/// The keys under which an object holds its own id, the likeliest first.
const IDS: [&str; 4] = ["id", "uuid", "_id", "pk"];

#[derive(Clone, Debug)]
pub(super) struct Resource {
    /// The endpoint that made or listed it.
    pub origin: usize,
    pub noun: String,
    /// What tells its symbols from those of others with its noun.
    pub label: String,
    /// The step that made or listed it.
    pub first_step: usize,
    /// The step whose reply is `body`.
    pub step: usize,
    pub body: Value,
    /// The name that was made up for it.
    pub name: String,
    /// What stands for it in any path, where the caller chose that.
    pub address: Option<Value>,
    /// The probe made it.
    pub is_own: bool,
    /// The probe has removed it.
    pub is_gone: bool,
    /// A later step succeeds that would not without it.
    pub is_used: bool,
}

/// A value in a reply.
#[derive(Debug)]
pub(super) struct Leaf {
    pub path: String,
    /// The keys that lead to it from its resource.
    pub key: String,
    pub value: Value,
}

impl Leaf {
    pub fn is_id(&self) -> bool {
        IDS.contains(&&*self.key)
    }
}

fn child_path(path: &str, key: &str) -> String {
    let is_plain = key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    if is_plain { format!("{path}.{key}") } else { format!("{path}[{}]", Value::from(key)) }
}

fn is_usable(value: &Value) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| !text.is_empty())
}

/// The resource itself within a reply, past lists and wrappers, with its JSONPath.
fn unwrap_resource<'v>(vocabulary: &Vocabulary, value: &'v Value, path: &str) -> Option<(String, &'v Value)> {
    match value {
        Value::Array(items) => match items.first()? {
            first if is_usable(first) && path == "$" => Some((format!("{path}[0]"), first)),
            first => unwrap_resource(vocabulary, first, &format!("{path}[0]")),
        },
        Value::Object(map) => {
            let is_key = |key: &str| {
                vocabulary.is_handle(key) || vocabulary.is_id(key) || ["sha", "hash"].contains(&key)
            };
            let inner = || {
                map.iter().find_map(|(key, value)| unwrap_resource(vocabulary, value, &child_path(path, key)))
            };
            let is_it = map.iter().any(|(key, value)| is_key(key) && is_usable(value));
            if is_it { Some((path.to_owned(), value)) } else { inner() }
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
        fits.then(|| Leaf { path: child_path(path, key), key: key.clone(), value: value.clone() })
    })
}

impl Resource {
    /// The field called `name`. If that holds another resource, as `owner` may, what that one is called.
    pub fn field(&self, vocabulary: &Vocabulary, name: &str, number: bool) -> Option<Leaf> {
        let (path, object) =
            unwrap_resource(vocabulary, &self.body, "$").unwrap_or(("$".to_owned(), &self.body));
        first_of(&path, object, [name], number).or_else(|| {
            let key = kind_of(vocabulary, name)?;
            let mut keys = Vec::new();
            if !vocabulary.is_id(name) {
                keys.extend(vocabulary.words_of(Concept::Handle));
            }
            keys.extend(IDS);
            let leaf = first_of(&child_path(&path, &key), object.get(&key)?, keys, number)?;
            Some(Leaf { key: format!("{key}_{}", leaf.key), ..leaf })
        })
    }

    /// Its id, unless it has none and the reply only shows who made it.
    pub fn own_id(&self, vocabulary: &Vocabulary) -> Option<Leaf> {
        let is_anothers = |id: &Leaf| {
            !vocabulary.is_person(&self.noun) && words(&id.path).iter().any(|word| vocabulary.is_person(word))
        };
        self.field(vocabulary, "id", false).filter(|id| !is_anothers(id))
    }

    /// What a parameter called `name` takes to mean this resource. `tag` is what ends the made-up names.
    pub fn key(&self, vocabulary: &Vocabulary, name: &str, number: bool, tag: &str) -> Option<Leaf> {
        let (path, object) =
            unwrap_resource(vocabulary, &self.body, "$").unwrap_or(("$".to_owned(), &self.body));
        if is_usable(object) {
            return Some(Leaf { path, key: "name".to_owned(), value: object.clone() });
        }
        let (last, spelled) = (words(name).pop().unwrap_or_default(), format!("{name}_name"));
        let own_id = format!("{}_id", self.noun);
        let echoes = object.as_object().into_iter().flatten().filter(|(_, value)| {
            value.as_str().is_some_and(|text| text.contains(tag) && text.chars().all(char::is_alphanumeric))
        });
        let mut keys = vec![name, &spelled];
        if vocabulary.is_ordinal(name) {
            keys.extend(vocabulary.words_of(Concept::Ordinal));
        } else if !vocabulary.is_id(name) && !number {
            keys.push(&last);
            keys.extend(vocabulary.words_of(Concept::Handle).chain(echoes.map(|(key, _)| &**key)));
        }
        keys.extend(
            IDS.into_iter().chain([&*own_id, "sha", "hash"]).chain(vocabulary.words_of(Concept::Handle)),
        );
        first_of(&path, object, keys, number)
    }
}
