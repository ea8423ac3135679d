//! A reply from an earlier run of a test, in place of the target's.

use yardstick_suite::{Actor, Step};

use crate::binding::Reply;
use crate::context::Context;
use crate::fill::plain;
use crate::{Failure, Runner, StepRun, Study};

/// A value this long is replaced wherever it stands. A shorter one might be any number.
const UNMISTAKABLE: usize = 8;

/// Replaces the address and the bound values of an earlier run by those of this one.
pub(crate) struct Translation {
    origins: [String; 2],
    values: Vec<(String, String)>,
}

impl Translation {
    pub fn new(study: &Study, context: &Context) -> Self {
        let pair = |(symbol, old)| {
            let new = context.symbol(symbol)?;
            (new != old).then(|| (plain(old), plain(new)))
        };
        Translation {
            origins: [&study.base_url, &context.instance.base_url]
                .map(|url| url.origin().ascii_serialization()),
            values: study.symbols.iter().filter_map(pair).collect(),
        }
    }

    /// Each segment of the path and each value of the query is replaced as a whole, or not at all.
    pub fn url(&self, url: &str) -> String {
        const MARKS: [char; 5] = ['/', '?', '=', '&', '#'];
        let (origin, rest) =
            url.strip_prefix(&self.origins[0]).map_or(("", url), |rest| (&self.origins[1], rest));
        let piece = |piece: &str| {
            let word = piece.trim_end_matches(MARKS);
            let now = self.values.iter().find(|(old, _)| old == word).map_or(word, |(_, new)| new);
            format!("{now}{}", &piece[word.len()..])
        };
        origin.to_owned() + &rest.split_inclusive(MARKS).map(piece).collect::<String>()
    }

    pub fn reply(&self, headers: &mut [(String, String)], body: &mut Vec<u8>) {
        for (_, value) in headers.iter_mut().filter(|(name, _)| name.ends_with("location")) {
            *value = self.url(value);
        }
        if let Ok(text) = str::from_utf8(body) {
            let long = self.values.iter().filter(|(old, _)| old.len() >= UNMISTAKABLE);
            let text = text.replace(&self.origins[0], &self.origins[1]);
            *body = long.fold(text, |text, (old, new)| text.replace(old, new)).into();
        }
    }
}

impl Runner<'_> {
    /// Gives the studied reply to `step`, which is not sent.
    pub(crate) async fn play_back(
        &mut self,
        study: &Study,
        step: &Step,
        actor: &Actor,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        if let (Some(response), Some(request)) = (&study.response, step.request()) {
            let earlier = (response.clone(), Translation::new(study, &self.context));
            return self
                .boundaries
                .http
                .play_back(&mut self.context, (step, request), earlier, actor, run)
                .await;
        }
        run.is_made_up = true;
        Ok(Reply { texts: study.texts.clone(), ..Reply::of(study.observation.clone()) })
    }
}
