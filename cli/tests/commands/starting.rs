//! Targets that yardstick starts, and ends.

use std::path::Path;

use crate::recorded;
use crate::support::*;

/// Starts the demo's app beside a child that ignores SIGTERM, and notes both ids and the data folder.
fn start() -> String {
    format!(
        "test -z \"$(ls -A $DATA_DIR)\" || exit 9; (trap '' TERM; exec sleep 600) & \
         echo $$ $! $DATA_DIR >> started; exec '{BINARY}' demo-app legacy"
    )
}

/// The app's id, its child's, and the data folder, for each start so far.
fn starts(suite: &Suite) -> Vec<(u32, u32, String)> {
    let text = std::fs::read_to_string(suite.path("started")).unwrap_or_default();
    let start = |line: &str| {
        let words: Vec<_> = line.splitn(3, ' ').collect();
        (words[0].parse().unwrap(), words[1].parse().unwrap(), words[2].to_owned())
    };
    text.lines().map(start).collect()
}

#[track_caller]
fn assert_nothing_is_left(suite: &Suite, count: usize) {
    let starts = starts(suite);
    assert_eq!(starts.len(), count);
    for (app, child, folder) in starts {
        eventually("the process group ended", || !is_running(app) && !is_running(child));
        assert!(!Path::new(&folder).exists() && !Path::new(&folder).starts_with(suite.root()), "{folder}");
    }
}

/// A suite whose second test polls until something stops it.
fn endless() -> Suite {
    let waits = "{ get: /api/me, until: $.never, timeout: 5m }";
    Suite::new(&[("probes/a.yaml", &probes(&[("first", "get: /api/me"), ("waits", waits)]))])
}

#[test]
fn each_pass_gets_an_empty_data_folder_and_its_whole_process_group_is_ended() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("me", "get: /api/me")]))]);
    suite.write("yardstick.toml", format!("format = 1\n[target]\nstart = {}\n", json!(start())));
    suite.run(&["record"]).exits(0);
    Run::of(suite.command(&["replay"]).current_dir(suite.path("probes"))).exits(0);
    assert_nothing_is_left(&suite, 4);
    assert!(suite.files(".yardstick/logs").values().any(|log| log.contains("serving the legacy app")));
}

#[test]
fn ctrl_c_ends_the_process_group_and_removes_the_data_folder() {
    let suite = endless();
    let running = suite.start(&["replay", "--start", &start()]);
    eventually("the app made its database", || {
        starts(&suite).iter().any(|(.., folder)| Path::new(folder).join("app.db").exists())
    });
    running.interrupt();
    running.finish().exits(130);
    assert_nothing_is_left(&suite, 1);
}

#[test]
fn a_start_command_that_dies_or_never_listens_is_exit_3_with_its_last_words() {
    let suite = recorded();
    for (start, said) in
        [("echo no licence >&2; exit 7", "| no licence"), ("true", "ended"), ("./none.sh", "none.sh")]
    {
        suite.run(&["replay", "--start", start]).exits(3).says("before anything answered").says(said);
    }
    let deaf = "echo $$ $$ $DATA_DIR >> started; exec sleep 600";
    suite
        .run(&["replay", "--start", deaf, "--wait", "5s"])
        .exits(3)
        .says("nothing answers at")
        .says("within 5s");
    assert_nothing_is_left(&suite, 1);
}

#[test]
fn a_target_that_crashes_in_mid_run_is_exit_1_and_points_to_its_log() {
    // The app dies once it has been seen to take this new user.
    let steps = "{ post: /api/users, json: { name: last, password: long-enough } }, { get: /api/me, until: $.never, timeout: 5m }";
    let config = "format = 1\n[identities.admin]\ndefault = true\nbasic = { user = 'admin', password = 'demo-admin-password' }\n";
    let suite = Suite::new(&[
        ("yardstick.toml", config),
        ("probes/a.yaml", &probes(&[("waits", steps), ("next", "get: /api/me")])),
    ]);
    let start = format!("echo $$ $$ $DATA_DIR >> started; exec '{BINARY}' demo-app legacy");
    let running = suite.start(&["record", "--start", &start]);
    let has_user = |folder: &str| {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
        let database = rusqlite::Connection::open_with_flags(Path::new(folder).join("app.db"), flags);
        database
            .and_then(|database| {
                database.query_row("select 1 from users where name = 'last'", [], |_| Ok(()))
            })
            .is_ok()
    };
    eventually("the test began", || starts(&suite).iter().any(|(.., folder)| has_user(folder)));
    let app = rustix::process::Pid::from_raw(starts(&suite)[0].0 as i32).unwrap();
    rustix::process::kill_process(app, rustix::process::Signal::KILL).unwrap();
    running.finish().exits(1).says("the target has exited; its log is");
    assert_nothing_is_left(&suite, 1);
}
