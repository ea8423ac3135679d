//! How long each side takes over each operation.

use std::collections::BTreeMap;
use std::time::Duration;

use super::shrink::statuses;
use super::sides::{Sides, Tried};
use crate::drafting::amplify::AmplifyError;
use crate::drafting::trying::sequence::Sequence;

/// The most pairs of times that are kept for one operation.
const MAX_SAMPLES: usize = 1000;
/// A rewrite that is slower by less than this is over no limit. A busy machine makes that much of a difference.
const LEAST_DELAY: Duration = Duration::from_millis(10);
/// How often an operation that is over the limit is measured again, and how many requests each measure has.
const MEASURES: usize = 2;
const REQUESTS: usize = 5;

/// The median times of one operation, over requests that both sides answered with the same status.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Latency {
    /// Such as `GET /tasks/{}`.
    pub operation: String,
    /// On the legacy app.
    pub legacy: Duration,
    /// On the rewrite.
    pub rewrite: Duration,
    /// How many requests each side answered.
    pub requests: usize,
}

impl Latency {
    /// How many times as long as the legacy app the rewrite takes.
    pub fn ratio(&self) -> f64 {
        self.rewrite.div_duration_f64(self.legacy.max(Duration::from_micros(1)))
    }

    /// Whether the rewrite takes over `limit` times as long, and at least 10 ms longer.
    pub fn is_over(&self, limit: f64) -> bool {
        self.ratio() > limit && self.rewrite >= self.legacy + LEAST_DELAY
    }
}

struct Samples {
    /// The legacy app's time and the rewrite's.
    pairs: Vec<(Duration, Duration)>,
    /// A sequence that ends with the operation.
    example: Sequence,
}

#[derive(Default)]
pub(super) struct Stopwatch(BTreeMap<String, Samples>);

fn median(times: impl Iterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.collect();
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or_default()
}

impl Stopwatch {
    /// Takes the times of the requests that succeeded on both sides. A refusal is quick, however slow the operation is.
    pub fn add(&mut self, sequence: &Sequence, Tried { on_legacy, on_rewrite, .. }: &Tried) {
        let steps =
            on_legacy.steps.iter().zip(&on_rewrite.steps).zip(statuses(on_legacy).zip(statuses(on_rewrite)));
        for (index, ((old, new), (status, other))) in steps.enumerate() {
            let has_succeeded = status == other && status.as_u64().is_some_and(|it| it < 400);
            let Some(pair) = old.waited().zip(new.waited()).filter(|_| has_succeeded) else { continue };
            let first = || Samples { pairs: Vec::new(), example: sequence.through(index) };
            let samples = self.0.entry(sequence.links[index].operation.clone()).or_insert_with(first);
            samples.pairs.extend((samples.pairs.len() < MAX_SAMPLES).then_some(pair));
        }
    }

    /// Every operation, the one that has slowed most first.
    pub fn latencies(&self) -> Vec<Latency> {
        let latency = |(operation, Samples { pairs, .. }): (&String, &Samples)| Latency {
            operation: operation.clone(),
            legacy: median(pairs.iter().map(|pair| pair.0)),
            rewrite: median(pairs.iter().map(|pair| pair.1)),
            requests: pairs.len(),
        };
        let mut all: Vec<_> = self.0.iter().map(latency).collect();
        all.sort_by(|a, b| b.ratio().total_cmp(&a.ratio()));
        all
    }

    /// The operations that are over `limit` each time that they are measured again, with their tests' ids.
    pub async fn too_slow(
        &self,
        sides: &mut Sides<'_>,
        limit: f64,
    ) -> Result<Vec<(Latency, String)>, AmplifyError> {
        let mut suspects = self.latencies();
        suspects.retain(|latency| latency.is_over(limit));
        for _ in 0..MEASURES {
            if suspects.is_empty() {
                break;
            }
            let examples = suspects.iter().map(|it| self.0[&it.operation].example.clone());
            let sequences: Vec<_> =
                examples.flat_map(|example| std::iter::repeat_n(example, REQUESTS)).collect();
            let (batch, mut again) = (sides.run(&sequences).await?, Stopwatch::default());
            for (sequence, tried) in sequences.iter().zip(&batch.tried) {
                tried.iter().for_each(|tried| again.add(sequence, tried));
            }
            let again = again.latencies();
            suspects.retain(|own| again.iter().any(|it| it.operation == own.operation && it.is_over(limit)));
        }
        let with_source = |latency: Latency| {
            let source = self.0[&latency.operation].example.links.last()?.source.clone();
            Some((latency, source))
        };
        Ok(suspects.into_iter().filter_map(with_source).collect())
    }
}
