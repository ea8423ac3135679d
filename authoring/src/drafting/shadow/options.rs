//! What `shadow` is asked for, and what comes of it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;

use url::Url;
use yardstick_runtime::Report;

/// Where the requests come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// Clients, who connect to this address and are answered by the legacy app.
    Proxy(SocketAddr),
    /// An access log; `-` is standard input.
    Log(PathBuf),
    /// An HTTP archive.
    Har(PathBuf),
}

/// Which requests to send where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShadowOptions {
    /// Where the requests come from.
    pub source: Source,
    /// The legacy app's origin.
    pub legacy: Url,
    /// The rewrite's origin.
    pub rewrite: Url,
    /// The share of reads that are compared, from 0 to 1.
    pub sample: f64,
    /// Globs for the operations that are sent although they may write.
    pub writes: Vec<String>,
    /// Globs for the operations to compare. None means all.
    pub only: Vec<String>,
    /// Globs for the operations that are never sent.
    pub skip: Vec<String>,
    /// Headers for each request of a log or an archive, with their names in lower case.
    pub headers: Vec<(String, String)>,
    /// How many requests are compared at once.
    pub jobs: usize,
    /// The report quotes requests and values, which may be people's data.
    pub shows_values: bool,
}

impl ShadowOptions {
    /// Options that compare every read and no write.
    pub fn new(source: Source, legacy: Url, rewrite: Url) -> Self {
        let (writes, only, skip, headers) = Default::default();
        ShadowOptions {
            source,
            legacy,
            rewrite,
            sample: 1.0,
            writes,
            only,
            skip,
            headers,
            jobs: 1,
            shows_values: false,
        }
    }
}

/// Why a request was not compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[non_exhaustive]
pub enum LeftOut {
    /// It may change something, and the user did not ask for it.
    #[strum(to_string = "that may write; `--writes GLOB` sends them")]
    Write,
    /// A log or an archive did not keep its body.
    #[strum(to_string = "whose body was not kept")]
    NoBody,
    /// The sample passed it over.
    #[strum(to_string = "outside the sample")]
    Unsampled,
    /// The user's globs leave it out.
    #[strum(to_string = "outside `--only`, or in `--skip`")]
    Skipped,
    /// The queue was full.
    #[strum(to_string = "that came faster than they could be compared; a lower `--sample` spreads the loss")]
    Dropped,
    /// It is a stream, or its body is over the limit or was cut short.
    #[strum(to_string = "with a stream, or a body that is too large or was cut short")]
    Unbounded,
    /// The legacy app gave no answer.
    #[strum(to_string = "for which the legacy app gave no answer")]
    Unanswered,
    /// The legacy app did not give the same answer twice.
    #[strum(to_string = "for which the legacy app did not repeat itself")]
    Unsteady,
    /// It is no request to the app.
    #[strum(to_string = "that could not be read, or went to another host")]
    Foreign,
}

/// Something to tell while it runs.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'e> {
    /// The proxy takes connections at this address.
    Listening(SocketAddr),
    /// This operation differs at this place for the first time.
    Differs(&'e str, &'e str),
}

/// What shadowing has found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Shadowed {
    /// A result for each operation, with a finding for each cause.
    pub report: Report,
    /// How many requests were compared.
    pub compared: u64,
    /// How many of those differed.
    pub differing: u64,
    /// How many differed once, and not when they were sent again.
    pub unconfirmed: u64,
    /// How many were not compared, by the reason.
    pub left_out: BTreeMap<LeftOut, u64>,
    /// The places at which the legacy app differs from itself, each with the number of operations that have it.
    pub noise: BTreeMap<String, usize>,
}

/// Why there is no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShadowError {
    /// A flag or a file is wrong.
    #[error("{0}")]
    Usage(String),
    /// An app cannot be reached.
    #[error("{0}")]
    NoVerdict(String),
}
