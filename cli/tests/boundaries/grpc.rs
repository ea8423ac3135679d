//! gRPC against etcd, and against a server of Python's `grpcio`.

use std::process::Command;

use crate::rig::*;
use crate::support::*;

const ETCD: &str = r#"probes:
  - name: keys
    steps:
      - { grpc: etcdserverpb.KV/Put, message: { key: { text: colour }, value: { text: "red ${unique}" } } }
      - { grpc: etcdserverpb.KV/Put, message: { key: { text: colour }, value: { text: blue }, prev_kv: true } }
      - { grpc: etcdserverpb.KV/Range, message: { key: { text: colour } } }
      - { grpc: etcdserverpb.KV/DeleteRange, message: { key: { text: colour } } }
      - { grpc: etcdserverpb.KV/Range, message: { key: { text: colour } } }
      - { grpc: etcdserverpb.KV/Put }
  - name: transaction
    steps:
      - grpc: etcdserverpb.KV/Txn
        message:
          compare: [{ key: { text: lock }, target: VERSION, version: 0 }]
          success: [put: { key: { text: lock }, value: { text: mine } }, range: { key: { text: lock } }]
      - { grpc: etcdserverpb.KV/DeleteRange, message: { key: { text: lock } } }
  - name: lease
    steps:
      - { grpc: etcdserverpb.Lease/LeaseGrant, message: { ttl: 600 }, bind: { "lease:A": $.id } }
      - { grpc: etcdserverpb.KV/Put, message: { key: { text: guest }, lease: "${lease:A}" } }
      - { grpc: etcdserverpb.KV/Range, message: { key: { text: guest } } }
      - { grpc: etcdserverpb.Lease/LeaseRevoke, message: { id: "${lease:A}" } }
      - { grpc: etcdserverpb.KV/Range, message: { key: { text: guest } } }
      - { grpc: etcdserverpb.Lease/LeaseRevoke, message: { id: "${lease:A}" } }
  - name: watch
    steps:
      - { grpc: etcdserverpb.Watch/Watch, message: { create: { key: { text: door } } }, receive: 1 }
      - { grpc: etcdserverpb.KV/Put, message: { key: { text: door }, value: { text: open } } }
      - { grpc: etcdserverpb.Watch/Watch, receive: 1 }
      - { grpc: etcdserverpb.KV/DeleteRange, message: { key: { text: door } } }
      - { grpc: etcdserverpb.Watch/Watch, receive: 1 }
"#;

#[test]
fn etcd_records_with_no_rule_stays_green_and_shows_a_lower_limit() {
    if !has(&["/usr/bin/etcd"]) {
        return;
    }
    let suite = suite("bash etcd.sh $BUG", "[grpc]\nprotos = 'etcd.proto'", ETCD);
    suite.run(&["discover", "api"]).exits(0);
    assert!(suite.read("inventory/api.yaml").contains("grpc etcdserverpb.Lease/LeaseGrant"));
    suite.run(&["record"]).exits(0);
    suite.run(&["check"]).exits(0);
    is_green_ten_times(&suite);
    let run = replay_with(&suite, "--max-txn-ops=1").exits(1);
    run.got("transaction", "status", "INVALID_ARGUMENT");
    assert_eq!(run.verdict("keys"), "pass");
}

const ALICE: &str = "[identities.alice]\ndefault = true\nbearer = 'alices-token-1'\n";
const SHOP: &str = r#"probes:
  - name: create
    steps:
      - { grpc: shop.Orders/Create, message: { item: Saw, quantity: 2 }, metadata: { x-region: eu }, bind: { "order:A": $.id } }
      - { grpc: shop.Orders/Get, message: { id: "${order:A}" } }
  - { name: stranger, steps: [{ grpc: shop.Orders/Create, as: anonymous }] }
  - { name: invalid, steps: [{ grpc: shop.Orders/Create, message: { quantity: -1 } }] }
  - { name: unknown, steps: [{ grpc: shop.Orders/Get, message: { id: none } }] }
  - { name: total, steps: [{ grpc: shop.Orders/Total, messages: [quantity: 2, quantity: 3] }] }
  - { name: list, steps: [grpc: shop.Orders/List] }
  - name: watch
    steps:
      - { grpc: shop.Orders/Watch, receive: 1 }
      - { grpc: shop.Orders/Create, message: { item: Axe } }
      - { grpc: shop.Orders/Watch, receive: 1 }
"#;

fn shop(settings: &str, probes: &str) -> Suite {
    suite(&format!("exec {PYTHON} shop.py"), &format!("{ALICE}{settings}"), probes)
}

#[test]
fn by_reflection_every_kind_of_call_is_frozen_with_its_status_details_and_metadata() {
    if !has(&[PYTHON]) {
        return;
    }
    let suite = shop("", SHOP);
    suite.run(&["discover", "api"]).exits(0);
    assert_eq!(suite.read("inventory/api.yaml").matches("grpc shop.Orders/").count(), 5);
    suite.run(&["record"]).exits(0);
    let goldens = suite.goldens();
    assert!(goldens.contains("UNAUTHENTICATED") && goldens.contains("google.rpc.BadRequest"), "{goldens}");
    assert!(goldens.contains("total total"), "a compressed message is read: {goldens}");
    assert!(!goldens.contains("alices-token-1"));
    suite.run(&["replay"]).exits(0);

    let run = replay_with(&suite, "detail watch trailer code stream").exits(1);
    run.got("invalid", "$.details[0].fieldViolations[0].field", "item");
    run.got("unknown", "status", "INTERNAL");
    run.got("list", "status", "DATA_LOSS");
    assert_eq!(run.paths("create"), ["headers.x-region"]);
    assert!(run.paths("watch").iter().any(|path| path.starts_with("$[0]")), "{run}");
    assert_eq!([run.verdict("stranger"), run.verdict("total")], ["pass", "pass"]);

    replay_with(&suite, "no-reflection").exits(3).says("name its `.proto` files");
    // The same goldens hold with the types from a file, also as an editor on Windows saves it.
    suite.write("saved/shop.proto", format!("\u{feff}{}", suite.read("shop.proto").replace('\n', "\r\n")));
    suite.write("yardstick.toml", suite.read("yardstick.toml") + "[grpc]\nprotos = 'saved'");
    replay_with(&suite, "no-reflection").exits(0);
    replay_with(&suite, "unknown-field").exits(1).says("field 9 of Order");
}

#[test]
fn a_server_of_its_own_is_reached_by_tls_and_gives_no_verdict_when_it_is_missing() {
    if !has(&[PYTHON]) {
        return;
    }
    let (suite, port) = (shop("", "probes: [{ name: list, steps: [grpc: shop.Orders/List] }]"), free_port());
    certify(&suite);
    let settings =
        format!("format = 1\n[target]\nca_file = 'server.pem'\n[grpc]\nurl = 'https://127.0.0.1:{port}'");
    suite.write("yardstick.toml", settings);
    let server = Server::start(
        Command::new(PYTHON).arg("shop.py").env("TLS", "server").current_dir(suite.root()),
        port,
    );
    suite.run(&["record"]).exits(0);
    assert!(suite.goldens().contains("Axe"));

    let mistakes = [
        ("grpc: shop.Orders/Lisp", "did you mean `shop.Orders/List`?"),
        ("{ grpc: shop.Orders/Get, message: { name: a } }", "its fields are: id, item"),
        ("{ grpc: shop.Orders/Get, receive: 1 }", "takes no `receive`"),
        ("{ grpc: shop.Orders/Get, messages: [{}, {}] }", "takes one message"),
        ("{ grpc: shop.Orders/Get, metadata: { a: ü } }", "printable ASCII"),
        ("{ grpc: shop.Orders/Watch, timeout: 1s }", "give `receive`"),
    ];
    for (step, advice) in mistakes {
        suite.write("probes/b.yaml", format!("probes: [{{ name: wrong, steps: [{step}] }}]"));
        assert_ne!(suite.run(&["record", "--only", "*wrong"]).says(advice).code, 0);
    }
    suite.write("probes/b.yaml", "probes: []");

    let distrustful = suite.copy();
    distrustful.edit("yardstick.toml", "ca_file = 'server.pem'", "");
    distrustful.run(&["replay"]).exits(3).says("ca_file");
    drop(server);
    suite.run(&["replay"]).exits(3).says("nothing answers");
}

#[test]
fn a_mistake_in_a_proto_file_is_named_with_its_line() {
    let suite = Suite::new(&[
        ("a.proto", "syntax = \"proto3\";\nmessage A { strin a = 1; }"),
        ("b.proto", "import \"c.proto\";"),
    ]);
    suite.run(&["discover", "api", "a.proto"]).exits(2).says("a.proto:2").says("strin");
    suite.run(&["discover", "api", "b.proto"]).exits(2).says("c.proto").says("`includes`");
}
