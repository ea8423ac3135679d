//! The gate, used as a library.

use yardstick_gate::Gate;
use yardstick_runtime::{Event, Observer, ReplayOptions, TargetOptions};

use crate::project::Project;

/// Notes each test that starts, after giving way to the other workers.
struct Started(Vec<String>);

impl Observer for Started {
    async fn observe(&mut self, event: Event<'_>) {
        tokio::task::yield_now().await;
        if let Event::Started(test) = event {
            self.0.push(test.id.clone());
        }
    }
}

#[tokio::test]
async fn an_async_observer_sees_every_test_and_the_outcome_is_serialised_as_the_json_report() {
    let project = Project::without(&["note"]);
    let suite = yardstick_suite::Suite::load(project.files.root()).unwrap();
    let options = ReplayOptions { jobs: 3, ..ReplayOptions::default() };
    let target = TargetOptions { base_urls: vec![project.app.url.clone()], ..TargetOptions::default() };
    let mut started = Started(Vec::new());
    let outcome = Gate::new(&suite).unwrap().replay(&options, target, "again", &mut started).await.unwrap();

    let run = project.replay(&[]).exits(1);
    assert_eq!(started.0, run.ids());
    let json = serde_json::to_value(&outcome).unwrap();
    for key in ["verdict", "exit_code", "counts", "causes", "coverage"] {
        assert_eq!(json[key], run.report[key], "{key}");
    }
}
