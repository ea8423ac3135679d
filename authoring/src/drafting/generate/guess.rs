//! One way to call an endpoint, and which way to try next when it fails.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use yardstick_golden::value::each_scalar;
use yardstick_suite::spec::StepSpec;
use yardstick_vocabulary::words;

use super::endpoint::Endpoint;
use super::requests::sends_field;

/// How many of a body's fields are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breadth {
    /// Those that are required or plainly useful.
    #[default]
    Needed,
    /// Every text as well.
    Texts,
    All,
}

impl Breadth {
    fn wider(self) -> Option<Breadth> {
        match self {
            Breadth::Needed => Some(Breadth::Texts),
            Breadth::Texts => Some(Breadth::All),
            Breadth::All => None,
        }
    }
}

/// One way to call an endpoint.
#[derive(Clone, Debug, Default)]
pub(super) struct Guess {
    /// Which source the last parameter of the path is taken from.
    pub route: usize,
    pub breadth: Breadth,
    /// The fields that errors have named, each with which of its values to send.
    pub picks: BTreeMap<String, usize>,
}

impl Guess {
    /// The guess to try after this one changed nothing: more fields, and then other values.
    pub fn broader(&self, endpoint: &Endpoint) -> Option<Guess> {
        let picks = endpoint.fields().into_iter().map(|field| (field.name, 1)).collect();
        match self.breadth.wider() {
            _ if endpoint.body.is_none() => None,
            Some(breadth) => Some(Guess { breadth, ..self.clone() }),
            None => (picks != self.picks).then(|| Guess { picks, ..self.clone() }),
        }
    }

    /// The guess to try after this one was refused with `seen`. There are `routes` sources.
    pub fn repaired(
        &self,
        endpoint: &Endpoint,
        step: &StepSpec,
        seen: &Value,
        routes: usize,
    ) -> Option<Guess> {
        let joined_words = |name: &str| words(name).concat();
        let mut mentioned = BTreeSet::new();
        each_scalar(&seen["body"], "", &mut |key, value| {
            let text = value.as_str().filter(|text| !text.starts_with("http")).unwrap_or("");
            mentioned.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(joined_words));
            mentioned
                .extend((!["message", "url", "error", "code"].contains(&key)).then(|| joined_words(key)));
        });
        let fields = [endpoint.fields(), endpoint.query.clone()].concat();
        let is_about_values = !matches!(seen["status"].as_u64(), Some(401 | 403 | 405 | 501))
            && (seen["status"] != 404 || endpoint.body.is_some() && self.route + 1 >= routes);
        let mut next = self.clone();
        for field in
            fields.iter().filter(|field| is_about_values && mentioned.contains(&joined_words(&field.name)))
        {
            let was_sent = sends_field(step, &field.name);
            let pick = self.picks.get(&field.name).map_or(usize::from(was_sent), |pick| pick + 1);
            next.picks.insert(field.name.clone(), pick.min(2));
        }
        if next.picks != self.picks {
            Some(next)
        } else if is_about_values
            && endpoint.body.is_some()
            && let Some(breadth) = self.breadth.wider()
        {
            Some(Guess { breadth, picks: self.picks.keys().map(|name| (name.clone(), 0)).collect(), ..next })
        } else {
            (self.route + 1 < routes).then(|| Guess { route: self.route + 1, ..Guess::default() })
        }
    }
}
