//! What sort of text a value is, by its looks.

use crate::drafting::trying::call::Slot;

/// What every marked text has after its first character.
pub(super) const STEM: &str = "Zq";

/// Whether `text` is marked text.
pub(super) fn is_marked(text: &str) -> bool {
    text.strip_prefix('=').is_some_and(|rest| rest.starts_with(STEM))
}

/// Whether `text` looks like `EUR` or `TEA-01`.
pub(super) fn is_code(text: &str) -> bool {
    let is_plain = |c: char| c.is_uppercase() || c.is_ascii_digit() || ['-', '_'].contains(&c);
    text.len() > 1 && text.starts_with(char::is_uppercase) && text.chars().all(is_plain)
}

/// Whether `text` looks like `notes.txt`.
pub(super) fn is_file_name(text: &str) -> bool {
    text.split_once('.').is_some_and(|(stem, end)| {
        end.len() == 3 && [stem, end].iter().all(|it| !it.is_empty() && it.chars().all(char::is_alphabetic))
    })
}

/// Whether `slot` has no name, and holds what looks like a person's words or the name of a file.
pub(super) fn is_words(slot: &Slot) -> bool {
    let text = slot.text();
    let is_word = text.starts_with(char::is_uppercase) && text.chars().all(char::is_alphabetic);
    let is_phrase = text.contains(' ') && text.starts_with(char::is_alphabetic);
    slot.name.is_empty() && (is_word || is_phrase || is_file_name(&text))
}
