//! The messages that a watch has seen. It has a thread of its own, so that it keeps up however busy its owner is.

#![cfg_attr(not(any(feature = "amqp", feature = "redis")), allow(dead_code))]

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::oneshot;

use super::{ANSWERING, Message, silent, spawn};
use crate::WireError;

/// The most messages that a watch holds until they are taken.
pub const MAX_MESSAGES: usize = 10_000;

#[derive(Debug, Default)]
struct State {
    messages: Vec<Message>,
    /// The bytes of their bodies.
    size: usize,
    /// The bodies that yardstick has published itself, and that have not shown yet.
    own: Vec<Vec<u8>>,
    stirred: Option<Instant>,
    /// Why the watch has ended.
    failure: Option<WireError>,
    /// Told when the watch has begun, or could not.
    begun: Option<oneshot::Sender<Result<(), WireError>>>,
}

/// What a watch's thread shares with its owner.
#[derive(Clone, Debug)]
pub(super) struct Inbox {
    state: Arc<Mutex<State>>,
    max_size: usize,
}

impl Inbox {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says that no message is missed from now on.
    pub fn begin(&self) {
        self.state().begun.take().map(|begun| begun.send(Ok(())));
    }

    /// Leaves out the next message that has this `body`.
    pub fn expect_own(&self, body: &[u8]) {
        self.state().own.push(body.to_owned());
    }

    pub fn add(&self, message: Message) -> Result<(), WireError> {
        let mut state = self.state();
        if let Some(place) = state.own.iter().position(|body| *body == message.body) {
            state.own.remove(place);
            return Ok(());
        }
        state.stirred = Some(Instant::now());
        if state.messages.len() < MAX_MESSAGES {
            state.size += message.body.len();
            state.messages.push(message);
        }
        if state.size > self.max_size { Err(WireError::too_large(self.max_size)) } else { Ok(()) }
    }

    fn fail(&self, failure: WireError) {
        let mut state = self.state();
        state.begun.take().map(|begun| begun.send(Err(failure.clone())));
        state.failure = Some(failure);
    }
}

/// Sees what is published to one queue, and takes nothing from it. Dropping it ends that.
#[derive(Debug)]
pub struct Watch {
    inbox: Inbox,
    _stop: oneshot::Sender<()>,
}

impl Watch {
    /// `watch` runs until the broker is gone.
    pub(super) async fn start(
        max_size: usize,
        watch: impl AsyncFnOnce(Inbox) -> Result<(), WireError> + Send + 'static,
    ) -> Result<Watch, WireError> {
        let ((stop, stopped), (begun, has_begun)) = (oneshot::channel::<()>(), oneshot::channel());
        let inbox =
            Inbox { state: Arc::new(Mutex::new(State { begun: Some(begun), ..State::default() })), max_size };
        let own = inbox.clone();
        spawn(async move || {
            tokio::select! {
                ended = watch(own.clone()) => {
                    own.fail(ended.err().unwrap_or(WireError::Broken("the broker has closed the connection".into())));
                }
                _ = stopped => {}
            }
        })?;
        tokio::time::timeout(ANSWERING, has_begun)
            .await
            .ok()
            .and_then(Result::ok)
            .unwrap_or_else(|| Err(silent()))?;
        Ok(Watch { inbox, _stop: stop })
    }

    pub(super) fn inbox(&self) -> Inbox {
        self.inbox.clone()
    }

    /// How many messages it holds.
    pub fn count(&self) -> usize {
        self.inbox.state().messages.len()
    }

    /// When the latest message came.
    pub fn stirred(&self) -> Option<Instant> {
        self.inbox.state().stirred
    }

    /// Its messages, in order of arrival.
    pub fn take(&self) -> Vec<Message> {
        let mut state = self.inbox.state();
        state.size = 0;
        std::mem::take(&mut state.messages)
    }

    /// Why it sees no more, if it has ended.
    pub fn failure(&self) -> Option<WireError> {
        self.inbox.state().failure.clone()
    }
}
