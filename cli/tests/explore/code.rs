//! `coverage --code`, and what comes of it; and confirming that tests cover features.

use crate::support::Suite;

/// Each says that `add` in lines 1 to 3 ran, and that `drop` in lines 5 to 8 did not.
const REPORTS: [(&str, &str); 4] = [
    (
        "lcov",
        "TN:\nSF:app/shop.py\nFN:1,3,add\nFN:5,drop\nFNDA:2,add\nFNDA:0,drop\nFNL:0,1\nDA:2,2\nDA:3,2\nDA:6,0\nDA:7,0\nDA:8,0\nend_of_record\n",
    ),
    (
        "cobertura",
        r#"<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><sources><source>app</source></sources>
        <class filename="shop.py"><methods><method name="add"><lines><line number="2" hits="2"/><line number="3" hits="2"/></lines></method>
        <method name="drop"><lines><line number="6" hits="0"/></lines></method></methods>
        <lines><line number="7" hits="0"/><line number="8" hits="0"/></lines></class></coverage>"#,
    ),
    (
        "clover",
        r#"<coverage><project><file name="app/shop.py"><line num="1" type="method" name="add" count="2"/><line num="2" type="stmt" count="2"/>
        <line num="3" type="cond" truecount="1" falsecount="0"/><line num="5" type="method" name="drop" count="0"/><line num="6" type="stmt" count="0"/>
        <line num="7" type="stmt" count="0"/><line num="8" type="stmt" count="0"/></file></project></coverage>"#,
    ),
    (
        "jacoco",
        r#"<report><package name="app"><class name="app/Shop" sourcefilename="shop.py">
        <method name="add" line="2"><counter type="METHOD" missed="0" covered="1"/></method>
        <method name="drop" line="6"><counter type="METHOD" missed="1" covered="0"/></method></class><sourcefile name="shop.py">
        <line nr="2" ci="3"/><line nr="3" ci="1"/><line nr="6" ci="0"/><line nr="7" ci="0"/><line nr="8" ci="0"/></sourcefile></package></report>"#,
    ),
];

#[test]
fn every_format_gives_the_same_shares_and_names_what_never_ran() {
    let suite = Suite::new(&REPORTS);
    suite.write("app/shop.py", "def add():\n  a\n  b\n\ndef drop():\n  empty_the_basket\n  d\n  e\n");
    for (format, _) in REPORTS {
        let run = suite.run(&["coverage", "--write", "--code", format]).exits(0);
        run.says("lines 2 of 5 (40%), functions 1 of 2 (50%)").says("3 lines  shop.py:").says("-8 drop");
        assert!(suite.read("inventory/code.md").contains("-8 drop"));
        suite
            .run(&["next", "--gap"])
            .exits(0)
            .says("# Make this code of the legacy app run")
            .says("6    empty_the_basket");
    }
}

#[test]
fn a_line_counts_if_any_report_ran_it_and_the_largest_stretch_comes_first() {
    let profile = "mode: set\nshop/a.go:1.1,2.9 2 0\nshop/a.go:4.1,4.9 1 0\nshop/a.go:6.1,9.9 3 0\nshop/vendor/b.go:1.1,50.2 9 0\n";
    let suite = Suite::new(&[("one.out", profile), ("two.out", "mode: count\r\nshop/a.go:4.1,4.9 1 12\r\n")]);
    let run = suite.run(&["coverage", "--code", "one.out", "two.out", "--skip-code", "*/vendor/*"]).exits(0);
    run.says("lines 1 of 7 (14%)\n").says("4 lines  a.go:6-9\n    2 lines  a.go:1-2");
}

#[test]
fn a_report_that_cannot_be_read_is_an_error_at_its_line() {
    for (text, message) in [
        ("SF:a.c\nDA:1,1\nDA:two,1\n", "report:3"),
        ("mode: set\na.go:9.1,2.1 1 1\n", "report:2"),
        ("<coverage>\n<class></coverage>", "report:2"),
        ("{\"total\": 1}", "no report of code coverage"),
        ("<coverage></coverage>", "no line of code is listed"),
    ] {
        Suite::new(&[("report", text)]).run(&["coverage", "--code", "report"]).exits(2).says(message);
    }
}

#[test]
fn a_proposed_test_is_confirmed_by_one_command_and_its_file_keeps_its_layout() {
    let probes = "# Mine\nprobes:\n  - name: add an invoice\n    steps: [{ post: /invoices }]\n  \
                  - { name: list the customers, covers: [old], steps: [{ get: /customers }] }\n";
    let features = "features: [{ id: old, title: Old }, { id: F1, title: Create invoices }, { id: F2, title: Show customers }, \
                    { id: F3, title: Print a receipt }]";
    let suite = Suite::new(&[("probes/a.yaml", probes), ("inventory/features.yaml", features)]);
    let run = suite.run(&["coverage", "--propose"]).exits(0);
    run.says("Create invoices\n  1  probes/a: add an invoice")
        .says("Print a receipt\n  no test has its words");
    suite.run(&["coverage", "--confirm", "F1", "F3"]).exits(2).says("`F3` names no test");
    assert_eq!(suite.read("probes/a.yaml"), probes);
    suite
        .run(&["coverage", "--confirm", "F1", "F2=1", "F3=probes/a: add an invoice"])
        .exits(0)
        .says("4 of 4 covered");
    let expected = probes
        .replace("    steps", "    covers: [\"F3\", \"F1\"]\n    steps")
        .replace("[old]", "[\"F2\", old]");
    assert_eq!(suite.read("probes/a.yaml"), expected);
}
