//! What the first release of `yardstick-runtime` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use url::Url;
use yardstick_flows::{Check, Overheard, Swallowed, Usable};
use yardstick_golden::time::Timeline;
use yardstick_golden::{Difference, Golden, Judgement, Learned, Origin, Pattern, Scene, Symbol, Symbols};
use yardstick_probes::Response;
use yardstick_runtime::*;
use yardstick_stores::StoreUrl;
use yardstick_suite::{Actor, BrowserStep, GoldenProblem, Location, Selection, Step, Suite, Test, Text};

exported! {
    async fn doctor(Option<&Suite>) -> Vec<Check>;
    async fn replay(&Suite, &mut Target, &ReplayOptions, &mut dyn FnMut(Event), &mut dyn FnMut(&Review,
        &mut TestResult)) -> Result<Report, RunError>;
    const KEY_VARIABLE: &str;
    const SCHEMA_FILE: &str;
    fn is_secret_name(&str) -> bool;
    fn no_golden(&Test, &GoldenProblem) -> TestResult;
    fn plan(&Suite, &Selection) -> Vec<&Test>;
    fn proceed(&Test, usize) -> Intercept;
    fn recorded_schema(&Suite, &str) -> Result<Pattern, String>;
    type Hook = &mut dyn FnMut(&Test, usize) -> Intercept;
    type Unawaited = BTreeMap<String, Vec<String>>;
}

exported! {
    struct Artifact { kind: &'static str, path: PathBuf }
    impl Artifact: Clone, Debug, Send, Sync;
}

exported! {
    struct Blocker { step: String, at: Location }
    impl Blocker: Clone, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    struct Change { store: String, table: String, column: Option<String> }
    impl Change: Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Send, Sync;
}

exported! {
    enum Event { Planned(usize), Started(&Test), Loaded(&Test, &Golden), Ran(&Test, &TestRun) }
    impl Event: Clone, Copy, Debug, Send, Sync;
}

exported! {
    struct Exchange {
        method: String, path: String, call: Option<String>, status: u16, error: Option<Value>, is_empty: bool,
        in_browser: bool
    }
    impl Exchange: Clone, Debug, Send, Sync;
}

exported! {
    enum Failure {
        Unbound(Symbol), Target { expected: String, actual: String }, Unavailable(String), Invalid(String)
    }
    impl Failure: Clone, Debug, Display, From<yardstick_flows::Failure>, Send, Sync;
}

exported! {
    struct Finding {
        step_number: usize, step: String, at: Location, actor: Option<String>, difference: Difference
    }
    impl Finding: Clone, Debug, Send, Sync;
    fn Finding::new(usize, &Step, Difference) -> Finding;
}

exported! {
    fields Instance { base_url: Url, origin: Origin, stores: BTreeMap<String, Result<StoreUrl, String>> }
    impl Instance: Debug, Send, Sync;
    fn Instance::own_folder(&Instance) -> Option<&Path>;
    fn Instance::owns(&Instance, &StoreUrl) -> bool;
}

exported! {
    enum Intercept {
        Proceed, Pause(Duration), Hurry(Duration), Study { hides: bool }, Skip, PlayBack(Arc<Study>),
        Swallow(Arc<Study>, Vec<Swallowed>)
    }
    impl Intercept: Clone, Debug, Send, Sync;
}

exported! {
    impl Judge: Clone, Debug, Send, Sync;
    fn Judge::new(&Suite, &Origin) -> Judge;
    fn Judge::shared(&Judge) -> &Learned;
    fn Judge::failures(&Test, &TestRun, &Secrets) -> TestResult;
    fn Judge::verdict(&mut Judge, &Review, &Golden) -> TestResult;
    fn Judge::judge(&mut Judge, &Test, &Golden, &TestRun, &Symbols, &Secrets) -> Judged;
}

exported! {
    struct Judged { result: TestResult, judgements: Vec<Option<Judgement>>, learned: Learned }
    impl Judged: Debug, Send, Sync;
}

exported! {
    impl KeptBrowser: Debug, Default, Send, Sync;
}

exported! {
    fields Process { log: PathBuf }
    impl Process: Debug, Send, Sync;
    fn Process::start(&str, &Path, &[(&str, &OsStr)], PathBuf) -> std::io::Result<Process>;
    fn Process::exit_status(&mut Process) -> Option<ExitStatus>;
    fn Process::release(Process);
    fn Process::log_tail(&Process) -> String;
    fn Process::is_alive(&mut Process) -> bool;
}

exported! {
    struct ReplayOptions { selection: Selection, headed: bool, jobs: usize }
    impl ReplayOptions: Clone, Debug, Default, Send, Sync;
}

exported! {
    struct Report {
        tests: Vec<TestResult>, diagnosis: Option<String>, warnings: Vec<String>, error: Option<String>,
        is_invalid: bool, is_shard: bool, duration: Duration
    }
    impl Report: Clone, Debug, Default, Send, Sync;
    fn Report::absorb(&mut Report, Report);
    fn Report::settle(&mut Report, &Suite);
    fn Report::count(&Report, Verdict) -> usize;
    fn Report::verdict(&Report) -> Verdict;
}

exported! {
    struct Review { test: &Test, run: &TestRun, origin: &Origin, global: &Symbols, secrets: &Secrets }
    impl Review: Clone, Copy, Debug, Send, Sync;
    fn Review::scene(&Review, usize) -> Scene;
}

exported! {
    enum RunError { Target(TargetError), NothingSelected(String) }
    impl RunError: Debug, Display, From<TargetError>, Send, Sync, std::error::Error;
}

exported! {
    impl Runner: Debug, Send, Sync;
    async fn Runner::look(&mut Runner, &Actor, &BrowserStep) -> Result<(String, Vec<Usable>), Failure>;
    async fn Runner::await_stragglers(&mut Runner, &mut [TestResult]);
    async fn Runner::let_messages_come(&mut Runner);
    async fn Runner::unawaited(&mut Runner) -> Unawaited;
    fn Runner::review(&Runner, &Test, &TestRun) -> Review;
    fn Runner::whole_environment() -> Symbols;
    fn Runner::new(&Suite, Instance, &Symbols) -> Runner;
    fn Runner::gathering_evidence(Runner) -> Runner;
    fn Runner::headed(Runner, bool) -> Runner;
    fn Runner::with(Runner, KeptBrowser) -> Runner;
    async fn Runner::leave(Runner, bool) -> KeptBrowser;
    fn Runner::instance(&Runner) -> &Instance;
    fn Runner::global(&Runner) -> &Symbols;
    fn Runner::secrets(&Runner) -> &Secrets;
    fn Runner::now(&Runner) -> i64;
    async fn Runner::run(&mut Runner, &Test, Hook) -> TestRun;
    async fn Runner::run_steps(&mut Runner, &Test, Hook) -> TestRun;
    async fn Runner::end(&mut Runner, &Test, &mut TestRun, bool);
    async fn Runner::finish(&mut Runner) -> Vec<(Location, String)>;
    async fn Runner::ask_again(&mut Runner, &StepRun) -> Option<Value>;
}

exported! {
    impl Secrets: Clone, Debug, Default, Send, Sync;
    fn Secrets::values(&Secrets) -> Vec<String>;
    fn Secrets::given(&Secrets) -> Symbols;
    fn Secrets::hide(&Secrets, &str) -> String;
}

exported! {
    struct Sent { name: String, text: Text, value: String }
    impl Sent: Clone, Debug, Send, Sync;
}

exported! {
    fields StepRun {
        observation: Option<Arc<Value>>, failure: Option<Failure>, bound: Vec<(Symbol, Value,
        Option<yardstick_golden::Path>)>, symbols: Arc<Symbols>, timeline: Timeline, exchanges: Vec<Exchange>,
        unordered: bool, has_messages: bool, sent: Vec<Sent>, study: Option<Arc<Study>>, is_made_up: bool
    }
    impl StepRun: Clone, Debug, Default, Send, Sync;
    fn StepRun::take_observation(&mut StepRun) -> Value;
}

exported! {
    fields Study {
        duration: Duration, accepted: bool, changes: Option<BTreeSet<Change>>, response: Option<Response>,
        overheard: Vec<Overheard>, held_hidden: Option<bool>
    }
    impl Study: Debug, Send, Sync;
}

exported! {
    impl Target: Clone, Debug, Send, Sync;
    fn Target::new(&Suite, TargetOptions) -> Result<Target, TargetError>;
    fn Target::split(&Target, usize) -> Result<Vec<Target>, TargetError>;
    fn Target::has_fresh(&Target) -> bool;
    fn Target::renews(&Target) -> bool;
    async fn Target::fresh(&mut Target) -> Result<Instance, TargetError>;
}

exported! {
    enum TargetError { Usage(String), Unreachable(String) }
    impl TargetError: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct TargetOptions {
        base_urls: Vec<String>, start: Option<String>, reset: Option<String>, wait: Option<Duration>,
        data_dir: Option<PathBuf>, stores: Vec<(String, String)>, commands: Vec<(String, String)>,
        sink_ports: [Vec<u16>; 2]
    }
    impl TargetOptions: Clone, Debug, Default, Send, Sync;
}

exported! {
    struct TestResult {
        id: String, at: Location, verdict: Verdict, duration: Duration, findings: Vec<Finding>,
        blocked_by: Option<Blocker>, reason: Option<String>, is_invalid: bool, notes: Vec<String>,
        accepted: usize, flaky: bool, artifacts: Vec<Artifact>
    }
    impl TestResult: Clone, Debug, Send, Sync;
    fn TestResult::new(&Test, Verdict) -> TestResult;
}

exported! {
    struct TestRun {
        steps: Vec<StepRun>, failed_cleanups: Vec<(Location, String)>, duration: Duration,
        witnessed: BTreeSet<String>, artifacts: Vec<Artifact>, notes: Vec<String>, unexpected: Vec<Difference>
    }
    impl TestRun: Clone, Debug, Default, Send, Sync;
}

exported! {
    enum Verdict { Pass, Differs, Blocked, NoVerdict }
    impl Verdict: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    const Verdict::ALL: [Verdict; 4];
    fn Verdict::name(Verdict) -> &'static str;
}

fn runner_environment<'t>(suite: &'t Suite, tests: impl Iterator<Item = &'t Test>) {
    let _: Result<Symbols, TargetError> = Runner::environment(suite, tests);
}

fn secrets_of<'u>(suite: &Suite, stores: impl Iterator<Item = &'u StoreUrl>) {
    let _: Secrets = Secrets::of(suite, stores);
}
