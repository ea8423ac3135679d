//! Which cookies a browser takes, and which hosts it sends them to.

use cookie::{Cookie as RawCookie, SameSite};
use url::{Host, Url};

use crate::Reader;

/// The most bytes in a cookie's name and value together.
const MAX_SIZE: usize = 4096;

/// Where a request goes, as far as cookies depend on it.
#[derive(Debug)]
pub(crate) struct Destination<'d> {
    pub url: &'d Url,
    /// The host that its `Host` header names, if that is not the target's own.
    virtual_host: Option<String>,
    pub reader: Reader,
}

/// The hosts that a cookie is sent to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// The target, under any name.
    Target,
    /// Only this virtual host.
    Host(String),
    /// This domain and those under it.
    Domain(String),
}

fn is_loopback(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(name)) => name == "localhost",
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.is_loopback(),
        Err(_) => false,
    }
}

fn is_same_host(a: &str, b: &str) -> bool {
    a == b || (is_loopback(a) && is_loopback(b))
}

fn is_under(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
        && matches!(Host::parse(host), Ok(Host::Domain(_)))
}

impl<'d> Destination<'d> {
    pub fn new(url: &'d Url, headers: &[(String, String)], reader: Reader) -> Self {
        let stated = headers.iter().find(|(name, _)| name == "host" && reader != Reader::Format1);
        let host = stated
            .and_then(|(_, host)| Some(Url::parse(&format!("http://{host}")).ok()?.host()?.to_string()));
        let virtual_host = host.filter(|host| !is_same_host(host, url.host_str().unwrap_or("")));
        Destination { url, virtual_host, reader }
    }

    fn host(&self) -> &str {
        self.virtual_host.as_deref().or(self.url.host_str()).unwrap_or("")
    }

    /// Browsers trust loopback as they do TLS.
    pub(super) fn is_secure(&self) -> bool {
        let host = self.url.host_str().unwrap_or("");
        self.url.scheme() == "https" || is_loopback(host) || is_under(host, "localhost")
    }

    pub(super) fn is_in(&self, scope: &Scope) -> bool {
        match scope {
            Scope::Target => true,
            Scope::Host(host) => self.host() == host,
            Scope::Domain(domain) => self.host() == domain || is_under(self.host(), domain),
        }
    }

    /// The scope of a cookie that came from here, or why it is refused.
    pub(super) fn accept(&self, cookie: &RawCookie) -> Result<Scope, String> {
        if self.reader != Reader::Format1 {
            self.check(cookie)?;
        }
        let Some(domain) = cookie.domain().map(str::to_ascii_lowercase) else {
            return Ok(self.virtual_host.clone().map_or(Scope::Target, Scope::Host));
        };
        let host = self.host();
        // An app that is started on 127.0.0.1 is mostly set up for `localhost`.
        if is_loopback(host) && is_loopback(&domain) && (host == domain || self.reader != Reader::Format1) {
            Ok(Scope::Target)
        } else if host == domain || (is_under(host, &domain) && domain.contains('.')) {
            Ok(Scope::Domain(domain))
        } else {
            Err(format!(
                "it is for {domain}, and the request went to {host}; send a `Host` header under `[target]`"
            ))
        }
    }

    fn check(&self, cookie: &RawCookie) -> Result<(), String> {
        let (name, is_secure) = (cookie.name().to_ascii_lowercase(), cookie.secure() == Some(true));
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        let reason = if name.len() + cookie.value().len() > MAX_SIZE {
            &format!("it has more than {MAX_SIZE} bytes")
        } else if is_secure && !self.is_secure() {
            "it is `Secure`, and the target is not reached by HTTPS"
        } else if !is_secure && cookie.same_site() == Some(SameSite::None) {
            "`SameSite=None` needs `Secure`"
        } else if !is_secure && cookie.partitioned() == Some(true) {
            "`Partitioned` needs `Secure`"
        } else if !is_secure && has_prefix(&["__secure-", "__host-", "__http-"]) {
            "its prefix needs `Secure`"
        } else if has_prefix(&["__host-"]) && (cookie.path() != Some("/") || cookie.domain().is_some()) {
            "its prefix needs `Path=/` and no `Domain`"
        } else if has_prefix(&["__http-", "__host-http-"]) && cookie.http_only() != Some(true) {
            "its prefix needs `HttpOnly`"
        } else {
            return Ok(());
        };
        Err(reason.to_owned())
    }
}
