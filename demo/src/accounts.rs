//! Users and their credentials. The hash and the random keys are fit for a demo only.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use rusqlite::{Connection, OptionalExtension, Row, params};
use sha2::{Digest, Sha256};

use crate::app::App;
use crate::refusal::{Outcome, Refusal};

#[derive(Debug, Clone)]
pub(crate) struct User {
    pub id: i64,
    pub name: String,
    pub is_admin: bool,
    pub token: String,
}

impl User {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            is_admin: row.get("is_admin")?,
            token: row.get("token")?,
        })
    }
}

/// The caller of an API request, by basic auth or a bearer token.
impl FromRequestParts<Arc<App>> for User {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        let authorization = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let user = match authorization.and_then(|value| value.split_once(' ')) {
            Some(("Bearer", token)) => with_token(app, token)?,
            Some(("Basic", encoded)) => with_basic_auth(app, encoded)?,
            _ => None,
        };
        user.ok_or(Refusal::Unauthenticated)
    }
}

pub(crate) fn install_admin(database: &Connection) -> rusqlite::Result<()> {
    insert(database, "admin", "demo-admin-password", true).map(drop)
}

pub(crate) fn create(app: &App, actor: &User, name: &str, password: &str) -> Outcome<User> {
    if !actor.is_admin {
        return Err(Refusal::Forbidden("only an admin may add users"));
    }
    if name.trim().is_empty() {
        return Err(Refusal::Invalid("a user needs a name"));
    }
    insert(&app.database(), name, password, false).optional()?.ok_or(Refusal::Invalid("that name is taken"))
}

pub(crate) fn find(app: &App, id: i64) -> Outcome<User> {
    Ok(app.database().query_row("SELECT * FROM users WHERE id = ?", [id], User::from_row)?)
}

pub(crate) fn with_password(app: &App, name: &str, password: &str) -> Outcome<Option<User>> {
    let user = app.database().query_row("SELECT * FROM users WHERE name = ?", [name], |row| {
        let (salt, expected): (String, String) = (row.get("salt")?, row.get("password_hash")?);
        (hash(&salt, password) == expected).then(|| User::from_row(row)).transpose()
    });
    Ok(user.optional()?.flatten())
}

/// A key of that many random hex digits.
pub(crate) fn random_key(digits: usize) -> String {
    (0..digits).map(|_| fastrand::digit(16)).collect()
}

fn with_token(app: &App, token: &str) -> Outcome<Option<User>> {
    Ok(app.database().query_row("SELECT * FROM users WHERE token = ?", [token], User::from_row).optional()?)
}

fn with_basic_auth(app: &App, encoded: &str) -> Outcome<Option<User>> {
    let decoded = BASE64_STANDARD.decode(encoded).unwrap_or_default();
    match String::from_utf8_lossy(&decoded).split_once(':') {
        Some((name, password)) => with_password(app, name, password),
        None => Ok(None),
    }
}

/// Returns no row if the name is taken.
fn insert(database: &Connection, name: &str, password: &str, is_admin: bool) -> rusqlite::Result<User> {
    let salt = random_key(16);
    database.query_row(
        "INSERT OR IGNORE INTO users (name, is_admin, salt, password_hash, token)
         VALUES (?, ?, ?, ?, ?) RETURNING *",
        params![name, is_admin, salt, hash(&salt, password), random_key(40)],
        User::from_row,
    )
}

fn hash(salt: &str, password: &str) -> String {
    let digest = Sha256::new().chain_update(salt).chain_update(password).finalize();
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
