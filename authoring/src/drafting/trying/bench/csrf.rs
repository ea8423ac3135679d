//! Finding the hidden field that holds the CSRF token, where its name does not say so.

use std::collections::BTreeMap;

use yardstick_golden::value::is_digits;
use yardstick_vocabulary::Concept;

use super::Bench;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::reply::Reply;

/// A shorter value may be a word or a time.
const MIN_LENGTH: usize = 16;

/// By name, the hidden values of the forms in `reply` that post, if they could be keys.
fn hidden_keys(reply: &Reply) -> BTreeMap<String, String> {
    let is_a_key = |text: &&str| {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "+/=_-".contains(c);
        text.len() >= MIN_LENGTH && !is_digits(text) && text.chars().all(is_plain)
    };
    let mut keys = BTreeMap::new();
    let forms = reply.observation["body"]["forms"].as_array().into_iter().flatten();
    for form in forms.filter(|form| form["method"] == "post") {
        for (name, value) in form["fields"].as_object().into_iter().flatten() {
            let key = value.as_str().filter(is_a_key).filter(|_| form["inputs"].get(name).is_none());
            keys.extend(key.map(|key| (name.clone(), key.to_owned())));
        }
    }
    keys
}

impl Bench<'_> {
    /// From now on, takes a hidden field in `reply` for a CSRF token if `page`, which got that, shows the same value
    /// again and another in a new session. Each name is looked into once, and that ends the test.
    pub async fn learn_csrf_fields(&mut self, page: &Call, reply: &Reply) {
        let mut keys = hidden_keys(reply);
        keys.retain(|name, _| {
            !self.vocabulary.is_csrf_field(name) && self.hidden_fields.insert(name.clone())
        });
        if keys.is_empty() {
            return;
        }
        let again = hidden_keys(&self.send(page).await);
        self.close(&[]).await;
        let later = hidden_keys(&self.send(page).await);
        for (name, key) in &keys {
            if again.get(name) == Some(key) && later.get(name).is_some_and(|other| other != key) {
                self.vocabulary.add(Concept::CsrfName, name);
            }
        }
    }
}
