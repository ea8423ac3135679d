//! Headers, URLs and redirects.

use crate::support::*;

fn with(headers: &[(&str, &str)]) -> Reply {
    headers.iter().fold(Reply::text("ok"), |reply, (name, value)| reply.header(name, value))
}

#[test]
fn headers_of_transport_and_their_spelling_make_no_difference() {
    compare(&[
        ("software", with(&[("Server", "Apache"), ("X-Powered-By", "PHP")]), with(&[])),
        ("validators", with(&[("ETag", "\"abc\"")]), with(&[("etag", "W/\"xyz\"")])),
        ("only in the rewrite", with(&[]), with(&[("X-Total", "3"), ("Cache-Control", "no-store")])),
        ("sets", with(&[("Allow", "GET, POST")]), with(&[("Allow", "post"), ("Allow", "GET")])),
        (
            "policy",
            with(&[(
                "Content-Security-Policy",
                "default-src 'self' data:; script-src 'nonce-9f86d081884c7d65'",
            )]),
            with(&[(
                "Content-Security-Policy",
                "script-src 'nonce-Zk3pQ81xLm0aVt7R';default-src data: 'self'",
            )]),
        ),
        (
            "transport security",
            with(&[("Strict-Transport-Security", "max-age=9; preload")]),
            with(&[("Strict-Transport-Security", "Preload ;max-age=\"9\"")]),
        ),
        (
            "a cookie for a script",
            with(&[("X-Set-Cookie", "a=b; Expires=Thu, 01 Jan 2099 00:00:00 GMT; Max-Age=60; Path=/")]),
            with(&[("X-Set-Cookie", "a=b; path=/; max-age=60")]),
        ),
        ("charset", Reply::bytes("Text/Plain", "ok"), with(&[])),
        (
            "quoting",
            with(&[("Content-Disposition", "attachment;filename=a.csv")]),
            with(&[("Content-Disposition", "attachment; filename=\"a.csv\"")]),
        ),
    ])
    .exits(0);
}

#[test]
fn a_changed_status_header_or_redirect_differs() {
    let run = compare(&[
        ("status", with(&[]).status(201), with(&[])),
        ("lost", with(&[("X-Total", "few")]), with(&[])),
        ("lost validator", with(&[("ETag", "\"abc\"")]), with(&[])),
        ("repeated", with(&[("X-Tag", "a"), ("X-Tag", "b")]), with(&[("X-Tag", "a"), ("X-Tag", "c")])),
        ("redirect", Reply::redirect("/board"), Reply::redirect("/login")),
    ])
    .exits(1);
    assert_eq!(run.differences("status"), [("status", "201", "200")]);
    assert_eq!(run.paths("lost"), ["headers.x-total"]);
    assert_eq!(run.paths("lost validator"), ["headers.etag"]);
    assert_eq!(run.paths("repeated"), ["headers.x-tag"]);
    assert_eq!(run.paths("redirect"), ["headers.location"]);
}

#[test]
fn a_header_that_opens_up_or_changes_a_reply_differs_even_if_only_the_rewrite_sends_it() {
    let headers = [
        ("access-control-allow-origin", "*"),
        ("cache-control", "public, max-age=60"),
        ("clear-site-data", "\"cookies\""),
        ("content-disposition", "attachment"),
        ("content-security-policy", "default-src 'none'"),
        ("refresh", "0; url=/in"),
        ("x-frame-options", "DENY"),
        ("x-robots-tag", "noindex"),
    ];
    let run = compare(&headers.map(|header| (header.0, with(&[]), with(&[header])))).exits(1);
    for (name, _) in headers {
        assert_eq!(run.paths(name), [format!("headers.{name}")]);
    }
}

#[test]
fn a_policy_differs_at_its_directive() {
    let policy = |text| with(&[("Content-Security-Policy", text)]);
    let run =
        compare(&[("a", policy("img-src *; script-src a"), policy("img-src *; script-src a b"))]).exits(1);
    assert_eq!(run.paths("a"), ["headers.content-security-policy.script-src"]);
}

#[test]
fn the_order_and_escaping_of_a_query_are_free_and_its_values_are_not() {
    type Place = fn(&str) -> Reply;
    let places: [(_, Place); 3] = [
        ("redirect", Reply::redirect),
        ("link", |url| Reply::html(format!("<a href='{url}'>Next</a>"))),
        ("json", |url| Reply::json(json!({"next": url}))),
    ];
    let cases = |new| places.map(|(name, at)| (name, at("/s?q=red+lamp&sort=a&sort=b"), at(new)));
    compare(&cases("/s?sort=a&q=red%20lamp&sort=b")).exits(0);
    for wrong in ["/s?q=red%2Blamp&sort=a&sort=b", "/s?q=red+lamp&sort=b&sort=a", "/s?sort=a&sort=b"] {
        let run = compare(&cases(wrong));
        assert!(places.iter().all(|(name, _)| run.verdict(name) == "differs"), "{run}");
    }
}

#[test]
fn redirects_are_followed_only_on_request_and_each_hop_updates_the_jar() {
    let app = App::new(|request| match request.path.as_str() {
        "/start" => Reply::redirect("/middle").header("Set-Cookie", "a=one").header("Set-Cookie", "b=two"),
        "/middle" => {
            Reply::redirect(&format!("{}/end", request.origin())).header("Set-Cookie", "a=; Max-Age=0")
        }
        "/moved" => Reply::redirect("/kept").status(307),
        "/stay" => Reply::redirect("/unvisited"),
        _ => Reply::text("ok"),
    });
    let steps =
        "{ post: /start, body: x, follow: true }, { put: /moved, body: y, follow: true }, { get: /stay }";
    Suite::new(&[("probes/a.yaml", &probes(&[("hops", steps)]))]).record(&app).exits(0);
    let (middle, end, kept) = ["/middle", "/end", "/kept"].map(|path| app.requests_to(path).remove(0)).into();
    assert_eq!((middle.cookie("a"), middle.cookie("b")), (Some("one"), Some("two")));
    assert_eq!((end.method.as_str(), end.header("cookie"), end.body.len()), ("GET", Some("b=two"), 0));
    assert_eq!((kept.method.as_str(), kept.text().as_str()), ("PUT", "y"));
    assert!(app.requests_to("/unvisited").is_empty());
}

#[test]
fn no_redirect_link_or_form_takes_credentials_to_another_origin() {
    let other = App::new(|_| Reply::text("another origin"));
    let away = other.url.clone();
    let app = App::new(move |request| match request.path.as_str() {
        "/page" => {
            Reply::html(format!("<form method=post action='{away}/save'><button>Save</button></form>"))
        }
        "/list" => Reply::json("[1]").header("Link", format!("<{away}/more>; rel=\"next\"")),
        _ => Reply::redirect(&format!("{away}/there")),
    });
    let tests = probes(&[
        ("redirect", "{ get: /away, follow: true }"),
        ("link", r#"{ get: /away, bind: { "url:it": { header: Location } } }, { get: "${url:it}" }"#),
        ("form", "{ get: /page }, { submit: Save }"),
        ("pages", "{ get: /list, pages: link }"),
    ]);
    let config = "format = 1\n[identities.admin]\ndefault = true\nbearer = 'only-for-the-app'\n";
    let run = Suite::new(&[("yardstick.toml", config), ("probes/a.yaml", &tests)]).record(&app).exits(1);
    assert_eq!(run.output().matches("which is not followed").count(), 3, "{run}");
    assert!(other.requests().is_empty());
}

#[test]
fn a_cookie_for_a_script_keeps_its_lifetime_and_its_path() {
    let cookie = |text| with(&[("X-Set-Cookie", text)]);
    let legacy = || cookie("a=b; Max-Age=60; Path=/App");
    let run = compare(&[
        ("lifetime", legacy(), cookie("a=b; Path=/App")),
        ("path", legacy(), cookie("a=b; Max-Age=60; Path=/app")),
    ]);
    assert_eq!([run.paths("lifetime"), run.paths("path")], [["headers.x-set-cookie"]; 2]);
}
