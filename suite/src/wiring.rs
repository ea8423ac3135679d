//! The settings in `yardstick.toml` for gRPC, queues and the sinks' TLS.

use std::collections::BTreeMap;

use crate::{
    CONFIG_FILE, Fields, GrpcSettings, Node, QueueSettings, Step, Suite, SuiteError, parse_toml, read_text,
    suggestion,
};

/// How the app is reached by other means than HTTP.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Wiring {
    /// The settings under `[grpc]`.
    pub grpc: GrpcSettings,
    /// The app's queues, by name.
    pub queues: BTreeMap<String, QueueSettings>,
    /// Whether the sinks speak TLS.
    pub sinks_use_tls: bool,
}

impl Suite {
    /// Its settings for gRPC, queues and the sinks' TLS.
    ///
    /// They are read from the file on each call, so keep them. [`Suite::load`] has reported any mistake in them.
    pub fn wiring(&self) -> Wiring {
        let text = read_text(&self.root.join(CONFIG_FILE)).unwrap_or_default();
        parse_toml(CONFIG_FILE, &text).and_then(|config| Wiring::parse(&config)).unwrap_or_default()
    }
}

impl Wiring {
    /// Reads them from a whole `yardstick.toml`.
    pub(crate) fn parse(config: &Node) -> Result<Wiring, SuiteError> {
        let fields = Fields { node: config };
        let queue = |(name, node): &(Node, Node)| Ok((name.key().to_owned(), QueueSettings::parse(node)?));
        Ok(Wiring {
            grpc: fields.optional("grpc", GrpcSettings::parse)?.unwrap_or_default(),
            queues: fields.entries("queues")?.iter().map(queue).collect::<Result<_, SuiteError>>()?,
            sinks_use_tls: fields.optional("sinks", |node| Fields { node }.flag("tls"))?.unwrap_or(false),
        })
    }

    /// Refuses a step that names a queue which the settings lack.
    pub(crate) fn check(&self, step: &Step) -> Result<(), SuiteError> {
        let Some(name) = step.queue().filter(|name| !self.queues.contains_key(*name)) else { return Ok(()) };
        let help = if self.queues.is_empty() {
            format!("add `[queues.{name}]` with its `url`")
        } else {
            suggestion(name, self.queues.keys().map(String::as_str))
        };
        Err(step.at.error(format!("yardstick.toml has no queue `{name}`")).help(help))
    }
}
