//! Where an instance lives, and the ways in which it may spell that.

/// The names under which a server on this machine may know itself.
const LOOPBACK: [&str; 4] = ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"];

/// A piece of an instance's own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr)]
pub enum OriginPart {
    /// The base URL, with its path prefix.
    #[strum(serialize = "origin")]
    Base,
    /// Scheme, host and port, without the path prefix.
    #[strum(serialize = "origin root")]
    Root,
    /// Host and port.
    #[strum(serialize = "host")]
    Host,
    /// The host without its port.
    #[strum(serialize = "hostname")]
    Hostname,
    /// The port, even if it is the scheme's default.
    #[strum(serialize = "port")]
    Port,
    /// The base URL's path, which may be empty.
    #[strum(serialize = "path prefix")]
    Prefix,
    /// The base URL, or `http://localhost`, as an app that does not know its address calls itself.
    #[strum(serialize = "origin or localhost")]
    BaseOrLocalhost,
}

/// The address of one instance, as the spellings of each [`OriginPart`]. The base URL's own comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    bases: Vec<String>,
    roots: Vec<String>,
    hosts: Vec<String>,
    names: Vec<String>,
    ports: Vec<String>,
    prefixes: Vec<String>,
    bases_or_localhost: Vec<String>,
}

impl Origin {
    /// The address with these parts. `port` is `None` for the scheme's default.
    pub fn new(scheme: &str, hostname: &str, port: Option<u16>, prefix: &str) -> Self {
        let prefix = prefix.trim_end_matches('/');
        let mut names = vec![hostname.to_owned()];
        if LOOPBACK.contains(&hostname) {
            names.extend(LOOPBACK.into_iter().filter(|name| *name != hostname).map(str::to_owned));
        }
        let hosts: Vec<_> = names
            .iter()
            .map(|name| port.map_or_else(|| name.clone(), |port| format!("{name}:{port}")))
            .collect();
        let roots: Vec<_> = hosts.iter().map(|host| format!("{scheme}://{host}")).collect();
        let bases: Vec<_> = roots.iter().map(|root| format!("{root}{prefix}")).collect();
        let port = port.unwrap_or(if scheme == "https" { 443 } else { 80 });
        let bases_or_localhost = bases
            .iter()
            .cloned()
            .chain(["http://localhost".to_owned(), "https://localhost".to_owned()])
            .collect();
        Origin {
            bases,
            roots,
            hosts,
            names,
            ports: vec![port.to_string()],
            prefixes: vec![prefix.to_owned()],
            bases_or_localhost,
        }
    }

    /// Every way to write `part` that means this instance.
    pub fn spellings(&self, part: OriginPart) -> &[String] {
        match part {
            OriginPart::Base => &self.bases,
            OriginPart::Root => &self.roots,
            OriginPart::Host => &self.hosts,
            OriginPart::Hostname => &self.names,
            OriginPart::Port => &self.ports,
            OriginPart::Prefix => &self.prefixes,
            OriginPart::BaseOrLocalhost => &self.bases_or_localhost,
        }
    }

    /// `part` as the base URL has it.
    pub fn get(&self, part: OriginPart) -> &str {
        &self.spellings(part)[0]
    }

    /// Whether `hostname` names this machine.
    pub fn is_loopback(hostname: &str) -> bool {
        LOOPBACK.contains(&hostname)
    }
}
