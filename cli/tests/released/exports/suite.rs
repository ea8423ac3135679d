//! What the first release of `yardstick-suite` exports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;
use yardstick_golden::time::{Offset, Zone};
use yardstick_golden::{Golden, Rule, Symbol};
use yardstick_suite::*;

exported! {
    const CONFIG_FILE: &str;
    const GOLDEN_DIR: &str;
    const OUTPUT_DIR: &str;
    const STATES: [&str; 7];
    fn glob_matches(&str, &str) -> bool;
    fn golden_file(&str) -> String;
    fn is_credential_name(&str) -> bool;
    fn parse_duration(&str) -> Result<Duration, String>;
    fn parse_toml(&str, &str) -> Result<Node, SuiteError>;
    fn parse_yaml(&str, &str) -> Result<Node, SuiteError>;
    fn read_golden(&Path, &str) -> (Result<Golden, GoldenProblem>, u64);
    fn read_optional(&Path, &str) -> Result<Option<String>, SuiteError>;
    fn read_text(&Path) -> std::io::Result<String>;
    type Actor = Arc<Identity>;
}

exported! {
    enum Action {
        Request(Box<Request>), Query { store: String, query: Query }, Browser(Box<BrowserStep>),
        Received(Received), Reply(Box<SetReply>), Command(Invocation)
    }
    impl Action: Clone, Debug, Send, Sync;
}

exported! {
    struct Bind { symbol: Symbol, source: Source, regex: Option<Regex>, at: Location }
    impl Bind: Clone, Debug, Send, Sync;
    fn Bind::path(&Bind) -> Option<&Text>;
}

exported! {
    enum Body {
        Json(Data), Form(Vec<(Text, Text)>), Multipart(Vec<(Text, FormPart)>), Text(Text), File(PathBuf)
    }
    impl Body: Clone, Debug, Send, Sync;
}

exported! {
    struct BrowserSettings {
        executable: Option<PathBuf>, server: Option<Text>, timeout: Duration, retries: usize, viewport: (u32,
        u32), locale: String, test_id: String
    }
    impl BrowserSettings: Clone, Debug, Default, Send, Sync;
}

exported! {
    fields BrowserStep { gesture: Gesture, dialog: Option<Dialog> }
    impl BrowserStep: Clone, Debug, Send, Sync;
    fn BrowserStep::from_node(&Node) -> Result<BrowserStep, SuiteError>;
    fn BrowserStep::label(&BrowserStep) -> String;
    fn BrowserStep::locators(&BrowserStep) -> Vec<&Locator>;
    fn BrowserStep::needs_witness(&BrowserStep) -> Option<&Locator>;
    fn BrowserStep::is_frozen(&BrowserStep) -> bool;
    fn BrowserStep::is_check(&BrowserStep) -> bool;
    fn BrowserStep::is_read(&BrowserStep) -> bool;
    fn BrowserStep::texts(&BrowserStep) -> Vec<&Text>;
    fn BrowserStep::named_values(&BrowserStep) -> Vec<(String, Text)>;
    fn BrowserStep::files(&BrowserStep) -> Vec<&Path>;
}

exported! {
    enum By {
        Role { role: &'static str, name: Option<Text> }, Label(Text), Text(Text), Placeholder(Text),
        Title(Text), TestId(Text)
    }
    impl By: Clone, Debug, Send, Sync;
    fn By::entry(&By) -> (&'static str, Option<&Text>);
}

exported! {
    enum Call {
        Http { method: &'static str, path: Text, body: Option<Body> }, Rpc { method: Text,
        params: Option<Data>, path: Option<Text> }, Graphql { query: Text, variables: Option<Data>,
        path: Option<Text> }, Submit { form: Text, fields: Vec<(Text, FormPart)> }
    }
    impl Call: Clone, Debug, Send, Sync;
}

exported! {
    enum Channel { Mail, Http }
    impl Channel: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
    const Channel::ALL: [Channel; 2];
    fn Channel::name(Channel) -> &'static str;
    fn Channel::port_key(Channel) -> &'static str;
    fn Channel::of(&Symbol) -> Option<Channel>;
}

exported! {
    struct Config {
        target: TargetSettings, browser: BrowserSettings, mutation: MutationSettings,
        identities: BTreeMap<String, Actor>, default_actor: Actor, stores: BTreeMap<String, StoreSettings>,
        sinks: SinkSettings, commands: BTreeMap<String, Program>, rules: Vec<Rule>, zone: Zone,
        tolerance: Duration
    }
    impl Config: Debug, Send, Sync;
}

exported! {
    enum Containing { Words(Text), Match(Box<Locator>) }
    impl Containing: Clone, Debug, Send, Sync;
}

exported! {
    enum Data { Scalar(Value, Location), Text(Text), List(Vec<Data>), Map(Vec<(Text, Data)>) }
    impl Data: Clone, Debug, Send, Sync;
    fn Data::parse(&Node) -> Result<Data, SuiteError>;
    fn Data::texts(&Data) -> Vec<&Text>;
}

exported! {
    struct DateRef { whole_day: bool, offset: Offset, format: String }
    impl DateRef: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    enum Dialog { Accept { answer: Option<Text> }, Dismiss }
    impl Dialog: Clone, Debug, Send, Sync;
}

exported! {
    struct Each { binds: Vec<Bind>, steps: Vec<Step> }
    impl Each: Clone, Debug, Send, Sync;
}

exported! {
    struct Expectation { count: Option<usize>, value: Option<Text>, states: Vec<(&'static str, bool)> }
    impl Expectation: Clone, Debug, Default, Send, Sync;
}

exported! {
    struct Fields { node: &Node }
    impl Fields: Clone, Copy, Debug, Send, Sync;
    fn Fields::get(&Fields, &str) -> Option<&Node>;
    fn Fields::required(&Fields, &str) -> Result<&Node, SuiteError>;
    fn Fields::string(&Fields, &str) -> Result<Option<String>, SuiteError>;
    fn Fields::flag(&Fields, &str) -> Result<bool, SuiteError>;
    fn Fields::list(&Fields, &str) -> Result<&[Node], SuiteError>;
    fn Fields::entries(&Fields, &str) -> Result<&[(Node, Node)], SuiteError>;
    fn Fields::one_of(&Fields, &[&str]) -> Result<Option<(&str, &Node)>, SuiteError>;
}

exported! {
    enum FormPart { Value(Text), Upload { filename: Text, media_type: Option<String>, content: Box<Body> } }
    impl FormPart: Clone, Debug, Send, Sync;
}

exported! {
    enum Gesture {
        Goto(Text), Reload, Back, Click { locator: Locator, double: bool, right: bool }, Fill {
        locator: Locator, value: Text }, Press { key: Text, on: Option<Locator> }, Check { locator: Locator,
        checked: bool }, Select { locator: Locator, options: Vec<Text> }, Hover(Locator), Upload {
        locator: Locator, filename: Text, media_type: Option<String>, content: Body }, Download(Locator), Drag
        { locator: Locator, to: Box<Locator> }, Tab(Tab), See { locator: Locator, expectation: Expectation },
        Gone(Locator), Absent { locator: Locator, reason: Option<String> }, Url(Text),
        Snapshot(Option<Locator>), Read(Reading)
    }
    impl Gesture: Clone, Debug, Send, Sync;
}

exported! {
    enum GoldenProblem { Missing, StepsChanged, RulesChanged(String), Unreadable(SuiteError) }
    impl GoldenProblem: Debug, Display, Send, Sync, std::error::Error;
}

exported! {
    struct Identity {
        name: String, basic: Option<(Text, Text)>, bearer: Option<Text>, headers: Vec<(Text, Text)>,
        login: Vec<Step>, browser_login: Vec<Step>, reuse_login: bool, at: Location
    }
    impl Identity: Debug, Send, Sync;
    fn Identity::credentials(&Identity) -> impl Iterator<Item = &Text>;
    fn Identity::secrets(&Identity) -> Vec<Text>;
}

exported! {
    struct Invalid { 0: Vec<SuiteError> }
    impl Invalid: Debug, Display, From<SuiteError>, Send, Sync, std::error::Error;
}

exported! {
    struct Invocation { name: String, args: Vec<Text>, stdin: Option<Text> }
    impl Invocation: Clone, Debug, Send, Sync;
}

exported! {
    enum Layer { Seed, Snapshot, Probe, Flow }
    impl Layer: Clone, Copy, Debug, Eq, Hash, PartialEq, Send, Sync;
}

exported! {
    struct Location { file: Arc<str>, line: usize, column: usize }
    impl Location: Clone, Debug, Display, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
    fn Location::file(&str) -> Location;
}

exported! {
    struct Locator {
        by: By, within: Option<Box<Locator>>, containing: Option<Containing>, column: Option<Text>,
        frame: Option<Box<Locator>>, nth: Option<Nth>
    }
    impl Locator: Clone, Debug, Display, Send, Sync;
    fn Locator::parse(&Node) -> Result<Locator, SuiteError>;
    fn Locator::with_inner(&Locator) -> Vec<&Locator>;
    fn Locator::texts(&Locator) -> Vec<&Text>;
    fn Locator::quote(&str) -> String;
}

exported! {
    enum MutantKind { Response, Drop, Skip, Swallow, Hide }
    impl MutantKind: Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Send, Sync;
    const MutantKind::ALL: [MutantKind; 5];
    fn MutantKind::name(MutantKind) -> &'static str;
    fn MutantKind::named(&str) -> Option<MutantKind>;
    fn MutantKind::is_live(MutantKind) -> bool;
}

exported! {
    struct MutationSettings { required: bool, min_score: Option<f64> }
    impl MutationSettings: Clone, Copy, Debug, Default, Send, Sync;
}

exported! {
    struct Node { at: Location, kind: NodeKind }
    impl Node: Clone, Debug, Send, Sync;
    fn Node::expected(&Node, &str) -> SuiteError;
    fn Node::is_null(&Node) -> bool;
    fn Node::is_map(&Node) -> bool;
    fn Node::str(&Node) -> Result<&str, SuiteError>;
    fn Node::words(&Node, &str) -> Result<&str, SuiteError>;
    fn Node::key(&Node) -> &str;
    fn Node::bool(&Node) -> Result<bool, SuiteError>;
    fn Node::count(&Node) -> Result<usize, SuiteError>;
    fn Node::duration(&Node) -> Result<Duration, SuiteError>;
    fn Node::list(&Node) -> Result<&[Node], SuiteError>;
    fn Node::one_or_many(&Node) -> &[Node];
    fn Node::entries(&Node) -> Result<&[(Node, Node)], SuiteError>;
    fn Node::fields(&Node, &str, &[&str]) -> Result<Fields, SuiteError>;
    fn Node::get(&Node, &str) -> Option<&Node>;
    fn Node::to_json(&Node) -> Value;
}

exported! {
    enum NodeKind { Scalar(String, Option<Value>), List(Vec<Node>), Map(Vec<(Node, Node)>) }
    impl NodeKind: Clone, Debug, Send, Sync;
}

exported! {
    enum Nth { Number(usize), Last }
    impl Nth: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    enum Pages {
        Link, Next(Text), Count { param: String, rows: Option<Text> }, Cursor { param: String, from: Text }
    }
    impl Pages: Clone, Debug, Send, Sync;
}

exported! {
    enum Piece {
        Literal(String), Symbol(Symbol), Origin, Date(DateRef), Totp { secret: Symbol, seconds: i64 }
    }
    impl Piece: Clone, Debug, PartialEq, Send, Sync;
}

exported! {
    struct Program { words: Vec<Text> }
    impl Program: Clone, Debug, Send, Sync;
    fn Program::from_line(&str, &Location) -> Result<Program, SuiteError>;
    fn Program::sources(&Program) -> Vec<&str>;
}

exported! {
    enum Query { Sql { text: String, args: Vec<Data> }, Table(String) }
    impl Query: Clone, Debug, Send, Sync;
}

exported! {
    enum Reading { Url, Element { locator: Box<Locator>, attribute: Option<String> } }
    impl Reading: Clone, Debug, Send, Sync;
}

exported! {
    struct Received { channel: Channel, count: Option<usize>, quiet: Option<Duration>, secret: Option<Text> }
    impl Received: Clone, Debug, Send, Sync;
}

exported! {
    struct Request { call: Call, query: Vec<(Text, Text)>, headers: Vec<(Text, Text)>, follow: bool }
    impl Request: Clone, Debug, Send, Sync;
    fn Request::is_read(&Request) -> bool;
}

exported! {
    struct Selection { globs: Vec<String>, ids: Option<BTreeSet<String>>, shard: Option<Shard> }
    impl Selection: Clone, Debug, Default, Send, Sync;
    fn Selection::includes(&Selection, &Test) -> bool;
    fn Selection::is_whole(&Selection) -> bool;
    fn Selection::takes_the_schema(&Selection) -> bool;
    fn Selection::unsharded(&Selection) -> Selection;
    fn Selection::emptiness(&Selection, &Suite) -> Option<String>;
}

exported! {
    struct SetReply {
        method: Option<String>, path: Text, status: u16, headers: Vec<(Text, Text)>, body: Option<Body>
    }
    impl SetReply: Clone, Debug, Send, Sync;
}

exported! {
    struct Shard { index: u32, count: u32 }
    impl Shard: Clone, Copy, Debug, Display, Eq, FromStr, PartialEq, Send, Sync;
    fn Shard::includes(Shard, &Test) -> bool;
}

exported! {
    struct SinkSettings {
        ports: [Vec<u16>; 2], listen: IpAddr, host: String, timeout: Duration, quiet: Duration
    }
    impl SinkSettings: Clone, Debug, Send, Sync;
}

exported! {
    enum Source { Path(Text), Key(Text), Header(String), Cookie(String), Field(String), Body }
    impl Source: Clone, Debug, Display, Send, Sync;
}

exported! {
    struct Step {
        at: Location, label: String, actor: Actor, action: Action, binds: Vec<Bind>, rules: Vec<Rule>,
        waivers: Vec<Waiver>, until: Option<Until>, timeout: Option<Duration>, pages: Option<Pages>,
        each: Option<Each>, definition: Value
    }
    impl Step: Clone, Debug, Send, Sync;
    fn Step::received(&Step) -> Option<&Received>;
    fn Step::is_frozen(&Step) -> bool;
    fn Step::has_actor(&Step) -> bool;
    fn Step::call(&Step) -> Option<&Call>;
    fn Step::browser(&Step) -> Option<&BrowserStep>;
    fn Step::is_read(&Step) -> bool;
    fn Step::texts(&Step) -> Vec<&Text>;
    fn Step::named_values(&Step) -> Vec<(String, Text)>;
    fn Step::files(&Step) -> Vec<&Path>;
    fn Step::with_inner(&Step) -> Vec<&Step>;
}

exported! {
    struct StoreSettings { url: Text, disposable: bool, compare_schema: bool }
    impl StoreSettings: Clone, Debug, Send, Sync;
}

exported! {
    struct Suite { root: PathBuf, config: Config, seed: Test, tests: Vec<Test> }
    impl Suite: Debug, Send, Sync;
    fn Suite::rules_of(&Suite, &Step) -> impl Iterator<Item = &Rule>;
    fn Suite::stored_golden(&Suite, &Test) -> Result<Golden, GoldenProblem>;
    fn Suite::needs_file_order(&Suite, &Test) -> bool;
    fn Suite::golden(&Suite, &Test) -> Result<Golden, GoldenProblem>;
    fn Suite::current_golden(&Suite, &Test, Golden) -> Result<Golden, GoldenProblem>;
    fn Suite::rule_name(usize, &Rule) -> String;
    fn Suite::golden_files(&Suite) -> Vec<String>;
    fn Suite::orphans(&Suite) -> Vec<String>;
    fn Suite::find(&Path) -> Option<&Path>;
    fn Suite::load(&Path) -> Result<Suite, Invalid>;
    fn Suite::all_tests(&Suite) -> impl Iterator<Item = &Test>;
    fn Suite::output_dir(&Suite, &str) -> std::io::Result<PathBuf>;
    fn Suite::files(&Path, &str, &[&str]) -> Result<Vec<String>, SuiteError>;
    fn Suite::every_step(&Suite) -> impl Iterator<Item = &Step>;
    fn Suite::names_sink(&Suite, Channel) -> bool;
    fn Suite::needs_sink(&Suite, Channel) -> bool;
}

exported! {
    fields SuiteError { at: Location, message: String, help: Option<String> }
    impl SuiteError: Clone, Debug, Display, Send, Sync, std::error::Error;
    fn SuiteError::quoting(SuiteError, &Path) -> SuiteError;
}

exported! {
    enum Tab { New, Number(usize), Close }
    impl Tab: Clone, Copy, Debug, Eq, PartialEq, Send, Sync;
}

exported! {
    struct TargetSettings {
        base_urls: Vec<Text>, start: Option<String>, reset: Option<String>, rpc_path: Option<String>,
        graphql_path: String, ready_path: String, wait: Option<Duration>, timeout: Duration,
        ca_file: Option<PathBuf>, headers: Vec<(Text, Text)>, max_body: usize, commands: BTreeMap<String,
        Program>
    }
    impl TargetSettings: Clone, Debug, Send, Sync;
}

exported! {
    struct Test {
        id: String, layer: Layer, at: Location, covers: Vec<(String, Location)>, steps: Vec<Step>,
        finally: Vec<Step>, needs: BTreeSet<Symbol>, digest: String, is_alone: bool
    }
    impl Test: Clone, Debug, Send, Sync;
    fn Test::is_shared(&Test) -> bool;
    fn Test::all_steps(&Test) -> impl Iterator<Item = &Step>;
    fn Test::steps_and_logins(&Test) -> impl Iterator<Item = &Step>;
    fn Test::frozen_steps(&Test) -> impl Iterator<Item = &Step>;
}

exported! {
    struct Text { pieces: Vec<Piece>, source: String, at: Location }
    impl Text: Clone, Debug, Send, Sync;
    fn Text::parse(&Node) -> Result<Text, SuiteError>;
    fn Text::from_source(&str, &Location) -> Result<Text, SuiteError>;
    fn Text::as_literal(&Text) -> Option<&str>;
    fn Text::symbols(&Text) -> impl Iterator<Item = &Symbol>;
}

exported! {
    struct Until { path: Text }
    impl Until: Clone, Debug, Send, Sync;
}

exported! {
    struct Waiver { kind: Option<MutantKind>, reason: String }
    impl Waiver: Clone, Debug, Eq, PartialEq, Send, Sync;
    fn Waiver::covers(&Waiver, MutantKind) -> bool;
}

fn fields_optional<'n, T>(
    this: &Fields<'n>,
    key: &str,
    read: impl FnOnce(&'n Node) -> Result<T, SuiteError>,
) {
    let _: Result<Option<T>, SuiteError> = Fields::optional(this, key, read);
}

fn location_error(this: &Location, message: impl Into<String>) {
    let _: SuiteError = Location::error(this, message);
}

fn node_error(this: &Node, message: impl Into<String>) {
    let _: SuiteError = Node::error(this, message);
}

fn suite_error_help(this: SuiteError, help: impl Into<String>) {
    let _: SuiteError = SuiteError::help(this, help);
}

fn suggestion_function<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) {
    let _: String = suggestion(word, known);
}
