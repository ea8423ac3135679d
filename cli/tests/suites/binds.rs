//! Binding symbols, and sharing steps.

use crate::support::*;

fn app() -> App {
    App::new(|request| match request.path.as_str() {
        "/data" => Reply::json(json!({
            "id": 41, "slug": "a/b c", "none": null, "no": false, "names": {"17": "Ann"},
            "rows": [{"id": 41, "tag": "red"}, {"id": 42, "tag": "blue"}],
        }))
        .header("Location", "/things/93?x=y")
        .header("Set-Cookie", "flavour=mint"),
        "/page" => Reply::html("<meta name=build content=beta><input name=nonce value=abc><p>Order K-77</p>"),
        "/things" => {
            Reply::json(json!({"code": format!("code-of-{}", request.json()["name"].as_str().unwrap())}))
        }
        _ => Reply::text("ok"),
    })
}

#[test]
fn every_form_of_bind_reads_its_value() {
    let steps = r#"{ get: /data, bind: { "b:id": $.id, "b:slug": { path: $.slug }, "b:key": { key: "$.names[?@ == 'Ann']" },
            "b:url": { header: Location }, "b:part": { header: location, regex: '/(\d+)' }, "b:cookie": { cookie: flavour } } },
        { get: /data, bind: { "b:tag": "$.rows[?@.id == ${b:id}].tag" } },
        { get: /page, bind: { "b:field": { field: nonce }, "b:meta": { field: build }, "b:text": { regex: 'K-\d+' } } },
        { post: "/use/${b:slug}", json: ["${b:id}", "n${b:id}", "${b:key}", "${b:part}", "${b:cookie}", "${b:tag}",
            "${b:field}", "${b:meta}", "${b:text}"] },
        { post: "${b:url}" }"#;
    let (suite, app) = (Suite::new(&[("probes/a.yaml", &probes(&[("binds", steps)]))]), app());
    suite.record(&app).exits(0);
    let used = json!([41, "n41", "17", "93", "mint", "red", "abc", "beta", "K-77"]);
    assert_eq!(app.requests_to("/use/a%2Fb%20c")[0].json(), used);
    assert_eq!(app.requests_to("/things/93")[0].query, "x=y");
    suite.replay(&app).exits(0);
}

#[test]
fn binding_nothing_null_false_or_several_values_fails_the_step_and_ends_its_test() {
    for (source, problem) in [
        ("$.missing", "nothing there"),
        ("$.none", "null there"),
        ("$.no", "false there"),
        ("'$.rows[*].id'", "2 different values"),
        ("{ header: X-None }", "nothing there"),
        ("{ path: $.slug, regex: zzz }", "nothing there"),
    ] {
        let steps = format!("{{ get: /data, bind: {{ 'b:x': {source} }} }}, {{ get: /after }}");
        let (suite, app) = (Suite::new(&[("probes/a.yaml", &probes(&[("binds", &steps)]))]), app());
        suite.record(&app).exits(1).says("a value for b:x").says(problem).says("nothing was written");
        assert!(app.requests_to("/after").is_empty());
    }
}

#[test]
fn a_fragment_takes_inputs_and_gives_outputs() {
    let fragments = r#"fragments:
  - name: make
    inputs: [name, size]
    outputs: ["thing:new"]
    steps:
      - { post: /things, json: { name: "${input:name}", size: "${input:size}" }, bind: { "thing:new": $.code } }
  - name: make a big one
    inputs: [name]
    outputs: ["thing:big"]
    steps:
      - { use: make, with: { name: "big-${input:name}", size: [9] }, bind: { "thing:big": "thing:new" } }
"#;
    let steps = r#"{ use: make, with: { name: cup, size: 1 }, bind: { "thing:cup": "thing:new" } },
        { use: make a big one, with: { name: jar }, as: { bearer: other-token } },
        { post: /use, json: ["${thing:cup}", "${thing:big}"] }"#;
    let suite =
        Suite::new(&[("fragments/things.yaml", fragments), ("probes/a.yaml", &probes(&[("uses", steps)]))]);
    let app = app();
    suite.record(&app).exits(0);
    let made = app.requests_to("/things");
    assert_eq!(
        [made[0].json(), made[1].json()],
        [json!({"name": "cup", "size": 1}), json!({"name": "big-jar", "size": [9]})]
    );
    assert_eq!(made[1].header("authorization"), Some("Bearer other-token"));
    assert_eq!(app.requests_to("/use")[0].json(), json!(["code-of-cup", "code-of-big-jar"]));
    suite.edit("fragments/things.yaml", "[9]", "[8]");
    suite.replay(&app).exits(3).says("older than its steps");
}

#[test]
fn the_outputs_of_a_nested_fragment_leave_the_outer_one_only_if_it_declares_them() {
    let file = r#"fragments:
  - { name: outer, outputs: ["b:id"], steps: [use: inner, post: "/inside/${b:tag}"] }
  - { name: inner, outputs: ["b:id", "b:tag"], steps: [{ get: /data, bind: { "b:id": $.id, "b:tag": "$.rows[0].tag" } }] }
probes:
  - { name: uses, steps: [use: outer, post: "/outside/${b:id}"] }
"#;
    let (suite, app) = (Suite::new(&[("probes/a.yaml", file)]), app());
    suite.record_each_once(&app).exits(0);
    assert_eq!(["/inside/red", "/outside/41"].map(|path| app.requests_to(path).len()), [1, 1]);
    suite.edit("probes/a.yaml", "/outside/${b:id}", "/outside/${b:tag}");
    suite.run(&["check"]).exits(2).says("`${b:tag}` is not bound");
}

#[test]
fn a_csrf_field_is_bound_and_sent_under_the_name_that_the_rewrite_gives_it() {
    const TOKEN: &str = "f3a9c1d07be24e58a6d1c09f7b3e5a21";
    let site = |field: &'static str, checks: bool| {
        App::new(move |request| match request.method.as_str() {
            "GET" => Reply::html(format!(
                "<form method=post action=/save><input type=hidden name={field} value={TOKEN}></form>"
            )),
            _ if checks && request.text() != format!("{field}={TOKEN}") => Reply::text("refused"),
            _ => Reply::text("saved"),
        })
    };
    let steps = r#"{ get: /form, bind: { "csrf:form": { field: csrf } } },
        { post: /save, form: { csrf: "${csrf:form}" } }, { post: /save, form: { csrf: wrong } }"#;
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("saves", steps)]))]);
    suite.record(&site("authenticity_token", true)).exits(1).says("the form field csrf");
    suite.record(&site("csrf", true)).exits(0);
    suite.replay(&site("authenticity_token", true)).exits(0);
    suite.replay(&site("authenticity_token", false)).exits(1).says("refused");
    suite.replay(&site("colour", true)).exits(1).says("the form field csrf");
}
