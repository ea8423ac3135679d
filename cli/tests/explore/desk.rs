//! A help desk, whose tickets have states and due dates, are ticked in a list, and cause mail.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use rusqlite::Connection;

use crate::pages::{form, texts};
use crate::support::{App, Reply, Request, Run, Suite};

const CONFIG: &str = r#"format = 1
[sinks]
quiet = "10ms"
[stores.main]
url = "sqlite:app.db"
disposable = true
[identities.ann]
default = true
basic = { user = "ann", password = "word-of-ann" }
"#;

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists users (id integer primary key autoincrement, username, password, email, key);
    create table if not exists tickets (id integer primary key autoincrement, owner, title, due, rank, helper, status);
    create table if not exists notes (id integer primary key autoincrement, ticket integer, body, is_hidden);
    delete from users; delete from tickets; delete from notes; delete from sqlite_sequence;
    insert into users values (1, 'ann', 'word-of-ann', 'ann@example.invalid', null);";

struct Desk {
    db: Connection,
    smtp: String,
    bug: &'static str,
}

fn select(name: &str, options: &[&str]) -> String {
    format!(
        "<select name={name}>{}</select>",
        options.iter().map(|it| format!("<option value={it}>{it}</option>")).collect::<String>()
    )
}

impl Desk {
    fn all(&self, query: &str, values: &[&str]) -> Vec<String> {
        texts(&self.db, query, values)
    }

    fn mail(&self, to: &str, text: &str) {
        let Ok(stream) = TcpStream::connect(format!("127.0.0.1:{}", self.smtp)) else { return };
        let (mut answers, body) =
            (BufReader::new(&stream).lines(), format!("Subject: Desk\r\n\r\n{text}\r\n."));
        for line in [
            "HELO desk",
            "MAIL FROM:<desk@example.invalid>",
            &format!("RCPT TO:<{to}>"),
            "DATA",
            &body,
            "QUIT",
        ] {
            answers.next();
            write!(&stream, "{line}\r\n").unwrap();
        }
    }

    fn for_a_stranger(&self, request: &Request) -> Option<Reply> {
        let (text, path) = (|name| request.field(name).unwrap_or_default(), request.path.as_str());
        let body = match request.route() {
            ("GET", "/") => form("/lost", "<input type=email name=email>", "Help me"),
            ("POST", "/lost") => {
                let give = "update users set key = hex(randomblob(16)) where email = ? returning key";
                for key in self.all(give, &[&text("email")]) {
                    self.mail(&text("email"), &format!("Go to {}/reset/{key}", request.origin()));
                }
                return Some(Reply::redirect("/login"));
            }
            (method, _) if path.starts_with("/reset/") => {
                let id = self.all("select id from users where key = ?", &[&path[7..]]).pop()?;
                if method == "POST" && !text("password").is_empty() {
                    let key = if self.bug == "link stays" { "key" } else { "null" };
                    self.all(
                        &format!("update users set password = ?, key = {key} where id = ?"),
                        &[&text("password"), &id],
                    );
                    return Some(Reply::redirect("/login"));
                }
                form(path, "<input type=password name=password required>", "Keep")
            }
            _ => return Some(Reply::empty(401)),
        };
        Some(Reply::html(body))
    }

    fn remove(&self, id: &str) {
        self.all("delete from notes where ticket = ?", &[id]);
        self.all("delete from tickets where id = ?", &[id]);
    }

    fn ticket(&self, request: &Request, me: &str, id: &str, action: &str) -> Option<Reply> {
        let status =
            self.all("select status from tickets where id = ?1 and ?2 in (owner, '1')", &[id, me]).pop()?;
        let (text, path) = (|name| request.field(name).unwrap_or_default(), format!("/tickets/{id}"));
        let next: &[&str] = if status == "open" {
            &["waiting", "solved"]
        } else if status == "solved" {
            &["open", "shut"]
        } else {
            &[]
        };
        match action {
            "" => {
                let sees_all = if me == "1" || self.bug == "notes show" { "1" } else { "0" };
                let notes = self.all(
                    "select '<p>' || body from notes where ticket = ? and is_hidden <= ?",
                    &[id, sees_all],
                );
                let head =
                    self.all("select '<h1>' || title || '</h1><p>' || due from tickets where id = ?", &[id]);
                let note = "<textarea name=body></textarea><input type=checkbox name=hidden value=1>";
                let forms = [
                    (!next.is_empty())
                        .then(|| form(&format!("{path}/move"), &select("status", next), "Move")),
                    (status != "shut").then(|| form(&format!("{path}/notes"), note, "Note")),
                    Some(form(&format!("{path}/delete"), "", "Delete")),
                ];
                let forms: String = forms.into_iter().flatten().collect();
                return Some(Reply::html(format!(
                    "{}<p>{status}</p>{}{forms}",
                    head.concat(),
                    notes.concat().replace("<p>", "<br>")
                )));
            }
            "move" if next.contains(&text("status").as_str()) => {
                let new = if self.bug == "stays solved" && text("status") == "open" {
                    status
                } else {
                    text("status")
                };
                self.all("update tickets set status = ? where id = ?", &[&new, id]);
            }
            "notes" if !text("body").is_empty() && (status != "shut" || self.bug == "takes a late note") => {
                let hidden = if text("hidden") == "1" { "1" } else { "0" };
                self.all(
                    "insert into notes values (null, ?, ?, ?)",
                    &[id, &text("body").replace('<', "&lt;"), hidden],
                );
            }
            "delete" => {
                self.remove(id);
                return Some(Reply::redirect("/"));
            }
            _ => return Some(Reply::empty(409)),
        }
        Some(Reply::redirect(&path))
    }

    fn add_a_ticket(&self, request: &Request, me: &str) -> Option<Reply> {
        let text = |name| request.field(name).unwrap_or_default().replace('<', "&lt;");
        let usual =
            if text("rank") == "high" && self.bug != "one default" { "2040-01-02" } else { "2040-06-07" };
        let due = if text("due").is_empty() { usual.to_owned() } else { text("due") };
        if text("title").is_empty() {
            return Some(Reply::empty(422));
        }
        let add = "insert into tickets values (null, ?, ?, ?, ?, ?, 'open') returning id";
        let id = self.all(add, &[me, &text("title"), &due, &text("rank"), &text("helper")]).pop()?;
        for to in self.all("select email from users where id = ?1 and id <> ?2", &[&text("helper"), me]) {
            if self.bug != "no mail" {
                self.mail(&to, "You have a ticket");
            }
        }
        Some(Reply::redirect(&format!("/tickets/{id}")))
    }

    fn answer(&self, request: &Request) -> Option<Reply> {
        let login = request.header("authorization").and_then(|it| BASE64_STANDARD.decode(it.get(6..)?).ok());
        let login = String::from_utf8(login.unwrap_or_default()).ok()?;
        let Some(me) =
            self.all("select id from users where username || ':' || password = ?", &[&login]).pop()
        else {
            return self.for_a_stranger(request);
        };
        let (text, parts): (_, Vec<_>) =
            (|name| request.field(name).unwrap_or_default(), request.path.split('/').skip(1).collect());
        let body = match (request.method.as_str(), &parts[..]) {
            ("GET", [""]) => {
                let before = if self.bug == "today is late" { "<=" } else { "<" };
                let is_open = if self.bug == "shut is late" { "1" } else { "status <> 'shut'" };
                let rows = format!(
                    "select '<p><input type=checkbox name=ids[] value=' || id || '><a href=/tickets/' || id || '>' || title
                     || '</a> ' || status || iif(due {before} date() and {is_open}, ' late', '') from tickets where ?1 in (owner, '1')"
                );
                let rows = self.all(&rows, &[&me]).concat() + &select("deed", &["keep", "solve"]);
                format!("<a href=/new>New</a> <a href=/users>Users</a>{}", form("/many", &rows, "Apply"))
            }
            ("POST", ["many"]) if me == "1" => {
                let pairs = url::form_urlencoded::parse(&request.body).filter(|(name, _)| name == "ids[]");
                let ids: Vec<_> =
                    pairs.map(|(_, id)| id).take(if self.bug == "only one row" { 1 } else { 9 }).collect();
                if ids.is_empty() {
                    return Some(Reply::html("<p class='alert error'>Bitte etwas ankreuzen</p>"));
                }
                for id in ids.iter().filter(|_| text("deed") == "solve") {
                    self.all("update tickets set status = 'solved' where id = ?", &[id]);
                }
                return Some(Reply::redirect("/"));
            }
            ("GET", ["new"]) => {
                let helpers =
                    self.all("select '<option value=' || id || '>' || username from users", &[]).concat();
                let fields = format!(
                    "<input name=title><input type=date name=due><select name=helper>{helpers}</select>"
                );
                form("/tickets", &(fields + &select("rank", &["low", "high"])), "Open")
            }
            ("POST", ["tickets"]) => return self.add_a_ticket(request, &me),
            ("GET", ["tickets", id]) => return self.ticket(request, &me, id, ""),
            ("POST", ["tickets", id, action]) => return self.ticket(request, &me, id, action),
            ("GET", ["users"]) if me == "1" => {
                let remove = form(
                    "/users/delete",
                    "<input type=hidden name=user_id value=\"' || id || '\">",
                    "Delete",
                );
                let rows =
                    self.all(&format!("select '<p>' || username || '</p>{remove}' from users"), &[]).concat();
                rows + &form(
                    "/users",
                    "<input name=username><input type=email name=email><input type=password name=password>",
                    "Add",
                )
            }
            ("POST", ["users"])
                if me == "1"
                    && text("username").chars().all(|c| c.is_ascii_alphanumeric())
                    && !text("username").is_empty() =>
            {
                self.all(
                    "insert into users values (null, ?, ?, ?, null)",
                    &[&text("username"), &text("password"), &text("email")],
                );
                return Some(Reply::redirect("/users"));
            }
            ("POST", ["users", "delete"]) if me == "1" => {
                self.all("delete from users where id = ? and id <> 1", &[&text("user_id")]);
                return Some(Reply::redirect("/users"));
            }
            _ => return None,
        };
        Some(Reply::html(body))
    }
}

fn run(suite: &Suite, command: &[&str], bug: &'static str) -> Run {
    let desk = Desk { db: Connection::open(suite.path("app.db")).unwrap(), smtp: String::new(), bug };
    let app = App::with_state(desk, |desk, request| match request.path.as_str() {
        "/fresh" => {
            desk.smtp = request.param("smtp").unwrap_or_default();
            desk.db.execute_batch(SCHEMA).map(|()| Reply::empty(204)).unwrap()
        }
        _ => desk.answer(request).unwrap_or_else(|| Reply::html("<p>No</p>").status(404)),
    });
    let reset = format!("curl -s {}/fresh?smtp=$YARDSTICK_SMTP_PORT", app.url);
    suite.run(&[command, &["--base-url", &app.url, "--reset", &reset]].concat())
}

#[test]
fn ticked_rows_states_mail_and_due_dates_are_gated() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]);
    run(&suite, &["generate"], "").exits(0);
    let probes = suite.files("probes").into_values().collect::<String>();
    assert!(probes.contains("name: POST /users/delete"), "{probes}");
    // With no row ticked, the app complains in words that are not English.
    assert_eq!(probes.matches("submit: Apply").count(), probes.matches("\"ids[]\"").count(), "{probes}");
    run(&suite, &["amplify"], "").exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0);
    run(&suite, &["replay"], "").exits(0);
    let bugs = [
        "only one row",
        "stays solved",
        "takes a late note",
        "link stays",
        "no mail",
        "today is late",
        "shut is late",
        "one default",
        "notes show",
    ];
    let is_missed = |bug: &&'static str| run(&suite, &["replay", "--fail-fast"], bug).code != 1;
    assert_eq!(bugs.into_iter().filter(is_missed).collect::<Vec<_>>(), [""; 0]);
}
