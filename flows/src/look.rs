//! Locators for what is on a page: all of it for `look`, and the nearest for a failure.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::question::Target;
use crate::waiting::{Calm, Wait};
use crate::{Failure, Visitor};

/// Something on the page that a flow can name.
#[derive(Clone, Debug)]
pub struct Usable {
    /// A locator that matches it alone, ready to paste.
    pub yaml: String,
    /// Where it leads, what it holds, and the like. It may be empty.
    pub note: String,
}

#[derive(Deserialize)]
struct Listed {
    locator: Value,
    note: String,
}

#[derive(Deserialize)]
struct Explanation {
    count: usize,
    /// The matches, or if there are none the nearest candidates.
    listed: Vec<Listed>,
    /// The part of the locator that matches nothing.
    missing: Option<Value>,
    hidden: Option<bool>,
}

impl Visitor {
    /// The controls, headings and messages of the current page and of its frames.
    pub async fn look(&mut self) -> Result<Vec<Usable>, Failure> {
        let wait = self.wait(None);
        let survey = async {
            self.settle(Calm::Thorough, wait).await?;
            let (mut usables, mut documents) = (Vec::new(), vec![Target::default()]);
            while let Some(document) = documents.pop() {
                for Listed { locator, note } in
                    self.ask_each(&document, json!({ "ask": "look" }), wait).await?
                {
                    let target = Target { locator, frame: document.frame.clone() };
                    usables.push(Usable { yaml: format!("{target:#}"), note });
                    if target.locator["role"] == "iframe" {
                        documents.push(Target { locator: Value::Null, frame: Some(target.into()) });
                    }
                }
            }
            Ok(usables)
        };
        self.lifeline.guard(wait.limit(), survey).await
    }

    /// What the page has for this target: its matches, or else what comes nearest.
    pub(crate) async fn explain(&self, target: &Target, wait: Wait) -> Result<String, Failure> {
        let target = self.missing_frame(target, wait).await?.map_or(target, |(frame, _)| frame);
        let found: Explanation = self.ask(target, json!({ "ask": "explain" }), wait).await?;
        let place = self.base.relative(&self.url());
        let in_frame = |locator| Target { locator, frame: target.frame.clone() };
        let mut text = match (found.count, found.missing) {
            (0, Some(missing)) => {
                let hidden = if found.hidden == Some(true) {
                    ", but for one that is hidden or under `aria-hidden`"
                } else {
                    ""
                };
                let nearest = if found.listed.is_empty() { "" } else { "; the nearest:" };
                format!("no {} at {place}{hidden}{nearest}", in_frame(missing))
            }
            (1, _) => format!("1 match at {place}:"),
            (count, _) => format!("{count} matches at {place}:"),
        };
        let unlisted = found.count.saturating_sub(found.listed.len());
        for Listed { locator, note } in found.listed {
            text += &format!("\n{}", in_frame(locator));
            if !note.is_empty() {
                text += &format!("  ({note})");
            }
        }
        if unlisted > 0 {
            text += &format!("\nand {unlisted} more");
        }
        Ok(text)
    }
}
