//! Lists with more rows than a page shows.

use yardstick_golden::value::is_digits;
use yardstick_inventory::Challenge;
use yardstick_vocabulary::Vocabulary;

use super::access::Attempt;
use super::draft::{Check, Draft, named};
use super::recipe::Recipe;
use super::world::World;
use crate::drafting::trying::call::{Call, Slot, kind};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::words::letters;

/// More rows than most lists show on one page.
const MANY: usize = 32;
/// A page that no list of so many rows reaches.
const FAR_PAGE: usize = 99;
const PAST_THE_LAST: &str = "past its last page";

/// The read `call`, which names no page, on a far one.
pub(super) fn past_the_last_page(call: &Call) -> Option<Attempt> {
    let call = call.adding("query", "page", FAR_PAGE).filter(|_| call.method().is_some())?;
    Some(Attempt::new(Challenge::Rows, PAST_THE_LAST, call))
}

/// Some apps choose what to show by a `page` too, but by its name.
fn is_a_page_number(slot: &Slot, vocabulary: &Vocabulary) -> bool {
    vocabulary.is_page_number(&slot.name) && is_digits(&slot.text())
}

impl World<'_, '_> {
    /// The tests on top of `copy`: one for the sort of thing under the copies that most reads are about, and one for
    /// such a sort that hangs on nothing.
    pub async fn overflows(&mut self, copy: &Draft) -> Vec<Draft> {
        let (catalog, mut drafts) = (self.catalog, Vec::new());
        let readers = |maker: &&Recipe| {
            let is_about =
                |read: &Call| read.symbols().iter().any(|it| maker.binds().any(|own| kind(own) == kind(it)));
            catalog.reads().filter(|(_, read)| is_about(read)).count()
        };
        for (stem, is_below) in [("Row", true), ("Top", false)] {
            let is_meant =
                |it: &&Recipe| catalog.handles(&it.call).iter().any(|it| self.own.contains(it)) == is_below;
            let Some(maker) = self.makers.values().filter(is_meant).max_by_key(readers).cloned() else {
                continue;
            };
            let (built, cleaned) = (self.setup.len(), self.cleanup.len());
            // They are made in another order than that of their names.
            let names: Vec<_> =
                (0..MANY).map(|it| format!("{stem}-{}", letters(26 + it * 7 % MANY))).collect();
            let is_nameless =
                is_below && maker.followers.is_empty() && self.removal_of(&maker) == Some(Vec::new());
            let maker = match is_nameless {
                true => Recipe { call: maker.call.lacking(&["bind"]), ..Recipe::default() },
                false => maker,
            };
            let mut count = 0;
            while count < MANY && self.sibling_at_some_time(&maker, &names[count], count).await.is_some() {
                count += 1;
            }
            let name =
                format!("more than a page of {}", maker.call.operation(&catalog.names).unwrap_or_default());
            let checks = self.cut_lists(&names[..count]).await;
            drafts.push(self.on_top_of(copy, (built, cleaned), name, checks));
        }
        drafts
    }

    /// The reads that show only some of the rows with these `names`, each followed by its second page and by one past its last.
    async fn cut_lists(&mut self, names: &[String]) -> Vec<Check> {
        let (catalog, mut checks) = (self.catalog, Vec::new());
        for (name, call) in catalog.reads().filter(|(name, _)| names.len() > 1 && catalog.is_chosen(name)) {
            let Some(call) = self.about_copies(call) else { continue };
            let mut reply = self.bench.send(&call).await;
            let mut shapes = self.shapes(name, &call, &reply);
            // The way to a second page must keep the search.
            let searching = |shape: &Call| {
                let slot = shape.slots().into_iter().find(|slot| catalog.vocabulary.is_search(&slot.name))?;
                Some(shape.with(&slot, names[0].split('-').next()?))
            };
            shapes.extend(shapes.iter().find_map(searching));
            for shape in shapes {
                if shape != call {
                    reply = self.bench.send(&shape).await;
                }
                let text = reply.text();
                let shown = names.iter().filter(|name| text.contains(*name)).count();
                if reply.is_accepted && shown > 0 && shown < names.len() {
                    let next = self.second_page(&shape, &reply);
                    let far = next.as_ref().and_then(|next| {
                        let slot =
                            next.slots().into_iter().find(|it| is_a_page_number(it, &catalog.vocabulary))?;
                        Some(next.with(&slot, FAR_PAGE))
                    });
                    let all = [
                        (Some(shape), "with more rows than it shows"),
                        (next, "on its second page"),
                        (far, PAST_THE_LAST),
                    ];
                    let check = |(call, how)| Some(Check::of([named(&call?, Challenge::Rows, name, how)]));
                    checks.extend(all.into_iter().filter_map(check));
                }
            }
        }
        checks
    }

    fn second_page(&self, call: &Call, reply: &Reply) -> Option<Call> {
        let words = &self.catalog.vocabulary;
        let is_next = |link: &Call| {
            link.slots().iter().any(|it| {
                !it.is_routing() && (it.text() == "2" || (words.is_paging(&it.name) && it.text() != "1"))
            })
        };
        if reply.is_page() {
            return self.links_to_itself(call, reply).into_iter().find(is_next);
        }
        match call.slots().iter().find(|slot| words.is_page_number(&slot.name)) {
            Some(slot) => Some(call.with(slot, 2)),
            None => call.adding("query", "page", 2).filter(|_| call.method().is_some()),
        }
    }
}
