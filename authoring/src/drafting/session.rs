//! Sending single steps to the target while a suite is drafted.

use serde_json::Value;
use yardstick_runtime::{Runner, Session, Target, TargetError};
use yardstick_suite::spec::{CallSpec, Method, RequestSpec, StepSpec, Template};
use yardstick_suite::{Suite, TestBuilder};

/// Starts or reaches an instance of the target, and opens a session on it.
pub(super) async fn open<'s>(suite: &'s Suite, target: &mut Target<'_>) -> Result<Session<'s>, TargetError> {
    let runner = Runner::new(suite, target.fresh().await?, &Runner::whole_environment());
    Ok(Session::new(runner, TestBuilder::without_fragments(suite)))
}

/// The step that gets the document at `path`, following redirects.
pub(super) fn document_request(path: &str) -> StepSpec {
    let mut request =
        RequestSpec::new(CallSpec::Http { method: Method::Get, path: Template::literal(path), body: None });
    request.follow = true;
    request.into()
}

/// The body of an observation as text, if its status is 200.
pub(super) fn document_text(seen: &Value) -> Result<String, String> {
    match &seen["body"] {
        _ if seen["status"] != 200 => Err(format!("it answered with status {}", seen["status"])),
        Value::Array(lines) if lines.iter().all(Value::is_string) => {
            Ok(lines.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n"))
        }
        body => Ok(body.as_str().map_or_else(|| body.to_string(), str::to_owned)),
    }
}
