//! Why a client has nothing to give.

/// Why a call, a socket or a broker gave no answer. Each holds a sentence for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// No connection could be made.
    #[error("no connection: {0}")]
    Unreachable(String),
    /// The connection broke, or the other side does not keep to the protocol.
    #[error("{0}")]
    Broken(String),
    /// The other side answered, and lacks what was asked for, such as a method or a queue.
    #[error("{0}")]
    Missing(String),
    /// What the suite says cannot be done.
    #[error("{0}")]
    Invalid(String),
    /// This build or this server cannot do it.
    #[error("{0}")]
    Unsupported(String),
}

impl WireError {
    pub(crate) fn too_large(limit: usize) -> Self {
        let limit = limit >> 20;
        WireError::Broken(format!("a message above the limit of {limit} MB (`max_body_mb` under `[target]`)"))
    }

    #[cfg(not(all(feature = "amqp", feature = "grpc", feature = "redis")))]
    pub(crate) fn not_built(feature: &str) -> Self {
        WireError::Unsupported(format!(
            "this yardstick was built without the feature `{feature}`; build it with `--features {feature}`"
        ))
    }
}

/// The innermost cause of `error`. The outer ones only name the layer that passed it on.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
