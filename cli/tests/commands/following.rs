//! Finding a command, and following a run: the help, the log and the lines of progress.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;

use crate::recorded;
use crate::support::*;

#[test]
fn the_help_lists_the_commands_by_stage() {
    let help = yardstick(&["--help"]).exits(0).stdout;
    let parts = [
        "Start:",
        "  init ",
        "Freeze the legacy app:",
        "  record ",
        "Gate the rewrite:",
        "  replay ",
        "--verbose",
        "Exit codes:",
    ];
    assert!(parts.map(|part| help.find(part).expect(part)).is_sorted(), "{help}");
}

#[test]
fn verbose_logs_each_step_request_and_status_to_standard_error_with_secrets_hidden() {
    let step = "{ post: /login, query: { p: '${env:PASSWORD}' }, bind: { 'token:me': $.value } }";
    let tests = probes(&[("one", "get: '/keys/${token:me}'")]);
    let suite = Suite::new(&[("seed.yaml", &format!("seed: [{step}]")), ("probes/a.yaml", &tests)])
        .env("PASSWORD", "correct horse");
    let app = App::new(|request| match request.path.as_str() {
        "/login" => Reply::json(json!({"value": "Zq81mKd02LxpAa7Y"})).status(201),
        _ => Reply::json(json!({})).status(202),
    });
    for command in [["-v", "record"], ["replay", "--verbose"]] {
        let run = suite.run(&[&command[..], &["--base-url", &app.url]].concat()).exits(0);
        let run = run.never_says("horse").never_says("Zq81mKd02LxpAa7Y");
        let request = format!("request GET {}/keys/${{token:me}}", app.url);
        let parts = ["post /login", "request POST", "status 201", "get /keys/", &request, "status 202"];
        assert!(
            parts
                .map(|part| run.stderr.find(part).unwrap_or_else(|| panic!("no {part} in {run}")))
                .is_sorted(),
            "{run}"
        );
        assert!(!run.stdout.contains("status 201"), "{run}");
    }
    suite.replay(&app).exits(0).never_says("status 201");
}

#[test]
fn without_a_terminal_a_line_of_progress_comes_while_a_step_waits() {
    let (release, released) = mpsc::channel::<()>();
    let app = App::with_state(released, |released, request| {
        if request.path == "/two" {
            let _ = released.recv();
        }
        Reply::json(json!({"word": if request.path == "/two" { "old" } else { "same" }}))
    });
    let suite = recorded();
    suite.write("yardstick.toml", "format = 1\n[target]\ntimeout = \"5m\"\n");
    let mut command = suite.command(&["replay", "--base-url", &app.url]);
    let mut replay = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(replay.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "  replaying: 4 of 4"));
    drop(release);
    assert!(replay.wait().unwrap().success());
}
