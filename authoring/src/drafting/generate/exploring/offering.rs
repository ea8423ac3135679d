//! Choosing among a page's leads, and turning them into offers.

use serde_json::json;
use yardstick_golden::value::is_digits;
use yardstick_suite::spec::Template;
use yardstick_vocabulary::words;

use super::adoption::{Source, is_fleeting};
use super::explorer::Explorer;
use super::forms::{choose_anew, is_for_a_new_thing};
use super::input::Sort;
use super::labels::{has_label, original};
use super::leads::{Lead, leads, leads_for_scripts};
use super::mail::{is_a_mailed_page, without_reset};
use super::offer::{Intent, Offer};
use super::selections::box_of_a_row;
use super::sharing::note_shared_links;
use crate::drafting::trying::call::{Call, kind, reference};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::transcription::{DISTINCT, Known};

/// How many leads with one key are looked at, for one about a thing that a test can copy.
const MAX_LOOKS: usize = 4;
/// The most variants of one operation, which differ in a parameter or in their form.
const MAX_VARIANTS: usize = 12;

impl Explorer<'_> {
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
        if let Some(row) = box_of_a_row(lead, vocabulary) {
            call = call.adding("form", row.name(), row.choices.first()?.clone())?;
            inputs.clear();
        }
        let is_plain = call.method() == Some("get") && !call.symbols().iter().any(|it| is_fleeting(kind(it)));
        let has_unsafe_words = vocabulary.is_unsafe_link(lead.address(&self.bench.origin())?)
            || (words(lead.title).len() <= 3 && vocabulary.is_unsafe_link(lead.title));
        let asks_who =
            call.actor() == "anonymous" && matches!(&inputs[..], [only] if only.names_a_person(vocabulary));
        let says_new = words(lead.title).first().is_some_and(|verb| vocabulary.is_create(verb));
        let intent = match is_plain {
            true if has_unsafe_words || lead.is_for_a_script => Intent::Doubtful,
            true => Intent::Read,
            false
                if is_for_a_new_thing(&inputs, says_new)
                    && !vocabulary.is_delete(lead.title)
                    && !asks_who =>
            {
                Intent::Make
            }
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
        // A row's button may send its id in a hidden field.
        let sent = lead
            .form
            .filter(|it| it.inputs(&self.bench.vocabulary).is_empty())
            .map(|it| it.pairs())
            .unwrap_or_default();
        has_label(lead.request.url.as_str())
            || lead.numbers().any(is_own)
            || sent.iter().any(|(_, value)| value.len() >= DISTINCT && is_digits(value) && is_own(value))
            || (lead.form.is_some() && is_on_own_page)
            || box_of_a_row(lead, &self.bench.vocabulary).is_some()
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
        let title = if words(lead.title).len() <= 3 { lead.title } else { "" };
        let said = format!("{name} {title}");
        let said = if is_a_mailed_page(&source.trail) { without_reset(&said) } else { said };
        self.may_try(&name, &said, is_write && !seems_own).then_some(())?;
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
