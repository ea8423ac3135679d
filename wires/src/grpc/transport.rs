//! One gRPC call as bytes. Each has a connection of its own, so none finds one that the server has closed.

use std::error::Error as _;
use std::sync::Arc;
use std::time::Duration;

use hyper::http::uri::PathAndQuery;
use hyper::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::bytes::{Buf, BufMut, Bytes};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use tokio::net::TcpStream;
use tokio::sync::{OnceCell, mpsc};
use tokio::task::JoinHandle;
use tokio_rustls::TlsConnector;
use tonic::codec::{Codec, CompressionEncoding, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};

use super::{Metadata, Settings};
use crate::error::root_cause;
use crate::{Stream, WireError};

const CONNECTING: Duration = Duration::from_secs(4);
/// The most messages that wait to be taken. The server is not read further until some are.
const BACKLOG: usize = 256;

/// What the server sends, not yet decoded.
#[derive(Debug)]
pub(super) enum Raw {
    Metadata(HeaderMap),
    Message(Bytes),
    End(Status),
}

/// Passes messages on as they are.
#[derive(Clone, Copy)]
struct Opaque;

impl Codec for Opaque {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Opaque;
    type Decoder = Opaque;

    fn encoder(&mut self) -> Opaque {
        Opaque
    }

    fn decoder(&mut self) -> Opaque {
        Opaque
    }
}

impl Encoder for Opaque {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, item: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&item);
        Ok(())
    }
}

impl Decoder for Opaque {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}

/// The way to one server.
#[derive(Debug)]
pub(super) struct Transport {
    pub settings: Settings,
    tls: OnceCell<Arc<rustls::ClientConfig>>,
}

/// A call that has begun. Dropping it cancels it.
#[derive(Debug)]
pub(super) struct RawCall {
    /// `None` once the client has said that it sends no more.
    pub outgoing: Option<mpsc::UnboundedSender<Vec<u8>>>,
    incoming: mpsc::Receiver<Result<Raw, WireError>>,
    tasks: [JoinHandle<()>; 2],
}

impl RawCall {
    pub fn send(&self, message: Vec<u8>) {
        // If the call has ended, its status tells why.
        let _ = self.outgoing.as_ref().map(|outgoing| outgoing.send(message));
    }

    pub async fn next(&mut self) -> Result<Raw, WireError> {
        self.incoming.recv().await.unwrap_or_else(|| Err(WireError::Broken("a call that has ended".into())))
    }
}

impl Drop for RawCall {
    fn drop(&mut self) {
        self.tasks.iter().for_each(JoinHandle::abort);
    }
}

fn tls_config(authorities: Option<&[u8]>) -> Result<Arc<rustls::ClientConfig>, WireError> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
        .add_parsable_certificates(CertificateDer::pem_slice_iter(authorities.unwrap_or_default()).flatten());
    #[expect(deprecated, reason = "the other provider needs CMake, and triples the time of a first build")]
    let mut config =
        rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(|error| WireError::Unsupported(error.to_string()))?
            .with_root_certificates(roots)
            .with_no_client_auth();
    config.alpn_protocols = vec![b"h2".to_vec()];
    Ok(config.into())
}

fn header_map(metadata: &Metadata) -> Result<HeaderMap, WireError> {
    let entry = |(name, value): &(String, String)| {
        let is_printable = value.bytes().all(|byte| (0x20..0x7f).contains(&byte));
        match (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            (Ok(name), Ok(value)) if is_printable => Ok((name, value)),
            _ => Err(WireError::Invalid(format!(
                "the metadata `{name}` must be printable ASCII; for other bytes, end its name in `-bin` and give base64"
            ))),
        }
    };
    metadata.iter().map(entry).collect()
}

impl Transport {
    pub fn new(settings: Settings) -> Self {
        Transport { settings, tls: OnceCell::new() }
    }

    async fn connect(&self) -> Result<Box<dyn Stream>, WireError> {
        let Settings { url, authorities, .. } = &self.settings;
        let unreachable = |error: std::io::Error| WireError::Unreachable(root_cause(&error));
        let host = url.host_str().unwrap_or("").trim_matches(['[', ']']);
        let stream = TcpStream::connect((host, url.port_or_known_default().unwrap_or(80))).await;
        let stream = stream.map_err(unreachable)?;
        stream.set_nodelay(true).map_err(unreachable)?;
        if url.scheme() != "https" {
            return Ok(Box::new(stream));
        }
        let config = self.tls.get_or_try_init(|| async { tls_config(authorities.as_deref()) }).await?;
        let name =
            ServerName::try_from(host.to_owned()).map_err(|error| WireError::Invalid(error.to_string()))?;
        Ok(Box::new(TlsConnector::from(config.clone()).connect(name, stream).await.map_err(unreachable)?))
    }

    /// Begins a call of the method `name`.
    pub async fn call(&self, name: &str, metadata: &Metadata) -> Result<RawCall, WireError> {
        let invalid = |error| WireError::Invalid(format!("`{name}` cannot be called: {error}"));
        let path = PathAndQuery::try_from(format!("/{name}")).map_err(invalid)?;
        let origin = Uri::try_from(self.settings.url.origin().ascii_serialization()).map_err(invalid)?;
        let (outgoing, mut to_send) = mpsc::unbounded_channel();
        let mut request = tonic::Request::new(futures_util::stream::poll_fn(move |cx| to_send.poll_recv(cx)));
        *request.metadata_mut() = MetadataMap::from_headers(header_map(metadata)?);

        let stream = tokio::time::timeout(CONNECTING, self.connect())
            .await
            .map_err(|_| WireError::Unreachable(format!("none within the limit of {CONNECTING:?}")))??;
        let (mut sender, connection) =
            hyper::client::conn::http2::handshake(TokioExecutor::new(), TokioIo::new(stream))
                .await
                .map_err(|error| broken(&error))?;
        let max_size = self.settings.max_size;
        let service = tower::service_fn(move |request| sender.send_request(request));
        let mut client = tonic::client::Grpc::with_origin(service, origin)
            .max_decoding_message_size(max_size)
            .accept_compressed(CompressionEncoding::Gzip)
            .accept_compressed(CompressionEncoding::Deflate);
        let (received, incoming) = mpsc::channel(BACKLOG);
        let reading = tokio::spawn(async move {
            let last = match forward(client.streaming(request, path, Opaque).await, &received).await {
                Ok(()) => Ok(Raw::End(Status::ok(""))),
                // A status that the server sent has no source.
                Err(status) if status.source().is_some() => Err(broken(&status)),
                Err(status) if is_over_our_limit(&status, max_size) => Err(WireError::too_large(max_size)),
                Err(status) if status.message().starts_with("Content is compressed with") => {
                    Err(WireError::Unsupported(
                        "the gRPC server compresses by other means than gzip or deflate".into(),
                    ))
                }
                Err(status) => {
                    let _ = received.send(Ok(Raw::Metadata(status.metadata().clone().into_headers()))).await;
                    Ok(Raw::End(status))
                }
            };
            let _ = received.send(last).await;
        });
        let driving = tokio::spawn(async move { drop(connection.await) });
        Ok(RawCall { outgoing: Some(outgoing), incoming, tasks: [reading, driving] })
    }
}

fn broken(error: &dyn std::error::Error) -> WireError {
    WireError::Broken(format!("a broken gRPC call: {}", root_cause(error)))
}

/// tonic tells of this by a status of its own making.
fn is_over_our_limit(status: &Status, max_size: usize) -> bool {
    let when_unpacked = format!("size limit, of {max_size} bytes, exceeded while decompressing message");
    status.message().ends_with(&when_unpacked)
        || status.code() == Code::OutOfRange
            && status.message().ends_with(&format!("the limit is: {max_size} bytes"))
}

/// Passes on all that comes before the status.
async fn forward(
    response: Result<tonic::Response<tonic::Streaming<Bytes>>, Status>,
    received: &mpsc::Sender<Result<Raw, WireError>>,
) -> Result<(), Status> {
    let (headers, mut messages, _) = response?.into_parts();
    let mut has_status = headers.contains_key("grpc-status");
    let _ = received.send(Ok(Raw::Metadata(headers.into_headers()))).await;
    while let Some(message) = messages.message().await? {
        let _ = received.send(Ok(Raw::Message(message))).await;
    }
    if let Some(trailers) = messages.trailers().await? {
        has_status |= trailers.contains_key("grpc-status");
        let _ = received.send(Ok(Raw::Metadata(trailers.into_headers()))).await;
    }
    if has_status { Ok(()) } else { Err(Status::from_error("it ended with no status".into())) }
}
