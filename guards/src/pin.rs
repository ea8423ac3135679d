//! The digest of a suite, and the guard that holds a suite to a pinned digest.

use yardstick_golden::digest;
use yardstick_history::PROOF_FILE;
use yardstick_runtime::INTENDED_FILE;
use yardstick_suite::{CONFIG_FILE, GOLDEN_DIR, Location, Suite, read_text};

use crate::{ACCEPTED_FILE, Violation};

/// The digest of all that decides a verdict. The ratchet is left out, since progress changes it.
pub fn suite_digest(suite: &Suite) -> String {
    let folders = ["fragments", "probes", "flows", GOLDEN_DIR, "inventory"];
    let in_folders = folders
        .into_iter()
        .flat_map(|folder| Suite::files(&suite.root, folder, &["yaml", "yml", "json"]).unwrap_or_default());
    let files = [CONFIG_FILE, "seed.yaml", "seed.yml", ACCEPTED_FILE, INTENDED_FILE]
        .map(str::to_owned)
        .into_iter()
        .chain(suite.config.mutation.required.then(|| PROOF_FILE.to_owned()))
        .chain(in_folders);
    let lines = files
        .filter_map(|file| Some(format!("{} {file}\n", digest(read_text(&suite.root.join(&file)).ok()?))));
    // The tests' own digests take in the files that they send.
    digest(lines.chain(suite.all_tests().map(|test| test.digest.clone())).collect::<String>())[..32]
        .to_owned()
}

/// The violation of a suite whose digest is not the one that it is pinned to.
pub fn unpinned(suite: &Suite, pinned: &str) -> Option<Violation> {
    let actual = suite_digest(suite);
    // A CI variable that nobody has set arrives as an empty one.
    (!pinned.trim().is_empty() && actual != pinned.trim()).then(|| Violation {
        guard: "pin",
        at: Location::file(CONFIG_FILE),
        message: format!("the suite's digest is {actual}, and it is pinned to {}", pinned.trim()),
        cure: "undo the change to the suite; if it is meant, whoever keeps the pin sets it to what `yardstick digest` prints".to_owned(),
    })
}
