//! Bodies made of pieces that look like ids, times, tokens and addresses, stuck together at random.

use proptest::prelude::*;
use serde_json::{Value, json};
use yardstick_golden::value::PROSE_KEY;

/// 2026-12-25T08:00:00Z.
pub const NOW: i64 = 1_798_185_600_000;

const PIECES: [&str; 60] = [
    "1",
    "2",
    "3",
    "0",
    "007",
    "02",
    "12",
    "2026",
    "1.5",
    "1.2.3",
    "-",
    "_",
    "/",
    ".",
    ":",
    "#",
    "=",
    "%2F",
    "%",
    " ",
    "$",
    "${",
    "}",
    "|",
    "'",
    "é",
    "٣",
    "ms",
    "task",
    "task_id=",
    "users/",
    "T",
    "in ",
    "<15m",
    "3 days ago",
    "just now",
    "1798185600",
    "1798185600000",
    "1798189200.5",
    "2026-12-25",
    "2027-01-24",
    "08:00",
    "08:00:00Z",
    "12/25/2026",
    "01/02/2027",
    "Dec 25",
    "Fri, ",
    "20261225",
    "+02:00",
    "http://127.0.0.1:40001",
    "http://localhost",
    "127.0.0.1",
    "9f86d081884c7d659a2feaa0c55ad015",
    "884c7d65",
    "Zq81mKd02LxpAa7YbB3c",
    "123e4567-e89b-42d3-a456-426614174000",
    "$2y$10$abcdefghijklmnopqrstuvwxyz012345",
    "VXNlcjoy",
    "{\"id\":2}",
    "1e400",
];
const KEYS: [&str; 14] = [
    "id", "owner", "task_id", "token", "key", "created", "expires", "took", "age", "year", "port", "tasks",
    "a", "code",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 1..5).prop_map(|pieces| pieces.concat())
}

pub fn body() -> impl Strategy<Value = Value> {
    let lines = prop::collection::vec(text(), 1..4).prop_map(|lines| {
        let lines = lines
            .iter()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .filter(|line| !line.is_empty());
        json!({PROSE_KEY: lines.collect::<Vec<_>>().join("\n")})
    });
    let leaf = prop_oneof![4 => text().prop_map(Value::from), 2 => text().prop_map(|text| text.parse().map_or(Value::Null, Value::Number)), 1 => lines];
    leaf.prop_recursive(2, 12, 4, |inner| {
        let key = prop_oneof![3 => prop::sample::select(&KEYS[..]).prop_map(str::to_owned), 1 => text()];
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((key, inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}
