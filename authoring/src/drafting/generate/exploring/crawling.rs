//! Opening every known page, and those that it leads to.

use serde_json::Value;
use yardstick_golden::value::each_scalar;
use yardstick_runtime::TargetError;

use super::explorer::{Explorer, Page};
use super::nouns::noun;
use super::offer::{Intent, Offer};
use super::sheets::Sheet;
use crate::drafting::generate::stage::Stage;
use crate::drafting::trying::reply::Reply;

/// The most pages that are opened, and the most bytes of one that gets a test.
const MAX_PAGES: usize = 1500;
const MAX_BYTES: usize = 1 << 20;

impl Explorer<'_> {
    /// Keeps `offer` for its turn.
    pub fn queue(&mut self, offer: Offer) {
        match offer.intent {
            Intent::Read | Intent::Doubtful if self.pages.len() >= MAX_PAGES => {
                self.leave_out(&offer.name, "there are too many pages");
            }
            Intent::Read | Intent::Doubtful => {
                self.pages.push(Page { offer, ..Page::default() });
            }
            Intent::Make | Intent::Change => self.writes.push(offer),
        }
    }

    /// Opens a link whose words say that it acts. If it does, it is a write from now on, and this gives `None`.
    async fn open_doubtful(&mut self, index: usize) -> Result<Option<Reply>, TargetError> {
        let offer = self.pages[index].offer.clone();
        if !self.bench.target.renews() && self.world.subject(&offer.address()).is_none() {
            self.pages[index].is_left_out = true;
            self.leave_out(&offer.name, "it may change what the explorer did not make");
            return Ok(None);
        }
        let (reply, has_effect) = self.bench.watch(&offer.call).await;
        if !has_effect.unwrap_or(reply.status / 100 == 3) {
            self.pages[index].offer.intent = Intent::Read;
            return Ok(Some(reply));
        }
        self.pages[index].is_left_out = true;
        self.writes.push(Offer {
            intent: Intent::Change,
            before: offer.referrer.iter().cloned().collect(),
            ..offer
        });
        self.start_afresh(true).await?;
        Ok(None)
    }

    async fn open(&mut self, index: usize) -> Result<Option<Reply>, TargetError> {
        let offer = self.pages[index].offer.clone();
        if offer.intent == Intent::Doubtful {
            return self.open_doubtful(index).await;
        } else if !offer.inputs.is_empty() || offer.is_undescribed {
            let label = self.world.new_label();
            let Some(mut deed) = self.attempt(&offer, &label).await else { return Ok(None) };
            let call = deed.calls.pop().unwrap_or_default();
            self.pages[index].offer = Offer { call, inputs: Vec::new(), is_undescribed: false, ..offer };
            return Ok(Some(deed.reply));
        }
        let mut reply = self.bench.send(&offer.call).await;
        reply.list_all_options();
        Ok(Some(reply))
    }

    /// Takes up what the page with `index` offers the other users, if it shows a thing. Only an owner may be offered to
    /// edit it, and only somebody else to answer it.
    async fn open_as_others(&mut self, index: usize) {
        let Page { offer: Offer { call, referrer, .. }, shows_its_thing, .. } = self.pages[index].clone();
        for user in self.users.clone().into_iter().filter(|user| shows_its_thing && user != call.actor()) {
            let theirs = call.having("as", user.as_str());
            let reply = self.bench.send(&theirs).await;
            if reply.is_accepted && reply.is_page() {
                let referrer = referrer.as_ref().map(|page| page.having("as", user));
                self.offers_in(&reply, vec![theirs], referrer, 0)
                    .into_iter()
                    .for_each(|offer| self.queue(offer));
            }
        }
    }

    /// Whether the page with `index`, which was just opened for the first time, has ended its identity's session.
    async fn has_signed_out(&mut self, index: usize) -> bool {
        let Offer { name, call, .. } = self.pages[index].offer.clone();
        if std::mem::replace(&mut self.pages[index].was_opened, true)
            || call.method().is_none()
            || self.is_signed_in(call.actor()).await
        {
            return false;
        }
        self.pages[index].is_left_out = true;
        self.leave_out(&name, "it ends the suite's own login");
        self.bench.close(&[]).await;
        true
    }

    /// Remembers the keys of `body` as words for what the read `name` is about, if it only gives each key a caption.
    fn note_choices(&mut self, name: &str, body: &Value) {
        let choices =
            body.get("result").unwrap_or(body).as_object().filter(|map| map.values().all(Value::is_string));
        if let Some((noun, choices)) =
            noun(name, &self.bench.vocabulary).zip(choices.filter(|it| !it.contains_key("id")))
        {
            self.note_words(&noun, &choices.keys().map(|key| key.as_str().into()).collect::<Vec<_>>());
        }
    }

    fn learn_from(&mut self, index: usize, reply: &Reply) {
        let Offer { key, name, call, referrer, .. } = self.pages[index].offer.clone();
        let body = reply.response().map_or(&[][..], |response| &response.body);
        let page = &mut self.pages[index];
        page.is_open = reply.is_accepted && reply.status / 100 == 2 && body.len() <= MAX_BYTES;
        page.shows_its_thing = self.world.subject([&call]).is_some_and(|thing| reply.shows(&thing.label));
        page.has_scripts = reply.is_page() && body.windows(7).any(|it| it.eq_ignore_ascii_case(b"<script"));
        if [301, 308].contains(&reply.status) {
            // It may have moved to the same address with a slash at its end.
            page.is_left_out = true;
            self.taken.entry(key).or_default().free();
        } else if !page.is_open {
            self.errors.insert(name, format!("status {}", reply.status));
        } else if let Some(sheet) = reply.response().and_then(|response| Sheet::of(&name, response)) {
            self.sheets.push(sheet);
        } else if !reply.is_page() {
            let mut shown = Vec::<(String, Value)>::new();
            each_scalar(&reply.observation["body"], "", &mut |key, value| {
                shown.push((key.to_owned(), value.clone()))
            });
            shown.into_iter().for_each(|(key, value)| self.note_words(&key, &[value]));
            self.note_choices(&name, &reply.observation["body"]);
            self.find_a_thing_in(index, reply);
        }
        if reply.is_accepted {
            self.offers_in(reply, vec![call], referrer, 0).into_iter().for_each(|offer| self.queue(offer));
        }
    }

    /// Opens the pages from the one with the index `start` on, and those that they lead to.
    pub async fn crawl(&mut self, start: usize) -> Result<(), TargetError> {
        (self.report)(Stage::Pass("opening pages", self.pages.len() - start));
        let mut index = start;
        while index < self.pages.len() && !self.is_out_of_time() {
            if !self.pages[index].is_left_out {
                (self.report)(Stage::Probe(&self.pages[index].offer.name));
                self.pages[index].is_open = false;
                if let Some(reply) = self.open(index).await?
                    && !self.has_signed_out(index).await
                {
                    self.bench.learn_csrf_fields(&self.pages[index].offer.call, &reply).await;
                    self.learn_from(index, &reply);
                }
                let call = self.pages[index].offer.call.clone();
                if self.pages[index].is_open && call.method().is_some() {
                    self.watch_over(&call).await;
                    self.open_as_others(index).await;
                }
            }
            index += 1;
        }
        Ok(())
    }
}
