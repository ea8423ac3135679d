//! A browser that a person, or a script of theirs, works while it is watched.

use std::net::{Ipv4Addr, TcpListener};

use yardstick_flows::{Browser, Credentials, Launch, Recorder, Visitor};
use yardstick_probes::Jar;
use yardstick_suite::spec::{GestureSpec, StepSpec, Template};
use yardstick_suite::{BrowserStep, Suite, Text, parse_yaml};

use super::CaptureError;
use super::flow::Transcript;
use super::options::WindowOptions;
use crate::drafting::exchanges::{Draft, resolve};

/// An open browser whose use is being recorded. It closes when dropped.
#[derive(Debug)]
pub struct Window {
    /// Where a program connects to drive it, by the Chrome DevTools Protocol.
    pub debugging_url: Option<String>,
    options: WindowOptions,
    recorder: Recorder,
    visitor: Visitor,
    _browser: Browser,
}

impl Window {
    /// Launches a browser, signs the identity in, opens the first page and starts recording.
    pub async fn open(suite: &Suite, options: WindowOptions) -> Result<Window, CaptureError> {
        Window::open_with_cookies(suite, options, &Jar::default()).await
    }

    /// As [`open`](Self::open), in a browser that starts with `cookies`, such as those of the identity's `login`.
    pub async fn open_with_cookies(
        suite: &Suite,
        options: WindowOptions,
        cookies: &Jar,
    ) -> Result<Window, CaptureError> {
        let (actor, seeded) = (&options.actor, &options.seeded);
        let goto = parse_yaml(
            "the page",
            &StepSpec::from(GestureSpec::Goto(Template::source(&options.path))).to_yaml(),
        )
        .and_then(|node| BrowserStep::from_node(&node));
        let goto = goto.map_err(|error| CaptureError::Usage(error.to_string()))?;
        let login: Option<Vec<_>> = actor.browser_login.iter().map(|step| step.browser()).collect();
        let login = login.ok_or_else(|| {
            CaptureError::Usage(format!(
                "the `browser_login` of {} has requests; leave out `--as`, and sign in by hand",
                actor.name
            ))
        })?;
        let own = login.is_empty().then(|| actor.credentials()).into_iter().flatten();
        let mut texts = login.iter().copied().chain([&goto]).flat_map(BrowserStep::texts).chain(own);
        if let Some(text) = texts.find(|text| resolve(text, seeded).is_none()) {
            let problem = format!(
                "{}: `{}` has no value here\n  help: set its variable, or run the seed with `--seed`",
                text.at, text.source
            );
            return Err(CaptureError::Usage(problem));
        }
        let fill = |text: &Text| resolve(text, seeded).unwrap_or_default();
        let pair = |(name, value): &(Text, Text)| (fill(name), fill(value));
        let mut credentials =
            Credentials { basic: None, headers: suite.config.target.headers.iter().map(pair).collect() };
        if login.is_empty() {
            credentials.basic = actor.basic.as_ref().map(pair);
            let bearer = actor
                .bearer
                .iter()
                .map(|token| ("Authorization".to_owned(), format!("Bearer {}", fill(token))));
            credentials.headers.extend(bearer.chain(actor.headers.iter().map(pair)));
        }
        let unavailable = |error: &dyn std::fmt::Display| CaptureError::Unavailable(error.to_string());
        let free_port = || Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port());
        let debugging_port = options
            .is_driven
            .then(free_port)
            .transpose()
            .map_err(|error: std::io::Error| unavailable(&error))?;
        let launch = Launch {
            headed: !options.headless,
            debugging_port,
            server: None,
            ..Launch::new(&suite.config, &suite.root, &fill)
        };
        let browser = Browser::launch(&launch).await.map_err(|mut problem| {
            problem.cure =
                problem.cure.replace("leave out --headed", "give `--headless` and a command that drives it");
            unavailable(&problem)
        })?;
        let mut visitor = browser
            .visitor(options.base_url.as_str(), &credentials, None)
            .await
            .map_err(|error| unavailable(&error))?;
        visitor.adopt_cookies(cookies.cookies()).await.map_err(|error| unavailable(&error))?;
        for step in login.into_iter().chain([&goto]) {
            let performed = visitor.perform(step, &fill, &suite.root, None).await;
            performed.map_err(|failure| unavailable(&format!("{}: {failure}", step.label())))?;
        }
        let recorder = visitor.record().await.map_err(|error| unavailable(&error))?;
        let debugging_url = debugging_port.map(|port| format!("http://127.0.0.1:{port}"));
        Ok(Window { debugging_url, options: options.clone(), recorder, visitor, _browser: browser })
    }

    /// Waits until the person has closed it.
    pub async fn closed(&self) {
        self.visitor.abandoned().await;
    }

    /// Waits for what the last action led to.
    pub async fn linger(&self) {
        self.visitor.linger().await;
    }

    /// Drafts a flow called `name` from what has been done so far. Gives `None` if nothing has.
    pub fn flow(&self, suite: &Suite, name: &str) -> Option<Draft> {
        Transcript::new(suite, &self.options).draft(name, self.recorder.happenings())
    }
}
