//! What the world has to offer for the fields of a form: its things, and the words that the app has shown.

use regex::Regex;
use serde_json::{Value, json};
use yardstick_golden::value::is_digits;
use yardstick_probes::Response;

use super::explorer::Explorer;
use super::forms::Form;
use super::input::{Input, Sort};
use super::labels::{has_label, labels_in};
use super::nouns::nouns;
use super::offer::Offer;
use crate::drafting::trying::call::{Call, kind, reference};
use crate::drafting::trying::transcription::DISTINCT;

/// How many words are kept of those that the app shows in fields of one name.
const MAX_WORDS: usize = 6;

impl Explorer<'_> {
    /// The label of a thing whose id no page has shown but as an option of the field `name`, and the bind for that.
    fn option_by_name(&self, form: &Form, name: &str, response: &Response) -> Option<(String, Value)> {
        let text = response.text()?;
        self.world.things.iter().filter(|it| it.maker.is_some() && it.symbol.is_none()).find_map(|thing| {
            let regex = format!(r#"<option[^<>]*value=["']?(\d+)[^<>]*>[^<]*(?i:{})"#, thing.label);
            let id = Regex::new(&regex).ok()?.captures(&text)?.get(1)?.as_str();
            form.options(name)
                .any(|(_, option)| option == id)
                .then(|| (thing.label.clone(), json!({"regex": regex})))
        })
    }

    /// The fields of `form`, with symbols for the options that are ids.
    pub fn inputs(&mut self, form: &Form, response: &Response) -> Vec<Input> {
        let (known, mut inputs) = (self.known(), form.inputs(&self.bench.vocabulary));
        let is_an_id = |option: &str| match option.parse() {
            Ok(id) if !known.palette.is_empty() => known.palette.table_of(id).is_some(),
            _ => is_digits(option),
        };
        // A field that is named for a row belongs to one instance.
        inputs.retain(|input| {
            !input.name().split(|c: char| !c.is_ascii_digit()).any(|it| it.len() >= DISTINCT)
        });
        for input in &mut inputs {
            let name = input.name().to_owned();
            let Some((index, _)) = form.options(&name).find(|(_, option)| is_an_id(option)) else {
                self.note_words(&name, &input.choices);
                continue;
            };
            let about = self.bench.vocabulary.subject(&name).unwrap_or_default();
            let is_meant = |(symbol, value): &&(String, String)| {
                let fits = value.len() >= DISTINCT || self.bench.vocabulary.means(&about, kind(symbol));
                fits && form.options(&name).any(|(_, option)| option == value)
            };
            let symbols = known.symbols.iter().filter(is_meant).map(|(symbol, _)| symbol.clone());
            let symbol = symbols.max_by_key(|symbol| has_label(symbol));
            let symbol = symbol.unwrap_or_else(|| {
                let (label, source) = self
                    .option_by_name(form, &name, response)
                    .unwrap_or_else(|| (self.world.new_label(), form.path_of_option(&name, index).into()));
                let is_a_user = self.world.thing(&label).is_some_and(|thing| thing.is_user);
                let symbol = format!("{}:{label}", if is_a_user { "user" } else { "option" });
                input.bind = Some((symbol.clone(), source));
                symbol
            });
            // The id of a row from the app's installation is not spelled out where another will do.
            input.is_changed =
                input.current.iter().filter_map(Value::as_str).any(|it| is_digits(it) && !is_an_id(it));
            // What is tied to a thing of a given seed may show in that seed's own tests.
            let is_given =
                !self.world.is_seed && !has_label(&symbol) && !self.bench.vocabulary.is_person(kind(&symbol));
            input.is_spare |= is_given && !input.is_required;
            input.choices = vec![reference(&symbol).into()];
        }
        inputs
    }

    /// Gives things of the world to those `inputs` of a form on `page` that may name one, and show none to choose from.
    pub fn suggest_things(&self, inputs: &mut Vec<Input>, page: Option<&Call>) {
        let (vocabulary, shown) = (&self.bench.vocabulary, labels_in(page));
        for input in inputs.iter_mut().filter(|input| input.is_spare && input.choices.is_empty()) {
            let thing =
                vocabulary.subject(input.name()).and_then(|it| self.best_thing(&it, input.name(), &shown));
            input.choices.extend(thing.and_then(|it| it.symbol.as_deref()).map(|it| reference(it).into()));
        }
        // A field that the page's address has filled in names a thing, as by its barcode, and stays as it is.
        let given: Vec<_> =
            page.into_iter().flat_map(Call::slots).filter(|it| has_label(&it.text())).collect();
        let is_given = |input: &Input| {
            given.iter().any(|it| it.name == input.name() && Some(&it.value) == input.current.as_ref())
        };
        inputs.retain(|input| (!input.is_spare || !input.choices.is_empty()) && !is_given(input));
        self.suggest_a_person(inputs, page);
    }

    /// A form whose only text is a username or an address may want one that exists, and is not that of its `page`.
    pub fn suggest_a_person(&self, inputs: &mut [Input], page: Option<&Call>) {
        let (vocabulary, shown) = (&self.bench.vocabulary, labels_in(page));
        let mut typed = inputs.iter_mut().filter(|it| !matches!(it.sort, Sort::Choice | Sort::Checkbox));
        let (Some(input), None) = (typed.next(), typed.next()) else { return };
        if input.names_a_person(vocabulary) && input.current.is_none() {
            let user = self.world.things.iter().find(|it| it.is_user && !shown.contains(&it.label));
            input.last_resort = user.and_then(|user| input.values(&user.label).into_iter().next());
        }
    }

    /// Whether the form of `offer` will have a better option once one of `others` has made its thing. The id of a row
    /// from the app's installation may differ in a rewrite, and a user's role may need such a link.
    pub fn awaits_an_option(&self, offer: &Offer, others: &[Offer]) -> bool {
        let vocabulary = &self.bench.vocabulary;
        let is_for_a_user = offer.inputs.iter().any(|input| input.sort == Sort::Password);
        let lacks_one = |input: &&Input| match input.choices.first().and_then(Value::as_str) {
            Some(option) => is_digits(option),
            None => is_for_a_user,
        };
        let is_on_its_way = |wanted: String| {
            others.iter().any(|other| other.key != offer.key && nouns(&other.name).contains(&wanted))
        };
        let ids = offer.inputs.iter().filter(|input| vocabulary.is_id(input.name())).filter(lacks_one);
        let is_new = offer.page().is_some() && self.taken.get(&offer.key).is_some_and(|it| it.count == 1);
        is_new && ids.filter_map(|input| vocabulary.subject(input.name())).any(is_on_its_way)
    }

    /// Remembers the plain words among `values`, which the app showed under `name`.
    pub fn note_words(&mut self, name: &str, values: &[Value]) {
        let is_a_word = |text: &str| {
            (2..60).contains(&text.len())
                && !has_label(text)
                && !text.contains(|c: char| c.is_ascii_digit() || " /@$".contains(c))
        };
        for value in values.iter().filter(|value| value.as_str().is_some_and(is_a_word)) {
            let words = self.seen_words.entry(name.to_owned()).or_default();
            words.extend((words.len() < MAX_WORDS && !words.contains(value)).then(|| value.clone()));
        }
    }
}
