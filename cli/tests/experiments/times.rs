//! How the times of one test stand to each other, and to the seed.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::rig::{Instance, Rig};
use crate::support::{Reply, Request, json, probes};

fn notes(app: &mut Instance, request: &Request) -> Reply {
    let now = json!(app.instant().as_second());
    match (request.method.as_str(), app.edition) {
        ("POST", _) => {
            let id = app.next("notes");
            app.rows.extend([("id", id.into()), ("created", now.clone()), ("updated", now)]);
        }
        ("PUT", "not touched") | ("GET", "faithful" | "legacy" | "not touched" | "made anew") => {}
        ("PUT", "made anew") | (_, "the clock") => {
            app.rows.extend([("created", now.clone()), ("updated", now)])
        }
        _ => app.rows.extend([("updated", now)]),
    }
    Reply::json(
        json!({"id": app.rows["id"], "created_at": app.rows["created"], "updated_at": app.rows["updated"]}),
    )
}

#[test]
fn created_stays_and_updated_moves_on_an_edit_and_only_then() {
    let steps = "{ post: /notes, bind: { 'note:A': $.id } }, { put: '/notes/${note:A}' }, { get: '/notes/${note:A}' }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], notes);
    for record in [Rig::record_once, |rig: &Rig| rig.record(&[])] {
        record(&rig).exits(0);
        rig.replay("faithful").exits(0);
        assert_eq!(rig.replay("not touched").exits(1).says("a time after").paths("a"), ["$.updated_at"]);
        assert_eq!(rig.replay("made anew").exits(1).paths("a"), ["$.created_at"; 2]);
        assert_eq!(rig.replay("touched by a read").exits(1).paths("a"), ["$.updated_at"]);
    }
}

#[test]
fn times_in_a_part_of_a_row_are_tied_too() {
    let steps = "{ post: /notes, bind: { 'note:A': '$.data[0].id' } }, { put: '/notes/${note:A}' }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], |app, request| {
        notes(app, request);
        let times = json!({"created": app.rows["created"], "updated": app.rows["updated"]});
        Reply::json(json!({"data": [{"id": app.rows["id"], "meta": times}]}))
    });
    rig.record_once().exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("not touched").exits(1).paths("a"), ["$.data[0].meta.updated"]);
    assert_eq!(rig.replay("made anew").exits(1).paths("a"), ["$.data[0].meta.created"]);
}

#[test]
fn without_the_pauses_no_time_is_tied() {
    let steps = "{ post: /notes, bind: { 'note:A': $.id } }, { put: '/notes/${note:A}' }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], notes);
    rig.record(&["--skip-experiment", "pause"]).exits(0);
    assert!(!rig.suite.goldens().contains("called"), "{}", rig.suite.goldens());
}

#[test]
fn a_time_of_the_seed_is_not_the_clock_of_the_read() {
    let files =
        [("seed.yaml", "seed: [{ post: /notes }]"), ("probes/a.yaml", &probes(&[("a", "{ get: /note }")]))];
    let rig = Rig::new(&files, notes);
    rig.record_once().exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("the clock").exits(1).paths("a"), ["$.created_at", "$.updated_at"]);
}

#[test]
fn a_time_to_come_counts_down_in_any_language_and_a_promise_stays_as_it_is() {
    let rig = Rig::new(
        &[("probes/a.yaml", &probes(&[("a", "{ post: /hold }, { get: /hold }")]))],
        |app, request| {
            if request.method == "POST" {
                app.rows.insert("made", app.instant().as_millisecond().into());
                return Reply::empty(204);
            } else if app.edition == "slow" {
                std::thread::sleep(std::time::Duration::from_millis(2100));
            }
            let passed = app.instant().as_millisecond() - app.rows["made"].as_i64().unwrap();
            let left = (app.unless("wrong", 300_900, 900_900) - passed) / 60_000;
            Reply::json(json!({
                "age": format!("vor {} Sekunden", passed / 1000 + app.unless("wrong", 0, 3600)),
                "ends": format!("in {left} minutes"),
                "promise": format!("We refund you in less than {}", app.unless("wrong", "24 hours", "9 years")),
                "photo_ok": app.unless("wrong", 1, 0),
            }))
        },
    );
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    assert_eq!(rig.replay("wrong").exits(1).paths("a"), ["$.age", "$.ends", "$.photo_ok", "$.promise"]);
}

#[test]
fn rows_that_their_names_sort_whatever_the_case_are_not_taken_to_be_sorted_by_time() {
    let probe = "probes: [{ name: a, steps: [get: /files] }]";
    let rig = Rig::new(&[("probes/a.yaml", probe)], |app, _| {
        let (now, late) = (app.instant().as_second(), app.unless("slow", 0, 1));
        let mut rows = [(2, "apple", now - 1 + late), (3, "Berry", now - late), (1, "cherry", now)];
        rows.swap(1, app.unless("by bytes", 1, 0));
        Reply::json(json!(rows.map(|(id, name, date)| json!({"id": id, "name": name, "created": date}))))
    });
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    rig.replay("by bytes").exits(1);
}

#[test]
fn rows_that_their_names_sort_are_not_taken_to_be_sorted_by_time_when_some_names_tie() {
    let probe = "probes: [{ name: a, steps: [get: /files] }]";
    for names in [&["Diary", "Diary", "Web"][..], &["album", "Diary", "Diary", "Web"]] {
        let rig = Rig::new(&[("probes/a.yaml", probe)], move |app, _| {
            let row = |(place, name): (usize, &&str)| {
                let (id, age) = if *name == "Web" {
                    (1, 1)
                } else {
                    (place + 2, app.unless("slow", 0, i64::from(place == 0)))
                };
                json!({"id": id, "name": name, "created": app.instant().as_second() - age})
            };
            let mut rows: Vec<_> = names.iter().enumerate().map(row).collect();
            rows.rotate_right(app.unless("by id", 0, 1));
            Reply::json(json!(rows))
        });
        rig.record(&[]).exits(0);
        rig.replay("slow").exits(0);
        rig.replay("by id").exits(1);
    }
}

#[test]
fn a_row_that_its_name_puts_first_is_not_taken_to_be_first_by_a_time_that_only_some_passes_tell_apart() {
    let probe = "probes: [{ name: a, steps: [get: /files] }]";
    let has_answered = AtomicBool::new(false);
    let rig = Rig::new(&[("probes/a.yaml", probe)], move |app, _| {
        // The first pass is so quick that all times tie.
        let age = i64::from(has_answered.swap(true, Ordering::Relaxed));
        let now = app.instant().as_second();
        let mut rows = [(3, "Album", 0), (1, "Diary", age + app.unless("slow", 0, 1)), (2, "Diary", age)];
        rows.rotate_left(app.unless("by id", 0, 1));
        Reply::json(json!(rows.map(|(id, name, age)| json!({"id": id, "name": name, "created": now - age}))))
    });
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    rig.replay("by id").exits(1);
}

#[test]
fn the_copies_of_a_row_in_a_log_are_not_tied_and_the_row_itself_is() {
    let steps = "{ post: /notes, bind: { 'note:A': $.id } }, { put: '/notes/${note:A}' }, { get: /log }, \
                 { post: /visits }, { get: /log }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], |app, request| {
        match request.path.as_str() {
            "/log" => return Reply::json(json!([app.rows["edited"], app.rows["made"]])),
            "/visits" => return Reply::empty(204),
            _ => {}
        }
        let reply = notes(app, request);
        let copy = json!({"id": app.rows["id"], "updated_at": app.rows["updated"]});
        let event = json!({"id": app.next("events"), "note": copy});
        app.rows.insert(if request.method == "POST" { "made" } else { "edited" }, event);
        reply
    });
    rig.record(&[]).exits(0);
    let goldens = rig.suite.goldens();
    assert!(!goldens[goldens.find("get /log").unwrap()..].contains("called"), "{goldens}");
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("not touched").exits(1).paths("a"), ["$.updated_at"]);
}
