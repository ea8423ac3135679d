//! A request as another caller would send it.

use super::catalog::Catalog;
use super::renaming::Renaming;
use crate::drafting::trying::call::{Call, Slot, person, reference};

pub(super) fn tokens(catalog: &Catalog, call: &Call) -> Vec<Slot> {
    call.slots().into_iter().filter(|slot| slot.is_token(&catalog.vocabulary)).collect()
}

/// `call` as `identity` would send it: in its own name, and with the token of its own login.
pub(super) fn as_identity(catalog: &Catalog, call: &Call, identity: &str) -> Call {
    let (cast, mut renaming) = (&catalog.cast, Renaming::default());
    let own = call.symbols().into_iter().find(|it| cast.named_by(it) == Some(person(call.actor())));
    // With no other id in it, the request is about the caller, whose account others should not reach.
    let own = own.filter(|own| catalog.handles(call).iter().any(|it| it != own));
    renaming.symbols.extend(own.zip(cast.symbol_of(person(identity)).map(str::to_owned)));
    let token = cast.token(identity).map(reference);
    let mut call = renaming.apply(call).having("as", identity);
    for slot in tokens(catalog, &call) {
        match &token {
            Some(token) => call = call.with(&slot, token.as_str()),
            None if !cast.has_login(identity) => call = call.with(&slot, "none"),
            None => {}
        }
    }
    call
}

/// `call` as the caller of `maker` would send it. `None` if that is its own caller, or has no such way in.
pub(super) fn as_the_maker(catalog: &Catalog, call: &Call, maker: &Call) -> Option<Call> {
    let identity = catalog.cast.counterpart(call.actor(), person(maker.actor()))?;
    (identity != call.actor()).then(|| as_identity(catalog, call, identity))
}
