//! What an archive may hold that a draft must not lose, leak or make up.

use super::*;

fn imported(entries: &[Value]) -> (String, Run) {
    let suite = Suite::new(&[]);
    let run = import(&suite, entries).exits(0);
    (suite.read("probes/t.yaml"), run)
}

#[test]
fn a_slug_or_an_upload_token_that_a_write_gave_is_bound_and_a_word_of_a_route_is_not() {
    let token = "7.ed32257a2ab0f7526c0d72c32994c58b";
    let text = draft(&[
        entry("POST /articles", json!({"title": "Tea time"}), json!({"slug": "tea-time", "state": "open"})),
        entry("POST /articles/tea-time/open", json!({"article_slug": "tea-time"}), json!({})),
        entry("POST /uploads", json!({}), json!({"upload": {"token": token}})),
        entry(&format!("PUT /uploads/{token}"), json!({"files": [{"token": token}]}), json!({})),
        with(
            entry("POST /pages", "title=Our+Shop".into(), Value::Null),
            "response",
            "Location",
            "/pages/our-shop",
        ),
        entry("POST /pages/our-shop/publish", Value::Null, Value::Null),
        with(entry("POST /pages", "title=".into(), Value::Null), "response", "Location", "/pages/new"),
        entry("POST /pages/new/help", Value::Null, Value::Null),
    ]);
    has(&text, &["$.slug", "/articles/${article_slug:Tea time}/open", "$.upload.token", "/pages/new/help"]);
    lacks(&text, &["tea-time", "ed3225", "our-shop", "env:"]);
}

#[test]
fn a_counter_that_equals_an_id_by_chance_stays_a_number() {
    let text = draft(&[
        entry("POST /versions", json!({"name": "One"}), json!({"id": 1, "name": "One"})),
        entry("PUT /plan", json!({"lock_version": 1, "fixed_version_id": 1}), json!({})),
    ]);
    has(&text, &["lock_version: 1", "fixed_version_id: \"${version:One}\""]);
}

#[test]
fn a_header_is_kept_if_it_chose_the_answer_and_any_doubtful_one_is_noted() {
    let sent = |path, name, value| with(get(path, json!({})), "request", name, value);
    let (text, run) = imported(&[
        sent("/typed", "Accept", "text/html"),
        with(sent("/varied", "Accept", "text/html,*/*"), "response", "Vary", "Cookie, Accept"),
        sent("/page", "Accept", "text/html,application/xml"),
        sent("/foreign", "Origin", "https://other.test"),
        sent("/own", "Origin", "https://app.test"),
        sent("/firefox", "Alt-Used", "app.test"),
        sent("/traced", "X-Amzn-Trace-Id", "Root=1"),
        sent("/unknown", "X-Client-Mood", "calm"),
    ]);
    has(&text, &["accept: text/html }", "text/html,*/*", "https://other.test", "x-client-mood"]);
    lacks(&text, &["application/xml", "app.test", "Root=1"]);
    run.says("that the app reads: accept, alt-used, origin\n").says("cares about: origin, x-client-mood\n");
}

#[test]
fn a_graphql_call_keeps_the_name_that_selects_its_operation() {
    let call =
        |query, name| entry("POST /graphql", json!({"query": query, "operationName": name}), json!({}));
    let (text, run) = imported(&[
        call("query A { a } query B { b }", "B"),
        call("query C { c }", "C"),
        entry("POST /search", json!({"query": "tea {green}"}), json!({})),
    ]);
    has(&text, &["operationName: B", "graphql: query C", "post: /search"]);
    run.says("sends no `operationName`");
}

#[test]
fn a_body_in_a_file_beside_the_archive_is_read_and_a_missing_one_is_noted() {
    let mut entries = [
        entry("POST /notes", Value::Null, Value::Null),
        entry("PUT /notes/5", Value::Null, Value::Null),
        entry("POST /outside", Value::Null, Value::Null),
    ];
    entries[0]["request"]["postData"] =
        json!({"mimeType": "application/json", "text": "", "_file": "a.json"});
    entries[0]["response"]["content"] = json!({"mimeType": "application/json", "size": 8, "_file": "b.json"});
    entries[1]["request"]["bodySize"] = 12.into();
    entries[1]["response"]["content"] = json!({"mimeType": "application/json", "size": -1});
    entries[2]["request"]["postData"] = json!({"_file": "../yardstick.toml"});
    let archive = json!({"log": {"entries": entries}}).to_string();
    let suite = Suite::new(&[
        ("in/t.har", &archive),
        ("in/a.json", r#"{"text": "milk"}"#),
        ("in/b.json", r#"{"id":5}"#),
    ]);
    let run = suite.run(&["import", "har", "in/t.har"]).exits(0);
    run.says("lacks the body of PUT /notes/")
        .says("lacks the body of POST /outside")
        .says("content of 1 of its");
    has(&suite.read("probes/t.yaml"), &["text: milk", "put: /notes/${note:step1}"]);
    lacks(&suite.read("probes/t.yaml"), &["format"]);
}

#[test]
fn an_id_of_any_shape_that_no_response_gave_is_noted() {
    let (_, run) = imported(&[
        get("/orders/3f2b8c1e-5d4a-4b6f-9a7c-0e1d2c3b4a59", json!({})),
        get("/v2/issues/WEB-7?customer_id=c_41", json!({})),
    ]);
    run.says(": 3f2b… for `orders`, WEB-… for `issues`, c_41… for `customer_id`\n");
}

#[test]
fn a_secret_with_no_english_name_is_taken_out_or_named() {
    let login = |sent: Value| {
        with(entry("POST /entrar", sent, json!({"nome": "joana"})), "response", "Set-Cookie", "s=1")
    };
    let (text, run) = imported(&[
        login(json!({"usuario": "joana", "senha": "abracadabra"})),
        entry("PUT /compte", json!({"mot_de_passe": "Soleil-2031", "ville": "Lyon"}), json!({})),
        get("/file?sig=Quokka12ab34cd56ef78gh90", json!({})),
        entry(
            "PUT /settings",
            json!([{"value": "Quokka-one", "name": "smtp_password"}, {"value": "mail.test", "name": "host"}]),
            json!({}),
        ),
        entry("POST /settings", "s[0][name]=ldap_password&s[0][value]=Quokka-two".into(), json!({})),
        entry("POST /billing", json!({"with": "sk_live_Quokka0123456789"}), json!({})),
    ]);
    lacks(&text, &["Quokka"]);
    has(&text, &["mail.test", "smtp_password"]);
    run.says("sent as `mot_de_passe`, `senha`, which may be secret")
        .never_says("Quokka")
        .never_says("abracadabra");
}

#[test]
fn an_id_that_was_just_made_is_bound_where_the_request_names_no_kind() {
    let text = draft(&[
        entry("POST /new", json!({"text": "One"}), json!({"id": 3})),
        entry("POST /new", json!({"text": "Two", "parent": 3, "stars": 3}), json!({"id": 4})),
        entry("PUT /id/4", json!({"text": "Three"}), json!({"id": 4})),
    ]);
    has(&text, &["parent: \"${item:", "stars: 3", "/id/${item:"]);
}

#[test]
fn traffic_is_cut_where_nothing_later_needs_a_symbol_a_cookie_or_a_written_text() {
    let story = |noun: &str, id: u32| {
        let thing = json!({"id": id, "name": format!("my {noun}")});
        [
            entry(&format!("POST /{noun}"), json!({"name": thing["name"]}), thing.clone()),
            get(&format!("/{noun}/{id}"), thing),
        ]
    };
    let tests = |entries: &[&[Value]]| imported(&entries.concat()).0.matches("- name: t").count();
    let (notes, tags) = (story("notes", 5), story("tags", 6));
    assert_eq!(tests(&[&[get("/about", json!({}))], &notes, &[get("/count", json!(1))], &tags]), 2);
    assert_eq!(tests(&[&notes, &tags, &[get("/notes/5/history", json!([]))]]), 1);
    assert_eq!(tests(&[&notes, &tags, &[get("/recent", json!(["my notes"]))]]), 1);
    let opens = with(get("/start", json!({})), "response", "Set-Cookie", "cart=1");
    let in_session = [notes, tags].concat().into_iter().map(|it| with(it, "request", "Cookie", "cart=1"));
    assert_eq!(tests(&[&[opens], &Vec::from_iter(in_session)]), 1);
}
