//! examples/django-admin: a real app, from a login alone.

use std::path::Path;
use std::process::Command;

use crate::support::{Suite, skip};

#[test]
fn djangos_admin_gets_a_green_suite_with_real_writes() {
    if Command::new("django-admin").arg("--version").output().is_err() {
        return skip("django-admin is missing; .ci/setup installs it");
    }
    let suite = Suite::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/django-admin"));
    let run = |command| suite.run(&[command, "--start", "bash start.sh", "--wait", "3m"]).exits(0);
    run("generate");
    let probes: String = suite.files("probes").into_values().collect();
    for operation in ["user/add", "user/{}/change", "user/{}/delete", "group/add", "group/{}/delete"] {
        assert!(probes.contains(&format!("POST /admin/auth/{operation}")), "{operation} is not in {probes}");
    }
    run("record").says("0 under a rule");
    run("replay");
}
