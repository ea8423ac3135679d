//! examples/json-server: a real app, and its real rewrite.

mod support;

use support::*;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/json-server");

fn is_installed() -> bool {
    let is_installed = std::path::Path::new(EXAMPLE).join("node_modules").exists();
    if !is_installed {
        skip("json-server is not installed; run `npm ci` in examples/json-server");
    }
    is_installed
}

fn replay(edition: &str) -> Option<Run> {
    is_installed().then(|| {
        Run::of(command(&["replay", "--start", &format!("./start.sh {edition}")]).current_dir(EXAMPLE))
    })
}

#[test]
fn the_recorded_version_passes() {
    let Some(run) = replay("legacy") else { return };
    assert_eq!(run.exits(0).ids().len(), 13);
}

#[test]
fn the_rewrite_shows_each_of_its_eleven_regressions() {
    let Some(run) = replay("rewrite") else { return };
    let run = run.exits(1);
    let page = "a page tells the total and links to the others";
    let (search, new_post) = ("a search finds part of a title", "a new post gets the next id and a location");
    for (test, path, expected, actual) in [
        ("an id is a number", "$.id", "1, a number", "\"1\", a string"),
        ("a missing post is an empty object", "$", "{}", "\"Not Found\""),
        (page, "headers.x-total-count", "\"3\"", "nothing"),
        (page, "headers.link", "_page=2", "nothing"),
        ("a sort can descend", "$", "order 0, 1, 2", "order 2, 1, 0"),
        (search, "$[1]", "no such row", "beta"),
        (search, "$[2]", "no such row", "gamma"),
        ("comments are nested under their post", "status", "200", "404"),
        ("a post embeds its comments", "$.comments[0]", "a good start", "nothing"),
        (new_post, "$.id", "a number", "a string"),
        (new_post, "headers.location", "/posts/", "nothing"),
        ("an id in use is refused", "status", "500", "201"),
        ("broken JSON is a bad request", "status", "400", "500"),
        ("deleting a post deletes its comments", "$[0]", "no such row", "a good start"),
    ] {
        let found = run.differences(test);
        let is_there =
            found.iter().any(|it| it.0 == path && it.1.contains(expected) && it.2.contains(actual));
        assert!(is_there, "{test}: {path} is not among {found:#?}");
    }
    for test in ["a filter that matches nothing gives an empty list", "a slice past the end is empty"] {
        assert!(run.paths(test).iter().all(|path| path.starts_with("headers.")), "{run}");
    }
}

#[test]
fn the_regressions_can_be_accepted_and_a_twelfth_then_fails() {
    if !is_installed() {
        return;
    }
    // A copy whose guards and data may change, with a link to the installed packages.
    let (suite, example) = (Suite::new(&[]), std::path::Path::new(EXAMPLE));
    for file in ["yardstick.toml", "db.json", "start.sh", "loopback.cjs"] {
        suite.write(file, std::fs::read(example.join(file)).unwrap());
    }
    for folder in ["probes", "golden"] {
        let files = Suite::copy_of(&example.join(folder)).files("");
        files.iter().for_each(|(file, text)| suite.write(&format!("{folder}/{file}"), text));
    }
    std::os::unix::fs::symlink(example.join("node_modules"), suite.path("node_modules")).unwrap();
    let replay = || suite.run(&["replay", "--start", "bash start.sh rewrite"]);
    replay().exits(1);
    suite.run(&["review"]).exits(0).says("headers.x-total-count is missing").says("$.id has another type");
    suite
        .run(&["accept", "--path", "headers.*", "--everywhere", "--reason", "1.x sends other headers"])
        .exits(0);
    replay().exits(1);
    suite.run(&["accept", "--all", "--reason", "1.x behaves so"]).exits(0).never_says("not accepted");
    replay().exits(0).says("13 with accepted differences").never_says("stale");

    suite.edit("db.json", "gamma", "epsilon");
    assert_eq!(replay().exits(1).verdict("a search finds part of a title"), "differs");
}
