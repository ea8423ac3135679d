//! Which numbers are ids, with no database to colour.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use crate::rig::{Instance, Rig};
use crate::support::{Reply, Request, Value, json};

const SEED: &str = "seed:
  - { post: /users, json: { name: ann }, bind: { 'user:ann': $.id } }
  - { post: /users, json: { name: bob }, bind: { 'user:bob': $.id } }";

const ORDERS: &str = "probes:
  - name: a
    steps:
      - { post: /orders, bind: { 'order:A': $.id } }
      - { post: /orders, bind: { 'order:B': $.id } }
      - get: /orders/${order:B}";

fn shop(app: &mut Instance, request: &Request) -> Reply {
    if request.path == "/users" {
        let id = app.next("users");
        app.rows.insert(if request.json()["name"] == "ann" { "ann" } else { "bob" }, id.into());
        return Reply::json(json!({ "id": id }));
    } else if request.method == "POST" {
        let is_stuck = app.edition == "one id" && app.rows.contains_key("order");
        let id = if is_stuck { app.rows["order"].as_i64().unwrap() } else { app.next("orders") };
        let parcel = app.next("parcels");
        app.rows.extend([("order", id.into()), ("parcel", parcel.into())]);
        return Reply::json(json!({ "id": id }));
    }
    let (id, parcel) = (app.rows["order"].as_i64().unwrap(), app.rows["parcel"].as_i64().unwrap());
    let other = |bug| app.unless(bug, id, id + 7);
    let cursor = BASE64_URL_SAFE_NO_PAD.encode(json!({"id": other("cursor")}).to_string());
    Reply::json(json!({
        "title": format!("Order #{}", other("title")),
        "note": format!("Your order {} is on its way", other("note")),
        "totals": { other("key").to_string(): 12 },
        "audit": { "field": "order", "new_value": other("audit").to_string() },
        "next": format!("/orders?after={cursor}&n=5"),
        "tracking": format!("/parcels/{parcel}"),
        "customer_id": app.rows[app.unless("customer", "bob", "ann")],
        "country_id": app.unless("country", 47, 48),
        // On the legacy app it equals the order's id, by chance.
        "floor": app.unless("floor", 2, id),
    }))
}

fn assert_tells_ids_from_constants(rig: &Rig) {
    rig.replay("faithful").exits(0);
    for (bug, path) in [
        ("title", "$.title"),
        ("note", "$.note"),
        ("audit", "$.audit.new_value"),
        ("customer", "$.customer_id"),
        ("country", "$.country_id"),
        ("floor", "$.floor"),
        ("cursor", "$.next"),
        ("key", "$.totals"),
        ("one id", "$.id"),
    ] {
        let run = rig.replay(bug).exits(1);
        assert!(run.paths("a")[0].starts_with(path), "{bug}: {run}");
    }
}

#[test]
fn a_second_run_on_one_instance_moves_the_ids_and_leaves_the_constants() {
    let rig = Rig::new(&[("seed.yaml", SEED), ("probes/a.yaml", ORDERS)], shop);
    rig.record_once().exits(0).says("running tests again").says("$.country_id looks like an id");
    assert_tells_ids_from_constants(&rig);
}

#[test]
fn fresh_instances_tell_as_much_and_what_stays_a_guess_is_listed() {
    let rig = Rig::new(&[("seed.yaml", SEED), ("probes/a.yaml", ORDERS)], shop);
    rig.record(&[]).exits(0);
    assert_tells_ids_from_constants(&rig);
    rig.suite
        .run(&["explain", "--unsure"])
        .exits(0)
        .says("$.customer_id")
        .says("(guessed)")
        .never_says("$.title");
}

#[test]
fn a_counter_that_fresh_instances_agree_on_is_no_id() {
    let probes = "probes: [{ name: a, steps: [{ post: /invoices }, { post: /invoices }] }]";
    let rig = Rig::new(&[("probes/a.yaml", probes)], |app, _| {
        let number =
            app.rows.get("last").and_then(Value::as_i64).unwrap_or(1000) + app.unless("by ten", 1, 10);
        app.rows.insert("last", number.into());
        Reply::json(json!({"id": app.next("invoices"), "invoice_number": number}))
    });
    rig.record(&[]).exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("by ten").exits(1).paths("a"), ["$.invoice_number"; 2]);
}

#[test]
fn a_long_bound_id_is_held_inside_a_link() {
    let steps = "[{ post: /posts, bind: { 'post:A': $.id } }, { get: /feed }]";
    let rig = Rig::new(
        &[("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]"))],
        |app, request| {
            if request.method == "POST" {
                app.rows
                    .insert("id", fastrand::i64(1_100_000_000_000_000_000..1_700_000_000_000_000_000).into());
                return Reply::json(json!({"id": app.rows["id"]}));
            }
            Reply::json(
                json!({"share": format!("/s?p={}", app.rows["id"].as_i64().unwrap() + app.unless("next", 0, 1))}),
            )
        },
    );
    rig.record(&[]).exits(0);
    rig.replay("faithful").exits(0);
    assert_eq!(rig.replay("next").exits(1).paths("a"), ["$.share"]);
}

#[test]
fn rows_of_a_service_that_is_only_read_keep_their_ids_hashes_and_times() {
    let changed = jiff::Timestamp::now().as_second() - 1234;
    let rig = Rig::new(
        &[("probes/a.yaml", "probes: [{ name: a, steps: [{ get: /parts }] }]")],
        move |app, _| {
            Reply::json(json!([{
                "id": app.unless("other", 41, 42),
                "checksum": app.unless("other", "91d3c5f28e60b7a41c9d53e8027fb6a1", "4be0a7f28e60b7a41c9d53e8027fb6a1"),
                "updated": changed - app.unless("other", 0, 7200),
            }]))
        },
    );
    for record in [Rig::record_once, |rig: &Rig| rig.record(&[])] {
        record(&rig).exits(0).says("0 guesses");
        rig.replay("faithful").exits(0);
        assert_eq!(rig.replay("other").exits(1).paths("a"), ["$[0].checksum", "$[0].id", "$[0].updated"]);
    }
}
