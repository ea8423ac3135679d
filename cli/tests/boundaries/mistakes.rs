//! What loading says of a step or a setting that is wrong, and that a right one survives being written anew.

use yardstick_suite::spec::StepSpec;

use crate::support::*;

#[test]
fn a_wrong_step_is_named_with_its_line_and_a_cure() {
    for (step, advice) in [
        ("grpc: Create", "as in `shop.Orders/Create`"),
        ("{ grpc: a.B/C, message: {}, messages: [] }", "cannot be used together"),
        ("{ grpc: a.B/C, quiet: 1s }", "goes only with `receive`"),
        ("websocket: ws://shop.test/live", "not a host"),
        ("{ websocket: /live, send: a, receive: 1, until: $.a }", "again and again"),
        ("{ websocket: /live, receive: 10001 }", "at most 10000"),
        ("{ get: /events, close: true }", "goes only with `events`"),
        ("{ get: /events, events: 1, pages: link }", "cannot be used together"),
        ("publish: jobs", "`json` or `body`"),
        ("{ publish: jobs, body: a }", "only publishes"),
        ("{ publish: jobs, body: a, properties: { replyto: a } }", "did you mean `reply_to`?"),
        ("received: queue", "as in `from: jobs`"),
        ("{ received: queue, from: job }", "did you mean `jobs`?"),
        ("{ received: mail, from: jobs }", "goes only with `received: queue`"),
        ("files: exports/", "names a folder"),
    ] {
        let probes = format!("probes:\n  - {{ name: a, steps: [{step}] }}");
        let suite = Suite::new(&[
            ("yardstick.toml", "format = 1\nqueues.jobs.url = 'amqp://a'"),
            ("probes/a.yaml", &probes),
        ]);
        suite.run(&["check"]).exits(2).says("probes/a.yaml:2").says(advice);
    }
}

#[test]
fn a_wrong_setting_is_named_with_its_line_and_a_cure() {
    for (setting, advice) in [
        ("grpc.url = 'localhost:50051'", "start it with `http://`"),
        ("queues.a.url = 'kafka://a'", "start it with `amqp://`"),
        ("queues.a = { url = 'redis://a', exchange = 'b' }", "means nothing on this broker"),
        ("queues.a = { url = 'redis://a', type = 'steam' }", "did you mean `stream`?"),
        ("queues.a = { url = 'amqp://a', binding_key = 'b' }", "goes only with `exchange`"),
    ] {
        let suite = Suite::new(&[("yardstick.toml", &format!("format = 1\n{setting}"))]);
        suite.run(&["check"]).exits(2).says("yardstick.toml:2").says(advice);
    }
}

#[test]
fn each_step_keeps_its_keys_as_a_plain_value() {
    for step in [
        json!({"grpc": "a.B/C", "message": {"a": 1}, "metadata": {"b": "c"}, "receive": 0, "quiet": "1s"}),
        json!({"grpc": "a.B/C", "messages": []}),
        json!({"get": "/events", "events": 2, "quiet": "1s", "keep_alives": true, "close": true}),
        json!({"websocket": "/a", "query": {"a": "b"}, "headers": {"c": "d"}, "send": [1], "receive": 1, "close": true}),
        json!({"websocket": "/a", "send_file": "a.bin", "receive": 1, "quiet": "1s", "keep_alives": true}),
        json!({"publish": "a", "json": {"a": 1}, "routing_key": "b", "headers": {"c": 1}, "properties": {"type": "d"}}),
        json!({"received": "queue", "from": "a", "count": 0, "quiet": "1s"}),
        json!({"files": "*.csv", "count": 2}),
    ] {
        assert_eq!(StepSpec::from_value(&step).unwrap().to_value(), step);
    }
}

#[test]
fn another_address_weakens_a_suite_only_if_its_tests_went_there() {
    let settings = "format = 1\ngrpc.url = 'http://one'\nqueues.jobs.url = 'amqp://one'\n";
    let probes = "probes: [{ name: a, steps: [grpc: a.B/C, { received: queue, from: jobs }] }]";
    let suite = Suite::new(&[("yardstick.toml", settings), ("probes/a.yaml", probes)]);
    let commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.test commit -qm first";
    Run::of(std::process::Command::new("sh").args(["-c", commit]).current_dir(suite.root())).exits(0);
    suite.write("yardstick.toml", settings.replace("one", "two") + "queues.more.url = 'amqp://one'");
    let run = suite.run(&["check", "--against", "HEAD"]).never_says("queues.more");
    run.says("another `grpc.url`").says("another `queues.jobs.url`");
}
