//! A request on its way to being compared, and the queue that it waits in.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use yardstick_suite::Location;

use super::options::{LeftOut, ShadowOptions};

/// The most requests that wait, and the most bytes in their bodies and replies.
const MAX_WAITING: usize = 1024;
const MAX_WAITING_BYTES: usize = 64 << 20;

/// Headers, with their names in lower case.
pub(super) type Headers = Vec<(String, String)>;

/// What belongs to one connection, and so is not passed on.
pub(super) const HOP_HEADERS: [&str; 7] =
    ["connection", "expect", "keep-alive", "proxy-connection", "te", "transfer-encoding", "upgrade"];

pub(super) fn values<'h>(headers: &'h Headers, name: &'h str) -> impl Iterator<Item = &'h str> {
    headers.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
}

/// A reply as the client got it.
#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Request {
    /// Its line in a log, or its number.
    pub at: Location,
    /// When it began, in milliseconds since 1970.
    pub began: i64,
    pub method: String,
    /// Its path and query.
    pub target: String,
    pub headers: Headers,
    /// `None` if it may have had one that was not kept.
    pub body: Option<Vec<u8>>,
    /// From the legacy app behind the proxy, or from an archive.
    pub answer: Option<Answer>,
    /// Its share of the queue's bytes, which it holds until it is compared.
    pub _room: Vec<OwnedSemaphorePermit>,
}

impl Request {
    /// A request with no headers and no answer.
    pub fn new(at: Location, method: &str, target: &str) -> Self {
        let (method, target, began) =
            (method.to_owned(), target.to_owned(), jiff::Timestamp::now().as_millisecond());
        let body = is_safe(&method).then(Vec::new);
        Request { at, began, method, target, headers: vec![], body, answer: None, _room: vec![] }
    }
}

/// Whether HTTP promises that a request with this `method` changes nothing.
pub(super) fn is_safe(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// How many requests were not compared, by the reason. Any thread may count.
#[derive(Clone, Debug, Default)]
pub(super) struct Losses(Arc<Mutex<BTreeMap<LeftOut, u64>>>);

impl Losses {
    pub fn count(&self, reason: LeftOut) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(reason).or_default() += 1;
    }

    pub fn all(&self) -> BTreeMap<LeftOut, u64> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The end of the queue that a source holds.
#[derive(Clone, Debug)]
pub(super) struct Queue {
    sender: mpsc::Sender<Request>,
    bytes: Arc<Semaphore>,
    pub losses: Losses,
    /// The share of safe requests that the source passes on.
    sample: f64,
}

impl Queue {
    pub fn new(options: &ShadowOptions) -> (Queue, mpsc::Receiver<Request>) {
        let (sender, receiver) = mpsc::channel(MAX_WAITING);
        // With writes, only a closer look tells which requests a later one needs.
        let sample = if options.writes.is_empty() { options.sample } else { 1.0 };
        (
            Queue {
                sender,
                bytes: Semaphore::new(MAX_WAITING_BYTES).into(),
                losses: Losses::default(),
                sample,
            },
            receiver,
        )
    }

    /// Whether a request with this `method` is worth a copy. One that is not is counted.
    pub fn wants(&self, method: &str) -> bool {
        let is_wanted = !is_safe(method) || fastrand::f64() < self.sample;
        if !is_wanted {
            self.losses.count(LeftOut::Unsampled);
        }
        is_wanted
    }

    /// Room for so many more bytes, if there is any.
    pub fn room(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        self.bytes.clone().try_acquire_many_owned(u32::try_from(bytes).ok()?).ok()
    }

    /// Adds `request`, or drops it if the queue is full.
    pub fn offer(&self, request: Request) {
        if self.sender.try_send(request).is_err() {
            self.losses.count(LeftOut::Dropped);
        }
    }

    /// Waits until `request` can be added. False if the run has ended.
    pub fn push(&self, request: Request) -> bool {
        self.sender.blocking_send(request).is_ok()
    }
}
