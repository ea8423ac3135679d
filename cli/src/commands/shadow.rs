//! `yardstick shadow`.

use std::fmt::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use console::style;
use url::Url;
use yardstick_authoring::shadow::{Event, ShadowError, ShadowOptions, Shadowed, Source, shadow};
use yardstick_reports::terminal::{counted, printable};
use yardstick_reports::{Exit, Outcome, last_run, shell_quoted};
use yardstick_suite::{Suite, SuiteFiles, parse_duration};

use crate::arguments::SuiteFlag;
use crate::gate::{GateFlags, ReportFlags};
use crate::problem::Problem;
use crate::{lifetime, output};

/// How many places of noise are named.
const SHOWN: usize = 10;

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("source").required(true))]
pub struct Shadow {
    /// Be a proxy that answers from the legacy app; a port alone listens on loopback
    #[arg(long, value_name = "ADDRESS", value_parser = address, group = "source")]
    listen: Option<SocketAddr>,
    /// Send the requests of an access log to both apps; `-` is standard input
    #[arg(long, value_name = "FILE", group = "source")]
    log: Option<PathBuf>,
    /// Send the requests of an HTTP archive to both apps
    #[arg(long, value_name = "FILE", group = "source")]
    har: Option<PathBuf>,
    /// The running legacy app
    #[arg(long, value_name = "URL", value_parser = origin)]
    legacy_url: Url,
    /// The running rewrite, on a copy of the same data
    #[arg(long, value_name = "URL", value_parser = origin)]
    base_url: Url,
    #[command(flatten)]
    suite: SuiteFlag,
    /// Compare this share of the reads, such as 0.1
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = share)]
    sample: f64,
    /// Also send the operations that match although they may write, such as 'POST /login'; may be repeated
    #[arg(long, value_name = "GLOB")]
    writes: Vec<String>,
    /// Compare only the reads whose operation matches, such as 'GET /api/*'; may be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Never send the operations that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    skip: Vec<String>,
    /// Add a header to each request of a log or an archive; may be repeated
    #[arg(long, value_name = "NAME: VALUE", conflicts_with = "listen")]
    header: Vec<String>,
    /// Compare so many requests at once
    #[arg(long, short, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// End after this long [default: at the end of the file, or on Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// Quote requests and values in reports, although they may be people's data
    #[arg(long)]
    show_values: bool,
    #[command(flatten)]
    reports: ReportFlags,
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or_else(|_| text.parse())
        .map_err(|_| "write a port, or an address such as 0.0.0.0:8080".to_owned())
}

fn origin(text: &str) -> Result<Url, String> {
    let is_origin = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && url.as_str() == format!("{}/", url.origin().ascii_serialization())
    };
    let url = Url::parse(text).ok().filter(is_origin);
    url.ok_or_else(|| "write a scheme, a host and perhaps a port, as in http://127.0.0.1:3000; each request keeps its whole path".to_owned())
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|it| *it > 0.0 && *it <= 1.0);
    share.ok_or_else(|| "write a number above 0 and at most 1, such as 0.1".to_owned())
}

fn header(text: &str) -> Result<(String, String), String> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let pair =
        text.split_once(':').filter(|(name, value)| is_name(name) && !value.contains(char::is_control));
    let (name, value) = pair.ok_or("`--header` takes a name, a colon and a value on one line")?;
    Ok((name.to_ascii_lowercase(), value.trim().to_owned()))
}

/// What was compared, what was left out, and what was taken for noise.
fn account(shadowed: &Shadowed) -> String {
    let requests = |count: u64| counted(count as usize, "request");
    let (all, operations) = (requests(shadowed.compared), counted(shadowed.report.tests.len(), "operation"));
    let mut text = format!(
        "{}  {all} for {operations}, of which {} differed\n",
        style("SHADOWED").bold(),
        shadowed.differing
    );
    if shadowed.unconfirmed > 0 {
        let _ = writeln!(text, "  {} differed once, and not again", requests(shadowed.unconfirmed));
    }
    for (reason, count) in &shadowed.left_out {
        let _ = writeln!(text, "  left out: {} {reason}", requests(*count));
    }
    if !shadowed.noise.is_empty() {
        let _ = writeln!(text, "{}  where the legacy app differs from itself", style("NOISE").bold());
    }
    let mut noise: Vec<_> = shadowed.noise.iter().collect();
    noise.sort_by_key(|(_, operations)| std::cmp::Reverse(**operations));
    for (place, operations) in noise.iter().take(SHOWN) {
        let _ = writeln!(text, "  {}, in {}", printable(place), counted(**operations, "operation"));
    }
    if noise.len() > SHOWN {
        let _ = writeln!(text, "  … and {}", counted(noise.len() - SHOWN, "more place"));
    }
    text + "\n"
}

impl Shadow {
    pub async fn run(self) -> Result<Exit, Problem> {
        let gate = GateFlags { reports: self.reports.clone(), ..GateFlags::default() };
        gate.run_without_a_gate(self.outcome(&gate)).await
    }

    /// The suite that was named or that is around, or else one with no rules.
    fn suite(&self) -> Result<Suite, Problem> {
        if self.suite.suite.is_some() || self.suite.root().is_ok() {
            return self.suite.load();
        }
        Ok(SuiteFiles::in_memory(Path::new("."), "format = 1\n").load()?)
    }

    fn options(&self) -> Result<ShadowOptions, Problem> {
        let files = || self.log.clone().map(Source::Log).or(self.har.clone().map(Source::Har));
        let source = self.listen.map(Source::Proxy).or_else(files);
        let source = source.ok_or_else(|| Problem::usage("give `--listen`, `--log` or `--har`"))?;
        let is_the_proxy = |url: &Url| {
            let addresses = url.socket_addrs(|| None).unwrap_or_default();
            self.listen.is_some_and(|own| {
                let is_own = |it: &SocketAddr| {
                    it.ip() == own.ip() || (own.ip().is_unspecified() && it.ip().is_loopback())
                };
                addresses.iter().any(|it| it.port() == own.port() && is_own(it))
            })
        };
        if self.listen.is_some() && (is_the_proxy(&self.legacy_url) || is_the_proxy(&self.base_url)) {
            return Err(Problem::usage(
                "the proxy would send its requests to itself; give `--listen` another port",
            ));
        }
        let mut options = ShadowOptions::new(source, self.legacy_url.clone(), self.base_url.clone());
        (options.sample, options.jobs, options.shows_values) =
            (self.sample, self.jobs.into(), self.show_values);
        (options.writes, options.only, options.skip) =
            (self.writes.clone(), self.only.clone(), self.skip.clone());
        // The parser of flags would quote a wrong one, with its secret.
        options.headers =
            self.header.iter().map(|it| header(it)).collect::<Result<_, _>>().map_err(Problem::usage)?;
        Ok(options)
    }

    /// The command that repeats the run. Its headers come from variables, since they may be secrets.
    fn command(&self) -> String {
        let files = [("log", &self.log), ("har", &self.har)]
            .map(|(flag, file)| Some((flag, file.as_ref()?.display().to_string())));
        let apps = [("legacy-url", &self.legacy_url), ("base-url", &self.base_url)]
            .map(|(flag, url)| (flag, url.to_string()));
        let globs = self
            .writes
            .iter()
            .map(|it| ("writes", it.clone()))
            .chain(self.skip.iter().map(|it| ("skip", it.clone())));
        let all = self
            .listen
            .map(|it| ("listen", it.to_string()))
            .into_iter()
            .chain(files.into_iter().flatten())
            .chain(apps)
            .chain(globs);
        let flags: String = all.map(|(flag, value)| format!(" --{flag} {}", shell_quoted(&value))).collect();
        let headers: String =
            (1..=self.header.len()).map(|it| format!(" --header \"$HEADER_{it}\"")).collect();
        let values = if self.show_values { " --show-values" } else { "" };
        format!("yardstick shadow{}{flags}{headers}{values}", self.suite.spelled())
    }

    async fn outcome(&self, gate: &GateFlags) -> Result<Outcome, Problem> {
        let (options, suite) = (self.options()?, self.suite()?);
        let stop = async {
            tokio::select! {
                _ = lifetime::signal() => {}
                () = tokio::time::sleep(self.time_limit.unwrap_or_default()), if self.time_limit.is_some() => {}
            }
        };
        let tell = |event: Event| match event {
            Event::Listening(address) => output::aside(&format!(
                "listening on http://{address}; Ctrl-C ends it and prints the report\n"
            )),
            Event::Differs(operation, place) => {
                output::aside(&format!("  differs: {} at {}\n", printable(operation), printable(place)))
            }
            _ => {}
        };
        let shadowed =
            Box::pin(shadow(&suite, &options, stop, &tell)).await.map_err(|error| match error {
                ShadowError::Usage(message) => Problem::usage(message),
                other => Problem::no_verdict(other.to_string()),
            })?;
        if self.reports.compact.is_none() {
            gate.say(&account(&shadowed));
        }
        if shadowed.compared == 0 {
            return Err(Problem::no_verdict("no request was compared"));
        }
        let mut report = shadowed.report;
        if shadowed.differing > 0 && !self.show_values {
            report.warnings.push(
                "values are hidden, since they may be people's data; `--show-values` quotes them".to_owned(),
            );
        }
        let mut outcome = Outcome {
            report,
            suite: "shadow".to_owned(),
            command: self.command(),
            is_selection: true,
            ..Outcome::default()
        };
        outcome.last = last_run(&outcome, Default::default(), Vec::new());
        Ok(outcome)
    }
}
