//! Sending an identity's headers to the target's origin, and to no other.
//!
//! Playwright's extra headers go to every origin, and headers added by a route follow a redirect wherever it
//! leads. Chromium's own interception judges each hop by itself. It is set up for the whole browser, so that
//! it also sees a new tab's first request; there, a visitor's requests are known by a tag in the user agent.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use playwright_rs::Result;
use playwright_rs::protocol::{Browser, CDPSession};
use serde_json::{Value, json};

static VISITORS: AtomicUsize = AtomicUsize::new(0);

/// What goes with each request to the target.
#[derive(Clone, Default)]
pub struct Credentials {
    /// User and password. They are sent unasked, since many apps never challenge.
    pub basic: Option<(String, String)>,
    /// Headers that go with each request to the target.
    pub headers: Vec<(String, String)>,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// Adds one visitor's credentials to its requests.
pub(crate) struct Courier {
    pub session: CDPSession,
    /// What the visitor's context must call itself.
    pub user_agent: String,
}

impl Courier {
    /// `None` if there is nothing to send.
    pub async fn hire(browser: &Browser, origin: &str, credentials: &Credentials) -> Result<Option<Courier>> {
        let basic = credentials.basic.iter().map(|(user, password)| {
            (
                "Authorization".to_owned(),
                format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
            )
        });
        let own: Vec<_> = basic.chain(credentials.headers.iter().cloned()).collect();
        if own.is_empty() {
            return Ok(None);
        }
        let session = browser.new_browser_cdp_session().await?;
        let version = session.send("Browser.getVersion", None).await?;
        let tag = format!(" yardstick/{}.{}", std::process::id(), VISITORS.fetch_add(1, Ordering::Relaxed));
        let user_agent = format!("{}{tag}", version["result"]["userAgent"].as_str().unwrap_or_default());
        let replies = session.clone();
        session.on("Fetch.requestPaused", move |paused| {
            let mut reply = json!({ "requestId": paused["requestId"] });
            if let Some(headers) = with_credentials(&paused["request"]["headers"], &tag, &own) {
                reply["headers"] = headers;
            }
            let replies = replies.clone();
            async move { replies.send("Fetch.continueRequest", Some(reply)).await.map(drop) }
        });
        session
            .send("Fetch.enable", Some(json!({ "patterns": [{ "urlPattern": format!("{origin}/*") }] })))
            .await?;
        Ok(Some(Courier { session, user_agent }))
    }
}

/// The headers to send in place of `sent`, if they carry `tag`. The tag is taken out, since an app may
/// store the user agent. An `Authorization` that the page set itself is kept.
fn with_credentials(sent: &Value, tag: &str, own: &[(String, String)]) -> Option<Value> {
    let mut headers: Vec<_> =
        sent.as_object()?.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))).collect();
    let (_, agent) = headers.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case("user-agent"))?;
    *agent = agent.strip_suffix(tag)?;
    let page_authorizes = headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    for (name, value) in own {
        if !(page_authorizes && name.eq_ignore_ascii_case("authorization")) {
            headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
            headers.push((name, value));
        }
    }
    Some(headers.into_iter().map(|(name, value)| json!({ "name": name, "value": value })).collect())
}
