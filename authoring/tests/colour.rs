//! Id colouring, on real databases of all three engines.

#![allow(clippy::unwrap_used)]

#[path = "../../stores/tests/support/servers.rs"]
mod servers;

use std::path::Path;

use rusqlite::Connection;
use servers::Server;
use tempfile::TempDir;
use yardstick_authoring::colour::{ColourError, Palette, colour};
use yardstick_stores::{Store, StoreUrl};

/// A SQLite database, and the connection that its app keeps open.
fn sqlite(set_up: &str) -> (TempDir, StoreUrl, Connection) {
    let folder = tempfile::tempdir().unwrap();
    let url = StoreUrl::parse("sqlite:app.db", folder.path()).unwrap();
    let app = Connection::open(url.file().unwrap()).unwrap();
    app.execute_batch(set_up).unwrap();
    (folder, url, app)
}

async fn ids(url: &StoreUrl, table: &str) -> Vec<i64> {
    let rows = Store::open(url).await.unwrap().table(table).await.unwrap().rows;
    rows.iter().map(|row| row["id"].as_i64().unwrap()).collect()
}

/// Expects an empty `tasks` and a `users` with ids 1 and 2, from which a third was deleted.
async fn assert_colours_twice(url: &StoreUrl, execute: impl Fn(&str)) {
    let insert = "insert into tasks (name) values ('t'); insert into users (name) values ('u')";
    let first = colour(url, &Palette::default()).await.unwrap();
    assert_eq!(first.tables().collect::<Vec<_>>(), ["tasks", "users"]);
    execute(insert);
    assert_eq!(ids(url, "tasks").await, [1_100_001]);
    assert_eq!(ids(url, "users").await, [1, 2, 1_200_001]);
    assert_eq!((first.table_of(1_100_001), first.uncoloured(1_100_001)), (Some("tasks"), Some(1)));
    assert_eq!((first.table_of(1_200_001), first.uncoloured(1_200_001)), (Some("users"), Some(4)));

    let second = colour(url, &Palette::default()).await.unwrap();
    execute(insert);
    assert_eq!(ids(url, "tasks").await, [1_100_001, 1_300_001]);
    assert_eq!((second.table_of(1_100_001), second.uncoloured(1_300_001)), (None, Some(1_100_002)));
}

const THREE_USERS: &str =
    "insert into users (name) values ('a'), ('b'), ('c'); delete from users where id = 3";

#[tokio::test]
async fn sqlite_ids_name_their_table_on_a_connection_that_was_already_open() {
    for mode in ["delete", "wal"] {
        let (_folder, url, app) = sqlite(&format!(
            "pragma journal_mode = {mode};
             create table users (id integer primary key autoincrement, name text);
             create table tasks (id integer primary key, name text); {THREE_USERS}"
        ));
        assert_colours_twice(&url, |sql| app.execute_batch(sql).unwrap()).await;
    }
}

#[tokio::test]
async fn a_statement_prepared_before_colouring_gives_coloured_ids() {
    let (_folder, url, app) = sqlite("create table tasks (id integer primary key)");
    let mut insert = app.prepare("insert into tasks default values").unwrap();
    assert_eq!(insert.insert([]).unwrap(), 1);
    let palette = colour(&url, &Palette::default()).await.unwrap();
    assert_eq!(insert.insert([]).unwrap(), 1_100_001);
    assert_eq!(palette.uncoloured(1_100_001), Some(2));
}

#[tokio::test]
async fn every_spelling_of_a_rowid_key_is_coloured_and_no_other_key() {
    let (_folder, url, app) = sqlite(
        r#"create table "a ""primary key""" ("primary key" text default 'autoincrement', id INTEGER PRIMARY KEY);
           create table b (id integer not null, /* primary key */ n, constraint pk primary key ("id" desc));
           create table c ([id] integer primary -- autoincrement
               key asc on conflict replace not null);
           create table d (`id` integer, é text, primary key(`id`)on conflict fail) strict;
           create table keyless (id integer);
           create table not_rowid (id int primary key);
           create table descending (id integer primary key desc);
           create table pair (a integer, b integer, primary key (a, b));
           create table clustered (id integer primary key) without rowid;
           create table profile (id integer primary key references b);
           create virtual table search using fts5 (body);"#,
    );
    let palette = colour(&url, &Palette::default()).await.unwrap();
    assert_eq!(palette.tables().collect::<Vec<_>>(), ["a \"primary key\"", "b", "c", "d"]);
    for table in palette.tables() {
        let insert = format!("insert into {} default values", yardstick_stores::quote_identifier(table));
        app.execute(&insert, []).unwrap();
        assert_eq!(palette.table_of(app.last_insert_rowid()), Some(table));
    }
    assert_eq!(app.query_row("pragma integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
}

#[tokio::test]
async fn ranges_lie_above_existing_ids_and_other_stores() {
    let set_up = "create table a (id integer primary key); insert into a values (5000000);
                  create table wide (id integer primary key); insert into wide values (9000000000)";
    let ((_one, first, _), (_two, second, _)) = (sqlite(set_up), sqlite(set_up));
    let mut palette = colour(&first, &Palette::default()).await.unwrap();
    palette.merge(colour(&second, &palette).await.unwrap());
    assert_eq!(palette, Palette::new([("a", 5_100_000, 5_000_000), ("a", 5_200_000, 5_000_000)]));
}

#[test]
fn a_round_number_belongs_to_no_table() {
    let palette = Palette::new([("a", 1_100_000, 0), ("b", 1_200_000, 0)]);
    let tables = [1_100_000, 1_199_999, 1_200_000, 1_300_000, i64::MIN].map(|id| palette.table_of(id));
    assert_eq!(tables, [None, Some("a"), None, None, None]);
}

#[tokio::test]
async fn a_database_with_no_room_left_is_not_changed() {
    let (_folder, url, _app) =
        sqlite("create table a (id integer primary key); insert into a values (2147400000)");
    let before = std::fs::read(url.file().unwrap()).unwrap();
    assert!(matches!(colour(&url, &Palette::default()).await, Err(ColourError::NoRoom { .. })));
    assert_eq!(std::fs::read(url.file().unwrap()).unwrap(), before);
}

#[tokio::test]
async fn a_missing_file_is_not_created() {
    let folder = tempfile::tempdir().unwrap();
    let url = StoreUrl::parse("sqlite:app.db", folder.path()).unwrap();
    assert!(matches!(colour(&url, &Palette::default()).await, Err(ColourError::Store(_))));
    assert!(!url.file().unwrap().exists());
}

#[tokio::test]
async fn postgres_ids_name_their_table_or_sequence() {
    let Some(server) = Server::postgres() else { return };
    let url = StoreUrl::parse(&server.url(), Path::new(".")).unwrap();
    server.execute(&format!(
        "create table users (id serial primary key, name text);
         create table tasks (id bigint generated always as identity primary key, name text);
         create table narrow (id smallserial primary key); {THREE_USERS}"
    ));
    assert_colours_twice(&url, |sql| server.execute(sql)).await;

    server.execute(
        r#"create sequence "Shared" start 10 increment 5; create sequence lent; create sequence down increment -1;
           create table borrower (id int primary key default nextval('lent'));
           insert into borrower values (7000000)"#,
    );
    let palette = colour(&url, &Palette::default()).await.unwrap();
    assert_eq!(palette.tables().collect::<Vec<_>>(), ["Shared", "borrower", "tasks", "users"]);
    server.execute(r#"insert into borrower values (nextval('"Shared"')), (default)"#);
    assert_eq!(ids(&url, "borrower").await, [7_000_000, 7_100_005, 7_200_001]);
    assert_eq!(palette.uncoloured(7_100_005), Some(10));
}

#[tokio::test]
async fn mariadb_ids_name_their_table() {
    let Some(server) = Server::mariadb() else { return };
    server.execute(&format!(
        "create table users (id int auto_increment primary key, name text);
         create table tasks (id bigint unsigned auto_increment primary key, name text);
         create table narrow (id smallint unsigned auto_increment primary key);
         create table uncounted (id int primary key); {THREE_USERS}"
    ));
    let url = StoreUrl::parse(&server.url(), Path::new(".")).unwrap();
    assert_colours_twice(&url, |sql| server.execute(sql)).await;
}

#[tokio::test]
async fn a_table_with_a_collation_of_the_apps_own_is_coloured() {
    let (_folder, url, app) = sqlite("create table other (n integer)");
    app.create_collation("backwards", |a, b| b.cmp(a)).unwrap();
    app.execute_batch("create table tags (id integer primary key, name text collate backwards unique)")
        .unwrap();
    let palette = colour(&url, &Palette::default()).await.unwrap();
    app.execute("insert into tags (name) values ('a')", []).unwrap();
    assert_eq!(palette.table_of(app.last_insert_rowid()), Some("tags"));
}
