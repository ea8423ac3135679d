//! Names for failures that stay the same across ids, times and ports.

use std::collections::BTreeSet;

use yardstick_golden::time::scan;
use yardstick_golden::{JsonType, digest};
use yardstick_runtime::TestResult;

/// `text` with each time, and each word that holds a digit, made `#`.
pub fn steady(text: &str) -> String {
    let (mut steady, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        let time = scan(rest).first().map(|found| found.length);
        let length = time.unwrap_or(word).max(first.len_utf8());
        let is_volatile = time.is_some() || word >= 16 || rest[..word].contains(|c: char| c.is_ascii_digit());
        steady += if is_volatile { "#" } else { &rest[..length] };
        rest = &rest[length..];
    }
    steady
}

/// The failure signature of a test: where it differs, and how, but not by which values.
///
/// Reports and the journal of `drive` store it, so it is computed as the first release did. It is made from
/// the words for what came, which are compared and not read.
pub fn signature(result: &TestResult) -> String {
    let places = result.findings.iter().map(|finding| {
        let difference = &finding.difference;
        // A status, or a number that was frozen as it is, means the same on every instance.
        let is_exact = difference.mismatch().literal == Some(JsonType::Number);
        let actual = if is_exact { difference.actual.clone() } else { steady(&difference.actual) };
        format!("{} {} {actual}", finding.step, difference.path.general())
    });
    let blocker = result.blocked_by.iter().map(|blocker| blocker.step.clone());
    let all: BTreeSet<_> = places.chain(blocker).chain(result.reason.as_deref().map(steady)).collect();
    digest(format!("{} {all:?}", result.verdict.name()))[..8].to_owned()
}
