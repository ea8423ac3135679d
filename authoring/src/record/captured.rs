//! The statuses that drafted steps got in the traffic that they came from. A suite holds no expected values, so these
//! lie in its output folder, for `record` to compare with.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;
use yardstick_suite::spec::StepSpec;
use yardstick_suite::{OUTPUT_DIR, Step, Test};

use super::passes::Passes;

/// A step's verb, what follows the verb, and its status if the traffic had a response.
type Seen = (String, Value, Option<u16>);

/// The statuses of one drafted file, by the name of each test.
#[derive(Clone, Debug, Default)]
pub(crate) struct CapturedStatuses(BTreeMap<String, Vec<Seen>>);

fn file(root: &Path, path: &str) -> PathBuf {
    root.join(OUTPUT_DIR).join("captured").join(format!("{path}.json"))
}

impl CapturedStatuses {
    /// Notes the status of each of the `steps` of a test.
    pub fn add(&mut self, test: &str, steps: &[StepSpec], statuses: impl Iterator<Item = Option<u16>>) {
        let seen = steps.iter().zip(statuses).filter_map(|(step, status)| {
            let (verb, subject) = step.to_value().as_object()?.clone().into_iter().next()?;
            Some((verb, subject, status))
        });
        self.0.insert(test.split_whitespace().collect::<Vec<_>>().join(" "), seen.collect());
    }

    /// Keeps them for the file at `path` of the suite in `root`.
    pub fn save(&self, root: &Path, path: &str) -> io::Result<()> {
        let file = file(root, path);
        if self.0.values().flatten().all(|(.., status)| status.is_none()) && !file.exists() {
            return Ok(());
        }
        file.parent().map(std::fs::create_dir_all).transpose()?;
        std::fs::write(root.join(OUTPUT_DIR).join(".gitignore"), "*\n")?;
        std::fs::write(file, serde_json::to_vec(&self.0)?)
    }
}

/// What is kept for `test`. There is nothing for one that a person wrote, or in a fresh checkout.
fn load(root: &Path, test: &Test) -> Option<Vec<Seen>> {
    let bytes = std::fs::read(file(root, &test.at.file)).ok()?;
    serde_json::from_slice::<BTreeMap<String, _>>(&bytes).ok()?.remove(test.id.split_once(": ")?.1)
}

/// The status of `step`, which is taken out of `seen`. Steps may have been added or removed since.
fn take_status(seen: &mut Vec<Seen>, step: &Step) -> Option<u16> {
    let place = seen.iter().position(|(verb, subject, _)| step.definition.get(verb) == Some(subject))?;
    seen.remove(place).2
}

/// A warning for each step whose status is of another class than it was.
pub(super) fn warnings(passes: &Passes) -> Vec<String> {
    let mut warnings = Vec::new();
    for test in &passes.tests {
        let Some((mut seen, run)) = load(&passes.suite.root, test).zip(passes.first().runs.get(&test.id))
        else {
            continue;
        };
        for (step, done) in test.steps.iter().zip(&run.steps) {
            let observation = done.observation.as_deref().unwrap_or(&Value::Null);
            let Some((then, now)) = take_status(&mut seen, step).zip(observation["status"].as_u64()) else {
                continue;
            };
            // A browser's cache turns a 200 into a 304.
            let then_class = if then == 304 { 2 } else { u64::from(then / 100) };
            if then >= 200 && then_class != now / 100 {
                warnings.push(format!(
                    "{}: `{}` got status {then} in the traffic that it was drafted from, and {now} now; it may need \
                     data, an id or a login that this instance lacks",
                    step.at, step.label
                ));
            }
        }
    }
    warnings
}
