//! Choosing tests by their ids.

use crate::{Shard, Suite, Test};

/// Whether `text` matches `glob`, in which `*` is any run of characters, `/` too, and `?` is any one.
pub fn glob_matches(glob: &str, text: &str) -> bool {
    let (glob, text): (Vec<_>, Vec<_>) = (glob.chars().collect(), text.chars().collect());
    let (mut g, mut t, mut last_star) = (0, 0, None);
    while t < text.len() {
        match (glob.get(g), last_star) {
            (Some('*'), _) => (g, last_star) = (g + 1, Some((g + 1, t))),
            (Some(c), _) if *c == '?' || *c == text[t] => (g, t) = (g + 1, t + 1),
            (_, Some((after_star, from))) => {
                (g, t, last_star) = (after_star, from + 1, Some((after_star, from + 1)))
            }
            (_, None) => return false,
        }
    }
    glob[g..].iter().all(|c| *c == '*')
}

/// The tests that a run is asked for. The seed runs whatever is asked.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// No globs select every test.
    pub globs: Vec<String>,
    /// If there are any, a test must be among these too.
    pub ids: Option<std::collections::BTreeSet<String>>,
    /// If there is one, a test must be in it too.
    pub shard: Option<Shard>,
}

impl Selection {
    /// Whether `test` is asked for.
    pub fn includes(&self, test: &Test) -> bool {
        self.ids.as_ref().is_none_or(|ids| ids.contains(&test.id))
            && (self.globs.is_empty() || self.globs.iter().any(|glob| glob_matches(glob, &test.id)))
            && self.shard.is_none_or(|shard| shard.includes(test))
    }

    /// Whether it asks for every test.
    pub fn is_whole(&self) -> bool {
        self.takes_the_schema() && self.shard.is_none()
    }

    /// Whether the stores' schemas are compared: in a whole run, or in its first shard.
    pub fn takes_the_schema(&self) -> bool {
        self.globs.is_empty() && self.ids.is_none() && self.shard.is_none_or(|shard| shard.index == 1)
    }

    /// What all shards together ask for.
    pub fn unsharded(&self) -> Selection {
        Selection { shard: None, ..self.clone() }
    }

    /// Why this selection gives no verdict: a glob that selects nothing, or a suite with nothing to run.
    pub fn emptiness(&self, suite: &Suite) -> Option<String> {
        let tests = || suite.all_tests().filter(|test| !test.steps.is_empty());
        if tests().next().is_none() {
            return Some(
                "the suite has no tests; add steps to seed.yaml, or a file under probes/".to_owned(),
            );
        }
        if let Some(shard) = self.shard {
            // An empty shard is chance, unless there are too few tests to go round.
            let whole = self.unsharded();
            let dealt = || tests().filter(|test| !test.is_shared() && whole.includes(test));
            let is_spare = shard.index > 1
                && dealt().count() < shard.count as usize
                && !dealt().any(|test| shard.includes(test));
            let spare =
                || format!("shard {shard} has no test, and there are more shards than tests; use fewer");
            return whole.emptiness(suite).or_else(|| is_spare.then(spare));
        }
        if self.ids.is_some() && !tests().any(|test| self.includes(test)) {
            return Some("no test fits this selection".to_owned());
        }
        let glob = self.globs.iter().find(|glob| !tests().any(|test| glob_matches(glob, &test.id)))?;
        let help = if tests().any(|test| test.id.contains(glob.as_str())) {
            format!("a glob must match a whole id, so try '*{glob}*'")
        } else {
            crate::suggestion(glob, tests().map(|test| test.id.as_str()))
        };
        Some(format!("no test matches '{glob}'; {help}"))
    }
}
