//! The connection to a Playwright driver or server.
//!
//! `Playwright::launch` reads its driver's place from the environment, takes over Ctrl-C, and leaves calls
//! waiting for ever when the driver dies. So the connection is put together here, from parts that
//! `playwright-rs` exports but does not document. That is why its version is pinned exactly.

use std::collections::HashMap;
use std::path::Path;
use std::pin::Pin;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use playwright_rs::server::connection::{Connection, ConnectionLike};
use playwright_rs::server::transport::{
    PipeTransport, TransportReceiver, TransportSender, WebSocketTransport,
};
use playwright_rs::{Error, Result};
use serde_json::Value;
use tokio::process::{Child, Command};
use tokio::sync::{mpsc, watch};

use crate::Failure;

/// How long the driver may take to close its browser.
const EXIT_GRACE: Duration = Duration::from_secs(5);

/// Whether the browser and its driver are still there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lifeline(watch::Sender<bool>);

impl Lifeline {
    pub fn cut(&self) {
        self.0.send_replace(true);
    }

    async fn lost(&self) {
        // The channel cannot close while `self` holds a sender.
        let _ = self.0.subscribe().wait_for(|is_cut| *is_cut).await;
    }

    /// Runs `work`, but never for longer than `limit` or than the browser lives.
    pub async fn guard<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = std::result::Result<T, Failure>>,
    ) -> std::result::Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.lost() => Err(Failure::lost()),
            result = tokio::time::timeout(limit, Box::pin(work)) => result.unwrap_or_else(|_| {
                Err(Failure::new("the page to respond", format!("it did not within {limit:?}")))
            }),
        }
    }
}

/// Marks the questions put to a page as internal. A trace would else copy the page twice for each poll.
struct Discreet<S>(S);

impl<S: TransportSender> TransportSender for Discreet<S> {
    fn send(&mut self, mut message: Value) -> Pin<Box<dyn Future<Output = Result<()>> + Send + '_>> {
        if message["method"] == "textContent" {
            message["metadata"]["internal"] = true.into();
        }
        self.0.send(message)
    }
}

pub(crate) struct Link {
    pub connection: Arc<Connection>,
    pub lifeline: Lifeline,
    driver: Option<Child>,
}

impl Link {
    /// Starts a driver. It closes its browser and ends when its input does, however this process ends.
    pub fn spawn(node: &Path, script: &Path) -> Result<Link> {
        let mut command = Command::new(node);
        command
            .arg(script)
            .arg("run-driver")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        // Ctrl-C must not reach it before a flow's clean-up has run.
        #[cfg(unix)]
        command.process_group(0);
        let mut driver = command.kill_on_drop(true).spawn()?;
        let (input, output) = driver.stdin.take().zip(driver.stdout.take()).ok_or(Error::ChannelClosed)?;
        let (transport, messages) = PipeTransport::new(input, output);
        Ok(Link::over(transport.into_parts(), messages, Some(driver)))
    }

    pub async fn connect(server: &str) -> Result<Link> {
        let headers = HashMap::from([("x-playwright-browser".to_owned(), "chromium".to_owned())]);
        let (transport, messages) = WebSocketTransport::connect(server, Some(headers)).await?;
        Ok(Link::over(transport.into_parts(), messages, None))
    }

    fn over(
        (sender, receiver): (impl TransportSender + 'static, impl TransportReceiver + 'static),
        messages: mpsc::Receiver<Value>,
        driver: Option<Child>,
    ) -> Link {
        let connection = Arc::new(Connection::new(Discreet(sender), receiver, messages));
        let lifeline = Lifeline::default();
        let (running, watched) = (connection.clone(), lifeline.clone());
        tokio::spawn(async move {
            running.run().await;
            watched.cut();
        });
        Link { connection, lifeline, driver }
    }

    pub async fn close(mut self) {
        self.connection.close_writer();
        if let Some(mut driver) = self.driver.take()
            && tokio::time::timeout(EXIT_GRACE, driver.wait()).await.is_err()
        {
            let _ = driver.kill().await;
        }
    }
}

/// Blocks for a moment, so that the browser is gone before this process is. A driver that overstays is
/// killed, and Chromium then ends with its pipe.
impl Drop for Link {
    fn drop(&mut self) {
        self.lifeline.cut();
        let is_ending = self.connection.close_writer();
        let started = Instant::now();
        while is_ending
            && started.elapsed() < EXIT_GRACE
            && self.driver.as_mut().is_some_and(|driver| matches!(driver.try_wait(), Ok(None)))
        {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
