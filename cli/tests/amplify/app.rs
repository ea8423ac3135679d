//! A small app of folders and notes, with an API and pages, and bugs that can be switched on.

use std::collections::BTreeMap;

use crate::support::{App, Reply, Request, Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bug {
    None,
    AnyoneReads,
    AnyNoteUnderOwnFolder,
    UncheckedLink,
    UncheckedLength,
    RawTitle,
    ListsAllFolders,
    EditsWhenArchived,
    CrashesOnBlank,
    TakesOwner,
    RawResults,
}

#[derive(Clone)]
struct Folder {
    owner: String,
    name: String,
    is_archived: bool,
}

#[derive(Clone)]
struct Note {
    folder: u32,
    title: String,
    is_pinned: bool,
}

#[derive(Default)]
struct State {
    last: u32,
    folders: BTreeMap<u32, Folder>,
    notes: BTreeMap<u32, Note>,
}

fn refusal(status: u16, error: &str) -> Reply {
    Reply::json(json!({"error": error})).status(status)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn token(user: &str) -> String {
    format!("c5f2a9d17b3e48c60a1d{user}")
}

fn checked(request: &Request, field: &str, bug: Bug) -> Result<String, Reply> {
    match request.json()[field].as_str().map(str::trim) {
        Some("") if bug == Bug::CrashesOnBlank => Err(refusal(500, "oops")),
        Some(text) if !text.is_empty() && (text.len() <= 100 || bug == Bug::UncheckedLength) => {
            Ok(text.to_owned())
        }
        _ => Err(refusal(422, "give from 1 to 100 letters")),
    }
}

impl State {
    fn note(&self, id: u32) -> Value {
        json!({"id": id, "title": self.notes[&id].title, "pinned": self.notes[&id].is_pinned})
    }

    fn page(&self, folder: u32, user: &str, bug: Bug) -> Reply {
        let row = |(id, note): (&u32, &Note)| {
            let title = if bug == Bug::RawTitle { note.title.clone() } else { escaped(&note.title) };
            let state = if note.is_pinned { "pinned" } else { "loose" };
            format!(
                r#"<li>{title}, {state} <a href="/folders/{folder}/notes/{id}/pin?csrf_token={}">Pin</a></li>"#,
                token(user)
            )
        };
        let rows: String = self.notes.iter().filter(|(_, note)| note.folder == folder).map(row).collect();
        Reply::html(format!("<h1>{}</h1><ul>{rows}</ul>", escaped(&self.folders[&folder].name)))
    }

    fn in_folder(
        &mut self,
        request: &Request,
        user: &str,
        id: u32,
        rest: &[&str],
        bug: Bug,
    ) -> Result<Reply, Reply> {
        let folder = self.folders.get(&id).cloned().ok_or_else(|| refusal(404, "no such folder"))?;
        let (method, is_api) = (request.method.as_str(), request.path.starts_with("/api"));
        if folder.owner != user && !(bug == Bug::AnyoneReads && method == "GET" && rest == ["notes"]) {
            return Err(refusal(403, "not yours"));
        }
        let note = || {
            let own = |note: &u32| {
                self.notes.get(note).is_some_and(|it| it.folder == id || bug == Bug::AnyNoteUnderOwnFolder)
            };
            rest[1].parse().ok().filter(own).ok_or_else(|| refusal(404, "no such note"))
        };
        Ok(match (method, rest) {
            ("GET", []) if !is_api => self.page(id, user, bug),
            ("DELETE", []) => {
                self.folders.remove(&id);
                self.notes.retain(|_, note| note.folder != id);
                Reply::empty(204)
            }
            ("POST", ["archive"]) => {
                self.folders.insert(id, Folder { is_archived: true, ..folder });
                Reply::empty(204)
            }
            ("GET", ["notes"]) => {
                let own = self.notes.iter().filter(|(_, note)| note.folder == id);
                Reply::json(own.map(|(id, _)| self.note(*id)).collect::<Value>())
            }
            ("POST", ["notes"]) => {
                let title = checked(request, "title", bug)?;
                self.last += 1;
                self.notes.insert(self.last, Note { folder: id, title, is_pinned: false });
                Reply::json(self.note(self.last)).status(201)
            }
            ("PUT", ["notes", _]) if folder.is_archived && bug != Bug::EditsWhenArchived => {
                refusal(409, "archived")
            }
            ("PUT", ["notes", _]) => {
                let (note, title) = (note()?, checked(request, "title", Bug::None)?);
                self.notes.get_mut(&note).unwrap().title = title;
                Reply::json(self.note(note))
            }
            ("GET", ["notes", _, "pin"]) => {
                let note = note()?;
                if request.param("csrf_token") != Some(token(user)) && bug != Bug::UncheckedLink {
                    return Err(refusal(403, "forged"));
                }
                self.notes.get_mut(&note).unwrap().is_pinned = true;
                Reply::redirect(&format!("/folders/{id}"))
            }
            _ => refusal(404, "no such route"),
        })
    }

    fn answer(&mut self, request: &Request, bug: Bug) -> Result<Reply, Reply> {
        let path = request.path.strip_prefix("/api").unwrap_or(&request.path);
        let segments: Vec<_> = path.split('/').skip(1).collect();
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", [""]) => return Ok(Reply::html("<h1>Notes</h1>")),
            ("GET", ["login"]) => return Ok(Reply::html("<h1>Sign in</h1>")),
            ("POST", ["login"]) => {
                let cookie = format!("session={}; Path=/", request.field("name").unwrap_or_default());
                return Ok(Reply::empty(204).header("set-cookie", cookie));
            }
            _ => {}
        }
        let bearer = request.header("authorization").and_then(|it| it.strip_prefix("Bearer key-of-"));
        let user = bearer.or(request.cookie("session")).ok_or_else(|| refusal(401, "sign in"))?;
        match (request.method.as_str(), segments.as_slice()) {
            ("GET", ["folders"]) => {
                let own =
                    self.folders.iter().filter(|(_, it)| it.owner == user || bug == Bug::ListsAllFolders);
                Ok(Reply::json(own.map(|(id, it)| json!({"id": id, "name": it.name})).collect::<Value>()))
            }
            ("POST", ["folders"]) => {
                let name = checked(request, "name", Bug::None)?;
                let asked =
                    request.json()["owner"].as_str().filter(|_| bug == Bug::TakesOwner).map(str::to_owned);
                let owner = asked.unwrap_or(user.to_owned());
                self.last += 1;
                self.folders.insert(
                    self.last,
                    Folder { owner: owner.clone(), name: name.clone(), is_archived: false },
                );
                Ok(Reply::json(json!({"id": self.last, "name": name, "owner": owner})).status(201))
            }
            ("GET", ["search"]) => {
                let query = request.param("q").unwrap_or_default();
                let found = self
                    .notes
                    .values()
                    .filter(|it| self.folders[&it.folder].owner == user && it.title.contains(&query));
                let shown = |note: &Note| {
                    if bug == Bug::RawResults { note.title.clone() } else { escaped(&note.title) }
                };
                Ok(Reply::html(format!(
                    "<h1>Found</h1>{}",
                    found.map(|it| format!("<p>{}</p>", shown(it))).collect::<String>()
                )))
            }
            (_, ["folders", id, rest @ ..]) => {
                self.in_folder(request, user, id.parse().unwrap_or(0), rest, bug)
            }
            _ => Err(refusal(404, "no such route")),
        }
    }
}

/// The app, whose ids come after `last_id`.
pub fn notes(last_id: u32, bug: Bug) -> App {
    let state = State { last: last_id, ..State::default() };
    App::with_state(state, move |state, request| state.answer(request, bug).unwrap_or_else(|refusal| refusal))
}
