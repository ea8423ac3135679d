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
