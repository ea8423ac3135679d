//! What the first release of `yardstick-stores` exports.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::Path;
use std::time::Duration;

use mysql_async::Conn;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_postgres::Client;
use yardstick_stores::*;

exported! {
    async fn connect::mysql(&StoreUrl, &Limits) -> Result<Conn, StoreError>;
    async fn connect::postgres(&StoreUrl, &Limits, &str) -> Result<connect::PostgresConnection, StoreError>;
    fn connect::root_cause(&dyn std::error::Error) -> String;
    fn quote_identifier(&str) -> String;
}

exported! {
    struct Column { family: Family, nullable: bool, references: Option<String> }
    impl Column: Clone, Debug, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
}

exported! {
    enum Engine { Sqlite, Postgres, Mysql }
    impl Engine: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
}

exported! {
    enum Family { Integer, Decimal, Text, Time, Binary, Other }
    impl Family: Clone, Copy, Debug, DeserializeOwned, Display, Eq, PartialEq, Send, Serialize, Sync;
}

exported! {
    struct Limits { connect: Duration, busy: Duration, statement: Duration, rows: usize }
    impl Limits: Clone, Copy, Debug, Default, Eq, PartialEq, Send, Sync;
}

exported! {
    struct Rows { rows: Vec<Value>, ordered: bool }
    impl Rows: Clone, Debug, Default, PartialEq, Send, Sync;
}

exported! {
    struct Schema { tables: BTreeMap<String, Table> }
    impl Schema: Clone, Debug, Default, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
}

exported! {
    impl Store: Debug, Send, Sync;
    async fn Store::open(&StoreUrl) -> Result<Store, StoreError>;
    async fn Store::open_with(&StoreUrl, Limits) -> Result<Store, StoreError>;
    async fn Store::query(&mut Store, &str, &[Value]) -> Result<Rows, StoreError>;
    async fn Store::table(&mut Store, &str) -> Result<Rows, StoreError>;
    async fn Store::schema(&mut Store) -> Result<Schema, StoreError>;
}

exported! {
    enum StoreError {
        BadUrl { reason: String }, Unreachable { store: String, reason: String }, Refused { reason: String },
        Query { reason: String, advice: &'static str }
    }
    impl StoreError: Clone, Debug, Display, Eq, PartialEq, Send, Sync, std::error::Error;
}

exported! {
    impl StoreUrl: Clone, Debug, Display, Eq, PartialEq, Send, Sync;
    fn StoreUrl::parse(&str, &Path) -> Result<StoreUrl, StoreError>;
    fn StoreUrl::engine(&StoreUrl) -> Engine;
    fn StoreUrl::file(&StoreUrl) -> Option<&Path>;
    fn StoreUrl::password(&StoreUrl) -> Option<String>;
}

exported! {
    struct Table { columns: BTreeMap<String, Column>, primary_key: Vec<String>, unique: Vec<Vec<String>> }
    impl Table: Clone, Debug, Default, DeserializeOwned, Eq, PartialEq, Send, Serialize, Sync;
}

exported! {
    fields connect::PostgresConnection { client: Client }
    impl connect::PostgresConnection: Debug, Send, Sync;
    async fn connect::PostgresConnection::close(connect::PostgresConnection);
}

async fn store_counts(this: &mut Store, tables: impl Iterator<Item = &String>) {
    let _: Result<BTreeMap<String, u64>, StoreError> = Store::counts(this, tables).await;
}
