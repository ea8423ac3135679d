//! Suites from JSON-RPC listings, GraphQL schemas and route listings. One store of notes serves all three.

use std::collections::BTreeMap;

use crate::run;
use crate::support::{App, Reply, Request, Suite, Value, json};

#[derive(Default)]
struct Notes {
    last_id: u64,
    all: BTreeMap<u64, Value>,
    loses_edits: bool,
}

impl Notes {
    /// Does what `verb` says. `None` if that cannot be done.
    fn call(&mut self, verb: &str, id: Option<u64>, fields: &Value) -> Option<Value> {
        match verb {
            "list" => Some(self.all.values().cloned().collect()),
            "get" => self.all.get(&id?).cloned(),
            "remove" => self.all.remove(&id?).map(|_| true.into()),
            "create" => {
                self.last_id += 1;
                let note = json!({"id": self.last_id, "title": fields["heading"].as_str()?, "text": ""});
                Some(self.all.entry(self.last_id).or_insert(note).clone())
            }
            _ => {
                let (note, text) = (self.all.get_mut(&id?)?, fields["text"].as_str()?);
                note["text"] = if self.loses_edits { "" } else { text }.into();
                Some(true.into())
            }
        }
    }
}

fn notes(first_id: u64, loses_edits: bool, serve: fn(&mut Notes, &Request) -> Reply) -> App {
    let fresh = move || Notes { last_id: first_id, loses_edits, ..Notes::default() };
    App::with_state(fresh(), move |notes, request| match request.path.as_str() {
        "/fresh" => {
            *notes = fresh();
            Reply::empty(204)
        }
        _ => serve(notes, request),
    })
}

/// Generates and records `suite`, which must then reach all five operations, pass with other ids and catch a lost edit.
fn gates_edits(suite: &Suite, serve: fn(&mut Notes, &Request) -> Reply) {
    let app = notes(0, false, serve);
    run(suite, &["generate"], &app).exits(0).says("5 of 5 operations reach a success");
    run(suite, &["record"], &app).exits(0);
    suite.replay(&notes(500, false, serve)).exits(0).says("5 of 5 covered");
    suite.replay(&notes(500, true, serve)).exits(1).says("text");
}

#[test]
fn json_rpc_methods_are_called_with_the_parameters_that_their_source_names() {
    let php = "<?php class Api { function listNotes() {} function getNote($note_id) {} function removeNote($note_id) {}
        function createNote($heading, $tags = []) {} function updateNote($id, $text = null) {} }";
    let suite =
        Suite::new(&[("yardstick.toml", "format = 1\n[target]\nrpc_path = '/rpc'"), ("src/Api.php", php)]);
    suite.run(&["discover", "api", "src", "--preset", "php-methods"]).exits(0);
    gates_edits(&suite, |notes, request| {
        let call = request.json();
        let Some((verb, _)) = call["method"].as_str().and_then(|name| name.split_once("Note")) else {
            return Reply::empty(404);
        };
        let (params, id) =
            (&call["params"], call["params"]["note_id"].as_u64().or(call["params"]["id"].as_u64()));
        let result =
            notes.call(verb, id, params).map(|it| if verb == "create" { it["id"].clone() } else { it });
        Reply::json(json!({"jsonrpc": "2.0", "id": call["id"], "result": result}))
    });
}

#[test]
fn a_call_is_tried_in_the_callers_own_name_though_each_try_is_logged() {
    let php = "<?php class Api { function getMe() {} function getUserByName($name) {} function createUser($name) {}
        function createTopic($title) {} function createReply($topic_id, $user_id, $text, $scope = 'all') {} }";
    let config =
        "format = 1\n[target]\nrpc_path = '/rpc'\n[stores.main]\nurl = 'sqlite:app.db'\ndisposable = true";
    let suite = Suite::new(&[("yardstick.toml", config), ("src/Api.php", php)]);
    suite.run(&["discover", "api", "src", "--preset", "php-methods"]).exits(0);
    let db = rusqlite::Connection::open(suite.path("app.db")).unwrap();
    let tables = ["calls", "users", "topics", "replies"]
        .map(|it| format!("create table {it} (id integer primary key, text text);"));
    db.execute_batch(&format!(
        "pragma synchronous = off; {} insert into users values (1, 'me')",
        tables.concat()
    ))
    .unwrap();
    let app = App::with_state(db, |db, request| {
        if request.path != "/rpc" {
            return Reply::empty(404);
        }
        let call = request.json();
        let add = |table: &str, text: &Value| {
            db.execute(&format!("insert into {table} (text) values (?)"), [text.as_str()?]).ok()?;
            Some(json!(db.last_insert_rowid()))
        };
        let params = &call["params"];
        add("calls", &call["method"]);
        let result = match call["method"].as_str().unwrap() {
            "getMe" => Some(json!({"id": 1})),
            "getUserByName" => {
                let found =
                    db.query_row("select id from users where text = ?", [params["name"].as_str()], |it| {
                        it.get(0)
                    });
                found.ok().map(|id: i64| json!({"id": id}))
            }
            "createUser" => add("users", &params["name"]),
            "createTopic" => add("topics", &params["title"]),
            _ if params["user_id"] == 1 && params["scope"].is_null() => add("replies", &params["text"]),
            _ => None,
        };
        Reply::json(json!({"jsonrpc": "2.0", "id": call["id"], "result": result.unwrap_or(false.into())}))
    });
    suite
        .run(&["generate", "--base-url", &app.url, "--disposable"])
        .exits(0)
        .says("5 of 5 operations reach a success");
}

#[test]
fn beside_a_written_seed_the_caller_with_the_most_rights_makes_things_of_its_own() {
    let php = "<?php class Api { function getAllUsers() {} function createNote($book_id, $text) {}
        function createBook($title) {} function getBook($book_id) {} function getAge() {} }";
    let config = "format = 1\n[target]\nrpc_path = '/rpc'\n[identities.ann]\ndefault = true\nbearer = 'key-of-ann'\n\
        [identities.root]\nbearer = 'key-of-root'\n\
        [identities.ann-web]\nlogin = [{ get = '/' }]\n[identities.root-web]\nlogin = [{ get = '/' }]";
    let seed =
        "seed: [{ rpc: createBook, as: root, params: { title: Ours }, bind: { 'book:Ours': $.result } }]";
    let listed = "operations:\n  - { id: rpc createNote, tag: Api }\n";
    let files = [
        ("yardstick.toml", config),
        ("seed.yaml", seed),
        ("src/Api.php", php),
        ("inventory/api.yaml", listed),
    ];
    let suite = Suite::new(&files);
    suite.run(&["discover", "api", "src", "--preset", "php-methods"]).exits(0);
    assert!(suite.read("inventory/api.yaml").contains("takes book_id, text"));
    let app = App::with_state(0, |last_id, request| {
        if request.path != "/rpc" {
            return Reply::html("<a href=/shelf>Shelf</a>");
        } else if request.header("authorization") != Some("Bearer key-of-root") {
            return Reply::empty(403);
        }
        let call = request.json();
        let makes = call["method"].as_str().unwrap().starts_with("create");
        *last_id += u64::from(makes);
        let result =
            if makes || call["method"] == "getAge" { json!(*last_id) } else { json!({"pages": "few"}) };
        Reply::json(json!({"jsonrpc": "2.0", "id": call["id"], "result": result}))
    });
    suite
        .run(&["generate", "--base-url", &app.url, "--disposable"])
        .exits(0)
        .says("4 of 5 operations reach a success");
    assert!(
        suite
            .read("inventory/generated.yaml")
            .contains("rpc getAge: what it shows depends on the tests before it")
    );
    assert!(app.requests_to("/rpc").iter().all(|request| request.json()["params"]["book_id"] != 1));
    assert!(suite.read("probes/generated/reads-shelf.yaml").contains("as: root-web"));
}

#[test]
fn routes_are_sent_with_the_fields_that_their_errors_name() {
    let routes = ["GET /notes", "POST /notes", "GET /notes/{id}", "PATCH /notes/{id}", "DELETE /notes/{id}"];
    let listing = json!({"operations": routes.map(|id| json!({"id": id}))}).to_string();
    gates_edits(&Suite::new(&[("inventory/api.yaml", &listing)]), |notes, request| {
        let Some(rest) = request.path.strip_prefix("/notes") else { return Reply::empty(404) };
        let id = rest.trim_start_matches('/').parse().ok();
        let (verb, field) = match (request.method.as_str(), id) {
            ("GET", None) => ("list", ""),
            ("GET", _) => ("get", ""),
            ("POST", _) => ("create", "heading"),
            ("PATCH", _) => ("update", "text"),
            _ => ("remove", ""),
        };
        match notes.call(verb, id, &request.json()) {
            Some(result) => Reply::json(result),
            None if field.is_empty() => Reply::empty(404),
            None => Reply::json(json!({"errors": {field: ["can't be blank"]}})).status(422),
        }
    });
}

fn schema() -> Value {
    let named = |name: &str| json!({"kind": "OBJECT", "name": name});
    let required = |name: &str| json!({"kind": "NON_NULL", "ofType": named(name)});
    let field = |name: &str, own: Value, args: Value| json!({"name": name, "type": own, "args": args});
    let (id, none) = (json!({"name": "id", "type": required("ID")}), json!([]));
    let mutations = [
        field("createNote", named("Note"), json!([{"name": "input", "type": required("NewNote")}])),
        field("updateNote", named("Boolean"), json!([id, {"name": "text", "type": required("String")}])),
        field("removeNote", named("Boolean"), json!([id])),
    ];
    let list = json!({"kind": "LIST", "ofType": named("Note")});
    let mut types = vec![
        json!({"kind": "OBJECT", "name": "Query", "fields": [field("listNotes", list, none.clone()), field("getNote", named("Note"), json!([id]))]}),
        json!({"kind": "OBJECT", "name": "Mutation", "fields": mutations}),
        json!({"kind": "OBJECT", "name": "Note", "fields": (["id", "title", "text"].map(|name| field(name, named("String"), none.clone())))}),
        json!({"kind": "INPUT_OBJECT", "name": "NewNote", "inputFields": [{"name": "heading", "type": required("String")}]}),
    ];
    types.extend(["ID", "String", "Boolean"].map(|name| json!({"kind": "SCALAR", "name": name})));
    json!({"__schema": {"queryType": {"name": "Query"}, "mutationType": {"name": "Mutation"}, "types": types}})
}

#[test]
fn graphql_fields_are_called_with_the_arguments_of_their_schema() {
    let suite = Suite::new(&[("schema.json", &schema().to_string())]);
    suite.run(&["discover", "api", "schema.json"]).exits(0);
    gates_edits(&suite, |notes, request| {
        let call = request.json();
        let operations = yardstick_inventory::graphql_operations(call["query"].as_str().unwrap_or(""));
        let Some((_, name)) = operations.first().and_then(|it| it.split_once(' ')) else {
            return Reply::empty(404);
        };
        let Some((verb, _)) = name.split_once("Note") else { return Reply::json(json!({"data": schema()})) };
        let variables = &call["variables"];
        match notes.call(verb, variables["id"].as_u64(), variables.get("input").unwrap_or(variables)) {
            Some(result) => Reply::json(json!({"data": {name: result}})),
            None => Reply::json(json!({"data": null, "errors": [{"message": "not found"}]})),
        }
    });
}

#[test]
fn an_id_is_not_sent_for_another_table_whose_rows_have_the_same_name() {
    let php = "<?php class Api { function createTag($name) {} function createPost($title) {}
        function createPostTag($post_id, $tag_id) {} function updateTag($tag_id, $name) {}
        function updatePostTag($post_tag_id, $tag_id) {} }";
    let config =
        "format = 1\n[target]\nrpc_path = '/rpc'\n[stores.main]\nurl = 'sqlite:app.db'\ndisposable = true";
    let suite = Suite::new(&[("yardstick.toml", config), ("src/Api.php", php)]);
    suite.run(&["discover", "api", "src", "--preset", "php-methods"]).exits(0);
    let db = rusqlite::Connection::open(suite.path("app.db")).unwrap();
    let tables = ["tags", "posts", "post_has_tags"]
        .map(|it| format!("create table {it} (id integer primary key autoincrement, edits integer);"));
    db.execute_batch(&format!("pragma synchronous = off; {}", tables.concat())).unwrap();
    let app = App::with_state(db, |db, request| {
        if request.path != "/rpc" {
            return Reply::empty(404);
        }
        let call = request.json();
        let edit = |table: &str, id: &str| {
            let id = &call["params"][id];
            db.execute(&format!("update {table} set edits = edits + 1 where id = {id}"), []) == Ok(1)
        };
        let add = |table: &str| {
            db.execute(&format!("insert into {table} values (null, 0)"), []).unwrap();
            json!(db.last_insert_rowid())
        };
        let result = match call["method"].as_str().unwrap() {
            "createTag" => add("tags"),
            "createPost" => add("posts"),
            "createPostTag" => add("post_has_tags"),
            "updateTag" => edit("tags", "tag_id").into(),
            _ => (edit("tags", "tag_id") && edit("post_has_tags", "post_tag_id")).into(),
        };
        Reply::json(json!({"jsonrpc": "2.0", "id": call["id"], "result": result}))
    });
    suite
        .run(&["generate", "--base-url", &app.url, "--disposable"])
        .exits(0)
        .says("5 of 5 operations reach a success");
    assert!(suite.read("seed.yaml").contains("post_tag:"));
}

#[test]
fn what_a_written_test_reaches_is_not_excluded_for_want_of_a_draft() {
    let listed = "operations: [{ id: GET /open }, { id: GET /door }, { id: GET /wall }]";
    let written = "probes: [{ name: knock, steps: [{ get: /door, query: { word: sesame } }] }]";
    let suite = Suite::new(&[
        ("yardstick.toml", "format = 1"),
        ("inventory/api.yaml", listed),
        ("probes/a.yaml", written),
    ]);
    let app = App::new(|request| match request.path == "/open" || request.param("word").is_some() {
        true => Reply::json(json!({"path": request.path})),
        false => Reply::empty(404),
    });
    suite.record(&app).exits(0);
    run(&suite, &["generate"], &app).exits(0).says("now excludes the 1 that");
    assert_eq!(suite.read("inventory/api.yaml").matches("GET /door").count(), 1);
}
