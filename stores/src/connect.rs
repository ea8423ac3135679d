//! From a URL to a driver's connection.
//!
//! These connections are not read-only yet. They are public so that id colouring reaches a server by
//! the same options, TLS and time-outs as a [`Store`](crate::Store); whatever only reads uses that.

use std::error::Error;
use std::time::Duration;

use mysql_async::{OptsBuilder, SslOpts};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use url::{Host, Position, Url};

use crate::store_url::{Place, decode, options, password};
use crate::tls::{self, Mode, Tls};
use crate::{Limits, StoreError, StoreUrl};

/// How long a polite goodbye may take before the socket is just closed.
pub(crate) const GOODBYE: Duration = Duration::from_secs(1);

/// A PostgreSQL client and the task that carries its traffic. Dropping it closes the socket.
#[derive(Debug)]
pub struct PostgresConnection {
    /// The client.
    pub client: tokio_postgres::Client,
    traffic: Traffic,
}

#[derive(Debug)]
struct Traffic(JoinHandle<Result<(), tokio_postgres::Error>>);

impl Drop for Traffic {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl PostgresConnection {
    /// Says goodbye, which keeps complaints about a lost client out of the server's log.
    pub async fn close(self) {
        let Self { client, mut traffic } = self;
        drop(client);
        let _ = timeout(GOODBYE, &mut traffic.0).await;
    }
}

/// Logs in to PostgreSQL. `settings` are `-c name=value` words, which override those of the URL.
pub async fn postgres(
    url: &StoreUrl,
    limits: &Limits,
    settings: &str,
) -> Result<PostgresConnection, StoreError> {
    let settings = format!(
        "-c lock_timeout={} -c statement_timeout={} {settings}",
        limits.busy.as_millis().max(1),
        limits.statement.as_millis().max(1),
    );
    log_in_to_postgres(url, limits, Some(&settings)).await
}

/// Logs in to PostgreSQL, and begins a transaction under the time limits, with the statements of `set_up` in it.
///
/// This works through a pooler such as PgBouncer, which refuses settings at login, and keeps a client on one server
/// connection only within a transaction. Close it with the transaction open: the pooler then discards that
/// connection, and no prepared statement is left for the app to meet.
pub async fn postgres_transaction(
    url: &StoreUrl,
    limits: &Limits,
    set_up: &str,
) -> Result<PostgresConnection, StoreError> {
    let connection = log_in_to_postgres(url, limits, None).await?;
    let begin = format!(
        "begin isolation level read committed; set local lock_timeout = {}; set local statement_timeout = {}; {set_up}",
        limits.busy.as_millis().max(1),
        limits.statement.as_millis().max(1),
    );
    log_in(url, limits, connection.client.batch_execute(&begin)).await?;
    Ok(connection)
}

async fn log_in_to_postgres(
    url: &StoreUrl,
    limits: &Limits,
    settings: Option<&str>,
) -> Result<PostgresConnection, StoreError> {
    let Place::Postgres(address) = &url.0 else { return Err(StoreError::bad_url("it is not PostgreSQL's")) };
    let (mut config, tls) = postgres_config(address)?;
    if let Some(settings) = settings {
        config.options(format!("{} {settings}", config.get_options().unwrap_or_default()));
    }
    let tls = tls.client_config().map_err(|reason| StoreError::unreachable(url, reason))?;
    let (client, traffic) = log_in(url, limits, config.connect(MakeRustlsConnect::new(tls))).await?;
    Ok(PostgresConnection { client, traffic: Traffic(tokio::spawn(traffic)) })
}

/// Logs in to MySQL or MariaDB.
pub async fn mysql(url: &StoreUrl, limits: &Limits) -> Result<mysql_async::Conn, StoreError> {
    let Place::Mysql(address) = &url.0 else { return Err(StoreError::bad_url("it is not MySQL's")) };
    // The driver takes the process's default provider, and panics if it cannot tell which that is.
    let _ = tls::provider().install_default();
    log_in(url, limits, mysql_async::Conn::new(mysql_options(address)?)).await
}

async fn log_in<T, E: Error>(
    url: &StoreUrl,
    limits: &Limits,
    attempt: impl Future<Output = Result<T, E>>,
) -> Result<T, StoreError> {
    match timeout(limits.connect, attempt).await {
        Ok(result) => result.map_err(|error| StoreError::unreachable(url, root_cause(&error))),
        Err(_) => Err(StoreError::unreachable(url, format!("no answer within {:?}", limits.connect))),
    }
}

/// The drivers wrap what happened in layers that only say "db error" or "Input/output error".
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

pub(crate) fn postgres_config(url: &Url) -> Result<(tokio_postgres::Config, Tls), StoreError> {
    let mut tls = Tls::default();
    let mut others = Vec::new();
    for (key, value) in options(url) {
        if !tls.accept(&key, &value)? {
            let value = percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC);
            others.push(format!("{key}={value}"));
        }
    }
    let mut config: tokio_postgres::Config = format!("{}?{}", &url[..Position::AfterPath], others.join("&"))
        .parse()
        .map_err(|error| StoreError::bad_url(root_cause(&error)))?;
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        return Err(StoreError::bad_url("it names no host"));
    }
    if config.get_application_name().is_none() {
        config.application_name("yardstick");
    }
    config.ssl_mode(match tls.mode() {
        Mode::Off => SslMode::Disable,
        Mode::Prefer => SslMode::Prefer,
        Mode::Require | Mode::Verify => SslMode::Require,
    });
    Ok((config, tls))
}

pub(crate) fn mysql_options(url: &Url) -> Result<OptsBuilder, StoreError> {
    let host = match url.host().ok_or_else(|| StoreError::bad_url("it names no host"))? {
        Host::Ipv6(address) => address.to_string(),
        host => host.to_string(),
    };
    let database = decode(url.path().trim_start_matches('/'));
    if database.is_empty() {
        return Err(StoreError::bad_url("it names no database"));
    }
    let mut builder = OptsBuilder::default()
        .ip_or_hostname(host)
        .tcp_port(url.port().unwrap_or(3306))
        .user(Some(decode(url.username())))
        .pass(password(url))
        .db_name(Some(database))
        // Otherwise the driver moves to the socket that the server names. For a server in a container
        // or behind a tunnel, that path belongs to some other server.
        .prefer_socket(false);
    let mut tls = Tls::default();
    for (key, value) in options(url) {
        match key.as_str() {
            "socket" => builder = builder.socket(Some(value)),
            "password" => {}
            _ if tls.accept(&key, &value)? => {}
            _ => {
                let reason = format!("unknown option `{key}` (known: ssl-mode, ssl-ca, socket, password)");
                return Err(StoreError::bad_url(reason));
            }
        }
    }
    let ssl = SslOpts::default();
    Ok(builder.ssl_opts(match (tls.mode(), tls.authority) {
        (Mode::Off | Mode::Prefer, _) => None,
        (Mode::Require, _) => {
            Some(ssl.with_danger_accept_invalid_certs(true).with_danger_skip_domain_validation(true))
        }
        (Mode::Verify, None) => Some(ssl),
        (Mode::Verify, Some(file)) => {
            Some(ssl.with_root_certs(vec![file.into()]).with_disable_built_in_roots(true))
        }
    }))
}
