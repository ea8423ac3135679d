//! `finally`, and causes that lie outside the test that shows them.

use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    DeleteFails,
    DeleteDoesNothing,
    CreateFails,
    NoProjects,
}

/// Keeps projects and tasks, each with an id and a name.
fn app(fault: Fault) -> App {
    App::with_state((Vec::<(String, Value)>::new(), 100), move |(rows, id), request| match request.route() {
        ("POST", "/tasks") if fault == Fault::CreateFails => Reply::empty(500),
        (_, "/projects") if fault == Fault::NoProjects => Reply::empty(501),
        ("POST", path) => {
            *id += 1;
            rows.push((format!("{path}/{id}"), json!({"id": id, "name": request.json()["name"]})));
            Reply::json(&rows[rows.len() - 1].1)
        }
        ("DELETE", _) if fault == Fault::DeleteFails => Reply::empty(500),
        ("DELETE", path) => {
            rows.retain(|(own, _)| own != path || fault == Fault::DeleteDoesNothing);
            Reply::empty(204)
        }
        (_, path) => Reply::json(
            rows.iter().filter(|row| row.0.starts_with(path)).map(|row| row.1.clone()).collect::<Value>(),
        ),
    })
}

const SEED: &str = r#"seed:
  - { post: /projects, json: { name: Web }, bind: { "project:Web": $.id } }
  - { post: /boards, json: { name: Main, project: "${project:Web}" }, bind: { "board:Main": $.id } }
  - { post: /users, json: { name: Ann }, bind: { "user:Ann": $.id } }
snapshot:
  - get: /users
"#;
const PROBES: &str = r#"probes:
  - name: adds
    steps:
      - { post: /tasks, json: { name: Launch }, bind: { "task:Launch": $.id } }
    finally:
      - delete: /tasks/${task:Launch}
      - get: /cleaned
  - { name: lists, steps: [{ get: /tasks }] }
  - { name: project, steps: [{ get: "/projects/${project:Web}" }] }
  - { name: board, steps: [{ get: "/boards/${board:Main}" }] }
"#;

fn recorded() -> Suite {
    let suite = Suite::new(&[("seed.yaml", SEED), ("probes/a.yaml", PROBES)]);
    let legacy = [app(Fault::None), app(Fault::None)];
    suite.run(&["record", "--base-url", &legacy[0].url, "--base-url", &legacy[1].url]).exits(0);
    suite
}

#[test]
fn a_refused_recording_names_the_clean_up_that_failed() {
    let suite = Suite::new(&[("seed.yaml", SEED), ("probes/a.yaml", PROBES)]);
    let legacy = [app(Fault::DeleteFails), app(Fault::None)];
    let run = suite.run(&["record", "--base-url", &legacy[0].url, "--base-url", &legacy[1].url]);
    run.exits(1).says("may follow from the clean-up of `probes/a: adds`");
}

#[test]
fn a_clean_up_that_fails_or_leaves_rows_is_named_as_the_cause_of_what_follows() {
    let suite = recorded();
    suite.replay(&app(Fault::None)).exits(0);
    for (fault, cause) in [
        (Fault::DeleteFails, "failed at probes/a.yaml:6"),
        (Fault::DeleteDoesNothing, "left that test's data"),
    ] {
        let run = suite.replay(&app(fault)).exits(1);
        assert_eq!((run.verdict("adds"), run.verdict("lists")), ("pass", "differs"));
        let note = run.test("lists")["notes"].to_string();
        assert!(note.contains("clean-up of `probes/a: adds`") && note.contains(cause), "{note}");
    }
}

#[test]
fn a_clean_up_runs_after_a_failure_but_for_steps_with_unbound_symbols() {
    let (suite, app) = (recorded(), app(Fault::CreateFails));
    let run = suite.replay(&app).exits(1);
    assert_eq!((run.verdict("adds"), run.verdict("lists")), ("differs", "pass"));
    assert_eq!(app.requests_to("/cleaned").len(), 1);
    assert!(app.requests().iter().all(|request| request.method != "DELETE"));
}

#[test]
fn a_failed_seed_step_blocks_only_the_tests_that_need_it_and_is_named_as_their_one_cause() {
    let run = recorded().replay(&app(Fault::NoProjects)).exits(1);
    let verdicts = ["seed", "snapshot", "adds", "project", "board"].map(|name| run.verdict(name));
    assert_eq!(verdicts, ["differs", "pass", "pass", "blocked", "blocked"]);
    for name in ["project", "board"] {
        assert_eq!(
            run.test(name)["blocked_by"],
            json!({"step": "post /projects", "file": "seed.yaml", "line": 2})
        );
    }
    assert!(run.test("seed")["differences"].as_array().unwrap().iter().all(|found| found["line"] == 2));
}

#[test]
fn a_second_replay_on_one_instance_is_told_so_and_passes_once_the_seed_cleans_up() {
    let (suite, used) = (recorded(), app(Fault::None));
    suite.replay(&used).exits(0);
    let run = suite.replay(&used).exits(1).says("--reset");
    assert!(run.stdout.find("does not look fresh").unwrap() < run.stdout.find("DIFFERS").unwrap(), "{run}");

    suite.write("seed.yaml", format!("{SEED}finally:\n  - delete: /users/${{user:Ann}}\n"));
    let cleaned = app(Fault::None);
    suite.replay(&cleaned).exits(0);
    suite.replay(&cleaned).exits(0);
    suite.replay(&app(Fault::DeleteFails)).says("the seed's clean-up failed at seed.yaml:8");
}
