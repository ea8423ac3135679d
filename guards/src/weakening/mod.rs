//! Whether a suite still asks all that an earlier version of it did. New checks are no weakening.

mod guard_files;
mod patterns;
#[cfg(test)]
mod properties;
mod renaming;
mod set_up;
mod settings;
mod upgrade;

use std::collections::BTreeSet;

use similar::{Algorithm, DiffOp, capture_diff_slices};
use yardstick_golden::Path;
use yardstick_history::{GitError, Repository};
use yardstick_inventory::Inventory;
use yardstick_runtime::Intended;
use yardstick_suite::{CONFIG_FILE, Invalid, Location, MutantKind, Query, Step, Suite, Test, golden_file};

use crate::{Accepted, HeldSteps, Ratchet, Violation};

/// Why a suite could not be compared with an earlier version. Each `String` is the revision as it was given.
#[derive(Debug, thiserror::Error)]
pub enum WeakeningError {
    /// Git failed.
    #[error("cannot compare with `{0}`: {1}")]
    Git(String, GitError),
    /// The revision names no commit.
    #[error("`{0}` is no commit of this repository; in a shallow clone, fetch it first")]
    NoCommit(String),
    /// The commit has no suite in this folder.
    #[error("`{0}` has no suite in this folder, so there is nothing to compare with")]
    NoSuite(String),
    /// The earlier suite is invalid.
    #[error("the suite as `{0}` has it cannot be read: {1}")]
    Unreadable(String, Invalid),
    /// The present suite is invalid.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

/// A suite with the files that guards keep beside it.
struct Version<'v> {
    suite: &'v Suite,
    inventory: Inventory,
    accepted: Accepted,
    intended: Intended,
    ratchet: Ratchet,
    held_steps: HeldSteps,
}

impl<'v> Version<'v> {
    fn of(suite: &'v Suite) -> Result<Self, Invalid> {
        let (accepted, ratchet) =
            (Accepted::load(&suite.root)?, Ratchet::load(&suite.root)?.unwrap_or_default());
        let (intended, held_steps) = (Intended::load(&suite.root)?, HeldSteps::load(&suite.root)?);
        Ok(Version { suite, inventory: Inventory::load(suite)?, accepted, intended, ratchet, held_steps })
    }
}

/// Each way in which `suite` asks less than it did at the git revision `against`, or where the present branch
/// left that. What `against` has gained since is nothing that this branch removed.
pub fn weakenings(suite: &Suite, against: &str) -> Result<Vec<Violation>, WeakeningError> {
    let git = |error| WeakeningError::Git(against.to_owned(), error);
    let repository = Repository::around(&suite.root).map_err(git)?;
    let commit =
        repository.run(&["rev-parse", "--verify", "--end-of-options", &format!("{against}^{{commit}}")]);
    let commit = commit.map_err(|_| WeakeningError::NoCommit(against.to_owned()))?;
    let commit = repository.run(&["merge-base", &commit, "HEAD"]).unwrap_or(commit);
    let unreadable = |invalid| WeakeningError::Unreadable(against.to_owned(), invalid);
    let copy = tempfile::tempdir()
        .map_err(|error| unreadable(Location::file(CONFIG_FILE).error(error.to_string()).into()))?;
    let folder = repository.relative(&suite.root).unwrap_or_default();
    if !repository.export(&commit, &folder, copy.path()).map_err(git)?
        || !copy.path().join(CONFIG_FILE).exists()
    {
        return Err(WeakeningError::NoSuite(against.to_owned()));
    }
    let old = Suite::load(copy.path()).map_err(unreadable)?;
    let mut comparison = Comparison {
        old: Version::of(&old).map_err(unreadable)?,
        new: Version::of(suite)?,
        found: Vec::new(),
        renaming: Default::default(),
    };
    comparison.settings();
    comparison.schemas();
    comparison.tests();
    comparison.inventories();
    comparison.guards();
    let cure = format!(
        "undo it; if it is meant, it needs a person's review, and becomes the base once it is in `{against}`"
    );
    Ok(comparison
        .found
        .into_iter()
        .map(|(at, message)| Violation { guard: "weakened", at, message, cure: cure.clone() })
        .collect())
}

struct Comparison<'c> {
    old: Version<'c>,
    new: Version<'c>,
    found: Vec<(Location, String)>,
    renaming: renaming::Renaming,
}

impl Comparison<'_> {
    fn tests(&mut self) {
        let (old, new) = (self.old.suite, self.new.suite);
        let by_id = |suite: &'_ Suite| suite.all_tests().map(|test| test.id.clone()).collect::<BTreeSet<_>>();
        let old_ids = by_id(old);
        let mut added: Vec<_> = new.all_tests().filter(|test| !old_ids.contains(&test.id)).collect();
        let kept: std::collections::HashMap<_, _> = new.all_tests().map(|test| (&test.id, test)).collect();
        for test in old.all_tests().filter(|test| !test.steps.is_empty()) {
            // A test that was only renamed or moved is still there.
            let renamed =
                || added.iter().position(|new| new.digest == test.digest).map(|place| added.remove(place));
            match kept.get(&test.id).copied().or_else(renamed) {
                Some(now) => self.test(test, now),
                None => self.found.push((test.at.clone(), format!("a removed test: `{}`", test.id))),
            }
        }
        for test in added {
            test.steps.iter().for_each(|step| self.rules(None, step));
            self.new_test(test);
        }
    }

    fn rules(&mut self, old: Option<&Step>, new: &Step) {
        let known: Vec<_> = old.iter().flat_map(|old| &old.rules).map(ToString::to_string).collect();
        let rules = new.rules.iter().map(ToString::to_string).filter(|rule| !known.contains(rule));
        self.found.extend(rules.map(|rule| (new.at.clone(), format!("a new rule: {rule}"))));
        let is_waived = |step: &Step, kind| step.waivers.iter().any(|waiver| waiver.covers(kind));
        if MutantKind::ALL
            .into_iter()
            .any(|kind| is_waived(new, kind) && !old.is_some_and(|old| is_waived(old, kind)))
        {
            self.found.push((new.at.clone(), format!("a new waiver of the mutants of `{}`", new.label)));
        }
    }

    fn test(&mut self, old: &Test, new: &Test) {
        // A further bind changes nothing that the step checks.
        let spell = |step: &Step| match step.query() {
            // One step may name several tables, and become a step for each.
            Some((store, Query::Table(table))) => format!("{table} in {store}"),
            _ => {
                let entries = step.definition.as_object().into_iter().flatten();
                entries.filter(|(key, _)| *key != "bind").map(|entry| format!("{entry:?}")).collect()
            }
        };
        let spelled = |test: &Test| test.steps.iter().map(spell).collect::<Vec<_>>();
        let mut pairs = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, &spelled(old), &spelled(new)) {
            let (was, is) = (&old.steps[op.old_range()], &new.steps[op.new_range()]);
            match op {
                DiffOp::Equal { .. } => pairs.extend(op.old_range().zip(op.new_range())),
                _ => {
                    is.iter().for_each(|step| self.rules(None, step));
                    for (number, step) in was.iter().enumerate() {
                        self.found.push(match is.get(number) {
                            Some(now) => (
                                now.at.clone(),
                                format!(
                                    "a changed step in `{}`: {} became {}",
                                    new.id, step.definition, now.definition
                                ),
                            ),
                            None => {
                                (new.at.clone(), format!("a removed step in `{}`: {}", new.id, step.label))
                            }
                        });
                    }
                }
            }
        }
        for (was, is) in pairs.iter().map(|(was, is)| (&old.steps[*was], &new.steps[*is])) {
            self.rules(Some(was), is);
            let source = |bind: &yardstick_suite::Bind| {
                (bind.symbol.clone(), bind.source.to_string(), bind.regex.as_ref().map(ToString::to_string))
            };
            let lost =
                was.binds.iter().filter(|bind| !is.binds.iter().any(|now| source(now) == source(bind)));
            self.found.extend(
                lost.map(|bind| (is.at.clone(), format!("a changed bind in `{}`: {}", new.id, bind.symbol))),
            );
        }
        self.set_up(old, new, &pairs);
        self.goldens(old, new, &pairs);
    }

    /// Compares the patterns of the steps that both versions have.
    fn goldens(&mut self, old: &Test, new: &Test, pairs: &[(usize, usize)]) {
        let file = Location::file(&golden_file(&new.id));
        let Ok(was) = self.old.suite.stored_golden(old) else { return };
        let Ok(is) = self.new.suite.stored_golden(new) else {
            return self.found.push((file, format!("a removed golden: `{}`", new.id)));
        };
        // A golden that is older than its steps lines up with the old ones, and fails a replay in any case.
        let pairs = if is.steps_digest == new.digest {
            pairs.to_vec()
        } else {
            (0..old.steps.len()).map(|step| (step, step)).collect()
        };
        let frozen = |test: &Test, step: usize| {
            test.steps
                .get(step)
                .filter(|step| step.is_frozen())
                .map(|_| test.steps[..step].iter().filter(|step| step.is_frozen()).count())
        };
        let is_upgrade = was.format() < is.format();
        for (old_step, new_step) in pairs {
            let Some(was) = frozen(old, old_step).and_then(|number| was.steps.get(number)) else { continue };
            let mut places = Vec::new();
            match frozen(if is.steps_digest == new.digest { new } else { old }, new_step)
                .and_then(|number| is.steps.get(number))
            {
                Some(is) if is_upgrade => {
                    places = upgrade::contradictions(&was.pattern, &is.pattern);
                }
                Some(is) => {
                    patterns::compare(&was.pattern, &is.pattern, &mut Path::default(), &mut places);
                    if places.is_empty() {
                        places.extend(self.renaming.follow(&old.id, &was.pattern, &is.pattern));
                    }
                }
                None => places.push((Path::default(), "a removed check: the whole step".to_owned())),
            }
            self.found.extend(
                places.into_iter().map(|(path, problem)| {
                    (file.clone(), format!("{problem}, at {path} of `{}`", was.label))
                }),
            );
        }
        let allowed = is.unawaited.iter().filter(|heading| !was.unawaited.contains(heading));
        self.found.extend(
            allowed.map(|heading| (file.clone(), format!("a message that is now allowed: {heading}"))),
        );
        // Format 2 holds more symbols apart than format 1, and so has more exceptions.
        if is_upgrade {
            return;
        }
        self.found.extend(is.may_equal.iter().filter(|symbol| !was.may_equal.contains(symbol)).map(
            |symbol| {
                (file.clone(), format!("a loosened pattern: {symbol} need no longer differ from its kind"))
            },
        ));
    }

    fn inventories(&mut self) {
        for old in &self.old.inventory.lists {
            let (new, noun) = (self.new.inventory.list(old.kind), old.kind.noun());
            for item in &old.items {
                let now = new.and_then(|list| Some((list, list.items.iter().find(|now| now.id == item.id)?)));
                match now {
                    None => self
                        .found
                        .push((Location::file(old.kind.file()), format!("a removed {noun}: `{}`", item.id))),
                    Some((list, now)) if old.excuse(item).is_none() && list.excuse(now).is_some() => {
                        self.found
                            .push((now.at.clone(), format!("a new exclusion: the {noun} `{}`", item.id)));
                    }
                    Some((_, now))
                        if item.partial.is_none() && old.excuse(item).is_none() && now.partial.is_some() =>
                    {
                        self.found.push((
                            now.at.clone(),
                            format!("a new exclusion: the {noun} `{}` is now partial", item.id),
                        ));
                    }
                    Some(_) => {}
                }
            }
        }
    }
}
