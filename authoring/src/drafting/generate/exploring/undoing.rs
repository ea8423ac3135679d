//! Learning how things are removed, and putting back what all tests share.

use super::attempt::Deed;
use super::draft::Draft;
use super::explorer::{Explorer, Page};
use super::labels::{labels_in_text, original, original_text};
use super::read_back::Experiment;
use super::world::{Remover, Thing};
use crate::drafting::trying::reply::Reply;

impl Explorer<'_> {
    /// Notes the steps of `deed` as a way to remove things, if the copy of `subject` is gone since.
    pub async fn look_for_removal(
        &mut self,
        experiment: &Experiment,
        deed: &Deed,
        subject: &Thing,
        draft: &mut Draft,
    ) {
        let (Experiment { offer, copies, .. }, vocabulary) = (experiment, &self.bench.vocabulary);
        let deletes = offer.deletes(vocabulary);
        if subject.maker.is_none() || !(deletes || vocabulary.is_unsafe_link(&offer.words())) {
            return;
        }
        let is_about_it = |page: &&Page| {
            page.shows_its_thing
                && self.world.subject([&page.offer.call]).is_some_and(|it| it.label == subject.label)
        };
        let open = self.pages.iter().filter(|page| page.is_open).filter(is_about_it);
        let views: Vec<_> = open.take(2).map(|page| copies.apply(&page.offer.call)).collect();
        let mut is_gone = deletes || !views.is_empty();
        for view in views {
            let reply = self.bench.send(&view).await;
            is_gone &= !reply.is_accepted || !reply.shows(&copies.in_text(&subject.label));
        }
        if is_gone {
            let calls = deed.calls.iter().map(original).collect();
            self.world.learn_remover(&subject.sort, Remover { label: subject.label.clone(), calls, deletes });
            draft.removes = deletes.then(|| subject.label.clone());
        }
    }

    /// Whether each watcher shows what it did before, in a new session.
    async fn is_as_before(&mut self, experiment: &Experiment) -> bool {
        self.bench.close(&[]).await;
        for (call, before) in &experiment.watchers {
            if self.bench.send(call).await.digest() != before.digest() {
                return false;
            }
        }
        true
    }

    /// Puts back what `deed` changed of the shared things: by its form's old values, or by sending it again.
    pub async fn undo(&mut self, experiment: &Experiment, deed: &Deed, draft: &mut Draft) -> bool {
        // A table of settings may also be the app's cache, and then no store shows what a form has set.
        let is_idle = deed.has_effect == Some(false) && deed.undoing == deed.calls;
        if is_idle || self.is_as_before(experiment).await {
            return true;
        }
        self.bench.close(&deed.undoing).await;
        draft.undoing = deed.undoing.iter().map(original).collect();
        // A page that keeps a history of edits never looks as it did, but its form does.
        let Some(page) = experiment.watchers.first().filter(|_| !experiment.offer.inputs.is_empty()) else {
            return self.is_as_before(experiment).await;
        };
        let label = |reply: &Reply| {
            labels_in_text(&original_text(&reply.observation["body"]["forms"].to_string()))
                .collect::<Vec<_>>()
        };
        let after = self.bench.send(&page.0).await;
        after.is_accepted && deed.undoing != deed.calls && label(&after) == label(&page.1)
    }
}
