use std::time::Duration;

use serde_json::json;
use yardstick_stores::{Limits, Store};

use crate::{Database, assert_query_error, rows};

pub async fn arguments_take_the_type_of_their_column(database: &Database<'_>) {
    let store = &mut database.store().await;
    for (condition, args, ids) in [
        ("id = ?", vec![json!("2")], vec![2]),
        ("body = ?", vec![json!(7)], vec![1]),
        ("body = ?", vec![json!(0)], vec![]),
        ("done = ?", vec![json!(true)], vec![1]),
        ("\"body\" = ?", vec![json!("it's?")], vec![3]),
        ("body = ?", vec![json!("\\' or 1 = 1 --")], vec![]),
        ("body = ?", vec![json!(null)], vec![]),
        ("body = 'it''s?' /* ? */ and id = ? -- ?", vec![json!(3)], vec![3]),
        ("id > ? order by id limit ? offset ?;", vec![json!(0), json!("1"), json!(1)], vec![2]),
    ] {
        let expected: Vec<_> = ids.iter().map(|id| json!({ "id": id })).collect();
        let sql = format!("select id from notes where {condition}");
        assert_eq!(rows(store, &sql, &args).await, json!(expected), "{sql} with {args:?}");
    }
    let repeated = "select id, body as id, done as id_2 from notes where id = 1";
    assert_eq!(rows(store, repeated, &[]).await, json!([{ "id": 1, "id_3": "7", "id_2": 1 }]));
    let totals = "with n as (select * from notes) select count(*) as n, sum(id) as s, avg(id) as a from n";
    assert_eq!(rows(store, totals, &[]).await, json!([{ "n": 3, "s": 6, "a": 2 }]));
}

pub async fn results_say_whether_they_are_ordered(database: &Database<'_>) {
    let mut store = database.store().await;
    assert!(store.query("select id from notes order by id", &[]).await.unwrap().ordered);
    assert!(!store.query("select id from notes", &[]).await.unwrap().ordered);
    let table = store.table("notes").await.unwrap();
    assert!(!table.ordered);
    assert_eq!(table.rows.iter().map(|row| row["id"].clone()).collect::<Vec<_>>(), [1, 2, 3]);
    assert!(store.table("everyone").await.unwrap().rows.is_empty(), "a view reads like a table");
}

pub async fn mistakes_and_excesses_are_query_errors(database: &Database<'_>) {
    let limits = Limits { rows: 3, ..Limits::default() };
    let mut store = Store::open_with(&database.url, limits).await.unwrap();
    assert_query_error(store.query("selec 1", &[]).await, "syntax");
    assert_query_error(store.query("select \"bdoy\" from notes", &[]).await, "bdoy");
    assert_query_error(store.table("no\"such").await, "such");
    let by_id = "select id from notes where id = ?";
    assert_query_error(store.query(by_id, &[]).await, "1 placeholder(s) but 0");
    assert_query_error(store.query(by_id, &[json!(1), json!(2)]).await, "1 placeholder(s) but 2");
    assert_query_error(store.query(by_id, &[json!([1])]).await, "argument 1");
    assert_query_error(store.query("select a.id from notes a, notes b", &[]).await, "more than 3 rows");
    let endless = database.pick(
        "with recursive n (i) as (select 1 union all select i + 1 from n) select count(*) from n",
        "select pg_sleep(60)",
        "select id from notes where sleep(60)",
    );
    let limits = Limits { statement: Duration::from_secs(2), ..Limits::default() };
    let mut store = Store::open_with(&database.url, limits).await.unwrap();
    assert_query_error(store.query(endless, &[]).await, "more than 2s");
    assert_eq!(store.query("select id from notes", &[]).await.unwrap().rows.len(), 3);
}

pub async fn every_query_sees_fresh_data(database: &Database<'_>) {
    let store = &mut database.store().await;
    let count = "select count(*) as n from notes";
    assert_eq!(rows(store, count, &[]).await, json!([{ "n": 3 }]));
    // The second statement would wait for any lock that the store had kept.
    database.execute("insert into notes (id) values (4); alter table notes add extra integer");
    assert_eq!(rows(store, count, &[]).await, json!([{ "n": 4 }]));
}
