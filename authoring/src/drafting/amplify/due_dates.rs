//! Things whose dates are past or today's, as overdue ones are.
//!
//! No other day near today is used. Tomorrow lies in this week or month on some days only, so a replay would differ.

use yardstick_inventory::Challenge;

use super::draft::{Check, Draft, named};
use super::recipe::Recipe;
use super::spans::{on_today, postponed};
use super::world::World;
use crate::drafting::trying::call::Call;
use crate::drafting::trying::words::letters;

/// For how many sorts of thing such ones are made, in how many further states, and how many reads show them.
const MAX_SORTS: usize = 3;
const MAX_STATES: usize = 5;
const MAX_READS: usize = 60;
/// A whole number of weeks, which takes any date that a suite sends for "far ahead" into the past.
const LONG_AGO: i64 = -7 * 52 * 28;

impl World<'_, '_> {
    /// Makes a past thing by `recipe` in each state that the suite's tests move such a thing to.
    async fn add_past_states(&mut self, past: &Recipe) {
        let catalog = self.catalog;
        let own: Vec<_> = past.binds().cloned().chain(catalog.handles(&past.call)).collect();
        let switches = catalog.switches.iter().filter(|(_, call)| !self.about([call], &own).is_empty());
        let ways = switches.filter_map(|(name, call)| match catalog.vocabulary.is_switch_off(name) {
            true => Some(vec![call]),
            false => call.new_state().and_then(|_| catalog.way_to(name)),
        });
        for (number, way) in ways.take(MAX_STATES).collect::<Vec<_>>().into_iter().enumerate() {
            let Some(thing) = self.sibling(past, &format!("Past-{}", letters(number))).await else { break };
            let own: Vec<_> = thing.binds().cloned().chain(catalog.handles(&thing.call)).collect();
            for step in self.about(way, &own) {
                self.add_by_anyone(vec![step], past).await;
            }
        }
    }

    /// A test on top of `copy` of the reads that such things change.
    pub async fn with_due_dates(&mut self, copy: &Draft) -> Option<Draft> {
        let is_dated = |it: &&Recipe| postponed(&it.call, 1) != it.call && it.binds().next().is_some();
        let makers: Vec<_> = self.makers.values().filter(is_dated).take(MAX_SORTS).cloned().collect();
        let (catalog, built, cleaned) = (self.catalog, self.setup.len(), self.cleanup.len());
        let mut reads = Vec::<(&str, Call, u64)>::new();
        for (name, call) in catalog.reads().filter(|(name, _)| !makers.is_empty() && catalog.is_chosen(name))
        {
            let Some(call) = self.about_copies(call) else { continue };
            let reply = self.bench.send(&call).await;
            for ticked in self.with_each_box_ticked(name, &call, &reply) {
                let digest = self.bench.send(&ticked).await.digest();
                reads.push((name, ticked, digest));
            }
            reads.push((name, call, reply.digest()));
        }
        for maker in &makers {
            let past = Recipe { call: postponed(&maker.call, LONG_AGO), ..maker.clone() };
            if self.sibling(&past, "Past").await.is_some() {
                self.add_past_states(&past).await;
            }
            if let Some(call) = on_today(&maker.call) {
                self.sibling(&Recipe { call, ..maker.clone() }, "Present").await;
            }
        }
        let mut checks = Vec::new();
        for (name, call, before) in reads {
            let reply = self.bench.send(&call).await;
            if reply.is_accepted && reply.digest() != before && checks.len() < MAX_READS {
                checks.push(Check::of([named(
                    &call,
                    Challenge::Rows,
                    name,
                    "among rows of the past and of today",
                )]));
            }
        }
        (!checks.is_empty()).then(|| {
            self.on_top_of(copy, (built, cleaned), "dates of the past and of today".to_owned(), checks)
        })
    }
}
