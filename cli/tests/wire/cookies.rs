//! Which cookies are set and cleared, with their attributes, lifetimes and plain values.

use crate::support::*;

const SESSION: &str = "sid=9f86d081884c7d659a2feaa0; Path=/; HttpOnly; Secure; SameSite=Lax; Max-Age=3600";

fn sets(cookies: &[&str]) -> Reply {
    cookies.iter().fold(Reply::text("ok"), |reply, cookie| reply.header("Set-Cookie", cookie))
}

#[test]
fn the_spelling_of_a_cookie_and_the_value_of_a_session_are_free() {
    let in_an_hour = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    let dated = sets(&[&format!("lang=de; Expires={}", in_an_hour.strftime("%a, %d %b %Y %T GMT"))]);
    let suite = Suite::new(&[]);
    compare_in(
        &suite,
        &[
            ("expires", dated, sets(&["lang=de; Max-Age=3600"])),
            (
                "session",
                sets(&[SESSION]),
                sets(&["_app_session=Zk3pQ81xLm0aVt7R--x; max-age=3600;samesite=lax;secure;httponly;path=/"]),
            ),
            ("order", sets(&["a=x", "b=y"]), sets(&["b=y", "a=x"])),
            ("escapes", sets(&["city=New+York"]), sets(&["city=\"New%20York\""])),
            (
                "cleared",
                sets(&["lang=deleted; Expires=Thu, 01 Jan 1970 00:00:01 GMT"]),
                sets(&["lang=; Max-Age=0"]),
            ),
            ("early session", sets(&[SESSION]), sets(&[])),
            ("token against forgery", sets(&["csrftoken=9f86d081884c7d65"]), sets(&[])),
        ],
    )
    .exits(0);
    assert!(!suite.goldens().contains("9f86d081"));
}

#[test]
fn another_attribute_lifetime_or_value_differs() {
    let session = |old, new| (sets(&[SESSION]), sets(&[&SESSION.replace(old, new)]));
    let one = |old, new| (sets(&[old]), sets(&[new]));
    let cases = [
        ("http only", session("; HttpOnly", ""), "session_cookie.HttpOnly"),
        (
            "no token",
            one("remember_token=9f86d081884c7d659a2feaa0", "remember_token=undefined"),
            "cookies.remember_token.value",
        ),
        ("secure", session("; Secure", ""), "session_cookie.Secure"),
        ("same site", session("Lax", "None"), "session_cookie.SameSite"),
        ("path", session("Path=/", "Path=/admin"), "session_cookie.Path"),
        ("domain", session("Path=/", "Path=/; Domain=example.com"), "session_cookie.Domain"),
        ("lifetime", session("3600", "7200"), "session_cookie.lifetime"),
        ("days", one("a=x; Max-Age=2592000", "a=x; Max-Age=3456000"), "cookies.a.lifetime"),
        ("value", one("lang=de", "lang=en"), "cookies.lang.value"),
        ("named like a session", one("session_lang=de", "session_lang=en"), "cookies.session_lang.value"),
        ("lost", (sets(&["lang=de"]), sets(&[])), "cookies"),
        ("new", (sets(&[]), sets(&["role=admin"])), "cookies"),
        ("not cleared", (sets(&["sid=; Max-Age=0"]), sets(&[])), "session"),
        ("cleared elsewhere", one("a=; Max-Age=0; Path=/", "a=; Max-Age=0; Path=/x"), "cookies.a"),
    ];
    let run = compare(&cases.clone().map(|(name, (old, new), _)| (name, old, new))).exits(1);
    for (name, _, path) in cases {
        assert_eq!(run.paths(name), [path], "{name}");
    }
}

#[test]
fn a_session_may_begin_in_another_step_but_keeps_its_flags_there() {
    let app = |path: &'static str, cookie: String| {
        App::new(move |request| if request.path == path { sets(&[&cookie]) } else { sets(&[]) })
    };
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "{ get: /form }, { post: /enter }")]))]);
    suite.record(&app("/form", SESSION.into())).exits(0);
    suite.replay(&app("/enter", SESSION.into())).exits(0);
    let run = suite.replay(&app("/enter", SESSION.replace("; HttpOnly", ""))).exits(1);
    assert_eq!(run.differences("a"), [("session_cookie.HttpOnly", "true", "false")]);
}

#[test]
fn record_warns_if_only_a_login_gets_the_session_cookie() {
    let app = App::new(|request| if request.method == "POST" { sets(&[SESSION]) } else { sets(&[]) });
    let config = "format = 1\n[identities.ann]\ndefault = true\nlogin = [{ post = '/login' }]\n";
    let suite =
        Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &probes(&[("a", "{ get: /a }")]))]);
    suite.record(&app).exits(0).says("no test shows the session cookie of `ann`");
    suite.write("probes/b.yaml", probes(&[("sign in", "{ post: /login, as: anonymous }")]));
    suite.record(&app).exits(0).never_says("session cookie");
    let run = suite.replay(&App::new(|_| sets(&[]))).exits(1);
    assert_eq!(run.paths("sign in"), ["session"]);
}
