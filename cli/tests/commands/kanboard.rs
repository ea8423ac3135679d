//! The Kanboard example. CI has no Kanboard, so it is only checked.

use std::path::Path;

use crate::support::Suite;

#[test]
fn the_kanboard_suite_is_recorded_and_has_no_gap_leak_or_rule() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/kanboard");
    Suite::copy_of(&example).run(&["check"]).exits(0).says("0 leaks").says("0 under a rule");
}
