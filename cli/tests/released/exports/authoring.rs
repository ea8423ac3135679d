//! What the first release of `yardstick-authoring` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::{Map, Value};
use url::Url;
use yardstick_authoring::*;
use yardstick_golden::{Evidence, Golden, Symbols};
use yardstick_guards::{Pin, Violation};
use yardstick_inventory::{Inventory, Item, List, Traffic};
use yardstick_runtime::{Finding, Review, RunError, Target, TargetError, TestResult, TestRun};
use yardstick_stores::{Schema, StoreError, StoreUrl};
use yardstick_suite::{Actor, Invalid, Selection, Step, Suite, SuiteError, Test, Text};

exported! {
    async fn colour::colour(&StoreUrl, &colour::Palette) -> Result<colour::Palette, colour::ColourError>;
    async fn discover::crawl(&mut discover::Visit, &discover::CrawlOptions, &mut dyn FnMut(&str))
        -> discover::Found;
    async fn generate::probes(&Suite, &List, &generate::Hints, &mut Target, &mut dyn FnMut(generate::Stage))
        -> Result<generate::Drafts, generate::GenerateError>;
    async fn record(&Suite, &mut Target, &RecordOptions, &mut dyn FnMut(Progress)) -> Result<Recording,
        RecordError>;
    const generate::GAPS_FILE: &str;
    const generate::HINTS_FILE: &str;
    fn discover::document(&str, &str) -> Result<Value, SuiteError>;
    fn discover::operations(&str, &str, Option<&Path>) -> Result<(discover::Found, bool), SuiteError>;
    fn discover::scan(&Path, &[String], &discover::Extractor) -> std::io::Result<discover::Found>;
    fn emit::literal(&str) -> String;
    fn emit::replace(&Path, &[u8]) -> Result<(), emit::WriteError>;
    fn emit::to_yaml(&Value) -> String;
    fn emit::unused_name(&Path, &str) -> String;
    fn emit::write_draft(&Path, &str, &str) -> Result<emit::Written, emit::WriteError>;
    fn emit::write_new(&Path, &str, &[u8]) -> Result<emit::Written, emit::WriteError>;
    fn exchanges::file_stem(&str) -> String;
    fn exchanges::probes(&Suite, exchanges::Traffic, &exchanges::Setting) -> Result<exchanges::Draft,
        exchanges::NoTraffic>;
    fn explain(&Suite, &Test, &Golden) -> Vec<Explanation>;
    fn features::import(&Path) -> Result<discover::Found, SuiteError>;
    fn generate::without_drafted_exclusions(Inventory) -> Inventory;
    fn import::read_har(&Path, &str) -> Result<exchanges::Traffic, import::ImportError>;
    fn import::read_postman(&Path, Option<&Path>) -> Result<exchanges::Traffic, import::ImportError>;
    fn pins(&Suite, &Review, &[Finding]) -> Vec<Option<Pin>>;
}

exported! {
    struct Change { file: String, old: Option<String>, new: Option<String> }
    impl Change: Clone, Debug, Send, Sync;
}

exported! {
    struct Explanation {
        step: &Step, path: String, frozen: String, is_literal: bool, is_unsure: bool, meanings: Vec<(String,
        String)>
    }
    impl Explanation: Clone, Debug, Send, Sync;
}

exported! {
    enum Progress { Pass(&str, usize), Test(&str) }
    impl Progress: Clone, Copy, Debug, Send, Sync;
}

exported! {
    enum RecordError {
        Run(RunError), Failed(Vec<TestResult>), Unstable(Vec<TestResult>), Guards(Vec<Violation>)
    }
    impl RecordError: Debug, Display, From<RunError>, Send, Sync, std::error::Error;
}

exported! {
    struct RecordOptions { selection: Selection, no_colour: bool, headed: bool }
    impl RecordOptions: Clone, Debug, Default, Send, Sync;
}

exported! {
    fields Recording {
        goldens: Vec<Golden>, evidence: Evidence, replayed: bool, warnings: Vec<String>,
        stores: BTreeMap<String, StoreUse>, runs: BTreeMap<String, TestRun>
    }
    impl Recording: Debug, Send, Sync;
    fn Recording::traffic(&Recording, &Suite, Traffic, bool) -> Traffic;
    fn Recording::changes(&Recording, &Suite, bool) -> Vec<Change>;
    fn Recording::write(&Recording, &Suite, &[Change]) -> std::io::Result<()>;
}

exported! {
    struct StoreUse { schema: Schema, changed: BTreeSet<String> }
    impl StoreUse: Clone, Debug, Send, Sync;
}

exported! {
    enum capture::CaptureError { Usage(String), Unavailable(String) }
    impl capture::CaptureError: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    fields capture::Proxy { url: String }
    impl capture::Proxy: Debug, Send, Sync;
    async fn capture::Proxy::start(&Suite, &Url, u16) -> Result<capture::Proxy, capture::CaptureError>;
    fn capture::Proxy::traffic(&capture::Proxy, &str) -> exchanges::Traffic;
}

exported! {
    fields capture::Window { debugging_url: Option<String> }
    impl capture::Window: Debug, Send, Sync;
    async fn capture::Window::open(&Suite, capture::WindowOptions) -> Result<capture::Window,
        capture::CaptureError>;
    async fn capture::Window::closed(&capture::Window);
    async fn capture::Window::linger(&capture::Window);
    fn capture::Window::flow(&capture::Window, &Suite, &str) -> Option<exchanges::Draft>;
}

exported! {
    struct capture::WindowOptions {
        base_url: Url, seeded: Symbols, actor: Actor, path: String, headless: bool, is_driven: bool
    }
    impl capture::WindowOptions: Clone, Debug, Send, Sync;
}

exported! {
    enum colour::ColourError {
        Store(StoreError), Failed { store: String, reason: String }, NoRoom { highest: i64 }
    }
    impl colour::ColourError: Debug, Display, From<StoreError>, Send, Sync, std::error::Error;
}

exported! {
    impl colour::Palette: Clone, Debug, Default, Eq, PartialEq, Send, Sync;
    fn colour::Palette::is_empty(&colour::Palette) -> bool;
    fn colour::Palette::merge(&mut colour::Palette, colour::Palette);
    fn colour::Palette::tables(&colour::Palette) -> impl Iterator<Item = &str>;
    fn colour::Palette::table_of(&colour::Palette, i64) -> Option<&str>;
    fn colour::Palette::uncoloured(&colour::Palette, i64) -> Option<i64>;
}

exported! {
    struct discover::CrawlOptions { actors: Vec<Actor>, starts: Vec<Text>, skip: Vec<String>, limit: usize }
    impl discover::CrawlOptions: Clone, Debug, Send, Sync;
}

exported! {
    enum discover::Extractor { PhpMethods, Pattern(Regex) }
    impl discover::Extractor: Clone, Debug, Send, Sync;
    fn discover::Extractor::pattern(&str) -> Result<discover::Extractor, String>;
}

exported! {
    struct discover::Found { items: Vec<Item>, warnings: Vec<String> }
    impl discover::Found: Debug, Default, Send, Sync;
}

exported! {
    struct discover::Operation { method: String, path: String, definition: Value }
    impl discover::Operation: Clone, Debug, Send, Sync;
    fn discover::Operation::id(&discover::Operation) -> String;
}

exported! {
    fields discover::Spec { document: Value }
    impl discover::Spec: Debug;
    fn discover::Spec::is_one(&Value) -> bool;
    fn discover::Spec::new(Value, Option<&Path>) -> discover::Spec;
    fn discover::Spec::resolve(&discover::Spec, &Value) -> Result<Value, String>;
    fn discover::Spec::operations(&discover::Spec) -> (Vec<discover::Operation>, Vec<String>);
}

exported! {
    impl discover::Visit: Debug, Send, Sync;
    async fn discover::Visit::begin(&Suite, &mut Target, bool) -> Result<discover::Visit, RunError>;
    async fn discover::Visit::end(discover::Visit);
    async fn discover::Visit::fetch(&mut discover::Visit, &Actor, &str) -> Result<String, String>;
    async fn discover::Visit::introspect(&mut discover::Visit, &Actor) -> Result<String, String>;
}

exported! {
    enum emit::Outcome { Created, Unchanged, Replaced, Kept { draft: String } }
    impl emit::Outcome: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    struct emit::WriteError { path: PathBuf, source: std::io::Error }
    impl emit::WriteError: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct emit::Written { path: String, outcome: emit::Outcome }
    impl emit::Written: Clone, Debug, Send, Sync;
}

exported! {
    fields exchanges::Draft {
        steps: usize, identities: Vec<(String, String)>, variables: BTreeMap<String, String>,
        notes: Vec<String>
    }
    impl exchanges::Draft: Clone, Debug, Default, Send, Sync;
    fn exchanges::Draft::write(&exchanges::Draft, &Path, &str) -> Result<Vec<emit::Written>,
        emit::WriteError>;
}

exported! {
    impl exchanges::Exchange: Clone, Debug, Send, Sync;
}

exported! {
    struct exchanges::Journey { name: String, exchanges: Vec<exchanges::Exchange> }
    impl exchanges::Journey: Clone, Debug, Send, Sync;
}

exported! {
    impl exchanges::NoTraffic: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct exchanges::Setting { base_url: Option<Url>, identity: Option<String>, seeded: Symbols }
    impl exchanges::Setting: Clone, Debug, Default, Send, Sync;
}

exported! {
    fields exchanges::Traffic { journeys: Vec<exchanges::Journey> }
    impl exchanges::Traffic: Clone, Debug, Default, Send, Sync;
}

exported! {
    fields generate::Drafts {
        probes: usize, flows: usize, reached: usize, left_out: Map<String, Value>, gaps: Map<String, Value>,
        unread: Map<String, Value>
    }
    impl generate::Drafts: Debug, Default, Send, Sync;
    fn generate::Drafts::exclude(&generate::Drafts, &Path, bool) -> Result<Vec<(&'static str, usize)>,
        generate::GenerateError>;
    fn generate::Drafts::write(&mut generate::Drafts, &Suite, &Inventory) -> Result<Vec<emit::Written>,
        emit::WriteError>;
}

exported! {
    enum generate::GenerateError {
        Invalid(Invalid), Start(TargetError), Target(String), Write(emit::WriteError)
    }
    impl generate::GenerateError: Debug, Display, From<TargetError>, From<emit::WriteError>, Send, Sync,
        std::error::Error;
}

exported! {
    impl generate::Hints: Debug, Default, Send, Sync;
    fn generate::Hints::load(&Path) -> Result<generate::Hints, SuiteError>;
}

exported! {
    enum generate::Stage { Pass(&'static str, usize), Probe(&str) }
    impl generate::Stage: Debug, Send, Sync;
}

exported! {
    impl import::ImportError: Debug, Display, Send, Sync, std::error::Error;
}

fn colour_palette_new<'a>(ranges: impl IntoIterator<Item = (&'a str, i64, i64)>) {
    let _: colour::Palette = colour::Palette::new(ranges);
}
