//! A board as CSV.

use csv::{QuoteStyle, WriterBuilder};

use crate::app::App;
use crate::bugs::Defect;
use crate::refusal::{Outcome, Refusal};
use crate::{accounts, tasks};

pub(crate) fn board(app: &App, project_id: i64) -> Outcome<Vec<u8>> {
    let origin = if app.has(Defect::OldHost) { "http://old-board.example" } else { &app.origin };
    let mut rows = vec![["Task", "Title", "Owner", "Priority", "Created", "Link"].map(str::to_owned)];
    for task in tasks::in_project(app, project_id)? {
        rows.push([
            format!("#{}", task.id),
            task.title.clone(),
            accounts::find(app, task.owner_id)?.name,
            task.priority_name().to_owned(),
            task.created_for_display(),
            format!("{origin}/tasks/{}", task.id),
        ]);
    }
    let quoting = if app.edition.is_rewrite() { QuoteStyle::Necessary } else { QuoteStyle::Always };
    write(&rows, quoting).map_err(|error| Refusal::Internal(error.to_string()))
}

fn write(rows: &[[String; 6]], quoting: QuoteStyle) -> csv::Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().quote_style(quoting).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
