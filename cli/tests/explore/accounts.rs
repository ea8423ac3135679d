//! An admin's pages for users, none of which shows whether a user can sign in.

use rusqlite::Connection;

use crate::pages::{WITH_A_LOGIN, form, texts};
use crate::support::{App, Reply, Request, Run, Suite};

const SCHEMA: &str = "pragma synchronous = off;
    create table if not exists users (id integer primary key autoincrement, name unique, password, phone, state);
    delete from users; delete from sqlite_sequence; insert into users values (1, 'ann', 'secret-of-ann', '', 'on');";

const ACCOUNT: &str = "<input name=username required><input name=password type=password required>";

#[derive(Clone, Copy, PartialEq)]
enum Bug {
    None,
    DisabledUserGetsIn,
    EditLosesThePassword,
}

fn sign_in(db: &Connection, bug: Bug, request: &Request) -> Option<Reply> {
    let find = "select id from users where name = ? and password = ?";
    let id = texts(db, find, &[&request.field("username")?, &request.field("password")?]).pop()?;
    // This refusal fails an identity's login, and the form that comes back for a wrong password does not.
    if bug != Bug::DisabledUserGetsIn && texts(db, "select state from users where id = ?", &[&id]) == ["off"]
    {
        return Some(Reply::html("<p>Disabled</p>").status(403));
    }
    Some(Reply::redirect("/").header("Set-Cookie", format!("user={id}; Path=/")))
}

fn answer(db: &Connection, bug: Bug, request: &Request) -> Option<Reply> {
    let parts: Vec<_> = request.path.split('/').skip(1).collect();
    let user = request.header("cookie").and_then(|it| it.strip_prefix("user="));
    let text = |name| request.field(name).filter(|it| !it.is_empty() && !it.contains(['<', '"', '&']));
    let write = |statement: &str, values: &[&str]| {
        db.execute(statement, rusqlite::params_from_iter(values)).ok().filter(|rows| *rows > 0)?;
        Some(Reply::redirect("/users"))
    };
    let login = || Reply::html(form("/login", ACCOUNT, "Enter"));
    match (request.method.as_str(), &parts[..], user) {
        (_, ["fresh"], _) => db.execute_batch(SCHEMA).ok().map(|()| Reply::empty(204)),
        ("GET", ["login"], _) => Some(login()),
        ("POST", ["login"], _) => sign_in(db, bug, request).or_else(|| Some(login())),
        (.., None) => Some(Reply::redirect("/login")),
        ("GET", [""], _) => Some(Reply::html("<h1>Welcome</h1><a href=/users>Users</a>")),
        (.., Some(id)) if id != "1" => Some(Reply::html("<p>For admins</p>").status(403)),
        ("GET", ["users"], _) => {
            let rows = texts(
                db,
                "select '<p><a href=/users/' || id || '>' || name || '</a>' from users where id > 1",
                &[],
            );
            Some(Reply::html(rows.concat() + &form("/users", ACCOUNT, "Add user")))
        }
        ("POST", ["users"], _) => write(
            "insert into users values (null, ?, ?, '', 'on')",
            &[&text("username")?, &text("password")?],
        ),
        (_, ["users", "1", ..], _) => None,
        ("GET", ["users", id], _) => {
            let facts =
                texts(db, "select name || ' ' || phone || ' ' || state from users where id = ?", &[id])
                    .pop()?;
            let forms = [
                ("edit", "<input name=phone>", "Save"),
                ("disable", "", "Disable"),
                ("delete", "", "Delete"),
            ];
            let forms =
                forms.map(|(path, fields, button)| form(&format!("/users/{id}/{path}"), fields, button));
            Some(Reply::html(format!("<h1>{facts}</h1>{}", forms.concat())))
        }
        ("POST", ["users", id, "edit"], _) => {
            let password = if bug == Bug::EditLosesThePassword { "''" } else { "password" };
            write(
                &format!("update users set phone = ?, password = {password} where id = ?"),
                &[&text("phone")?, id],
            )
        }
        ("POST", ["users", id, "disable"], _) => write("update users set state = 'off' where id = ?", &[id]),
        ("POST", ["users", id, "delete"], _) => write("delete from users where id = ?", &[id]),
        _ => None,
    }
}

fn run(suite: &Suite, command: &[&str], bug: Bug) -> Run {
    let db = Connection::open(suite.path("app.db")).unwrap();
    db.execute_batch(SCHEMA).unwrap();
    let app = App::with_state(db, move |db, request| {
        answer(db, bug, request).unwrap_or_else(|| Reply::html("<p>No</p>").status(404))
    });
    crate::run(suite, command, &app)
}

#[test]
fn a_write_to_a_user_is_followed_by_that_users_sign_in() {
    let suite = Suite::new(&[("yardstick.toml", WITH_A_LOGIN)]);
    run(&suite, &["generate"], Bug::None).exits(0);
    run(&suite, &["amplify"], Bug::None).exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], Bug::None).exits(0).never_says("file order");
    run(&suite, &["replay"], Bug::None).exits(0);
    run(&suite, &["replay"], Bug::DisabledUserGetsIn).exits(1).says("POST /users/{}/disable");
    run(&suite, &["replay"], Bug::EditLosesThePassword).exits(1).says("POST /users/{}/edit");
}
