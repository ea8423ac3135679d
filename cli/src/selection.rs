//! The flags that choose tests.

use std::collections::BTreeSet;

use clap::{Args, ValueEnum};
use yardstick_golden::Layout;
use yardstick_history::LastRun;
use yardstick_inventory::{Inventory, Item, Kind};
use yardstick_suite::{Layer, Selection, Suite, Test, glob_matches, suggestion};

use crate::problem::Problem;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum LayerName {
    Snapshot,
    #[value(alias = "probe")]
    Probes,
    #[value(alias = "flow")]
    Flows,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Selection (a test must fit each kind that is given; the seed always runs)")]
pub struct SelectionFlags {
    /// The tests whose id matches; `*` crosses `/`
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// The tests that cover a feature whose id matches
    #[arg(long, value_name = "GLOB")]
    pub feature: Vec<String>,
    /// The tests that cover a feature of this domain
    #[arg(long, value_name = "NAME")]
    pub domain: Vec<String>,
    /// The tests of this layer
    #[arg(long)]
    pub layer: Vec<LayerName>,
    /// The tests that did not pass when they last ran
    #[arg(long)]
    pub failed: bool,
}

/// The ids of the features that `wanted` names by `key`; `None` if it names none.
fn features(
    suite: &Suite,
    wanted: &[String],
    what: &str,
    key: fn(&Item) -> &str,
) -> Result<Option<BTreeSet<String>>, Problem> {
    if wanted.is_empty() {
        return Ok(None);
    }
    let inventory = Inventory::load(suite)?;
    let listed = inventory.list(Kind::Feature).map(|list| list.items.clone());
    // With no inventory, the features are whatever the tests say that they cover.
    let items = listed.unwrap_or_else(|| {
        suite.tests.iter().flat_map(|test| &test.covers).map(|(id, _)| Item::new(id, "", "")).collect()
    });
    let is = |name: &String, item: &Item| glob_matches(&name.to_lowercase(), &key(item).to_lowercase());
    if let Some(unknown) = wanted.iter().find(|name| !items.iter().any(|item| is(name, item))) {
        let known: BTreeSet<_> = items.iter().map(key).filter(|name| !name.is_empty()).collect();
        return Err(Problem::no_verdict(format!(
            "there is no {what} `{unknown}`; {}",
            suggestion(unknown, known)
        )));
    }
    Ok(Some(
        items
            .iter()
            .filter(|item| wanted.iter().any(|name| is(name, item)))
            .map(|item| item.id.clone())
            .collect(),
    ))
}

impl SelectionFlags {
    pub fn resolve(&self, suite: &Suite) -> Result<Selection, Problem> {
        let covered = [
            features(suite, &self.feature, "feature", |item| &item.id)?,
            features(suite, &self.domain, "domain", |item| &item.group)?,
        ];
        let last = self
            .failed
            .then(|| {
                LastRun::load(suite)
                    .ok_or_else(|| Problem::no_verdict("`--failed` needs an earlier replay of this suite"))
            })
            .transpose()?;
        // The test `layout` has no steps of its own, so it stands for the tests whose pages have a layout.
        let meant = |id: &String| -> Vec<_> {
            let pages = (id == Layout::TEST)
                .then(|| suite.tests_with_a_layout().map(|test| test.id.clone()).collect());
            pages.filter(|ids: &Vec<_>| !ids.is_empty()).unwrap_or_else(|| vec![id.clone()])
        };
        let failed: Option<BTreeSet<_>> =
            last.as_ref().map(|last| last.failing().flat_map(|test| meant(&test.id)).collect());
        let layers: Vec<_> = self
            .layer
            .iter()
            .map(|name| match name {
                LayerName::Snapshot => Layer::Snapshot,
                LayerName::Probes => Layer::Probe,
                LayerName::Flows => Layer::Flow,
            })
            .collect();
        let fits = |test: &&Test| {
            covered.iter().flatten().all(|features| test.covers.iter().any(|(id, _)| features.contains(id)))
                && (layers.is_empty() || layers.contains(&test.layer))
                && failed.as_ref().is_none_or(|failed| failed.contains(&test.id))
        };
        let is_narrowed = covered.iter().any(Option::is_some) || !layers.is_empty() || self.failed;
        let ids = is_narrowed.then(|| suite.all_tests().filter(fits).map(|test| test.id.clone()).collect());
        Ok(Selection { globs: self.only.iter().flat_map(meant).collect(), ids, shard: None })
    }
}
