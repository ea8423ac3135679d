//! The three editions, through real HTTP.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, header, redirect};
use serde_json::{Value, json};
use tempfile::TempDir;
use yardstick_demo::{BUGS, Edition, FLOWS, SUITE, Settings, serve};

const EDITIONS: [Edition; 3] = [Edition::Legacy, Edition::Faithful, Edition::Buggy];
const ADMIN_PASSWORD: &str = "demo-admin-password";

/// A running app with one project. It stops with the test's runtime.
struct Board {
    origin: String,
    client: Client,
    data_dir: TempDir,
    project_id: Value,
    /// The line that names each mail's recipient.
    recipients: Receiver<String>,
}

/// A mail server that agrees to everything: its port, and the recipients that it is given.
fn mail_server() -> (u16, Receiver<String>) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
    let (port, (sender, recipients)) = (listener.local_addr().expect("an address").port(), channel());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (_, mut in_data) = ((&stream).write_all(b"220 Hello\r\n"), false);
            for line in BufReader::new(&stream).lines().map_while(Result::ok) {
                let is_content = in_data && line != ".";
                in_data = is_content || line == "DATA";
                if line.starts_with("RCPT") {
                    let _ = sender.send(line);
                }
                if !is_content {
                    let _ = (&stream).write_all(b"250 OK\r\n");
                }
            }
        }
    });
    (port, recipients)
}

impl Board {
    async fn start(edition: Edition) -> Self {
        Self::start_with_clock(edition, SignedDuration::ZERO).await
    }

    async fn start_with_clock(edition: Edition, clock_offset: SignedDuration) -> Self {
        // Fails only if another test has installed it already.
        #[allow(deprecated, reason = "the client wants a TLS provider, though these tests use no TLS")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client =
            Client::builder().no_proxy().redirect(redirect::Policy::none()).build().expect("a client");
        let data_dir = TempDir::new().expect("a data folder");
        // No other test is handed one of these ports, by the system or by this counter.
        static NEXT: AtomicU16 = AtomicU16::new(19_000);
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, NEXT.fetch_add(1, Ordering::Relaxed)));
        let free = std::iter::repeat_with(bind).take(900).flatten().next().expect("a free port");
        let address = free.local_addr().expect("an address");
        drop(free);
        let (smtp_port, recipients) = mail_server();
        let settings = Settings {
            edition,
            port: address.port(),
            data_dir: data_dir.path().into(),
            clock_offset,
            smtp_port: Some(smtp_port),
        };
        let server = tokio::spawn(serve(settings));
        while tokio::net::TcpStream::connect(address).await.is_err() {
            assert!(!server.is_finished(), "the app stopped: {:?}", server.await);
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        let mut board = Self {
            origin: format!("http://{address}"),
            client,
            data_dir,
            project_id: Value::Null,
            recipients,
        };
        board.project_id =
            board.call(Method::POST, "/api/projects", json!({ "name": "Web" })).await["id"].take();
        board
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.origin))
    }

    fn as_admin(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).basic_auth("admin", Some(ADMIN_PASSWORD))
    }

    async fn call(&self, method: Method, path: &str, body: Value) -> Value {
        let response = send(with_json(self.as_admin(method, path), &body)).await;
        assert!(response.status().is_success(), "{path}: {}", response.status());
        serde_json::from_str(&text(response).await).unwrap_or_default()
    }

    /// Adds a task, and returns its path in the API.
    async fn add_task(&self) -> String {
        let draft = json!({ "project_id": self.project_id, "title": "Launch <now>" });
        format!("/api/tasks/{}", self.call(Method::POST, "/api/tasks", draft).await["id"])
    }

    async fn add_user(&self) -> Value {
        self.call(Method::POST, "/api/users", json!({ "name": "bob", "password": "hunter" })).await
    }

    async fn page(&self, path: &str, cookie: &str) -> String {
        text(send(self.request(Method::GET, path).header(header::COOKIE, cookie)).await).await
    }

    async fn submit(&self, path: &str, cookie: &str, page: &str, fields: &str) -> Response {
        let name = if page.contains("authenticity_token") { "authenticity_token" } else { "csrf" };
        let token = page.split(name).nth(1).and_then(|rest| rest.split("value=\"").nth(1)?.split('"').next());
        let request = self
            .request(Method::POST, path)
            .header(header::COOKIE, cookie)
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(format!("{name}={}&{fields}", token.expect("a CSRF field")));
        send(request).await
    }

    /// Returns the cookie of a signed-in session.
    async fn sign_in(&self) -> String {
        let login = send(self.request(Method::GET, "/login")).await;
        let cookie = cookie_of(&login);
        let fields = format!("name=admin&password={ADMIN_PASSWORD}");
        cookie_of(&self.submit("/login", &cookie, &text(login).await, &fields).await)
    }

    fn audited(&self, event: &str) -> bool {
        let database = rusqlite::Connection::open(self.data_dir.path().join("app.db")).expect("a database");
        let query = "SELECT count(*) > 0 FROM activity WHERE event = ?";
        database.query_row(query, [event], |row| row.get(0)).expect("an activity table")
    }
}

fn with_json(request: RequestBuilder, body: &Value) -> RequestBuilder {
    request.header(header::CONTENT_TYPE, "application/json").body(body.to_string())
}

async fn send(request: RequestBuilder) -> Response {
    request.send().await.expect("an answer")
}

async fn text(response: Response) -> String {
    response.text().await.expect("a body")
}

fn cookie_of(response: &Response) -> String {
    let cookie = response.headers()[header::SET_COOKIE].to_str().expect("a readable cookie");
    cookie.split(';').take(1).collect()
}

fn string(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// Whether each of `BUGS` shows, in that order.
async fn symptoms(board: &Board) -> [bool; 14] {
    let task = board.add_task().await;
    let bob = board.add_user().await;
    let act = async |action| board.call(Method::POST, &format!("{task}/{action}"), json!({})).await;

    let rename = json!({ "title": "Mine" });
    let by_bob = board.request(Method::PATCH, &task).bearer_auth(string(&bob["token"]));
    let bob_may_edit = send(with_json(by_bob, &rename)).await.status() != StatusCode::FORBIDDEN;
    board.call(Method::PATCH, &task, rename).await;
    let rename_audited = board.audited("renamed");
    let handed_over = board.call(Method::PATCH, &task, json!({ "owner_id": bob["id"] })).await;
    let closed = act("close").await["closed"].as_i64().expect("a closing time");
    let until: Timestamp = string(&act("snooze").await["snoozed_until"]).parse().expect("a time");
    let key_length = string(&act("share").await["url"]).rsplit('=').next().map(str::len);
    let export = format!("/api/projects/{}/export.csv", board.project_id);
    let export = text(send(board.as_admin(Method::GET, &export)).await).await;
    let mailed = async |request| {
        assert_eq!(send(request).await.status(), StatusCode::ACCEPTED);
        board.recipients.try_iter().collect::<Vec<_>>()
    };
    let (own_task, project) = (board.add_task().await, format!("/api/projects/{}", board.project_id));
    let remind = board.request(Method::POST, &format!("{own_task}/remind"));
    let reminded = mailed(remind.bearer_auth(string(&bob["token"]))).await;
    let invite = board.as_admin(Method::POST, &format!("{project}/invitations"));
    let invited = mailed(with_json(invite, &json!({ "user_id": bob["id"] }))).await;
    let summaries = mailed(board.as_admin(Method::POST, &format!("{project}/summary"))).await;
    board.call(Method::DELETE, &own_task, json!({})).await;
    board.call(Method::DELETE, &task, json!({})).await;

    let cookie = board.sign_in().await;
    let form = format!("/board/{}/new", board.project_id);
    let saved =
        board.submit(&form, &cookie, &board.page(&form, &cookie).await, "title=A&priority=1&due=").await;
    assert_eq!(saved.status(), StatusCode::SEE_OTHER);

    let workload = board.page(&format!("/board/{}/workload", board.project_id), &cookie).await;
    let counts_as_closed = workload.to_lowercase().split("<td>").last().map(|cell| cell.starts_with('1'));
    let login = send(board.request(Method::GET, "/login")).await;
    let attributes = login.headers()[header::SET_COOKIE].to_str().expect("a readable cookie").to_lowercase();
    let archive = format!("/api/projects/{}/archive.zip", board.project_id);
    let archive = send(board.as_admin(Method::GET, &archive)).await.bytes().await.expect("a body");
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).expect("a zip file");
    let listed = std::io::read_to_string(archive.by_name("tasks.txt").expect("a list")).expect("text");

    let now = Timestamp::now();
    [
        handed_over["owner_id"] != bob["id"],
        closed > now.as_second(),
        until.duration_since(now) > SignedDuration::from_hours(1),
        !rename_audited,
        bob_may_edit,
        key_length != Some(32),
        !export.contains(&board.origin),
        reminded != ["RCPT TO:<admin@example.com>"],
        invited != ["RCPT TO:<bob@example.com>"],
        summaries.len() != 1,
        !board.audited("created"),
        counts_as_closed == Some(true),
        !attributes.contains("httponly"),
        listed != "A (Low)\n",
    ]
}

#[tokio::test]
async fn the_buggy_rewrite_alone_shows_each_bug() {
    for edition in EDITIONS {
        let board = Board::start(edition).await;
        assert_eq!(symptoms(&board).await, [edition == Edition::Buggy; BUGS.len()], "{edition}");
    }
}

#[tokio::test]
async fn the_legacy_app_alone_reuses_the_id_of_a_deleted_task() {
    for edition in EDITIONS {
        let board = Board::start(edition).await;
        let first = board.add_task().await;
        board.call(Method::DELETE, &first, json!({})).await;
        assert_eq!(board.add_task().await == first, edition == Edition::Legacy, "{edition}");
    }
}

#[tokio::test]
async fn a_clock_offset_moves_the_date_header_and_the_data_together() {
    let offset = SignedDuration::from_hours(40 * 24);
    let board = Board::start_with_clock(Edition::Legacy, offset).await;
    let response = send(board.as_admin(Method::GET, &board.add_task().await)).await;
    let date = jiff::fmt::rfc2822::parse(response.headers()[header::DATE].to_str().unwrap()).unwrap();
    let task: Value = serde_json::from_str(&text(response).await).unwrap();

    let shifted_now = (Timestamp::now() + offset).as_second();
    assert!((shifted_now - date.timestamp().as_second()).abs() < 60);
    assert!((shifted_now - task["created"].as_i64().unwrap()).abs() < 60);
}

#[tokio::test]
async fn every_page_of_a_list_but_the_last_links_to_the_next() {
    let board = Board::start(Edition::Legacy).await;
    for _ in 0..3 {
        board.add_task().await;
    }
    let list = format!("/api/projects/{}/tasks?limit=2", board.project_id);
    let first = send(board.as_admin(Method::GET, &list)).await;
    assert_eq!(first.headers()[header::LINK], format!("<{}{list}&page=2>; rel=\"next\"", board.origin));
    let last = send(board.as_admin(Method::GET, &format!("{list}&page=2"))).await;
    assert!(!last.headers().contains_key(header::LINK));
}

#[tokio::test]
async fn a_csrf_token_works_once() {
    let board = Board::start(Edition::Legacy).await;
    let cookie = board.sign_in().await;
    let form = format!("/board/{}/new", board.project_id);
    let page = board.page(&form, &cookie).await;
    for expected in [StatusCode::SEE_OTHER, StatusCode::FORBIDDEN] {
        assert_eq!(board.submit(&form, &cookie, &page, "title=A&priority=1&due=").await.status(), expected);
    }
}

#[tokio::test]
async fn a_title_stays_text_on_the_board() {
    for edition in EDITIONS {
        let board = Board::start(edition).await;
        board.add_task().await;
        let page = board.page(&format!("/board/{}", board.project_id), &board.sign_in().await).await;
        assert!(page.contains("Launch &lt;now&gt;"), "{page}");
    }
}

#[tokio::test]
async fn a_wrong_password_is_refused() {
    let board = Board::start(Edition::Legacy).await;
    let response = send(board.request(Method::GET, "/api/me").basic_auth("admin", Some("guess"))).await;
    assert_eq!(response.status(), StatusCode::UNAUTHORIZED);
}

#[test]
fn each_bug_names_a_test_of_its_own_in_the_suite() {
    for bug in BUGS {
        let (file, name) = bug.caught_by.split_once(": ").unwrap();
        let files = if bug.needs_browser { FLOWS } else { SUITE };
        let (_, content) = files.iter().find(|(path, _)| *path == format!("{file}.yaml")).unwrap();
        assert!(content.lines().any(|line| line.trim() == format!("- name: {name}")), "{bug:?}");
        assert_eq!(BUGS.iter().filter(|other| other.caught_by == bug.caught_by).count(), 1);
    }
}

#[test]
fn an_edition_parses_from_its_name() {
    for edition in EDITIONS {
        assert_eq!(edition.to_string().parse(), Ok(edition));
    }
    assert!("modern".parse::<Edition>().is_err());
}
