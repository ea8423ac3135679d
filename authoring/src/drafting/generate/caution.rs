//! The operations that are not tried, judged by the English words of their paths.

use super::endpoint::Endpoint;
use crate::infer::names::has_word;

const ENDS_LOGIN: &[&str] = &["logout", "signout", "logoff"];
const BREAKS: &[&str] = &[
    "shutdown",
    "restart",
    "reboot",
    "reset",
    "flush",
    "purge",
    "wipe",
    "truncate",
    "restore",
    "upgrade",
    "install",
    "uninstall",
    "maintenance",
    "cron",
    "exec",
    "shell",
];
const CALLS_OUT: &[&str] = &[
    "migrate",
    "migration",
    "migrations",
    "mirror",
    "mirrors",
    "sync",
    "import",
    "imports",
    "test",
    "tests",
    "ping",
    "send",
    "resend",
    "redeliver",
    "fetch",
    "proxy",
    "upstream",
];
const STATISTICS: &[&str] = &["stats", "statistics", "metrics", "uptime", "cron"];

/// Why `endpoint` is left out, if it is. `is_personal` says that it acts on an account of the probe's own.
pub(super) fn reason(endpoint: &Endpoint, is_personal: bool) -> Option<&'static str> {
    let says = |words| endpoint.shape().iter().any(|segment| has_word(segment, words));
    let is_global = endpoint.slots.is_empty() && !is_personal;
    Some(match &*endpoint.method {
        "trace" => "a step cannot send TRACE",
        _ if says(ENDS_LOGIN) => "it would end the suite's own login",
        _ if endpoint.is_read() && is_global && says(STATISTICS) => "other probes disturb these statistics",
        _ if endpoint.is_read() => return None,
        _ if says(BREAKS) => "it could break the instance",
        _ if says(CALLS_OUT) => "it could make the app contact another host",
        _ if says(&["transfer"]) => "it would put a thing out of the clean-up's reach",
        _ if is_global && says(&["password", "revoke", "deactivate"]) => {
            "it could break the suite's own login"
        }
        "put" | "patch" | "delete" if is_global => "it changes what all probes share",
        _ => return None,
    })
}
