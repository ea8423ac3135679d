//! Headers, cookies and redirects.

use crate::support::*;

fn with(headers: &[(&str, &str)]) -> Reply {
    headers.iter().fold(Reply::text("ok"), |reply, (name, value)| reply.header(name, value))
}

#[test]
fn headers_of_transport_and_their_spelling_make_no_difference() {
    compare(&[
        (
            "software",
            with(&[("Server", "Apache"), ("X-Powered-By", "PHP"), ("Set-Cookie", "a=b")]),
            with(&[]),
        ),
        ("validators", with(&[("ETag", "\"abc\"")]), with(&[("etag", "W/\"xyz\"")])),
        ("only in the rewrite", with(&[]), with(&[("X-Frame-Options", "DENY")])),
        ("sets", with(&[("Allow", "GET, POST")]), with(&[("Allow", "post"), ("Allow", "GET")])),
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
    assert_eq!(run.paths("repeated"), ["headers.x-tag[1]"]);
    assert_eq!(run.paths("redirect"), ["headers.location"]);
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
