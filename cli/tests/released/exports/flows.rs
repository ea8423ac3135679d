//! What the first release of `yardstick-flows` exports.

use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use yardstick_flows::*;
use yardstick_golden::time::Zone;
use yardstick_suite::{BrowserSettings, BrowserStep, Config, Locator, Text};

exported! {
    async fn doctor(&Launch) -> Vec<Check>;
    type Fill = &dyn Fn(&Text) -> String;
}

exported! {
    struct Autopsy {
        screenshot: Option<PathBuf>, accessibility_tree: Option<PathBuf>, trace: Option<PathBuf>,
        console_errors: Vec<String>, failed_requests: Vec<String>
    }
    impl Autopsy: Clone, Debug, Default, Send, Sync;
}

exported! {
    impl Browser: Debug, Send, Sync;
    async fn Browser::launch(&Launch) -> Result<Browser, Unavailable>;
    fn Browser::version(&Browser) -> &str;
    async fn Browser::visitor(&Browser, &str, &Credentials, Option<&StorageState>) -> Result<Visitor,
        Failure>;
    async fn Browser::close(Browser);
}

exported! {
    struct Check { name: &'static str, ok: bool, detail: String, cure: Option<String> }
    impl Check: Clone, Debug, Send, Sync;
}

exported! {
    struct Credentials { basic: Option<(String, String)>, headers: Vec<(String, String)> }
    impl Credentials: Clone, Debug, Default, Send, Sync;
}

exported! {
    struct Failure { expected: String, actual: String, browser_lost: bool }
    impl Failure: Clone, Debug, Display, From<playwright_rs::Error>, Send, Sync, std::error::Error;
}

exported! {
    enum Happening {
        Action { verb: String, subject: Option<Subject>, details: Value }, View(View), Went { how: String,
        url: String }, Dialog { accepted: bool, answer: String }, Download
    }
    impl Happening: Clone, Debug, DeserializeOwned, Send, Sync;
}

exported! {
    struct Launch {
        headed: bool, settings: BrowserSettings, server: Option<String>, zone: Zone,
        debugging_port: Option<u16>
    }
    impl Launch: Clone, Debug, Default, Send, Sync;
    fn Launch::new(&Config, &Path, Fill) -> Launch;
}

exported! {
    struct Overheard {
        method: String, url: String, status: u16, headers: Vec<(String, String)>, body: Vec<u8>
    }
    impl Overheard: Clone, Debug, Send, Sync;
}

exported! {
    enum Performed { Done, Snapshot(Value), Download { filename: String, bytes: Vec<u8> }, Read(String) }
    impl Performed: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    impl Recorder: Clone, Debug, Default, Send, Sync;
    fn Recorder::happenings(&Recorder) -> Vec<(usize, Happening)>;
}

exported! {
    struct SeenRequest { method: String, url: String, status: u16 }
    impl SeenRequest: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    impl StorageState: Clone, Debug, Send, Sync;
}

exported! {
    struct Subject { locator: Value, markup: String, unnamed: bool }
    impl Subject: Clone, Debug, DeserializeOwned, Send, Sync;
}

exported! {
    struct Swallowed { like: Overheard, is_answered: bool }
    impl Swallowed: Clone, Debug, Send, Sync;
}

exported! {
    impl Tap: Debug, Send, Sync;
}

exported! {
    struct Unavailable { problem: String, cure: String }
    impl Unavailable: Clone, Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct Usable { yaml: String, note: String }
    impl Usable: Clone, Debug, Send, Sync;
}

exported! {
    struct View { url: String, landmarks: Vec<Value>, texts: Vec<String>, messages: Vec<String>, gone: Value }
    impl View: Clone, Debug, Default, DeserializeOwned, Send, Sync;
}

exported! {
    impl Visitor: Debug, Send, Sync;
    async fn Visitor::start_tracing(&mut Visitor) -> Result<(), Failure>;
    async fn Visitor::autopsy(&mut Visitor, &Path, &dyn Fn(&str) -> String) -> Autopsy;
    async fn Visitor::holds_when_hidden(&Visitor, &BrowserStep, Fill) -> Result<Option<bool>, Failure>;
    async fn Visitor::look(&mut Visitor) -> Result<Vec<Usable>, Failure>;
    async fn Visitor::record(&mut Visitor) -> Result<Recorder, Failure>;
    async fn Visitor::abandoned(&Visitor);
    async fn Visitor::linger(&Visitor);
    async fn Visitor::listen(&Visitor) -> Result<Tap, Failure>;
    async fn Visitor::swallow(&Visitor, Vec<Swallowed>) -> Result<Tap, Failure>;
    async fn Visitor::release(&Visitor, Tap) -> Vec<Overheard>;
    async fn Visitor::perform(&mut Visitor, &BrowserStep, Fill, &Path, Option<Duration>) -> Result<Performed,
        Failure>;
    async fn Visitor::matches(&mut Visitor, &Locator, Fill) -> bool;
    fn Visitor::take_requests(&mut Visitor) -> Vec<SeenRequest>;
    fn Visitor::url(&Visitor) -> String;
    async fn Visitor::storage_state(&Visitor) -> Result<StorageState, Failure>;
    async fn Visitor::close(Visitor);
}

async fn visitor_adopt_cookies(this: &Visitor, cookies: impl Iterator<Item = (&str, &str, &str, bool)>) {
    let _: Result<(), Failure> = Visitor::adopt_cookies(this, cookies).await;
}
