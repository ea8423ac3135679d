//! Whether a new pattern still refuses all that an old one did.

use yardstick_golden::time::Tie;
use yardstick_golden::{Hole, JsonType, Order, Part, Path, Pattern, Reading, Segment, Symbol, Template};

/// Whether `new` names a value as strictly as `old` does. The number of a generated symbol changes when steps are
/// added, and a token that is made anew each time is a random one too.
fn symbol_keeps(old: &Symbol, new: &Symbol) -> bool {
    let is_of_its_kind = old.kind() == new.kind() || (old.kind() == "random" && new.is_fresh());
    old == new || (old.is_generated() && new.is_generated() && is_of_its_kind)
}

/// Whether a time with the `new` tie is held to the test's other times as one with the `old` was.
fn tie_keeps(old: Option<&Tie>, new: Option<&Tie>) -> bool {
    old.is_none_or(|old| new.is_some_and(|new| old.after.is_none() || new.after.is_some()))
}

fn reading_keeps(old: &Reading, new: &Reading) -> bool {
    match (old, new) {
        (
            Reading::Symbol { symbol: was, shape, form },
            Reading::Symbol { symbol: is, shape: new_shape, form: new_form },
        ) => symbol_keeps(was, is) && (shape, form) == (new_shape, new_form),
        (Reading::Time(old), Reading::Time(new)) => {
            let mut retied = new.clone();
            retied.set_tie(old.tie().cloned());
            *old == retied && tie_keeps(old.tie(), new.tie())
        }
        _ => old == new,
    }
}

/// Whether `new` rests on no less than `old`. A guess, or a hole with no basis, is held to fewer other values.
fn basis_keeps(old: &Hole, new: &Hole) -> bool {
    (old.is_guess() || !new.is_guess()) && (old.basis().is_none() || new.basis().is_some())
}

fn hole_keeps(old: &Hole, new: &Hole) -> bool {
    basis_keeps(old, new)
        && new.readings.iter().all(|new| old.readings.iter().any(|old| reading_keeps(old, new)))
}

/// Every hole in `pattern`, in order.
fn holes(pattern: &Pattern) -> Vec<&Hole> {
    let mut holes = Vec::new();
    pattern.walk(&mut Path::default(), &mut |_, inner| holes.extend(inner.own_holes()));
    holes
}

/// Equal patterns may still differ in their bases.
fn is_unchanged(old: &Pattern, new: &Pattern) -> bool {
    old == new && holes(old).into_iter().zip(holes(new)).all(|(old, new)| basis_keeps(old, new))
}

/// What a leaf has lost, if its spelling does not make that plain.
fn loss(old: &Pattern, new: &Pattern) -> &'static str {
    let compared = |has: fn(&Hole) -> bool| {
        let [was, is] =
            [old, new].map(|pattern| pattern.own_holes().into_iter().filter(|hole| has(hole)).count());
        was.cmp(&is)
    };
    if compared(Hole::is_guess).is_lt() {
        ", a new guess"
    } else if compared(|hole| matches!(hole.definite(), Some(Reading::Time(time)) if time.tie().is_some()))
        .is_gt()
    {
        ", which is no longer tied to the test's other times"
    } else if compared(|hole| hole.definite().and_then(Reading::as_symbol).is_some_and(Symbol::is_fresh))
        .is_gt()
    {
        ", which may now come again in another test"
    } else if compared(|hole| hole.basis().is_some()).is_gt() && !new.own_holes().is_empty() {
        ", which has no basis"
    } else {
        ""
    }
}

/// The beginning of `pattern`, as a golden spells it.
pub(super) fn shown(pattern: &Pattern) -> String {
    pattern.to_json().to_string().chars().take(80).collect()
}

/// Whether `new` is `old` with some readings ruled out. A hole whose literal reading is left has become text.
fn template_keeps(old: &Template, new: &Template) -> bool {
    fn keeps<'n>(old: &[Part], mut text: &'n str, mut new: &'n [Part]) -> bool {
        if let ("", [Part::Text(next), rest @ ..]) = (text, new) {
            (text, new) = (next, rest);
        }
        let Some((first, old)) = old.split_first() else { return text.is_empty() && new.is_empty() };
        let as_text = |literal: &str| text.strip_prefix(literal).is_some_and(|text| keeps(old, text, new));
        match (first, new.split_first()) {
            (Part::Text(literal), _) => as_text(literal),
            (Part::Hole(hole), Some((Part::Hole(next), new))) if text.is_empty() => {
                hole_keeps(hole, next) && keeps(old, "", new)
            }
            (Part::Hole(hole), _) => hole
                .readings
                .iter()
                .any(|reading| matches!(reading, Reading::Literal(literal) if as_text(literal))),
        }
    }
    keeps(old.parts(), "", new.parts()) || keeps(old.parts(), "", unsealed(new, old).parts())
}

/// `new` with the text in place of each digest, where `old` spells that text out.
fn unsealed(new: &Template, old: &Template) -> Template {
    let (mut new, text) = (new.clone(), old.skeleton());
    new.edit_holes(|_, hole| {
        if let Some(symbol) = hole.definite().and_then(Reading::as_symbol).filter(|it| it.is_sealed())
            && let Some(secret) = text.char_indices().find_map(|(start, _)| symbol.unseal(&text[start..]))
        {
            hole.readings = vec![Reading::Literal(secret.to_owned())];
        }
    });
    new
}

/// Whether a list in the `new` order accepts rows that it refused in the `old` one.
fn is_looser(old: &Order, new: &Order) -> bool {
    old != new
        && match (old, new) {
            (_, Order::Fixed) | (Order::Among, _) => false,
            (Order::Free, _) => *new == Order::Among,
            _ => true,
        }
}

/// Collects each place at which `new` accepts something that `old` did not, with what happened there.
pub(super) fn compare(old: &Pattern, new: &Pattern, here: &mut Path, found: &mut Vec<(Path, String)>) {
    let mut below = |segment, old, new, found: &mut Vec<_>| {
        here.0.push(segment);
        compare(old, new, here, found);
        here.0.pop();
    };
    let problem = match (old, new) {
        _ if is_unchanged(old, new) || *old == Pattern::Ignored => return,
        (Pattern::Typed(was), Pattern::Scalar(value)) if *was == JsonType::of(value) => return,
        (Pattern::Typed(JsonType::Number), Pattern::Number(_))
        | (Pattern::Typed(JsonType::String), Pattern::Text(_) | Pattern::Prose(_)) => return,
        (Pattern::Number(old), Pattern::Number(new)) if hole_keeps(old, new) => return,
        (Pattern::Number(old), Pattern::Scalar(value))
            if old.readings.contains(&Reading::Literal(value.to_string())) =>
        {
            return;
        }
        (Pattern::Text(old), Pattern::Text(new)) if template_keeps(old, new) => return,
        (Pattern::Prose(old), Pattern::Prose(new))
            if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| template_keeps(old, new)) =>
        {
            return;
        }
        (Pattern::Encoded(a, old), Pattern::Encoded(b, new)) if a == b => {
            return compare(old, new, here, found);
        }
        (Pattern::Optional(old), Pattern::Optional(new)) => return compare(old, new, here, found),
        (Pattern::Optional(old), new) => return compare(old, new, here, found),
        (_, Pattern::Optional(_)) => "a loosened pattern: it may now be missing".to_owned(),
        (Pattern::List(_, a), Pattern::List(_, b)) if is_looser(a, b) => {
            "a loosened pattern: its order is now free".to_owned()
        }
        (Pattern::List(old, _), Pattern::List(new, _)) if old.len() == new.len() => {
            return old
                .iter()
                .zip(new)
                .enumerate()
                .for_each(|(index, (old, new))| below(Segment::Index(index), old, new, found));
        }
        (Pattern::List(old, _), Pattern::List(new, _)) => {
            format!("a changed literal: {} rows became {}", old.len(), new.len())
        }
        (Pattern::Map { open: false, .. }, Pattern::Map { open: true, .. }) => {
            "a loosened pattern: it now allows further keys".to_owned()
        }
        (Pattern::Map { entries: old, open }, Pattern::Map { entries: new, .. }) => {
            let mut unmatched: Vec<_> = new.iter().collect();
            let mut gone = Vec::new();
            for (key, old) in old {
                match unmatched.iter().position(|(new_key, _)| template_keeps(key, new_key)) {
                    Some(place) => below(Segment::Key(key.as_key()), old, &unmatched.remove(place).1, found),
                    None => gone.push(key.as_key()),
                }
            }
            match (gone.first(), unmatched.first()) {
                (Some(key), _) => format!("a removed check: `{key}` is gone"),
                (None, Some((key, _))) if !open => format!("a changed literal: `{}` is new", key.as_key()),
                (None, _) => return,
            }
        }
        _ if new.own_holes().is_empty() && !matches!(new, Pattern::Ignored | Pattern::Typed(_)) => {
            format!("a changed literal: {} became {}", shown(old), shown(new))
        }
        _ => format!("a loosened pattern: {} became {}{}", shown(old), shown(new), loss(old, new)),
    };
    found.push((here.clone(), problem));
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn problems(old: &Pattern, new: &Pattern) -> Vec<String> {
        let mut found = Vec::new();
        compare(old, new, &mut Path::of("body"), &mut found);
        found.into_iter().map(|(path, problem)| format!("{path}: {problem}")).collect()
    }

    fn between(old: Value, new: Value) -> Vec<String> {
        problems(&Pattern::from_json(&old).unwrap(), &Pattern::from_json(&new).unwrap())
    }

    #[test]
    fn a_changed_or_removed_literal_is_named_at_its_place() {
        assert_eq!(between(json!({"a": [1]}), json!({"a": [2]})), ["$.a[0]: a changed literal: 1 became 2"]);
        assert_eq!(between(json!({"a": 1, "b": 1}), json!({"a": 1})), ["$: a removed check: `b` is gone"]);
    }

    #[test]
    fn ignoring_a_value_is_a_weakening_and_freezing_it_again_is_not() {
        let literal = Pattern::literal(&json!("a"));
        assert!(problems(&literal, &Pattern::Ignored)[0].contains("a loosened pattern"));
        assert!(problems(&Pattern::Ignored, &literal).is_empty());
    }

    #[test]
    fn a_new_guess_a_lost_tie_and_a_token_that_may_repeat_are_weakenings_and_their_reverse_is_not() {
        let time = |tie: Option<Option<&str>>| {
            let mut time = Pattern::from_json(&json!("${now, unix seconds; clock}")).unwrap();
            time.edit_own_holes(|_, hole| {
                let [Reading::Time(time)] = &mut hole.readings[..] else { panic!("{hole}") };
                time.set_tie(tie.map(|after| Tie::new(Symbol::new("at#2"), after.map(Symbol::new))));
            });
            time
        };
        let [sure, guessed, fresh, random] = [
            json!({"a": ["${task#1 as number; coloured}"]}),
            json!({"a": ["${task#1 as number; guessed}"]}),
            json!("${fresh#1, 32 hex; seen to vary}"),
            json!("${random#1, 32 hex; seen to vary}"),
        ]
        .map(|spelled| Pattern::from_json(&spelled).unwrap());
        for (strict, loose, words) in [
            (sure, guessed, "a new guess"),
            (fresh, random, "may now come again"),
            (time(Some(None)), time(None), "no longer tied"),
            (time(Some(Some("at#1"))), time(Some(None)), "a loosened pattern"),
        ] {
            assert!(problems(&strict, &loose).concat().contains(words), "{words}");
            assert_eq!(problems(&loose, &strict), [""; 0]);
        }
    }

    #[test]
    fn an_order_may_only_become_stricter() {
        let strictest_first =
            [Order::Fixed, Order::Free, Order::Among].map(|order| Pattern::List(vec![], order));
        for (old_rank, old) in strictest_first.iter().enumerate() {
            for (new_rank, new) in strictest_first.iter().enumerate() {
                assert_eq!(problems(old, new).is_empty(), new_rank <= old_rank, "{old:?} to {new:?}");
            }
        }
    }
}
