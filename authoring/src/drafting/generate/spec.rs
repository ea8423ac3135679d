//! Getting the spec that the API inventory names.

use yardstick_inventory::{Kind, List, SpecSource};
use yardstick_runtime::Session;
use yardstick_suite::spec::{ActorSpec, StepSpec};
use yardstick_suite::{Location, Suite, read_text};

use super::error::GenerateError;
use crate::drafting::discover::{Spec, document};
use crate::drafting::session::{document_request, document_text};

const HELP: &str = "`yardstick discover api` with a Swagger or OpenAPI spec sets it; for any other API, \
                    `yardstick capture` drafts probes from traffic";

async fn fetch(session: &mut Session<'_>, step: &StepSpec) -> Result<String, String> {
    document_text(&session.send(step).await.map_err(|error| error.to_string())?)
}

/// Reads the spec from its file or from the target. The target is asked anonymously first, and then as the
/// default identity.
pub(super) async fn read_spec(
    suite: &Suite,
    operations: &List,
    session: &mut Session<'_>,
) -> Result<Spec, GenerateError> {
    let listing = Location::file(Kind::Operation.file());
    let spec = match &operations.spec {
        None => Err(listing.error("this names no `spec` to make probes from").help(HELP)),
        Some(SpecSource::File(name)) => {
            let file = suite.root.join(name);
            let text = read_text(&file)
                .map_err(|error| listing.error(format!("cannot read {name}: {error}")).help(HELP));
            text.and_then(|text| document(name, &text)).map(|document| Spec::new(document, Some(&file)))
        }
        Some(SpecSource::Get(path)) => {
            let mut text = fetch(session, &document_request(path).acting_as(ActorSpec::anonymous())).await;
            if text.is_err() {
                text = fetch(session, &document_request(path)).await;
            }
            let unread =
                |problem| GenerateError::Target(format!("cannot read {path}: {problem}\n  help: {HELP}"));
            document(path, &text.map_err(unread)?).map(|document| Spec::new(document, None))
        }
    };
    spec.map_err(|error| GenerateError::invalid(error.quoting(&suite.root)))
}
