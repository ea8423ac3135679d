//! Secrets are planted in every position, and looked for in all that the commands print or leave.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use url::form_urlencoded::byte_serialize;

use crate::support::*;

/// Each secret has this word, which no escaping changes.
const MARK: &str = "Quokka";
const KEY: &str = "Quokka/Tin! &moss+47\"é";
const CONFIG: &str = "format = 1\n[identities.ann]\ndefault = true\nbearer = '${token:ann}'\n";
const SEED: &str = "seed: [{ post: /login, as: anonymous, bind: { 'token:ann': $.made } }]";
const RESET: &str = "DB_PASSWORD=Quokka-of-reset-1 env";
const PLACES: [&str; 8] = ["spellings", "settings", "log", "pairs", "page", "text", "wrapped", "session"];

fn percent(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect()
}

/// What an app says on a copy of production's data, in which each stored secret ends in `end`.
fn answer(request: &Request, end: &str) -> Reply {
    let stored = |what: &str| format!("{MARK}{what}7731{end}");
    let html = KEY.replace('&', "&amp;").replace('"', "&quot;").replace('é', "&eacute;");
    match &request.path[1..] {
        "login" => Reply::json(json!({"made": "Quokka0Constant1Token2"}))
            .header("Set-Cookie", format!("sid={MARK}Session0123456789; HttpOnly")),
        "spellings" => Reply::text(
            [
                KEY.to_owned(),
                percent(KEY).replace("%2F", "/"),
                percent(KEY).replace("%2B", "%2b"),
                format!("/in?back={}", percent(&format!("/a?k={}", percent(KEY)))),
                json!(KEY).to_string().replace('/', "\\/").replace('é', "\\u00e9"),
                percent(&html),
                html,
                format!("in base64: {}", BASE64_STANDARD.encode(format!("a{KEY}"))),
                end.to_owned(),
            ]
            .join(" ; "),
        ),
        "settings" => Reply::json(json!({
            "smtp_password": format!("a!{}", stored("-")),
            "api_key": stored("Key"),
            "again": format!("the key is {}", stored("Key")),
            "billing": format!("sk_live_{}", stored("Billing")),
            "dsn": format!("postgres://app:{}@db/shop", stored("Dsn")),
            "token_type": "Bearer",
            "ftp_password": format!("{MARK}word"),
        })),
        // The key of `settings`, with nothing here to say what it is.
        "log" => Reply::text(format!("used {MARK}Key7731a at gate {end}")),
        "pairs" => Reply::json(json!([{"name": "ldap_password", "value": stored("Pair")}])),
        "page" => Reply::html(format!(
            "<form method=post><input name=client_secret value={}><button>Save</button></form>\
                 <table><tr><th>API key<td>{}</table><a href='/feed?token={}'>Feed</a>",
            stored("Field"),
            stored("Cell"),
            stored("Link")
        )),
        "text" => Reply::text(format!("host = db\npassword = {}\n", stored("Line"))),
        "wrapped" => {
            let [header, claims] =
                [r#"{"alg":"HS256"}"#, r#"{"a":1}"#].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it));
            Reply::json(json!({
                "json": json!({"secret": stored("Inner")}).to_string(),
                "pass": format!("{header}.{claims}.{}", stored("Signature")),
            }))
        }
        "session" if end != "a" => Reply::json(json!({"debug": request.header("cookie")}))
            .header("X-Debug", request.cookie("sid").unwrap_or("")),
        "session" => Reply::json(json!({})).header("Set-Cookie", format!("sid={MARK}Session0123456789")),
        _ => Reply::json(json!({})),
    }
}

fn app(end: &'static str) -> App {
    App::new(move |request| answer(request, end))
}

fn unrecorded() -> Suite {
    let steps = PLACES.map(|place| match place {
        "spellings" => "{ get: /spellings, query: { k: '${env:SHOP_KEY}' } }".to_owned(),
        "session" => "{ post: /login }, { get: /session }".to_owned(),
        _ => format!("{{ get: /{place} }}"),
    });
    let tests: Vec<_> = PLACES.into_iter().zip(steps.iter().map(String::as_str)).collect();
    Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", SEED), ("probes/a.yaml", &probes(&tests))])
        .env("SHOP_KEY", KEY)
        .env("AGENT_API_KEY", "Quokka-of-agent-1")
}

fn git(suite: &Suite, arguments: &str) {
    let status =
        Command::new("git").current_dir(suite.root()).args(arguments.split(' ')).output().unwrap().status;
    assert!(status.success(), "git {arguments}");
}

fn commit_all(suite: &Suite) {
    for arguments in [
        "init",
        "config user.name a",
        "config user.email a@example.invalid",
        "config commit.gpgsign false",
        "add --all",
        "commit -m work",
    ] {
        git(suite, arguments);
    }
}

#[test]
fn no_planted_secret_is_printed_or_left_in_a_file_and_each_that_changes_is_noticed() {
    let (temporary, legacy, rewrite) = (Suite::new(&[]), app("a"), app("b"));
    let suite = unrecorded().env("TMPDIR", temporary.root().to_str().unwrap());
    let kept = || Vec::from_iter(temporary.files("").into_iter().filter(|(_, text)| text.contains(MARK)));
    let on = |app: &App, command: &[&str]| {
        suite.run(&[command, &["--base-url", &app.url, "--reset", RESET, "--verbose"]].concat())
    };
    let mut runs = vec![on(&legacy, &["record"]).exits(0), on(&legacy, &["replay"]).exits(0)];
    runs.push(on(&legacy, &["mutate", "--only", "*settings"]));
    assert_eq!(kept(), []);
    commit_all(&suite);
    let agent = "env; cat; echo \"tried $SHOP_KEY\" >> \"$YARDSTICK_NOTES\"";
    let one_mistake =
        App::new(|request| answer(request, if request.path == "/settings" { "b" } else { "a" }));
    runs.push(on(&one_mistake, &["drive", "--agent", agent, "--attempts", "1"]).exits(1));

    let changed = on(&rewrite, &["replay"]).exits(1);
    assert_eq!(changed.paths("settings"), ["$.again", "$.api_key", "$.billing", "$.dsn", "$.smtp_password"]);
    assert_eq!(changed.paths("wrapped"), ["$.json.secret", "$.pass.signature"]);
    PLACES.iter().for_each(|place| assert_eq!(changed.verdict(place), "differs", "{place}"));
    runs.push(changed);
    let reports = ["json", "junit", "html", "markdown"].map(|kind| format!("--report={kind}=out/{kind}"));
    let reports: Vec<_> = reports.iter().map(String::as_str).collect();
    runs.push(on(&rewrite, &[&["replay", "--evidence", "out/evidence"], &reports[..]].concat()).exits(1));
    for command in
        [&["check"][..], &["explain"], &["next"], &["review", "--list"], &["accept", "*", "--reason", "r"]]
    {
        runs.push(suite.run(command));
    }

    runs.into_iter().for_each(|run| drop(run.never_says(MARK)));
    // The line that repeats a test needs the reset command, and no variable holds its password.
    let [(file, text)] = &kept()[..] else { panic!("{:?}", kept()) };
    let mode = temporary.path(file).parent().unwrap().metadata().unwrap().permissions().mode();
    assert_eq!((text.as_str(), mode & 0o077), (RESET, 0));
    let files = suite.files("");
    assert!(files[".yardstick/drive/notes.md"].contains("tried ${env:SHOP_KEY}"));
    assert!(suite.goldens().contains("\"token_type\": \"Bearer\""));
    let in_base64 = &BASE64_STANDARD.encode(format!("a{KEY}"))[4..12];
    for (file, text) in files {
        assert!(!text.contains(MARK) && !text.contains(in_base64), "a secret is in {file}:\n{text}");
    }
}

#[test]
fn a_secret_that_is_escaped_in_another_way_differs_and_one_that_is_typed_into_a_golden_is_a_leak() {
    let suite =
        Suite::new(&[("probes/a.yaml", &probes(&[("one", "{ get: /a, query: { k: '${env:SHOP_KEY}' } }")]))])
            .env("SHOP_KEY", "Quokka<47>");
    let saying = |text: &'static str| App::new(move |_| Reply::text(format!("refused {text}")));
    suite.record(&saying("Quokka&lt;47&gt;")).exits(0);
    suite.replay(&saying("Quokka&lt;47&gt;")).exits(0);
    for other in ["Quokka<47>", "Quokka&#60;47&#62;", "Quokka&lt;48&gt;"] {
        suite.replay(&saying(other)).exits(1);
    }
    suite.edit("golden/probes/a/one.json", "refused", "Quokka%3c47>");
    suite.run(&["check"]).exits(4).says("a secret").never_says(MARK);
}

#[test]
fn a_constant_that_comes_to_be_held_by_its_digest_is_no_weakening_and_another_value_is() {
    let suite = Suite::new(&[("probes/a.yaml", &probes(&[("one", "{ get: /a }")]))]);
    let saying = |text: &'static str| App::new(move |_| Reply::json(json!({"senha": text})));
    suite.record(&saying("Quokka-word")).exits(0);
    commit_all(&suite);
    suite.write("yardstick.toml", "format = 1\n[vocabulary]\npassword = ['senha']\n");
    suite.record(&saying("Quokka-word")).exits(0).says("with the digest").never_says(MARK);
    assert!(!suite.goldens().contains(MARK));
    suite.run(&["check", "--against", "HEAD"]).never_says("$.senha");
    suite.record(&saying("Quokka-else")).exits(0);
    suite.run(&["check", "--against", "HEAD"]).exits(4).says("$.senha");
}

#[test]
fn the_line_that_repeats_a_test_runs_as_it_is_printed_and_shows_no_secret() {
    let config = "format = 1\n[stores.main]\nurl = 'sqlite:none.db'\n";
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1\n"),
        ("probes/a.yaml", &probes(&[("one", "{ get: /a }")])),
    ]);
    suite.record(&App::new(|_| Reply::text("old"))).exits(0);
    suite.write("yardstick.toml", config);
    let (rewrite, (closed, _socket)) = (App::new(|_| Reply::text("new")), closed_port());
    let store = closed.replace("http://", "postgres://app:Quokka-of-store@") + "/shop";
    let reset = "echo 'postgres://app:Quokka-of-reset@db/x' >> resets";
    let temporary = tempfile::tempdir().unwrap();
    let suite = suite.env("DATABASE_URL", &store).env("TMPDIR", temporary.path().to_str().unwrap());
    let run = suite.run(&[
        "replay",
        "--base-url",
        &rewrite.url,
        "--reset",
        reset,
        "--store",
        &format!("main={store}"),
    ]);
    let run = run.never_says(MARK).says("--store main=\"$DATABASE_URL\"");

    let line = run.stdout.lines().find_map(|line| line.trim().strip_prefix("again: yardstick")).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("'{BINARY}'{line}")]).current_dir(suite.root()).env("DATABASE_URL", &store);
    Run::of(&mut shell).exits(1).says("\"new\"");
    assert_eq!(suite.read("resets"), "postgres://app:Quokka-of-reset@db/x\n".repeat(2));
}

#[test]
fn no_planted_secret_is_in_what_the_drafting_commands_write() {
    let app = App::new(|request| match request.path.as_str() {
        "/" => Reply::html("<a href=/page>Settings</a> <a href=/text>Text</a>"),
        _ => answer(request, "a"),
    });
    let suite = unrecorded();
    let steps = "{ get: /page }, { submit: Save }, { get: /settings }, { put: /pairs, json: { name: a } }";
    suite.write("probes/a.yaml", probes(&[("one", steps)]));
    for command in [&["discover", "journeys"][..], &["amplify"], &["generate"]] {
        let target = ["--base-url", &app.url, "--reset", "true", "--verbose"];
        suite.run(&[command, &target].concat()).exits(0).never_says(MARK);
    }
    let files = suite.files("");
    for folder in ["probes/amplified/", "probes/generated/"] {
        assert!(files.keys().any(|file| file.starts_with(folder)), "{:?}", files.keys());
    }
    files.iter().for_each(|(file, text)| assert!(!text.contains(MARK), "a secret is in {file}:\n{text}"));
}
