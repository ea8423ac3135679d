//! Tasks, and the rules for changing them. The API and the pages both come through here.

use jiff::SignedDuration;
use rusqlite::{Row, params};
use serde::Deserialize;

use crate::accounts::{self, User};
use crate::app::App;
use crate::bugs::{Defect, Oversight};
use crate::refusal::{Outcome, Refusal};
use crate::{activity, projects};

/// The API gives a priority as its number, which looks just like a small id.
pub(crate) const PRIORITIES: [(i64, &str); 3] = [(1, "Low"), (2, "Normal"), (3, "High")];
pub(crate) const DEFAULT_PRIORITY: i64 = 2;
const DEFAULT_TERM: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug)]
pub(crate) struct Task {
    pub id: i64,
    pub project_id: i64,
    pub title: String,
    pub priority: i64,
    pub owner_id: i64,
    /// `YYYY-MM-DD`.
    pub due: String,
    /// Unix seconds.
    pub created: i64,
    /// Unix seconds.
    pub closed: Option<i64>,
    /// RFC 3339.
    pub snoozed_until: Option<String>,
}

impl Task {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            project_id: row.get("project_id")?,
            title: row.get("title")?,
            priority: row.get("priority")?,
            owner_id: row.get("owner_id")?,
            due: row.get("due")?,
            created: row.get("created")?,
            closed: row.get("closed")?,
            snoozed_until: row.get("snoozed_until")?,
        })
    }

    pub fn priority_name(&self) -> &'static str {
        PRIORITIES.iter().find(|(number, _)| *number == self.priority).map_or("Unknown", |(_, name)| name)
    }

    /// When the task was made, as people see it: `MM/DD/YYYY HH:MM`.
    pub fn created_for_display(&self) -> String {
        let created = jiff::Timestamp::from_second(self.created).unwrap_or_default();
        created.strftime("%m/%d/%Y %H:%M").to_string()
    }
}

/// A task that is yet to be made.
#[derive(Debug, Deserialize)]
pub(crate) struct Draft {
    pub project_id: i64,
    pub title: String,
    pub priority: Option<i64>,
    pub due: Option<String>,
}

/// What an edit changes.
#[derive(Debug, Deserialize)]
pub(crate) struct Edit {
    pub title: Option<String>,
    pub owner_id: Option<i64>,
}

/// The way by which a request came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    Api,
    Form,
}

pub(crate) fn find(app: &App, id: i64) -> Outcome<Task> {
    Ok(app.database().query_row("SELECT * FROM tasks WHERE id = ?", [id], Task::from_row)?)
}

pub(crate) fn find_shared(app: &App, id: i64, key: &str) -> Outcome<Task> {
    let query = "SELECT * FROM tasks WHERE id = ? AND share_key = ?";
    Ok(app.database().query_row(query, params![id, key], Task::from_row)?)
}

/// A project's tasks, oldest first.
pub(crate) fn in_project(app: &App, project_id: i64) -> Outcome<Vec<Task>> {
    projects::find(app, project_id)?;
    let database = app.database();
    let mut query = database.prepare("SELECT * FROM tasks WHERE project_id = ? ORDER BY id")?;
    Ok(query.query_map([project_id], Task::from_row)?.collect::<Result<_, _>>()?)
}

/// Today plus 30 days.
pub(crate) fn default_due(app: &App) -> String {
    (app.now() + DEFAULT_TERM).strftime("%Y-%m-%d").to_string()
}

pub(crate) fn create(app: &App, actor: &User, draft: &Draft, channel: Channel) -> Outcome<Task> {
    let project = projects::find(app, draft.project_id)?;
    let title = checked_title(&draft.title)?;
    let priority = draft.priority.unwrap_or(DEFAULT_PRIORITY);
    if !PRIORITIES.iter().any(|(number, _)| *number == priority) && !app.overlooks(Oversight::AnyPriority) {
        return Err(Refusal::Invalid("the priority must be low, normal or high"));
    }
    let due = match &draft.due {
        Some(due) => checked_date(due)?,
        None => default_due(app),
    };
    let task = app.database().query_row(
        "INSERT INTO tasks (project_id, title, priority, owner_id, due, created)
         VALUES (?, ?, ?, ?, ?, ?) RETURNING *",
        params![project.id, title, priority, actor.id, due, app.now().as_second()],
        Task::from_row,
    )?;
    if !(channel == Channel::Form && app.has(Defect::UnauditedForm)) {
        activity::record(app, actor, "created", task.id)?;
    }
    Ok(task)
}

pub(crate) fn edit(app: &App, actor: &User, id: i64, edit: &Edit) -> Outcome<Task> {
    if !app.has(Defect::UncheckedEdit) {
        require_owner(app, actor, id)?;
    }
    let title = edit.title.as_deref().map(checked_title).transpose()?;
    let owner = edit.owner_id.map(|owner_id| accounts::find(app, owner_id)).transpose()?;
    if let Some(title) = title {
        app.database().execute("UPDATE tasks SET title = ? WHERE id = ?", params![title, id])?;
        if !app.has(Defect::UnauditedRename) {
            activity::record(app, actor, "renamed", id)?;
        }
    }
    if let Some(owner) = owner {
        let owner_id = if app.has(Defect::WrongOwner) { actor.id } else { owner.id };
        app.database().execute("UPDATE tasks SET owner_id = ? WHERE id = ?", [owner_id, id])?;
        activity::record(app, actor, "reassigned", id)?;
    }
    find(app, id)
}

pub(crate) fn close(app: &App, actor: &User, id: i64) -> Outcome<Task> {
    require_owner(app, actor, id)?;
    let now = app.now();
    let closed = if app.has(Defect::Milliseconds) { now.as_millisecond() } else { now.as_second() };
    app.database().execute("UPDATE tasks SET closed = ? WHERE id = ?", [closed, id])?;
    activity::record(app, actor, "closed", id)?;
    find(app, id)
}

pub(crate) fn snooze(app: &App, actor: &User, id: i64) -> Outcome<Task> {
    require_owner(app, actor, id)?;
    let hours = if app.has(Defect::LongSnooze) { 2 } else { 1 };
    let until = format!("{:.0}", app.now() + SignedDuration::from_hours(hours));
    app.database().execute("UPDATE tasks SET snoozed_until = ? WHERE id = ?", params![until, id])?;
    activity::record(app, actor, "snoozed", id)?;
    find(app, id)
}

/// Returns a new key that lets anyone read the task.
pub(crate) fn share(app: &App, actor: &User, id: i64) -> Outcome<String> {
    require_owner(app, actor, id)?;
    let key = accounts::random_key(if app.has(Defect::ShortKey) { 16 } else { 32 });
    app.database().execute("UPDATE tasks SET share_key = ? WHERE id = ?", params![key, id])?;
    activity::record(app, actor, "shared", id)?;
    Ok(key)
}

/// Deletes the task and its activity, and returns what it was.
pub(crate) fn delete(app: &App, actor: &User, id: i64) -> Outcome<Task> {
    let task =
        if app.overlooks(Oversight::AnyoneDeletes) { find(app, id)? } else { require_owner(app, actor, id)? };
    app.database().execute("DELETE FROM tasks WHERE id = ?", [id])?;
    Ok(task)
}

/// Admins count as the owner of every task.
fn require_owner(app: &App, actor: &User, id: i64) -> Outcome<Task> {
    let task = find(app, id)?;
    if task.owner_id != actor.id && !actor.is_admin {
        return Err(Refusal::Forbidden("only its owner may change a task"));
    }
    Ok(task)
}

fn checked_title(title: &str) -> Outcome<&str> {
    Some(title.trim()).filter(|title| !title.is_empty()).ok_or(Refusal::Invalid("a task needs a title"))
}

fn checked_date(date: &str) -> Outcome<String> {
    let date = date.parse::<jiff::civil::Date>();
    date.map(|date| date.to_string()).map_err(|_| Refusal::Invalid("the due date must be YYYY-MM-DD"))
}
