//! Server-sent events and WebSockets, against Python's `aiohttp`.

use std::net::TcpStream;
use std::process::Command;

use crate::rig::*;
use crate::support::*;

const PROBES: &str = r#"probes:
  - name: events
    steps:
      - { get: /events, events: 1 }
      - { post: /notes, json: { text: Milk } }
      - { get: /events, events: 1, quiet: 300ms, timeout: 3s }
  - name: socket
    steps:
      - { websocket: /live, headers: { sec-websocket-protocol: notes }, send: { watch: notes }, receive: 1 }
      - { post: /notes, json: { text: Milk } }
      - { websocket: /live, receive: 1, quiet: 300ms, timeout: 3s, bind: { "note:A": "$[0].id" } }
      - { websocket: /live, send: { watch: "${note:A}" }, receive: 1 }
  - name: unsubscribed
    steps:
      - { websocket: /live }
      - { post: /notes, json: { text: Milk } }
      - { websocket: /live, receive: 0 }
  - { name: binary, steps: [{ websocket: /live, send_file: abc, receive: 1 }] }
  - { name: ping, steps: [{ websocket: /live, send: ping, receive: 1 }] }
  - { name: leave, steps: [{ websocket: /live, send: leave, receive: 1 }] }
  - { name: stranger, steps: [{ websocket: /live, as: anonymous }] }
  - { name: uncounted, steps: [{ get: /events, timeout: 1s }] }
"#;

fn live(probes: &str) -> Suite {
    suite(
        &format!("exec {PYTHON} live.py"),
        "[identities.alice]\ndefault = true\nbearer = 'alices-token-1'",
        probes,
    )
}

#[test]
fn a_later_step_gets_what_a_request_caused_and_keep_alives_make_no_difference() {
    if !has(&[PYTHON]) {
        return;
    }
    let suite = live(PROBES);
    suite.write("abc", "abc");
    suite.run(&["record"]).exits(0);
    replay_with(&suite, "chatty").exits(0);

    let run = replay_with(&suite, "chatty double greeting text close-code anyone leak").exits(1);
    run.got("events", "$[0].data", "goodbye");
    run.got("uncounted", "$[0].data", "goodbye");
    run.got("leave", "closed", "1000 bye");
    run.got("stranger", "status", "101");
    assert!(run.paths("events").contains(&"$[1]") && run.paths("socket").contains(&"$[1]"), "{run}");
    assert_eq!(
        ["binary", "unsubscribed", "ping"].map(|name| run.verdict(name)),
        ["differs", "differs", "pass"]
    );

    let run = replay_with(&suite, "other-id").exits(1);
    assert!(run.paths("events").contains(&"$[0].data.id") && run.verdict("socket") == "differs", "{run}");
    replay_with(&suite, "silent").exits(1).says("1 message within 3s");
}

#[test]
fn capture_passes_streams_on_and_drafts_steps_that_record() {
    if !has(&[PYTHON]) {
        return;
    }
    let (suite, port) = (live("probes: []"), free_port());
    let capture = suite.start(&["capture", "--port", &port.to_string()]);
    eventually("the proxy listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    Run::of(Command::new(PYTHON).arg(suite.path("live_client.py")).arg(format!("http://127.0.0.1:{port}")))
        .exits(0);
    capture.interrupt();
    capture.finish().exits(130);
    let drafted: String = suite.files("probes").into_values().collect();
    assert_eq!(
        [drafted.matches("websocket: /live").count(), drafted.matches("events: 1").count()],
        [3, 2],
        "{drafted}"
    );
    assert!(drafted.contains("watch: \"${") || drafted.contains("watch: ${"), "{drafted}");
    suite.run(&["record"]).exits(0);
    replay_with(&suite, "other-id").exits(1);
}
