//! A program that replays a suite through the crates, as the first release exported them.

#![allow(deprecated)]

use std::collections::HashMap;

use yardstick_guards::{Accepted, LeakGuard, Pardons};
use yardstick_reports::{Exit, Outcome, ReportKind, last_run};
use yardstick_runtime::{Event, ReplayOptions, Review, Target, TargetOptions, TestResult, Verdict, replay};
use yardstick_suite::Suite;

use crate::support::Value;
use crate::{FIRST_ID, app};

async fn replay_against(url: &str) -> Outcome {
    let folder = crate::suite();
    let suite = Suite::load(folder.root()).unwrap();
    let options = TargetOptions { base_urls: vec![url.to_owned()], ..TargetOptions::default() };
    let mut target = Target::new(&suite, options).unwrap();
    let mut leaks = LeakGuard::new(&suite);
    let mut on_event = |event: Event| match event {
        Event::Loaded(test, golden) => leaks.inspect(test, golden),
        Event::Planned(_) | Event::Started(_) | Event::Ran(..) => {}
    };
    let mut pardons = Pardons::new(&Accepted::load(&suite.root).unwrap());
    let mut proposals = HashMap::new();
    let mut review = |review: &Review, result: &mut TestResult| {
        pardons.apply(review, result);
        proposals.insert(result.id.clone(), yardstick_authoring::pins(&suite, review, &result.findings));
    };
    let options = ReplayOptions { jobs: 1, ..ReplayOptions::default() };
    let report = replay(&suite, &mut target, &options, &mut on_event, &mut review).await.unwrap();
    let violations = leaks.finish().into_iter().map(Into::into).collect();
    let mut outcome = Outcome { report, violations, ..Outcome::default() };
    outcome.last = last_run(&outcome, proposals, pardons.stale(&suite));
    outcome
}

#[tokio::test]
async fn it_passes_the_legacy_app_and_finds_the_differences_of_the_rewrite() {
    let outcome = replay_against(&app::legacy(FIRST_ID).url).await;
    assert_eq!((outcome.exit(), outcome.report.count(Verdict::Pass)), (Exit::Success, 8));

    let outcome = replay_against(&app::rewrite(FIRST_ID).url).await;
    assert_eq!((outcome.exit(), outcome.report.count(Verdict::Differs)), (Exit::Differs, 5));
    assert_eq!(outcome.last.groups().len(), 17);
    let report: Value = serde_json::from_str(&ReportKind::Json.render(&outcome)).unwrap();
    assert_eq!(report["counts"]["pass"], 3);
}
