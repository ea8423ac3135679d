//! Asking the target for pages and descriptions, outside any test.

use serde_json::Value;
use yardstick_runtime::{Failure, RunError, Runner, SendError, Session, Target, TargetError};
use yardstick_suite::spec::{CallSpec, Method, StepSpec, Template};
use yardstick_suite::{Actor, Suite};

use super::found::Found;
use super::introspection;
use crate::drafting::session::{self, document_request, document_text};

/// One instance of the target, on which each identity stays signed in.
#[derive(Debug)]
pub struct Visit<'s> {
    pub(super) suite: &'s Suite,
    pub(super) session: Session<'s>,
    is_seeded: bool,
}

impl<'s> Visit<'s> {
    /// Reaches or starts the target, and with `seed` runs the seed on it.
    pub async fn begin(suite: &'s Suite, target: &mut Target<'_>, seed: bool) -> Result<Visit<'s>, RunError> {
        Runner::environment(suite, seed.then_some(&suite.seed).into_iter())?;
        let mut session = session::open(suite, target).await?;
        if seed && let Err(error) = session.seed(&suite.seed).await {
            session.finish().await;
            return Err(TargetError::Unreachable(format!("{error}; is the instance fresh?")).into());
        }
        Ok(Visit { suite, session, is_seeded: seed })
    }

    /// Ends the visit, and runs the seed's clean-up if the seed ran.
    pub async fn end(mut self) {
        self.session.finish().await;
    }

    async fn send(&mut self, actor: &Actor, step: &StepSpec) -> Result<Value, String> {
        self.session.send_as(actor, step).await.map_err(|error| match error {
            SendError::Failed(Failure::Unbound(_)) if !self.is_seeded => {
                format!("{error}; `--seed` runs the seed first")
            }
            _ => error.to_string(),
        })
    }

    /// The observation of `path`. A redirect is not followed.
    pub(super) async fn get(&mut self, actor: &Actor, path: Template) -> Result<Value, String> {
        self.send(actor, &StepSpec::http(Method::Get, path)).await
    }

    /// The text of the document at `path`.
    pub async fn fetch(&mut self, actor: &Actor, path: &str) -> Result<String, String> {
        document_text(&self.send(actor, &document_request(path)).await?)
    }

    /// The gRPC methods, from the suite's `.proto` files or by reflection.
    pub async fn grpc_methods(&mut self, actor: &Actor) -> Result<Found, String> {
        let names = self.session.grpc_methods(actor).await.map_err(|failure| failure.to_string())?;
        Ok(super::description::grpc_operations(&names))
    }

    /// The result of asking the GraphQL endpoint for its schema.
    pub async fn introspect(&mut self, actor: &Actor) -> Result<String, String> {
        let call =
            CallSpec::Graphql { query: Template::literal(introspection::QUERY), variables: None, path: None };
        let seen = self.send(actor, &call.into()).await?;
        match seen["body"]["errors"][0]["message"].as_str() {
            Some(message) => Err(format!("it answered: {message}")),
            None => document_text(&seen),
        }
    }
}
