//! A record of one run that can be checked later.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use yardstick_golden::{FORMAT, digest};
use yardstick_history::{GitError, ReplayedTarget, Repository, RunDetails, write_whole};
use yardstick_runtime::{KEY_VARIABLE, Report, Verdict};
use yardstick_suite::{Location, Suite, Test, read_text};

use crate::{Account, RATCHET_FILE, Ratchet, Violation, is_sealed, seal, suite_digest};

/// The state of the rewrite's working tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    /// The commit that was checked out; `None` in a repository with no commit.
    pub commit: Option<String>,
    /// The working tree differed from that commit.
    pub dirty: bool,
    /// Git's id for the working tree's content, without the evidence, the reports and the ratchet.
    pub tree: String,
}

impl Rewrite {
    /// The state of the repository around `folder`; `None` if there is none. `outputs` are the files that the
    /// run itself writes.
    pub fn at(folder: &Path, suite: &Suite, outputs: &[PathBuf]) -> Result<Option<Rewrite>, GitError> {
        let Some(repository) = Repository::find(folder)? else { return Ok(None) };
        if let Some(path) = repository.relative(folder).filter(|path| !path.is_empty())
            && repository.run(&["check-ignore", "--", &path]).is_ok()
        {
            return Err(GitError::ignored(&path));
        }
        let left_out: Vec<_> = outputs
            .iter()
            .chain([&suite.root.join(RATCHET_FILE)])
            .filter_map(|path| repository.relative(path))
            .collect();
        let (commit, tree) = (repository.head()?, repository.content(&left_out)?);
        let committed =
            commit.as_deref().map(|commit| repository.tree(Some(commit), &left_out)).transpose()?;
        Ok(Some(Rewrite { dirty: committed.as_ref() != Some(&tree), commit, tree }))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct TestRecord {
    id: String,
    verdict: String,
    /// How many frozen leaves and browser checks the verdict rests on.
    checks: usize,
    accepted: usize,
    flaky: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ReportRecord {
    /// From the evidence's own folder where it lies below that, else as it was given.
    path: PathBuf,
    sha256: String,
}

/// What one replay showed, of which suite and which rewrite.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunEvidence {
    format: u64,
    suite_digest: String,
    rewrite: Option<Rewrite>,
    exit_code: u8,
    /// The run was of a selection, and so left out the schema and the guards of the whole suite.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    selected: bool,
    /// What was replayed. The first release did not note it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<ReplayedTarget>,
    /// How many steps matched, and how many there were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    steps: Option<(usize, usize)>,
    tests: Vec<TestRecord>,
    reports: Vec<ReportRecord>,
    #[serde(rename = "seal")]
    signature: String,
}

fn checks(suite: &Suite, test: &Test) -> usize {
    let in_browser = test.steps.iter().filter(|step| !step.is_frozen() && step.is_check()).count();
    in_browser + suite.golden(test).map_or(0, |golden| Account::of(&golden).total())
}

fn report_digest(path: &Path) -> Option<String> {
    read_text(path).ok().map(digest)
}

impl RunEvidence {
    /// The evidence of `report`. `suite_digest` and `rewrite` are as they were before the run.
    pub fn new(
        suite: &Suite,
        suite_digest: String,
        rewrite: Option<Rewrite>,
        report: &Report,
        exit_code: u8,
    ) -> RunEvidence {
        let by_id: HashMap<_, _> = suite.all_tests().map(|test| (&test.id, test)).collect();
        let record = |result: &yardstick_runtime::TestResult| TestRecord {
            id: result.id.clone(),
            verdict: result.verdict.name().to_owned(),
            checks: by_id.get(&result.id).map_or(1, |test| checks(suite, test)),
            accepted: result.accepted,
            flaky: result.flaky,
        };
        RunEvidence {
            format: FORMAT,
            suite_digest,
            rewrite,
            exit_code,
            selected: false,
            target: None,
            steps: None,
            tests: report.tests.iter().map(record).collect(),
            reports: vec![],
            signature: String::new(),
        }
    }

    /// Notes whether the run was asked for a selection of tests.
    pub fn selected(self, selected: bool) -> RunEvidence {
        RunEvidence { selected, ..self }
    }

    /// Notes the run's target and its steps.
    pub fn with_details(self, details: &RunDetails) -> RunEvidence {
        let [matching, steps, _] = details.steps();
        RunEvidence { target: details.target.clone(), steps: Some((matching, steps)), ..self }
    }

    /// How many steps matched on the rewrite, and how many there were. Evidence that does not say so goes by
    /// the `lengths` of its tests.
    pub(crate) fn progress(&self, lengths: &HashMap<&str, usize>) -> Option<(usize, usize)> {
        if self.selected || self.target.as_ref().is_some_and(|target| target.is_recorded_from) {
            return None;
        }
        let length = |test: &TestRecord| lengths.get(test.id.as_str()).copied().unwrap_or(1);
        let passed = self.tests.iter().filter(|test| test.verdict == Verdict::Pass.name());
        Some(self.steps.unwrap_or_else(|| (passed.map(length).sum(), self.tests.iter().map(length).sum())))
    }

    /// All that its signature is of.
    fn content(&self) -> String {
        serde_json::to_string(&RunEvidence { signature: String::new(), ..self.clone() }).unwrap_or_default()
    }

    /// Writes it to `path`, with the digest of each of `reports`.
    pub fn write(mut self, path: &Path, reports: &[PathBuf]) -> std::io::Result<()> {
        let folder = std::path::absolute(path)?.with_file_name("");
        for report in reports {
            let whole = std::path::absolute(report)?;
            let path = whole.strip_prefix(&folder).map_or_else(|_| whole.clone(), Path::to_owned);
            self.reports.extend(report_digest(report).map(|sha256| ReportRecord { path, sha256 }));
        }
        self.signature = seal(&self.content());
        write_whole(path, &(serde_json::to_string_pretty(&self)? + "\n"))
    }

    /// Checks the evidence at `path` against the suite and the rewrite in `folder` as they are now. With a
    /// `ratchet`, only its tests must have passed. Gives what the evidence shows, or why it is refused.
    pub fn verify(
        path: &Path,
        suite: &Suite,
        folder: &Path,
        ratchet: Option<&Ratchet>,
    ) -> Result<String, Vec<Violation>> {
        let refusal = |message: String| Violation {
            guard: "evidence",
            at: Location::file(&path.display().to_string()),
            message,
            cure: "replay the whole suite again with `--evidence`".to_owned(),
        };
        let text =
            read_text(path).map_err(|error| vec![refusal(format!("the evidence is missing: {error}"))])?;
        let evidence = serde_json::from_str::<RunEvidence>(&text).ok().filter(|evidence| {
            evidence.format == FORMAT && is_sealed(&evidence.content(), &evidence.signature)
        });
        let evidence = evidence.ok_or_else(|| {
            vec![refusal(format!("the evidence was altered, or sealed with another {KEY_VARIABLE}"))]
        })?;
        let problems = evidence.problems(path, suite, folder, ratchet);
        if !problems.is_empty() {
            return Err(problems.into_iter().map(refusal).collect());
        }
        let passed: Vec<_> =
            evidence.tests.iter().filter(|test| test.verdict == Verdict::Pass.name()).collect();
        let rewrite = match &evidence.rewrite {
            Some(Rewrite { commit: Some(commit), dirty: false, .. }) => {
                format!("on commit {commit:.12}, whose content this tree has")
            }
            Some(_) => "on the content of this tree, before it was committed".to_owned(),
            None => "outside any git repository, so nothing ties it to a version of the rewrite".to_owned(),
        };
        let target = evidence.target.iter().map(|target| format!("\n  replayed on {}", target.describe()));
        let target: String = target.collect();
        Ok(format!(
            "{} of {} tests passed, with {} checks, {rewrite}{target}",
            passed.len(),
            evidence.tests.len(),
            passed.iter().map(|test| test.checks).sum::<usize>()
        ))
    }

    fn problems(&self, path: &Path, suite: &Suite, folder: &Path, ratchet: Option<&Ratchet>) -> Vec<String> {
        let verdicts: HashMap<_, _> = self.tests.iter().map(|test| (test.id.as_str(), test)).collect();
        let passed = |id: &str| verdicts.get(id).is_some_and(|test| test.verdict == Verdict::Pass.name());
        let ids: Vec<_> =
            suite.all_tests().filter(|test| !test.steps.is_empty()).map(|test| test.id.as_str()).collect();
        let required: Vec<_> =
            ratchet.map_or(ids.clone(), |ratchet| ratchet.tests.iter().map(String::as_str).collect());
        let reports: Vec<_> =
            self.reports.iter().map(|report| path.with_file_name("").join(&report.path)).collect();
        let now = match Rewrite::at(folder, suite, &[&reports[..], &[path.to_owned()]].concat()) {
            Ok(now) => now,
            Err(error) => return vec![format!("the rewrite's state cannot be read: {error}")],
        };
        let tree = |rewrite: &Option<Rewrite>| rewrite.as_ref().map(|rewrite| rewrite.tree.clone());
        let altered = self
            .reports
            .iter()
            .zip(&reports)
            .filter(|(record, path)| report_digest(path).as_ref() != Some(&record.sha256));
        let problems = [
            (!self.tests.iter().any(|test| passed(&test.id) && test.checks > 0))
                .then(|| "the evidence is from an empty run: no test passed".to_owned()),
            ids.iter()
                .find(|id| !verdicts.contains_key(*id))
                .map(|id| format!("`{id}` did not run"))
                .or_else(|| {
                    self.selected.then(|| "a selection skips the guards of the whole suite".to_owned())
                })
                .map(|why| format!("the evidence is partial: {why}")),
            required
                .iter()
                .find(|id| verdicts.contains_key(*id) && !passed(id))
                .map(|id| format!("the run failed: `{id}` did not pass")),
            (self.exit_code != 0)
                .then(|| format!("the run failed: it ended with exit code {}", self.exit_code)),
            (self.suite_digest != suite_digest(suite))
                .then(|| "the evidence is stale: the suite has changed since".to_owned()),
            (tree(&self.rewrite) != tree(&now))
                .then(|| "the evidence is stale: the rewrite has changed since".to_owned()),
        ];
        problems
            .into_iter()
            .flatten()
            .chain(
                altered.map(|(_, path)| format!("the report {} is missing, or was altered", path.display())),
            )
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{ONE, golden, report, suite};

    /// Writes the evidence of a run with these verdicts, lets `meddle` at its file, and gives the refusals.
    fn refusals(verdicts: &[Verdict], ratchet: Option<&Ratchet>, meddle: impl Fn(&Path)) -> String {
        let (_folder, suite) = suite();
        write_whole(
            &suite.root.join(yardstick_suite::golden_file(ONE)),
            &golden(&suite, 0, 1.into()).render(),
        )
        .unwrap();
        let (path, rewrite) = (suite.root.join("evidence.json"), suite.root.join("no rewrite"));
        RunEvidence::new(&suite, suite_digest(&suite), None, &report(&suite, verdicts), 0)
            .write(&path, &[])
            .unwrap();
        meddle(&path);
        let found = RunEvidence::verify(&path, &suite, &rewrite, ratchet).err().unwrap_or_default();
        found.into_iter().map(|violation| violation.message).collect()
    }

    #[test]
    fn every_test_must_have_run_and_passed() {
        assert_eq!(refusals(&[Verdict::Pass; 2], None, |_| ()), "");
        assert!(refusals(&[Verdict::Pass], None, |_| ()).contains("two` did not run"));
        assert!(refusals(&[Verdict::Pass, Verdict::Differs], None, |_| ()).contains("two` did not pass"));
    }

    #[test]
    fn under_a_ratchet_only_its_tests_must_have_passed() {
        let ratchet = Ratchet { tests: [ONE.to_owned()].into() };
        assert_eq!(refusals(&[Verdict::Pass, Verdict::Differs], Some(&ratchet), |_| ()), "");
    }

    #[test]
    fn an_edited_verdict_breaks_the_signature() {
        let edit =
            |path: &Path| write_whole(path, &read_text(path).unwrap().replace("differs", "pass")).unwrap();
        assert!(refusals(&[Verdict::Pass, Verdict::Differs], None, edit).contains("was altered"));
    }

    #[test]
    fn a_change_to_the_suite_makes_it_stale() {
        let change = |path: &Path| write_whole(&path.with_file_name("seed.yaml"), "seed: []").unwrap();
        assert!(refusals(&[Verdict::Pass; 2], None, change).contains("the suite has changed"));
    }
}
