//! Telling a reply that differs between two runs from the noise that `record` sees to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// If more than one read in so many seems unsteady, the app has noise on every page, which `record` sees to.
const RARITY: usize = 5;

/// What `record` has a reading for: ages, times of day, and long ids, timestamps, tokens and hashes.
static EXPLAINED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"[0-9]+ ?\w+ ago|[0-9]{1,2}:[0-9]{2}(:[0-9.]{2,})?|[\w./+$-]{16,}|\w*([0-9]\w{4}|\w{4}[0-9])\w*",
    )
    .ok()
});

/// `text` without what `record` has a reading for.
pub(crate) fn timeless(text: &str) -> String {
    EXPLAINED.as_ref().map_or(text.into(), |explained| explained.replace_all(text, "")).into_owned()
}

/// The `unsteady` ones among so many `reads`, unless they are too many to be anything but the noise of every page.
pub(crate) fn if_rare(unsteady: BTreeSet<String>, reads: usize) -> BTreeSet<String> {
    if unsteady.len() <= (reads / RARITY).max(1) { unsteady } else { BTreeSet::new() }
}
