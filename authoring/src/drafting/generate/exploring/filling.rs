//! Choosing values for an offer's inputs, and other ones when the app complains.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use yardstick_golden::value::text_of;
use yardstick_suite::spec::Template;
use yardstick_vocabulary::{Vocabulary, words};

use super::input::{Input, Sort};
use super::labels::has_label;
use super::offer::{Intent, Offer};
use crate::drafting::generate::hints::Hints;
use crate::drafting::trying::call::Call;

/// How often one offer is sent before it is given up.
const MAX_TRIES: usize = 12;
/// A thing's price or stock, on which later writes can draw 1 more than once.
const AMPLE: i64 = 12;
/// The most fields that are taken from the errors of an offer that nothing describes.
const MAX_NAMED: usize = 12;

/// The name of a field in an error: in quotes, before or after words such as `is required`, or as a key of messages.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) (?:\\"|['`])([A-Za-z_]\w*)(?:\\"|['`]) | (\w+)\ (?:is\ required|is\ missing|must|can't|cannot)
        | (?i:missing|required)(?:\ \w+)*?:\ (\w+) | "(\w+)":\[" | "(?:field|param|path)":"(\w+)" | "body","(\w+)""#;
    Regex::new(pattern).expect("a fixed pattern")
});

/// For each input, the index of its value. One that has none stays as it is.
type Picks = Vec<Option<usize>>;

pub(super) struct Filling<'f> {
    offer: Offer,
    label: &'f str,
    vocabulary: &'f Vocabulary,
    picks: Picks,
    tried: BTreeSet<Picks>,
    /// It has gone on from fewer fields to more, and to values that no error asked for.
    has_tried_more: bool,
}

fn insert(body: &mut Map<String, Value>, path: &[String], value: Value) {
    let [first, rest @ ..] = path else { return };
    let key = Template::literal(first).into_source();
    if rest.is_empty() {
        body.insert(key, value);
    } else if let Value::Object(inner) = body.entry(key).or_insert_with(|| Map::new().into()) {
        insert(inner, rest, value);
    }
}

impl<'f> Filling<'f> {
    /// Fills every field of `offer` whose meaning is plain, for a thing with `label`.
    pub fn new(offer: &Offer, label: &'f str, hints: &Hints, vocabulary: &'f Vocabulary) -> Self {
        let (picks, tried) = Default::default();
        let mut filling =
            Filling { offer: offer.clone(), label, vocabulary, picks, tried, has_tried_more: false };
        for input in &mut filling.offer.inputs {
            input.is_required |= input.last_resort.is_some();
            if input.sort == Sort::Number && offer.intent == Intent::Make && offer.depth == 0 {
                input.choices.push(input.bounded(AMPLE));
            }
            if let Some(value) = hints.value(&offer.name, input.path.last().map_or("", String::as_str)) {
                *input = Input {
                    path: input.path.clone(),
                    sort: Sort::Choice,
                    is_required: true,
                    choices: vec![value],
                    ..Input::default()
                };
            }
        }
        let is_named = offer.intent == Intent::Make && offer.inputs.iter().any(|it| it.sort == Sort::Name);
        let is_plain = |input: &Input| match input.sort {
            _ if input.is_spare => false,
            Sort::Name | Sort::Prose | Sort::Email | Sort::Date | Sort::File | Sort::Choice => true,
            Sort::FileName | Sort::Base64 => true,
            Sort::Number => offer.body == "form",
            Sort::Unknown => offer.body == "form" && is_named,
            _ => false,
        };
        let is_fresh =
            offer.intent == Intent::Make || offer.inputs.iter().all(|input| input.current.is_none());
        filling.picks = filling.plan(|input| is_fresh && offer.intent != Intent::Read && is_plain(input));
        // With a quantity of 1, a sum that ignores it is right.
        for (input, pick) in filling.offer.inputs.iter_mut().zip(&mut filling.picks) {
            if input.sort == Sort::Number && input.current == Some("1".into()) {
                (input.choices, *pick) = (vec![input.bounded(2)], Some(0));
            }
        }
        filling
    }

    /// Fills what must be filled, one text, and the empty inputs that `is_wanted`.
    fn plan(&self, is_wanted: impl Fn(&Input) -> bool) -> Picks {
        let (inputs, makes) = (&self.offer.inputs, self.offer.intent == Intent::Make);
        // A new name could change a thing's address, so an edit rather changes its description.
        let sorts = if makes { [Sort::Name, Sort::Prose] } else { [Sort::Prose, Sort::Name] };
        let is_open = |input: &Input| !self.vocabulary.is_username(input.name()) || input.current.is_none();
        let text = sorts
            .iter()
            .find_map(|sort| inputs.iter().position(|input| input.sort == *sort && is_open(input)));
        let pick = |(index, input): (usize, &Input)| {
            let is_needed = input.is_required || (makes && input.sort == Sort::Password) || is_wanted(input);
            let is_the_text = Some(index) == text && self.offer.intent != Intent::Read;
            let is_made_up =
                input.sort == Sort::Unknown && input.current.iter().any(|it| has_label(&it.to_string()));
            (is_the_text || is_made_up || input.is_changed || (is_needed && input.current.is_none()))
                .then_some(0)
        };
        inputs.iter().enumerate().map(pick).collect()
    }

    fn steps(&self, value_of: impl Fn(&Input, usize) -> Option<Value>) -> Vec<Call> {
        let (mut steps, mut call) = (self.offer.before.clone(), self.offer.call.clone());
        for (input, pick) in self.offer.inputs.iter().zip(&self.picks) {
            let Some(mut value) = pick.and_then(|pick| value_of(input, pick)) else { continue };
            if let Some(((symbol, source), page)) = input.bind.as_ref().zip(steps.last_mut()) {
                *page = page.adding("bind", symbol, source.clone()).unwrap_or_else(|| page.clone());
            }
            if matches!(self.offer.body, "form" | "multipart") && (value.is_number() || value.is_boolean()) {
                value = text_of(&value).map_or_else(|| value.to_string(), String::from).into();
            }
            if let Value::Object(body) = call.0.entry(self.offer.body).or_insert_with(|| Map::new().into()) {
                insert(body, &input.path, value);
            }
        }
        steps.push(call);
        steps
    }

    /// The offer's steps with the values that are chosen now.
    pub fn calls(&self) -> Vec<Call> {
        self.steps(|input, pick| input.values(self.label).into_iter().nth(pick))
    }

    /// The same steps, which put back what the form showed.
    pub fn undoing(&self) -> Vec<Call> {
        self.steps(|input, _| {
            (input.sort != Sort::File).then(|| input.current.clone().unwrap_or_else(|| "".into()))
        })
    }

    /// The picks with the next value for each input that `is_meant`.
    fn advanced(&self, is_meant: impl Fn(&Input, Option<usize>) -> bool) -> Picks {
        self.advanced_from(&self.picks, is_meant)
    }

    fn advanced_from(&self, picks: &Picks, is_meant: impl Fn(&Input, Option<usize>) -> bool) -> Picks {
        let advance = |(input, pick): (&Input, &Option<usize>)| {
            let next = pick.map_or(0, |pick| pick + 1);
            let may_call_out = matches!(input.sort, Sort::Url | Sort::Host) && input.current.is_some();
            if is_meant(input, *pick) && !may_call_out && next < input.values(self.label).len() {
                Some(next)
            } else {
                *pick
            }
        };
        self.offer.inputs.iter().zip(picks).map(advance).collect()
    }

    /// Adds the fields that `complaint` names and the offer lacks. A form lacks only a text for which a script
    /// draws an editor.
    fn add_named_inputs(&mut self, complaint: &str) {
        let (vocabulary, mut names) = (self.vocabulary, Vec::new());
        if self.offer.is_undescribed {
            let named =
                NAMED.captures_iter(complaint).filter_map(|found| found.iter().skip(1).flatten().next());
            names.extend(named.map(|name| name.as_str().to_owned()));
        } else if self.offer.body == "form" && self.offer.inputs.iter().all(|input| input.sort != Sort::Prose)
        {
            let said = words(complaint).into_iter().chain(words(&self.offer.name));
            names.extend(said.filter(|word| vocabulary.is_prose(word)).take(1));
        }
        for name in
            names.iter().filter(|it| !vocabulary.tells_of_complaint(it) && !vocabulary.is_stop_word(it))
        {
            let inputs = &mut self.offer.inputs;
            if inputs.iter().all(|input| input.name() != name)
                && !(self.offer.is_undescribed && inputs.len() >= MAX_NAMED)
            {
                inputs.push(Input { is_required: true, ..Input::named(name, vocabulary) });
                self.picks.push(None);
            }
        }
    }

    /// Chooses other values after the app refused with `complaint`. False if none are left to try.
    pub fn mend(&mut self, complaint: &str) -> bool {
        self.tried.insert(self.picks.clone());
        let vocabulary = self.vocabulary;
        let names = |said: &[String], input: &Input| {
            let own = words(input.name()).into_iter().rfind(|word| !vocabulary.is_id(word));
            own.is_some_and(|word| said.contains(&word))
        };
        // The lines around a complaint say which field is meant only if it does not.
        let own = complaint.lines().filter(|line| vocabulary.tells_of_complaint(line));
        let own: Vec<_> = own.flat_map(words).collect();
        let names_one = |offer: &Offer| offer.inputs.iter().any(|it| names(&own, it));
        if self.offer.is_undescribed || !names_one(&self.offer) {
            self.add_named_inputs(complaint);
        }
        let said = if names_one(&self.offer) { own } else { words(complaint) };
        let is_named = |input: &Input| names(&said, input);
        let is_harmless = |input: &Input| !matches!(input.sort, Sort::Url | Sort::Host | Sort::Password);
        let named = self.advanced(|input, _| is_named(input));
        // A field that was left out and is asked for again has had its first value.
        let further = self.advanced_from(&named, |input, _| is_named(input));
        // What is wrong may well be a field that need not have been filled.
        let needless =
            self.offer.inputs.iter().zip(&self.picks).any(|(it, pick)| pick.is_some() && !it.is_required);
        let is_picked = |input: &Input| {
            self.offer
                .inputs
                .iter()
                .zip(&self.picks)
                .any(|(it, pick)| it.path == input.path && pick.is_some())
        };
        // A guess is refused far more often than a text, which makes a thing worth looking at.
        let is_a_guess = |input: &Input| match self.offer.body {
            "form" => input.sort == Sort::Unknown,
            _ => self.vocabulary.is_id(input.name()),
        };
        let fewer = [
            self.plan(|input| is_picked(input) && !is_named(input)),
            self.plan(|input| is_picked(input) && !is_a_guess(input)),
            self.plan(|input| is_named(input) && input.is_required),
        ];
        let as_mended = |planned: Picks| {
            planned.iter().zip(&self.picks).map(|(new, old)| new.and(old.or(*new))).collect()
        };
        let fewer = fewer.into_iter().map(as_mended).filter(|_| needless && !self.has_tried_more);
        let blind = [
            self.advanced(|input, pick| pick.is_some() && self.vocabulary.is_id(input.name())),
            self.advanced(|input, pick| pick.is_none() && input.current.is_none() && is_harmless(input)),
            self.advanced(|input, pick| pick.is_some() && input.sort != Sort::Name),
            self.advanced(|_, pick| pick.is_some()),
        ];
        let is_untried = |picks: &Picks| !self.tried.contains(picks);
        let informed = [named, further].into_iter().chain(fewer).find(is_untried);
        self.has_tried_more |= informed.is_none();
        let picks = informed.or_else(|| blind.into_iter().find(is_untried));
        let Some(picks) = picks.filter(|_| self.tried.len() < MAX_TRIES) else { return false };
        self.picks = picks;
        true
    }
}
