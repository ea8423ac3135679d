//! A collection's draft sends what Newman, Postman's own runner, sends.

use std::process::Command;

use super::*;
use crate::support::{Request, skip};

/// Where `.ci/setup` installs it.
const NEWMAN: &str = "/var/tmp/yardstick-newman/node_modules/newman/bin/newman.js";
const HEADERS: [&str; 7] =
    ["authorization", "accept", "accept-language", "origin", "referer", "x-request-id", "x-who"];

fn shop() -> App {
    App::new(|request| match request.path.as_str() {
        "/login" => Reply::json(json!({"session": {"token": "k3Jd92LmQx71", "user": {"name": "ann"}}})),
        "/moved" | "/stays" => Reply::redirect("/landed"),
        _ => Reply::json(json!({})),
    })
}

/// What an app would make of each request.
fn meanings(app: &App) -> Vec<Value> {
    let meaning = |request: &Request| {
        let media = request.header("content-type").and_then(|media| media.split(';').next());
        let body = if request.json().is_null() { request.text().into() } else { request.json() };
        let query: Vec<_> = url::form_urlencoded::parse(request.query.as_bytes()).collect();
        let headers = HEADERS.map(|name| request.header(name).filter(|value| *value != "*/*"));
        json!([request.method, request.path, query, headers, media, body])
    };
    app.requests().iter().filter(|request| request.path != "/").map(meaning).collect()
}

fn collection(base: &str) -> Value {
    let item = |method: &str, path: &str, more: Value| {
        let mut request = json!({"method": method, "url": format!("{{{{base}}}}{path}")});
        more.as_object().into_iter().flatten().for_each(|(key, value)| request[key] = value.clone());
        json!({"name": path, "request": request})
    };
    let with = |mut item: Value, key: &str, value: Value| {
        item[key] = value;
        item
    };
    let raw = |text: &str, language: Value| json!({"body": {"mode": "raw", "raw": text, "options": {"raw": {"language": language}}}});
    let oauth = |key: &str, value: &str| json!({"auth": {"type": "oauth2", "oauth2": [{"key": "accessToken", "value": "{{token}}"}, {"key": key, "value": value}]}});
    let headers = |pairs: &[(&str, &str)]| -> Value {
        pairs.iter().map(|(key, value)| json!({"key": key, "value": value})).collect()
    };
    let script = [
        "var body = JSON.parse(responseBody);",
        "var s = body.session || {};",
        "pm.globals.set('token', s.token);",
        "who = (s.user || {}).name;",
        "pm.globals.set('who', who);",
    ];
    let typed = [
        ("Accept", "text/html,*/*"),
        ("Accept-Language", "pt"),
        ("Origin", "https://other.test"),
        ("Referer", "https://other.test/a"),
        ("X-Request-Id", "mine"),
        ("X-Who", "{{who}}"),
    ];
    let commented = "{\n // a dozen\n \"count\": 12, /* of */ \"site\": \"http://a.test/*b*/\" }";
    let by_header = json!({"header": headers(&[("Content-Type", "application/json")]), "body": {"mode": "raw", "raw": commented}});
    json!({
        "info": {"name": "shop", "schema": "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"},
        "variable": [
            {"key": "base", "value": base},
            {"key": "size", "value": "007", "type": "number"},
            {"key": "flag", "value": "false", "type": "boolean"},
            {"key": "off", "value": false, "type": "boolean"},
        ],
        "item": [
            with(item("POST", "/login", json!({})), "event", json!([{"listen": "test", "script": {"exec": script}}])),
            item("GET", "/typed", json!({"header": headers(&typed)})),
            item("POST", "/comments", raw(commented, "json".into())),
            item("POST", "/comments-by-header", by_header),
            item("POST", "/broken", raw("{\"a\": }", "json".into())),
            item("POST", "/plain", json!({"body": {"mode": "raw", "raw": "{\"a\": 1}"}})),
            item("POST", "/xml", raw("<a>//b</a>", "xml".into())),
            item("POST", "/types", raw("[{{size}}, {{flag}}, {{off}}]", "json".into())),
            item("GET", "/left-over", raw("{\"left\": 1}", "json".into())),
            item("GET", "/left-over-form", json!({"body": {"mode": "formdata", "formdata": []}})),
            with(item("GET", "/meant", raw("[1]", "json".into())), "protocolProfileBehavior", json!({"disableBodyPruning": true})),
            item("GET", "/prefix", oauth("headerPrefix", "Token")),
            item("GET", "/no-prefix", oauth("headerPrefix", "")),
            item("GET", "/in-query", oauth("addTokenTo", "queryParams")),
            item("POST", "/graphql", json!({"body": {"mode": "graphql", "graphql": {"query": "{ a }", "variables": ""}}})),
            item("POST", "/moved", json!({})),
            {"name": "no redirects", "protocolProfileBehavior": {"followRedirects": false}, "item": [item("GET", "/stays", json!({}))]},
        ],
    })
}

#[test]
fn a_draft_sends_what_newman_sends() {
    if !std::path::Path::new(NEWMAN).is_file() {
        return skip("Newman is not installed; run .ci/setup");
    }
    let (theirs, ours) = (shop(), shop());
    let suite = Suite::new(&[("c.json", &collection(&theirs.url).to_string())]);
    let mut newman = Command::new("node");
    newman
        .args([NEWMAN, "run", "c.json"])
        .current_dir(suite.root())
        .env("NO_PROXY", "*")
        .env("no_proxy", "*");
    Run::of(&mut newman).exits(0);

    suite.run(&["import", "postman", "c.json"]).exits(0);
    suite.record(&shop()).exits(0);
    suite.replay(&ours).exits(0);
    let (mut theirs, ours) = (meanings(&theirs), meanings(&ours));
    // After a redirect, Newman names the first address in a `Referer`.
    theirs.iter_mut().filter(|it| it[1] == "/landed").for_each(|it| it[3][4] = Value::Null);
    theirs.iter().zip(&ours).for_each(|(theirs, ours)| assert_eq!(theirs, ours));
    assert_eq!((theirs.len(), ours.len()), (18, 18));
}

#[test]
fn an_item_with_no_request_and_an_address_that_is_not_set_are_noted() {
    let collection = json!({"item": [
        {"name": "placeholder", "event": []},
        {"name": "a", "request": "{{URL}}/orders"},
        {"name": "b", "request": "{{URL}}customers/new"},
    ]});
    let suite = Suite::new(&[("c.json", &collection.to_string())]);
    let run = suite.run(&["import", "postman", "c.json"]).exits(0);
    run.says("placeholder` has no request").says("the address in URL is not known");
    has(&suite.read("probes/c.yaml"), &["get: /orders\n", "get: /customers/new\n"]);
}
