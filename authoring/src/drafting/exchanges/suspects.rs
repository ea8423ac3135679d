//! Values that stay in a draft though they may be secrets, since no name says that they are.

use std::collections::BTreeSet;

use yardstick_vocabulary::Vocabulary;

use super::Exchange;
use super::nouns::{is_opaque, is_user};

/// A form with more fields than this is no login.
const MOST_LOGIN_FIELDS: usize = 5;
/// The most fields that the note names.
const MOST_NAMED: usize = 12;

/// Whether `exchange` has the marks of a login in any language: a few fields are posted, and a session comes back.
fn may_sign_in(exchange: &Exchange, vocabulary: &Vocabulary) -> bool {
    let fields = exchange.payload.fields();
    let gives_a_token = || {
        let text = exchange.response.as_ref().and_then(|response| response.text()).unwrap_or_default();
        text.split('"').any(|word| word.len() >= 20 && is_opaque(word) && word.len() != 36)
    };
    exchange.method == "POST"
        && (1..=MOST_LOGIN_FIELDS).contains(&fields.len())
        && fields.iter().all(|(name, _)| !vocabulary.is_password(name))
        && (exchange.cookies_set().next().is_some() || gives_a_token())
}

/// Whether `value` is one word with letters, digits and a capital or a mark, as rules for passwords ask.
fn looks_like_a_password(value: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    let is_address =
        value.contains("://") || value.starts_with('/') || value.contains('@') && value.contains('.');
    value.len() >= 8
        && !is_address
        && !has(char::is_whitespace)
        && has(char::is_lowercase)
        && has(|c| c.is_ascii_digit())
        && (has(char::is_uppercase)
            || has(|c| "!#$%&*?@".contains(c))
            || value.len() >= 20 && is_opaque(value))
}

/// A note that names the fields whose values may be secrets: they are in `draft`, and no response shows them.
pub(super) fn note(exchanges: &[Exchange], draft: &str, vocabulary: &Vocabulary) -> Option<String> {
    let answers: Vec<_> = exchanges.iter().filter_map(|it| it.response.as_ref()?.text()).collect();
    let mut names = BTreeSet::new();
    for exchange in exchanges {
        let is_login = may_sign_in(exchange, vocabulary);
        for (name, value) in exchange.fields() {
            let may_be_typed = is_login && value.len() >= 4 && !is_user(vocabulary, &name);
            // YAML escapes quotes and backslashes, and a suite doubles a dollar sign.
            let is_in_draft = || value.split(['"', '\\', '$']).all(|part| draft.contains(part));
            if (may_be_typed || looks_like_a_password(&value) && !vocabulary.is_id(&name))
                && !names.contains(&name)
                && is_in_draft()
                && !answers.iter().any(|answer| answer.contains(&value))
            {
                names.insert(name);
            }
        }
    }
    let named: Vec<_> = names.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    (!named.is_empty()).then(|| {
        format!(
            "the draft has what was sent as {}, which may be secret; if so, add the field's word under \
             `[vocabulary]` as a `password` or a `secret`, and draft it again",
            named.join(", ")
        )
    })
}
