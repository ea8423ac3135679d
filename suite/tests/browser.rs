//! Loading flows: what is understood, and what is refused because it could never fail.

use std::path::Path;
use std::time::Duration;

use yardstick_suite::{Invalid, Layer, Step, Suite};

fn load(config: &str, files: &[(&str, &str)]) -> Result<Suite, Invalid> {
    let root = tempfile::tempdir().expect("a temporary folder");
    let config = format!("format = 1\n{config}");
    for (file, text) in [("yardstick.toml", config.as_str())].iter().chain(files) {
        let path = root.path().join(file);
        std::fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        std::fs::write(path, text).expect("a file");
    }
    Suite::load(root.path())
}

/// A suite of one flow, whose first step is on line 4.
fn flow(steps: &[&str]) -> Result<Suite, Invalid> {
    let steps: String = steps.iter().map(|step| format!("      - {step}\n")).collect();
    load("", &[("flows/a.yaml", &format!("flows:\n  - name: a\n    steps:\n{steps}"))])
}

fn steps(steps: &[&str]) -> Vec<Step> {
    flow(steps).expect("a valid flow").tests.remove(0).steps
}

#[track_caller]
fn assert_refused(steps: &[&str], line: usize, message: &str, cure: &str) {
    let error = flow(steps).expect_err("an invalid flow").0.remove(0);
    assert_eq!(error.at.to_string(), format!("flows/a.yaml:{line}"), "{error}");
    assert!(error.message.contains(message), "{error}");
    assert!(error.help.as_ref().is_some_and(|help| help.contains(cure)), "{error}");
}

#[test]
fn the_demo_flows_load() {
    let suite = Suite::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo/suite")).unwrap();
    assert!(suite.tests.iter().any(|test| test.layer == Layer::Flow));
}

#[test]
fn an_unknown_role_is_refused() {
    assert_refused(&["absent: { role: buton }"], 4, "not an ARIA role", "`button`");
    assert_refused(&["see: { text: A, within: { role: tr } }"], 4, "not an ARIA role", "`row`");
}

#[test]
fn css_and_xpath_are_refused() {
    assert_refused(&["see: { css: .save }"], 4, "markup", "role: button");
    assert_refused(&["see: { xpath: //a }"], 4, "markup", "role: button");
    assert_refused(&["see: '#save'"], 4, "expected a locator", "role: button");
}

#[test]
fn a_sleep_is_refused() {
    assert_refused(&["goto: /", "sleep: 2s"], 5, "never for a time", "`see`");
    assert_refused(&["{ click: { text: A }, wait: 500ms }"], 4, "never for a time", "`see`");
}

#[test]
fn nth_needs_a_reason() {
    assert_refused(&["see: { role: row, nth: 2 }"], 4, "no reason", "`reason`");
    assert!(flow(&["see: { role: row, nth: 2, reason: ' ' }"]).is_err());
    assert!(flow(&["see: { role: row, nth: 0, reason: sorted }"]).is_err());
    assert!(flow(&["see: { role: row, nth: last, reason: sorted }"]).is_ok());
}

#[test]
fn a_flow_with_no_check_is_refused() {
    assert_refused(&["goto: /", "click: { text: A }"], 2, "checks nothing", "`see`");
}

#[test]
fn a_request_is_a_check_only_once_the_journey_has_begun() {
    assert_refused(&["post: /tasks", "goto: /"], 2, "checks nothing", "`see`");
    assert!(flow(&["goto: /", "get: /tasks"]).is_ok());
}

#[test]
fn gone_must_have_matched_earlier() {
    assert_refused(&["see: { text: Draft }", "gone: { text: Darft }"], 5, "never fail", "{ text: Draft }");
    assert_refused(&["absent: { text: A }", "gone: { text: A }"], 5, "never fail", "`see` it first");
    assert_refused(&["gone: { text: A }", "see: { text: A }"], 4, "never fail", "`see` it first");
}

#[test]
fn gone_accepts_what_was_used_in_any_key_order_or_as_a_container() {
    let click = "click: { name: Save, role: button, within: { role: dialog } }";
    assert!(flow(&[click, "gone: { within: { role: dialog }, role: button, name: Save }"]).is_ok());
    assert!(flow(&[click, "gone: { role: dialog }"]).is_ok());
}

#[test]
fn a_count_of_zero_and_a_glob_for_every_url_are_refused() {
    assert_refused(&["{ see: { text: A }, count: 0 }"], 4, "any wrong locator", "`absent`");
    assert_refused(&["url: /*"], 4, "never fail", "path");
}

#[test]
fn absent_needs_a_witness_unless_it_has_a_reason() {
    let steps = steps(&["absent: { text: 'No: way' }", "{ absent: { text: B }, reason: never shown }"]);
    let witness = |step: &Step| step.browser().unwrap().needs_witness().map(ToString::to_string);
    assert_eq!(steps.iter().map(witness).collect::<Vec<_>>(), [Some("{ text: \"No: way\" }".into()), None]);
}

#[test]
fn a_read_must_bind_from_the_page() {
    assert_refused(&["read: url"], 4, "binds nothing", "regex");
    assert_refused(&["{ read: url, bind: { 'a:b': { header: x } } }"], 4, "cannot bind", "regex");
}

#[test]
fn goto_names_no_host() {
    assert_refused(&["goto: http://127.0.0.1/a"], 4, "not a host", "`/`");
}

#[test]
fn a_symbol_in_a_locator_must_be_bound() {
    let see = "see: { role: link, within: { role: row, containing: '${task:A}' } }";
    assert_refused(&[see], 4, "not bound", "bind it");
    assert!(flow(&["{ read: url, bind: { 'task:A': { regex: '\\d+' } } }", see]).is_ok());
}

#[test]
fn browser_steps_stand_only_in_flows_and_browser_logins() {
    for result in [
        load("", &[("probes/a.yaml", "probes: [{ name: a, steps: [{ goto: / }] }]")]),
        load("", &[("seed.yaml", "seed: [{ goto: / }]")]),
        load("[identities.a]\nlogin = [{ goto = '/' }]", &[]),
        flow(&["{ get: /a, each: { bind: { 'a:b': '$[*]' }, steps: [{ goto: / }] } }"]),
    ] {
        assert!(result.unwrap_err().to_string().contains("a browser step cannot stand in"));
    }
}

#[test]
fn only_snapshots_and_downloads_are_frozen() {
    let steps = steps(&["goto: /", "see: { text: A }", "snapshot: page", "download: { text: A }"]);
    assert_eq!(steps.iter().map(Step::is_frozen).collect::<Vec<_>>(), [false, false, true, true]);
}

#[test]
fn a_filled_password_is_a_secret_and_is_in_no_label() {
    let config = "[identities.a]\nbrowser_login = [{ fill = { label = 'Password' }, with = 'hunter2' }]";
    let suite = load(config, &[]).unwrap();
    let identity = &suite.config.identities["a"];
    assert_eq!(identity.secrets()[0].source, "hunter2");
    assert_eq!(identity.browser_login[0].label, "fill { label: Password }");
}

#[test]
fn a_missing_upload_is_found_on_loading() {
    assert_refused(&["{ upload: { text: A }, file: no.txt }", "snapshot: page"], 4, "cannot read", "path");
}

#[test]
fn browser_settings_have_defaults_and_are_strict() {
    let browser = load("[browser]\nviewport = '800x600'", &[]).unwrap().config.browser;
    assert_eq!((browser.viewport, browser.timeout, browser.retries), ((800, 600), Duration::from_secs(5), 0));
    for wrong in ["viewport = '0x0'", "server = 'localhost'", "retry = 1"] {
        assert!(load(&format!("[browser]\n{wrong}"), &[]).is_err(), "{wrong}");
    }
}
