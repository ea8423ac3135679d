//! Random values: where they recur, and where they must not.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use yardstick_golden::digest;

use crate::rig::{HEX, Rig, random};
use crate::support::{App, Reply, Suite, Value, json, probes};

#[test]
fn a_token_differs_between_tests_and_is_not_all_zeros() {
    let tests = probes(&[("a", "{ post: /reset }"), ("b", "{ post: /reset }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, _| {
        let token = app.unless("zeros", random(HEX, 32), "0".repeat(32));
        Reply::json(json!({"reset_token": app.unless("constant", token, digest("x")[..32].to_owned())}))
    });
    rig.record_once().exits(0);
    rig.replay("faithful").exits(0);
    rig.replay("zeros").exits(1).says("a random value");
    let constant = rig.replay("constant").exits(1).says("a new token").never_says(&digest("x")[..32]);
    assert_eq!((constant.verdict("a"), constant.verdict("b")), ("pass", "differs"));
}

#[test]
fn a_token_differs_between_tests_whatever_its_name() {
    let tests = probes(&[("a", "{ post: /guests }"), ("b", "{ post: /guests }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, _| {
        let token = app.unless("constant", random(HEX, 24), digest("x")[..24].to_owned());
        Reply::json(json!({"einladung": format!("/join/{token}")}))
    });
    rig.record(&[]).exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("constant").exits(1).paths("b"), ["$.einladung"]);
}

#[test]
fn a_bound_slug_keeps_its_stem_and_is_held_where_it_recurs() {
    let tests = probes(&[("a", "{ post: /posts, bind: { 'post:A': $.slug } }, { get: /posts }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        if request.method == "POST" {
            let stem = app.unless("stem", "hello", "Hello");
            app.rows.insert(
                "slug",
                format!("{stem}-{}", random("abcdefghijklmnopqrstuvwxyz0123456789", 6)).into(),
            );
            return Reply::json(json!({"slug": app.rows["slug"]}));
        }
        let slug = app.unless("dead", app.rows["slug"].as_str().unwrap(), "hello-dead00");
        Reply::json(json!([{ "href": format!("/p/{slug}/edit") }]))
    });
    for record in [Rig::record_once, |rig: &Rig| rig.record(&[])] {
        record(&rig).exits(0);
        rig.replay("faithful").exits(0);
        assert_eq!(rig.replay("dead").exits(1).paths("a"), ["$[0].href"]);
        assert_eq!(rig.replay("stem").exits(1).paths("a"), ["$.slug"]);
    }
}

#[test]
fn a_checksum_of_what_was_sent_is_worked_out() {
    let tests = probes(&[("a", "{ post: /files, json: { text: 'report, ${unique}' } }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        let text = request.json()["text"].as_str().unwrap().to_owned() + app.unless("newline", "", "\n");
        Reply::json(json!({"sum": digest(text)}))
    });
    rig.record_once().exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("newline").exits(1).paths("a"), ["$.sum"]);
}

#[test]
fn a_token_that_is_issued_anew_is_not_tied_and_one_that_is_kept_is() {
    let tests = probes(&[("a", "{ post: /login }, { get: /me }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        if request.method == "GET" && app.edition == "slow" {
            std::thread::sleep(std::time::Duration::from_millis(1100));
        }
        let key = app.rows.entry("key").or_insert_with(|| random(HEX, 32).into()).clone();
        let part = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
        let signed = format!(
            "{}.{}",
            part(json!({"alg": "HS256"})),
            part(json!({"exp": app.instant().as_second() + 900}))
        );
        let jwt = format!("{signed}.{}", digest(format!("{key}{signed}")));
        let api_key =
            if request.method == "GET" { app.unless("rotated", key, random(HEX, 32).into()) } else { key };
        Reply::json(json!({"jwt": jwt, "api_key": api_key}))
    });
    rig.record(&[]).exits(0);
    rig.replay("faithful").exits(0);
    rig.replay("slow").exits(0);
    assert_eq!(rig.replay("rotated").exits(1).paths("a"), ["$.api_key"]);
}

#[test]
fn short_codes_and_like_rows_in_the_order_of_their_uuids_record_and_stay_green() {
    let names: Vec<_> = (0..15).map(|number| format!("t{number}")).collect();
    let tests = probes(&names.iter().map(|name| (name.as_str(), "{ post: /bookings }")).collect::<Vec<_>>());
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, _| {
        let uuid = || [8, 4, 4, 4, 12].map(|length| random(HEX, length)).join("-");
        let mut rows = [(uuid(), "Ann"), (uuid(), "Bob")];
        rows.sort();
        if app.edition == "backwards" {
            rows.reverse();
        }
        Reply::json(json!({
            "code": random("ABCDEFGHJKLMNPQRSTUVWXYZ23456789", app.unless("short", 6, 3)),
            "colour": format!("#{}", random(HEX, 6)),
            "trace": format!("{:x}", fastrand::u64(..)),
            "guests": rows.map(|(id, name)| json!({"id": id, "name": name})),
        }))
    });
    rig.record(&[]).exits(0);
    for _ in 0..5 {
        rig.replay("faithful").exits(0);
    }
    assert_eq!(rig.replay("short").exits(1).paths("t3"), ["$.code"]);
    assert_eq!(rig.replay("backwards").exits(1).paths("t3"), ["$.guests"]);
}

#[test]
fn a_link_with_a_token_is_not_taken_for_noise_when_its_row_is_gone_later() {
    let app = |action: &'static str| {
        App::with_state(true, move |is_there, request| {
            *is_there &= request.method != "DELETE";
            let row = if *is_there { "&group=readers" } else { "" };
            Reply::json(json!({"url": format!("/?do={action}{row}&csrf_token={:032x}", fastrand::u128(..))}))
        })
    };
    let suite = Suite::new(&[(
        "probes/a.yaml",
        "probes: [{ name: a, steps: [get: /page], finally: [delete: /row] }]",
    )]);
    suite.record_each_once(&app("remove")).exits(0);
    suite.replay(&app("remove")).exits(0);
    suite.replay(&app("rename")).exits(1).says("rename");
}

#[test]
fn a_numeric_code_is_held_in_the_text_that_tells_it() {
    let tests = probes(&[("a", "{ post: /codes }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, _| {
        let pin = fastrand::u32(100_000..999_999);
        Reply::json(
            json!({"pin": pin.to_string(), "sms": format!("Your pin is {}", app.unless("another", pin, pin + 1))}),
        )
    });
    rig.record(&[]).exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("another").exits(1).paths("a"), ["$.sms"]);
}

#[test]
fn rows_that_share_a_digest_only_within_one_second_are_not_tied() {
    let tests = probes(&[("a", "{ post: /files }, { post: /files }, { get: /files }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        let salt = app.rows.entry("salt").or_insert_with(|| random(HEX, 8).into()).clone();
        let second = app.unless("slow", app.instant().as_second(), fastrand::i64(..));
        let files = app.rows.entry("files").or_insert(json!([])).as_array_mut().unwrap();
        if request.method == "POST" {
            files.push(json!({"path": digest(format!("{salt}{second}"))[..40]}));
            return Reply::empty(204);
        }
        let all = Value::from(files.clone());
        Reply::json(app.unless("no paths", all, json!([{"path": ""}, {"path": ""}])))
    });
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    rig.replay("no paths").exits(1);
}

#[test]
fn rows_that_are_read_apart_and_share_a_digest_within_one_second_are_not_tied() {
    let steps = "{ post: /files }, { get: /files/last }, { post: /files }, { get: /files/last }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], |app, request| {
        let salt = app.rows.entry("salt").or_insert_with(|| random(HEX, 8).into()).clone();
        let second = app.unless("slow", app.instant().as_second(), fastrand::i64(..));
        let files = app.rows.entry("files").or_insert(json!([])).as_array_mut().unwrap();
        if request.method == "POST" {
            files.push(json!({"id": files.len() + 1, "path": digest(format!("{salt}{second}"))[..40]}));
            return Reply::empty(204);
        }
        let last = files[files.len() - 1].clone();
        Reply::json(app.unless("no paths", last.clone(), json!({"id": last["id"], "path": ""})))
    });
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    rig.replay("no paths").exits(1);
}

#[test]
fn rows_of_two_tables_that_share_a_digest_within_one_second_are_not_tied_though_other_writes_follow() {
    let steps = "{ post: /tasks, json: { name: plan.txt } }, { post: /boards, json: { name: plan.txt } }, \
                 { post: /visits }, { post: /visits }, { get: /tasks }, { get: /boards }";
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", steps)]))], |app, request| {
        let table = match request.path.as_str() {
            "/tasks" => "tasks",
            "/boards" => "boards",
            _ => return Reply::empty(204),
        };
        if request.method == "GET" {
            return Reply::json(app.rows[app.unless("one file", table, "tasks")].clone());
        }
        let salt = app.rows.entry("salt").or_insert_with(|| random(HEX, 8).into()).clone();
        let second = app.unless("slow", app.instant().as_second(), fastrand::i64(..));
        let path = format!("{table}/{}", &digest(format!("{salt}{second}"))[..40]);
        app.rows.insert(table, json!({"id": 1, "name": "plan.txt", "path": path}));
        Reply::empty(204)
    });
    rig.record(&[]).exits(0);
    rig.replay("slow").exits(0);
    assert_eq!(rig.replay("one file").exits(1).paths("a"), ["$.path"]);
}

#[test]
fn the_end_of_a_token_may_be_all_digits_by_chance() {
    let tests = probes(&[("a", "{ post: /tokens, bind: { 'token:a': $.token } }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, _| {
        let token = format!(
            "a{}{}",
            random(HEX, 31),
            app.unless("letters", random("123456789", 8), random("abcdef", 8))
        );
        Reply::json(json!({"end": app.unless("another end", &token[32..], "12345678"), "token": token}))
    });
    rig.record(&[]).exits(0);
    rig.replay("letters").exits(0);
    assert_eq!(rig.replay("another end").exits(1).paths("a"), ["$.end"]);
}

#[test]
fn the_time_in_a_signed_token_is_not_tied_to_that_of_another() {
    let tests = probes(&[("a", "{ post: /a }, { post: /b }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        let late = i64::from(app.edition != "legacy" && request.path == "/b");
        let second = BASE64_URL_SAFE_NO_PAD.encode(((app.instant().as_second() + late) as u32).to_be_bytes());
        let signed = format!("{}.{}", app.unless("no time", &second[..], ""), &digest(&second)[..32]);
        Reply::json("{}").header("x-signed", signed)
    });
    rig.record(&[]).exits(0);
    assert!(!rig.suite.goldens().contains(", 6 base64"), "{}", rig.suite.goldens());
    rig.replay("faithful").exits(0);
    rig.replay("no time").exits(1);
}

#[test]
fn rows_are_not_taken_to_be_sorted_by_a_digest_that_ties_within_one_second() {
    let steps = ["{ post: /files, json: { name: plan.txt } }, { get: /files }"; 5].join(", ");
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", &steps)]))], |app, request| {
        let mut files = app.rows.get("files").and_then(Value::as_array).cloned().unwrap_or_default();
        if request.method == "GET" {
            let shift = app.unless("reordered", 0, files.len() / 5);
            files.rotate_left(shift);
            return Reply::json(Value::from(files));
        }
        let salt = app.rows.entry("salt").or_insert_with(|| random(HEX, 8).into()).clone();
        // As luck may have it, each second's digest is greater than the last. In the slow rewrite it is less.
        let second = app.unless("slow", app.instant().as_second(), 1_000_000 - files.len() as i64);
        let etag = format!("{:05x}{}", second % 0x100000, &digest(format!("{salt}{second}"))[..35]);
        let owner = ["ann", "eve", "bob", "dan", "cy"][files.len() % 5];
        files.push(json!({"id": files.len() + 1, "name": "plan.txt", "owner": owner, "etag": etag}));
        app.rows.insert("files", files.into());
        Reply::empty(204)
    });
    rig.record(&["--skip-experiment", "repeat,clock"]).exits(0);
    rig.replay("slow").exits(0);
    rig.replay("reordered").exits(1);
}
