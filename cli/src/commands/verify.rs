//! `yardstick verify` and `yardstick digest`.

use std::path::PathBuf;

use clap::Args;
use console::style;
use yardstick_drive::EVIDENCE_FILE;
use yardstick_guards::{Ratchet, RunEvidence, suite_digest, unpinned};
use yardstick_reports::{Exit, terminal};

use crate::arguments::SuiteFlag;
use crate::output::say;
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Verify {
    #[command(flatten)]
    suite: SuiteFlag,
    /// What `replay --evidence` wrote [default: the suite's guards/evidence.json]
    evidence: Option<PathBuf>,
    /// Ask only that the tests in the ratchet passed
    #[arg(long)]
    ratchet: bool,
    /// Also refuse it unless the suite has this digest
    #[arg(long, value_name = "DIGEST", env = "YARDSTICK_SUITE_DIGEST")]
    pin: Option<String>,
    /// A folder of the rewrite's git repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    rewrite: PathBuf,
}

#[derive(Debug, Args)]
pub struct Digest {
    #[command(flatten)]
    suite: SuiteFlag,
}

impl Verify {
    pub fn run(self) -> Result<Exit, Problem> {
        let suite = self.suite.load()?;
        let ratchet =
            self.ratchet.then(|| Ratchet::load(&suite.root)).transpose()?.map(Option::unwrap_or_default);
        let path = self.evidence.unwrap_or_else(|| suite.root.join(EVIDENCE_FILE));
        let verified = RunEvidence::verify(&path, &suite, &self.rewrite, ratchet.as_ref());
        match self
            .pin
            .and_then(|pinned| unpinned(&suite, &pinned))
            .map_or(verified, |violation| Err(vec![violation]))
        {
            Ok(shown) => {
                say(&format!("{}  {shown}\n", style("VERIFIED").green().bold()));
                Ok(Exit::Success)
            }
            Err(violations) => {
                violations.iter().for_each(|violation| say(&format!("{}\n", terminal::violation(violation))));
                say(&format!(
                    "{}  this evidence proves nothing about the rewrite as it is\n",
                    style("REFUSED").red().bold()
                ));
                Ok(Exit::Guard)
            }
        }
    }
}

impl Digest {
    pub fn run(self) -> Result<Exit, Problem> {
        say(&format!("{}\n", suite_digest(&self.suite.load()?)));
        Ok(Exit::Success)
    }
}
