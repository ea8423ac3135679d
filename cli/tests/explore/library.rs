//! A server-rendered app with no spec: shelves of books, behind a login.

use std::collections::BTreeMap;

use crate::support::{App, Reply, Request};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bug {
    None,
    /// An edit of a book says that it worked, and saves nothing.
    LosesEdits,
    /// The link that lends a book does nothing.
    NeverLends,
    /// A removed book stays on its shelf.
    KeepsBooks,
}

#[derive(Default)]
struct Book {
    shelf: u32,
    title: String,
    notes: String,
    is_lent: bool,
    likes: u32,
}

#[derive(Default)]
struct Library {
    last_id: u32,
    /// Each user's password and role.
    users: BTreeMap<String, (String, String)>,
    /// The user of each session.
    sessions: Vec<Option<String>>,
    shelves: BTreeMap<u32, String>,
    books: BTreeMap<u32, Book>,
    motto: String,
}

fn page(title: &str, body: &str) -> Reply {
    let menu = "<a href=/>Shelves</a> <a href=/options>Options</a> <a href=/users>Users</a> <a href=/bye>Good night</a>";
    Reply::html(format!("<title>{title}</title><nav>{menu}</nav><h1>{title}</h1>{body}"))
}

impl Library {
    fn fresh(first_id: u32) -> Library {
        let users = [("ann".to_owned(), ("secret-of-ann".to_owned(), "keeper".to_owned()))].into();
        Library { last_id: first_id, users, motto: "Read on".into(), ..Library::default() }
    }

    fn sign_in(&mut self, request: &Request) -> Reply {
        let (name, password) = (request.field("user").unwrap_or_default(), request.field("password"));
        if self.users.get(&name).is_none_or(|(own, _)| Some(own) != password.as_ref()) {
            return Reply::html(
                "<form method=post><input name=user><input name=password type=password><button>Enter</button></form>",
            );
        }
        self.sessions.push(Some(name));
        Reply::redirect("/").header("Set-Cookie", format!("sid={}; Path=/", self.sessions.len() - 1))
    }

    fn shelves(&mut self, request: &Request, form: &str) -> Reply {
        let (name, mark) =
            (request.field("name").unwrap_or_default(), request.field("mark").unwrap_or_default());
        let mut error = "";
        if request.method == "POST" {
            if name.is_empty() || self.shelves.values().any(|other| *other == name) {
                error = "<p>The name is missing, or already there</p>";
            } else if mark.parse::<u32>().is_err() {
                error = "<p>The mark must be a number</p>";
            } else {
                self.last_id += 1;
                self.shelves.insert(self.last_id, name);
                return Reply::redirect(&format!("/shelves/{}", self.last_id));
            }
        }
        let rows: String =
            self.shelves.iter().map(|(id, name)| format!("<li><a href=/shelves/{id}>{name}</a>")).collect();
        let fields = "<input name=name><input name=mark><button>Add a shelf</button></form>";
        page("Shelves", &format!("{error}<ul>{rows}</ul>{form}{fields}"))
    }

    fn shelf(&mut self, request: &Request, id: u32, form: &str, token: &str) -> Reply {
        if request.field("_method").as_deref() == Some("delete") {
            self.shelves.remove(&id);
            self.books.retain(|_, book| book.shelf != id);
            return Reply::redirect("/");
        } else if let Some(title) = request.field("title") {
            self.last_id += 1;
            self.books.insert(self.last_id, Book { shelf: id, title, ..Book::default() });
            return Reply::redirect(&format!("/shelves/{id}"));
        }
        let own = self.books.iter().filter(|(_, book)| book.shelf == id);
        let rows: String =
            own.map(|(id, book)| format!("<li><a href=/books/{id}>{}</a>", book.title)).collect();
        let head = format!("<meta name=csrf-param content=csrf_token><meta name=csrf-token content={token}>");
        let removal = format!("<a href=/shelves/{id} data-method=delete>Remove</a>");
        page(
            &self.shelves[&id],
            &format!(
                "{head}<ul>{rows}</ul>{removal}{form}<input name=title required><button>Add a book</button></form>"
            ),
        )
    }

    fn book(
        &mut self,
        request: &Request,
        (id, action): (u32, &str),
        form: &str,
        token: &str,
        bug: Bug,
    ) -> Reply {
        let (book, own_token) = (self.books.get_mut(&id).unwrap(), format!("{token}{id}"));
        let back = Reply::redirect(&format!("/books/{id}"));
        match (request.method.as_str(), action) {
            ("GET", "lend") if request.param("csrf_token") == Some(own_token.clone()) => {
                book.is_lent = bug != Bug::NeverLends
            }
            ("POST", "like") => book.likes += 1,
            ("POST", "") if bug == Bug::LosesEdits => {}
            ("POST", "") => book.notes = request.field("notes").unwrap_or_default(),
            ("GET", "delete") => return page("Sure?", &format!("{form}<button>Yes</button></form>")),
            ("POST", "delete") => {
                let shelf = book.shelf;
                self.books.retain(|other, _| *other != id || bug == Bug::KeepsBooks);
                return Reply::redirect(&format!("/shelves/{shelf}"));
            }
            ("GET", "") => {
                let Book { title, notes, is_lent, likes, .. } = book;
                let links = format!(
                    "<a href=/books/{id}/lend?csrf_token={own_token}>Lend</a> <a href=/books/{id}/delete>Delete</a> \
                     <button hx-post=/books/{id}/like>Like</button>"
                );
                let fields = format!(
                    "<input name=title value={title}><textarea name=notes>{notes}</textarea><button>Save</button></form>"
                );
                return page(title, &format!("<p>Lent: {is_lent}. Likes: {likes}.</p>{links}{form}{fields}"));
            }
            _ => return Reply::empty(403),
        }
        back
    }

    fn users(&mut self, request: &Request, form: &str) -> Reply {
        if let [Some(name), Some(password), Some(role)] =
            ["username", "password", "role"].map(|name| request.field(name))
        {
            self.users.insert(name, (password, role));
            return Reply::redirect("/users");
        }
        let rows: String = self
            .users
            .iter()
            .map(|(name, (_, role))| format!("<li><a href=/users/{name}>{name}</a> {role}"))
            .collect();
        let roles = "<select name=role><option value=reader>Reader<option value=keeper>Keeper</select>";
        page(
            "Users",
            &format!(
                "<ul>{rows}</ul>{form}<input name=username><input name=password type=password>{roles}<button>Add a user</button></form>"
            ),
        )
    }

    fn options(&mut self, request: &Request, form: &str) -> Reply {
        if request.field("scramble").is_some() {
            self.users.values_mut().for_each(|(password, _)| password.push('!'));
        } else if let Some(motto) = request.field("motto_text") {
            self.motto = motto;
        } else {
            let motto =
                format!("{form}<input name=motto_text value='{}'><button>Save</button></form>", self.motto);
            let links = "<a href=/options?tab=about>About</a> <a href=/options?skin=dark>Dark</a>";
            let title = if request.param("tab").is_some() { "About" } else { "Options" };
            return page(
                title,
                &format!(
                    "{links}{motto}{form}<input type=hidden name=action value=tidy><input type=hidden name=scramble value=1><button>Tidy up</button></form>"
                ),
            );
        }
        Reply::redirect("/options")
    }

    fn serve(&mut self, request: &Request, bug: Bug) -> Reply {
        let session = request.cookie("sid").and_then(|sid| sid.parse::<usize>().ok());
        let Some(session) = session.filter(|sid| self.sessions.get(*sid).is_some_and(Option::is_some)) else {
            return if request.path == "/login" { self.sign_in(request) } else { Reply::redirect("/login") };
        };
        let token = yardstick_golden::digest(format!("{session}"))[..24].to_owned();
        let form = format!("<form method=post><input type=hidden name=csrf_token value={token}>");
        if request.method == "POST"
            && request.header("hx-request").is_none()
            && request.field("csrf_token").as_ref() != Some(&token)
        {
            return Reply::empty(403);
        }
        let segments: Vec<_> = request.path.split('/').skip(1).chain([""; 2]).collect();
        match (segments[0], segments[1].parse()) {
            ("", _) => self.shelves(request, &form),
            ("shelves", Ok(id)) if self.shelves.contains_key(&id) => self.shelf(request, id, &form, &token),
            ("books", Ok(id)) if self.books.contains_key(&id) => {
                self.book(request, (id, segments[2]), &form, &token, bug)
            }
            ("users", _) if segments[1].is_empty() => self.users(request, &form),
            ("users", _) if self.users.contains_key(segments[1]) => page(segments[1], ""),
            ("options", _) => self.options(request, &form),
            ("bye", _) => {
                self.sessions[session] = None;
                page("Good night", "")
            }
            _ => Reply::empty(404),
        }
    }
}

/// The app, whose ids come after `first_id`.
pub fn library(first_id: u32, bug: Bug) -> App {
    App::with_state(Library::fresh(first_id), move |library, request| {
        if request.path == "/fresh" {
            *library = Library::fresh(first_id);
            return Reply::empty(204);
        }
        library.serve(request, bug)
    })
}
