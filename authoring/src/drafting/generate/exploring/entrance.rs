//! How a user whom the explorer has made can sign in.

use serde_json::{Map, Value};
use yardstick_vocabulary::{Vocabulary, words};

use crate::drafting::generate::samples::{HOST, PASSWORD};
use crate::drafting::trying::call::Call;

/// One way in which a user can sign in.
#[derive(Clone, Debug)]
pub(super) struct Entrance {
    /// As `yardstick.toml` would have it.
    pub identity: Map<String, Value>,
    /// A read that is open to that identity, and closed to strangers.
    pub read: Call,
}

impl Entrance {
    pub fn has_login(&self) -> bool {
        self.identity.contains_key("login")
    }

    /// The login and then the read as steps of a stranger, so that a test can go on after a refusal.
    pub fn step_by_step(&self) -> Vec<Call> {
        let steps = self.identity.get("login").and_then(Value::as_array).into_iter().flatten();
        let steps = steps.filter_map(|step| Some(Call(step.as_object()?.clone())));
        steps.chain([self.read.clone()]).map(|step| step.having("as", "anonymous")).collect()
    }
}

/// `value`, a part of an identity, with the user `name` and the sample password in place of its own.
pub(super) fn signing_in_as(name: &str, key: &str, value: &Value, vocabulary: &Vocabulary) -> Value {
    let last = words(key).pop().unwrap_or_default();
    match value {
        _ if key == "bind" => value.clone(),
        Value::Object(map) => {
            map.iter().map(|(key, it)| (key.clone(), signing_in_as(name, key, it, vocabulary))).collect()
        }
        Value::Array(items) => items.iter().map(|item| signing_in_as(name, key, item, vocabulary)).collect(),
        Value::String(_) if vocabulary.is_password(key) => PASSWORD.into(),
        Value::String(own) if own.contains('@') && !own.contains(' ') => format!("{name}@{HOST}").into(),
        Value::String(_) if vocabulary.is_login_field(&last) || vocabulary.is_username(key) => name.into(),
        _ => value.clone(),
    }
}
