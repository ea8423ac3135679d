//! Proposing checks from how a page changed.

use serde_json::{Value, json};
use url::Url;
use yardstick_flows::View;

/// The most `see` checks after one action. More would make the flow hard to read.
const MAX_SEE_CHECKS: usize = 2;

/// A check of a page. A locator is as the browser's recorder gives it.
#[derive(Debug, PartialEq)]
pub(super) enum Check {
    Url(String),
    Gone(Value),
    See(Value),
}

/// The path of `url` below the base URL, with its query and fragment.
pub(crate) fn local_path(base: &Url, url: &str) -> Option<String> {
    let rest = url.strip_prefix(base.as_str().trim_end_matches('/'))?;
    if rest.is_empty() { Some("/".to_owned()) } else { rest.starts_with('/').then(|| rest.to_owned()) }
}

/// A glob for the page, whatever its ids and its query.
fn glob(base: &Url, url: &str, typed: &[String]) -> Option<String> {
    let whole = local_path(base, url)?;
    let (path, rest) = whole.split_at(whole.find(['?', '#']).unwrap_or(whole.len()));
    let segments: Vec<_> =
        path.split('/').map(|segment| if is_stable(segment, typed) { segment } else { "*" }).collect();
    let glob = segments.join("/") + if rest.starts_with('?') { "?*" } else { "" };
    (!glob.trim_matches(['/', '*']).is_empty() || glob == "/").then_some(glob)
}

/// Whether `text` has no digits but those that were typed. Any other may be an id, a count or a date.
fn is_stable(text: &str, typed: &[String]) -> bool {
    !typed
        .iter()
        .fold(text.to_owned(), |text, own| text.replace(own, ""))
        .contains(|c: char| c.is_ascii_digit())
}

/// The checks that held `after` an action and not `before` it. `used` tells which locators `gone` may take.
pub(super) fn propose(
    base: &Url,
    before: &View,
    after: &View,
    typed: &[String],
    used: &[Value],
) -> Vec<Check> {
    let mut checks = Vec::new();
    let (from, to) = (glob(base, &before.url, typed), glob(base, &after.url, typed));
    if from != to {
        checks.extend(to.map(Check::Url));
    }
    let is_gone = |locator: &&Value| used.contains(locator) && before.url == after.url;
    let closed = before.landmarks.iter().filter(|locator| !after.landmarks.contains(locator));
    let clicked =
        [&after.gone].into_iter().filter(|locator| before.gone != **locator && locator.get("nth").is_none());
    checks.extend(closed.chain(clicked).find(is_gone).map(|locator| Check::Gone(locator.clone())));

    let new_texts =
        || after.texts.iter().filter(|text| !before.texts.contains(text) && is_stable(text, typed));
    let as_locator = |text: &String| json!({"text": text});
    // What was typed last says most: after a change of title, the old one may show too.
    let latest = |text: &&String| typed.last().is_some_and(|own| own.len() > 3 && text.contains(own));
    let echo = |own: &String| new_texts().find(|text| *text == own);
    let echoes = typed
        .last()
        .and_then(echo)
        .or_else(|| new_texts().find(latest))
        .or_else(|| typed.iter().rev().find_map(echo));
    let message = new_texts().find(|text| {
        after.messages.contains(text) || typed.iter().any(|own| own.len() > 3 && text.contains(own))
    });
    let landmark = after.landmarks.iter().find(|locator| {
        !before.landmarks.contains(locator) && is_stable(locator["name"].as_str().unwrap_or_default(), typed)
    });
    let mut seen: Vec<Value> = landmark.into_iter().cloned().collect();
    let texts = echoes
        .or(message)
        .into_iter()
        .filter(|text| landmark.is_none_or(|locator| locator["name"] != **text));
    seen.extend(texts.map(as_locator));
    if seen.is_empty() && checks.is_empty() {
        seen.extend(
            new_texts().find(|text| text.chars().filter(|c| c.is_alphabetic()).count() > 2).map(as_locator),
        );
    }
    checks.extend(seen.into_iter().take(MAX_SEE_CHECKS).map(Check::See));
    checks
}
