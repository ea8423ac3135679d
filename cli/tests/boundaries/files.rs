//! Files that the app writes.

use std::path::PathBuf;

use crate::support::*;

const PROBES: &str = r#"probes:
  - name: export
    steps:
      - { post: /exports, bind: { "export:A": $.id } }
      - { files: "${data_dir}/exports/${export:A}/**", count: 2, timeout: 2s }
      - { files: "${data_dir}/exports/*.tmp", count: 0, timeout: 1s }
"#;

/// An app that writes `files` into a new folder for each export.
fn exporter(folder: PathBuf, files: &'static [(&str, &str)]) -> App {
    App::new(move |request| {
        let id = format!("{:032x}", fastrand::u128(..));
        for (name, content) in files.iter().filter(|_| request.route().0 == "POST") {
            let path = folder.join("exports").join(&id).join(name);
            std::fs::create_dir_all(folder.join("exports").join(&id).join("meta")).unwrap();
            std::fs::write(path, content.replace("ID", &id)).unwrap();
        }
        Reply::json(json!({"id": id}))
    })
}

fn run(suite: &Suite, command: &str, files: &'static [(&str, &str)]) -> Run {
    let data = tempfile::tempdir().unwrap();
    let app = exporter(data.path().to_owned(), files);
    suite.run(&[command, "--base-url", &app.url, "--data-dir", data.path().to_str().unwrap()])
}

#[test]
fn files_are_compared_by_name_and_by_what_they_mean() {
    const ROWS: (&str, &str) = ("rows.csv", "item,price\nSaw,12\nAxe,9\n");
    const ABOUT: (&str, &str) = ("meta/about.json", r#"{"export": "ID", "rows": 2}"#);
    let suite = Suite::new(&[("probes/a.yaml", PROBES)]);
    run(&suite, "record", &[ROWS, ABOUT]).exits(0);
    let respelled = &[
        ("rows.csv", "\"item\",\"price\"\r\n\"Saw\",12\r\n\"Axe\",9\r\n"),
        ("meta/about.json", r#"{"rows":2,"export":"ID"}"#),
        (".lock", ""),
    ];
    run(&suite, "replay", respelled).exits(0);
    run(&suite, "replay", &[("rows.csv", "item,price\nSaw,13\nAxe,9\n"), ABOUT]).exits(1).says("13");
    run(&suite, "replay", &[ROWS]).exits(1).says("about.json");
    run(&suite, "replay", &[ROWS, ABOUT, ("debug.log", "x")]).exits(1).says("debug.log");
    run(&suite, "replay", &[ROWS, ABOUT, ("../left.tmp", "x")]).exits(1).says("left.tmp");
}

#[test]
fn a_pattern_that_matches_nothing_is_not_frozen_unasked() {
    let suite = Suite::new(&[(
        "probes/a.yaml",
        "probes: [{ name: a, steps: [{ files: '${data_dir}/typo/*', timeout: 100ms }] }]",
    )]);
    assert_ne!(run(&suite, "record", &[]).says("write `count: 0`").code, 0);
}

#[test]
fn a_value_from_the_app_is_no_wildcard_and_cannot_leave_the_folder() {
    let steps = "[{ get: /name, bind: { 'file:A': $.name } }, { files: 'out/${file:A}', timeout: 100ms }]";
    let suite = Suite::new(&[
        ("probes/a.yaml", &format!("probes: [{{ name: a, steps: {steps} }}]")),
        ("out/a.txt", "text"),
    ]);
    for (name, advice) in
        [("*.txt", "check the pattern"), ("../yardstick.toml", "can stand in a file's path")]
    {
        assert_ne!(suite.record(&App::new(move |_| Reply::json(json!({"name": name})))).says(advice).code, 0);
    }
}

#[test]
fn the_same_letters_in_another_encoding_differ() {
    let suite = Suite::new(&[
        ("probes/a.yaml", "probes: [{ name: a, steps: [files: menu.txt] }]"),
        ("menu.txt", "café"),
    ]);
    let app = App::new(|_| Reply::text("ok"));
    suite.record(&app).exits(0);
    suite.write("menu.txt", b"caf\xe9");
    suite.replay(&app).exits(1).says("not UTF-8");
}
