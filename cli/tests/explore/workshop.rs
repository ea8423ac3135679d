//! From a login to an amplified gate, on pages whose rules depend on what a job holds and on who has a part in it.

use rusqlite::Connection;

use crate::pages::{WITH_A_LOGIN, form, texts};
use crate::support::{App, Reply, Request, Run, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists users (id integer primary key autoincrement, name unique, password, role);
    create table if not exists jobs (id integer primary key autoincrement, title, mark, owner integer, state, key);
    create table if not exists parts (id integer primary key autoincrement, job integer, name, price integer);
    create table if not exists stickers (id integer primary key autoincrement, job integer, name);
    create table if not exists helpers (job integer, user integer);
    delete from users; delete from jobs; delete from parts; delete from stickers; delete from helpers;
    delete from sqlite_sequence; insert into users values (1, 'ann', 'secret-of-ann', 'chief');";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    OwnerMayApprove,
    HelperMayAddParts,
    WithdrawnLinkWorks,
    DuplicateLosesParts,
    ImportLosesTheMark,
    EditLosesTheMark,
    CancelledJobsCount,
    ScriptGetsNoTotal,
    RemovesAllParts,
}

struct Workshop {
    db: Connection,
    bug: Bug,
    /// What the next page says first.
    message: &'static str,
}

impl Workshop {
    fn all(&self, query: &str, values: &[&str]) -> Vec<String> {
        texts(&self.db, query, values)
    }

    fn one(&self, query: &str, values: &[&str]) -> Option<String> {
        self.all(query, values).pop()
    }

    fn then(&self, statements: &str, path: &str) -> Option<Reply> {
        self.db.execute_batch(statements).ok().map(|()| Reply::redirect(path))
    }

    fn page(&mut self, body: &str) -> Option<Reply> {
        let menu =
            "<a href=/>Home</a> <a href=/jobs>Jobs</a> <a href=/users>Users</a> <a href=/csv>Upload</a>";
        Some(Reply::html(format!("<nav>{menu}</nav><p>{}</p>{body}", std::mem::take(&mut self.message))))
    }

    fn refuse(&mut self, message: &'static str, path: &str) -> Option<Reply> {
        self.message = message;
        Some(Reply::redirect(path))
    }

    fn add_a_job(&self, title: &str, mark: &str, owner: &str) -> Option<String> {
        self.one("insert into jobs values (null, ?, ?, ?, 'draft', '') returning id", &[title, mark, owner])
    }

    fn job_page(&mut self, id: &str) -> Option<Reply> {
        let (path, of_it) =
            (format!("/jobs/{id}"), |it| self.one(&format!("select {it} from jobs where id = {id}"), &[]));
        let button = |name: &str| form(&format!("{path}/{}", name.to_lowercase()), "", name);
        let rows = |table: &str| {
            let row = format!(
                "'<li>' || name || '{}'",
                form(&format!("{path}/{table}/' || id || '/delete"), "", "Remove")
            );
            self.all(&format!("select {row} from {table} where job = {id}"), &[]).concat()
        };
        let users = self.all("select '<option value=' || id || '>' || name from users", &[]).concat();
        let (title, mark, state, key) = (of_it("title")?, of_it("mark")?, of_it("state")?, of_it("key")?);
        let parts = [
            format!("<h1>{title}</h1><p>{mark}, {state}</p><span data-url=\"{path}/total\"></span>"),
            format!("<ul>{}</ul><ul>{}</ul>", rows("parts"), rows("stickers")),
            self.all("select '<p>Helper ' || name from users, helpers where user = id and job = ?", &[id])
                .concat(),
            form(
                &path,
                &format!("<input name=title value='{title}'><input name=mark value='{mark}'>"),
                "Save",
            ),
            form(&format!("{path}/parts"), "<input name=name><input type=number name=price>", "Add part"),
            form(&format!("{path}/stickers"), "<input name=name>", "Add sticker"),
            form(&format!("{path}/helpers"), &format!("<select name=user_id>{users}</select>"), "Add helper"),
            form(&format!("{path}/merge"), "<input type=hidden name=other_job_id value=''>", "Merge"),
            if key.is_empty() {
                button("Share")
            } else {
                format!("<a href=/open/{key}>Link</a>{}", button("Withdraw"))
            },
            [if state == "draft" { "Approve" } else { "Cancel" }, "Duplicate", "Delete"].map(button).concat(),
        ];
        self.page(&parts.concat())
    }

    fn job(&mut self, request: &Request, id: &str, rest: &[&str], user: &str) -> Option<Reply> {
        let (bug, path) = (self.bug, format!("/jobs/{}", id.parse::<u64>().ok()?));
        let state = self.one("select state from jobs where id = ?", &[id])?;
        let is_chief = self.one("select role from users where id = ?", &[user])? == "chief";
        let owns = is_chief || self.one("select owner from jobs where id = ?", &[id])? == user;
        let helps = self.one("select 1 from helpers where job = ? and user = ?", &[id, user]).is_some();
        let has = |table: &str| self.one(&format!("select 1 from {table} where job = {id}"), &[]).is_some();
        let may = match (request.method.as_str(), rest) {
            ("GET", _) => owns || helps,
            (_, ["approve"]) if bug != Bug::OwnerMayApprove => is_chief,
            (_, ["parts"]) if bug == Bug::HelperMayAddParts => owns || helps,
            _ => owns,
        };
        let set = |values: &str| self.then(&format!("update jobs set {values} where id = {id}"), &path);
        let (text, number) = (|name| words(request, name), |name| request.field(name)?.parse::<u64>().ok());
        match (request.method.as_str(), rest) {
            _ if !may => Some(Reply::html("<p>Not yours</p>").status(403)),
            ("GET", []) => self.job_page(id),
            ("GET", ["total"]) if bug == Bug::ScriptGetsNoTotal => Some(Reply::text("0")),
            ("GET", ["total"]) => {
                self.one("select ifnull(sum(price), 0) from parts where job = ?", &[id]).map(Reply::text)
            }
            ("GET", _) => None,
            (_, []) if bug == Bug::EditLosesTheMark => set(&format!("title = '{}'", text("title")?)),
            (_, []) => {
                set(&format!("title = '{}', mark = '{}'", text("title")?, text("mark").unwrap_or_default()))
            }
            (_, ["parts"]) => self.then(
                &format!("insert into parts values (null, {id}, '{}', {})", text("name")?, number("price")?),
                &path,
            ),
            (_, ["stickers"]) => {
                self.then(&format!("insert into stickers values (null, {id}, '{}')", text("name")?), &path)
            }
            (_, ["helpers"]) => {
                self.then(&format!("insert into helpers values ({id}, {})", number("user_id")?), &path)
            }
            (_, [table @ ("parts" | "stickers"), row, "delete"]) => {
                let row = if bug == Bug::RemovesAllParts {
                    "id".into()
                } else {
                    row.parse::<u64>().ok()?.to_string()
                };
                self.then(&format!("delete from {table} where job = {id} and id = {row}"), &path)
            }
            (_, ["merge"]) => {
                let other =
                    self.one("select title from jobs where id = ?", &[&request.field("other_job_id")?])?;
                set(&format!("mark = '{other}'"))
            }
            (_, ["approve"]) if !has("parts") => self.refuse("A job must have a part", &path),
            (_, ["approve"]) => set("state = 'approved'"),
            (_, ["cancel"]) if state == "approved" => set("state = 'cancelled'"),
            (_, ["share"]) => set("key = '123' || hex(randomblob(12))"),
            (_, ["withdraw"]) => set("key = ''"),
            (_, ["duplicate"]) => {
                let new =
                    self.add_a_job(&self.one("select title from jobs where id = ?", &[id])?, "", user)?;
                let source = if bug == Bug::DuplicateLosesParts { "0" } else { id };
                let copy = format!(
                    "insert into parts select null, {new}, name, price from parts where job = {source}"
                );
                self.then(&copy, &format!("/jobs/{new}"))
            }
            // Its stickers stay.
            (_, ["delete"]) => {
                let all = ["jobs where id", "parts where job", "helpers where job"];
                self.then(&all.map(|it| format!("delete from {it} = {id};")).concat(), "/jobs")
            }
            _ => None,
        }
    }

    fn answer(&mut self, request: &Request) -> Option<Reply> {
        let parts: Vec<_> = request.path.split('/').skip(1).collect();
        let (method, text) = (request.method.as_str(), |name| words(request, name));
        let account = "<input name=username><input name=password type=password>";
        let user = request.header("cookie").and_then(|it| it.strip_prefix("user=")?.parse::<u64>().ok());
        let user = match (method, &parts[..], user) {
            (_, ["fresh"], _) => return self.then(SCHEMA, "/"),
            ("GET", ["login"], _) => return Some(Reply::html(form("/login", account, "Enter"))),
            (_, ["login"], _) => {
                self.message = "";
                let sent = [&*text("username")?, &text("password")?];
                let id = self.one("select id from users where name = ? and password = ?", &sent)?;
                return Some(Reply::redirect("/").header("Set-Cookie", format!("user={id}; Path=/")));
            }
            (_, ["open", key], _) => {
                let title = self.one("select title from jobs where key = ?", &[key]);
                return title.or((self.bug == Bug::WithdrawnLinkWorks).then(String::new)).map(Reply::html);
            }
            (.., None) => return Some(Reply::redirect("/login")),
            (.., Some(user)) => user.to_string(),
        };
        let is_chief = self.one("select role from users where id = ?", &[&user])? == "chief";
        match (method, &parts[..]) {
            ("GET", [""]) => {
                let states = if self.bug == Bug::CancelledJobsCount { "!= 'draft'" } else { "= 'approved'" };
                self.page(&format!(
                    "<p>At work: {}</p>",
                    self.one(&format!("select count(*) from jobs where state {states}"), &[])?
                ))
            }
            ("GET", ["users"]) if is_chief => {
                let names = self.all("select '<p>' || name from users", &[]).concat();
                let fields = format!("{account}<select name=role><option>fitter<option>chief</select>");
                self.page(&(names + &form("/users", &fields, "Add user")))
            }
            ("POST", ["users"]) if is_chief => {
                let values = [text("username")?, text("password")?, text("role")?].join("', '");
                self.then(&format!("insert into users values (null, '{values}')"), "/users")
            }
            ("GET", ["jobs"]) => {
                let link = "'<p><a href=/jobs/' || id || '>' || title || '</a> ' || mark";
                let links =
                    self.all(&format!("select {link} from jobs where {is_chief} or owner = {user}"), &[]);
                self.page(
                    &(links.concat() + &form("/jobs", "<input name=title><input name=mark>", "Add job")),
                )
            }
            ("POST", ["jobs"]) => {
                let id = self.add_a_job(&text("title")?, &text("mark").unwrap_or_default(), &user)?;
                Some(Reply::redirect(&format!("/jobs/{id}")))
            }
            ("GET", ["csv"]) => {
                let form = "<form method=post enctype=multipart/form-data><input type=file name=file><button>Go</button></form>";
                self.page(&format!("{form}<a href=/csv/template>Template</a>"))
            }
            ("GET", ["csv", "template"]) => {
                Some(Reply::text("Title,Mark\n").header("content-disposition", "attachment; filename=a.csv"))
            }
            ("POST", ["csv"]) => {
                let sent = request.text().replace(['\'', '<'], "");
                let (title, mark) = sent.split_once("Title,Mark\n")?.1.lines().next()?.split_once(',')?;
                self.add_a_job(title, if self.bug == Bug::ImportLosesTheMark { "" } else { mark }, &user)?;
                Some(Reply::redirect("/jobs"))
            }
            (_, ["jobs", id, rest @ ..]) => self.job(request, id, rest, &user),
            _ => None,
        }
    }
}

/// The field `name`, if it has only what is safe in a statement and on a page.
fn words(request: &Request, name: &str) -> Option<String> {
    request
        .field(name)
        .filter(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c)))
}

fn run(suite: &Suite, command: &[&str], bug: Bug) -> Run {
    let db = Connection::open(suite.path("app.db")).unwrap();
    db.execute_batch(SCHEMA).unwrap();
    let app = App::with_state(Workshop { db, bug, message: "" }, |workshop, request| {
        workshop.answer(request).unwrap_or_else(|| Reply::html("<p>No</p>").status(404))
    });
    crate::run(suite, command, &app)
}

#[test]
fn writes_meet_things_with_contents_and_people_with_a_part_in_them() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_LOGIN)]);
    run(&suite, &["generate"], Bug::None).exits(0);
    let probes: String = suite.files("probes").into_values().collect();
    for name in ["merge", "cancel", "delete"].map(|it| format!("name: POST /jobs/{{}}/{it}")) {
        assert!(
            probes.contains(&name),
            "{name} is not in {probes}{}",
            suite.read("inventory/generated.yaml")
        );
    }
    run(&suite, &["amplify"], Bug::None).exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], Bug::None).exits(0).never_says("file order");
    run(&suite, &["replay"], Bug::None).exits(0);
    let bugs = [
        Bug::OwnerMayApprove,
        Bug::HelperMayAddParts,
        Bug::WithdrawnLinkWorks,
        Bug::DuplicateLosesParts,
        Bug::ImportLosesTheMark,
        Bug::EditLosesTheMark,
        Bug::CancelledJobsCount,
        Bug::ScriptGetsNoTotal,
        Bug::RemovesAllParts,
    ];
    let missed: Vec<_> =
        bugs.into_iter().filter(|bug| run(&suite, &["replay", "--fail-fast"], *bug).code != 1).collect();
    assert_eq!(missed, []);
}
