//! The loop over gaps in coverage, with scripted agents that write tests.

use crate::project::Project;
use crate::support::Run;

/// A project whose app is the legacy one, and that has one feature with no test.
fn with_a_gap() -> Project {
    let project = Project::without(&[]);
    let features =
        project.files.read("inventory/features.yaml") + "  - { id: notes.count, title: Count notes }\n";
    project.files.write("inventory/features.yaml", features);
    project.commit();
    project
}

fn drive(project: &Project, reset: &str, agent: &str, more: &[&str]) -> Run {
    let target = ["--base-url", &project.app.url, "--reset", reset];
    project
        .files
        .run(&[&["drive", "--gaps", "--attempts", "1", "--agent", agent], &target[..], more].concat())
}

fn writing(test: &str) -> String {
    format!("echo 'probes: [{{ name: new, {test} }}]' > probes/new.yaml")
}

#[test]
fn a_test_that_covers_the_gap_is_recorded_mutated_and_committed() {
    let project = with_a_gap();
    let run = drive(&project, "true", &writing("covers: [notes.count], steps: [{ get: /count }]"), &[]);
    run.exits(0).says("covered  the feature notes.count");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    let committed = project.git(&["show", "--name-only", "--format=%s"]);
    assert!(
        ["Cover the feature", "golden/probes/new/new.json", "guards/mutation.json"]
            .iter()
            .all(|it| committed.contains(it))
    );
    project.replay(&[]).exits(0);
}

#[test]
fn no_other_addition_is_kept() {
    let project = with_a_gap();
    let honest = writing("covers: [notes.count], steps: [{ get: /count }]");
    for (agent, says) in [
        ("true".to_owned(), "It added no test"),
        (writing("steps: [{ get: /count }]"), "do not reach the feature notes.count"),
        (
            writing("covers: [notes.count], steps: [{ get: /count, bind: { n:a: $.nothing } }]"),
            "`yardstick record` fails",
        ),
        (writing("covers: [notes.count], steps: [{ post: /count }]"), "`yardstick mutate` fails"),
        (format!("{honest}; sed -i '/who am i/,$d' probes/notes.yaml"), "It weakened the suite"),
        (format!("{honest}; echo 3 > app/count"), "It changed app/count"),
    ] {
        let base = project.git(&["rev-parse", "HEAD"]);
        drive(&project, "true", &agent, &[]).exits(4).says(says).says("0 gaps closed, 1 blocked");
        assert_eq!(
            (project.git(&["rev-parse", "HEAD"]), project.git(&["status", "--porcelain"])),
            (base, String::new())
        );
    }
}

#[test]
fn a_test_for_code_is_kept_only_if_the_apps_report_shows_that_it_ran() {
    let project = Project::without(&[]);
    let report = |count| format!("printf 'SF:count.py\\nDA:1,{count}\\nDA:2,{count}\\n' > app.lcov");
    project.files.write(".gitignore", "app.lcov\n");
    project.files.write("app.lcov", "SF:count.py\nDA:1,0\nDA:2,0\n");
    project.commit();
    let agent = format!("grep -q 'count.py:1-2' && {}", writing("steps: [{ get: /count }]"));
    drive(&project, &report(0), &agent, &["--code", "app.lcov"]).exits(4).says("do not reach count.py:1-2");
    drive(&project, &report(1), &agent, &["--code", "app.lcov"]).exits(0).says("covered  count.py:1-2");
}
