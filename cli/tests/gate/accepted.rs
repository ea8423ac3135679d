//! Accepted differences pin the new behaviour.

use std::process::Stdio;

use crate::project::Project;

const CHANGED: &str = r#"{"text": "a", "owner_id": "ID", "created": NOW000, "pinned": null}"#;

#[test]
fn an_accepted_difference_passes_on_any_instance_and_a_further_change_fails() {
    let project = Project::without(&[]);
    let goldens = project.files.files("golden");
    project.files.write("app/note", CHANGED);
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--reason", " "]).exits(2).says("blank");
    project
        .files
        .run(&["accept", "--path", "$.created", "--reason", "milliseconds now"])
        .exits(0)
        .says("accepted 1 difference");
    assert_eq!(project.replay(&[]).exits(1).paths("read a note"), ["$.owner_id", "$.pinned"]);
    project.files.run(&["accept", "--all", "--reason", "ids are strings now"]).exits(0);
    assert_eq!(project.files.files("golden"), goldens);

    let other = Project::without(&[]);
    other.files.write("guards/accepted.json", project.files.read("guards/accepted.json"));
    other.files.write("app/note", CHANGED);
    other.replay(&[]).exits(0).says("1 with accepted differences");
    for (old, new, path) in [
        ("NOW000", "1000000000000", "$.created"),
        ("\"ID\"", "\"5\"", "$.owner_id"),
        ("null", "false", "$.pinned"),
        ("\"a\"", "\"b\"", "$.text"),
    ] {
        other.files.write("app/note", CHANGED.replace(old, new));
        assert_eq!(other.replay(&[]).exits(1).paths("read a note"), [path]);
    }
}

#[test]
fn an_entry_that_no_longer_applies_is_stale_and_can_be_pruned() {
    let project = Project::without(&[]);
    project.files.write("app/notes", r#"[{"text": "b"}, {"text": "a"}]"#);
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--only", "*list notes", "--reason", "newest first"]).exits(0);
    project.replay(&[]).exits(0).never_says("stale");
    project.mend("notes");
    project.replay(&["--only", "*who am i"]).exits(0).never_says("stale");
    project.replay(&[]).exits(0).says("stale in `probes/notes: list notes`");
    project.files.run(&["accept", "--prune"]).exits(0).says("removed 1");
    project.replay(&[]).exits(0).never_says("stale");
}

#[test]
fn review_walks_through_the_groups_and_a_failed_step_cannot_be_accepted() {
    let project = Project::without(&[]);
    project.files.run(&["review"]).exits(3).says("run `yardstick replay` first");
    project.files.write("app/count", r#"{"count": 3}"#);
    project.files.write("app/users", r#"{"id": ID, "name": "you"}"#);
    project.replay(&[]).exits(1);
    project.files.run(&["review"]).exits(0).says("2 groups").says("would pin 3").says("yardstick accept");
    let mut review = project
        .files
        .command(&["review", "--ask"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    std::io::Write::write_all(&mut review.stdin.take().unwrap(), b"\nit says you now\n").unwrap();
    assert!(review.wait().unwrap().success());
    let run = project.replay(&[]).exits(1);
    assert_eq!((run.verdict("list notes"), run.verdict("who am i")), ("differs", "pass"));

    project.files.write("app/login", "{}");
    project.replay(&[]).exits(1);
    project
        .files
        .run(&["accept", "--only", "seed", "--reason", "no ids"])
        .says("not accepted: seed.yaml:2 step");
    project.replay(&[]).exits(1);
}

#[test]
fn an_entry_with_no_reason_is_invalid() {
    let project = Project::without(&[]);
    project.files.write(
        "guards/accepted.json",
        "{\"format\": 1, \"accepted\": [\n{\"reason\": \"\", \"differences\": []}]}",
    );
    project.replay(&[]).exits(2).says("guards/accepted.json:2");
    project.files.run(&["check"]).exits(2);
}

#[test]
fn accepting_all_that_a_step_lists_does_not_let_further_differences_through() {
    let project = Project::without(&[]);
    let page =
        |row: &str, total: &str| format!(r#"{{"rows": [{}], "total": "{total}"}}"#, [row; 1100].join(","));
    project.files.write("app/count", page(r#"{"a": 7}"#, "right"));
    project.files.record(&project.app).exits(0);
    project.files.write("app/count", page(r#"{"a": 7, "extra": true}"#, "wrong"));
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--reason", "new"]).exits(0);
    project.replay(&[]).exits(1).says("the limit of 1000 differences");
}

#[test]
fn a_signal_ends_a_review_that_waits_for_an_answer() {
    use std::io::Read;
    use std::process::Stdio;
    let project = Project::without(&["note"]);
    project.replay(&[]).exits(1);
    let mut command = project.files.command(&["review", "--ask"]);
    let mut review = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    review.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&review), rustix::process::Signal::TERM)
        .unwrap();
    crate::support::eventually("it ended", || review.try_wait().unwrap().is_some());
    assert!(!review.wait().unwrap().success());
}
