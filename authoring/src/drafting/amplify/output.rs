//! The drafts as files under `probes/amplified/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use yardstick_inventory::{AMPLIFIED_FOLDER, Challenge};
use yardstick_suite::spec::{FileSpec, FragmentSpec, StepSpec, TestSpec};
use yardstick_suite::{Suite, SuiteError, SuiteFiles};

use super::catalog::Catalog;
use super::draft::{Draft, Finding};
use super::options::AmplifyError;
use crate::drafting::emit::{Outcome, WriteError, Written, first_free, is_unedited, replace, write_draft};
use crate::drafting::trying::call::Call;

/// The file that lists what the legacy app does and a rewrite perhaps should not.
pub const FINDINGS_FILE: &str = "probes/amplified/findings.txt";
/// A set-up of fewer steps is spelled out in each test.
const MIN_SHARED: usize = 2;

/// What a run has written and found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Amplified {
    /// The files of tests.
    pub written: Vec<Written>,
    /// The files of an earlier run that nobody had edited, and that are gone now.
    pub removed: Vec<String>,
    /// How many operations were challenged.
    pub operations: usize,
    /// The operations that were not, each with the reason.
    pub left_out: Vec<(String, &'static str)>,
    /// The writes for which no attempt could be kept.
    pub unchallenged: Vec<String>,
    /// How many tests there are.
    pub tests: usize,
    /// How many attempts of each kind those make.
    pub attempts: BTreeMap<Challenge, usize>,
    /// How many attempts were dropped since their replies differ from run to run.
    pub unsteady: usize,
    /// The suite's own tests that could not be recorded beside the new ones.
    pub disturbed: Vec<String>,
    /// Why the tests were not recorded on trial, if they were not.
    pub unrehearsed: Option<String>,
    /// How many pieces of work were not begun before the time limit.
    pub unfinished: usize,
    /// How many tests of an earlier run are gone from the files that a partial run has replaced.
    pub dropped: usize,
    /// The tables from which a removal takes rows, and that are not read back.
    pub unread_tables: BTreeSet<String>,
    /// What the legacy app does and a rewrite perhaps should not, the worst first.
    pub findings: Vec<Finding>,
}

fn path_of(group: &str) -> String {
    format!("{AMPLIFIED_FOLDER}{group}.yaml")
}

pub(super) fn id_of(draft: &Draft) -> String {
    format!("{AMPLIFIED_FOLDER}{}: {}", draft.group, draft.name)
}

/// Gives each of `drafts` a name that no other in its file has.
pub(super) fn name_apart(drafts: &mut [Draft]) {
    let mut taken = BTreeSet::new();
    for draft in drafts {
        let name = draft.name.replace("${", "{");
        draft.name =
            first_free(&name, ", no. ", |name| taken.insert((draft.group.clone(), name.to_lowercase())));
    }
}

fn specs<'c>(calls: impl IntoIterator<Item = &'c Call>) -> Result<Vec<StepSpec>, SuiteError> {
    calls.into_iter().map(Call::spec).collect()
}

/// The file for `drafts`, which are of one group. A set-up that several have is a fragment.
fn file(catalog: &Catalog, drafts: &[&Draft]) -> Result<FileSpec, SuiteError> {
    let (mut file, mut shared) = (FileSpec::default(), Vec::<(&Vec<Call>, String)>::new());
    for draft in drafts {
        let mut steps = Vec::new();
        for part in &draft.setup {
            let users = drafts.iter().filter(|other| other.setup.contains(part)).count();
            // A fragment knows the symbols of the test that uses it, but binds only its outputs.
            if part.len() < MIN_SHARED || users < 2 {
                steps.extend(specs(part)?);
                continue;
            }
            if shared.iter().all(|(known, _)| *known != part) {
                let name = format!("amplified {} {}", draft.group, shared.len() + 1);
                let mut fragment = FragmentSpec::new(name.clone(), specs(part)?);
                fragment.outputs = part.iter().flat_map(Call::binds).cloned().collect();
                file.fragments.push(fragment);
                shared.push((part, name));
            }
            let name = shared.iter().find(|(known, _)| *known == part).map(|(_, name)| name.as_str());
            steps.push(Call::default().having("use", name).spec()?);
        }
        steps.extend(specs(draft.checks.iter().flat_map(|check| &check.calls))?);
        let mut test = TestSpec::new(draft.name.clone(), steps);
        test.covers.clone_from(&draft.covers);
        test.finally = specs(&draft.finally(|call, symbol| catalog.is_global(call, symbol)))?;
        file.probes.push(test);
    }
    Ok(file)
}

fn files(catalog: &Catalog, drafts: &[Draft]) -> Result<BTreeMap<String, FileSpec>, AmplifyError> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    drafts.iter().for_each(|draft| groups.entry(path_of(&draft.group)).or_default().push(draft));
    let files: Result<_, SuiteError> =
        groups.into_iter().map(|(path, drafts)| Ok((path, file(catalog, &drafts)?))).collect();
    files.map_err(|error| AmplifyError::Invalid(error.to_string()))
}

fn earlier_files(suite: &Suite) -> Vec<String> {
    let paths = Suite::files(&suite.root, "probes", &["yaml", "yml"]).unwrap_or_default();
    paths.into_iter().filter(|path| path.starts_with(AMPLIFIED_FOLDER)).collect()
}

/// `suite` with `drafts` in place of what an earlier run wrote.
pub(super) fn suite_with(suite: &Suite, catalog: &Catalog, drafts: &[Draft]) -> Result<Suite, AmplifyError> {
    let mut all = SuiteFiles::on_disk(&suite.root);
    for path in earlier_files(suite) {
        all.remove(&path);
    }
    for (path, file) in files(catalog, drafts)? {
        all.put(&path, &file);
    }
    all.load().map_err(|error| AmplifyError::Invalid(format!("the new tests are not valid: {error}")))
}

fn listing(findings: &[Finding]) -> String {
    let mut text = "What the legacy app does, and a rewrite perhaps should not. `yardstick amplify` writes this file.\n\n".to_owned();
    for Finding { concern, operation, manner } in findings {
        let _ = writeln!(text, "{:<10} {operation} {manner}", concern.to_string());
    }
    text
}

impl Amplified {
    /// Writes `drafts`. After a run that `is_whole`, the unedited files that it no longer writes go.
    pub(super) fn write(
        &mut self,
        suite: &Suite,
        catalog: &Catalog,
        drafts: &[Draft],
        is_whole: bool,
    ) -> Result<(), AmplifyError> {
        let (root, files) = (&suite.root, files(catalog, drafts)?);
        for (path, file) in &files {
            let written = write_draft(root, path, &file.to_yaml())?;
            if !is_whole && written.outcome == Outcome::Replaced {
                let earlier = suite.tests.iter().filter(|test| *test.at.file == **path).count();
                self.dropped += earlier.saturating_sub(file.probes.len());
            }
            self.written.push(written);
        }
        for path in earlier_files(suite).into_iter().filter(|path| is_whole && !files.contains_key(path)) {
            if fs::read_to_string(root.join(&path)).is_ok_and(|text| is_unedited(&text)) {
                fs::remove_file(root.join(&path))
                    .map_err(|source| WriteError { path: root.join(&path), source })?;
                self.removed.push(path);
            }
        }
        if !self.findings.is_empty() || (is_whole && root.join(FINDINGS_FILE).exists()) {
            replace(&root.join(FINDINGS_FILE), listing(&self.findings).as_bytes())?;
        }
        self.tests = drafts.len();
        let names = drafts.iter().flat_map(Draft::steps).filter_map(|call| call.0.get("name")?.as_str());
        names
            .filter_map(Challenge::of_step)
            .for_each(|challenge| *self.attempts.entry(challenge).or_default() += 1);
        Ok(())
    }
}
