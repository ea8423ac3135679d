//! `received: http`, and set replies.

use std::io::{Read, Write};
use std::net::TcpStream;

use ring::hmac;

use crate::support::*;

/// Posts to `url`, and gives the status and the body of the answer.
fn call(url: &str, headers: &str, body: &str) -> (String, String) {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    let length = body.len();
    write!(stream, "POST /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n{body}")
        .unwrap();
    stream.read_to_string(&mut answer).unwrap();
    (answer[9..12].to_owned(), answer.split_once("\r\n\r\n").unwrap().1.to_owned())
}

/// Keeps a hook, and calls it at once. `flaw` is what it gets wrong.
fn hooks(id: u64, flaw: &'static str) -> App {
    App::new(move |request| {
        let hook = request.json();
        let Some(url) = hook["url"].as_str() else { return Reply::empty(204) };
        let event =
            json!({"event": "made", "hook_id": id, "self": format!("{}/hooks/{id}", request.origin())});
        let body = if id == 7 { event.to_string() } else { format!("{event:#}") };
        let sign = |text: &str| {
            let key = if flaw == "key" { "another" } else { hook["secret"].as_str().unwrap() };
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()), text.as_bytes());
            tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>()
        };
        let now = jiff::Timestamp::now().as_second();
        let headers = [
            "Content-Type: application/json".to_owned(),
            format!("User-Agent: client {id}"),
            format!("X-Only-{id}: yes").replace("Only-7", "Always"),
            (if id == 7 { "Accept: */*" } else { "X-Always: yes" }).to_owned(),
            format!("X-Delivery: {:032x}", fastrand::u128(1 << 127..)),
            format!("X-Signature-256: sha256={}", sign(&body)),
            format!("X-Timed: t={now},v1={}", sign(&format!("{now}.{body}"))),
            format!(
                "Authorization: Bearer {}",
                if flaw == "token" { "other-key" } else { "the-apps-own-key" }
            ),
        ];
        call(&format!("{url}?token=the-apps-own-key&v=2"), &(headers.join("\r\n") + "\r\n"), &body);
        Reply::json(json!({"id": id, "url": url}))
    })
}

#[test]
fn a_webhook_is_frozen_by_meaning_with_its_signature_checked_and_its_credentials_veiled() {
    let steps = "[{ post: /hooks, json: { url: '${sink:url}/in', secret: '${env:HOOK}' }, bind: { 'hook:new': $.id } }, { received: http }]";
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: one, steps: {steps} }}]"))])
        .env("HOOK", "whisper-1");
    suite.run(&["record", "--base-url", &hooks(7, "").url, "--reset", "true"]).exits(0);
    let goldens = suite.meanings();
    for text in
        ["\"${sink:url}/in\"", "sha256=(the right hmac-sha256 of body, in hex)", "of time.body", "32 hex"]
    {
        assert!(goldens.contains(text), "{text} in {goldens}");
    }
    assert!(
        !["whisper", "own-key", "127.0.0.1", "client"].iter().any(|text| goldens.contains(text)),
        "{goldens}"
    );

    let suite = suite.env("HOOK", "whisper-2");
    suite.replay(&hooks(4012, "")).exits(0);
    let run = suite.replay(&hooks(4012, "key")).exits(1);
    assert_eq!(run.paths("one"), ["$[0].headers['x-signature-256']", "$[0].headers['x-timed']"]);
    let run = suite.replay(&hooks(4012, "token")).exits(1).never_says("other-key");
    assert_eq!(run.paths("one"), ["$[0].headers.authorization"]);
}

#[test]
fn a_set_reply_holds_for_its_test_and_the_seeds_for_all() {
    let pay = "{ post: '/pay?at=${sink:url}/charges/1' }, { received: http, count: 1 }";
    let declining =
        "{ reply: 'post /charges/*', status: 402, body: declined }, { reply: 'GET /charges/*', status: 500 }";
    let suite = Suite::new(&[
        ("seed.yaml", "seed: [{ reply: '/charges/*', json: { paid: true } }]"),
        (
            "probes/a.yaml",
            &format!(
                "probes: [{{ name: declined, steps: [{declining}, {pay}] }}, {{ name: paid, steps: [{pay}] }}]"
            ),
        ),
    ]);
    let app = App::new(|request| {
        let answer = request
            .param("at")
            .map(|url| call(&url, "Content-Type: application/x-www-form-urlencoded\r\n", "sum=5"));
        Reply::text(answer.map(|(status, body)| format!("{status} {body}")).unwrap_or_default())
    });
    suite.record(&app).exits(0);
    assert!(suite.read("golden/probes/a/declined.json").contains("402 declined"));
    let paid = suite.read("golden/probes/a/paid.json");
    assert!(paid.contains(r#"200 {\"paid\":true}"#) && paid.contains(r#""sum": "5""#), "{paid}");
    suite.replay(&app).exits(0);
    suite.edit("probes/a.yaml", "402", "403");
    assert_eq!(suite.replay(&app).exits(3).verdict("declined"), "no-verdict");
}
