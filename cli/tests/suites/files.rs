//! Files as other systems and editors save them.

use std::collections::BTreeSet;

use crate::support::*;

fn app(word: &'static str) -> App {
    App::new(move |request| Reply::json(json!({"sent": request.text(), "word": word})))
}

#[test]
fn line_endings_boms_and_encodings_change_no_verdict() {
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[target]\nheaders = { X-City = 'Tromsø' }\n"),
        ("seed.yaml", "seed:\n  - post: /a\n    body: |\n      one\n      twö\n"),
        ("probes/a.yaml", "probes:\n  - name: café\n    steps:\n      - get: /a\n"),
    ]);
    suite.record(&app("é")).exits(0);
    let spellings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
    ];
    for spelling in spellings {
        let copy = suite.copy();
        copy.files("").iter().for_each(|(path, text)| copy.write(path, spelling(text)));
        copy.replay(&app("é")).exits(0);
        assert_eq!(copy.replay(&app("e")).exits(1).paths("café"), ["$.word"]);
    }
}

#[test]
fn layout_comments_anchors_and_step_names_do_not_make_a_golden_stale() {
    let suite = Suite::new(&[(
        "probes/a.yaml",
        &probes(&[("one", "{ get: /a, query: { n: 1 } }, { get: /a, query: { n: 1 } }")]),
    )]);
    suite.record(&app("x")).exits(0);
    let respelled = "---\n# reads\nprobes:\n- steps:\n  - &read\n    query: {n: 1}\n    get: '/a'\n  - <<: *read\n    name: again\n  name: one\n";
    suite.write("probes/a.yaml", respelled);
    suite.replay(&app("x")).exits(0);
}

#[test]
fn any_test_name_gets_a_distinct_portable_golden_file() {
    let long = "long ".repeat(80);
    let names = ["a/b", "a b", "A B", "a-b", "../up", "café", "cafe", "任务", "con", "what?: *", long.trim()];
    let suite = Suite::new(&[("probes/a.yaml", &probes(&names.map(|name| (name, "{ get: /a }"))))]);
    suite.record(&app("x")).exits(0);
    let files: BTreeSet<_> = suite.files("golden").into_keys().map(|file| file.to_lowercase()).collect();
    assert_eq!(files.len(), names.len());
    for file in files {
        let name = file.strip_prefix("golden/probes/a/").unwrap().strip_suffix(".json").unwrap();
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        assert!(is_plain && name.len() < 100 && name != "con", "{file}");
    }
    assert_eq!(suite.replay(&app("x")).exits(0).ids().len(), names.len());
}

#[test]
fn a_stray_byte_is_a_warning_in_a_suites_file_and_an_error_in_a_golden() {
    let (suite, tests) = (Suite::new(&[]), probes(&[("one", "{ post: /a, body: café }")]));
    suite.write("probes/a.yaml", [tests.as_bytes(), b"# d\xe9j\xe0 vu\n"].concat());
    suite.record_each_once(&app("x")).exits(0).says("probes/a.yaml:3: this line is not UTF-8");
    suite.run(&["check"]).says("probes/a.yaml:3: this line is not UTF-8");

    suite.write("probes/a.yaml", &tests);
    suite.record_each_once(&app("x")).exits(0).never_says("UTF-8");
    let golden = suite.read("golden/probes/a/one.json");
    let (before, after) = golden.split_once("\"x\"").unwrap();
    suite.write("golden/probes/a/one.json", [before.as_bytes(), b"\"\xe9\"", after.as_bytes()].concat());
    let place = format!("golden/probes/a/one.json:{}", before.lines().count());
    suite.run(&["check"]).exits(2).says("it is not UTF-8").says(&place);
}

#[test]
fn links_are_followed_and_each_folder_is_read_once() {
    let (suite, elsewhere) =
        (Suite::new(&[("probes/real/a.yaml", &probes(&[("one", "get: /a")]))]), Suite::new(&[]));
    elsewhere.write("more/b.yaml", probes(&[("two", "get: /b")]));
    let link = |target: &std::path::Path, name| std::os::unix::fs::symlink(target, suite.path(name)).unwrap();
    for (target, name) in [(".", "probes/loop"), ("..", "probes/up"), ("real", "probes/alias")] {
        link(target.as_ref(), name);
    }
    link(&elsewhere.path("more"), "probes/more");
    link(&elsewhere.path("kept"), "golden");
    link(&elsewhere.path("lists"), "inventory");
    std::fs::create_dir(elsewhere.path("lists")).unwrap();
    for word in ["old", "new"] {
        suite.record_each_once(&app(word)).exits(0);
        assert!(suite.path("golden").is_symlink() && elsewhere.path("lists/traffic.json").exists());
        assert!(elsewhere.read("kept/probes/real/a/one.json").contains(word));
    }
    assert_eq!(suite.replay(&app("new")).exits(0).ids(), ["probes/more/b: two", "probes/real/a: one"]);
}
