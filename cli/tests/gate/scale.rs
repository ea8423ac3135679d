//! Sharded, parallel and serial runs give the same verdicts.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use crate::project::Project;
use crate::support::*;

/// `/count` says how many were added. A `buggy` one has `/3` wrong.
fn counter(buggy: bool) -> App {
    App::with_state(0, move |count, request| match request.path.as_str() {
        "/add" => {
            *count += 1;
            Reply::empty(204)
        }
        "/count" => Reply::json(json!({"count": *count})),
        path => Reply::json(json!({"path": path, "rows": [{"ok": !(buggy && path == "/3")}]})),
    })
}

/// Twelve tests. The second is a write, and the third a read that needs it.
fn ordered() -> Suite {
    let steps = |n: usize| match n {
        1 => "{ post: /add }".to_owned(),
        2 => "{ get: /count }".to_owned(),
        n => format!("{{ get: /{n} }}"),
    };
    let tests: Vec<_> = (0..12).map(|n| (format!("test {n}"), steps(n))).collect();
    let tests: Vec<_> = tests.iter().map(|(name, steps)| (name.as_str(), steps.as_str())).collect();
    let seed = "seed: [{ get: /seed }]\nsnapshot: [{ get: /snapshot }]";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests)), ("seed.yaml", seed)]);
    let apps: Vec<_> = (0..6).map(|_| counter(false)).collect();
    suite.run(&[&["record"], &urls(&apps)[..]].concat()).exits(0).says("only in file order");
    suite
}

fn urls(apps: &[App]) -> Vec<&str> {
    apps.iter().flat_map(|app| ["--base-url", &app.url]).collect()
}

/// A report's tests without their times.
fn results(report: &Value) -> Value {
    let mut tests = report["tests"].clone();
    tests.as_array_mut().unwrap().iter_mut().for_each(|test| test["duration_ms"] = Value::Null);
    tests
}

fn merge(suite: &Suite, arguments: &[&str]) -> Run {
    suite.run(&[&["merge"], arguments].concat())
}

#[test]
fn serial_parallel_and_sharded_runs_give_one_report() {
    let suite = ordered();
    let serial = suite.replay(&counter(true)).exits(1);
    assert_eq!(serial.paths("test 3"), ["$.rows[0].ok"]);
    for instances in [1, 2, 4] {
        let apps: Vec<_> = (0..instances).map(|_| counter(true)).collect();
        let parallel = suite.run(&[&["replay", "--jobs", "4"], &urls(&apps)[..]].concat()).exits(1);
        assert_eq!(results(&parallel.report), results(&serial.report));
        assert!(apps.iter().all(|app| app.requests_to("/seed").len() == 1));
        assert_eq!(apps.iter().map(|app| app.requests_to("/7").len()).sum::<usize>(), 1);
    }
    for shard in 1..=3 {
        let (report, shard) = (format!("json={shard}.json"), format!("{shard}/3"));
        suite
            .run(&["replay", "--base-url", &counter(true).url, "--shard", &shard, "--report", &report])
            .says(&shard);
    }
    let merged = merge(&suite, &["3.json", "1.json", "2.json", "--report", "json=-"]).exits(1);
    let report: Value = serde_json::from_str(&merged.says("13 of 14 tests matched").stdout).unwrap();
    assert_eq!((results(&report), &report["causes"]), (results(&serial.report), &serial.report["causes"]));
    suite.run(&["accept", "--all", "--reason", "meant"]).exits(0);
    suite.replay(&counter(true)).exits(0);
}

#[test]
fn a_test_stays_in_its_shard_when_others_come() {
    let app = counter(false);
    let shard_of = |count: usize| {
        let names: Vec<_> = (0..count).rev().map(|n| format!("test {n}")).collect();
        let tests: Vec<_> = names.iter().map(|name| (name.as_str(), "{ get: /a }")).collect();
        let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
        let run = suite.run(&["replay", "--base-url", &app.url, "--shard", "2/3"]);
        run.ids().into_iter().map(str::to_owned).collect::<Vec<_>>()
    };
    let (few, more) = (shard_of(12), shard_of(30));
    assert!(!few.is_empty() && more.len() < 20 && more.ends_with(&few), "{few:?} {more:?}");
}

#[test]
fn merging_refuses_a_missing_repeated_foreign_or_altered_shard() {
    let project = Project::without(&[]);
    let suite = &project.files;
    let shard = |shard: &str, file: &str, flags: &[&str]| {
        project.replay(&[&["--shard", shard, "--report", &format!("json={file}")], flags].concat())
    };
    shard("1/2", "1.json", &[]).exits(0);
    shard("2/2", "2.json", &[]).exits(0);
    merge(suite, &["1.json", "2.json", "--evidence", "evidence.json"])
        .exits(0)
        .says("3 passing, 3 of 3 covered");
    suite.run(&["verify", "evidence.json"]).exits(0).says("4 of 4 tests passed");

    merge(suite, &["1.json", "--evidence", "evidence.json"]).exits(3).says("shard 2/2 is missing");
    assert!(!suite.path("evidence.json").exists());
    merge(suite, &["1.json", "2.json", "1.json"]).exits(3).says("shard 1/2 is repeated");
    shard("1/3", "other.json", &[]);
    merge(suite, &["2.json", "other.json"]).exits(3).says("another number of shards");
    shard("1/2", "other.json", &["--only", "*note*"]);
    merge(suite, &["2.json", "other.json"]).exits(3).says("another selection");
    project.replay(&["--report", "json=other.json"]);
    merge(suite, &["other.json"]).exits(3).says("not from a run with `--shard`");
    suite.write("other.json", suite.read("2.json").replacen("\"pass\"", "\"differs\"", 1));
    merge(suite, &["1.json", "other.json"]).exits(3).says("was altered");
    suite.write("app/count", "{\"count\":2}");
    shard("1/2", "other.json", &[]);
    merge(suite, &["2.json", "other.json"]).exits(3).says("another version of the rewrite");
    suite.edit("probes/notes.yaml", "probes:", "probes: # changed");
    merge(suite, &["1.json", "2.json"]).exits(3).says("another suite");
    shard("0/2", "other.json", &[]).exits(2).says("counted from 1");
    shard("900/900", "other.json", &[]).exits(3).says("more shards than tests");
}

#[test]
fn on_one_instance_only_reads_overlap() {
    let tests = "probes:
  - { name: a, steps: [{ get: /meet }] }
  - { name: b, steps: [{ get: /meet }] }
  - { name: write, steps: [{ post: /lone }] }
  - { name: c, steps: [{ get: /c }] }
  - { name: asks, alone: true, steps: [{ get: /lone }] }
  - { name: d, steps: [{ get: /d }] }
";
    let suite = Suite::new(&[("probes/a.yaml", tests)]);
    suite.record(&App::new(|_| Reply::json("true"))).exits(0);
    let (met, open) = (Arc::new((Mutex::new(0), Condvar::new())), AtomicUsize::new(0));
    // Each answer says whether its request had the company that it should.
    let app = App::new(move |request| {
        let was_alone = open.fetch_add(1, SeqCst) == 0;
        let is_right = if request.path == "/meet" {
            *met.0.lock().unwrap() += 1;
            met.1.notify_all();
            !met.1
                .wait_timeout_while(met.0.lock().unwrap(), Duration::from_secs(20), |count| *count < 2)
                .unwrap()
                .1
                .timed_out()
        } else {
            std::thread::sleep(Duration::from_millis(50));
            request.path != "/lone" || (was_alone && open.load(SeqCst) == 1)
        };
        open.fetch_sub(1, SeqCst);
        Reply::json(is_right)
    });
    suite.run(&["replay", "--base-url", &app.url, "--jobs", "4"]).exits(0);
}

#[test]
fn each_job_starts_an_instance_of_its_own_with_a_store_of_its_own() {
    let suite =
        Suite::new(&[("probes/a.yaml", &probes(&[("a", "{ get: /api/me }"), ("b", "{ get: /api/me }")]))]);
    let start = format!("touch job-$YARDSTICK_JOB; exec '{BINARY}' demo-app legacy");
    suite.run(&["record", "--start", &start]).exits(0);
    suite.run(&["replay", "--start", &start, "--jobs", "8"]).exits(0);
    assert!(suite.path("job-2").exists() && !suite.path("job-3").exists());
    suite.write("yardstick.toml", "format = 1\n[stores.main]\nurl = 'sqlite:one.db'\n");
    suite.run(&["replay", "--start", &start, "--jobs", "2"]).exits(2).says("would share the store `main`");
}

#[test]
fn the_commands_of_the_examples_shard_and_merge() {
    let names: Vec<_> = (0..8).map(|n| format!("test {n}")).collect();
    let tests: Vec<_> = names.iter().map(|name| (name.as_str(), "{ get: /api/me }")).collect();
    let files =
        Suite::new(&[("suite/yardstick.toml", "format = 1"), ("suite/probes/a.yaml", &probes(&tests))]);
    files.write("start.sh", "#!/bin/sh\nexec yardstick demo-app legacy\n");
    let shell = |script: &str, index: usize| {
        let path = format!("{}:{}", BINARY.trim_end_matches("yardstick"), std::env::var("PATH").unwrap());
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script]).current_dir(files.root()).env("PATH", path);
        Run::of(shell.env("JOB_COMPLETION_INDEX", index.to_string()).env("SHARD", (index + 1).to_string()))
    };
    shell("chmod +x start.sh; yardstick record --suite suite --start ./start.sh", 0).exits(0);
    for file in ["github-actions.yml", "kubernetes.yaml"] {
        let text =
            std::fs::read_to_string(format!("{}/../examples/shards/{file}", env!("CARGO_MANIFEST_DIR")))
                .unwrap();
        let lines = text.lines().map(|line| line.trim_start_matches([' ', '-']).trim_start_matches("run: "));
        let commands: Vec<_> =
            lines.filter(|line| line.starts_with("yardstick ") || line.starts_with("shard=")).collect();
        let (merge, shard) = commands.split_last().unwrap();
        shell("rm -rf shards", 0);
        for index in 0..4 {
            shell(merge, 0).exits(3);
            shell(&shard.join("\n"), index).exits(0);
        }
        shell(merge, 0).exits(0).says("8 of 8 tests matched");
    }
}

#[test]
fn failing_fast_stops_at_the_first_failure_and_begins_with_it_the_next_time() {
    let suite = ordered();
    let run = |app: &App| suite.run(&["replay", "--fail-fast", "--base-url", &app.url]);
    let first = counter(true);
    run(&first).exits(1).says("$.rows[0].ok").says("did not run");
    assert!(first.requests_to("/11").is_empty());

    let late = || {
        App::new(|request| {
            Reply::json(json!({"path": request.path, "rows": [{"ok": request.path != "/11"}]}))
        })
    };
    let steps: Vec<_> = (0..12).map(|n| (format!("test {n}"), format!("{{ get: /{n} }}"))).collect();
    let steps: Vec<_> = steps.iter().map(|(name, steps)| (name.as_str(), steps.as_str())).collect();
    let free = Suite::new(&[("probes/a.yaml", &probes(&steps))]);
    free.record(&counter(false)).exits(0);
    free.replay(&late()).exits(1);
    let second = late();
    free.run(&["replay", "--fail-fast", "--base-url", &second.url]).exits(1).says("11 tests did not run");
    assert!(second.requests_to("/0").is_empty());
    run(&counter(false)).exits(0).says("14 of 14").never_says("did not run");
}

#[test]
fn failing_fast_under_a_ratchet_goes_past_the_tests_that_never_passed() {
    let suite = ordered();
    suite.run(&["replay", "--ratchet", "--update", "--base-url", &counter(true).url]).exits(0);
    let app = counter(true);
    suite
        .run(&["replay", "--ratchet", "--fail-fast", "--base-url", &app.url])
        .exits(0)
        .never_says("did not run");
    assert_eq!(app.requests_to("/3").len(), 1);
}
