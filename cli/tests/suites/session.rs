//! Sending steps one at a time through the library, with a suite that is only in memory.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use yardstick_runtime::{Runner, SendError, Session, Target, TargetOptions};
use yardstick_suite::spec::StepSpec;
use yardstick_suite::{SuiteFiles, TestBuilder};

use crate::support::{App, Reply};

/// It sets a cookie on `/in`, calls the address in the body of `/call`, and otherwise tells what it was sent.
fn app() -> App {
    App::new(|request| match request.route() {
        (_, "/in") => Reply::json(json!({"id": 7})).header("set-cookie", "visit=1"),
        (_, "/call") => {
            let mut sink = TcpStream::connect(request.text().trim_start_matches("http://")).unwrap();
            sink.write_all(b"GET /hook HTTP/1.0\r\n\r\n").unwrap();
            sink.read_to_end(&mut Vec::new()).unwrap();
            Reply::empty(204)
        }
        (_, path) => Reply::json(json!({"path": path, "visit": request.cookie("visit")})),
    })
}

async fn with_session(test: impl AsyncFnOnce(&mut Session)) {
    let (app, folder) = (app(), tempfile::tempdir().unwrap());
    let mut files = SuiteFiles::in_memory(folder.path(), "format = 1");
    // A suite has a sink only if one of its steps needs it.
    let suite = files.put_text("seed.yaml", "seed: [{ reply: /hook }]").load().unwrap();
    let options = TargetOptions {
        base_urls: vec![app.url.clone()],
        reset: Some("true".into()),
        ..TargetOptions::default()
    };
    let instance = Target::new(&suite, options).unwrap().fresh().await.unwrap();
    let runner = Runner::new(&suite, instance, &Default::default());
    test(&mut Session::new(runner, TestBuilder::with_files(&suite, &files).unwrap())).await;
}

async fn send(session: &mut Session<'_>, step: &str) -> Result<Value, SendError> {
    Ok(session.send(&StepSpec::parse(step).unwrap()).await?["body"].take())
}

#[tokio::test]
async fn a_session_keeps_cookies_and_symbols_until_it_is_reset() {
    with_session(async |session| {
        send(session, "{ post: /in, bind: { 'task:A': $.id } }").await.unwrap();
        assert_eq!(send(session, "get: /t/${task:A}").await.unwrap(), json!({"path": "/t/7", "visit": "1"}));

        session.reset().await;
        assert_eq!(send(session, "get: /t").await.unwrap()["visit"], Value::Null);
        let error = send(session, "get: /t/${task:A}").await.unwrap_err();
        assert_eq!(error.to_string(), "`${task:A}` is not bound");
    })
    .await;
}

#[tokio::test]
async fn a_session_receives_the_message_that_an_earlier_step_caused() {
    with_session(async |session| {
        send(session, "{ post: /call, body: '${sink:url}' }").await.unwrap();
        assert_eq!(send(session, "{ received: http, count: 1 }").await.unwrap()[0]["path"], "/hook");
    })
    .await;
}
