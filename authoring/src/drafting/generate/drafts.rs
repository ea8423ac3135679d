//! What `generate` has drafted, and writing it into the suite.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use yardstick_inventory::{Inventory, Kind, Router};
use yardstick_suite::spec::FileSpec;
use yardstick_suite::{CONFIG_FILE, Suite, read_text, to_yaml};

use super::error::GenerateError;
use super::files::{self, FLOWS_FILE};
use super::tested::tested_by_others;
use super::{journeys, uncovered};
use crate::drafting::emit::{WriteError, Written, append, write_draft};

/// The report of what was not reached and why, and of what may prove each feature. The path is from the
/// suite's folder.
pub const GAPS_FILE: &str = "inventory/generated.yaml";
/// Up to so many operations that the app refused are named in the summary.
const MAX_NAMED: usize = 5;

/// How many of the app's refusals are quoted if nothing was drafted.
const QUOTED: usize = 3;

/// What an exploration came to. Operations go by names such as `GET /tasks/{}`.
#[derive(Debug, Default)]
pub(super) struct Explored {
    /// The operations that the drafts get a success from.
    pub reached: BTreeSet<String>,
    /// Operations that were not tried or not kept, each with the reason.
    pub left_out: BTreeMap<String, String>,
    /// Operations that the app refused, each with its last answer.
    pub errors: BTreeMap<String, String>,
    /// The tests whose write no read shows.
    pub unread: Vec<String>,
    pub pages: usize,
    pub writes: usize,
    /// How many of the pages are steps of the snapshot.
    pub in_snapshot: usize,
    /// What `yardstick.toml` needs to act as the users that the seed makes.
    pub identities: String,
    pub is_cut_short: bool,
}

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
    pub(super) explored: Option<Explored>,
    /// The listed items that the suite's other tests reach.
    pub(super) tested: BTreeSet<String>,
}

impl Drafts {
    /// Takes in the `files` of an exploration, and works out what they leave of `inventory`.
    pub(super) fn add(
        &mut self,
        inventory: &Inventory,
        files: BTreeMap<String, FileSpec>,
        mut explored: Explored,
        has_a_spec: bool,
    ) -> Result<(), GenerateError> {
        if files.is_empty() && !has_a_spec {
            let answers = explored.errors.iter().chain(&explored.left_out).take(QUOTED);
            let answers: String = answers.map(|(name, error)| format!("\n  {name}: {error}")).collect();
            return Err(GenerateError::Target(format!(
                "no page opened and no call succeeded, so nothing was written{answers}\n  \
                 help: give yardstick.toml an identity with `default = true` and a `login` that works, and list a first \
                 page with `yardstick discover journeys --from PATH`"
            )));
        }
        self.probes += files.values().map(|file| file.probes.len()).sum::<usize>();
        self.flows += files.values().map(|file| file.flows.len()).sum::<usize>();
        self.files.extend(files.into_iter().map(|(path, file)| (path, file.to_yaml())));
        explored
            .errors
            .retain(|name, _| !explored.reached.contains(name) && !explored.left_out.contains_key(name));
        explored.left_out.retain(|name, _| !explored.reached.contains(name));
        let is_its_own = |kind| kind == Kind::Journey || (kind == Kind::Operation && !has_a_spec);
        for list in inventory.lists.iter().filter(|list| is_its_own(list.kind)) {
            let router = Router::new(list.items.iter().map(|item| item.id.as_str()));
            let routed = |reasons: &BTreeMap<String, String>| -> BTreeMap<_, _> {
                reasons
                    .iter()
                    .filter_map(|(name, reason)| Some((router.find(name)?, Value::from(reason.as_str()))))
                    .collect()
            };
            let reached: BTreeSet<_> = explored.reached.iter().filter_map(|name| router.find(name)).collect();
            let (mut left_out, mut errors) = (routed(&explored.left_out), routed(&explored.errors));
            self.reached += if list.kind == Kind::Operation { reached.len() } else { 0 };
            for (index, item) in list.items.iter().enumerate().filter(|(index, _)| !reached.contains(index)) {
                let reason =
                    list.excuse(item).map(|it| format!("excluded: {it}").into()).or(left_out.remove(&index));
                let part = match list.kind {
                    Kind::Journey => &mut self.unopened,
                    _ if reason.is_some() => &mut self.left_out,
                    _ => &mut self.gaps,
                };
                part.insert(
                    item.id.clone(),
                    reason.or(errors.remove(&index)).unwrap_or("it was not reached".into()),
                );
            }
        }
        self.explored = Some(explored);
        Ok(())
    }

    /// What an exploration of the app's pages and calls came to, as lines for people.
    pub fn account(&self) -> Vec<String> {
        let Some(explored) = &self.explored else { return Vec::new() };
        let (Explored { pages, writes, in_snapshot, .. }, refused, left_out) =
            (explored, explored.errors.len(), explored.left_out.len());
        let mut lines = vec![format!(
            "tests that read: {pages}, that write: {writes}; operations refused: {refused}, left out: {left_out}"
        )];
        lines.extend((*in_snapshot > 0).then(|| {
            format!(
                "the seed's snapshot has {in_snapshot} of the reads, since other tests change what they show"
            )
        }));
        let named = explored.errors.keys().filter(|_| refused <= MAX_NAMED);
        lines.extend(named.map(|name| format!("the app refused {name}")));
        lines.extend((refused + left_out > 0).then(|| format!("{GAPS_FILE} says why")));
        lines.extend(
            (*writes == 0)
                .then(|| "no form or call that writes was taken, so these tests gate only reads".to_owned()),
        );
        lines.extend(explored.is_cut_short.then(|| "the time limit ended the exploration early".to_owned()));
        lines
    }

    /// The parts of the report that an exploration adds.
    fn explored_parts(&self) -> [(&'static str, Map<String, Value>); 2] {
        let part = |reasons: fn(&Explored) -> &BTreeMap<String, String>| {
            let all = self.explored.iter().flat_map(reasons);
            let unlisted =
                all.filter(|(name, _)| !self.gaps.contains_key(*name) && !self.left_out.contains_key(*name));
            unlisted.map(|(name, reason)| (name.clone(), reason.as_str().into())).collect()
        };
        [("offers_that_the_app_refused", part(|it| &it.errors)), ("offers_left_out", part(|it| &it.left_out))]
    }

    /// Adds the list of what is left to do, and writes all that nobody has edited. If the app was not explored, each
    /// journey gets a flow that opens its page.
    pub fn write(&mut self, suite: &Suite, inventory: &Inventory) -> Result<Vec<Written>, WriteError> {
        self.tested = tested_by_others(suite, inventory);
        match &self.explored {
            Some(explored) => {
                self.unread.extend(explored.unread.iter().map(|test| (test.clone(), "its last step".into())))
            }
            None => {
                let (flows, unopened) = journeys::flows(suite, inventory);
                (self.flows, self.unopened) = (flows.len(), unopened);
                self.files.extend(
                    (!flows.is_empty()).then(|| (FLOWS_FILE.to_owned(), FileSpec::of_flows(flows).to_yaml())),
                );
            }
        }
        let parts = [
            ("gaps", self.gaps.clone()),
            ("left_out", self.left_out.clone()),
            ("writes_that_no_read_shows", self.unread.clone()),
            ("journeys_without_a_flow", self.unopened.clone()),
            ("related_to_features", uncovered::related(suite, inventory)),
        ];
        let report: Map<_, _> = parts
            .into_iter()
            .chain(self.explored_parts())
            .filter(|it| !it.1.is_empty())
            .map(|(key, part)| (key.to_owned(), part.into()))
            .collect();
        self.files.push((GAPS_FILE.to_owned(), to_yaml(&report.into())));
        // An unedited draft that is no longer made could use a fragment that is gone.
        let earlier = std::fs::read_dir(suite.root.join(files::PROBES_DIR)).into_iter().flatten().flatten();
        let flows = self.explored.iter().map(|_| suite.root.join(FLOWS_FILE));
        for path in earlier
            .map(|entry| entry.path())
            .chain(flows)
            .filter(|path| self.probes > 0 && read_text(path).is_ok())
        {
            if !files::is_users(&path) && !self.files.iter().any(|(made, _)| path.ends_with(made)) {
                std::fs::remove_file(&path).map_err(|source| WriteError { path, source })?;
            }
        }
        let mut written: Vec<_> = self
            .files
            .iter()
            .map(|(path, text)| write_draft(&suite.root, path, text))
            .collect::<Result<_, _>>()?;
        if let Some(explored) = self.explored.as_ref().filter(|it| !it.identities.is_empty()) {
            written.push(append(&suite.root, CONFIG_FILE, &explored.identities)?);
        }
        Ok(written)
    }
}
