//! Joining the reports of a run's shards into one outcome.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use yardstick_guards::suite_digest;
use yardstick_history::{KeptValues, RunDetails, revision};
use yardstick_inventory::Traffic;
use yardstick_reports::{Outcome, ShardLabel, ShardReport};
use yardstick_suite::read_text;

use crate::comparison::is_of_a_comparison;
use crate::judging::Results;
use crate::{Gate, GateError};

struct ShardFile<'p> {
    path: &'p Path,
    shard: ShardReport,
    kept: KeptValues,
    details: RunDetails,
}

fn read(path: &Path) -> Result<ShardFile<'_>, GateError> {
    let text = read_text(path).map_err(|error| format!("cannot be read: {error}"));
    let (shard, kept, details) =
        text.and_then(|text| ShardReport::parse_with_values(&text)).map_err(|problem| {
            let help = "give the JSON report of each `yardstick replay --shard I/N`, or of each `compare`";
            GateError::Shards(format!("{} {problem}\n  help: {help}", path.display()))
        })?;
    Ok(ShardFile { path, shard, kept, details })
}

/// What shows that two shards are from different runs, if anything does.
fn disagreement(a: &ShardLabel, b: &ShardLabel) -> Option<&'static str> {
    if is_of_a_comparison(a) != is_of_a_comparison(b) {
        Some("command")
    } else if a.shard.count != b.shard.count {
        Some("number of shards")
    } else if a.selection != b.selection || a.suite_digest != b.suite_digest {
        Some("selection of tests")
    } else if a.rewrite != b.rewrite {
        Some("version of the rewrite")
    } else {
        None
    }
}

impl Gate<'_> {
    /// Judges the JSON `reports` of a run's shards as one run, and stores the outcome as the suite's last run.
    /// If the outcome is `for_evidence`, the shards must have run on the rewrite as it is here. The shards of a
    /// comparison are only joined.
    pub fn merge(&self, reports: &[PathBuf], for_evidence: bool) -> Result<Outcome, GateError> {
        let mut all = Results { traffic: Traffic::load(self.suite)?, ..Results::default() };
        let files = self.shards(reports, for_evidence)?;
        let is_comparison = files.iter().any(|file| is_of_a_comparison(&file.shard.label));
        if is_comparison && (for_evidence || self.ratchet.is_some()) {
            let problem = "these are the shards of a comparison, and only a replay has evidence or a ratchet";
            return Err(GateError::Shards(problem.to_owned()));
        }
        for ShardFile { shard, kept, details, .. } in files {
            let proposals = shard.report.tests.iter().zip(shard.proposals);
            for (result, entries) in proposals.filter(|(_, entries)| !entries.is_empty()) {
                all.proposals.entry(result.id.clone()).or_insert(entries);
            }
            all.kept.absorb(kept, |_| true);
            all.details.absorb(details);
            // Every shard runs the seed, and so repeats what is found about it.
            let new: Vec<_> =
                shard.violations.into_iter().filter(|it| !all.violations.contains(it)).collect();
            let stale: Vec<_> = shard.stale.into_iter().filter(|it| !all.stale.contains(it)).collect();
            all.violations.extend(new);
            all.stale.extend(stale);
            all.report.absorb(shard.report);
            (all.is_whole, all.command) = (shard.label.selection.is_none(), shard.command);
        }
        // Several shards may have found a probe that this copy of the suite lacks.
        all.report.tests.sort_by(|a, b| a.id.cmp(&b.id));
        all.report.settle(self.suite);
        if is_comparison {
            return self.comparison(all.report, all.command);
        }
        all.stale.sort_by(|a, b| a.test.cmp(&b.test));
        self.judge(all)
    }

    /// The shards in their order, if they are all those of one run of the suite.
    fn shards<'p>(
        &self,
        reports: &'p [PathBuf],
        for_evidence: bool,
    ) -> Result<Vec<ShardFile<'p>>, GateError> {
        let refusal = |problem: String| Err(GateError::Shards(format!("{problem}, so nothing is merged")));
        let (digest, here) =
            (suite_digest(self.suite), for_evidence.then(|| revision(&self.rewrite)).transpose()?);
        let mut files = BTreeMap::<u32, ShardFile>::new();
        for path in reports {
            let file = read(path)?;
            let (label, name) = (&file.shard.label, path.display());
            if label.suite_digest != digest && !is_of_a_comparison(label) {
                return refusal(format!(
                    "{name} is foreign: it is from another suite, or another version of this one"
                ));
            } else if here.as_ref().is_some_and(|here| *here != label.rewrite) {
                return refusal(format!(
                    "{name} is foreign: it is from another version of the rewrite than this one"
                ));
            } else if let Some(first) = files.values().next()
                && let Some(what) = disagreement(&first.shard.label, label)
            {
                return refusal(format!(
                    "{name} is foreign: it has another {what} than {}",
                    first.path.display()
                ));
            }
            if let Some(earlier) = files.insert(label.shard.index, file) {
                let (shard, other) = (earlier.shard.label.shard, earlier.path.display());
                return refusal(format!("shard {shard} is repeated, in {other} and {name}"));
            }
        }
        let count = files.values().next().map_or(0, |file| file.shard.label.shard.count);
        let missing = (1..=count).filter(|index| !files.contains_key(index)).take(10);
        match missing.map(|index| format!("{index}/{count}")).collect::<Vec<_>>().as_slice() {
            [] => Ok(files.into_values().collect()),
            [only] => refusal(format!("shard {only} is missing")),
            several => refusal(format!("shards {} are missing", several.join(", "))),
        }
    }
}
