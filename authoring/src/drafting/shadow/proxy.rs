//! A reverse proxy in front of the legacy app, which queues a copy of each exchange.
//!
//! It has a thread of its own and never waits for the queue, so neither the rewrite nor judging can hold up a client.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyper::body::{Body, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderMap, HeaderValue, UPGRADE};
use hyper::http::uri::{Authority, Scheme};
use hyper::server::conn::http1;
use hyper::{Response, StatusCode, Uri, Version};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{oneshot, watch};
use url::{Position, Url};
use yardstick_suite::Location;

use super::copy::{Copied, Passing};
use super::options::{LeftOut, ShadowError};
use super::request::{Answer, HOP_HEADERS, Headers, Queue, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Servers close idle connections, some after a second.
const IDLE_TIMEOUT: Duration = Duration::from_millis(900);
/// How long a client may take over a request's head, or stay silent between two requests.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
/// How long the requests that are under way may take once the proxy is stopped.
const GRACE: Duration = Duration::from_secs(5);
/// The pause after a connection could not be taken, as when there are too many open files.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
const MAX_HEADERS: usize = 500;
/// What a report calls the place that the requests come from.
const PLACE: &str = "request";

struct Relay {
    kept: Client<HttpConnector, Passing>,
    /// For requests that cannot be sent again if the app has just closed a kept connection.
    single_use: Client<HttpConnector, Passing>,
    legacy: Authority,
    queue: Queue,
    count: AtomicUsize,
}

fn client(most_idle: usize) -> Client<HttpConnector, Passing> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .pool_max_idle_per_host(most_idle)
        .http1_preserve_header_case(true)
        .http1_max_headers(MAX_HEADERS)
        // Old apps write sloppy headers, and browsers read them.
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .build(connector)
}

fn copy_of(headers: &HeaderMap) -> Headers {
    let text = |value: &HeaderValue| {
        let latin1 = |_| value.as_bytes().iter().map(|byte| char::from(*byte)).collect();
        str::from_utf8(value.as_bytes()).map_or_else(latin1, str::to_owned)
    };
    headers.iter().map(|(name, value)| (name.as_str().to_owned(), text(value))).collect()
}

/// Takes out the headers of one connection. An upgrade is passed on, and so is the word that a body comes in chunks.
fn remove_hop_headers(headers: &mut HeaderMap, is_upgrade: bool) {
    for name in HOP_HEADERS.into_iter().filter(|name| *name != "transfer-encoding") {
        if !(is_upgrade && (name == CONNECTION || name == UPGRADE)) {
            headers.remove(name);
        }
    }
}

fn add_forwarded_for(headers: &mut HeaderMap, client: IpAddr) {
    let earlier = headers.get_all("x-forwarded-for").iter().filter_map(|value| value.to_str().ok());
    let all: Vec<_> = earlier.map(str::to_owned).chain([client.to_string()]).collect();
    headers.extend(
        HeaderValue::try_from(all.join(", "))
            .ok()
            .map(|it| (hyper::header::HeaderName::from_static("x-forwarded-for"), it)),
    );
}

fn refusal(status: StatusCode) -> Response<Passing> {
    let mut response = Response::new(Passing::default());
    *response.status_mut() = status;
    response
}

impl Relay {
    async fn forward(&self, request: hyper::Request<Passing>) -> Option<Response<Incoming>> {
        if !request.method().is_safe() || !request.body().is_end_stream() {
            return self.single_use.request(request).await.ok();
        }
        let head = request.into_parts().0;
        match self.kept.request(hyper::Request::from_parts(head.clone(), Passing::default())).await {
            Err(error) if !error.is_connect() => {
                self.single_use.request(hyper::Request::from_parts(head, Passing::default())).await.ok()
            }
            result => result.ok(),
        }
    }

    async fn pass(&self, mut request: hyper::Request<Incoming>, client: IpAddr) -> Response<Passing> {
        // Whatever host a request names, it goes to the legacy app.
        let Some(target) = request.uri().path_and_query().filter(|it| it.as_str().starts_with('/')).cloned()
        else {
            return refusal(StatusCode::BAD_REQUEST);
        };
        let upgrade = request.headers().contains_key(UPGRADE).then(|| hyper::upgrade::on(&mut request));
        let (mut head, body) = request.into_parts();
        let uri =
            Uri::builder().scheme(Scheme::HTTP).authority(self.legacy.clone()).path_and_query(target.clone());
        let Ok(uri) = uri.build() else { return refusal(StatusCode::BAD_REQUEST) };
        (head.uri, head.version) = (uri, Version::HTTP_11);
        remove_hop_headers(&mut head.headers, upgrade.is_some());
        add_forwarded_for(&mut head.headers, client);

        let line = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        let (mut body, mut copy) = (Passing::of(body), None);
        if self.queue.wants(head.method.as_str()) {
            let at = Location { line, ..Location::file(PLACE) };
            let seen = Request::new(at, head.method.as_str(), target.as_str());
            let (sender, sent) = oneshot::channel();
            body = body.copying(&self.queue, |copied| drop(sender.send(copied)));
            copy = Some((Request { headers: copy_of(&head.headers), ..seen }, sent));
        }
        let Some(mut response) = self.forward(hyper::Request::from_parts(head, body)).await else {
            copy.inspect(|_| self.queue.losses.count(LeftOut::Unanswered));
            return refusal(StatusCode::BAD_GATEWAY);
        };
        let upgrade = upgrade.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS);
        let is_upgrade = upgrade.is_some();
        if let Some(near) = upgrade {
            let far = hyper::upgrade::on(&mut response);
            tokio::spawn(async {
                let (near, far) = tokio::try_join!(near, far).ok()?;
                tokio::io::copy_bidirectional(&mut TokioIo::new(near), &mut TokioIo::new(far)).await.ok()
            });
        }
        let (mut head, body) = response.into_parts();
        remove_hop_headers(&mut head.headers, is_upgrade);
        head.version = Version::HTTP_11;
        let media_type = head.headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        let (is_stream, mut body) =
            (is_upgrade || media_type.starts_with(b"text/event-stream"), Passing::of(body));
        match copy {
            Some(_) if is_stream => self.queue.losses.count(LeftOut::Unbounded),
            Some((request, sent)) => {
                let answer =
                    Answer { status: head.status.as_u16(), headers: copy_of(&head.headers), body: vec![] };
                let queue = self.queue.clone();
                body = body.copying(&self.queue, move |got| match completed(request, sent, answer, got) {
                    Ok(request) => queue.offer(request),
                    Err(reason) => queue.losses.count(reason),
                });
            }
            None => {}
        }
        Response::from_parts(head, body)
    }

    async fn serve(self: Arc<Self>, stream: TcpStream, client: IpAddr, mut stop: watch::Receiver<()>) {
        let _ = stream.set_nodelay(true);
        let service = hyper::service::service_fn(|request| async {
            Ok::<_, Infallible>(self.pass(request, client).await)
        });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_headers(MAX_HEADERS);
        let connection = builder
            .preserve_header_case(true)
            .half_close(true)
            .serve_connection(TokioIo::new(stream), service);
        let mut connection = std::pin::pin!(connection.with_upgrades());
        tokio::select! {
            _ = connection.as_mut() => return,
            _ = stop.changed() => connection.as_mut().graceful_shutdown(),
        }
        let _ = connection.await;
    }

    async fn listen(self: Arc<Self>, listener: TcpListener, mut stopped: oneshot::Receiver<()>) {
        let stop = watch::Sender::new(());
        loop {
            tokio::select! {
                _ = &mut stopped => break,
                accepted = listener.accept() => match accepted {
                    Ok((stream, client)) => drop(tokio::spawn(self.clone().serve(stream, client.ip(), stop.subscribe()))),
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                },
            }
        }
        drop(listener);
        stop.send_replace(());
        let _ = tokio::time::timeout(GRACE, stop.closed()).await;
    }
}

/// `request` with the body that it `sent`, and with `answer` and the body that it `got`.
fn completed(
    request: Request,
    mut sent: oneshot::Receiver<Copied>,
    answer: Answer,
    got: Copied,
) -> Result<Request, LeftOut> {
    let ((sent, room), (body, more_room)) = (sent.try_recv().unwrap_or(Err(LeftOut::Unbounded))?, got?);
    let _room = room.into_iter().chain(more_room).collect();
    Ok(Request { body: Some(sent), answer: Some(Answer { body, ..answer }), _room, ..request })
}

/// Starts a proxy at `address`, and gives the address that it got. It stops when the sender is dropped, and then lets go
/// of `queue`.
pub(super) fn start(
    address: SocketAddr,
    legacy: &Url,
    queue: Queue,
) -> Result<(SocketAddr, oneshot::Sender<()>), ShadowError> {
    let authority = legacy[Position::BeforeHost..Position::AfterPort].parse().ok();
    let authority = authority.filter(|_| legacy.scheme() == "http").ok_or_else(|| {
        ShadowError::Usage("the proxy speaks plain HTTP to the legacy app\n  help: put it behind whatever ends TLS, and give an `http://` URL".into())
    })?;
    let refused = |error| ShadowError::Usage(format!("cannot listen on {address}: {error}"));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(refused)?;
    let bound = {
        let _inside = runtime.enter();
        let listener = std::net::TcpListener::bind(address);
        listener.and_then(|it| {
            it.set_nonblocking(true).and_then(|()| Ok((it.local_addr()?, TcpListener::from_std(it)?)))
        })
    };
    let (address, listener) = match bound {
        Ok(bound) => bound,
        Err(error) => {
            runtime.shutdown_background();
            return Err(refused(error));
        }
    };
    let relay =
        Relay { kept: client(usize::MAX), single_use: client(0), legacy: authority, queue, count: 0.into() };
    let (stop, stopped) = oneshot::channel();
    std::thread::spawn(move || runtime.block_on(Arc::new(relay).listen(listener, stopped)));
    Ok((address, stop))
}
