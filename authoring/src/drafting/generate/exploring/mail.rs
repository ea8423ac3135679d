//! The mails that a write causes, and the links in them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;
use yardstick_golden::value::each_scalar;

use super::attempt::Deed;
use super::draft::Draft;
use super::explorer::Explorer;
use super::labels::{original, original_text};
use super::offer::{Intent, Offer};
use super::read_back::Experiment;
use crate::drafting::trying::call::{Call, reference};
use crate::drafting::trying::reply::Reply;

/// The key in a link, and the numbers that may differ beside it.
static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w%-]{20,}").expect("a fixed pattern"));
static VARYING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\w%-]{20,}|\d+").expect("a fixed pattern"));

/// Whether the last of `trail` opens a link from a mail.
pub(super) fn is_a_mailed_page(trail: &[Call]) -> bool {
    matches!(trail, [.., mail, _] if takes_mail(mail))
}

fn takes_mail(call: &Call) -> bool {
    call.0.contains_key("received")
}

/// `words` of a mailed link or of its form, as their risk is judged. What those reset is one user's password.
pub(super) fn without_reset(words: &str) -> String {
    words.to_lowercase().replace("reset", "")
}

/// The first link in `mails` that leads to `origin` and has a key, and a pattern for it.
fn keyed_link(mails: &Reply, origin: &str) -> Option<(String, String)> {
    let mut addresses = Vec::new();
    each_scalar(&mails.observation["body"], "", &mut |_, value| {
        let words = value.as_str().into_iter().flat_map(str::split_whitespace);
        addresses.extend(words.filter_map(|word| word.strip_prefix(origin)).map(str::to_owned));
    });
    let address = addresses.into_iter().find(|it| it.starts_with('/') && KEY.is_match(it))?;
    let fixed: Vec<_> = VARYING.split(&address).map(regex::escape).collect();
    Some((format!("{origin}{address}"), format!(r"https?://\S+?{}", fixed.join(r"[\w%-]+"))))
}

impl Explorer<'_> {
    /// Lets `draft` take the mails that `deed` has caused. Gives the forms to which a link with a key in one of those
    /// leads a stranger, or else that link.
    pub async fn read_mail(
        &mut self,
        Experiment { offer, copies, .. }: &Experiment,
        deed: &Deed,
        draft: &mut Draft,
    ) -> Vec<Offer> {
        let taking = Call::taking_mail();
        let mails = self.bench.send(&taking).await;
        if mails.failed {
            return Vec::new();
        }
        draft.read_backs.push(taking.clone());
        let Some((url, pattern)) = keyed_link(&mails, &self.bench.origin()) else { return Vec::new() };
        // The test of what a link leads to could not put back what the write before it has changed for all.
        let is_contained = self.subject_of(offer).is_some() || offer.call.actor() == "anonymous";
        let name = format!("GET {}", KEY.replace_all(&url[self.bench.origin().len()..], "{}"));
        if !is_contained
            || offer.calls().any(takes_mail)
            || !self.may_try(&name, &without_reset(&name), false)
        {
            return Vec::new();
        }
        let sent: Vec<_> = deed.calls.iter().map(original).collect();
        let label =
            self.world.subject(&sent).map(|it| it.label.clone()).unwrap_or_else(|| self.world.new_label());
        let symbol = format!("link:{}", copies.in_text(&label));
        let opening = Call::default().having("get", reference(&symbol)).having("as", "anonymous");
        self.bench.define(&symbol, url.into());
        let page = self.bench.send(&opening).await;
        if !page.is_accepted {
            return Vec::new();
        }
        let steps = [taking.having("bind", json!({&symbol: {"regex": pattern}})), opening.clone()];
        let trail = [&deed.calls[..], &steps].concat();
        let mut offers = self.offers_in(&page, trail.clone(), None, offer.depth + 1);
        offers.retain(|it| it.call.method() != Some("get"));
        if offers.is_empty() {
            let before = trail[..trail.len() - 1].to_vec();
            let (key, call, depth) = (name.clone(), opening.clone(), offer.depth + 1);
            offers.push(Offer { key, name, before, call, depth, ..Offer::default() });
        }
        // The link should work only once.
        let once = |it: Offer| Offer { intent: Intent::Change, shared_links: vec![opening.clone()], ..it };
        offers.into_iter().map(|it| once(it).mapped(original, original_text)).collect()
    }
}
