//! What `generate` has drafted, and writing it into the suite.

use serde_json::{Map, Value};
use yardstick_inventory::Inventory;
use yardstick_suite::spec::FileSpec;
use yardstick_suite::{Suite, read_text, to_yaml};

use super::{files, journeys, uncovered};
use crate::drafting::emit::{WriteError, Written, write_draft};

/// The report of what was not reached and why, and of what may prove each feature. The path is from the
/// suite's folder.
pub const GAPS_FILE: &str = "inventory/generated.yaml";

const FLOWS_FILE: &str = "flows/generated/journeys.yaml";

/// The files to write, and what they reach.
#[derive(Debug, Default)]
pub struct Drafts {
    /// Each path from the suite's folder, with its YAML.
    pub(super) files: Vec<(String, String)>,
    /// How many probes were drafted.
    pub probes: usize,
    /// How many flows were drafted. [`Drafts::write`] sets it.
    pub flows: usize,
    /// How many operations some step gets a success from.
    pub reached: usize,
    /// Operations that are not tried, or are unstable, each with the reason.
    pub left_out: Map<String, Value>,
    /// Operations that no guess reached, each with the last error.
    pub gaps: Map<String, Value>,
    /// For each probe, the writes whose effect no read showed.
    pub unread: Map<String, Value>,
    /// Journeys that have no flow, each with the reason.
    pub(super) unopened: Map<String, Value>,
}

impl Drafts {
    /// Adds a flow for each journey and the list of what is left to do, and writes all that nobody has edited.
    pub fn write(&mut self, suite: &Suite, inventory: &Inventory) -> Result<Vec<Written>, WriteError> {
        let (flows, unopened) = journeys::flows(suite, inventory);
        (self.flows, self.unopened) = (flows.len(), unopened);
        self.files.extend(
            (!flows.is_empty()).then(|| (FLOWS_FILE.to_owned(), FileSpec::of_flows(flows).to_yaml())),
        );
        let parts = [
            ("gaps", self.gaps.clone()),
            ("left_out", self.left_out.clone()),
            ("writes_that_no_read_shows", self.unread.clone()),
            ("journeys_without_a_flow", self.unopened.clone()),
            ("related_to_features", uncovered::related(suite, inventory)),
        ];
        let report: Map<_, _> = parts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(key, part)| (key.to_owned(), part.into()))
            .collect();
        self.files.push((GAPS_FILE.to_owned(), to_yaml(&report.into())));
        // An unedited draft that is no longer made could use a fragment that is gone.
        let earlier = std::fs::read_dir(suite.root.join(files::PROBES_DIR)).into_iter().flatten().flatten();
        for path in
            earlier.map(|entry| entry.path()).filter(|path| self.probes > 0 && read_text(path).is_ok())
        {
            if !files::is_users(&path) && !self.files.iter().any(|(made, _)| path.ends_with(made)) {
                std::fs::remove_file(&path).map_err(|source| WriteError { path, source })?;
            }
        }
        self.files.iter().map(|(path, text)| write_draft(&suite.root, path, text)).collect()
    }
}
