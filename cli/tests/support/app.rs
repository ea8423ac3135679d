//! A mock app on loopback, in this process.

use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::message::Delivery;
use super::{Reply, Request};

type Handler = dyn Fn(&Request) -> Reply + Send + Sync;

/// Stops listening when dropped.
pub struct App {
    /// Such as `http://127.0.0.1:41234`.
    pub url: String,
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

impl App {
    pub fn new(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> App {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let handler: Arc<Handler> = Arc::new(handler);
        let (requests, stopped) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicBool::new(false)));
        let (log, stop) = (requests.clone(), stopped.clone());
        let listening = thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !stop.load(Ordering::SeqCst)).flatten() {
                let (handler, log) = (handler.clone(), log.clone());
                thread::spawn(move || serve(stream, &*handler, &log));
            }
        });
        App { url: format!("http://{address}"), address, requests, stopped, listening: Some(listening) }
    }

    /// An app whose requests take turns at `state`.
    pub fn with_state<S: Send + 'static>(
        state: S,
        handler: impl Fn(&mut S, &Request) -> Reply + Send + Sync + 'static,
    ) -> App {
        let state = Mutex::new(state);
        App::new(move |request| handler(&mut state.lock().unwrap(), request))
    }

    /// Every request so far, in order.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn requests_to(&self, path: &str) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.path == path).collect()
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        if let (Ok(_wakes_it), Some(listening)) = (TcpStream::connect(self.address), self.listening.take()) {
            let _ = listening.join();
        }
    }
}

/// A loopback URL that refuses connections for as long as the socket lives, which is bound and not listening.
pub fn closed_port() -> (String, tokio::net::TcpSocket) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    (format!("http://{}", socket.local_addr().unwrap()), socket)
}

fn serve(mut stream: TcpStream, handler: &Handler, log: &Mutex<Vec<Request>>) -> io::Result<()> {
    let request = Request::read(&mut BufReader::new(&stream))?;
    log.lock().unwrap().push(request.clone());
    let reply = handler(&request);
    let mut head = format!("HTTP/1.1 {} Mock\r\nConnection: close\r\n", reply.status);
    if !reply.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("date")) {
        head += &format!("Date: {}\r\n", jiff::Timestamp::now().strftime("%a, %d %b %Y %T GMT"));
    }
    head.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    let whole = format!("{head}Content-Length: {}\r\n\r\n", reply.body.len()).into_bytes();
    match reply.delivery {
        Delivery::HangUp => Ok(()),
        Delivery::Never => stream.read(&mut [0]).map(drop),
        _ if request.method == "HEAD" => stream.write_all(&whole),
        Delivery::Whole => stream.write_all(&[whole, reply.body].concat()),
        Delivery::Truncated => stream.write_all(&[&whole, &reply.body[..reply.body.len() / 2]].concat()),
        Delivery::Endless => {
            stream.write_all(format!("{head}\r\n").as_bytes())?;
            loop {
                stream.write_all(&reply.body)?;
            }
        }
        Delivery::Chunked => {
            stream.write_all(format!("{head}Transfer-Encoding: chunked\r\n\r\n").as_bytes())?;
            for chunk in reply.body.chunks(7).chain([&[][..]]) {
                stream.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
            }
            Ok(())
        }
    }
}
