//! Browser sessions and their CSRF tokens, kept in memory.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};

use crate::accounts::{User, random_key};
use crate::app::App;
use crate::refusal::{Outcome, Refusal};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SessionId(String);

impl SessionId {
    pub fn cookie(&self) -> [(HeaderName, String); 1] {
        [(header::SET_COOKIE, format!("session={}; Path=/; HttpOnly; SameSite=Lax", self.0))]
    }
}

#[derive(Debug)]
struct Session {
    user: Option<User>,
    unspent_tokens: HashSet<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Sessions(HashMap<SessionId, Session>);

impl Sessions {
    /// Starts a session. The login form needs one before there is a user.
    pub fn start(&mut self, user: Option<User>) -> SessionId {
        let id = SessionId(random_key(32));
        self.0.insert(id.clone(), Session { user, unspent_tokens: HashSet::new() });
        id
    }

    /// The live session that the request's cookie names.
    pub fn of_request(&self, headers: &HeaderMap) -> Option<SessionId> {
        let cookies = headers.get(header::COOKIE)?.to_str().ok()?;
        let id = cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix("session="))?;
        Some(SessionId(id.to_owned())).filter(|id| self.0.contains_key(id))
    }

    /// A CSRF token that is good for one submission.
    pub fn issue_token(&mut self, id: &SessionId) -> String {
        let token = random_key(32);
        if let Some(session) = self.0.get_mut(id) {
            session.unspent_tokens.insert(token.clone());
        }
        token
    }

    pub fn spend_token(&mut self, id: &SessionId, token: &str) -> Outcome<()> {
        let was_unspent = self.0.get_mut(id).is_some_and(|session| session.unspent_tokens.remove(token));
        if was_unspent { Ok(()) } else { Err(Refusal::Forbidden("the form has expired")) }
    }
}

/// The signed-in sender of a page request.
#[derive(Debug)]
pub(crate) struct Visitor {
    pub user: User,
    pub session: SessionId,
}

impl FromRequestParts<Arc<App>> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        let sessions = app.sessions();
        let session = sessions.of_request(&request.headers).ok_or(Refusal::SignedOut)?;
        let user = sessions.0[&session].user.clone().ok_or(Refusal::SignedOut)?;
        Ok(Self { user, session })
    }
}
