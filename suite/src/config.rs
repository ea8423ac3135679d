//! `yardstick.toml`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use yardstick_golden::time::Zone;
use yardstick_golden::{FORMAT, Rule};

use crate::boundaries::http::header_pairs;
use crate::fragment::Fragments;
use crate::rules::parse_rules;
use crate::step_reader::StepReader;
use crate::{Actor, BrowserSettings, Fields, Identity, Node, Piece, Program, SinkSettings, SuiteError, Text};

/// How to reach the app, unless the command line says otherwise.
#[derive(Clone, Debug)]
pub struct TargetSettings {
    /// The addresses of running instances.
    pub base_urls: Vec<Text>,
    /// A shell command that starts a fresh instance.
    pub start: Option<String>,
    /// A shell command that makes a running instance fresh.
    pub reset: Option<String>,
    /// The endpoint of `rpc` steps.
    pub rpc_path: Option<String>,
    /// The endpoint of `graphql` steps.
    pub graphql_path: String,
    /// What is asked for to learn that an instance is up.
    pub ready_path: String,
    /// How long an instance may take to come up.
    pub wait: Option<Duration>,
    /// How long one response may take.
    pub timeout: Duration,
    /// A PEM file with further certificate authorities.
    pub ca_file: Option<PathBuf>,
    /// Sent with every request.
    pub headers: Vec<(Text, Text)>,
    /// The most bytes in one response, after decompression.
    pub max_body: usize,
    /// What the names of commands run on this target, and on no other.
    pub commands: BTreeMap<String, Program>,
}

/// One database of the app, under `[stores]`.
#[derive(Clone, Debug)]
pub struct StoreSettings {
    /// Its URL.
    pub url: Text,
    /// `record` may move its sequences.
    pub disposable: bool,
    /// `replay` holds its schema against the recorded one.
    pub compare_schema: bool,
}

/// The settings in `yardstick.toml`.
#[derive(Debug)]
pub struct Config {
    /// How to reach the app.
    pub target: TargetSettings,
    /// How flows use the browser.
    pub browser: BrowserSettings,
    /// What the suite asks of its mutants.
    pub mutation: crate::MutationSettings,
    /// The identities by name, with the built-in `anonymous`.
    pub identities: BTreeMap<String, Actor>,
    /// Who a test acts as unless it says otherwise.
    pub default_actor: Actor,
    /// The app's databases, by name.
    pub stores: BTreeMap<String, StoreSettings>,
    /// Where the mail and HTTP sinks listen, and how long they wait.
    pub sinks: SinkSettings,
    /// What the names of commands run on any target that does not say otherwise.
    pub commands: BTreeMap<String, Program>,
    /// The rules on every step.
    pub rules: Vec<Rule>,
    /// The zone in which the app writes times that name none.
    pub zone: Zone,
    /// How far a time may lie from what was frozen.
    pub tolerance: Duration,
}

impl Config {
    pub(crate) fn parse(node: &Node, fragments: &Fragments) -> Result<Config, SuiteError> {
        let format = node.get("format").ok_or_else(|| {
            node.error("`format` is missing").help(format!("start the file with `format = {FORMAT}`"))
        })?;
        if format.count()? as u64 != FORMAT {
            return Err(format
                .error(format!("this yardstick reads suites of format {FORMAT}, not {}", format.key()))
                .help("upgrade yardstick"));
        }
        let fields = node.fields(
            crate::CONFIG_FILE,
            &[
                "format",
                "target",
                "identities",
                "stores",
                "rules",
                "time",
                "browser",
                "sinks",
                "commands",
                "record",
                "mutation",
                "vocabulary",
                "contract",
                "staging",
                "grpc",
                "queues",
            ],
        )?;
        crate::recording::max_guesses(node)?;
        crate::vocabulary::parse(node)?;
        crate::contract::parse(node)?;
        crate::Staging::parse(node)?;
        let empty = Node { at: node.at.clone(), kind: crate::NodeKind::Map(vec![]) };
        let store = |(name, node): &(Node, Node)| Ok((name.key().to_owned(), StoreSettings::parse(node)?));
        let stores: BTreeMap<_, _> =
            fields.entries("stores")?.iter().map(store).collect::<Result<_, SuiteError>>()?;
        let (identities, default_actor) = identities(fields, &stores, fragments)?;
        let time = fields.get("time").unwrap_or(&empty).fields("`[time]`", &["zone", "tolerance"])?;
        let zone = time.optional("zone", |node| {
            Zone::parse(node.str()?).ok_or_else(|| {
                node.error("this is no time zone")
                    .help("write a name such as `Europe/Berlin`, or an offset such as `+02:00`")
            })
        })?;
        Ok(Config {
            target: TargetSettings::parse(fields.get("target").unwrap_or(&empty))?,
            browser: BrowserSettings::parse(fields.get("browser").unwrap_or(&empty))?,
            sinks: SinkSettings::parse(fields.get("sinks").unwrap_or(&empty))?,
            mutation: crate::MutationSettings::parse(fields.get("mutation").unwrap_or(&empty))?,
            commands: Program::parse_all(fields)?,
            rules: parse_rules(fields.list("rules")?)?,
            zone: zone.unwrap_or(Zone::UTC),
            tolerance: time.optional("tolerance", Node::duration)?.unwrap_or(Duration::from_secs(2)),
            identities,
            default_actor,
            stores,
        })
    }
}

fn identities(
    fields: Fields,
    stores: &BTreeMap<String, StoreSettings>,
    fragments: &Fragments,
) -> Result<(BTreeMap<String, Actor>, Actor), SuiteError> {
    let anonymous = Identity::anonymous();
    let built_in = BTreeMap::from([(anonymous.name.clone(), anonymous.clone())]);
    let inline = RefCell::default();
    let reader = StepReader::new(&built_in, stores, fragments, &inline);
    let (mut all, mut default) = (built_in.clone(), None::<Actor>);
    for (name, node) in fields.entries("identities")? {
        fragments.start_test();
        let actor = Arc::new(Identity::parse(Some(name.key()), node, &reader)?);
        if let Some(flag) = node.get("default")
            && flag.bool()?
            && let Some(first) = default.replace(actor.clone())
        {
            return Err(flag
                .error(format!("`{}` is the default identity already", first.name))
                .help("keep one default"));
        }
        if all.insert(name.key().to_owned(), actor).is_some() {
            return Err(name.error("`anonymous` is built in").help("give this identity another name"));
        }
    }
    Ok((all, default.unwrap_or(anonymous)))
}

/// Reads a text that is filled before the seed runs, and so can hold nothing that a step binds.
fn unbound(text: Text) -> Result<Text, SuiteError> {
    let bound = text.symbols().find(|symbol| !symbol.is_given() || symbol.kind() == "sink").cloned();
    match bound {
        Some(symbol) => Err(text
            .at
            .error(format!("`${{{symbol}}}` is not bound yet here"))
            .help("a setting can use `${env:NAME}` and `${data_dir}`")),
        None => Ok(text),
    }
}

/// Reads a text that is filled with no instance to ask, so that it has no address or clock either.
pub(crate) fn setting(text: Text) -> Result<Text, SuiteError> {
    if text.pieces.iter().all(|piece| matches!(piece, Piece::Literal(_) | Piece::Symbol(_))) {
        return unbound(text);
    }
    Err(text.at.error("`${origin}`, dates and codes are not known here").help(
        "a setting can use `${env:NAME}` and `${data_dir}`; give a command the others in its step's `args`",
    ))
}

impl TargetSettings {
    fn parse(node: &Node) -> Result<Self, SuiteError> {
        let keys = [
            "base_url",
            "start",
            "reset",
            "rpc_path",
            "graphql_path",
            "ready_path",
            "wait",
            "timeout",
            "ca_file",
            "headers",
            "max_body_mb",
            "commands",
        ];
        let fields = node.fields("`[target]`", &keys)?;
        fields.one_of(&["base_url", "start"])?;
        fields.one_of(&["reset", "start"])?;
        let base_urls = fields.get("base_url").map_or(&[][..], Node::one_or_many);
        Ok(TargetSettings {
            base_urls: base_urls.iter().map(|node| setting(Text::parse(node)?)).collect::<Result<_, _>>()?,
            start: fields.string("start")?,
            reset: fields.string("reset")?,
            rpc_path: fields.string("rpc_path")?,
            graphql_path: fields.string("graphql_path")?.unwrap_or_else(|| "/graphql".to_owned()),
            ready_path: fields.string("ready_path")?.unwrap_or_else(|| "/".to_owned()),
            wait: fields.optional("wait", Node::duration)?,
            timeout: fields.optional("timeout", Node::duration)?.unwrap_or(Duration::from_secs(30)),
            ca_file: fields.string("ca_file")?.map(PathBuf::from),
            headers: header_pairs(fields)?
                .into_iter()
                .map(|(name, value)| Ok((name, unbound(value)?)))
                .collect::<Result<_, SuiteError>>()?,
            commands: Program::parse_all(fields)?,
            max_body: fields.optional("max_body_mb", Node::count)?.unwrap_or(128).saturating_mul(1 << 20),
        })
    }
}

impl StoreSettings {
    fn parse(node: &Node) -> Result<Self, SuiteError> {
        let fields = node.fields("a store", &["url", "disposable", "compare_schema"])?;
        let url = setting(Text::parse(fields.required("url")?)?)?;
        let schemes = ["sqlite:", "postgres://", "postgresql://", "mysql://", "mariadb://", "${"];
        if !schemes.iter().any(|scheme| url.source.starts_with(scheme)) {
            return Err(url
                .at
                .error("this is no database URL")
                .help("start it with `sqlite:`, `postgres://` or `mysql://`"));
        }
        Ok(StoreSettings {
            url,
            disposable: fields.flag("disposable")?,
            compare_schema: fields.flag("compare_schema")?,
        })
    }
}
