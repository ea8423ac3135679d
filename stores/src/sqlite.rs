//! Reading SQLite.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Connection, Error, ErrorCode, OpenFlags};
use serde_json::Value;

use crate::format::Format;
use crate::rows::Grid;
use crate::statement::{Argument, Statement};
use crate::{Limits, StoreError, StoreUrl, collations, value};

/// Pragmas whose argument names what to describe. To any other, an argument is a new setting.
const DESCRIBING_PRAGMAS: [&str; 10] = [
    "foreign_key_check",
    "foreign_key_list",
    "index_info",
    "index_list",
    "index_xinfo",
    "integrity_check",
    "quick_check",
    "table_info",
    "table_list",
    "table_xinfo",
];

/// A database file, and its connection once a statement has opened one.
pub(crate) struct File {
    path: PathBuf,
    connection: Option<Connection>,
}

impl File {
    pub fn new(path: &Path) -> File {
        File { path: path.to_owned(), connection: None }
    }

    /// Runs on a thread of its own, since waiting for a lock would otherwise stop every other test.
    pub async fn read(
        &mut self,
        url: &StoreUrl,
        (limits, format): (&Limits, Format),
        statement: &Statement<'_>,
        args: &[Argument],
    ) -> Result<Grid, StoreError> {
        if !self.path.is_file() {
            return Err(StoreError::unreachable(url, "there is no such file"));
        }
        let sql = match format {
            Format::First => statement.sql.to_owned(),
            Format::Current => statement.with_text_booleans(args),
        };
        let (path, limits, args) = (self.path.clone(), *limits, args.iter().map(bind).collect::<Vec<_>>());
        let earlier = self.connection.take();
        let run = move || {
            let mut connection = earlier.map_or_else(|| open(&path, &limits), Ok)?;
            match fetch(&mut connection, &limits, format, &sql, &args) {
                Err(error) if collations::may_lack_one(&error) => {
                    let mut connection = open(&path, &limits)?;
                    if !collations::stand_in(&connection, &sql, &args)? {
                        return Ok((Err(StoreError::unknown_order()), None));
                    }
                    Ok((fetch(&mut connection, &limits, format, &sql, &args)?, None))
                }
                grid => Ok((grid?, Some(connection))),
            }
        };
        let (grid, connection) = tokio::task::spawn_blocking(run)
            .await
            .map_err(|error| StoreError::unreachable(url, error.to_string()))?
            .map_err(|error| explain(&error, url, &limits))?;
        self.connection = connection;
        grid
    }
}

fn open(file: &Path, limits: &Limits) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(file, flags)?;
    connection.busy_timeout(limits.busy)?;
    // Otherwise a misspelt "column" is read as a string, and the step passes for ever.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.authorizer(Some(authorize))?;
    Ok(connection)
}

/// Closes what a read-only file leaves open: other files, and pragmas, some of which act on the whole
/// process as soon as they are compiled.
fn authorize(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Attach { .. } | AuthAction::Unknown { .. } => Authorization::Deny,
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) }
            if !DESCRIBING_PRAGMAS.iter().any(|name| name.eq_ignore_ascii_case(pragma_name)) =>
        {
            Authorization::Deny
        }
        _ => Authorization::Allow,
    }
}

/// The outer error is the driver's, and the inner one is ours.
fn fetch(
    connection: &mut Connection,
    limits: &Limits,
    format: Format,
    sql: &str,
    args: &[SqlValue],
) -> rusqlite::Result<Result<Grid, StoreError>> {
    let (started, limit) = (Instant::now(), limits.statement);
    connection.progress_handler(10_000, Some(move || started.elapsed() > limit))?;
    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() {
        return Ok(Err(StoreError::refused("it would write")));
    }
    if statement.column_count() == 0 {
        return Ok(Err(StoreError::not_a_query()));
    }
    if let Err(error) = StoreError::check_arity(statement.parameter_count(), args.len()) {
        return Ok(Err(error));
    }
    let (columns, types): (Vec<_>, Vec<_>) = statement
        .columns()
        .map(|column| (column.name().to_owned(), column.decl_type().unwrap_or_default().to_ascii_lowercase()))
        .unzip();
    let mut rows = Vec::new();
    let mut cursor = statement.query(rusqlite::params_from_iter(args))?;
    while let Some(row) = cursor.next()? {
        if rows.len() == limits.rows {
            return Ok(Err(StoreError::too_many_rows(limits)));
        }
        let cells =
            types.iter().enumerate().map(|(index, declared)| Ok(cell(row.get_ref(index)?, declared, format)));
        rows.push(cells.collect::<rusqlite::Result<_>>()?);
    }
    Ok(Ok(Grid { columns, rows }))
}

fn bind(argument: &Argument) -> SqlValue {
    match argument {
        Argument::Null => SqlValue::Null,
        Argument::Bool(flag) => SqlValue::Integer((*flag).into()),
        Argument::Text(text) => SqlValue::Text(text.clone()),
        Argument::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(integer), _) => SqlValue::Integer(integer),
            (None, Some(real)) if number.is_f64() => SqlValue::Real(real),
            _ => SqlValue::Text(number.to_string()),
        },
    }
}

/// SQLite keeps whatever it is given, so the declared type says what the other engines would have done.
fn cell(cell: ValueRef<'_>, declared: &str, format: Format) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(integer) => integer.into(),
        ValueRef::Real(real) => value::float(real),
        ValueRef::Text(b"t" | b"true") if declared.starts_with("bool") => 1.into(),
        ValueRef::Text(b"f" | b"false") if declared.starts_with("bool") => 0.into(),
        ValueRef::Text(mut bytes) if is_padded(declared) => {
            while let [rest @ .., b' '] = bytes {
                bytes = rest;
            }
            value::blob(bytes)
        }
        ValueRef::Text(bytes) if declared == "date" => match value::blob(bytes) {
            Value::String(mut text) => {
                if format == Format::Current {
                    value::drop_zone_name(&mut text);
                }
                text.strip_suffix(" 00:00:00").unwrap_or(&text).into()
            }
            other => other,
        },
        ValueRef::Text(bytes) if format == Format::Current && is_time_of_day(declared) => {
            value::time_of_day(bytes).unwrap_or_else(|| value::blob(bytes))
        }
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => value::blob(bytes),
    }
}

fn is_time_of_day(declared: &str) -> bool {
    declared.split(['(', ' ']).next() == Some("time")
}

fn is_padded(declared: &str) -> bool {
    matches!(declared.split('(').next().map(str::trim), Some("char" | "character" | "nchar"))
}

fn explain(error: &Error, url: &StoreUrl, limits: &Limits) -> StoreError {
    let (code, message) = match error {
        Error::SqliteFailure(failure, _) => (failure.code, error.to_string()),
        Error::SqlInputError { error, msg, .. } => (error.code, msg.clone()),
        Error::Empty => return StoreError::not_a_query(),
        _ => return StoreError::query(error.to_string()),
    };
    match code {
        ErrorCode::AuthorizationForStatementDenied => {
            StoreError::refused("it would change a setting or open another file")
        }
        ErrorCode::OperationInterrupted => StoreError::too_slow(limits),
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => StoreError::busy(url, limits),
        // Writes are refused before they run, so `ReadOnly` means a journal that awaits recovery.
        ErrorCode::ReadOnly
        | ErrorCode::CannotOpen
        | ErrorCode::NotADatabase
        | ErrorCode::DatabaseCorrupt
        | ErrorCode::PermissionDenied
        | ErrorCode::FileLockingProtocolFailed
        | ErrorCode::SystemIoFailure => StoreError::unreachable(url, message),
        _ => StoreError::query(message),
    }
}
