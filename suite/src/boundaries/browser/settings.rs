//! `[browser]` in `yardstick.toml`.

use std::path::PathBuf;
use std::time::Duration;

use crate::config::setting;
use crate::{Node, SuiteError, Text};

/// How flows start and use the browser.
#[derive(Clone, Debug)]
pub struct BrowserSettings {
    /// Chromium or Chrome; by default, the first that is found.
    pub executable: Option<PathBuf>,
    /// The `ws://` address of a Playwright server. It often holds a token, so it may use `${env:NAME}`.
    pub server: Option<Text>,
    /// How long a step waits for its condition.
    pub timeout: Duration,
    /// How many more times a failed flow is run.
    pub retries: usize,
    /// Width and height, in CSS pixels.
    pub viewport: (u32, u32),
    /// Fixed by default, so that a verdict does not depend on the machine's language.
    pub locale: String,
    /// The attribute that `test_id` reads.
    pub test_id: String,
}

impl Default for BrowserSettings {
    fn default() -> Self {
        BrowserSettings {
            executable: None,
            server: None,
            timeout: Duration::from_secs(5),
            retries: 0,
            viewport: (1280, 720),
            locale: "en-US".to_owned(),
            test_id: "data-testid".to_owned(),
        }
    }
}

impl BrowserSettings {
    pub(crate) fn parse(node: &Node) -> Result<Self, SuiteError> {
        let keys = ["executable", "server", "timeout", "retries", "viewport", "locale", "test_id"];
        let fields = node.fields("`[browser]`", &keys)?;
        fields.one_of(&["executable", "server"])?;
        let word = |key| fields.optional(key, |node| Ok(node.words(&format!("`{key}`"))?.to_owned()));
        let default = BrowserSettings::default();
        Ok(BrowserSettings {
            executable: word("executable")?.map(PathBuf::from),
            server: fields.optional("server", server)?,
            timeout: fields.optional("timeout", Node::duration)?.unwrap_or(default.timeout),
            retries: fields.optional("retries", Node::count)?.unwrap_or(default.retries),
            viewport: fields.optional("viewport", viewport)?.unwrap_or(default.viewport),
            locale: word("locale")?.unwrap_or(default.locale),
            test_id: word("test_id")?.unwrap_or(default.test_id),
        })
    }
}

fn server(node: &Node) -> Result<Text, SuiteError> {
    let text = setting(Text::parse(node)?)?;
    if ["ws://", "wss://", "${"].iter().any(|start| text.source.starts_with(start)) {
        Ok(text)
    } else {
        Err(node.error("this is no Playwright server's address").help("start it with `ws://` or `wss://`"))
    }
}

fn viewport(node: &Node) -> Result<(u32, u32), SuiteError> {
    let side = |text: &str| text.trim().parse().ok().filter(|pixels| (100..=10_000).contains(pixels));
    let size = node.str().ok().and_then(|text| text.split_once('x'));
    size.and_then(|(width, height)| side(width).zip(side(height))).ok_or_else(|| {
        node.error("this is no viewport")
            .help("write a width and a height from 100 to 10000, as in \"1280x720\"")
    })
}
