//! Steps that work the page's controls.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use playwright_rs::protocol::{FilePayload, GotoOptions, WaitUntil};
use playwright_rs::server::channel_owner::ChannelOwner;
use serde_json::{Value, json};

use crate::check::{squeezed, wrong_state};
use crate::failure::summary;
use crate::question::{Element, Target};
use crate::waiting::{Calm, Wait};
use crate::{Failure, Performed, Visitor, artifact};

/// Drag-and-drop libraries ignore a pointer that jumps.
const DRAG_MOVES: u32 = 10;

/// Waits for the document alone. Its images get a moment more while the page settles.
pub(crate) fn loading(wait: Wait) -> GotoOptions {
    GotoOptions::new().timeout(wait.patience).wait_until(WaitUntil::DomContentLoaded)
}

impl Visitor {
    pub(crate) async fn goto(&self, url: &str, wait: Wait) -> Result<(), Failure> {
        match self.page()?.goto(url, loading(wait)).await {
            Ok(_) => Ok(()),
            Err(error) => {
                Err(Failure::new(format!("a page at {}", self.base.relative(url)), summary(&error)))
            }
        }
    }

    /// Calls `method` on the target, which should have been found usable.
    async fn work(
        &self,
        method: &str,
        target: &Target,
        mut params: Value,
        wait: Wait,
    ) -> Result<(), Failure> {
        let ask = if ["click", "dblclick", "hover"].contains(&method) { "handle" } else { "element" };
        params["selector"] = self.selector(target, json!({ "ask": ask })).into();
        let page = self.page()?;
        match self.call(method, params, wait).await {
            // A pop-up's button may close it before the click is confirmed.
            Err(_) if page.is_closed() => Ok(()),
            Err(failure) if failure.actual.starts_with("Timeout") => Err(Failure::new(
                format!("{target} to respond within {:?}", wait.patience),
                "it stayed covered, moving or read-only, or the page that it leads to did not answer",
            )),
            result => result.map(drop),
        }
    }

    pub(crate) async fn click(
        &self,
        target: &Target,
        double: bool,
        right: bool,
        wait: Wait,
    ) -> Result<(), Failure> {
        self.usable(target, wait).await?;
        let params = json!({ "button": if right { "right" } else { "left" } });
        self.work(if double { "dblclick" } else { "click" }, target, params, wait).await
    }

    /// A disabled control may still have a tooltip, so any match will do.
    pub(crate) async fn hover(&self, target: &Target, wait: Wait) -> Result<(), Failure> {
        self.expect(target, 1, wait, |_| None).await?;
        self.work("hover", target, json!({}), wait).await?;
        self.settle(Calm::Thorough, wait).await
    }

    pub(crate) async fn press(&self, key: &str, on: Option<&Target>, wait: Wait) -> Result<(), Failure> {
        let Some(target) = on else { return Ok(self.page()?.keyboard().press(key, None).await?) };
        self.usable(target, wait).await?;
        self.work("press", target, json!({ "key": key }), wait).await
    }

    /// Playwright selects the old text and types over it. A focus handler that moves the caret makes that
    /// append, so a field with text in it gets the focus first, and is read back. It may reformat the text.
    pub(crate) async fn fill(&self, target: &Target, value: &str, wait: Wait) -> Result<(), Failure> {
        let old = self.usable(target, wait).await?.value.unwrap_or_default();
        let params = json!({ "value": value });
        if old.is_empty() {
            return self.work("fill", target, params, wait).await;
        }
        self.work("focus", target, json!({}), wait).await?;
        self.settle(Calm::Reacted, wait).await?;
        let is_appended = |now: &String| [format!("{old}{value}"), format!("{value}{old}")].contains(now);
        let replace = async || {
            self.work("fill", target, params.clone(), wait).await?;
            let matches = self.inspect(target, wait).await?;
            // A masked field shows its mask again when it is cleared.
            let is_replaced =
                value.is_empty() || !matches.iter().flat_map(|field| &field.value).any(is_appended);
            Ok(is_replaced.then_some(()))
        };
        let replaced = wait.until(replace).await?;
        replaced.ok_or_else(|| {
            Failure::new(format!("{target} to hold the new text alone"), "it kept the old text")
        })
    }

    pub(crate) async fn check(&self, target: &Target, checked: bool, wait: Wait) -> Result<(), Failure> {
        let element = self.usable(target, wait).await?;
        let Some(failure) = wrong_state(&element, "checked", checked, target) else { return Ok(()) };
        if element.state("checked").is_none() {
            return Err(failure);
        }
        self.work("click", target, json!({}), wait).await?;
        // Ticking a box often removes its row, or leaves the page.
        let has_changed = async || {
            let matches = self.inspect(target, wait).await?;
            Ok(matches.iter().all(|element| element.state("checked") == Some(checked)).then_some(()))
        };
        wait.until(has_changed).await?.ok_or(failure)
    }

    /// Options are chosen by what they show. Their values are markup.
    pub(crate) async fn select(&self, target: &Target, wanted: &[String], wait: Wait) -> Result<(), Failure> {
        if self.usable(target, wait).await?.options.is_none() {
            let actual = "it is no `select` element; `click` it, and then its option";
            return Err(Failure::new(format!("{target} to be a list of options"), actual));
        }
        let position = |list: &Element, label: &str| {
            list.options.iter().flatten().position(|option| squeezed(option) == squeezed(label))
        };
        let lacking = |list: &Element| {
            let label = wanted.iter().find(|label| position(list, label).is_none())?;
            let actual = format!("its options are {:?}", list.options.as_deref().unwrap_or_default());
            Some(Failure::new(format!("{target} to have the option {label:?}"), actual))
        };
        let list = self.expect(target, 1, wait, lacking).await?.remove(0);
        let options: Vec<_> = wanted.iter().map(|label| json!({ "index": position(&list, label) })).collect();
        self.work("selectOption", target, json!({ "options": options }), wait).await
    }

    pub(crate) async fn drag(
        &self,
        source: &Target,
        destination: &Target,
        wait: Wait,
    ) -> Result<(), Failure> {
        self.usable(source, wait).await?;
        self.usable(destination, wait).await?;
        let element = |target| self.selector(target, json!({ "ask": "element" }));
        let params =
            json!({ "source": element(source), "target": element(destination), "steps": DRAG_MOVES });
        self.call("dragAndDrop", params, wait).await.map(drop)
    }

    /// The target is a file field, or anything that opens the file chooser.
    pub(crate) async fn upload(
        &self,
        target: &Target,
        file: &FilePayload,
        wait: Wait,
    ) -> Result<(), Failure> {
        let mut payload = json!({ "name": file.name, "buffer": BASE64_STANDARD.encode(&file.buffer) });
        if !file.mime_type.is_empty() {
            payload["mimeType"] = file.mime_type.as_str().into();
        }
        let mut params = json!({ "payloads": [payload] });
        if self.usable(target, wait).await?.takes_files {
            return self.work("setInputFiles", target, params, wait).await;
        }
        let opening = self.page()?.expect_file_chooser(Some(milliseconds(wait))).await?;
        self.work("click", target, json!({}), wait).await?;
        let chooser = opening.wait().await;
        let chooser =
            chooser.map_err(|_| Failure::new(format!("{target} to open the file chooser"), "it did not"))?;
        params["timeout"] = json!(milliseconds(wait));
        Ok(chooser.element().channel().send_no_result("setInputFiles", params).await?)
    }

    pub(crate) async fn download(&self, target: &Target, wait: Wait) -> Result<Performed, Failure> {
        self.usable(target, wait).await?;
        let earlier = artifact::held_by(&self.context);
        self.downloads.lock().clear();
        self.work("click", target, json!({}), wait).await?;
        let has_started = async || Ok(self.downloads.lock().pop());
        let expected = || format!("{target} to download a file");
        let download = wait.until(has_started).await?.ok_or_else(|| {
            Failure::new(
                expected(),
                format!("no download began; the page is at {}", self.base.relative(&self.url())),
            )
        })?;
        if let Some(why) = download.failure().await? {
            return Err(Failure::new(expected(), format!("the download failed: {why}")));
        }
        let file = artifact::held_by(&self.context).into_iter().find(|guid| !earlier.contains(guid));
        let file = file.ok_or_else(|| Failure::new(expected(), "the browser did not keep it"))?;
        let bytes = artifact::read(&self.context, &file).await?;
        Ok(Performed::Download { filename: download.suggested_filename().to_owned(), bytes })
    }
}

fn milliseconds(wait: Wait) -> f64 {
    // To Playwright, a time-out of 0 is none at all.
    (wait.timeout.as_secs_f64() * 1000.0).max(1.0)
}
