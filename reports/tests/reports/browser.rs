use std::path::Path;
use std::time::Duration;

use axum::response::Html;
use base64::Engine;
use yardstick_flows::{Browser, Credentials, Launch, Visitor};
use yardstick_reports::{Outcome, ReportKind};
use yardstick_runtime::Artifact;
use yardstick_suite::{BrowserStep, parse_yaml};

use crate::{HOSTILE, outcome};

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// A visitor to a site that has only the report. `None` skips a test, which CI must never do.
#[expect(clippy::print_stderr, reason = "a skip must be seen")]
async fn visit(outcome: &Outcome) -> Option<(Browser, Visitor)> {
    let page = Html(ReportKind::Html.render(outcome));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        axum::serve(listener, axum::Router::new().route("/", axum::routing::get(page))).into_future(),
    );
    let browser = match Browser::launch(&Launch::default()).await {
        Err(why) if std::env::var("CI").is_ok_and(|ci| ci == "true") => panic!("{why}"),
        launched => launched.map_err(|why| eprintln!("skipped: {why}")).ok()?,
    };
    let visitor = browser.visitor(&url, &Credentials::default(), None).await.unwrap();
    Some((browser, visitor))
}

async fn perform(visitor: &mut Visitor, steps: &str) {
    for line in steps.lines().map(str::trim) {
        let step = BrowserStep::from_node(&parse_yaml("step", line).unwrap()).unwrap();
        let done = visitor
            .perform(&step, &|text| text.source.clone(), Path::new("."), Some(Duration::from_secs(60)))
            .await;
        done.unwrap_or_else(|failure| panic!("{line}: {failure}"));
    }
}

#[tokio::test]
async fn a_feature_leads_to_its_tests_and_their_screenshots_and_hostile_text_stays_text() {
    let (mut outcome, file) = (outcome(2, HOSTILE), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, base64::prelude::BASE64_STANDARD.decode(PIXEL).unwrap()).unwrap();
    outcome.report.tests[0].artifacts.push(Artifact { kind: "screenshot", path: file.path().to_owned() });
    outcome.report.tests[0].id = "the flow".to_owned();
    outcome.coverage.sections[0].entries[0].tests = vec!["the flow".to_owned()];
    let Some((browser, mut visitor)) = visit(&outcome).await else { return };
    let steps = "goto: /
        absent: { role: heading, name: forged }
        { fill: { role: searchbox }, with: 'feature <h1>forged</h1> partial' }
        see: { text: 1 of 9 rows }
        click: { text: Feature 0 in part }
        click: { role: link, name: the flow }
        see: { role: img, name: The page when the flow failed }";
    perform(&mut visitor, steps).await;
    assert_eq!(visitor.take_requests().len(), 1);
    browser.close().await;
}

#[tokio::test]
async fn five_thousand_tests_load_and_filter() {
    let Some((browser, mut visitor)) = visit(&outcome(5000, "probe")).await else { return };
    let steps = "goto: /
        { fill: { placeholder: 'Filter by feature, test, path or value' }, with: 'test 4321 ms' }
        see: { text: 'probe: test 4321' }
        see: { text: 1 of 6504 rows }";
    perform(&mut visitor, steps).await;
    browser.close().await;
}
