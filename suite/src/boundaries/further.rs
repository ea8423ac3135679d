//! The kinds of step that [`Action`] has no variant for.
//!
//! `Action` is released and exhaustive, so it cannot gain one. Of all that it holds, only [`BrowserStep`] has private
//! fields, so a further action travels in one. No other file knows that: [`Step::browser`] gives `None` for it.

use crate::facts::Facts;
use crate::{Action, BrowserStep, FilePattern, GrpcCall, Publication, QueueRead, SocketTurn, Step};

/// What a step does, for the kinds that [`Action`] does not name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FurtherAction {
    /// Calls a gRPC method.
    Grpc(GrpcCall),
    /// Sends and receives on a WebSocket.
    WebSocket(SocketTurn),
    /// Publishes a message to a queue.
    Publish(Publication),
    /// Takes the messages that the app has published to a queue.
    Queued(QueueRead),
    /// Reads files that the app has written.
    Files(FilePattern),
}

impl FurtherAction {
    pub(crate) fn facts(&self) -> &dyn Facts {
        match self {
            FurtherAction::Grpc(call) => call,
            FurtherAction::WebSocket(turn) => turn,
            FurtherAction::Publish(publication) => publication,
            FurtherAction::Queued(read) => read,
            FurtherAction::Files(pattern) => pattern,
        }
    }

    pub(crate) fn into_action(self) -> Action {
        Action::Browser(BrowserStep::carrying(self).into())
    }
}

impl Action {
    pub(crate) fn further(&self) -> Option<&FurtherAction> {
        if let Action::Browser(carrier) = self { carrier.carried.as_deref() } else { None }
    }
}

impl Step {
    /// What it does, if it is of a kind that [`Action`] does not name. Its `action` then says nothing, so ask this first.
    pub fn further(&self) -> Option<&FurtherAction> {
        self.action.further()
    }
}
