//! Filling the inventories of operations and journeys.

mod support;

use support::{App, Reply, Suite, json};

const API: &str = "inventory/api.yaml";
const SWAGGER: &str = r#"{"swagger": "2.0", "basePath": "/v1", "paths": {
    "/a/{id}": {"get": {"tags": ["a"], "summary": "Get: one"}, "parameters": []}, "/b": {"post": {}}}}"#;

#[test]
fn discovering_again_keeps_reasons_and_comments_and_shows_what_changed() {
    let suite = Suite::new(&[("spec.json", SWAGGER)]);
    suite.run(&["discover", "api", "spec.json"]).exits(0).says("2 operations: 2 new");
    suite.edit(
        API,
        r#""Get: one" }"#,
        "\"Get: one\",\n      excluded: unused }  # asked Kim\nexclude:\n  - { match: '*/c', reason: later }",
    );
    let edited = suite.read(API);
    suite.run(&["discover", "api"]).exits(0).says("0 new, 0 gone");
    assert_eq!(suite.read(API), edited);

    suite.write("spec.json", SWAGGER.replace("/b", "/c").replace("{id}", "{key}"));
    suite.run(&["discover", "api", "--dry-run"]).exits(0).says("gone  POST /v1/b").says("1 new, 1 gone");
    assert_eq!(suite.read(API), edited);
    suite.run(&["discover", "api", "--prune"]).exits(0).says("new  POST /v1/c  (excluded: later)");
    let expected =
        edited.replace("  - { id: POST /v1/b }\n", "").replace("Kim\n", "Kim\n  - { id: POST /v1/c }\n");
    assert_eq!(suite.read(API), expected);
}

#[test]
fn openapi_is_read_across_files_and_what_is_broken_is_skipped_with_a_warning() {
    let spec = "openapi: 3.1.0
servers: [{ url: 'https://example.com/{v}', variables: { v: { default: v3 } } }]
paths:
  /pets: { $ref: 'parts/pets.yaml#/pets' }
  /loop: { $ref: '#/paths/~1loop' }
  /far: { $ref: 'https://example.invalid/far.yaml' }
  /odd: { get: 7, put: { responses: { 200: { description: ok } } } }
";
    let pets = "pets: { $ref: '#/real' }\nreal: { get: { parameters: [{ $ref: 'limit.yaml' }] } }";
    let suite =
        Suite::new(&[("spec.yaml", spec), ("parts/pets.yaml", pets), ("parts/limit.yaml", "name: limit")]);
    let run = suite.run(&["discover", "api", "spec.yaml"]).exits(0).says("GET /v3/pets").says("PUT /v3/odd");
    run.says("in a circle").says("is not fetched").says("skipped `GET /odd`").never_says("parameter");
}

#[test]
fn a_spec_and_a_graphql_schema_are_asked_of_the_target() {
    let schema = json!({"queryType": {"name": "Q"}, "types": [{"name": "Q", "fields": [{"name": "tasks"}]}]});
    let app = App::new(move |request| match request.route() {
        ("GET", "/spec") => Reply::text("openapi: 3.0.0\npaths:\n  /a:\n    get: {}\n"),
        ("POST", "/graphql") => Reply::json(json!({"data": {"__schema": schema}})),
        _ => Reply::empty(404),
    });
    let suite = Suite::new(&[]);
    suite.run(&["discover", "api", "--base-url", &app.url, "--get", "/spec"]).exits(0).says("GET /a");
    suite
        .run(&["discover", "api", "--base-url", &app.url, "--graphql"])
        .exits(0)
        .says("query tasks")
        .says("0 gone");
    suite.run(&["discover", "api", "--base-url", &app.url, "--get", "/no"]).exits(3).says("status 404");
    assert!(suite.read(API).contains("spec: { get: /spec }"));
}

#[test]
fn source_is_read_by_a_pattern_or_a_preset_and_routes_from_a_listing() {
    let php = "<?php class Tasks { public function add() {} }";
    let suite = Suite::new(&[
        ("src/app.js", "app.get('/tasks/:id', show)"),
        ("src/Tasks.php", php),
        ("src/vendor/Other.php", &php.replace("add", "foreign")),
        ("routes.txt", "posts GET /posts(.:format) posts#index"),
    ]);
    let pattern = r"app\.(?<method>\w+)\('(?<path>[^']+)'";
    suite.run(&["discover", "api", "src", "--pattern", pattern]).exits(0).says("GET /tasks/{id}");
    suite
        .run(&["discover", "api", "src", "--preset", "php-methods"])
        .exits(0)
        .says("rpc add")
        .never_says("foreign");
    suite.run(&["discover", "api", "routes.txt"]).exits(0).says("GET /posts  posts#index");
}

#[test]
fn what_lists_no_operations_is_refused_and_nothing_is_written() {
    let suite = Suite::new(&[("notes.txt", "hello"), ("cut.json", "{\n\"paths\": {\n")]);
    suite.run(&["discover", "api", "notes.txt"]).exits(2).says("lists no operations");
    suite.run(&["discover", "api", "cut.json"]).exits(2).says("cut.json:3");
    suite.run(&["discover", "api", ".", "--pattern", "no group"]).exits(2).says("(?<path>");
    suite.run(&["discover", "api"]).exits(2).says("--get PATH");
    assert!(!suite.path(API).exists());
}

#[test]
fn the_crawler_acts_as_each_identity_and_follows_only_plain_links() {
    let elsewhere = App::new(|_| Reply::html("another site"));
    let links = [
        "/tasks/1",
        "/tasks/2",
        "/tasks/3",
        "/admin",
        "/logout",
        "/t/1/delete",
        "/up?csrf=1",
        "/exit",
        "/heavy",
        &elsewhere.url,
    ];
    let home: String = links.iter().map(|link| format!("<a href='{link}'>a link</a>")).collect();
    let app = App::new(move |request| match request.route() {
        ("POST", "/login") => Reply::empty(204).header("Set-Cookie", "who=boss"),
        (_, "/") => Reply::html(format!("<title>Home</title>{home}<form action='/form'></form>")),
        (_, "/exit") => Reply::redirect("/logout"),
        (_, "/admin") if request.cookie("who").is_none() => Reply::html("no").status(403),
        _ => Reply::html("<p>a page"),
    });
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[identities.boss]\nlogin = [{ post = '/login' }]"),
        ("probes/a.yaml", "probes: [{ name: a, steps: [{ get: / }, { get: /tasks/9 }] }]"),
    ]);
    suite
        .run(&["discover", "journeys", "--base-url", &app.url, "--skip", "/heavy*"])
        .exits(0)
        .says("3 journeys");
    let journeys = suite.read("inventory/journeys.yaml");
    assert!(
        journeys.contains("/admin, tag: admin, as: [boss]")
            && journeys.contains("Home, as: [anonymous, boss]")
    );
    for path in ["/logout", "/t/1/delete", "/up", "/form", "/heavy", "/tasks/3"] {
        assert!(app.requests_to(path).is_empty(), "{path}");
    }
    assert_eq!((app.requests_to("/login").len(), elsewhere.requests().len()), (1, 0));
    suite.record(&app).exits(0);
    suite.run(&["check"]).exits(4).says("the journey `/admin`").says("2 of 3 covered");
}
