//! A suite on an instance that other people write to.

use crate::support::{App, Reply, Suite, Value, json, probes};

const SHARED: &str = "format = 1\n[staging]\nshared = true\nmask = ['*email']\nkeep = ['get /colours']\n";
const SEED: &str = "seed: [{ get: /projects, bind: { 'project:Main': \"$[?@.name=='Main'].id\" } }]";
const ADD: &str = "{ post: /tasks, json: { title: Plan the launch, project_id: '${project:Main}', state: open }, bind: { 'task:Plan': $.id } }";

/// A board that starts with `others` tasks by other people. With `is_busy`, they add one at each request. `edit`
/// changes the list before it is shown.
fn board(others: u64, is_busy: bool, edit: fn(&mut Vec<Value>)) -> App {
    let task = |id: usize, title: Value| json!({"id": id, "link": format!("/log?tasks={id}"), "title": title, "project_id": 77, "state": "open", "boss_email": "private@corp.example"});
    App::with_state(Vec::new(), move |tasks: &mut Vec<Value>, request| {
        let count = if tasks.is_empty() { others } else { is_busy.into() };
        (0..count).for_each(|_| {
            tasks.push(task(tasks.len() + 500, format!("Private matter {}", tasks.len()).into()))
        });
        let mut shown: Vec<_> = tasks.iter().filter(|it| it["state"] == "open").cloned().collect();
        edit(&mut shown);
        let each = |before: &str, after: &str| -> String {
            shown.iter().map(|it| format!("{before}{}{after}", it["title"].as_str().unwrap())).collect()
        };
        match request.route() {
            ("GET", "/projects") => Reply::json(json!([{"id": 77, "name": "Main"}])),
            ("GET", "/colours") => Reply::json(json!([{"id": 1, "name": "red"}])),
            ("GET", "/tasks") => Reply::json(json!({"items": shown, "total": shown.len()}))
                .header("x-total-count", shown.len()),
            ("GET", "/keyed") => {
                Reply::json(Value::from_iter(shown.iter().map(|it| (it["id"].to_string(), it.clone()))))
            }
            ("GET", "/wrapped") => Reply::json(json!({"payload": json!(shown).to_string()})),
            ("GET", "/clash") => Reply::json(json!({"errors": ["clash"], "with": shown})).status(409),
            ("GET", "/fragment") => Reply::json(
                json!({"html": format!("<ul>{}</ul>", each("<li>", "</li>")), "rows": [], "newest_title": "Private"}),
            ),
            ("GET", "/inline") => Reply::html(format!("<p>Recent: {}</p>", each("<a href=/t>", "</a> "))),
            ("GET", "/xml") => {
                Reply::bytes("text/xml", format!("<all>{}</all>", each("<task><title>", "</title></task>")))
            }
            ("GET", "/text") => Reply::text(each("", "\n")),
            ("GET", "/paged") => {
                let page = request.param("page").map_or(0, |it| it.parse().unwrap());
                let reply = Reply::json(json!(shown.chunks(9).nth(page).unwrap_or_default()));
                let next = format!("</paged?page={}>; rel=next", page + 1);
                if shown.len() > 9 * (page + 1) { reply.header("link", next) } else { reply }
            }
            ("GET", "/board") => {
                let text = |task: &Value| task["title"].as_str().unwrap().to_owned();
                let rows: String =
                    shown.iter().map(|it| format!("<tr><td>{}<td>{}", text(it), it["state"])).collect();
                let cards: String =
                    shown.iter().map(|it| format!("<div><b>{}</b></div>", text(it))).collect();
                Reply::html(format!(
                    "<h1>{} tasks</h1><table><tr><th>Task<th>State{rows}</table><div>{cards}</div>",
                    shown.len()
                ))
            }
            ("POST", _) => {
                tasks.push(task(tasks.len() + 500, request.json()["title"].clone()));
                Reply::json(&tasks[tasks.len() - 1])
            }
            (_, path) => {
                tasks
                    .iter_mut()
                    .filter(|it| path == format!("/tasks/{}", it["id"]))
                    .for_each(|it| it["state"] = "gone".into());
                Reply::empty(204)
            }
        }
    })
}

fn suite(config: &str, reads: &str) -> Suite {
    let test = format!(
        "probes:\n  - name: add\n    steps: [{ADD}, {reads}]\n    finally: [{{ delete: '/tasks/${{task:Plan}}' }}]\n"
    );
    Suite::new(&[("yardstick.toml", config), ("seed.yaml", SEED), ("probes/a.yaml", &test)])
}

#[test]
fn only_the_suites_rows_are_frozen_and_they_are_still_checked() {
    let suite =
        suite(SHARED, "{ get: /tasks }, { get: /board }, { get: /paged, pages: link }, { get: /colours }");
    let busy = board(20, true, |_| {});
    suite.record(&busy).exits(0).says("are left out of").says("add \"get /projects\" to `keep`");
    let goldens = suite.goldens();
    assert!(!goldens.to_lowercase().contains("private"), "{goldens}");
    assert!(goldens.contains("│ Task │ State │") && goldens.contains("\"red\""), "{goldens}");
    suite.replay(&busy).exits(0);
    suite.replay(&board(0, false, |_| {})).exits(0);

    suite
        .replay(&board(20, true, |tasks| tasks.iter_mut().for_each(|it| it["link"] = "/log?tasks=1".into())))
        .exits(1);
    let bugs: [fn(&mut Vec<Value>); 3] = [
        |tasks| tasks.retain(|it| it["title"] != "Plan the launch"),
        |tasks| tasks.iter_mut().for_each(|it| it["state"] = "late".into()),
        |tasks| tasks.extend(tasks.clone()),
    ];
    for bug in bugs {
        let run = suite.replay(&board(20, true, bug)).exits(1).never_says("rivate");
        for step in ["get /tasks", "get /board", "get /paged"] {
            assert!(run.output().contains(step), "{step}: {}", run.output());
        }
    }
}

#[test]
fn rows_are_sifted_in_whatever_shape_they_come() {
    let shapes = ["keyed", "wrapped", "clash", "fragment", "inline", "xml", "text"];
    let suite = suite(SHARED, &(shapes.map(|it| format!("{{ get: /{it} }}, ")).concat() + "{ get: /tasks }"));
    suite.record(&board(3, true, |_| {})).exits(0);
    assert!(!suite.goldens().to_lowercase().contains("private"), "{}", suite.goldens());
    suite.replay(&board(0, false, |_| {})).exits(0);
    let run = suite.replay(&board(3, false, |tasks| tasks.truncate(3))).exits(1);
    assert!(shapes.iter().all(|it| run.output().contains(&format!("get /{it}"))), "{}", run.output());
    let unsent = |tasks: &mut Vec<Value>| tasks.iter_mut().for_each(|it| it["boss_email"] = Value::Null);
    suite.replay(&board(0, false, unsent)).exits(1).says("boss_email");

    let quoting = board(3, false, |tasks| {
        tasks.iter_mut().take(1).for_each(|it| it["title"] = "Do not Plan the launch".into())
    });
    suite.replay(&quoting).never_says("get /tasks");
}

#[test]
fn a_failed_bind_quotes_no_other_rows_and_an_address_that_stays_is_named() {
    let failing = suite(SHARED, "{ get: /tasks, bind: { 'task:None': $.nothing } }");
    failing.record(&board(3, false, |_| {})).says("$.nothing").never_says("rivate");

    let unmasked = suite("format = 1\n[staging]\nshared = true\n", "{ get: /tasks }");
    unmasked
        .record(&board(3, false, |_| {}))
        .exits(0)
        .says("`boss_email` holds an address that the suite did not send");
    unmasked.write("yardstick.toml", "format = 1\n[staging]\nmask = ['$.email']\n");
    unmasked.run(&["check"]).exits(2).says("yardstick.toml:3").says("no paths");
}

#[test]
fn an_own_rule_keeps_no_row_for_a_shared_thing_that_the_seed_has_bound() {
    let rules = "[{ path: $.items, match: own, reason: shared }, { path: $.total, match: ignore, reason: shared }, { header: x-total-count, match: ignore, reason: shared }]";
    let suite = suite(
        "format = 1\n[[rules]]\npath = '$..link'\nmatch = 'ignore'\nreason = 'may be a count'\n",
        &format!("{{ get: /tasks, rules: {rules} }}"),
    );
    suite.record(&board(3, false, |_| {})).exits(0);
    assert!(!suite.goldens().contains("Private matter"));
    suite.replay(&board(0, false, |_| {})).exits(0);
    suite.replay(&board(3, false, |tasks| tasks.truncate(3))).exits(1);

    suite.write("probes/a.yaml", probes(&[("add", &format!("{ADD}, {{ get: /tasks }}"))]));
    suite
        .record(&board(3, false, |_| {}))
        .exits(0)
        .says("rows that the suite did not make")
        .says("[staging]");
}
