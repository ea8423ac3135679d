//! The read-only view of one database.

use std::collections::BTreeMap;

use serde_json::Value;
use tokio::time::timeout;

use crate::catalog::{self, Catalog};
use crate::connect::GOODBYE;
use crate::format::Format;
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::store_url::Place;
use crate::{Limits, Rows, Schema, StoreError, StoreUrl, mysql, postgres, quote_identifier, sqlite, value};

/// A database that can be read and not written.
///
/// It holds no connection between calls. So no setting, lock or snapshot outlives the step that made
/// it, and a reset may drop the database or replace its file without telling the store.
#[derive(Debug)]
pub struct Store {
    url: StoreUrl,
    limits: Limits,
    format: Format,
}

impl Store {
    /// Checks that the database can be read.
    pub async fn open(url: &StoreUrl) -> Result<Self, StoreError> {
        Self::open_with(url, Limits::default()).await
    }

    /// As [`open`](Self::open), under other limits.
    pub async fn open_with(url: &StoreUrl, limits: Limits) -> Result<Self, StoreError> {
        let mut store = Self { url: url.clone(), limits, format: Format::Current };
        // SQLite does not look at its file until a table is named.
        let probe = if url.file().is_some() { "select count(*) from sqlite_schema" } else { "select 1" };
        store.query(probe, &[]).await?;
        Ok(store)
    }

    /// Makes it read as the first release did, for what was recorded in format 1.
    pub fn for_format_1(self) -> Self {
        Self { format: Format::First, ..self }
    }

    /// Runs one query, with a scalar in `args` for each `?`.
    pub async fn query(&mut self, sql: &str, args: &[Value]) -> Result<Rows, StoreError> {
        let args = Argument::list(args)?;
        let statement = Statement::in_format(sql, self.url.engine(), self.format);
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
    ///
    /// If no table has the `name`, the part before a dot is taken for a schema.
    pub async fn table(&mut self, name: &str) -> Result<Rows, StoreError> {
        let catalog = Catalog::of(self.url.engine());
        self.visit(async |session| {
            let key = session.read(&catalog.primary_key(), &Argument::list(&[name.into()])?).await?;
            match (session.table(&quote_identifier(name), &key).await, name.split_once('.')) {
                (Err(StoreError::Query { .. }), Some((schema, table))) if key.rows.is_empty() => {
                    let args = Argument::list(&[table.into(), schema.into()])?;
                    let key = session.read(catalog.primary_key_in_schema, &args).await?;
                    session
                        .table(&format!("{}.{}", quote_identifier(schema), quote_identifier(table)), &key)
                        .await
                }
                (rows, _) => rows,
            }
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

    /// As [`counts`](Self::counts), but a table that cannot be read is left out.
    pub async fn readable_counts(
        &mut self,
        tables: impl Iterator<Item = &String>,
    ) -> Result<BTreeMap<String, u64>, StoreError> {
        let tables: Vec<_> = tables.collect();
        match self.counts(tables.iter().copied()).await {
            Err(StoreError::Query { .. }) => {}
            counts => return counts,
        }
        self.visit(async |session| {
            let mut counts = BTreeMap::new();
            for table in tables {
                match session.read(&format!("select count(*) from {}", quote_identifier(table)), &[]).await {
                    Ok(grid) => counts.extend(
                        grid.rows
                            .iter()
                            .flatten()
                            .filter_map(Value::as_u64)
                            .map(|count| (table.clone(), count)),
                    ),
                    Err(StoreError::Query { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            Ok(counts)
        })
        .await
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
            let keys = session.read(&catalog.keys(session.format), &[]).await?;
            let references = session.read(catalog.references, &[]).await?;
            Ok(catalog::assemble(&columns, &keys, &references))
        })
        .await
    }

    /// The tables of the app that [`schema`](Self::schema) leaves out, as `schema.table`. Only PostgreSQL has any.
    pub async fn tables_off_the_path(&mut self) -> Result<Vec<String>, StoreError> {
        let Some(sql) = Catalog::of(self.url.engine()).off_path else { return Ok(vec![]) };
        let grid = self.visit(async |session| session.read(sql, &[]).await).await?;
        Ok(grid.rows.iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect())
    }

    async fn visit<T>(
        &self,
        work: impl AsyncFnOnce(&mut Session<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let (url, limits, format) = (&self.url, &self.limits, self.format);
        let link = match &url.0 {
            Place::Sqlite(file) => Link::Sqlite(sqlite::File::new(file)),
            Place::Postgres(_) => {
                Link::Postgres(Box::new(postgres::Transaction::begin(url, limits, format).await?))
            }
            Place::Mysql(_) => Link::Mysql(mysql::open(url, limits, format).await?),
        };
        let mut session = Session { url, limits, format, link };
        let result = work(&mut session).await;
        match session.link {
            Link::Sqlite(..) => {}
            Link::Postgres(transaction) => transaction.connection.close().await,
            Link::Mysql(connection) => drop(timeout(GOODBYE, connection.disconnect()).await),
        }
        result
    }
}

/// The connection that serves one call.
struct Session<'a> {
    url: &'a StoreUrl,
    limits: &'a Limits,
    format: Format,
    link: Link,
}

enum Link {
    Sqlite(sqlite::File),
    Postgres(Box<postgres::Transaction>),
    Mysql(mysql_async::Conn),
}

impl Session<'_> {
    async fn read(&mut self, sql: &str, args: &[Argument]) -> Result<Grid, StoreError> {
        if sql.contains('\0') {
            return Err(StoreError::query("it has a NUL character"));
        }
        let (url, limits, format) = (self.url, self.limits, self.format);
        let statement = Statement::in_format(sql, url.engine(), self.format);
        let read = async {
            match &mut self.link {
                Link::Sqlite(file) => file.read(url, (limits, format), &statement, args).await,
                Link::Postgres(link) => link.read(url, limits, &statement, args).await,
                Link::Mysql(link) => mysql::read(link, url, limits, &statement, args).await,
            }
        };
        // The engine enforces the time limit. This one is for a server that has gone silent.
        let patience = limits.statement.saturating_add(limits.busy);
        let silent = |_| StoreError::unreachable(url, format!("no answer within {patience:?}"));
        let mut grid = timeout(patience, read).await.map_err(silent)??;
        if format == Format::Current {
            for cell in grid.rows.iter_mut().flatten() {
                if let Value::String(text) = cell {
                    value::drop_zone_name(text);
                }
            }
        }
        Ok(grid)
    }

    /// The rows of the table with the quoted name `from`, sorted by the columns that `key` lists.
    async fn table(&mut self, from: &str, key: &Grid) -> Result<Rows, StoreError> {
        let key: Vec<_> = key.rows.iter().flatten().filter_map(Value::as_str).map(quote_identifier).collect();
        let order = if key.is_empty() { String::new() } else { format!(" order by {}", key.join(", ")) };
        Ok(self.read(&format!("select * from {from}{order}"), &[]).await?.into_rows(false))
    }
}
