//! The mails that the app sends, and just enough SMTP to send them.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::accounts::{self, User};
use crate::app::App;
use crate::bugs::Defect;
use crate::refusal::{Outcome, Refusal};
use crate::{projects, tasks};

/// Reminds a task's owner of it.
pub(crate) fn remind(app: &App, actor: &User, task_id: i64) -> Outcome<()> {
    let task = tasks::find(app, task_id)?;
    let owner = accounts::find(app, task.owner_id)?;
    let to = if app.has(Defect::MisdirectedMail) { actor } else { &owner };
    let text = format!("{} is due on {}.\n{}/tasks/{}", task.title, task.due, app.origin, task.id);
    send(app, to, &format!("Reminder: task #{}", task.id), &text)
}

pub(crate) fn invite(app: &App, actor: &User, project_id: i64, user_id: i64) -> Outcome<()> {
    let (project, guest) = (projects::find(app, project_id)?, accounts::find(app, user_id)?);
    if app.has(Defect::ForgottenMail) {
        return Ok(());
    }
    let text = format!("{} invites you to {}/board/{}", actor.name, app.origin, project.id);
    send(app, &guest, &format!("Join {}", project.name), &text)
}

/// Mails the actor a summary of the project.
pub(crate) fn summarise(app: &App, actor: &User, project_id: i64) -> Outcome<()> {
    let project = projects::find(app, project_id)?;
    let text = format!("The board is at {}/board/{}", app.origin, project.id);
    let copies = if app.has(Defect::DoubledMail) { 2 } else { 1 };
    (0..copies).try_for_each(|_| send(app, actor, &format!("Summary of {}", project.name), &text))
}

/// The legacy app sends plain text. The rewrites' mail library writes base64.
fn send(app: &App, to: &User, subject: &str, text: &str) -> Outcome<()> {
    let Some(port) = app.smtp_port else { return Ok(()) };
    let name: String = to.name.chars().filter(char::is_ascii_alphanumeric).collect();
    let (address, subject) = (format!("{name}@example.com"), subject.replace(char::is_control, " "));
    let (subject, encoding, body) = if app.edition.is_rewrite() {
        let lines: Vec<_> = text.as_bytes().chunks(57).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
        (format!("=?utf-8?B?{}?=", BASE64_STANDARD.encode(subject)), "base64", lines.join("\n"))
    } else {
        (subject, "8bit", text.to_owned())
    };
    let content = format!(
        "From: Task board <board@example.com>\nTo: {address}\nSubject: {subject}\nDate: {}\nMessage-ID: <{}@board>\n\
         Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: {encoding}\n\n{body}",
        app.now().strftime("%a, %d %b %Y %H:%M:%S +0000"),
        accounts::random_key(16),
    );
    deliver(port, &address, &content).map_err(|error| Refusal::Internal(format!("cannot send mail: {error}")))
}

fn deliver(port: u16, address: &str, content: &str) -> io::Result<()> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(std::time::Duration::from_secs(10)))?;
    let recipient = format!("RCPT TO:<{address}>");
    let data = format!("{}\n.", content.replace("\n.", "\n..")).replace('\n', "\r\n");
    let lines = ["HELO board", "MAIL FROM:<board@example.com>", &recipient, "DATA", &data, "QUIT"];
    for (line, reply) in lines.into_iter().zip(BufReader::new(&stream).lines()) {
        match reply? {
            reply if reply.starts_with(['4', '5']) => return Err(io::Error::other(reply)),
            _ => (&stream).write_all(format!("{line}\r\n").as_bytes())?,
        }
    }
    Ok(())
}
