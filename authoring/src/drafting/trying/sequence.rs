//! A new series of steps, with what undoes it.

use std::collections::BTreeSet;

use serde_json::Value;
use yardstick_inventory::Challenge;
use yardstick_suite::SuiteError;
use yardstick_suite::spec::TestSpec;

use super::call::Call;

/// How a step departs from the request that a test of the suite sends.
#[derive(Clone, Debug)]
pub(crate) struct Departure {
    pub challenge: Challenge,
    /// What it is about: a field, or who calls.
    pub topic: String,
    /// Such as `as bob` or `with title blank`.
    pub manner: String,
    /// The step without it.
    pub plain: Call,
}

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub call: Call,
    /// Such as `GET /tasks/{}`. For a step that is no request, its kind.
    pub operation: String,
    pub departure: Option<Departure>,
    pub is_write: bool,
    /// The id of the test that it stems from.
    pub source: String,
    /// The status that the legacy app gives it, once that is known.
    pub status: Value,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sequence {
    pub links: Vec<Link>,
    pub cleanup: Vec<Call>,
    /// The symbols that its steps bound at first. A step that needs one cannot stay without the step that binds it.
    pub own_symbols: BTreeSet<String>,
}

impl Sequence {
    /// Its steps up to the one with this `index`.
    pub fn through(&self, index: usize) -> Sequence {
        Sequence { links: self.links[..=index].to_vec(), ..self.clone() }
    }

    /// Its last step, the steps whose index `is_kept`, and those that give any of them a symbol or a form.
    pub fn keeping(&self, is_kept: impl Fn(usize) -> bool) -> Sequence {
        let (mut needed, mut links) = (BTreeSet::new(), Vec::<Link>::new());
        for (index, link) in self.links.iter().enumerate().rev() {
            let is_its_page = links.last().is_some_and(|next| next.call.0.contains_key("submit"));
            if links.is_empty()
                || is_its_page
                || is_kept(index)
                || link.call.binds().any(|it| needed.contains(it))
            {
                needed.extend(link.call.symbols());
                links.push(link.clone());
            }
        }
        links.reverse();
        Sequence { links, ..self.clone() }
    }

    /// The steps of its clean-up that still have something to act on.
    fn finally(&self) -> Vec<&Call> {
        let mut bound: BTreeSet<_> = self.links.iter().flat_map(|link| link.call.binds()).collect();
        let mut calls = Vec::new();
        for call in &self.cleanup {
            if call.symbols().iter().all(|it| bound.contains(it) || !self.own_symbols.contains(it)) {
                bound.extend(call.binds());
                calls.push(call);
            }
        }
        if self.links.iter().any(|link| link.is_write) { calls } else { Vec::new() }
    }

    /// The sequence as a probe.
    pub fn spec(&self, name: &str) -> Result<TestSpec, SuiteError> {
        let steps = self.links.iter().map(|link| link.call.spec()).collect::<Result<_, _>>()?;
        let mut spec = TestSpec::new(name, steps);
        spec.finally = self.finally().into_iter().map(Call::spec).collect::<Result<_, _>>()?;
        Ok(spec)
    }
}
