//! What each edition's framework emits of its own accord. No user depends on any of it.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderValue, header};
use axum::response::Response;

use crate::Edition;
use crate::accounts::random_key;
use crate::app::App;

pub(crate) fn session_cookie_name(edition: Edition) -> &'static str {
    if edition.is_rewrite() { "_board_session" } else { "session" }
}

pub(crate) fn new_csrf_token(edition: Edition) -> String {
    if edition.is_rewrite() { (0..43).map(|_| fastrand::alphanumeric()).collect() } else { random_key(32) }
}

/// The legacy app sends headers for old caches. The rewrites number each request, and give a redirect a body.
pub(crate) async fn add(State(app): State<Arc<App>>, mut response: Response) -> Response {
    let headers = response.headers_mut();
    if !app.edition.is_rewrite() {
        if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
            headers.insert(header::PRAGMA, HeaderValue::from_static("no-cache"));
            headers.insert(header::EXPIRES, HeaderValue::from_static("0"));
        }
        return response;
    }
    if let Ok(id) = HeaderValue::try_from(random_key(24)) {
        headers.insert("x-request-id", id);
    }
    if response.status().is_redirection() {
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("text/html"));
        *response.body_mut() = Body::from("<html><body>You are being redirected.</body></html>");
    }
    response
}
