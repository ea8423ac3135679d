//! The ratchet, choosing tests, and what an agent is shown.

use crate::project::Project;

#[test]
fn the_ratchet_holds_what_passed_and_never_lets_go() {
    let project = Project::without(&["note", "users"]);
    project.replay(&["--ratchet"]).exits(3).says("--ratchet --update");
    project
        .replay(&["--ratchet", "--update"])
        .exits(0)
        .says("2 newly green (now in the ratchet)")
        .says("RATCHET HOLDS");
    project.mend("note");
    let run = project.replay(&["--ratchet"]).exits(0).says("1 newly green (`--update` adds them)");
    assert_eq!(run.report["ratchet"]["newly_green"], serde_json::json!(["probes/notes: read a note"]));
    assert!(!project.files.read("guards/ratchet.yaml").contains("read a note"));

    project.files.write("app/count", r#"{"count": 3}"#);
    project.replay(&["--ratchet", "--update"]).exits(1).says("1 passed before and no longer pass");
    let list = project.files.read("guards/ratchet.yaml");
    assert!(list.contains("list notes") && list.contains("read a note"), "{list}");
}

#[test]
fn a_ratchet_is_not_passed_by_removing_a_test_or_its_golden() {
    let project = Project::without(&["users"]);
    project.replay(&["--ratchet", "--update"]).exits(0);
    std::fs::remove_file(project.files.path("golden/probes/notes/read-a-note.json")).unwrap();
    project.replay(&["--ratchet"]).exits(3);
    project.files.edit(
        "probes/notes.yaml",
        "  - name: read a note\n    covers: [notes.read]\n    steps:\n      - get: /note\n",
        "",
    );
    project
        .replay(&["--ratchet"])
        .exits(4)
        .says("`probes/notes: read a note` passed before, and the suite no longer has it");
}

#[test]
fn tests_are_chosen_by_feature_domain_layer_or_last_failure() {
    let project = Project::without(&["users"]);
    project.replay(&["--failed"]).exits(3).says("needs an earlier replay");
    project.replay(&[]).exits(1);
    assert_eq!(
        project.replay(&["--feature", "notes.read"]).exits(0).ids(),
        ["seed", "probes/notes: read a note"]
    );
    assert_eq!(project.replay(&["--domain", "notes"]).exits(0).ids().len(), 3);
    assert_eq!(project.replay(&["--failed"]).exits(1).ids(), ["seed", "probes/notes: who am i"]);
    project.replay(&["--layer", "flows"]).exits(3).says("no test fits");
    project.replay(&["--domain", "Note"]).exits(3).says("did you mean `Notes`?");
}

#[test]
fn compact_output_keeps_to_its_cap_with_the_root_cause_first() {
    let project = Project::without(&["login", "notes", "count"]);
    let whole = project
        .replay(&["--compact"])
        .exits(1)
        .says("this step blocks 2 tests")
        .says("again: yardstick replay")
        .stdout;
    assert!(whole.starts_with("DIFFERS seed [") && whole.contains("get /count"), "{whole}");
    let short = project.replay(&["--compact", "500"]).exits(1).says("left out").says("FAILED").stdout;
    assert!(short.len() <= 500 && short.starts_with("DIFFERS seed ["), "{short}");
}

#[test]
fn a_signature_is_the_same_across_ids_times_and_ports_and_differs_with_the_failure() {
    let signature = |body: &str| {
        let project = Project::without(&[]);
        project.files.write("app/note", body);
        project.replay(&[]).exits(1).test("read a note")["signature"].as_str().unwrap().to_owned()
    };
    let wrong = r#"{"text": "a", "owner_id": "ID", "created": NOW000}"#;
    assert_eq!(signature(wrong), signature(wrong));
    assert_ne!(signature(wrong), signature(r#"{"text": "b", "owner_id": ID, "created": NOW}"#));
}

#[test]
fn next_gives_what_unblocks_most_and_then_the_next_gap() {
    let project = Project::without(&["login", "count"]);
    let next = || project.files.run(&["next", "--base-url", &project.app.url]).exits(0);
    next().says("the seed's step `post /login`").says("holds back 3 tests").says("bind: { 'user:me': $.id }");
    project.mend("login");
    next()
        .says("List notes (notes.list)")
        .says("query: { of: notes }")
        .says("expected 200")
        .says("--only 'probes/notes: list notes'");
    project.mend("count");
    next().says("nothing to do");
    project.files.edit(
        "inventory/features.yaml",
        "features:\n",
        "features:\n  - { id: notes.share, domain: Notes, title: Share a note }\n",
    );
    project
        .files
        .run(&["next"])
        .exits(0)
        .says("Cover the feature `notes.share`")
        .says("covers: [notes.share]");
}

#[test]
fn init_writes_instructions_for_agents_and_never_over_a_file() {
    let project = Project::without(&[]);
    project.files.run(&["init", "--agents"]).exits(0);
    assert!(project.files.read("AGENTS.md").contains("--ratchet --update --compact"));
    project.files.write("AGENTS.md", "mine");
    project.files.run(&["init", "--agents"]).exits(0).says("left as it is");
    assert_eq!(project.files.read("AGENTS.md"), "mine");
}
