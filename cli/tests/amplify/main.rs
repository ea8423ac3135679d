//! `yardstick amplify`: the tests that it writes catch bugs which the written ones let through.

#![allow(clippy::unwrap_used)]

mod app;
mod boards;
mod boxes;
mod courses;
mod depots;
mod kennels;
mod labels;
mod orders;
mod quotas;
mod rig;
mod rooms;
mod shelves;
mod stamps;
#[path = "../support/mod.rs"]
mod support;
mod tickets;

use app::{Bug, notes};
use support::{App, Reply, Run, Suite};

const CONFIG: &str = r#"format = 1
[identities.ann]
default = true
bearer = "key-of-ann"
[identities.bob]
bearer = "key-of-bob"
[identities.ann-web]
login = [{ post = "/login", form = { name = "ann" } }]
[identities.bob-web]
login = [{ post = "/login", form = { name = "bob" } }]
"#;

const SEED: &str = r#"seed:
  - { post: /api/folders, json: { name: Home }, bind: { "folder:Home": $.id } }
  - { post: "/api/folders/${folder:Home}/notes", json: { title: Milk }, bind: { "note:Milk": $.id } }
snapshot:
  - get: /api/folders
"#;

const PROBES: &str = r#"probes:
  - name: keep a note
    covers: [notes]
    steps:
      - { post: /api/folders, json: { name: Work }, bind: { "folder:Work": $.id } }
      - { post: "/api/folders/${folder:Work}/notes", json: { title: Plan }, bind: { "note:Plan": $.id } }
      - { put: "/api/folders/${folder:Work}/notes/${note:Plan}", json: { title: Scheme } }
      - get: /api/folders/${folder:Work}/notes
      - { get: "/folders/${folder:Work}", as: ann-web }
      - post: /api/folders/${folder:Work}/archive
      - { get: /search, query: { q: Scheme }, as: ann-web }
    finally:
      - delete: /api/folders/${folder:Work}
"#;

const FILE: &str = "probes/amplified/notes.yaml";

fn suite() -> Suite {
    Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/notes.yaml", PROBES)])
}

fn amplify(suite: &Suite, app: &App, flags: &[&str]) -> Run {
    suite.run(&[&["amplify", "--disposable", "--base-url", &app.url], flags].concat())
}

#[test]
fn the_new_tests_catch_a_bug_of_each_kind_and_pass_with_other_ids() {
    let (written, amplified) = (suite(), suite());
    written.record(&notes(100, Bug::None)).exits(0);
    amplify(&amplified, &notes(100, Bug::None), &[]).exits(0).says(FILE).never_says("Decide whether");
    amplified.record(&notes(100, Bug::None)).exits(0).never_says("clean-up");
    amplified.replay(&notes(7000, Bug::None)).exits(0);
    for (bug, step) in [
        (Bug::AnyoneReads, "who: GET /api/folders/{}/notes as bob"),
        (Bug::ListsAllFolders, "who: GET /api/folders as bob"),
        (Bug::AnyNoteUnderOwnFolder, "whose: PUT /api/folders/{}/notes/{} with another's note in the path"),
        (Bug::UncheckedLink, "forgery: GET /folders/{}/notes/{}/pin with no CSRF token"),
        (Bug::UncheckedLength, "values: POST /api/folders/{}/notes with title of 101 characters"),
        (Bug::RawTitle, "text: GET /folders/{}"),
        (Bug::RawResults, "text: GET /search"),
        (Bug::TakesOwner, "values: POST /api/folders with owner added"),
        (Bug::EditsWhenArchived, "state: PUT /api/folders/{}/notes/{} after POST /api/folders/{}/archive"),
    ] {
        written.replay(&notes(7000, bug)).exits(0);
        let run = amplified.replay(&notes(7000, bug)).exits(1);
        assert!(
            run.report.to_string().contains(step),
            "{bug:?} does not show at `{step}`:\n{}",
            run.output()
        );
    }
}

#[test]
fn what_the_legacy_app_gets_wrong_is_listed_and_is_no_contract() {
    for (bug, finding) in [
        (Bug::CrashesOnBlank, "crash      POST /api/folders/{}/notes with title blank"),
        (Bug::UncheckedLink, "forged     GET /folders/{}/notes/{}/pin with no CSRF token"),
        (Bug::RawTitle, "unescaped  GET /folders/{}"),
    ] {
        let suite = suite();
        amplify(&suite, &notes(100, bug), &[]).exits(0).says(finding);
        assert!(suite.read("probes/amplified/findings.txt").contains(finding));
        if bug != Bug::RawTitle {
            suite.record(&notes(100, bug)).exits(0);
            suite.replay(&notes(7000, Bug::None)).exits(0);
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_files_and_an_edit_is_kept() {
    let suite = suite();
    amplify(&suite, &notes(100, Bug::None), &["--seed", "3"]).exits(0);
    let first = suite.files("probes");
    amplify(&suite, &notes(5000, Bug::None), &["--seed", "3"]).exits(0).says("unchanged").never_says("wrote");
    assert_eq!(suite.files("probes"), first);
    assert!(suite.read(FILE).contains("covers: [notes]"));

    let edited = suite.read(FILE) + "# reviewed\n";
    suite.write(FILE, &edited);
    amplify(&suite, &notes(100, Bug::None), &["--seed", "4"]).exits(0).says("which you edited");
    assert_eq!(suite.read(FILE), edited);
}

#[test]
fn coverage_says_which_challenges_the_suite_makes() {
    let suite = suite();
    let listed = "operations:\n  - id: GET /api/folders/{id}/notes\n  - id: GET /\n";
    suite.write("inventory/api.yaml", listed);
    suite.write("probes/front.yaml", "probes: [{ name: front, steps: [{ get: / }] }]");
    suite.edit("probes/notes.yaml", "    covers: [notes]\n", "");
    amplify(&suite, &notes(100, Bug::None), &["--only", "probes/notes*"]).exits(0);
    suite.record(&notes(100, Bug::None)).exits(0);
    suite.run(&["coverage"]).exits(0).says("1 of 2 challenged: who 1, whose 1, forgery 0");
    assert!(suite.read("inventory/coverage.md").contains("covered (challenged: who, whose"));
    suite.run(&["next", "--gap"]).exits(0).says("# Challenge the operation `GET /`");
}

#[test]
fn it_says_why_it_cannot_begin() {
    let (suite, app) = (suite(), notes(100, Bug::None));
    suite.run(&["amplify", "--base-url", &app.url]).exits(2).says("--disposable");
    amplify(&suite, &app, &["--only", "nothing"]).exits(2).says("no test to start from");
    amplify(&suite, &app, &["--time-limit", "soon"]).exits(2).says("--time-limit");
    assert!(app.requests().iter().all(|request| request.method == "GET"));
    amplify(&suite, &app, &["--time-limit", "1ms"]).exits(0).says("the time limit cut off");
    assert!(!suite.path(FILE).exists());
}

#[test]
fn a_test_that_signs_in_by_its_own_steps_keeps_the_page_that_sets_a_cookie() {
    let app = App::new(|request| match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/door") => Reply::html("<h1>Come in</h1>").header("set-cookie", "ticket=yes"),
        ("POST", "/notes") if request.cookie("ticket").is_some() => Reply::text("saved"),
        _ => Reply::text("no ticket").status(403),
    });
    let probe = "probes: [{ name: a, steps: [get: /door, { post: /notes, form: { title: Plan } }] }]";
    let suite = Suite::new(&[("probes/notes.yaml", probe)]);
    amplify(&suite, &app, &[]).exits(0);
    assert!(suite.read(FILE).contains("values: POST /notes with title blank"));
}

#[test]
fn a_session_that_a_test_opens_by_its_own_steps_is_challenged_as_an_identity_would_be() {
    let app = |checks_the_token: bool, checks_the_session: bool| {
        App::new(move |request| match request.route() {
            ("POST", "/login") => Reply::empty(204).header("set-cookie", "session=ann"),
            ("POST", "/notes") if checks_the_session && request.cookie("session").is_none() => {
                Reply::empty(401)
            }
            ("POST", "/notes")
                if checks_the_token && request.field("csrf_token").as_deref() != Some("right") =>
            {
                Reply::empty(403)
            }
            _ => Reply::text("saved"),
        })
    };
    let probe = "probes: [{ name: a, steps: [post: /login, { post: /notes, form: { csrf_token: right } }] }]";
    let suite = Suite::new(&[("probes/notes.yaml", probe)]);
    amplify(&suite, &app(true, true), &[]).exits(0);
    suite.record(&app(true, true)).exits(0);
    suite.replay(&app(false, true)).exits(1).says("forgery: POST /notes with");
    suite.replay(&app(true, false)).exits(1).says("who: POST /notes with no session");
}

#[test]
fn a_page_is_challenged_in_the_session_that_its_test_has_opened() {
    let app = |checks_the_session: bool| {
        App::new(move |request| match request.route() {
            ("POST", "/login") => Reply::empty(204).header("set-cookie", "session=ann"),
            (_, "/notes") if checks_the_session && request.cookie("session").is_none() => Reply::empty(401),
            _ => Reply::text("some notes"),
        })
    };
    let suite =
        Suite::new(&[("probes/notes.yaml", "probes: [{ name: a, steps: [post: /login, get: /notes] }]")]);
    amplify(&suite, &app(true), &[]).exits(0);
    suite.record(&app(true)).exits(0);
    suite.replay(&app(false)).exits(1).says("who: GET /notes with no session");
}

#[test]
fn a_token_is_not_taken_from_a_page_that_only_the_snapshot_can_read() {
    let form = "<form method=post action=/notes><input type=hidden name=csrf_token value=right><input name=title><button>Add</button></form>";
    let app = App::new(move |request| match request.route() {
        ("POST", "/login") => Reply::empty(204).header("set-cookie", "session=ann"),
        ("POST", _) if request.field("csrf_token").as_deref() != Some("right") => Reply::empty(403),
        ("GET", "/log") => Reply::html(form),
        _ => Reply::html(format!("<h1>All the notes that there are</h1>{form}")),
    });
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[identities.ann]\ndefault = true\nlogin = [{ post = '/login' }]"),
        ("seed.yaml", "snapshot: [get: /log]"),
        (
            "probes/notes.yaml",
            "probes: [{ name: a, steps: [get: /notes, { submit: Add, form: { title: Plan } }] }]",
        ),
    ]);
    amplify(&suite, &app, &[]).exits(0);
    let tests = suite.read(FILE);
    assert!(tests.contains("with a wrong CSRF token") && !tests.contains("/log\n"), "{tests}");
}

#[test]
fn no_attempt_gives_the_app_another_host() {
    let app = App::new(|_| Reply::json(r#"{"id": 7, "smtp_host": "relay", "mode": "slow"}"#));
    let probe = "probes: [{ name: a, steps: [{ put: /mail, json: { smtp_host: localhost, mode: fast } }] }]";
    amplify(&Suite::new(&[("probes/notes.yaml", probe)]), &app, &[]).exits(0);
    let sent: Vec<_> = app.requests_to("/mail").iter().map(|request| request.text()).collect();
    assert!(
        sent.iter().any(|it| it.contains("slow")) && sent.iter().all(|it| !it.contains("relay")),
        "{sent:?}"
    );
}

#[test]
fn each_form_at_one_address_is_challenged_and_a_list_gets_an_item_twice() {
    let app = App::new(|_| Reply::text("saved"));
    let probe = "probes:
      - { name: a, steps: [{ post: /settings, form: { columns: 'Open,Done' } }] }
      - { name: b, steps: [{ post: /settings, form: { rows: 20 } }] }";
    let suite = Suite::new(&[("probes/notes.yaml", probe)]);
    amplify(&suite, &app, &[]).exits(0);
    assert!(
        suite.read(FILE).contains("Open,Done,Open") && suite.read(FILE).contains("with rows out of range")
    );
}

#[test]
fn a_partial_run_says_when_it_leaves_fewer_tests() {
    let suite = suite();
    suite.write("probes/notes.yaml", format!("{PROBES}  - {{ name: list, steps: [get: /api/folders] }}\n"));
    amplify(&suite, &notes(100, Bug::None), &[]).exits(0).never_says("partial run");
    amplify(&suite, &notes(100, Bug::None), &["--only", "*: list"])
        .exits(0)
        .says("this partial run replaced");
}
