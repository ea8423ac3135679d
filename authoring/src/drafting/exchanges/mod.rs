//! From traffic to probes: the one pipeline behind the proxy and the importers.
//!
//! Noise is dropped, each request is given to an identity, redirects are folded, and then each value that
//! a request sent is looked for in the responses before it.

mod actors;
mod draft;
mod noise;
mod nouns;
mod payload;
mod provenance;
mod replies;
mod script;
mod submission;
mod vault;

use serde_json::{Value, json};
use url::Url;
use yardstick_golden::Symbols;
use yardstick_probes::Response;
use yardstick_suite::Suite;

pub use draft::{Draft, file_stem};
pub(crate) use nouns::{is_credential, is_opaque, is_opaque_key, is_password};
pub(crate) use payload::Payload;
pub(crate) use vault::{Vault, resolve, variable_name};

/// A request, with its response where that is known.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// In upper case.
    pub(crate) method: String,
    pub(crate) url: Url,
    /// Names are in lower case.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) payload: Payload,
    pub(crate) response: Option<Response>,
    /// What its author called it.
    pub(crate) name: Option<String>,
    /// The symbols that its author takes from the response, each with its source as `bind` spells it.
    pub(crate) binds: Vec<(String, Value)>,
    pub(crate) follow: bool,
}

impl Exchange {
    pub(crate) fn new(method: &str, url: Url, headers: Vec<(String, String)>, payload: Payload) -> Self {
        let method = method.trim().to_ascii_uppercase();
        // HTTP/2's `:authority` and its like are no headers, and could not be sent as such.
        let is_name = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        let trimmed = headers.iter().map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
        let headers = trimmed.filter(|(name, _)| is_name(name)).collect();
        Exchange { method, url, headers, payload, response: None, name: None, binds: vec![], follow: false }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Each value of its query and its body, with its name.
    fn fields(&self) -> Vec<(String, String)> {
        self.url.query_pairs().into_owned().chain(self.payload.fields()).collect()
    }

    fn is_refused(&self) -> bool {
        self.response.as_ref().is_some_and(|response| response.status >= 400)
    }
}

/// The exchanges that become one probe.
#[derive(Clone, Debug)]
pub struct Journey {
    pub name: String,
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug, Default)]
pub struct Traffic {
    pub journeys: Vec<Journey>,
    /// Words that a reader put into the exchanges, each with the reference that it stands for.
    pub(crate) placeholders: Vec<(String, String)>,
    /// What the reader could not carry over.
    pub(crate) notes: Vec<String>,
}

/// What is known of the app that the traffic went to.
#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// By default the suite's, or else the origin that was asked most.
    pub base_url: Option<Url>,
    /// The identity that owns any token or session that the traffic does not explain.
    pub identity: Option<String>,
    /// What the seed bound on that instance.
    pub seeded: Symbols,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoTraffic(String);

/// Drafts a probe for each journey.
pub fn probes(suite: &Suite, traffic: Traffic, setting: &Setting) -> Result<Draft, NoTraffic> {
    let Traffic { mut journeys, placeholders, notes } = traffic;
    let base = setting.base_url.clone().or_else(|| noise::likely_base(suite, &journeys));
    let base = base.ok_or_else(|| NoTraffic("there are no requests to make a probe of".into()))?;
    let skipped = noise::sift(&mut journeys, &base);
    if journeys.is_empty() {
        return Err(NoTraffic(format!("there are no requests to {base} to make a probe of; {skipped}")));
    }
    let mut draft = Draft { notes, ..Draft::default() };
    draft.notes.extend(Some(skipped).filter(|text| !text.is_empty()));
    let mut vault = Vault::new(suite, &setting.seeded, placeholders);
    let mut cast = actors::Cast::new(suite, setting);
    let mut probes = Vec::<Value>::new();
    for Journey { name, exchanges } in journeys {
        let turns = noise::fold(cast.assign(exchanges, &mut vault));
        let actor = actors::most_frequent(&turns);
        let steps = script::steps(suite, &base, &setting.seeded, &turns, &actor, &mut vault, &mut draft);
        if steps.is_empty() {
            continue;
        }
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let mut probe = json!({"name": names.find(|name| probes.iter().all(|probe| probe["name"] != *name))});
        draft.steps += steps.len();
        (probe["as"], probe["steps"]) = (actor.into(), steps.into());
        probes.push(probe);
    }
    if probes.is_empty() {
        return Err(NoTraffic("the only request is a login that the suite has already".into()));
    }
    draft.notes.append(&mut cast.notes);
    Ok(Draft { identities: cast.added, ..draft }.with_document(json!({"probes": probes}), &vault))
}
