//! A command that yardstick started, and everything that it starts in turn.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// With this variable set, only someone who knows its value can make evidence that verifies. No process that
/// yardstick starts gets it: an agent, or the code that it wrote, must not sign evidence of its own.
pub const KEY_VARIABLE: &str = "YARDSTICK_EVIDENCE_KEY";
/// How long a process group has to end by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Ends its whole process group when dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    /// Ends the group if yardstick is killed before it can: it waits for a pipe from here to close.
    watchdog: Option<Child>,
    /// The file that its output goes to.
    pub log: PathBuf,
    /// A command that has finished may leave a server running on purpose.
    released: bool,
}

#[cfg(unix)]
fn watchdog(group: u32) -> Option<Child> {
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("read -r _; kill -KILL -{group}")])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    std::os::unix::process::CommandExt::process_group(&mut shell, 0).spawn().ok()
}

/// Whether `/proc` shows that the members of a group have all ended. In a container nobody may reap them for
/// seconds, and until then they still take signals.
#[cfg(unix)]
fn has_only_zombies(group: u32) -> bool {
    let group = group.to_string();
    let is_zombie = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        // A process whose first thread has ended is listed as a zombie while its others run.
        (*fields.get(2)? == group).then(|| fields[0] == "Z" && fields.get(17) == Some(&"1"))
    };
    let members: Vec<_> =
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(is_zombie).collect();
    !members.is_empty() && members.iter().all(|is_zombie| *is_zombie)
}

#[cfg(not(unix))]
fn watchdog(_group: u32) -> Option<Child> {
    None
}

impl Process {
    /// Runs `command` in a shell, in a process group of its own, with its output in `log`.
    pub fn start(
        command: &str,
        folder: &Path,
        environment: &[(&str, &std::ffi::OsStr)],
        log: PathBuf,
    ) -> io::Result<Process> {
        let output = crate::secrets::create_private(&log)?;
        let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        shell
            .arg(if cfg!(windows) { "/C" } else { "-c" })
            .arg(command)
            .current_dir(folder)
            .envs(environment.iter().copied());
        shell.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output);
        Process::spawn(&mut shell, log)
    }

    /// Runs `command` in a process group of its own. `log` is where its output was sent.
    pub(crate) fn spawn(command: &mut Command, log: PathBuf) -> io::Result<Process> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let child = command.env_remove(KEY_VARIABLE).spawn()?;
        Ok(Process { watchdog: watchdog(child.id()), child, log, released: false })
    }

    /// How the shell ended, if it has.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Leaves whatever the finished command started running.
    pub fn release(mut self) {
        self.released = true;
    }

    /// The last lines of its output.
    pub fn log_tail(&self) -> String {
        let log = String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(15)..].iter().map(|line| format!("\n  | {line}")).collect()
    }

    /// Whether anything in its group is left.
    #[cfg(unix)]
    pub fn is_alive(&mut self) -> bool {
        self.exit_status().is_none()
            || (rustix::process::test_kill_process_group(rustix::process::Pid::from_child(&self.child))
                .is_ok()
                && !has_only_zombies(self.child.id()))
    }

    #[cfg(unix)]
    fn signal(&mut self, forcefully: bool) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(
            Pid::from_child(&self.child),
            if forcefully { Signal::KILL } else { Signal::TERM },
        );
    }

    /// Whether it is still running.
    #[cfg(not(unix))]
    pub fn is_alive(&mut self) -> bool {
        self.exit_status().is_none()
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _forcefully: bool) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.released {
            self.signal(false);
            let asked = Instant::now();
            while self.is_alive() && asked.elapsed() < GRACE {
                std::thread::sleep(Duration::from_millis(5));
            }
            self.signal(true);
            let _ = self.child.wait();
            crate::moved_clock::clean_up_after(self.child.id());
        }
        // It goes last, since yardstick may be killed while the group has its time to end.
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill().and_then(|()| watchdog.wait());
        }
    }
}
