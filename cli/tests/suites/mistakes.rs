//! A mistake in a suite is exit 2, with its line and what to do, before any request is sent.

use crate::support::*;

#[track_caller]
fn refused(files: &[(&str, &str)], place: &str, help: &str) {
    let app = App::new(|_| Reply::text("ok"));
    Suite::new(files).record(&app).exits(2).says(&format!("--> {place}")).says(help);
    assert!(app.requests().is_empty());
}

#[test]
fn a_mistaken_step_names_its_line_and_its_cure() {
    for (step, help) in [
        ("gett: /a", "did you mean `get`?"),
        ("{ get: /a, qeury: { a: 1 } }", "did you mean `query`?"),
        ("{ get: /a, expect: 200 }", "no expected values"),
        ("{ get: /a, post: /b }", "start each step with `- `"),
        ("{ get: /a, get: /b }", "comes twice"),
        ("{ post: /a, json: {}, form: {} }", "keep one of them"),
        ("{ post: /a, body: { a: 1 } }", "use `json`"),
        ("{ post: /a, body: { file: none.txt } }", "cannot read `none.txt`"),
        ("{ post: /a, body: { file: ../up.txt } }", "inside the suite"),
        ("{ post: /a, json: { id: ${task:x} } }", "quote it"),
        ("{ post: /a, json: [${task:x}] }", "quote it"),
        ("{ post: /a, json: { text: !include a.txt } }", "the YAML tag `!include`"),
        ("{ get: /a, bind: { 'a:b': $[0].id } }", "quote it"),
        ("{ get: /a, bind: { id: $.id } }", "a kind and a name"),
        ("{ get: /a, bind: { 'a:b': id } }", "JSONPath"),
        ("{ get: /a, bind: { 'a:b': { regex: '(' } } }", "not a regular expression"),
        ("{ get: /a, bind: { 'env:b': $.id } }", "reserved"),
        ("get: /a/${task:Lanch}", "did you mean `task:Launch`?"),
        ("{ get: /a, pages: { next: '$[${page:x}]' } }", "is not bound"),
        ("get: /a/${id}", "`$${`"),
        ("get: /a/${today+3x}", "`+30d`"),
        ("get: http://127.0.0.1/a", "a path, not a host"),
        ("{ get: /a, as: anonymus }", "did you mean `anonymous`?"),
        ("{ get: /a, headers: { 'a b': c } }", "not a header's name"),
        ("{ get: /a, timeout: soon }", "such as `500ms`"),
        ("{ get: /a, follow: yes }", "`true` or `false`"),
        ("{ delete: /a, until: $.ok }", "only with a read"),
        ("{ get: /a, pages: all }", "write `link`"),
        ("{ get: /a, rules: [{ path: $.a, match: ignore }] }", "say why"),
        ("{ get: /a, rules: [{ path: $.a, match: ignore, reason: ' ' }] }", "say why"),
        ("{ get: /a, rules: [{ path: $.a, match: unorderd, reason: x }] }", "did you mean `unordered`?"),
        ("rpc: ping", "set `rpc_path`"),
        ("sql: select 1", "[stores.main]"),
        ("use: nothing", "no fragment `nothing`"),
        ("sleep: 2", "waits for a condition"),
    ] {
        let text = format!(
            "probes:\n  - name: one\n    steps:\n      - {{ get: /, bind: {{ 'task:Launch': $.id }} }}\n      - {step}\n"
        );
        refused(&[("probes/a.yaml", &text)], "probes/a.yaml:5", help);
    }
}

#[test]
fn a_mistaken_file_of_probes_names_its_line_and_its_cure() {
    for (text, line, help) in [
        ("```yaml\nprobes: []\n```", 1, "Markdown fence"),
        ("probes:\n  - name:\u{a0}one\n    steps: []", 3, "no-break space"),
        ("probe: []", 1, "did you mean `probes`?"),
        ("- name: one\n  steps: []", 1, "put `probes:` above"),
        ("probes:\n  - { name: one, steps: [] }", 2, "could never fail"),
        ("probes:\n  - { steps: [{ get: / }] }", 2, "`name` is missing"),
        ("probes:\n  - { name: a, steps: [get: /a] }\n  - { name: a, steps: [get: /b] }", 3, "rename one"),
        ("probes:\n\t- name: one", 2, "plain spaces"),
        ("probes:\n  - name: tasks: all", 2, "quote text that holds `: `"),
        ("probes: []\n---\nprobes: []", 3, "second YAML document"),
        (
            "probes:\n  - { name: a, steps: [{ get: /, bind: { 'a:b': $ } }] }\n  - { name: b, steps: [get: '/${a:b}'] }",
            3,
            "not bound",
        ),
        (
            "fragments:\n  - { name: f, steps: [use: f] }\nprobes: [{ name: a, steps: [use: f] }]",
            2,
            "uses itself",
        ),
        (
            "fragments: [{ name: f, inputs: [x], steps: [get: /a] }]\nprobes: [{ name: a, steps: [use: f] }]",
            2,
            "add `with: { x:",
        ),
        (
            "fragments: [{ name: f, steps: [{ get: /, bind: { 'a:b': $ } }] }]\nprobes: [{ name: a, steps: [use: f, get: '/${a:b}'] }]",
            2,
            "not bound",
        ),
    ] {
        refused(&[("probes/a.yaml", text)], &format!("probes/a.yaml:{line}"), help);
    }
    refused(&[("seed.yaml", "seed: []\nsnapshots: []")], "seed.yaml:2", "did you mean `snapshot`?");
}

#[test]
fn a_mistaken_setting_names_its_line_and_its_cure() {
    for (text, help) in [
        ("[target]\nstart\u{a0}= 'x'", "no-break space"),
        ("[target]\nbaseurl = 'x'", "did you mean `base_url`?"),
        ("[target]\nstart = ./run", "straight quotes"),
        ("[target]\nbase_url = '${a:b}'", "`${env:NAME}`"),
        ("\n[identity.admin]", "did you mean `identities`?"),
        ("\n[identities.anonymous]", "built in"),
        ("identities.a.default = true\nidentities.b.default = true", "keep one default"),
        ("[stores.main]\nurl = 'app.db'", "`sqlite:`"),
        ("[time]\nzone = 'Mars'", "Europe/Berlin"),
    ] {
        refused(&[("yardstick.toml", &format!("format = 1\n{text}"))], "yardstick.toml:3", help);
    }
    refused(&[("yardstick.toml", "")], "yardstick.toml:1", "format = 1");
    refused(&[("yardstick.toml", "format = 2")], "yardstick.toml:1", "upgrade yardstick");
}

#[test]
fn mistakes_in_several_tests_are_all_shown_with_their_lines() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "gett: /a"), ("two", "psot: /b")]))]);
    suite
        .run(&["check"])
        .exits(2)
        .says("probes/a.yaml:2")
        .says("probes/a.yaml:3")
        .says("| ")
        .says("psot: /b");
}
