//! A half-built rewrite: the gravest difference comes first, and what already matches is held.

use std::sync::LazyLock;

use crate::project::Project;
use crate::support::*;

const PROBES: &str = "probes:
  - { name: looks, steps: [get: /a, get: /b, get: /c, get: /d] }
  - name: story
    steps:
      - get: /a
      - { post: /notes, bind: { 'note:A': $.id } }
      - get: /notes/${note:A}
      - get: /b
  - { name: empty after removal, steps: [delete: /c, get: /d] }
";

/// The legacy app, but for the routes that `own` answers.
fn app(own: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> App {
    App::new(move |request| {
        own(request).unwrap_or_else(|| match request.route() {
            ("POST", _) => Reply::json(json!({"id": 4711, "text": "a"})).status(201),
            _ => Reply::json(json!({"text": "a"})).header("x-frame-options", "deny"),
        })
    })
}

/// Every read lacks a header, and writes answer with this status.
fn half_built(status: u16, text: &'static str) -> App {
    app(move |request| match request.method.as_str() {
        "GET" => Some(Reply::json(json!({"text": if request.path == "/b" { text } else { "a" }}))),
        _ => Some(Reply::json(json!({"error": "no such table", "password": "hunter2"})).status(status)),
    })
}

static RECORDED: LazyLock<Suite> = LazyLock::new(|| {
    let suite = Suite::new(&[("probes/notes.yaml", PROBES)]);
    suite.record_each_once(&app(|_| None)).exits(0);
    suite
});

fn ratchet(suite: &Suite, app: &App) -> Run {
    suite.run(&["replay", "--base-url", &app.url, "--ratchet", "--update"])
}

#[test]
fn the_crash_comes_first_everywhere_with_the_steps_that_it_stopped() {
    let (suite, app) = (RECORDED.copy(), half_built(500, "a"));
    let run =
        suite.replay(&app).exits(1).says("0 of 10 steps match; 2 did not run").says("behind its status");
    assert!(run.stdout.starts_with("DIFFERS  probes/notes: story\n"), "{run}");
    assert!(run.stdout.lines().nth(1).unwrap().ends_with("[crash: it kept 2 steps from running]"), "{run}");
    let mut causes = run.report["causes"].as_array().unwrap().clone();
    causes.sort_by_key(|cause| cause["rank"].as_u64());
    assert_eq!(Vec::from_iter(causes.iter().map(|it| &it["severity"])), ["crash", "crash", "security"]);
    assert_eq!(run.test("story")["steps"], json!({"total": 4, "matching": 0, "not_run": 2}));

    let card = suite.run(&["next"]).exits(0).says("it kept 2 steps from running").stdout;
    assert!(card.lines().next().unwrap().contains("story"), "{card}");
    assert!(card.find("post /notes").unwrap() < card.find("x-frame-options").unwrap(), "{card}");
    for (kind, start) in [("html", "Do this next"), ("markdown", "### Differences")] {
        let report = suite.run(&["replay", "--base-url", &app.url, "--report", &format!("{kind}=-")]).stdout;
        let (_, rest) = report.split_once(start).unwrap();
        assert!(
            rest.find("answers 500, not 201").unwrap() < rest.find("x-frame-options").unwrap(),
            "{report}"
        );
    }
}

#[test]
fn the_ratchet_holds_the_aspects_that_match_in_tests_that_fail() {
    let suite = RECORDED.copy();
    ratchet(&suite, &half_built(500, "a")).exits(0).says("5 steps newly matching");
    assert!(suite.read("guards/ratchet.yaml").contains("    \"get /b\": [outcome, data]\n"));
    let run = ratchet(&suite, &half_built(500, "b")).exits(1).says("get /b, in probes/notes: looks");
    assert_eq!(run.report["ratchet"]["broken"], json!(["probes/notes: looks"]));

    ratchet(&suite, &app(|_| None)).exits(0).says("3 newly green");
    assert!(!suite.read("guards/ratchet.yaml").contains("partly"));
}

#[test]
fn what_matches_only_because_a_write_failed_is_not_held() {
    let suite = RECORDED.copy();
    ratchet(&suite, &app(|request| (request.method == "DELETE").then(|| Reply::empty(404)))).exits(0);
    assert!(!suite.read("guards/ratchet.yaml").contains("empty after removal"));
}

#[test]
fn a_held_step_cannot_be_dropped_from_the_suite_or_from_the_ratchet() {
    let project = Project::without(&["count"]);
    project.replay(&["--ratchet", "--update"]).exits(0);
    project.commit();
    project.files.edit("guards/ratchet.yaml", "all", "[outcome]");
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("it holds less of `get /notes`");
    project.files.edit("probes/notes.yaml", "      - get: /notes\n", "");
    project
        .files
        .run(&["check"])
        .exits(4)
        .says("the step `get /notes` of `probes/notes: list notes` matched before");
}

#[test]
fn junit_skips_what_a_ratchet_that_holds_lets_differ() {
    let project = Project::without(&["count"]);
    let junit = || project.replay(&["--ratchet", "--update", "--report", "junit=-"]);
    junit().exits(0).says("<skipped").never_says("<failure");
    project.files.write("app/note", "{}");
    junit().exits(1).says("<failure");
}

#[test]
fn a_status_is_accepted_apart_from_its_body_and_review_shows_every_pair() {
    let suite = RECORDED.copy();
    let leaking = app(|request| match request.route() {
        ("POST", _) => Some(Reply::json(json!({"id": 4711, "text": "a", "role": "root"}))),
        (_, "/a" | "/c") => {
            Some(Reply::json(json!({"text": "a", "path": request.path})).header("x-frame-options", "deny"))
        }
        _ => None,
    });
    suite.replay(&leaking).exits(1);
    let review = suite.run(&["review"]).says("1 difference behind this status").never_says("root");
    let review =
        review.says("would pin \"/a\" in place of nothing").says("would pin \"/c\" in place of nothing");
    let key = &review.stdout.lines().find(|line| line.contains("answers 200, not 201")).unwrap()[..6];
    suite.run(&["accept", key, "--reason", "200 will do"]).exits(0).says("accepted 1 difference");
    suite.run(&["review"]).says("would pin \"root\"");
    assert_eq!(suite.replay(&leaking).paths("story"), ["$.path", "$.role"]);
}

#[test]
fn what_is_accepted_of_one_row_is_not_accepted_of_another() {
    let project = Project::without(&[]);
    let serve = |lamp, desk| {
        let rows = json!([{"name": "Lamp", "price": lamp}, {"name": "Desk", "price": desk}]);
        project.files.write("app/notes", rows.to_string());
    };
    serve(10, 10);
    project.files.record(&project.app).exits(0);
    serve(12, 10);
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--reason", "dearer"]).says("at $[?@.name==\"Lamp\"].price");
    project.replay(&[]).exits(0);
    serve(10, 12);
    assert_eq!(project.replay(&[]).exits(1).paths("list notes"), ["$[1].price"]);
}

#[test]
fn a_pin_holds_no_raw_id_and_no_choice_of_symbols() {
    let seed: String = ["user", "team", "task", "tag"]
        .map(|it| format!("  - {{ post: /{it}s, bind: {{ '{it}:A': $.id }} }}\n"))
        .concat();
    let suite = Suite::new(&[
        ("seed.yaml", &format!("seed:\n{seed}")),
        ("probes/a.yaml", &probes(&[("read", "get: /read")])),
    ]);
    let app = |first: u32, has_more: bool| {
        App::new(move |request| match request.method.as_str() {
            "POST" => Reply::json(json!({"id": first})),
            _ if has_more => Reply::json(json!({"team_id": first, "revision_id": first + 70, "count": 1})),
            _ => Reply::json("{}"),
        })
    };
    suite.record_each_once(&app(1, false)).exits(0);
    suite.replay(&app(1, true)).exits(1);
    suite.run(&["accept", "--all", "--reason", "more fields"]).exits(0).never_says(" | ").never_says("71");
    suite.replay(&app(500, true)).exits(0);
}

#[test]
fn a_run_names_its_target_and_says_when_the_suite_was_recorded_from_it() {
    let project = Project::without(&[]);
    let witness =
        || project.replay(&["--evidence", "out/evidence.json", "--report", "json=out/report.json"]).exits(0);
    witness().never_says("recorded from");
    assert_eq!(
        project.replay(&[]).report["target"],
        json!({"name": format!("{}/", project.app.url), "is_recorded_from": false})
    );
    project.files.run(&["verify", "out/evidence.json"]).exits(0).says(&project.app.url);

    project.files.record(&project.app).exits(0);
    witness().says("says nothing about a rewrite");
    project.files.run(&["verify", "out/evidence.json"]).says("says nothing about a rewrite");
    // A suite of the first release does not note where it was recorded.
    std::fs::remove_file(project.files.path("guards/recorded-from.json")).unwrap();
    project.files.write("yardstick.toml", format!("format = 1\ntarget.base_url = '{}'", project.app.url));
    project.files.run(&["replay", "--compact"]).exits(0).says("says nothing about a rewrite");
}

#[test]
fn the_html_report_has_the_trend_over_the_evidence_in_git() {
    let project = Project::without(&["note", "users"]);
    for route in ["note", "users"] {
        project.replay(&["--evidence", "guards/evidence.json"]).exits(1);
        project.commit();
        project.mend(route);
    }
    let page = project.replay(&["--report", "html=-"]).exits(0);
    page.says("in 2 commits").says("): 3 of 5").says("): 4 of 5").says("this run: 5 of 5");
}

#[test]
fn a_constant_that_looks_random_is_pinned_as_the_constant() {
    let project = Project::without(&[]);
    let serve =
        |of| project.files.write("app/count", json!({"colour": yardstick_golden::digest(of)}).to_string());
    serve("old");
    project
        .files
        .run(&["record", "--base-url", &project.app.url, "--reset", "true", "--only", "*list notes"])
        .exits(0);
    serve("new");
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--reason", "another input"]).exits(0);
    project.replay(&[]).exits(0);
    serve("broken");
    project.replay(&[]).exits(1);
}
