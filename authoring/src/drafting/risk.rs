//! The operations that are not tried, judged by the words of their names.

use yardstick_vocabulary::Vocabulary;

/// Why the operation with this `name` is left out, if it is. One that `is_global` acts on nothing of a test's own.
pub(super) fn reason(
    vocabulary: &Vocabulary,
    name: &str,
    is_read: bool,
    is_global: bool,
) -> Option<&'static str> {
    Some(match name {
        _ if vocabulary.is_sign_out(name) => "it would end the suite's own login",
        _ if is_read && is_global && vocabulary.is_statistics(name) => {
            "other probes disturb these statistics"
        }
        _ if is_read => return None,
        _ if vocabulary.is_destructive(name) => "it could break the instance",
        _ if vocabulary.is_outbound(name) => "it could make the app contact another host",
        _ if vocabulary.is_transfer(name) => "it would put a thing out of the clean-up's reach",
        _ if is_global && vocabulary.is_lockout(name) => "it could break the suite's own login",
        _ => return None,
    })
}
