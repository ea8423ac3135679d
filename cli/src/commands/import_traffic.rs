//! `yardstick import har` and `yardstick import postman`.

use std::path::{Path, PathBuf};

use clap::Args;
use console::style;
use url::Url;
use yardstick_authoring::emit::Outcome;
use yardstick_authoring::exchanges::{self, Draft, Setting, Traffic, file_stem};
use yardstick_authoring::import::{ImportError, read_har, read_postman};
use yardstick_reports::Exit;
use yardstick_reports::terminal::printable;
use yardstick_suite::{CONFIG_FILE, Suite};

use crate::arguments::{SuiteFlag, identity};
use crate::drafts::remove_the_sample;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct TrafficFile {
    file: PathBuf,
    #[command(flatten)]
    suite: SuiteFlag,
    /// What to call the file under probes/ [default: as FILE]
    #[arg(long)]
    name: Option<String>,
    /// The app's address in FILE [default: the suite's, or the one that was asked most]
    #[arg(long, value_name = "URL", value_parser = web_url)]
    base_url: Option<Url>,
    /// The identity that owns any token or session that FILE does not explain
    #[arg(long = "as", value_name = "NAME")]
    identity: Option<String>,
}

#[derive(Debug, Args)]
pub struct Collection {
    #[command(flatten)]
    common: TrafficFile,
    /// An exported environment, for the collection's variables
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
}

fn web_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or("give a whole URL, such as http://localhost:8080")
}

impl TrafficFile {
    pub fn run_har(self) -> Result<Exit, Problem> {
        self.import(|name| read_har(&self.file, name))
    }

    fn import(&self, read: impl FnOnce(&str) -> Result<Traffic, ImportError>) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        self.identity.as_deref().map(|name| identity(&suite, name)).transpose()?;
        let own =
            self.file.file_stem().unwrap_or_default().to_string_lossy().replace(".postman_collection", "");
        let name = self.name.clone().filter(|name| !name.trim().is_empty()).unwrap_or(own);
        let traffic = read(&name).map_err(|error| Problem::usage(error.to_string()))?;
        let setting = Setting {
            base_url: self.base_url.clone(),
            identity: self.identity.clone(),
            ..Setting::default()
        };
        let draft = exchanges::probes(&suite, traffic, &setting)
            .map_err(|error| Problem::usage(format!("{}: {error}", self.file.display())))?;
        deliver(&draft, &suite.root, &format!("probes/{}.yaml", file_stem(&name)))
    }
}

impl Collection {
    pub fn run(self) -> Result<Exit, Problem> {
        self.common.import(|_| read_postman(&self.common.file, self.environment.as_deref()))
    }
}

/// Writes a draft to `path` in the suite, and tells what its owner has to do next.
pub fn deliver(draft: &Draft, root: &Path, path: &str) -> Result<Exit, Problem> {
    for written in draft.write(root, path).map_err(|error| Problem::usage(error.to_string()))? {
        let plural = if draft.steps == 1 { "" } else { "s" };
        let size =
            if written.path == path { format!(" ({} step{plural})", draft.steps) } else { String::new() };
        say(&match written.outcome {
            Outcome::Created | Outcome::Replaced => format!("wrote {}{size}\n", written.path),
            Outcome::Unchanged => format!("{} is up to date\n", written.path),
            Outcome::Kept { draft } => {
                format!("kept {path}, which has your edits; the new draft is {draft}\n")
            }
        });
    }
    remove_the_sample(root);
    say_needs(draft);
    Suite::load(root)
        .map_err(|invalid| Problem::usage(format!("the draft needs mending by hand:\n{invalid}")))?;
    Ok(Exit::Success)
}

/// Tells of the identities that a draft added, its notes, and the variables that it reads.
pub fn say_needs(draft: &Draft) {
    for (name, _) in &draft.identities {
        say(&format!("added the identity {name} to {CONFIG_FILE}\n"));
    }
    for note in &draft.notes {
        say(&format!("{} {}\n", style("note:").yellow(), printable(note)));
    }
    if !draft.variables.is_empty() {
        say(
            "\nThe draft reads these from the environment. Set them before `yardstick record` and `yardstick replay`:\n",
        );
        let width = draft.variables.keys().map(String::len).max().unwrap_or(0);
        for (name, meaning) in &draft.variables {
            say(&format!("  {name:width$}  {}\n", printable(meaning)));
        }
    }
}
