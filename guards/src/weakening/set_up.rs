//! Changes that check no less, and can still make a test pass: they do for the rewrite what it fails to do itself.

use yardstick_suite::{Step, Suite, Test};

use super::Comparison;

/// What a step does and as whom, with the content of the files that it sends.
fn effect(suite: &Suite, step: &Step) -> (String, Vec<Vec<u8>>) {
    // A checkout may change a text file's line endings.
    let content =
        |file| std::fs::read(suite.root.join(file)).unwrap_or_default().into_iter().filter(|it| *it != b'\r');
    let files = step.files().into_iter().map(|file| content(file).collect()).collect();
    (step.definition.to_string(), files)
}

impl Comparison<'_> {
    /// Compares what two versions of a test do beside their checks. `pairs` has the steps that both have.
    pub(super) fn set_up(&mut self, old: &Test, new: &Test, pairs: &[(usize, usize)]) {
        let (was, is) = (|step| effect(self.old.suite, step), |step| effect(self.new.suite, step));
        if !old.finally.iter().map(was).eq(new.finally.iter().map(is)) {
            let at = new.finally.first().map_or(&new.at, |step| &step.at);
            self.found.push((
                at.clone(),
                format!("a changed clean-up in `{}`, which later tests start from", new.id),
            ));
        }
        for (old_step, step) in pairs.iter().map(|(was, is)| (&old.steps[*was], &new.steps[*is])) {
            if was(old_step).1 != is(step).1 {
                self.found.push((
                    step.at.clone(),
                    format!("a changed file that `{}` of `{}` sends", step.label, new.id),
                ));
            }
        }
        // Steps that took the place of others are named already.
        let vocabulary = self.new.suite.vocabulary();
        let mut next = (0, 0);
        for &(old_index, index) in pairs {
            let inserted = if old_index == next.0 { &new.steps[next.1..index] } else { &[] };
            self.found.extend(inserted.iter().filter(|step| !step.is_read_in(&vocabulary)).map(|step| {
                (step.at.clone(), format!("a new write before steps that `{}` had: {}", new.id, step.label))
            }));
            next = (old_index + 1, index + 1);
        }
    }

    /// A new test that only reads has nothing to clean up, so what its clean-up writes is for another's sake.
    pub(super) fn new_test(&mut self, test: &Test) {
        let vocabulary = self.new.suite.vocabulary();
        let write = test.finally.iter().find(|step| !step.is_read_in(&vocabulary));
        if let Some(step) = write.filter(|_| test.steps.iter().all(|step| step.is_read_in(&vocabulary))) {
            self.found.push((
                step.at.clone(),
                format!("a clean-up that writes, in `{}`, which only reads", test.id),
            ));
        }
    }
}
