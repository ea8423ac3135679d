//! Whether a reply says no.

use serde_json::Value;
use yardstick_probes::Reader;
use yardstick_wires::grpc::http_status;

use crate::binding::{Reply, is_something};

impl Reply {
    /// Whether the target said no: by its HTTP or gRPC status or its exit code, or by a JSON-RPC or GraphQL error.
    pub fn is_refusal(&self) -> bool {
        let body = self.body();
        self.is_plain_refusal()
            || (self.reader != Reader::Format1 && (is_rpc_1_error(body) || lacks_a_field(body)))
    }

    /// Whether it is a refusal in which no part of the answer is to be found.
    pub(super) fn is_plain_refusal(&self) -> bool {
        let body = self.body();
        let has_error_status = match &self.response {
            Some(response) => response.status >= 400,
            None if let Some(status) = self.observation["status"].as_str().and_then(http_status) => {
                status >= 400
            }
            None => self.texts.is_some() && self.observation.get("status").is_some_and(|code| code != 0),
        };
        let is_rpc_error = body.get("jsonrpc").is_some() && !body["error"].is_null();
        let is_graphql_error = body["errors"].is_array() && body.get("data").is_some_and(Value::is_null);
        has_error_status || is_rpc_error || is_graphql_error
    }
}

fn has_only(body: &Value, keys: &[&str]) -> bool {
    body.as_object().is_some_and(|map| map.keys().all(|key| keys.contains(&key.as_str())))
}

fn is_rpc_1_error(body: &Value) -> bool {
    has_only(body, &["id", "result", "error", "version"])
        && body.get("id").is_some()
        && body.get("result").is_some_and(Value::is_null)
        && is_something(&body["error"])
}

/// Whether this is a GraphQL reply whose errors took the place of its data, or of a field that is in no list.
fn lacks_a_field(body: &Value) -> bool {
    fn has_null(value: &Value) -> bool {
        value.is_null() || value.as_object().is_some_and(|fields| fields.values().any(has_null))
    }
    has_only(body, &["data", "errors", "extensions"])
        && body["errors"].get(0).is_some()
        && has_null(&body["data"])
}
