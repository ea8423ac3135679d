//! `received: mail`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

/// Says each line, and gives the last line of each reply.
fn converse(sink: &str, lines: &[&str]) -> Vec<String> {
    let Ok(stream) = TcpStream::connect(sink) else { return vec![] };
    let mut replies =
        BufReader::new(&stream).lines().map_while(Result::ok).filter(|line| !line.starts_with("250-"));
    replies.next();
    let say = |line: &&str| {
        (&stream).write_all(format!("{line}\r\n").as_bytes()).ok().and_then(|()| replies.next())
    };
    lines.iter().map_while(say).collect()
}

fn send_after(opening: &[&str], sink: &str, to: &str, content: &str) {
    let recipient = format!("RCPT TO:<{to}>");
    let data = format!("{}\n.", content.replace("\n.", "\n..")).replace('\n', "\r\n");
    converse(sink, &[opening, &["MAIL FROM:<app@example.com>", &recipient, "DATA", &data, "QUIT"]].concat());
}

fn send(sink: &str, to: &str, subject: &str) {
    send_after(&["EHLO app"], sink, &format!("{to}@example.com"), &format!("Subject: {subject}\n\nHello"));
}

/// An app that calls `act` with the sink's address and the path of each request.
fn mailer(act: impl Fn(&str, &str) + Send + Sync + 'static) -> App {
    App::new(move |request| {
        act(&request.param("smtp").unwrap_or_default(), &request.path);
        Reply::empty(204)
    })
}

fn later(millis: u64, sink: &str, to: &'static str, subject: &'static str) {
    let sink = sink.to_owned();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(millis));
        send(&sink, to, subject);
    });
}

/// A step that tells the app where the sink is.
fn post(path: &str) -> String {
    format!("{{ post: '{path}?smtp=${{sink:smtp}}' }}")
}

fn suite_of(tests: &[(&str, &str)]) -> Suite {
    let test = |(name, rest): &(&str, &str)| {
        format!("  - {{ name: {name}, steps: [{}, {rest}] }}\n", post(&format!("/{name}")))
    };
    Suite::new(&[("probes/a.yaml", &format!("probes:\n{}", tests.iter().map(test).collect::<String>()))])
}

#[test]
fn a_missing_doubled_misdirected_or_unexpected_mail_differs_and_the_order_of_arrival_does_not() {
    let received = "{ received: mail }";
    let suite = suite_of(&[
        ("order", received),
        ("forgotten", "{ received: mail, timeout: 300ms }"),
        ("doubled", "{ received: mail, quiet: 2s, count: 1 }"),
        ("misdirected", received),
        ("silent", "{ received: mail, count: 0 }"),
        ("unwatched", ""),
    ]);
    let legacy = mailer(|sink, path| match path {
        "/order" => ["ann", "bob"].into_iter().for_each(|to| send(sink, to, "News")),
        "/forgotten" | "/doubled" | "/misdirected" => send(sink, "ann", &path[1..]),
        _ => {}
    });
    suite.record(&legacy).exits(0).never_says("warning");
    suite.replay(&legacy).exits(0);
    let run = suite.replay(&mailer(|sink, path| match path {
        // The golden says that there are two, so the second is waited for.
        "/order" => (send(sink, "bob", "News"), later(700, sink, "ann", "News")).0,
        "/doubled" => (send(sink, "ann", "doubled"), later(30, sink, "ann", "doubled")).0,
        "/misdirected" => send(sink, "bob", "misdirected"),
        "/silent" | "/unwatched" => send(sink, "ann", "Surprise"),
        _ => {}
    }));
    let run = run.exits(1).never_says("does not look fresh");
    assert_eq!(run.verdict("order"), "pass");
    assert_eq!(run.differences("forgotten"), [("$[0]", "a mail to ann@example.com: forgotten", "nothing")]);
    assert_eq!(
        run.differences("doubled"),
        [("$[1]", "no such message", "a second mail to ann@example.com: doubled")]
    );
    assert!(
        run.differences("misdirected").iter().any(|(.., actual)| actual.contains("bob@example.com")),
        "{run}"
    );
    run.got("silent", "$[0]", "a mail to ann@example.com: Surprise");
    run.got("unwatched", "received", "mail to ann@example.com: Surprise");
}

#[test]
fn every_encoding_gives_the_result_of_plain_text() {
    let app = |style: &'static str, first_id: u64| {
        App::new(move |request| {
            let (id, now) = (first_id, jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M:%S").to_string());
            let (subject, text) =
                (format!("Grüße zu Task #{id}"), format!("Task #{id} für Jörg\n.made {now}"));
            let html = format!("<p>Für <a href=\"{}/tasks/{id}\">Jörg</a></p>", request.origin());
            let base64 = |bytes: &[u8]| {
                let lines: Vec<_> = bytes.chunks(6).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
                lines.join("\n")
            };
            let latin = |text: &str| encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
            // A soft break after every third character splits each id and date.
            let quoted = |bytes: &[u8]| {
                let byte = |byte: &u8| match byte {
                    b'\n' => "\n".to_owned(),
                    b'=' | b' ' | 128.. => format!("={byte:02X}"),
                    _ => char::from(*byte).to_string(),
                };
                bytes
                    .chunks(3)
                    .map(|chunk| chunk.iter().map(byte).collect::<String>())
                    .collect::<Vec<_>>()
                    .join("=\n")
            };
            let word = |text: &str| format!("=?utf-8?B?{}?=", BASE64_STANDARD.encode(text));
            let (charset, transfer, subject, name, file) = match style {
                "plain" | "flowed" => {
                    ("utf-8", "8bit", subject, "\"Jörg\"".into(), "filename=\"ü.csv\"".into())
                }
                "base64" => {
                    let (start, end) = subject.split_at(subject.len() - 2);
                    let file = format!("filename=\"{}\"", word("ü.csv"));
                    ("UTF-8", "base64", format!("{}\n {}", word(start), word(end)), word("Jörg"), file)
                }
                _ => (
                    "iso-8859-1",
                    "Quoted-Printable",
                    format!("=?ISO-8859-1?Q?Gr=FC=DFe_zu?= Task\n #{id}"),
                    "=?iso-8859-1?q?J=F6rg?=".to_owned(),
                    "filename*=utf-8''%C3%BC.csv".to_owned(),
                ),
            };
            let part = |media: &str, more: &str, text: &str| {
                let content = match style {
                    "base64" => base64(text.as_bytes()),
                    "quoted" => quoted(&latin(text)),
                    _ => text.to_owned(),
                };
                format!(
                    "Content-Type: {media}; charset={charset}\nContent-Transfer-Encoding: {transfer}\n{more}\n{content}\n"
                )
            };
            let text = match style {
                "flowed" => part("text/plain; format=flowed; delsp=yes", "", &text.replacen('-', "- \n", 1)),
                _ => part("text/plain", "", &text),
            };
            let (outer, inner) = (fastrand::u64(..), fastrand::u64(..));
            let content = format!(
                "From: App <app@example.com>\nTo: {name} <j@example.com>\nSubject: {subject}\nMessage-ID: <{outer}@app>\n\
                 Date: {now}\nX-Mailer: {style}\nContent-Type: multipart/mixed; boundary={outer}\n\n--{outer}\n\
                 Content-Type: multipart/alternative; boundary={inner}\n\n--{inner}\n{text}--{inner}\n{}--{inner}--\n\
                 --{outer}\n{}--{outer}--",
                part("text/html", "", &html),
                part(
                    "text/csv",
                    &format!("Content-Disposition: attachment; {file}\n"),
                    &format!("task_id,who\n{id},Jörg")
                ),
            );
            let opening: &[&str] = match style {
                "plain" => &["HELO app"],
                "base64" => &["EHLO app", "AUTH LOGIN", "dXNlcg==", "cGFzcw=="],
                "quoted" => &["ehlo [127.0.0.1]", "AUTH PLAIN AHVzZXIAcGFzcw==", "NOOP"],
                _ => &["EHLO app", "STARTTLS", "AUTH PLAIN", "AHVzZXIAcGFzcw=="],
            };
            request.param("smtp").inspect(|sink| send_after(opening, sink, "j@example.com", &content));
            Reply::json(json!({"id": id}))
        })
    };
    let steps =
        "[{ post: '/tasks?smtp=${sink:smtp}', bind: { 'task:new': $.id } }, { received: mail, count: 1 }]";
    let record = |style| {
        let suite = Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: one, steps: {steps} }}]"))]);
        suite.record(&app(style, 48213)).exits(0);
        suite
    };
    let plain = record("plain");
    for text in [
        "Grüße zu Task #${task:new",
        "'%Y-%m-%d %H:%M:%S'}",
        "${origin}/tasks/${task:new",
        "ü.csv",
        "Jörg <j@example.com>",
    ] {
        assert!(plain.meanings().contains(text), "{text} in {}", plain.goldens());
    }
    for style in ["quoted", "base64", "flowed"] {
        plain.replay(&app(style, 9_700_561)).exits(0);
        assert_eq!(record(style).goldens(), plain.goldens(), "{style}");
    }
}

#[test]
fn late_mail_of_the_seed_or_an_earlier_test_is_not_a_tests_own() {
    let suite = suite_of(&[("earlier", ""), ("own", "{ received: mail }")]);
    suite.write("seed.yaml", format!("seed: [{}]", post("/seed")));
    let app = |lag| {
        mailer(move |sink, path| match path {
            "/seed" => later(lag, sink, "ann", "Welcome, user 17"),
            "/earlier" => later(lag, sink, "ann", "Own"),
            "/own" => later(lag, sink, "ann", "Own"),
            _ => {}
        })
    };
    suite.record(&app(20)).exits(0).says("2 of the app's messages reached no `received` step");
    assert!(suite.read("golden/seed.json").contains("\"mail to ann@example.com: Welcome, user *\""));
    // This queue is slower than the silence that is waited for.
    suite.replay(&app(600)).exits(0);
    suite.run(&["replay", "--base-url", &app(600).url, "--only", "*own"]).exits(0);
}

#[test]
fn an_unawaited_mail_whose_subject_is_random_is_listed_by_its_recipient() {
    let suite = suite_of(&[("one", "")]);
    suite.write("yardstick.toml", "format = 1\nsinks.quiet = '20ms'");
    let app = |to| {
        mailer(move |sink, _| {
            send(sink, to, &std::iter::repeat_with(fastrand::uppercase).take(9).collect::<String>())
        })
    };
    suite.run(&["record", "--base-url", &app("ann").url, "--reset", "true"]).exits(0);
    assert!(suite.goldens().contains("\"mail to ann@example.com: *\""), "{}", suite.goldens());
    suite.replay(&app("ann")).exits(0);
    suite.replay(&app("bob")).exits(1).got("one", "received", "mail to bob@example.com");
}

#[test]
fn a_double_that_comes_after_its_test_is_still_a_difference() {
    let suite = suite_of(&[("first", "{ received: mail, count: 1 }"), ("next", "")]);
    let app = |doubles| {
        mailer(move |sink, path| {
            if path == "/first" || (doubles && path == "/next") {
                send(sink, "ann", "Invoice 7");
            }
        })
    };
    suite.write("yardstick.toml", "format = 1\nsinks.quiet = '500ms'");
    suite.record(&app(false)).exits(0);
    suite.replay(&app(true)).exits(1).got("next", "received", "like one that `probes/a: first` had received");
}

#[test]
fn a_link_is_bound_from_a_mail_and_followed() {
    let app = || {
        App::with_state(String::new(), |key, request| {
            if let Some(sink) = request.param("smtp") {
                *key = format!("{:032x}", fastrand::u128(1 << 127..));
                let body = format!(
                    "Open {}/reset?key={key}\nsoon, with the password hunter2hunter2",
                    request.origin()
                );
                send_after(&["EHLO app"], &sink, "ann@example.com", &format!("Subject: Reset\n\n{body}"));
            }
            let relay = request.param("smtp");
            let port = relay.as_ref().and_then(|relay| relay.split_once(':')?.1.parse::<u16>().ok());
            Reply::json(
                json!({"right": request.param("key").as_ref() == Some(key), "relay": relay, "port": port}),
            )
        })
    };
    let suite = suite_of(&[(
        "reset",
        r"{ received: mail, bind: { 'link:reset': { regex: 'http\S+' } } }, { get: '${link:reset}' }",
    )]);
    suite.write(
        "yardstick.toml",
        "format = 1\nidentities.ann = { default = true, bearer = 'hunter2hunter2' }",
    );
    let (first, second) = (app(), app());
    suite.run(&["record", "--base-url", &first.url, "--base-url", &second.url]).exits(0);
    let goldens = suite.meanings();
    assert!(goldens.contains("Open ${origin}/reset?key=${random#1, 28-32 hex}"), "{goldens}");
    assert!(
        goldens.contains("\"relay\": \"${sink:smtp}\"") && goldens.contains("${sink:smtp_port as number}")
    );
    assert!(
        goldens.contains("\"right\": true")
            && goldens.contains("${secret:ann}")
            && !goldens.contains("hunter2")
    );
    suite.replay(&app()).exits(0);
}

#[test]
fn recording_no_mail_is_never_taken_for_a_result_by_accident() {
    let suite = suite_of(&[
        ("none", "{ received: mail, timeout: 50ms }"),
        ("tls", "{ received: mail, timeout: 50ms }"),
        ("some", "{ received: mail, count: 0 }"),
        ("refused", "{ received: mail, count: 0 }"),
    ]);
    suite.write("yardstick.toml", "format = 1\nsinks.quiet = '20ms'");
    let app = mailer(|sink, path| match path {
        "/tls" | "/refused" => {
            assert_eq!(converse(sink, &["EHLO app", "STARTTLS"])[1], "454 TLS is not available")
        }
        "/some" => send(sink, "ann", "Hello"),
        _ => {}
    });
    suite
        .record(&app)
        .exits(1)
        .says("write `count: 0`")
        .says("set it to plain SMTP")
        .says("no mail, as `count` says")
        .says("probes/a: refused");
    assert_eq!(suite.goldens(), "");
}

#[test]
fn a_running_app_needs_a_fixed_port_or_a_reset_that_tells_it() {
    let suite = Suite::new(&[(
        "probes/a.yaml",
        "probes: [{ name: one, steps: [{ post: /go }, { received: mail, count: 1 }] }]",
    )]);
    let file = suite.path("port");
    let app = mailer(move |_, path| {
        if let (Ok(port), "/go") = (std::fs::read_to_string(&file), path) {
            send(&format!("127.0.0.1:{}", port.trim()), "ann", "Hello");
        }
    });
    suite.record(&app).exits(3).says("give that as `--smtp-port` or as `smtp_port` under `[sinks]`");
    suite.run(&["record", "--base-url", &app.url, "--reset", "echo $YARDSTICK_SMTP_PORT >port"]).exits(0);

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    suite.write("port", &port);
    let replay = ["replay", "--base-url", &app.url, "--smtp-port", &port];
    suite.run(&replay).exits(3).says(&format!("cannot listen on 127.0.0.1:{port}"));
    drop(taken);
    suite.run(&replay).exits(0);
}

#[test]
fn mistakes_in_the_steps_are_named() {
    for (step, message) in [
        ("received: email", "did you mean `mail`?"),
        ("received: mail, count: 0, bind: { 'a:b': $ }", "nothing to bind from"),
        ("received: mail, bind: { 'a:b': { cookie: c } }", "cannot bind the cookie c"),
        ("received: mail, secret: s", "goes only with `received: http`"),
        ("get: '/${sink:uri}'", "did you mean `sink:url`?"),
        ("reply: charges", "names the requests that it answers"),
        ("reply: /a, status: 99", "from 200 to 599"),
        ("reply: /a", "could never fail"),
        ("command: php cli job", "not a command line"),
        ("get: '/${totp}'", "${totp of kind:name}"),
        ("get: '/${totp of key:none}'", "`${key:none}` is not bound"),
    ] {
        let suite =
            Suite::new(&[("probes/a.yaml", &format!("probes: [{{ name: one, steps: [{{ {step} }}] }}]"))]);
        suite.run(&["check"]).exits(2).says("probes/a.yaml:1").says(message);
    }
}

#[test]
fn a_mail_that_lost_its_charset_differs() {
    let app = |media: &'static str| {
        mailer(move |sink, _| {
            send_after(&["EHLO app"], sink, "ann@example.com", &format!("Content-Type: {media}\n\nGrüße"))
        })
    };
    let suite = suite_of(&[("greet", "{ received: mail }")]);
    suite.record_each_once(&app("text/plain; charset=utf-8")).exits(0);
    suite.replay(&app("text/plain")).exits(1).got("greet", "$[0].charset", "not declared");
}

#[test]
fn an_address_with_no_domain_a_literal_one_or_no_brackets_is_taken() {
    let app = mailer(|sink, _| {
        let recipients =
            ["RCPT TO:<root>", "rcpt to: <a@[127.0.0.1]>", "RCPT TO: bob@example.com NOTIFY=NEVER"];
        for sender in ["MAIL FROM:<www-data> SIZE=9", "MAIL FROM:app@example.com"] {
            converse(
                sink,
                &[&["HELO [127.0.0.1]", sender], &recipients[..], &["DATA", "\r\nHi\r\n."]].concat(),
            );
        }
    });
    let suite = suite_of(&[("loose", "{ received: mail, count: 2 }")]);
    suite.record_each_once(&app).exits(0);
    for address in ["\"root\"", "\"a@[", "\"bob@example.com\""] {
        assert_eq!(suite.goldens().matches(address).count(), 2, "{}", suite.goldens());
    }
}
