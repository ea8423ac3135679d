//! The sinks of one instance, and how the app learns where they are.

use std::ffi::OsString;
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::PermissionsExt;
use std::sync::OnceLock;

use tempfile::NamedTempFile;
use yardstick_golden::{Symbol, Symbols};
use yardstick_probes::{Authority, Sink};
use yardstick_suite::{Channel, Suite};

use super::Queues;
use crate::{TargetError, TargetOptions};

/// The sinks and the queues that the suite needs on one instance.
#[derive(Debug, Default)]
pub(crate) struct Sinks {
    running: Vec<Running>,
    /// What the app calls this machine.
    host: String,
    /// The certificate of the run's authority, if the sinks speak TLS.
    ca_file: Option<NamedTempFile>,
    pub queues: Queues,
}

#[derive(Debug)]
struct Running {
    channel: Channel,
    sink: Sink,
    /// Whether anything has told the app where this sink is.
    is_known: bool,
}

/// The flag that fixes the port of a channel's sink.
pub(super) fn flag(channel: Channel) -> &'static str {
    match channel {
        Channel::Mail => "--smtp-port",
        Channel::Http => "--sink-port",
    }
}

/// The ports that the command line, or else the suite, fixes for the sink of `channel`.
fn fixed_ports<'p>(suite: &'p Suite, options: &'p TargetOptions, channel: Channel) -> &'p [u16] {
    let [smtp, http] = &options.sink_ports;
    let given = match channel {
        Channel::Mail => smtp,
        Channel::Http => http,
    };
    if given.is_empty() { suite.config.sinks.ports_of(channel) } else { given }
}

/// The run's certificate authority, and a file with its certificate that an app can read as any user.
fn authority(host: &str) -> io::Result<(&'static Authority, NamedTempFile)> {
    static OF_THE_RUN: OnceLock<Authority> = OnceLock::new();
    let made = OF_THE_RUN.get().cloned().map_or_else(|| Authority::new(host), Ok)?;
    let authority = OF_THE_RUN.get_or_init(|| made);
    let file = tempfile::Builder::new().prefix("yardstick-ca-").suffix(".pem").tempfile()?;
    std::fs::write(&file, authority.pem())?;
    file.as_file().set_permissions(std::fs::Permissions::from_mode(0o644))?;
    Ok((authority, file))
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
        let secured = suite.wiring().sinks_use_tls.then(|| authority(&settings.host)).transpose();
        let (authority, ca_file) =
            secured.map_err(|error| TargetError::Unreachable(error.to_string()))?.unzip();
        let mut all = Sinks { host: settings.host.clone(), ca_file, ..Sinks::default() };
        for channel in Channel::ALL {
            let ports = fixed_ports(suite, options, channel);
            let fixed = number.checked_rem(ports.len()).map(|place| ports[place]);
            if fixed.is_none() && !suite.needs_sink(channel) {
                continue;
            }
            let address = SocketAddr::new(settings.listen, fixed.unwrap_or(0));
            let max_size = suite.config.target.max_body;
            let sink = match (channel, authority) {
                (Channel::Mail, None) => Sink::smtp(address, max_size),
                (Channel::Mail, Some(authority)) => Sink::smtp_with_tls(address, max_size, authority),
                (Channel::Http, None) => Sink::http(address, max_size),
                (Channel::Http, Some(authority)) => Sink::https(address, max_size, authority),
            };
            let sink = sink.map_err(|error| {
                TargetError::Unreachable(format!(
                    "the sink for {} cannot listen on {address}: {error}\n  help: give another port with `{}`, once for each instance that runs at the same time",
                    channel.name(),
                    flag(channel)
                ))
            })?;
            let is_known = is_told || fixed.is_some() || suite.names_sink(channel);
            all.running.push(Running { channel, sink, is_known });
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.running.is_empty() && self.queues.watched().next().is_none()
    }

    pub fn get(&self, channel: Channel) -> Option<&Sink> {
        self.running.iter().find(|running| running.channel == channel).map(|running| &running.sink)
    }

    /// The sink of `channel`, if the app can know where it is.
    pub(super) fn known(&self, channel: Channel) -> Option<&Sink> {
        self.running
            .iter()
            .find(|running| running.channel == channel && running.is_known)
            .map(|running| &running.sink)
    }

    fn url(&self) -> Option<String> {
        let scheme = if self.ca_file.is_some() { "https" } else { "http" };
        self.get(Channel::Http).map(|sink| format!("{scheme}://{}:{}", self.host, sink.address.port()))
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
            ("YARDSTICK_CA_FILE", self.ca_file.as_ref().map(|file| file.path().display().to_string())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?.into())))
    }
}
