//! The made-up words by which the explorer names things.
//!
//! A thing's name, its texts and its symbol all hold its label. So a step needs a thing if it has that word anywhere,
//! and replacing the word makes the step speak of a copy.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::drafting::trying::call::Call;
use crate::drafting::trying::words::letters;

const STEM: &str = "samplez";
const COPY_STEM: &str = "trialz";

static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{STEM}([a-z]{{3}})")).expect("a fixed pattern"));
static COPY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!("{COPY_STEM}([a-z]{{3}})[a-z]{{2}}")).expect("a fixed pattern"));

/// The label with this number.
pub(super) fn label(number: usize) -> String {
    format!("{STEM}{}", letters(676 + number % 16_900))
}

/// Whether `text` holds a label, or that of a copy, in either case.
pub(super) fn has_label(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    LABEL.is_match(&text) || COPY.is_match(&text)
}

fn json(call: &Call) -> String {
    Value::from(call.0.clone()).to_string()
}

pub(super) fn labels_in_text(text: &str) -> impl Iterator<Item = String> {
    LABEL.find_iter(text).map(|found| found.as_str().to_owned())
}

/// The labels that stand anywhere in `calls`.
pub(super) fn labels_in<'c>(calls: impl IntoIterator<Item = &'c Call>) -> BTreeSet<String> {
    calls.into_iter().flat_map(|call| labels_in_text(&json(call)).collect::<Vec<_>>()).collect()
}

fn rewritten(call: &Call, change: impl FnOnce(&str) -> String) -> Call {
    serde_json::from_str(&change(&json(call))).map_or_else(|_| call.clone(), Call)
}

/// `call` with the label `new` in place of `old`.
pub(super) fn relabelled(call: &Call, old: &str, new: &str) -> Call {
    rewritten(call, |text| text.replace(old, new))
}

/// The labels of one test, which no other test has.
#[derive(Clone, Debug)]
pub(super) struct Copies {
    tag: String,
    /// The labels of what all tests share, which stay as they are.
    shared: BTreeSet<String>,
}

impl Copies {
    pub fn new(number: usize, shared: BTreeSet<String>) -> Self {
        Copies { tag: letters(26 + number % 650), shared }
    }

    pub fn in_text(&self, text: &str) -> String {
        let copy = |found: &Captures| match self.shared.contains(&found[0]) {
            true => found[0].to_owned(),
            false => format!("{COPY_STEM}{}{}", &found[1], self.tag),
        };
        LABEL.replace_all(text, copy).into_owned()
    }

    /// `call` about the copies.
    pub fn apply(&self, call: &Call) -> Call {
        rewritten(call, |text| self.in_text(text))
    }
}

/// `text` with the original labels in place of those of copies.
pub(super) fn original_text(text: &str) -> String {
    COPY.replace_all(text, format!("{STEM}$1")).into_owned()
}

/// `call` about the originals of the copies that it names.
pub(super) fn original(call: &Call) -> Call {
    rewritten(call, original_text)
}
