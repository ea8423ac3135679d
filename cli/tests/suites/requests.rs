//! What each kind of step sends.

use crate::support::*;

const CONFIG: &str =
    "format = 1\n[target]\nrpc_path = '/rpc'\nheaders = { X-Suite = 'all', X-Near = 'target' }\n";

/// Records `steps` on an app that says `ok`, and gives the app.
fn send(steps: &str) -> App {
    let app = App::new(|_| Reply::text("ok"));
    let tests = probes(&[("sends", steps)]);
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &tests), ("data/a.csv", "a,b\n")]);
    suite.env("CITY", "Oslo").record_each_once(&app).exits(0);
    app
}

#[test]
fn each_method_sends_its_query_headers_and_body() {
    let app = send(
        r#"{ get: "/get?a=1", query: { b: [x y, é], c: ~ }, headers: { x-near: step } },
        { head: /head }, { options: /options }, { delete: /delete },
        { post: /json, json: { n: 1.0, in: "${env:CITY}", raw: "$${x}", at: "${origin}/a" } },
        { put: /form, form: { a: "x&y", b: [1, 2] } },
        { patch: /text, body: "<a/>", headers: { Content-Type: text/xml } },
        { post: /file, body: { file: data/a.csv } },
        { post: /parts, multipart: { note: hi, one: { file: data/a.csv }, two: { content: x, filename: b.bin, type: a/b } } }"#,
    );
    let sent = |path| app.requests_to(path).remove(0);
    assert_eq!(sent("/get").query, "a=1&b=x+y&b=%C3%A9&c=");
    assert_eq!((sent("/get").header("x-near"), sent("/get").header("x-suite")), (Some("step"), Some("all")));
    assert_eq!(["/head", "/options", "/delete"].map(|path| sent(path).method), ["HEAD", "OPTIONS", "DELETE"]);
    for (path, method, media, body) in [
        (
            "/json",
            "POST",
            "application/json",
            &*format!(r#"{{"n":1.0,"in":"Oslo","raw":"${{x}}","at":"{}/a"}}"#, app.url),
        ),
        ("/form", "PUT", "application/x-www-form-urlencoded", "a=x%26y&b=1&b=2"),
        ("/text", "PATCH", "text/xml", "<a/>"),
        ("/file", "POST", "text/csv", "a,b\n"),
    ] {
        let request = sent(path);
        assert_eq!(
            (&*request.method, request.header("content-type"), &*request.text()),
            (method, Some(media), body)
        );
    }
    for part in [
        "name=\"note\"\r\n\r\nhi\r\n",
        "name=\"one\"; filename=\"a.csv\"\r\nContent-Type: text/csv\r\n\r\na,b\n\r\n",
        "name=\"two\"; filename=\"b.bin\"\r\nContent-Type: a/b\r\n\r\nx\r\n",
    ] {
        assert!(sent("/parts").text().contains(part), "{}", sent("/parts").text());
    }
}

#[test]
fn rpc_and_graphql_send_their_envelopes() {
    let app = send(
        r#"{ rpc: createTask, params: { title: Launch } }, { rpc: ping, path: /other },
        { graphql: "mutation($n: Int!) { add(n: $n) }", variables: { n: 2 } }"#,
    );
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "createTask", "params": {"title": "Launch"}});
    assert_eq!(app.requests_to("/rpc").iter().map(Request::json).collect::<Vec<_>>(), [call]);
    assert_eq!(app.requests_to("/other")[0].json(), json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}));
    let query = json!({"query": "mutation($n: Int!) { add(n: $n) }", "variables": {"n": 2}});
    assert_eq!(app.requests_to("/graphql").iter().map(Request::json).collect::<Vec<_>>(), [query]);
}

#[test]
fn an_rpc_or_graphql_error_is_frozen_like_any_result() {
    let app = |code: i32, message: &'static str| {
        App::new(move |request| match request.path.as_str() {
            "/rpc" => Reply::json(json!({"jsonrpc": "2.0", "id": 1, "error": {"code": code}})),
            _ => Reply::json(json!({"data": null, "errors": [{"message": message}]})),
        })
    };
    let tests = probes(&[("rpc", "{ rpc: getTask }"), ("graphql", "{ graphql: '{ me }' }")]);
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &tests)]);
    suite.record(&app(-32601, "denied")).exits(0);
    let run = suite.replay(&app(-32602, "unknown")).exits(1);
    assert_eq!((run.paths("rpc"), run.paths("graphql")), (vec!["$.error.code"], vec!["$.errors[0].message"]));
}

#[test]
fn yaml_is_read_as_version_1_2() {
    let app =
        send("{ post: /a, query: { zip: 012 }, json: { a: no, b: on, c: 012, d: 2001-01-05, 200: x } }");
    let request = app.requests_to("/a").remove(0);
    assert_eq!(request.json(), json!({"a": "no", "b": "on", "c": 12, "d": "2001-01-05", "200": "x"}));
    assert_eq!(request.query, "zip=012");
}

#[test]
fn dates_follow_the_targets_clock_and_unique_is_new_for_each_run() {
    let app = App::new(|request| {
        Reply::json(json!({"name": request.json()["name"]})).header("Date", "Wed, 31 Jan 2035 12:00:00 GMT")
    });
    let steps = r#"{ post: /a, json: { name: "n-${unique}", day: "${today}", month: "${today+1mo}",
        us: "${today-1d as %m/%d/%Y}", unix: "${today as unix}", soon: "${now+2h}", again: "n-${unique}" } }"#;
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("dates", steps)]))]);
    suite.record_each_once(&app).exits(0);
    suite.replay(&app).exits(0);
    let [first, second] = [0, 1].map(|run| app.requests_to("/a")[run].json());
    assert_eq!([&first["day"], &first["month"], &first["us"]], ["2035-01-31", "2035-02-28", "01/30/2035"]);
    assert_eq!(first["unix"], 2_053_814_400);
    assert!(first["soon"].as_str().unwrap().starts_with("2035-01-31T14:0"), "{first}");
    assert_eq!(first["name"], first["again"]);
    assert_ne!(first["name"], second["name"]);
}

#[test]
fn a_form_is_submitted_as_a_browser_would_in_its_pages_encoding() {
    let page = b"<form action=/find><input name=q><button>Find</button></form>
        <form method=post action=/save><input type=hidden name=city value='Troms\xf8'><input name=title value=old>
        <input type=checkbox name=off><input type=checkbox name=on checked><input name=no value=x disabled>
        <select name=size><option>S<option selected value=m>M</select><textarea name=note>hi</textarea>
        <button name=do value=draft>Draft</button><button name=do value=save>Save</button></form>";
    let app = App::new(move |request| match request.path.as_str() {
        "/page" => Reply::bytes("text/html; charset=iso-8859-1", page),
        _ => Reply::redirect("/page"),
    });
    let steps =
        "{ get: /page }, { submit: Save, form: { title: café } }, { submit: /find, form: { q: a b } }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("forms", steps)]))]);
    suite.record(&app).exits(0);
    assert_eq!(app.requests_to("/save")[0].text(), "city=Troms%F8&title=caf%E9&on=on&size=m&note=hi&do=save");
    assert_eq!(app.requests_to("/find")[0].query, "q=a+b");
    suite.edit("probes/a.yaml", "Save", "Store");
    suite.record(&app).exits(1).says("/save ('Draft', 'Save')");
}

#[test]
fn a_step_that_cannot_be_sent_is_the_suites_mistake_and_not_the_targets() {
    let app = App::new(|_| Reply::text("ok"));
    let tests = probes(&[("one", r#"{ get: /a, headers: { X-Key: "${env:KEY}" } }"#)]);
    let suite = Suite::new(&[("probes/a.yaml", &tests)]);
    suite.record(&app).exits(2).says("KEY is not set");
    assert!(app.requests().is_empty());
    suite.env("KEY", "pasted\n").record(&app).exits(2).says("`x-key` holds a line break");
    let suite = Suite::new(&[("seed.yaml", r#"seed: [{ post: /a, body: "${data_dir}" }]"#)]);
    suite.record(&app).exits(2).says("seed.yaml:1").says("`--data-dir`");
}

#[test]
fn a_path_that_would_not_be_sent_as_typed_is_refused() {
    let app = App::new(|_| Reply::json(json!({"name": ".."})));
    for path in ["/files/../x", "/files/%2e%2E/x", "/files/.", "/files/..\\x"] {
        let suite = Suite::new(&[("probes/a.yaml", &probes(&[("up", &format!("get: '{path}'"))]))]);
        suite.run(&["check"]).exits(2).says("cannot be sent as it is written").says("probes/a.yaml:2");
        suite.record(&app).exits(2);
    }
    assert!(app.requests().is_empty());
    let bound = r#"{ get: /a, bind: { "file:it": $.name } }, { get: "/files/${file:it}/x" }"#;
    Suite::new(&[("probes/a.yaml", &probes(&[("bound", bound)]))])
        .record(&app)
        .exits(1)
        .says("`/files/../x`");
    assert!(!send("{ get: '/files/..%2Fx/a..b?to=/../y' }").requests_to("/files/..%2Fx/a..b").is_empty());
}

#[test]
fn tick_sends_a_request_in_another_second_of_the_apps_clock() {
    let app = App::with_state(std::collections::BTreeSet::new(), |revisions, request| {
        let is_taken = request.method == "PUT" && !revisions.insert(jiff::Timestamp::now().as_second());
        Reply::empty(if is_taken { 409 } else { 204 })
    });
    let steps = "{ put: /page }, { put: /page, tick: true }, { put: /page, tick: true }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("edits", steps)]))]);
    suite.record_each_once(&app).exits(0);
    assert_eq!(suite.goldens().matches("\"status\": 204").count(), 3);
    suite.edit("probes/a.yaml", "put: /page, tick: true", "get: /page, tick: true, until: $.done");
    suite.run(&["check"]).exits(2).says("does not go with `tick`");
}
