//! Attempts at an operation by the wrong caller, on the wrong thing, or without the proof that it was meant.

use serde_json::{Value, json};
use yardstick_golden::value::text_of;
use yardstick_inventory::Challenge;

use super::callers::{as_identity, tokens};
use super::cast::ANONYMOUS;
use super::catalog::Catalog;
use super::scene::Scene;
use super::set::Set;
use super::subject::Subject;
use super::twin::Twin;
use crate::drafting::trying::call::{Call, Slot, kind, person, reference};
use crate::drafting::trying::words::{checksum, letters};

/// An origin that is nobody's.
const FOREIGN_ORIGIN: &str = "http://elsewhere.invalid";
/// How far up a thing's parents are followed.
const MAX_DEPTH: usize = 6;

/// A variant of an operation's request.
#[derive(Clone, Debug)]
pub(super) struct Attempt {
    pub challenge: Challenge,
    /// What sets it apart, such as `as bob`.
    pub manner: String,
    /// What must be sent first.
    pub before: Vec<Call>,
    pub call: Call,
    /// Hardly any app means to let it change something.
    pub is_illicit: bool,
}

impl Attempt {
    pub fn new(challenge: Challenge, manner: impl Into<String>, call: Call) -> Self {
        Attempt { challenge, manner: manner.into(), before: Vec::new(), call, is_illicit: false }
    }

    fn illicit(self) -> Self {
        Attempt { is_illicit: true, ..self }
    }
}

/// The operation from each other identity, from nobody, and with a wrong secret.
pub(super) fn who(set: &Set, subject: &Subject, with_impostor: bool) -> Vec<Attempt> {
    let (catalog, call) = (set.catalog, &subject.call);
    let rank = |identity: &&str| catalog.people.iter().position(|name| name == person(identity));
    let mut peers: Vec<_> =
        catalog.cast.peers(subject.has_session).filter(|it| *it != call.actor()).collect();
    peers.sort_by_key(rank);
    let mut attempts = Vec::new();
    for identity in peers {
        let attempt =
            Attempt::new(Challenge::Who, format!("as {identity}"), as_identity(catalog, call, identity));
        attempts.extend(with_own_page(set, &attempt, call, identity));
        attempts.push(attempt);
    }
    let is_wanted = |attempt: &Attempt| {
        let way_in = (catalog.cast.has_login(call.actor()), attempt.manner.clone());
        !catalog.counted.contains(&way_in) && (with_impostor || attempt.call.actor() == ANONYMOUS)
    };
    attempts.extend(strangers(catalog, call).into_iter().filter(is_wanted));
    if subject.has_session && call.actor() == ANONYMOUS {
        // An identity that is spelled out in place has no cookies.
        let nobody = call.having("as", json!({"headers": {"accept": "*/*"}}));
        attempts.push(Attempt::new(Challenge::Who, "with no session", nobody).illicit());
    }
    attempts
}

/// `call` with a wrong secret, and from nobody.
pub(super) fn strangers(catalog: &Catalog, call: &Call) -> Vec<Attempt> {
    let nobody = as_identity(catalog, call, ANONYMOUS);
    let impostor = catalog.cast.impostor(call.actor());
    let impostor = impostor.map(|(what, actor)| (format!("with {what}"), nobody.having("as", actor)));
    let all = impostor
        .into_iter()
        .chain([(format!("as {ANONYMOUS}"), nobody)])
        .filter(|_| call.actor() != ANONYMOUS);
    all.map(|(manner, call)| Attempt::new(Challenge::Who, manner, call).illicit()).collect()
}

/// `attempt`, with a token from the page that gave `call` its own. That page may be closed to `identity`.
fn with_own_page(set: &Set, attempt: &Attempt, call: &Call, identity: &str) -> Option<Attempt> {
    let slot = tokens(set.catalog, call).into_iter().next()?;
    let symbol = slot.symbol()?;
    let page = set.scene.setup.iter().find(|page| page.binds().any(|bound| bound == symbol))?;
    let new = format!("{symbol} for {identity} {}", letters(checksum(&format!("{call:?}")) % 17576));
    let bind = Value::from_iter([(new.clone(), page.0["bind"][symbol].clone())]);
    let before = vec![page.having("as", identity).having("bind", bind)];
    Some(Attempt { before, call: attempt.call.with(&slot, reference(&new)), ..attempt.clone() })
}

/// A scene and its twin.
pub(super) struct Neighbours<'n> {
    pub catalog: &'n Catalog,
    pub scene: &'n Scene,
    pub twin: &'n Twin,
}

pub(super) fn whose(set: &Set, subject: &Subject) -> Vec<Attempt> {
    with_other_ids(&Neighbours { catalog: set.catalog, scene: &set.scene, twin: &set.twin }, subject)
}

/// The operation with each id in turn, and then all of them, replaced by the twin's.
pub(super) fn with_other_ids(set: &Neighbours, subject: &Subject) -> Vec<Attempt> {
    let (catalog, call) = (set.catalog, &subject.call);
    let (handles, mut swaps) = (catalog.handles(call), Vec::new());
    let renaming = &set.twin.renaming;
    for slot in call.slots().into_iter().filter(|slot| !slot.is_token(&catalog.vocabulary)) {
        let new = match slot.symbol() {
            Some(symbol) if catalog.cast.is_standing(symbol) => None,
            Some(symbol) => renaming.symbols.get(symbol).map(|new| reference(new)),
            None if handles.contains(&slot.text()) => renaming.texts.get(&slot.text()).cloned(),
            None => None,
        };
        swaps.extend(new.map(|new| (slot, new)));
    }
    let attempt = |manner: String, call| Attempt::new(Challenge::Whose, manner, call);
    let swapped =
        |some: &[&(Slot, String)]| some.iter().fold(call.clone(), |call, it| call.with(&it.0, it.1.as_str()));
    let mut attempts = Vec::new();
    for swap in &swaps {
        attempts.push(attempt(format!("with another's {}", swap.0.title()), swapped(&[swap])));
        // An id that is sent twice may be checked in one place and used in the other, or in neither.
        let same: Vec<_> = swaps.iter().filter(|other| other.1 == swap.1).collect();
        if same.len() > 1 && same.len() < swaps.len() && same[0] == swap {
            attempts
                .push(attempt(format!("with another's {} throughout", kind(&swap.1[2..])), swapped(&same)));
        }
    }
    let all = renaming.apply(call).having("as", call.0["as"].clone());
    let by_name =
        call.slots().into_iter().filter(|slot| !slot.is_in_body() && catalog.cast.is_person(&slot.text()));
    let theirs = by_name.fold(swapped(&swaps.iter().collect::<Vec<_>>()), |call, slot| {
        all.slots()
            .into_iter()
            .find(|it| it.place == slot.place)
            .map_or(call.clone(), |new| call.with(&slot, new.value))
    });
    if !swaps.is_empty() {
        let under_its_own = under_its_own_parent(set, subject, &theirs);
        if attempts.iter().all(|attempt| attempt.call != theirs) {
            attempts.push(attempt("with all ids another's".to_owned(), theirs));
        }
        attempts.extend(under_its_own);
    }
    attempts.extend(further_parameters(set, subject));
    attempts.extend(other_people(set, subject));
    attempts.extend(foreign_references(set, subject));
    attempts.extend(further_ids(set, subject));
    attempts
}

/// `theirs`, which is about the twin's things, with the caller's own parent of such things in its query. An app may
/// check the rights to the parent that it is told of.
fn under_its_own_parent(set: &Neighbours, subject: &Subject, theirs: &Call) -> Option<Attempt> {
    let (catalog, things) = (set.catalog, set.catalog.things(&subject.call));
    let parent_of = |thing: &String| {
        let mut steps = set.scene.setup.iter().chain(&catalog.seed);
        catalog.things(steps.find(|call| call.binds().any(|bound| bound == thing))?).into_iter().next()
    };
    let root = std::iter::successors(things.first().cloned(), parent_of).take(MAX_DEPTH).last()?;
    let is_told = things.iter().any(|thing| kind(thing) == kind(&root));
    let name = Some(catalog.id_field(kind(&root))).filter(|_| subject.has_session && !is_told)?;
    let call = theirs.adding("query", &name, reference(&root))?;
    Some(Attempt::new(
        Challenge::Whose,
        format!("with all ids another's, and its own {name} in the query"),
        call,
    ))
}

/// A page with the twin's ids in the parameters that only its own links and scripts send.
fn further_parameters(set: &Neighbours, subject: &Subject) -> Option<Attempt> {
    let (catalog, vocabulary) = (set.catalog, &set.catalog.vocabulary);
    let add = |call: Call, name: &String| {
        let about = vocabulary.subject(name).unwrap_or_default();
        let symbol =
            set.twin.calls.iter().flat_map(Call::binds).find(|it| vocabulary.means(&about, kind(it)));
        let symbol = symbol.filter(|symbol| catalog.id_field(kind(symbol)) != *name);
        symbol.and_then(|symbol| call.adding("query", name, reference(symbol))).unwrap_or(call)
    };
    let call =
        Some(subject.parameters.iter().fold(subject.call.clone(), add)).filter(|it| *it != subject.call)?;
    Some(Attempt::new(Challenge::Whose, "with another's ids in further parameters", call))
}

/// The operation in the name of, or for, the person who has least to do with anything.
fn other_people(set: &Neighbours, subject: &Subject) -> Vec<Attempt> {
    let (catalog, call) = (set.catalog, &subject.call);
    let attempt = |slot: Slot| {
        let symbol = slot.symbol().filter(|symbol| catalog.cast.is_standing(symbol))?;
        let others = catalog.people.iter().rev().filter(|name| *name != person(call.actor()));
        let mut others =
            others.filter_map(|name| catalog.cast.symbol_of(name)).filter(|other| *other != symbol);
        let (first, is_granted) = (others.next()?, |it: &&str| {
            catalog.seed.iter().any(|call| call.symbols().iter().any(|own| own == it))
        });
        let other = [first].into_iter().chain(others).find(|it| !is_granted(it)).unwrap_or(first);
        let manner = format!("with another person as {}", slot.title());
        Some(Attempt::new(Challenge::Whose, manner, call.with(&slot, reference(other))))
    };
    // Leaving a thing, or taking one's own right to it away, may have a rule of its own.
    let itself = |slot: Slot| {
        let own = catalog.cast.symbol_of(person(call.actor()))?;
        let is_another = slot.symbol().is_some_and(|it| catalog.cast.is_standing(it) && it != own);
        let is_contained = catalog.handles(call).iter().any(|it| !catalog.is_of_the_seed(it));
        let manner = format!("with its caller as {}", slot.title());
        (is_another && is_contained && catalog.is_delete(call))
            .then(|| Attempt::new(Challenge::Whose, manner, call.with(&slot, reference(own))))
    };
    call.slots().into_iter().flat_map(|slot| attempt(slot.clone()).into_iter().chain(itself(slot))).collect()
}

/// The operation with a thing of another parent in each field that is named for an id and holds none.
fn foreign_references(set: &Neighbours, subject: &Subject) -> Vec<Attempt> {
    let (catalog, call, vocabulary) = (set.catalog, &subject.call, &set.catalog.vocabulary);
    let attempt = |slot: Slot| {
        let is_empty = text_of(&slot.value).is_none_or(|text| text.is_empty() || text == "0");
        let about = vocabulary.subject(&slot.name).filter(|_| is_empty && vocabulary.is_id(&slot.name))?;
        let mut symbols = set.twin.calls.iter().chain(&catalog.seed).flat_map(Call::binds);
        let symbol = symbols.find(|symbol| vocabulary.means(&about, kind(symbol)))?;
        let manner = format!("with another's {}", slot.title());
        Some(Attempt::new(Challenge::Whose, manner, call.with(&slot, reference(symbol))))
    };
    call.slots().into_iter().filter(|_| subject.is_write).filter_map(attempt).collect()
}

/// The operation with the twin's ids in fields that it does not have, which an app may pass on unchecked.
fn further_ids(set: &Neighbours, subject: &Subject) -> Vec<Attempt> {
    let (catalog, call) = (set.catalog, &subject.call);
    let copies = set.twin.calls.iter().rev().flat_map(Call::binds);
    let copies: Vec<_> = copies
        .filter(|it| !catalog.vocabulary.is_secret(kind(it)) && !catalog.vocabulary.is_csrf(kind(it)))
        .collect();
    let Some(key) = call.body_key().filter(|_| subject.is_write && call.method().is_some()) else {
        return Vec::new();
    };
    let add = |call: Call, symbol: &&String| {
        call.adding(key, &catalog.id_field(kind(symbol)), reference(symbol)).unwrap_or(call)
    };
    let parents = Some(copies.iter().fold(call.clone(), add)).filter(|new| new != call);
    let about = subject.binds().cloned().chain(catalog.things(call).into_iter().rev());
    let same = about.filter_map(|own| copies.iter().find(|copy| kind(copy) == kind(&own))).next();
    let own = same.and_then(|symbol| call.adding(key, "id", reference(symbol)));
    let all = [
        ("with another's parents in further fields", parents),
        ("with another's id in a further field", own),
    ];
    all.into_iter().filter_map(|(manner, call)| Some(Attempt::new(Challenge::Whose, manner, call?))).collect()
}

/// The operation as another site could make a browser send it.
pub(super) fn forgery(set: &Set, subject: &Subject, with_origin: bool) -> Vec<Attempt> {
    if subject.is_write && subject.has_session {
        forgeries(set.catalog, &subject.call, with_origin)
    } else {
        Vec::new()
    }
}

/// The same for `call`, which is a write by a caller with a session.
pub(super) fn forgeries(catalog: &Catalog, call: &Call, with_origin: bool) -> Vec<Attempt> {
    let Some(method) = call.method() else { return Vec::new() };
    let tokens = tokens(catalog, call);
    let without = tokens.iter().fold(call.clone(), |call, slot| call.without(slot).unwrap_or(call));
    let mut calls = Vec::new();
    if !tokens.is_empty() {
        calls.push(("with no CSRF token", without.clone()));
        calls.push((
            "with a wrong CSRF token",
            tokens.iter().fold(call.clone(), |call, slot| call.with(slot, "wrong")),
        ));
    }
    if method != "get" {
        let mut link = without.lacking(&[method, "json", "form", "multipart", "body", "headers"]);
        link = link.having("get", call.0[method].clone());
        for (name, value) in without.0.get("form").and_then(Value::as_object).into_iter().flatten() {
            link = link.adding("query", name, value.clone()).unwrap_or(link);
        }
        calls.push(("as a plain link", link));
    }
    if with_origin || tokens.is_empty() {
        calls.extend(
            call.adding("headers", "origin", FOREIGN_ORIGIN).map(|call| ("from a foreign origin", call)),
        );
    }
    let attempt = |(manner, forged): (&str, Call)| {
        // A request with the right token is the user's own, wherever it says that it comes from.
        let is_illicit = self::tokens(catalog, &forged) != tokens || forged.method() != Some(method);
        Attempt { is_illicit, ..Attempt::new(Challenge::Forgery, manner, forged) }
    };
    calls.into_iter().map(attempt).collect()
}
