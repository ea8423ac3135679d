//! What passes through the proxy, or is done in the browser, becomes a test that replays.
#![allow(clippy::unwrap_used)]

mod support;

use std::io::{Read, Write};
use std::net::TcpStream;

use support::{App, BINARY, Reply, Suite, closed_port, eventually};

/// Sends one request, and gives the whole response.
fn send(port: u16, head: &str) -> String {
    let (mut stream, mut response) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), String::new());
    write!(stream, "{head}\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn the_proxy_keeps_a_client_on_it_and_writes_its_probe_on_ctrl_c() {
    let app = App::new(|request| {
        Reply::html(format!("<a href='{}/next'>on</a>", request.origin()))
            .header("Location", format!("{}/next", request.origin()))
            .header("Set-Cookie", "sid=1; Domain=app.test; Secure; HttpOnly")
    });
    let (suite, port) = (Suite::new(&[]), closed_port().1.local_addr().unwrap().port());
    let running = suite.start(&["capture", "--base-url", &app.url, "--port", &port.to_string()]);
    eventually("the proxy listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    let own = format!("http://127.0.0.1:{port}");
    let response = send(
        port,
        &format!("GET /page HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nOrigin: {own}\r\nReferer: {own}/a"),
    );
    assert_eq!(response.matches(&format!("{own}/next")).count(), 2, "{response}");
    assert!(response.contains("sid=1; HttpOnly"), "{response}");
    let seen = &app.requests_to("/page")[0];
    assert_eq!([seen.origin().as_str(), seen.header("origin").unwrap()], [&app.url; 2]);
    assert_eq!(seen.header("referer").unwrap(), format!("{}/a", app.url));
    assert!(send(port, "GET /foreign HTTP/1.1\r\nHost: other.test").starts_with("HTTP/1.1 421"));
    running.interrupt();
    running.finish().exits(130).says("wrote probes/capture.yaml (1 step)");
    assert!(suite.read("probes/capture.yaml").ends_with("- get: /page\n"));
}

#[test]
fn a_capture_of_nothing_writes_nothing() {
    let (suite, app) = (Suite::new(&[]), App::new(|_| Reply::empty(204)));
    suite.run(&["capture", "--base-url", &app.url, "--", "true"]).exits(3).says("no requests");
    suite.run(&["capture", "--base-url", &app.url, "--", "./missing"]).exits(2).says("cannot run");
    assert!(suite.files("probes").is_empty());
}

/// The demo's legacy app, with a project and the user alice.
fn demo_suite() -> Suite {
    let demo = Suite::copy_of(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../demo/suite"));
    let config =
        format!("{}\n[target]\nstart = \"'{BINARY}' demo-app legacy\"\n", demo.read("yardstick.toml"));
    Suite::new(&[("yardstick.toml", &config), ("seed.yaml", &demo.read("seed.yaml"))])
}

#[test]
fn a_commands_traffic_uses_the_seeds_symbols_and_replays_on_a_rewrite() {
    let suite = demo_suite();
    let client =
        "curl -sS -o /dev/null -u admin:demo-admin-password \"$YARDSTICK_PROXY_URL/api/projects/1/tasks\"";
    suite.run(&["capture", "--", "sh", "-c", client]).exits(0);
    let probe = suite.read("probes/capture.yaml");
    assert!(probe.contains("as: admin") && probe.contains("/api/projects/${project:Web}/tasks"), "{probe}");
    suite.run(&["record"]).exits(0);
    suite.run(&["replay", "--start", &format!("'{BINARY}' demo-app faithful")]).exits(0);
}

const PAGE: &str = "<h1>Notes</h1><label>User <input></label><label>Word <input type=password></label>
    <select aria-label=Size><option>Small<option>Large</select><label><input type=checkbox> Urgent</label>
    <button class=star style='width: 2em; height: 2em'></button>
    <button onclick='if (confirm(`Sure?`)) this.outerHTML = `<p role=alert>Saved it</p>`'>Save</button>";

const JOURNEY: &str = r#"
const { existsSync, readdirSync } = require("fs");
const cache = process.env.YARDSTICK_CACHE ?? `${process.env.XDG_CACHE_HOME ?? `${process.env.HOME}/.cache`}/yardstick`;
const drivers = readdirSync(cache).map((name) => `${cache}/${name}/node_modules/playwright-core`);
require(drivers.find(existsSync)).chromium.connectOverCDP(process.env.YARDSTICK_CDP_URL).then(async (browser) => {
  const [page] = browser.contexts().flatMap((context) => context.pages());
  page.on("dialog", (dialog) => dialog.accept());
  await page.getByLabel("User").pressSequentially("ann");
  await page.getByLabel("Word").pressSequentially("hush-hush");
  await page.getByLabel("Size").selectOption("Large");
  await page.getByText("Urgent").click();
  await page.locator(".star").click();
  await page.getByText("Save").click();
  await browser.close();
});
"#;

#[test]
fn a_captured_flow_has_checks_and_no_password_and_runs_as_written() {
    let suite = Suite::new(&[("journey.cjs", JOURNEY)]).env("ANN_PASSWORD", "other-word");
    let app = App::new(|_| Reply::html(PAGE));
    let run = suite.run(&[
        "capture",
        "--base-url",
        &app.url,
        "--browser",
        "--headless",
        "--",
        "node",
        "journey.cjs",
    ]);
    if run.code == 3 && std::env::var("CI").is_err() && suite.run(&["doctor"]).code != 0 {
        return eprintln!("skipped: there is no browser");
    }
    run.exits(0).says("<button class=\"star\"> has no accessible name").says("ANN_PASSWORD");
    let flow = suite.read("flows/capture.yaml");
    for wanted in [
        "with: ann\n",
        "with: ${env:ANN_PASSWORD}\n",
        "option: Large",
        "check: { role: checkbox, name: Urgent }",
        "dialog: accept",
        "gone: { role: button, name: Save }",
        "see: { text: Saved it }",
    ] {
        assert_eq!(flow.matches(wanted).count(), 1, "{wanted} in\n{flow}");
    }
    assert!(!flow.contains("hush"), "{flow}");
    suite.record(&app).exits(0);
}

#[test]
fn a_browser_starts_with_the_cookies_of_an_identity_that_has_only_a_login() {
    let config =
        "format = 1\n[identities.ann]\nlogin = [{ post = '/login', form = { password = '${env:WORD}' } }]\n";
    let suite = Suite::new(&[("yardstick.toml", config), ("journey.cjs", JOURNEY)]).env("WORD", "the-word");
    let app = App::new(|request| match (request.field("password").as_deref(), request.cookie("sid")) {
        (Some("the-word"), _) => Reply::empty(204).header("Set-Cookie", "sid=ann; Path=/"),
        (_, Some("ann")) => Reply::html(PAGE),
        _ => Reply::html("<h1>Sign in</h1>"),
    });
    let flags = ["--as", "ann", "--browser", "--headless", "--", "node", "journey.cjs"];
    let run = suite.run(&[&["capture", "--base-url", &app.url], &flags[..]].concat());
    if run.code == 3 && suite.run(&["doctor"]).code != 0 {
        return support::skip("there is no browser");
    }
    run.exits(0);
    let flow = suite.read("flows/capture.yaml");
    assert!(flow.contains("as: ann") && flow.contains("see: { text: Saved it }"), "{flow}");
}
