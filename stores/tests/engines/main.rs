//! What must hold on every engine. A server takes seconds to start, so each engine has one test, which
//! runs every claim against it. Each claim expects the same answer from all three.

#![allow(clippy::unwrap_used)]

#[path = "../support/servers.rs"]
mod servers;

mod connections;
mod queries;
mod schema;
mod values;
mod writes;

use std::path::Path;

use serde_json::Value;
use servers::Server;
use yardstick_stores::{Engine, Store, StoreError, StoreUrl};

/// A database, and a way to write to it as its app would.
struct Database<'a> {
    url: StoreUrl,
    folder: &'a Path,
    execute: &'a dyn Fn(&str),
}

impl Database<'_> {
    fn execute(&self, sql: &str) {
        (self.execute)(sql);
    }

    /// Picks what is written for SQLite, for PostgreSQL or for MySQL.
    fn pick<T>(&self, sqlite: T, postgres: T, mysql: T) -> T {
        match self.url.engine() {
            Engine::Sqlite => sqlite,
            Engine::Postgres => postgres,
            Engine::Mysql => mysql,
        }
    }

    async fn store(&self) -> Store {
        Store::open(&self.url).await.unwrap()
    }
}

async fn rows(store: &mut Store, sql: &str, args: &[Value]) -> Value {
    store.query(sql, args).await.unwrap_or_else(|error| panic!("{sql}: {error}")).rows.into()
}

fn assert_query_error<T: std::fmt::Debug>(result: Result<T, StoreError>, words: &str) {
    let found = matches!(&result, Err(StoreError::Query { reason, .. }) if reason.contains(words));
    assert!(found, "expected a query error with {words:?}, got {result:?}");
}

async fn keeps_every_claim(database: &Database<'_>) {
    schema::equivalent_tables_have_one_schema(database).await;
    values::the_same_rows_give_the_same_values(database).await;
    database.execute(
        "create table notes (id integer primary key, body varchar(40), done boolean);
         insert into notes values (3, 'it''s?', false), (1, '7', true), (2, '007', false)",
    );
    queries::arguments_take_the_type_of_their_column(database).await;
    queries::results_say_whether_they_are_ordered(database).await;
    queries::mistakes_and_excesses_are_query_errors(database).await;
    writes::every_kind_of_write_is_refused(database).await;
    queries::every_query_sees_fresh_data(database).await;
}

async fn server_keeps_every_claim(server: Server) {
    let url = StoreUrl::parse(&server.url(), Path::new(".")).unwrap();
    keeps_every_claim(&Database { url, folder: server.folder(), execute: &|sql| server.execute(sql) }).await;
    connections::tls_is_used_and_verified_as_asked(&server).await;
    connections::a_bad_login_or_a_stopped_server_is_unreachable(server).await;
}

#[tokio::test]
async fn sqlite_keeps_every_claim() {
    let folder = tempfile::tempdir().unwrap();
    let url = StoreUrl::parse("sqlite:app.db", folder.path()).unwrap();
    let app = rusqlite::Connection::open(url.file().unwrap()).unwrap();
    let execute = |sql: &str| app.execute_batch(sql).unwrap();
    keeps_every_claim(&Database { url, folder: folder.path(), execute: &execute }).await;
}

#[tokio::test]
async fn postgres_keeps_every_claim() {
    if let Some(server) = Server::postgres_with_tls() {
        server_keeps_every_claim(server).await;
    }
}

#[tokio::test]
async fn mariadb_keeps_every_claim() {
    if let Some(server) = Server::mariadb_with_tls() {
        server_keeps_every_claim(server).await;
    }
}
