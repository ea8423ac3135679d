//! A notice board in the manner of Rails, from two logins to a suite that is amplified and recorded.

use std::collections::BTreeMap;

use crate::run;
use crate::support::{App, Reply, Request, Suite};

const CONFIG: &str = r#"format = 1
[identities.ann]
default = true
login = [{ get = "/session/new" }, { submit = "Enter", form = { user = "ann", password = "secret-of-ann" } }]
[identities.bob]
login = [{ get = "/session/new" }, { submit = "Enter", form = { user = "bob", password = "secret-of-bob" } }]
"#;

struct Notice {
    author: String,
    title: String,
    is_public: bool,
}

#[derive(Default)]
struct Board {
    bug: &'static str,
    last_id: u32,
    /// The user of each session.
    sessions: Vec<Option<String>>,
    notices: BTreeMap<u32, Notice>,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

fn form(token: &str, method: &str, action: &str, fields: &str, button: &str) -> String {
    let method = if method == "post" {
        String::new()
    } else {
        format!("<input type=hidden name=_method value={method}>")
    };
    format!(
        "<form method=post action={action}><input type=hidden name=authenticity_token value={token}>{method}{fields}\
         <button>{button}</button></form>"
    )
}

impl Board {
    fn list(&self, request: &Request) -> String {
        let case =
            |text: &str| if self.bug == "minds the case" { text.to_owned() } else { text.to_lowercase() };
        let wanted = case(&request.param("q").unwrap_or_default());
        let is_found = |it: &Notice| it.is_public && case(&it.title).contains(&wanted);
        let title =
            |it: &Notice| if self.bug == "raw titles" { it.title.clone() } else { escaped(&it.title) };
        let found = self.notices.iter().filter(|(_, it)| is_found(it));
        let rows: String =
            found.map(|(id, it)| format!("<li><a href=/notices/{id}>{}</a>", title(it))).collect();
        format!("<form action=/notices><input name=q><button>Find</button></form><ul>{rows}</ul>")
    }

    /// Only bob may publish and delete, and only he and the author see what is not public.
    fn notice(
        &mut self,
        id: u32,
        route: (&str, &str),
        user: &str,
        token: &str,
    ) -> Option<Result<String, String>> {
        let (bug, notice) = (self.bug, self.notices.get_mut(&id)?);
        (notice.is_public || user == "bob" || user == notice.author).then_some(())?;
        let (path, may) = (format!("/notices/{id}"), user == "bob" || bug == "anyone deletes");
        match route {
            ("get", "") => {
                let publish = form(token, "patch", &format!("{path}/publish"), "", "Publish");
                let publish = if notice.is_public { "" } else { &publish };
                let forms = format!("{publish}{}", form(token, "delete", &path, "", "Delete"));
                Some(Ok(format!(
                    "<h2>{}</h2>{}",
                    escaped(&notice.title),
                    if user == "bob" { &forms } else { "" }
                )))
            }
            ("patch", "publish") if user == "bob" => {
                notice.is_public = true;
                Some(Err(path))
            }
            ("delete", "") if may => self.notices.remove(&id).map(|_| Err("/notices".to_owned())),
            _ => None,
        }
    }

    /// A page's body, or else where to go.
    fn answer(&mut self, request: &Request, session: usize, token: &str) -> Option<Result<String, String>> {
        let user = self.sessions[session].clone()?;
        let method = request.field("_method").filter(|_| request.method == "POST");
        let method = method.unwrap_or(request.method.to_lowercase());
        (method == "get" || request.field("authenticity_token")? == token).then_some(())?;
        let segments: Vec<_> = request.path.split('/').skip(1).chain([""; 2]).collect();
        match (method.as_str(), segments[0], segments[1]) {
            ("get", "", _) => Some(Ok(form(token, "post", "/notices", "<input name=notice[title]>", "Add"))),
            ("get", "notices", "") => Some(Ok(self.list(request))),
            ("post", "notices", "") => {
                let title = request.field("notice[title]").filter(|title| !title.trim().is_empty())?;
                self.last_id += 1;
                self.notices.insert(self.last_id, Notice { author: user, title, is_public: false });
                Some(Err(format!("/notices/{}", self.last_id)))
            }
            (method, "notices", id) => self.notice(id.parse().ok()?, (method, segments[2]), &user, token),
            ("delete", "session", "") => self.sessions[session].take().map(|_| Err("/".to_owned())),
            _ => None,
        }
    }

    fn serve(&mut self, request: &Request) -> Reply {
        let session = request.cookie("sid").and_then(|sid| sid.parse::<usize>().ok());
        let user = request
            .field("user")
            .filter(|user| request.field("password") == Some(format!("secret-of-{user}")));
        if user.is_some() {
            self.sessions.push(user);
            return Reply::redirect("/")
                .header("Set-Cookie", format!("sid={}; Path=/", self.sessions.len() - 1));
        } else if request.path == "/session/new" {
            let fields = "<input name=user><input name=password type=password>";
            return Reply::html(format!("<form method=post>{fields}<button>Enter</button></form>"));
        }
        let Some(session) = session.filter(|sid| self.sessions.get(*sid).is_some_and(Option::is_some)) else {
            return Reply::redirect("/session/new");
        };
        let token = yardstick_golden::digest(format!("{session}"))[..24].to_owned();
        let menu = format!(
            "<a href=/>New</a> <a href=/notices>All</a>{}",
            form(&token, "delete", "/session", "", "Bye")
        );
        match self.answer(request, session, &token) {
            Some(Ok(body)) => {
                Reply::html(format!("<title>Board</title><nav>{menu}</nav><main>{body}</main>"))
            }
            Some(Err(path)) => Reply::redirect(&path),
            None => Reply::html("<h1>No</h1>").status(403),
        }
    }
}

fn board(last_id: u32, bug: &'static str) -> App {
    let fresh = move || Board { bug, last_id, ..Board::default() };
    App::with_state(fresh(), move |board, request| {
        if request.path == "/fresh" {
            *board = fresh();
            return Reply::empty(204);
        }
        board.serve(request)
    })
}

#[test]
fn what_only_another_user_is_offered_gets_a_test_and_the_seeds_forms_are_amplified() {
    let (suite, app) = (Suite::new(&[("yardstick.toml", CONFIG)]), board(1000, ""));
    run(&suite, &["generate"], &app).exits(0);
    let probes: String = suite.files("probes").into_values().collect();
    for name in ["DELETE /notices/{} (Delete)", "PATCH /notices/{}/publish (Publish)"] {
        assert!(probes.contains(name), "{name} is not in {probes}");
    }
    assert!(!probes.contains("post: /session"), "signing out is no test's step: {probes}");

    run(&suite, &["amplify"], &app).exits(0);
    run(&suite, &["record", "--skip-experiment", "pause,clock"], &app).exits(0).says("0 under a rule");
    suite.replay(&board(7000, "")).exits(0);
    for (bug, step) in [
        ("anyone deletes", "who: DELETE /notices/{} as ann"),
        ("raw titles", "GET /notices among more rows, with marked text"),
        ("minds the case", "GET /notices searching for zULU"),
    ] {
        suite.run(&["replay", "--base-url", &board(7000, bug).url, "--report", "json=-"]).exits(1).says(step);
    }
}
