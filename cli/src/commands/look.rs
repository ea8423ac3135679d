//! `yardstick look`.

use clap::Args;
use console::style;
use yardstick_reports::Exit;
use yardstick_reports::terminal::printable;
use yardstick_runtime::{Failure, Runner, Target, proceed};
use yardstick_suite::{BrowserStep, parse_yaml};

use crate::arguments::{SuiteFlag, TargetFlags, identity};
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Look {
    #[command(flatten)]
    suite: SuiteFlag,
    /// A page's whole URL; or a path on the suite's target, which may hold the seed's symbols
    url: String,
    /// The identity to look as [default: the suite's default]
    #[arg(long = "as", value_name = "NAME")]
    identity: Option<String>,
    /// Run the seed first. This is implied by a started or reset target, and by a symbol in the path
    #[arg(long)]
    seed: bool,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    #[command(flatten)]
    target: TargetFlags,
}

impl Look {
    pub async fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let mut options = self.target.options()?;
        let mut path = self.url.clone();
        if let Some((scheme, rest)) = self.url.split_once("://").filter(|(scheme, _)| !scheme.contains('/')) {
            let origin = format!("{scheme}://{}", rest.split(['/', '?', '#']).next().unwrap_or(rest));
            // The suite's own base URL may have a path prefix, which its login needs.
            let known = options
                .base_urls
                .iter()
                .cloned()
                .chain(suite.config.target.base_urls.iter().map(|url| url.source.clone()));
            let base = known.into_iter().find(|base| self.url.starts_with(base.as_str())).unwrap_or(origin);
            path = format!("/{}", self.url[base.len()..].trim_start_matches('/'));
            (options.base_urls, options.start) = (vec![base], None);
        }
        let actor =
            self.identity.as_ref().map_or(Ok(&suite.config.default_actor), |name| identity(&suite, name))?;
        let goto =
            BrowserStep::from_node(&parse_yaml("the URL", &serde_json::json!({"goto": path}).to_string())?)?;
        let environment = Runner::whole_environment();
        let mut target = Target::new(&suite, options)?;
        let instance = target.fresh().await?;
        let needs_seed = self.seed || target.renews() || path.contains("${");
        let mut runner = Runner::new(&suite, instance, &environment).headed(self.headed);
        if needs_seed {
            runner.run(&suite.seed, &mut proceed).await;
        }
        let looked = runner.look(actor, &goto).await;
        if needs_seed {
            runner.finish().await;
        }
        let (url, usable) = looked.map_err(|failure| {
            let exit = match failure {
                Failure::Target { .. } => Exit::Differs,
                Failure::Unavailable(_) => Exit::NoVerdict,
                Failure::Unbound(_) | Failure::Invalid(_) => Exit::Usage,
            };
            let help = if matches!(failure, Failure::Unbound(_)) && !needs_seed {
                "; `--seed` runs the seed first"
            } else {
                ""
            };
            Problem { exit, message: runner.secrets().hide(&format!("{failure}{help}")) }
        })?;
        let shown = |text: &str| printable(&runner.secrets().hide(text));
        say(&format!("{}\n", style(format!("# {} (as {})", shown(&url), actor.name)).dim()));
        for found in usable {
            let note =
                if found.note.is_empty() { String::new() } else { format!("  # {}", shown(&found.note)) };
            say(&format!("{}{}\n", shown(&found.yaml), style(note).dim()));
        }
        Ok(Exit::Success)
    }
}
