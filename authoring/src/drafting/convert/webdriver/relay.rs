//! What a client starts in place of chromedriver: a port that leads to the tap.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

/// The port that chromedriver takes if it is told none.
const USUAL_PORT: u16 = 9515;
const SHUTDOWN: &[u8] = b"GET /shutdown";

/// Passes one connection on. It says whether that asked the driver to shut down.
async fn pass_on(mut client: TcpStream, tap: SocketAddr) -> io::Result<bool> {
    let mut start = [0; 4096];
    let length = client.read(&mut start).await?;
    if start.starts_with(SHUTDOWN) {
        client.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n").await?;
        return Ok(true);
    }
    let mut tap = TcpStream::connect(tap).await?;
    client.set_nodelay(true)?;
    tap.set_nodelay(true)?;
    tap.write_all(&start[..length]).await?;
    tokio::io::copy_bidirectional(&mut client, &mut tap).await.map(|_| false)
}

/// Listens on the port that chromedriver's `arguments` name, until the client shuts it down or the tap has gone.
pub async fn relay(tap_port: u16, arguments: &[String]) -> io::Result<()> {
    let port = arguments.iter().find_map(|argument| argument.strip_prefix("--port=")?.parse().ok());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(USUAL_PORT))).await?;
    let tap = SocketAddr::from((Ipv4Addr::LOCALHOST, tap_port));
    let mut connections = tokio::task::JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => drop(connections.spawn(pass_on(accepted?.0, tap))),
            Some(Ok(Ok(true))) = connections.join_next() => return Ok(()),
            () = tokio::time::sleep(Duration::from_secs(1)) => {
                if TcpStream::connect(tap).await.is_err() {
                    return Ok(());
                }
            }
        }
    }
}
