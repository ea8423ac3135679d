//! Suites from an app's pages and forms.

use std::sync::LazyLock;

use crate::library::{Bug, library};
use crate::pages::form;
use crate::run;
use crate::support::{App, Reply, Request, Suite};

const CONFIG: &str = r#"format = 1
[identities.ann]
default = true
login = [{ get = "/login" }, { submit = "Enter", form = { user = "ann", password = "secret-of-ann" } }]
"#;

/// A suite that was generated from a login alone, and recorded.
static GENERATED: LazyLock<Suite> = LazyLock::new(|| {
    let (suite, app) = (Suite::new(&[("yardstick.toml", CONFIG)]), library(0, Bug::None));
    run(&suite, &["generate"], &app)
        .exits(0)
        .says("next: yardstick record")
        .says("run: yardstick amplify --base-url");
    run(&suite, &["record"], &app).exits(0).says("0 under a rule");
    suite
});

#[test]
fn a_login_is_enough_for_a_suite_that_passes_with_other_ids_and_catches_lost_writes() {
    let suite = GENERATED.copy();
    suite.replay(&library(700, Bug::None)).exits(0);
    for (bug, test) in [(Bug::LosesEdits, "(Save)"), (Bug::NeverLends, "(Lend)"), (Bug::KeepsBooks, "(Yes)")]
    {
        suite.replay(&library(700, bug)).exits(1).says(test);
    }
}

#[test]
fn links_that_act_are_taken_and_each_test_removes_what_it_made() {
    let probes: String = GENERATED.files("probes").into_values().collect();
    for name in ["POST /books/{}/like", "DELETE /shelves/{} (Remove)", "POST /options (Save)"] {
        assert!(probes.contains(name), "{name} is not in {probes}");
    }
    let app = library(0, Bug::None);
    GENERATED.copy().replay(&app).exits(0);
    let count = |is_meant: &dyn Fn(&Request) -> bool| app.requests().iter().filter(|it| is_meant(it)).count();
    let made = count(&|request| request.route() == ("POST", "/"));
    assert_eq!(count(&|request| request.field("_method").is_some()), made - 1, "only the seed's shelf stays");
}

#[test]
fn what_signs_the_suite_out_or_locks_it_out_is_left_out_with_the_reason() {
    let (report, probes) = (GENERATED.read("inventory/generated.yaml"), GENERATED.files("probes"));
    let words = report.replace('"', "");
    for entry in
        ["GET /bye: it ends the suite's own login", "POST /options (Tidy up): it locked the suite out"]
    {
        assert!(words.contains(entry), "{report}");
    }
    assert!(probes.values().all(|file| !file.contains("/bye") && !file.contains("scramble")), "{probes:?}");
}

#[test]
fn users_with_other_roles_become_identities_and_a_second_run_changes_nothing() {
    let (suite, app) = (GENERATED.copy(), library(0, Bug::None));
    let before = (suite.read("yardstick.toml"), suite.read("seed.yaml"), suite.files("probes"));
    assert!(
        before.0.contains("[identities.readerperson]") && before.0.contains("[identities.keeperperson]"),
        "{}",
        before.0
    );
    run(&suite, &["generate"], &app).exits(0);
    assert_eq!((suite.read("yardstick.toml"), suite.read("seed.yaml"), suite.files("probes")), before);
    suite.write("probes/a.yaml", "probes: [{ name: one, as: readerperson, steps: [{ get: /users }] }]");
    run(&suite, &["record", "--only", "probes/a*"], &app).exits(0);
    assert!(suite.read("golden/probes/a/one.json").contains("\"status\": 200"));
}

#[test]
fn beside_a_written_seed_each_test_makes_its_own_things() {
    let seed = "seed: [{ get: /users }]\n";
    let (suite, app) =
        (Suite::new(&[("yardstick.toml", CONFIG), ("seed.yaml", seed)]), library(0, Bug::None));
    suite.write("hints.yaml", "skip: ['* /users*', '* /options*']\nvalues: { mark: '77' }");
    suite.run(&["generate", "--base-url", &app.url, "--disposable"]).exits(0);
    assert_eq!((suite.read("seed.yaml").as_str(), suite.read("yardstick.toml").as_str()), (seed, CONFIG));
    assert!(app.requests_to("/options").is_empty());
    assert!(app.requests_to("/").iter().filter_map(|request| request.field("mark")).all(|mark| mark == "77"));
    run(&suite, &["record"], &app).exits(0);
    suite.replay(&library(700, Bug::None)).exits(0);
    suite.replay(&library(700, Bug::LosesEdits)).exits(1);
}

#[test]
fn a_word_in_the_query_is_part_of_a_journey_if_it_chooses_the_page_and_the_verdict_says_what_is_gated() {
    let (suite, app) = (Suite::new(&[("yardstick.toml", CONFIG)]), library(0, Bug::None));
    let found =
        suite.run(&["discover", "journeys", "--base-url", &app.url, "--from", "/options", "--skip", "/bye"]);
    found.exits(0).says("/options?tab=about").never_says("skin");
    suite.write(
        "probes/a.yaml",
        "probes: [{ name: one, steps: [{ get: /options }, { get: '/options?skin=dark' }] }]",
    );
    suite.record(&app).exits(0);
    suite.run(&["coverage"]).exits(4).says("/options?tab=about");
    suite.edit("probes/a.yaml", "skin=dark", "tab=about");
    suite.write(
        "inventory/journeys.yaml",
        suite.read("inventory/journeys.yaml") + "exclude: [{ match: '*', reason: later }]\n",
    );
    suite.record(&app).exits(0);
    suite.replay(&app).exits(0).says("; the suite gates only 3 of 6 journeys");
}

#[test]
fn generating_nothing_says_why_and_a_running_instance_needs_consent() {
    let (suite, app) = (Suite::new(&[]), App::new(|_| Reply::empty(401)));
    suite.run(&["generate", "--base-url", &app.url]).exits(2).says("--disposable");
    assert!(app.requests().is_empty());
    let run = suite.run(&["generate", "--base-url", &app.url, "--disposable"]);
    run.exits(3).says("nothing was written").says("GET /: status 401");
    assert!(suite.files("probes").is_empty());
}

/// A list of guests, each with a box that is named for them.
fn guest_list(removes: bool) -> App {
    App::with_state(Vec::<String>::new(), move |guests, request| {
        match request.route() {
            (_, "/fresh") => guests.clear(),
            ("POST", "/add") => guests.extend(request.field("name")),
            ("POST", "/") => guests.retain(|it| !removes || request.field(&format!("gone[{it}]")).is_none()),
            (_, "/guest") => {
                let guest = request.param("name").filter(|it| guests.contains(it));
                return guest.map_or(Reply::empty(404), |it| Reply::html(format!("<h1>{it}</h1>")));
            }
            _ => {
                let row = |it| {
                    format!("<p><input type=checkbox name=gone[{it}]><a href=/guest?name={it}>{it}</a></p>")
                };
                let rows: String = guests.iter().map(row).collect();
                return Reply::html(form("/", &rows, "Delete") + &form("/add", "<input name=name>", "Add"));
            }
        }
        Reply::redirect("/")
    })
}

#[test]
fn a_box_that_is_named_for_a_row_is_ticked_to_remove_that() {
    let (suite, app) = (Suite::new(&[("yardstick.toml", "format = 1\n")]), guest_list(true));
    run(&suite, &["generate"], &app).exits(0);
    run(&suite, &["record"], &app).exits(0).never_says("file order");
    suite.replay(&guest_list(true)).exits(0);
    suite.replay(&guest_list(false)).exits(1).says("POST / (Delete)");
}

#[test]
fn pages_that_would_outlast_the_time_limit_leave_time_for_a_form() {
    let app = App::with_state(Vec::new(), |notes, request| {
        let list: String =
            (1..).zip(&*notes).map(|(id, title)| format!("<li><a href=/notes/{id}>{title}</a>")).collect();
        match request.path.as_str() {
            "/notes" if request.method == "POST" => {
                notes.push(request.text().replace("title=", ""));
                Reply::empty(303).header("Location", format!("/notes/{}", notes.len()))
            }
            "/" => {
                let words =
                    ('b'..='z').flat_map(|first| ["and", "ost", "ump"].map(|end| format!("{first}{end}")));
                let help: String = words.map(|word| format!("<a href=/{word}>{word}</a>")).collect();
                let form = "<form method=post action=/notes><input name=title><button>Create</button></form>";
                Reply::html(format!("<h1>Notes</h1><ul>{list}</ul>{form}{help}"))
            }
            path if path.starts_with("/notes/") => Reply::html(format!("<h1>Note</h1><ul>{list}</ul>")),
            path => {
                std::thread::sleep(std::time::Duration::from_secs(1));
                Reply::html(format!("<h1>Help on {path}</h1>"))
            }
        }
    });
    let suite = Suite::new(&[("yardstick.toml", "format = 1\n")]);
    suite
        .run(&["generate", "--base-url", &app.url, "--disposable", "--time-limit", "40s"])
        .exits(0)
        .says("the time limit ended the exploration early");
    assert!(suite.read("seed.yaml").contains("Create"), "{}", suite.read("seed.yaml"));
}
