//! `yardstick merge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use yardstick_guards::suite_digest;
use yardstick_history::revision;
use yardstick_inventory::Traffic;
use yardstick_reports::{Exit, ShardReport};
use yardstick_suite::{Suite, read_text};

use crate::arguments::SuiteFlag;
use crate::gate::{GateFlags, Results};
use crate::problem::Problem;

#[derive(Debug, Args)]
pub struct Merge {
    #[command(flatten)]
    suite: SuiteFlag,
    /// What each `replay --shard I/N --report json=…` wrote
    #[arg(required = true, value_name = "REPORT")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    gate: GateFlags,
}

fn read(path: &Path) -> Result<ShardReport, Problem> {
    let text = read_text(path).map_err(|error| format!("cannot be read: {error}"));
    text.and_then(|text| ShardReport::parse(&text)).map_err(|problem| {
        let help = "give the JSON report of each `yardstick replay --shard I/N`";
        Problem::no_verdict(format!("{} {problem}\n  help: {help}", path.display()))
    })
}

impl Merge {
    pub async fn run(self) -> Result<Exit, Problem> {
        self.gate.gate(&self.suite, &self.shards, async |suite| self.results(suite)).await
    }

    /// The shards in their order, if they are all those of one run of `suite`.
    fn shards(&self, suite: &Suite) -> Result<Vec<ShardReport>, Problem> {
        let refusal = |problem: String| Err(Problem::no_verdict(format!("{problem}, so nothing is merged")));
        let (digest, mut shards) = (suite_digest(suite), BTreeMap::<u32, (&PathBuf, ShardReport)>::new());
        // Evidence speaks of the rewrite that is here.
        let here = self.gate.evidence.as_ref().map(|_| revision(self.gate.rewrite()));
        for path in &self.shards {
            let shard = read(path)?;
            let (label, name) = (&shard.label, path.display());
            if label.suite_digest != digest {
                return refusal(format!(
                    "{name} is foreign: it is from another suite, or another version of this one"
                ));
            } else if here.as_ref().is_some_and(|here| *here != label.rewrite) {
                return refusal(format!(
                    "{name} is foreign: it is from another version of the rewrite than this one"
                ));
            } else if let Some((first, ShardReport { label: known, .. })) = shards.values().next() {
                let differences = [
                    (known.shard.count != label.shard.count, "number of shards"),
                    (known.selection != label.selection, "selection of tests"),
                    (known.rewrite != label.rewrite, "version of the rewrite"),
                ];
                if let Some((_, what)) = differences.into_iter().find(|(differs, _)| *differs) {
                    return refusal(format!(
                        "{name} is foreign: it has another {what} than {}",
                        first.display()
                    ));
                }
            }
            if let Some((other, earlier)) = shards.insert(label.shard.index, (path, shard)) {
                return refusal(format!(
                    "shard {} is repeated, in {} and {name}",
                    earlier.label.shard,
                    other.display()
                ));
            }
        }
        let count = shards.values().next().map_or(0, |(_, shard)| shard.label.shard.count);
        let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(10);
        match missing.map(|index| format!("{index}/{count}")).collect::<Vec<_>>().as_slice() {
            [] => Ok(shards.into_values().map(|(_, shard)| shard).collect()),
            [only] => refusal(format!("shard {only} is missing")),
            several => refusal(format!("shards {} are missing", several.join(", "))),
        }
    }

    fn results(&self, suite: &Suite) -> Result<Results, Problem> {
        let mut all = Results { traffic: Traffic::load(suite)?, ..Results::default() };
        for shard in self.shards(suite)? {
            let proposals =
                shard.report.tests.iter().zip(shard.proposals).filter(|(_, pins)| !pins.is_empty());
            for (result, pins) in proposals {
                all.proposals.entry(result.id.clone()).or_insert(pins);
            }
            // Each shard has the seed, and so all that is said of it.
            let new: Vec<_> =
                shard.violations.into_iter().filter(|it| !all.violations.contains(it)).collect();
            let stale: Vec<_> = shard.stale.into_iter().filter(|pin| !all.stale.contains(pin)).collect();
            all.violations.extend(new);
            all.stale.extend(stale);
            all.report.absorb(shard.report);
            (all.is_whole, all.command) = (shard.label.selection.is_none(), shard.command);
        }
        all.report.settle(suite);
        all.stale.sort_by(|a, b| a.test.cmp(&b.test));
        Ok(all)
    }
}
