//! The course of one probe: make, read, change, be refused, remove, and read each write back.

use std::cmp::Reverse;

use serde_json::json;
use yardstick_suite::spec::{ActorSpec, BindSpec, JsonTemplate, Pairs, StepSpec, Template};
use yardstick_vocabulary::Vocabulary;

use super::composer::Composed;
use super::endpoint::Field;
use super::explorer::Explorer;
use super::guess::Guess;
use super::probe_draft::{ProbeDraft, Role, TAG_SYMBOL, TriedStep, is_success};
use super::requests::{get, scalar};

const UNKNOWN_NUMBER: u32 = 987_654_321;
/// The most filters that one list is asked with.
const FILTERS: usize = 3;
/// The name of the account that the seed makes, which has no rights of its own.
pub(super) const STRANGER: &str = "stranger";

/// When in its probe an endpoint is called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Create,
    /// A write that neither creates nor changes an item, such as `start`.
    Act,
    Read,
    Change,
    Remove,
}

/// The queries that page through a list, and those that filter it.
fn queries(vocabulary: &Vocabulary, fields: &[Field]) -> Vec<Pairs> {
    let pair = |field: &Field, value: Template| (Template::source(&field.name), value);
    let numbers = || fields.iter().filter(|it| it.is_number());
    let size = numbers().find(|it| vocabulary.is_page_size(&it.name)).map(|it| pair(it, Template::number(1)));
    let page = fields.iter().find(|it| it.name == "page").map(|it| pair(it, Template::number(2)));
    let offset = numbers().find(|it| vocabulary.is_offset(&it.name)).map(|it| pair(it, Template::number(1)));
    let first_page = size.clone().map(|size| Pairs::from_iter([size]));
    let second_page = page.or(offset).map(|start| size.into_iter().chain([start]).collect());
    let filter = |field: &Field| {
        let value = match field.schema["enum"].as_array() {
            Some(choices) => scalar(choices.iter().find(|it| **it != field.schema["default"])?),
            None if field.json_type() == "boolean" => (field.schema["default"] != true).into(),
            None if vocabulary.is_search(&field.name) => Template::literal("nothing-has-this"),
            None => return None,
        };
        Some(Pairs::from_iter([pair(field, value)]))
    };
    first_page.into_iter().chain(second_page).chain(fields.iter().filter_map(filter).take(FILTERS)).collect()
}

/// `step` with the parameters of `query`, in place of any that it has with their names.
fn with_query(mut step: StepSpec, query: &Pairs) -> StepSpec {
    if let Some(request) = step.request_mut() {
        query.iter().for_each(|(name, value)| request.query.set(name.clone(), value.clone()));
    }
    step
}

impl Explorer<'_> {
    /// The seed: an account without rights, if the API can make one that signs in with its password.
    /// Where the user `has_own_seed`, this only finds out whether it can.
    pub async fn seed(&mut self, has_own_seed: bool) -> ProbeDraft {
        self.probe = ProbeDraft::new("seed", "");
        if !has_own_seed {
            STRANGER.clone_into(&mut self.probe.tag);
        }
        let maker = self.catalog.person_maker().filter(|maker| !self.left_out.contains_key(maker));
        if let (Some(maker), Some(me)) = (maker, self.catalog.me)
            && self.reach(maker, 1).await.is_some()
            && let Some(account) = self.account(maker)
        {
            let step = get(Template::source(&self.catalog.endpoints[me].path), Some(ActorSpec::anonymous()));
            let is_open = self.send(me, &step).await.is_some_and(|seen| is_success(&seen));
            let step = step.acting_as(account);
            if !is_open && self.send(me, &step).await.is_some_and(|seen| is_success(&seen)) {
                self.accounts = Some(maker);
                let stranger = step.replace_symbol(TAG_SYMBOL, &Template::literal(STRANGER)).actor;
                let mut seeded = self.session.runner().global().keys();
                if !has_own_seed || seeded.any(|symbol| symbol.as_str().ends_with(&format!(":{STRANGER}"))) {
                    self.other_actors.extend(stranger);
                }
                if !has_own_seed {
                    self.probe.steps.retain(|tried| tried.role == Role::Setup);
                    return std::mem::take(&mut self.probe);
                }
            }
        }
        self.close().await;
        ProbeDraft::default()
    }

    /// The seed's step that binds the default identity's id. That account is older than the seed, so its
    /// id would otherwise be frozen as a constant.
    pub async fn whoami(&mut self) -> Option<TriedStep> {
        let me = self.catalog.me?;
        self.reach(me, 1).await;
        let mut probe = self.close().await;
        let id = probe.resources.first()?.field(&self.catalog.vocabulary, "id", false)?;
        let mut tried = probe.steps.pop()?;
        tried.step.binds = vec![("user:me".to_owned(), BindSpec::path(id.path))];
        Some(tried)
    }

    /// The probe for one family of endpoints.
    pub async fn probe(&mut self, probe: ProbeDraft, members: &[usize]) -> ProbeDraft {
        self.probe = probe;
        let catalog = self.catalog;
        let phase = |at: &usize| match &*catalog.endpoints[*at].method {
            _ if catalog.is_maker(*at) => Phase::Create,
            "post" | "put" if !catalog.endpoints[*at].is_item() => Phase::Act,
            "put" if !members.iter().any(|other| catalog.is_maker(*other)) => Phase::Act,
            "post" | "put" | "patch" => Phase::Change,
            "delete" => Phase::Remove,
            _ => Phase::Read,
        };
        let of_phase = |wanted| -> Vec<usize> {
            members
                .iter()
                .copied()
                .filter(|at| phase(at) == wanted && !self.left_out.contains_key(at))
                .collect()
        };
        let [makers, actions, reads, changes, mut removals] =
            [Phase::Create, Phase::Act, Phase::Read, Phase::Change, Phase::Remove].map(of_phase);
        let mut reached = Vec::new();
        for at in makers.iter().chain(&actions).chain(&reads).chain(&changes).copied() {
            if self.reach(at, 0).await.is_some() {
                reached.push(at);
            }
        }
        // Of many reads, the collection and its item stand for the rest.
        let mut main: Vec<_> = reached.iter().copied().filter(|at| phase(at) == Phase::Read).collect();
        main.sort_by_key(|at| (catalog.endpoints[*at].collection().len(), catalog.endpoints[*at].path.len()));
        main.truncate(2);
        let writes = reached.iter().copied().filter(|at| phase(at) != Phase::Read);
        for at in main.into_iter().chain(writes) {
            self.vary(at).await;
        }
        removals.sort_by_key(|at| Reverse(catalog.endpoints[*at].shape().len()));
        for at in removals {
            self.remove(at, &actions).await;
        }
        self.close().await
    }

    /// Sends the call of `at` that worked, with one change, and keeps whatever it answers.
    async fn variant(&mut self, at: usize, name: String, change: impl FnOnce(StepSpec) -> StepSpec) {
        let guess = self.guess(at);
        let Ok(mut composed) = self.prepare(at, &guess, 0).await else { return };
        composed.step = change(composed.step);
        self.observe(at, composed, name).await;
    }

    async fn observe(&mut self, at: usize, mut composed: Composed, name: String) {
        composed.step.name = Some(format!("{}, {name}", self.catalog.endpoints[at].id));
        if let Some((seen, changed)) = self.attempt(at, &composed).await {
            self.keep(at, &composed, seen, Role::Subject, changed).await;
        }
    }

    async fn as_others(&mut self, at: usize) {
        // Whoever else calls it acts on their own account, which the probe does not own.
        let is_personal = self.is_personal(at);
        for actor in self
            .other_actors
            .clone()
            .into_iter()
            .filter(|actor| !is_personal || *actor == ActorSpec::anonymous())
        {
            let name = match &actor {
                ActorSpec::Named(name) => format!("as {name}"),
                _ => "as a stranger".to_owned(),
            };
            self.variant(at, name, |step| step.acting_as(actor)).await;
        }
    }

    /// Adds the variants of a call that worked: as other identities, with queries, and with bad input.
    async fn vary(&mut self, at: usize) {
        let endpoint = &self.catalog.endpoints[at];
        self.as_others(at).await;
        if endpoint.is_read() {
            for query in queries(&self.catalog.vocabulary, &endpoint.query) {
                let names: Vec<_> = query.iter().map(|(name, _)| name.as_source()).collect();
                self.variant(at, format!("with {}", names.join(" and ")), |step| with_query(step, &query))
                    .await;
            }
            if let Some(slot) = endpoint.item_slot() {
                let unknown = if slot.is_number() { json!(UNKNOWN_NUMBER) } else { json!("nosuchthing") };
                let guess = self.guess(at);
                if let Ok(mut composed) = self.compose(at, &guess, None, Some(unknown)) {
                    composed.step.actor = self.owner(at);
                    self.observe(at, composed, format!("with an unknown {}", slot.name)).await;
                }
            }
        } else if endpoint.body.as_ref().is_some_and(|body| body.name == "json") {
            let fields = endpoint.fields();
            if let Some(field) = fields.iter().find(|field| field.required) {
                let remove = |step: StepSpec| step.clone().without_field(&field.name).unwrap_or(step);
                self.variant(at, format!("without {}", field.name), remove).await;
            }
            if let Some(field) = fields.iter().find(|field| field.required).or(fields.first()) {
                let wrong = if field.json_type() == "string" { json!([true]) } else { json!("wrong") };
                let spoil = |step: StepSpec| {
                    step.clone().with_field(&field.name, JsonTemplate::source(wrong)).unwrap_or(step)
                };
                self.variant(at, format!("with a wrong type for {}", field.name), spoil).await;
            }
        }
    }

    /// Removes as the others, and then as the default identity.
    async fn remove(&mut self, at: usize, actions: &[usize]) {
        if let Err(problem) = self.prepare(at, &Guess::default(), 0).await {
            self.errors.entry(at).or_insert(problem);
            return;
        }
        self.as_others(at).await;
        // A later action may have undone the first, as `stop` undoes `start`.
        if self.reach(at, 0).await.is_none()
            && let Some(first) = actions.first().filter(|first| self.learned.contains_key(first))
        {
            self.reach(*first, 0).await;
            self.reach(at, 0).await;
        }
    }
}
