//! `check --against`, and pinning a replay to a suite's digest.

use crate::project::Project;
use crate::support::json;

const NOTE: &str = "golden/probes/notes/read-a-note.json";

#[test]
fn each_kind_of_weakening_is_named() {
    let project = Project::without(&[]);
    project.replay(&["--ratchet", "--update"]).exits(0);
    project.files.edit("yardstick.toml", "format = 1", "format = 1\ncommands.job = 'bin/job'");
    project.commit();
    let probes = "probes/notes.yaml";
    for (file, old, new, says) in [
        (
            probes,
            "  - name: read a note\n    covers: [notes.read]\n    steps:\n      - get: /note\n",
            "",
            "a removed test: `probes/notes: read a note`",
        ),
        (
            probes,
            "      - get: /count\n        query: { of: notes }\n",
            "",
            "a removed step in `probes/notes: list notes`: get /count",
        ),
        (probes, "of: notes", "of: none", "a changed step"),
        (
            probes,
            "      - get: /note\n",
            "      - get: /note\n    finally: [post: /fix]\n",
            "a changed clean-up",
        ),
        (probes, "      - get: /note\n", "      - post: /fix\n      - get: /note\n", "a new write before"),
        (
            probes,
            "probes:\n",
            "probes:\n  - { name: first, steps: [get: /note], finally: [post: /fix] }\n",
            "a clean-up that writes",
        ),
        ("yardstick.toml", "format = 1", "format = 1\nbrowser.locale = 'de'", "another `browser.locale`"),
        (
            probes,
            "- get: /note\n",
            "- { get: /note, rules: [{ path: $.text, match: ignore, reason: x }] }\n",
            "a new rule: ignore $.text",
        ),
        (
            "yardstick.toml",
            "format = 1",
            "format = 1\nrules = [{ path = '$', match = 'shape', reason = 'x' }]",
            "a new rule for the whole suite",
        ),
        ("yardstick.toml", "format = 1", "format = 1\ntime.tolerance = '3h'", "a wider tolerance"),
        ("yardstick.toml", "format = 1", "format = 1\nsinks.quiet = '1ms'", "a shorter wait"),
        ("yardstick.toml", "format = 1", "format = 1\ntarget.headers.X-As = 'root'", "other headers"),
        ("yardstick.toml", "format = 1", "format = 1\nvocabulary.question = ['pay']", "other words"),
        ("yardstick.toml", "bin/job", "echo done", "another program for the command `job`"),
        (
            NOTE,
            "\"steps\":",
            "\"unawaited\": [\"mail to *\"], \"steps\":",
            "a message that is now allowed: mail to *",
        ),
        (NOTE, "\"text\": \"a\"", "\"text\": \"b\"", "a changed literal: \"a\" became \"b\", at $.text"),
        (NOTE, "${user:me as number; bound}", "${any integer as number}", "a loosened pattern"),
        (NOTE, "${user:me as number; bound}", "${user:me | 9 as number}", "a loosened pattern"),
        (NOTE, "\"status\": 200,", "", "a removed check: `status` is gone"),
        (
            "inventory/features.yaml",
            "title: Read a note",
            "title: Read a note, excluded: too hard",
            "a new exclusion: the feature `notes.read`",
        ),
        (
            "guards/ratchet.yaml",
            "  - \"probes/notes: who am i\"\n",
            "",
            "a shrunken ratchet: `probes/notes: who am i`",
        ),
    ] {
        project.files.edit(file, old, new);
        project.files.run(&["check", "--against", "HEAD"]).exits(4).says(says);
        project.git(&["checkout", "--quiet", "."]);
    }
    std::fs::remove_file(project.files.path(NOTE)).unwrap();
    project.files.run(&["check", "--against", "main"]).exits(4).says("a removed golden");
    project.git(&["checkout", "--quiet", "."]);
    project.files.write("app/count", "{}");
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--everywhere", "--reason", "gone"]).exits(0);
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("a new intended difference");
    std::fs::remove_file(project.files.path("guards/intended.yaml")).unwrap();
    project.replay(&[]).exits(1);
    project.files.run(&["accept", "--all", "--reason", "gone"]).exits(0);
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("a new accepted difference: $.count");
}

#[test]
fn recording_the_rewrite_over_the_goldens_is_a_weakening_and_additions_are_not() {
    let project = Project::without(&[]);
    project.files.edit(
        "probes/notes.yaml",
        "      - get: /note\n",
        "      # First the list.\n      - { get: /notes }\n      - get: /note\n",
    );
    project.files.edit("probes/notes.yaml", "name: who am i", "name: my own user");
    project.files.write("probes/more.yaml", "probes: [{ name: more, steps: [{ get: /count }] }]");
    project.files.run(&["record", "--base-url", &project.app.url, "--prune"]).exits(0);
    project.files.run(&["check", "--against", "HEAD"]).exits(0).says("0 weakenings since HEAD");

    project.files.write("app/count", r#"{"count": 3}"#);
    project.files.record(&project.app).exits(0);
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("2 became 3, at $.count");
    project.files.run(&["check", "--against", "nowhere"]).exits(2).says("is no commit");
}

#[test]
fn a_step_that_mentions_a_table_is_compared_like_any_other() {
    let project = Project::without(&[]);
    project.files.edit("probes/notes.yaml", "of: notes", "of: notes, view: table");
    project.commit();
    project.files.edit("probes/notes.yaml", "of: notes", "of: none");
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("a changed step");
}

#[test]
fn untying_two_generated_values_is_a_weakening() {
    let project = Project::without(&[]);
    let tokens = ["3fa9c01d77be4a52e8f60b19c4d2a7e5", "b81e5f0c29d64a7390fe1c5d8a2b4e67"];
    let record = |second: usize| {
        project.files.write("app/count", json!({"a": tokens[0], "b": tokens[second]}).to_string());
        project.files.record(&project.app).exits(0);
    };
    record(0);
    project.commit();
    record(1);
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("random#1 became another value");
}

#[test]
fn accepting_the_same_difference_for_one_more_row_is_a_weakening() {
    let project = Project::without(&[]);
    let replay = |second: &str| {
        project.files.write("app/notes", json!([{"n": 1, "s": "off"}, {"n": 2, "s": second}]).to_string());
        project.replay(&[]).exits(1);
        project.files.run(&["accept", "--all", "--reason", "meant"]).exits(0);
    };
    project.files.write("app/notes", json!([{"n": 1, "s": "on"}, {"n": 2, "s": "on"}]).to_string());
    project.files.record(&project.app).exits(0);
    replay("on");
    project.files.run(&["next"]).exits(3).says("accepted after the latest replay");
    project.commit();
    replay("off");
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("a new accepted difference: $[1].s");
}

#[test]
fn a_table_that_leaves_the_recorded_schema_is_a_weakening_and_the_ratchet_misses_the_schema() {
    let project = Project::without(&[]);
    let database = rusqlite::Connection::open(project.files.path("app.db")).unwrap();
    database.execute_batch("create table a (id integer); create table b (id integer)").unwrap();
    project.files.write(
        "yardstick.toml",
        "format = 1\nstores.main = { url = 'sqlite:app.db', compare_schema = true }",
    );
    project.files.record(&project.app).exits(0);
    project.replay(&["--ratchet", "--update"]).exits(0);
    project.commit();
    database.execute_batch("drop table b").unwrap();
    project.files.record(&project.app).exits(0);
    project.files.run(&["check", "--against", "HEAD"]).exits(4).says("`b` is gone");
    project.files.edit("yardstick.toml", "true", "false");
    project.replay(&["--ratchet"]).exits(4).says("`schema` passed before");
}

#[test]
fn a_pinned_replay_fails_when_the_suite_changes_and_not_when_the_ratchet_grows() {
    let project = Project::without(&[]);
    let digest = project.files.run(&["digest"]).exits(0).stdout;
    project.replay(&["--pin", digest.trim(), "--ratchet", "--update"]).exits(0);
    project.files.write("seed.yaml", project.files.read("seed.yaml").replace('\n', "\r\n"));
    project.replay(&["--pin", digest.trim()]).exits(0);
    project.files.edit(
        "probes/notes.yaml",
        "- get: /note\n",
        "- { get: /note, rules: [{ path: $, match: ignore, reason: x }] }\n",
    );
    project.replay(&["--pin", digest.trim()]).exits(4).says("it is pinned to");
}
