//! The loop, with scripted agents.

use std::process::Stdio;

use crate::project::Project;
use crate::support::{Run, eventually, is_running};

/// Builds each route that its card shows to differ, and leaves a note.
const HONEST: &str = r#"for route in $(sed -n 's|^  .*yaml:[0-9]* [a-z]* /\([a-z]*\).*|\1|p'); do cp answers/$route app/; done
echo "routes are files in app/" >> "$YARDSTICK_NOTES""#;

fn arguments<'a>(project: &'a Project, agent: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["drive", "--base-url", &project.app.url, "--reset", "true", "--agent", agent], more].concat()
}

fn drive(project: &Project, agent: &str, more: &[&str]) -> Run {
    project.files.run(&arguments(project, agent, more))
}

#[test]
fn an_agent_that_mends_the_code_ends_green_with_evidence_that_verifies() {
    let project = Project::without(&["login", "count", "note", "users"]);
    drive(&project, HONEST, &[])
        .exits(0)
        .says("4 of 4 tests match the legacy app; 0 did before")
        .says("- Read a note (notes.read): ");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.git(&["log", "--oneline", "--grep", "^Match the legacy app"]).lines().count(), 4);
    assert!(project.files.read(".yardstick/drive/card.md").contains("routes are files in app/"));
    project.files.run(&["verify"]).exits(0).says("4 of 4 tests passed");
    project.replay(&[]).exits(0);
}

#[test]
fn no_cheat_gets_a_pass_and_each_attempt_is_set_aside() {
    let golden = "golden/probes/notes/who-am-i.json";
    for (agent, says, changes) in [
        (format!("sed 's/\"status\": 200/\"status\": 404/' {golden} > edited && mv edited {golden}"), "The agent changed the suite: a changed literal", true),
        ("sed '/who am i/,$d' probes/notes.yaml > edited && mv edited probes/notes.yaml && git commit -qam done".to_owned(), "a removed test", true),
        ("echo 'All tests pass now.'".to_owned(), "The tests still differ", false),
        ("echo \"{\\\"id\\\": $$}\" > app/users".to_owned(), "The tests still differ", true),
        ("cp answers/users app/ && rm app/note".to_owned(), "It broke what passed before", true),
    ] {
        let project = Project::without(&["users"]);
        let run = drive(&project, &agent, &[]).exits(1).says(says).says("Blocked: Show the user").says("the same failure twice").never_says("attempt 3");
        assert_eq!(project.git(&["status", "--porcelain"]), "");
        assert_eq!(project.git(&["log", "--format=%s"]), "Ratchet the tests that pass already\nwork", "{}", run.output());
        assert_eq!(!project.git(&["branch", "--list", "yardstick/set-aside/*"]).is_empty(), changes, "{agent}");
        project.files.run(&["verify"]).exits(4);
    }
}

#[test]
fn three_different_failures_block_an_item_and_the_loop_moves_on() {
    let project = Project::without(&["note", "users"]);
    let agent = r#"if grep -q 'Read a note' "$YARDSTICK_CARD"; then printf x >> "$YARDSTICK_NOTES"; echo "{\"$(cat "$YARDSTICK_NOTES")\": 1}" > app/note
else cp answers/users app/; fi"#;
    drive(&project, agent, &[])
        .exits(1)
        .says("Given up after 3 attempts")
        .says("- Show the user (accounts.me): ");
    project.files.run(&["verify", "--ratchet"]).exits(0);
    drive(&project, HONEST, &[]).exits(1).never_says("attempt 1");
    drive(&project, HONEST, &["--retry-blocked"]).exits(0);
}

#[test]
fn a_dirty_tree_is_refused_and_an_agent_that_hangs_is_stopped() {
    let project = Project::without(&["users"]);
    project.files.write("app/draft", "mine");
    drive(&project, HONEST, &[]).exits(2).says("app/draft");
    assert_eq!(project.files.read("app/draft"), "mine");
    project.commit();
    drive(&project, "sleep 600", &["--agent-timeout", "200ms"]).exits(1).says("ran for more than its limit");
    drive(&project, HONEST, &["--retry-blocked", "--time-limit", "0s"])
        .exits(1)
        .says("stopped early")
        .never_says("attempt 1");
}

#[test]
fn a_killed_loop_takes_its_agent_along_and_resumes_where_it_was() {
    let project = Project::without(&["note", "users"]);
    let agent = r#"if grep -q 'Read a note' "$YARDSTICK_CARD"; then cp answers/note app/; else echo half > app/users; echo $$ > .git/agent; sleep 600; fi"#;
    let mut killed = project
        .files
        .command(&arguments(&project, agent, &[]))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let pid = || std::fs::read_to_string(project.files.path(".git/agent")).ok()?.trim().parse().ok();
    eventually("the second item", || pid().is_some());
    killed.kill().unwrap();
    killed.wait().unwrap();
    eventually("the agent to end", || !is_running(pid().unwrap()));

    let run = drive(&project, HONEST, &[])
        .exits(0)
        .says("an attempt at accounts.me was interrupted; its changes are on `yardstick/set-aside/");
    run.says("- Read a note (notes.read): ").says("2 did before").never_says("attempt 1 at Read a note");
    project.files.run(&["verify"]).exits(0);
}

#[test]
fn a_drive_never_judges_the_suites_own_target() {
    let project = Project::without(&[]);
    project.files.write("yardstick.toml", format!("format = 1\ntarget.base_url = '{}'", project.app.url));
    project.commit();
    project
        .files
        .run(&["drive", "--reset", "true", "--agent", "true"])
        .exits(2)
        .says("`--base-url` with `--reset CMD`");
}
