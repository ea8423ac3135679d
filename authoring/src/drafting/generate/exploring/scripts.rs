//! What only a page's scripts do, which the browser shows.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use yardstick_suite::spec::Template;

use super::adoption::Source;
use super::draft::Draft;
use super::explorer::Explorer;
use super::forms::one_or_many;
use super::labels::has_label;
use super::leads::Lead;
use super::offer::{Intent, Offer};
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::reply::Reply;

/// The most pages that are opened in the browser, and the most buttons that are pressed there.
const MAX_PAGES: usize = 150;
const MAX_BUTTONS: usize = 30;
const BUTTONS_ON_A_PAGE: usize = 3;
/// How long a button may take to be ready.
const PATIENCE: &str = "2s";

/// The step that opens in the browser what `call` gets.
fn goto(call: &Call) -> Option<Call> {
    let encoded = |text: &str| match text.contains("${") {
        true => text.to_owned(),
        false => url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
    };
    let query = call.slots().into_iter().filter(|slot| slot.is_under("query"));
    let query: Vec<_> =
        query.map(|slot| format!("{}={}", encoded(&slot.name), encoded(&slot.text()))).collect();
    let (path, mark) = (call.0.get("get")?.as_str()?, if query.is_empty() { "" } else { "?" });
    Some(
        Call::default().having("goto", format!("{path}{mark}{}", query.join("&"))).having("as", call.actor()),
    )
}

/// The names of the buttons that `shown`, a snapshot, has once and that send none of the forms of `page`.
fn buttons_of_scripts<'s>(shown: &'s Reply, page: &Reply) -> Vec<&'s str> {
    let controls = one_or_many(&shown.observation["body"]["controls"]).iter();
    let names: Vec<_> =
        controls.filter(|it| it["role"] == "button").filter_map(|it| it["name"].as_str()).collect();
    let (body, is_scripted) = (&page.observation["body"], page.observation["body"].get("htmx").is_some());
    let sent = one_or_many(&body["forms"]).iter().filter(|form| form["method"] != "get" || !is_scripted);
    // A form with no button of its own gets one from a script.
    if sent.clone().any(|form| form["method"] != "get" && form["buttons"].is_null()) {
        return Vec::new();
    }
    let submitting: Vec<&Value> = sent.flat_map(|form| one_or_many(&form["buttons"])).collect();
    let is_wanted = |name: &&str| {
        let submits = submitting.iter().any(|button| *button == name || button["text"] == *name);
        !submits
            && !name.is_empty()
            && !has_label(name)
            && names.iter().filter(|other| *other == name).count() == 1
    };
    names.iter().copied().filter(is_wanted).collect()
}

impl Explorer<'_> {
    /// Queues the reads that scripts sent while `opened` loaded the page of `offer`. Says whether there was a new one.
    fn learn_requests(&mut self, offer: &Offer, opened: &Reply, page: &Reply) -> bool {
        let Some(response) = page.response() else { return false };
        let (source, known) = (
            Source {
                trail: vec![offer.call.clone()],
                response,
                body: &Value::Null,
                referrer: None,
                depth: 0,
            },
            self.known(),
        );
        let mut is_new = false;
        for sent in opened.transcript.iter().skip(1).filter(|it| it.request.method == "GET") {
            let lead = Lead::of(sent.request.clone(), "");
            let new = self.take_up(&lead, &source, &known);
            let key = lead.name(&known.origin).map(|name| lead.key(&name, &self.bench.vocabulary));
            let was_foreseen = key.zip(self.for_scripts.as_mut()).is_some_and(|(key, all)| all.remove(&key));
            is_new |= new.is_some() || was_foreseen;
            new.into_iter().for_each(|offer| self.queue(offer));
        }
        is_new
    }

    /// Opens the pages that have scripts. Gives a flow for each whose scripts ask the app for something, and queues
    /// the buttons that only scripts give a meaning.
    pub async fn run_scripts(&mut self) -> Vec<Draft> {
        let scripted = self.pages.iter().filter(|page| page.is_open && page.has_scripts);
        let mut names = BTreeSet::new();
        let offers: Vec<_> = scripted
            .filter(|page| names.insert(&page.offer.name))
            .take(MAX_PAGES)
            .map(|it| it.offer.clone())
            .collect();
        (self.report)(Stage::Pass("running pages' scripts", offers.len()));
        let (mut flows, mut pressed) = (Vec::new(), BTreeSet::new());
        for (number, offer) in offers.iter().enumerate() {
            let Some(goto) = goto(&offer.call).filter(|_| !self.is_out_of_time()) else { continue };
            (self.report)(Stage::Probe(&offer.name));
            let snapshot = Call::default().having("snapshot", "page").having("as", goto.actor());
            let (page, mut opened) = (self.bench.send(&offer.call).await, self.bench.send(&goto).await);
            if opened.failed && number == 0 {
                self.leave_out(
                    "what scripts send",
                    "the browser could not open a page; `yardstick doctor` says why",
                );
                break;
            }
            let mut shown = self.bench.send(&snapshot).await;
            opened.transcript.append(&mut shown.transcript);
            if self.learn_requests(offer, &opened, &page) && !shown.failed {
                flows.push(Draft { calls: vec![goto.clone(), snapshot], ..self.draft_for(offer, number) });
            }
            for name in buttons_of_scripts(&shown, &page).into_iter().take(BUTTONS_ON_A_PAGE) {
                let operation = format!("a button on {}", offer.name);
                if pressed.len() < MAX_BUTTONS
                    && pressed.insert(name.to_owned())
                    && self.may_try(&operation, name, false)
                {
                    let locator = json!({"role": "button", "name": Template::literal(name).into_source()});
                    let call = Call::default()
                        .having("click", locator)
                        .having("timeout", PATIENCE)
                        .having("as", goto.actor());
                    let (before, referrer, title) =
                        (vec![goto.clone()], Some(offer.call.clone()), name.to_owned());
                    self.writes.push(Offer {
                        name: operation,
                        title,
                        intent: Intent::Change,
                        before,
                        call,
                        referrer,
                        ..Offer::default()
                    });
                }
            }
        }
        self.bench.close(&[]).await;
        flows
    }
}
