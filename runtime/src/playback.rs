//! A reply from an earlier run of a test, in place of the target's.

use yardstick_probes::observe;
use yardstick_suite::{Action, Step};

use crate::binding::Reply;
use crate::fill::plain;
use crate::{Failure, Runner, StepRun, Study};

/// A value this long is replaced wherever it stands. A shorter one might be any number.
const UNMISTAKABLE: usize = 8;

/// What stands now for the address and the bound values of an earlier run.
pub(crate) struct Translation {
    origins: [String; 2],
    values: Vec<(String, String)>,
}

impl Translation {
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
    pub(crate) fn translation(&self, study: &Study) -> Translation {
        let pair = |(symbol, old)| {
            let new = self.state.symbols.get(symbol).or_else(|| self.global.get(symbol))?;
            (new != old).then(|| (plain(old), plain(new)))
        };
        Translation {
            origins: [&study.base_url, &self.instance.base_url].map(|url| url.origin().ascii_serialization()),
            values: study.symbols.iter().filter_map(pair).collect(),
        }
    }

    /// The studied reply to `step`, which is not sent. Where that was a redirect that the step follows,
    /// the page behind it comes from the target, since it may show whether anything was saved.
    pub(crate) async fn play_back(
        &mut self,
        study: &Study,
        step: &Step,
        session: usize,
        run: &mut StepRun,
    ) -> Result<Reply, Failure> {
        let (Some(mut response), Action::Request(request)) = (study.response.clone(), &step.action) else {
            run.is_made_up = true;
            return Ok(Reply { texts: study.texts.clone(), ..Reply::of(study.observation.clone()) });
        };
        let mut request = self.outgoing(step, request, session)?;
        let translation = self.translation(study);
        let moved = |url: &url::Url| translation.url(url.as_str()).parse().unwrap_or_else(|_| url.clone());
        let redirects: Vec<_> =
            response.redirects.iter().map(|(status, url)| (*status, moved(url))).collect();
        // After 307 and 308 the write itself is sent again.
        let behind = redirects.last().filter(|_| redirects.iter().any(|(status, _)| *status <= 303));
        match behind.and_then(|(_, url)| self.instance.client.own(url)) {
            Some(url) => {
                (request.method, request.url, request.body) = ("GET".to_owned(), url, None);
                request.headers.retain(|(name, _)| name != "content-type");
                response = self.send(&request, session).await?.response.unwrap_or(response);
                response.redirects.splice(..0, redirects);
            }
            None => {
                translation.reply(&mut response.headers, &mut response.body);
                (response.url, run.is_made_up) = (request.url, true);
                self.state.sessions[session].jar.add_missing(&response);
            }
        }
        let observation = observe(&response).map_err(|error| Failure::Unavailable(error.to_string()))?;
        Ok(Reply { response: Some(response), ..Reply::of(observation) })
    }
}
