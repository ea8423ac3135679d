//! What most pages share is frozen once, and differs once.

use std::sync::LazyLock;

use crate::support::*;

const PAGES: [&str; 4] = ["home", "news", "help", "about"];
const CONFIG: &str =
    "format = 1\n[identities.ann]\nbearer = 'token-of-ann'\n[identities.bob]\nbearer = 'token-of-bob'\n";

/// A site whose menu has a link for ann alone. `edit` changes each page, given its name.
fn site(edit: fn(&str, String) -> String) -> App {
    App::new(move |request| {
        let (name, is_ann) =
            (&request.path[1..], request.header("authorization") == Some("Bearer token-of-ann"));
        let admin = if is_ann { "<li><a href=/admin>Admin</a>" } else { "" };
        let page = format!(
            "<nav><li><a href=/home>Start</a>{admin}<li><a href=/out>Leave</a></nav><h1>All {name}</h1>\
             <a href=/{name}/more>More {name}</a><footer><p>Made by Acme<p><a href=/terms>Terms</a></footer>"
        );
        Reply::html(edit(name, page))
    })
}

fn new_footer() -> App {
    site(|_, page| page.replace("Made by", "Built by"))
}

fn recorded() -> Suite {
    static FILES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let test = |(who, page)| format!("  - {{ name: {who} {page}, as: {who}, steps: [get: /{page}] }}\n");
        let tests: String =
            ["ann", "bob"].into_iter().flat_map(|who| PAGES.map(|page| (who, page))).map(test).collect();
        let suite =
            Suite::new(&[("yardstick.toml", CONFIG), ("probes/a.yaml", &format!("probes:\n{tests}"))]);
        suite.record(&site(|_, page| page)).exits(0);
        suite.files("").into_iter().collect()
    });
    Suite::new(&FILES.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>())
}

fn replay(suite: &Suite, app: &App, flags: &[&str]) -> Run {
    suite.run(&[&["replay", "--base-url", &app.url], flags].concat())
}

fn differing(run: &Run) -> Vec<&str> {
    run.ids().into_iter().filter(|id| run.verdict(id.trim_start_matches("probes/a: ")) != "pass").collect()
}

#[test]
fn a_layout_is_stored_once_for_each_identity() {
    let suite = recorded();
    assert_eq!(
        Vec::from_iter(suite.files("golden/layout").into_keys()),
        ["golden/layout/ann.json", "golden/layout/bob.json"]
    );
    assert_eq!(suite.goldens().matches("Made by Acme").count(), 2);
    suite.run(&["check"]).exits(0);
    let run = suite.replay(&site(|_, page| page)).exits(0);
    assert_eq!(run.verdict("layout"), "pass");
}

#[test]
fn a_changed_footer_is_one_difference_in_one_test_and_is_accepted_once() {
    let (suite, app) = (recorded(), new_footer());
    let run = suite.replay(&app).exits(1);
    assert_eq!((differing(&run), run.paths("layout")), (vec!["layout"], vec!["$.readable_text"]));
    replay(&suite, &app, &["--failed"]).exits(1).says("Built by Acme");

    suite.run(&["accept", "--path", "$.readable_text", "--reason", "It is meant"]).exits(0);
    assert_eq!(suite.read("guards/accepted.json").matches("Built by").count(), 1);
    suite.replay(&app).exits(0).never_says("stale");
    suite.replay(&site(|_, page| page.replace("Made by", "Run by"))).exits(1);
    suite.replay(&site(|_, page| page)).exits(0).says("stale");
}

#[test]
fn a_menu_that_shows_too_much_or_is_lost_on_one_page_differs() {
    let suite = recorded();
    let for_all = |_: &str, page: String| {
        if page.contains("Admin") {
            page
        } else {
            page.replace("Start</a>", "Start</a><li><a href=/admin>Admin</a>")
        }
    };
    let run = suite.replay(&site(for_all)).exits(1).says("as bob");
    assert_eq!((differing(&run), run.paths("layout").len()), (vec!["layout"], 2));

    let on_one =
        |name: &str, page: String| if name == "help" { page.replace("/terms", "/none") } else { page };
    suite.replay(&site(on_one)).exits(1).says("probes/a.yaml:4");
}

#[test]
fn a_difference_in_content_stays_with_its_test() {
    let edit = |name: &str, page: String| match name {
        "news" => page.replace("<h1>", "<p>Oops<h1>"),
        "help" => page.replace("All", "Some"),
        _ => page,
    };
    let run = recorded().replay(&site(edit)).exits(1);
    assert_eq!(
        differing(&run),
        ["probes/a: ann news", "probes/a: ann help", "probes/a: bob news", "probes/a: bob help"]
    );
}

#[test]
fn no_selection_or_shard_loses_a_difference_in_the_layout() {
    let (suite, app) = (recorded(), new_footer());
    for only in ["*bob help", "layout"] {
        assert_eq!(differing(&replay(&suite, &app, &["--only", only]).exits(1)), ["layout"]);
    }
    for (shard, file) in [("1/2", "1.json"), ("2/2", "2.json")] {
        let run = replay(&suite, &app, &["--shard", shard]).exits(1);
        suite.write(file, run.report.to_string());
    }
    let run = suite.run(&["merge", "1.json", "2.json"]).exits(1);
    let run = run.says("DIFFERS  layout").says("1 differing");
    assert_eq!(run.stdout.matches("Built by Acme").count(), 1, "{run}");
}

#[test]
fn a_partial_recording_keeps_the_layouts_and_a_whole_one_changes_only_them() {
    let (suite, app) = (recorded(), new_footer());
    let (layouts, pages) = (suite.files("golden/layout"), suite.files("golden/probes"));
    suite.run(&["record", "--base-url", &app.url, "--only", "*ann*"]).exits(0);
    assert_eq!(suite.files("golden/layout"), layouts);
    replay(&suite, &app, &["--only", "*ann*"]).exits(0);
    replay(&suite, &site(|_, page| page), &["--only", "*ann*"]).exits(1);
    suite.replay(&app).exits(1).says("as bob");

    suite.record(&app).exits(0);
    assert_eq!(suite.files("golden/probes"), pages);
    suite.replay(&app).exits(0);
}

#[test]
fn a_layout_that_is_edited_or_missing_never_passes() {
    let (suite, app) = (recorded(), new_footer());
    for file in ["golden/layout/ann.json", "golden/layout/bob.json"] {
        suite.edit(file, "Made by", "Built by");
    }
    suite.replay(&app).exits(4).says("changed after it was recorded");
    std::fs::remove_file(suite.path("golden/layout/bob.json")).unwrap();
    suite.replay(&app).exits(2).says("golden/layout/bob.json").says("is missing");
}

#[test]
fn a_layout_that_the_contract_only_notes_fails_nothing_and_content_still_does() {
    let suite = recorded();
    suite.write("yardstick.toml", format!("{CONFIG}[contract]\nlayout = 'note'\n"));
    let run = suite.replay(&new_footer()).exits(0).says("a difference in layout fails nothing");
    assert_eq!(run.stdout.matches("Built by Acme").count(), 1, "{run}");
    suite.replay(&site(|_, page| page.replace("All help", "No help"))).exits(1);
    suite.edit("yardstick.toml", "'note'", "'off'");
    suite.replay(&new_footer()).exits(0).never_says("Built by");
}
