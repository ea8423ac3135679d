//! Servers that close connections unannounced, or write sloppy headers.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::support::*;

/// The first line of each request that a server read, with its number on its connection.
type Log = Arc<Mutex<Vec<(String, usize)>>>;

/// Gives `reply` to so many requests on each connection, and closes it when the next has come.
fn server(answers: usize, reply: String) -> (String, Log) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, log) = (format!("http://{}", listener.local_addr().unwrap()), Log::default());
    let shared = log.clone();
    let serve = move |stream: TcpStream| {
        let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
        for number in 0..=answers {
            let Some(first) = lines.next() else { return };
            lines.find(String::is_empty);
            shared.lock().unwrap().push((first, number));
            if number < answers {
                let _ = (&stream).write_all(reply.as_bytes());
            }
        }
    };
    std::thread::spawn(move || {
        for (stream, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            std::thread::spawn(move || serve(stream));
        }
    });
    (url, log)
}

fn reply_with(headers: &str) -> String {
    format!("HTTP/1.1 200 OK\r\n{headers}Content-Type: text/plain\r\nContent-Length: 2\r\n\r\nok")
}

#[test]
fn a_read_that_a_kept_connection_drops_is_sent_again_and_a_write_is_sent_once() {
    let steps = "{ post: /a }, { post: /b }, { get: /c }, { get: /d }, { delete: /e }, { get: /f }";
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("mixed", steps)]))]);
    let (url, log) = server(1000, reply_with(""));
    suite.run(&["record", "--base-url", &url]).exits(0);
    assert!(log.lock().unwrap().iter().any(|(_, number)| *number > 0), "no connection was used twice");

    let (url, log) = server(1, reply_with(""));
    suite.run(&["replay", "--base-url", &url]).exits(0);
    let log = log.lock().unwrap();
    let dropped: Vec<_> = log.iter().filter(|(_, number)| *number > 0).collect();
    assert!(dropped.len() <= 1 && dropped.iter().all(|(line, _)| line.starts_with("GET")), "{log:?}");
    assert_eq!(log.iter().filter(|(line, _)| !line.starts_with("GET")).count(), 3);
}

#[test]
fn a_read_that_a_new_connection_drops_is_not_sent_again() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("crash", "{ get: /crash }")]))]);
    let app = App::new(|request| if request.path == "/crash" { Reply::hang_up() } else { Reply::text("ok") });
    suite.record(&app).exits(1).says("a broken response");
    assert_eq!(app.requests_to("/crash").len(), 1);
}

#[test]
fn an_app_under_uwsgi_is_recorded_and_sees_each_write_once() {
    if Command::new("uwsgi_python3").arg("--version").output().is_err() {
        return skip("uWSGI is missing: install uwsgi-plugin-python3");
    }
    let app = "
import time
writes = 0
class Body(list):
    def close(self):
        time.sleep(0.005)  # The connection stays open until this returns.
def application(environ, start):
    global writes
    writes += environ['REQUEST_METHOD'] == 'POST'
    body = b'%d writes' % writes
    start('200 OK', [('Content-Type', 'text/plain'), ('Content-Length', str(len(body)))])
    return Body([body])
";
    let steps = ["{ get: /a }, { post: /a }, { get: /b }"; 15].join(", ");
    let suite = Suite::new(&[("app.py", app), ("probes/a.yaml", &probes(&[("many", &steps)]))]);
    let start = "exec uwsgi_python3 --http-socket 127.0.0.1:$PORT --wsgi-file app.py --die-on-term";
    suite.run(&["record", "--start", start, "--skip-experiment", "repeat,pause,clock"]).exits(0);
    assert!(suite.goldens().contains("15 writes") && !suite.goldens().contains("16 writes"));
    suite.run(&["replay", "--start", start]).exits(0);
}

#[test]
fn sloppy_headers_are_read_as_tidy_ones() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "{ get: /one }")]))]);
    let run =
        |command, headers: &str| suite.run(&[command, "--base-url", &server(1000, reply_with(headers)).0]);
    let tidy = "Content-Disposition: inline; filename=a.txt\r\n";
    run("record", tidy).exits(0);
    for sloppy in [
        tidy.replace(':', " :"),
        tidy.replace("; ", ";\r\n\t"),
        format!("a line with no colon\r\n{tidy}"),
        format!("{}{tidy}", "Server: old\r\n".repeat(110)),
    ] {
        run("replay", &sloppy).exits(0);
        run("replay", &sloppy.replace("a.txt", "b.txt")).exits(1).says("b.txt");
    }
}
