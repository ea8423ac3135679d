//! Projects. Each has one board of tasks.

use rusqlite::{Row, params};
use serde::Serialize;

use crate::accounts::User;
use crate::app::App;
use crate::refusal::{Outcome, Refusal};

#[derive(Debug, Serialize)]
pub(crate) struct Project {
    pub id: i64,
    pub name: String,
    pub owner_id: i64,
}

impl Project {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self { id: row.get("id")?, name: row.get("name")?, owner_id: row.get("owner_id")? })
    }
}

pub(crate) fn create(app: &App, actor: &User, name: &str) -> Outcome<Project> {
    if !actor.is_admin {
        return Err(Refusal::Forbidden("only an admin may add projects"));
    }
    let insert = "INSERT INTO projects (name, owner_id) VALUES (?, ?) RETURNING *";
    Ok(app.database().query_row(insert, params![name, actor.id], Project::from_row)?)
}

pub(crate) fn find(app: &App, id: i64) -> Outcome<Project> {
    Ok(app.database().query_row("SELECT * FROM projects WHERE id = ?", [id], Project::from_row)?)
}

pub(crate) fn all(app: &App) -> Outcome<Vec<Project>> {
    let database = app.database();
    let mut query = database.prepare("SELECT * FROM projects ORDER BY id")?;
    Ok(query.query_map([], Project::from_row)?.collect::<Result<_, _>>()?)
}
