//! The reports of a replay, as the command writes them.

mod support;

use support::*;

const KINDS: [&str; 4] = ["json", "junit", "html", "markdown"];

fn replay(suite: &Suite, url: &str) -> support::Run {
    let flags = KINDS.map(|kind| format!("--report={kind}=out/{kind}"));
    suite.run(&[&["replay", "--base-url", url], &flags.each_ref().map(String::as_str)[..]].concat())
}

#[test]
fn one_wrong_date_format_is_one_finding_in_every_report() {
    let app = |format: &'static str, name: &'static str| {
        App::new(move |request| {
            let now = jiff::Timestamp::now().strftime(format).to_string();
            let name = if request.path == "/5" { name } else { "same" };
            Reply::json(json!({"created": now, "owner": {"seen": now}, "name": name}))
        })
    };
    let probes: String =
        (0..20).map(|n| format!("- {{ name: t{n}, steps: [{{ post: /{n} }}] }}\n")).collect();
    let suite = Suite::new(&[("probes/a.yaml", &format!("probes:\n{probes}"))]);
    suite.record(&app("%Y-%m-%dT%H:%M:%SZ", "old")).exits(0);
    let run = replay(&suite, &app("%Y-%m-%d %H:%M:%S", "new").url).exits(1);
    assert_eq!(run.stdout.matches("DIFFERS").count(), 2, "{}", run.stdout);
    run.says("one cause: 40 differences in 20 tests").says("$.created, $.owner.seen").says("$.name");
    let report: support::Value = serde_json::from_str(&suite.read("out/json")).unwrap();
    assert_eq!(
        report["causes"].as_array().unwrap().iter().map(|it| &it["count"]).collect::<Vec<_>>(),
        [40, 1]
    );
    assert_eq!(suite.read("out/markdown").matches("```diff").count(), 2);
    assert_eq!(suite.read("out/html").matches("Times are written in another way").count(), 1);
    assert_eq!(suite.read("out/junit").matches("<failure").count(), 20);
}

#[test]
fn a_run_that_cannot_begin_says_so_in_every_report() {
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, stepz: [] }]")]);
    replay(&suite, &support::closed_port().0).exits(2);
    for kind in KINDS {
        assert!(suite.read(&format!("out/{kind}")).contains("unknown key `stepz`"), "{kind}");
    }
    assert!(suite.read("out/junit").contains("errors=\"1\""));
}

#[test]
fn a_gap_fails_the_junit_report_too() {
    let probe = ("probes/a.yaml", "probes: [{ name: a, steps: [{ get: / }] }]");
    let (suite, app) = (
        Suite::new(&[probe, ("inventory/features.yaml", "features: [{ id: x }]")]),
        App::new(|_| Reply::empty(204)),
    );
    suite.record(&app).exits(0);
    replay(&suite, &app.url).exits(4);
    assert!(suite.read("out/junit").contains("failures=\"1\""));
    assert!(suite.read("out/markdown").contains("| Features | 1 | 0 | 0 | 0 | 0 | 1 |"));
}

#[test]
fn many_rows_that_one_list_lacks_are_one_cause() {
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: a, steps: [{ get: / }] }]")]);
    let words = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"];
    suite.record(&App::new(move |_| Reply::json(json!({"trees": words})))).exits(0);
    suite.replay(&App::new(|_| Reply::json(json!({"trees": ["ash"]})))).exits(1);
    suite.run(&["review", "--list"]).exits(0).says("left 1 group of");
}
