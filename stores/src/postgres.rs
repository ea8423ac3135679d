//! Reading PostgreSQL.
//!
//! A query goes through `PREPARE` and `EXECUTE`, because then the server converts the arguments to
//! whatever types it needs and sends every value as text, even of types that no driver knows.

use std::pin::pin;

use futures_util::StreamExt;
use serde_json::Value;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Error, SimpleQueryMessage};

use crate::connect::{self, PostgresConnection, root_cause};
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::{Limits, StoreError, StoreUrl, value};

/// Fixes the text in which values arrive, whatever the defaults of the server or the role.
const SETTINGS: &str = "-c default_transaction_read_only=on -c TimeZone=UTC \
    -c DateStyle=ISO -c IntervalStyle=postgres -c bytea_output=hex -c extra_float_digits=1 \
    -c standard_conforming_strings=on";

pub(crate) async fn open(url: &StoreUrl, limits: &Limits) -> Result<PostgresConnection, StoreError> {
    connect::postgres(url, limits, SETTINGS).await
}

/// After an error the transaction is left open; closing the connection rolls it back.
pub(crate) async fn read(
    client: &Client,
    url: &StoreUrl,
    limits: &Limits,
    statement: &Statement<'_>,
    args: &[Argument],
) -> Result<Grid, StoreError> {
    let explain = |error: Error| explain(&error, url, limits);
    let sql = statement.numbered();
    client.batch_execute("begin read only").await.map_err(explain)?;
    let described = client.prepare(&sql).await.map_err(explain)?;
    if described.columns().is_empty() {
        return Err(StoreError::not_a_query());
    }
    StoreError::check_arity(described.params().len(), args.len())?;
    // The text has parsed once, so a syntax error now is a kind of statement that PREPARE does not
    // take, such as EXPLAIN ANALYZE or CALL.
    client.execute(&format!("prepare step as {sql}"), &[]).await.map_err(|error| match error.code() {
        Some(&SqlState::SYNTAX_ERROR) => StoreError::refused("it is not SELECT, VALUES or TABLE"),
        _ => explain(error),
    })?;

    let literals: Vec<_> = args.iter().map(literal).collect();
    let list = if args.is_empty() { String::new() } else { format!("({})", literals.join(", ")) };
    let execute = format!("execute step{list}");
    let mut messages = pin!(client.simple_query_raw(&execute).await.map_err(explain)?);
    let mut rows = Vec::new();
    while let Some(message) = messages.next().await {
        let SimpleQueryMessage::Row(row) = message.map_err(explain)? else { continue };
        if rows.len() == limits.rows {
            return Err(StoreError::too_many_rows(limits));
        }
        let cells = described.columns().iter().enumerate().map(|(index, column)| {
            Ok(row.try_get(index)?.map_or(Value::Null, |text| cell(text, column.type_())))
        });
        rows.push(cells.collect::<Result<_, _>>().map_err(explain)?);
    }
    // Before version 16, a query can reset this setting. The rollback undoes what it then wrote.
    let end = "show transaction_read_only; rollback; deallocate step";
    let is_on = |message: &SimpleQueryMessage| match message {
        SimpleQueryMessage::Row(row) => matches!(row.try_get(0), Ok(Some("on"))),
        _ => false,
    };
    if !client.simple_query(end).await.map_err(explain)?.iter().any(is_on) {
        return Err(StoreError::refused("it made its transaction writable"));
    }
    Ok(Grid { columns: described.columns().iter().map(|column| column.name().to_owned()).collect(), rows })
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
        "57014" => StoreError::too_slow(limits),
        "55P03" => StoreError::busy(url, limits),
        // The connection failed, or the server is going down.
        code if code.starts_with("08") || code.starts_with("57P") => StoreError::unreachable(url, message),
        _ => StoreError::query(message),
    }
}
