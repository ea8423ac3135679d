//! SQLite's files, while an app is using them.

#![allow(clippy::unwrap_used)]

use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;
use yardstick_stores::{Limits, Store, StoreError, StoreUrl};

fn place() -> (TempDir, StoreUrl) {
    let folder = tempfile::tempdir().unwrap();
    let url = StoreUrl::parse("sqlite:app.db", folder.path()).unwrap();
    (folder, url)
}

fn app(url: &StoreUrl, journal: &str) -> Connection {
    let app = Connection::open(url.file().unwrap()).unwrap();
    let set_up = format!("pragma journal_mode = {journal}; create table t (n); insert into t values (1)");
    app.execute_batch(&set_up).unwrap();
    app
}

#[tokio::test]
async fn in_wal_mode_committed_rows_are_read_while_the_app_writes() {
    let (_folder, url) = place();
    let app = app(&url, "wal");
    let mut store = Store::open(&url).await.unwrap();
    app.execute_batch("begin exclusive; update t set n = 2").unwrap();
    assert_eq!(store.table("t").await.unwrap().rows, [json!({ "n": 1 })]);
    app.execute_batch("commit").unwrap();
    assert_eq!(store.table("t").await.unwrap().rows, [json!({ "n": 2 })]);
    drop(app);
    assert_eq!(store.table("t").await.unwrap().rows, [json!({ "n": 2 })]);
}

#[tokio::test]
async fn a_busy_database_is_waited_for_without_stopping_the_runtime() {
    let (_folder, url) = place();
    let app = app(&url, "delete");
    let mut store = Store::open(&url).await.unwrap();
    app.execute_batch("begin exclusive; update t set n = 2").unwrap();
    let commit = async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        app.execute_batch("commit").unwrap();
    };
    let (rows, ()) = tokio::join!(store.table("t"), commit);
    assert_eq!(rows.unwrap().rows, [json!({ "n": 2 })]);
}

#[tokio::test]
async fn a_database_that_stays_busy_is_unreachable() {
    let (_folder, url) = place();
    let app = app(&url, "delete");
    app.execute_batch("begin exclusive").unwrap();
    let limits = Limits { busy: Duration::from_millis(100), ..Limits::default() };
    let error = Store::open_with(&url, limits).await.unwrap_err();
    assert!(matches!(&error, StoreError::Unreachable { reason, .. } if reason.contains("locked")), "{error}");
}

#[tokio::test]
async fn a_missing_file_is_unreachable_and_is_not_created() {
    let (folder, url) = place();
    assert!(matches!(Store::open(&url).await, Err(StoreError::Unreachable { .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_file_that_is_not_a_database_is_unreachable() {
    let (_folder, url) = place();
    std::fs::write(url.file().unwrap(), "not a database ".repeat(20)).unwrap();
    assert!(matches!(Store::open(&url).await, Err(StoreError::Unreachable { .. })));
}

#[tokio::test]
async fn a_file_that_a_reset_replaced_is_read_afresh() {
    let (_folder, url) = place();
    drop(app(&url, "delete"));
    let mut store = Store::open(&url).await.unwrap();
    std::fs::remove_file(url.file().unwrap()).unwrap();
    app(&url, "delete").execute_batch("update t set n = 5").unwrap();
    assert_eq!(store.table("t").await.unwrap().rows, [json!({ "n": 5 })]);
}

#[tokio::test]
async fn a_full_text_table_can_be_searched_but_is_no_part_of_the_schema() {
    let (_folder, url) = place();
    let set_up = "create virtual table search using fts5 (body); insert into search values ('red fox')";
    app(&url, "wal").execute_batch(set_up).unwrap();
    let mut store = Store::open(&url).await.unwrap();
    let found = store.query("select body from search where search match ?", &[json!("fox")]).await.unwrap();
    assert_eq!(found.rows, [json!({ "body": "red fox" })]);
    assert_eq!(store.schema().await.unwrap().tables.keys().collect::<Vec<_>>(), ["t"]);
}
