//! Reading a suite's files as scripts of plain steps.

use yardstick_inventory::AMPLIFIED_FOLDER;
use yardstick_suite::spec::{ActorSpec, StepSpec, TestSpec};
use yardstick_suite::{Suite, SuiteError, SuiteFiles, TestBuilder};

use super::survey::Script;
use crate::drafting::generate::is_generated;
use crate::drafting::trying::call::Call;

/// What a suite's files say, with their fragments spelled out.
pub(super) struct Sources {
    pub seed: Vec<Call>,
    pub snapshot: Vec<Call>,
    /// The tests that were not amplified, the generated ones last.
    pub scripts: Vec<Script>,
}

pub(super) fn read(suite: &Suite) -> Result<Sources, SuiteError> {
    let (files, builder) = (SuiteFiles::on_disk(&suite.root), TestBuilder::new(suite)?);
    let default = suite.config.default_actor.name.as_str();
    let script = |test: String, spec: &TestSpec| {
        let spec = builder.expanded(spec)?;
        let actor = spec.actor.clone().unwrap_or_else(|| ActorSpec::named(default));
        let calls = |steps: &[StepSpec]| steps.iter().map(|step| Call::of(step, &actor)).collect::<Vec<_>>();
        let cues = calls(&spec.steps).into_iter().map(Into::into).collect();
        Ok::<_, SuiteError>(Script { test, covers: spec.covers.clone(), cues, finally: calls(&spec.finally) })
    };
    let calls = |steps| {
        Ok(script(String::new(), &TestSpec::new("", steps))?.cues.into_iter().map(|cue| cue.call).collect())
    };
    let seed = ["seed.yaml", "seed.yml"].into_iter().find(|path| suite.root.join(path).exists());
    let seed = seed.map(|path| files.get(path)).transpose()?.unwrap_or_default();
    let mut scripts = Vec::new();
    for folder in ["probes", "flows"] {
        for path in Suite::files(&suite.root, folder, &["yaml", "yml"])?
            .iter()
            .filter(|it| !it.starts_with(AMPLIFIED_FOLDER))
        {
            let (file, stem) =
                (files.get(path)?, path.rsplit_once('.').map_or(path.as_str(), |(stem, _)| stem));
            for spec in file.probes.iter().chain(&file.flows) {
                scripts.push(script(format!("{stem}: {}", spec.name), spec)?);
            }
        }
    }
    scripts.sort_by_key(|script| is_generated(&script.test));
    Ok(Sources { seed: calls(seed.seed)?, snapshot: calls(seed.snapshot)?, scripts })
}
