//! Browser sessions and their CSRF tokens, kept in memory.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};

use crate::accounts::{User, random_key};
use crate::app::App;
use crate::bugs::Defect;
use crate::refusal::{Outcome, Refusal};
use crate::{Edition, habits};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SessionId(String);

impl SessionId {
    pub fn cookie(&self, app: &App) -> [(HeaderName, String); 1] {
        let attributes = if app.has(Defect::ReadableCookie) {
            "samesite=lax; path=/"
        } else if app.edition.is_rewrite() {
            "samesite=lax; path=/; httponly"
        } else {
            "Path=/; HttpOnly; SameSite=Lax"
        };
        let name = habits::session_cookie_name(app.edition);
        [(header::SET_COOKIE, format!("{name}={}; {attributes}", self.0))]
    }
}

#[derive(Debug)]
struct Session {
    user: Option<User>,
    unspent_tokens: HashSet<String>,
}

#[derive(Debug)]
pub(crate) struct Sessions {
    edition: Edition,
    live: HashMap<SessionId, Session>,
}

impl Sessions {
    pub fn new(edition: Edition) -> Self {
        Self { edition, live: HashMap::new() }
    }

    /// Starts a session. The login form needs one before there is a user.
    pub fn start(&mut self, user: Option<User>) -> SessionId {
        let id = SessionId(random_key(32));
        self.live.insert(id.clone(), Session { user, unspent_tokens: HashSet::new() });
        id
    }

    /// The live session that the request's cookie names.
    pub fn of_request(&self, headers: &HeaderMap) -> Option<SessionId> {
        let cookies = headers.get(header::COOKIE)?.to_str().ok()?;
        let name = habits::session_cookie_name(self.edition);
        let id = cookies.split(';').find_map(|cookie| cookie.trim().strip_prefix(name)?.strip_prefix('='))?;
        Some(SessionId(id.to_owned())).filter(|id| self.live.contains_key(id))
    }

    /// A CSRF token that is good for one submission.
    pub fn issue_token(&mut self, id: &SessionId) -> String {
        let token = habits::new_csrf_token(self.edition);
        if let Some(session) = self.live.get_mut(id) {
            session.unspent_tokens.insert(token.clone());
        }
        token
    }

    pub fn spend_token(&mut self, id: &SessionId, token: &str) -> Outcome<()> {
        let was_unspent = self.live.get_mut(id).is_some_and(|session| session.unspent_tokens.remove(token));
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
        let user = sessions.live[&session].user.clone().ok_or(Refusal::SignedOut)?;
        Ok(Self { user, session })
    }
}
