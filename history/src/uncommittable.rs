//! Code in a working tree that committing everything would leave out.

use std::collections::{BTreeMap, BTreeSet};

use yardstick_golden::digest;

use crate::{GitError, Repository};

/// The endings of files that hold a program's own code. Logs, databases and builds are ignored for good reason.
const SOURCE_ENDINGS: [&str; 20] = [
    "c", "clj", "cpp", "cs", "erb", "ex", "go", "java", "js", "jsx", "kt", "mjs", "php", "py", "rb", "rs",
    "scala", "sh", "ts", "tsx",
];

/// Git's mode for an entry that is another repository.
const NESTED_MODE: &str = "160000";

fn ending(file: &str) -> Option<&str> {
    file.rsplit_once('.').map(|(_, ending)| ending).filter(|ending| SOURCE_ENDINGS.contains(ending))
}

impl Repository {
    /// By its path, an id for the content of each part that no commit of this repository would hold: a submodule or
    /// a nested repository that has changes, and an ignored source file beside tracked ones of its language. A
    /// folder that is ignored as a whole is taken for dependencies or a build.
    pub fn uncommittable(&self) -> Result<BTreeMap<String, String>, GitError> {
        let entries = self.run(&["ls-tree", "-r", "-z", &self.tree(None, &[])?])?;
        let entries = entries.split('\0').filter_map(|entry| entry.split_once('\t'));
        let (nested, files): (Vec<_>, Vec<_>) = entries.partition(|(mode, _)| mode.starts_with(NESTED_MODE));
        let mut found = BTreeMap::new();
        // A submodule that is not checked out is an empty folder.
        for (_, path) in nested.into_iter().filter(|(_, path)| self.root.join(path).join(".git").exists()) {
            let inner = Repository { root: self.root.join(path) };
            let content = inner.content(&[])?;
            if content != inner.tree(Some("HEAD"), &[])? {
                found.insert(path.to_owned(), content);
            }
        }
        let languages: BTreeSet<_> = files.iter().filter_map(|(_, path)| ending(path)).collect();
        let ignored =
            self.run(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        for path in ignored.split('\0').filter(|path| ending(path).is_some_and(|it| languages.contains(it))) {
            found.insert(path.to_owned(), self.run(&["hash-object", "--", path])?);
        }
        Ok(found)
    }

    /// An id for all code in the working tree, without the files `left_out`. It is that of the
    /// [`tree`](Self::tree), unless some is [uncommittable](Self::uncommittable).
    pub fn content(&self, left_out: &[String]) -> Result<String, GitError> {
        let (tree, beside) = (self.tree(None, left_out)?, self.uncommittable()?);
        Ok(if beside.is_empty() { tree } else { format!("{tree}+{:.16}", digest(format!("{beside:?}"))) })
    }
}
