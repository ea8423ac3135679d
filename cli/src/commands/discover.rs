//! `yardstick discover`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use yardstick_authoring::discover::{
    CrawlOptions, Extractor, Found, Visit, crawl, operations, proto_operations, scan,
};
use yardstick_inventory::{Kind, Listing, SpecSource};
use yardstick_reports::Exit;
use yardstick_runtime::Target;
use yardstick_suite::{Actor, FurtherAction, Location, Suite, Text, read_text};

use crate::arguments::{SuiteFlag, TargetFlags, identity};
use crate::inventories::MergeFlags;
use crate::output::Progress;
use crate::problem::Problem;

#[derive(Debug, Subcommand)]
pub enum Discover {
    /// Fill inventory/api.yaml from a spec, a route listing or source code
    Api(Api),
    /// Fill inventory/journeys.yaml by following the legacy app's plain links
    Journeys(Journeys),
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Preset {
    /// The public methods of PHP classes, as JSON-RPC methods
    PhpMethods,
}

#[derive(Debug, Args)]
pub struct Api {
    /// Swagger 2, OpenAPI 3, a GraphQL introspection, a .proto file or a route listing; `-` is standard input. With
    /// --preset or --pattern, source code [default: the `spec` of inventory/api.yaml]
    #[arg(group = "origin")]
    file: Option<PathBuf>,
    /// Fetch the spec from this path on the target
    #[arg(long, value_name = "PATH", group = "origin")]
    get: Option<String>,
    /// Ask the target's GraphQL endpoint for its schema
    #[arg(long, group = "origin")]
    graphql: bool,
    /// List the gRPC methods, from `protos` under `[grpc]` or else by the target's reflection
    #[arg(long, group = "origin")]
    grpc: bool,
    /// Read FILE, or the folder of that name, as source code of this sort
    #[arg(long, requires = "file", group = "code")]
    preset: Option<Preset>,
    /// Read it by this regular expression, with the groups `method` and `path`, or `name`
    #[arg(long, value_name = "REGEX", requires = "file", group = "code", value_parser = Extractor::pattern)]
    pattern: Option<Extractor>,
    /// Only the source files whose path in that folder matches
    #[arg(long, value_name = "GLOB", requires = "code")]
    files: Vec<String>,
    /// The identity to ask the target as [default: anonymous]
    #[arg(long = "as", value_name = "NAME")]
    identity: Option<String>,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Debug, Args)]
pub struct Journeys {
    /// A path to start from, which may hold the seed's symbols
    #[arg(long, value_name = "PATH", default_value = "/")]
    from: Vec<String>,
    /// An identity to crawl as [default: each one]
    #[arg(long = "as", value_name = "NAME")]
    identities: Vec<String>,
    /// Follow no link whose path and query match
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// The most requests for one identity
    #[arg(long, value_name = "N", default_value_t = 300)]
    max_pages: usize,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Debug, Args)]
struct CommonFlags {
    #[command(flatten)]
    suite: SuiteFlag,
    /// Run the seed first, as is done anyway where a started or reset target needs it
    #[arg(long)]
    seed: bool,
    #[command(flatten)]
    merge: MergeFlags,
    #[command(flatten)]
    target: TargetFlags,
}

impl Discover {
    /// Whether it reads a file or standard input, and asks no target.
    pub fn is_offline(&self) -> bool {
        matches!(self, Discover::Api(Api { file: Some(_), .. }))
    }

    pub async fn run(self) -> Result<Exit, Problem> {
        match self {
            Discover::Api(api) => api.run().await,
            Discover::Journeys(journeys) => journeys.run().await,
        }
    }
}

/// The way from the folder `root` to `file`, which holds on another machine too.
fn relative(root: &Path, file: &Path) -> Option<String> {
    let (root, file) = (root.canonicalize().ok()?, file.canonicalize().ok()?);
    let (up, rest) =
        root.ancestors().enumerate().find_map(|(up, above)| Some((up, file.strip_prefix(above).ok()?)))?;
    Some("../".repeat(up) + &rest.to_string_lossy().replace('\\', "/"))
}

fn from_root(suite: &Suite, paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().map(|path| suite.root.join(path)).collect()
}

fn uses_grpc(suite: &Suite) -> bool {
    let settings = suite.wiring().grpc;
    settings.url.is_some()
        || !settings.protos.is_empty()
        || suite.every_step().any(|step| matches!(step.further(), Some(FurtherAction::Grpc(_))))
}

impl Api {
    async fn run(self) -> Result<Exit, Problem> {
        let root = self.common.suite.root()?;
        let listing = Listing::open(&root, Kind::Operation)?;
        let (found, spec) = match (&self.file, &self.get, &listing.list.spec) {
            (Some(file), ..) => self.read(&root, file)?,
            _ if self.graphql => (self.ask(None).await?, None),
            _ if self.grpc => (self.grpc_methods().await?, None),
            (_, Some(path), _) | (.., Some(SpecSource::Get(path))) => {
                (self.ask(Some(path)).await?, Some(SpecSource::Get(path.clone())))
            }
            (.., Some(SpecSource::File(file))) => self.read(&root, &root.join(file))?,
            (None, None, None) if self.common.suite.load().is_ok_and(|suite| uses_grpc(&suite)) => {
                (self.grpc_methods().await?, None)
            }
            (None, None, None) => {
                return Err(Problem::usage(
                    "there is nothing to read the operations from\n  help: give a file, `--get PATH`, `--graphql` or `--grpc`",
                ));
            }
        };
        if found.items.is_empty() {
            let warnings: String = found.warnings.iter().take(5).map(|it| format!("\n  {it}")).collect();
            return Err(Problem::usage(format!(
                "no operation was found, so nothing was written{warnings}\n  help: check the file, and any `--pattern` or `--files`"
            )));
        }
        self.common.merge.merge(&root, &listing, &found.items, spec.as_ref(), &found.warnings)
    }

    fn read(&self, root: &Path, file: &Path) -> Result<(Found, Option<SpecSource>), Problem> {
        let name = file.to_string_lossy();
        let unreadable = |error| {
            let help = if name.contains("://") {
                "\n  help: for a spec that the app serves, give `--base-url URL --get PATH`"
            } else if file.is_dir() {
                "\n  help: for source code, give `--preset` or `--pattern`"
            } else {
                ""
            };
            Problem::usage(format!("cannot read {name}: {error}{help}"))
        };
        if let Some(extractor) =
            self.preset.map(|Preset::PhpMethods| Extractor::PhpMethods).or(self.pattern.clone())
        {
            return Ok((scan(file, &self.files, &extractor).map_err(unreadable)?, None));
        } else if name.ends_with(".proto") {
            let includes =
                self.common.suite.load().map(|suite| from_root(&suite, &suite.wiring().grpc.includes));
            let found = proto_operations(&[file.to_owned()], &includes.unwrap_or_default());
            return Ok((found.map_err(Problem::usage)?, None));
        } else if name == "-" {
            let text = std::io::read_to_string(std::io::stdin()).map_err(unreadable)?;
            return Ok((operations("standard input", &text, None)?.0, None));
        }
        let (found, is_spec) = operations(&name, &read_text(file).map_err(unreadable)?, Some(file))?;
        let spec = if is_spec { relative(root, file).map(SpecSource::File) } else { None };
        Ok((found, spec))
    }

    /// Reads the suite's `.proto` files, or asks the target if there are none.
    async fn grpc_methods(&self) -> Result<Found, Problem> {
        let suite = self.common.suite.load()?;
        let settings = suite.wiring().grpc;
        if !settings.protos.is_empty() {
            let found = proto_operations(
                &from_root(&suite, &settings.protos),
                &from_root(&suite, &settings.includes),
            );
            return found.map_err(Problem::usage);
        }
        let (mut visit, actor) = self.visit(&suite).await?;
        let found = visit.grpc_methods(&actor).await;
        visit.end().await;
        found.map_err(|problem| {
            Problem::no_verdict(format!("cannot list the gRPC methods as {}: {problem}", actor.name))
        })
    }

    /// Reaches the target, and gives the identity to ask it as.
    async fn visit<'s>(&self, suite: &'s Suite) -> Result<(Visit<'s>, Actor), Problem> {
        let actor = identity(suite, self.identity.as_deref().unwrap_or("anonymous"))?.clone();
        let mut target = Target::new(suite, self.common.target.options()?)?;
        let seed = self.common.seed || (target.renews() && actor.name != "anonymous");
        Ok((Visit::begin(suite, &mut target, seed).await?, actor))
    }

    /// Asks the target for the spec at `path`, or else for its GraphQL schema.
    async fn ask(&self, path: Option<&str>) -> Result<Found, Problem> {
        if path.is_some_and(|path| path.contains("://")) {
            return Err(Problem::usage("`--get` takes a path\n  help: give the host with `--base-url`"));
        }
        let suite = self.common.suite.load()?;
        let (mut visit, actor) = self.visit(&suite).await?;
        let text = match path {
            Some(path) => visit.fetch(&actor, path).await,
            None => visit.introspect(&actor).await,
        };
        visit.end().await;
        let name = path.unwrap_or(&suite.config.target.graphql_path);
        let text = text.map_err(|problem| {
            Problem::no_verdict(format!(
                "cannot read {name} as {}: {problem}\n  help: check the path, or give `--as NAME`",
                actor.name
            ))
        })?;
        Ok(operations(name, &text, None)?.0)
    }
}

impl Journeys {
    async fn run(self) -> Result<Exit, Problem> {
        let suite = self.common.suite.load()?;
        let listing = Listing::open(&suite.root, Kind::Journey)?;
        let names = if self.identities.is_empty() {
            suite.config.identities.keys().cloned().collect()
        } else {
            self.identities
        };
        let start = |path: &String| match path.starts_with('/') {
            true => Ok(Text::from_source(path, &Location::file("--from"))?),
            false => Err(Problem::usage(format!("`--from {path}` is no path\n  help: start it with `/`"))),
        };
        let options = CrawlOptions {
            actors: names.iter().map(|name| identity(&suite, name).cloned()).collect::<Result<_, _>>()?,
            starts: self.from.iter().map(start).collect::<Result<_, _>>()?,
            skip: self.skip,
            limit: self.max_pages,
        };
        let mut target = Target::new(&suite, self.common.target.options()?)?;
        let (seed, progress) = (self.common.seed || target.renews(), Progress::new());
        progress.begin("crawling", options.limit.saturating_mul(names.len()));
        let mut visit = Visit::begin(&suite, &mut target, seed).await?;
        let found = crawl(&mut visit, &options, &mut |page| progress.test(page)).await;
        visit.end().await;
        drop(progress);
        if found.items.is_empty() {
            let warnings: String = found.warnings.iter().map(|warning| format!("\n  {warning}")).collect();
            return Err(Problem::no_verdict(format!(
                "no HTML page was reached, so nothing was written{warnings}\n  help: give `--from PATH`, or an identity with a `login`"
            )));
        }
        self.common.merge.merge(&suite.root, &listing, &found.items, None, &found.warnings)
    }
}
