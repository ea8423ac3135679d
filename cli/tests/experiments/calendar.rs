//! What follows the calendar, as a pass on another day shows it.

use std::sync::atomic::{AtomicBool, Ordering};

use jiff::ToSpan;
use jiff::civil::{DateTime, Weekday};

use crate::rig::{HEX, Instance, Rig, random};
use crate::support::{BINARY, Reply, Suite, Value, json, probes, skip};

const FRENCH_MONTHS: [&str; 12] = [
    "janvier",
    "février",
    "mars",
    "avril",
    "mai",
    "juin",
    "juillet",
    "août",
    "septembre",
    "octobre",
    "novembre",
    "décembre",
];
const RUSSIAN_DAYS: [&str; 7] =
    ["понедельник", "вторник", "среда", "четверг", "пятница", "суббота", "воскресенье"];

fn day(at: DateTime) -> Value {
    at.date().to_string().into()
}

fn after_working_days(mut at: DateTime, count: usize) -> DateTime {
    for _ in 0..count {
        at += match at.weekday() {
            Weekday::Friday => 3,
            Weekday::Saturday => 2,
            _ => 1,
        }
        .days();
    }
    at
}

type Case = (&'static str, fn(DateTime) -> Value);

/// Each is given the app's time. A wrong rewrite gives each the time of half a year, some days and hours before.
const CASES: [Case; 16] = [
    ("thirty days on", |now| day(now + 30.days())),
    ("a month on", |now| (now + 1.month()).strftime("%F %T").to_string().into()),
    ("the start of the week", |now| day(now - now.weekday().since(Weekday::Monday).days())),
    ("next friday", |now| day(now.nth_weekday(1, Weekday::Friday).unwrap())),
    ("the end of the quarter", |now| {
        day((now.first_of_month() + (2 - (now.month() - 1) % 3).months()).last_of_month())
    }),
    ("five working days on", |now| day(after_working_days(now, 5))),
    ("the next full hour", |now| (now + 1.hour()).strftime("%FT%H:00:00Z").to_string().into()),
    ("the days of this month", |now| {
        (0..27).map(|days| json!({"date": day(now.first_of_month() + days.days())})).collect()
    }),
    ("a date in parts", |now| {
        json!([(now + 9.days()).year(), (now + 9.days()).month(), (now + 9.days()).day()])
    }),
    (
        "the fields of a form",
        |now| json!({"jj": now.strftime("%d").to_string(), "hh": now.strftime("%H").to_string()}),
    ),
    ("a link to last month", |now| (now - 1.month()).strftime("/archive/%Y/%m").to_string().into()),
    ("a french date", |now| {
        format!("le {} {} {}", now.day(), FRENCH_MONTHS[now.month() as usize - 1], now.year()).into()
    }),
    ("a russian weekday", |now| RUSSIAN_DAYS[now.weekday().to_monday_zero_offset() as usize].into()),
    ("the number of the week", |now| format!("Week {}", now.iso_week_date().week()).into()),
    ("summer time", |now| {
        let local = now.in_tz("UTC").unwrap().in_tz("America/Chicago").unwrap();
        local.strftime("%FT%T%:z").to_string().into()
    }),
    ("an age in days", |now| {
        format!("{} days ago", (now.date() - jiff::civil::date(2020, 1, 1)).get_days()).into()
    }),
];

#[test]
fn each_kind_of_date_lasts_for_years_and_a_wrong_one_fails() {
    let steps: Vec<_> = (0..CASES.len()).map(|number| format!("{{ get: /case/{number}x }}")).collect();
    let tests: Vec<_> = CASES.iter().zip(&steps).map(|((name, _), step)| (*name, step.as_str())).collect();
    let rig = Rig::new(&[("probes/a.yaml", &probes(&tests))], |app, request| {
        let case: usize = request.path.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        Reply::json(json!({"v": CASES[case].1(app.now() - app.unless("wrong", 0, 192 * 24 + 3).hours())}))
    });
    rig.record(&[]).exits(0).says("clock moved").says("keeps summer time as America/Chicago does");
    for hours in [1, 24, 24 * 3, 24 * 4, 24 * 40 + 5, 24 * 65, 24 * 200, 24 * 400, 24 * 1000] {
        rig.replay_in(hours, "faithful").exits(0);
    }
    let wrong = rig.replay("wrong").exits(1);
    let missed: Vec<_> =
        CASES.iter().map(|(name, _)| *name).filter(|name| wrong.verdict(name) == "pass").collect();
    assert_eq!(missed, [""; 0], "{}", rig.suite.goldens());
}

#[test]
fn a_fixed_date_near_today_is_a_guess_until_the_clock_is_moved() {
    let launch = (jiff::ZonedDateTime::now() + 30.days()).date();
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", "{ get: /launch }")]))], move |app, _| {
        Reply::json(
            json!({"on": app.unless("follows today", launch, app.now().date() + 30.days()).to_string()}),
        )
    });
    rig.record(&["--skip-experiment", "clock"]).exits(0).never_says("clock moved");
    rig.suite.run(&["explain", "--unsure"]).says("$.on").says("a moved clock would tell");
    rig.record(&[]).exits(0);
    rig.replay_in(24 * 5, "faithful").exits(0);
    assert_eq!(rig.replay_in(24 * 5, "follows today").exits(1).paths("a"), ["$.on"]);
}

fn days_left(app: &Instance) -> i32 {
    (jiff::civil::date(2090, 1, 1) - app.now().date()).get_days()
}

#[test]
fn what_follows_the_calendar_and_fits_no_reading_is_named_and_never_left_to_expire() {
    let year = jiff::ZonedDateTime::now().year();
    let tests = probes(&[("text", "{ get: /text }"), ("flag", "{ get: /flag }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], move |app, request| match request.path.as_str() {
        "/text" => Reply::json(
            json!({"note": format!("{} days to {}", days_left(app), app.unless("word", "go", "run"))}),
        ),
        _ => Reply::json(json!({"expired": app.now().year() > year})),
    });
    rig.record(&[])
        .exits(1)
        .says("UNSTABLE  probes/a: flag")
        .says("follows the calendar")
        .says("--skip-experiment clock");
    rig.suite.edit(
        "probes/a.yaml",
        "get: /flag",
        "get: /flag, rules: [{ path: $.expired, match: shape, reason: a trial }]",
    );
    rig.record(&[]).exits(0).says("$.note follows the calendar in a way that fits no reading");
    rig.replay_in(24 * 900, "faithful").exits(0);
    assert_eq!(rig.replay("word").exits(1).paths("text"), ["$.note"]);
}

#[test]
fn an_app_with_a_second_clock_is_recorded_without_moving_the_first() {
    let rig = Rig::new(&[("probes/a.yaml", &probes(&[("a", "{ post: /notes }")]))], |app, _| {
        Reply::json(json!({"made": jiff::Timestamp::now().as_second() - app.unless("wrong", 0, 3600)}))
    });
    rig.record(&[]).exits(0).says("a clock that was not moved");
    rig.replay("faithful").exits(0);
    rig.replay("wrong").exits(1);
}

#[test]
fn libfaketime_moves_the_clock_of_an_app_that_knows_nothing_of_it() {
    if std::process::Command::new("faketime").arg("--version").output().is_err() {
        return skip("libfaketime is not installed");
    }
    let (suite, start) = (Suite::new(yardstick_demo::SUITE), format!("'{BINARY}' demo-app legacy"));
    suite.run(&["record", "--start", &start, "--layer", "probes"]).exits(0).says("clock moved");
    assert!(suite.goldens().contains("${today+30d, ") && !suite.goldens().contains("' | today+30d"));
}

#[test]
fn a_test_that_needs_what_another_leaves_is_not_taken_to_follow_the_calendar() {
    let tests =
        [("z", "{ post: /z }"), ("a", "{ post: /a }, { get: /z }"), ("b", "{ post: /b }, { get: /a }")];
    let rig = Rig::new(&[("probes/a.yaml", &probes(&tests))], |app, request| {
        let name = ["/z", "/a", "/b"].into_iter().find(|name| *name == request.path).unwrap();
        if request.method == "POST" {
            app.rows.insert(name, json!("written"));
        }
        Reply::json(json!({"row": app.rows.get(name)}))
    });
    rig.record(&[])
        .exits(0)
        .says("`probes/a: b` passes only in file order")
        .never_says("follows the calendar");
}

#[test]
fn a_snapshot_that_differs_by_chance_today_and_by_the_calendar_on_another_day_is_recorded() {
    let seed = "seed: [{ post: /posts }]\nsnapshot: [{ get: /posts }]";
    let files = [("seed.yaml", seed), ("probes/a.yaml", &probes(&[("a", "{ get: /about }")]))];
    let has_moved = AtomicBool::new(false);
    let rig = Rig::new(&files, move |app, request| {
        if request.path != "/posts" || request.method == "POST" {
            return Reply::json(json!({"name": "Blog"}));
        }
        let is_moved = app.instant() > jiff::Timestamp::now() + 48.hours();
        // The token stays the same until a pass has run on another day.
        let is_new = has_moved.fetch_or(is_moved, Ordering::Relaxed);
        let token = if is_new { random(HEX, 32) } else { "0f3a9c1be4d7205896fa3c7d1e0b4a62".to_owned() };
        let mut body = json!({"title": app.unless("retitled", "Hello", "Bye"), "token": token});
        body["age"][if is_moved { "archived" } else { "recent" }] = json!(true);
        Reply::json(body)
    });
    rig.record(&[]).exits(0).says("$.age follows the calendar");
    rig.replay("rewrite").exits(0);
    rig.replay("retitled").exits(1).says("$.title");
}
