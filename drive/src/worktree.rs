//! Keeping an attempt, or setting it aside.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use yardstick_history::{GitError, Repository};

use crate::journal::Attempt;

/// How long the index may stay locked before its lock is taken to be left behind.
const LOCK_WAIT: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub(crate) struct Worktree(pub Repository);

impl Worktree {
    /// A file of the drive's own inside the git folder.
    pub fn private_file(&self, name: &str) -> Result<PathBuf, GitError> {
        Ok(PathBuf::from(self.0.run(&["rev-parse", "--absolute-git-dir"])?).join("yardstick").join(name))
    }

    /// The files that differ from the last commit, as `git status` lists them.
    pub fn changes(&self) -> Result<String, GitError> {
        self.0.run(&["status", "--porcelain", "--untracked-files=all"])
    }

    /// An attempt at `key` that starts from where the tree is now.
    pub fn begin(&self, key: &str) -> Result<Attempt, GitError> {
        let (base, branch) =
            (self.0.run(&["rev-parse", "--verify", "HEAD"])?, self.0.run(&["symbolic-ref", "HEAD"])?);
        Ok(Attempt { key: key.to_owned(), base, branch })
    }

    /// An agent that was ended within a git command leaves the index locked. Any other holder soon lets go.
    fn remove_left_lock(&self) -> Result<(), GitError> {
        let lock = PathBuf::from(self.0.run(&["rev-parse", "--absolute-git-dir"])?).join("index.lock");
        let began = Instant::now();
        while lock.exists() && began.elapsed() < LOCK_WAIT {
            std::thread::sleep(Duration::from_millis(50));
        }
        let _ = std::fs::remove_file(lock);
        Ok(())
    }

    /// All code that no commit would hold, and so that no attempt may change: it could be neither kept nor undone.
    pub fn out_of_reach(&self) -> Result<BTreeMap<String, String>, GitError> {
        let entries = self.0.run(&["ls-tree", "-r", "-d", "-z", &self.0.tree(None, &[])?])?;
        let nested = entries.split('\0').filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'));
        let mut all: BTreeMap<_, _> =
            nested.map(|(commit, path)| (path.to_owned(), commit.to_owned())).collect();
        all.extend(self.0.uncommittable()?);
        Ok(all)
    }

    /// Turns whatever the agent committed, on whatever branch, back into changes on the attempt's base.
    pub fn gather(&self, attempt: &Attempt) -> Result<(), GitError> {
        self.remove_left_lock()?;
        self.0.run(&["symbolic-ref", "HEAD", &attempt.branch])?;
        self.0.run(&["reset", "--quiet", "--mixed", &attempt.base]).map(drop)
    }

    /// Puts the attempt's changes on a branch of their own, and the tree back to its base. Gives that
    /// branch, or `None` if nothing changed.
    pub fn set_aside(&self, attempt: &Attempt, message: &str) -> Result<Option<String>, GitError> {
        self.gather(attempt)?;
        if self.changes()?.is_empty() {
            return Ok(None);
        }
        let commit =
            self.0.run(&["commit-tree", &self.0.tree(None, &[])?, "-p", &attempt.base, "-m", message])?;
        let branch = format!("yardstick/set-aside/{commit:.10}");
        self.0.run(&["branch", "--force", &branch, &commit])?;
        self.0.run(&["reset", "--quiet", "--hard", &attempt.base])?;
        self.0.run(&["clean", "--quiet", "--force", "-d"])?;
        Ok(Some(branch))
    }

    /// Commits everything, and gives the commit's short id. No hook runs, since one could change what was judged.
    pub fn commit(&self, message: &str) -> Result<String, GitError> {
        let commit = self.0.run(&["commit-tree", &self.0.tree(None, &[])?, "-p", "HEAD", "-m", message])?;
        self.0.run(&["reset", "--quiet", "--mixed", &commit])?;
        Ok(format!("{commit:.10}"))
    }
}
