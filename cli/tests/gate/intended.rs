//! Intended differences are said once, translate, and blank nothing.

use std::sync::{LazyLock, Mutex};

use crate::support::*;

const FILE: &str = "guards/intended.yaml";
const PROBES: &str = "probes:
  - name: write
    steps:
      - { post: /posts, bind: { 'post:A': $.post.id } }
      - get: /posts/${post:A}/comments
      - get: /posts
  - { name: refused, steps: [get: /private] }
  - { name: sign in, steps: [post: /login] }
";

/// The legacy app, with each of `edits` made to its replies. Their first line has the status and a header.
fn app(edits: &[(&str, &str)]) -> App {
    let edits: Vec<_> = edits.iter().map(|(old, new)| (old.to_string(), new.to_string())).collect();
    let edited =
        move |text: &str| edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    let (id, made) = (fastrand::u32(1000..9000).to_string(), Mutex::new(jiff::Timestamp::now()));
    App::new(move |request| {
        let post = r#"{"id": ID, "bio": "", "made": "UTC", "born": "2001-02-03T04:05:06Z", "url": "/posts/ID/comments"}"#;
        let reply = match (request.method.as_str(), request.path.as_str()) {
            ("POST", "/posts") => format!("201 x-total\n{{\"post\": {post}}}"),
            ("GET", "/posts") => format!("200 x-total\n[{post}]"),
            (_, "/private") => "403 x-total\n{\"errors\": [\"not yours\"]}".to_owned(),
            (_, "/login") => "200 x-total\n{\"token\": \"HEX\", \"note\": \"Made by Old Stack\"}".to_owned(),
            (_, path) if path == edited("/posts/ID/comments").replace("ID", &id) => {
                "200 x-total\n[{\"text\": \"a\", \"by\": null}, {\"text\": \"b\", \"by\": \"\"}]".to_owned()
            }
            _ => "404 x-total\n{}".to_owned(),
        };
        if request.route() == ("POST", "/posts") {
            *made.lock().unwrap() = jiff::Timestamp::now();
        }
        let made = *made.lock().unwrap();
        let ahead = |hours| made.in_tz("UTC").unwrap().datetime() + jiff::SignedDuration::from_hours(hours);
        let reply = edited(&reply)
            .replace("ID", &id)
            .replace("UTC", &made.strftime("%FT%TZ").to_string())
            .replace("EAST", &ahead(2).strftime("%FT%T%.3f+02:00").to_string())
            .replace("WRONG", &ahead(0).strftime("%FT%T+02:00").to_string())
            .replace("HEX", &format!("{:032x}", fastrand::u128(1 << 127..)));
        let (head, body) = reply.split_once('\n').unwrap();
        Reply::json(body).status(head[..3].parse().unwrap()).header(&head[4..], 1)
    })
}

static RECORDED: LazyLock<Suite> = LazyLock::new(|| {
    let suite = Suite::new(&[("probes/posts.yaml", PROBES)]);
    suite.record_each_once(&app(&[])).exits(0);
    suite
});

fn with(entries: &[&str]) -> Suite {
    let suite = RECORDED.copy();
    let lines: String = entries.iter().map(|entry| format!("  - {{ {entry}, reason: meant }}\n")).collect();
    suite.write(FILE, format!("intended:\n{lines}"));
    suite
}

type Edits = &'static [(&'static str, &'static str)];

/// Each entry, a rewrite that it describes, and a bug at the same place that it must not let through.
const CASES: &[(&str, Edits, Edits)] = &[
    ("status: 403, becomes: 401", &[("403", "401")], &[("403", "401"), ("not yours", "the secret")]),
    ("status: 403, becomes: 401", &[("403", "401")], &[("201", "401")]),
    ("value: '', becomes: null", &[("\"\"", "null")], &[("\"by\": null", "\"by\": \"\"")]),
    ("ids: strings", &[(": ID", ": \"ID\"")], &[("[{\"id\": ID", "[{\"id\": \"7\""), (": ID", ": \"ID\"")]),
    ("times: iso", &[("UTC", "EAST"), ("04:05:06Z", "05:05:06.000+01:00")], &[("UTC", "WRONG")]),
    ("times: iso", &[("06Z", "06+00:00")], &[("06Z", "06")]),
    ("key: $..bio, becomes: $..about", &[("bio", "about")], &[("\"bio\": \"\"", "\"about\": \"x\"")]),
    (
        "key: $.post, becomes: $.data",
        &[("\"post\"", "\"data\"")],
        &[("\"post\"", "\"data\""), ("2001", "2002")],
    ),
    ("new: $..*", &[("\"bio\"", "\"likes\": 0, \"bio\"")], &[("\"bio\"", "\"password\": \"x\", \"bio\"")]),
    (
        "new: $..meta",
        &[("\"bio\"", "\"meta\": {}, \"bio\"")],
        &[("\"bio\"", "\"meta\": {\"db\": \"postgres://app:hunter22@db/app\"}, \"bio\"")],
    ),
    ("opaque: $.token", &[("HEX", "v2.HEX.HEX")], &[("HEX", "InternalServerError")]),
    ("gone: headers.x-total", &[("x-total", "x-other")], &[("x-total", "x-other"), ("\"bio\": \"\", ", "")]),
    ("opaque: $.token", &[("HEX", "v2.HEX.HEX")], &[("HEX", "undefined")]),
    (
        "url: '/posts/{id}/comments', becomes: '/v2/threads/{id}'",
        &[("/posts/ID/comments", "/v2/threads/ID")],
        &[("\"/posts/ID/comments", "\"/v2/threads/7"), ("/posts/ID/comments", "/v2/threads/ID")],
    ),
    ("text: Old Stack, becomes: New Stack", &[("Old", "New")], &[("Made by Old", "Broken by New")]),
    (
        "error_body: 4xx, becomes: { message: '*' }",
        &[("\"errors\": [\"not yours\"]", "\"message\": \"Forbidden\"")],
        &[("\"errors\": [\"not yours\"]", "\"message\": \"Forbidden\", \"post\": 1")],
    ),
];

#[test]
fn each_entry_passes_its_rewrite_and_catches_a_bug_in_the_same_place() {
    for (entry, meant, bug) in CASES {
        eprintln!("{entry}");
        RECORDED.copy().replay(&app(meant)).exits(1);
        with(&[entry]).replay(&app(meant)).exits(0).never_says("stale");
        with(&[entry]).replay(&app(bug)).exits(1);
    }
}

#[test]
fn a_body_can_move_into_an_envelope_and_out_of_one() {
    let wrapped =
        app(&[("x-total\n[{\"id", "x-total\n{\"rows\": [{\"id"), ("comments\"}]", "comments\"}]}")]);
    with(&["key: $, becomes: $.rows"]).replay(&wrapped).exits(0);
    let bare = app(&[("{\"post\": ", ""), ("\"}}", "\"}")]);
    with(&["key: $.post, becomes: $"]).replay(&bare).exits(0);
    with(&["key: $.post, becomes: $"])
        .replay(&app(&[("{\"post\": ", ""), ("\"}}", "\", \"x\": 1}")]))
        .exits(1);
}

#[test]
fn an_entry_holds_for_its_globs_alone_and_one_that_no_step_needs_is_stale() {
    let rewrite = app(&[("x-total", "x-other")]);
    let run = with(&["gone: headers.x-total, only: '*write', step: 'get *'"]).replay(&rewrite).exits(1);
    assert_eq!((run.paths("write"), run.verdict("refused")), (vec!["headers.x-total"], "differs"));

    let suite = with(&["gone: headers.x-total", "status: 403, becomes: 401"]);
    suite
        .replay(&rewrite)
        .exits(0)
        .says("guards/intended.yaml:3")
        .says("stale")
        .never_says("intended.yaml:2");
    suite.run(&["replay", "--base-url", &rewrite.url, "--only", "*write"]).exits(0).never_says("stale");
    for shard in ["1", "2"] {
        let (part, report) = (format!("{shard}/2"), format!("json={shard}.json"));
        suite.run(&["replay", "--base-url", &rewrite.url, "--shard", &part, "--report", &report]).exits(0);
    }
    suite.run(&["merge", "1.json", "2.json"]).exits(0).says("intended.yaml:3").never_says("intended.yaml:2");
}

#[test]
fn the_legacy_app_is_replayed_without_them() {
    let suite = with(&["url: /private, becomes: /v2/private", "gone: headers.x-total"]);
    suite.replay(&app(&[])).exits(1);
    suite.run(&["replay", "--legacy", "--base-url", &app(&[]).url]).exits(0).never_says("stale");
    suite.run(&["replay", "--legacy", "--base-url", &app(&[("x-total", "x-other")]).url]).exits(1);
}

#[test]
fn review_proposes_each_general_entry_and_it_holds_for_a_test_added_later() {
    let suite = RECORDED.copy();
    let edits = [
        ("x-total", "x-other"),
        ("403", "401"),
        (": ID", ": \"ID\""),
        ("\"bio\": \"\"", "\"bio\": null"),
        ("\"url\"", "\"link\""),
        ("UTC", "EAST"),
        ("HEX", "v2.HEX.HEX"),
    ];
    suite.replay(&app(&edits)).exits(1);
    let entries = [
        "gone: headers.x-total",
        "status: 403, becomes: 401",
        "ids: strings",
        "value: \"\", becomes: null",
        "key: $..url, becomes: $..link",
        "times: iso",
        "opaque: $.token",
    ];
    let review = suite.run(&["review"]).exits(0);
    entries.iter().fold(review, |review, entry| review.says(&format!("everywhere: {{ {entry} }}")));
    suite.write(FILE, "# Ours.\nintended:\n- { gone: $.never, reason: first }");
    suite.run(&["accept", "--all", "--everywhere", "--reason", "the new stack: \"v2\""]).exits(0);
    assert!(suite.read(FILE).starts_with("# Ours.") && suite.read(FILE).lines().count() == 3 + entries.len());

    suite.write("probes/later.yaml", "probes: [{ name: later, steps: [post: /login, get: /private] }]");
    suite.run(&["record", "--base-url", &app(&[]).url, "--only", "*later"]).exits(0);
    suite.replay(&app(&edits)).exits(0).says("4 with accepted differences");
}

#[test]
fn a_route_that_is_not_built_is_not_proposed_for_every_step() {
    let suite = RECORDED.copy();
    suite.replay(&app(&[("200 x-total\n{\"token", "404 x-total\n{\"token")])).exits(1);
    suite.run(&["review"]).says("everywhere: { status: 200, becomes: 404, step: \"post /login\" }");
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    for (entry, says) in [
        ("gone: $.a", "`reason` is missing"),
        ("gone: $.*, reason: x", "would free everything"),
        ("gone: body.a, reason: x", "no place in a reply"),
        ("gonne: $.a, reason: x", "did you mean `gone`"),
        ("status: 403, reason: x", "`becomes` is missing"),
        ("error_body: 200, becomes: '*', reason: x", "the status of an error"),
        ("key: '$.a[*].b', becomes: $.b, reason: x", "into or out of a list"),
        ("url: '/a/{x}', becomes: /b, reason: x", "the same `{names}`"),
    ] {
        let suite = RECORDED.copy();
        suite.write(FILE, format!("intended:\n  - {{ {entry} }}\n"));
        suite.run(&["check"]).exits(2).says("guards/intended.yaml:2").says(says);
    }
}

#[test]
fn rows_in_any_order_may_have_the_old_value_and_the_new_one() {
    let probe = "{ get: /rows, rules: [{ path: $, match: unordered, reason: no order }] }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", probe)]))]);
    let app = |tags: [Value; 3]| {
        let rows =
            json!([{"n": "a", "tag": tags[0]}, {"n": "b", "tag": tags[1]}, {"n": "c", "tag": tags[2]}]);
        App::new(move |_| Reply::json(&rows))
    };
    suite.record_each_once(&app(["".into(), "".into(), "x".into()])).exits(0);
    suite.write(FILE, "intended: [{ value: '', becomes: null, reason: meant }]");
    suite.replay(&app(["".into(), Value::Null, "x".into()])).exits(0);
    suite.replay(&app(["".into(), "".into(), Value::Null])).exits(1);
}

#[test]
fn text_is_translated_as_whole_words_and_numbers() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "get: /a")]))]);
    let app = |note: &'static str| App::new(move |_| Reply::json(json!({"note": note})));
    suite.record_each_once(&app("10 a page, of 110")).exits(0);
    suite.write(FILE, "intended: [{ text: '10', becomes: '20', reason: meant }]");
    suite.replay(&app("20 a page, of 110")).exits(0);
    suite.replay(&app("20 a page, of 120")).exits(1);
}

#[test]
fn an_error_body_that_gives_sent_text_back_as_markup_still_differs() {
    let step = "{ post: /a, form: { name: '<img src=x onerror=alert(1)>' } }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", step)]))]);
    let app =
        |text: &'static str| App::new(move |_| Reply::html(format!("<p>Invalid {text}</p>")).status(422));
    suite.record_each_once(&app("&lt;img src=x onerror=alert(1)&gt;")).exits(0);
    suite.write(FILE, "intended: [{ error_body: 4xx, becomes: 'Invalid*', reason: meant }]");
    suite.replay(&app("name")).exits(0);
    suite.replay(&app("<img src=x onerror=alert(1)>")).exits(1).says("sent_as_markup");
}

#[test]
fn no_entry_is_proposed_that_frees_a_security_setting_or_reads_as_a_glob() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("a", "get: /a"), ("b", "get: '/s?q=*'")]))]);
    let legacy = App::new(|request| match request.path.as_str() {
        "/a" => Reply::json(json!({"a*": 1, "admin": false})),
        _ => Reply::json(json!({})).status(403),
    });
    suite.record_each_once(&legacy).exits(0);
    let rewrite = |origin: &'static str| {
        App::new(move |request| match request.path.as_str() {
            "/a" => Reply::json(json!({"admin": false})).header("access-control-allow-origin", origin),
            _ => Reply::json(json!({})),
        })
    };
    suite.replay(&rewrite("https://a.example")).exits(1);
    suite.run(&["review"]).exits(0).never_says("everywhere: { gone").never_says("everywhere: { status");
    suite.run(&["accept", "--all", "--everywhere", "--reason", "meant"]).exits(0);
    assert_eq!(suite.replay(&rewrite("https://a.example")).exits(1).paths("a"), ["$['a*']"]);
    assert!(suite.replay(&rewrite("*")).exits(1).paths("a").contains(&"headers.access-control-allow-origin"));
}
