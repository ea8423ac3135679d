//! `yardstick shadow`: real traffic goes to both apps, and only the legacy app's reply to the client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use crate::support::{App, Reply, Request, Run, Suite, Value, closed_port, eventually, json};

/// A running proxy.
struct Proxy {
    child: Child,
    address: String,
}

fn flags<'a>(legacy: &'a str, rewrite: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [&["shadow", "--legacy-url", legacy, "--base-url", rewrite], more].concat()
}

impl Proxy {
    fn start(suite: &Suite, legacy: &str, rewrite: &str, more: &[&str]) -> Proxy {
        let mut command = suite.command(&flags(legacy, rewrite, &[&["--listen", "0"], more].concat()));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        let address =
            line.split_once("http://").unwrap_or_else(|| panic!("{line}")).1.split(';').next().unwrap();
        Proxy { address: address.to_owned(), child }
    }

    /// The whole reply to a request with this first line, these further `headers` and this `body`.
    fn ask(&self, line: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let length =
            if body.is_empty() { String::new() } else { format!("Content-Length: {}\r\n", body.len()) };
        write!(
            stream,
            "{line} HTTP/1.1\r\nHost: shop.example\r\nConnection: close\r\n{length}{headers}\r\n{body}"
        )
        .unwrap();
        stream.read_to_end(&mut reply).unwrap();
        String::from_utf8_lossy(&reply).into_owned()
    }

    fn stop(mut self) -> Run {
        assert!(
            std::process::Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success()
        );
        let text = |pipe: &mut dyn Read| std::io::read_to_string(pipe).unwrap();
        let (stdout, stderr) =
            (text(self.child.stdout.as_mut().unwrap()), text(self.child.stderr.as_mut().unwrap()));
        Run { code: self.child.wait().unwrap().code().unwrap(), stdout, stderr, report: Value::Null }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn random() -> String {
    format!("{:016x}{:016x}", fastrand::u64(..), fastrand::u64(..))
}

/// A shop whose replies have noise of several kinds. `edit` may change an item.
fn shop(edit: fn(u64, &mut Value)) -> App {
    App::new(move |request| {
        let id = request.path.rsplit('/').next().unwrap().parse().unwrap_or(0);
        if request.path == "/about" {
            let page = format!("<h1>About</h1><p>Served in {} ms</p><p>Open daily</p>", fastrand::u32(..));
            return Reply::html(page);
        }
        let mut item = json!({
            "id": id, "buyer": "Carla Private", "made": "2020-02-03T04:05:06Z", "trace": random(),
            "url": format!("{}/items/{id}", request.origin()), "tip": format!("Tip {}", "very ".repeat(fastrand::usize(1..900))),
        });
        edit(id, &mut item);
        Reply::json(item)
    })
}

fn log(targets: impl Iterator<Item = String>) -> String {
    targets
        .map(|it| format!("10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] \"{it} HTTP/1.1\" 200 1\r\n"))
        .collect()
}

fn shop_log() -> Suite {
    let reads = (1..=12).flat_map(|id| [format!("GET /items/{id}"), "GET /about".to_owned()]);
    let writes =
        ["POST /items", "DELETE /items/1", "GET /items/1/%64elete", "GET /logout"].map(str::to_owned);
    Suite::new(&[("access.log", &format!("\u{feff}{}rubbish\n", log(reads.chain(writes))))])
}

#[test]
fn a_log_shows_each_cause_once_and_no_noise_and_sends_no_write() {
    let (suite, legacy) = (shop_log(), shop(|_, _| {}));
    let run = |rewrite: &App, more: &[&str]| {
        suite.run(&flags(&legacy.url, &rewrite.url, &[&["--log", "access.log"], more].concat()))
    };
    let faithful = shop(|_, _| {});
    run(&faithful, &["--jobs", "1"])
        .exits(0)
        .says("24 requests for 2 operations")
        .says("4 requests that may write")
        .says("$.trace, in 1 operation");
    for app in [&legacy, &faithful] {
        assert!(
            app.requests()
                .iter()
                .all(|it| it.method == "GET" && !it.path.contains("elete") && it.path != "/logout")
        );
    }
    // Once the noise is known, the legacy app is no longer asked three times.
    assert!(legacy.requests().len() < 2 * 24, "{}", legacy.requests().len());

    let buggy = shop(|id, item| match id {
        ..=3 => item["buyer"] = "Somebody Else".into(),
        11 => item["made"] = "2020-02-03T04:05:07Z".into(),
        12 => item["trace"] = 7.into(),
        _ => {}
    });
    let hidden = run(&buggy, &["--report", "json=out.json"])
        .exits(1)
        .says("DIFFERS  GET /items/{}")
        .says("access.log:21");
    let hidden = hidden
        .says("$.buyer differs in 3 of 12 requests")
        .says("$.made differs in 1 of")
        .says("$.trace differs in 1 of");
    assert!(!(hidden.output() + &suite.read("out.json")).contains("Carla"));
    run(&buggy, &["--show-values"]).exits(1).says("Carla Private").says("GET /items/11");

    let rules = ["buyer", "made", "trace"]
        .map(|key| format!("[[rules]]\npath = '$.{key}'\nmatch = 'ignore'\nreason = 'a test'\n"));
    suite.write("yardstick.toml", format!("format = 1\n{}", rules.concat()));
    run(&buggy, &[]).exits(0);
}

#[test]
fn noise_in_one_line_of_a_page_does_not_hide_the_next() {
    let (suite, legacy) = (shop_log(), shop(|_, _| {}));
    let rewrite = App::with_state(0, |count, _| {
        *count += 1;
        let hours = if *count > 14 { "Closed" } else { "Open daily" };
        Reply::html(format!("<h1>About</h1><p>Served in {} ms</p><p>{hours}</p>", fastrand::u32(..)))
    });
    let more = ["--log", "access.log", "--only", "GET /about", "--jobs", "1", "--show-values"];
    suite.run(&flags(&legacy.url, &rewrite.url, &more)).exits(1).says("+ Closed");
}

#[test]
fn a_difference_that_does_not_come_again_is_none_and_a_sample_sends_a_share() {
    let (suite, legacy) = (
        Suite::new(&[("a.log", &log((0..400).map(|it| format!("GET /a/{it}"))))]),
        App::new(|_| Reply::text("a")),
    );
    let rewrite =
        App::with_state(
            true,
            |is_first, _| if std::mem::take(is_first) { Reply::empty(503) } else { Reply::text("a") },
        );
    let run = suite.run(&flags(&legacy.url, &rewrite.url, &["--log", "a.log", "--sample", "0.25"]));
    run.exits(0).says("1 request differed once").says("outside the sample");
    assert!((30..200).contains(&rewrite.requests().len()));
}

#[test]
fn a_rewrite_that_fails_often_differs_and_a_list_that_both_shuffle_does_not() {
    let suite = Suite::new(&[("a.log", &log((0..80).map(|it| format!("GET /a/{it}"))))]);
    let run = |legacy: App, rewrite: App| {
        suite.run(&flags(&legacy.url, &rewrite.url, &["--log", "a.log", "--jobs", "1"]))
    };
    let flaky = App::with_state(0, |count, _| {
        *count += 1;
        if *count % 2 == 1 { Reply::empty(500) } else { Reply::text("a") }
    });
    run(App::new(|_| Reply::text("a")), flaky).exits(1).says("status differs in");

    let shuffling = || {
        App::new(|_| {
            let mut words = ["red", "green"];
            fastrand::shuffle(&mut words);
            Reply::json(json!(words))
        })
    };
    run(shuffling(), shuffling()).exits(0);

    let dying = App::with_state(0, |count, _| {
        *count += 1;
        if *count > 3 { Reply::hang_up() } else { Reply::text("a") }
    });
    run(dying, App::new(|_| Reply::text("a"))).exits(3).says("77 of its 80 requests were left out");
}

#[test]
fn the_client_gets_the_legacy_apps_reply_while_the_rewrite_hangs_or_is_dead() {
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n[target]\ntimeout = '1h'\n")]);
    let legacy = App::new(|request| match request.path.as_str() {
        "/large" => Reply::text("x".repeat(5 << 20)),
        _ => Reply::text(format!("{} {}?{} {}", request.method, request.path, request.query, request.text()))
            .header("X-Own", 1),
    });
    let (hung, (dead, _socket)) = (App::new(|_| Reply::never()), closed_port());
    let proxy = Proxy::start(&suite, &legacy.url, &hung.url, &[]);
    for _ in 0..1100 {
        assert!(proxy.ask("GET /a/../b?x='1'", "", "").contains("X-Own: 1\r\n"));
    }
    assert!(proxy.ask("POST /a", "", "words").ends_with("POST /a? words"));
    assert!(proxy.ask("GET /large", "", "").len() > 5 << 20);
    let first = &legacy.requests()[0];
    assert_eq!(
        (first.path.as_str(), first.query.as_str(), first.header("host")),
        ("/a/../b", "x='1'", Some("shop.example"))
    );
    assert_eq!(hung.requests().len(), 8);
    proxy.stop().exits(3).says("came faster than they could be compared");

    let proxy = Proxy::start(&suite, &legacy.url, &dead, &[]);
    assert!(proxy.ask("GET /a", "", "").starts_with("HTTP/1.1 200"));
    // A request that names another app still goes to the legacy one.
    assert!(proxy.ask(&format!("GET {}/named", hung.url), "", "").contains("GET /named"));
    proxy.stop().exits(3).says("the rewrite answered no request");
    assert!(hung.requests_to("/named").is_empty());
}

#[test]
fn an_upgraded_connection_passes_through() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (legacy, rewrite) =
        (format!("http://{}", listener.local_addr().unwrap()), App::new(|_| Reply::empty(404)));
    let skip_head = |reader: &mut BufReader<TcpStream>| {
        reader.lines().take_while(|it| !it.as_ref().unwrap().is_empty()).count()
    };
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        skip_head(&mut stream);
        stream
            .get_ref()
            .write_all(b"HTTP/1.1 101 OK\r\nConnection: upgrade\r\nUpgrade: echo\r\n\r\n")
            .unwrap();
        std::io::copy(&mut stream.get_ref().try_clone().unwrap(), stream.get_mut())
    });
    let proxy = Proxy::start(&Suite::new(&[]), &legacy, &rewrite.url, &[]);
    let mut stream = BufReader::new(TcpStream::connect(&proxy.address).unwrap());
    stream
        .get_ref()
        .write_all(b"GET /live HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: echo\r\n\r\n")
        .unwrap();
    skip_head(&mut stream);
    stream.get_ref().write_all(b"ping\n").unwrap();
    assert_eq!(stream.lines().next().unwrap().unwrap(), "ping");
    assert!(rewrite.requests().is_empty());
}

/// An app with a form to sign in, whose cookie and CSRF field have these names.
fn members(cookie: &'static str, field: &'static str, greeting: &'static str) -> App {
    App::with_state(std::collections::BTreeMap::<String, String>::new(), move |known, request: &Request| {
        let (held, new) = (request.cookie(cookie).and_then(|it| known.get(it)).cloned(), random());
        let with_session =
            |reply: Reply| reply.header("set-cookie", format!("{cookie}={new}; HttpOnly; Path=/"));
        match request.route() {
            ("GET", "/login") => {
                let token = known.entry(new.clone()).or_insert_with(random);
                let inputs = format!("<input type=hidden name={field} value={token}><input name=name>");
                with_session(Reply::html(format!("<form method=post action=/login>{inputs}</form>")))
            }
            ("POST", "/login") if held.is_some() && held == request.field(field) => {
                known.insert(new.clone(), request.field("name").unwrap());
                with_session(Reply::empty(204))
            }
            ("GET", "/me") if held.is_some() => Reply::text(format!("{greeting} {}", held.unwrap())),
            _ => Reply::empty(403),
        }
    })
}

fn between<'t>(text: &'t str, start: &str, end: char) -> &'t str {
    text.split_once(start).unwrap().1.split(end).next().unwrap()
}

#[test]
fn each_client_has_a_session_of_its_own_on_the_rewrite() {
    let visit = |greeting| {
        let (legacy, rewrite) =
            (members("PHPSESSID", "csrf_token", "Hello"), members("sid", "_csrf", greeting));
        let proxy = Proxy::start(
            &Suite::new(&[]),
            &legacy.url,
            &rewrite.url,
            &["--writes", "POST /login", "--show-values"],
        );
        let cookie =
            |reply: &str| format!("Cookie: lang=en; PHPSESSID={}\r\n", between(reply, "PHPSESSID=", ';'));
        let sign_in = |name: &str| {
            let page = proxy.ask("GET /login", "", "");
            let headers = cookie(&page) + "Content-Type: application/x-www-form-urlencoded\r\n";
            cookie(&proxy.ask(
                "POST /login",
                &headers,
                &format!("csrf_token={}&name={name}", between(&page, "value=", '>')),
            ))
        };
        for (cookie, name) in ["ann", "bob"].map(|name| (sign_in(name), name)) {
            assert!(proxy.ask("GET /me", &cookie, "").ends_with(name));
        }
        proxy.ask("POST /other", "", "x");
        eventually("both are compared", || rewrite.requests_to("/me").len() >= 2);
        assert!(rewrite.requests_to("/other").is_empty());
        proxy.stop()
    };
    visit("Hello").exits(0).says("6 requests for 3 operations");
    visit("Hi").exits(1).says("Hi ").says("2 of 3 tests matched");
}

#[test]
fn an_archives_session_is_opened_anew_on_both_apps() {
    let (first, second, token) = (random(), random(), random());
    let entry = |method: &str, path: &str, sends: &str, gets: &str, page: &str| {
        let cookies =
            |value: &str| Vec::from_iter((!value.is_empty()).then(|| json!({"name": "old", "value": value})));
        let form = json!({"mimeType": "application/x-www-form-urlencoded", "text": format!("csrf={token}&name=ann")});
        json!({
            "request": {"method": method, "url": format!("https://shop.example{path}"), "cookies": cookies(sends), "postData": (method == "POST").then_some(form)},
            "response": {"status": 200, "cookies": cookies(gets), "content": {"mimeType": "text/html", "text": page}},
        })
    };
    let page = format!("<form method=post><input type=hidden name=csrf value={token}></form>");
    let elsewhere = json!({"request": {"method": "GET", "url": "https://fonts.example/font"}});
    let entries = [
        entry("GET", "/login", "", &first, &page),
        entry("POST", "/login", &first, &second, ""),
        entry("GET", "/me", &second, "", ""),
        elsewhere,
    ];
    let suite = Suite::new(&[("a.har", &json!({"log": {"entries": entries}}).to_string())]);
    let (legacy, rewrite) = (members("PHPSESSID", "csrf_token", "Hello"), members("sid", "_csrf", "Hi"));
    let run =
        suite.run(&flags(&legacy.url, &rewrite.url, &["--har", "a.har", "--writes", "*", "--show-values"]));
    run.exits(1).says("Hello ann").says("Hi ann").says("2 of 3 tests matched");
    assert!(legacy.requests_to("/font").is_empty());
}

#[test]
fn a_query_is_mirrored_and_a_mutation_is_not() {
    let [legacy, rewrite] = [(); 2].map(|()| App::new(|_| Reply::json(json!({"data": 1}))));
    let proxy = Proxy::start(&Suite::new(&[]), &legacy.url, &rewrite.url, &[]);
    for query in ["{ items { id } }", "mutation { drop }", "query A { a } mutation B { b }", "shoes"] {
        proxy.ask(
            "POST /graphql",
            "Content-Type: application/json\r\n",
            &json!({"query": query}).to_string(),
        );
    }
    proxy.stop().exits(0).says("3 requests that may write");
    assert_eq!(rewrite.requests().len(), 1);
}

#[test]
fn bad_input_is_named_and_nothing_compared_is_no_pass() {
    let (suite, app, other) = (
        Suite::new(&[("words.log", "no request\n")]),
        App::new(|_| Reply::text("a")),
        App::new(|_| Reply::text("a")),
    );
    suite.write("packed.log", [0x1f, 0x8b, 8]);
    suite.write("writes.log", log(["POST /a".to_owned()].into_iter()));
    let run = |more: &[&str]| suite.run(&flags(&app.url, &other.url, more));
    run(&["--log", "words.log"]).exits(2).says("words.log: no line has a request");
    run(&["--log", "packed.log"]).exits(2).says("zcat");
    run(&["--log", "missing.log"]).exits(2).says("missing.log: cannot read it");
    run(&["--har", "words.log"]).exits(2).says("not JSON");
    run(&["--log", "writes.log", "--writes", "*"]).exits(3).says("whose body was not kept");
    run(&["--listen", app.url.trim_start_matches("http://")]).exits(2).says("to itself");
    suite.run(&flags(&app.url, &app.url, &["--log", "writes.log"])).exits(2).says("one instance");
    assert!(app.requests().is_empty() && other.requests().is_empty());
}
