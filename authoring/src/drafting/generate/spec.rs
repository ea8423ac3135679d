//! Getting the spec that the API inventory names.

use serde_json::json;
use yardstick_inventory::{Kind, List, SpecSource};
use yardstick_suite::{Location, Suite, SuiteError, read_text};

use super::bench::Bench;
use super::error::GenerateError;
use crate::drafting::discover::{Spec, document};

/// The spec that the inventory names. The inner error is the user's to mend.
pub(super) async fn read_spec(
    suite: &Suite,
    operations: &List,
    bench: &mut Bench<'_>,
) -> Result<Result<Spec, SuiteError>, GenerateError> {
    let listing = Location::file(Kind::Operation.file());
    let help = "`yardstick discover api` with a Swagger or OpenAPI spec sets it; for any other API, `yardstick capture` drafts probes from traffic";
    Ok(match &operations.spec {
        None => Err(listing.error("this names no `spec` to make probes from").help(help)),
        Some(SpecSource::File(name)) => {
            let file = suite.root.join(name);
            let text = read_text(&file)
                .map_err(|error| listing.error(format!("cannot read {name}: {error}")).help(help));
            text.and_then(|text| document(name, &text)).map(|document| Spec::new(document, Some(&file)))
        }
        Some(SpecSource::Get(path)) => {
            let mut step =
                json!({"get": crate::drafting::emit::literal(path), "follow": true, "as": "anonymous"});
            let mut text = bench.send(&step).await.and_then(|seen| crate::drafting::discover::text_of(&seen));
            if text.is_err() {
                step["as"] = suite.config.default_actor.name.as_str().into();
                text = bench.send(&step).await.and_then(|seen| crate::drafting::discover::text_of(&seen));
            }
            let unread = |problem: String| {
                let problem = bench.runner.secrets().hide(&problem);
                GenerateError::Target(format!("cannot read {path}: {problem}\n  help: {help}"))
            };
            document(path, &text.map_err(unread)?).map(|document| Spec::new(document, None))
        }
    })
}
