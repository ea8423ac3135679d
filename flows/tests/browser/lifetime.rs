//! Starting and ending browsers. These tests have their own, and watch its processes through `/proc`.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use yardstick_flows::{Browser, Credentials, Launch, Performed, doctor};
use yardstick_golden::time::Zone;

use crate::harness::{Flow, with_browser};

/// The parent of a process that is still running.
fn parent_of(pid: i32) -> Option<i32> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit(") ").next()?.split(' ');
    fields.next().filter(|state| *state != "Z").and(fields.next()?.parse().ok())
}

fn children_of(parent: i32) -> BTreeSet<i32> {
    let entries = std::fs::read_dir("/proc").expect("/proc");
    let pids = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    pids.filter(|pid| parent_of(*pid) == Some(parent)).collect()
}

/// A new browser, with the ids of its driver and of its Chromium.
async fn own_browser() -> (Browser, [i32; 2]) {
    let this = std::process::id().cast_signed();
    let before = children_of(this);
    let browser = Browser::launch(&Launch::default()).await.expect("a browser");
    let driver = *children_of(this).difference(&before).next().expect("a driver");
    // A distribution's launcher may be a script that stays, with Chromium as its child.
    let is_shell = |pid: &i32| {
        std::fs::read_link(format!("/proc/{pid}/exe"))
            .is_ok_and(|program| program.to_string_lossy().ends_with("sh"))
    };
    let mut line = std::iter::successors(Some(driver), |pid| children_of(*pid).first().copied()).skip(1);
    (browser, [driver, line.find(|pid| !is_shell(pid)).expect("a Chromium")])
}

async fn have_ended(pids: [i32; 2]) -> bool {
    let started = Instant::now();
    while pids.iter().any(|pid| parent_of(*pid).is_some()) {
        if started.elapsed() > Duration::from_secs(10) {
            return false;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    true
}

#[test]
fn no_process_outlives_a_browser_that_is_dropped_in_mid_step() {
    with_browser(async |_| {
        let (browser, pids) = own_browser().await;
        let mut flow = Flow::open(&browser, "", &Credentials::default()).await;
        tokio::time::timeout(Duration::from_millis(200), flow.perform("goto: /poll", None))
            .await
            .unwrap_err();
        drop(browser);
        assert!(have_ended(pids).await);
        assert!(flow.perform("goto: /", None).await.unwrap_err().browser_lost);
    });
}

#[test]
fn killing_the_driver_or_the_browser_in_mid_step_is_an_error_and_no_hang() {
    with_browser(async |_| {
        for victim in 0..2 {
            let (browser, pids) = own_browser().await;
            let mut flow = Flow::open(&browser, "", &Credentials::default()).await;
            let kill = async {
                tokio::time::sleep(Duration::from_millis(200)).await;
                kill_process(Pid::from_raw(pids[victim]).unwrap(), Signal::KILL).unwrap();
            };
            let (result, ()) = tokio::join!(flow.perform("goto: /poll", None), kill);
            assert!(result.unwrap_err().browser_lost);
            flow.visitor.close().await;
            browser.close().await;
            assert!(have_ended(pids).await);
        }
    });
}

#[test]
fn a_remote_server_gives_downloads_and_follows_the_settings() {
    with_browser(async |_| {
        let checks = doctor(&Launch::default()).await;
        assert!(checks.iter().all(|check| check.ok), "{checks:?}");
        let serve = "const [cli, executablePath] = process.argv.slice(1);
            require(require('path').dirname(cli)).chromium
                .launchServer({ executablePath, host: '127.0.0.1' })
                .then((server) => {
                    console.log(server.wsEndpoint());
                    process.stdin.on('end', () => server.close()).resume();
                });";
        let mut command = tokio::process::Command::new("node");
        command.args(["-e", serve, &checks[1].detail, &checks[2].detail]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let mut launch = Launch { server: address, zone: Zone::fixed(5 * 3600 + 1800), ..Launch::default() };
        (launch.settings.viewport, launch.settings.locale) = ((700, 500), "de-DE".into());

        let browser = Browser::launch(&launch).await.unwrap();
        let page = "<p><script>document.write([innerWidth, navigator.language, new Date().getTimezoneOffset()])</script>
            </p><a href=/export>Export</a>";
        let mut flow = Flow::open(&browser, page, &Credentials::default()).await;
        flow.passes("see: { text: '700,de-DE,-330' }").await;
        let file = Performed::Download { filename: "tasks.csv".into(), bytes: b"id\n\xff".into() };
        assert_eq!(flow.passes("download: { text: Export }").await, file);
        flow.visitor.close().await;
        browser.close().await;
        server.wait().await.unwrap();

        let error = Browser::launch(&launch).await.unwrap_err().to_string();
        let token = launch.server.as_ref().and_then(|address| address.rsplit('/').next()).unwrap();
        assert!(error.contains("run-server") && !error.contains(token), "{error}");
    });
}

#[test]
fn a_missing_browser_is_named_with_its_cure() {
    // The variable would take the setting's place.
    if std::env::var_os("YARDSTICK_BROWSER").is_some() {
        assert!(std::env::var_os("CI").is_none(), "unset YARDSTICK_BROWSER, so that this test can run");
        return;
    }
    with_browser(async |_| {
        let mut launch = Launch::default();
        launch.settings.executable = Some("/no/such/browser".into());
        let error = Browser::launch(&launch).await.unwrap_err();
        assert!(error.problem.contains("/no/such/browser") && error.cure.contains("install"), "{error}");
        let failed: Vec<_> =
            doctor(&launch).await.into_iter().filter(|check| !check.ok).map(|check| check.name).collect();
        assert_eq!(failed, ["Chromium"]);
    });
}
