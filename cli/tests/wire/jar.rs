//! Cookies are kept, and redirects followed, as Chromium does it.

use crate::support::*;

/// What one response sets. `BIG` makes a cookie of just 4,096 bytes, and the app's clock is in 2001.
const COOKIES: &[&[&str]] = &[
    &["a=BIG", "b=BIGx"],
    &["a=1; SameSite=None", "b=1; SameSite=None; Secure", "c=1; Partitioned", "d=1; Secure"],
    &[
        "__Host-a=1; Path=/",
        "__Host-b=1; Secure",
        "__host-c=1; Path=/",
        "__Secure-d=1",
        "__Secure-e=1; Secure",
    ],
    &["a=short; Path=HERE", "a=long; Path=HERE/in", "z=1; Path=HERE", "b=1; Path=HERE", "c=1; Path=HERE/i"],
    &["a=1", "b=1", "c=1", "a=2"],
    &["a=1; Expires=Sun, 02 Sep 2001 00:00:00 GMT", "b=1; Expires=Fri, 31 Aug 2001 00:00:00 GMT"],
    &["a=1; Expires=Thu, 01 Jan 1970 00:00:01 UTC", "b=1; Expires=Thu, 01 Jan 1998 00:00:01 -0000"],
    &[
        "a=1; Expires=Thu, 1 Jan 1998 0:0:1 GMT",
        "b=1; expires=Thursday, 01-Jan-98 00:00:01",
        "c=1; Expires=soon",
    ],
    &["a=1; Max-Age=600; Expires=Thu, 01 Jan 1998 00:00:01 GMT", "b=1", "b=; Max-Age=-1", "c=1; Max-Age=x"],
    &["a=1; Domain=example.com", "b=1; Domain=127.0.0.1", "c=\"x y\"", "d=", "e = 1 = 2"],
];
const REDIRECTS: [u16; 5] = [301, 302, 303, 307, 308];
const METHODS: [&str; 4] = ["POST", "PUT", "PATCH", "DELETE"];

/// Sets each group of cookies and asks for what it left, and then meets each redirect with each method.
fn page() -> Reply {
    Reply::html(format!(
        "<script>(async () => {{
            for (let n = 0; n < {}; n++) {{ await fetch(`/jar/${{n}}/set`); await fetch(`/jar/${{n}}/in/echo`); }}
            for (const status of {REDIRECTS:?}) for (const method of {METHODS:?})
                await fetch(`/from/${{status}}/${{method}}`, {{ method, body: 'x' }});
            document.body.append('Done');
        }})()</script><body>",
        COOKIES.len()
    ))
}

#[test]
fn cookies_and_redirects_fare_as_in_chromium() {
    let doctor = yardstick(&["doctor"]);
    if doctor.code != 0 {
        return skip(&doctor.stdout);
    }
    let app = App::new(|request| match request.path.split('/').collect::<Vec<_>>()[1..] {
        ["page"] => page(),
        ["jar", number, "set"] => {
            let line =
                |it: &&str| it.replace("BIG", &"x".repeat(4095)).replace("HERE", &format!("/jar/{number}"));
            let lines = COOKIES[number.parse::<usize>().unwrap()].iter().map(line);
            let reply = Reply::text("ok").header("Date", "Sat, 01 Sep 2001 00:00:00 GMT");
            lines.fold(reply, |reply, line| reply.header("Set-Cookie", line))
        }
        ["from", status, method] => {
            Reply::redirect(&format!("/to/{status}/{method}")).status(status.parse().unwrap())
        }
        _ => Reply::text("ok"),
    });
    let (mut steps, mut compared) = (Vec::new(), Vec::new());
    for number in 0..COOKIES.len() {
        steps.push(format!("{{ get: /jar/{number}/set }}, {{ get: /jar/{number}/in/echo }}"));
        compared.push(format!("/jar/{number}/in/echo"));
    }
    for (status, method) in REDIRECTS.iter().flat_map(|status| METHODS.map(|method| (status, method))) {
        steps
            .push(format!("{{ {}: /from/{status}/{method}, body: x, follow: true }}", method.to_lowercase()));
        compared.push(format!("/to/{status}/{method}"));
    }
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n[browser]\n"),
        (
            "flows/a.yaml",
            "flows: [{ name: a, steps: [{ goto: /page }, { see: { text: Done }, timeout: 60s }] }]",
        ),
        ("probes/a.yaml", &probes(&[("a", &steps.join(", "))])),
    ]);
    suite.run(&["record", "--base-url", &app.url, "--skip-experiment", "repeat,pause"]).exits(0);

    for path in compared {
        let sent_by = |is_browser: bool| {
            let mut all = app.requests_to(&path).into_iter();
            let it = all.find(|it| it.header("sec-fetch-mode").is_some() == is_browser).unwrap();
            let cookies = it.header("cookie").map(|line| line.replace(&"x".repeat(4095), "BIG"));
            (it.method.clone(), it.text(), it.header("content-type").is_some(), cookies)
        };
        assert_eq!(sent_by(false), sent_by(true), "{path}");
    }
}

const SID: &str = "sid=9f86d081884c7d659a2feaa0";

/// Signs in on an app that answers with `cookies`. Gives the run, and the cookies that a later request carried.
fn sign_in(target: &str, cookies: &[&str]) -> (Run, Option<String>) {
    let set = cookies.iter().fold(Reply::text("ok"), |reply, line| reply.header("Set-Cookie", line));
    let app = App::new(move |request| if request.path == "/login" { set.clone() } else { Reply::text("ok") });
    let config =
        format!("format = 1\n[target]\n{target}\n[identities.ann]\nlogin = [{{ post = '/login' }}]\n");
    let tests = probes(&[("me", "{ post: /me, as: ann }")]);
    let run = Suite::new(&[("yardstick.toml", &config), ("probes/a.yaml", &tests)]).record_each_once(&app);
    (run, app.requests_to("/me").first().and_then(|me| me.header("cookie").map(str::to_owned)))
}

#[test]
fn a_cookie_for_localhost_or_for_the_host_header_is_kept() {
    let host = "headers = { Host = 'shop.app.test:8080' }";
    for (target, domain) in [("", "localhost"), (host, ".App.test"), (host, "shop.app.test")] {
        let (run, sent) = sign_in(target, &[&format!("{SID}; Domain={domain}"), "other=1; Domain=else.test"]);
        run.exits(0);
        assert_eq!(sent.as_deref(), Some(SID), "{domain}");
    }
}

#[test]
fn a_cookie_of_one_virtual_host_does_not_go_to_another() {
    let app = App::new(|_| {
        Reply::text("ok").header("Set-Cookie", "own=1").header("Set-Cookie", "all=1; Domain=app.test")
    });
    let steps = "{ post: /a, headers: { Host: a.app.test } }, { post: /b, headers: { Host: b.app.test } }";
    Suite::new(&[("probes/a.yaml", &probes(&[("tenants", steps)]))]).record_each_once(&app).exits(0);
    assert_eq!(app.requests_to("/b")[0].header("cookie"), Some("all=1"));
}

#[test]
fn a_login_whose_cookie_is_refused_fails_and_says_why() {
    for (cookie, reason) in [
        (format!("{SID}; Domain=app.test"), "it is for app.test"),
        (format!("{SID}; SameSite=None"), "`SameSite=None` needs `Secure`"),
        (format!("{SID}{}", "a".repeat(4096)), "more than 4096 bytes"),
        ("__Host-user=ann; Path=/".to_owned(), "its prefix needs `Secure`"),
    ] {
        let (run, _) = sign_in("", &[&cookie]);
        run.exits(1).says("ann to sign in (yardstick.toml:").says(reason).never_says("9f86d081");
    }
    sign_in("", &[&format!("{SID}; SameSite=None"), &format!("legacy_{SID}")]).0.exits(0);
}

#[test]
fn a_golden_of_format_1_keeps_the_cookies_and_redirects_that_it_was_recorded_with() {
    let app = App::new(|request| match request.path.as_str() {
        "/from" => Reply::redirect("/to")
            .header("Set-Cookie", "a=1; SameSite=None")
            .header("Set-Cookie", "b=1; Domain=localhost"),
        _ => Reply::text("ok"),
    });
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "{ put: /from, follow: true }")]))]);
    suite.record_each_once(&app).exits(0);
    let mut golden: Value = serde_json::from_str(&suite.goldens()).unwrap();
    (golden["format"], golden["steps"]) = (json!(1), json!([{"step": "put /from", "status": 200}]));
    suite.write("golden/probes/a/a.json", golden.to_string());
    suite.replay(&app);
    let requests = app.requests_to("/to");
    let sent: Vec<_> = requests.iter().map(|it| (it.method.as_str(), it.header("cookie"))).collect();
    assert_eq!(sent, [("PUT", Some("b=1")), ("GET", Some("a=1"))]);
}
