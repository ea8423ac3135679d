//! Sending an offer until the app takes it.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_golden::shortened;
use yardstick_golden::value::PROSE_KEY;

use super::explorer::Explorer;
use super::filling::Filling;
use super::leads::Lead;
use super::offer::{Intent, Offer};
use super::sheets::with_sheets;
use crate::drafting::generate::samples::HOST;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::reply::Reply;

/// How many of the new lines of a page that refuses may say why.
const MAX_NEWS: usize = 3;

/// An offer that the app has taken.
pub(super) struct Deed {
    pub calls: Vec<Call>,
    /// The same steps with the values that the form had before.
    pub undoing: Vec<Call>,
    pub reply: Reply,
    /// `None` if no store shows it.
    pub has_effect: Option<bool>,
}

fn lines(reply: &Reply) -> Vec<&str> {
    reply.observation["body"][PROSE_KEY].as_str().unwrap_or("").lines().collect()
}

impl Explorer<'_> {
    /// The lines of `reply` that complain and that `page` did not have, with their neighbours, which may name a field.
    fn complaint(&self, reply: &Reply, page: &Reply) -> String {
        let (old, new): (BTreeSet<_>, _) = (lines(page).into_iter().collect(), lines(reply));
        let news = new.iter().any(|line| !old.contains(line));
        let marked = if news { reply.marked_errors() } else { Vec::new() };
        let complains = |at: &usize| {
            let line = new[*at];
            let is_marked = || !line.is_empty() && marked.iter().any(|error| error.contains(line));
            !old.contains(line)
                && (self.bench.vocabulary.tells_of_complaint(&line.replace(HOST, "")) || is_marked())
        };
        let places: BTreeSet<_> =
            (0..new.len()).filter(complains).flat_map(|at| [at.saturating_sub(1), at, at + 1]).collect();
        places.into_iter().filter_map(|at| new.get(at).copied()).collect::<Vec<_>>().join("\n")
    }

    /// What complains on the page to which `reply` leads, and is gone when that is opened again.
    async fn complaint_after(&mut self, reply: &Reply, actor: &Value) -> Option<String> {
        let (landing, _) = self.transcribe(&Lead::link(reply.location()?, ""), actor, &self.known())?;
        let (first, second) = (self.bench.send(&landing).await, self.bench.send(&landing).await);
        Some(self.complaint(&first, &second)).filter(|it| !it.is_empty())
    }

    /// What the app has against `offer`, if it refused.
    async fn refusal(
        &mut self,
        offer: &Offer,
        reply: &Reply,
        page: &Reply,
        has_effect: Option<bool>,
    ) -> Option<String> {
        if reply.is_accepted
            && has_effect != Some(true)
            && offer.intent != Intent::Read
            && let Some(message) = self.complaint_after(reply, &offer.call.0["as"]).await
        {
            return Some(message);
        }
        let complaint = if reply.is_page() {
            self.complaint(reply, page)
        } else if reply.location().is_some() {
            String::new()
        } else {
            reply.text()
        };
        let is_sent_back = reply.is_page() && offer.call.method() != Some("get") && !complaint.is_empty();
        let is_refused = match has_effect {
            _ if !reply.is_accepted || reply.is_crash() => true,
            Some(true) => false,
            _ if offer.intent == Intent::Read => false,
            Some(false) if offer.intent == Intent::Make => true,
            // An app need not say that it knows no such person.
            Some(false) if offer.inputs.iter().any(|input| input.last_resort.is_some()) => true,
            _ => is_sent_back,
        };
        // A form that comes back need not use a word of complaint.
        let news = || {
            lines(reply).into_iter().filter(|it| !lines(page).contains(it)).take(MAX_NEWS).collect::<Vec<_>>()
        };
        is_refused.then(|| if complaint.is_empty() { news().join("\n") } else { complaint })
    }

    /// Sends `offer` with values for a thing with `label`, and with other values for as long as the app refuses.
    pub async fn attempt(&mut self, offer: &Offer, label: &str) -> Option<Deed> {
        let vocabulary = self.bench.vocabulary.clone();
        let offer = &with_sheets(offer, &self.sheets, label, &vocabulary);
        let (mut filling, mut start) = (Filling::new(offer, label, self.hints, &vocabulary), 0);
        let (mut page, mut first_error) = (Reply::default(), None);
        loop {
            let calls = filling.calls();
            let (call, before) = calls.split_last()?;
            for step in &before[start..] {
                page = self.bench.send(step).await;
                if !page.is_accepted
                    || (page.status / 100 == 3
                        && Some(step) == before.last()
                        && step.binds().next().is_none())
                {
                    self.errors
                        .insert(offer.name.clone(), "its page does not open for a new thing".to_owned());
                    return None;
                }
                self.locals.extend(step.binds().cloned());
            }
            // A token may work only once, so the form's page is got again. The writes before it are not repeated.
            start = before.len() - usize::from(offer.page().is_some());
            let (reply, has_effect) = match offer.intent {
                Intent::Read => (self.bench.send(call).await, None),
                _ => self.bench.watch(call).await,
            };
            let Some(complaint) = self.refusal(offer, &reply, &page, has_effect).await else {
                self.errors.remove(&offer.name);
                return Some(Deed { undoing: filling.undoing(), calls, reply, has_effect });
            };
            let error = format!("status {}: {}", reply.status, shortened(complaint.replace('\n', " "), 200));
            tracing::debug!("{} is refused with {error}", offer.name);
            // The last complaint may only be about what was tried after the first.
            let first = first_error.get_or_insert_with(|| error.clone());
            let error = if *first == error { error } else { format!("{first}; in the end, {error}") };
            self.errors.insert(offer.name.clone(), self.bench.hide(&error));
            if reply.status == 0
                || reply.status == 401
                || has_effect == Some(true)
                || !filling.mend(&complaint)
            {
                return None;
            }
        }
    }
}
