//! An endless supply of new sequences for `compare`, which favours the operations that still give new replies.

use std::time::Instant;

use fastrand::Rng;
use yardstick_runtime::TargetError;
use yardstick_suite::{Shard, Suite};

use super::catalog::Catalog;
use super::crew::Crew;
use super::guide::Guide;
use super::learning::learn_from;
use super::options::{AmplifyError, Stage};
use super::scripts::read;
use super::walk::Walk;
use crate::drafting::trying::bench::{Bench, Changes};
use crate::drafting::trying::sequence::Sequence;

/// After so many of the suite's tests, only one sequence in so many is another.
const FIRST_RETELLINGS: usize = 40;
const RETELLING_EVERY: usize = 5;

/// What a sequence may leave behind. Where the suite's tests do not clean up, that is all that they change.
fn tolerated(catalog: &Catalog) -> Changes {
    let mut changes = catalog.tolerated(&catalog.traces);
    if catalog.is_untidy() {
        let moves = catalog.traces[..catalog.written].iter().flat_map(|trace| &trace.moves);
        changes.extend(moves.flat_map(|it| &it.changes).cloned());
    }
    changes
}

pub(crate) struct Wanderer<'s> {
    pub bench: Bench<'s>,
    /// How many tests were not learned before the time for that was up.
    pub unlearned: usize,
    catalog: Catalog,
    guide: Guide,
    random: Rng,
    /// What a sequence may leave behind, as the suite's own tests do.
    tolerated: Changes,
    default_identity: String,
    /// The tests that are yet to be told again, by their traces, and whether with fresh texts.
    retellings: Vec<(usize, bool)>,
    /// How many sequences it has begun.
    count: usize,
}

impl<'s> Wanderer<'s> {
    /// Learns the operations of the tests whose id `is_chosen`, by running them on `bench` until the `deadline`.
    /// With a `shard`, sequences start only with its share of those tests and operations.
    pub async fn learn(
        suite: &Suite,
        bench: Bench<'s>,
        is_chosen: impl Fn(&str) -> bool,
        (seed, deadline, shard): (u64, Option<Instant>, Option<Shard>),
        report: &dyn Fn(Stage),
    ) -> Result<Self, AmplifyError> {
        let mut sources = read(suite).map_err(|error| AmplifyError::Invalid(error.to_string()))?;
        sources.scripts.retain(|script| is_chosen(&script.test));
        if !is_chosen("snapshot") {
            sources.snapshot.clear();
        }
        let mut crew = Crew { benches: vec![bench], report, deadline, unfinished: 0 };
        // With a selection, nothing is taken that would change the whole app.
        let learned = Box::pin(learn_from(suite, sources, &["*".to_owned()], &mut crew)).await;
        let mut bench = crew.benches.swap_remove(0);
        let catalog = match learned {
            Ok(catalog) => catalog,
            Err(error) => {
                bench.leave().await;
                return Err(error);
            }
        };
        bench.keep_logins(Vec::new()).await;
        let writes = |trace: usize| catalog.traces[trace].moves.iter().any(|it| it.is_write);
        let is_mine = |name: &str| shard.is_none_or(|shard| shard.includes_name(name));
        let own = (0..catalog.written).rev().filter(|trace| is_mine(&catalog.traces[*trace].test));
        let retellings = own.flat_map(|trace| [(trace, true), (trace, false)]);
        Ok(Wanderer {
            unlearned: crew.unfinished,
            guide: Guide::new(&catalog, is_mine),
            random: Rng::with_seed(seed),
            tolerated: if bench.target.renews() { tolerated(&catalog) } else { Changes::new() },
            default_identity: suite.config.default_actor.name.clone(),
            retellings: retellings.filter(|(trace, is_fresh)| !is_fresh || writes(*trace)).collect(),
            count: 0,
            catalog,
            bench,
        })
    }

    /// Whether the suite's tests make no effort to clean up, so that a sequence need not.
    pub fn is_untidy(&self) -> bool {
        self.catalog.is_untidy()
    }

    /// Whether some test of the suite is yet to be told, as it is or with fresh texts.
    pub fn has_retellings(&self) -> bool {
        !self.retellings.is_empty()
    }

    /// Whether it is the turn of such a test. They come first, but those of a large suite must not take all the time.
    pub fn is_retelling(&self) -> bool {
        self.has_retellings() && (self.count < FIRST_RETELLINGS || self.count.is_multiple_of(RETELLING_EVERY))
    }

    /// Whether some operation may be sent otherwise than its test does.
    pub fn can_wander(&self) -> bool {
        !self.guide.is_idle()
    }

    /// The next sequence, which `is_retelling` a test or is new. `None` if this one came to nothing, or left something
    /// behind that other tests would see.
    pub async fn next(&mut self, is_retelling: bool) -> Result<Option<Sequence>, TargetError> {
        self.bench.freshen().await?;
        let (before, retelling) = (self.bench.state().await, self.retellings.pop_if(|_| is_retelling));
        self.count += 1;
        // Some names are choices, which an app takes only as they are.
        let is_fresh = retelling.map_or_else(|| self.random.u8(..4) > 0, |(_, is_fresh)| is_fresh);
        let mut walk = Walk::new(&mut self.bench, &self.catalog, &mut self.random, is_fresh);
        match retelling.map(|(trace, _)| &self.catalog.traces[trace]) {
            Some(trace) => walk.follow(trace.moves.iter().collect(), &trace.finally, &trace.test).await,
            None => Box::pin(self.guide.lead(&mut walk)).await,
        }
        let sequence = walk.end(&self.default_identity).await;
        let has_leaked = self.bench.has_leaked(&before, &self.tolerated).await;
        Ok((!has_leaked && !sequence.links.is_empty()).then_some(sequence))
    }
}
