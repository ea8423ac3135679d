//! What the words in names hint at: that `api_key` holds a secret, or that `getTask` only reads.
//!
//! A [`Vocabulary`] has one method for each [`Concept`]. It knows English, and a suite adds the words of
//! other languages in `yardstick.toml`. To add a concept, add an entry to `english.rs`.

#![warn(missing_docs)]

mod concept;
mod english;
mod words;

use std::collections::BTreeSet;

pub use english::Concept;
pub use words::{is_plural, singular, words};

/// The English words of every concept, and those that a suite adds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    added: BTreeSet<(Concept, String)>,
}

impl Concept {
    /// The concept that has this key under `[vocabulary]`.
    pub fn from_key(key: &str) -> Option<Concept> {
        Concept::ALL.iter().copied().find(|concept| concept.key() == key)
    }

    /// Whether `word` could ever be found in a name. Most concepts look at one word at a time.
    pub fn can_take(self, word: &str) -> bool {
        let count = words(word).len();
        count == 1 || (count > 1 && self.position().takes_phrases())
    }

    /// The wider concepts that a word added to this one joins too, so that a suite says it once.
    fn wider(self) -> &'static [Concept] {
        match self {
            Concept::Password => &[Concept::Secret, Concept::Credential],
            Concept::Secret => &[Concept::Credential],
            Concept::Csrf => &[Concept::LinkToken],
            Concept::Create | Concept::Update => &[Concept::RouteFiller],
            Concept::Delete => &[Concept::RouteFiller, Concept::UnsafeLink],
            Concept::SignIn => &[Concept::SignInOrOut],
            Concept::SignOut => &[Concept::SignInOrOut, Concept::UnsafeLink],
            _ => &[],
        }
    }
}

impl Vocabulary {
    /// The vocabulary with no word added, for code that has no suite.
    pub fn english() -> &'static Vocabulary {
        static ENGLISH: Vocabulary = Vocabulary { added: BTreeSet::new() };
        &ENGLISH
    }

    /// Adds `word` to `concept`, and to the concepts that include it: a password is a secret too.
    pub fn add(&mut self, concept: Concept, word: &str) {
        let concepts = [concept].into_iter().chain(concept.wider().iter().copied());
        self.added.extend(concepts.map(|concept| (concept, word.to_lowercase())));
    }

    /// The words of `concept` in lower case: the English ones, then those that were added.
    pub fn words_of(&self, concept: Concept) -> impl Iterator<Item = &str> {
        let added = self.added.iter().filter(move |(to, _)| *to == concept);
        concept.english().iter().copied().chain(added.map(|(_, word)| word.as_str()))
    }

    fn hints_at(&self, concept: Concept, name: &str) -> bool {
        concept.position().finds(self.words_of(concept), name)
    }

    /// Whether a field takes a password, also where that is only a part of a word, as in `newpassword`.
    pub fn is_password(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        lower.contains("passw") || lower.contains("passphrase") || self.is_password_word(name)
    }

    /// Whether a field or a header of captured traffic holds a token or a key that must not be written down.
    pub fn is_token_or_key(&self, name: &str) -> bool {
        let is_key = words(name).last().is_some_and(|last| last == "key") && self.is_access_key(name);
        let is_secret = self.is_secret(&name.to_lowercase().replace("secretar", ""));
        !self.is_csrf(name) && !self.is_metadata(name) && (is_secret || is_key || self.is_bearer(name))
    }

    /// Whether `value`, which stands under `name`, is itself a credential, and no mask, address or message about one.
    pub fn holds_credential(&self, name: &str, value: &str) -> bool {
        let is_wrapped = ["()", "[]", "{}", "<>"]
            .iter()
            .any(|it| value.starts_with(&it[..1]) && value.ends_with(&it[1..]));
        let is_reference = value.trim_start_matches('"').strip_prefix('$').is_some_and(|rest| {
            rest.starts_with(['{', '('])
                || rest
                    .trim_end_matches('"')
                    .chars()
                    .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        });
        let is_address = value.starts_with('/') || value.contains("://");
        let is_mask = value.contains("***") || !value.contains(char::is_alphanumeric);
        if value.len() < 6 || is_wrapped || is_reference || is_address || is_mask {
            return false;
        }
        let parts = words(name);
        let (Some(last), name) = (parts.last(), parts.join("_")) else { return false };
        let (has_digit, has_space) =
            (value.contains(|c: char| c.is_ascii_digit()), value.contains(char::is_whitespace));
        if self.is_password(last) {
            // Beside a bare `password`, several words are a label or a message.
            let may_be_phrase = parts.len() > 1 && !self.is_password(value) && !value.contains('\n');
            return (!has_space || may_be_phrase)
                && (has_digit && !has_space || !self.tells_of_complaint(value));
        }
        let names_one =
            self.is_secret(last) && !self.is_session_cookie(last) || last == "key" || self.is_bearer(last);
        let is_long_code = value.len() >= 16 && has_digit && !value.contains(':');
        let is_made_up = has_digit || value.len() >= 16 || value.chars().skip(1).any(char::is_uppercase);
        !has_space
            && self.is_token_or_key(&name)
            && (names_one && is_made_up || is_long_code && !self.is_id(last))
    }

    /// Whether a field of a form, or a parameter of a link, holds a CSRF token. A bare `nonce` is a protocol's.
    pub fn is_csrf_field(&self, name: &str) -> bool {
        (self.is_csrf(name) && name != "nonce") || self.is_csrf_name(&name.to_lowercase())
    }

    /// Whether a field takes the name of a new thing, as `title` and `username` do.
    pub fn is_naming(&self, name: &str) -> bool {
        words(name).last().is_some_and(|last| last.ends_with("name")) || self.is_naming_word(name)
    }

    /// Whether a number measures, counts or switches something. `status` does, and `status_id` does not.
    pub fn is_amount(&self, name: &str) -> bool {
        !self.is_id(name) && self.is_amount_word(name)
    }

    /// Whether a gRPC method with this name only reads.
    pub fn is_grpc_read(&self, name: &str) -> bool {
        self.is_read(name) || self.is_inspection(name)
    }

    /// Whether a parameter says which part of a list to show.
    pub fn is_paging(&self, name: &str) -> bool {
        self.is_offset(name) || self.is_page_number(name)
    }

    /// Whether `subject` speaks of things of `kind`: by the same word, its abbreviation, or a person's role.
    pub fn means(&self, subject: &str, kind: &str) -> bool {
        let Some(kind) = self.subject(kind) else { return false };
        let abbreviates = |short: &str, long: &str| {
            short.len() >= 3 && long.starts_with(short) && long.len() > 2 * short.len()
        };
        subject == kind
            || abbreviates(subject, &kind)
            || abbreviates(&kind, subject)
            || (self.is_person(subject) && self.is_person(&kind))
    }

    /// What a name is about, in one singular word: `task` for `parentTaskIds`. `None` for a bare `id`.
    pub fn subject(&self, name: &str) -> Option<String> {
        words(name).iter().rev().find(|word| !self.is_id(word)).map(|word| singular(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_concept_looks_at_its_own_part_of_a_name() {
        let english = Vocabulary::english();
        assert!(english.is_read("getTask") && !english.is_read("forgetTask") && !english.is_read("taskGet"));
        assert!(english.is_id("parentTaskIds") && !english.is_id("id_card") && !english.is_id("paid"));
        assert!(english.is_secret("X-Api-Key") && !english.is_secret("author"));
        assert!(english.is_unsafe_link("/sign-out") && !english.is_unsafe_link("/started"));
        assert!(english.is_touch_time("last_seen_at") && !english.is_touch_time("last_name"));
        assert!(english.is_token_or_key("private_key") && !english.is_token_or_key("token_type"));
        assert_eq!(english.subject("parentTaskIds").as_deref(), Some("task"));
    }

    #[test]
    fn an_added_word_joins_its_concept_and_the_wider_ones_only() {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add(Concept::Password, "Senha");
        assert!(vocabulary.is_password("novaSenha") && vocabulary.is_secret("senha"));
        assert!(vocabulary.is_credential("senha") && vocabulary.is_password("password"));
        assert!(!vocabulary.is_id("senha") && !Vocabulary::english().is_secret("senha"));
    }

    #[test]
    fn every_english_word_is_found_by_its_concept() {
        for &concept in Concept::ALL {
            assert_eq!(Concept::from_key(concept.key()), Some(concept));
            for word in concept.english() {
                assert!(concept.can_take(word) && Vocabulary::english().hints_at(concept, word), "{word}");
            }
        }
    }
}
