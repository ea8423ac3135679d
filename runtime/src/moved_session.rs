//! The protection of a session cookie that the rewrite sets in another step than the legacy app did.

use serde_json::Value;
use yardstick_golden::{Difference, DifferenceKind, Golden, Path, Pattern, Segment, Sides};

const PART: &str = "session_cookie";
/// The attributes that do not depend on whether the session is signed in.
const FLAGS: [&str; 3] = ["HttpOnly", "Secure", "SameSite"];

/// When a session is set is a habit, and how it is protected is not. So if `observation` has a session cookie
/// that its `pattern` lacks, that is held to the last one that `golden` has in any step.
pub(crate) fn changed_flags(golden: &Golden, pattern: &Pattern, observation: &Value) -> Vec<Difference> {
    let Some(seen) = observation.get(PART).filter(|_| pattern.get(PART).is_none()) else { return vec![] };
    let Some(cookie) = golden.steps.iter().rev().find_map(|step| step.pattern.get(PART)) else {
        return vec![];
    };
    let difference = |flag: &str| {
        let (frozen, seen) = (cookie.get(flag)?.to_json(), seen.get(flag)?);
        (frozen != *seen).then(|| Difference {
            path: Path([PART, flag].map(|key| Segment::Key(key.to_owned())).into()),
            kind: DifferenceKind::Changed,
            expected: frozen.to_string(),
            actual: seen.to_string(),
            sides: Some(Sides { frozen: Some(frozen), seen: Some(seen.clone()) }.into()),
        })
    };
    FLAGS.into_iter().filter_map(difference).collect()
}
