//! What a replay keeps for `accept`.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};

use crate::project::Project;
use crate::support::*;

const PASSWORD: &str = "p@ss word/horse";
const ACCEPT_ALL: [&str; 4] = ["accept", "--all", "--reason", "meant"];

/// A suite that sends a password and binds a token, as recorded on an app that shows neither again.
fn recorded() -> Suite {
    let seed = "seed: [{ post: /login, json: { p: '${env:PASSWORD}' }, bind: { 'token:me': $.value } }]";
    let tests = probes(&[("one", "get: /one")]);
    let suite = Suite::new(&[("seed.yaml", seed), ("probes/a.yaml", &tests)]).env("PASSWORD", PASSWORD);
    suite.record(&app(random(), json!({}))).exits(0);
    suite
}

fn random() -> String {
    (0..8)
        .map(|_| format!("{}{}{}", fastrand::digit(10), fastrand::char('g'..='z'), fastrand::uppercase()))
        .collect()
}

fn app(token: String, body: Value) -> App {
    App::new(move |request| match request.path.as_str() {
        "/login" => Reply::json(json!({"value": token})),
        _ => Reply::json(body.clone()),
    })
}

/// An app that shows secrets in many ways, with new tokens each time, and the texts that would give them away.
fn indiscreet() -> (App, Vec<String>) {
    let (bound, unbound, signature) = (random(), random(), random());
    let [header, claims] =
        [r#"{"alg":"HS256"}"#, r#"{"role":"admin"}"#].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it));
    let body = json!({"added": {
        "said": PASSWORD,
        "link": format!("/next?p=p%40ss+word%2Fhorse&t={bound}"),
        "wrapped": BASE64_STANDARD.encode(format!("it was {PASSWORD}")),
        "ending": &bound[16..],
        "refresh_token": format!("rt_{unbound}"),
        "access_token": format!("{header}.{claims}.{signature}"),
        "session_state": "authenticated",
    }});
    let wrapped = body["added"]["wrapped"].as_str().unwrap().to_owned();
    (
        app(bound.clone(), body),
        vec!["horse".to_owned(), bound[..16].to_owned(), unbound, signature, wrapped, bound[16..].to_owned()],
    )
}

#[test]
fn a_replay_infers_nothing_and_accept_needs_no_instance() {
    let Project { files, app } = Project::without(&[]);
    files.write("app/count", r#"{"count": ID}"#);
    files.replay(&app).exits(1);
    drop(app);
    let last: Value = serde_json::from_str(&files.read(".yardstick/last-run.json")).unwrap();
    let difference = &last["tests"][1]["differences"][0];
    assert_eq!((&difference["path"], &difference["pin"]), (&json!("$.count"), &Value::Null));
    files.run(&ACCEPT_ALL).exits(0).says("accepted 1 difference");
}

#[test]
fn secrets_are_not_kept_and_what_is_accepted_still_holds_for_other_tokens() {
    let (suite, (rewrite, secrets)) = (recorded(), indiscreet());
    suite.replay(&rewrite).exits(1);
    let last: Value = serde_json::from_str(&suite.read(".yardstick/last-run.json")).unwrap();
    let kept = last["kept"].to_string();
    assert!(kept.contains("authenticated"), "{kept}");
    secrets.iter().for_each(|secret| assert!(!kept.contains(secret), "{secret} is in {kept}"));

    suite.run(&ACCEPT_ALL).exits(0).never_says("not accepted");
    let accepted = suite.read("guards/accepted.json");
    assert!(accepted.contains("${env:PASSWORD}") && accepted.contains("${token:me"), "{accepted}");
    suite.replay(&indiscreet().0).exits(0);
}

#[test]
fn a_value_whose_pattern_would_spell_out_a_secret_is_not_accepted() {
    let suite = recorded();
    suite.replay(&app(random(), json!({"said": "p&#64;ss word/horse"}))).exits(1);
    assert!(!suite.read(".yardstick/last-run.json").contains("horse"));
    suite.run(&ACCEPT_ALL).exits(3).says("it is a secret");
}

#[test]
fn a_secret_that_markup_escapes_is_accepted_as_its_symbol() {
    let suite = recorded();
    suite.replay(&app(random(), json!({"page": "<b>p&#64;ss word/horse</b>"}))).exits(1);
    assert!(!suite.read(".yardstick/last-run.json").contains("horse"));
    suite.run(&ACCEPT_ALL).exits(0);
    let accepted = suite.read("guards/accepted.json");
    assert!(accepted.contains("${env:PASSWORD}") && !accepted.contains("horse"), "{accepted}");
}

#[test]
fn a_run_of_some_tests_and_a_merge_of_shards_keep_the_values_of_all() {
    let project = Project::without(&[]);
    project.files.write("app/count", r#"{"count": 3}"#);
    project.files.write("app/users", r#"{"id": ID, "name": "you"}"#);
    for shard in ["1", "2"] {
        project.replay(&["--shard", &format!("{shard}/2"), "--report", &format!("json={shard}.json")]);
    }
    std::fs::remove_dir_all(project.files.path(".yardstick")).unwrap();
    project.files.run(&["merge", "1.json", "2.json"]).exits(1);
    project.replay(&["--only", "*read a note"]).exits(0);
    project.files.run(&ACCEPT_ALL).exits(0).says("accepted 2 differences");
    project.replay(&[]).exits(0);
}

#[test]
fn a_test_whose_steps_changed_since_must_be_replayed_before_it_is_accepted() {
    let project = Project::without(&[]);
    project.files.write("app/count", r#"{"count": 3}"#);
    project.replay(&[]).exits(1);
    project.files.edit("probes/notes.yaml", "      - get: /notes\n", "");
    project.files.run(&ACCEPT_ALL).exits(3).says("its test has changed");
}
