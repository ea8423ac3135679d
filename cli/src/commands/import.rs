//! `yardstick import`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use yardstick_inventory::{Kind, Listing};
use yardstick_reports::Exit;

use super::convert::Cypress;
use super::import_traffic::{Collection, TrafficFile};
use crate::arguments::SuiteFlag;
use crate::inventories::MergeFlags;
use crate::problem::Problem;

#[derive(Debug, Subcommand)]
pub enum Import {
    /// Add a list of features to inventory/features.yaml
    Features(Features),
    /// Draft a probe from the traffic in an HTTP archive
    Har(TrafficFile),
    /// Draft probes from a Postman collection
    Postman(Collection),
    /// Convert Cypress specs to flows, by doing their steps on the legacy app
    Cypress(Box<Cypress>),
}

#[derive(Debug, Args)]
pub struct Features {
    /// CSV, Markdown, YAML or JSON; or the output folder of AWS Transform's business-rules extraction
    file: PathBuf,
    #[command(flatten)]
    suite: SuiteFlag,
    #[command(flatten)]
    merge: MergeFlags,
}

impl Import {
    pub async fn run(self) -> Result<Exit, Problem> {
        let Features { file, suite, merge } = match self {
            Import::Features(features) => features,
            Import::Har(archive) => return archive.run_har(),
            Import::Postman(collection) => return collection.run(),
            Import::Cypress(specs) => return specs.run().await,
        };
        let root = suite.root()?;
        let listing = Listing::open(&root, Kind::Feature)?;
        let mut found = yardstick_authoring::features::import(&file)?;
        let listed: std::collections::HashMap<_, _> =
            listing.list.items.iter().map(|it| (&it.id, it)).collect();
        // A tool that numbers its features may number them anew, and tests would then cover the wrong ones.
        found.warnings.extend(found.items.iter().filter_map(|new| {
            let old = listed.get(&new.id).filter(|old| old.title != new.title && !new.title.is_empty())?;
            Some(format!(
                "{}: `{}` stays `{}`, though {} calls it `{}`",
                old.at, old.id, old.title, new.at, new.title
            ))
        }));
        merge.merge(&root, &listing, &found.items, None, &found.warnings)
    }
}
