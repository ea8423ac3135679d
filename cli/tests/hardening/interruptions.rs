//! However `record` ends, the goldens are the old set or the new one.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::setting;
use crate::support::*;

type Files = BTreeMap<String, String>;

/// Says `word` everywhere, and at length in the middle of the suite.
fn app(word: &'static str) -> App {
    App::new(move |request| Reply::text(word.repeat(if request.path == "/15" { 12_000 } else { 1 })))
}

/// A suite as recorded on the old app, and the goldens that the new one gives.
fn recordings() -> (Suite, Files) {
    let steps: Vec<_> =
        (0..30).map(|number| (format!("page {number}"), format!("post: /{number}"))).collect();
    let tests: Vec<_> = steps.iter().map(|(name, step)| (name.as_str(), step.as_str())).collect();
    let old = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    old.record(&app("old")).exits(0);
    let new = old.copy();
    new.record(&app("new")).exits(0);
    (old, new.files("golden"))
}

/// Kills a recording after `delay`, counted from when it starts to write if `in_writing`.
fn killed(old: &Suite, delay: Duration, in_writing: bool) -> Suite {
    let (suite, app) = (old.copy(), app("new"));
    let running = suite.start(&["record", "--base-url", &app.url]);
    while in_writing && !suite.path(".yardstick/staging").exists() && is_running(running.id()) {
        std::thread::sleep(Duration::from_millis(1));
    }
    std::thread::sleep(delay);
    let _ = kill_process(Pid::from_raw(running.id() as i32).unwrap(), Signal::KILL);
    running.finish();
    suite
}

#[test]
fn a_recording_that_is_killed_at_any_moment_leaves_one_whole_set() {
    let (old, new) = recordings();
    let began = Instant::now();
    old.copy().record(&app("new")).exits(0);
    let (whole, mut rng) = (began.elapsed(), fastrand::Rng::with_seed(1));
    // Writing is a small part of the whole, and where the danger lies, so it gets most of the moments.
    let moment = |number: usize| match number % 4 {
        0 => (whole.mul_f64(rng.f64()), false),
        _ => (Duration::from_micros(200).mul_f64(1000_f64.powf(rng.f64())), true),
    };
    let moments: Vec<_> = (0..setting("YARDSTICK_TEST_KILLS", 8)).map(moment).collect();
    let (mut kept, mut midway) = (0, 0);
    for batch in moments.chunks(8) {
        let suites = std::thread::scope(|scope| {
            let old = &old;
            let kills: Vec<_> =
                batch.iter().map(|(delay, late)| scope.spawn(move || killed(old, *delay, *late))).collect();
            kills.into_iter().map(|kill| kill.join().unwrap()).collect::<Vec<_>>()
        });
        for suite in suites {
            let (left, is_old) = (suite.files("golden"), suite.files("golden") == old.files("golden"));
            assert!(is_old || left == new, "a mix of {} files", left.len());
            suite.replay(&app(if is_old { "old" } else { "new" })).exits(0);
            kept += usize::from(is_old);
            midway += usize::from(is_old && !suite.files(".yardstick/staging").is_empty());
        }
    }
    let _ = writeln!(
        std::io::stderr(),
        "{kept} of {} kills left the old set, {midway} of them in mid-write",
        moments.len()
    );
    assert!(kept > 0, "every recording had ended before it was killed");
}

#[test]
fn a_recording_that_runs_out_of_room_says_so_and_keeps_the_old_set() {
    let ((suite, new), app) = (recordings(), app("new"));
    let old = suite.files("golden");
    // A limit on a file's size fails a write just as a full disk does, and needs no privileges.
    let script =
        format!("trap '' XFSZ; ulimit -f 32; exec '{BINARY}' record --base-url {} >/dev/null", app.url);
    Run::of(Command::new("sh").args(["-c", &script]).current_dir(suite.root()))
        .exits(3)
        .says("cannot write the goldens");
    assert_eq!(suite.files("golden"), old);
    suite.write(".yardstick/.gitignore", "");
    suite.record(&app).exits(0);
    assert_eq!((suite.files("golden"), suite.read(".yardstick/.gitignore")), (new, "*\n".to_owned()));
    assert!(suite.files(".yardstick/staging").is_empty());
}

#[test]
fn recordings_that_end_at_once_lose_no_golden() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let suite = Suite::new(&[("probes/a.yaml", &probes(&names.map(|name| (name, "post: /work"))))]);
    let all_have_begun = std::sync::Barrier::new(names.len());
    let app = App::new(move |request| {
        if request.path == "/work" {
            all_have_begun.wait();
        }
        Reply::text("ok")
    });
    let record = |name| {
        let only = format!("probes/a: {name}");
        suite.start(&["record", "--base-url", &app.url, "--skip-experiment", "repeat", "--only", &only])
    };
    for running in names.map(record) {
        running.finish().exits(0);
    }
    assert_eq!(suite.files("golden").len(), names.len());
    assert_eq!(suite.read("inventory/traffic.json").matches("POST /work").count(), names.len());
}

#[test]
fn an_app_that_ignores_sigterm_ends_though_yardstick_is_killed_while_it_waits() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "get: /one")]))]);
    let deaf =
        "trap 'touch asked' TERM; echo $$ > new; mv new pid; for _ in $(seq 200); do sleep 1 & wait; done";
    let running = suite.start(&["record", "--start", deaf]);
    let signal = |signal| kill_process(Pid::from_raw(running.id() as i32).unwrap(), signal).unwrap();
    eventually("the app started", || suite.path("pid").exists());
    signal(Signal::TERM);
    eventually("the app was asked to end", || suite.path("asked").exists());
    signal(Signal::KILL);
    running.finish();
    let app = suite.read("pid").trim().parse().unwrap();
    eventually("the app ended", || !is_running(app));
}
