//! `record --keep-going`.

use crate::rig::Rig;
use crate::support::{Reply, json, probes};

fn rig(seed: &str) -> Rig {
    let tests = probes(&[
        ("toss", "{ post: /toss }"),
        ("broken", "{ get: /steady, bind: { 'x:y': $.nothing } }"),
        ("steady", "{ get: /steady }"),
    ]);
    let tosses = std::sync::atomic::AtomicUsize::new(0);
    Rig::new(&[("seed.yaml", seed), ("probes/a.yaml", &tests)], move |app, request| {
        if request.path == "/steady" {
            return Reply::json(json!({"ok": true}));
        }
        let toss = || tosses.fetch_add(1, std::sync::atomic::Ordering::Relaxed).is_multiple_of(2).into();
        Reply::json(json!({"heads": app.rows.entry("coin").or_insert_with(toss)}))
    })
}

#[test]
fn the_stable_tests_are_written_and_the_others_named() {
    let rig = rig("seed: []");
    rig.record(&[]).exits(1);
    assert!(rig.suite.files("golden").is_empty());
    let run = rig
        .record(&["--keep-going"])
        .exits(1)
        .says("LEFT OUT  probes/a: toss")
        .says("LEFT OUT  probes/a: broken");
    run.says("$.heads").says("2 tests failed or proved unstable");
    assert_eq!(rig.suite.files("golden").into_keys().collect::<Vec<_>>(), ["golden/probes/a/steady.json"]);
    // What was left out is no pass.
    rig.replay("faithful").exits(3);
}

#[test]
fn nothing_is_written_without_a_stable_seed() {
    let rig = rig("seed: [{ post: /toss }]");
    rig.record(&["--keep-going"]).exits(1).says("UNSTABLE  seed");
    assert!(rig.suite.files("golden").is_empty());
}
