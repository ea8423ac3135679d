//! Naming the operation that a request asks for, and telling whether it may write.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use yardstick_golden::shortened;
use yardstick_inventory::{VARIABLE, generalised, graphql_operations};
use yardstick_vocabulary::Vocabulary;

use super::request::{Request, is_safe, values};
use crate::drafting::discover::is_safe_link;

/// After so many different segments below one path, further ones are taken for names, such as those of articles.
const MAX_SIBLINGS: usize = 40;
/// The most paths whose segments are remembered.
const MAX_PATHS: usize = 5000;
const MAX_NAME: usize = 200;
/// A longer body is not searched for a call. The parser of GraphQL recurses.
const MAX_CALL: usize = 64 << 10;

pub(super) struct Operation {
    /// Such as `GET /tasks/{}`, `rpc getTask` or `query tasks`.
    pub name: String,
    pub may_write: bool,
}

/// The segments that were seen below each path.
#[derive(Default)]
pub(super) struct Operations(HashMap<String, HashSet<String>>);

/// The JSON-RPC or GraphQL call that `request` carries.
fn call_of(request: &Request) -> Option<Operation> {
    let sent: Value = match request.body.as_deref()? {
        [] => {
            url::form_urlencoded::parse(request.target.split_once('?')?.1.as_bytes()).into_owned().collect()
        }
        body if body.len() <= MAX_CALL => serde_json::from_slice(body).ok()?,
        _ => return None,
    };
    if let Some(method) = sent["method"].as_str().filter(|_| sent.get("jsonrpc").is_some()) {
        return Some(Operation { name: format!("rpc {method}"), may_write: true });
    }
    let fields = graphql_operations(sent["query"].as_str()?);
    // A form of another API may have a field `query` too, and then it has others beside it.
    let is_graphql =
        |key: &String| ["query", "variables", "operationName", "extensions"].contains(&key.as_str());
    let is_read =
        fields.iter().all(|it| it.starts_with("query ")) && sent.as_object()?.keys().all(is_graphql);
    let may_write = !is_read || !matches!(request.method.as_str(), "GET" | "POST");
    Some(Operation { name: fields.into_iter().next()?, may_write })
}

impl Operations {
    fn path_of(&mut self, target: &str) -> String {
        let general = shortened(generalised(target, &|it| it.contains(['@', '%'])), MAX_NAME);
        let (path, query) = general.split_at(general.find('?').unwrap_or(general.len()));
        let mut name = String::new();
        for segment in path.split('/').skip(1) {
            let has_room = self.0.len() < MAX_PATHS || self.0.contains_key(&name);
            let is_known = has_room && {
                let siblings = self.0.entry(name.clone()).or_default();
                siblings.contains(segment)
                    || (siblings.len() < MAX_SIBLINGS && siblings.insert(segment.to_owned()))
            };
            name = format!("{name}/{}", if is_known { segment } else { VARIABLE });
        }
        name + query
    }

    pub fn of(&mut self, request: &Request, vocabulary: &Vocabulary) -> Operation {
        if let Some(call) = call_of(request) {
            return Operation { name: shortened(call.name, MAX_NAME), ..call };
        }
        let is_overridden = values(&request.headers, "x-http-method-override").next().is_some()
            || request.target.contains("_method=");
        let target = percent_encoding::percent_decode_str(&request.target).decode_utf8_lossy();
        let is_harmless = is_safe_link(vocabulary, &target, "")
            && !vocabulary.is_destructive(target.split('?').next().unwrap_or(""));
        let is_read = is_safe(&request.method) && !is_overridden && is_harmless;
        let method = shortened(request.method.clone(), MAX_NAME);
        Operation { name: format!("{method} {}", self.path_of(&request.target)), may_write: !is_read }
    }
}
