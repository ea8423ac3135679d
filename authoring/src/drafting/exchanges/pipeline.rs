//! The stages that turn traffic into probes, in their order.

use yardstick_suite::Suite;
use yardstick_suite::spec::{ActorSpec, FileSpec, TestSpec};

use super::draft::Draft;
use super::redactor::Redactor;
use super::traffic::{Journey, Setting, Traffic};
use super::values::App;
use super::{actors, headers, noise, steps, suspects};

/// The traffic holds nothing that a probe could be made of. The message says what was left out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoTraffic(String);

/// Drafts a probe for each journey.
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
    let mut probes = Vec::<TestSpec>::new();
    for Journey { name, exchanges } in journeys {
        let assigned = noise::fold_redirects_and_repeats(resolver.assign(exchanges, &mut redactor));
        let actor = actors::most_frequent(&assigned);
        let steps = steps::write(&app, &assigned, &actor, &mut redactor, &mut draft);
        if steps.is_empty() {
            continue;
        }
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        let mut names = std::iter::once(name.clone()).chain(numbered);
        let name = names.find(|name| probes.iter().all(|probe| probe.name != *name)).unwrap_or_default();
        draft.steps += steps.len();
        draft.statuses.add(
            &name,
            &steps,
            assigned.iter().map(|it| Some(it.exchange.response.as_ref()?.status)),
        );
        let mut probe = TestSpec::new(name, steps);
        probe.actor = Some(ActorSpec::named(actor));
        probes.push(probe);
    }
    if probes.is_empty() {
        return Err(NoTraffic("the only request is a login that the suite has already".into()));
    }
    draft.notes.append(&mut resolver.identities.notes);
    draft.identities = resolver.identities.added;
    let mut draft = draft.with_file(&FileSpec::of_probes(probes), &redactor);
    draft.notes.extend(suspects::note(&all, &draft.yaml, &vocabulary));
    Ok(draft)
}
