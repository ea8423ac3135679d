//! `yardstick capture`.

use std::ffi::OsString;

use clap::Args;
use yardstick_authoring::capture::{CaptureError, Proxy, Window, WindowOptions};
use yardstick_authoring::convert::{OldSuite, Tap, TapOptions, relay};
use yardstick_authoring::emit::unused_name;
use yardstick_authoring::exchanges::{self, Setting, file_stem};
use yardstick_reports::Exit;
use yardstick_runtime::{Runner, Target, proceed};
use yardstick_suite::Suite;

use super::convert::{Converter, ProofFlags};
use super::import_traffic::deliver;
use crate::arguments::{SuiteFlag, TargetFlags, identity};
use crate::output::{aside, say};
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Capture {
    #[command(flatten)]
    suite: SuiteFlag,
    /// What to call the test and its file [default: capture, capture-2 and so on; or webdriver]
    #[arg(long)]
    name: Option<String>,
    /// The port of the proxy or the WebDriver tap on 127.0.0.1 [default: a free one]
    #[arg(long, conflicts_with = "browser")]
    port: Option<u16>,
    /// Open a browser at this page, and write a flow in place of a probe
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "/", group = "in_a_browser")]
    browser: Option<String>,
    /// Convert the WebDriver tests that COMMAND runs to flows
    #[arg(long, requires = "client", group = "in_a_browser", conflicts_with = "identity")]
    webdriver: bool,
    /// Stand in for chromedriver, whose arguments COMMAND is, and lead to the tap on this port
    #[arg(long, value_name = "PORT", hide = true)]
    relay: Option<u16>,
    /// Show no window; COMMAND drives the browser
    #[arg(long, requires_all = ["in_a_browser", "client"])]
    headless: bool,
    /// The identity that the browser starts as, or that owns any token that the traffic does not explain
    #[arg(long = "as", value_name = "NAME")]
    identity: Option<String>,
    /// Run the seed first. This is implied by a started or reset target
    #[arg(long)]
    seed: bool,
    /// Capture until this ends. It finds the proxy at $YARDSTICK_PROXY_URL, or the browser at $YARDSTICK_CDP_URL
    #[arg(id = "client", value_name = "COMMAND", last = true)]
    command: Vec<String>,
    #[command(flatten)]
    proof: ProofFlags,
    #[command(flatten)]
    target: TargetFlags,
}

impl From<CaptureError> for Problem {
    fn from(error: CaptureError) -> Self {
        match error {
            CaptureError::Usage(message) => Problem::usage(message),
            CaptureError::Unavailable(message) => Problem::no_verdict(message),
        }
    }
}

/// Writes what was captured, when asked or when dropped. Ctrl-C drops the command, and must still write.
struct PendingWrite<F: FnOnce() -> Result<Exit, Problem>>(Option<F>);

impl<F: FnOnce() -> Result<Exit, Problem>> PendingWrite<F> {
    fn now(&mut self) -> Result<Exit, Problem> {
        self.0.take().map_or(Ok(Exit::Success), |write| write())
    }

    fn cancel(&mut self, problem: Problem) -> Problem {
        self.0 = None;
        problem
    }
}

impl<F: FnOnce() -> Result<Exit, Problem>> Drop for PendingWrite<F> {
    fn drop(&mut self) {
        self.now().unwrap_or_else(Problem::show);
    }
}

impl Capture {
    pub async fn run(self) -> Result<Exit, Problem> {
        if let Some(port) = self.relay {
            let relayed = relay(port, &self.command).await;
            return relayed.map(|()| Exit::Success).map_err(|error| Problem::no_verdict(error.to_string()));
        } else if !self.webdriver && (self.proof.no_record || self.proof.no_mutate) {
            return Err(Problem::usage("`--no-record` and `--no-mutate` go with `--webdriver`"));
        }
        let suite = self.suite.load()?;
        let actor = identity(&suite, self.identity.as_deref().unwrap_or("anonymous"))?.clone();
        let mut target = Target::new(&suite, self.target.options()?)?;
        let needs_seed = self.seed || target.renews();
        let environment = Runner::environment(&suite, needs_seed.then_some(&suite.seed).into_iter())?;
        let instance = target.fresh().await?;
        let base_url = instance.base_url.clone();
        let mut runner = Runner::new(&suite, instance, &environment);
        let mut seeded = yardstick_golden::Symbols::new();
        if needs_seed {
            for (step, run) in suite.seed.steps.iter().zip(runner.run(&suite.seed, &mut proceed).await.steps)
            {
                if let Some(failure) = run.failure {
                    return Err(Problem::no_verdict(
                        runner.secrets().hide(&format!("the seed failed at {}: {failure}", step.at)),
                    ));
                }
                seeded.extend(run.bound.into_iter().map(|(symbol, value, _)| (symbol, value)));
            }
        }
        if self.webdriver {
            let converter = Converter::new(
                &suite,
                self.name.as_deref().unwrap_or("webdriver"),
                &self.proof,
                &self.target,
            )?;
            let old = self.by_tap(&suite, base_url, seeded).await;
            if needs_seed {
                runner.finish().await;
            }
            drop(runner);
            return converter.convert(old?, target, "passed in the old suite").await;
        }
        let result = match self.browser.clone() {
            Some(path) => {
                let (headless, is_driven) = (self.headless, !self.command.is_empty());
                let options = WindowOptions { base_url, seeded, actor, path, headless, is_driven };
                self.in_browser(&suite, &mut runner, options).await
            }
            None => self.by_proxy(&suite, base_url, seeded).await,
        };
        if needs_seed {
            runner.finish().await;
        }
        result
    }

    /// The test's name, and its file under `folder`.
    fn place(&self, suite: &Suite, folder: &str) -> (String, String) {
        let given = self.name.clone().filter(|name| !name.trim().is_empty());
        let name = given.unwrap_or_else(|| unused_name(&suite.root.join(folder), "capture"));
        let path = format!("{folder}/{}.yaml", file_stem(&name));
        (name, path)
    }

    async fn by_proxy(
        &self,
        suite: &Suite,
        base_url: url::Url,
        seeded: yardstick_golden::Symbols,
    ) -> Result<Exit, Problem> {
        let proxy = Proxy::start(suite, &base_url, self.port.unwrap_or(0)).await?;
        let setting = Setting { base_url: Some(base_url), identity: self.identity.clone(), seeded };
        let mut pending = PendingWrite(Some(|| {
            let (name, path) = self.place(suite, "probes");
            let draft = exchanges::probes(suite, proxy.traffic(&name), &setting).map_err(|error| {
                Problem::no_verdict(format!("{error}\n  help: send the app's requests to {}", proxy.url))
            })?;
            deliver(&draft, &suite.root, &path)
        }));
        if self.command.is_empty() {
            say(&format!("Use the app at {}\nCtrl-C ends the capture and writes the probe.\n", proxy.url));
            std::future::pending::<()>().await;
        }
        self.run_command(&[("YARDSTICK_PROXY_URL", proxy.url.as_str().into())])
            .await
            .map_err(|problem| pending.cancel(problem))?;
        pending.now()
    }

    /// Runs the old suite through a tap, and gives what its tests did.
    async fn by_tap(
        &self,
        suite: &Suite,
        base_url: url::Url,
        seeded: yardstick_golden::Symbols,
    ) -> Result<OldSuite, Problem> {
        let program = std::env::current_exe().map_err(|error| Problem::no_verdict(error.to_string()))?;
        let mut options = TapOptions::new(base_url, seeded, program);
        (options.port, options.headless) = (self.port.unwrap_or(0), self.headless);
        let tap = Tap::start(suite, options).await?;
        let succeeded = self.run_command(&tap.environment).await?;
        let old = tap.finish(succeeded).await;
        if old.is_empty() {
            return Err(Problem::no_verdict(
                "no test came through the tap\n  help: the suite must take its driver from SE_CHROMEDRIVER or PATH, or connect to $SELENIUM_REMOTE_URL or `--port`",
            ));
        }
        Ok(old)
    }

    async fn in_browser(
        &self,
        suite: &Suite,
        runner: &mut Runner<'_>,
        mut options: WindowOptions,
    ) -> Result<Exit, Problem> {
        // As in a flow, an identity with no login for the browser takes the cookies of its other one.
        let mut cookies = Default::default();
        if options.actor.browser_login.is_empty() {
            let signed_in = runner.login_of(&options.actor).await;
            let (jar, bound) = signed_in.map_err(|failure| Problem::no_verdict(failure.to_string()))?;
            cookies = jar;
            options.seeded.extend(bound);
        }
        let window = Window::open_with_cookies(suite, options, &cookies).await?;
        let mut pending = PendingWrite(Some(|| {
            let (name, path) = self.place(suite, "flows");
            let draft = window
                .flow(suite, &name)
                .ok_or_else(|| Problem::no_verdict("nothing was done in the browser"))?;
            deliver(&draft, &suite.root, &path)
        }));
        match &window.debugging_url {
            Some(url) => {
                self.run_command(&[("YARDSTICK_CDP_URL", url.into())])
                    .await
                    .map_err(|problem| pending.cancel(problem))?;
                window.linger().await;
            }
            None => {
                say(
                    "Use the app in the window. Closing it, or Ctrl-C, ends the capture and writes the flow.\n",
                );
                window.closed().await;
            }
        }
        pending.now()
    }

    /// Runs the client's command, and says whether it succeeded. Its failure is only a warning, since its traffic is still what the app did.
    async fn run_command(&self, environment: &[(&str, OsString)]) -> Result<bool, Problem> {
        let Some((program, arguments)) = self.command.split_first() else { return Ok(true) };
        let mut command = tokio::process::Command::new(program);
        let status =
            command.args(arguments).envs(environment.iter().cloned()).kill_on_drop(true).status().await;
        let status = status.map_err(|error| Problem::usage(format!("cannot run `{program}`: {error}")))?;
        if !status.success() {
            aside(&format!("warning: `{program}` ended with {status}\n"));
        }
        Ok(status.success())
    }
}
