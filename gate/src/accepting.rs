//! Accepting the differences of the last run.

use std::collections::BTreeMap;
use std::io;

use yardstick_guards::Accepted;
use yardstick_history::{AcceptedDifference, InferAccepted, LastDifference, LastRun, LastTest, write_whole};
use yardstick_runtime::{INTENDED_FILE, Intended};
use yardstick_suite::{Suite, glob_matches, read_optional};

use crate::GateError;
use crate::Proposal;
use crate::proposal::proposals;

/// How a new file of intended differences begins.
const HEADING: &str = "# How the rewrite differs from the legacy app on purpose.\nformat: 1\nintended:\n";

/// Says whether a difference of a test is to be accepted.
pub type Choice<'c> = &'c dyn Fn(&LastTest, &LastDifference) -> bool;

/// A new intended difference, and how many differences of the last run it explains.
type Added = (Proposal, usize);

/// The last run and the suite's accepted differences, which change together.
#[derive(Debug)]
pub struct Accepting<'s> {
    suite: &'s Suite,
    last: LastRun,
    accepted: Accepted,
}

/// A chosen difference that could not be accepted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The difference.
    pub difference: LastDifference,
    /// The run's values for its test are missing or out of date, so another replay may help.
    pub needs_replay: bool,
}

impl<'s> Accepting<'s> {
    /// Reads the last run, and has `infer` find the accepted value of each difference from what the run kept.
    pub fn open(suite: &'s Suite, infer: InferAccepted) -> Result<Self, GateError> {
        let mut last = LastRun::load(suite).ok_or(GateError::NoReplay)?;
        let accepted = Accepted::load(&suite.root)?;
        last.infer_accepted(suite, infer);
        Ok(Accepting { suite, last, accepted })
    }

    /// The last run, without the differences that have been accepted since.
    pub fn last(&self) -> &LastRun {
        &self.last
    }

    /// Each difference of the last run that an intended difference would explain, with the most general such entry.
    pub fn proposals(&self) -> Vec<(&LastTest, &LastDifference, Proposal)> {
        let found = |((test, difference), proposal): ((usize, usize), _)| {
            (&self.last.tests[test], &self.last.tests[test].differences[difference], proposal)
        };
        proposals(&self.last, &self.suite.vocabulary()).into_iter().map(found).collect()
    }

    /// The numbers of the test and of the difference, for each one that `is_chosen`.
    fn chosen(&self, is_chosen: Choice) -> Vec<(usize, usize)> {
        let tests = self.last.tests.iter().enumerate();
        let all =
            tests.flat_map(|(number, test)| (0..test.differences.len()).map(move |index| (number, index)));
        all.filter(|(test, index)| {
            is_chosen(&self.last.tests[*test], &self.last.tests[*test].differences[*index])
        })
        .collect()
    }

    fn refusal(&self, (test, index): (usize, usize)) -> Refusal {
        let test = &self.last.tests[test];
        Refusal {
            difference: test.differences[index].clone(),
            needs_replay: self.last.values().lacks(&test.id),
        }
    }

    /// Takes the differences with these numbers, which must be in order, out of the last run.
    fn take(&mut self, numbers: &[(usize, usize)]) -> Vec<LastDifference> {
        let taken =
            numbers.iter().rev().map(|(test, index)| self.last.tests[*test].differences.remove(*index));
        taken.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// Adds the proposal for each chosen difference to the intended ones, for the tests that fit a glob of `only`, or
    /// for all. Gives the new entries, and the differences that have no proposal.
    pub fn accept_everywhere(
        &mut self,
        reason: &str,
        only: &[String],
        is_chosen: Choice,
    ) -> Result<(Vec<Added>, Vec<Refusal>), GateError> {
        let is_in_scope =
            |test: &LastTest| only.is_empty() || only.iter().any(|glob| glob_matches(glob, &test.id));
        let mut all = proposals(&self.last, &self.suite.vocabulary());
        all.retain(|(test, _), _| is_in_scope(&self.last.tests[*test]));
        let (mut entries, mut refusals) = (Vec::new(), Vec::new());
        for number in self.chosen(&|test, it| is_chosen(test, it) && !test.follows_from_a_status(it)) {
            match all.get(&number) {
                Some(proposal) if entries.contains(proposal) => {}
                Some(proposal) => entries.push(proposal.clone()),
                None => refusals.push(self.refusal(number)),
            }
        }
        let explained: BTreeMap<_, _> = all.into_iter().filter(|(_, it)| entries.contains(it)).collect();
        if !entries.is_empty() {
            self.add_intended(
                &entries.iter().map(|entry| entry.line(only, reason.trim())).collect::<String>(),
            )?;
            self.take(&Vec::from_iter(explained.keys().copied()));
            self.last.save(self.suite).map_err(|error| GateError::Unwritable(INTENDED_FILE, error))?;
        }
        let counted = |entry: Proposal| {
            let count = explained.values().filter(|it| **it == entry).count();
            (entry, count)
        };
        Ok((entries.into_iter().map(counted).collect(), refusals))
    }

    /// Appends `lines` to the file, so that its comments and its layout stay.
    fn add_intended(&self, lines: &str) -> Result<(), GateError> {
        let old = read_optional(&self.suite.root, INTENDED_FILE)?.unwrap_or_else(|| HEADING.to_owned());
        let wanted = Intended::parse(&old)?.iter().count() + lines.lines().count();
        let first_item = old.lines().find(|line| line.trim_start().starts_with("- "));
        let indent = first_item.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
        let lines: String = lines.lines().map(|line| format!("{indent}{}\n", line.trim_start())).collect();
        let text = format!("{}\n{lines}", old.trim_end());
        if !Intended::parse(&text).is_ok_and(|intended| intended.iter().count() == wanted) {
            return Err(GateError::NotAppendable(lines));
        }
        write_whole(&self.suite.root.join(INTENDED_FILE), &text)
            .map_err(|error| GateError::Unwritable(INTENDED_FILE, error))
    }

    /// Pins each chosen difference. Gives the new entries, and the differences that could not be accepted.
    pub fn accept(
        &mut self,
        reason: &str,
        is_chosen: Choice,
    ) -> io::Result<(Vec<AcceptedDifference>, Vec<Refusal>)> {
        let has_pin =
            |(test, index): &(usize, usize)| self.last.tests[*test].differences[*index].pin.is_some();
        let (pinned, refused): (Vec<_>, Vec<_>) = self.chosen(is_chosen).into_iter().partition(has_pin);
        let refusals = refused.into_iter().map(|number| self.refusal(number)).collect();
        let entries: Vec<_> =
            self.take(&pinned).into_iter().filter_map(|difference| difference.pin).collect();
        if !entries.is_empty() {
            // An entry whose value no longer holds gives way to the new one at its place.
            let replaced: Vec<_> =
                self.last.stale.extract_if(.., |old| entries.iter().any(|new| new.is_at(old))).collect();
            self.accepted.add(reason.trim(), entries.clone(), &replaced);
            self.save()?;
        }
        Ok((entries, refusals))
    }

    /// Removes the entries that the last run found stale, and gives their number.
    pub fn prune(&mut self) -> io::Result<usize> {
        let stale = std::mem::take(&mut self.last.stale);
        if !stale.is_empty() {
            self.accepted.remove(&stale);
            self.save()?;
        }
        Ok(stale.len())
    }

    fn save(&self) -> io::Result<()> {
        self.accepted.write(&self.suite.root)?;
        self.last.save(self.suite)
    }
}
