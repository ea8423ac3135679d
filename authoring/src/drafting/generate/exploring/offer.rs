//! A request that a page or a listing offers.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_inventory::with_pairs;
use yardstick_vocabulary::Vocabulary;

use super::input::Input;
use super::labels::{labels_in, labels_in_text, original, relabelled};
use crate::drafting::trying::call::{Call, kind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Intent {
    #[default]
    Read,
    /// A plain link whose words say that it changes something. It may only ask whether to.
    Doubtful,
    Make,
    Change,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Offer {
    /// Offers with one key are the same but for the things that they are about.
    pub key: String,
    /// The operation, such as `POST /tasks/{}` or `rpc createTask`.
    pub name: String,
    /// The words on its link or button.
    pub title: String,
    pub intent: Intent,
    /// The steps that lead to it. The last gives its page.
    pub before: Vec<Call>,
    /// The request, with its inputs as they stand.
    pub call: Call,
    /// The key of `call` under which its inputs go.
    pub body: &'static str,
    pub inputs: Vec<Input>,
    /// Nothing says which fields it takes, so its errors may name more.
    pub is_undescribed: bool,
    /// The page that links to its page.
    pub referrer: Option<Call>,
    /// How many writes are among the steps that lead to it.
    pub depth: usize,
    /// It, or a form that leads to it, has another option than the one that was tried first.
    pub is_a_branch: bool,
    /// It names things only since their rows are ticked, and may still be a setting for all.
    pub has_ticked_rows: bool,
    /// The links with a key of their own that its page has too. It may withdraw them.
    pub shared_links: Vec<Call>,
    /// The labels of further things that its test makes, so that what it is about is not empty.
    pub contents: BTreeSet<String>,
}

impl Offer {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.before.iter().chain([&self.call])
    }

    /// The steps that say what it is about: a link by itself, and a form with its page.
    pub fn address(&self) -> Vec<Call> {
        let start = match self
            .before
            .iter()
            .rposition(|call| call.method() == Some("get") || call.0.contains_key("goto"))
        {
            _ if self.call.method() == Some("get") => self.before.len(),
            page => page.unwrap_or(0),
        };
        self.calls().skip(start).map(|call| original(&call.bare())).collect()
    }

    /// The read that gives its page.
    pub fn page(&self) -> Option<&Call> {
        self.before.last().filter(|call| call.method() == Some("get"))
    }

    /// Its operation, with the words in its query that may choose a page.
    pub fn operation(&self) -> String {
        let variant = self.key.strip_prefix(&self.name).filter(|_| self.call.method() == Some("get"));
        with_pairs(&self.name, &variant.unwrap_or("").split_whitespace().collect::<Vec<_>>())
    }

    /// Its operation and its title, for the vocabulary to judge.
    pub fn words(&self) -> String {
        format!("{} {}", self.name, self.title)
    }

    pub fn deletes(&self, vocabulary: &Vocabulary) -> bool {
        vocabulary.is_delete(&self.words())
    }

    /// Whether it is a link with a key of its own, as to a thing that has been shared.
    pub fn is_a_shared_link(&self) -> bool {
        self.call.method() == Some("get") && self.call.symbols().iter().any(|it| kind(it) == "token")
    }

    /// The same offer about the thing with the label `new`, in place of that with `old`.
    pub fn relabelled(&self, old: &str, new: &str) -> Offer {
        self.mapped(|call| relabelled(call, old, new), |text| text.replace(old, new))
    }

    /// The labels of all that it may name, once it is filled in.
    pub fn labels(&self) -> BTreeSet<String> {
        let filled = self.inputs.iter().filter(|input| input.current.is_none() || input.is_changed);
        let choices =
            filled.flat_map(|it| it.choices.iter().chain(&it.last_resort)).filter_map(Value::as_str);
        let named = labels_in(self.calls()).into_iter().chain(choices.flat_map(labels_in_text));
        named.chain(self.contents.clone()).collect()
    }

    /// The same offer with `change` made to each of its steps, and `in_text` to each of its inputs' values.
    pub fn mapped(&self, change: impl Fn(&Call) -> Call, in_text: impl Fn(&str) -> String) -> Offer {
        let mut offer = self.clone();
        let reads = offer.referrer.iter_mut().chain(&mut offer.shared_links);
        for call in offer.before.iter_mut().chain([&mut offer.call]).chain(reads) {
            *call = change(call);
        }
        for input in &mut offer.inputs {
            for value in input.choices.iter_mut().chain(&mut input.current).chain(&mut input.last_resort) {
                if let Value::String(text) = value {
                    *text = in_text(text);
                }
            }
            if let Some((symbol, source)) = &mut input.bind {
                *symbol = in_text(symbol);
                *source = serde_json::from_str(&in_text(&source.to_string())).unwrap_or_default();
            }
        }
        offer
    }
}
