//! Queues on RabbitMQ and on Redis, with Celery and with their own clients.

use crate::rig::*;
use crate::support::*;

const RABBITMQ_SERVER: &str = "/usr/lib/rabbitmq/bin/rabbitmq-server";
const REDIS_SERVER: &str = "/usr/bin/redis-server";
/// Redis hangs under libfaketime, which `record` preloads for one pass.
const REDIS: &str =
    "env -u LD_PRELOAD redis-server --port 0 --unixsocket $DATA_DIR/redis.sock --save '' --dir $DATA_DIR &
    until [ -S $DATA_DIR/redis.sock ]; do sleep 0.02; done";
const REDIS_URL: &str = "redis+unix://${data_dir}/redis.sock";

/// The worker takes `jobs` itself, so the first test passes only if watching takes nothing from it.
const ORDERS: &str = r#"probes:
  - name: ship
    steps:
      - { post: /orders, bind: { "order:A": $.id } }
      - { received: queue, from: jobs, count: 1 }
      - { received: queue, from: shipped, count: 1 }
      - get: /orders/${order:A}
  - name: draft
    steps:
      - post: /drafts
"#;

fn celery_is_frozen(start: &str, url: &str) {
    let suite =
        suite(start, &format!("[queues.jobs]\nurl = '{url}'\n[queues.shipped]\nurl = '{url}'"), ORDERS);
    suite.run(&["record"]).exits(0);
    let goldens = suite.goldens();
    for text in [
        "\"routing_key\": \"shipped\"",
        "\"task\": \"notify\"",
        "\"order\": \"${order:A",
        "\"state\": \"shipped\"",
    ] {
        assert!(goldens.contains(text), "{text} is not in {goldens}");
    }
    is_green_ten_times(&suite);
    replay_with(&suite, "body unexpected").exits(1).says("ups").says("queue shipped: shipped audit");
    replay_with(&suite, "double").exits(1).says("no such message");
}

#[test]
fn celery_on_rabbitmq_records_with_no_rule_stays_green_and_shows_its_bugs() {
    if has(&[PYTHON, RABBITMQ_SERVER]) {
        let (fresh, port) = (RABBITMQ.fresh_host(true), RABBITMQ.port);
        celery_is_frozen(
            &format!("{fresh}; BROKER=amqp://127.0.0.1:{port}/$PORT exec {PYTHON} jobs.py"),
            &RABBITMQ.url(),
        );
    }
}

#[test]
fn celery_on_redis_records_with_no_rule_stays_green_and_shows_its_bugs() {
    if has(&[PYTHON, REDIS_SERVER]) {
        celery_is_frozen(
            &format!("{REDIS}; BROKER=redis+socket://$DATA_DIR/redis.sock exec {PYTHON} jobs.py"),
            REDIS_URL,
        );
    }
}

#[test]
fn on_redis_a_worker_is_fed_by_a_channel_and_a_broker_that_dies_gives_no_verdict() {
    if !has(&[PYTHON, REDIS_SERVER]) {
        return;
    }
    let settings = format!(
        "ready_path = ''\n[queues]\norders = {{ url = '{REDIS_URL}', type = 'channel' }}
        log = {{ url = '{REDIS_URL}', type = 'stream' }}\nnews.url = '{REDIS_URL}'"
    );
    let probes = "probes:\n  - name: relay\n    steps:
      - { publish: orders, json: { item: Saw }, timeout: 60s }
      - { publish: log, json: { state: ours } }
      - { received: queue, from: log, count: 1 }
      - { publish: orders, body: Axe }
      - { received: queue, from: log, count: 1 }
      - { received: queue, from: news, count: 2, timeout: 2s }";
    let suite = suite(&format!("{REDIS}; exec {PYTHON} relay.py redis"), &settings, probes);
    suite.run(&["record"]).exits(0);
    assert!(suite.goldens().contains("XADD") && !suite.goldens().contains("ours"));
    suite.run(&["replay"]).exits(0);
    let run = replay_with(&suite, "field missing").exits(1).says("lost");
    assert!(
        run.differences("relay").iter().any(|(_, expected, _)| expected.starts_with("a message")),
        "{run}"
    );
    replay_with(&suite, "moves").exits(3).says("by RPOPLPUSH");
    suite.edit("yardstick.toml", "[queues]", "[sinks]\ntimeout = '3s'\n[queues]");
    let refused = replay_with(&suite, "refused").exits(1);
    assert!(
        refused.differences("relay").iter().any(|(_, expected, _)| expected.contains("Axe")),
        "{refused}"
    );
    replay_with(&suite, "dies").exits(3).says("cannot be used");
}

#[test]
fn with_no_firehose_an_exchange_and_an_idle_queue_are_watched_and_a_consumed_queue_is_refused() {
    if !has(&[PYTHON, RABBITMQ_SERVER]) {
        return;
    }
    let url = RABBITMQ.url();
    let start = format!("{}; AMQP={} exec {PYTHON} relay.py amqp", RABBITMQ.fresh_host(false), RABBITMQ.port);
    let settings = format!(
        "ready_path = ''\n[queues]\norders.url = '{url}'\nlog.url = '{url}'\nevents = {{ url = '{url}', exchange = 'events' }}"
    );
    let publish = "{ publish: orders, json: { item: Saw }, headers: { tenant: acme }, properties: { correlation_id: a }, timeout: 60s }";
    let steps = format!(
        "{publish}, {{ received: queue, from: events, count: 1 }}, {{ received: queue, from: log, count: 1 }}"
    );
    let suite = suite(&start, &settings, &format!("probes: [{{ name: relay, steps: [{steps}, {steps}] }}]"));
    suite.run(&["record"]).exits(0);
    suite.run(&["replay"]).exits(0);
    assert!(suite.goldens().contains("Bearer") && !suite.goldens().contains("zebra"));
    replay_with(&suite, "key header").exits(1).says("order.lost").says("other");
    suite.edit("probes/a.yaml", "from: log", "from: orders");
    assert_ne!(suite.run(&["record"]).says("rabbitmqctl trace_on").code, 0);
}

#[test]
fn a_missing_broker_gives_no_verdict_and_hides_its_password_and_an_unused_one_is_not_needed() {
    let (app, (address, _held)) = (App::new(|_| Reply::text("ok")), closed_port());
    for scheme in ["amqp", "redis"] {
        let url = address.replace("http://", &format!("{scheme}://shop:Tr0ub4dor-3@"));
        let settings = format!("format = 1\n[queues.jobs]\nurl = '{url}'");
        let suite = Suite::new(&[
            ("yardstick.toml", &settings),
            ("probes/a.yaml", "probes: [{ name: a, steps: [get: /] }]"),
        ]);
        suite.record(&app).exits(0);
        suite.write(
            "probes/b.yaml",
            "probes: [{ name: b, steps: [{ received: queue, from: jobs, count: 0 }] }]",
        );
        suite.record(&app).exits(3).says("the queue `jobs`").never_says("Tr0ub4dor");
        suite
            .run(&["replay", "--start", "true", "--jobs", "2"])
            .exits(2)
            .says("would share the queue `jobs`");
    }
}
