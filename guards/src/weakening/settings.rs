//! Changes to `yardstick.toml` that ask less, or ask another target.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_golden::{Aspect, Path};
use yardstick_runtime::{SCHEMA_FILE, recorded_schema};
use yardstick_suite::{
    CONFIG_FILE, Call, FurtherAction, Identity, Location, Step, Suite, TargetSettings, glob_matches,
    parse_toml, read_text,
};

use super::{Comparison, patterns};

/// The settings that cannot make a test pass, and those that `settings` judges by their values. A change to any
/// other is named, so a new setting is suspect until it is listed here.
const KNOWN_SETTINGS: [&str; 27] = [
    "browser.executable",
    "browser.retries",
    "browser.server",
    "browser.timeout",
    "commands.*",
    "contract.*",
    "identities.*",
    "mutation.*",
    "record.*",
    "rules",
    "sinks.*",
    "stores.*",
    "target.base_url",
    "target.ca_file",
    "target.commands.*",
    "target.graphql_path",
    "target.headers.*",
    "target.max_body_mb",
    "target.ready_path",
    "target.reset",
    "target.rpc_path",
    "target.start",
    "target.timeout",
    "target.wait",
    "time.tolerance",
    "vocabulary.*",
    "format",
];

/// Each setting of `suite` by its dotted name.
fn flat_settings(suite: &Suite) -> BTreeMap<String, Value> {
    fn flatten(name: &str, value: Value, all: &mut BTreeMap<String, Value>) {
        match value {
            Value::Object(table) => {
                table.into_iter().for_each(|(key, it)| flatten(&format!("{name}.{key}"), it, all))
            }
            other => drop(all.insert(name.trim_start_matches('.').to_owned(), other)),
        }
    }
    let (text, mut all) = (read_text(&suite.root.join(CONFIG_FILE)).unwrap_or_default(), BTreeMap::new());
    flatten("", parse_toml(CONFIG_FILE, &text).map(|node| node.to_json()).unwrap_or_default(), &mut all);
    all
}

/// Whether `new` is still `old`. It may have gained a login for the other boundary.
fn is_same_identity(old: &Identity, new: &Identity) -> bool {
    let is_kept = |old: &[Step], new: &[Step]| {
        old.is_empty() || old.iter().map(|step| &step.definition).eq(new.iter().map(|step| &step.definition))
    };
    old.credentials().map(|text| &text.source).eq(new.credentials().map(|text| &text.source))
        && is_kept(&old.login, &new.login)
        && is_kept(&old.browser_login, &new.browser_login)
}

/// What the names of the settings start with that say where `step` goes, if it has a table of its own.
fn table_of(step: &Step) -> Option<String> {
    match step.further()? {
        FurtherAction::Grpc(_) => Some("grpc.".to_owned()),
        _ => step.queue().map(|name| format!("queues.{name}.")),
    }
}

fn headers(target: &TargetSettings) -> Vec<(&str, &str)> {
    target.headers.iter().map(|(name, value)| (name.source.as_str(), value.source.as_str())).collect()
}

impl Comparison<'_> {
    pub(super) fn settings(&mut self) {
        let (old, new) = (&self.old.suite.config, &self.new.suite.config);
        let urls = |config: &yardstick_suite::Config| {
            config.target.base_urls.iter().map(|url| url.source.clone()).collect::<Vec<_>>()
        };
        let had_target = old.target.start.is_some() || !urls(old).is_empty();
        let uses_graphql =
            self.old.suite.every_step().any(|step| matches!(step.call(), Some(Call::Graphql { .. })));
        let mut changes = Vec::from([
            (new.tolerance > old.tolerance, "a wider tolerance for times".to_owned()),
            (new.sinks.quiet < old.sinks.quiet, "a shorter wait for further messages".to_owned()),
            (
                old.mutation.required && !new.mutation.required,
                "mutation results no longer required".to_owned(),
            ),
            (new.mutation.min_score < old.mutation.min_score, "a lower `min_score` for mutants".to_owned()),
            (
                self.old
                    .suite
                    .max_guesses()
                    .is_some_and(|was| self.new.suite.max_guesses().is_none_or(|is| is > was)),
                "a higher `max_guesses`, or none".to_owned(),
            ),
            (new.browser.retries > old.browser.retries, "more retries for flows".to_owned()),
            (
                had_target
                    && (&old.target.start, &old.target.reset, urls(old))
                        != (&new.target.start, &new.target.reset, urls(new)),
                "another target".to_owned(),
            ),
            // Words decide what counts as a read, a denial or a write, and so what is checked.
            (
                self.old.suite.vocabulary() != self.new.suite.vocabulary(),
                "other words under `[vocabulary]`".to_owned(),
            ),
            (headers(&old.target) != headers(&new.target), "other headers for every request".to_owned()),
            (
                old.target.rpc_path.is_some() && old.target.rpc_path != new.target.rpc_path,
                "another `rpc_path`".to_owned(),
            ),
            (
                uses_graphql && old.target.graphql_path != new.target.graphql_path,
                "another `graphql_path`".to_owned(),
            ),
        ]);
        let (was, is) = (flat_settings(self.old.suite), flat_settings(self.new.suite));
        let names: BTreeSet<_> = was.keys().chain(is.keys()).collect();
        let unknown =
            names.into_iter().filter(|name| !KNOWN_SETTINGS.iter().any(|glob| glob_matches(glob, name)));
        // The settings of a queue or a server that no test used can hide nothing.
        let used: BTreeSet<_> = self.old.suite.every_step().filter_map(table_of).collect();
        let is_used = |name: &&String| {
            !(name.starts_with("queues.") || name.starts_with("grpc."))
                || used.iter().any(|table| name.starts_with(table))
        };
        changes.extend(
            unknown.filter(is_used).map(|name| (was.get(name) != is.get(name), format!("another `{name}`"))),
        );
        let (old_contract, new_contract) = (self.old.suite.contract(), self.new.suite.contract());
        changes.extend(Aspect::ALL.iter().map(|aspect| {
            let (was, is) = (old_contract.severity(*aspect), new_contract.severity(*aspect));
            (is < was, format!("an aspect turned down: `{aspect}` went from `{was}` to `{is}`"))
        }));
        changes.extend(new.rules.iter().map(|rule| {
            (
                !old.rules.iter().any(|old| old.to_string() == rule.to_string()),
                format!("a new rule for the whole suite: {rule}"),
            )
        }));
        for (was, is) in [(&old.commands, &new.commands), (&old.target.commands, &new.target.commands)] {
            changes.extend(is.iter().map(|(name, program)| {
                let is_known = old.commands.contains_key(name) || old.target.commands.contains_key(name);
                (
                    is_known && was.get(name).is_none_or(|was| was.sources() != program.sources()),
                    format!("another program for the command `{name}`"),
                )
            }));
        }
        for (name, store) in &old.stores {
            let now = new.stores.get(name);
            changes.push((
                store.compare_schema && !now.is_some_and(|now| now.compare_schema),
                format!("a removed check: the schema of `{name}`"),
            ));
            changes.push((
                now.is_some_and(|now| now.url.source != store.url.source),
                format!("another URL for the store `{name}`"),
            ));
        }
        for (name, identity) in &old.identities {
            changes.push((
                new.identities.get(name).is_some_and(|now| !is_same_identity(identity, now)),
                format!("other credentials for `{name}`"),
            ));
        }
        self.found.extend(
            changes
                .into_iter()
                .filter(|(is_changed, _)| *is_changed)
                .map(|(_, change)| (Location::file(CONFIG_FILE), change)),
        );
    }

    /// Compares the recorded schemas of the stores that a replay holds to them.
    pub(super) fn schemas(&mut self) {
        for (name, _) in self.old.suite.config.stores.iter().filter(|(_, store)| store.compare_schema) {
            let (old, new) = (recorded_schema(self.old.suite, name), recorded_schema(self.new.suite, name));
            let mut places = Vec::new();
            if let (Ok(old), Ok(new)) = (old, new) {
                patterns::compare(&old, &new, &mut Path::default(), &mut places);
            }
            self.found.extend(places.into_iter().map(|(path, problem)| {
                (Location::file(SCHEMA_FILE), format!("{problem}, at {path} of the schema of `{name}`"))
            }));
        }
    }
}
