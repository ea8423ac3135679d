//! Servers that take the mail and the requests which an app sends out. They pass nothing on.

mod authority;
mod http;
mod mail;
mod signature;
mod smtp;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

pub use authority::Authority;
pub use http::{Incoming, Keys};
pub use mail::Mail;

/// The most messages that a sink holds until they are taken.
pub const MAX_MESSAGES: usize = 10_000;
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);

/// Something that the app sent.
#[derive(Debug)]
pub enum Message {
    /// A mail that came to the SMTP sink.
    Mail(Mail),
    /// A request that came to the HTTP sink.
    Http(Incoming),
}

/// A message, decoded.
#[derive(Debug)]
pub struct Opened {
    /// What is frozen.
    pub tree: Value,
    /// What a regular expression searches.
    pub text: String,
}

/// How the HTTP sink answers one request.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The HTTP status.
    pub status: u16,
    /// The headers' names and values.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

/// Gives the answer to a method and a path, if one is set.
pub type Answers = Box<dyn Fn(&str, &str) -> Option<Answer> + Send>;

#[derive(Default)]
struct Inbox {
    messages: Vec<Message>,
    /// How many messages have begun to come, and are not whole yet.
    under_way: usize,
    /// When the app last spoke.
    stirred: Option<Instant>,
    /// Why something that the app tried gave no message.
    trouble: Option<String>,
    answers: Option<Answers>,
}

/// What a sink's connections share with its owner.
#[derive(Clone)]
struct SharedInbox {
    inbox: Arc<Mutex<Inbox>>,
    max_size: usize,
    /// `None` for a sink that offers no TLS.
    tls: Option<TlsAcceptor>,
}

impl SharedInbox {
    /// Does the server's part of a TLS handshake.
    async fn secure<S: AsyncRead + AsyncWrite + Unpin>(&self, stream: S) -> io::Result<TlsStream<S>> {
        let acceptor = self.tls.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        let secured = tokio::time::timeout(HANDSHAKE_LIMIT, acceptor.accept(stream)).await?;
        secured.inspect_err(|error| {
            self.complain(format!(
                "a TLS handshake failed ({error}); the app must use TLS, and trust $YARDSTICK_CA_FILE"
            ))
        })
    }

    fn inbox(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn begin(&self) -> Delivery {
        self.inbox().under_way += 1;
        Delivery(self.clone())
    }

    fn complain(&self, trouble: impl Into<String>) {
        self.inbox().trouble = Some(trouble.into());
    }
}

/// A message that is under way, until this is dropped.
struct Delivery(SharedInbox);

impl Delivery {
    fn finish(self, message: Message) {
        let mut inbox = self.0.inbox();
        if inbox.messages.len() < MAX_MESSAGES {
            inbox.messages.push(message);
        }
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        let mut inbox = self.0.inbox();
        inbox.under_way -= 1;
        inbox.stirred = Some(Instant::now());
    }
}

/// One server. It has a thread of its own, so that it answers however busy its owner is. Dropping it frees
/// its port.
pub struct Sink {
    /// Where it listens.
    pub address: SocketAddr,
    shared: SharedInbox,
    serving: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl std::fmt::Debug for Sink {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Sink").field("address", &self.address).finish_non_exhaustive()
    }
}

impl Sink {
    /// An SMTP server that takes mails of up to `max_size` bytes.
    pub fn smtp(address: SocketAddr, max_size: usize) -> io::Result<Sink> {
        Sink::start(address, max_size, None, smtp::serve)
    }

    /// An HTTP server that takes bodies of up to `max_size` bytes.
    pub fn http(address: SocketAddr, max_size: usize) -> io::Result<Sink> {
        Sink::start(address, max_size, None, http::serve)
    }

    /// An SMTP server that offers STARTTLS, with a certificate from `authority`.
    pub fn smtp_with_tls(address: SocketAddr, max_size: usize, authority: &Authority) -> io::Result<Sink> {
        Sink::start(address, max_size, Some(authority.acceptor()), smtp::serve)
    }

    /// An HTTPS server, with a certificate from `authority`.
    pub fn https(address: SocketAddr, max_size: usize, authority: &Authority) -> io::Result<Sink> {
        Sink::start(address, max_size, Some(authority.acceptor()), http::serve)
    }

    fn start<F: Future<Output = ()> + 'static>(
        address: SocketAddr,
        max_size: usize,
        tls: Option<TlsAcceptor>,
        serve: fn(tokio::net::TcpListener, SharedInbox) -> F,
    ) -> io::Result<Sink> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let (address, shared) =
            (listener.local_addr()?, SharedInbox { inbox: Arc::default(), max_size, tls });
        let ((stop, stopped), own) = (oneshot::channel(), shared.clone());
        let run = move || {
            let served =
                tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
                    runtime.block_on(async {
                        tokio::select! {
                            () = serve(tokio::net::TcpListener::from_std(listener)?, own.clone()) => {}
                            _ = stopped => {}
                        }
                        Ok(())
                    })
                });
            served.unwrap_or_else(|error| own.complain(format!("the sink could not run: {error}")));
        };
        Ok(Sink { address, shared, serving: Some((stop, std::thread::Builder::new().spawn(run)?)) })
    }

    /// How many messages it holds.
    pub fn count(&self) -> usize {
        self.shared.inbox().messages.len()
    }

    /// When the app last spoke to it, which is now while a message is under way.
    pub fn stirred(&self) -> Option<Instant> {
        let inbox = self.shared.inbox();
        if inbox.under_way > 0 { Some(Instant::now()) } else { inbox.stirred }
    }

    /// Its messages, in order of arrival.
    pub fn take(&self) -> Vec<Message> {
        std::mem::take(&mut self.shared.inbox().messages)
    }

    /// Why something that the app tried since the last asking gave no message.
    pub fn trouble(&self) -> Option<String> {
        self.shared.inbox().trouble.take()
    }

    /// Makes the HTTP sink ask `answers` how to answer each request from now on.
    pub fn answer_with(&self, answers: Answers) {
        self.shared.inbox().answers = Some(answers);
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.serving.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
