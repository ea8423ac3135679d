//! Inventories, gaps and the two figures of coverage.

mod frameworks;
mod requests;
#[path = "../support/mod.rs"]
mod support;

use support::{App, Reply, Suite, json};

const PROBES: &str = "probes:
  - name: list
    covers: [tasks.list]
    steps: [{ get: /tasks }, { get: /tasks/7 }]
  - name: add
    covers: [tasks.add]
    steps: [{ post: /tasks }, { delete: /tasks/7 }]
";
const FEATURES: &str = "features:
  - { id: tasks.list, domain: Tasks, title: List tasks }
  - { id: tasks.add, domain: Tasks, title: Add a task, partial: only by the API }
  - { id: auth.ldap, domain: Accounts, title: LDAP, excluded: needs a directory }
";
const API: &str = "exclude:
  - { tag: admin, reason: not being rewritten }
operations:
  - { id: GET /tasks }
  - { id: POST /tasks }
  - { id: 'GET /tasks/{id}' }
  - { id: 'DELETE /tasks/{id}', partial: only the refusal }
  - { id: GET /admin, tag: admin }
";

fn app(total: u32) -> App {
    App::new(move |request| match request.route() {
        ("DELETE", _) => Reply::empty(403),
        ("GET", "/tasks") => Reply::json(json!({"total": total})),
        _ => Reply::json("{}"),
    })
}

fn unrecorded() -> Suite {
    Suite::new(&[
        ("probes/a.yaml", PROBES),
        ("inventory/features.yaml", FEATURES),
        ("inventory/api.yaml", API),
    ])
}

fn recorded() -> Suite {
    let suite = unrecorded();
    suite.record(&app(1)).exits(0);
    suite
}

#[test]
fn what_the_suite_covers_and_what_the_target_passes_are_two_figures() {
    let run = recorded().replay(&app(2)).exits(1).says("1 passing, 2 of 3 covered (1 in part), 1 excluded");
    let features = &run.report["coverage"]["features"];
    assert_eq!(
        (&features["groups"][0]["name"], &features["groups"][0]["failing"]),
        (&json!("Tasks"), &json!(1))
    );
    assert_eq!(features["items"][0]["tests"], json!(["probes/a: list"]));
    assert_eq!(run.report["coverage"]["operations"]["items"][3]["outcomes"], json!(["denied"]));
}

#[test]
fn a_target_that_answers_nothing_lowers_progress_and_not_coverage() {
    let run = recorded().replay(&App::new(|_| Reply::empty(404))).exits(1);
    let operations = &run.report["coverage"]["operations"];
    assert_eq!([&operations["covered"], &operations["gaps"], &operations["passing"]], [3, 0, 0]);
}

#[test]
fn a_gap_fails_check_and_a_full_replay_but_neither_record_nor_a_selection() {
    let (suite, app) = (unrecorded(), app(1));
    suite.edit("inventory/features.yaml", ", excluded: needs a directory", "");
    suite.record(&app).exits(0).says("1 gap");
    suite.run(&["check"]).exits(4).says("`auth.ldap`").says("inventory/features.yaml:4");
    suite.run(&["coverage"]).exits(4).says("auth.ldap");
    assert_eq!(suite.replay(&app).exits(4).report["guards"][0]["guard"], "gap");
    let part = suite.run(&["replay", "--base-url", &app.url, "--only", "*list"]).exits(0).says("1 gap");
    assert_eq!(part.report["coverage"]["features"]["items"][1]["progress"], "unknown");
}

#[test]
fn refusals_alone_do_not_cover_an_operation_and_partial_needs_a_test() {
    let suite = recorded();
    suite.edit("inventory/api.yaml", ", partial: only the refusal", "");
    suite.edit("inventory/features.yaml", "excluded:", "partial:");
    suite.run(&["check"]).exits(4).says("never succeeds in a test (only denied)").says("`auth.ldap`");
}

#[test]
fn a_broken_inventory_is_invalid_with_its_file_and_line() {
    for (file, old, new, place, words) in [
        ("probes/a.yaml", "tasks.add", "tasks.ad", "probes/a.yaml:6", "did you mean `tasks.add`?"),
        ("inventory/features.yaml", "needs a directory", "' '", "features.yaml:4", "the reason is blank"),
        ("inventory/features.yaml", "needs a directory", "true", "features.yaml:4", "expected a reason"),
        ("inventory/features.yaml", "auth.ldap", "tasks.add", "features.yaml:4", "features.yaml:3 too"),
        ("inventory/api.yaml", "GET /admin", "admin", "api.yaml:8", "is not an operation"),
        ("inventory/api.yaml", "tag: admin, reason", "reason", "api.yaml:2", "what it excludes"),
    ] {
        let suite = unrecorded();
        suite.edit(file, old, new);
        suite.run(&["check"]).exits(2).says(place).says(words);
        suite.record(&app(1)).exits(2).says(place);
    }
}

#[test]
fn an_exclusion_of_what_is_covered_is_stale() {
    let suite = recorded();
    suite.edit("inventory/features.yaml", "List tasks", "List tasks, excluded: later");
    suite.edit("inventory/api.yaml", "exclude:", "exclude:\n  - { match: 'POST *', reason: later }");
    suite.edit("inventory/features.yaml", "a directory", "a server");
    let run = suite.run(&["check"]).exits(0).says("the exclusion of `tasks.list` is stale");
    run.says("api.yaml:2: this exclusion is stale").says("coverage.md is out of date");
    suite.run(&["coverage", "--write"]).exits(0).never_says("out of date");
}

#[test]
fn a_suite_with_no_inventory_runs_and_is_told_so_once() {
    let (suite, app) = (Suite::new(&[("probes/a.yaml", PROBES)]), app(1));
    suite.record(&app).exits(0);
    let run = suite.replay(&app).exits(0);
    assert_eq!(run.output().matches("coverage is unknown").count(), 1);
    assert!(run.report["coverage"].is_null());
    suite.write("inventory/api.yaml", API);
    suite.run(&["check"]).exits(0).says("4 of 5 covered");
}

#[test]
fn recording_again_or_in_part_changes_no_byte_and_keeps_no_value_of_the_run() {
    let suite = unrecorded().env("SHARE_KEY", "open sesame");
    suite.edit(
        "probes/a.yaml",
        "{ post: /tasks }",
        "{ post: /tasks }, { get: '/s/${env:SHARE_KEY}/x-${unique}' }",
    );
    suite.record(&app(1)).exits(0);
    let (before, app) = (suite.files("inventory"), app(1));
    assert!(before["inventory/traffic.json"].contains(r#""GET /s/{}/x-{}": ["success"]"#), "{before:?}");
    suite.record(&app).exits(0);
    suite.run(&["record", "--base-url", &app.url, "--only", "*add"]).exits(0);
    assert_eq!(suite.files("inventory"), before);
}

#[test]
fn calls_are_counted_by_their_names_and_their_errors() {
    let probe = "probes: [{ name: a, steps: [{ rpc: add }, { rpc: wipe }, { rpc: getOne }, { rpc: edit },
        { graphql: '{ mine: tasks { id } }' }] }]";
    let api = "operations: [{ id: rpc add }, { id: rpc wipe }, { id: rpc getOne }, { id: rpc edit }, { id: query tasks }]";
    let config = "format = 1\n[target]\nrpc_path = '/rpc'";
    let suite =
        Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", probe), ("inventory/api.yaml", api)]);
    let app = App::new(|request| {
        Reply::json(match request.json()["method"].as_str() {
            Some("add") => json!({"result": true}),
            Some("wipe") => json!({"error": {"code": 403}}),
            Some(_) => json!({"result": null}),
            None => json!({"data": {"mine": []}}),
        })
    });
    suite.record(&app).exits(0);
    let run = suite.replay(&app).exits(4);
    let outcomes: Vec<_> =
        (0..5).map(|n| &run.report["coverage"]["operations"]["items"][n]["outcomes"][0]).collect();
    assert_eq!(outcomes, ["success", "denied", "not-found", "invalid", "success"]);
}

#[test]
fn a_denial_that_succeeds_on_the_original_gets_a_warning() {
    let probes = "probes:\n- { name: bob cannot add, steps: [{ post: /tasks }] }\n- { name: bob cannot delete, steps: [{ delete: /tasks/7 }] }";
    let run = Suite::new(&[("probes/a.yaml", probes)]).record(&app(1)).exits(0);
    run.says("bob cannot add` reads like a denial").never_says("bob cannot delete` reads");
}

#[test]
fn tables_that_no_test_changes_or_reads_are_listed() {
    let suite = unrecorded();
    let path = suite.path("app.db");
    let tables = "create table written (n); create table asked (n); create table forgotten (n)";
    rusqlite::Connection::open(&path).unwrap().execute_batch(tables).unwrap();
    suite.write("yardstick.toml", format!("format = 1\n[stores.main]\nurl = 'sqlite:{}'", path.display()));
    suite.edit("probes/a.yaml", "{ get: /tasks }", "{ sql: select n from asked }");
    let app = App::new(move |request| {
        if request.method == "POST" {
            rusqlite::Connection::open(&path)
                .unwrap()
                .execute_batch("insert into written values (1)")
                .unwrap();
        }
        Reply::json("{}")
    });
    suite.record(&app).exits(0);
    suite.run(&["record", "--base-url", &app.url, "--only", "*list"]).exits(0);
    assert!(suite.read("inventory/coverage.md").ends_with("listed.\n\n- main: forgotten\n"));
}
