//! The stages that turn traffic into probes, in their order.

use std::collections::HashSet;

use yardstick_suite::Suite;
use yardstick_suite::spec::{ActorSpec, FileSpec, TestSpec};

use super::draft::Draft;
use super::redactor::Redactor;
use super::traffic::{Journey, Setting, Traffic};
use super::values::App;
use super::{actors, headers, noise, splitting, steps, suspects};

/// The traffic holds nothing that a probe could be made of. The message says what was left out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoTraffic(String);

/// Drafts a probe for each journey, or for each part of one that needs no other.
pub fn probes(suite: &Suite, traffic: Traffic, setting: &Setting) -> Result<Draft, NoTraffic> {
    let Traffic { mut journeys, placeholders, notes } = traffic;
    let base = setting.base_url.clone().or_else(|| noise::likely_base(suite, &journeys));
    let base = base.ok_or_else(|| NoTraffic("there are no requests to make a probe of".into()))?;
    let skipped = noise::drop_noise(&mut journeys, &base);
    if journeys.is_empty() {
        return Err(NoTraffic(format!("there are no requests to {base} to make a probe of; {skipped}")));
    }
    let mut draft = Draft { notes, ..Draft::default() };
    draft.notes.extend(Some(skipped).filter(|text| !text.is_empty()));
    let vocabulary = suite.vocabulary();
    let all: Vec<_> = journeys.iter().flat_map(|journey| journey.exchanges.clone()).collect();
    draft.notes.extend(headers::notes(all.iter(), &vocabulary));
    let unanswered = all.iter().filter(|exchange| exchange.lacks_answer).count();
    if unanswered > 0 {
        draft.notes.push(format!(
            "the traffic lacks the content of {unanswered} of its responses, so nothing is bound from those; save it with its content"
        ));
    }
    let mut redactor = Redactor::new(suite, &vocabulary, &setting.seeded, placeholders);
    let mut resolver = actors::ActorResolver::new(suite, &vocabulary, setting);
    let app = App { suite, vocabulary: &vocabulary, base: &base, seeded: &setting.seeded };
    let (mut probes, mut senders) = (Vec::<TestSpec>::new(), HashSet::new());
    for Journey { name, exchanges } in journeys {
        let assigned = noise::fold_redirects_and_repeats(resolver.assign(exchanges, &mut redactor));
        let steps = steps::write(&app, &assigned, &mut redactor, &mut draft);
        draft.steps += steps.len();
        senders.extend(assigned.iter().map(|it| it.actor.clone()));
        // A collection's folders are its author's own tests.
        let is_named = assigned.iter().any(|it| it.exchange.name.is_some());
        let whole = Vec::from_iter(Some(0..steps.len()));
        for part in if is_named { whole } else { splitting::split(&vocabulary, &steps, &assigned) } {
            let numbered = (2..).map(|number| format!("{name} ({number})"));
            let mut names = std::iter::once(name.clone()).chain(numbered);
            let name = names.find(|name| probes.iter().all(|probe| probe.name != *name)).unwrap_or_default();
            let statuses =
                assigned[part.clone()].iter().map(|it| Some(it.exchange.response.as_ref()?.status));
            let (actor, mut own) =
                (actors::most_frequent(&assigned[part.clone()]), steps[part.clone()].to_vec());
            for (step, sent) in own.iter_mut().zip(&assigned[part]) {
                step.actor = (sent.actor != actor).then(|| ActorSpec::named(&sent.actor));
            }
            draft.statuses.add(&name, &own, statuses);
            let mut probe = TestSpec::new(name, own);
            probe.actor = Some(ActorSpec::named(&actor));
            probes.push(probe);
        }
    }
    if probes.is_empty() {
        return Err(NoTraffic("the only request is a login that the suite has already".into()));
    }
    draft.notes.append(&mut resolver.identities.notes);
    // A client that signed in at once has become that identity.
    draft.identities =
        resolver.identities.added.into_iter().filter(|(name, _)| senders.contains(name)).collect();
    let mut draft = draft.with_file(&FileSpec::of_probes(probes), &redactor);
    draft.notes.extend(suspects::note(&all, &draft.yaml, &vocabulary));
    Ok(draft)
}
