//! A recording that shows a wrong password, a dead app or missing data does not pass for one of the app.

use crate::support::*;

const CONFIG: &str = "format = 1\n[identities.ann]\ndefault = true\nbearer = 'a-long-token'\n";

fn suite() -> Suite {
    let tests = [
        ("public", "{ get: /public, as: anonymous }"),
        ("private", "{ get: /a }, { get: /b }, { get: /c }"),
        ("strangers", "{ get: /a, as: anonymous }, { get: /b, as: anonymous }"),
    ];
    Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &probes(&tests))])
}

/// Gives `own` to a signed-in user.
fn app(own: Reply) -> App {
    App::new(move |request| match (request.path.as_str(), request.header("authorization")) {
        ("/public", _) => Reply::text("ok"),
        (_, None) => Reply::empty(401),
        (_, Some(_)) => own.clone(),
    })
}

fn always(status: u16) -> App {
    App::new(move |_| Reply::empty(status))
}

#[test]
fn refusals_do_not_replace_good_goldens_unless_the_user_insists() {
    let suite = suite();
    suite.record_each_once(&app(Reply::text("ok"))).exits(0);
    let good = suite.files("golden");
    let wrong_password = "the password or token of `ann` (yardstick.toml:";
    std::thread::scope(|scope| {
        for (app, cause) in [
            (app(Reply::empty(401)), wrong_password),
            (app(Reply::redirect("/login")), wrong_password),
            (always(500), "likely to be down"),
            (always(404), "the base URL is likely to be wrong"),
        ] {
            let (suite, good) = (suite.copy(), &good);
            scope.spawn(move || {
                suite.record_each_once(&app).exits(4).says(cause).says("probes/a.yaml:").says("--force");
                assert_eq!(suite.files("golden"), *good);
            });
        }
    });
    let down = always(500);
    suite.run(&["record", "--base-url", &down.url, "--only", "*public"]).exits(4);
    suite.run(&["record", "--base-url", &down.url, "--force"]).exits(0).says("warning");
    assert_ne!(suite.files("golden"), good);
    suite.record_each_once(&down).exits(0);
}

#[test]
fn a_first_recording_of_nothing_but_refusals_is_refused() {
    for (app, cause) in [(app(Reply::empty(401)), "token of `ann`"), (always(503), "likely to be down")] {
        let suite = suite();
        suite.record_each_once(&app).exits(4).says(cause);
        assert!(suite.files("golden").is_empty());
    }
}

#[test]
fn a_suite_with_no_identity_that_is_always_refused_is_recorded_with_a_warning() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "{ get: /a }, { get: /b }")]))]);
    suite.record_each_once(&always(401)).exits(0).says("likely to need a login");
}

#[test]
fn tests_of_refusals_and_a_single_new_error_are_recorded() {
    let (suite, working) = (suite(), app(Reply::text("ok")));
    suite.run(&["record", "--base-url", &working.url, "--only", "*strangers"]).exits(0);
    suite.record_each_once(&working).exits(0);
    let one_bug = App::new(|request| Reply::empty(if request.path == "/c" { 500 } else { 200 }));
    suite.record_each_once(&one_bug).exits(0);
}

#[test]
fn an_imported_step_that_now_gets_another_status_is_named() {
    let entry = |path: &str, status: u16| {
        json!({
            "request": {"method": "GET", "url": format!("https://app.test{path}"), "headers": []},
            "response": {"status": status, "headers": [], "content": {"mimeType": "application/json", "text": "{}"}},
        })
    };
    let har = json!({"log": {"entries": [entry("/list", 200), entry("/lost", 200), entry("/never", 404)]}});
    let suite = Suite::new(&[("t.har", &har.to_string())]);
    suite.run(&["import", "har", "t.har"]).exits(0);
    let app = App::new(|request| Reply::json("{}").status(if request.path == "/list" { 200 } else { 404 }));
    let run = suite.record_each_once(&app).exits(0).says("`get /lost` got status 200 in the traffic");
    assert_eq!(run.output().matches("in the traffic").count(), 1, "{run}");
}
