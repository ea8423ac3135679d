//! Warnings about what a recording leaves unchecked, though users depend on it.

use yardstick_golden::value::KIND_KEY;
use yardstick_golden::{Basis, Path, Pattern};

use super::passes::{Goldens, Passes};

pub(super) fn warnings(passes: &Passes, goldens: &Goldens) -> Vec<String> {
    let mut warnings = Vec::new();
    for test in &passes.tests {
        let Some(golden) = goldens.get(&test.id) else { continue };
        for (step, frozen) in test.frozen_steps().zip(&golden.steps) {
            // An app's own JSON may tell the size and the digest of a file.
            if literal(&frozen.pattern, KIND_KEY) == Some("json") {
                continue;
            }
            frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
                if is_changing_binary(pattern) {
                    let reason = literal(pattern, "unread").unwrap_or("its format is not known");
                    warnings.push(format!(
                        "{}: the file at {path} changes from run to run and cannot be read, as {reason}; so its \
                         content is not checked: freeze the same data in another format too",
                        step.at
                    ));
                }
            });
        }
    }
    warnings.extend(unfrozen_session(passes, goldens));
    warnings
}

fn literal<'p>(pattern: &'p Pattern, key: &str) -> Option<&'p str> {
    if let Pattern::Text(template) = pattern.get(key)? { template.as_literal() } else { None }
}

/// Whether this holds a file by its size and digest, and has let go of the digest without a rule.
fn is_changing_binary(pattern: &Pattern) -> bool {
    let (Some(_), Some(digest)) = (pattern.get("bytes"), pattern.get("sha256")) else { return false };
    digest.own_holes().iter().any(|hole| !matches!(hole.basis(), Some(Basis::Sent | Basis::Rule)))
}

/// An identity's login is not frozen, so only a test that signs in by itself shows the session cookie.
fn unfrozen_session(passes: &Passes, goldens: &Goldens) -> Option<String> {
    let mut identities = passes.suite.config.identities.iter();
    let (name, _) = identities.find(|(_, it)| !it.login.is_empty() && it.credentials().next().is_none())?;
    let has_cookie = |step: &Pattern| step.get("session_cookie").or(step.get("cookies")).is_some();
    let is_frozen = goldens.values().flat_map(|golden| &golden.steps).any(|step| has_cookie(&step.pattern));
    (passes.is_whole() && !is_frozen).then(|| {
        format!(
            "yardstick.toml: no test shows the session cookie of `{name}`, so a rewrite could lose its HttpOnly \
             or Secure; add a probe with the steps of that `login`"
        )
    })
}
