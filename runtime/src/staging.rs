//! Keeping other people's data out of what a step observes, on an instance that the suite shares with them.

use yardstick_golden::Symbol;
use yardstick_probes::{Reader, Sifting};
use yardstick_suite::{Actor, Step, Test, takes_own_words};

use crate::StepRun;
use crate::binding::Reply;
use crate::context::Context;
use crate::fill::plain;

impl Context<'_> {
    pub fn begin_sifting(&mut self, test: &Test) {
        if self.staging.is_in_use() {
            self.made = self.suite.made_symbols(test, self.instance.secrets.vocabulary());
        }
    }

    /// Notes what `step` is about to write, and says how its replies are to be sifted.
    pub fn prepare_sifting(&mut self, step: &Step, actor: &Actor) {
        let (staging, vocabulary) = (self.staging.clone(), self.instance.secrets.vocabulary());
        self.pages.sifting = None;
        if !staging.is_in_use()
            || !self.is_judged
            || self.is_signing_in(actor)
            || self.reader == Reader::Format1
        {
            return;
        }
        let (values, is_write) = (self.values(actor), !self.is_read(step));
        let sent =
            step.named_values().into_iter().filter(|(name, _)| is_write && takes_own_words(name, vocabulary));
        // A name that was read from the app is not the suite's own.
        let sent = sent.filter(|(_, text)| text.symbols().all(|it| self.made.contains(it)));
        let sent = sent.filter_map(|(_, text)| values.text(&text).ok());
        let texts: Vec<_> = sent.chain(self.symbol(&Symbol::new("unique")).map(plain)).collect();
        // A query for one of the suite's things gives only that thing's rows, which need not name it.
        let is_scoped = !step.has_actor()
            && step.texts().iter().flat_map(|it| it.symbols()).any(|it| self.made.contains(it));
        let keeps_all = is_scoped || step.received().is_some() || !staging.keeps_only_own_rows(step);
        texts.iter().for_each(|text| self.pages.marks.add_text(text));
        self.pages.sifting = Some(Sifting::new(&step.label, !keeps_all, move |name| staging.masks(name)));
    }

    /// Notes the things that a step has just made, by what it has bound.
    pub fn note_made(&mut self, run: &StepRun) {
        let vocabulary = self.instance.secrets.vocabulary();
        for (symbol, value, _) in run.bound.iter().filter(|(symbol, ..)| self.made.contains(symbol)) {
            if !vocabulary.is_secret(symbol.kind()) && !vocabulary.is_csrf(symbol.kind()) {
                self.pages.marks.add_id(symbol.kind(), value);
            }
        }
    }

    /// Sifts `reply`. Binds, `until` and `pages` must come first, since they may need a shared row.
    pub fn sift(&self, reply: &mut Reply) -> Option<yardstick_probes::Sifted> {
        self.pages.sift(reply.response.as_ref(), &mut reply.observation, self.instance.secrets.vocabulary())
    }
}
