//! `yardstick init`.

use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_reports::{Exit, shell_quoted};
use yardstick_suite::{CONFIG_FILE, Suite};

use crate::drafts::SAMPLE_PROBE;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Init {
    /// Where to start it
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The same as DIR
    #[arg(long, value_name = "DIR", hide = true)]
    suite: Option<PathBuf>,
    /// Write only AGENTS.md, a short instruction file for coding agents; a suite may be there already
    #[arg(long, conflicts_with_all = ["base_url", "start"])]
    agents: bool,
    /// The legacy app's address, to keep in yardstick.toml
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The command that starts the legacy app, to keep in yardstick.toml
    #[arg(long, value_name = "CMD", conflicts_with = "base_url")]
    start: Option<String>,
}

/// Writes each of `files` under `folder` unless it is there already, and gives the names of those written.
pub fn write_missing<'f>(folder: &Path, files: &[(&'f str, &str)]) -> Result<Vec<&'f str>, Problem> {
    let write = |(name, text): &(&'f str, &str)| {
        let path = folder.join(name);
        let written =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, text));
        written.map(|()| *name).map_err(|error| Problem::unwritable(&path, &error))
    };
    files.iter().filter(|(name, _)| !folder.join(name).exists()).map(write).collect()
}

/// A line of TOML that sets `key` to the text `value`.
pub fn toml_line(key: &str, value: &str) -> String {
    format!("{key} = {}\n", serde_json::Value::from(value))
}

impl Init {
    pub fn run(self) -> Result<Exit, Problem> {
        let folder = self.suite.unwrap_or(self.dir);
        if self.agents {
            let is_new =
                !write_missing(&folder, &[("AGENTS.md", include_str!("../templates/AGENTS.md"))])?.is_empty();
            let file = folder.join("AGENTS.md");
            say(&if is_new {
                format!("wrote {}\n", file.display())
            } else {
                format!("{} is there already, and was left as it is\n", file.display())
            });
            return Ok(Exit::Success);
        } else if folder.join(CONFIG_FILE).exists() {
            return Err(Problem::usage(format!(
                "{} holds a suite already, and was left as it is",
                folder.display()
            )));
        }
        let given = [("base_url", &self.base_url), ("start", &self.start)];
        let target: String =
            given.into_iter().filter_map(|(key, value)| Some(toml_line(key, value.as_ref()?))).collect();
        let template = include_str!("../templates/yardstick.toml.txt").split_inclusive('\n');
        let is_answered =
            |line: &&str| self.start.is_some() && (line.contains("$PORT") || line.starts_with("# start ="));
        let config = template
            .filter(|line| !is_answered(line))
            .collect::<String>()
            .replace("[target]\n", &format!("[target]\n{target}"));
        let files = [
            (CONFIG_FILE, config.as_str()),
            ("seed.yaml", include_str!("../templates/seed.yaml")),
            SAMPLE_PROBE,
        ];
        let has_tests = |layer| Suite::files(&folder, layer, &["yaml", "yml"]).is_ok_and(|it| !it.is_empty());
        let wanted = files.len() - usize::from(has_tests("probes") || has_tests("flows"));
        write_missing(&folder, &files[..wanted])?
            .iter()
            .for_each(|name| say(&format!("wrote {}\n", folder.join(name).display())));
        let suite = if folder == Path::new(".") {
            String::new()
        } else {
            format!(" --suite {}", shell_quoted(&folder.to_string_lossy()))
        };
        let legacy = if target.is_empty() { " --base-url LEGACY_URL" } else { "" };
        say(&format!(
            "\nAdd your own requests to those files, or a login for `yardstick generate` to write them. Then:\n  yardstick record{suite}{legacy}\n  yardstick replay{suite} --base-url REWRITE_URL\n"
        ));
        Ok(Exit::Success)
    }
}
