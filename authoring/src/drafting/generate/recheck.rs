//! Running the finished drafts once more, and taking out what does not answer as it did before.

use std::collections::BTreeMap;

use yardstick_runtime::{Session, Target, TestRun, proceed};
use yardstick_suite::spec::{FileSpec, TestSpec};
use yardstick_suite::{Layer, Suite, SuiteFiles, Test, TestBuilder};

use super::catalog::Catalog;
use super::error::GenerateError;
use super::files::{SEED_FILE, path_of};
use super::masking::difference;
use super::probe_draft::{ProbeDraft, Role, TriedStep, is_success};
use super::requests::refers_to;
use super::stage::Stage;
use crate::drafting::session;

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
        is_cut |= !is_harmless || !tried.step.binds.is_empty();
        if was_kept && let (Role::ReadBack { .. }, Some(write)) = (tried.role, kept.last_mut()) {
            write.is_shown = false;
        }
        was_kept = false;
        if is_success(&tried.seen) {
            reasons.entry(tried.endpoint).or_insert(reason);
        }
    }
    let is_bound =
        |symbol: &String| kept.iter().flat_map(|tried| &tried.step.binds).any(|(bound, _)| bound == symbol);
    let lost: Vec<_> = probe.symbols.keys().filter(|symbol| !is_bound(symbol)).collect();
    probe.cleanups.retain(|step| !lost.iter().any(|symbol| refers_to(step, symbol)));
    probe.steps = kept;
}

/// Runs a seed, every step of which must work.
pub(super) async fn run_seed(session: &mut Session<'_>, seed: &Test) -> Result<(), GenerateError> {
    let Err(error) = session.seed(seed).await else { return Ok(()) };
    session.finish().await;
    Err(GenerateError::Target(format!("{error}\n  help: give a fresh instance")))
}

/// The second run of the drafts.
pub(super) struct Recheck<'r> {
    pub suite: &'r Suite,
    pub catalog: &'r Catalog,
    /// The seed is the user's, and not among `files`.
    pub has_own_seed: bool,
    /// The drafts, just as they would be written, by their paths.
    pub files: BTreeMap<String, FileSpec>,
}

impl<'r> Recheck<'r> {
    /// Prunes `probes`, and gives each endpoint that loses a success a reason. `session` is where they were tried.
    pub async fn run(
        self,
        mut session: Session<'r>,
        target: &mut Target<'_>,
        probes: &mut [ProbeDraft],
        reasons: &mut BTreeMap<usize, String>,
        report: &mut dyn FnMut(Stage),
    ) -> Result<(), GenerateError> {
        let (is_fresh, mut probes) = (target.has_fresh(), Vec::from_iter(probes));
        // Each probe must meet other leftovers than before. On the same instance it does so in any order.
        if is_fresh {
            probes.reverse();
            drop(session);
            session = session::open(self.suite, target).await?;
        }
        if self.has_own_seed && (is_fresh || !self.suite.seed.finally.is_empty()) {
            run_seed(&mut session, &self.suite.seed).await?;
        }
        let builder = self.builder()?;
        let build = |session: &Session, path: &str, spec: &TestSpec| {
            builder.test(path, spec, &session.bound()).map_err(GenerateError::invalid)
        };
        let mut seed_cleanup = None;
        if let Some(file) = self.files.get(SEED_FILE) {
            let mut spec = TestSpec::new("seed", file.seed.clone());
            spec.finally.clone_from(&file.finally);
            let seed = Test { layer: Layer::Seed, ..build(&session, SEED_FILE, &spec)? };
            run_seed(&mut session, &seed).await?;
            seed_cleanup = Some(Test { layer: Layer::Probe, steps: vec![], ..seed });
        }
        for probe in probes {
            report(Stage::Probe(&probe.name));
            let path = path_of(probe);
            if let Some(spec) = self.files[&path].probes.iter().find(|spec| spec.name == probe.name) {
                let test = build(&session, &path, spec)?;
                prune(probe, &session.runner_mut().run(&test, &mut proceed).await, self.catalog, reasons);
            }
        }
        match seed_cleanup {
            Some(cleanup) => drop(session.runner_mut().run(&cleanup, &mut proceed).await),
            None => drop(session.finish().await),
        }
        Ok(())
    }

    /// A builder that knows the drafted fragments.
    fn builder(&self) -> Result<TestBuilder<'r>, GenerateError> {
        let mut files = SuiteFiles::in_memory(&self.suite.root, "");
        for (path, file) in self.files.iter().filter(|(_, file)| !file.fragments.is_empty()) {
            files.put(path, file);
        }
        TestBuilder::with_files(self.suite, &files).map_err(GenerateError::invalid)
    }
}
