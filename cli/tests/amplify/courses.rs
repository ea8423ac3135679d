//! Pages with a token in each form, for a suite that has no seed, no store and no clean-ups.

use crate::support::{App, Reply, Request, Run, Suite};

const CONFIG: &str = r#"format = 1
[identities.ann]
default = true
login = [{ post = "/login", form = { name = "ann", password = "right-words" } }]
[identities.bob]
login = [{ post = "/login", form = { name = "bob", password = "right-words" } }]
"#;

const PROBES: &str = r#"fragments:
  - name: course
    outputs: ["course:A"]
    steps:
      - get: /courses/new
      - submit: Save
        form: { title: Pottery, places: "8", listed: "1" }
        bind: { "course:A": { header: location, regex: '/courses/(\d+)' } }
      - get: /courses/${course:A}
probes:
  - { name: sign in, as: anonymous, steps: [{ post: /login, form: { name: bob, password: right-words } }] }
  - { name: enrol, steps: [use: course, { submit: Enrol, form: { people: "2" } }, { get: "/courses/${course:A}" }] }
  - { name: cancel, steps: [use: course, submit: Cancel, { get: "/courses/${course:A}" }] }
  - { name: list, steps: [get: /courses] }
"#;

struct Course {
    title: String,
    level: String,
    owner: String,
    places: u32,
    left: u32,
    is_listed: bool,
    is_cancelled: bool,
}

struct School {
    bug: &'static str,
    courses: Vec<Course>,
}

fn token(user: &str) -> String {
    format!("7be04c1f92d35a68e0b4{user}")
}

fn form(user: &str, action: &str, fields: &str, button: &str) -> String {
    let token = format!("<input type=hidden name=csrf_token value={}>", token(user));
    format!("<form method=post action={action}>{token}{fields}<button>{button}</button></form>")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

impl School {
    fn add(&mut self, request: &Request, user: &str) -> Option<Reply> {
        let most = if self.bug == "fewer places" { 29 } else { 30 };
        let places = request.field("places")?.parse().ok().filter(|it| (1..=most).contains(it))?;
        let level = request.field("level").filter(|it| ["new", "advanced"].contains(&it.as_str()))?;
        self.courses.push(Course {
            title: request.field("title").filter(|it| (1..=80).contains(&it.chars().count()))?,
            level: if self.bug == "one level" { "new".into() } else { level },
            owner: user.to_owned(),
            is_listed: request.field("listed").is_some(),
            is_cancelled: false,
            left: places,
            places,
        });
        Some(Reply::redirect(&format!("/courses/{}", 500 + self.courses.len())))
    }

    fn course(&mut self, request: &Request, user: &str, id: usize, rest: &[&str]) -> Option<Reply> {
        let (bug, course) = (self.bug, self.courses.get_mut(id.checked_sub(501)?)?);
        (course.is_listed || course.owner == user || bug == "shows what is unlisted").then_some(())?;
        match (request.method.as_str(), rest) {
            ("GET", []) => {
                let Course { level, left, is_cancelled, .. } = &course;
                let enrol = form(user, &format!("/courses/{id}/enrol"), "<input name=people>", "Enrol");
                let cancel = form(user, &format!("/courses/{id}/cancel"), "", "Cancel");
                let title = escaped(&course.title);
                return Some(Reply::html(format!(
                    "<h1>{title}</h1><p>{level} {left} {is_cancelled}</p>{enrol}{cancel}"
                )));
            }
            ("POST", ["cancel"]) if course.owner == user => course.is_cancelled = true,
            ("POST", ["enrol"]) if !course.is_cancelled || bug == "enrols when cancelled" => {
                let room = if bug == "overbooks" { course.places } else { course.left };
                let people = request.field("people")?.parse().ok().filter(|it| (1..=room).contains(it))?;
                course.left = course.left.saturating_sub(people);
            }
            _ => return None,
        }
        Some(Reply::redirect(&format!("/courses/{id}")))
    }

    fn answer(&mut self, request: &Request) -> Option<Reply> {
        if request.route() == ("POST", "/login") {
            let password = request.field("password")?;
            (password == "right-words" || (password.is_empty() && self.bug == "no password")).then_some(())?;
            return Some(
                Reply::empty(204).header("set-cookie", format!("session={}", request.field("name")?)),
            );
        }
        let user = request.cookie("session")?;
        (request.method == "GET" || request.field("csrf_token")? == token(user)).then_some(())?;
        match (request.method.as_str(), &request.path.split('/').skip(2).collect::<Vec<_>>()[..]) {
            ("GET", []) => {
                let listed = self.courses.iter().rev().filter(|it| it.is_listed).take(12);
                let title = |it: &Course| {
                    if self.bug == "raw titles" { it.title.clone() } else { escaped(&it.title) }
                };
                Some(Reply::html(
                    listed.map(|it| format!("<p>{}</p>", title(it))).collect::<String>() + "<h1>Courses</h1>",
                ))
            }
            ("GET", ["new"]) => {
                let fields = "<input name=title><input name=places><input type=checkbox name=listed value=1>
                    <select name=level><option>new<option>advanced</select>";
                Some(Reply::html(form(user, "/courses/new", fields, "Save")))
            }
            ("POST", ["new"]) => self.add(request, user),
            (_, [id, rest @ ..]) => self.course(request, user, id.parse().ok()?, rest),
            _ => None,
        }
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: &'static str) -> Run {
    let reset = suite.path("reset");
    let app = App::with_state(School { bug, courses: Vec::new() }, move |school, request| {
        if std::fs::remove_file(&reset).is_ok() {
            school.courses.clear();
        }
        school.answer(request).unwrap_or_else(|| Reply::text("no").status(403))
    });
    suite.run(&[arguments, &["--base-url", &app.url, "--reset", "touch reset"]].concat())
}

#[test]
fn forms_are_challenged_with_no_seed_store_or_clean_up() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/courses.yaml", PROBES)]);
    run(&suite, &["amplify"], "").exits(0).never_says("left out");
    run(&suite, &["record", "--skip-experiment", "pause,clock"], "").exits(0);
    run(&suite, &["replay"], "").exits(0);
    for (bug, step) in [
        ("no password", "who: POST /login with a blank password"),
        ("fewer places", "with places at 30"),
        ("overbooks", "with people at its limit, after another"),
        ("enrols when cancelled", "state: POST /courses/{}/enrol after POST /courses/{}/cancel"),
        ("shows what is unlisted", "as bob, after POST /courses/new with a field unticked"),
        ("one level", "GET /courses/{}"),
        ("raw titles", "text: GET /courses"),
    ] {
        run(&suite, &["replay", "--only", "probes/courses*"], bug).exits(0);
        run(&suite, &["replay", "--report", "json=-"], bug).exits(1).says(step);
    }
}
