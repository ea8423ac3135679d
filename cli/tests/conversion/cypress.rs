//! `import cypress` on the demo's app, and the work that it leaves.

use std::process::Command;

use crate::rig::{demo_suite, repository, turn};
use crate::support::{App, Reply, Suite};

fn commit_all(suite: &Suite) {
    let script = "git init -q && git config user.name t && git config user.email t@example.invalid && git add . && git commit -qm all";
    assert!(Command::new("sh").args(["-c", script]).current_dir(suite.root()).status().unwrap().success());
}

#[test]
fn specs_become_proven_flows_and_what_is_left_may_not_be_done_by_loosening_a_check() {
    let Some(_turn) = turn(1) else { return };
    let (suite, specs) =
        (demo_suite().env("BOB_PASSWORD", "demo-bob-password"), repository("cli/tests/conversion/cypress"));
    suite.edit("yardstick.toml", "[target]", "[browser]\ntimeout = \"3s\"\n\n[target]");
    let run = suite.run(&["import", "cypress", &specs.to_string_lossy()]).exits(0);
    let run = run.says("1 of 4 tests done").says("1 became flows, 1 recorded, 1 kill their mutants");
    let run = run
        .says("checks carry 4 of the 5 reads")
        .says("`should(\"eq\", \"Dashboard\")` at cypress/e2e/board.cy.js:21 does not hold");
    run.says("a flow stubs no requests").says("it is skipped");
    let flows = suite.read("flows/cypress.yaml");
    assert!(
        flows.contains("- see: { role: listitem }\n        count: 3\n") && flows.contains("as: bob-browser"),
        "{flows}"
    );

    suite.run(&["next", "--gap"]).exits(0).says("Add a check with `name: old read 3`").says("have.css");
    commit_all(&suite);
    let loosen = "sed -i '/count: 3/d; s/see: { role: listitem }$/see: { role: list }/' flows/cypress.yaml";
    let run = suite.run(&["drive", "--gaps", "--attempts", "1", "--agent", loosen]).exits(4);
    run.says("A check of an old test may not be removed or loosened");
    assert_eq!(suite.read("flows/cypress.yaml"), flows);

    suite.write("flows/cypress.yaml", format!("{flows}      - {{ snapshot: page, name: old read 3 }}\n"));
    suite.run(&["next", "--gap"]).exits(0).says("Write the flow `the board > shows a stubbed task`");
}

#[test]
fn specs_that_cannot_be_read_are_named_before_any_app_is_started() {
    let import = |file: &str, spec: &str| Suite::new(&[(file, spec)]).run(&["import", "cypress", "."]);
    import("a.cy.js", "it('a', () => {\n  cy.get(;\n})").exits(2).says("a.cy.js:2");
    import("a.cy.js", "describe('none', () => {})").exits(3).says("has no test");
    import("a.cy.js", "while (true) {}").exits(2).says("does not come to an end");
    import("a.cy.js", &format!("{}1{}", "[".repeat(5000), "]".repeat(5000))).exits(2).says("nests more than");
    let typed = "\u{feff}const n = <number>1;\r\nit(`a ${n as number}`, function (this: Mocha.Context): void {});\r\n";
    let suite = Suite::new(&[("a.cy.ts", typed)]);
    suite.run(&["import", "cypress", ".", "--base-url", "http://127.0.0.1:9"]).exits(2).says("--disposable");
    suite.run(&["import", "cypress", "missing"]).exits(2).says("missing");
}

#[test]
fn a_check_keeps_the_place_and_the_state_that_the_spec_asserted_and_a_typed_token_is_not_written() {
    const SPEC: &str = "beforeEach(() => cy.visit('/'));
        it('place', () => cy.get('#door').should('have.text', 'Open'));
        it('state', () => cy.get('button:enabled').should('exist'));
        it('address', () => cy.get('a[href=\"/help\"]').should('exist'));
        it('token', () => cy.get('input').type('Tok4455Secret').should('have.value', 'Tok4455Secret'));
        it('throws', () => { cy.get('#door').should(($it) => { if ($it.text() !== 'Open') throw 'shut' }); throw 'no' });";
    let Some(_turn) = turn(0) else { return };
    let app = |[door, gate, state, path]: [&'static str; 4]| {
        App::new(move |_| {
            Reply::html(format!(
                "<p>Door <b id=door>{door}</b><p>Gate <b>{gate}</b><p><button {state}>Save</button> <a href={path}>Help</a> <input aria-label='API token'>"
            ))
        })
    };
    let (legacy, broken) = (app(["Open", "Shut", "", "/help"]), app(["Shut", "Open", "disabled", "/other"]));
    let config = "format = 1\n[browser]\ntimeout = \"1s\"\n";
    let suite = Suite::new(&[("yardstick.toml", config), ("a.cy.js", SPEC)]);
    let run =
        suite.run(&["import", "cypress", "a.cy.js", "--disposable", "--base-url", &legacy.url]).exits(0);
    run.says("4 became flows").says("`throw 'no'` at a.cy.js:6 fails").says("API_TOKEN");
    assert!(!suite.read("flows/cypress.yaml").contains("Tok4455Secret"));
    let mapping = suite.read("conversion/cypress.yaml");
    assert!(mapping.contains("`throw 'shut'`") && !mapping.contains("Tok4455Secret"), "{mapping}");

    let suite = suite.env("API_TOKEN", "Tok4455Secret");
    suite.record_each_once(&legacy).exits(0);
    let run = suite.replay(&broken).exits(1);
    assert_eq!(["place", "state", "address"].map(|name| run.verdict(name)), ["differs"; 3]);
    assert_ne!(run.verdict("token"), "differs");
}
