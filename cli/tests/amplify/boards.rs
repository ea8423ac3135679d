//! Pages and an API for each person's boards. The pages answer a write with a redirect and a message, and list sign-ins.

use std::collections::BTreeMap;

use crate::CONFIG;
use crate::support::{App, Reply, Request, Run, Suite, Value, json};

const PROBES: &str = r#"probes:
  - name: label a board
    steps:
      - { post: /api/boards, json: { name: Work }, bind: { "board:Work": $.id } }
      - { post: "/api/boards/${board:Work}/labels", json: { name: Urgent } }
      - get: /api/boards/${board:Work}
      - { post: "/boards/${board:Work}/colour", form: { colour: red }, as: ann-web }
      - get: /api/boards/${board:Work}
      - get: /api/boards
    finally: [{ delete: "/api/boards/${board:Work}" }]
  - name: see the sign-ins
    steps: [{ get: /devices, as: ann-web }]
"#;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Bug {
    #[default]
    None,
    LabelsAreUniqueEverywhere,
    ColoursEveryBoard,
    SaysNothing,
}

#[derive(Default)]
struct Boards {
    bug: Bug,
    last: u64,
    boards: BTreeMap<u64, Value>,
    sign_ins: usize,
    message: &'static str,
}

impl Boards {
    fn answer(&mut self, request: &Request) -> Option<Reply> {
        if request.route() == ("POST", "/login") {
            self.sign_ins += 1;
            return Some(
                Reply::empty(204).header("set-cookie", format!("person={}", request.field("name")?)),
            );
        }
        let key = request.header("authorization").and_then(|it| it.strip_prefix("Bearer key-of-"));
        let person = key.or(request.cookie("person")).filter(|it| ["ann", "bob"].contains(it))?;
        let parts: Vec<_> = request.path.split('/').skip(1).collect();
        let sent: Value = serde_json::from_str(&request.text()).unwrap_or_default();
        let own = |id: &str| {
            id.parse().ok().filter(|id| self.boards.get(id).is_some_and(|it| it["owner"] == person))
        };
        let body = match (request.method.as_str(), parts.as_slice()) {
            ("GET", ["devices"]) => return Some(Reply::html("<p>A browser</p>".repeat(self.sign_ins))),
            ("GET", ["home"]) => {
                return Some(Reply::html(format!(
                    "<h1>Home</h1><p>{}</p>",
                    std::mem::take(&mut self.message)
                )));
            }
            ("GET", ["api", "boards"]) => {
                self.boards.values().filter(|it| it["owner"] == person).cloned().collect()
            }
            ("POST", ["api", "boards"]) => {
                self.last += 1;
                let board =
                    json!({"id": self.last, "owner": person, "name": sent["name"].as_str()?, "labels": []});
                self.boards.entry(self.last).or_insert(board).clone()
            }
            ("GET", ["api", "boards", id]) => self.boards[&own(id)?].clone(),
            ("DELETE", ["api", "boards", id]) => self.boards.remove(&own(id)?).map(|_| json!({}))?,
            ("POST", ["api", "boards", id, "labels"]) => {
                let (id, name) = (own(id)?, Value::from(sent["name"].as_str()?));
                let is_taken = |(other, board): (&u64, &Value)| {
                    (*other == id || self.bug == Bug::LabelsAreUniqueEverywhere)
                        && board["labels"].as_array().unwrap().contains(&name)
                };
                (!self.boards.iter().any(is_taken)).then_some(())?;
                self.boards.get_mut(&id)?["labels"].as_array_mut()?.push(name);
                json!({})
            }
            ("POST", ["boards", id, "colour"]) => {
                let (id, colour) = (own(id)?, request.field("colour").filter(|it| it == "red")?);
                for (other, board) in &mut self.boards {
                    if *other == id || self.bug == Bug::ColoursEveryBoard {
                        board["colour"] = colour.clone().into();
                    }
                }
                self.message = if self.bug == Bug::SaysNothing { "" } else { "Saved." };
                return Some(Reply::empty(303).header("location", "/home"));
            }
            _ => return None,
        };
        Some(Reply::json(body))
    }
}

fn run(suite: &Suite, arguments: &[&str], bug: Bug) -> Run {
    let reset = suite.path("reset");
    let app = App::with_state(Boards { bug, ..Boards::default() }, move |boards, request| {
        if std::fs::remove_file(&reset).is_ok() {
            *boards = Boards { bug, ..Boards::default() };
        }
        boards.answer(request).unwrap_or_else(|| Reply::empty(404))
    });
    suite.run(&[arguments, &["--base-url", &app.url, "--reset", "touch reset"]].concat())
}

#[test]
fn a_write_is_made_beside_anothers_and_followed_to_its_message_and_sign_ins_are_not_read() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/boards.yaml", PROBES)]);
    run(&suite, &["amplify"], Bug::None).exits(0).says("changes as other tests sign in");
    let tests = suite.read("probes/amplified/boards.yaml");
    assert!(
        tests.contains("GET /devices as anonymous") && !tests.contains("GET /devices as bob-web"),
        "{tests}"
    );
    suite.write("probes/boards.yaml", PROBES.split("  - name: see").next().unwrap());
    run(&suite, &["record", "--skip-experiment", "pause,clock"], Bug::None).exits(0).never_says("file order");
    run(&suite, &["replay"], Bug::None).exits(0);
    for (bug, sign) in [
        (Bug::LabelsAreUniqueEverywhere, "labels once"),
        (Bug::ColoursEveryBoard, "colour"),
        (Bug::SaysNothing, "Saved."),
    ] {
        run(&suite, &["replay", "--only", "probes/boards*"], bug).exits(0);
        assert!(run(&suite, &["replay"], bug).exits(1).report.to_string().contains(sign), "{bug:?}");
    }
}
