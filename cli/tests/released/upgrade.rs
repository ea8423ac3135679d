//! Recording its goldens again, in format 2, is no weakening. Recording them from a rewrite is.

use std::process::Command;

use crate::support::*;
use crate::{FIRST_ID, app, suite};

/// What `check --against` says once the fixture is recorded again from `app`.
fn upgraded_from(app: &App) -> Run {
    let suite = suite();
    let identity = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
    for line in ["init --quiet", "add --all", &format!("{identity} commit --quiet --message work")] {
        assert!(
            Command::new("git").current_dir(suite.root()).args(line.split(' ')).status().unwrap().success()
        );
    }
    suite.record(app).exits(0);
    assert!(!suite.goldens().contains("\"format\": 1"));
    suite.run(&["check", "--against", "HEAD"])
}

#[test]
fn an_upgrade_on_the_legacy_app_is_no_weakening() {
    for first in [100, FIRST_ID] {
        upgraded_from(&app::legacy(first)).exits(0).says("0 weakenings");
    }
}

#[test]
fn an_upgrade_on_a_rewrite_is_named_wherever_that_differs() {
    let run = upgraded_from(&app::rewrite_with_drafts(FIRST_ID)).exits(4);
    for place in [
        "201 became 200, at status",
        "`cache-control` is gone",
        "`extra` is new",
        "at $.title",
        "at $.owner_id of `get /note`",
        "at $.done",
        "at $.tags[0]",
        "at $.created",
        "at $.token",
        "3 rows became 2",
        "`open` is gone",
        "at $.links",
        "\"12\" became \"twelve\"",
        "at $.limit",
    ] {
        assert!(run.stdout.contains(place), "{place} is not named: {run}");
    }
}
