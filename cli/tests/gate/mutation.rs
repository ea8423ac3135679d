//! Planted weak tests are named, and strong ones pass.

use std::collections::BTreeMap;

use rusqlite::Connection;

use crate::support::*;

/// Notes in memory. `POST /reset` makes it fresh.
fn notes() -> App {
    App::with_state((BTreeMap::<u64, String>::new(), 40), |(notes, last), request| {
        let id = request.path.rsplit('/').next().unwrap().parse().unwrap_or(0);
        let mut add = |text: String| {
            *last += 1;
            notes.insert(*last, text);
            *last
        };
        match request.route() {
            ("POST", "/notes") if request.json()["text"] == "" => {
                Reply::json(json!({"error": "empty"})).status(422)
            }
            ("POST", "/notes") => {
                let text = request.json()["text"].as_str().unwrap().to_owned();
                Reply::json(json!({"id": add(text.clone()), "text": text})).status(201)
            }
            ("POST", "/form") => Reply::redirect(&format!("/notes/{}", add(request.field("text").unwrap()))),
            ("POST", "/reset") => {
                (*notes, *last) = (BTreeMap::new(), 40);
                Reply::empty(204)
            }
            ("POST", "/notes/search") | ("GET", "/notes") => {
                Reply::json(json!(notes.values().collect::<Vec<_>>()))
            }
            ("GET", "/about") => {
                Reply::json(json!({"name": "notes", "build": {"number": 7, "tags": ["a", "b"]}}))
            }
            ("PUT", _) if notes.contains_key(&id) => {
                notes.insert(id, request.json()["text"].as_str().unwrap().to_owned());
                Reply::json(json!({"id": id, "text": notes[&id]}))
            }
            ("DELETE", _) if notes.remove(&id).is_some() => Reply::empty(204),
            ("GET", _) if notes.contains_key(&id) => Reply::json(json!({"id": id, "text": notes[&id]})),
            _ => Reply::empty(404),
        }
    })
}

const STRONG: &str = "probes:
  - name: strong
    covers: [add]
    steps:
      - { post: /notes, json: { text: '' } }
      - { post: /notes, json: { text: one }, bind: { 'note:one': $.id } }
      - { post: /notes/search }
      - { post: /form, form: { text: two }, follow: true, bind: { 'note:two': $.id } }
    finally:
      - delete: /notes/${note:one}
      - delete: /notes/${note:two}
";
const WEAK: &str = "probes:
  - name: weak
    covers: [edit]
    steps:
      - { post: /notes, json: { text: one }, bind: { 'note:one': $.id } }
      - put: /notes/${note:one}
        json: { text: two }
    finally:
      - delete: /notes/${note:one}
";
const FEATURES: &str = "features: [{ id: add, title: Add }, { id: edit, title: Edit }]";

fn recorded(files: &[(&str, &str)], app: &App) -> Suite {
    let suite = Suite::new(files);
    suite.record(app).exits(0);
    suite
}

fn mutate(suite: &Suite, app: &App, flags: &[&str]) -> Run {
    let reset = format!("curl -s --noproxy '*' -X POST {}/reset", app.url);
    suite.run(&[&["mutate", "--base-url", &app.url, "--reset", &reset], flags].concat())
}

fn both(app: &App) -> Suite {
    recorded(
        &[("probes/a.yaml", STRONG), ("probes/b.yaml", WEAK), ("inventory/features.yaml", FEATURES)],
        app,
    )
}

#[test]
fn a_write_that_is_never_read_back_is_named_with_the_read_that_would_kill_it() {
    let app = notes();
    let suite = both(&app);
    let run = mutate(&suite, &app, &["--report", "json=-"]).exits(4);
    let run = run.says("SURVIVED  probes/b: weak").says("probes/b.yaml:6").says("`get: /notes/${note:one}`");
    let report: Value = serde_json::from_str(&run.says("2 of 2 covered, 1 proven").stdout).unwrap();
    // The refusal and the search are no writes, and the page behind the form's redirect reads it back.
    assert_eq!(
        (&report["tests"][0]["killed"]["drop"], &report["tests"][0]["proven"]),
        (&json!(2), &json!(true))
    );
    assert_eq!(report["kinds"]["drop"], json!({"killed": 3, "survived": 1, "waived": 0, "percent": 75.0}));
    assert!(report["kinds"]["response"]["killed"].as_u64() > Some(50));
    // One for each of the two unmutated tests, and one for each mutant.
    assert_eq!(app.requests_to("/reset").len(), 6);

    suite.edit("probes/b.yaml", "    finally", "      - get: /notes\n    finally");
    suite.run(&["record", "--base-url", &app.url, "--only", "*weak"]).exits(0);
    suite.run(&["coverage"]).says("1 proven");
    mutate(&suite, &app, &[]).exits(0).says("1 unchanged since the last run").says("2 proven");
    assert!(suite.read("inventory/coverage.md").contains("2 proven"));
    let asked = app.requests().len();
    mutate(&suite, &app, &[]).exits(0).says("2 unchanged");
    assert_eq!(app.requests().len(), asked);
}

#[test]
fn a_waiver_needs_a_reason_and_a_survivor() {
    let app = notes();
    let suite = both(&app);
    suite.edit(
        "probes/b.yaml",
        "        json: { text: two }",
        "        json: { text: two }\n        waive: true",
    );
    mutate(&suite, &app, &[]).exits(2).says("a waiver needs a reason").says("probes/b.yaml:8");
    suite.edit("probes/b.yaml", "waive: true", "waive: { skip: it is write-only }");
    mutate(&suite, &app, &[]).exits(4).says("this waiver is stale");
    suite.edit("probes/b.yaml", "skip:", "drop:");
    mutate(&suite, &app, &[]).exits(0).says("1 waived").never_says("stale");
}

#[test]
fn an_over_wide_rule_is_named_and_fails_a_threshold() {
    let app = notes();
    let rule = "{ get: /about, rules: [{ path: $.build, match: ignore, reason: it changes }] }";
    let suite = recorded(&[("probes/a.yaml", &probes(&[("about", rule)]))], &app);
    mutate(&suite, &app, &[])
        .exits(0)
        .says("probes/a.yaml:2")
        .says("the rule `ignore $.build` lets")
        .says("0 of 1 test");
    suite.write("yardstick.toml", "format = 1\n[mutation]\nmin_score = 99\n");
    mutate(&suite, &app, &[]).exits(4).says("`min_score` asks for 99%");
    suite.edit("probes/a.yaml", "rules:", "waive: { response: it is the build's }, rules:");
    mutate(&suite, &app, &[]).exits(0);
    suite.edit("yardstick.toml", "99", "0.99");
    mutate(&suite, &app, &[]).exits(2).says("write 99");
}

#[test]
fn a_value_with_two_readings_is_open() {
    let soon = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%F").to_string();
    let app = App::new(move |_| Reply::json(json!({"due": soon})));
    let suite = recorded(&[("probes/a.yaml", &probes(&[("one", "{ get: /a }")]))], &app);
    suite.run(&["mutate", "--base-url", &app.url]).exits(0).says("lets a hard-coded value pass, at $.due");
}

#[test]
fn a_suite_can_require_the_results() {
    let app = notes();
    let suite = both(&app);
    suite.write("yardstick.toml", "format = 1\n[mutation]\nrequired = true\n");
    suite.run(&["check"]).exits(4).says("`probes/a: strong` and 1 more have no current mutation results");
    mutate(&suite, &app, &[]).exits(4);
    suite.run(&["check"]).exits(4).says("it never reads back the write");
    suite
        .run(&["replay", "--base-url", &app.url, "--evidence", "evidence.json", "--report", "json=-"])
        .exits(4)
        .says("WEAK");
    suite.run(&["verify", "evidence.json"]).exits(4);

    let honest = suite.read("guards/mutation.json");
    let mut forged: Value = serde_json::from_str(&honest).unwrap();
    forged["tests"]["probes/b: weak"]["mutants"]["survivors"] = json!([]);
    suite.write("guards/mutation.json", forged.to_string());
    suite.run(&["check"]).exits(4).says("`probes/b: weak` has no current mutation results");

    suite.write("guards/mutation.json", honest);
    suite.edit(
        "probes/b.yaml",
        "        json: { text: two }",
        "        json: { text: two }\n        waive: write-only",
    );
    suite.run(&["check"]).exits(0);
    suite
        .run(&["replay", "--base-url", &app.url, "--evidence", "evidence.json", "--report", "json=-"])
        .exits(0);
    suite.run(&["verify", "evidence.json"]).exits(0);
    suite.write("guards/mutation.json", "<<<<<<< ours");
    suite.run(&["verify", "evidence.json"]).exits(4);
    suite.run(&["check"]).exits(2).says("guards/mutation.json:1");
}

#[test]
fn a_new_waiver_and_a_lower_bar_are_weakenings() {
    let project = crate::project::Project::without(&[]);
    project.files.write("yardstick.toml", "format = 1\n[mutation]\nrequired = true\nmin_score = 99\n");
    project.commit();
    project.files.write("yardstick.toml", "format = 1\n");
    project.files.edit(
        "probes/notes.yaml",
        "- get: /note\n",
        "- { get: /note, waive: { response: why not } }\n",
    );
    let run = project.files.run(&["check", "--against", "HEAD"]).exits(4);
    run.says("no longer required")
        .says("a lower `min_score`")
        .says("a new waiver of the mutants of `get /note`");
}

#[test]
fn a_test_that_does_not_pass_is_not_mutated() {
    let suite = both(&notes());
    let other = App::new(|_| Reply::empty(404));
    suite.run(&["mutate", "--base-url", &other.url]).exits(1).says("it must pass as it is first");
    assert!(!suite.path("guards/mutation.json").exists());
    suite.run(&["mutate", "--base-url", &closed_port().0]).exits(3);
    suite.run(&["mutate", "--base-url", &other.url, "--only", "nothing"]).exits(3);
}

#[test]
fn on_one_instance_a_kill_counts_only_if_the_test_passes_again() {
    let suite = both(&notes());
    suite.run(&["mutate", "--base-url", &notes().url]).exits(4).says("3 of 4 killed").says("probes/b.yaml:6");
    let app = notes();
    mutate(&suite, &app, &["--again", "--reuse", "--only", "*strong"]).exits(0).says("2 of 2 killed");
    assert_eq!(app.requests_to("/reset").len(), 1);

    let untidy = probes(&[(
        "untidy",
        "{ post: /notes, json: { text: one } }, { post: /notes, json: { text: two } }, { get: /notes }",
    )]);
    let suite = recorded(&[("probes/a.yaml", &untidy)], &notes());
    let run = suite.run(&["mutate", "--base-url", &notes().url]).exits(3);
    run.says("NOT RUN").says("0 of 2 killed, 2 not run").says("--reset");
    assert!(!suite.path("guards/mutation.json").exists());
    mutate(&suite, &notes(), &["--reuse"]).exits(0).says("2 of 2 killed");
}

#[test]
fn a_store_tells_the_writes_of_json_rpc_from_reads_that_log_a_login() {
    let steps = "{ rpc: save }, { rpc: peek }, { rpc: refuse }, { rpc: getNextNumber }";
    let config = "format = 1\n[target]\nrpc_path = '/rpc'\n[stores.main]\nurl = 'sqlite:app.db'\n";
    let suite = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("calls", steps)]))]);
    let database = Connection::open(suite.path("app.db")).unwrap();
    database
        .execute_batch("create table notes (a); create table last_logins (a); create table numbers (a)")
        .unwrap();
    let app = App::with_state(database, |database, request| {
        let run = |sql| database.execute_batch(sql).unwrap();
        if request.path != "/rpc" {
            run("delete from notes; delete from numbers");
            return Reply::empty(204);
        }
        run("insert into last_logins values (1)");
        let result = match request.json()["method"].as_str().unwrap() {
            "save" => database.execute("insert into notes values (1)", []).ok().map(|rows| rows == 1),
            "getNextNumber" => {
                database.execute("insert into numbers values (1)", []).ok().map(|rows| rows == 1)
            }
            "peek" => database.query_row("select count(*) > 0 from notes", [], |row| row.get(0)).ok(),
            _ => None,
        };
        Reply::json(json!({"jsonrpc": "2.0", "id": request.json()["id"], "result": result.unwrap_or(false)}))
    });
    suite.record(&app).exits(0);
    let run = mutate(&suite, &app, &[]).exits(4).says("1 of 2 killed");
    run.says("the write `rpc getNextNumber`").says("`sql: select * from numbers where …`");
}
