//! What is kept of a flow that failed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use playwright_rs::protocol::{ScreenshotOptions, TracingStartOptions};
use playwright_rs::server::channel_owner::ChannelOwner;
use serde_json::{Value, json};

use crate::question::Target;
use crate::{Failure, Visitor, artifact};

/// How long each part may take. The page may have failed by hanging.
const PART_PATIENCE: Duration = Duration::from_secs(15);

/// What shows how a flow failed. A part that could not be had is `None`, and is no further error.
#[derive(Clone, Debug, Default)]
pub struct Autopsy {
    /// A picture of the page.
    pub screenshot: Option<PathBuf>,
    /// A text file with the page's roles and names.
    pub accessibility_tree: Option<PathBuf>,
    /// Only after [`Visitor::start_tracing`]. It is not redacted, and holds the session's cookies.
    pub trace: Option<PathBuf>,
    /// The errors that the page logged or threw.
    pub console_errors: Vec<String>,
    /// The requests that failed, in words.
    pub failed_requests: Vec<String>,
}

impl Visitor {
    /// Starts the trace. A trace holds all that is typed, so call this after the login.
    pub async fn start_tracing(&mut self) -> Result<(), Failure> {
        if !self.is_tracing {
            let options = TracingStartOptions::default().snapshots(true);
            let start = async { Ok(self.context.tracing().await?.start(options).await?) };
            self.lifeline.guard(self.wait(None).patience, start).await?;
            self.is_tracing = true;
        }
        Ok(())
    }

    /// Writes the evidence into `dir`, and ends the trace.
    pub async fn autopsy(&mut self, dir: &Path, redact: &dyn Fn(&str) -> String) -> Autopsy {
        let was_tracing = std::mem::take(&mut self.is_tracing);
        let screenshot = async { Ok(self.page()?.screenshot(ScreenshotOptions::default()).await?) };
        let outline = async {
            let tree: String =
                self.ask(&Target::default(), json!({ "ask": "outline" }), self.wait(None)).await?;
            Ok(redact(&format!("# {}\n{tree}\n", self.url())).into_bytes())
        };
        // A tab that is waiting for a page would only use up the time that each part has.
        let (screenshot, accessibility_tree) = match self.unanswered()(self.settings.timeout) {
            Some(_) => (None, None),
            None => (
                self.keep(dir, "screenshot.png", screenshot).await,
                self.keep(dir, "accessibility.txt", outline).await,
            ),
        };
        let trace = if was_tracing { self.keep(dir, "trace.zip", self.finish_trace()).await } else { None };
        let redacted = |lines: &[String]| lines.iter().map(|line| redact(line)).collect();
        let traffic = self.traffic.lock();
        Autopsy {
            screenshot,
            accessibility_tree,
            trace,
            console_errors: redacted(&traffic.console_errors),
            failed_requests: redacted(&traffic.failed),
        }
    }

    async fn finish_trace(&self) -> Result<Vec<u8>, Failure> {
        let tracing = self.context.tracing().await?;
        let chunk: Value = tracing.channel().send("tracingStopChunk", json!({ "mode": "archive" })).await?;
        let bytes =
            artifact::read(&self.context, chunk["artifact"]["guid"].as_str().unwrap_or_default()).await;
        tracing.channel().send_no_result("tracingStop", json!({})).await?;
        bytes
    }

    async fn keep(
        &self,
        dir: &Path,
        name: &str,
        part: impl Future<Output = Result<Vec<u8>, Failure>>,
    ) -> Option<PathBuf> {
        let bytes = self.lifeline.guard(PART_PATIENCE, part).await.ok()?;
        let path = dir.join(name);
        // Nothing can take the secrets out of a picture or a trace, so only their owner may read them.
        let mut options = std::fs::OpenOptions::new();
        options.write(true).create(true).truncate(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        std::fs::create_dir_all(dir).and_then(|()| options.open(&path)?.write_all(&bytes)).ok().map(|()| path)
    }
}
