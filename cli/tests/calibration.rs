//! What `record` finds out by experiment, and what the leak guard makes of a suite.

#![allow(clippy::unwrap_used)]

mod support;

use std::sync::LazyLock;

use support::{App, BINARY, Reply, Request, Run, Suite, json};

/// Records against as many fresh apps as calibration asks for.
fn calibrate(suite: &Suite, app: impl Fn() -> App, more: &[&str]) -> Run {
    let apps: Vec<_> = (0..8).map(|_| app()).collect();
    let flags = apps.iter().flat_map(|app| ["--base-url", app.url.as_str()]);
    suite.run(&["record"].into_iter().chain(flags).chain(more.iter().copied()).collect::<Vec<_>>())
}

fn edition(flags: &str) -> String {
    format!("'{BINARY}' demo-app {flags}")
}

fn demo_suite() -> Suite {
    Suite::new(yardstick_demo::SUITE)
}

/// The demo's suite, recorded with coloured ids.
static RECORDED: LazyLock<Suite> = LazyLock::new(|| {
    let suite = demo_suite();
    suite
        .run(&["record", "--start", &edition("legacy")])
        .exits(0)
        .says("calibrated with coloured ids")
        .says("(0 of them ids), 0 under a rule");
    suite
});

#[test]
fn goldens_hold_with_other_ids_and_a_clock_40_days_ahead() {
    RECORDED.copy().run(&["replay", "--start", &edition("faithful --clock +40d")]).exits(0);
}

#[test]
fn recording_again_changes_no_byte() {
    let suite = RECORDED.copy();
    suite.run(&["record", "--start", &edition("legacy")]).exits(0);
    assert_eq!(suite.files("golden"), RECORDED.files("golden"));
}

#[test]
fn two_jobs_record_the_goldens_of_one() {
    let suite = demo_suite();
    let run = suite.run(&["record", "--start", &edition("legacy"), "--jobs", "2"]).exits(0);
    run.says("calibrating, on 2 instances").says("another order, on 2 instances").says("clock moved");
    // Whether any sample of a token begins with a zero is chance, with one job too.
    let content = |suite: &Suite| {
        let goldens = suite.goldens().replace("28-32 hex", "32 hex").replace("36-40 hex", "40 hex");
        goldens.lines().filter(|line| !line.contains("\"seal\"")).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(content(&suite), content(&RECORDED));
    suite.run(&["record", "--base-url", "http://127.0.0.1:1", "--jobs", "2"]).exits(2).says("--reset");
}

/// Records `tests` with two jobs, on apps that count up and down.
fn with_two_jobs(tests: &[(&str, &str)]) -> Run {
    let counter = || {
        App::with_state(0, |count, request| {
            *count = match request.path.as_str() {
                "/reset" => 0,
                "/up" | "/noisy-up" => *count + 1,
                "/down" => *count - 1,
                _ => *count,
            };
            Reply::json(match request.path.as_str() {
                "/count" => json!({"seen": *count}),
                "/load" | "/noisy-up" => json!({"load": fastrand::f64()}),
                _ => json!({}),
            })
        })
    };
    let (suite, apps) = (Suite::new(&[("probes/a.yaml", &support::probes(tests))]), [counter(), counter()]);
    let reset = "curl -s $YARDSTICK_BASE_URL/reset";
    let target = ["--base-url", &apps[0].url, "--base-url", &apps[1].url, "--reset", reset];
    let record = ["record", "--jobs", "2", "--skip-experiment", "clock,pause,repeat"];
    suite.run(&[&record[..], &target].concat()).exits(0).says("on 2 instances")
}

#[test]
fn jobs_do_not_take_what_other_tests_leave_behind_for_noise() {
    let (up, count) = ("{ post: /up }", ("count", "{ get: /count }"));
    with_two_jobs(&[("a", up), ("b", up), ("c", up), count]).says("only in file order").says(" 0 noise");
    let idle = ["b", "c", "d", "e", "f", "g"].map(|name| (name, "{ get: /idle }"));
    with_two_jobs(&[&[("a", "{ post: /noisy-up }"), count], &idle[..]].concat()).says(" 1 noise");
}

#[test]
fn jobs_that_part_two_tests_which_undo_each_other_loosen_nothing() {
    let (up, down, idle) = (("up", "{ post: /up }"), ("down", "{ post: /down }"), ("idle", "{ get: /idle }"));
    with_two_jobs(&[up, down, ("count", "{ get: /count }"), idle]).says(" 0 noise").never_says("file order");
    with_two_jobs(&[("count", "{ post: /count }"), up, down]).says(" 0 noise").never_says("file order");
}

#[test]
fn jobs_need_no_further_whole_pass_for_a_test_with_noise_of_its_own() {
    let idle = "{ post: /idle }";
    let run = with_two_jobs(&[("a", idle), ("b", idle), ("c", idle), ("load", "{ get: /load }")]);
    run.says("running what has noise alone").says(" 1 noise").never_says(": calibrating\n");
}

#[test]
fn recording_on_a_later_day_rules_readings_out() {
    let suite = demo_suite();
    let record = |flags| {
        suite
            .run(&["record", "--start", &edition(flags), "--layer", "probes", "--skip-experiment", "clock"])
            .exits(0)
    };
    record("legacy");
    assert!(suite.goldens().contains("' | today+30d"));
    record("legacy --clock +40d");
    assert!(suite.goldens().contains("${today+30d, ") && !suite.goldens().contains("' | today+30d"));
}

#[test]
fn explain_says_why_a_leaf_was_frozen_as_it_was() {
    RECORDED
        .run(&["explain", "*hand a task over", "$.owner_id"])
        .exits(0)
        .says("the id of user:bob")
        .says("when ids were coloured");
    RECORDED
        .run(&["explain", "*hand a task over", "$.priority"])
        .exits(0)
        .says("this literal")
        .says("also with coloured ids");
    RECORDED.run(&["explain", "seed", "$.nowhere"]).exits(2).says("no leaf is at");
}

#[test]
fn a_leak_planted_in_a_golden_is_named_with_its_line() {
    let file = "golden/probes/tasks/hand-a-task-over.json";
    let created = "\"${now, unix seconds, called created#1 as number; clock}\"";
    let just_now = jiff::Timestamp::now().as_second() / 900 * 900 - 7;
    for (old, new, says) in [
        ("\"${user:bob as number; coloured}\"", "3".to_owned(), "a raw id (3) at $.owner_id"),
        (created, just_now.to_string(), "a wall-clock time"),
        (created, "1600000000".to_owned(), "a wall-clock time"),
        ("${origin; sent}", "http://127.0.0.1:8123".to_owned(), "a host (127.0.0.1:8123)"),
        ("Order stickers", "demo-admin-password".to_owned(), "a secret"),
    ] {
        let suite = RECORDED.copy();
        suite.edit(file, old, &new);
        let line = suite
            .read(file)
            .lines()
            .position(|line| line.contains(&format!(": {new}")) || line.contains(&format!("\"{new}")))
            .unwrap()
            + 1;
        let run = suite
            .run(&["check"])
            .exits(4)
            .says(says)
            .says("help: record the test again")
            .never_says("demo-admin-password");
        assert!(says == "a secret" || run.stdout.contains(&format!("{file}:{line}")), "{}", run.stdout);
    }
}

#[test]
fn look_alikes_are_no_leaks_but_replay_notices_the_edit() {
    let suite = RECORDED.copy();
    suite.run(&["check"]).exits(0).says("0 leaks");
    let file = "golden/probes/tasks/hand-a-task-over.json";
    suite.edit(
        file,
        "\"status\": 200,",
        "\"status\": 200, \"note\": [\"2020-01-01T00:00:00Z\", \"2011-03-04\", 2],",
    );
    suite.run(&["check"]).exits(0).says("0 leaks").says("changed after it was recorded");

    let loosened = RECORDED.copy();
    loosened.edit(file, "${user:bob as number; coloured}", "${ignored}");
    loosened.run(&["replay", "--start", &edition("faithful")]).exits(4).says("changed after it was recorded");
}

#[test]
fn an_id_typed_into_a_request_is_a_leak_and_a_missing_one_is_not() {
    let suite = demo_suite();
    suite.write(
        "probes/typed.yaml",
        "probes:\n  - name: typed\n    steps:\n      - get: /api/tasks/1\n      - get: /api/tasks/99999\n",
    );
    let run = suite.run(&["record", "--start", &edition("legacy"), "--only", "probes/typed*"]).exits(4);
    run.says("a typed id (1) at tasks")
        .says("probes/typed.yaml:4")
        .says("write `${task:")
        .never_says("99999");
    assert!(suite.files("golden").is_empty());
}

#[test]
fn a_time_that_a_rule_makes_literal_is_a_leak() {
    let probe = "probes: [{ name: a, steps: [{ post: /, rules: [{ path: $.at, match: literal, reason: a mistake }] }] }]";
    let app = App::new(|_| Reply::json(json!({"at": jiff::Timestamp::now().as_second()})));
    Suite::new(&[("probes/a.yaml", probe)]).record(&app).exits(4).says("a wall-clock time").says("$.at");
}

#[test]
fn a_store_outside_the_data_folder_is_written_only_if_it_is_disposable() {
    for disposable in [false, true] {
        let config = format!("format = 1\n[stores.main]\nurl = 'sqlite:app.db'\ndisposable = {disposable}\n");
        let suite = Suite::new(&[
            ("yardstick.toml", &config),
            ("probes/a.yaml", "probes: [{ name: a, steps: [{ table: notes }] }]"),
        ]);
        rusqlite::Connection::open(suite.path("app.db"))
            .unwrap()
            .execute_batch("create table notes (id integer primary key)")
            .unwrap();
        let before = std::fs::read(suite.path("app.db")).unwrap();
        let run = suite
            .run(&["record", "--base-url", &App::new(|_| Reply::empty(200)).url, "--reset", "true"])
            .exits(0);
        assert_eq!(std::fs::read(suite.path("app.db")).unwrap() != before, disposable);
        assert_eq!(run.stdout.contains("give it `disposable = true`"), !disposable);
    }
}

/// Notes with ids from `offset`. A deleted last id is used again if `reuses`, as SQLite does.
fn notes(offset: i64, reuses: bool) -> App {
    App::with_state((Vec::<(i64, String)>::new(), offset), move |(notes, last), request: &Request| {
        match request.method.as_str() {
            "POST" => {
                *last = if reuses { notes.last().map_or(offset, |note| note.0) } else { *last } + 1;
                notes.push((*last, request.text()));
                Reply::json(json!({"id": last, "lead": last, "rank": 1}))
            }
            "DELETE" => Reply::json(json!(notes.pop().is_some())),
            _ => Reply::json(
                notes.iter().map(|(id, text)| json!({"id": id, "text": text})).collect::<support::Value>(),
            ),
        }
    })
}

#[test]
fn an_id_used_again_after_a_delete_is_two_symbols() {
    let steps = "[{ post: /notes, body: a, bind: { 'note:a': $.id } }, { get: /notes }, { delete: '/notes/${note:a}' }, { post: /notes, body: b }, { get: /notes }]";
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]"))]);
    suite.record(&notes(0, true)).exits(0);
    suite.replay(&notes(40, false)).exits(0);
}

#[test]
fn a_test_that_needs_the_ones_before_it_is_marked_and_they_run_too() {
    let probes = "probes:\n  - { name: writes, steps: [{ post: /notes, body: a }] }\n  - { name: reads, steps: [{ get: /notes }] }\n";
    let suite = Suite::new(&[("probes/a.yaml", probes)]);
    calibrate(&suite, || notes(0, false), &[])
        .exits(0)
        .says("`probes/a: reads` passes only in file order")
        .never_says("writes` passes only");
    assert!(suite.read("golden/probes/a/reads.json").contains("\"needs_file_order\": true"));
    let alone = suite.run(&["replay", "--base-url", &notes(7, false).url, "--only", "*reads"]).exits(0);
    assert_eq!(alone.ids(), ["probes/a: reads"]);
}

#[test]
fn a_test_that_needs_file_order_and_was_recorded_without_some_before_it_gets_a_warning() {
    let write = "{ post: /notes, body: a }";
    let tests = [("old", write), ("new", write), ("new list", "{ get: /notes }")];
    let suite = Suite::new(&[("probes/a.yaml", &support::probes(&tests))]);
    let record = |only| calibrate(&suite, || notes(0, false), &["--only", only]).exits(0);
    let replay = || suite.run(&["replay", "--base-url", &notes(0, false).url, "--only", "*new list"]);
    record("*old");
    record("*new*").says("`probes/a: new list` was recorded without some of the tests before it");
    replay().exits(1);
    record("*new list").never_says("recorded without");
    replay().exits(0);
}

#[test]
fn another_order_rules_out_a_reading_where_there_is_no_store() {
    let probe = |name| {
        format!("  - {{ name: {name}, steps: [{{ post: /notes, body: x, bind: {{ 'note:x': $.id }} }}] }}\n")
    };
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes:\n{}{}", probe("a"), probe("b")))]);
    calibrate(&suite, || notes(0, false), &[]).exits(0).says("0 ambiguous");
    assert!(suite.read("golden/probes/a/a.json").contains("\"lead\": \"${note:x as number; bound}\""));
}

#[test]
fn a_test_that_is_unstable_is_named_with_its_leaves_and_nothing_is_written() {
    let instances = std::sync::atomic::AtomicUsize::new(0);
    let app = || {
        let side = ["heads", "tails"][instances.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 2];
        App::new(move |_| Reply::json(json!({"coin": side, "fair": true})))
    };
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: toss, steps: [{ post: /toss }] }]")]);
    calibrate(&suite, app, &[]).exits(1).says("UNSTABLE  probes/a: toss").says("$.coin").never_says("$.fair");
    assert!(suite.files("golden").is_empty());
    suite.edit(
        "probes/a.yaml",
        "post: /toss",
        "post: /toss, rules: [{ path: $.coin, match: shape, reason: it is a coin }]",
    );
    calibrate(&suite, app, &[]).exits(0).says("1 under a rule");
}

#[test]
fn a_feed_that_two_fast_passes_would_agree_on_is_found_to_be_sorted_by_time() {
    let feed = |newest_first: bool, slow: bool| {
        App::with_state(Vec::new(), move |rows, request| {
            if request.method == "POST" {
                std::thread::sleep(std::time::Duration::from_millis(if slow { 1000 } else { 0 }));
                rows.push((jiff::Timestamp::now().as_second(), request.text()));
                return Reply::empty(204);
            }
            let mut rows = rows.clone();
            rows.sort_by_key(|(at, _)| if newest_first { -at } else { *at });
            Reply::json(
                rows.iter().map(|(at, text)| json!({"at": at, "text": text})).collect::<support::Value>(),
            )
        })
    };
    let steps = "[{ post: /, body: a }, { post: /, body: b }, { post: /, body: c }, { get: /feed }]";
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]"))]);
    calibrate(&suite, || feed(true, false), &[]).exits(0);
    assert!(suite.goldens().contains("${descending by 'at'}"), "{}", suite.goldens());
    suite.replay(&feed(true, true)).exits(0);
    suite.replay(&feed(false, true)).exits(1).says("rows sorted by at, descending");
}

#[test]
fn one_missing_row_is_one_difference() {
    let rows = |skipped: usize| {
        App::new(move |_| {
            Reply::json(
                (0..50)
                    .filter(|row| *row != skipped)
                    .map(|row| json!({"name": format!("row-{row}x"), "ok": true}))
                    .collect::<support::Value>(),
            )
        })
    };
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ get: /rows }] }]")]);
    suite.record(&rows(99)).exits(0);
    assert_eq!(suite.replay(&rows(7)).exits(1).paths("a"), ["$[7]"]);
}

#[test]
fn a_list_sorted_by_a_random_id_is_frozen_as_sorted_by_it() {
    let app = |descending: bool| {
        let mut rows = ["a", "b", "c", "d"].map(|name| (format!("{:032x}", fastrand::u128(..)), name));
        rows.sort();
        if descending {
            rows.reverse();
        }
        App::new(move |_| {
            Reply::json(
                rows.iter().map(|(id, name)| json!({"id": id, "name": name})).collect::<support::Value>(),
            )
        })
    };
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ get: /rows }] }]")]);
    calibrate(&suite, || app(false), &[]).exits(0);
    suite.replay(&app(false)).exits(0);
    suite.replay(&app(true)).exits(1).says("rows sorted by id, ascending");
}

#[test]
fn a_message_that_a_clean_up_leaves_in_the_session_is_no_noise() {
    let app = || {
        App::with_state(false, |saved, request| {
            let message =
                if std::mem::replace(saved, request.method == "POST") { "<p>Saved.</p>" } else { "" };
            Reply::html(format!("{message}<h1>Settings</h1>"))
        })
    };
    let probes = "probes: [{ name: a, steps: [{ get: /settings }], finally: [{ post: /settings }] }]";
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n"), ("probes/a.yaml", probes)]);
    suite.record(&app()).exits(0);
}

#[test]
fn a_bound_key_is_a_symbol_on_one_instance_even_if_it_looks_like_a_word() {
    let app = |key: &'static str| App::new(move |_| Reply::html(format!("<p>Secret key: {key}</p>")));
    let step = r#"{ get: /2fa, bind: { "otp:ann": { regex: 'key: (\w+)' } } }"#;
    let probes = format!("probes: [{{ name: a, steps: [{step}] }}]");
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n"), ("probes/a.yaml", &probes)]);
    suite.record(&app("MZXWKYTBONSWGZLT")).exits(0);
    suite.replay(&app("JBSWY3DPEHPK3PXP")).exits(0);
}

#[test]
fn a_running_stopwatch_is_one_age_and_a_standing_one_is_literal() {
    let app = |film: &'static str, hours: u64| {
        App::with_state(0, move |asked, _| {
            *asked += 1;
            let second = *asked % 2;
            let open = format!("0 days, {hours} hours, 0 minutes, {second} seconds");
            Reply::json(json!({"open": open, "film": film}))
        })
    };
    let probes = "probes: [{ name: a, steps: [{ get: /times }] }]";
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n"), ("probes/a.yaml", probes)]);
    suite.record(&app("1h 30m 5s", 0)).exits(0);
    assert!(suite.goldens().contains(r#""open": "${age; clock}""#), "{}", suite.goldens());
    suite.replay(&app("1h 30m 5s", 0)).exits(0);
    suite.replay(&app("1h 30m 6s", 2)).exits(1).says("$.film").says("$.open");
}

#[test]
fn a_test_recorded_alone_knows_what_the_snapshot_shows() {
    let app = |spent: f64| {
        let key = format!("{:032x}", fastrand::u128(..));
        App::new(move |request| match request.path.as_str() {
            "/new" => Reply::json(json!({"title": "New", "time_spent": spent})),
            "/log" => Reply::json(json!({"from": "Ready", "to": "Done", "time_spent": 0})),
            _ => Reply::json(json!({"title": "Old", "time_spent": 0, "token": key})),
        })
    };
    let probes = "probes: [{ name: a, steps: [{ get: /old }, { get: /new }, { get: /log }] }]";
    let seed = "seed: [{ post: /new }]\nsnapshot: [{ get: /old }]";
    let suite = Suite::new(&[("seed.yaml", seed), ("probes/a.yaml", probes)]);
    for only in ["snapshot", "probes/*"] {
        suite.run(&["record", "--base-url", &app(0.0).url, "--only", only]).exits(0);
    }
    assert_eq!(suite.goldens().matches("${seed.random#1,").count(), 2, "{}", suite.goldens());
    suite.replay(&app(0.0)).exits(0);
    suite.replay(&app(1.0)).exits(1).says("$.time_spent");
}

/// Records the probes `a` and `b`, which each add a note. `answer` is given the id of `a`'s note, and
/// how often `a` has asked.
fn record_notes(answer: fn(i64, usize) -> Reply) -> (Suite, Run) {
    let config = "format = 1\n[stores.main]\nurl = 'sqlite:app.db'\ndisposable = true\n";
    let probes = "probes: [{ name: a, steps: [{ post: /a }] }, { name: b, steps: [{ post: /b }] }]";
    let suite = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", probes)]);
    let (fresh, database) = (suite.path("fresh.db"), suite.path("app.db"));
    rusqlite::Connection::open(fresh)
        .unwrap()
        .execute_batch("create table notes (id integer primary key)")
        .unwrap();
    let app = App::with_state(0, move |asked, request| {
        if request.method != "POST" {
            return Reply::empty(200);
        }
        let insert = "insert into notes default values returning id";
        let id: i64 =
            rusqlite::Connection::open(&database).unwrap().query_row(insert, [], |row| row.get(0)).unwrap();
        *asked += usize::from(request.path == "/a");
        if request.path == "/a" { answer(id, *asked) } else { Reply::json(json!({"made": id})) }
    });
    let run = suite.run(&["record", "--base-url", &app.url, "--reset", "cp fresh.db app.db"]);
    (suite, run)
}

#[test]
fn only_the_test_that_misbehaves_with_coloured_ids_is_calibrated_without_them() {
    let (suite, run) = record_notes(|id, _| Reply::empty(if id < 1000 { 204 } else { 500 }));
    run.exits(0).says("behaves differently with coloured ids, as in `probes/a: a`");
    assert!(suite.goldens().contains(r#""made": "${notes#1 as number; coloured}""#), "{}", suite.goldens());
}

#[test]
fn a_test_that_is_unstable_by_itself_is_not_blamed_on_the_colours() {
    let (_, run) = record_notes(|_, asked| Reply::empty(if asked == 2 { 500 } else { 204 }));
    run.exits(1).says("probes/a: a").says("from one fresh instance to the next");
}

#[test]
fn a_time_that_is_listed_as_changed_only_across_a_tick_may_be_missing_but_not_wrong() {
    let app = |skew: i64| {
        App::with_state((0, 0), move |(made, moved), request| {
            let now = jiff::Timestamp::now().as_second();
            match request.path.as_str() {
                "/make" => *made = now,
                "/move" => *moved = now + skew,
                _ if made == moved => return Reply::json(json!({"changes": {"column": "Done"}})),
                _ => return Reply::json(json!({"changes": {"column": "Done", "moved": moved}})),
            }
            Reply::empty(204)
        })
    };
    let probes = "probes: [{ name: a, steps: [{ post: /make }, { post: /move }, { get: /activity }] }]";
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n"), ("probes/a.yaml", probes)]);
    calibrate(&suite, || app(0), &[]).exits(0);
    assert!(suite.goldens().contains(r#""${optional}": "${now, unix seconds as number; clock}""#));
    suite.replay(&app(0)).exits(0);
    suite.replay(&app(1)).exits(0);
    suite.replay(&app(7200)).exits(1).says("$.changes.moved");
}

#[test]
fn words_that_change_between_instances_are_unstable_in_any_script() {
    for words in [["approved", "rejected"], ["Добрый день", "Хорошего вечера"]] {
        let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ post: / }] }]")]);
        let [first, second] = words.map(|word| App::new(move |_| Reply::json(json!({"state": word}))));
        let run = suite.run(&["record", "--base-url", &first.url, "--base-url", &second.url]);
        run.exits(1).says("$.state").never_says("panicked");
    }
}

#[test]
fn two_letters_that_never_repeat_are_random_also_where_another_read_has_noise() {
    let app = |salt: &'static str| {
        App::with_state(0, move |reads: &mut i64, request| {
            *reads += 1;
            let load = reads.pow(3) + fastrand::i64(100..900);
            Reply::json(if request.path == "/load" { json!({"load": load}) } else { json!({"note": salt}) })
        })
    };
    let record = |salts: &[&'static str]| {
        let suite =
            Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [get: /load, get: /user] }]")]);
        let next = std::cell::RefCell::new(salts.iter().cycle());
        let run = calibrate(&suite, || app(next.borrow_mut().next().unwrap()), &[]);
        (suite, run)
    };
    let (suite, run) = record(&["salt Qh", "salt jt", "salt wk", "salt Zr", "salt mq", "salt xv"]);
    run.exits(0);
    suite.replay(&app("salt 4T")).exits(0);
    assert_eq!(suite.replay(&app("salt")).exits(1).paths("a"), ["$.note"]);
    record(&["salt on", "salt no"]).1.exits(1).says("$.note");
}

#[test]
fn a_time_some_minutes_back_follows_the_clock() {
    let app =
        |back: i64| App::new(move |_| Reply::json(json!({"nbf": jiff::Timestamp::now().as_second() - back})));
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ post: / }] }]")]);
    calibrate(&suite, || app(300), &[]).exits(0);
    suite.replay(&app(300)).exits(0);
    assert_eq!(suite.replay(&app(86_400)).exits(1).paths("a"), ["$.nbf"]);
}

#[test]
fn a_read_that_is_asked_again_teaches_only_its_own_noise() {
    let app = || {
        App::with_state((0, 0), |(notes, reads), request| {
            *notes += i32::from(request.method == "POST");
            *reads += i64::from(request.path == "/page");
            let new = format!("a1{:022x}", fastrand::u128(..1 << 88));
            let session = request.cookie("s").map_or(new, str::to_owned);
            let page = format!(
                "<p>Notes: {notes}</p><p>Load {}</p><p>{session}</p>",
                reads.pow(3) + fastrand::i64(100..900)
            );
            Reply::html(page).header("Set-Cookie", format!("s={session}"))
        })
    };
    let steps = "[{ get: /page }, { post: /page }, { get: /page }]";
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]"))]);
    calibrate(&suite, app, &[]).exits(0);
    assert!(suite.goldens().contains("Notes: 0"), "{}", suite.goldens());
    suite.replay(&app()).exits(0);
}
