//! Choosing among a page's leads, and turning them into offers.

use regex::Regex;
use serde_json::{Value, json};
use yardstick_golden::value::is_digits;
use yardstick_probes::Response;
use yardstick_suite::spec::Template;

use super::adoption::{Source, is_fleeting};
use super::explorer::Explorer;
use super::forms::{Form, choose_anew, is_for_a_new_thing};
use super::input::{Input, Sort};
use super::labels::{has_label, labels_in, original};
use super::leads::{Lead, leads, leads_for_scripts};
use super::offer::{Intent, Offer};
use super::sharing::note_shared_links;
use crate::drafting::trying::call::{Call, kind, reference};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::transcription::{DISTINCT, Known};

/// How many leads with one key are looked at, for one about a thing that a test can copy.
const MAX_LOOKS: usize = 4;
/// The most variants of one operation, which differ in a parameter or in their form.
const MAX_VARIANTS: usize = 12;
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
    fn inputs(&mut self, form: &Form, response: &Response) -> Vec<Input> {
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
            let symbol = known.symbols.iter().rfind(is_meant).map(|(symbol, _)| symbol.clone());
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
            input.choices = vec![reference(&symbol).into()];
        }
        inputs
    }

    /// Gives things of the world to those `inputs` of a form on `page` that may name one, and show none to choose from.
    fn suggest_things(&self, inputs: &mut Vec<Input>, page: Option<&Call>) {
        let (vocabulary, shown) = (&self.bench.vocabulary, labels_in(page));
        for input in inputs.iter_mut().filter(|input| input.is_spare) {
            let thing =
                vocabulary.subject(input.name()).and_then(|it| self.best_thing(&it, input.name(), &shown));
            input.choices.extend(thing.and_then(|it| it.symbol.as_deref()).map(|it| reference(it).into()));
        }
        inputs.retain(|input| !input.is_spare || !input.choices.is_empty());
        // A form whose only text is a username or an address may want one that exists.
        let mut typed = inputs.iter_mut().filter(|it| !matches!(it.sort, Sort::Choice | Sort::Checkbox));
        let (Some(input), None) = (typed.next(), typed.next()) else { return };
        let names_a_person = vocabulary.is_username(input.name())
            || vocabulary.subject(input.name()).is_some_and(|it| vocabulary.is_person(&it));
        if (names_a_person || input.sort == Sort::Email) && input.current.is_none() {
            let user = self.world.things.iter().find(|it| it.is_user && !shown.contains(&it.label));
            input.last_resort = user.and_then(|user| input.values(&user.label).into_iter().next());
        }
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

    /// A link that a script sends with another method, as Rails has it: a form with that method and the page's token.
    fn with_method(&mut self, call: Call, method: &str, source: &mut Source) -> Option<Call> {
        let call = call.adding("form", "_method", method)?;
        let page = yardstick_probes::Page::read(source.response)?;
        if page.field("csrf-token").is_none() {
            return Some(call);
        }
        let (symbol, last) = (format!("csrf:{}", self.world.new_label()), source.trail.last_mut()?);
        *last = last.adding("bind", &symbol, json!({"field": "csrf-token"}))?;
        call.adding("form", page.field("csrf-param").unwrap_or("_token"), reference(&symbol))
    }

    fn offer(&mut self, lead: &Lead, source: &Source) -> Option<Offer> {
        let mut own = Source { trail: source.trail.clone(), referrer: None, ..*source };
        let mut inputs = lead.form.map(|form| self.inputs(&form, source.response)).unwrap_or_default();
        self.suggest_things(&mut inputs, source.trail.last());
        let uploads = inputs.iter().any(|input| input.sort == Sort::File);
        // A form with nothing to fill in is a plain request, which a clean-up can send for any thing.
        let selector = lead.form.and_then(|form| form.selector()).filter(|_| !uploads && !inputs.is_empty());
        let mut call = match selector {
            Some(text) => {
                let call = Call::default().having("submit", Template::literal(text).into_source());
                call.having("as", own.trail.last()?.0["as"].clone())
            }
            None => self.adopt(lead, &mut own)?,
        };
        if let Some(method) = lead.method {
            call = self.with_method(call, method, &mut own)?;
        }
        if uploads {
            call =
                call.lacking(&["form"]).having("multipart", call.0.get("form").cloned().unwrap_or(json!({})));
        }
        let vocabulary = &self.bench.vocabulary;
        let is_plain = call.method() == Some("get") && !call.symbols().iter().any(|it| is_fleeting(kind(it)));
        let has_unsafe_words = vocabulary.is_unsafe_link(lead.address(&self.bench.origin())?)
            || (yardstick_vocabulary::words(lead.title).len() <= 3 && vocabulary.is_unsafe_link(lead.title));
        let intent = match is_plain {
            true if has_unsafe_words || lead.is_for_a_script => Intent::Doubtful,
            true => Intent::Read,
            false if is_for_a_new_thing(&inputs) && !vocabulary.is_delete(lead.title) => Intent::Make,
            false => Intent::Change,
        };
        if intent == Intent::Change {
            inputs.iter_mut().for_each(|input| input.is_changed = false);
            choose_anew(&mut inputs);
        }
        let (before, referrer) = match is_plain && source.depth == 0 {
            true => (Vec::new(), own.trail.last().map(Call::bare)),
            false => (own.trail, source.referrer.clone()),
        };
        let (title, body) = (lead.title.to_owned(), if uploads { "multipart" } else { "form" });
        Some(Offer {
            title,
            intent,
            before,
            call,
            body,
            inputs,
            referrer,
            depth: source.depth,
            ..Offer::default()
        })
    }

    /// Whether `lead` seems to be about a thing that a test can copy.
    fn seems_own(&self, lead: &Lead, source: &Source, known: &Known) -> bool {
        let is_on_own_page = self.world.subject(&source.trail.last().map(original)).is_some();
        let is_own = |number: &str| match known.symbols.iter().rfind(|(_, value)| value == number) {
            Some((symbol, _)) => has_label(symbol),
            None if known.palette.is_empty() => is_on_own_page,
            None => number.parse().is_ok_and(|id| known.palette.table_of(id).is_some()),
        };
        has_label(lead.request.url.as_str())
            || lead.numbers().any(is_own)
            || (lead.form.is_some() && is_on_own_page)
    }

    /// The offer for `lead`, unless one like it has been taken up already or it must not be tried.
    pub fn take_up(&mut self, lead: &Lead, source: &Source, known: &Known) -> Option<Offer> {
        let name = lead.name(&known.origin)?;
        let key = lead.key(&name, &self.bench.vocabulary);
        let (taken, seems_own) =
            (self.taken.get(&key).copied().unwrap_or_default(), self.seems_own(lead, source, known));
        let prefix = format!("{name} ");
        let variants =
            self.taken.range(prefix.clone()..).take_while(|(key, _)| key.starts_with(&prefix)).count();
        let is_full = taken.count >= MAX_LOOKS || (taken.count == 0 && variants >= MAX_VARIANTS);
        if taken.has_own || (taken.has_shared && !seems_own) || is_full {
            return None;
        }
        self.taken.entry(key.clone()).or_default().count += 1;
        let is_write = lead.request.method != "GET";
        if is_write && self.bench.vocabulary.is_sign_in_or_out(&name) {
            self.leave_out(&name, "wrong attempts could lock the suite out");
            return None;
        }
        // A long title is content, such as a task's name.
        let title = if yardstick_vocabulary::words(lead.title).len() <= 3 { lead.title } else { "" };
        self.may_try(&name, &format!("{name} {title}"), is_write && !seems_own).then_some(())?;
        self.for_scripts
            .iter_mut()
            .filter(|_| lead.is_for_a_script)
            .for_each(|all| all.extend([key.clone()]));
        let offer = Offer { key, name, ..self.offer(lead, source)? };
        let is_own = self.world.subject(&offer.address()).is_some();
        let taken = self.taken.entry(offer.key.clone()).or_default();
        (!std::mem::replace(if is_own { &mut taken.has_own } else { &mut taken.has_shared }, true))
            .then_some(offer)
    }

    /// The new offers in `reply`, which the last of `trail` got. A redirect offers the page that it leads to.
    pub fn offers_in(
        &mut self,
        reply: &Reply,
        trail: Vec<Call>,
        referrer: Option<Call>,
        depth: usize,
    ) -> Vec<Offer> {
        let Some(response) = reply.response() else { return Vec::new() };
        let mut leads = leads(&reply.observation["body"], response, &self.bench.vocabulary);
        leads.extend(reply.location().map(|url| Lead::link(url, "")));
        let (source, known) =
            (Source { trail, response, body: &reply.observation["body"], referrer, depth }, self.known());
        if depth == 0 {
            let ids = leads
                .iter()
                .filter(|lead| lead.numbers().next().is_some())
                .flat_map(|it| self.loose_ids(it, &known));
            self.seen_ids.extend(ids.collect::<Vec<_>>());
        }
        if self.for_scripts.is_some() && reply.is_page() {
            leads.extend(leads_for_scripts(response, &leads));
        }
        let mut offers: Vec<_> =
            leads.iter().filter_map(|lead| self.take_up(lead, &source, &known)).collect();
        note_shared_links(&mut offers);
        offers
    }
}
