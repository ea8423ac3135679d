//! What a step adds to the reading of a page: its region, the regions that rules ignore, and what was sent.

use std::sync::Arc;

use scraper::ElementRef;
use serde_json::Value;
use url::Url;
use yardstick_golden::Region;
use yardstick_golden::value::KIND_KEY;
use yardstick_vocabulary::Vocabulary;

use super::{SentTexts, Source, own, region};
use crate::body::{parse_html, read_text};
use crate::own::{Marks, Sieve, Sifted, mask};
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
    /// What is taken out of replies, since the instance is shared.
    pub sifting: Option<Sifting>,
    /// What shows that the suite made a row.
    pub marks: Marks,
    sent: SentTexts,
}

/// What is taken out of the replies to one step.
#[derive(Clone)]
pub struct Sifting {
    label: String,
    keeps_only_own: bool,
    is_masked: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Sifting {
    /// For the step with this `label`. `is_masked` goes by the name of a field.
    pub fn new(
        label: &str,
        keeps_only_own: bool,
        is_masked: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        Sifting { label: label.to_owned(), keeps_only_own, is_masked: Arc::new(is_masked) }
    }
}

impl std::fmt::Debug for Sifting {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Sifting").field("label", &self.label).finish_non_exhaustive()
    }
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

    /// Takes other people's data out of `observation`, which is of `response` if it is a request's. `None` if its rows
    /// all count.
    pub fn sift(
        &self,
        response: Option<&Response>,
        observation: &mut Value,
        vocabulary: &Vocabulary,
    ) -> Option<Sifted> {
        let sifting = self.sifting.as_ref()?;
        let mut sieve = Sieve {
            marks: &self.marks,
            vocabulary,
            label: &sifting.label,
            left_out: 0,
            is_refusal: false,
            is_xml: false,
        };
        if sifting.keeps_only_own {
            match response.filter(|_| observation[KIND_KEY] == "html") {
                Some(page) => {
                    let read =
                        self.read_own(&page.text().unwrap_or_default(), &page.url, Source::Document, true);
                    (observation["body"], sieve.left_out) = read.unwrap_or_default();
                }
                None => sieve.reply(observation),
            }
            sieve.walked(observation);
        }
        observation.get_mut("body").into_iter().for_each(|body| mask(body, &self.marks, &*sifting.is_masked));
        sifting.keeps_only_own.then(|| sieve.result(observation))
    }

    fn read(&self, markup: &str, url: &Url, source: Source) -> Result<Value, PageError> {
        // A request's page is sifted only after its binds.
        let only_own = source == Source::Browser && self.sifting.as_ref().is_some_and(|it| it.keeps_only_own);
        Ok(self.read_own(markup, url, source, only_own)?.0)
    }

    /// The model of a page, or of `only_own` parts of it, and how many parts that leaves out.
    fn read_own(
        &self,
        markup: &str,
        url: &Url,
        source: Source,
        only_own: bool,
    ) -> Result<(Value, usize), PageError> {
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
        let left_out = if only_own { own::prune(&mut html, root, &self.marks) } else { 0 };
        let root = html.tree.get(root).and_then(ElementRef::wrap).ok_or(PageError::Regions(0))?;
        Ok((super::read(&html, root, url, source, &self.sent), left_out))
    }
}
