//! What the commands that read or fill the inventories share.

use std::path::Path;

use console::style;
use yardstick_guards::{Proofs, Violation, false_denials, gaps};
use yardstick_history::write_whole;
use yardstick_inventory::{
    COVERAGE_FILE, Challenges, Coverage, Inventory, Item, Kind, Listing, SpecSource, TRAFFIC_FILE, Traffic,
};
use yardstick_reports::terminal::{self, counted, printable};
use yardstick_reports::{Exit, markdown};
use yardstick_suite::{Suite, read_text};

use crate::output::say;
use crate::problem::Problem;

/// How many new or gone items are named.
const NAMED: usize = 25;

/// A suite's coverage, by what was recorded.
#[derive(Debug)]
pub struct Measured {
    pub traffic: Traffic,
    pub coverage: Coverage,
    pub challenges: Challenges,
}

impl Measured {
    pub fn new(suite: &Suite, inventory: &Inventory, traffic: Traffic) -> Self {
        let coverage = Coverage::measure(suite, inventory, &traffic);
        let mut measured = Measured { challenges: Challenges::of(suite, &coverage), coverage, traffic };
        // Results that cannot be read prove nothing. The commands that need them say what is wrong.
        Proofs::load(suite).iter().for_each(|proofs| proofs.mark(&mut measured.coverage));
        measured
    }

    pub fn of(suite: &Suite) -> Result<Self, Problem> {
        Ok(Measured::new(suite, &Inventory::load(suite)?, Traffic::load(suite)?))
    }

    /// Until all tests are recorded, only the gaps among features are certain.
    pub fn gaps(&self, suite: &Suite, has_goldens: bool) -> Vec<Violation> {
        let is_recorded = has_goldens || self.traffic.lacking(suite).next().is_none();
        gaps(&self.coverage, if is_recorded { &Kind::ALL } else { &[Kind::Feature] })
    }

    pub fn warnings(&self, suite: &Suite) -> Vec<String> {
        let counts_requests = self.coverage.sections.iter().any(|section| section.kind != Kind::Feature);
        let lacking = self.traffic.lacking(suite).count();
        let unrecorded = (counts_requests && lacking > 0).then(|| {
            format!(
                "{TRAFFIC_FILE} lacks the requests of {}, which count once recorded",
                counted(lacking, "test")
            )
        });
        self.coverage
            .stale
            .iter()
            .cloned()
            .chain(false_denials(suite, &self.traffic))
            .chain(unrecorded)
            .collect()
    }

    /// The committed report's file and text, for a suite that has an inventory.
    pub fn report(&self) -> Option<(&'static str, String)> {
        self.coverage
            .is_known()
            .then(|| (COVERAGE_FILE, markdown::coverage_with(&self.coverage, &self.challenges)))
    }

    /// A warning, if the committed report no longer tells the truth.
    pub fn outdated_report(&self, suite: &Suite) -> Option<String> {
        let (file, text) = self.report()?;
        (read_text(&suite.root.join(file)).ok()? != text)
            .then(|| format!("{file} is out of date; `yardstick coverage --write` renews it"))
    }
}

/// Writes one of the suite's files, wholly or not at all, unless it says that already.
pub fn replace(root: &Path, file: &str, text: &str) -> Result<(), Problem> {
    let path = root.join(file);

    if read_text(&path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    write_whole(&path, text).map_err(|error| Problem::unwritable(&path, &error))
}

/// The flags of every command that adds to an inventory.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct MergeFlags {
    /// Show what is new and what is gone, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Remove the listed items that were not found
    #[arg(long)]
    prune: bool,
}

impl MergeFlags {
    /// Merges `found` into the suite's `listing`, and shows what that changes.
    pub fn merge(
        self,
        root: &Path,
        listing: &Listing,
        found: &[Item],
        spec: Option<&SpecSource>,
        warnings: &[String],
    ) -> Result<Exit, Problem> {
        let (kind, merged) = (listing.list.kind, listing.merge(found, spec, self.prune)?);
        if !self.dry_run {
            replace(root, kind.file(), &merged.text)?;
        }
        let gone = if self.prune { "removed" } else { "gone" };
        for (mark, items) in [(style("new").green(), &merged.new), (style(gone).red(), &merged.gone)] {
            let named = if self.dry_run { items.len() } else { NAMED };
            for item in items.iter().take(named) {
                let excuse = listing.list.excuse(item).map(|reason| format!("(excluded: {reason})"));
                let parts = [item.id.as_str(), &item.title, excuse.as_deref().unwrap_or("")];
                let line: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
                say(&format!("{mark}  {}\n", printable(&line.join("  "))));
            }
            if items.len() > named {
                say(&format!("{mark}  … and {} more\n", items.len() - named));
            }
        }
        warnings.iter().take(NAMED).for_each(|warning| say(&terminal::warning(warning)));
        if warnings.len() > NAMED {
            say(&terminal::warning(&format!("… and {} more", warnings.len() - NAMED)));
        }
        let heading = style(if self.dry_run { "DRY RUN" } else { "FOUND" }).green().bold();
        let (all, new, lost) = (counted(found.len(), kind.noun()), merged.new.len(), merged.gone.len());
        say(&format!("{heading}  {all}: {new} new, {lost} {gone}, in {}\n", kind.file()));
        if lost > 0 && !self.prune {
            say("  what is gone stays listed; `--prune` removes it\n");
        }
        Ok(Exit::Success)
    }
}
