//! A small rewrite in a git repository with its suite. Its "code" is a file for each route.

use std::process::Command;
use std::sync::LazyLock;

use crate::support::{App, Reply, Run, Suite};

const PROBES: &str = "probes:
  - name: list notes
    covers: [notes.list]
    steps:
      - get: /notes
      - get: /count
        query: { of: notes }
  - name: read a note
    covers: [notes.read]
    steps:
      - get: /note
  - name: who am i
    covers: [accounts.me]
    steps:
      - get: /users/${user:me}
";
const FEATURES: &str = "features:
  - { id: notes.list, domain: Notes, title: List notes }
  - { id: notes.read, domain: Notes, title: Read a note }
  - { id: accounts.me, domain: Accounts, title: Show the user }
";
/// The legacy app's routes. `ID` is a generated id, and `NOW` the time.
const LEGACY: [(&str, &str); 5] = [
    ("login", r#"{"id": ID}"#),
    ("notes", r#"[{"text": "a"}, {"text": "b"}]"#),
    ("count", r#"{"count": 2}"#),
    ("note", r#"{"text": "a", "owner_id": ID, "created": NOW}"#),
    ("users", r#"{"id": ID, "name": "me"}"#),
];

fn serve(project: &Suite, id: u32) -> App {
    let folder = project.path("app");
    App::new(move |request| {
        match std::fs::read_to_string(folder.join(request.path.split('/').nth(1).unwrap_or(""))) {
            Ok(body) => Reply::json(
                body.replace("ID", &id.to_string())
                    .replace("NOW", &jiff::Timestamp::now().as_second().to_string()),
            ),
            Err(_) => Reply::json(r#"{"error": "not built"}"#).status(404),
        }
    })
}

static RECORDED: LazyLock<Suite> = LazyLock::new(|| {
    let seed = "seed:\n  - post: /login\n    bind: { 'user:me': $.id }\n";
    let suite = Suite::new(&[
        ("seed.yaml", seed),
        ("probes/notes.yaml", PROBES),
        ("inventory/features.yaml", FEATURES),
    ]);
    for (route, body) in LEGACY {
        suite.write(&format!("app/{route}"), body);
        suite.write(&format!("answers/{route}"), body);
    }
    suite.record(&serve(&suite, 7)).exits(0);
    suite
});

pub struct Project {
    pub files: Suite,
    pub app: App,
}

impl Project {
    /// A committed rewrite that lacks these routes. `answers/` has what each should say.
    pub fn without(routes: &[&str]) -> Project {
        let files = RECORDED.copy();
        routes.iter().for_each(|route| std::fs::remove_file(files.path(&format!("app/{route}"))).unwrap());
        let project = Project { app: serve(&files, fastrand::u32(100..900)), files };
        project.git(&["init", "--quiet", "--initial-branch", "main"]);
        for (key, value) in
            [("user.name", "test"), ("user.email", "test@example.invalid"), ("commit.gpgsign", "false")]
        {
            project.git(&["config", key, value]);
        }
        project.commit();
        project
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git").current_dir(self.files.root()).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "work"]);
    }

    pub fn mend(&self, route: &str) {
        self.files.write(&format!("app/{route}"), self.files.read(&format!("answers/{route}")));
    }

    pub fn replay(&self, flags: &[&str]) -> Run {
        self.files.run(&[&["replay", "--base-url", &self.app.url], flags].concat())
    }
}
