//! One end of a WebSocket, on a connection that HTTP has upgraded already.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message, handshake};

use crate::WireError;
use crate::error::root_cause;

/// The most messages that wait to be taken. The other side is not read further until some are.
const BACKLOG: usize = 256;
/// How long the other side has to confirm that the socket is closed.
const CLOSING: Duration = Duration::from_secs(1);
/// The code of a close frame that gives none.
const NO_CODE: u16 = 1005;
/// The code that browsers report for a connection that ended with no close frame.
const DROPPED: u16 = 1006;

/// One message. Pings and pongs are answered and left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Frame {
    /// A text message.
    Text(String),
    /// A binary message.
    Binary(Vec<u8>),
    /// The end, with its code and its reason.
    Close(u16, String),
}

/// A fresh value for `Sec-WebSocket-Key`.
pub fn new_key() -> String {
    handshake::client::generate_key()
}

/// The `Sec-WebSocket-Accept` that answers `key`.
pub fn accept_key(key: &str) -> String {
    handshake::derive_accept_key(key.as_bytes())
}

/// An open socket. A task of its own answers pings, whatever its owner is doing.
#[derive(Debug)]
pub struct Socket {
    outgoing: mpsc::UnboundedSender<Frame>,
    incoming: mpsc::Receiver<Result<Frame, WireError>>,
    task: JoinHandle<()>,
}

impl Socket {
    /// The client's end. It takes messages of up to `max_size` bytes.
    pub fn client(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, max_size: usize) -> Socket {
        Socket::new(Box::new(stream), Role::Client, max_size)
    }

    /// The server's end, once hyper has handed the connection over.
    pub async fn server(upgrade: hyper::upgrade::OnUpgrade, max_size: usize) -> Result<Socket, WireError> {
        let stream = upgrade.await.map_err(|error| WireError::Broken(root_cause(&error)))?;
        Ok(Socket::new(Box::new(hyper_util::rt::TokioIo::new(stream)), Role::Server, max_size))
    }

    fn new(stream: Box<dyn crate::Stream>, role: Role, max_size: usize) -> Socket {
        let ((outgoing, to_send), (received, incoming)) = (mpsc::unbounded_channel(), mpsc::channel(BACKLOG));
        let task = tokio::spawn(async move {
            let config =
                WebSocketConfig::default().max_message_size(Some(max_size)).max_frame_size(Some(max_size));
            pump(
                WebSocketStream::from_raw_socket(stream, role, Some(config)).await,
                to_send,
                received,
                max_size,
            )
            .await
        });
        Socket { outgoing, incoming, task }
    }

    /// Queues `frame` to be sent. If the socket has ended, [`next`](Self::next) tells.
    pub fn send(&self, frame: Frame) {
        let _ = self.outgoing.send(frame);
    }

    /// The next message. The last one is always a [`Frame::Close`] or an error. Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Result<Frame, WireError> {
        self.incoming.recv().await.unwrap_or(Ok(Frame::Close(DROPPED, String::new())))
    }

    /// Closes the socket, and gives the other side a second to confirm it.
    pub async fn close(mut self) {
        self.send(Frame::Close(1000, String::new()));
        let ended = async { while self.incoming.recv().await.is_some() {} };
        let _ = tokio::time::timeout(CLOSING, ended).await;
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn pump(
    mut socket: WebSocketStream<Box<dyn crate::Stream>>,
    mut to_send: mpsc::UnboundedReceiver<Frame>,
    received: mpsc::Sender<Result<Frame, WireError>>,
    max_size: usize,
) {
    loop {
        let message = tokio::select! {
            Some(frame) = to_send.recv() => {
                // A failure to write shows again when reading.
                let _ = socket.send(message_of(frame)).await;
                continue;
            }
            message = socket.next() => message,
        };
        let frame = match message {
            Some(Ok(Message::Text(text))) => Ok(Frame::Text(text.as_str().to_owned())),
            Some(Ok(Message::Binary(bytes))) => Ok(Frame::Binary(bytes.into())),
            Some(Ok(Message::Close(frame))) => {
                let _ = socket.flush().await;
                Ok(frame.map_or(Frame::Close(NO_CODE, String::new()), |frame| {
                    Frame::Close(frame.code.into(), frame.reason.as_str().to_owned())
                }))
            }
            Some(Ok(_)) => continue,
            Some(Err(Error::Capacity(_))) => Err(WireError::too_large(max_size)),
            Some(Err(error @ Error::Utf8(_))) => Err(WireError::Broken(format!("a broken message: {error}"))),
            Some(Err(_)) | None => return,
        };
        let is_last = matches!(frame, Ok(Frame::Close(..)) | Err(_));
        if received.send(frame).await.is_err() || is_last {
            return;
        }
    }
}

fn message_of(frame: Frame) -> Message {
    match frame {
        Frame::Text(text) => Message::text(text),
        Frame::Binary(bytes) => Message::binary(bytes),
        Frame::Close(NO_CODE | DROPPED, _) => Message::Close(None),
        Frame::Close(code, reason) => {
            Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() }))
        }
    }
}
