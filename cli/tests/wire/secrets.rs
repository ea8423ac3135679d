//! Passwords and tokens are in no golden, report or log.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::support::*;

const CONFIG: &str = r#"format = 1
[target]
headers = { X-Gateway = "${env:GATEWAY}" }
[identities.admin]
default = true
basic = { user = "admin", password = "${env:ADMIN_PASSWORD}" }
[identities.robot]
headers = { X-Api-Key = "literal-robot-key" }
[identities.alice]
bearer = "${token:alice}"
"#;
const PASSWORD: &str = "p@ss \"word\"/horse";
const SECRETS: [&str; 4] = ["horse", "gateway-pass-phrase", "literal-robot-key", "Zq81mKd02LxpAa7Y"];

/// Says back every credential that it was sent, under the key `under`.
fn echo(under: &'static str) -> App {
    App::new(move |request| {
        let said = ["authorization", "x-api-key", "x-gateway"].map(|name| request.header(name));
        match request.path.as_str() {
            "/tokens" => Reply::json(json!({"value": SECRETS[3]})),
            _ => Reply::json(json!({under: [said, request.json(), request.query, request.path]})),
        }
    })
}

#[test]
fn credentials_that_an_app_says_back_are_in_no_golden_report_or_log() {
    let tests = probes(&[
        ("basic", r#"{ post: /echo, json: { p: "${env:ADMIN_PASSWORD}" } }"#),
        ("path", r#"{ get: "/echo/${env:ADMIN_PASSWORD}" }"#),
        ("query", r#"{ get: /echo, query: { p: "${env:ADMIN_PASSWORD}" } }"#),
        ("key", "{ get: /echo, as: robot }"),
        ("bearer", "{ get: /echo, as: alice }"),
    ]);
    let seed = r#"seed: [{ post: /tokens, bind: { "token:alice": $.value } }]"#;
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", seed), ("probes/a.yaml", &tests)])
        .env("ADMIN_PASSWORD", PASSWORD)
        .env("GATEWAY", SECRETS[1]);
    let (legacy, rewrite) = (echo("said"), echo("other"));
    let runs = [
        suite.record(&legacy).exits(0),
        suite.replay(&legacy).exits(0),
        suite.run(&["replay", "--base-url", &rewrite.url, "--reset", "env"]).exits(1),
        suite.run(&["replay", "--start", "env | grep ADMIN_; exit 1"]).exits(3).says("ADMIN_PASSWORD="),
        suite.run(&["explain"]).exits(0),
    ];
    let mut kept = suite.files(".yardstick");
    kept.extend(suite.files("golden"));
    let basic = STANDARD.encode(format!("admin:{PASSWORD}"));
    for secret in SECRETS.into_iter().chain([basic.as_str()]) {
        runs.iter().for_each(|run| drop(run.clone().never_says(secret)));
        kept.iter()
            .for_each(|(file, text)| assert!(!text.contains(secret), "{secret} is in {file}:\n{text}"));
    }
}

#[test]
fn a_mistake_beside_a_credential_does_not_show_it() {
    for line in [
        r#"basik = { user = "a", password = "hunter2-hunter2" }"#,
        r#"header = { "X-Token" = "hunter2-hunter2" }"#,
        r#"bearer = "hunter2-hunter2"#,
        r#"bearer = "${hunter2-hunter2""#,
    ] {
        let suite = Suite::new(&[("yardstick.toml", &format!("format = 1\n[identities.a]\n{line}\n"))]);
        suite.run(&["check"]).exits(2).says("yardstick.toml:3").never_says("hunter2");
    }
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "{ get: /one }")]))]);
    let (url, _socket) = closed_port();
    let url = url.replace("//", "//admin:hunter2@");
    suite.run(&["replay", "--base-url", &url]).exits(2).says("belong in an identity").never_says("hunter2");
}

#[test]
fn a_password_that_a_rewrite_shows_is_hidden_however_it_is_escaped() {
    let suite = Suite::new(&[("yardstick.toml", CONFIG)]).env("ADMIN_PASSWORD", PASSWORD).env("GATEWAY", "g");
    let case = |name, shown: &str| (name, Reply::text("ok"), Reply::text(shown));
    let cases = [
        case("form", "p%40ss+%22word%22%2Fhorse"),
        case("url", "p@ss%20%22word%22%2fhorse"),
        case("url in a url", "p%2540ss%2520%2522word%2522%252Fhorse"),
        case("json", r#"p\u0040ss \"word\"\/horse"#),
        case("html", "p@ss &quot;word&#34;&#x2F;horse"),
    ];
    let run = compare_in(&suite, &cases).exits(1).never_says("horse");
    cases.iter().for_each(|(name, ..)| run.got(name, "$", "${env:ADMIN_PASSWORD}"));
}

#[test]
fn credentials_in_keys_long_bodies_headers_and_commands_stay_out_of_goldens_and_reports() {
    let config = "format = 1\ntarget.headers.X-Api-Key = 'key-of-the-target'\n\
        commands.tool = ['echo', '${env:CLI_TOKEN}']\n\
        identities.ann = { default = true, headers = { X-Auth = 'my-login-of-ann' } }";
    let steps = "{ get: /echo, bind: { 'jwt:dan': $.made } }, { command: tool }, \
        { get: /cut, as: { bearer: '${jwt:dan}' }, bind: { 'a:b': $.id } }";
    let suite = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("one", steps)]))])
        .env("CLI_TOKEN", "token-of-the-tool");
    let app = |is_legacy: bool| {
        App::new(move |request| {
            let [key, auth] = ["x-api-key", "x-auth"].map(|name| request.header(name).unwrap_or(""));
            Reply::json(match (request.path.as_str(), is_legacy) {
                ("/echo", true) => json!({"key": key, "auth": auth, "made": "made-for-dan"}),
                ("/echo", false) => json!({"key": key, auth: 1, "made": "made-for-dan"}),
                (_, true) => json!({"id": 5}),
                (_, false) => {
                    json!({"a": "made-for-dan", "b": format!("{} key-of-the-target", "x".repeat(163))})
                }
            })
        })
    };
    suite.record(&app(true)).exits(0);
    let reset = "true postgres://app:word-of-the-store@db/x";
    let run = suite.run(&["replay", "--base-url", &app(false).url, "--reset", reset]).exits(1);
    for secret in ["key-of-the", "my-login-of-ann", "token-of-the-tool", "word-of-the-store"] {
        assert!(!(suite.goldens() + &run.output()).contains(secret), "{secret}: {}{run}", suite.goldens());
    }
    run.never_says("made-for-dan");
}

#[test]
fn a_variable_that_only_a_golden_names_is_still_checked() {
    let tests =
        [("sends", "{ post: /set, json: { owner: '${env:OWNER_OF_TEST}' } }"), ("reads", "get: /get")];
    let app = |owner: &'static str| App::new(move |_| Reply::json(json!({"owner": owner})));
    let suite = Suite::new(&[("probes/a.yaml", &probes(&tests))]);
    let only =
        |suite: &Suite, owner| suite.run(&["replay", "--base-url", &app(owner).url, "--only", "*reads"]);
    let knowing = suite.copy().env("OWNER_OF_TEST", "the-right-one");
    knowing.record(&app("the-right-one")).exits(0);
    only(&knowing, "the-right-one").exits(0);
    only(&knowing, "another").exits(1);
    only(&Suite::copy_of(knowing.root()), "another").exits(3).says("${env:OWNER_OF_TEST}, which is not set");
}

#[test]
fn a_host_of_one_short_word_leaks_only_in_a_url() {
    let config = "format = 1\ntarget.base_url = 'http://app'";
    let suite = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("one", "get: /")]))]);
    suite.record(&App::new(|_| Reply::json(json!({"note": "an app", "a": "http://apple.test/"})))).exits(0);
    suite
        .record(&App::new(|_| Reply::json(json!({"link": "http://app/tasks"}))))
        .exits(4)
        .says("a host (app)");
}
