//! The requests that a page holds: in its links, its forms, and its data for scripts.

use serde_json::Value;
use url::Url;
use yardstick_inventory::{generalised, worded_pairs};
use yardstick_probes::{Outgoing, Response};
use yardstick_vocabulary::Vocabulary;

use super::forms::{Form, forms, one_or_many};
use super::input::Sort;
use super::labels::has_label;
use crate::drafting::discover::may_choose;
use crate::drafting::trying::links::{quoted_urls, request, script_urls};

/// What a search form is asked for. Every label begins so.
const SEARCH: &str = "sample";

/// A request as its page has it, with the ids and tokens of one instance.
#[derive(Debug)]
pub(super) struct Lead<'p> {
    pub request: Outgoing,
    pub title: &'p str,
    /// The form that sends it, unless that only asks.
    pub form: Option<Form<'p>>,
    /// The method that a script gives a link.
    pub method: Option<&'p str>,
    /// It is a form that asks for rows with some text.
    is_search: bool,
    /// Only a script would send it, and nothing says whether it reads.
    pub is_for_a_script: bool,
}

impl<'p> Lead<'p> {
    pub fn of(request: Outgoing, title: &'p str) -> Self {
        Lead { request, title, form: None, method: None, is_search: false, is_for_a_script: false }
    }

    pub fn link(url: Url, title: &'p str) -> Self {
        Lead::of(request("get", url, None), title)
    }

    fn of_form(form: Form<'p>, vocabulary: &Vocabulary) -> Option<Self> {
        let (mut url, mut pairs) = (form.action()?, form.pairs());
        if !form.only_asks() {
            return Some(Lead {
                form: Some(form),
                ..Lead::of(request("post", url, Some(pairs)), form.title())
            });
        }
        let texts = form
            .inputs(vocabulary)
            .into_iter()
            .filter(|it| it.sort != Sort::Choice && it.choices.is_empty() && it.current.is_none());
        let texts: Vec<_> = texts.map(|input| input.name().to_owned()).collect();
        let searched = texts.iter().find(|name| vocabulary.is_search(name)).or(texts.first());
        pairs
            .iter_mut()
            .filter(|(name, _)| Some(name) == searched)
            .for_each(|(_, value)| *value = SEARCH.to_owned());
        pairs.retain(|(name, _)| !vocabulary.is_csrf_field(name));
        url.query_pairs_mut().clear().extend_pairs(pairs);
        Some(Lead { is_search: searched.is_some(), ..Lead::link(url, form.title()) })
    }

    /// Its path and query under `origin`, if it leads there.
    pub fn address(&self, origin: &str) -> Option<&str> {
        self.request.url[..url::Position::AfterQuery]
            .strip_prefix(origin)
            .filter(|rest| rest.starts_with('/'))
    }

    /// Its operation, such as `GET /tasks/{}`.
    pub fn name(&self, origin: &str) -> Option<String> {
        let stated = self.method.or(self.form.and_then(|form| form.stated_method()));
        let method = stated.map_or(self.request.method.clone(), str::to_uppercase);
        Some(format!("{method} {}", generalised(self.address(origin)?, &has_label)))
    }

    /// What it shares with the leads of its `name` that differ only in their things.
    pub fn key(&self, name: &str, vocabulary: &Vocabulary) -> String {
        format!("{name} {}", self.variant(vocabulary))
    }

    /// What tells it from other requests for the same operation. A parameter with a word for its value may choose
    /// another page, as `tab=members` does, and a search shows other rows.
    fn variant(&self, vocabulary: &Vocabulary) -> String {
        // A form often goes to its own page's address, whatever the query of that is.
        let is_kept =
            |pair: &&str| self.form.is_none() && (self.is_search || !pair.ends_with(&format!("={SEARCH}")));
        let pairs = worded_pairs(self.request.url.as_str()).into_iter().filter(is_kept);
        let parts = pairs.filter(|pair| may_choose(vocabulary, pair) && !has_label(pair)).map(str::to_owned);
        let parts = parts.chain(self.method.map(str::to_owned)).chain(self.form.map(|form| form.signature()));
        parts.collect::<Vec<_>>().join(" ")
    }

    /// The numbers in its address.
    pub fn numbers(&self) -> impl Iterator<Item = &str> {
        let address = &self.request.url[url::Position::BeforePath..url::Position::AfterQuery];
        address.split(|c: char| !c.is_alphanumeric()).filter(|word| yardstick_golden::value::is_digits(word))
    }
}

/// Whether a browser fetches `url` to draw a page, and a person does not.
fn is_an_asset(url: &Url) -> bool {
    let end = url.path().rsplit_once('.').map_or("", |(_, end)| end);
    ["css", "js", "mjs", "map", "ico", "svg", "png", "jpg", "gif", "woff", "woff2", "ttf"].contains(&end)
}

/// The leads of the page that `response` holds, and whose model is `page`. Those about the earliest things come first.
pub(super) fn leads<'p>(page: &'p Value, response: &Response, vocabulary: &Vocabulary) -> Vec<Lead<'p>> {
    let url = |text: &Value| response.url.join(text.as_str()?).ok();
    let link = |link: &'p Value| {
        let lead = Lead::link(url(&link["url"])?, link["text"].as_str().unwrap_or(""));
        Some(match link["method"].as_str() {
            Some(method) => Lead {
                request: request("post", lead.request.url, Some(Vec::new())),
                method: Some(method),
                ..lead
            },
            None => lead,
        })
    };
    let mut leads: Vec<_> = one_or_many(&page["links"]).iter().filter_map(link).collect();
    for method in ["get", "post", "put", "patch", "delete"] {
        for url in one_or_many(&page["htmx"][format!("hx-{method}")]).iter().filter_map(url) {
            let mut request = request(method, url, (method != "get").then(Vec::new));
            request.headers.push(("hx-request".into(), "true".into()));
            leads.push(Lead::of(request, ""));
        }
    }
    leads.extend(forms(page).into_iter().filter_map(|form| Lead::of_form(form, vocabulary)));
    let is_known = |url: &Url| leads.iter().any(|lead| lead.request.url == *url);
    let has_a_token = |url: &Url| url.query_pairs().any(|(name, _)| vocabulary.is_csrf_field(&name));
    let scripted: Vec<_> =
        quoted_urls(response).into_iter().filter(|url| has_a_token(url) && !is_known(url)).collect();
    leads.extend(scripted.into_iter().map(|url| Lead::link(url, "")));
    leads.retain(|lead| !is_an_asset(&lead.request.url) || has_label(lead.request.url.path()));
    leads.sort_by_cached_key(|lead| {
        lead.numbers().filter_map(|it| it.parse::<u64>().ok()).collect::<Vec<_>>()
    });
    leads
}

/// The further leads in the URLs that the page of `response`, which has the `known` ones, hands to its scripts.
pub(super) fn leads_for_scripts<'p>(response: &Response, known: &[Lead]) -> Vec<Lead<'p>> {
    let is_new = |url: &Url| !is_an_asset(url) && known.iter().all(|lead| lead.request.url != *url);
    // A script puts what is typed in the place of `SEARCH_TERM`, `%QUERY` or `{query}`.
    let is_a_gap = |value: &str| {
        value.starts_with(['%', '{'])
            || (value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
    };
    let lead = |mut url: Url| {
        let pairs: Vec<_> = url.query_pairs().into_owned().collect();
        if pairs.iter().any(|(_, value)| is_a_gap(value)) {
            let filled =
                pairs.iter().map(|(name, value)| (name, if is_a_gap(value) { SEARCH } else { value }));
            url.query_pairs_mut().clear().extend_pairs(filled);
        }
        let mut lead = Lead { is_for_a_script: true, ..Lead::link(url, "") };
        lead.request.headers.push(("x-requested-with".into(), "XMLHttpRequest".into()));
        lead
    };
    script_urls(response).into_iter().filter(is_new).map(lead).collect()
}
