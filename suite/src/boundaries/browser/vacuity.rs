//! Refusing browser steps that are out of place, or that could never fail.

use std::collections::BTreeSet;

use crate::{Gesture, Layer, Locator, Node, Source, Step, SuiteError, Test, suggestion};

const SLEEPS: [&str; 5] = ["sleep", "wait", "pause", "delay", "wait_for_timeout"];

/// A sleep is too short on a busy machine, and too long on any other.
pub(crate) fn refuse_sleep(step: &Node) -> Result<(), SuiteError> {
    match step.entries().unwrap_or(&[]).iter().find(|(key, _)| SLEEPS.contains(&key.key())) {
        Some((key, _)) => Err(key
            .error(format!("there is no `{}`: a step waits for a condition, never for a time", key.key()))
            .help("use `see` or `gone` in a browser, `until` on a read, or `received`; `timeout` lets them wait longer, and `tick: true` sends a request in another second")),
        None => Ok(()),
    }
}

/// Refuses any browser step among `steps`, which stand in `place`.
pub(crate) fn refuse_browser<'s>(
    steps: impl IntoIterator<Item = &'s Step>,
    place: &str,
) -> Result<(), SuiteError> {
    match steps.into_iter().find(|step| step.browser().is_some()) {
        Some(step) => Err(step
            .at
            .error(format!("a browser step cannot stand in {place}"))
            .help("browser steps go in a file under flows/, or in an identity's `browser_login`")),
        None => Ok(()),
    }
}

/// A `read` is only there to bind, and a page has no headers, cookies or fields to bind from.
pub(crate) fn check_binds(step: &Step) -> Result<(), SuiteError> {
    const CURE: &str = "write `bind: { \"kind:name\": $ }`, or `{ regex: … }` in place of `$`";
    let of_response =
        |source: &Source| matches!(source, Source::Header(_) | Source::Cookie(_) | Source::Field(_));
    if let Some(bind) = step.binds.iter().find(|bind| of_response(&bind.source)) {
        return Err(bind.at.error(format!("a browser step cannot bind {}", bind.source)).help(CURE));
    }
    match step.browser().map(|browser| &browser.gesture) {
        Some(Gesture::Read(_)) if step.binds.is_empty() => {
            Err(step.at.error("this `read` binds nothing").help(CURE))
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_test(test: &Test) -> Result<(), SuiteError> {
    match test.layer {
        Layer::Flow => {}
        Layer::Probe => return refuse_browser(test.all_steps(), "a probe"),
        Layer::Seed | Layer::Snapshot => return refuse_browser(test.all_steps(), "the seed's file"),
    }
    // Requests before the first browser step only set the scene: they say nothing about the journey.
    let first = test.steps.iter().position(|step| step.browser().is_some()).unwrap_or(0);
    if !test.steps[first..].iter().any(Step::is_check) {
        return Err(test
            .at
            .error("this flow checks nothing")
            .help("end it with `see`, `gone`, `absent`, `url`, `snapshot`, `download`, a request or `sql`"));
    }
    check_gone(test.steps.iter().chain(&test.finally))
}

/// Something that was never there is always gone.
pub(crate) fn check_gone<'s>(steps: impl IntoIterator<Item = &'s Step>) -> Result<(), SuiteError> {
    let mut matched = BTreeSet::new();
    for (step, browser) in steps.into_iter().filter_map(|step| Some((step, step.browser()?))) {
        match &browser.gesture {
            Gesture::Gone(locator) if !matched.contains(&locator.to_string()) => {
                let near = Some(suggestion(&locator.to_string(), matched.iter().map(String::as_str)))
                    .filter(|near| near.starts_with("did you mean"))
                    .map_or_else(String::new, |near| format!("; {near}"));
                return Err(step
                    .at
                    .error(format!("no earlier step saw or used {locator}, so `gone` could never fail"))
                    .help(format!("`see` it first, or use `absent` for what was never there{near}")));
            }
            Gesture::Gone(_) | Gesture::Absent { .. } => {}
            _ => {
                let used = browser.locators().into_iter().flat_map(Locator::with_inner);
                matched.extend(used.map(Locator::to_string));
            }
        }
    }
    Ok(())
}
