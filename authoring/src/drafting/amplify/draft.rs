//! A test in the making, and what was noticed on the way to it.

use std::collections::BTreeSet;

use yardstick_inventory::Challenge;

use crate::drafting::trying::bench::Changes;
use crate::drafting::trying::call::Call;

/// One attempt, with the steps that prepare it and read back. It can be left out of its test.
#[derive(Clone, Debug, Default)]
pub(super) struct Check {
    pub calls: Vec<Call>,
    /// What removes the things that it makes.
    pub cleanup: Vec<Call>,
    /// What its attempt did when it was tried.
    pub expected: Option<Expected>,
}

/// What an attempt must still do after other attempts, if it is to mean the same.
#[derive(Clone, Debug)]
pub(super) struct Expected {
    /// Its index among the steps of its check.
    pub step: usize,
    pub outcome: String,
    pub is_accepted: bool,
    pub has_effect: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
    pub name: String,
    /// The stem of its file's name.
    pub group: String,
    pub covers: Vec<String>,
    /// The parts of its set-up, which other tests may share.
    pub setup: Vec<Vec<Call>>,
    pub checks: Vec<Check>,
    pub cleanup: Vec<Call>,
    /// What it may leave changed, as the test that it stems from does.
    pub leftovers: Changes,
    /// What it did leave changed when it last ran.
    pub litter: Changes,
    /// Its checks caused mail that no step took, when it last ran.
    pub has_mail: bool,
    /// Its set-up only adds rows for its reads to show, and may do without any of those.
    pub has_spare_setup: bool,
}

/// What is worrying about a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[non_exhaustive]
pub enum Concern {
    /// Somebody without a right to it changed something.
    #[strum(to_string = "let in")]
    LetIn,
    /// A forged request changed something. No test holds the rewrite to that.
    #[strum(to_string = "forged")]
    Forged,
    /// Text came back as markup.
    #[strum(to_string = "unescaped")]
    Unescaped,
    /// The app answered with a server error, or not at all. No test holds the rewrite to that.
    #[strum(to_string = "crash")]
    Crash,
}

/// Something that the legacy app does, and that a rewrite perhaps should not.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Finding {
    /// What is worrying about it.
    pub concern: Concern,
    /// The operation, such as `GET /tasks/{}`.
    pub operation: String,
    /// How it was sent, such as `as anonymous`.
    pub manner: String,
}

/// What came of one piece of work.
#[derive(Debug, Default)]
pub(super) struct Harvest {
    pub drafts: Vec<Draft>,
    pub findings: Vec<Finding>,
    /// The reads whose replies count seconds.
    pub ticking: BTreeSet<String>,
    /// The reads that show who has signed in.
    pub sign_in_logs: BTreeSet<String>,
    /// Writes, each with a read that shows whether the clock ticked between two of them.
    pub restamped: BTreeSet<(String, String)>,
    /// No test of the copy of the seed could be kept.
    pub has_lost_the_copy: bool,
}

impl Harvest {
    pub fn add(&mut self, other: Harvest) {
        self.drafts.extend(other.drafts);
        self.findings.extend(other.findings);
        self.ticking.extend(other.ticking);
        self.sign_in_logs.extend(other.sign_in_logs);
        self.restamped.extend(other.restamped);
        self.has_lost_the_copy |= other.has_lost_the_copy;
    }

    pub fn note(&mut self, concern: Concern, operation: &str, manner: &str) {
        self.findings.push(Finding { concern, operation: operation.to_owned(), manner: manner.to_owned() });
    }
}

/// `call` under a name that says what it tries.
pub(super) fn named(call: &Call, challenge: Challenge, operation: &str, manner: &str) -> Call {
    let mut named = Call::default().having("name", challenge.step_name(operation, manner));
    named.0.extend(call.lacking(&["name"]).0);
    named
}

impl Check {
    pub fn of(calls: impl IntoIterator<Item = Call>) -> Self {
        Check { calls: calls.into_iter().collect(), ..Check::default() }
    }

    /// Takes out the steps that are unsteady, but for those that bind and an attempt that is refused.
    pub fn drop_reads(&mut self, mut is_unsteady: impl FnMut(&Call) -> bool) {
        let refused = self.expected.as_ref().filter(|it| !it.is_accepted).map(|it| it.step);
        for (step, call) in std::mem::take(&mut self.calls).into_iter().enumerate() {
            if !is_unsteady(&call) || call.binds().next().is_some() || Some(step) == refused {
                self.calls.push(call);
                continue;
            }
            let kept = self.calls.len();
            self.expected.take_if(|it| it.step == kept);
            self.expected.iter_mut().filter(|it| it.step > kept).for_each(|it| it.step -= 1);
        }
    }
}

impl Draft {
    pub fn steps(&self) -> impl Iterator<Item = &Call> {
        self.setup.iter().flatten().chain(self.checks.iter().flat_map(|check| &check.calls))
    }

    /// All its runs of steps, those of its clean-up too.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Vec<Call>> {
        let checks = self.checks.iter_mut().flat_map(|check| [&mut check.calls, &mut check.cleanup]);
        self.setup.iter_mut().chain(checks).chain([&mut self.cleanup])
    }

    /// Its whole clean-up, without the steps that need a symbol which neither it nor the seed binds.
    pub fn finally(&self, is_global: impl Fn(&Call, &str) -> bool) -> Vec<Call> {
        let bound: BTreeSet<_> = self.steps().flat_map(Call::binds).collect();
        let mut bound: BTreeSet<String> = bound.into_iter().cloned().collect();
        let mut calls = Vec::new();
        for call in self.checks.iter().rev().flat_map(|check| &check.cleanup).chain(&self.cleanup) {
            if call.symbols().iter().all(|it| bound.contains(it) || is_global(call, it))
                && !calls.contains(call)
            {
                bound.extend(call.binds().cloned());
                calls.push(call.clone());
            }
        }
        calls
    }

    /// The index of the check with the step of this index. `None` for a step of the set-up.
    pub fn check_at(&self, step: usize) -> Option<usize> {
        let step = step.checked_sub(self.setup.iter().map(Vec::len).sum())?;
        let mut end = 0;
        self.checks.iter().position(|check| {
            end += check.calls.len();
            step < end
        })
    }

    /// Keeps the checks whose index `is_kept`, unless they need a symbol that one of the others bound.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut lost = BTreeSet::new();
        for (index, check) in std::mem::take(&mut self.checks).into_iter().enumerate() {
            if is_kept(index) && !check.calls.iter().flat_map(Call::symbols).any(|it| lost.contains(&it)) {
                self.checks.push(check);
            } else {
                lost.extend(check.calls.iter().flat_map(Call::binds).cloned());
            }
        }
    }

    /// Takes `calls` out of its set-up, with all that needs what they bind. False if it has none of them.
    pub fn do_without(&mut self, calls: &[Call]) -> bool {
        let (mut lost, count) = (BTreeSet::new(), self.steps().count());
        let is_lost = |call: &Call, lost: &BTreeSet<_>| call.symbols().iter().any(|it| lost.contains(it));
        for part in &mut self.setup {
            part.retain(|call| {
                let goes = calls.contains(call) || is_lost(call, &lost);
                lost.extend(call.binds().filter(|_| goes).cloned());
                !goes
            });
        }
        self.checks.retain(|check| !check.calls.iter().any(|call| is_lost(call, &lost)));
        self.steps().count() < count
    }

    /// Whether any of its steps is an attempt.
    pub fn has_attempts(&self) -> bool {
        self.steps().any(|call| call.0.contains_key("name"))
    }
}
