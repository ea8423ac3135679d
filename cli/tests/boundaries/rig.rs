//! Suites for the apps in `apps/`, and the servers that they need.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::support::*;

/// `.ci/setup` installs `apps/requirements.txt` here.
pub const PYTHON: &str = "/var/tmp/yardstick-boundaries/bin/python";

pub fn apps() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/boundaries/apps")
}

/// Whether all of `programs` are there. If not, the test is skipped.
pub fn has(programs: &[&str]) -> bool {
    let missing = programs.iter().find(|program| !Path::new(program).exists());
    missing.inspect(|program| skip(&format!("{program} is missing; .ci/setup installs it"))).is_none()
}

/// A suite with the apps in its folder. It has `settings` after its `start` command, and one file of `probes`.
pub fn suite(start: &str, settings: &str, probes: &str) -> Suite {
    let suite = Suite::copy_of(&apps());
    suite.write("yardstick.toml", format!("format = 1\n[target]\nstart = '''{start}'''\n{settings}"));
    suite.write("probes/a.yaml", probes);
    suite
}

/// Replays `suite` on an app that has these `bugs`.
pub fn replay_with(suite: &Suite, bugs: &str) -> Run {
    Run::of(suite.command(&["replay"]).env("BUG", bugs))
}

/// Replays `suite` on ten fresh instances, each of which must pass.
pub fn is_green_ten_times(suite: &Suite) {
    // A replay mostly waits, so several run at once.
    let copies = [(); 5].map(|()| suite.copy());
    for running in copies.each_ref().map(|copy| copy.start(&["replay", "--repeat", "2"])) {
        running.finish().exits(0);
    }
}

/// A port below those that the system and yardstick hand out, so that it stays free while a server starts.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(10_000..20_000));
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// Writes `server.key`, and a certificate for loopback in `server.pem`.
pub fn certify(suite: &Suite) {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout server.key \
        -out server.pem -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
    Run::of(Command::new("openssl").args(arguments.split_whitespace()).current_dir(suite.root())).exits(0);
}

/// A server that ends when this is dropped.
pub struct Server(pub Child);

impl Server {
    pub fn start(command: &mut Command, port: u16) -> Server {
        let server = Server(command.env("PORT", port.to_string()).stdout(Stdio::null()).spawn().unwrap());
        eventually("the server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// One RabbitMQ for all tests. It ends with them, since its standard input is closed then.
pub struct RabbitMq {
    pub port: u16,
    api: u16,
    _script: Child,
}

pub static RABBITMQ: LazyLock<RabbitMq> = LazyLock::new(|| {
    let ports = [(); 4].map(|()| free_port());
    let mut command = Command::new("bash");
    command.arg(apps().join("rabbitmq.sh")).args(ports.map(|port| port.to_string()));
    let script = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let answers = || {
        let (mut stream, mut first) = (TcpStream::connect(("127.0.0.1", ports[0])).ok()?, [0]);
        stream.write_all(b"AMQP\0\0\x09\x01").and_then(|()| stream.read_exact(&mut first)).ok()?;
        TcpStream::connect(("127.0.0.1", ports[1])).ok()
    };
    eventually("RabbitMQ's node is up", || TcpStream::connect(("127.0.0.1", ports[3])).is_ok());
    eventually("RabbitMQ answers", || answers().is_some());
    RabbitMq { port: ports[0], api: ports[1], _script: script }
});

impl RabbitMq {
    /// A shell command that makes the empty virtual host `$PORT`.
    pub fn fresh_host(&self, has_firehose: bool) -> String {
        let (curl, url) =
            ("curl -s --noproxy '*' -u guest:guest", format!("127.0.0.1:{}/api/vhosts/$PORT", self.api));
        format!(
            "{curl} -X DELETE {url}; {curl} -X PUT -H content-type:application/json -d '{{\"tracing\":{has_firehose}}}' {url}"
        )
    }

    /// The URL of that host in a suite's settings.
    pub fn url(&self) -> String {
        format!("amqp://127.0.0.1:{}/${{env:PORT}}", self.port)
    }
}

#[test]
fn the_apps_pass_their_linter() {
    if has(&[PYTHON]) {
        Run::of(Command::new(PYTHON).args(["-m", "ruff", "check", "--no-cache"]).arg(apps())).exits(0);
    }
}
