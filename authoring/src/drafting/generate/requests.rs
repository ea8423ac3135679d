//! Building and reading the plain HTTP steps that generated probes are made of.

use serde_json::Value;
use yardstick_suite::spec::{ActorSpec, BodySpec, CallSpec, Method, StepSpec, Template};

/// A `GET` of `path`, as `actor` or else as the default identity.
pub(super) fn get(path: Template, actor: Option<ActorSpec>) -> StepSpec {
    let mut step = StepSpec::http(Method::Get, path);
    step.actor = actor;
    step
}

/// The path of `step`, if its method is `wanted`.
pub(super) fn path_if(step: &StepSpec, wanted: Method) -> Option<&Template> {
    match &step.request()?.call {
        CallSpec::Http { method, path, .. } if *method == wanted => Some(path),
        _ => None,
    }
}

fn body(step: &StepSpec) -> Option<&BodySpec> {
    match &step.request()?.call {
        CallSpec::Http { body, .. } => body.as_ref(),
        _ => None,
    }
}

/// The JSON that `step` sends, or null if it sends none.
pub(super) fn json_body(step: &StepSpec) -> &Value {
    match body(step) {
        Some(BodySpec::Json(json)) => json.as_source(),
        _ => &Value::Null,
    }
}

/// Whether the query or the top level of the body has a field called `name`.
pub(super) fn sends_field(step: &StepSpec, name: &str) -> bool {
    let is_in_body = match body(step) {
        Some(BodySpec::Form(fields)) => fields.get(name).is_some(),
        Some(BodySpec::Multipart(parts)) => parts.get(name).is_some(),
        _ => json_body(step).get(name).is_some(),
    };
    is_in_body || step.request().is_some_and(|request| request.query.get(name).is_some())
}

/// Whether `step` refers to `symbol`.
pub(super) fn refers_to(step: &StepSpec, symbol: &str) -> bool {
    step.to_value().to_string().contains(Template::symbol(symbol).as_source())
}

/// A scalar as a step spells it. In a string, `${…}` is a reference.
pub(super) fn scalar(value: &Value) -> Template {
    match value {
        Value::String(text) => Template::source(text),
        Value::Number(number) => Template::number(number.clone()),
        Value::Bool(flag) => (*flag).into(),
        Value::Null => Template::default(),
        Value::Array(_) | Value::Object(_) => Template::source(value.to_string()),
    }
}
