//! Where a store is. This type is what gets printed, so that a password cannot be.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::{StoreError, connect};

/// A kind of database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    /// SQLite.
    Sqlite,
    /// PostgreSQL.
    Postgres,
    /// MariaDB too.
    Mysql,
}

/// The checked address of a database. `Display` and `Debug` leave out the password and all options.
#[derive(Clone, PartialEq, Eq)]
pub struct StoreUrl(pub(crate) Place);

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Place {
    Sqlite(PathBuf),
    Postgres(Url),
    Mysql(Url),
}

impl StoreUrl {
    /// Checks a URL without touching the database. A relative SQLite path is taken from `base_dir`.
    pub fn parse(url: &str, base_dir: &Path) -> Result<Self, StoreError> {
        let (scheme, rest) = url.split_once(':').ok_or_else(|| StoreError::bad_url("it has no scheme"))?;
        let place = match scheme.to_ascii_lowercase().as_str() {
            "sqlite" => Place::Sqlite(base_dir.join(file_path(rest)?)),
            "postgres" | "postgresql" => {
                let url = server_url("postgres", rest)?;
                connect::postgres_config(&url)?;
                Place::Postgres(url)
            }
            "mysql" | "mariadb" => {
                let url = server_url("mysql", rest)?;
                connect::mysql_options(&url)?;
                Place::Mysql(url)
            }
            _ => return Err(StoreError::bad_url("its scheme names no supported engine")),
        };
        Ok(Self(place))
    }

    /// The kind of database that it names.
    pub fn engine(&self) -> Engine {
        match self.0 {
            Place::Sqlite(_) => Engine::Sqlite,
            Place::Postgres(_) => Engine::Postgres,
            Place::Mysql(_) => Engine::Mysql,
        }
    }

    /// The database file, for SQLite.
    pub fn file(&self) -> Option<&Path> {
        match &self.0 {
            Place::Sqlite(path) => Some(path),
            Place::Postgres(_) | Place::Mysql(_) => None,
        }
    }

    /// The decoded password, so that callers can keep it out of goldens and reports.
    pub fn password(&self) -> Option<String> {
        match &self.0 {
            Place::Sqlite(_) => None,
            Place::Postgres(url) | Place::Mysql(url) => password(url),
        }
    }
}

fn file_path(rest: &str) -> Result<&str, StoreError> {
    match rest.strip_prefix("//").unwrap_or(rest) {
        "" => Err(StoreError::bad_url("it names no file")),
        ":memory:" => Err(StoreError::bad_url("an in-memory database cannot be read from outside its app")),
        path => Ok(path),
    }
}

fn server_url(scheme: &str, rest: &str) -> Result<Url, StoreError> {
    const ENCODE: &str = "percent-encode any of @ / ? # in the user name, password and options";
    if !rest.starts_with("//") {
        return Err(StoreError::bad_url("`//` is missing after the scheme"));
    }
    let url = Url::parse(&format!("{scheme}:{rest}"))
        .map_err(|error| StoreError::bad_url(format!("{error} ({ENCODE})")))?;
    // `user:12/34@host` parses, with the password as port and path, where it would be shown.
    if url.fragment().is_some() || url[Position::BeforePath..].contains('@') {
        return Err(StoreError::bad_url(format!("it is ambiguous ({ENCODE})")));
    }
    Ok(url)
}

pub(crate) fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// A URL's options, decoded as libpq does it: `+` is not a space.
pub(crate) fn options(url: &Url) -> impl Iterator<Item = (String, String)> {
    url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty()).map(|pair| {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        (decode(key), decode(value))
    })
}

pub(crate) fn password(url: &Url) -> Option<String> {
    let option = options(url).filter(|(key, _)| key == "password").last();
    option.map(|(_, value)| value).or_else(|| url.password().map(decode))
}

impl fmt::Display for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Sqlite(path) => write!(f, "sqlite:{}", path.display()),
            Place::Postgres(url) | Place::Mysql(url) => {
                let at = if url.username().is_empty() { "" } else { "@" };
                let place = &url[Position::BeforeHost..Position::AfterPath];
                write!(f, "{}://{}{at}{place}", url.scheme(), url.username())
            }
        }
    }
}

impl fmt::Debug for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StoreUrl({self})")
    }
}
