//! The endpoints that are not tried.

use yardstick_vocabulary::Vocabulary;

use super::endpoint::Endpoint;
use crate::drafting::risk;

/// Why `endpoint` is left out, if it is. `is_personal` says that it acts on an account of the probe's own.
pub(super) fn reason(
    vocabulary: &Vocabulary,
    endpoint: &Endpoint,
    is_personal: bool,
) -> Option<&'static str> {
    let path = endpoint.shape().join("/");
    let is_global = endpoint.slots.is_empty() && !is_personal;
    let by_words = risk::reason(vocabulary, &path, endpoint.is_read(), is_global);
    match &*endpoint.method {
        "trace" => Some("a step cannot send TRACE"),
        "put" | "patch" | "delete" if is_global => by_words.or(Some("it changes what all probes share")),
        _ => by_words,
    }
}
