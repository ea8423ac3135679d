//! The proxy of `shadow`: what it adds to a request, beside nginx's `mirror`, and its memory under long traffic.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::rig::{Rig, binary, list};

const ROUNDS: usize = 5000;
const MANY: usize = 1_000_000;

struct Client(BufReader<TcpStream>);

impl Client {
    fn to(url: &str) -> Client {
        let stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
        stream.set_nodelay(true).unwrap();
        Client(BufReader::new(stream))
    }

    /// Asks for `path` on its one connection, and gives the microseconds until the whole reply has come.
    fn get(&mut self, path: &str) -> f64 {
        let (began, mut length) = (Instant::now(), 0);
        self.0.get_ref().write_all(format!("GET {path} HTTP/1.1\r\nHost: app\r\n\r\n").as_bytes()).unwrap();
        for line in self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()) {
            length = line.strip_prefix("Content-Length: ").map_or(length, |it| it.parse().unwrap());
        }
        self.0.read_exact(&mut vec![0; length]).unwrap();
        began.elapsed().as_secs_f64() * 1e6
    }
}

/// Two apps, which differ in `/other.json`, and a proxy in front of them with its URL.
fn start() -> ([Rig; 2], Child, String) {
    let apps = [Rig::new(), Rig::new()];
    for (app, first) in apps.iter().zip(0..) {
        app.write("www/same.json", list(0..5, 200));
        app.write("www/other.json", list(first..first + 5, 200));
    }
    let flags = ["shadow", "--listen", "0", "--legacy-url", &apps[0].url, "--base-url", &apps[1].url];
    let mut proxy =
        apps[0].command(binary(), &flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(proxy.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    (apps, proxy, line.split([' ', ';']).nth(2).unwrap().to_owned())
}

/// Stops the proxy, and prints how many requests it compared and left out.
fn stop(proxy: Child) {
    std::process::Command::new("kill").arg(proxy.id().to_string()).status().unwrap();
    let report = String::from_utf8(proxy.wait_with_output().unwrap().stdout).unwrap();
    report.lines().take_while(|line| !line.is_empty()).for_each(|line| println!("  {line}"));
}

pub fn against_nginx() {
    let (apps, proxy, url) = start();
    let upstream = |name, app: &Rig| {
        format!("upstream {name} {{ server {}; keepalive 8; keepalive_requests 1000000; }}", &app.url[7..])
    };
    let mirror = Rig::serving(
        &format!("{} {}", upstream("legacy", &apps[0]), upstream("rewrite", &apps[1])),
        "proxy_http_version 1.1; proxy_set_header Connection '';
         location / { mirror /mirror; proxy_pass http://legacy; }
         location = /mirror { internal; proxy_pass http://rewrite$request_uri; }",
    );
    let ways = [
        ("the legacy app itself", &apps[0].url),
        ("nginx with mirror", &mirror.url),
        ("yardstick shadow", &url),
    ];
    let mut ways = ways.map(|(name, url)| (name, Client::to(url), Vec::new()));
    for _ in 0..ROUNDS {
        for (_, client, times) in &mut ways {
            times.push(client.get("/same.json"));
            // The copy of one request must not be charged to the next way's.
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    ways.iter_mut().for_each(|(.., times)| times.sort_by(f64::total_cmp));
    for (name, _, times) in &ways {
        let [median, slow] = [ROUNDS / 2, ROUNDS * 99 / 100].map(|rank| times[rank]);
        println!(
            "  {name:24} median {median:6.0} µs, which adds {:5.0} µs; 99th percentile {slow:6.0} µs",
            median - ways[0].2[ROUNDS / 2]
        );
    }
    stop(proxy);
}

pub fn memory() {
    let (_apps, proxy, url) = start();
    let mut client = Client::to(&url);
    for number in 1..=MANY {
        client.get(&match number % 100 {
            0 => "/other.json".to_owned(),
            1 => format!(
                "/{}",
                number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>()
            ),
            _ => format!("/same.json?number={number}"),
        });
        if [MANY / 100, MANY / 10, MANY].contains(&number) {
            let status = std::fs::read_to_string(format!("/proc/{}/status", proxy.id())).unwrap();
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
            println!("  after {number:7} requests, a peak of {}", peak.trim());
        }
    }
    stop(proxy);
}
