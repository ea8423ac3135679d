//! Whether a whole number is an id, and whose.

use yardstick_golden::value::is_digits;
use yardstick_golden::{Basis, Form, RuleKind, Symbol};

use super::id_names::Names;
use crate::infer::candidate::{Candidate, Meaning, Strength, Support};
use crate::infer::field::field;
use crate::infer::memory::{Memory, Remark};
use crate::infer::namer::is_random_kind;
use crate::infer::sample::{Seen, Trust};
use crate::infer::stretch::Stretch;

/// A number with so many digits does not equal an id by chance.
const LONG: usize = 7;

const EQUAL: Support = Support::new(
    Strength::Coincidence,
    Basis::Guessed,
    "it equals an id, and nothing else says whether it is one; calibrating with a store would tell",
)
.or_literal();

const REUSED: &str = "it equals the id of a deleted row, which a new row may have got";

const fn bound(why: &'static str) -> Support {
    Support::new(Strength::Symbol, Basis::Bound, why)
}

const fn moved(why: &'static str) -> Support {
    Support::new(Strength::Named, Basis::Varied, why)
}

pub(super) fn recognise(stretch: &Stretch, memory: &mut Memory) -> Vec<Candidate> {
    let written = stretch.text();
    let form = if written.starts_with('0') { Form::Padded(written.len()) } else { Form::Plain };
    let unpadded = |text: &&'_ str| is_digits(text) && form.apply(text.trim_start_matches('0')) == *text;
    if !stretch.values.each(|text| unpadded(&text) && text.contains(|c| c != '0')) {
        return vec![];
    }
    let values = stretch.values.filter_map(|text| unpadded(text).then(|| text.trim_start_matches('0')));
    let known = memory.namer.known(&values).into_iter().filter(|it| !is_random_kind(it)).cloned().collect();
    let id = Id { stretch, bound: values.bound(), known, values, form };
    if let Some(RuleKind::Id(kind)) = stretch.rule() {
        let support = Support::new(Strength::Rule, Basis::Rule, "a rule says so");
        return or(id.of(support, id.bound.iter().copied().filter(|it| it.kind() == kind)), || {
            id.unbound(support, kind)
        });
    }
    or(id.coloured(), || {
        let (place, names) = (stretch.place, Names::of(stretch));
        let own = stretch
            .bound_here()
            .filter(|own| !place.in_text && place.key_of.is_none() && id.bound.contains(own));
        match own {
            Some(own) => id.of(bound("a step binds it from here"), [own]),
            None if id.values.has_moved() => id.that_moved(&names, memory),
            None if stretch.context.is_coloured() => id.without_colour(&names),
            None => id.that_stayed(&names, memory),
        }
    })
}

fn or(first: Vec<Candidate>, second: impl FnOnce() -> Vec<Candidate>) -> Vec<Candidate> {
    if first.is_empty() { second() } else { first }
}

/// A run of digits that may be an id.
struct Id<'i> {
    stretch: &'i Stretch<'i>,
    /// Without any padding.
    values: Seen<'i, &'i str>,
    form: Form,
    /// The bound symbols that it equals in every pass.
    bound: Vec<&'i Symbol>,
    /// The ids that no step binds and that it equals.
    known: Vec<Symbol>,
}

impl<'i> Id<'i> {
    fn of<'s>(&self, support: Support, symbols: impl IntoIterator<Item = &'s Symbol>) -> Vec<Candidate> {
        support.of(symbols.into_iter().map(|symbol| Meaning::symbol(symbol, None, self.form)))
    }

    /// The candidate of an id that no step binds.
    fn unbound(&self, support: Support, kind: &str) -> Vec<Candidate> {
        support.of([Meaning::Generated { kind: kind.to_owned(), shape: None, form: self.form }])
    }

    /// The bound symbols that it also kept to when the test ran again.
    fn kept_to(&self) -> impl Iterator<Item = &'i Symbol> {
        self.bound.iter().copied().filter(|symbol| !self.values.parted_from(symbol))
    }

    fn coloured(&self) -> Vec<Candidate> {
        let table = self
            .values
            .passes
            .iter()
            .find_map(|(sample, value)| sample.palette.table_of(value.parse().ok()?));
        let Some(table) = table.filter(|_| !self.values.is_constant()) else { return vec![] };
        let why = "it moved into its table's range when ids were coloured";
        let support = Support::new(Strength::Certain, Basis::Coloured, why);
        // Symbols that agree even in colour name one row, and the first one says most.
        let first =
            self.bound.iter().copied().min_by_key(|symbol| Some(*symbol) == self.stretch.bound_here());
        or(self.of(support, first), || self.unbound(support, &self.stretch.context.survey.kind_of(table)))
    }

    /// A number that changed between passes, or when its test ran again.
    fn that_moved(&self, names: &Names, memory: &mut Memory) -> Vec<Candidate> {
        let (values, place) = (&self.values, self.stretch.place);
        let is_by_itself = values.varies_in(Trust::Full);
        let found = self.in_step_with_a_bound_id(names);
        // With colours, every id that a database makes is known. What else counts on is a counter.
        let may_be_id = is_by_itself || !self.stretch.context.is_coloured() || names.is_id;
        let is_number_in_text = place.in_text && !names.is_id && !place.is_bound;
        let is_reference =
            may_be_id && names.is_reference() && !(is_by_itself && is_number_in_text && !names.is_in_path());
        let related = self.known.iter().filter(|symbol| names.means(symbol.kind()));
        let as_known = moved("it changed just as this id did");
        let found = or(found, || match () {
            () if names.is_amount || !may_be_id => vec![],
            () if is_reference && !names.is_bare => {
                or(self.of(as_known, related), || self.of(as_known, self.known.first()))
            }
            () if is_reference && place.is_wrapped => self.of(as_known, self.known.first()),
            () if is_reference => vec![],
            () => self.of(Support { or_literal: true, ..as_known }, &self.known),
        });
        let found = or(found, || match is_reference {
            true => self.unbound(moved("it stands where ids do, and an experiment moved it"), &names.kind()),
            false => vec![],
        });
        if !found.is_empty() && is_reference && !names.is_bare {
            memory.lessons.ids.insert(field(place.key, None));
        }
        found
    }

    /// The meanings of a number that moved just as some bound ids did.
    fn in_step_with_a_bound_id(&self, names: &Names) -> Vec<Candidate> {
        let in_step: Vec<_> = self.kept_to().collect();
        let Some(first) = in_step.first() else { return vec![] };
        let all = |support| self.of(support, in_step.iter().copied());
        let support = bound("it changed just as this symbol did");
        let named: Vec<_> = in_step.iter().copied().filter(|symbol| names.point_to(symbol)).collect();
        // A count of rows keeps step with their ids, and so do the ids of two tables that grow together.
        let may_be_chance = !self.values.varies_in(Trust::Full) && !self.stretch.context.facts.is_shared;
        let were_deleted = in_step.iter().all(|symbol| self.stretch.context.facts.reusable.contains(symbol));
        let guess = |why| Support { basis: Basis::Guessed, why, ..support };
        if names.is_amount && may_be_chance {
            // `order: 7` may be an order's id, where `orders: 7` is their number.
            let is_its_name = |symbol: &&Symbol| symbol.kind() == self.stretch.place.key;
            self.of(support.or_literal(), in_step.iter().copied().filter(is_its_name))
        } else if may_be_chance && were_deleted {
            let guess = Support { or_literal: !names.is_reference(), ..guess(REUSED) };
            [all(guess), self.unbound(guess, first.kind())].concat()
        } else if !named.is_empty() {
            self.of(support, named)
        } else if may_be_chance && names.names_another_thing() {
            let guess = guess("it changed just as this symbol did, and is named after something else");
            // `driver_id` may be a part that a user plays, where `/parcels/7` is more likely a table.
            let is_own = names.is_in_path() || names.bound_kind().is_some();
            [all(guess), if is_own { self.unbound(guess, &names.kind()) } else { vec![] }].concat()
        } else {
            all(Support { or_literal: !names.is_reference(), ..support })
        }
    }

    /// A number that colouring left alone is no generated id, but may be one that a step bound from a row made at
    /// install time.
    fn without_colour(&self, names: &Names) -> Vec<Candidate> {
        let named = self.bound.iter().copied().filter(|symbol| names.point_to(symbol));
        or(self.of(bound("it equals a bound id, in a field that holds ids of that kind"), named), || {
            let support = Support::guess("it equals a bound id, in a field that holds ids of several kinds");
            self.of(support.or_literal(), self.bound.iter().copied().filter(|symbol| names.may_hold(symbol)))
        })
    }

    /// With no colours, a number that no experiment moved may still be the id of a row of the seed.
    fn that_stayed(&self, names: &Names, memory: &mut Memory) -> Vec<Candidate> {
        let (stretch, context, place) = (self.stretch, self.stretch.context, self.stretch.place);
        let named: Vec<_> = self.bound.iter().copied().filter(|symbol| names.point_to(symbol)).collect();
        if let Some(deleted) = named.first()
            && named.iter().all(|symbol| context.facts.reusable.contains(symbol))
        {
            let support = Support::guess(REUSED);
            return [self.of(support, named.iter().copied()), self.unbound(support, deleted.kind())].concat();
        } else if !named.is_empty() {
            // `/issues/1` may count within one project, so in text only `issue_id=1` is sure.
            let or_literal =
                (place.in_text && !names.is_id) || named.iter().all(|it| self.values.parted_from(it));
            let support = bound("it equals a bound id, and its name or its object says that it is one");
            return self.of(Support { or_literal, ..support }, named);
        } else if stretch.text().len() >= LONG && self.kept_to().next().is_some() && !stretch.is_typed() {
            return self
                .of(bound("it equals a bound id that is too long for that to be chance"), self.kept_to());
        }
        let is_typed =
            stretch.is_typed() || (names.is_bare && context.sending.typed(place.owner, stretch.text()));
        let is_year = place.key_of.is_some()
            && stretch.text().parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        let is_enumeration = !names.is_bare && context.vocabulary.is_enumeration(&names.subject);
        if is_typed || is_year || is_enumeration || names.is_amount {
            return vec![];
        }
        // The first person is made at install time, and comes before anyone whom the suite makes.
        let is_first_person = context.vocabulary.is_person(&names.subject) && stretch.text() == "1";
        let related: Vec<_> = self.known.iter().filter(|symbol| names.means(symbol.kind())).collect();
        let as_known = Support::guess("it equals an id of the kind that it is named after");
        if is_first_person && names.is_reference() && self.bound.is_empty() {
            vec![]
        } else if !related.is_empty() {
            self.of(Support { or_literal: !names.is_reference(), ..as_known }, related)
        } else if names.is_bare && place.is_wrapped && !self.known.is_empty() {
            self.of(as_known, self.known.first())
        } else if !is_first_person && self.may_be_generated(names, memory) {
            self.unbound(
                Support::guess("it stands where ids do, and no experiment could move it"),
                &names.kind(),
            )
        } else {
            self.by_equality(names, memory)
        }
    }

    /// Whether it may be the id of a row that the seed or the installation made, which no experiment moves.
    fn may_be_generated(&self, names: &Names, memory: &Memory) -> bool {
        let (context, place) = (self.stretch.context, self.stretch.place);
        let facts = context.facts;
        let was_not_run_again = facts.latest_write.is_some() && self.values.again.is_none();
        let may_be_the_runs = facts.seed_writes || was_not_run_again;
        if place.is_wrapped && place.is_in_an_id {
            may_be_the_runs
        } else if names.is_bare && place.key_of.is_none() && place.in_row {
            // A started app may bring rows of its own, which a rewrite numbers as it likes. Where the suite only
            // reads, rows are taken for data, unless they are numbered as in a new table.
            let may_be_brought = facts.suite_writes || context.survey.counts_up_to(self.values.first());
            may_be_the_runs || (context.is_calibrated() && !facts.writes && may_be_brought)
        } else if names.is_bare {
            may_be_the_runs && (names.row_is_from_the_run() || names.bound_kind().is_some())
        } else {
            let moves_elsewhere =
                names.is_reference() && memory.lessons.ids.contains(&field(place.key, None));
            may_be_the_runs
                && (moves_elsewhere || names.is_in_path() || names.names_a_bound_kind())
                && !(names.is_id && self.kept_to().next().is_some() && names.bound_kind().is_none())
        }
    }

    /// The symbols that it equals, each beside the literal.
    fn by_equality(&self, names: &Names, memory: &mut Memory) -> Vec<Candidate> {
        let (facts, place) = (self.stretch.context.facts, self.stretch.place);
        // An unbound symbol that has no value yet accepts any, so it needs more than an equal value.
        let replaces = |new: &Symbol| {
            self.bound.iter().any(|old| old.kind() == new.kind() && facts.reusable.contains(old))
        };
        let known =
            self.known.iter().filter(|new| names.is_id || (place.in_text && place.in_list) || replaces(new));
        let found = self.of(EQUAL, self.kept_to().chain(known));
        if found.is_empty() && names.is_id && place.key_of.is_none() && facts.seed_writes {
            memory.remark(Remark::Constant("an id"), facts.index, self.stretch.path);
        }
        found
    }
}
