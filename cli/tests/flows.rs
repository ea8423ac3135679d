//! Browser flows through the binary, and the demo.

#![allow(clippy::unwrap_used)]

mod support;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process};
use support::*;

/// A turn with the browser, or `None` if there is none. Several at once starve a small machine.
fn browser() -> Option<MutexGuard<'static, ()>> {
    static TURN: Mutex<()> = Mutex::new(());
    static DOCTOR: LazyLock<Run> = LazyLock::new(|| yardstick(&["doctor"]));
    if DOCTOR.code != 0 {
        skip(&DOCTOR.stdout);
        return None;
    }
    Some(TURN.lock().unwrap_or_else(PoisonError::into_inner))
}

const CONFIG: &str = "format = 1\n[browser]\n[identities.ann]\nbearer = 'token-of-ann'\n";
const FLOW: &str = "flows:
  - name: export
    steps:
      - goto: /board
      - see: { role: heading, name: Board }
      - download: { role: link, name: Export }
";

/// The board has the first of `headings` when first asked, then the next, and at last stays as it is.
fn app(headings: &'static [&'static str], city: &'static str) -> App {
    App::with_state(0, move |asked, request| match request.path.as_str() {
        "/board" => {
            *asked += 1;
            let heading = headings[(*asked - 1).min(headings.len() - 1)];
            let own = request.header("authorization").map_or("", |_| "<button>Sign out</button>");
            Reply::html(format!(
                "<h1>{heading}</h1><a href=/export>Export</a>{own}<script>console.error('no chart')</script>"
            ))
        }
        "/export" => Reply::bytes("text/csv", format!("name,city\nAnn,{city}\n"))
            .header("Content-Disposition", "attachment; filename=people.csv"),
        _ => Reply::empty(204),
    })
}

/// A copy of the suite of `FLOW`. The caller holds the browser.
fn recorded() -> Suite {
    static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let probe = probes(&[("ping", "get: /ping")]);
        let suite =
            Suite::new(&[("yardstick.toml", CONFIG), ("flows/a.yaml", FLOW), ("probes/a.yaml", &probe)]);
        suite.record(&app(&["Board"], "Oslo")).exits(0);
        suite.files("").into_iter().collect()
    });
    Suite::new(&FILES.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

#[test]
fn the_demo_catches_every_bug_and_leaves_a_valid_suite() {
    let Some(_turn) = browser() else { return };
    let folder = Suite::new(&[]);
    folder.run(&["demo"]).exits(0).says("caught").never_says("MISSED").never_says("not run");
    folder.run(&["check", "--suite", "yardstick-demo"]).exits(0).says("0 leaks");
    assert!(!folder.files("yardstick-demo/golden/flows").is_empty());
}

#[test]
fn a_demo_shows_a_rewrite_that_only_amplified_tests_fail() {
    let folder = Suite::new(&[]).env("YARDSTICK_BROWSER", "/nonexistent");
    folder.run(&["demo", "--amplify", "new"]).exits(0).says("caught").never_says("MISSED");
}

#[test]
fn without_a_browser_the_demo_runs_the_other_layers_and_says_so() {
    let folder = Suite::new(&[]).env("YARDSTICK_BROWSER", "/nonexistent");
    folder.run(&["demo", "new"]).exits(0).says("flows are left out").says("not run").never_says("MISSED");
    folder.run(&["explain", "--suite", "new", "snapshot"]).exits(0).says("user:alice");
    folder.run(&["demo", "."]).exits(2).says("holds another suite");
}

#[test]
fn no_browser_is_exit_3_but_only_for_a_run_with_flows() {
    let Some(_turn) = browser() else { return };
    let (suite, app) = (recorded().env("YARDSTICK_BROWSER", "/nonexistent"), app(&["Board"], "Oslo"));
    let run = suite.replay(&app).exits(3).says("there is no browser");
    assert_eq!((run.verdict("ping"), run.verdict("export")), ("pass", "no-verdict"));
    suite.record(&app).exits(3).says("nothing was written");
    suite.run(&["doctor"]).exits(3).says("/nonexistent").says("help:");
    suite.env("PATH", "/nonexistent").run(&["replay", "--base-url", &app.url, "--only", "probes/*"]).exits(0);
}

#[test]
fn a_download_is_frozen_and_a_failed_flow_leaves_its_evidence() {
    let Some(_turn) = browser() else { return };
    let suite = recorded();
    let run = suite.replay(&app(&["Board"], "Rome"));
    for kind in ["screenshot", "accessibility tree", "trace"] {
        let path = run.test("export")["artifacts"][kind].as_str().unwrap();
        let about = std::fs::metadata(path).unwrap();
        assert!(about.len() > 0, "{path}");
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&about) & 0o077, 0, "others can read {path}");
    }
    assert_eq!(run.differences("export"), [("$[0].city", "\"Oslo\"", "\"Rome\"")]);
    run.exits(1).says("console error: no chart");
}

#[test]
fn a_snapshot_holds_a_live_page_as_a_probe_holds_one() {
    let Some(_turn) = browser() else { return };
    let flow = |name: &str| format!("  - {{ name: {name}, steps: [goto: /{name}, snapshot: page] }}\n");
    let suite = Suite::new(&[("flows/a.yaml", &format!("flows:\n{}{}", flow("books"), flow("form")))]);
    let app = |cells: &'static str, field: &'static str| {
        App::new(move |request| match request.path.as_str() {
            "/books" => Reply::html(format!(
                "<style>.gone {{ display: none }}</style><table><tr><th>Item<th>Debit<th>Credit</table>\
                 <script>document.querySelector('table').insertRow().innerHTML = '{cells}'</script>"
            )),
            _ => {
                Reply::html(format!("<label>Code <input {field}></label><input type=password value=hunter2>"))
            }
        })
    };
    suite.record(&app("<td>Rent<td>900<td>", "type=number required")).exits(0);
    assert!(!suite.goldens().contains("hunter2"));
    suite
        .replay(&app("<td>Rent<b class=gone>!</b><td><div>900</div><td>", "required type=number name=c"))
        .exits(0);
    let run = suite.replay(&app("<td>Rent<td><td>900", "type=number")).exits(1);
    run.got("books", "$.readable_text", "│ Rent │ │ 900 │");
    assert_eq!(run.paths("form"), ["$.controls[0].input"]);
}

#[test]
fn a_flow_that_passes_only_on_a_retry_is_flaky() {
    let Some(_turn) = browser() else { return };
    let suite = recorded();
    suite.edit("yardstick.toml", "[browser]", "[browser]\nretries = 1");
    let run = suite.replay(&app(&["Loading", "Board"], "Oslo")).exits(0);
    assert_eq!((&run.test("export")["flaky"], &run.test("ping")["flaky"]), (&json!(true), &json!(false)));
    assert!(run.stdout.to_lowercase().contains("flaky"), "{run}");
}

#[test]
fn an_absent_with_no_witness_is_refused_by_record_and_by_check() {
    let Some(_turn) = browser() else { return };
    let absent =
        "flows:\n  - { name: out, steps: [goto: /board, absent: { role: button, name: Sign out }] }\n";
    let witness = "  - { name: in, as: ann, steps: [goto: /board, see: { role: heading, name: Board }] }\n";
    let (suite, app) =
        (Suite::new(&[("yardstick.toml", CONFIG), ("flows/a.yaml", absent)]), app(&["Board"], ""));
    suite.record(&app).exits(4).says("flows/a.yaml:2").says("nothing was written");
    suite.write("flows/a.yaml", format!("{absent}{witness}"));
    suite.record(&app).exits(0);
    suite.run(&["check"]).exits(0);
    suite.write("flows/a.yaml", absent);
    suite.run(&["check"]).exits(4).says("flows/a.yaml:2");
}

#[test]
fn look_prints_the_locators_that_an_identity_sees() {
    let Some(_turn) = browser() else { return };
    let (suite, app) = (Suite::new(&[("yardstick.toml", CONFIG)]), app(&["Board"], ""));
    let url = format!("{}/board", app.url);
    suite.run(&["look", &url, "--as", "ann"]).exits(0).says("{ role: button, name: Sign out }");
    suite.run(&["look", &url, "--as", "anne"]).exits(2).says("did you mean `ann`?");
}

#[test]
fn a_browser_with_no_login_of_its_own_takes_over_the_session_of_the_requests() {
    let Some(_turn) = browser() else { return };
    let app = App::new(|request| match (request.path.as_str(), request.cookie("sid")) {
        ("/login", _) => Reply::empty(204).header("Set-Cookie", "sid=of-ann; Path=/; HttpOnly"),
        (_, sid) => Reply::html(format!(
            "<button>{}</button><script>document.write(`<button>[${{document.cookie}}]</button>`)</script>",
            sid.unwrap_or("nobody")
        )),
    });
    let config = "format = 1\n[identities.ann]\nlogin = [{ post = '/login' }]\n";
    let run = Suite::new(&[("yardstick.toml", config)]).run(&["look", &app.url, "--as", "ann"]);
    run.exits(0).says("{ role: button, name: of-ann }").says("[]");
}

/// The process `id` and all that it has started.
#[cfg(target_os = "linux")]
fn family(id: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    [id].into_iter()
        .chain(children.split_whitespace().flat_map(|child| family(child.parse().unwrap())))
        .collect()
}

#[test]
#[cfg(target_os = "linux")]
fn no_process_outlives_a_run_that_ends_or_is_interrupted() {
    let Some(_turn) = browser() else { return };
    for interrupted in [false, true] {
        let suite = recorded();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let held = App::with_state(released, |released, request| {
            if request.path == "/board" {
                let _ = released.recv();
            }
            Reply::html("<h1>Board</h1>")
        });
        let running = suite.start(&["replay", "--base-url", &held.url, "--only", "flows/*"]);
        eventually("the browser asked for the page", || !held.requests_to("/board").is_empty());
        let processes = family(running.id());
        assert!(processes.len() >= 3, "there is a driver and a browser: {processes:?}");
        if interrupted {
            running.interrupt();
        }
        drop(release);
        running.finish().exits(if interrupted { 130 } else { 1 });
        eventually("every process ended", || !processes.iter().copied().any(is_running));
    }
}

/// The ids and names of the processes that `root` has started, directly or not.
fn descendants(root: u32) -> Vec<(u32, String)> {
    let listing = Run::of(std::process::Command::new("ps").args(["-A", "-o", "pid=,ppid=,comm="])).stdout;
    let rows: Vec<Vec<_>> = listing.lines().map(|line| line.split_whitespace().collect()).collect();
    let (mut found, mut next) = (vec![(root, String::new())], 0);
    while let Some(parent) = found.get(next).map(|(id, _)| id.to_string()) {
        let children = rows.iter().filter(|row| row[1] == parent);
        found.extend(children.map(|row| (row[0].parse().unwrap(), row[2..].join(" ").to_lowercase())));
        next += 1;
    }
    found.split_off(1)
}

#[test]
fn a_run_whose_browser_or_whose_own_process_is_killed_is_no_pass_and_leaves_no_process() {
    let Some(_turn) = browser() else { return };
    for kills_browser in [true, false] {
        let suite = recorded();
        suite.edit("yardstick.toml", "[browser]", "[browser]\ntimeout = '1m'");
        let app =
            App::new(|request| if request.path == "/board" { Reply::never() } else { Reply::empty(204) });
        let running = suite.start(&["replay", "--base-url", &app.url]);
        eventually("the browser asked for the page", || !app.requests_to("/board").is_empty());
        let started = descendants(running.id());
        let browser = started.iter().filter(|(_, name)| name.contains("chrom")).map(|(id, _)| *id);
        for victim in if kills_browser { browser.collect() } else { vec![running.id()] } {
            let _ = kill_process(Pid::from_raw(victim as i32).unwrap(), Signal::KILL);
        }
        running.finish().exits(if kills_browser { 3 } else { -1 });
        eventually("all that it started has ended", || !started.iter().any(|(id, _)| is_running(*id)));
    }
}

#[test]
fn a_flow_whose_checks_hold_without_its_action_or_its_request_is_named() {
    let Some(_turn) = browser() else { return };
    let flows = "flows:
  - name: weak
    steps:
      - goto: /
      - click: { role: button, name: Help }
      - click: { role: button, name: Star }
      - see: { text: Starred }
      - see: { role: listitem, nth: 1, reason: the first }
    finally: [{ delete: /star }]
  - name: strong
    steps:
      - goto: /
      - click: { role: button, name: Star }
      - reload: page
      - see: { text: Starred }
    finally: [{ delete: /star }]
";
    let app = App::with_state(false, |starred, request| match request.route() {
        (method, "/star") => {
            *starred = method == "PUT";
            Reply::json(json!({"says": "Starred"}))
        }
        _ => Reply::html(format!(
            "<p id=p>{}</p><ul><li>a<li>b</ul><button>Help</button><button onclick=\"fetch('/star', {{method: 'PUT'}})\
             .then(it => it.json()).then(it => p.textContent = it.says)\">Star</button>",
            if *starred { "Starred" } else { "Plain" }
        )),
    });
    let suite = Suite::new(&[("flows/a.yaml", flows)]);
    suite.record(&app).exits(0);
    let run = suite.run(&["mutate", "--base-url", &app.url, "--report", "json=-"]).exits(4);
    let report: Value = serde_json::from_str(&run.says("its checks hold without the action").stdout).unwrap();
    let survivors = report["tests"][0]["survivors"].as_array().unwrap().iter();
    let survivors: Vec<_> =
        survivors.map(|it| (it["kind"].as_str().unwrap(), it["line"].as_u64().unwrap())).collect();
    assert_eq!(survivors, [("skip", 5), ("swallow", 6), ("hide", 8)]);
    assert_eq!(report["tests"][1]["killed"], json!({"hide": 1, "skip": 1, "swallow": 1}));
    assert_eq!(report["tests"][1]["proven"], true);
}
