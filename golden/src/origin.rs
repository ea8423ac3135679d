//! Where an instance lives, and the ways in which it may spell that.

/// The names under which a server on this machine may know itself.
const LOOPBACK: [&str; 4] = ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"];

/// A piece of an instance's own address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OriginPart {
    /// The base URL, with its path prefix.
    Base,
    /// Scheme, host and port, without the path prefix.
    Root,
    /// Host and port.
    Host,
    Hostname,
    Port,
    /// The base URL's path, which may be empty.
    Prefix,
    /// The base URL, or `http://localhost`, as an app that does not know its address calls itself.
    BaseOrLocalhost,
}

impl OriginPart {
    pub(crate) const NAMES: [(OriginPart, &str); 7] = [
        (OriginPart::Base, "origin"),
        (OriginPart::Root, "origin root"),
        (OriginPart::Host, "host"),
        (OriginPart::Hostname, "hostname"),
        (OriginPart::Port, "port"),
        (OriginPart::Prefix, "path prefix"),
        (OriginPart::BaseOrLocalhost, "origin or localhost"),
    ];
}

/// The address of one instance.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// For each part, its spellings; the base URL's own comes first.
    spellings: [Vec<String>; 7],
}

impl Origin {
    /// `port` is `None` for the scheme's default.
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
        let unaware = bases
            .iter()
            .cloned()
            .chain(["http://localhost".to_owned(), "https://localhost".to_owned()])
            .collect();
        Origin {
            spellings: [bases, roots, hosts, names, vec![port.to_string()], vec![prefix.to_owned()], unaware],
        }
    }

    /// Every way to write `part` that means this instance.
    pub fn spellings(&self, part: OriginPart) -> &[String] {
        &self.spellings[part as usize]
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
