//! Reading PostgreSQL.
//!
//! A query goes through `PREPARE` and `EXECUTE`, because then the server converts the arguments to
//! whatever types it needs and sends every value as text, even of types that no driver knows.

use std::borrow::Cow;
use std::pin::pin;

use encoding_rs::WINDOWS_1252;
use futures_util::StreamExt;
use serde_json::Value;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Error, SimpleQueryMessage};

use crate::connect::{self, PostgresConnection, root_cause};
use crate::format::Format;
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::{Limits, StoreError, StoreUrl, value};

/// Fixes the text in which values arrive, whatever the defaults of the server or the role.
const SETTINGS: &str = "set transaction read only; set local TimeZone = 'UTC'; set local DateStyle = 'ISO'; \
    set local IntervalStyle = 'postgres'; set local bytea_output = 'hex'; set local extra_float_digits = 1; \
    set local standard_conforming_strings = on";

/// One read-only transaction, which is never committed.
pub(crate) struct Transaction {
    pub connection: PostgresConnection,
    /// How many statements have been prepared. A rollback does not free their names.
    prepared: usize,
}

/// Why a statement gave no rows.
enum Failure {
    Server(Error),
    Own(StoreError),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure::Server(error)
    }
}

impl Transaction {
    pub async fn begin(url: &StoreUrl, limits: &Limits, format: Format) -> Result<Transaction, StoreError> {
        // With row security off, a query that a policy would filter fails, and does not just return fewer rows.
        let row_security = if format == Format::First { "" } else { "set local row_security = off;" };
        let set_up = format!("{SETTINGS}; {row_security} savepoint clean");
        Ok(Transaction {
            connection: connect::postgres_transaction(url, limits, &set_up).await?,
            prepared: 0,
        })
    }

    pub async fn read(
        &mut self,
        url: &StoreUrl,
        limits: &Limits,
        statement: &Statement<'_>,
        args: &[Argument],
    ) -> Result<Grid, StoreError> {
        self.grid(limits, statement, args).await.map_err(|failure| match failure {
            Failure::Server(error) => explain(&error, url, limits),
            Failure::Own(error) => error,
        })
    }

    async fn grid(
        &mut self,
        limits: &Limits,
        statement: &Statement<'_>,
        args: &[Argument],
    ) -> Result<Grid, Failure> {
        let sql = statement.numbered();
        self.forget().await?;
        let described = self.connection.client.prepare(&sql).await?;
        let columns = described.columns();
        if columns.is_empty() {
            return Err(Failure::Own(StoreError::not_a_query()));
        }
        StoreError::check_arity(described.params().len(), args.len()).map_err(Failure::Own)?;

        let read = |text: &str, index: usize| cell(text, columns[index].type_());
        let rows = match self.execute(&sql, args, limits, read).await {
            // A database in SQL_ASCII holds any bytes, and refuses to send those that are not UTF-8 as text.
            Err(Failure::Server(error)) if error.code() == Some(&SqlState::CHARACTER_NOT_IN_REPERTOIRE) => {
                self.forget().await?;
                let sql = as_bytes(&statement.without_end().numbered(), columns.len());
                let decode = |hex: &str, index| read(&text_of(&unhex(hex).unwrap_or_default()), index);
                self.execute(&sql, args, limits, decode).await?
            }
            rows => rows?,
        };
        // Before version 16, a query can reset this setting. What it then wrote is never committed.
        let is_on = |message: &SimpleQueryMessage| match message {
            SimpleQueryMessage::Row(row) => matches!(row.try_get(0), Ok(Some("on"))),
            _ => false,
        };
        if !self.connection.client.simple_query("show transaction_read_only").await?.iter().any(is_on) {
            return Err(Failure::Own(StoreError::refused("it made its transaction writable")));
        }
        Ok(Grid { columns: columns.iter().map(|column| column.name().to_owned()).collect(), rows })
    }

    /// Undoes the error, the settings and the locks of the last statement.
    async fn forget(&self) -> Result<(), Error> {
        self.connection.client.batch_execute("rollback to savepoint clean").await
    }

    /// The rows of `sql`, each cell as `read` makes it from its text and its column's index.
    async fn execute(
        &mut self,
        sql: &str,
        args: &[Argument],
        limits: &Limits,
        read: impl Fn(&str, usize) -> Value,
    ) -> Result<Vec<Vec<Value>>, Failure> {
        self.prepared += 1;
        let (client, name) = (&self.connection.client, format!("yardstick_{}", self.prepared));
        // The text has parsed once, so a syntax error now is a kind of statement that PREPARE does not
        // take, such as EXPLAIN ANALYZE or CALL.
        client.execute(&format!("prepare {name} as {sql}"), &[]).await.map_err(|error| {
            match error.code() {
                Some(&SqlState::SYNTAX_ERROR) => {
                    Failure::Own(StoreError::refused("it is not SELECT, VALUES or TABLE"))
                }
                _ => Failure::Server(error),
            }
        })?;

        let literals: Vec<_> = args.iter().map(literal).collect();
        let list = if args.is_empty() { String::new() } else { format!("({})", literals.join(", ")) };
        let execute = format!("execute {name}{list}");
        let mut messages = pin!(client.simple_query_raw(&execute).await?);
        let mut rows = Vec::new();
        while let Some(message) = messages.next().await {
            let SimpleQueryMessage::Row(row) = message? else { continue };
            if rows.len() == limits.rows {
                return Err(Failure::Own(StoreError::too_many_rows(limits)));
            }
            let cells = (0..row.len())
                .map(|index| Ok(row.try_get(index)?.map_or(Value::Null, |text| read(text, index))));
            rows.push(cells.collect::<Result<_, Error>>()?);
        }
        Ok(rows)
    }
}

/// A query that gives the text of each of the `count` columns of `sql` as bytes.
fn as_bytes(sql: &str, count: usize) -> String {
    let names: Vec<_> = (0..count).map(|index| format!("c{index}")).collect();
    let converted = |name| {
        format!("case when num_nulls({name}) = 0 then convert_to(format('%s', {name}), 'SQL_ASCII') end")
    };
    let cells: Vec<_> = names.iter().map(converted).collect();
    format!("select {} from ({sql}) q ({})", cells.join(", "), names.join(", "))
}

/// Bytes of no stated encoding are UTF-8 if they can be, and otherwise Windows-1252.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::from)
}

fn literal(argument: &Argument) -> String {
    match argument.text() {
        Some(text) => format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''")),
        None => "null".to_owned(),
    }
}

fn cell(text: &str, kind: &Type) -> Value {
    let typed = match *kind {
        Type::BOOL => Some(u8::from(text == "t").into()),
        Type::INT2 | Type::INT4 | Type::INT8 | Type::OID | Type::NUMERIC => Some(value::decimal(text)),
        Type::FLOAT4 | Type::FLOAT8 => text.parse::<f64>().ok().map(value::float),
        Type::BIT => u64::from_str_radix(text, 2).ok().map(Value::from),
        Type::BYTEA => unhex(text).map(|bytes| value::blob(&bytes)),
        Type::BPCHAR => Some(value::text(text.trim_end_matches(' '))),
        Type::TIME => text.split('.').next().map(Value::from),
        _ => None,
    };
    typed.unwrap_or_else(|| value::text(text))
}

fn unhex(text: &str) -> Option<Vec<u8>> {
    let hex = text.strip_prefix("\\x")?;
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

fn explain(error: &Error, url: &StoreUrl, limits: &Limits) -> StoreError {
    let Some(refusal) = error.as_db_error() else { return StoreError::unreachable(url, root_cause(error)) };
    let message = refusal.message();
    match refusal.code().code() {
        // A write in a read-only transaction, or an attempt to make the transaction writable.
        "25006" | "25001" => StoreError::refused(message),
        "42501" => StoreError::forbidden(message),
        "57014" => StoreError::too_slow(limits),
        "55P03" => StoreError::busy(url, limits),
        // The connection failed, or the server is going down.
        code if code.starts_with("08") || code.starts_with("57P") => StoreError::unreachable(url, message),
        _ => StoreError::query(message),
    }
}
