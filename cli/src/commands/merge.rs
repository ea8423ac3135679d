//! `yardstick merge`.

use std::path::PathBuf;

use clap::Args;
use yardstick_gate::Gate;
use yardstick_reports::{Exit, Outcome};
use yardstick_suite::Suite;

use crate::arguments::SuiteFlag;
use crate::gate::{GateFlags, Gated};
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Merge {
    #[command(flatten)]
    suite: SuiteFlag,
    /// What `replay` or `compare` wrote with `--shard I/N --report json=…`, for each I
    #[arg(required = true, value_name = "REPORT")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    gate: GateFlags,
}

impl Merge {
    pub async fn run(self) -> Result<Exit, Problem> {
        self.gate.run(&self.suite, &self).await
    }
}

impl Gated for Merge {
    fn inputs(&self) -> &[PathBuf] {
        &self.shards
    }

    async fn outcome(&self, _: &Suite, gate: &Gate<'_>) -> Result<Outcome, Problem> {
        Ok(gate.merge(&self.shards, self.gate.evidence.is_some())?)
    }
}
