//! A body that passes through the proxy as it comes, while a copy of it is kept.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use tokio::sync::OwnedSemaphorePermit;

use super::options::LeftOut;
use super::request::Queue;

/// The most bytes of one body that are compared.
pub(super) const MAX_BODY: usize = 4 << 20;

/// A whole body with its share of the queue's bytes, or why there is none.
pub(super) type Copied = Result<(Vec<u8>, Option<OwnedSemaphorePermit>), LeftOut>;

struct Copier {
    copied: Copied,
    queue: Queue,
    on_end: Box<dyn FnOnce(Copied) + Send + Sync>,
}

impl Copier {
    fn add(&mut self, data: &[u8]) {
        let Ok((bytes, held)) = &mut self.copied else { return };
        match self.queue.room(data.len()) {
            _ if bytes.len() + data.len() > MAX_BODY => self.copied = Err(LeftOut::Unbounded),
            None => self.copied = Err(LeftOut::Dropped),
            Some(room) => {
                bytes.extend_from_slice(data);
                match held {
                    Some(held) => held.merge(room),
                    None => *held = Some(room),
                }
            }
        }
    }
}

/// The default one is empty.
#[derive(Default)]
pub(super) struct Passing {
    /// `None` once it has ended.
    inner: Option<Incoming>,
    copier: Option<Copier>,
}

impl Passing {
    pub fn of(inner: Incoming) -> Self {
        Passing { inner: Some(inner), copier: None }
    }

    /// The same body. `on_end` gets its copy when it has passed, or has been given up.
    pub fn copying(mut self, queue: &Queue, on_end: impl FnOnce(Copied) + Send + Sync + 'static) -> Self {
        self.copier =
            Some(Copier { copied: Ok((Vec::new(), None)), queue: queue.clone(), on_end: Box::new(on_end) });
        if self.is_end_stream() {
            self.end();
        }
        self
    }

    fn end(&mut self) {
        let is_whole = self.is_end_stream();
        if let Some(Copier { copied, on_end, .. }) = self.copier.take() {
            on_end(if is_whole { copied } else { Err(LeftOut::Unbounded) });
        }
    }
}

impl Body for Passing {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some(inner) = &mut self.inner else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(inner).poll_frame(context));
        match (&frame, &mut self.copier) {
            (Some(Ok(frame)), Some(copier)) => frame.data_ref().into_iter().for_each(|data| copier.add(data)),
            (None, _) => self.inner = None,
            _ => {}
        }
        // The client's next request must not overtake this one in the queue.
        if self.is_end_stream() {
            self.end();
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.inner.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.as_ref().map_or(SizeHint::with_exact(0), Body::size_hint)
    }
}

impl Drop for Passing {
    fn drop(&mut self) {
        self.end();
    }
}
