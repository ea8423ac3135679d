//! HAR files and Postman collections become probes that load, hold no credential, and survive other ids.

mod inputs;
mod newman;
#[path = "../support/mod.rs"]
mod support;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use support::{App, Reply, Run, Suite, Value, json};

/// An entry of a HAR. A body that is a string is a form, or a page.
fn entry(request: &str, sent: Value, answer: Value) -> Value {
    let (method, path) = request.split_once(' ').unwrap_or_default();
    let content = |body: &Value, other: &str| match body {
        Value::Null => json!({}),
        Value::String(text) => json!({"mimeType": other, "text": text}),
        body => json!({"mimeType": "application/json", "text": body.to_string()}),
    };
    let url = if path.starts_with('/') { format!("https://app.test{path}") } else { path.to_owned() };
    json!({
        "request": {"method": method, "url": url, "headers": [], "postData": content(&sent, "application/x-www-form-urlencoded")},
        "response": {"status": 200, "headers": [], "content": content(&answer, "text/html")},
    })
}

fn get(path: &str, answer: Value) -> Value {
    entry(&format!("GET {path}"), Value::Null, answer)
}

fn with(mut entry: Value, side: &str, name: &str, value: &str) -> Value {
    if let Some(headers) = entry[side]["headers"].as_array_mut() {
        headers.push(json!({"name": name, "value": value}));
    }
    if name == "Location" {
        entry["response"]["status"] = 303.into();
    }
    entry
}

fn import(suite: &Suite, entries: &[Value]) -> Run {
    suite.write("t.har", format!("\u{feff}{}", json!({"log": {"entries": entries}})));
    suite.run(&["import", "har", "t.har"])
}

fn draft(entries: &[Value]) -> String {
    let suite = Suite::new(&[]);
    import(&suite, entries).exits(0);
    suite.read("probes/t.yaml")
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "expected {part:?} in\n{text}"));
}

#[track_caller]
fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!text.contains(part), "did not expect {part:?} in\n{text}"));
}

fn basic(pair: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

#[test]
fn equal_small_ids_are_told_apart_by_their_kind_and_other_numbers_stay() {
    let text = draft(&[
        entry("POST /projects", json!({"name": "Web"}), json!({"id": 1, "name": "Web"})),
        entry(
            "POST /tasks",
            json!({"title": "Go", "project_id": 1, "priority": 1}),
            json!({"id": 1, "title": "Go"}),
        ),
        get("/projects/1/tasks/1?page=1", json!({})),
        get("/users/1", json!({})),
    ]);
    has(
        &text,
        &[
            "project_id: \"${project:Web}\", priority: 1",
            "/projects/${project:Web}/tasks/${task:Go}",
            "page: 1",
            "/users/1",
        ],
    );
}

#[test]
fn a_path_takes_the_number_within_a_parent_and_a_field_takes_the_id() {
    let text = draft(&[
        entry("POST /issues", json!({}), json!({"id": 1, "number": 1, "title": "A"})),
        entry("POST /issues/1/links", json!({"issue_id": 1}), json!({})),
    ]);
    has(
        &text,
        &["\"issue_number:A\": $.number", "/issues/${issue_number:A}/links", "issue_id: \"${issue:A}\""],
    );
}

#[test]
fn a_csrf_value_is_bound_from_a_tag_a_cookie_a_header_or_a_script() {
    let token = "k3J9x0Qm7Zp2";
    for (source, bind) in [
        (get("/", format!("<meta name=csrf-token content={token}>").into()), "field: csrf-token"),
        (
            with(get("/", Value::Null), "response", "Set-Cookie", &format!("xsrf={token}; Path=/")),
            "cookie: xsrf",
        ),
        (with(get("/", Value::Null), "response", "X-Next", token), "header: x-next"),
        (get("/", format!("<script>app = {{ guard: '{token}' }}</script>").into()), "regex: "),
    ] {
        let text =
            draft(&[source, with(entry("POST /a", json!({}), json!({})), "request", "X-CSRF-Token", token)]);
        has(&text, &[bind, "x-csrf-token: \"${csrf:step1}\""]);
        lacks(&text, &[token]);
    }
}

#[test]
fn a_form_is_submitted_and_its_redirect_gives_the_new_id() {
    let page = "<form method=post action=/tasks><input type=hidden name=t value=k3J9x0Qm7Zp2><input name=title><button>Save</button></form>";
    let text = draft(&[
        get("/new", page.into()),
        with(
            entry("POST /tasks", "t=k3J9x0Qm7Zp2&title=Go+on".into(), Value::Null),
            "response",
            "Location",
            "/tasks/3",
        ),
        get("/tasks/3", "<h1>Go on</h1>".into()),
        entry("POST /tasks/3/close", Value::Null, Value::Null),
    ]);
    has(
        &text,
        &[
            "submit: Save\n        form: { title: Go on }\n        follow: true",
            "header: location",
            "/tasks/${task:Go on}/close",
        ],
    );
}

#[test]
fn assets_other_origins_polls_and_a_browsers_headers_are_left_out() {
    let page =
        [(":authority", "app.test"), ("Sec-Fetch-Mode", "cors"), ("User-Agent", "x"), ("X-Tenant", "north")]
            .iter()
            .fold(get("/a?_=1798200000", json!([])), |entry, (name, value)| {
                with(entry, "request", name, value)
            });
    let text = draft(&[
        page.clone(),
        page,
        get("/app.css", Value::Null),
        get("https://cdn.test/x", json!({})),
        get("data:,x", Value::Null),
    ]);
    assert!(text.ends_with("steps:\n      - get: /a\n        headers: { x-tenant: north }\n"), "{text}");
}

#[test]
fn calls_become_rpc_and_graphql_steps() {
    let call = |method, params| json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let text = draft(&[
        entry(
            "POST /rpc",
            call("createTask", json!({"title": "Go"})),
            json!({"jsonrpc": "2.0", "id": 1, "result": 1}),
        ),
        entry("POST /rpc", call("getTask", json!({"task_id": 1})), json!({})),
        entry(
            "POST /graphql",
            json!({"query": "query($id: ID!) { task(id: $id) { title } }", "variables": {"taskId": "1"}}),
            json!({}),
        ),
    ]);
    has(
        &text,
        &[
            "rpc: createTask",
            "\"task:Go\": $.result",
            "task_id: \"${task:Go}\"",
            "graphql: ",
            "taskId: \"${task:Go 2}\"",
        ],
    );
}

#[test]
fn bodies_are_read_in_each_form_that_archives_give_them() {
    let post = |data: Value| {
        let mut entry = entry("POST /a", Value::Null, Value::Null);
        entry["request"]["postData"] = data;
        entry
    };
    let mut made = entry("POST /notes", json!({}), Value::Null);
    made["response"]["content"] =
        json!({"mimeType": "", "encoding": "base64", "text": BASE64_STANDARD.encode("{\"id\":5}")});
    let text = draft(&[
        post(json!({"mimeType": "", "params": [{"name": "encoded", "value": "a%26b+c"}]})),
        post(json!({"mimeType": "", "params": [{"name": "raw", "value": "5% + ${x}"}]})),
        post(
            json!({"mimeType": "", "text": "winner=text", "params": [{"name": "winner", "value": "params"}]}),
        ),
        made,
        get("/notes/5", Value::Null),
    ]);
    has(&text, &["encoded: \"a&b c\"", "raw: \"5% + $${x}\"", "winner: text", "/notes/${note:step4}"]);
}

#[test]
fn credentials_map_to_identities_and_are_never_written() {
    let suite = Suite::new(&[(
        "yardstick.toml",
        "format = 1\n[identities.boss]\nbasic = { user = \"admin\", password = \"${env:BOSS}\" }\n",
    )]);
    let sent = |path, name, value: &str| with(get(path, json!({})), "request", name, value);
    let entries = [
        sent("/a", "Authorization", &basic("admin:first-hush")),
        sent("/b", "Authorization", &basic("bob:second-hush")),
        sent("/c", "Authorization", "Bearer third-hush"),
        sent("/d?api_key=fourth-hush", "X-Api-Key", "fifth-hush"),
        entry(
            "POST /login",
            json!({"user": "eve", "password": "sixth-hush"}),
            json!({"token": "seventh-hush"}),
        ),
        sent("/e", "Authorization", "Bearer seventh-hush"),
    ];
    import(&suite, &entries)
        .exits(0)
        .says("BOB_PASSWORD")
        .says("CLIENT_TOKEN")
        .says("EVE_PASSWORD")
        .never_says("hush");
    let written = || suite.read("probes/t.yaml") + &suite.read("yardstick.toml");
    let first = written();
    has(&first, &["as: boss", "as: bob", "Bearer ${token:step5}", "bearer = \"${env:CLIENT_TOKEN}\""]);
    lacks(&first, &["hush"]);
    import(&suite, &entries).exits(0).says("up to date");
    assert_eq!(written(), first);
}

#[test]
fn a_password_that_is_a_common_word_is_hidden_only_as_a_password() {
    let sent = "grant_type=password&username=admin&password=password";
    let text = draft(&[entry("POST /password/check", sent.into(), json!({}))]);
    has(
        &text,
        &[
            "/password/check",
            "{ grant_type: password, username: admin, password: \"${env:ADMIN_PASSWORD}\" }",
        ],
    );
}

#[test]
fn an_upload_keeps_its_content() {
    let mut upload = entry("POST /files", Value::Null, json!({}));
    let body =
        b"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"../Logo.PNG\"\r\n\r\n\xff\0\r\n--b--";
    upload["request"]["postData"] = json!({"mimeType": "multipart/form-data; boundary=b", "encoding": "base64", "text": BASE64_STANDARD.encode(body)});
    upload["response"]["status"] = 201.0.into();
    let suite = Suite::new(&[]);
    import(&suite, &[upload]).exits(0);
    let path = suite.files("files").into_keys().next().unwrap();
    assert_eq!(std::fs::read(suite.path(&path)).unwrap(), b"\xff\0");
    has(&suite.read("probes/t.yaml"), &[&format!("file: {path}")]);
}

#[test]
fn two_clients_keep_their_own_cookies() {
    let visit = |path, id: &str| with(get(path, json!({})), "response", "Set-Cookie", &format!("sid={id}"));
    let again = |path, id: &str| with(get(path, json!({})), "request", "Cookie", &format!("sid={id}"));
    let text = draft(&[visit("/a", "x"), visit("/b", "y"), again("/c", "x"), again("/d", "y")]);
    has(&text, &["/b\n        as: visitor-2\n      - get: /c\n      - get: /d\n        as: visitor-2"]);
}

#[test]
fn an_edited_draft_is_kept_and_an_untouched_one_is_replaced() {
    let suite = Suite::new(&[]);
    import(&suite, &[get("/old", json!({}))]).exits(0);
    suite.write("probes/t.yaml", suite.read("probes/t.yaml").replace('\n', "\r\n"));
    import(&suite, &[get("/new", json!({}))]).exits(0).says("wrote probes/t.yaml");
    suite.edit("probes/t.yaml", "/new", "/mine");
    import(&suite, &[get("/newer", json!({}))]).exits(0).says("your edits");
    has(&suite.read("probes/t.yaml"), &["/mine"]);
    has(&suite.read(".yardstick/drafts/probes/t.yaml"), &["/newer"]);
}

#[test]
fn a_bad_file_is_refused_with_its_place() {
    let suite = Suite::new(&[("cut.har", "{\n\"log\": [")]);
    suite.run(&["import", "har", "cut.har"]).exits(2).says("cut.har").says("line 2");
    import(&suite, &[get("/a", Value::Null), json!({"request": {}})]).exits(2).says("log.entries[1]");
    import(&suite, &[get("/a.png", Value::Null)]).exits(2).says("1 for static assets");
    suite.run(&["import", "postman", "t.har"]).exits(2).says("yardstick import har");
    let circle =
        json!({"variable": [{"key": "a", "value": "{{a}}"}], "item": [{"name": "one", "request": "{{a}}"}]});
    suite.write("c.json", circle.to_string());
    suite.run(&["import", "postman", "c.json"]).exits(2).says("one").says("circle");
    assert!(suite.files("probes").is_empty());
}

#[test]
fn a_collection_with_folders_variables_and_inherited_auth_replays_with_other_ids() {
    let script = ["const body = pm.response.json();", "pm.environment.set('taskId', body.id);"];
    let collection = json!({
        "info": {"name": "Tasks"},
        "auth": {"type": "bearer", "bearer": [{"key": "token", "value": "{{apiToken}}"}]},
        "variable": [{"key": "api", "value": "{{host}}/{{version}}"}, {"key": "version", "value": "v1"}, {"key": "apiToken", "value": "hush-hush"}],
        "item": [
            {"name": "Make", "item": [{"name": "Deep", "item": [{
                "name": "add", "event": [{"listen": "test", "script": {"exec": script}}],
                "request": {"method": "POST", "url": "{{api}}/tasks", "body": {"mode": "raw", "raw": "{\"title\": \"Go\"}"}},
            }]}]},
            {"name": "Use", "item": [{"name": "link", "request": {
                "method": "PUT", "body": {"mode": "raw", "raw": "{\"parent\": {{taskId}}}"},
                "url": {"raw": "{{api}}/tasks/:id", "variable": [{"key": "id", "value": "{{taskId}}"}]},
            }}]},
            {"name": "health", "request": {"url": "{{api}}/health", "auth": {"type": "noauth"}}},
        ],
    });
    let suite = Suite::new(&[("c.json", &collection.to_string())]).env("API_TOKEN", "from-the-environment");
    suite.run(&["import", "postman", "c.json"]).exits(0).says("API_TOKEN");
    lacks(&(suite.read("probes/c.yaml") + &suite.read("yardstick.toml")), &["hush"]);
    let app = |id: u32| {
        App::new(move |request| {
            Reply::json(if request.method == "POST" { json!({"id": id}) } else { json!({}) })
        })
    };
    suite.record(&app(1)).exits(0);
    let rewrite = app(700);
    suite.replay(&rewrite).exits(0);
    let link = &rewrite.requests_to("/v1/tasks/700")[0];
    assert_eq!(
        (link.json(), link.header("authorization")),
        (json!({"parent": 700}), Some("Bearer from-the-environment"))
    );
    assert_eq!(rewrite.requests_to("/v1/health")[0].header("authorization"), None);
}

#[test]
fn credentials_in_odd_places_are_not_written_and_look_alikes_are() {
    let raw = |media: &str, text: &str| {
        let mut entry = entry("POST /raw", text.into(), json!({}));
        entry["request"]["postData"]["mimeType"] = media.into();
        entry
    };
    let body = json!({
        "dsn": "postgres://app:InAUrl99@db/x", "password": {"first": "Nested-one", "second": "Nested-one"},
        "session_title": "Morning keynote", "secretary": "Jane Doe", "secretaccesskey": "plainsecret",
        "hook": "http://hook.test:8080?mail=ann@example.test", "reset_password": {"locale": "en-GB-oxendict"},
    });
    let suite = Suite::new(&[]);
    let entries = [
        entry("POST /settings", body, json!({})),
        with(get("/a?app_key=a1b2c3d4e5f6", json!({})), "request", "Subscription-Key", "f6e5d4c3b2a1"),
        raw("text/xml", r#"<w:Password Type="Text">In an element</w:Password>"#),
        raw("text/plain", "password=p%40ss-escaped&dsn=mysql://a:AfterAName@db"),
        get("/home;jsessionid=0A1B2C3D4E5F", json!({})),
        with(get("/b", json!({})), "request", "Authorization", &basic("key_9z8y7x6w5v:")),
    ];
    let run = import(&suite, &entries).exits(0);
    let all = suite.read("probes/t.yaml") + &suite.read("yardstick.toml") + &run.output();
    lacks(
        &all,
        &["InAUrl", "Nested-one", "a1b2c3", "f6e5d4", "In an element", "escaped", "0A1B2C", "9z8y7x"],
    );
    lacks(&all, &["plainsecret", "AfterAName"]);
    has(&all, &["Morning keynote", "Jane Doe", ":8080?mail=ann@", "en-GB-oxendict", "get: /home\n"]);
}

#[test]
fn ids_are_found_in_positional_parameters_and_in_a_header_that_redirects() {
    let call = |method, params, result| {
        let sent = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        entry("POST /rpc", sent, json!({"jsonrpc": "2.0", "id": 1, "result": result}))
    };
    let text = draft(&[
        call("createProject", json!({"name": "Web"}), 1),
        call("createUser", json!({"name": "zoe"}), 1),
        call("addProjectUser", json!([1, 1, "member"]), 0),
        with(entry("POST /save", json!({"title": "Plan"}), json!({})), "response", "X-Redirect", "/board/1"),
        get("/board/1", json!({})),
    ]);
    has(
        &text,
        &[r#"["${project:Web}", "${user:zoe}", member]"#, "header: x-redirect", "get: /board/${board:Plan}"],
    );
}

#[test]
fn a_password_is_known_by_a_word_that_the_suite_adds() {
    let entries = [entry("POST /entrar", json!({"senha": "abracadabra"}), json!({}))];
    has(&draft(&entries), &["abracadabra"]);

    let suite = Suite::new(&[("yardstick.toml", "format = 1\n[vocabulary]\npassword = [\"senha\"]\n")]);
    import(&suite, &entries).exits(0);
    has(&suite.read("probes/t.yaml"), &["senha: \"${env:PASSWORD}\""]);
}

#[test]
fn a_field_that_is_named_as_a_thing_takes_its_id_if_a_page_shows_it_as_one() {
    let list = "<tr id=post-4><td><a href='/edit?post=4'>Lamps</a> <a href=/customers/4/>Ann</a>\
                <a href=/page/4>Next</a> <a href='/?stars=4'>Best</a>";
    let text = draft(&[
        get("/posts", json!(list)),
        entry("POST /invoices", json!("customer=4&stars=4"), Value::Null),
        get("/trash?post=4&page=4", json!("Gone")),
    ]);
    has(&text, &["customer: \"${customer:step1}\", stars: 4", "post: \"${post:step1}\", page: 4"]);
}

#[test]
fn a_link_that_acts_takes_its_own_token_and_the_id_that_one_letter_names() {
    let link = |action: &str, token: &str| {
        format!("<a href='/note?n=7&#038;action={action}&#038;_nonce={token}'>Go</a>")
    };
    let list = format!(
        "<tr id=note-7><td>{}{}",
        link("pin-the-note", "3fa91c07be"),
        link("hide-the-note", "77d2e0a1f4")
    );
    let text = draft(&[
        get("/notes", json!(list)),
        get("/note?n=7&action=hide-the-note&_nonce=77d2e0a1f4", json!("Hidden")),
    ]);
    has(&text, &["\"n\": \"${n:step1}\"", "_nonce: \"${csrf:step1}\"", "hide-the-note&"]);
}
