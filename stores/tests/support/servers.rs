//! Real PostgreSQL and MariaDB servers for tests, each on a free loopback port in a temporary folder.
//!
//! Other crates include this file by `#[path]`. It needs only `tempfile`, and runs set-up SQL through
//! the servers' own clients so that it does not lean on the code under test.

// Each test binary uses a different part, and a fixture that cannot start has to fail.
#![allow(dead_code, clippy::unwrap_used)]

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The password of the user `app`, who may do anything.
pub const PASSWORD: &str = "fixture-secret";

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Postgres,
    Mariadb,
}

/// A running server with an empty database called `app`. Dropping it stops the server.
#[derive(Debug)]
pub struct Server {
    process: Child,
    port: u16,
    home: Home,
}

impl Server {
    /// `None`, with a note, if PostgreSQL is not installed. With `CI=true` that is a failure.
    pub fn postgres() -> Option<Self> {
        Self::start(Kind::Postgres, false)
    }

    /// `None`, with a note, if MariaDB is not installed. With `CI=true` that is a failure.
    pub fn mariadb() -> Option<Self> {
        Self::start(Kind::Mariadb, false)
    }

    /// Also offers TLS, with a self-signed [`certificate`](Self::certificate) for 127.0.0.1.
    pub fn postgres_with_tls() -> Option<Self> {
        Self::start(Kind::Postgres, true)
    }

    /// Also offers TLS, with a self-signed [`certificate`](Self::certificate) for 127.0.0.1.
    pub fn mariadb_with_tls() -> Option<Self> {
        Self::start(Kind::Mariadb, true)
    }

    pub fn url(&self) -> String {
        let scheme = if self.home.kind == Kind::Postgres { "postgres" } else { "mysql" };
        format!("{scheme}://app:{PASSWORD}@127.0.0.1:{}/app", self.port)
    }

    /// Runs statements in `app`, with double-quoted names on both engines. Panics if one fails.
    pub fn execute(&self, sql: &str) {
        succeed(self.client("app", sql));
    }

    /// Runs a query in `app` on PostgreSQL, and gives its rows as text.
    pub fn answer(&self, sql: &str) -> String {
        let output = self.client("app", &format!("\\t on\n\\a\n{sql}"));
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        succeed(output);
        text
    }

    /// PgBouncer in front of this PostgreSQL, with one server connection that it lends for each transaction. `None`,
    /// with a note, if it is not installed. With `CI=true` that is a failure.
    pub fn pooler(&self) -> Option<Pooler> {
        if find("pgbouncer").is_none() {
            let note = "`pgbouncer` is missing: install pgbouncer";
            assert!(std::env::var("CI").as_deref() != Ok("true"), "{note}");
            let _ = writeln!(std::io::stderr(), "skipping the tests through a pooler: {note}");
            return None;
        }
        // It listens only on a socket in the server's folder, so no other test can take its port.
        let (folder, port) = (self.folder().display(), self.port + 1);
        let settings = format!(
            "[databases]\napp = host={folder} port={} user=app\n[pgbouncer]\nunix_socket_dir = {folder}\n\
             listen_port = {port}\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n",
            self.port
        );
        fs::write(self.folder().join("pooler.ini"), settings).unwrap();
        let process = self.home.command("pgbouncer").arg("pooler.ini").stderr(Stdio::null()).spawn().unwrap();
        let pooler = Pooler { process, url: format!("postgres:///app?host={folder}&port={port}&user=app") };
        let started = Instant::now();
        while UnixStream::connect(format!("{folder}/.s.PGSQL.{port}")).is_err() {
            assert!(started.elapsed() < Duration::from_secs(90), "PgBouncer did not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        Some(pooler)
    }

    /// A folder that the server may write to.
    pub fn folder(&self) -> &Path {
        self.home.folder.path()
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder().join("server.crt")
    }

    fn start(kind: Kind, tls: bool) -> Option<Self> {
        let programs: &[&str] = match kind {
            Kind::Postgres => &["postgres", "initdb", "psql"],
            Kind::Mariadb => &["mariadbd", "mariadb-install-db", "mariadb"],
        };
        let mut needed = programs.iter().chain(tls.then_some(&"openssl"));
        if let Some(missing) = needed.find(|program| find(program).is_none()) {
            let note = format!("`{missing}` is missing: install postgresql, mariadb-server and openssl");
            assert!(std::env::var("CI").as_deref() != Ok("true"), "{note}");
            // Written directly, because the harness hides what a passing test prints.
            let _ = writeln!(std::io::stderr(), "skipping the tests on {kind:?}: {note}");
            return None;
        }
        let home = Home::new(kind, tls);
        let (process, port) = home.launch();
        let mut server = Self { process, port, home };
        server.wait_until_ready();
        Some(server)
    }

    fn wait_until_ready(&mut self) {
        let (database, set_up) = match self.home.kind {
            Kind::Postgres => ("postgres", "create database app".to_owned()),
            Kind::Mariadb => (
                "mysql",
                format!(
                    "create database app character set utf8mb4;
                     create user app@'127.0.0.1' identified by '{PASSWORD}';
                     grant all on *.* to app@'127.0.0.1'"
                ),
            ),
        };
        let (started, mut relaunches) = (Instant::now(), 0);
        while !self.client(database, "select 1").status.success() {
            let log = fs::read_to_string(self.folder().join("log")).unwrap_or_default();
            assert!(started.elapsed() < Duration::from_secs(90) && relaunches < 3, "no server:\n{log}");
            // Another test may have taken the port between our finding it and the server's binding it.
            if self.process.try_wait().unwrap().is_some() {
                (self.process, self.port) = self.home.launch();
                relaunches += 1;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        succeed(self.client(database, &set_up));
    }

    /// Goes through the socket in the server's own folder, which no other server can be behind.
    fn client(&self, database: &str, sql: &str) -> Output {
        let mut command;
        if self.home.kind == Kind::Postgres {
            command = self.home.command("psql");
            command.args(["-Xq", "-v", "ON_ERROR_STOP=1", "-U", "app", "-p", &self.port.to_string(), "-h"]);
            command.arg(self.folder()).env("PGCLIENTENCODING", "UTF8");
        } else {
            command = self.home.command("mariadb");
            command.args(["--no-defaults", "--user=root", "--default-character-set=utf8mb4"]);
            command.arg(format!("--socket={}/socket", self.folder().display()));
            command.arg("--init-command=set sql_mode = concat(@@sql_mode, ',ANSI_QUOTES')");
        }
        let mut script = tempfile::tempfile().unwrap();
        script.write_all(sql.as_bytes()).unwrap();
        script.rewind().unwrap();
        command.arg(database).stdin(script).output().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // SIGQUIT lets PostgreSQL end its children and free its shared memory, which SIGKILL does not.
        let quit = self.home.kind == Kind::Postgres
            && matches!(self.process.try_wait(), Ok(None))
            && Command::new("sh")
                .args(["-c", &format!("kill -QUIT {}", self.process.id())])
                .status()
                .is_ok_and(|status| status.success());
        if !quit {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

/// A running PgBouncer. Dropping it stops it.
#[derive(Debug)]
pub struct Pooler {
    process: Child,
    pub url: String,
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A server's files, and the user that owns them.
#[derive(Debug)]
struct Home {
    kind: Kind,
    tls: bool,
    unprivileged: bool,
    folder: TempDir,
}

impl Home {
    fn new(kind: Kind, tls: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let unprivileged = folder.path().metadata().unwrap().uid() == 0;
        if unprivileged {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let home = Self { kind, tls, unprivileged, folder };
        if tls {
            let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
                -subj /CN=fixture -addext subjectAltName=IP:127.0.0.1 \
                -addext basicConstraints=critical,CA:FALSE -keyout server.key -out server.crt";
            succeed(home.command("openssl").args(request.split_whitespace()).output().unwrap());
        }
        let mut install;
        if kind == Kind::Postgres {
            fs::write(home.folder.path().join("password"), PASSWORD).unwrap();
            install = home.command("initdb");
            install.args(["-D", "data", "-U", "app", "--pwfile=password", "--no-sync", "--no-locale"]);
            install.args(["--encoding=UTF8", "--auth-local=trust", "--auth-host=scram-sha-256"]);
        } else {
            install = home.command("mariadb-install-db");
            install.args(home.mariadb_options());
            install.args(["--auth-root-authentication-method=normal", "--skip-test-db"]);
        }
        succeed(install.output().unwrap());
        home
    }

    /// Both servers get a zone other than UTC, so that a reader which trusts the default is caught.
    fn launch(&self) -> (Child, u16) {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = self.folder.path().display();
        let mut command;
        if self.kind == Kind::Postgres {
            command = self.command("postgres");
            command.args(["-D", "data", "-h", "127.0.0.1", "-F", "--timezone=Asia/Tokyo", "-k"]);
            command.arg(self.folder.path());
            if self.tls {
                command.arg("--ssl=on").arg(format!("--ssl_cert_file={folder}/server.crt"));
                command.arg(format!("--ssl_key_file={folder}/server.key"));
            }
        } else {
            command = self.command("mariadbd");
            command.args(self.mariadb_options());
            command.args(["--bind-address=127.0.0.1", "--default-time-zone=+09:00"]);
            command.args([format!("--socket={folder}/socket"), format!("--pid-file={folder}/pid")]);
            if self.tls {
                command.args([
                    format!("--ssl-cert={folder}/server.crt"),
                    format!("--ssl-key={folder}/server.key"),
                ]);
            }
        }
        let log = File::create(self.folder.path().join("log")).unwrap();
        command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(log);
        (command.spawn().unwrap(), port)
    }

    fn mariadb_options(&self) -> [String; 7] {
        let folder = self.folder.path().display();
        [
            "--no-defaults".into(),
            format!("--datadir={folder}/data"),
            // Servers that share a temporary folder delete each other's files as they start.
            format!("--tmpdir={folder}"),
            "--skip-name-resolve".into(),
            "--innodb-log-file-size=4M".into(),
            "--innodb-buffer-pool-size=16M".into(),
            "--innodb-flush-log-at-trx-commit=0".into(),
        ]
    }

    /// The environment is cleared so that `PGHOST`, `MYSQL_PWD` and the like cannot redirect a client.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(find(program).unwrap());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        if self.unprivileged {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

/// Debian keeps both servers off a normal user's PATH.
fn find(program: &str) -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let newest =
        versions.map(|entry| entry.path().join("bin")).filter(|bin| bin.join("initdb").exists()).max();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = newest.into_iter().chain(std::env::split_paths(&path)).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join(program)).find(|file| file.is_file())
}

#[track_caller]
fn succeed(output: Output) {
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{}:\n{out}{err}", output.status);
}
