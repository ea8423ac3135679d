//! The guards in repositories as people have them: nested, linked, locked, branched or unreadable.

use std::os::unix::fs::PermissionsExt;

use crate::project::Project;
use crate::support::{BINARY, Run};

fn witness(project: &Project) -> Run {
    project.replay(&["--evidence", "out/evidence.json", "--report", "json=out/report.json"])
}

fn verify(project: &Project) -> Run {
    project.files.run(&["verify", "out/evidence.json"])
}

/// Makes `app/` a repository of its own, as a framework's generator does.
fn nest(project: &Project) {
    project.git(&["rm", "--quiet", "-r", "--cached", "app"]);
    for line in
        ["init --quiet", "add --all", "-c user.name=t -c user.email=t@example.invalid commit --quiet -m app"]
    {
        project.git(&[&["-C", "app"], &line.split(' ').collect::<Vec<_>>()[..]].concat());
    }
    project.commit();
}

#[test]
fn evidence_holds_the_content_of_a_nested_repository() {
    let project = Project::without(&[]);
    nest(&project);
    witness(&project).exits(0);
    verify(&project).exits(0);
    project.files.write("app/note", "broken");
    verify(&project).exits(4).says("the rewrite has changed");
}

#[test]
fn evidence_holds_an_ignored_source_file_but_no_log_and_refuses_an_ignored_rewrite() {
    let project = Project::without(&[]);
    for (file, text) in
        [(".gitignore", "local.py\n*.log\nnew/\n"), ("main.py", ""), ("local.py", ""), ("new/a.py", "")]
    {
        project.files.write(file, text);
    }
    project.commit();
    witness(&project).exits(0);
    project.files.write("server.log", "started");
    verify(&project).exits(0);
    project.files.write("local.py", "broken");
    verify(&project).exits(4).says("the rewrite has changed");
    project.replay(&["--evidence", "out/evidence.json", "--rewrite", "new"]).exits(3).says("new is ignored");
}

fn drive(project: &Project, agent: &str) -> Run {
    project.files.run(&["drive", "--base-url", &project.app.url, "--reset", "true", "--agent", agent])
}

#[test]
fn a_drive_keeps_no_fix_that_a_clone_would_lack() {
    let project = Project::without(&["users"]);
    nest(&project);
    drive(&project, "cp answers/users app/")
        .exits(2)
        .says("changed app, which no commit of this repository holds");
    assert!(!project.git(&["log", "--format=%s"]).contains("Match the legacy app"));
}

#[test]
fn a_drive_goes_on_after_an_agent_left_the_index_locked() {
    let project = Project::without(&["users"]);
    drive(&project, "cp answers/users app/; touch .git/index.lock").exits(0);
}

#[test]
fn a_repository_that_git_refuses_is_an_error_and_not_the_lack_of_one() {
    let project = Project::without(&[]);
    // Git's own switch for a repository that another user owns, as one in a container often is.
    let project = Project { files: project.files.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), ..project };
    let project = Project {
        files: project.files.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1"),
        ..project
    };
    witness(&project).exits(3).says("dubious ownership");
    project.replay(&["--shard", "1/2"]).exits(3).says("dubious ownership");
}

#[test]
fn the_weakening_check_works_in_a_hook_of_a_linked_worktree() {
    let project = Project::without(&[]);
    std::fs::create_dir(project.files.path("suite")).unwrap();
    project.git(&["mv", "yardstick.toml", "seed.yaml", "probes", "golden", "inventory", "suite"]);
    project.commit();
    let hook = ".git/hooks/pre-commit";
    project.files.write(
        hook,
        format!("#!/bin/sh\n'{BINARY}' check --suite suite --against HEAD >../said 2>&1\nexit 0"),
    );
    std::fs::set_permissions(project.files.path(hook), PermissionsExt::from_mode(0o755)).unwrap();
    project.git(&["worktree", "add", "--quiet", "linked"]);
    project.files.edit("linked/suite/probes/notes.yaml", "of: notes", "of: none");
    project.git(&["-C", "linked", "commit", "--quiet", "--all", "--message", "edit"]);
    assert!(project.files.read("said").contains("a changed step"), "{}", project.files.read("said"));
}

#[test]
fn a_test_that_the_base_branch_gained_since_is_not_one_that_this_branch_removed() {
    let project = Project::without(&[]);
    project.git(&["branch", "feature"]);
    project.files.write("probes/more.yaml", "probes: [{ name: more, steps: [get: /count] }]");
    project.commit();
    project.git(&["checkout", "--quiet", "feature"]);
    project.files.run(&["check", "--against", "main"]).exits(0);
}

#[test]
fn an_empty_pin_is_none() {
    let project = Project::without(&[]);
    let project = Project { files: project.files.env("YARDSTICK_SUITE_DIGEST", ""), ..project };
    witness(&project).exits(0);
    verify(&project).exits(0);
}

#[test]
fn evidence_is_signed_by_hmac_and_that_of_the_first_release_still_verifies() {
    let project = Project::without(&[]);
    let project = Project { files: project.files.env("YARDSTICK_EVIDENCE_KEY", "key"), ..project };
    witness(&project).exits(0);
    let mut evidence: serde_json::Value =
        serde_json::from_str(&project.files.read("out/evidence.json")).unwrap();
    let seal = std::mem::replace(&mut evidence["seal"], "".into());
    project.files.write("out/content", evidence.to_string());
    let mut openssl = std::process::Command::new("openssl");
    let hmac = openssl.args(["dgst", "-sha256", "-hmac", "key", "-r"]).arg(project.files.path("out/content"));
    assert_eq!(seal, String::from_utf8_lossy(&hmac.output().unwrap().stdout)[..64]);

    std::fs::remove_file(project.files.path("out/content")).unwrap();
    let digest = |text: String| yardstick_golden::digest(format!("key{text}"));
    evidence["seal"] = digest(digest(evidence.to_string())).into();
    project.files.write("out/evidence.json", evidence.to_string());
    verify(&project).exits(0);
}
