//! Trying a converted flow on the app, step by step.

use std::time::{Duration, Instant};

use serde_json::Value;
use yardstick_runtime::{Failure, SendError, Session};
use yardstick_suite::spec::StepSpec;

use super::assembly::Candidate;

/// Sends one step as `actor`. The outer error means that there is no browser, and the inner says how the step failed.
pub(super) async fn attempt(
    session: &mut Session<'_>,
    step: &Value,
    actor: &Value,
) -> Result<Result<Value, String>, String> {
    let mut step = step.clone();
    step["as"] = actor.clone();
    let sent = match StepSpec::from_value(&step) {
        Ok(step) => session.send(&step).await,
        Err(error) => Err(error.into()),
    };
    match sent {
        Err(SendError::Failed(Failure::Unavailable(problem))) => Err(problem),
        Err(error) => Ok(Err(error
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end_matches("; the nearest:")
            .to_owned())),
        Ok(observation) => Ok(Ok(observation)),
    }
}

/// Runs the steps of `flow` as `actor`, and gives how long those took that it keeps. A check that fails is taken out,
/// and its reads are left. An action that fails ends the flow.
pub(super) async fn try_flow(
    session: &mut Session<'_>,
    flow: &mut Candidate,
    actor: &Value,
) -> Result<Duration, String> {
    let (started, mut wasted) = (Instant::now(), Duration::ZERO);
    for planned in std::mem::take(&mut flow.steps) {
        let began = Instant::now();
        // A `gone` is refused on its own, since no step before it saw its locator.
        let mut step = planned.step.clone();
        if let Some(locator) = step.as_object_mut().and_then(|step| step.remove("gone")) {
            step = serde_json::json!({"absent": locator, "reason": "it is only tried"});
        }
        match attempt(session, &step, actor).await? {
            Ok(_) => flow.steps.push(planned),
            Err(failure) if planned.is_check => {
                wasted += began.elapsed();
                for index in planned.reads {
                    flow.mapped.reads[index].left = format!("its check fails on a fresh instance: {failure}");
                }
            }
            Err(failure) => {
                flow.give_up(format!("a step fails on a fresh instance: {failure}"));
                break;
            }
        }
    }
    session.reset().await;
    Ok(started.elapsed() - wasted)
}
