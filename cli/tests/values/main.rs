//! Each kind of volatile value raises no false alarm on a faithful rewrite, and no false pass on a buggy one.

#![allow(clippy::unwrap_used)]

mod cases;
#[path = "../support/mod.rs"]
mod support;

use std::collections::HashMap;

use cases::{CASES, Instance};
use jiff::{Timestamp, ToSpan};
use support::{App, Reply, Suite, json};

const SEED: &str = "
seed:
  - { post: /users, json: { name: alice }, bind: { 'user:alice': $.id } }
  - { post: /users, json: { name: bob }, bind: { 'user:bob': $.id } }
  - { post: /pages, bind: { 'page:News': $.id } }
  - { post: /tasks, json: { title: Launch, due: 2061-05-01 }, bind: { 'task:Launch': $.id } }
";

fn app(offset: i64, days_ahead: i64, bug: bool) -> App {
    app_ahead(offset, days_ahead * 86_400, bug)
}

fn app_ahead(offset: i64, seconds: i64, bug: bool) -> App {
    App::with_state((Timestamp::now(), HashMap::new()), move |(seeded, calls), request| {
        let now = Timestamp::now() + seconds.seconds();
        let calls = calls.entry(request.path.clone()).and_modify(|calls| *calls += 1).or_insert(0);
        let instance =
            Instance { offset, origin: request.origin(), now, seeded: *seeded, calls: *calls, bug };
        let reply = match request.route() {
            ("POST", "/users") => {
                Reply::json(json!({"id": if *calls == 0 { instance.alice() } else { instance.bob() }}))
            }
            ("POST", "/pages") => Reply::json(json!({"id": instance.page()})),
            ("POST", _) => {
                *seeded = now;
                Reply::json(json!({"id": instance.task()}))
            }
            (_, path) => path
                .strip_prefix("/case/c")
                .map_or(Reply::empty(404), |case| CASES[case.parse::<usize>().unwrap()].1(&instance)),
        };
        reply.header("Date", now.strftime("%a, %d %b %Y %H:%M:%S GMT"))
    })
}

fn suite() -> Suite {
    let probe = |(number, (name, _)): (usize, &cases::Case)| {
        format!("  - {{ name: {name}, steps: [{{ get: /case/c{number} }}] }}\n")
    };
    let probes: String = CASES.iter().enumerate().map(probe).collect();
    Suite::new(&[("seed.yaml", SEED), ("probes/values.yaml", &format!("probes:\n{probes}"))])
}

#[track_caller]
fn assert_gates(suite: &Suite) {
    for (offset, days_ahead) in [(0, 0), (500, 0), (70_000, 40)] {
        suite.replay(&app(offset, days_ahead, false)).exits(0);
    }
    let buggy = suite.replay(&app(500, 0, true)).exits(1);
    let missed: Vec<_> =
        CASES.iter().map(|(name, _)| *name).filter(|name| buggy.verdict(name) != "differs").collect();
    assert_eq!(missed, [""; 0], "{}", suite.goldens());
}

#[test]
fn one_instance_is_enough_to_tell_each_meaning() {
    let suite = suite();
    suite.record(&app(0, 0, false)).exits(0).says("not calibrated");
    assert_gates(&suite);
    suite.run(&["check"]).exits(0);
}

#[test]
fn calibration_tells_each_meaning_and_a_second_recording_changes_nothing() {
    let suite = suite();
    let record = || {
        // A minute that turns between two passes would be evidence that the other recording lacks.
        let to_the_next_minute = 61 - Timestamp::now().as_second() % 60;
        let apps: Vec<_> = (0..6).map(|_| app_ahead(0, to_the_next_minute, false)).collect();
        let flags = apps.iter().flat_map(|app| ["--base-url", app.url.as_str()]);
        suite
            .run(&["record"].into_iter().chain(flags).collect::<Vec<_>>())
            .exits(0)
            .says("replayed in another order")
    };
    record();
    assert_gates(&suite);
    let first = suite.files("golden");
    record().says("0 new files, 0 changed");
    assert_eq!(suite.files("golden"), first);
}

#[test]
fn a_date_in_the_apps_own_zone_follows_the_zone_setting() {
    let app = |days: i64, zone: &'static str| {
        App::new(move |_| {
            let now = Timestamp::now() + (24 * days).hours();
            let local = now.in_tz(zone).unwrap();
            let body = json!({"saved": local.strftime("%Y-%m-%d %H:%M:%S").to_string(), "iso": local.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()});
            Reply::json(body).header("Date", now.strftime("%a, %d %b %Y %H:%M:%S GMT"))
        })
    };
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[time]\nzone = 'Europe/Berlin'\n"),
        ("probes/a.yaml", "probes: [{ name: a, steps: [{ post: /, json: { due: '${today+3d}' } }] }]"),
    ]);
    suite.record(&app(0, "Europe/Berlin")).exits(0);
    // Half a year on, the zone's offset is another.
    suite.replay(&app(182, "Europe/Berlin")).exits(0);
    assert_eq!(suite.replay(&app(0, "UTC")).exits(1).paths("a"), ["$.iso", "$.saved"]);
}

#[test]
fn a_typed_date_that_will_soon_be_past_gets_a_warning() {
    let soon = (Timestamp::now() + (24 * 20).hours()).strftime("%Y-%m-%d").to_string();
    let suite = Suite::new(&[(
        "probes/a.yaml",
        &format!("probes: [{{ name: a, steps: [{{ post: /, json: {{ due: {soon} }} }}] }}]"),
    )]);
    suite
        .record(&App::new(|request| Reply::json(request.json())))
        .exits(0)
        .says(&format!("probes/a.yaml:1: the date {soon} will be past"));
    assert!(suite.goldens().contains(&format!("\"due\": \"{soon}\"")), "{}", suite.goldens());
}

#[test]
fn without_a_seed_a_time_belongs_to_its_own_test() {
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ post: / }] }]")]);
    suite.record(&App::new(|_| Reply::json(json!({"made": Timestamp::now().as_second()})))).exits(0);
    assert!(suite.goldens().contains("\"${now, unix seconds as number; clock}\""), "{}", suite.goldens());
}

#[test]
fn a_quick_replay_still_tells_a_time_of_the_seed_from_one_of_the_test() {
    let app = |touches: bool| {
        App::with_state(0, move |created, request| {
            let now = Timestamp::now().as_second();
            if request.method == "POST" {
                *created = now;
            }
            Reply::json(json!({"created": created, "updated": if touches { now } else { *created }}))
        })
    };
    let probe = "probes: [{ name: a, steps: [{ patch: / }] }]";
    let suite = Suite::new(&[("seed.yaml", "seed: [{ post: / }]"), ("probes/a.yaml", probe)]);
    suite.record(&app(true)).exits(0);
    suite.replay(&app(true)).exits(0);
    assert_eq!(suite.replay(&app(false)).exits(1).paths("a"), ["$.updated"]);
}
