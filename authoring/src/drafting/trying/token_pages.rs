//! One CSRF token for a whole test, for identities whose login binds none.
//!
//! Steps refer to it as [`SESSION_TOKEN`], whoever sends them. So they can be given to another caller or another
//! thing, and need no page of their own before them.

use std::collections::BTreeMap;

use serde_json::json;

use super::call::{Call, reference};

pub(crate) const SESSION_TOKEN: &str = "csrf:of the caller";

/// By identity, the read that binds its token.
#[derive(Clone, Debug, Default)]
pub(crate) struct TokenPages(pub BTreeMap<String, Call>);

impl TokenPages {
    /// `page`, taking the token of its caller from `field`.
    pub fn binding(page: &Call, field: &str) -> Call {
        page.having("bind", json!({format!("csrf:of {}", page.actor()): {"field": field}}))
    }

    /// The read that `call` needs before it, and `call` with the symbol that it binds. `None` if it needs none.
    pub fn resolve(&self, call: &Call) -> Option<(Call, Call)> {
        let page = self.0.get(call.actor())?;
        let own = reference(page.binds().next()?);
        let slots: Vec<_> =
            call.slots().into_iter().filter(|it| it.symbol() == Some(SESSION_TOKEN)).collect();
        let resolved = slots.iter().fold(call.clone(), |call, slot| call.with(slot, own.as_str()));
        (!slots.is_empty()).then(|| (page.clone(), resolved))
    }
}
