//! Whether a whole number is an id, and whose.

use yardstick_golden::{Evidence, Form, Hole, Reading, RuleKind, Shape, Symbol};

use super::survey::field;
use super::{Inference, Place, Seen, is_constant, names};

/// The reason of the weakest readings, which other rows of the same path may overrule.
pub(super) const EQUAL_VALUE: &str =
    "it equals an id, and nothing else says whether it is one; calibrating with a store would tell";

/// A run of digits in each sample, without any padding.
struct Digits<'d> {
    values: Vec<(usize, &'d str)>,
    form: Form,
    /// As the first sample wrote it.
    written: &'d str,
}

impl Digits<'_> {
    fn hole(&self, symbols: &[Symbol], or_literal: bool, why: &'static str) -> Option<Hole> {
        let reading =
            |symbol: &Symbol| Reading::Symbol { symbol: symbol.clone(), shape: None, form: self.form };
        let literal = or_literal.then(|| Reading::Literal(self.written.to_owned()));
        (!symbols.is_empty()).then(|| Hole::new(symbols.iter().map(reading).chain(literal).collect(), why))
    }
}

impl Inference<'_> {
    /// The bound symbols that have these values, sample by sample.
    pub(super) fn bound_to(&self, values: &Seen<&str>) -> Vec<Symbol> {
        let has = |symbol: &Symbol| {
            values.iter().all(|(sample, value)| self.samples[*sample].value(symbol).as_deref() == Some(value))
        };
        self.samples[0].symbols().filter(|symbol| !symbol.is_given() && has(symbol)).cloned().collect()
    }

    /// The symbol that a step binds from this very place.
    pub(super) fn bound_here(&self) -> Option<&Symbol> {
        self.samples[0]
            .step
            .bound
            .iter()
            .find(|(.., place)| place.as_ref() == Some(&self.here))
            .map(|(symbol, ..)| symbol)
    }

    /// The meaning of `texts`, which are digits, if they are an id.
    pub(super) fn id(&mut self, texts: &Seen<&str>, place: Place) -> Option<Hole> {
        let written = texts[0].1;
        let values: Vec<_> =
            texts.iter().map(|(sample, text)| (*sample, text.trim_start_matches('0'))).collect();
        let form = if written.starts_with('0') { Form::Padded(written.len()) } else { Form::Plain };
        if values
            .iter()
            .zip(texts)
            .any(|((_, value), (_, text))| value.is_empty() || form.apply(value) != *text)
        {
            return None;
        }
        let digits = Digits { values, form, written };
        let mut bound = self.bound_to(&digits.values);
        if let Some(RuleKind::Id(kind)) = self.direction().cloned() {
            bound.retain(|symbol| symbol.kind() == kind);
            return digits
                .hole(&bound, false, "a rule says so")
                .or_else(|| self.generated(&kind, &digits, "a rule says so"));
        }
        let colour = digits
            .values
            .iter()
            .find_map(|(sample, value)| self.samples[*sample].palette.table_of(value.parse().ok()?));
        if let Some(table) = colour.filter(|_| !is_constant(&digits.values)) {
            // Symbols that agree even in colour name one row, and the first one says most.
            bound.sort_by_key(|symbol| Some(symbol) == self.bound_here());
            bound.truncate(1);
            let why = "it moved into its table's range when ids were coloured";
            return digits
                .hole(&bound, false, why)
                .or_else(|| self.generated(&self.survey.kind_of(table), &digits, why));
        }
        if let Some(own) =
            self.bound_here().filter(|own| !place.in_text && place.key_of.is_none() && bound.contains(own))
        {
            return digits.hole(std::slice::from_ref(own), false, "a step binds it from here");
        }
        let named: Vec<_> = bound.iter().filter(|symbol| self.is_named(symbol, place)).cloned().collect();
        if !is_constant(&digits.values) {
            let why = "it changed between passes just as this symbol did";
            return digits.hole(if named.is_empty() { &bound } else { &named }, false, why).or_else(|| {
                let kind = self.subject(place).filter(|_| names::is_id(place.key))?;
                self.generated(&kind, &digits, "it is named like an id, and changed between passes")
            });
        }
        if self.evidence == Evidence::ColouredIds {
            self.without_colour(&digits, &named, &bound, place)
        } else {
            self.by_names(&digits, &named, bound, place)
        }
    }

    fn generated(&mut self, kind: &str, digits: &Digits, why: &'static str) -> Option<Hole> {
        digits.hole(&[self.namer.name(kind, &digits.values)], false, why)
    }

    /// What the value at `place` is said to be about.
    fn subject(&self, place: Place) -> Option<String> {
        names::subject(place.key)
            .or_else(|| names::subject(place.owner))
            .or_else(|| names::is_id(place.key).then(|| "id".to_owned()))
    }

    /// Whether something besides its value says that `place` holds a symbol of this kind.
    fn is_named(&self, symbol: &Symbol, place: Place) -> bool {
        // `comments: 2` counts comments, where `comments: [2]` and `/comments/2` name one.
        if place.is_amount() || (names::is_plural(place.key) && !place.in_list && !names::is_id(place.key)) {
            return false;
        }
        let subject = self.subject(place).unwrap_or_default();
        let fields = [field(place.key, place.siblings), field(place.key, None)];
        let is_bare = names::subject(place.key).is_none();
        let fields = &fields[..if is_bare { 1 } else { 2 }];
        let only_kind = |field| {
            self.survey
                .kinds
                .get(field)
                .is_some_and(|kinds| kinds.len() == 1 && kinds.contains(symbol.kind()))
        };
        let only_table = |field| {
            self.survey
                .colours
                .get(field)
                .is_some_and(|tables| Some(tables) == self.survey.tables.get(symbol.kind()))
        };
        // Objects as plain as `{id, name}` look alike whatever they are, so their own name comes first.
        let is_plain = is_bare && place.siblings.is_none_or(|map| map.len() <= 4);
        let is_titled = || {
            place
                .key_of
                .map(Err)
                .or(place.siblings.map(Ok))
                .is_some_and(|holder| self.sending.is_titled(symbol, holder))
        };
        let names_a_kind = self.survey.bound_kinds.iter().any(|kind| names::means(&subject, kind));
        let by_field = !is_plain && fields.iter().any(|field| only_kind(field) || only_table(field));
        // A path such as `/users/7/keys` or `/me/repos` names what it lists, but `/tasks/7/close` does not.
        let contradicted = is_bare
            && !is_plain
            && self.survey.kinds.get(&fields[0]).is_some_and(|kinds| !kinds.contains(symbol.kind()));
        (names::means(&subject, symbol.kind()) && !contradicted)
            || by_field
            || (is_bare && !names_a_kind && is_titled())
    }

    /// A number that colouring left alone is no generated id, but may be one that a step bound from a
    /// row made at install time.
    fn without_colour(
        &self,
        digits: &Digits,
        named: &[Symbol],
        bound: &[Symbol],
        place: Place,
    ) -> Option<Hole> {
        let tables = self.survey.colours.get(&field(place.key, place.siblings));
        let could_hold = |symbol: &&Symbol| {
            let own = self.survey.tables.get(symbol.kind());
            let is_titled = place.key_of.is_some_and(|value| {
                value
                    .as_str()
                    .zip(symbol.as_str().split_once(':'))
                    .is_some_and(|(text, (_, name))| text.eq_ignore_ascii_case(name))
            });
            let is_users = place.key == "uid" && names::means("user", symbol.kind());
            is_titled || is_users || tables.zip(own).is_some_and(|(tables, own)| !tables.is_disjoint(own))
        };
        let possible: Vec<_> = bound.iter().filter(could_hold).cloned().collect();
        digits.hole(named, false, "it equals a bound id, in a field that holds ids of that kind").or_else(
            || {
                digits.hole(
                    &possible,
                    true,
                    "it equals a bound id, in a field that holds ids of several kinds",
                )
            },
        )
    }

    /// With no colours, a number that stayed the same is judged by its name and by what else has its value.
    fn by_names(
        &mut self,
        digits: &Digits,
        named: &[Symbol],
        mut bound: Vec<Symbol>,
        place: Place,
    ) -> Option<Hole> {
        let is_id = names::is_id(place.key);
        if let Some(deleted) =
            named.first().filter(|_| named.iter().all(|symbol| self.reusable.contains(symbol)))
        {
            let successor = self.namer.name(deleted.kind(), &digits.values);
            return digits.hole(
                &[named, &[successor]].concat(),
                false,
                "it equals the id of a deleted row, which a new row may have got",
            );
        }
        // `/issues/1` may count within one project, so in text only `issue_id=1` is sure.
        if let Some(hole) = digits.hole(
            named,
            place.in_text && !is_id,
            "it equals a bound id, and its name or its object says that it is one",
        ) {
            return Some(hole);
        }
        let subject = self.subject(place).unwrap_or_default();
        let is_bare = is_id && names::subject(place.key).is_none();
        let typed = self.sending.typed(place.key, digits.written)
            || (is_bare && self.sending.typed(place.owner, digits.written));
        let is_year = place.key_of.is_some()
            && digits.written.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        if typed || is_year || place.is_amount() || (names::is_enum(&subject) && !is_bare) {
            return None;
        }
        let kind = self.survey.bound_kinds.iter().find(|kind| names::means(&subject, kind));
        let is_in_path = place.in_text && place.in_list && names::is_plural(place.key);
        let is_reference = is_id
            || is_in_path
            || (kind.is_some() && (place.in_list || !(place.in_text || names::is_plural(place.key))));
        if is_reference
            && (kind.is_some() || is_bare || !(names::is_relation(&subject) || names::is_person(&subject)))
        {
            // The first person is made at install time, and comes before anyone whom the suite makes.
            if names::is_person(&subject) && digits.written == "1" {
                return None;
            }
            return self.generated(
                kind.unwrap_or(&subject),
                digits,
                "it is named like an id, and no step binds it",
            );
        }
        if names::is_plural(place.key) && !place.in_list && !is_id {
            return None;
        }
        let unbound = self.namer.known(&digits.values).filter(|symbol| symbol.kind() != "random");
        let (related, unrelated): (Vec<_>, Vec<_>) =
            unbound.cloned().partition(|symbol| names::means(&subject, symbol.kind()));
        if !related.is_empty() {
            return digits.hole(&related, true, "it equals an id of the kind that it is named after");
        }
        // An unbound symbol that has no value yet accepts any, so it needs more than an equal value.
        let replaces =
            |new: &Symbol| bound.iter().any(|old| old.kind() == new.kind() && self.reusable.contains(old));
        let unrelated: Vec<_> = unrelated
            .into_iter()
            .filter(|new| is_id || (place.in_text && place.in_list) || replaces(new))
            .collect();
        bound.extend(unrelated);
        digits.hole(&bound, true, EQUAL_VALUE)
    }
}

/// Makes an id that is all of a string stay digits.
pub(super) fn keep_digits(hole: &mut Hole) {
    for reading in &mut hole.readings {
        if let Reading::Symbol { symbol, shape: shape @ None, .. } = reading
            && !symbol.is_generated()
        {
            *shape = Some(Shape::Integer);
        }
    }
}
