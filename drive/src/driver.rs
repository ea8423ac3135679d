//! The loop: choose work, hand it over, judge the result, and keep it or set it aside.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use yardstick_gate::PendingEvidence;
use yardstick_guards::{Ratchet, suite_digest, weakenings};
use yardstick_history::{GitError, Repository, steady};
use yardstick_inventory::Inventory;
use yardstick_reports::{Exit, Outcome, compact};
use yardstick_runtime::Verdict;
use yardstick_suite::Suite;

use crate::agent::Agent;
use crate::journal::{Attempt, Failure, Journal};
use crate::worktree::Worktree;
use crate::{Work, work_card};

/// Where each commit of a drive keeps its evidence, from the suite's folder.
pub const EVIDENCE_FILE: &str = "guards/evidence.json";

/// What a drive works on, and its limits.
#[derive(Clone, Debug)]
pub struct DriveOptions {
    /// The suite's folder.
    pub suite: PathBuf,
    /// Where the agent runs; a folder of the rewrite's repository.
    pub folder: PathBuf,
    /// The shell command that starts the agent.
    pub agent: String,
    /// How many attempts one item gets.
    pub attempts: usize,
    /// How long one attempt may take.
    pub agent_limit: Duration,
    /// How long the whole drive may take.
    pub total_limit: Duration,
    /// Try the items that an earlier drive gave up on.
    pub retry_blocked: bool,
}

/// What a drive needs from the program around it.
pub trait Gate {
    /// Replays the whole suite as it is on disk, under its ratchet. The error says why that could not begin.
    fn replay(&mut self) -> impl Future<Output = Result<Outcome, String>>;
    /// Compares the rewrite with the legacy app on `tests` with fresh values, and describes what differs. The error
    /// says why that could not be done. By default nothing is compared.
    fn compare(&mut self, _tests: &[String]) -> impl Future<Output = Result<Option<String>, String>> {
        async { Ok(None) }
    }
    /// Tells the user what is happening.
    fn tell(&mut self, line: &str);
}

/// Why a drive could not begin, or go on.
#[derive(Debug, thiserror::Error)]
pub enum DriveError {
    /// The working tree or the suite is not fit for a drive.
    #[error("{0}")]
    Usage(String),
    /// A git command failed.
    #[error(
        "{0}\n  help: a drive needs a git repository with a commit, on a branch, and a name and e-mail address for commits"
    )]
    Git(#[from] GitError),
    /// The first replay gave no verdict to start from.
    #[error("the rewrite cannot be judged as it is: {0}")]
    NoVerdict(String),
    /// A card, a log or the journal could not be written.
    #[error("cannot keep the drive's files: {0}")]
    Io(#[from] std::io::Error),
}

struct Driver<'d, G> {
    options: &'d DriveOptions,
    gate: &'d mut G,
    tree: Worktree,
    journal: Journal,
    journal_file: PathBuf,
    deadline: Instant,
}

pub(crate) fn load(root: &Path) -> Result<(Suite, Inventory), String> {
    let suite = Suite::load(root).map_err(|invalid| invalid.to_string())?;
    let inventory = Inventory::load(&suite).map_err(|invalid| invalid.to_string())?;
    Ok((suite, inventory))
}

/// Keeps other drives out of `tree` for as long as the file is open.
pub(crate) fn lock(tree: &Worktree) -> Result<std::fs::File, DriveError> {
    let path = tree.private_file("drive.lock")?;
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let lock = std::fs::File::create(path)?;
    lock.try_lock().map_err(|_| DriveError::Usage("another drive is running in this working tree".into()))?;
    Ok(lock)
}

/// Works through the failing tests until all pass, all are blocked, or the time is up.
pub async fn drive(options: &DriveOptions, gate: &mut impl Gate) -> Result<Journal, DriveError> {
    let tree = Worktree(Repository::around(&options.folder)?);
    tree.0.run(&["var", "GIT_AUTHOR_IDENT"])?;
    let journal_file = tree.private_file("drive.json")?;
    let _lock = lock(&tree)?;
    let (journal, deadline) = (Journal::load(&journal_file), Instant::now() + options.total_limit);
    let mut driver = Driver { options, gate, tree, journal, journal_file, deadline };
    driver.resume()?;
    driver.run().await?;
    if driver.journal.is_green() {
        driver.journal.items.iter_mut().for_each(|item| item.blocked = None);
        let _ = std::fs::remove_file(&driver.journal_file);
    }
    Ok(driver.journal)
}

impl<G: Gate> Driver<'_, G> {
    fn save(&self) -> std::io::Result<()> {
        self.journal.save(&self.journal_file)
    }

    /// Sets aside the attempt that a kill cut short, and refuses any other changes in the tree.
    fn resume(&mut self) -> Result<(), DriveError> {
        if let Some(attempt) = self.journal.attempt.take() {
            // Commits that came since may be the user's, and are not ours to undo.
            let now = self.tree.begin(&attempt.key)?;
            if (&now.base, &now.branch) == (&attempt.base, &attempt.branch) {
                let branch =
                    self.tree.set_aside(&attempt, &format!("Interrupted attempt at {}", attempt.key))?;
                let kept =
                    branch.map(|branch| format!("; its changes are on `{branch}`")).unwrap_or_default();
                self.gate.tell(&format!("resuming: an attempt at {} was interrupted{kept}", attempt.key));
            } else {
                let (suite, _) = load(&self.options.suite).map_err(DriveError::Usage)?;
                if let Some(found) =
                    weakenings(&suite, &attempt.base).ok().and_then(|found| found.into_iter().next())
                {
                    let help = format!(
                        "review the commits since {:.10}; if they are meant, delete {}",
                        attempt.base,
                        self.journal_file.display()
                    );
                    return Err(DriveError::Usage(format!(
                        "the suite was weakened since an attempt was interrupted: {}\n  help: {help}",
                        found.message
                    )));
                }
            }
        }
        let changes = self.tree.changes()?;
        if !changes.is_empty() {
            let listed = changes.lines().take(10).collect::<Vec<_>>().join("\n");
            return Err(DriveError::Usage(format!(
                "the working tree has changes, which a failed attempt would take away\n{listed}\n  help: commit or stash them"
            )));
        } else if self.tree.0.relative(&self.options.suite).is_none() {
            return Err(DriveError::Usage(
                "the suite must be committed in the rewrite's repository, so that a weakening shows".into(),
            ));
        }
        if self.options.retry_blocked {
            self.journal.items.iter_mut().for_each(|item| (item.blocked, item.failures) = (None, vec![]));
        }
        self.journal.stopped = None;
        Ok(self.save()?)
    }

    fn count(&mut self, outcome: &Outcome) {
        let passing = outcome.report.count(Verdict::Pass);
        let at_first = self.journal.passing.0.unwrap_or(passing);
        self.journal.passing = (Some(at_first), passing);
        self.journal.tests = outcome.report.tests.len();
    }

    async fn run(&mut self) -> Result<(), DriveError> {
        let mut outcome = self.gate.replay().await.map_err(DriveError::NoVerdict)?;
        if outcome.exit() != Exit::Success {
            return Err(DriveError::NoVerdict(format!(
                "mend this first\n{}",
                compact::outcome(&outcome, 3000)
            )));
        } else if !self.tree.changes()?.is_empty() {
            return Err(DriveError::Usage(format!(
                "running the rewrite changes its working tree\n{}\n  help: have git ignore those files",
                self.tree.changes()?
            )));
        }
        let has_new_tests = outcome.ratchet.as_ref().is_some_and(|standing| !standing.newly_green.is_empty());
        if has_new_tests || outcome.last.details().steps_gained > 0 {
            self.keep(&outcome, "Ratchet the tests that pass already")?;
        }
        loop {
            self.count(&outcome);
            let (suite, inventory) = load(&self.options.suite).map_err(DriveError::Usage)?;
            let work = Work::all(&suite, &inventory, &outcome.last)
                .into_iter()
                .find(|work| !self.journal.is_blocked(&work.key));
            if work.is_some() && Instant::now() >= self.deadline {
                self.journal.stopped =
                    Some(format!("its time limit of {:?} was reached", self.options.total_limit));
            }
            match work {
                Some(work) if self.journal.stopped.is_none() => {
                    outcome = self.attempt(&suite, &work, &outcome).await?.unwrap_or(outcome)
                }
                _ => return Ok(self.save()?),
            }
        }
    }

    /// One attempt at `work`. Gives the new outcome if it was kept.
    async fn attempt(
        &mut self,
        suite: &Suite,
        work: &Work,
        before: &Outcome,
    ) -> Result<Option<Outcome>, DriveError> {
        let attempt = self.tree.begin(&work.key)?;
        let item = self.journal.item(&work.key);
        item.title = work.title.clone();
        let earlier = item.failures.last().map(|failure| {
            format!(
                "\n## The last attempt\n\nIt was set aside.\n\n````text\n{}\n````\n",
                failure.diagnosis.trim_end()
            )
        });
        self.gate.tell(&format!("attempt {} at {}", item.failures.len() + 1, work.title));
        self.journal.attempt = Some(attempt.clone());
        self.save()?;

        let agent = Agent {
            command: &self.options.agent,
            folder: &self.options.folder,
            output: suite.output_dir("drive")?,
            secrets: yardstick_runtime::Secrets::of(suite, std::iter::empty()),
        };
        let card = work_card(suite, work, &before.last) + &earlier.unwrap_or_default();
        let limit = self.options.agent_limit.min(self.deadline.saturating_duration_since(Instant::now()));
        let out_of_reach = self.tree.out_of_reach()?;
        let (log, timed_out) = agent.work(&card, limit).await?;
        self.tree.gather(&attempt)?;
        let now = self.tree.out_of_reach()?;
        if let Some(path) =
            now.keys().chain(out_of_reach.keys()).find(|path| now.get(*path) != out_of_reach.get(*path))
        {
            return Err(DriveError::Usage(format!(
                "the agent changed {path}, which no commit of this repository holds, so that can be neither kept nor undone\n  help: make it part of this repository, or run the drive in the one that has it"
            )));
        }
        let judged = if timed_out {
            Err(refusal(format!("The agent ran for more than its limit of {limit:.0?}.")))
        } else {
            self.judge(work, &attempt, &suite_digest(suite), before).await?
        };
        let kept = match judged {
            Ok(outcome) => {
                let commit = self.keep(&outcome, &format!("Match the legacy app: {}", work.title))?;
                self.gate.tell(&format!("  kept as {commit}"));
                let item = self.journal.item(&work.key);
                item.commits.push(commit);
                item.failures.clear();
                Some(outcome)
            }
            Err(failure) => {
                self.fail(&attempt, failure, &log)?;
                None
            }
        };
        self.journal.attempt = None;
        self.save()?;
        Ok(kept)
    }

    /// The outcome of what the agent left, if that is progress on `work`; else why it is not.
    async fn judge(
        &mut self,
        work: &Work,
        attempt: &Attempt,
        digest: &str,
        before: &Outcome,
    ) -> Result<Result<Outcome, Failure>, DriveError> {
        let failure = |last, headline: &str| {
            let causes = compact::capped(&compact::causes(&work.part_of(last).groups(), last), "", 1500);
            Failure {
                signature: work.signature(last),
                diagnosis: format!("{headline}\n{causes}"),
                branch: None,
            }
        };
        if self.tree.changes()?.is_empty()
            && load(&self.options.suite).is_ok_and(|(suite, _)| suite_digest(&suite) == digest)
        {
            return Ok(Err(failure(&before.last, "The tests still differ.")));
        }
        let weakened = load(&self.options.suite).and_then(|(suite, _)| {
            let found = weakenings(&suite, &attempt.base).map_err(|error| error.to_string())?;
            // The goldens of new tests could only have come from the rewrite itself.
            let changed = (suite_digest(&suite) != digest)
                .then(|| "its files are not the agent's to change".to_owned());
            found
                .into_iter()
                .map(|found| format!("{} ({})", found.message, found.at))
                .next()
                .or(changed)
                .map_or(Ok(()), Err)
        });
        if let Err(problem) = weakened {
            return Ok(Err(refusal(format!("The agent changed the suite: {problem}."))));
        }
        // The ratchet that counts is the base's, and only a verdict adds to it.
        let ratchet = self
            .tree
            .0
            .relative(&self.options.suite.join(yardstick_guards::RATCHET_FILE))
            .unwrap_or_default();
        if self.tree.0.run(&["checkout", &attempt.base, "--", &ratchet]).is_err() {
            let _ = std::fs::remove_file(self.tree.0.root.join(&ratchet));
        }
        Ok(match self.gate.replay().await {
            Err(problem) => Err(refusal(format!("The rewrite did not start.\n{problem}"))),
            Ok(outcome) if outcome.exit() != Exit::Success => {
                let broken = outcome
                    .last
                    .failing()
                    .filter(|test| outcome.ratchet.iter().any(|standing| standing.broken.contains(&test.id)));
                let signature =
                    format!("broke {}", broken.map(|test| test.signature.as_str()).collect::<String>());
                Err(Failure {
                    signature,
                    ..refusal(format!("It broke what passed before.\n{}", compact::outcome(&outcome, 1500)))
                })
            }
            Ok(outcome)
                if work.has_advanced(&outcome.last) || work.has_gained_steps(&before.last, &outcome.last) =>
            {
                self.by_rote(&outcome).await?.map_or(Ok(outcome), Err)
            }
            Ok(outcome) => Err(failure(&outcome.last, "The tests still differ.")),
        })
    }

    /// The failure of an attempt whose newly green tests pass only with the values that they are written with.
    async fn by_rote(&mut self, outcome: &Outcome) -> Result<Option<Failure>, DriveError> {
        let tests = outcome.ratchet.as_ref().map_or(&[][..], |standing| &standing.newly_green);
        let found = self.gate.compare(tests).await.map_err(DriveError::NoVerdict)?;
        // Each comparison has other values, so the signature leaves them out.
        Ok(found.map(|found| Failure {
            signature: format!("by rote {}", tests.join(" ")),
            diagnosis: format!("The tests pass, but differ from the legacy app with other values.\n{found}"),
            branch: None,
        }))
    }

    /// Commits the tree with the newly green tests in the ratchet, and with the evidence of `outcome`.
    fn keep(&mut self, outcome: &Outcome, subject: &str) -> Result<String, DriveError> {
        let (suite, _) = load(&self.options.suite).map_err(DriveError::Usage)?;
        let newly_green = outcome.ratchet.as_ref().map_or(&[][..], |standing| &standing.newly_green);
        Ratchet::advance(&suite.root, newly_green, outcome.last.details())?;
        let path = suite.root.join(EVIDENCE_FILE);
        PendingEvidence::begin(&suite, &self.options.folder, &path, &[])?.write(outcome)?;
        let listed: String = newly_green.iter().take(50).map(|id| format!("\n- {id}")).collect();
        let body = format!(
            "{} of {} tests pass. Newly green:{}",
            outcome.report.count(Verdict::Pass),
            outcome.report.tests.len(),
            if listed.is_empty() { " none" } else { &listed }
        );
        Ok(self.tree.commit(&format!("{subject}\n\n{body}"))?)
    }

    fn fail(&mut self, attempt: &Attempt, mut failure: Failure, log: &Path) -> Result<(), DriveError> {
        let headline = failure.diagnosis.lines().next().unwrap_or("").to_owned();
        failure.branch = self
            .tree
            .set_aside(attempt, &format!("Failed attempt at {}\n\n{}", attempt.key, failure.diagnosis))?;
        let kept = failure
            .branch
            .as_ref()
            .map_or("nothing changed".to_owned(), |branch| format!("set aside on {branch}"));
        self.gate.tell(&format!("  {kept}: {headline} The agent's log is {}", log.display()));
        let (attempts, item) = (self.options.attempts, self.journal.item(&attempt.key));
        let is_repeat = item.failures.iter().any(|earlier| earlier.signature == failure.signature);
        item.failures.push(failure);
        item.blocked = if is_repeat {
            Some("the same failure twice".to_owned())
        } else {
            (item.failures.len() >= attempts)
                .then(|| yardstick_reports::terminal::counted(attempts, "attempt"))
        };
        if let Some(why) = item.blocked.clone() {
            self.gate.tell(&format!("  blocked after {why}; moving on"));
        }
        Ok(())
    }
}

/// A failure that no replay's differences describe.
fn refusal(diagnosis: String) -> Failure {
    Failure { signature: steady(&diagnosis), diagnosis, branch: None }
}
