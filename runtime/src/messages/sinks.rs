//! The sinks of one instance, and how the app learns where they are.

use std::ffi::OsString;
use std::net::SocketAddr;

use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::Sink;
use yardstick_suite::{Channel, Suite};

use crate::{TargetError, TargetOptions};

/// By channel, those that the suite needs.
#[derive(Debug, Default)]
pub(crate) struct Sinks {
    sinks: [Option<Sink>; 2],
    host: String,
    /// By channel, that nothing has told the app where its sink is.
    is_unknown: [bool; 2],
}

/// The flag that fixes the port of a channel's sink.
pub(super) fn flag(channel: Channel) -> &'static str {
    ["--smtp-port", "--sink-port"][channel as usize]
}

impl Sinks {
    /// Starts those of the instance with this `number`. If `is_told`, a command hands the app their addresses.
    pub fn start(
        suite: &Suite,
        options: &TargetOptions,
        number: usize,
        is_told: bool,
    ) -> Result<Sinks, TargetError> {
        let settings = &suite.config.sinks;
        let mut all = Sinks { host: settings.host.clone(), ..Sinks::default() };
        for channel in Channel::ALL {
            let ports = [&options.sink_ports, &settings.ports].map(|ports| &ports[channel as usize]);
            let fixed =
                ports.into_iter().find(|ports| !ports.is_empty()).map(|ports| ports[number % ports.len()]);
            if fixed.is_none() && !suite.needs_sink(channel) {
                continue;
            }
            let address = SocketAddr::new(settings.listen, fixed.unwrap_or(0));
            let start = if channel == Channel::Mail { Sink::smtp } else { Sink::http };
            let sink = start(address, suite.config.target.max_body).map_err(|error| {
                TargetError::Unreachable(format!(
                    "the sink for {} cannot listen on {address}: {error}\n  help: give another port with `{}`, once for each instance that runs at the same time",
                    channel.name(),
                    flag(channel)
                ))
            })?;
            all.sinks[channel as usize] = Some(sink);
            all.is_unknown[channel as usize] = !is_told && fixed.is_none() && !suite.names_sink(channel);
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.sinks.iter().all(Option::is_none)
    }

    pub fn get(&self, channel: Channel) -> Option<&Sink> {
        self.sinks[channel as usize].as_ref()
    }

    /// The sink of `channel`, if the app can know where it is.
    pub(super) fn known(&self, channel: Channel) -> Option<&Sink> {
        self.get(channel).filter(|_| !self.is_unknown[channel as usize])
    }

    fn url(&self) -> Option<String> {
        self.get(Channel::Http).map(|sink| format!("http://{}:{}", self.host, sink.address.port()))
    }

    fn smtp_port(&self) -> Option<u16> {
        self.get(Channel::Mail).map(|sink| sink.address.port())
    }

    pub fn symbols(&self) -> Symbols {
        let all = [
            ("sink:url", self.url().map(Into::into)),
            ("sink:smtp", self.smtp_port().map(|port| format!("{}:{port}", self.host).into())),
            ("sink:smtp_port", self.smtp_port().map(Into::into)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((Symbol::new(name), value?))).collect()
    }

    pub fn environment(&self) -> impl Iterator<Item = (&'static str, OsString)> {
        let all = [
            ("YARDSTICK_SINK_URL", self.url()),
            ("YARDSTICK_SMTP_HOST", self.smtp_port().map(|_| self.host.clone())),
            ("YARDSTICK_SMTP_PORT", self.smtp_port().map(|port| port.to_string())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?.into())))
    }
}
