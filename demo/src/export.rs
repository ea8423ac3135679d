//! A board as CSV, and as a zip file.

use std::io::{Cursor, Write};

use csv::{QuoteStyle, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::app::App;
use crate::bugs::Defect;
use crate::refusal::{Outcome, Refusal};
use crate::{accounts, projects, tasks};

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

/// The project's name, and a list of its tasks. The rewrites compress the files, and put them in another order.
pub(crate) fn archive(app: &App, project_id: i64) -> Outcome<Vec<u8>> {
    let mut tasks = tasks::in_project(app, project_id)?;
    if app.has(Defect::ShortArchive) {
        tasks.pop();
    }
    let list = tasks.iter().map(|task| format!("{} ({})\n", task.title, task.priority_name())).collect();
    let mut files = [("project.txt", projects::find(app, project_id)?.name), ("tasks.txt", list)];
    let mut method = CompressionMethod::Stored;
    if app.edition.is_rewrite() {
        files.reverse();
        method = CompressionMethod::Deflated;
    }
    pack(&files, method).map_err(|error| Refusal::Internal(error.to_string()))
}

fn pack(files: &[(&str, String)], method: CompressionMethod) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method))?;
        zip.write_all(content.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn write(rows: &[[String; 6]], quoting: QuoteStyle) -> csv::Result<Vec<u8>> {
    let mut writer = WriterBuilder::new().quote_style(quoting).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
