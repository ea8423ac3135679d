//! Running the finished drafts once more, and taking out what does not answer as it did before.

use std::collections::BTreeMap;

use yardstick_runtime::{Target, TestRun, proceed};
use yardstick_suite::{Layer, Suite, Test};

use super::bench::Bench;
use super::catalog::Catalog;
use super::files::PROBES_DIR;
use super::masking::difference;
use super::probe_draft::{ProbeDraft, Role, TriedStep, is_success};
use super::{GenerateError, Stage};

/// Takes out of `probe` each read that differed in `run`, and all from the first other step that did.
fn prune(probe: &mut ProbeDraft, run: &TestRun, catalog: &Catalog, reasons: &mut BTreeMap<usize, String>) {
    let bound = run.steps.iter().flat_map(|step| &step.bound);
    let symbols = bound.map(|(symbol, value, _)| (symbol.to_string(), value.clone())).collect();
    let (mut kept, mut was_kept, mut is_cut) = (Vec::<TriedStep>::new(), false, false);
    for (at, tried) in std::mem::take(&mut probe.steps).into_iter().enumerate() {
        let again = run
            .steps
            .get(at)
            .filter(|step| step.failure.is_none())
            .and_then(|step| step.observation.as_deref());
        let reason = match again
            .map(|again| difference(&catalog.vocabulary, [(&tried.seen, &probe.symbols), (again, &symbols)]))
        {
            _ if is_cut => format!("an earlier step of `{}` is unstable", probe.name),
            Some(None) => {
                kept.push(tried);
                was_kept = true;
                continue;
            }
            Some(Some(_))
                if tried.seen["body"].is_array() && catalog.endpoints[tried.endpoint].slots.is_empty() =>
            {
                "this list is shared, and differed when the probes ran again".to_owned()
            }
            Some(Some(place)) => format!("`{place}` differed when the probes ran again"),
            None => "it failed when the probes ran again".to_owned(),
        };
        let was_refused = again.is_some_and(|again| !is_success(again) && !is_success(&tried.seen));
        let is_harmless = catalog.endpoints[tried.endpoint].is_read() || was_refused;
        is_cut |= !is_harmless || tried.step.get("bind").is_some();
        if was_kept && let (Role::ReadBack { .. }, Some(write)) = (tried.role, kept.last_mut()) {
            write.is_shown = false;
        }
        was_kept = false;
        if is_success(&tried.seen) {
            reasons.entry(tried.endpoint).or_insert(reason);
        }
    }
    let is_bound = |symbol: &String| kept.iter().any(|tried| tried.step["bind"].get(symbol).is_some());
    let lost: Vec<_> =
        probe.symbols.keys().filter(|it| !is_bound(it)).map(|it| format!("${{{it}}}")).collect();
    probe.cleanups.retain(|step| !lost.iter().any(|reference| step.to_string().contains(reference)));
    probe.steps = kept;
}

pub(super) struct Recheck<'r> {
    pub suite: &'r Suite,
    pub catalog: &'r Catalog,
    /// The seed is the user's, and not among `files`.
    pub has_own_seed: bool,
    /// The drafts, just as they would be written.
    pub files: Vec<(String, String)>,
}

impl<'r> Recheck<'r> {
    /// Prunes `probes`, and gives each endpoint that loses a success a reason. `bench` is where they were tried.
    pub async fn run(
        self,
        mut bench: Bench<'r>,
        target: &mut Target<'_>,
        probes: &mut [ProbeDraft],
        reasons: &mut BTreeMap<usize, String>,
        report: &mut dyn FnMut(Stage),
    ) -> Result<(), GenerateError> {
        let (is_fresh, mut probes) = (target.has_fresh(), Vec::from_iter(probes));
        // In either order, each probe now meets the leavings of other probes than before.
        if is_fresh {
            probes.reverse();
            drop(bench);
            bench = Bench::new(self.suite, target).await?;
        }
        if self.has_own_seed && (is_fresh || !self.suite.seed.finally.is_empty()) {
            bench.sow(&self.suite.seed).await?;
        }
        bench.forget_trials();
        let drafted = bench.load(&self.files)?;
        if self.files.iter().any(|(path, _)| path == "seed.yaml") {
            bench.sow(&drafted.seed).await?;
        }
        for probe in probes {
            report(Stage::Probe(&probe.name));
            let id = format!("{PROBES_DIR}/{}: {}", probe.group, probe.name);
            if let Some(test) = drafted.tests.iter().find(|test| test.id == id) {
                prune(probe, &bench.runner.run(test, &mut proceed).await, self.catalog, reasons);
            }
        }
        if self.has_own_seed {
            bench.runner.finish().await;
        } else {
            let cleanup = Test { layer: Layer::Probe, steps: vec![], ..drafted.seed };
            bench.runner.run(&cleanup, &mut proceed).await;
        }
        Ok(())
    }
}
