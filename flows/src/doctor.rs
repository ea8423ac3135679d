//! Saying what flows need, and what of it is missing.

use crate::{Browser, Launch, Unavailable, installation};

/// One thing that flows need.
#[derive(Clone, Debug)]
pub struct Check {
    /// What was checked.
    pub name: &'static str,
    /// Whether it is in order.
    pub ok: bool,
    /// What was found, or what to do about it.
    pub detail: String,
    /// What mends it, if it is not `ok`.
    pub cure: Option<String>,
}

impl Check {
    fn new(name: &'static str, found: Result<String, Unavailable>) -> Check {
        match found {
            Ok(detail) => Check { name, ok: true, detail, cure: None },
            Err(Unavailable { problem, cure }) => {
                Check { name, ok: false, detail: problem, cure: Some(cure) }
            }
        }
    }
}

/// Checks each part, installing the driver if need be, and then starts the browser if all are there.
pub async fn doctor(launch: &Launch) -> Vec<Check> {
    let mut checks = Vec::new();
    if launch.server.is_none() {
        let node = installation::node().await;
        checks.push(Check::new(
            "Node.js",
            node.map(|(path, version)| format!("{version} at {}", path.display())),
        ));
        let driver = async { installation::driver(&installation::cache()?).await }.await;
        checks.push(Check::new("Playwright driver", driver.map(|script| script.display().to_string())));
        let chromium = installation::chromium(launch.settings.executable.as_deref(), launch.headed);
        checks.push(Check::new("Chromium", chromium.map(|path| path.display().to_string())));
    }
    if checks.iter().all(|check| check.ok) {
        checks.push(Check::new("browser start", start(launch).await));
    }
    checks
}

async fn start(launch: &Launch) -> Result<String, Unavailable> {
    let browser = Browser::launch(launch).await?;
    let detail = format!("version {}", browser.version());
    browser.close().await;
    Ok(detail)
}
