//! A visitor's tabs.

use playwright_rs::protocol::Page;
use playwright_rs::server::channel_owner::ChannelOwner;
use yardstick_suite::Tab;

use crate::waiting::Wait;
use crate::{Failure, Visitor};

impl Visitor {
    /// The current tab. When a pop-up closes itself, that is the one before it again.
    pub(crate) fn page(&self) -> Result<&Page, Failure> {
        let open = self.visited.iter().rfind(|page| !page.is_closed());
        open.ok_or_else(|| Failure::new("an open tab", "every tab has been closed"))
    }

    fn open_tabs(&self) -> Vec<Page> {
        self.context.pages().into_iter().filter(|page| !page.is_closed()).collect()
    }

    pub(crate) async fn switch_tab(&mut self, tab: Tab, wait: Wait) -> Result<(), Failure> {
        let is_new = |page: &Page| self.visited.iter().all(|visited| visited.guid() != page.guid());
        let (page, expected) = match tab {
            Tab::New => (
                wait.until(async || Ok(self.open_tabs().into_iter().find(is_new))).await?,
                "a new tab".to_owned(),
            ),
            Tab::Number(number) => {
                let numbered = async || Ok(self.open_tabs().into_iter().nth(number.saturating_sub(1)));
                (wait.until(numbered).await?, format!("a tab number {number}"))
            }
            Tab::Close => {
                let closing = self.page()?;
                let is_other = |page: &&Page| !page.is_closed() && page.guid() != closing.guid();
                let previous = self.visited.iter().rfind(is_other).cloned();
                if previous.is_some() {
                    closing.close().await?;
                }
                (previous, "an earlier tab to return to".to_owned())
            }
        };
        let page = page.ok_or_else(|| {
            let urls: Vec<_> = self.open_tabs().iter().map(|page| self.base.relative(&page.url())).collect();
            Failure::new(expected, format!("the open tabs are at {}", urls.join(", ")))
        })?;
        page.bring_to_front().await?;
        self.visited.push(page);
        Ok(())
    }
}
