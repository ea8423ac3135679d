//! Guesses, excused mutants and repeated replays: the figures that say how far a pass can be trusted.

use yardstick_golden::{Golden, Pattern};

use crate::project::Project;
use crate::support::*;

/// A suite whose one golden has `frozen` as the body that `app` gives.
fn suite_with(app: &App, frozen: &Value) -> Suite {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("stats", "get: /stats")]))]);
    suite.record(app).exits(0);
    let file = "golden/probes/a/stats.json";
    let mut golden = Golden::parse(&suite.read(file)).unwrap();
    *golden.steps[0].pattern.at_mut(&yardstick_golden::Path::of("body")).unwrap() =
        Pattern::from_json(frozen).unwrap();
    suite.write(file, golden.render());
    suite
}

fn stats() -> App {
    App::new(|_| Reply::json(json!({"note": "5 ms for 7 rows"})))
}

fn guessing(app: &App) -> Suite {
    suite_with(app, &json!({"note": "${any integer; seen to vary} ms for ${any integer; guessed} rows"}))
}

#[test]
fn a_suite_over_its_cap_on_guesses_fails_check_and_replay() {
    let app = stats();
    let suite = guessing(&app);
    suite.write("yardstick.toml", "format = 1\n[record]\nmax_guesses = 1\n");
    suite.run(&["check"]).exits(0).says("1 guess,");
    suite.replay(&app).exits(0);
    suite.edit("yardstick.toml", "guesses = 1", "guesses = 0");
    for run in [suite.run(&["check"]), suite.replay(&app)] {
        run.exits(4).says("most are in `probes/a: stats` (1)").says("explain --unsure");
    }
    suite.edit("yardstick.toml", "guesses = 0", "guesses = -1");
    suite.run(&["check"]).exits(2).says("yardstick.toml:3");
}

#[test]
fn record_says_that_it_is_unsure_of_a_guess_and_writes_none_over_the_cap() {
    let in_a_week =
        (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(7 * 24)).strftime("%F").to_string();
    let app = App::new(move |request| {
        Reply::json(json!({"on": (request.path == "/launch").then_some(&in_a_week)}))
    });
    let suite =
        Suite::new(&[("probes/a.yaml", &probes(&[("launch", "get: /launch"), ("other", "get: /other")]))]);
    suite.write("yardstick.toml", "format = 1\n[record]\nmax_guesses = 0\n");
    suite.record(&app).exits(4).says("most are in `probes/a: launch` (1)");
    assert!(suite.files("golden").is_empty());
    suite
        .run(&["record", "--base-url", &app.url, "--only", "*other"])
        .exits(0)
        .says("0 guesses")
        .never_says("unsure");
    suite.edit("yardstick.toml", "guesses = 0", "guesses = 1");
    suite.record(&app).exits(0).says("1 guess,").says("record is unsure of 1 value: $.on (probes/a.yaml:");
}

#[test]
fn raising_or_removing_the_cap_is_a_weakening_and_lowering_it_is_not() {
    let project = Project::without(&[]);
    project.files.write("yardstick.toml", "format = 1\nrecord.max_guesses = 50");
    project.commit();
    for (cap, exit) in [("record.max_guesses = 49", 0), ("record.max_guesses = 51", 4), ("", 4)] {
        project.files.write("yardstick.toml", format!("format = 1\n{cap}"));
        let run = project.files.run(&["check", "--against", "HEAD"]).exits(exit);
        assert_eq!(run.stdout.contains("a higher `max_guesses`"), exit == 4, "{run}");
    }
}

#[test]
fn a_mutant_is_excused_where_its_hole_varied_and_survives_where_it_is_a_guess() {
    let app = stats();
    let suite = guessing(&app);
    let mutate = || suite.run(&["mutate", "--base-url", &app.url, "--report", "json=-"]).exits(0);
    for is_stored in [false, true] {
        let run = mutate()
            .says("1 response mutant survived: a guess lets another value pass, at $.note")
            .says("1 where the legacy app was seen to vary\n");
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(report["excused"], json!({"varied": 1, "assumed": 0}));
        assert_eq!(report["tests"][0]["stored"], is_stored);
    }
    suite.edit("guards/mutation.json", "\"varied\": 1", "\"varied\": 0");
    mutate().never_says("unchanged since");
}

#[test]
fn the_excuses_of_format_1_are_counted_apart() {
    let app = stats();
    suite_with(&app, &json!({"note": "${any integer} ms for 7 rows"}))
        .run(&["mutate", "--base-url", &app.url])
        .exits(0)
        .says("0 where the legacy app was seen to vary; 1 in goldens of format 1");
}

/// An app that answers `/count` with each of `counts` in turn.
fn counting(counts: &'static [u8]) -> App {
    App::with_state(0, move |asked, request| {
        if request.path != "/count" {
            return Reply::text("up");
        }
        *asked += 1;
        Reply::json(json!({"count": counts[(*asked - 1) % counts.len()]}))
    })
}

fn counted() -> Suite {
    let suite =
        Suite::new(&[("probes/a.yaml", &probes(&[("count", "get: /count"), ("health", "get: /health")]))]);
    suite.record(&counting(&[1])).exits(0);
    suite
}

fn repeat(suite: &Suite, app: &App, flags: &[&str]) -> Run {
    suite.run(
        &[&["replay", "--base-url", &app.url, "--reset", "echo >> resets", "--repeat", "3"], flags].concat(),
    )
}

#[test]
fn a_repeated_replay_passes_only_if_every_run_does_and_names_what_changed() {
    let suite = counted();
    repeat(&suite, &counting(&[1]), &[]).exits(0).says("STEADY  0 tests changed in 3 runs");
    assert_eq!(suite.read("resets").len(), 3);
    let run = repeat(&suite, &counting(&[1, 2, 1]), &[])
        .exits(1)
        .says("UNSTEADY  1 test changed")
        .says("`probes/a: count` is unsteady: it passed in 2 runs; differed at $.count of `get /count`");
    run.got("count", "$.count", "2");
    assert_eq!(run.ids().len(), 2);
    repeat(&suite, &counting(&[2]), &[]).exits(1).never_says("UNSTEADY");
    repeat(&suite, &counting(&[2, 3, 2]), &[]).exits(1).says("in 2 runs; differed");
    // What is accepted is the value of the run that is reported.
    suite.run(&["accept", "--path", "$.count", "--reason", "It is meant"]).exits(0);
    suite.replay(&counting(&[2])).exits(0);
}

#[test]
fn the_ratchet_takes_only_the_tests_that_passed_in_every_run() {
    let suite = counted();
    repeat(&suite, &counting(&[1, 1, 2]), &["--ratchet", "--update"]).exits(0).says("is unsteady");
    let ratchet = suite.read("guards/ratchet.yaml");
    assert!(ratchet.contains("a: health") && !ratchet.contains("a: count"), "{ratchet}");
}

#[test]
fn a_repeated_shard_hands_its_worst_results_to_the_merge() {
    let suite = counted();
    repeat(&suite, &counting(&[1, 2, 1]), &["--shard", "1/1", "--report", "json=1.json"]).exits(1);
    suite.run(&["merge", "1.json"]).exits(1).says("is unsteady");
}

#[test]
fn each_run_needs_an_instance_of_its_own() {
    let (suite, apps) = (counted(), [counting(&[1]), counting(&[1])]);
    let with = |flags: &[&str]| {
        suite.run(&[&["replay", "--base-url", &apps[0].url, "--base-url", &apps[1].url], flags].concat())
    };
    with(&["--repeat", "3"]).exits(2).says("3 runs need 3 fresh instances, and the target has 2");
    with(&["--repeat", "2", "--jobs", "2"]).exits(2).says("need 4");
    with(&["--repeat", "2"]).exits(0);
    assert_eq!(apps.each_ref().map(|app| app.requests_to("/count").len()), [1, 1]);
}
