//! A framework's habits are noted, and `[contract]` says what a difference in each aspect does.

use std::process::Command;

use crate::support::*;

fn token(length: usize) -> String {
    (0..length).map(|_| fastrand::alphanumeric()).collect()
}

fn form(fields: &str) -> Reply {
    Reply::html(format!("<form method=post action=/pay>{fields}<input name=sum><button>Pay</button></form>"))
}

fn hidden(name: &str, value: &str) -> String {
    format!("<input type=hidden name={name} value='{value}'>")
}

fn redirect(body: &str) -> Reply {
    Reply::html(body).status(302).header("Location", "/in")
}

fn notes(run: &Run) -> Vec<(&str, &str, usize)> {
    let all = run.report["notes"].as_array().unwrap().iter();
    all.map(|it| {
        (it["aspect"].as_str().unwrap(), it["place"].as_str().unwrap(), it["tests"].as_array().unwrap().len())
    })
    .collect()
}

fn with_contract(suite: &Suite, line: &str) {
    suite.write("yardstick.toml", format!("format = 1\n[contract]\n{line}\n"));
}

#[test]
fn habits_are_noted_once_and_fail_nothing_unless_the_contract_says_so() {
    let ok = || Reply::text("ok");
    let cases = [
        (
            "token",
            form(&(hidden("utf8", "✓") + &hidden("authenticity_token", &token(86)))),
            form(&hidden("_csrf", &token(24))),
        ),
        ("redirect", redirect("You are being <a href=/in>redirected</a>."), Reply::redirect("/in")),
        ("first", ok().header("Pragma", "no-cache"), ok()),
        ("second", ok().header("Pragma", "no-cache"), ok()),
        ("request id", ok().header("X-Request-Id", token(32)), ok()),
        ("allow", ok().header("Allow", "GET, HEAD"), ok()),
        (
            "session",
            ok().header("Set-Cookie", format!("PHPSESSID={}; HttpOnly", token(26))),
            ok().header("Set-Cookie", format!("_shop_session={}; HttpOnly", token(64))),
        ),
    ];
    let suite = Suite::new(&[]);
    let run = compare_in(&suite, &cases).exits(0).says("a difference in habits fails nothing");
    assert_eq!(run.stdout.matches("pragma").count(), 1, "{run}");
    assert_eq!(notes(&run)[0], ("habits", "headers.pragma", 2));
    for place in ["csrf_field", "utf8_field", "a redirect's body", "session_name", "headers.allow"] {
        assert!(notes(&run).contains(&("habits", place, 1)), "{place}\n{run}");
    }

    with_contract(&suite, "habits = 'off'");
    assert_eq!(notes(&compare_in(&suite, &cases).exits(0)), []);
    with_contract(&suite, "habits = 'gate'");
    let run = compare_in(&suite, &cases).exits(1);
    assert!(cases.iter().all(|(name, ..)| run.verdict(name) == "differs"), "{run}");
}

#[test]
fn a_bug_that_lies_beside_a_habit_still_fails() {
    let with_token = |value: &str| form(&hidden("csrf_token", value));
    let script = |value: &str| Reply::html(format!("<script>var annonce = '{value}'</script>"));
    let typed = |value: &str| form(&format!("<input name=authenticity value={value}>"));
    let allow = |methods| Reply::text("no").status(405).header("Allow", methods);
    let cases = [
        ("no token", with_token(&token(32)), form(""), "$.forms[0].fields['(csrf)']"),
        ("empty token", with_token(&token(32)), with_token(""), "$.forms[0].fields['(csrf)']"),
        ("filler", with_token(&token(32)), with_token(&"0".repeat(32)), "$.forms[0].fields['(csrf)']"),
        ("typed field", typed("CERT-1234X"), typed("CERT-9999X"), "$.forms[0].fields.authenticity"),
        ("ordinary word", script("Loft, 3 rooms"), script("Loft, 2 rooms"), "$.script_data.annonce"),
        ("withheld page", redirect(""), redirect("<h1>Salaries</h1><p>Ann earns 5100"), "kind"),
        ("refusal", allow("GET"), allow("GET, PUT"), "headers.allow"),
    ];
    let run = compare(&cases.clone().map(|(name, old, new, _)| (name, old, new))).exits(1);
    for (name, .., path) in cases {
        assert_eq!(run.paths(name), [path], "{name}");
    }
}

#[test]
fn each_aspect_can_be_turned_down_and_no_other_goes_with_it() {
    let page = |markup: &str| Reply::html(markup);
    let cases = [
        ("outcome", Reply::redirect("/a"), Reply::redirect("/b")),
        ("data", Reply::json(json!({"links": "a"})), Reply::json(json!({"links": "b"}))),
        ("security", page("Tea").header("X-Frame-Options", "DENY"), page("Tea")),
        ("controls", page("<a href=/a>Go</a>"), page("<a href=/b>Go</a>")),
        ("presentation", page("<b>Due</b>"), page("<i>Due</i>")),
    ];
    let suite = Suite::new(&[]);
    compare_in(&suite, &cases).exits(1);
    let replies: Vec<_> = cases.iter().map(|(name, _, new)| (format!("/{name}"), new.clone())).collect();
    let rewrite = App::new(move |request| {
        let found = replies.iter().find(|(path, _)| *path == request.path);
        found.map_or(Reply::empty(404), |(_, reply)| reply.clone())
    });
    for (aspect, ..) in &cases {
        for (severity, noted) in [("note", 1), ("off", 0)] {
            with_contract(&suite, &format!("{aspect} = '{severity}'"));
            let run = suite.replay(&rewrite).exits(1);
            for (name, ..) in &cases {
                assert_eq!(run.verdict(name) == "pass", name == aspect, "{aspect}\n{run}");
            }
            assert_eq!(notes(&run).iter().filter(|note| note.0 == *aspect).count(), noted, "{run}");
        }
    }
}

#[test]
fn turning_an_aspect_down_is_a_weakening_and_turning_one_up_is_not() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "{ get: /a }")]))]);
    suite.record(&App::new(|_| Reply::text("ok"))).exits(0);
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
    Run::of(Command::new("sh").args(["-c", commit]).current_dir(suite.root())).exits(0);
    let check = |line| {
        with_contract(&suite, line);
        suite.run(&["check", "--against", "HEAD"])
    };
    check("security = 'note'").exits(4).says("`security` went from `gate` to `note`");
    check("habits = 'off'").exits(4).says("`habits` went from `note` to `off`");
    check("habits = 'gate'\ndata = 'gate'").exits(0);
    check("securty = 'off'").exits(2).says("yardstick.toml:3").says("`security`");
    check("data = 'warn'").exits(2).says("cannot be set to `warn`");
    check("data = false").exits(2).says("yardstick.toml:3");
}
