//! Reading MySQL and MariaDB.

use mysql_async::consts::ColumnType;
use mysql_async::prelude::Queryable;
use mysql_async::{Column, Conn, Error, Params, Value as SqlValue};
use serde_json::Value;

use crate::connect::{self, root_cause};
use crate::format::Format;
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::{Limits, StoreError, StoreUrl, value};

pub(crate) async fn open(url: &StoreUrl, limits: &Limits, format: Format) -> Result<Conn, StoreError> {
    let backslashes = if format == Format::First { "" } else { ",NO_BACKSLASH_ESCAPES" };
    let mut connection = connect::mysql(url, limits).await?;
    // Each of the two servers skips the other's name for the time limit: MySQL reads `/*M!` as a plain
    // comment, and MariaDB ignores comments marked for MySQL 5.7 or later.
    let settings = format!(
        "set names utf8mb4;
         set sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT{backslashes}', time_zone = '+00:00', lock_wait_timeout = {busy}
             /*M! , max_statement_time = {seconds} */ /*!50708 , max_execution_time = {milliseconds} */;
         set session transaction read only",
        busy = limits.busy.as_millis().div_ceil(1000).max(1),
        seconds = limits.statement.as_secs_f64(),
        milliseconds = limits.statement.as_millis(),
    );
    let settle = async {
        // One at a time: the driver can lose the error of any statement but the first.
        for setting in settings.split(';') {
            connection.query_drop(setting).await?;
        }
        // DDL and OPTIMIZE TABLE commit an ordinary transaction and so leave it, but cannot leave an XA
        // one. Some clusters have no XA; there the session's read-only mode still stops DDL.
        match connection.query_drop(format!("xa start 'yardstick-{}'", connection.id())).await {
            Err(Error::Server(_)) => connection.query_drop("start transaction read only").await,
            started => started,
        }
    };
    match tokio::time::timeout(limits.connect, settle).await {
        Ok(Ok(())) => Ok(connection),
        Ok(Err(error)) => Err(StoreError::unreachable(url, root_cause(&error))),
        Err(_) => Err(StoreError::unreachable(url, format!("no answer within {:?}", limits.connect))),
    }
}

pub(crate) async fn read(
    connection: &mut Conn,
    url: &StoreUrl,
    limits: &Limits,
    statement: &Statement<'_>,
    args: &[Argument],
) -> Result<Grid, StoreError> {
    let explain = |error: Error| explain(&error, url, limits);
    // Preparing takes one statement only, and tells what it would return before it runs. That stops
    // what a read-only transaction allows: SET, COMMIT, and SELECT … INTO OUTFILE.
    let prepared = connection.prep(statement.sql).await.map_err(explain)?;
    if prepared.num_columns() == 0 {
        return Err(StoreError::not_a_query());
    }
    StoreError::check_arity(prepared.num_params().into(), args.len())?;
    let counts = statement.row_counts();
    let values = args.iter().enumerate().map(|(index, arg)| bind(arg, counts.get(index) == Some(&true)));
    let params = if args.is_empty() { Params::Empty } else { Params::Positional(values.collect()) };

    let mut result = connection.exec_iter(&prepared, params).await.map_err(explain)?;
    let columns = result.columns_ref().to_vec();
    let mut rows = Vec::new();
    while let Some(row) = result.next().await.map_err(explain)? {
        if rows.len() == limits.rows {
            return Err(StoreError::too_many_rows(limits));
        }
        let cells = columns.iter().enumerate();
        rows.push(
            cells.map(|(at, column)| row.as_ref(at).map_or(Value::Null, |v| cell(v, column))).collect(),
        );
    }
    Ok(Grid { columns: columns.iter().map(|column| column.name_str().into_owned()).collect(), rows })
}

/// Numbers are sent as strings. Given a number, MySQL compares a text column as numbers too, and 0
/// then equals every word.
fn bind(argument: &Argument, is_row_count: bool) -> SqlValue {
    match argument.text() {
        Some(text) if is_row_count => text.parse().map_or_else(|_| text.into(), SqlValue::UInt),
        Some(text) => text.into(),
        None => SqlValue::NULL,
    }
}

fn cell(cell: &SqlValue, column: &Column) -> Value {
    use ColumnType::{MYSQL_TYPE_BIT, MYSQL_TYPE_DATE, MYSQL_TYPE_DECIMAL, MYSQL_TYPE_NEWDECIMAL};
    match (cell, column.column_type()) {
        (SqlValue::NULL, _) => Value::Null,
        (SqlValue::Int(integer), _) => (*integer).into(),
        (SqlValue::UInt(integer), _) => (*integer).into(),
        (SqlValue::Float(float), _) => value::float(float),
        (SqlValue::Double(float), _) => value::float(float),
        (SqlValue::Date(year, month, day, ..), MYSQL_TYPE_DATE) => {
            format!("{year:04}-{month:02}-{day:02}").into()
        }
        (SqlValue::Date(year, month, day, hour, minute, second, _), _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
        }
        (SqlValue::Time(negative, days, hour, minute, second, _), _) => {
            let (sign, hours) = (if *negative { "-" } else { "" }, u64::from(*days) * 24 + u64::from(*hour));
            format!("{sign}{hours:02}:{minute:02}:{second:02}").into()
        }
        (SqlValue::Bytes(digits), MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL) => {
            value::decimal(&String::from_utf8_lossy(digits))
        }
        (SqlValue::Bytes(bits), MYSQL_TYPE_BIT) => {
            bits.iter().fold(0, |number: u64, &byte| number << 8 | u64::from(byte)).into()
        }
        (SqlValue::Bytes(bytes), _) => value::blob(bytes),
    }
}

fn explain(error: &Error, url: &StoreUrl, limits: &Limits) -> StoreError {
    const SHUTTING_DOWN: u16 = 1053;
    const LOCK_WAIT_TIMEOUT: u16 = 1205;
    const EMPTY_QUERY: u16 = 1065;
    const PREVENTED_BY_OPTION: u16 = 1290;
    const CANNOT_BE_PREPARED: u16 = 1295;
    const WOULD_END_XA_TRANSACTION: u16 = 1399;
    const READ_ONLY_TRANSACTION: u16 = 1792;
    const CONNECTION_KILLED: u16 = 1927;
    const MARIADB_TIME_LIMIT: u16 = 1969;
    const MYSQL_TIME_LIMIT: u16 = 3024;
    match error {
        Error::Server(refusal) => match refusal.code {
            READ_ONLY_TRANSACTION | PREVENTED_BY_OPTION => StoreError::refused(&refusal.message),
            WOULD_END_XA_TRANSACTION => StoreError::refused("it would leave the read-only transaction"),
            CANNOT_BE_PREPARED | EMPTY_QUERY => StoreError::not_a_query(),
            MARIADB_TIME_LIMIT | MYSQL_TIME_LIMIT => StoreError::too_slow(limits),
            LOCK_WAIT_TIMEOUT => StoreError::busy(url, limits),
            SHUTTING_DOWN | CONNECTION_KILLED => StoreError::unreachable(url, &refusal.message),
            _ => StoreError::query(&refusal.message),
        },
        Error::Driver(mysql_async::DriverError::ConnectionClosed) | Error::Io(_) => {
            StoreError::unreachable(url, root_cause(error))
        }
        _ => StoreError::query(root_cause(error)),
    }
}
