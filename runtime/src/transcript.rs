//! The whole requests and responses of one step, whether a probe or the browser sent them.

use std::time::Duration;

use yardstick_flows::Tapped;
use yardstick_probes::{Outgoing, Response};
use yardstick_suite::Step;

use crate::{Failure, Runner, StepRun};

/// One request with its response.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transcribed {
    /// What was sent.
    pub request: Outgoing,
    /// What came back. In the browser, only a success has its body.
    pub response: Response,
}

impl Transcribed {
    fn of_browser(Tapped { overheard, headers, body, .. }: Tapped) -> Option<Self> {
        let url: url::Url = overheard.url.parse().ok()?;
        Some(Transcribed {
            request: Outgoing {
                method: overheard.method,
                url: url.clone(),
                headers,
                body: Some(body).filter(|body| !body.is_empty()),
                follow: false,
                timeout: Duration::ZERO,
            },
            response: Response {
                url,
                status: overheard.status,
                headers: overheard.headers,
                body: overheard.body,
                redirects: Vec::new(),
            },
        })
    }
}

impl Runner<'_> {
    /// Runs `step`, and adds its requests to `transcript`. Those of a login are left out.
    pub(crate) async fn transcribe(
        &mut self,
        step: &Step,
        run: &mut StepRun,
        transcript: &mut Vec<Transcribed>,
    ) -> Result<(), Failure> {
        self.prepare(step, &step.actor, run).await?;
        let tap = match step.browser().and(self.boundaries.browser.visitor(&step.actor)) {
            Some(visitor) => Some(visitor.listen_to_pages().await?),
            None => None,
        };
        self.boundaries.http.transcript = Some(Vec::new());
        let performed = self.perform(step, &step.actor, run).await;
        transcript.extend(self.boundaries.http.transcript.take().into_iter().flatten());
        if let Some((tap, visitor)) = tap.zip(self.boundaries.browser.visitor(&step.actor)) {
            transcript
                .extend(visitor.release_whole(tap).await.into_iter().filter_map(Transcribed::of_browser));
        }
        performed.map(drop)
    }
}
