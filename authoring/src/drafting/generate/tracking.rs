//! Adding a step to the probe, and keeping track of what it made, renamed or removed.

use serde_json::Value;
use yardstick_golden::value::each_scalar;
use yardstick_suite::spec::ActorSpec;

use super::composer::Composed;
use super::explorer::Explorer;
use super::guess::Guess;
use super::probe_draft::{ProbeDraft, Role, TriedStep, is_success};
use super::read_back::Reading;
use super::requests::json_body;
use super::resource::Resource;

impl Explorer<'_> {
    /// Adds a step that was tried to the probe, and after a write the read that shows it.
    pub async fn keep(
        &mut self,
        at: usize,
        composed: &Composed,
        seen: Value,
        role: Role,
        changed: Option<Reading>,
    ) {
        let (succeeded, is_read) = (is_success(&seen), self.catalog.endpoints[at].is_read());
        self.probe.steps.push(TriedStep {
            endpoint: at,
            step: composed.step.clone(),
            seen,
            role,
            is_shown: false,
        });
        if !succeeded {
            return;
        }
        let signed_in = self.accounts.filter(|maker| self.account(*maker) == composed.step.actor);
        let account = signed_in.and_then(|maker| self.probe.resource_from(maker));
        composed
            .resources
            .iter()
            .chain(&account)
            .for_each(|resource| self.probe.resources[*resource].is_used = true);
        if !is_read {
            let named = self.track(at, composed);
            self.read_back(at, named, changed).await;
        } else if role == Role::Setup {
            self.track(at, composed);
        }
    }

    /// Notes what the last step made, found, renamed or removed. Gives the resource that it made or renamed.
    fn track(&mut self, at: usize, composed: &Composed) -> Option<usize> {
        let (endpoint, step) = (&self.catalog.endpoints[at], self.probe.steps.len() - 1);
        let body = self.probe.steps[step].seen["body"].clone();
        let (noun, fresh) = (endpoint.noun.clone(), composed.fresh.clone());
        if !endpoint.is_read() {
            *self.probe.used.entry(noun.clone()).or_default() += 1;
        }
        let is_making = self.catalog.is_maker(at)
            || endpoint.method == "post" && self.probe.steps[step].seen["status"] == 201 && body.is_object();
        let mut is_renaming = false;
        each_scalar(json_body(&composed.step), "", &mut |key, value| {
            is_renaming |= self.catalog.vocabulary.is_naming(key) && *value == fresh
        });
        let subject = composed.subject.filter(|resource| {
            let origin = &self.catalog.endpoints[self.probe.resources[*resource].origin];
            origin.noun == noun || origin.collection() == endpoint.collection() || noun == "rename"
        });
        if is_making || endpoint.is_read() {
            let earlier = self.probe.resources.iter().filter(|resource| resource.noun == noun).count();
            let stem = if endpoint.is_read() { "found" } else { "new" };
            let label = if earlier == 0 { stem.to_owned() } else { format!("{stem}{}", earlier + 1) };
            let address = if endpoint.is_item() && self.catalog.is_maker(at) {
                composed.values.last().cloned()
            } else {
                None
            };
            let (is_own, resource) = (is_making, self.probe.resources.len());
            self.probe.resources.push(Resource {
                origin: at,
                noun,
                label,
                first_step: step,
                step,
                body,
                name: fresh,
                address,
                is_own,
                is_gone: false,
                is_used: false,
            });
            if is_own {
                let id = self.probe.resources[resource].own_id(&self.catalog.vocabulary);
                id.map(|leaf| self.probe.reference_to(resource, leaf));
                self.plan_cleanup(resource, composed.step.actor.as_ref());
                return Some(resource);
            }
        } else if let Some(at) = subject {
            let resource = &mut self.probe.resources[at];
            resource.is_gone = endpoint.method == "delete" && endpoint.is_item();
            if body.is_object() && endpoint.is_item() && !resource.is_gone {
                (resource.step, resource.body) = (step, body);
                resource.name = if is_renaming { fresh } else { resource.name.clone() };
            } else if is_renaming {
                resource.address = Some(fresh.into());
            }
            if is_renaming {
                self.plan_cleanup(at, composed.step.actor.as_ref());
                return Some(at);
            }
        }
        None
    }

    fn plan_cleanup(&mut self, resource: usize, actor: Option<&ActorSpec>) {
        let deleter = self.catalog.deleter(self.probe.resources[resource].origin);
        let Some(deleter) = deleter.filter(|it| !self.left_out.contains_key(it)) else { return };
        let Ok(Composed { mut step, .. }) = self.compose(deleter, &Guess::default(), Some(resource), None)
        else {
            return;
        };
        if self.is_personal(deleter) {
            step.actor = actor.cloned();
        }
        if !self.probe.cleanups.contains(&step) {
            self.probe.cleanups.push(step);
        }
    }

    /// Cleans up, keeps those steps of the clean-up that work, and hands the probe over.
    pub async fn close(&mut self) -> ProbeDraft {
        let mut working = Vec::new();
        for step in std::mem::take(&mut self.probe.cleanups).into_iter().rev() {
            let seen = self.session.send(&self.probe.filled(&step)).await.unwrap_or_default();
            if is_success(&seen) || seen["status"] == 404 || seen["status"] == 410 {
                working.insert(0, step);
            }
        }
        self.session.reset().await;
        self.unavailable.clear();
        self.answers.clear();
        self.probe.trim();
        ProbeDraft { cleanups: working, ..std::mem::take(&mut self.probe) }
    }
}
