//! The operations that are not tried, judged by the words of their paths.

use yardstick_vocabulary::Vocabulary;

use super::endpoint::Endpoint;

/// Why `endpoint` is left out, if it is. `is_personal` says that it acts on an account of the probe's own.
pub(super) fn reason(
    vocabulary: &Vocabulary,
    endpoint: &Endpoint,
    is_personal: bool,
) -> Option<&'static str> {
    let path = endpoint.shape().join("/");
    let is_global = endpoint.slots.is_empty() && !is_personal;
    Some(match &*endpoint.method {
        "trace" => "a step cannot send TRACE",
        _ if vocabulary.is_sign_out(&path) => "it would end the suite's own login",
        _ if endpoint.is_read() && is_global && vocabulary.is_statistics(&path) => {
            "other probes disturb these statistics"
        }
        _ if endpoint.is_read() => return None,
        _ if vocabulary.is_destructive(&path) => "it could break the instance",
        _ if vocabulary.is_outbound(&path) => "it could make the app contact another host",
        _ if vocabulary.is_transfer(&path) => "it would put a thing out of the clean-up's reach",
        _ if is_global && vocabulary.is_lockout(&path) => "it could break the suite's own login",
        "put" | "patch" | "delete" if is_global => "it changes what all probes share",
        _ => return None,
    })
}
