//! Noise that only asking a read again can show.

use crate::rig::Rig;
use crate::support::{Reply, json, probes};

#[test]
fn many_calm_steps_at_one_address_do_not_hide_the_noise_of_another_read() {
    let calm =
        ["{ put: /tasks }", "{ get: '/tasks?status=open' }"].map(|step| [step; 10].join(", ")).join(", ");
    let tests = probes(&[("a", &calm), ("b", "{ get: /tasks }, { get: '/tasks?search=milk' }")]);
    let rig = Rig::new(&[("probes/a.yaml", &tests)], |app, request| {
        let is_calm = request.method == "PUT" || request.param("status").is_some();
        let score = if is_calm { app.unless("wrong", 0.5, 0.25) } else { fastrand::f64() };
        Reply::json(json!({ "score": score }))
    });
    rig.record_once().exits(0);
    rig.replay("faithful").exits(0);
    let wrong = rig.replay("wrong").exits(1);
    assert_eq!((wrong.verdict("a"), wrong.verdict("b")), ("differs", "pass"));
}
