//! Taking messages from a connection that stays open, whatever its protocol.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use yardstick_suite::{Listening, Step};

use crate::context::Context;
use crate::{Failure, StepRun};

/// What a connection gives next.
pub(crate) enum Heard<T> {
    Message(T),
    /// A message that only keeps the connection open.
    KeepAlive,
    End,
}

/// What one step took.
pub(crate) struct Taken<T> {
    pub messages: Vec<T>,
    pub has_ended: bool,
    /// Why the step fails, if too few came while the connection was open.
    pub shortfall: Option<Failure>,
}

/// How long `step` waits for messages.
pub(crate) fn wait_of(context: &Context, step: &Step, run: &StepRun) -> Duration {
    run.hook.wait(step.timeout.unwrap_or(context.suite.config.sinks.timeout))
}

pub(crate) fn too_many() -> Failure {
    Failure::target(
        "a stream that pauses or ends",
        format!("more than the limit of {} messages", Listening::MAX_COUNT),
    )
}

/// Takes what `listening` asks for, and waits for it no longer than `limit`. `next` must lose nothing when it is cancelled.
pub(crate) async fn take<T>(
    listening: Listening,
    limit: Duration,
    mut next: impl AsyncFnMut() -> Result<Heard<T>, Failure>,
) -> Result<Taken<T>, Failure> {
    let mut taken = Taken { messages: Vec::new(), has_ended: false, shortfall: None };
    let (began, mut keep_alives) = (Instant::now(), 0);
    let mut latest = began;
    loop {
        let is_short = taken.messages.len() < listening.count;
        let deadline = match listening.quiet {
            _ if is_short => began + limit,
            Some(_) if latest > began + limit => {
                let actual = format!("messages for more than the limit of {limit:?} (`timeout`)");
                return Err(Failure::target("a stream that falls silent for `quiet`", actual));
            }
            Some(quiet) => latest + quiet,
            None => return Ok(taken),
        };
        // A flood of keep-alives is always ready, and would never let the time run out.
        let heard = if Instant::now() < deadline { timeout_at(deadline, next()).await.ok() } else { None };
        match heard.transpose()? {
            Some(Heard::Message(_)) if taken.messages.len() == Listening::MAX_COUNT => return Err(too_many()),
            Some(Heard::Message(message)) => {
                taken.messages.push(message);
                latest = Instant::now();
            }
            Some(Heard::KeepAlive) => keep_alives += 1,
            Some(Heard::End) => return Ok(Taken { has_ended: true, ..taken }),
            None if is_short => {
                let hint = if keep_alives > 0 {
                    ", and keep-alives, which count only with `keep_alives: true`"
                } else {
                    ""
                };
                let noun = if listening.count == 1 { "message" } else { "messages" };
                let expected = format!("{} {noun} within {limit:?}", listening.count);
                let shortfall = Some(Failure::target(expected, format!("{}{hint}", taken.messages.len())));
                return Ok(Taken { shortfall, ..taken });
            }
            None => return Ok(taken),
        }
    }
}

/// `listening` for a step that goes on with a connection, and sends nothing. If it asks for no message, it is there to show
/// that none comes, and so waits for a silence.
pub(crate) fn when_only_listening(mut listening: Listening, context: &Context) -> Listening {
    if listening.count == 0 && !listening.close {
        listening.quiet.get_or_insert(context.suite.config.sinks.quiet);
    }
    listening
}
