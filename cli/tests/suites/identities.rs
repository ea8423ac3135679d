//! Ways to be someone.

use crate::support::*;

const CONFIG: &str = r#"format = 1
[identities.admin]
default = true
basic = { user = "admin", password = "${env:ADMIN_PASSWORD}" }
[identities.robot]
bearer = "robot-token"
[identities.keyed]
headers = { X-Api-Key = "some-key" }
[identities.alice]
login = [{ get = "/login" }, { submit = "Sign in", form = { user = "alice", password = "right" } }]
[identities.bob]
reuse_login = true
login = [{ get = "/login" }, { submit = "Sign in", form = { user = "bob", password = "right" } }]
[identities.carol]
bearer = "${token:carol}"
login = [{ post = "/tokens", json = { user = "carol" }, bind = { "token:carol" = "$.token" } }]
"#;

/// An app with sessions, a new CSRF token for each form, and tokens. `/me` says who asks.
fn app(password: &'static str) -> App {
    App::with_state(String::new(), move |csrf, request| match request.route() {
        ("GET", "/login") => {
            *csrf = std::iter::repeat_with(fastrand::alphanumeric).take(24).collect();
            let fields =
                format!("<input type=hidden name=csrf value={csrf}><input name=user><input name=password>");
            Reply::html(format!("<form method=post>{fields}<button>Sign in</button></form>"))
                .header("Set-Cookie", format!("form={csrf}"))
        }
        ("POST", "/login")
            if request.field("csrf").as_ref() == Some(csrf)
                && request.cookie("form") == Some(csrf)
                && request.field("password").unwrap() == password =>
        {
            Reply::redirect("/me").header("Set-Cookie", format!("user={}", request.field("user").unwrap()))
        }
        ("POST", "/login") => Reply::text("wrong password").status(403),
        (_, "/tokens") => {
            Reply::json(json!({"token": format!("{}-Xk29fLq0", request.json()["user"].as_str().unwrap())}))
        }
        (_, "/remember") => Reply::empty(204).header("Set-Cookie", "filter=mine"),
        _ => Reply::json(json!({"user": request.cookie("user")})),
    })
}

fn record(tests: &[(&str, &str)]) -> (Suite, App) {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &probes(tests))]);
    let (suite, app) = (suite.env("ADMIN_PASSWORD", "pässword"), app("right"));
    suite.record_each_once(&app).exits(0);
    (suite, app)
}

#[test]
fn each_identity_sends_its_own_credentials_and_no_others() {
    let (_, app) = record(&[(
        "all",
        r#"{ post: /me }, { post: /me, as: robot }, { post: /me, as: keyed }, { post: /me, as: anonymous },
        { post: /me, as: carol }, { post: /tokens, json: { user: dan }, bind: { "token:dan": $.token } },
        { post: /me, as: { bearer: "${token:dan}" } }"#,
    )]);
    let requests = app.requests_to("/me");
    let sent: Vec<_> =
        requests.iter().map(|me| (me.header("authorization"), me.header("x-api-key"))).collect();
    let expected = [
        (Some("Basic YWRtaW46cMOkc3N3b3Jk"), None),
        (Some("Bearer robot-token"), None),
        (None, Some("some-key")),
        (None, None),
        (Some("Bearer carol-Xk29fLq0"), None),
        (Some("Bearer dan-Xk29fLq0"), None),
    ];
    assert_eq!(sent, expected);
    assert_eq!(app.requests_to("/tokens")[0].header("authorization"), None);
}

#[test]
fn a_form_login_needs_no_script_and_a_refused_one_names_its_identity() {
    let (suite, legacy) = record(&[("me", "{ post: /me, as: alice }")]);
    assert_eq!(legacy.requests_to("/me")[0].cookie("user"), Some("alice"));
    suite.replay(&app("right")).exits(0);
    suite.replay(&app("changed")).exits(1).says("alice to sign in (yardstick.toml:10)").says("status 403");
}

#[test]
fn cookies_belong_to_one_identity_in_one_test_unless_its_login_is_reused() {
    let (_, app) = record(&[
        (
            "first",
            "{ post: /remember, as: alice }, { post: /me, as: alice }, { post: /me, as: bob }, { post: /me }",
        ),
        ("second", "{ post: /me, as: alice }, { post: /remember, as: bob }"),
        ("third", "{ post: /me, as: bob }"),
    ]);
    let requests = app.requests_to("/me");
    let cookies: Vec<_> = requests.iter().map(|me| (me.cookie("user"), me.cookie("filter"))).collect();
    let (alice, bob, mine) = (Some("alice"), Some("bob"), Some("mine"));
    assert_eq!(cookies, [(alice, mine), (bob, None), (None, None), (alice, None), (bob, mine)]);
    let logins: Vec<_> = app.requests_to("/login").iter().filter_map(|login| login.field("user")).collect();
    assert_eq!(logins, ["alice", "bob", "alice"]);
}

#[test]
fn a_graphql_or_json_rpc_error_fails_a_login() {
    let errors = json!([{"message": "wrong password"}]);
    for (body, code) in [
        (json!({"errors": errors}), 1),
        (json!({"errors": errors, "data": {"login": null}}), 1),
        (json!({"id": 1, "result": null, "error": "wrong password"}), 1),
        (json!({"errors": [], "data": {"login": null}}), 0),
        (json!({"errors": errors, "data": {"login": {"teams": [null]}}}), 0),
        (json!({"id": 1, "result": true, "error": null}), 0),
    ] {
        let config = "format = 1\n[identities.ann]\ndefault = true\nlogin = [{ post = '/login' }]\n";
        let suite =
            Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("me", "post: /me")]))]);
        let run = suite.record_each_once(&App::new(move |_| Reply::json(&body))).exits(code);
        assert_eq!(run.output().contains("ann to sign in"), code == 1, "{run}");
    }
}
