//! What a request really asks of an app, which its method and path may not tell.

use graphql_parser::query::{Definition, OperationDefinition, parse_query};
use serde_json::Value;
use yardstick_probes::Outgoing;

use crate::Exchange;

/// The most calls of one batch that are told apart.
const MOST_CALLS: usize = 1000;
/// A GraphQL document that calls nothing.
const NO_OPERATION: &str = "{}";

/// `sent`, with the method and the call that the app acts on. A batch gives an exchange for each of its calls.
/// `answer` is the body of the reply.
pub(crate) fn as_the_app_reads(mut sent: Exchange, outgoing: &Outgoing, answer: &Value) -> Vec<Exchange> {
    let bytes = outgoing.body.as_deref().unwrap_or_default();
    let header = outgoing.headers.iter().find(|(name, _)| name == "x-http-method-override");
    if let Some(method) = yardstick_flows::overridden_method(
        &outgoing.method,
        outgoing.url.as_str(),
        header.map(|(_, method)| method.as_str()),
        bytes,
    ) {
        sent.method = method;
    }
    let is_graphql_answer = answer.get("data").or(answer.get("errors")).is_some();
    let body = match bytes.trim_ascii_start().first() {
        None if is_graphql_answer => outgoing.url.query_pairs().into_owned().collect(),
        Some(b'[') if answer.is_array() => serde_json::from_slice(bytes).unwrap_or_default(),
        Some(b'{') if sent.call.is_some() => serde_json::from_slice(bytes).unwrap_or_default(),
        _ => Value::Null,
    };
    let with = |call: Option<String>, answer: &Value| {
        let error = answer.get("error").or(answer.get("errors")).filter(|it| call.is_some() && !it.is_null());
        let result = answer.get("result").filter(|_| call.is_some());
        let is_empty = result.is_some_and(|result| result.is_null() || *result == false);
        Exchange { error: error.cloned(), is_empty, call, ..sent.clone() }
    };
    let mut all = Vec::new();
    match &body {
        Value::Array(calls) => {
            for (index, call) in calls.iter().enumerate().take(MOST_CALLS) {
                if let (Some(method), true) = (call["method"].as_str(), call.get("jsonrpc").is_some()) {
                    // Answers come in any order, and a notification gets none.
                    let mut answers = answer.as_array().into_iter().flatten();
                    let own = answers.find(|it| !call["id"].is_null() && it["id"] == call["id"]);
                    all.push(with(Some(method.to_owned()), own.unwrap_or(&Value::Null)));
                } else if let Some(document) = selected_operation(call) {
                    all.push(with(Some(document), &answer[index]));
                }
            }
        }
        call if call["query"].is_string() && call.get("method").is_none() => {
            all.push(with(selected_operation(call), answer));
        }
        _ => {}
    }
    if all.is_empty() { vec![sent] } else { all }
}

/// The GraphQL document of `call` without the operations that are not run. `None` if its `query` is only a search.
fn selected_operation(call: &Value) -> Option<String> {
    let text = call["query"].as_str().filter(|text| text.contains('{'))?;
    let Ok(mut document) = parse_query::<&str>(text) else { return Some(text.to_owned()) };
    let is_operation = |it: &&Definition<_>| matches!(it, Definition::Operation(_));
    let count = document.definitions.iter().filter(is_operation).count();
    let Some(wanted) = call["operationName"].as_str().filter(|name| !name.is_empty()) else {
        return Some(if count == 1 { text } else { NO_OPERATION }.to_owned());
    };
    document.definitions.retain(|definition| match definition {
        Definition::Operation(OperationDefinition::Query(it)) => it.name == Some(wanted),
        Definition::Operation(OperationDefinition::Mutation(it)) => it.name == Some(wanted),
        Definition::Operation(OperationDefinition::Subscription(it)) => it.name == Some(wanted),
        Definition::Operation(OperationDefinition::SelectionSet(_)) => false,
        Definition::Fragment(_) => true,
    });
    Some(if document.definitions.is_empty() { NO_OPERATION.to_owned() } else { document.to_string() })
}
