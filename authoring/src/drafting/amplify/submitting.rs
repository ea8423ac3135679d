//! Forms as `submit` steps again. The name of a form's CSRF field is a habit, so no new step may spell it out.

use std::collections::BTreeMap;

use serde_json::Value;
use yardstick_vocabulary::Vocabulary;

use super::survey::FROM_A_PAGE;
use crate::drafting::trying::call::{Call, kind};

/// The pages of a walk that have a form with a token, by the symbols that stood for those tokens.
#[derive(Debug, Default)]
pub(super) struct FormPages(BTreeMap<String, Call>);

impl FormPages {
    /// `call` without its binds of tokens in forms, unless a test of the suite has those too.
    pub fn note(&mut self, call: &Call, vocabulary: &Vocabulary) -> Call {
        let Some(Value::Object(binds)) = call.0.get("bind") else { return call.clone() };
        let (tokens, others): (Vec<_>, Vec<_>) = binds.clone().into_iter().partition(|(symbol, source)| {
            let is_from_a_page = symbol.contains(&format!(":{FROM_A_PAGE} "));
            is_from_a_page && vocabulary.is_csrf(kind(symbol)) && source.get("field").is_some()
        });
        self.0.extend(tokens.into_iter().map(|(symbol, _)| (symbol, call.bare())));
        if others.is_empty() {
            call.lacking(&["bind"])
        } else {
            call.having("bind", Value::from_iter(others))
        }
    }

    /// If `call` posts a form with the token of one of the pages: that page, and the step that submits its form.
    pub fn submission(&self, call: &Call) -> Option<(Call, Call)> {
        let slots =
            call.slots().into_iter().filter(|slot| slot.is_under("form") || slot.is_under("multipart"));
        let (page, token) = slots.filter_map(|slot| Some((self.0.get(slot.symbol()?)?, slot))).next()?;
        let fields = call.without(&token)?.0.get(call.body_key()?)?.clone();
        let mut submit = Call::default().having("submit", call.0.get("post")?.clone()).having("form", fields);
        submit.0.extend(call.lacking(&["post", "query", "form", "multipart"]).0);
        Some((page.having("as", call.0.get("as")?.clone()), submit))
    }
}
