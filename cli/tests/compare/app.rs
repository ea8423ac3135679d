//! A list of notes that a reset command empties, with bugs that its one happy path does not show.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::support::{App, Reply, Request, Run, Suite, Value, json};

const CONFIG: &str = r#"format = 1
[identities.ann]
default = true
bearer = "key-of-ann"
[identities.bob]
bearer = "key-of-bob"
"#;

const PROBES: &str = r#"probes:
  - name: keep a note
    steps:
      - { post: /notes, json: { title: Plan, stars: 2 }, bind: { "note:Plan": $.id } }
      - { put: "/notes/${note:Plan}", json: { title: Scheme } }
      - post: /notes/${note:Plan}/close
      - get: /notes/${note:Plan}
      - get: /notes
    finally:
      - delete: /notes/${note:Plan}
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quirk {
    /// It knows only the titles that the test sends.
    Rote,
    AnyStars,
    AnyoneDeletes,
    /// A closed note can no longer be renamed.
    Frozen,
    /// A note that was read stays readable after it is deleted.
    Cached,
    /// The list has at most ten notes.
    ShortList,
    /// A page past the end of the list shows its first page.
    EndlessList,
    /// Renaming a note gives it two stars.
    ResetsStars,
    /// Who has a note of their own may rename any.
    OwnersRename,
    /// It fails the first time that a note is read, and never again.
    Hiccup,
    /// Whether the list has a further row depends on the instance.
    Moody,
    /// The list takes a while.
    Slow,
    /// The list has no `X-Total-Count`.
    NoCount,
    /// A note's `kind` is this, and not `note`.
    Kind(&'static str),
}

pub struct Notes {
    pub app: App,
    /// The shell command that makes it fresh.
    pub reset: String,
    _folder: tempfile::TempDir,
}

#[derive(Default)]
struct State {
    notes: BTreeMap<u64, Value>,
    made: u64,
    resets: u64,
    has_hiccuped: bool,
    cache: BTreeMap<u64, Value>,
}

fn refusal(status: u16, why: &str) -> Reply {
    Reply::json(json!({ "error": why })).status(status)
}

fn title(request: &Request, quirks: &[Quirk], by_rote: &str) -> Option<Value> {
    let title = request.json()["title"].as_str().filter(|it| !it.trim().is_empty())?.to_owned();
    Some(if quirks.contains(&Quirk::Rote) { by_rote.into() } else { title.into() })
}

impl State {
    fn create(&mut self, request: &Request, user: &str, first_id: u64, quirks: &[Quirk]) -> Reply {
        let Some(title) = title(request, quirks, "Plan") else { return refusal(422, "no title") };
        let is_allowed = |stars: &i64| (1..=5).contains(stars) || quirks.contains(&Quirk::AnyStars);
        let Some(stars) = request.json()["stars"].as_i64().filter(is_allowed) else {
            return refusal(422, "one to five stars");
        };
        let kind = quirks.iter().find_map(|it| if let Quirk::Kind(kind) = it { Some(*kind) } else { None });
        let (id, kind) = (first_id + self.made, kind.unwrap_or("note"));
        self.made += 1;
        let note =
            json!({"id": id, "title": title, "stars": stars, "owner": user, "closed": false, "kind": kind});
        Reply::json(self.notes.entry(id).or_insert(note)).status(201)
    }

    fn list(&self, page: usize, quirks: &[Quirk]) -> Reply {
        if quirks.contains(&Quirk::Slow) {
            std::thread::sleep(Duration::from_millis(500));
        }
        let mut titles: Vec<_> = self.notes.values().map(|note| note["title"].clone()).collect();
        titles.truncate(if quirks.contains(&Quirk::ShortList) { 10 } else { usize::MAX });
        if page > 2 && !quirks.contains(&Quirk::EndlessList) {
            titles.clear();
        }
        titles.extend((quirks.contains(&Quirk::Moody) && self.resets % 3 != 1).then(|| "A tip".into()));
        let reply = Reply::json(Value::from(titles));
        if quirks.contains(&Quirk::NoCount) { reply } else { reply.header("x-total-count", self.notes.len()) }
    }

    fn answer(&mut self, request: &Request, first_id: u64, quirks: &[Quirk]) -> Reply {
        let Some(user) = request.header("authorization").and_then(|it| it.strip_prefix("Bearer key-of-"))
        else {
            return refusal(401, "who are you?");
        };
        let parts: Vec<_> = request.path.split('/').skip(1).collect();
        let id = match (request.method.as_str(), parts.as_slice()) {
            ("POST", ["notes"]) => return self.create(request, user, first_id, quirks),
            ("GET", ["notes"]) => {
                return self.list(request.param("page").and_then(|it| it.parse().ok()).unwrap_or(1), quirks);
            }
            _ => parts.get(1).and_then(|id| id.parse().ok()).unwrap_or(0),
        };
        let is_an_owner = self.notes.values().any(|note| note["owner"] == user);
        let Some(note) = self.notes.get_mut(&id) else {
            let cached =
                self.cache.get(&id).filter(|_| request.method == "GET" && quirks.contains(&Quirk::Cached));
            return cached.map_or(refusal(404, "no such note"), Reply::json);
        };
        let is_free = match request.method.as_str() {
            "DELETE" => quirks.contains(&Quirk::AnyoneDeletes),
            method => method == "PUT" && is_an_owner && quirks.contains(&Quirk::OwnersRename),
        };
        match request.method.as_str() {
            "GET" if quirks.contains(&Quirk::Hiccup) && !std::mem::replace(&mut self.has_hiccuped, true) => {
                return refusal(503, "busy");
            }
            "GET" => drop(self.cache.insert(id, note.clone())),
            _ if note["owner"] != user && !is_free => return refusal(403, "not yours"),
            "PUT" if note["closed"] == true && quirks.contains(&Quirk::Frozen) => {
                return refusal(409, "closed");
            }
            "PUT" => match title(request, quirks, "Scheme") {
                Some(title) if quirks.contains(&Quirk::ResetsStars) => {
                    (note["title"], note["stars"]) = (title, 2.into())
                }
                Some(title) => note["title"] = title,
                None => return refusal(422, "no title"),
            },
            "POST" => note["closed"] = true.into(),
            _ => return self.notes.remove(&id).map_or(Reply::empty(404), |_| Reply::empty(204)),
        }
        Reply::json(note)
    }
}

impl Notes {
    /// An app that counts ids from `first_id`, and has the quirks that `quirks` gives at each request.
    pub fn changing(first_id: u64, quirks: impl Fn() -> Vec<Quirk> + Send + Sync + 'static) -> Notes {
        let folder = tempfile::tempdir().unwrap();
        let flag = folder.path().join("reset");
        let reset = format!("touch '{}'", flag.display());
        let app = App::with_state(State::default(), move |state, request| {
            if std::fs::remove_file(&flag).is_ok() {
                *state =
                    State { resets: state.resets + 1, has_hiccuped: state.has_hiccuped, ..State::default() };
            }
            state.answer(request, first_id, &quirks())
        });
        Notes { app, reset, _folder: folder }
    }

    pub fn legacy(quirks: &'static [Quirk]) -> Notes {
        Notes::changing(100, || quirks.to_vec())
    }

    pub fn rewrite(quirks: &'static [Quirk]) -> Notes {
        Notes::changing(7000, || quirks.to_vec())
    }

    pub fn flags(&self) -> [&str; 4] {
        ["--base-url", &self.app.url, "--reset", &self.reset]
    }

    pub fn legacy_flags(&self) -> [&str; 4] {
        ["--legacy-url", &self.app.url, "--legacy-reset", &self.reset]
    }
}

pub fn suite() -> Suite {
    Suite::new(&[("yardstick.toml", CONFIG), ("probes/notes.yaml", PROBES)])
}

/// Compares by so many `sequences` of one seed.
pub fn compare(suite: &Suite, legacy: &Notes, rewrite: &Notes, sequences: &str, more: &[&str]) -> Run {
    let own = ["compare", "--seed", "1", "--sequences", sequences];
    suite.run(&[&own[..], &legacy.legacy_flags(), &rewrite.flags(), more].concat())
}
