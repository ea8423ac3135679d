//! `yardstick compare`: it finds what the written tests let through, and nothing in a faithful rewrite.

#![allow(clippy::unwrap_used)]

mod app;
mod shadowing;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::sync::LazyLock;

use app::{Notes, Quirk, compare, suite};
use support::{App, BINARY, Reply, Suite, Value, closed_port, json};

const FOUND: &str = "probes/found";

static RECORDED: LazyLock<Suite> = LazyLock::new(|| {
    let suite = suite();
    suite.record(&Notes::legacy(&[]).app).exits(0);
    suite
});

fn found(suite: &Suite) -> Vec<String> {
    if suite.path(FOUND).exists() { suite.files(FOUND).into_values().collect() } else { Vec::new() }
}

fn steps(probe: &str) -> usize {
    probe.split("finally:").next().unwrap().lines().filter(|line| line.starts_with("      - ")).count()
}

#[test]
fn each_bug_becomes_one_short_probe_that_records_and_then_gates() {
    let (suite, legacy) = (RECORDED.copy(), Notes::legacy(&[]));
    let buggy = Notes::rewrite(&[Quirk::AnyStars, Quirk::AnyoneDeletes, Quirk::Frozen]);
    let replay = |app: &Notes| suite.run(&[&["replay"][..], &app.flags()].concat());
    replay(&buggy).exits(0);

    compare(&suite, &legacy, &buggy, "30", &["--report", "json=out.json"]).exits(1).says("FOUND");
    let probes = found(&suite);
    for (name, length) in
        [("name: POST /notes with ", 1), ("name: DELETE /notes/{} ", 2), ("after POST /notes/{}/close", 3)]
    {
        assert!(probes.iter().any(|it| it.contains(name) && steps(it) == length), "{name}: {probes:#?}");
    }
    assert_eq!(probes.len(), 3, "{probes:#?}");
    let report: Value = serde_json::from_str(&suite.read("out.json")).unwrap();
    assert_eq!(report["tests"].as_array().unwrap().iter().filter(|it| it["verdict"] == "differs").count(), 3);

    compare(&suite, &legacy, &buggy, "0", &["--only", "probes/found/delete*"]).exits(1).says("1 differing");
    assert_eq!(found(&suite), probes);

    suite.record(&legacy.app).exits(0).never_says("clean-up");
    replay(&Notes::rewrite(&[])).exits(0);
    let run = suite.run(&[&["replay", "--only", "probes/found/*"][..], &buggy.flags()].concat());
    run.exits(1).says("3 differing");
}

#[test]
fn bugs_that_need_an_order_a_twin_or_many_rows_are_found_by_the_shards_together() {
    let (suite, legacy) = (suite(), Notes::legacy(&[]));
    let buggy = Notes::rewrite(&[Quirk::Cached, Quirk::ShortList, Quirk::OwnersRename]);
    let runs = [("1/2", "json=1.json"), ("2/2", "json=2.json")].map(|(shard, report)| {
        compare(&suite, &legacy, &buggy, "40", &["--shard", shard, "--report", report])
    });
    let probes = found(&suite);
    for (name, lengths) in [
        ("GET /notes/{} after DELETE", 4..5),
        ("PUT /notes/{} with another's", 3..4),
        ("GET /notes after", 12..20),
    ] {
        assert!(
            probes.iter().any(|it| it.contains(name) && lengths.contains(&steps(it))),
            "{name}: {probes:#?}"
        );
    }
    assert_eq!(runs.iter().filter(|run| run.output().contains("with another's")).count(), 1);

    // The machine that merges has none of the finds.
    std::fs::remove_dir_all(suite.path(FOUND)).unwrap();
    let merge = |flags: &[&str]| suite.run(&[&["merge", "1.json"][..], flags].concat());
    merge(&["2.json"]).exits(1).says(&format!("{} differing", probes.len())).says("with another's");
    merge(&[]).exits(3).says("shard 2/2 is missing");
    merge(&["2.json", "--ratchet", "--update"]).exits(3).says("only a replay has evidence or a ratchet");
}

#[test]
fn an_edit_that_resets_another_field_and_a_page_past_the_last_are_found() {
    let (suite, buggy) = (suite(), Notes::rewrite(&[Quirk::ResetsStars, Quirk::EndlessList]));
    compare(&suite, &Notes::legacy(&[]), &buggy, "30", &[])
        .exits(1)
        .says("$.stars")
        .says("past its last page");
    assert!(found(&suite).iter().all(|probe| steps(probe) <= 3), "{:#?}", found(&suite));
}

#[test]
fn a_value_that_is_stored_wrongly_is_found_at_its_write_and_not_again_at_each_read() {
    let suite = suite();
    compare(&suite, &Notes::legacy(&[]), &Notes::rewrite(&[Quirk::Rote]), "0", &[]).exits(1).says("$.title");
    let probes = found(&suite);
    assert!(probes.len() == 1 && steps(&probes[0]) == 1 && probes[0].contains("post: /notes"), "{probes:#?}");
}

#[test]
fn a_change_that_all_pages_share_is_one_find_and_hides_no_other() {
    let probes = "probes:\n  - { name: a, steps: [{ get: /news }] }\n  - { name: b, steps: [{ get: /shop }] }\n  \
        - { name: c, steps: [{ get: /team }] }\n  - { name: d, steps: [{ get: /terms }] }\n";
    let suite = Suite::new(&[("probes/pages.yaml", probes)]);
    let site = |help: &'static str, boss: &'static str| {
        App::new(move |request| {
            let own = if request.path == "/team" { boss } else { "/news" };
            let links = format!("<p><a href={help}>Help</a></p><p><a href={own}>More</a></p>");
            Reply::html(format!("<title>Site</title><h1>At {}</h1>{links}", request.path))
        })
    };
    let (legacy, rewrite) = (site("/terms", "/shop"), site("/shop", "/team"));
    let own = ["compare", "--disposable", "--sequences", "0", "--report", "json=out.json"];
    let apps = ["--legacy-url", &legacy.url, "--legacy-reset", "true", "--base-url", &rewrite.url];
    suite.run(&[&own[..], &apps].concat()).exits(1).says("0 of 2 tests matched");
    let probes = found(&suite);
    assert!(probes.len() == 2 && probes.iter().any(|it| it.contains("get: /team")), "{probes:#?}");
}

#[test]
fn the_demos_faithful_rewrite_raises_no_alarm() {
    let suite = Suite::new(yardstick_demo::SUITE);
    let [legacy, faithful] = ["legacy", "faithful"].map(|edition| format!("'{BINARY}' demo-app {edition}"));
    let flags = ["--seed", "1", "--sequences", "8", "--only", "probes/access*", "--verbose"];
    suite
        .run(&[&["compare", "--legacy-start", &legacy, "--start", &faithful][..], &flags].concat())
        .exits(0)
        .says("COMPARED  15 sequences")
        .says("submit /login");
    assert!(found(&suite).is_empty());
}

#[test]
fn a_thing_that_its_test_removes_by_a_step_is_cleaned_up_in_every_sequence() {
    let suite = suite();
    suite.edit("probes/notes.yaml", "    finally:\n", "");
    suite.write("seed.yaml", "snapshot: [{ get: /notes }]");
    compare(&suite, &Notes::legacy(&[]), &Notes::rewrite(&[]), "8", &[]).exits(0).never_says("left out");
}

#[test]
fn a_seed_repeats_the_requests_and_another_does_not() {
    let sent = |seed: &str| {
        let (legacy, rewrite) = (Notes::legacy(&[]), Notes::rewrite(&[]));
        let own = ["compare", "--sequences", "6", "--seed", seed];
        suite().run(&[&own[..], &legacy.legacy_flags(), &rewrite.flags()].concat()).exits(0);
        rewrite
            .app
            .requests()
            .iter()
            .map(|it| format!("{} {} {}", it.method, it.path, it.text()))
            .collect::<Vec<_>>()
    };
    assert_eq!(sent("5"), sent("5"));
    assert_ne!(sent("5"), sent("6"));
}

#[test]
fn a_difference_that_does_not_come_again_or_that_the_legacy_app_has_with_itself_is_none() {
    let suite = suite();
    compare(&suite, &Notes::legacy(&[]), &Notes::rewrite(&[Quirk::Hiccup]), "0", &[])
        .exits(0)
        .says("1 difference that did not come again");
    compare(&suite, &Notes::legacy(&[Quirk::Moody]), &Notes::rewrite(&[]), "12", &[])
        .exits(0)
        .says("left out");
    assert!(found(&suite).is_empty());
}

#[test]
fn intended_and_accepted_differences_hold_for_new_sequences_and_allow_no_more() {
    let (suite, legacy) = (RECORDED.copy(), Notes::legacy(&[]));
    let rewrite = Notes::rewrite(&[Quirk::NoCount, Quirk::Kind("memo")]);
    let entry =
        "{ gone: headers.x-total-count, only: 'probes/notes*', step: 'get /notes', reason: Count the rows }";
    suite.write("guards/intended.yaml", format!("intended:\n  - {entry}\n"));
    suite.replay(&rewrite.app).exits(1);
    suite.run(&["accept", "--path", "$.kind", "--reason", "Notes are memos now"]).exits(0);
    compare(&suite, &legacy, &rewrite, "6", &[]).exits(0).never_says("did not come again");

    compare(&suite, &legacy, &Notes::rewrite(&[Quirk::NoCount, Quirk::Kind("other")]), "0", &[])
        .exits(1)
        .says("$.kind")
        .never_says("x-total-count");
}

#[test]
fn a_slow_operation_gets_a_warning_and_fails_a_limit() {
    let (suite, legacy, slow) = (suite(), Notes::legacy(&[]), Notes::rewrite(&[Quirk::Slow]));
    compare(&suite, &legacy, &slow, "0", &[]).exits(0).says("times as long for GET /notes: ");
    compare(&suite, &legacy, &slow, "0", &["--max-slowdown", "3"])
        .exits(1)
        .says("at most 3 times the legacy app's");
    compare(&suite, &legacy, &slow, "0", &["--max-slowdown", "1000000"]).exits(0);
}

#[test]
fn a_drive_sets_aside_answers_by_rote_and_keeps_the_real_thing() {
    let (suite, legacy) = (RECORDED.copy(), Notes::legacy(&[]));
    suite.write("code", "none");
    let code = suite.path("code");
    let rewrite =
        Notes::changing(7000, move || match std::fs::read_to_string(&code).unwrap_or_default().trim() {
            "rote" => vec![Quirk::Rote],
            "real" => vec![],
            _ => vec![Quirk::Kind("unbuilt")],
        });
    let script = "git init -q -b main && git config user.name test && git config user.email test@example.invalid \
        && git config commit.gpgsign false && git add -A && git commit -qm work";
    assert!(Command::new("sh").args(["-c", script]).current_dir(suite.root()).status().unwrap().success());

    let agent = "if grep -q 'with other values'; then echo real; else echo rote; fi > code";
    suite
        .run(
            &[&["drive", "--compare", "--agent", agent][..], &legacy.legacy_flags(), &rewrite.flags()]
                .concat(),
        )
        .exits(0)
        .says("The tests pass, but differ from the legacy app with other values");
    assert_eq!(suite.read("code"), "real\n");
    assert!(found(&suite).is_empty());
}

#[test]
fn nothing_is_sent_to_an_app_that_may_be_needed_and_a_missing_one_gives_no_verdict() {
    let (suite, legacy, rewrite) = (suite(), Notes::legacy(&[]), Notes::rewrite(&[]));
    let run = |flags: &[&[&str]]| suite.run(&[&["compare"][..], &flags.concat()].concat());
    run(&[&["--legacy-url", &legacy.app.url], &rewrite.flags()]).exits(2).says("--disposable");
    run(&[&legacy.legacy_flags(), &["--base-url", &rewrite.app.url]]).exits(2).says("--disposable");
    run(&[&rewrite.flags()]).exits(2).says("needs the legacy app");
    run(&[&legacy.legacy_flags(), &legacy.flags()]).exits(2).says("are one instance");
    run(&[&legacy.legacy_flags(), &rewrite.flags(), &["--only", "nothing"]])
        .exits(2)
        .says("no test to start from");
    run(&[&legacy.legacy_flags(), &rewrite.flags(), &["--max-slowdown", "NaN"]]).exits(2).says("at least 1");
    assert!(legacy.app.requests().is_empty() && rewrite.app.requests().is_empty());

    let (nowhere, _socket) = closed_port();
    run(&[&legacy.legacy_flags(), &["--base-url", &nowhere, "--disposable", "--sequences", "0"]]).exits(3);
}

#[test]
fn an_app_that_cannot_be_made_fresh_is_compared_only_while_it_keeps_nothing() {
    let probes = "probes: [{ name: add, steps: [{ post: /rows, json: { title: One } }, { get: /rows }] }]";
    let suite = Suite::new(&[("probes/rows.yaml", probes)]);
    let rows = |keeps: bool| {
        App::with_state(Vec::new(), move |rows, request| {
            rows.extend((keeps && request.method == "POST").then_some("a row"));
            Reply::json(json!(rows))
        })
    };
    let run = |legacy: App, rewrite: App| {
        let own = ["compare", "--disposable", "--sequences", "3"];
        suite.run(&[&own[..], &["--legacy-url", &legacy.url, "--base-url", &rewrite.url]].concat())
    };
    run(rows(false), rows(false)).exits(0);
    run(rows(true), rows(true)).exits(3).says("no longer hold the same data");
}
