//! A folder that nginx serves on loopback, and ways to time a command there.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub struct Rig {
    folder: TempDir,
    nginx: Child,
    pub url: String,
}

impl Rig {
    /// An empty suite, beside the folder `www` that is served.
    pub fn new() -> Rig {
        Rig::serving("", "root www; log_not_found off;")
    }

    /// The same with these directives for nginx's `http` block and for its `server`.
    pub fn serving(http: &str, server: &str) -> Rig {
        let folder = tempfile::tempdir().unwrap();
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path .;"));
        let settings = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ access_log off; keepalive_requests 1000000; {}
               types {{ application/json json; text/html html; }} {http} server {{ listen {address}; {server} }} }}",
            temporary.concat()
        );
        std::fs::write(folder.path().join("nginx.conf"), settings).unwrap();
        let mut nginx = Command::new(find("nginx").unwrap_or_else(|| "/usr/sbin/nginx".into()));
        let nginx =
            nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn().unwrap();
        let mut rig = Rig { folder, nginx, url: format!("http://{address}") };
        while std::net::TcpStream::connect(address).is_err() {
            assert!(rig.nginx.try_wait().unwrap().is_none(), "nginx did not start");
            std::thread::sleep(Duration::from_millis(10));
        }
        rig.write("yardstick.toml", "format = 1\n");
        rig.write("www/index.html", "");
        rig
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        let path = self.root().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// `count` probes that each ask `steps` times for `path`, a hundred to a file.
    pub fn probes(&self, count: usize, steps: usize, path: &str) {
        let steps = format!("      - get: {path}\n").repeat(steps);
        for first in (0..count).step_by(100) {
            let probes =
                (first..count.min(first + 100)).map(|n| format!("  - name: probe {n}\n    steps:\n{steps}"));
            self.write(&format!("probes/{first}.yaml"), format!("probes:\n{}", probes.collect::<String>()));
        }
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.root()).env("no_proxy", "127.0.0.1").stdout(Stdio::null());
        command
    }

    pub fn yardstick(&self, verb: &str) -> Command {
        self.command(binary(), &[verb, "--base-url", &self.url])
    }

    /// The seconds and the peak megabytes of one run.
    pub fn cost(&self, verb: &str, flags: &[&str]) -> (f64, f64) {
        let mut timed =
            self.command("time", &["-f", "%M", "-o", "peak", &binary(), verb, "--base-url", &self.url]);
        let seconds = seconds(timed.args(flags));
        let kilobytes: f64 =
            std::fs::read_to_string(self.root().join("peak")).unwrap().trim().parse().unwrap();
        (seconds, kilobytes * 1024.0 / 1e6)
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let _ = self.nginx.kill().and_then(|()| self.nginx.wait());
    }
}

pub fn binary() -> String {
    std::env::var("YARDSTICK").unwrap_or_else(|_| env!("CARGO_BIN_EXE_yardstick").to_owned())
}

pub fn find(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}

/// How long `command` takes to succeed.
pub fn seconds(command: &mut Command) -> f64 {
    let (began, output) = (Instant::now(), command.output().unwrap());
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    began.elapsed().as_secs_f64()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Runs the commands in turn, `rounds` times over, and prints each one's median against the first one's.
pub fn side_by_side(rounds: usize, mut commands: Vec<(&str, Command)>) {
    let mut samples = vec![Vec::new(); commands.len()];
    for _ in 0..rounds {
        commands
            .iter_mut()
            .zip(&mut samples)
            .for_each(|((_, command), samples)| samples.push(seconds(command)));
    }
    let medians: Vec<_> = samples.into_iter().map(median).collect();
    for ((name, _), seconds) in commands.iter().zip(&medians) {
        println!("  {name:36} {seconds:7.3} s  {:5.2} times {}", seconds / medians[0], commands[0].0);
    }
}

/// A row of about `bytes` as JSON, of the kind that an API lists.
pub fn row(number: usize, bytes: usize) -> serde_json::Value {
    const WORDS: [&str; 7] = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove"];
    let word = |n: usize| WORDS[n % WORDS.len()];
    let notes: Vec<_> = (0..bytes.saturating_sub(150) / 6).map(|n| word(number / 7 + n * n)).collect();
    serde_json::json!({
        "id": number + 1, "title": format!("{} {} {number}", word(number), word(number / 7)), "done": number.is_multiple_of(3),
        "priority": number % 5, "owner": {"name": word(number / 3), "active": true}, "tags": [word(number), "task"],
        "notes": notes.join(" "), "parent": null,
    })
}

pub fn list(rows: impl Iterator<Item = usize>, bytes: usize) -> String {
    format!("[{}]", rows.map(|number| row(number, bytes).to_string()).collect::<Vec<_>>().join(","))
}
