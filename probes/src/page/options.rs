//! What a step adds to the reading of a page: its region, the regions that rules ignore, and what was sent.

use scraper::ElementRef;
use serde_json::Value;
use url::Url;
use yardstick_golden::Region;
use yardstick_golden::value::KIND_KEY;

use super::{SentTexts, Source, region};
use crate::body::{parse_html, read_text};
use crate::{ProbeError, Response};

/// Why a page could not be read as its step asks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PageError {
    /// The reply is not HTML, and so has no region.
    #[error("a reply that is no page")]
    NoPage,
    /// This many elements fit the step's region, and not one.
    #[error("{0} such regions")]
    Regions(usize),
    /// The page is beyond a limit.
    #[error(transparent)]
    Unreadable(#[from] ProbeError),
}

/// How the pages of one step are read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PageOptions {
    /// The only part of the page that counts.
    pub region: Option<Region>,
    /// The parts that do not count.
    pub ignored: Vec<Region>,
    sent: SentTexts,
}

impl PageOptions {
    /// Notes a text that the suite has sent. From then on, a page lists where it has become markup or code.
    pub fn note_sent(&mut self, text: &str) {
        self.sent.add(text);
    }

    /// Reads the body in `observation` again from `response`, if these options could change it.
    pub fn apply(&self, response: &Response, observation: &mut Value) -> Result<(), PageError> {
        if self.region.is_none() && self.ignored.is_empty() && self.sent.is_empty() {
            return Ok(());
        }
        let text = response.text().unwrap_or_default();
        match observation[KIND_KEY].as_str().unwrap_or("") {
            "html" => observation["body"] = self.read(&text, &response.url, Source::Document)?,
            _ if self.region.is_some() => return Err(PageError::NoPage),
            "json" | "xml" | "xml-rpc" | "events" if text.contains(['<', '\\']) => {
                let mut parts = read_text(&response.media(), &text, &response.url, &self.sent)?;
                observation["body"] = parts.remove("body").unwrap_or_default();
            }
            _ => {}
        }
        Ok(())
    }

    /// The body of a snapshot, from the markup that the browser gave for what it shows at `url`.
    pub fn snapshot(&self, markup: &str, url: &Url) -> Result<Value, PageError> {
        self.read(markup, url, Source::Browser)
    }

    fn read(&self, markup: &str, url: &Url, source: Source) -> Result<Value, PageError> {
        let mut html = parse_html(markup)?;
        let root = match self.region.as_ref().map(|region| region::find(region, &html)).as_deref() {
            None => html.root_element().id(),
            Some([only]) => *only,
            Some(found) => return Err(PageError::Regions(found.len())),
        };
        let ignored: Vec<_> = self.ignored.iter().flat_map(|region| region::find(region, &html)).collect();
        for id in ignored.into_iter().filter(|id| *id != root) {
            html.tree.get_mut(id).iter_mut().for_each(|node| node.detach());
        }
        let root = html.tree.get(root).and_then(ElementRef::wrap).ok_or(PageError::Regions(0))?;
        Ok(super::read(&html, root, url, source, &self.sent))
    }
}
