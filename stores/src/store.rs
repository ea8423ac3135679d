//! The read-only view of one database.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use tokio::time::timeout;

use crate::catalog::{self, Catalog};
use crate::connect::{GOODBYE, PostgresConnection};
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::store_url::Place;
use crate::{Limits, Rows, Schema, StoreError, StoreUrl, mysql, postgres, quote_identifier, sqlite};

/// A database that can be read and not written.
///
/// It holds no connection between calls. So no setting, lock or snapshot outlives the step that made
/// it, and a reset may drop the database or replace its file without telling the store.
#[derive(Debug)]
pub struct Store {
    url: StoreUrl,
    limits: Limits,
}

impl Store {
    /// Checks that the database can be read.
    pub async fn open(url: &StoreUrl) -> Result<Self, StoreError> {
        Self::open_with(url, Limits::default()).await
    }

    /// As [`open`](Self::open), under other limits.
    pub async fn open_with(url: &StoreUrl, limits: Limits) -> Result<Self, StoreError> {
        let mut store = Self { url: url.clone(), limits };
        // SQLite does not look at its file until a table is named.
        let probe = if url.file().is_some() { "select count(*) from sqlite_schema" } else { "select 1" };
        store.query(probe, &[]).await?;
        Ok(store)
    }

    /// Runs one query, with a scalar in `args` for each `?`.
    pub async fn query(&mut self, sql: &str, args: &[Value]) -> Result<Rows, StoreError> {
        let args = Argument::list(args)?;
        let statement = Statement::new(sql, self.url.engine());
        match self.visit(async |session| session.read(sql, &args).await).await {
            Ok(grid) => Ok(grid.into_rows(statement.is_ordered())),
            Err(StoreError::Query { .. } | StoreError::Refused { .. }) if statement.is_several() => {
                Err(StoreError::refused("it is several statements"))
            }
            Err(error) => Err(error),
        }
    }

    /// Reads a whole table or view. Rows come in primary-key order, to keep goldens steady, but do not
    /// count as ordered: another engine may collate or number them differently.
    pub async fn table(&mut self, name: &str) -> Result<Rows, StoreError> {
        let primary_key = Catalog::of(self.url.engine()).primary_key();
        self.visit(async |session| {
            let key = session.read(&primary_key, &Argument::list(&[name.into()])?).await?;
            let key: Vec<_> =
                key.rows.iter().flatten().filter_map(Value::as_str).map(quote_identifier).collect();
            let order = if key.is_empty() { String::new() } else { format!(" order by {}", key.join(", ")) };
            let sql = format!("select * from {}{order}", quote_identifier(name));
            Ok(session.read(&sql, &[]).await?.into_rows(false))
        })
        .await
    }

    /// The number of rows in each of `tables`, by name, in few statements.
    pub async fn counts(
        &mut self,
        tables: impl Iterator<Item = &String>,
    ) -> Result<BTreeMap<String, u64>, StoreError> {
        let mut counts = BTreeMap::new();
        for tables in tables.collect::<Vec<_>>().chunks(200) {
            let count = |(i, table): (usize, &&String)| {
                format!("(select count(*) from {}) as t{i}", quote_identifier(table))
            };
            let sql =
                format!("select {}", tables.iter().enumerate().map(count).collect::<Vec<_>>().join(", "));
            let grid = self.visit(async |session| session.read(&sql, &[]).await).await?;
            let found = tables.iter().zip(grid.rows.iter().flatten());
            counts.extend(found.map(|(table, count)| ((*table).clone(), count.as_u64().unwrap_or(0))));
        }
        Ok(counts)
    }

    /// Reads each of `tables` whole and in any order, over one connection. One that cannot be read is left out.
    pub async fn tables(
        &mut self,
        tables: impl Iterator<Item = &String>,
    ) -> Result<BTreeMap<String, Rows>, StoreError> {
        self.visit(async |session| {
            let mut all = BTreeMap::new();
            for table in tables {
                let grid = session.read(&format!("select * from {}", quote_identifier(table)), &[]).await;
                all.extend(grid.map(|grid| (table.clone(), grid.into_rows(false))));
            }
            Ok(all)
        })
        .await
    }

    /// Reads the structure of the tables that a query can name without a prefix.
    pub async fn schema(&mut self) -> Result<Schema, StoreError> {
        let catalog = Catalog::of(self.url.engine());
        self.visit(async |session| {
            let columns = session.read(catalog.columns, &[]).await?;
            let keys = session.read(&catalog.keys(), &[]).await?;
            let references = session.read(catalog.references, &[]).await?;
            Ok(catalog::assemble(&columns, &keys, &references))
        })
        .await
    }

    async fn visit<T>(
        &self,
        work: impl AsyncFnOnce(&mut Session<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let (url, limits) = (&self.url, &self.limits);
        let link = match &url.0 {
            Place::Sqlite(file) => Link::Sqlite(file.clone(), None),
            Place::Postgres(_) => Link::Postgres(Box::new(postgres::open(url, limits).await?)),
            Place::Mysql(_) => Link::Mysql(mysql::open(url, limits).await?),
        };
        let mut session = Session { url, limits, link };
        let result = work(&mut session).await;
        match session.link {
            Link::Sqlite(..) => {}
            Link::Postgres(connection) => connection.close().await,
            Link::Mysql(connection) => drop(timeout(GOODBYE, connection.disconnect()).await),
        }
        result
    }
}

/// The connection that serves one call.
struct Session<'a> {
    url: &'a StoreUrl,
    limits: &'a Limits,
    link: Link,
}

enum Link {
    Sqlite(PathBuf, Option<rusqlite::Connection>),
    Postgres(Box<PostgresConnection>),
    Mysql(mysql_async::Conn),
}

impl Session<'_> {
    async fn read(&mut self, sql: &str, args: &[Argument]) -> Result<Grid, StoreError> {
        if sql.contains('\0') {
            return Err(StoreError::query("it has a NUL character"));
        }
        let (url, limits) = (self.url, self.limits);
        let statement = Statement::new(sql, url.engine());
        let read = async {
            match &mut self.link {
                Link::Sqlite(file, kept) => sqlite::read((file, kept), url, limits, sql, args).await,
                Link::Postgres(link) => postgres::read(&link.client, url, limits, &statement, args).await,
                Link::Mysql(link) => mysql::read(link, url, limits, &statement, args).await,
            }
        };
        // The engine enforces the time limit. This one is for a server that has gone silent.
        let patience = limits.statement.saturating_add(limits.busy);
        let silent = |_| StoreError::unreachable(url, format!("no answer within {patience:?}"));
        timeout(patience, read).await.map_err(silent)?
    }
}
