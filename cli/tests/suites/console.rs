//! `command` steps.

use crate::support::*;

const SCRIPT: &str = r#"printf '\033[32m%s\033[0m\n' "$@"; cat; echo "in $DATA_DIR"; echo oops >&2; exit 3"#;

fn suite(config: &str, steps: &str) -> Suite {
    Suite::new(&[
        ("yardstick.toml", &format!("format = 1\n{config}")),
        ("job.sh", SCRIPT),
        ("probes/a.yaml", &format!("probes: [{{ name: one, steps: [{steps}] }}]")),
    ])
}

#[test]
fn a_command_gets_its_arguments_untouched_and_its_exit_code_and_output_are_frozen() {
    let steps = r#"{ command: job, args: ["a b; touch hacked", "$(touch hacked)", "*", "${env:WORD}"], stdin: "no. 12\n", bind: { "n:read": { regex: 'no\. (\S+)' } } },
      { get: "/${n:read}" }"#;
    let suite = suite("commands.job = 'sh job.sh \"the first\"'", steps).env("WORD", "hidden-word");
    let app = App::new(|_| Reply::empty(204));
    let run = |verb, more: &[&str]| {
        suite.run(&[&[verb, "--base-url", &app.url, "--data-dir", "data"], more].concat())
    };
    run("record", &[]).exits(0);
    let golden: Value = serde_json::from_str(&suite.meanings()).unwrap();
    let (step, stdout) = (&golden["steps"][0], golden["steps"][0]["body"]["stdout"].as_array().unwrap());
    assert_eq!(stdout[..5], ["the first", "a b; touch hacked", "$(touch hacked)", "*", "${env:WORD}"]);
    assert_eq!(
        (&step["status"], &step["body"]["stderr"], &stdout[6]),
        (&json!(3), &json!(["oops"]), &json!("in ${data_dir}"))
    );
    assert!(!suite.path("hacked").exists() && !app.requests_to("/12").is_empty());

    run("replay", &[]).exits(0);
    suite.write("new.sh", SCRIPT.replace("exit 3", "exit 0").replace("oops", "$WORD"));
    let other = run("replay", &["--command", "job=sh new.sh 'the first'"]).exits(1).never_says("hidden-word");
    assert_eq!(other.paths("one"), ["status", "$.stderr[0]"]);
    run("replay", &["--command", "job=./missing"]).exits(3).says("the command `job` cannot be run");
    run("replay", &["--command", "jobs=true"]).exits(2).says("did you mean `job`?");
    run("replay", &["--command", "job=cd $DATA_DIR && x"]).exits(2).says("no shell runs a command");
}

#[test]
fn the_legacy_apps_command_never_stands_in_for_another_targets() {
    let (legacy, rewrite) = (App::new(|_| Reply::empty(204)), App::new(|_| Reply::empty(204)));
    let config =
        format!("[target]\nbase_url = '{}'\ncommands.job = ['echo', '{{\"ok\": true}}']", legacy.url);
    let suite = suite(&config, "{ command: job }");
    suite.run(&["record"]).exits(0);
    suite.replay(&legacy).exits(0);
    let run = suite.replay(&rewrite).exits(3).says("this target does not say what the command `job` runs");
    assert_eq!(run.verdict("one"), "no-verdict");
    suite.run(&["replay", "--base-url", &rewrite.url, "--command", "job=echo '{ \"ok\":true }'"]).exits(0);
}

#[test]
fn a_command_that_never_ends_is_ended_with_all_that_it_started() {
    let suite = suite("commands.job = 'sh job.sh'", "{ command: job, timeout: 5s }");
    suite.write("job.sh", "sleep 600 & echo $! >pid; wait");
    suite.record(&App::new(|_| Reply::empty(204))).exits(1).says("more than the limit of 5s");
    eventually("its child ended", || !is_running(suite.read("pid").trim().parse().unwrap()));
}

#[test]
fn a_seed_that_lacks_its_command_gives_no_verdict_on_the_tests_that_need_it() {
    let suite = suite("", "{ get: '/users/${user:new}' }");
    suite.write("seed.yaml", "seed: [{ command: add, bind: { 'user:new': $.stdout.id } }]");
    let app = App::new(|_| Reply::empty(204));
    suite.run(&["record", "--base-url", &app.url, "--command", "add=echo '{\"id\": 7}'"]).exits(0);
    assert_eq!(suite.replay(&app).exits(3).verdict("one"), "no-verdict");
}

#[test]
fn a_program_cannot_use_what_only_an_instance_knows() {
    let suite = suite("commands.job = ['echo', '--url=${origin}']", "{ command: job }");
    suite.run(&["check"]).exits(2).says("yardstick.toml:").says("in its step's `args`");
}
