//! Drafting a suite from the inventories.

mod parameters;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;

use support::{App, Reply, Request, Suite, Value, json};

const CONFIG: &str = r#"format = 1
[identities.admin]
default = true
bearer = "admin-token"
[identities.guest]
bearer = "guest-token"
"#;
const SPEC: &str = "openapi: 3.0.0
paths:
  /projects:
    get: { parameters: [{ name: limit, in: query, schema: { type: integer } }] }
    post: { requestBody: { $ref: '#/components/requestBodies/thing' } }
    delete: {}
  /projects/{id}:
    parameters: [{ name: id, in: path, schema: { type: integer } }]
    get: {}
    delete: {}
  /projects/{project_id}/tasks:
    get: {}
    post: { requestBody: { $ref: '#/components/requestBodies/thing' } }
  /projects/{project_id}/tasks/{id}:
    get: {}
    patch: { requestBody: { $ref: '#/components/requestBodies/thing' } }
    delete: {}
  /projects/{project_id}/seal:
    post: { requestBody: { content: { application/json: { schema: { properties: { word: { type: string } } } } } } }
  /projects/{project_id}/star: { put: {}, delete: {} }
  /visits: { get: {} }
  /me: { get: {} }
  /shutdown: { post: {} }
components:
  requestBodies:
    thing:
      content:
        application/json:
          schema:
            required: [name]
            properties: { name: { type: string }, size: { enum: [small, large] }, site_url: { example: 'https://example.com/a' } }
";
const TASKS: &str = "probes/generated/api.yaml";
const GAPS: &str = "inventory/generated.yaml";

/// Rows by their path, and the next id.
struct Tracker {
    rows: BTreeMap<String, Value>,
    next: u64,
    me: u64,
    visits: Vec<&'static str>,
}

fn answer(tracker: &mut Tracker, request: &Request) -> Reply {
    let (method, path) = request.route();
    let refuse = |status, message: &str| Reply::json(json!({"message": message})).status(status);
    let sent: Value = serde_json::from_slice(&request.body).unwrap_or_default();
    let (parent, last) = path.rsplit_once('/').unwrap_or_default();
    match (method, last) {
        _ if request.header("authorization").is_none() => refuse(401, "who are you?"),
        ("GET", "me") => Reply::json(json!({"id": tracker.me})),
        ("GET", "visits") => Reply::json(json!(tracker.visits)),
        _ if method != "GET" && request.header("authorization") != Some("Bearer admin-token") => {
            refuse(403, "no")
        }
        (_, "tasks" | "seal" | "star") if !tracker.rows.contains_key(parent) => {
            refuse(404, "no such project")
        }
        // A star shows only on its project.
        (_, "star") => {
            tracker.rows.entry(parent.to_owned()).or_default()["starred"] = (method == "PUT").into();
            Reply::empty(204)
        }
        ("POST", "seal") if sent["word"] == "sesame" => Reply::empty(204),
        ("POST", "seal") => refuse(422, "that is not it"),
        ("POST" | "PATCH", _) if !sent["name"].is_string() => refuse(422, "name must be text"),
        // The spec does not say that these are required.
        ("POST", "tasks") if sent["size"].is_null() || sent["site_url"].is_null() => {
            refuse(422, "Size or site_url is missing")
        }
        ("POST", _) => {
            tracker.next += 1;
            tracker.visits.extend((last == "tasks").then_some("task"));
            let row = json!({"id": tracker.next, "name": sent["name"]});
            tracker.rows.insert(format!("{path}/{}", tracker.next), row.clone());
            Reply::json(row).status(201)
        }
        ("GET", "projects" | "tasks") => {
            let rows =
                tracker.rows.iter().filter(|(at, _)| at.rsplit_once('/').is_some_and(|it| it.0 == path));
            Reply::json(rows.map(|(_, row)| row.clone()).collect::<Value>())
        }
        ("DELETE", _) if tracker.rows.remove(path).is_some() => Reply::empty(204),
        _ => tracker.rows.get_mut(path).map_or(refuse(404, "not found"), |row| {
            if method == "PATCH" {
                row["name"] = sent["name"].clone();
            }
            Reply::json(row)
        }),
    }
}

fn tracker(first_id: u64) -> App {
    App::with_state(
        Tracker { rows: BTreeMap::new(), next: first_id + 1, me: first_id + 1, visits: vec![] },
        answer,
    )
}

fn discovered() -> Suite {
    let suite = Suite::new(&[("yardstick.toml", CONFIG), ("spec.yaml", SPEC)]);
    suite.run(&["discover", "api", "spec.yaml"]).exits(0);
    suite
}

fn generate(suite: &Suite, app: &App) -> support::Run {
    suite.run(&["generate", "--base-url", &app.url, "--disposable"])
}

#[test]
fn a_generated_suite_replays_on_other_ids_and_catches_a_lost_permission_check() {
    let suite = discovered();
    suite.write("hints.yaml", "values: { word: sesame }");
    generate(&suite, &tracker(0)).exits(0).says("13 of 16 operations").says("gaps: 0");
    assert!(suite.read("seed.yaml").contains("user:me"));
    let apps = [tracker(100), tracker(200), tracker(300)];
    suite
        .run(&["record", "--base-url", &apps[0].url, "--base-url", &apps[1].url, "--base-url", &apps[2].url])
        .exits(0);
    suite.replay(&tracker(7000)).exits(0).says("3 excluded");

    let lax = App::with_state(
        Tracker { rows: BTreeMap::new(), next: 1, me: 1, visits: vec![] },
        |state, request| {
            let is_guests = request.header("authorization") == Some("Bearer guest-token");
            if is_guests && request.method == "DELETE" { Reply::empty(204) } else { answer(state, request) }
        },
    );
    suite.replay(&lax).exits(1).says("as guest");
}

#[test]
fn a_server_that_says_ok_and_saves_nothing_is_noticed_whichever_write_it_loses() {
    let suite = discovered();
    generate(&suite, &tracker(0)).exits(0);
    suite.record(&tracker(0)).exits(0);
    suite.run(&["mutate", "--kind", "drop", "--base-url", &tracker(0).url]).exits(0).says("9 of 9 killed");
    for (method, place) in
        [("POST", "tasks"), ("PATCH", "tasks"), ("DELETE", "tasks"), ("PUT", "star"), ("DELETE", "star")]
    {
        let state = Tracker { rows: BTreeMap::new(), next: 1, me: 1, visits: vec![] };
        let forgetful = App::with_state(state, move |state, request| {
            let (rows, reply) = (state.rows.clone(), answer(state, request));
            if request.method == method && request.path.contains(place) {
                state.rows = rows;
            }
            reply
        });
        suite
            .replay(&forgetful)
            .exits(1)
            .says(&format!("DIFFERS  probes/generated/api: /projects/{{}}/{place}"));
    }
}

#[test]
fn what_is_missed_is_excluded_until_a_hint_reaches_it() {
    const LISTING: &str = "inventory/api.yaml";
    let suite = discovered();
    let own = suite.read(LISTING) + "exclude:\n- { match: '*/shutdown', reason: by hand }  # mine\n";
    suite.write(LISTING, &own);
    let mentions = |operation: &str| suite.read(LISTING).matches(operation).count();
    generate(&suite, &tracker(0)).exits(0).says("excludes the 3");
    assert_eq!((mentions("/seal"), mentions("/visits"), mentions("POST /shutdown")), (2, 2, 1));

    suite.write("hints.yaml", "values: { word: sesame }");
    generate(&suite, &tracker(0)).exits(0).says("excludes the 2");
    assert_eq!((mentions("/seal"), mentions("/visits")), (1, 2));
    let report = suite.read(GAPS);
    assert!(
        report.split_once("writes_that_no_read_shows").is_some_and(|it| it.1.contains("/seal")),
        "{report}"
    );

    suite.run(&["generate", "--base-url", &tracker(0).url, "--disposable", "--keep-gaps"]).exits(0);
    assert_eq!(suite.read(LISTING), own);
}

#[test]
fn an_unbound_id_from_install_time_gets_a_warning() {
    let app = App::new(|_| Reply::json(json!({"id": 1, "username": "root", "role_id": 2, "stars": 1})));
    let suite = Suite::new(&[("probes/me.yaml", "probes: [{ name: me, steps: [{ get: /me }] }]")]);
    suite.record(&app).exits(0).says("$.id is frozen as the constant 1,").never_says("role_id");
    suite.write("seed.yaml", "seed: [{ get: /me, bind: { 'user:root': $.id } }]");
    suite.record(&app).exits(0).never_says("the constant");
}

#[test]
fn what_is_risky_is_never_sent_and_every_miss_has_its_reason() {
    let (suite, app) = (discovered(), tracker(0));
    generate(&suite, &app).exits(0).says("12 of 16 operations");
    let sent = app.requests();
    assert!(!sent.iter().any(|it| it.path == "/shutdown" || it.route() == ("DELETE", "/projects")));
    assert!(sent.iter().any(|it| it.text().contains("example.invalid")));
    assert!(!sent.iter().any(|it| it.text().contains("example.com")));
    for reason in
        ["status 422: that is not it", "could break the instance", "all probes share", "this list is shared"]
    {
        assert!(suite.read(GAPS).contains(reason), "{reason} is not in {}", suite.read(GAPS));
    }
    for variant in [
        "as anonymous",
        "as guest",
        "without name",
        "wrong type",
        "unknown id",
        "with limit",
        "after the removal",
    ] {
        assert!(suite.read(TASKS).contains(variant), "{variant} is not in {}", suite.read(TASKS));
    }
}

#[test]
fn generating_again_gives_the_same_files_and_keeps_an_edit() {
    let suite = discovered();
    generate(&suite, &tracker(0)).exits(0);
    generate(&suite, &tracker(5000)).exits(0).never_says("wrote");
    let edited = suite.read(TASKS) + "# mine\n";
    suite.write(TASKS, &edited);
    let fragments = suite.files("fragments");
    // With fewer probes to share them, the fragments that the edited ones use would go.
    let excluded = "exclude:\n- { match: '*tasks*', reason: no }\n- { match: '*star', reason: no }\n";
    suite.write(
        "inventory/api.yaml",
        suite.read("inventory/api.yaml").split("exclude:").next().unwrap_or("").to_owned() + excluded,
    );
    generate(&suite, &tracker(0)).exits(0).says("which you edited");
    assert_eq!((suite.read(TASKS), suite.files("fragments")), (edited, fragments));
}

#[test]
fn a_running_instance_is_not_written_to_without_consent() {
    let app = tracker(0);
    discovered().run(&["generate", "--base-url", &app.url]).exits(2).says("--disposable");
    assert!(app.requests().is_empty());
}

#[test]
fn a_hint_that_can_never_apply_is_an_error_at_its_line() {
    let suite = discovered();
    for (hints, message) in [
        ("# \nvalue: { a: 1 }", "values"),
        ("operations:\n  POST /nothing: { a: 1 }", "matches no operation"),
        ("values:\n  a: ${new:projetc}", "no operation makes"),
    ] {
        suite.write("hints.yaml", hints);
        generate(&suite, &tracker(0)).exits(2).says("hints.yaml:2").says(message);
    }
}

#[test]
fn journeys_get_draft_flows_and_features_get_leads_but_no_cover() {
    let suite = Suite::new(&[
        ("seed.yaml", "seed: [{ post: /boards, bind: { 'board:Web': $.id, 'task:Logo': $.task } }]"),
        (
            "inventory/journeys.yaml",
            "journeys: [{ id: '/boards/{id}' }, { id: '/invoices/{id}' }, { id: '/task/show/{id}' }, \
             { id: '/charts/tasks/{id}', title: Web > Tasks }]",
        ),
        ("inventory/api.yaml", "operations: [{ id: POST /invoices }, { id: GET /boards }]"),
        ("inventory/features.yaml", "features: [{ id: F1, title: Add an invoice }]"),
    ]);
    suite.run(&["generate"]).exits(0).says("flows: 3");
    let flows = suite.read("flows/generated/journeys.yaml");
    assert!(
        flows.contains("goto: /boards/${board:Web}\n      - snapshot: page") && !flows.contains("covers"),
        "{flows}"
    );
    assert!(
        flows.contains("/task/show/${task:Logo}") && flows.contains("/charts/tasks/${board:Web}"),
        "{flows}"
    );
    let leads = suite.read(GAPS);
    assert!(leads.contains("binds nothing") && leads.contains("operations: [POST /invoices]"), "{leads}");
}

#[test]
fn a_write_whose_token_a_read_would_make_too_is_tied_to_that_read() {
    let spec = "openapi: 3.0.0\npaths: { /join-token: { get: {}, post: {} } }";
    let suite = Suite::new(&[("spec.yaml", spec)]);
    suite.run(&["discover", "api", "spec.yaml"]).exits(0);
    let app = || {
        App::with_state(None, |token, request| {
            if request.path == "/reset" {
                *token = None;
                return Reply::empty(204);
            }
            Reply::json(
                json!({"token": token.get_or_insert_with(|| format!("a1{:030x}", fastrand::u128(..1 << 120)))}),
            )
        })
    };
    generate(&suite, &app()).exits(0);
    suite.record(&app()).exits(0);
    let reset = "curl --silent --noproxy '*' $YARDSTICK_BASE_URL/reset";
    let run = suite.run(&["mutate", "--kind", "drop", "--base-url", &app().url, "--reset", reset]);
    run.exits(0).says("1 of 1 killed");
}

#[test]
fn an_operation_is_left_out_for_a_word_that_the_suite_adds() {
    let suite = discovered();
    suite.write("yardstick.toml", format!("{CONFIG}[vocabulary]\ndestructive = [\"seal\"]\n"));
    generate(&suite, &tracker(0)).exits(0);
    let gaps = suite.read(GAPS);
    assert!(gaps.contains("/seal\": it could break the instance"), "{gaps}");
}
