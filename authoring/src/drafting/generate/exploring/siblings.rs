//! The same page about other things of its sort. What it offers and shows depends on what hangs on its thing.

use super::explorer::Explorer;
use super::labels::relabelled;
use crate::drafting::generate::stage::Stage;

/// For how many other things a page is opened.
const MAX_SIBLINGS: usize = 3;

impl Explorer<'_> {
    /// Opens the page with `index` for the siblings of its thing. Takes up what they offer, and notes the fullest.
    async fn open_for_siblings(&mut self, index: usize) {
        let offer = self.pages[index].offer.clone();
        let Some(thing) = self.world.only_thing([&offer.call]) else { return };
        let siblings: Vec<_> =
            self.world.siblings(thing).take(MAX_SIBLINGS).map(|it| it.label.clone()).collect();
        let (own, mut most) = (thing.label.clone(), None);
        for label in siblings {
            let call = relabelled(&offer.call, &own, &label);
            let mut reply = self.bench.send(&call).await;
            if !reply.is_accepted || reply.status / 100 != 2 {
                continue;
            }
            let size = reply.text().len();
            reply.list_all_options();
            let referrer = offer.referrer.as_ref().map(|page| relabelled(page, &own, &label));
            self.offers_in(&reply, vec![call.clone()], referrer, 0).into_iter().for_each(|it| self.queue(it));
            let length = match most {
                Some(length) => length,
                None => self.bench.send(&offer.call).await.text().len(),
            };
            most = Some(length.max(size));
            if size > length {
                self.pages[index].fullest = Some(call);
            }
        }
    }

    /// Does that for every page that is open.
    pub async fn compare_siblings(&mut self) {
        let open: Vec<_> = (0..self.pages.len()).filter(|index| self.pages[*index].is_open).collect();
        (self.report)(Stage::Pass("opening pages for other things", open.len()));
        for index in open {
            if self.is_out_of_time() {
                break;
            }
            (self.report)(Stage::Probe(&self.pages[index].offer.name));
            self.open_for_siblings(index).await;
        }
    }
}
