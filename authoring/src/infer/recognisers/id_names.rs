//! What the name and the neighbours of a number say about whose id it is.

use serde_json::Value;
use yardstick_golden::Symbol;
use yardstick_golden::time::{Anchor, Zone, scan};
use yardstick_golden::value::text_of;
use yardstick_vocabulary::is_plural;

use crate::infer::field::{PLAIN_OBJECT, field};
use crate::infer::stretch::Stretch;

/// The hints around one number.
pub(super) struct Names<'n> {
    stretch: &'n Stretch<'n>,
    /// What it is said to be about, such as `task`; empty if nothing says.
    pub subject: String,
    /// Its key is `id` or ends in that.
    pub is_id: bool,
    /// Its key says no more than that, so it is the id of its own object.
    pub is_bare: bool,
    /// It counts or measures. `comments: 2` does, where `comments: [2]` and `/comments/2` name one.
    pub is_amount: bool,
}

impl<'n> Names<'n> {
    pub fn of(stretch: &'n Stretch<'n>) -> Self {
        let (vocabulary, place) = (stretch.context.vocabulary, stretch.place);
        let (own, is_id) = (vocabulary.subject(place.key), vocabulary.is_id(place.key));
        // "Your order 7" names a thing if the suite binds orders, although `order: 7` may be a position.
        let is_in_a_sentence = place.before.ends_with(' ') && !is_plural(place.key);
        let names_a_thing = is_in_a_sentence
            && own.as_ref().is_some_and(|it| stretch.context.survey.bound_kinds.contains(it));
        Names {
            stretch,
            is_id,
            is_bare: is_id && own.is_none(),
            is_amount: (place.is_amount(vocabulary) && !names_a_thing)
                || (is_plural(place.key) && !place.in_list && !is_id),
            subject: own
                .or_else(|| vocabulary.subject(place.owner))
                .unwrap_or_else(|| if is_id { "id" } else { "" }.into()),
        }
    }

    pub fn means(&self, kind: &str) -> bool {
        self.stretch.context.vocabulary.means(&self.subject, kind)
    }

    /// The kind of the suite's own that its subject means.
    pub fn bound_kind(&self) -> Option<&'n String> {
        self.stretch.context.survey.bound_kinds.iter().find(|kind| self.means(kind))
    }

    /// The kind that it gets as an id that no step binds.
    pub fn kind(&self) -> String {
        let fallback = if self.subject.is_empty() { "id" } else { &self.subject };
        self.bound_kind().map_or(fallback, String::as_str).to_owned()
    }

    /// Whether it stands in a path after a plural, as in `/tasks/7`.
    pub fn is_in_path(&self) -> bool {
        let place = self.stretch.place;
        place.in_text && place.in_list && is_plural(place.key)
    }

    /// Whether it is named as a thing of a kind that the suite binds: `task: 7`, `/task/7`.
    pub fn names_a_bound_kind(&self) -> bool {
        let place = self.stretch.place;
        !self.is_amount && (place.in_list || !place.in_text) && self.bound_kind().is_some()
    }

    /// Whether its place is one in which ids stand, and counters do not.
    pub fn is_reference(&self) -> bool {
        let place = self.stretch.place;
        let is_marked = place.before.ends_with(['/', '#']) || place.before.ends_with("%2F");
        self.is_id
            || place.is_bound
            || place.is_in_an_id
            || (is_marked && !self.is_amount)
            || self.names_a_bound_kind()
    }

    /// Whether it is named as the id of something other than its own object.
    pub fn names_another_thing(&self) -> bool {
        (self.is_id && !self.is_bare) || self.is_in_path()
    }

    /// Whether something besides its value says that it is a symbol of this kind.
    pub fn point_to(&self, symbol: &Symbol) -> bool {
        if self.is_amount {
            return false;
        }
        let (survey, sending, place) =
            (self.stretch.context.survey, self.stretch.context.sending, self.stretch.place);
        let has_no_subject = self.stretch.context.vocabulary.subject(place.key).is_none();
        let fields = [place.field(), field(place.key, None)];
        let fields = &fields[..if has_no_subject { 1 } else { 2 }];
        let holds_only_it = |field| {
            survey.kinds.get(field).is_some_and(|kinds| kinds.len() == 1 && kinds.contains(symbol.kind()))
                || survey
                    .colours
                    .get(field)
                    .is_some_and(|tables| Some(tables) == survey.tables.get(symbol.kind()))
        };
        // Plain objects look alike whatever they are, so their own name comes first.
        let is_plain = has_no_subject && place.siblings.is_none_or(|map| map.len() <= PLAIN_OBJECT);
        let is_titled = || match place.key_of {
            Some(value) => sending.titles_value(symbol, value),
            None => place.siblings.is_some_and(|object| sending.titles_object(symbol, object)),
        };
        // A path such as `/users/7/keys` or `/me/repos` names what it lists, but `/tasks/7/close` does not.
        let is_contradicted = has_no_subject
            && !is_plain
            && survey.kinds.get(&fields[0]).is_some_and(|kinds| !kinds.contains(symbol.kind()));
        (self.means(symbol.kind()) && !is_contradicted)
            || (!is_plain && fields.iter().any(holds_only_it))
            || (has_no_subject && self.bound_kind().is_none() && is_titled())
    }

    /// Whether its field holds ids of several kinds, of which that of `symbol` may be one. Colours tell that.
    pub fn may_hold(&self, symbol: &Symbol) -> bool {
        let (context, place) = (self.stretch.context, self.stretch.place);
        let name = symbol.as_str().split_once(':').map(|(_, name)| name);
        let is_titled =
            place.key_of.and_then(Value::as_str).zip(name).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        let is_users = place.key == "uid" && context.vocabulary.means("user", symbol.kind());
        let tables = context.survey.colours.get(&place.field()).zip(context.survey.tables.get(symbol.kind()));
        is_titled || is_users || tables.is_some_and(|(tables, own)| !tables.is_disjoint(own))
    }

    /// Whether its row shows something that the suite sent, or a time of the run.
    pub fn row_is_from_the_run(&self) -> bool {
        let (stretch, place) = (self.stretch, self.stretch.place);
        let run = Anchor::Run.window(stretch.timeline());
        let is_sign = |value: &Value| {
            let Some(text) = text_of(value) else { return false };
            let time = scan(&text).first().and_then(|found| found.stamp.span(&Zone::UTC, None));
            (value.is_string() && stretch.context.sending.has_literal(&text))
                || time.is_some_and(|it| it.gap(run) < 2000)
        };
        match place.key_of {
            Some(Value::Object(row)) => row.values().any(is_sign),
            Some(value) => is_sign(value),
            None => place.siblings.is_some_and(|row| row.values().any(is_sign)),
        }
    }
}
