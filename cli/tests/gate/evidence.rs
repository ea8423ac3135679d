//! What `verify` refuses.

use crate::project::Project;
use crate::support::Run;

fn verify(project: &Project, flags: &[&str]) -> Run {
    project.files.run(&[&["verify", "out/evidence.json"], flags].concat())
}

fn witness(project: &Project, flags: &[&str]) -> Run {
    project
        .replay(&[&["--evidence", "out/evidence.json", "--report", "junit=out/report.xml"], flags].concat())
}

#[test]
fn evidence_names_the_commit_and_still_verifies_once_it_is_committed() {
    let project = Project::without(&[]);
    witness(&project, &[]).exits(0);
    let evidence: serde_json::Value = serde_json::from_str(&project.files.read("out/evidence.json")).unwrap();
    assert_eq!(evidence["rewrite"]["commit"], project.git(&["rev-parse", "HEAD"]));
    assert_eq!((&evidence["rewrite"]["dirty"], &evidence["tests"][2]["checks"]), (&false.into(), &6.into()));
    verify(&project, &[]).exits(0).says("4 of 4 tests passed");
    project.commit();
    verify(&project, &[]).exits(0);
    project.files.write("app/extra", "{}");
    witness(&project, &[]).exits(0);
    assert!(project.files.read("out/evidence.json").contains("\"dirty\": true"));
}

#[test]
fn evidence_that_is_missing_altered_partial_stale_or_failing_is_refused() {
    let project = Project::without(&["users"]);
    verify(&project, &[]).exits(4).says("missing");
    witness(&project, &[]).exits(1);
    verify(&project, &[]).exits(4).says("`probes/notes: who am i` did not pass");
    project.files.edit("out/evidence.json", "\"differs\"", "\"pass\"");
    verify(&project, &[]).exits(4).says("altered");
    witness(&project, &["--ratchet", "--update"]).exits(0);
    verify(&project, &[]).exits(4);
    verify(&project, &["--ratchet"]).exits(0).says("3 of 4");
    witness(&project, &["--only", "*read a note"]).exits(0);
    verify(&project, &[]).exits(4).says("partial");
    witness(&project, &["--only", "nothing"]).exits(3);
    verify(&project, &[]).exits(4).says("missing");

    project.mend("users");
    witness(&project, &["--only", "*"]).exits(0);
    verify(&project, &[]).exits(4).says("skips the guards of the whole suite");
    for (file, says) in [
        ("out/report.xml", "was altered"),
        ("app/users", "the rewrite has changed"),
        ("seed.yaml", "the suite has changed"),
    ] {
        witness(&project, &[]).exits(0);
        project.files.write(file, project.files.read(file) + "\n");
        verify(&project, &[]).exits(4).says(says);
    }
}

#[test]
fn evidence_of_a_run_in_which_nothing_passed_is_refused_even_under_a_ratchet() {
    let project = Project::without(&["login", "notes"]);
    witness(&project, &["--ratchet", "--update"]).exits(0);
    verify(&project, &["--ratchet"]).exits(4).says("empty run");
}

#[test]
fn a_repository_that_git_cannot_read_gives_no_evidence() {
    let project = Project::without(&[]);
    project.git(&["init", "--quiet", "inner"]);
    witness(&project, &[]).exits(3).says("`git add` failed");
    verify(&project, &[]).exits(4).says("missing");
}

#[test]
fn no_command_of_the_target_gets_the_key() {
    let project = Project::without(&[]);
    let project = Project { files: project.files.env("YARDSTICK_EVIDENCE_KEY", "the key"), ..project };
    project.replay(&["--reset", "echo \"<$YARDSTICK_EVIDENCE_KEY>\" >seen"]).exits(0);
    assert_eq!(project.files.read("seen"), "<>\n");
}

#[test]
fn with_a_key_only_its_holder_can_make_evidence() {
    let project = Project::without(&[]);
    witness(&project, &[]).exits(0);
    let project =
        Project { files: project.files.env("YARDSTICK_EVIDENCE_KEY", "a key for this test"), ..project };
    verify(&project, &[]).exits(4).says("sealed with another");
    witness(&project, &[]).exits(0);
    verify(&project, &[]).exits(0);
}
