//! Each format passes when it is respelled, and fails when it is changed.

use crate::support::*;

fn xml(text: &str) -> Reply {
    Reply::bytes("application/xml", text)
}

fn csv(text: &str) -> Reply {
    Reply::bytes("text/csv", text)
}

fn form(text: &str) -> Reply {
    Reply::bytes("application/x-www-form-urlencoded", text)
}

fn multipart(boundary: &str, name: &str, content: &[u8]) -> Reply {
    let head = format!(
        "--{boundary}\r\nContent-Type: application/json\r\n\r\n{{\"a\": 1}}\r\n\
         --{boundary}\r\nContent-Disposition: form-data; name={name}\r\nContent-Type: image/png\r\n\r\n"
    );
    let body = [head.as_bytes(), content, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
    Reply::bytes(&format!("multipart/mixed; boundary=\"{boundary}\""), body)
}

const PNG: &[u8] = b"\x89PNG\0\xff\x01";
const PAGE: &str = "<title>Board</title><table><tr><td><font>Open</font> tasks<td><a href='/tasks/new'>New</a></table>\
    <form method=POST action=/save><input name=title value=Launch><input type=submit value=Save></form>";

#[test]
fn a_respelled_body_passes() {
    let modern = "<!doctype html><html><head><title> Board </title><script>go()</script></head><body><main>\
        <h1 class=big>Open\n tasks</h1><!-- nav --><nav><a href='tasks/new'><span>New</span></a></nav>\
        <form action='/save' method='post'><div><input value='Launch' name='title'></div><button>Save</button></form>";
    let lines = |text: &str| Reply::bytes("application/x-ndjson", text);
    compare(&[
        ("json", Reply::json(r#"{"a":1.50,"b":"é/"}"#), Reply::json("{ \"b\": \"\\u00e9\\/\",\n \"a\": 15e-1 }")),
        ("json lines", lines("{\"a\":1,\"b\":2}\n{\"a\":3}\n"), lines("{\"b\":2, \"a\":1}\r\n\r\n{\"a\":3}")),
        ("json as html", Reply::html(r#"{"a":1,"b":"<p>"}"#), Reply::html(r#"{"b":"<p>", "a":1}"#)),
        (
            "xml",
            xml(r#"<f xmlns="urn:f"><e a="1" b="x">A &amp; B</e><n/></f>"#),
            xml("<?xml version='1.0'?>\n<p:f xmlns:p='urn:f'>\n <!-- c --><p:e b='x' a='1'><![CDATA[A & B]]></p:e><p:n></p:n></p:f>"),
        ),
        ("csv", csv("name,note\nAnn,\"a, b\"\n"), csv("\"name\",\"note\"\r\n\"Ann\",\"a, b\"")),
        ("form", form("a=x+y&b=%C3%A9"), form("b=%c3%a9&a=x%20y")),
        ("html", Reply::html(PAGE), Reply::html(modern)),
        ("text", Reply::text("one\ntwo\n"), Reply::text("one\r\ntwo")),
        ("binary", Reply::bytes("image/png", PNG), Reply::bytes("image/png", PNG).chunked()),
        ("multipart", multipart("first", "\"logo\"", PNG), multipart("other;one", "logo", PNG)),
        ("empty", Reply::empty(204), Reply::empty(204)),
    ])
    .exits(0);
}

#[test]
fn changed_json_differs_at_its_path() {
    let case = |name, old: &str, new: &str| (name, Reply::json(old), Reply::json(new));
    let run = compare(&[
        case("type", r#"{"a":7}"#, r#"{"a":"7"}"#),
        case("null and missing", r#"{"a":null}"#, "{}"),
        case("list and object", r#"{"a":[]}"#, r#"{"a":{}}"#),
        case("extra key", "{}", r#"{"a":true}"#),
        case("big number", r#"{"a":18446744073709551617}"#, r#"{"a":18446744073709551616}"#),
        case("order", r#"["x","y"]"#, r#"["y","x"]"#),
    ])
    .exits(1);
    for name in ["type", "null and missing", "list and object", "extra key", "big number"] {
        assert_eq!(run.paths(name), ["$.a"], "{name}");
    }
    assert_eq!(run.verdict("order"), "differs");
}

#[test]
fn a_changed_body_of_any_other_format_differs_at_its_path() {
    let page = |name, old, new| (name, Reply::html(PAGE), Reply::html(PAGE.replace::<&str>(old, new)));
    let run = compare(&[
        ("xml text", xml("<f><e>A</e></f>"), xml("<f><e>B</e></f>")),
        ("xml attribute", xml("<f k='x'/>"), xml("<f k='y'/>")),
        ("xml namespace", xml("<f xmlns='urn:a'/>"), xml("<f xmlns='urn:b'/>")),
        ("csv cell", csv("name,city\nAnn,Oslo\n"), csv("name,city\nAnn,Rome\n")),
        ("csv delimiter", csv("name,city\nAnn,Oslo\n"), csv("name;city\nAnn;Oslo\n")),
        ("csv columns", csv("name,city\nAnn,Oslo\n"), csv("city,name\nOslo,Ann\n")),
        ("form", form("a=x&b=y"), form("a=x&b=z")),
        page("html text", "Open", "Closed"),
        page("html link", "/tasks/new", "/tasks/add"),
        page("html field", "Launch", "Lunch"),
        ("text", Reply::text("one\ntwo\nthree"), Reply::text("one\ntoo\nthree")),
        ("binary", Reply::bytes("image/png", PNG), Reply::bytes("image/png", b"\x89PNG\0\xfe\x01")),
        ("multipart", multipart("b", "logo", PNG), multipart("b", "logo", b"\x89PNG\0\xfe\x01")),
    ])
    .exits(1);
    for (name, path) in [
        ("xml text", "$.f.e"),
        ("xml attribute", "$.f['@k']"),
        ("xml namespace", "$.f['@xmlns']"),
        ("csv cell", "$[0].city"),
        ("csv delimiter", "csv.delimiter"),
        ("csv columns", "csv.columns"),
        ("form", "$.b"),
        ("html text", "$.readable_text"),
        ("html link", "$.links[0].url"),
        ("html field", "$.forms[0].fields.title"),
        ("text", "$[1]"),
        ("binary", "$.sha256"),
        ("multipart", "$[1].body.sha256"),
    ] {
        let paths = run.paths(name);
        assert!(
            !paths.is_empty() && paths.iter().all(|found| found.starts_with(path)),
            "{name}: {paths:?}\n{run}"
        );
    }
}

#[test]
fn mislabelled_spoiled_and_missing_json_is_one_clear_difference() {
    let json = || Reply::json(r#"{"a":1}"#);
    let run = compare(&[
        ("served as html", json(), Reply::html(r#"{"a":1}"#)),
        ("warning", json(), Reply::json("<br />\n<b>Warning</b>: no such key<br />\n{\"a\":1}")),
        ("empty", json(), Reply::json("")),
        ("broken", json(), Reply::json(r#"{"a":"#)),
    ])
    .exits(1);
    assert_eq!(run.paths("served as html"), ["headers.content-type"]);
    assert_eq!(run.paths("warning"), ["text_before_json"]);
    assert_eq!(run.paths("empty"), ["$"]);
    assert_eq!(run.paths("broken"), ["$"]);
}

#[test]
fn control_bytes_in_a_response_stay_text_on_the_terminal_and_in_the_report() {
    let hostile = "\u{1b}[2J\u{7}\u{9b}\u{202e}</script>=cmd()|";
    let run = compare(&[
        ("value", Reply::json(json!({"a": "x"})), Reply::json(json!({"a": hostile}))),
        ("key", Reply::json("{}"), Reply::json(json!({hostile: 1}))),
        ("text", Reply::text("one\ntwo"), Reply::text(format!("one\n{hostile}"))),
        ("page", Reply::html("<p>one"), Reply::html(format!("<p>{hostile}"))),
    ])
    .exits(1);
    assert!(!run.output().contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{:?}", run.output());
    run.got("value", "$.a", "</script>=cmd()|");
}
