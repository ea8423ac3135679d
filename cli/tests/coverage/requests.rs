//! Which operation a request counts for.

use crate::support::{App, Reply, Suite, Value, json, probes};

/// The ids of the operations that `steps` cover, in the inventory's order.
pub fn covered(suite: &Suite, steps: &str, app: &App, base_path: &str) -> Vec<String> {
    suite.write("probes/a.yaml", probes(&[("one", steps)]));
    let url = format!("{}{base_path}", app.url);
    suite.run(&["record", "--base-url", &url]).exits(0);
    let report = suite.run(&["replay", "--base-url", &url]).report;
    let items = report["coverage"]["operations"]["items"].as_array().into_iter().flatten();
    let covered =
        items.filter(|item| item["outcomes"].as_array().is_some_and(|it| it.contains(&"success".into())));
    covered.filter_map(|item| Some(item["id"].as_str()?.to_owned())).collect()
}

fn listing(ids: &[&str]) -> Suite {
    let items: Vec<_> = ids.iter().map(|id| json!({"id": id})).collect();
    Suite::new(&[("inventory/api.yaml", &json!({"operations": items}).to_string())])
}

pub fn agreeable() -> App {
    App::new(|_| Reply::json(json!({"data": {}})))
}

#[test]
fn a_version_in_a_path_chooses_the_operation_and_a_request_that_matches_none_is_listed() {
    let suite = listing(&["GET /api/2/x", "GET /api/2/y/{id}", "GET /api/4/y/{id}"]);
    let steps = "{ get: /api/3/x }, { get: /api/4/y/17 }";
    assert_eq!(covered(&suite, steps, &agreeable(), ""), ["GET /api/4/y/{id}"]);
    assert!(suite.read("inventory/traffic.json").contains("GET /api/4/y/{}"));
    suite.run(&["coverage"]).exits(4).says("match no operation\n  GET /api/{other}/x\n\n");
}

#[test]
fn only_the_graphql_operation_that_runs_counts_however_it_is_sent_and_a_search_is_no_call() {
    let suite = listing(&["query a", "query b", "query c", "query d", "query e", "rpc milk"]);
    let steps = "{ post: /graphql, json: { query: 'query A { a } query B { b }', operationName: B } }, \
        { get: /graphql, query: { query: '{ c }' } }, \
        { post: /batch, json: [{ query: '{ d }' }, { query: '{ e }' }] }, \
        { post: /search, json: { query: milk } }";
    let app = App::new(|request| match request.path.as_str() {
        "/batch" => Reply::json(json!([{"errors": [{"message": "no"}]}, {"data": {}}])),
        _ => Reply::json(json!({"data": {}})),
    });
    assert_eq!(covered(&suite, steps, &app, ""), ["query b", "query c", "query e"]);
}

#[test]
fn each_call_of_a_batch_counts_by_its_own_answer() {
    let call = |id, method| json!({"jsonrpc": "2.0", "id": id, "method": method});
    let batch = Value::from(vec![call(1, "add"), call(2, "remove")]);
    let app =
        App::new(|_| Reply::json(json!([{"id": 2, "error": {"code": 403}}, {"id": 1, "result": "done"}])));
    let steps = format!("{{ post: /rpc, json: {batch} }}");
    assert_eq!(covered(&listing(&["rpc add", "rpc remove"]), &steps, &app, ""), ["rpc add"]);
}

#[test]
fn a_specs_base_path_counts_once_under_a_base_url_that_has_it_and_is_needed_under_any_other() {
    let suite = listing(&["GET /v1/notes"]);
    assert_eq!(covered(&suite, "{ get: /notes }", &agreeable(), "/shop/v1"), ["GET /v1/notes"]);
    assert_eq!(covered(&suite, "{ get: /notes }", &agreeable(), "/v2"), [""; 0]);
}
