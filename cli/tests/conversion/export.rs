//! `export playwright`.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::rig::{Instance, demo_command, lint, playwright, repository, turn};
use crate::servers::Server;
use crate::support::{App, Reply, Suite, json};

#[test]
fn the_demos_exported_flows_pass_on_other_markup_and_catch_its_bug_in_the_browser() {
    let Some(_turn) = turn(0) else { return };
    let (suite, legacy) =
        (Suite::copy_of(&repository("demo/suite")), Instance::start(&demo_command("legacy")));
    let target = [format!("--base-url={}", legacy.url), format!("--data-dir={}", legacy.data().display())];
    suite.run(&["record", "--layer=flows", "--skip-experiment=repeat", &target[0], &target[1]]).exits(0);
    suite.run(&["export", "playwright", "exported"]).exits(0).says("4 flows: 2 whole, 2 in part");

    let buggy = Instance::start(&demo_command("buggy"));
    let outcomes = playwright(&suite, &buggy.url, &[("YARDSTICK_DATA_DIR", buggy.data())]);
    let failed: Vec<_> = outcomes.failed.iter().map(|(title, _)| format!("flows/board: {title}")).collect();
    let bugs: Vec<_> =
        yardstick_demo::BUGS.iter().filter(|bug| bug.needs_browser).map(|bug| bug.caught_by).collect();
    assert_eq!(
        (failed, outcomes.passed.len()),
        (bugs.iter().map(ToString::to_string).collect(), 3),
        "{outcomes:#?}"
    );
    assert!(outcomes.failed[0].1.contains("actor_id"), "{outcomes:#?}");
}

/// Old markup: an icon font, a label that is tied to nothing, and a modal with no role over a second "Save".
fn page(is_buggy: bool) -> String {
    let (extra, debit) = if is_buggy { ("<li>Gas</li>", "<td><td>900") } else { ("", "<td>900<td>") };
    format!(
        r#"<title>Books</title><style>i::before {{ content: "\f001" }} i::after {{ content: "*" }}</style>
<ul><li>Rent, `${{x}}`</li>{extra}</ul><table><tr><th>Item<th>Debit<th>Credit<tr><td>Rent{debit}</table>
<a href="/help?new={is_buggy}">Help</a><button>Save</button><button onclick="modal.hidden = false"><i></i> Edit</button>
<div id=modal hidden style="position: fixed; inset: 0; background: white"><label>Note</label><input id=note>
<button onclick="if (confirm('Sure?')) this.outerHTML = '<p>Saved ' + note.value">Save</button></div>"#
    )
}

const FLOWS: &str = r#"
flows:
  - name: a modal
    steps:
      - goto: /
      - see: { role: document, name: Books }
      - click: { role: button, name: Edit }
      - { fill: { label: Note }, with: "\"it's\" ${unique}" }
      - { click: { role: button, name: Save }, dialog: accept }
      - see: { text: "Saved \"it's\" ${unique}" }
  - name: an extra row
    steps: [{ goto: / }, { snapshot: { role: list } }]
  - name: another column
    steps: [{ goto: / }, { see: { text: "900", column: Debit, within: { role: row, containing: Rent } } }]
  - name: another owner
    steps:
      - goto: /
      - { get: /me, bind: { "user:me": $.id } }
      - { get: /notes, rules: [{ path: $.notes, match: unordered, reason: any }, { path: $.took, match: ignore, reason: noise }] }
  - name: another link
    steps: [{ goto: / }, { snapshot: { role: link, name: Help } }]
  - name: only a command
    steps: [{ goto: / }, { command: list }]
"#;

#[test]
fn exported_checks_mean_what_the_flows_did_and_a_test_without_any_does_not_pass() {
    let Some(_turn) = turn(1) else { return };
    let is_buggy = Arc::new(AtomicBool::new(false));
    let flag = is_buggy.clone();
    let app = App::new(move |request| match (request.route().1, flag.load(Ordering::Relaxed)) {
        ("/me", _) => Reply::json(json!({"id": 71})),
        ("/notes", false) => Reply::json(json!({"notes": [{"owner_id": 71}, {"owner_id": null}], "took": 1})),
        ("/notes", true) => Reply::json(json!({"notes": [{"owner_id": null}, {"owner_id": 72}]})),
        (_, is_buggy) => Reply::html(page(is_buggy)),
    });
    let config = "format = 1\n[commands]\nlist = \"true\"\n[browser]\ntimeout = \"2s\"\n";
    let suite = Suite::new(&[("yardstick.toml", config), ("flows/old/books.yaml", FLOWS)]);
    suite.record_each_once(&app).exits(0);
    let run = suite.run(&["export", "playwright", "exported"]).exits(0);
    run.says("SKIPPED  flows/old/books: only a command").says("6 flows: 5 whole, 0 in part, 1 skipped");
    let spec = suite.read("exported/tests/old/books.spec.ts");
    assert!(
        spec.contains("// NOT EXPORTED: `command list`") && spec.contains("from(\"flows/old/books.yaml:3\")"),
        "{spec}"
    );
    lint(&suite);

    let outcomes = playwright(&suite, &app.url, &[]);
    assert_eq!((outcomes.passed.len(), outcomes.skipped.len()), (5, 1), "{outcomes:#?}");
    is_buggy.store(true, Ordering::Relaxed);
    let outcomes = playwright(&suite, &app.url, &[]);
    let failed: Vec<_> = outcomes.failed.iter().map(|(title, _)| title).collect();
    assert_eq!(failed, ["an extra row", "another column", "another owner", "another link"], "{outcomes:#?}");
}

#[test]
fn an_export_keeps_a_persons_edits_and_says_what_is_not_recorded() {
    let flow = |name: &str| {
        format!(
            "flows: [{{ name: {name}, steps: [{{ goto: / }}, {{ url: /a }}, {{ snapshot: page }}, {{ get: /e, events: 1 }}] }}]"
        )
    };
    let (suite, export) = (Suite::new(&[]), ["export", "playwright", "exported"]);
    suite.run(&export).exits(3).says("no flows");
    suite.write("flows/a.yaml", flow("one"));
    suite.write("flows/b.yaml", flow("two"));
    suite
        .run(&export)
        .exits(0)
        .says("IN PART  flows/a: one")
        .says("run `yardstick record`")
        .says("no gRPC, streams");

    suite.edit("exported/tests/a.spec.ts", "test(", "// Ours.\ntest(");
    std::fs::remove_file(suite.path("flows/b.yaml")).unwrap();
    suite.run(&export).exits(0);
    assert!(!suite.path("exported/tests/b.spec.ts").exists());
    suite.write("flows/a.yaml", flow("three"));
    suite.run(&export).exits(2).says("tests/a.spec.ts");
    assert!(suite.read("exported/tests/a.spec.ts").contains("// Ours."));
}

#[test]
fn a_snapshot_of_format_1_is_read_without_labels_as_it_was_recorded() {
    let suite = Suite::copy_of(&repository("examples/kanboard"));
    suite.run(&["export", "playwright", "exported"]).exits(0).says("128 flows").says(" 3 skipped");
    let spec = suite.read("exported/tests/board.spec.ts");
    let is_old = suite.read("golden/flows/board/see-the-board.json").contains("\"format\": 1");
    assert_eq!((spec.contains(".toReadPlainly("), spec.contains(".toRead(")), (is_old, !is_old), "{spec}");
}

#[test]
fn an_exported_query_gives_the_recorded_rows_on_each_engine() {
    const ROWS: &str = "create table notes (id integer, title varchar(20), done boolean, price decimal(8, 2), due timestamp null);
        insert into notes values (1, 'why?', true, 12.5, '2020-03-01 00:30:00'), (2, 'Lunch', false, null, null);";
    const QUERY: &str = "select notes.*, id from notes where title = 'why?' or id = ? order by 1";
    let Some(_turn) = turn(0) else { return };
    let (Some(postgres), Some(mariadb)) = (Server::postgres(), Server::mariadb()) else { return };
    let stores = ["lite", "postgres", "maria", "changed"];
    let config = stores.map(|name| format!("[stores.{name}]\nurl = 'sqlite:${{env:DATABASE}}'\n")).concat();
    let flows = stores
        .map(|name| format!("{{ name: {name}, steps: [{{ sql: \"{QUERY}\", args: [2], store: {name} }}] }}"));
    let suite = Suite::new(&[
        ("yardstick.toml", &format!("format = 1\n{config}")),
        ("flows/a.yaml", &format!("flows: [{}]", flows.join(", "))),
    ]);
    let (database, changed) = (suite.path("app.db"), suite.path("changed.db"));
    rusqlite::Connection::open(&database).unwrap().execute_batch(ROWS).unwrap();
    rusqlite::Connection::open(&changed).unwrap().execute_batch(&ROWS.replace("12.5", "12.6")).unwrap();
    postgres.execute(ROWS);
    mariadb.execute(&format!("set time_zone = '+00:00'; {ROWS}"));
    let (suite, app) = (suite.env("DATABASE", &database.to_string_lossy()), App::new(|_| Reply::empty(204)));
    suite.record_each_once(&app).exits(0);
    suite.run(&["export", "playwright", "exported"]).exits(0).says("4 whole").says("DATABASE=");

    let urls = [postgres.url(), mariadb.url(), format!("sqlite:{}", changed.display())];
    let names = ["YARDSTICK_STORE_POSTGRES", "YARDSTICK_STORE_MARIA", "YARDSTICK_STORE_CHANGED"];
    let environment: Vec<_> =
        names.into_iter().zip(urls.iter().map(Path::new)).chain([("DATABASE", &*database)]).collect();
    let outcomes = playwright(&suite, &app.url, &environment);
    assert_eq!(outcomes.passed, stores[..3], "{outcomes:#?}");
}
