//! One running Chromium.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use playwright_rs::LaunchOptions;
use playwright_rs::protocol::{self, Playwright};
use playwright_rs::server::channel_owner::ChannelOwner;
use playwright_rs::server::connection::{ConnectionExt, ConnectionLike};
use url::Url;
use yardstick_golden::time::Zone;
use yardstick_suite::{BrowserSettings, Config};

use crate::failure::summary;
use crate::link::{Lifeline, Link};
use crate::traffic::LongPolls;
use crate::{Credentials, Failure, Fill, StorageState, Unavailable, Visitor, installation, question};

/// How long starting a browser or a context may take on a busy machine.
const START_PATIENCE: Duration = Duration::from_secs(60);

/// A test run has no business with the browser's maker.
const QUIET_FLAGS: [&str; 6] = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--no-pings",
];

/// How to start a browser.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Whether the browser's window is shown.
    pub headed: bool,
    /// The suite's `[browser]` settings.
    pub settings: BrowserSettings,
    /// `settings.server`, filled in.
    pub server: Option<String>,
    /// The time zone that pages see.
    pub zone: Zone,
    /// A port on loopback at which another program may drive a local browser.
    pub debugging_port: Option<u16>,
}

impl Launch {
    /// What a suite asks for, without a window. A relative `executable` is taken from the suite's folder.
    pub fn new(config: &Config, suite_root: &Path, fill: Fill) -> Launch {
        let mut settings = config.browser.clone();
        if let Some(path) = settings.executable.as_mut().filter(|path| path.components().count() > 1) {
            *path = suite_root.join(&path);
        }
        Launch {
            headed: false,
            server: settings.server.as_ref().map(fill),
            settings,
            zone: config.zone.clone(),
            debugging_port: None,
        }
    }
}

impl Default for Launch {
    fn default() -> Self {
        Launch {
            headed: false,
            settings: BrowserSettings::default(),
            server: None,
            zone: Zone::UTC,
            debugging_port: None,
        }
    }
}

/// Dropping it ends the browser too, but blocks while it does; [`Browser::close`] does not.
pub struct Browser {
    link: Link,
    pub(crate) chromium: protocol::Browser,
    pub(crate) launch: Launch,
    pub(crate) long_polls: LongPolls,
}

impl Browser {
    /// Starts Chromium, or connects to a server. The driver is installed first if it is missing.
    pub async fn launch(launch: &Launch) -> Result<Browser, Unavailable> {
        match &launch.server {
            Some(server) => Self::remote(server, launch).await,
            None => Self::local(launch).await,
        }
    }

    async fn local(launch: &Launch) -> Result<Browser, Unavailable> {
        let executable = installation::chromium(launch.settings.executable.as_deref(), launch.headed)?;
        let (node, _) = installation::node().await?;
        let script = installation::driver(&installation::cache()?).await?;
        let cure = match launch.headed {
            true => "a window needs a display; without one, leave out --headed".to_owned(),
            false => format!("run `{} --headless --dump-dom about:blank` to see why", executable.display()),
        };
        let failed = |why: String| Unavailable::new(format!("the browser did not start: {why}"), &cure);
        let link = Link::spawn(&node, &script).map_err(|error| failed(summary(&error)))?;
        let debugging = launch.debugging_port.map(|port| format!("--remote-debugging-port={port}"));
        let options = LaunchOptions::new()
            .executable_path(executable.to_string_lossy().into_owned())
            .headless(!launch.headed)
            .args(QUIET_FLAGS.map(str::to_owned).into_iter().chain(debugging).collect());
        let start = async { Ok(playwright(&link).await?.chromium().launch_with_options(options).await?) };
        let chromium =
            link.lifeline.guard(START_PATIENCE, start).await.map_err(|failure| failed(failure.actual))?;
        Self::equip(link, chromium, launch).await.map_err(|failure| failed(failure.actual))
    }

    async fn remote(server: &str, launch: &Launch) -> Result<Browser, Unavailable> {
        let failed = |why: String| {
            // The rest of the address may be a token.
            let host = Url::parse(server).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
            Unavailable::new(
                format!("the Playwright server {host} gave no browser: {}", why.replace(server, &host)),
                format!("start one with `npx playwright@{} run-server`", installation::DRIVER_VERSION),
            )
        };
        let link = tokio::time::timeout(START_PATIENCE, Link::connect(server))
            .await
            .map_err(|_| failed("it does not answer".to_owned()))?
            .map_err(|error| failed(summary(&error)))?;
        let find = async {
            let playwright = playwright(&link).await?;
            let guid = playwright.initializer()["preLaunchedBrowser"]["guid"].as_str().unwrap_or_default();
            Ok(link.connection.get_typed(guid).await?)
        };
        let chromium =
            link.lifeline.guard(START_PATIENCE, find).await.map_err(|failure| failed(failure.actual))?;
        Self::equip(link, chromium, launch).await.map_err(|failure| failed(failure.actual))
    }

    async fn equip(link: Link, chromium: protocol::Browser, launch: &Launch) -> Result<Browser, Failure> {
        link.connection
            .selectors()
            .register(question::ENGINE, &question::engine_source(), Some(true))
            .await?;
        let lifeline = link.lifeline.clone();
        let on_disconnected = move || {
            lifeline.cut();
            std::future::ready(Ok(()))
        };
        chromium.on_disconnected(on_disconnected).await?;
        Ok(Browser { link, chromium, launch: launch.clone(), long_polls: LongPolls::default() })
    }

    /// The browser's version.
    pub fn version(&self) -> &str {
        self.chromium.version()
    }

    /// Opens a clean context on the app at `base_url`, which may have a path prefix.
    pub async fn visitor(
        &self,
        base_url: &str,
        credentials: &Credentials,
        saved: Option<&StorageState>,
    ) -> Result<Visitor, Failure> {
        self.lifeline().guard(START_PATIENCE, Visitor::open(self, base_url, credentials, saved)).await
    }

    pub(crate) fn lifeline(&self) -> &Lifeline {
        &self.link.lifeline
    }

    /// Closes the browser, and waits for it to end.
    pub async fn close(self) {
        self.link.close().await;
    }
}

async fn playwright(link: &Link) -> playwright_rs::Result<Playwright> {
    let root = link.connection.initialize_playwright().await?;
    link.connection.get_typed(root.guid()).await
}

impl fmt::Debug for Browser {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Browser").field("version", &self.version()).finish_non_exhaustive()
    }
}
