//! The commands, their targets and their exit codes.

mod support;

use support::*;

#[test]
fn a_changed_value_is_exit_1_with_its_path() {
    let suite = Suite::new(&[("probes/a.yaml", "probes: [{ name: one, steps: [{ get: /one }] }]")]);
    suite.record(&App::new(|_| Reply::json(json!({"n": 1})))).exits(0);
    suite.replay(&App::new(|_| Reply::json(json!({"n": 1})))).exits(0);
    let run = suite.replay(&App::new(|_| Reply::json(json!({"n": 2})))).exits(1);
    assert_eq!(run.differences("one"), [("$.n", "1", "2")]);
}
