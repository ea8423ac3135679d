//! Asking git about a working tree.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use yardstick_golden::digest;

/// A git command that could not run, or that failed.
#[derive(Debug, thiserror::Error)]
#[error("`git {command}` failed: {message}")]
pub struct GitError {
    command: String,
    message: String,
}

impl GitError {
    /// The error for a folder whose content git does not look at.
    pub fn ignored(path: &str) -> GitError {
        GitError {
            command: "add".into(),
            message: format!("the folder {path} is ignored, so no commit holds its code"),
        }
    }
}

/// A git working tree.
#[derive(Clone, Debug)]
pub struct Repository {
    /// The top folder of the working tree.
    pub root: PathBuf,
}

impl Repository {
    /// The working tree that `folder` is in.
    pub fn around(folder: &Path) -> Result<Repository, GitError> {
        let root = Repository { root: folder.to_owned() }.run(&["rev-parse", "--show-toplevel"])?;
        Ok(Repository { root: Path::new(&root).canonicalize().unwrap_or(root.into()) })
    }

    /// The same, but `None` if `folder` is in no repository. One that git refuses to read is an error.
    pub fn find(folder: &Path) -> Result<Option<Repository>, GitError> {
        let is_in_one =
            || folder.canonicalize().is_ok_and(|it| it.ancestors().any(|above| above.join(".git").exists()));
        Repository::around(folder).map(Some).or_else(|error| if is_in_one() { Err(error) } else { Ok(None) })
    }

    /// The commit that is checked out; `None` if there is none yet.
    pub fn head(&self) -> Result<Option<String>, GitError> {
        match self.run(&["rev-parse", "--quiet", "--verify", "HEAD"]) {
            Err(error) if error.message.is_empty() => Ok(None),
            commit => commit.map(Some),
        }
    }

    /// Runs git, and gives its output without the closing line break.
    pub fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        self.run_with(arguments, None, b"")
    }

    /// Like [`run`](Self::run), with an index of its own and with input.
    pub fn run_with(
        &self,
        arguments: &[&str],
        index: Option<&Path>,
        input: &[u8],
    ) -> Result<String, GitError> {
        let failed = |message: String| GitError {
            command: arguments.first().copied().unwrap_or("").to_owned(),
            message,
        };
        let mut command = Command::new("git");
        // Git tells a hook where its repository is, in words that are wrong from any other folder.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"] {
            command.env_remove(name);
        }
        command
            .current_dir(&self.root)
            .args(arguments)
            .envs(index.map(|index| (OsStr::new("GIT_INDEX_FILE"), index)));
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = child.and_then(|mut child| {
            child
                .stdin
                .take()
                .map_or(Ok(()), |mut stdin| stdin.write_all(input))
                .and(child.wait_with_output())
        });
        let output = output.map_err(|error| failed(error.to_string()))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches(['\n', '\r']).to_owned();
        if output.status.success() { Ok(text(&output.stdout)) } else { Err(failed(text(&output.stderr))) }
    }

    /// `path` from the root of the working tree, with `/`; `None` if it lies outside.
    pub fn relative(&self, path: &Path) -> Option<String> {
        // A file that is yet to be written is found through its folder.
        let path = std::path::absolute(path).ok()?;
        let real = path
            .ancestors()
            .find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))?;
        let parts: Vec<_> =
            real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        Some(parts.join("/"))
    }

    fn scratch_index(&self) -> Result<(tempfile::TempDir, PathBuf), GitError> {
        let folder = tempfile::tempdir()
            .map_err(|error| GitError { command: "read-tree".into(), message: error.to_string() })?;
        let index = folder.path().join("index");
        Ok((folder, index))
    }

    /// The id of the tree that `commit` has, or with `None` that committing everything would give, without
    /// the files `left_out`. Neither the index nor any file changes.
    pub fn tree(&self, commit: Option<&str>, left_out: &[String]) -> Result<String, GitError> {
        let (_folder, index) = self.scratch_index()?;
        let git = |arguments: &[&str], input: &[u8]| self.run_with(arguments, Some(&index), input);
        match commit {
            Some(commit) => drop(git(&["read-tree", commit], b"")?),
            None => {
                // A repository with no commit yet starts from an empty index.
                let _ = git(&["read-tree", "HEAD"], b"");
                git(&["add", "--all"], b"")?;
            }
        }
        git(
            &["update-index", "--force-remove", "-z", "--stdin"],
            left_out.iter().flat_map(|file| [file.as_str(), "\0"]).collect::<String>().as_bytes(),
        )?;
        git(&["write-tree"], b"")
    }

    /// Writes `folder` as `commit` has it into `to`, and says whether the commit has that folder.
    pub fn export(&self, commit: &str, folder: &str, to: &Path) -> Result<bool, GitError> {
        let (_folder, index) = self.scratch_index()?;
        if self.run_with(&["read-tree", &format!("{commit}:{folder}")], Some(&index), b"").is_err() {
            return Ok(false);
        }
        self.run_with(&["checkout-index", "--all", &format!("--prefix={}/", to.display())], Some(&index), b"")
            .map(|_| true)
    }
}

/// Names the commit that is checked out around `folder`, and the changes to its files. New files do not
/// count, since the reports of other shards are such. `None` if there is no commit.
pub fn revision(folder: &Path) -> Result<Option<String>, GitError> {
    let Some(repository) = Repository::find(folder)? else { return Ok(None) };
    let Some(commit) = repository.head()? else { return Ok(None) };
    let changes =
        repository.run(&["diff", "--no-ext-diff", "--no-color", "--binary", "--submodule=diff", "HEAD"])?;
    Ok(Some(if changes.is_empty() { commit } else { format!("{commit}+{:.16}", digest(changes)) }))
}
