//! The ways in which a request can fail.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::json;

pub(crate) type Outcome<T> = Result<T, Refusal>;

#[derive(Debug)]
pub(crate) enum Refusal {
    /// An API request without valid credentials.
    Unauthenticated,
    /// A page request without a signed-in session.
    SignedOut,
    Forbidden(&'static str),
    NotFound,
    Invalid(&'static str),
    Internal(String),
}

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        match error {
            rusqlite::Error::QueryReturnedNoRows => Self::NotFound,
            other => Self::Internal(other.to_string()),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let (status, message) = match &self {
            Self::SignedOut => return Redirect::to("/login").into_response(),
            Self::Unauthenticated => (StatusCode::UNAUTHORIZED, "a password or a token is required"),
            Self::Forbidden(why) => (StatusCode::FORBIDDEN, *why),
            Self::NotFound => (StatusCode::NOT_FOUND, "not found"),
            Self::Invalid(why) => (StatusCode::UNPROCESSABLE_ENTITY, *why),
            Self::Internal(why) => (StatusCode::INTERNAL_SERVER_ERROR, why.as_str()),
        };
        (status, Json(json!({ "error": message }))).into_response()
    }
}
