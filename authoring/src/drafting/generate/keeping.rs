//! Adding a step to the probe, and keeping track of what it made, renamed or removed.

use serde_json::Value;
use yardstick_golden::value::each_scalar;

use super::composer::{Composed, Guess};
use super::explorer::Explorer;
use super::samples::is_naming;
use super::scene::{Line, Role, Scene, is_success};
use super::thing::Thing;
use super::witness::Reading;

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
        self.scene.lines.push(Line {
            endpoint: at,
            step: composed.step.clone(),
            seen,
            role,
            is_shown: false,
        });
        if !succeeded {
            return;
        }
        let signed_in =
            self.accounts.filter(|maker| self.account(*maker).as_ref() == composed.step.get("as"));
        let account = signed_in.and_then(|maker| self.scene.thing_from(maker));
        composed.things.iter().chain(&account).for_each(|thing| self.scene.things[*thing].is_used = true);
        if !is_read {
            let named = self.track(at, composed);
            self.read_back(at, named, changed).await;
        } else if role == Role::Setup {
            self.track(at, composed);
        }
    }

    /// Notes what the last step made, found, renamed or removed. Gives the thing that has a new name by it.
    fn track(&mut self, at: usize, composed: &Composed) -> Option<usize> {
        let (endpoint, step) = (&self.catalog.endpoints[at], self.scene.lines.len() - 1);
        let body = self.scene.lines[step].seen["body"].clone();
        let (noun, fresh) = (endpoint.noun(), composed.fresh.clone());
        if !endpoint.is_read() {
            *self.scene.used.entry(noun.clone()).or_default() += 1;
        }
        let is_making = self.catalog.is_maker(at)
            || endpoint.method == "post" && self.scene.lines[step].seen["status"] == 201 && body.is_object();
        let mut is_renaming = false;
        each_scalar(&composed.step["json"], "", &mut |key, value| {
            is_renaming |= is_naming(key) && *value == fresh
        });
        let subject = composed.subject.filter(|thing| {
            let origin = &self.catalog.endpoints[self.scene.things[*thing].origin];
            origin.noun() == noun || origin.collection() == endpoint.collection() || noun == "rename"
        });
        if is_making || endpoint.is_read() {
            let earlier = self.scene.things.iter().filter(|thing| thing.noun == noun).count();
            let stem = if endpoint.is_read() { "found" } else { "new" };
            let label = if earlier == 0 { stem.to_owned() } else { format!("{stem}{}", earlier + 1) };
            let address =
                composed.values.last().cloned().filter(|_| endpoint.is_item() && self.catalog.is_maker(at));
            let (is_own, thing) = (is_making, self.scene.things.len());
            self.scene.things.push(Thing {
                origin: at,
                noun,
                label,
                birth: step,
                step,
                body,
                name: fresh,
                address,
                is_own,
                is_gone: false,
                is_used: false,
            });
            if is_own {
                let id = self.scene.things[thing].own_id();
                id.map(|leaf| self.scene.mention(thing, leaf));
                self.plan_cleanup(thing, composed.step.get("as"));
                return Some(thing);
            }
        } else if let Some(at) = subject {
            let thing = &mut self.scene.things[at];
            thing.is_gone = endpoint.method == "delete" && endpoint.is_item();
            if body.is_object() && endpoint.is_item() && !thing.is_gone {
                (thing.step, thing.body) = (step, body);
                thing.name = if is_renaming { fresh } else { thing.name.clone() };
            } else if is_renaming {
                thing.address = Some(fresh.into());
            }
            if is_renaming {
                self.plan_cleanup(at, composed.step.get("as"));
                return Some(at);
            }
        }
        None
    }

    fn plan_cleanup(&mut self, thing: usize, actor: Option<&Value>) {
        let deleter = self.catalog.deleter(self.scene.things[thing].origin);
        let Some(deleter) = deleter.filter(|it| !self.left_out.contains_key(it)) else { return };
        let Ok(Composed { mut step, .. }) = self.compose(deleter, &Guess::default(), Some(thing), None)
        else {
            return;
        };
        if let Some(actor) = actor.filter(|_| self.is_personal(deleter)) {
            step["as"] = actor.clone();
        }
        if !self.scene.cleanups.contains(&step) {
            self.scene.cleanups.push(step);
        }
    }

    /// Cleans up, keeps those steps of the clean-up that work, and hands the probe over.
    pub async fn close(&mut self) -> Scene {
        let mut working = Vec::new();
        for step in std::mem::take(&mut self.scene.cleanups).into_iter().rev() {
            let seen = self.bench.send(&self.scene.filled(&step)).await.unwrap_or_default();
            if is_success(&seen) || seen["status"] == 404 || seen["status"] == 410 {
                working.insert(0, step);
            }
        }
        self.bench.end_test().await;
        self.barren.clear();
        self.answers.clear();
        self.scene.trim();
        Scene { cleanups: working, ..std::mem::take(&mut self.scene) }
    }
}
