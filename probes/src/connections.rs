//! The connections to one target, and when one is used again.
//!
//! A server may close a connection without having said that it would, as uWSGI does after every response. A request
//! that is on its way just then gets no answer, and nobody can tell whether the app saw it. So only a request that is
//! safe to repeat takes a kept connection, and a write always gets a new one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::{Certificate, ClientBuilder, Method, Request, Response, Version, redirect};
use yardstick_golden::Origin;

use crate::{ClientSettings, ProbeError};

/// The most header lines in one response.
const MAX_HEADERS: usize = 1000;

const HTTP_1_HEADERS: [&str; 4] = ["connection", "host", "transfer-encoding", "upgrade"];

/// What the target has shown of its connections.
#[derive(Debug, Default)]
struct Conduct {
    /// Some response has left its connection open.
    has_kept_one: AtomicBool,
    /// A kept connection then gave no answer.
    has_dropped_one: AtomicBool,
}

#[derive(Clone, Debug)]
pub(crate) struct Connections {
    kept: reqwest::Client,
    single_use: reqwest::Client,
    conduct: Arc<Conduct>,
    settings: ClientSettings,
}

impl Connections {
    pub fn new(settings: &ClientSettings) -> Result<Connections, ProbeError> {
        // This fails only if a provider is installed already.
        #[expect(
            deprecated,
            reason = "the other provider needs CMake, and triples the time of a first build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(Connections {
            // Servers close idle connections; Node does so after 5 s.
            kept: builder(settings)?.pool_idle_timeout(Duration::from_millis(900)).build()?,
            single_use: builder(settings)?.pool_max_idle_per_host(0).build()?,
            conduct: Arc::default(),
            settings: settings.clone(),
        })
    }

    pub fn request(&self, method: Method, url: url::Url) -> reqwest::RequestBuilder {
        self.kept.request(method, url)
    }

    /// Sends `request`, and waits for the head of its response.
    pub async fn send(&self, request: Request) -> Result<Response, ProbeError> {
        // Over TLS the server may choose HTTP/2, which has no place for these headers.
        if request.url().scheme() == "https"
            && HTTP_1_HEADERS.iter().any(|name| request.headers().contains_key(*name))
        {
            return Ok(builder(&self.settings)?.http1_only().build()?.execute(request).await?);
        }
        let Conduct { has_kept_one, has_dropped_one } = &*self.conduct;
        if request.method().is_safe()
            && !has_dropped_one.load(Ordering::Relaxed)
            && let Some(copy) = request.try_clone()
        {
            let may_be_reused = has_kept_one.load(Ordering::Relaxed);
            match self.kept.execute(copy).await {
                Err(error) if may_be_reused && !error.is_connect() => {
                    has_dropped_one.store(true, Ordering::Relaxed)
                }
                result => {
                    has_kept_one.fetch_or(result.as_ref().is_ok_and(stays_open), Ordering::Relaxed);
                    return Ok(result?);
                }
            }
        }
        Ok(self.single_use.execute(request).await?)
    }
}

fn stays_open(response: &Response) -> bool {
    let values = response.headers().get_all("connection").iter().filter_map(|value| value.to_str().ok());
    let options: Vec<_> = values.flat_map(|value| value.split(',')).map(str::trim).collect();
    let says = |word: &str| options.iter().any(|option| option.eq_ignore_ascii_case(word));
    says("keep-alive") || (response.version() != Version::HTTP_10 && !says("close"))
}

fn builder(settings: &ClientSettings) -> Result<ClientBuilder, ProbeError> {
    let mut builder = reqwest::Client::builder()
        .redirect(redirect::Policy::none())
        .user_agent("yardstick")
        .http1_title_case_headers()
        // Old apps write sloppy headers, and browsers read them.
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MAX_HEADERS)
        .connect_timeout(Duration::from_secs(4));
    if settings.base_url.host_str().is_some_and(|host| Origin::is_loopback(host) || host.starts_with("127."))
    {
        builder = builder.no_proxy();
    }
    match settings.authorities.as_deref().map(Certificate::from_pem_bundle).transpose()? {
        Some(authorities) if authorities.is_empty() => {
            Err(ProbeError::Unsendable("`ca_file` holds no certificate".into()))
        }
        // Loading the system's certificates takes longer than a small suite does.
        _ if settings.base_url.scheme() == "http" => Ok(builder.tls_certs_only([])),
        authorities => Ok(builder.tls_certs_merge(authorities.unwrap_or_default())),
    }
}
