//! Harmless text that shows whether an app keeps text as text, and can be told wherever it turns up.

use yardstick_vocabulary::Vocabulary;

use super::texts::{STEM, is_file_name, is_words};
use crate::drafting::trying::call::{Call, Place, Slot};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::words::{checksum, letters};

const SYMBOLS: &str = "\"'><i>é😀</textarea>%_+,&amp;";
/// What text of several lines has besides.
const FURTHER_LINE: &str = "\n</script>[a](javascript:void(0))";
/// The most fields that are tried one by one.
const MAX_FIELDS: usize = 6;

/// Whether a person could type any text at `slot`.
pub(super) fn is_free_text(slot: &Slot, vocabulary: &Vocabulary) -> bool {
    let (name, text) = (slot.name.as_str(), slot.text());
    let is_special = [
        Vocabulary::is_choice,
        Vocabulary::is_date,
        Vocabulary::is_colour,
        Vocabulary::is_password,
        Vocabulary::is_secret,
        Vocabulary::is_url,
        Vocabulary::is_host,
        Vocabulary::is_email,
        Vocabulary::is_id,
    ]
    .iter()
    .any(|is| is(vocabulary, name));
    let is_named = vocabulary.is_naming(name) || vocabulary.is_prose(name) || vocabulary.is_search(name);
    let is_listed =
        matches!(&slot.place, Place::Field(_, pointer) if pointer.ends_with(|c: char| c.is_ascii_digit()));
    let is_worded = text.starts_with(char::is_uppercase) || (is_listed && text.contains(char::is_alphabetic));
    let is_text =
        slot.value.is_string() && slot.is_literal() && !slot.is_routing() && !text.contains(['\\', '@']);
    let is_sent = slot.is_in_body() || slot.is_under("query");
    is_text
        && is_sent
        && !is_special
        && !text.contains("://")
        && if name.is_empty() { is_words(slot) } else { is_named || is_worded }
}

/// Marked text for `slot`, which is the same for the same `purpose` and field.
fn mark(slot: &Slot, purpose: &str, vocabulary: &Vocabulary) -> String {
    let tag = letters(676 + checksum(&format!("{purpose}{:?}{}", slot.place, slot.text())) % 16900);
    let text = slot.text();
    let end = match text.rsplit_once('.').filter(|_| is_file_name(&text)) {
        Some((_, extension)) => return format!("={STEM}{tag}\"'><i>é%_+&amp;.{extension}"),
        None if vocabulary.is_prose(&slot.name) && !vocabulary.is_naming(&slot.name) => FURTHER_LINE,
        None => "",
    };
    format!("={STEM}{tag}{SYMBOLS}{end}")
}

/// `call` with marked text: in all of its fields, then in all but one, then in one. An app may refuse it in some.
pub(super) fn marked(call: &Call, purpose: &str, vocabulary: &Vocabulary) -> Vec<Call> {
    let slots: Vec<_> = call.slots().into_iter().filter(|slot| is_free_text(slot, vocabulary)).collect();
    let with = |is_marked: &dyn Fn(usize) -> bool| {
        let some = slots.iter().enumerate().filter(|(index, _)| is_marked(*index));
        some.fold(call.clone(), |call, (_, slot)| call.with(slot, mark(slot, purpose, vocabulary)))
    };
    let some = 0..slots.len().min(MAX_FIELDS);
    let all_but_one = some.clone().map(|left| with(&|index| index != left));
    let mut calls = Vec::new();
    for variant in
        [with(&|_| true)].into_iter().chain(all_but_one).chain(some.map(|one| with(&|index| index == one)))
    {
        if variant != *call && !calls.contains(&variant) {
            calls.push(variant);
        }
    }
    calls
}

/// The read `call`, searching for marked text if it searches at all.
pub(super) fn searching_for_marks(call: &Call, vocabulary: &Vocabulary) -> Call {
    let searches =
        call.slots().into_iter().filter(|slot| vocabulary.is_search(&slot.name) && slot.value.is_string());
    searches.fold(call.clone(), |call, slot| call.with(&slot, STEM))
}

/// Whether `reply` has marked text.
pub(super) fn shows_a_mark(reply: &Reply) -> bool {
    reply.text().contains(STEM)
}

/// The letters that tell apart the marked texts in `text`.
pub(super) fn tags(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(STEM).filter_map(|(at, _)| text.get(at + STEM.len()..at + STEM.len() + 3))
}

/// Whether `reply` is a page on which marked text has become markup.
pub(super) fn is_unescaped(reply: &Reply) -> bool {
    let is_raw = |text: &str| {
        text.match_indices(STEM)
            .any(|(at, _)| text[at..].chars().take(40).collect::<String>().contains("\"'><i>"))
    };
    let response = reply.transcript.last().filter(|_| reply.is_page());
    response.and_then(|sent| sent.response.text()).is_some_and(|text| is_raw(&text))
}
