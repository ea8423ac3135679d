//! Asking every read about the marked copy of the seed, and about the seed while the copy stands beside it.

use std::collections::BTreeSet;

use yardstick_golden::value::PROSE_KEY;
use yardstick_inventory::Challenge;
use yardstick_runtime::Change;

use super::cast::ANONYMOUS;
use super::catalog::Catalog;
use super::draft::{Check, Concern, Draft, Harvest, named};
use super::marks::{is_unescaped, shows_a_mark, tags};
use super::options::AmplifyError;
use super::renaming::Renaming;
use super::siblings::DECOY;
use super::ticking;
use super::verify::verify;
use super::world::{Furniture, World};
use crate::drafting::trying::bench::{Bench, Changes, has_rows_of};
use crate::drafting::trying::call::{Call, kind, person};
use crate::drafting::trying::reply::Reply;
use crate::drafting::trying::unsteady::if_rare;

/// The stem of the name of its file. It sorts late, so that what these tests may leave crowds few others' lists.
const GROUP: &str = "with-more-rows";
/// The most reads in one test.
const MAX_READS: usize = 250;
/// How many other things of its sort a read is asked about.
const MAX_OTHERS: usize = 3;
/// How many other people's views of one read are kept.
const MAX_VIEWS: usize = 2;

/// Whether `reply` is a page that says something else than the read `name` did in its test, as one of totals may.
fn has_other_text(catalog: &Catalog, name: &str, reply: &Reply) -> bool {
    let sight =
        catalog.operations.iter().find(|it| it.name == name).and_then(|it| catalog.moved(it).sight.as_ref());
    reply.is_page()
        && sight.is_some_and(|sight| sight.body[PROSE_KEY] != reply.observation["body"][PROSE_KEY])
}

impl World<'_, '_> {
    /// The read `call` about the copies.
    pub fn about_copies(&self, call: &Call) -> Option<Call> {
        let call = self.catalog.retarget(&self.renaming.apply(call), &self.own)?;
        let is_of_another = call.symbols().iter().any(|it| {
            self.people.symbols.contains_key(it)
                && self.catalog.cast.named_by(it) != Some(person(call.actor()))
        });
        Some(if is_of_another { self.people.apply(&call) } else { call })
    }

    /// `call` about other things of the sort that it names last, or by each person about themselves.
    fn about_others(&self, call: &Call) -> Vec<Call> {
        let (catalog, cast, symbols) = (self.catalog, &self.catalog.cast, call.symbols());
        let swapped = |old: &String, new: &str| {
            Renaming { symbols: [(old.clone(), new.to_owned())].into(), ..Renaming::default() }.apply(call)
        };
        if let Some(old) = symbols.iter().rfind(|it| self.own.contains(it)) {
            let others =
                self.own.iter().filter(|it| *it != old && catalog.sort_of(it) == catalog.sort_of(old));
            return others.take(MAX_OTHERS).map(|new| swapped(old, new)).collect();
        }
        let is_person =
            |it: &&String| cast.is_standing(it) || self.people.symbols.values().any(|copy| copy == *it);
        let Some(old) = symbols.iter().find(is_person) else { return Vec::new() };
        let own = |name: &String| {
            Some(swapped(old, cast.symbol_of(name)?).having("as", cast.counterpart(call.actor(), name)?))
        };
        let copies = self.people.symbols.values().map(|copy| swapped(old, copy));
        catalog.people.iter().filter_map(own).chain(copies).filter(|other| other != call).collect()
    }

    /// Sends the read `call`, and notes if it fails to escape. `None` if it is refused.
    async fn ask(&mut self, name: &str, call: &Call, harvest: &mut Harvest) -> Option<Reply> {
        let mut reply = self.bench.send(call).await;
        reply.list_all_options();
        if is_unescaped(&reply) {
            harvest.note(Concern::Unescaped, name, "with marked text in the seed's things");
        }
        if reply.is_crash() {
            harvest.note(Concern::Crash, name, "among more rows, with marked text");
        }
        (reply.is_accepted && !reply.is_crash()).then_some(reply)
    }

    /// The read `call` by the other people, if it shows them other marked things than anybody before them.
    async fn by_others(&mut self, call: &Call) -> Vec<(Call, String)> {
        let (catalog, mut views, mut found) = (self.catalog, BTreeSet::new(), Vec::new());
        for identity in [call.actor()].into_iter().chain(catalog.other_callers(call).rev()) {
            let theirs = call.having("as", identity);
            let reply = self.bench.send(&theirs).await;
            let view: BTreeSet<_> = tags(&reply.text()).map(str::to_owned).collect();
            if reply.is_accepted && views.insert(view) && views.len() > 1 {
                found.push((theirs, format!("among more rows, as {identity}")));
            }
            // What only one thing's page shows, its own attempts cover.
            if found.len() == MAX_VIEWS || (reply.is_page() && !catalog.things(call).is_empty()) {
                break;
            }
        }
        found
    }

    /// The read `call` about the things that are in another state, by those from whom that state hides them.
    async fn about_decoys(&mut self, call: &Call) -> Vec<(Call, String)> {
        let (catalog, mut hidden) = (self.catalog, Vec::new());
        let Some(old) = call.symbols().into_iter().rfind(|it| self.own.contains(it)) else { return hidden };
        let decoys: Vec<_> = self.decoys.iter().filter(|it| kind(it) == kind(&old)).cloned().collect();
        let least =
            catalog.people.iter().rev().filter_map(|name| catalog.cast.counterpart(call.actor(), name));
        let callers: BTreeSet<_> = least.take(MAX_VIEWS).chain([call.actor(), ANONYMOUS]).collect();
        for caller in callers.into_iter().filter(|_| !decoys.is_empty()) {
            let usual = self.bench.send(&call.having("as", caller)).await;
            for decoy in decoys.iter().filter(|_| usual.is_accepted) {
                let symbols = [(old.clone(), decoy.clone())].into();
                let read = Renaming { symbols, ..Renaming::default() }.apply(&call.having("as", caller));
                let reply = self.bench.send(&read).await;
                // A page may refuse with status 200.
                let is_unnamed = reply.is_page() && shows_a_mark(&usual) && !shows_a_mark(&reply);
                let is_refused = !reply.is_accepted || (is_unnamed && !reply.shows(&DECOY.to_lowercase()));
                let manner = format!("as {caller}, of a thing in another state");
                hidden.extend((is_refused && !reply.failed && !reply.is_crash()).then_some((read, manner)));
            }
        }
        hidden
    }

    async fn sweep(&mut self, harvest: &mut Harvest, random: &mut fastrand::Rng) -> Vec<Check> {
        let (catalog, mut checks, mut followed) = (self.catalog, Vec::new(), BTreeSet::new());
        for (name, original) in catalog.reads().filter(|(name, _)| catalog.is_chosen(name)) {
            let mut keep = |call: &Call, challenge, manner: &str| {
                checks.push(Check::of([named(call, challenge, name, manner)]))
            };
            let Some(call) = self.about_copies(original) else { continue };
            let is_about_copies = catalog.handles(&call).iter().any(|handle| self.own.contains(handle));
            let of_the_seed = catalog.retarget(original, &[]).filter(|_| is_about_copies);
            // A filter may hide the rows that do not belong there.
            for call in of_the_seed.into_iter().flat_map(|call| [call.unfiltered(), call]) {
                if self.ask(name, &call, harvest).await.is_some() {
                    keep(&call, Challenge::Rows, "beside another's rows");
                    break;
                }
            }
            let (mut shown, others) = (BTreeSet::new(), self.about_others(&call));
            let mut calls = vec![self.without_ids(name, &call), call];
            calls.dedup();
            for (number, call) in calls.into_iter().chain(others).enumerate() {
                let Some(reply) = self.ask(name, &call, harvest).await else { continue };
                let (text, known) = (reply.text(), shown.len());
                shown.extend(tags(&text).filter_map(|tag| self.sources.get(tag)).cloned());
                let is_a_summary =
                    number == 0 && !shows_a_mark(&reply) && has_other_text(catalog, name, &reply);
                let is_telling = shown.len() > known || (is_about_copies && !reply.is_page()) || is_a_summary;
                if is_telling {
                    let challenge = if shows_a_mark(&reply) { Challenge::Text } else { Challenge::Rows };
                    keep(&call, challenge, "among more rows, with marked text");
                }
                let mut variants = if number == 0 { self.queries(name, &call, &reply) } else { Vec::new() };
                if number == 0 && is_telling {
                    variants.extend(self.orders(&call, &reply, &mut followed, random));
                }
                if number == 0 {
                    let shapes = self.shapes(name, &call, &reply);
                    variants.extend(self.each_filter(&shapes).await);
                    variants.extend(self.unknown_filters(&call, &shapes).await);
                    variants.extend(self.by_others(&call.unfiltered()).await);
                    for (hidden, manner) in self.about_decoys(&call).await {
                        keep(&hidden, Challenge::State, &manner);
                    }
                }
                for (variant, manner) in variants {
                    if self.ask(name, &variant, harvest).await.is_some() {
                        keep(&variant, Challenge::Rows, &manner);
                    }
                }
            }
        }
        checks
    }
}

/// The richest copy of the seed that goes away whole, and what it may leave behind. If even the plainest leaves rows, it
/// is the one that leaves them in the fewest tables.
async fn furniture(bench: &mut Bench<'_>, catalog: &Catalog) -> Result<(Furniture, Changes), AmplifyError> {
    let (tolerated, mut untidy) = (catalog.tolerated(&catalog.traces[..catalog.written]), Vec::new());
    for furniture in [Furniture::InAllStates, Furniture::All, Furniture::Below, Furniture::None] {
        let before = bench.state().await;
        let cleanup = World::build(bench, catalog, furniture).await.cleanup;
        bench.close(&cleanup).await;
        let (has_leaked, after) = (bench.has_leaked(&before, &tolerated).await, bench.stored_state().await);
        let left = bench.changes(&before, &after);
        bench.is_dirty = true;
        bench.freshen().await?;
        if !has_leaked {
            return Ok((furniture, tolerated));
        }
        let is_in_new_rows = |it: &Change| has_rows_of(&left, it);
        if bench.sees_stores() && bench.target.renews() && left.difference(&tolerated).all(is_in_new_rows) {
            untidy.push((furniture, &left | &tolerated));
        }
    }
    let tables = |left: &Changes| left.iter().filter(|it| it.column.is_none()).count();
    Ok(untidy.into_iter().min_by_key(|(_, left)| tables(left)).unwrap_or((Furniture::None, tolerated)))
}

/// The tests that read a marked copy of the seed.
pub(super) async fn explore(
    bench: &mut Bench<'_>,
    catalog: &Catalog,
    seed: u64,
) -> Result<Harvest, AmplifyError> {
    bench.keep_logins(Vec::new()).await;
    let (furniture, leftovers) = furniture(bench, catalog).await?;
    let (mut world, mut harvest) = (World::build(bench, catalog, furniture).await, Harvest::default());
    let checks = if !world.setup.is_empty() {
        world.sweep(&mut harvest, &mut fastrand::Rng::with_seed(seed)).await
    } else {
        Vec::new()
    };
    let copy = Draft {
        group: GROUP.to_owned(),
        setup: vec![world.setup.clone()],
        cleanup: world.cleanup.clone(),
        leftovers,
        has_spare_setup: true,
        ..Draft::default()
    };
    let part = |(index, checks): (usize, &[Check])| Draft {
        name: format!("marked text and more rows, part {}", index + 1),
        checks: checks.to_vec(),
        ..copy.clone()
    };
    let mut drafts: Vec<_> = checks.chunks(MAX_READS).enumerate().map(part).collect();
    let due = world.with_due_dates(&copy).await;
    drafts.extend(world.overflows(&copy).await);
    let World { bench, cleanup, .. } = world;
    bench.close(&cleanup).await;
    bench.is_dirty = true;
    let reads: BTreeSet<_> =
        checks.iter().flat_map(|it| &it.calls).map(|it| it.operation(&catalog.names)).collect();
    harvest.ticking = if_rare(ticking::find(bench, catalog, &Draft { checks, ..copy }).await?, reads.len());
    if let Some(mut due) = due {
        // An app may take today for this very second, which has passed a moment later.
        let ticking = ticking::find(bench, catalog, &due).await?;
        ticking::remove(&mut due, catalog, &ticking);
        drafts.push(due);
    }
    let has_attempts = drafts.iter().any(Draft::has_attempts);
    for draft in drafts {
        harvest.drafts.extend(verify(bench, catalog, draft).await?);
    }
    harvest.has_lost_the_copy = has_attempts && harvest.drafts.is_empty();
    Ok(harvest)
}
