//! The audit trail. No page or API call shows it, so only a database read can check it.

use rusqlite::params;

use crate::accounts::User;
use crate::app::App;
use crate::refusal::Outcome;

/// Notes that `actor` did something to a task. The event is a verb in the past tense.
pub(crate) fn record(app: &App, actor: &User, event: &str, task_id: i64) -> Outcome<()> {
    let summary = format!("{} {event} #{task_id}", actor.name);
    app.database().execute(
        "INSERT INTO activity (task_id, actor_id, event, summary, created) VALUES (?, ?, ?, ?, ?)",
        params![task_id, actor.id, event, summary, app.now().as_second()],
    )?;
    Ok(())
}
