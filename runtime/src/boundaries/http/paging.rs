//! Getting the further pages of a list.

use serde_json::Value;
use url::Url;
use yardstick_golden::value::{KIND_KEY, PROSE_KEY, is_digits};
use yardstick_probes::Reader;
use yardstick_suite::{Actor, Pages, Step, Text};

use super::Http;
use super::request::own_link;
use super::rows::Lists;
use crate::Failure;
use crate::binding::{Reply, is_something, query};
use crate::context::Context;
use crate::fill::plain;

const MAX_PAGES: usize = 1000;

fn with_parameter(url: &Url, name: &str, value: &str) -> Url {
    let mut next = url.clone();
    next.query_pairs_mut()
        .clear()
        .extend_pairs(url.query_pairs().filter(|(known, _)| known != name))
        .append_pair(name, value);
    next
}

/// The target of `rel="next"` in a `Link` header.
fn next_link(header: &str) -> Option<&str> {
    let is_next = |parameters: &str| {
        parameters.split([';', ',']).any(|parameter| {
            parameter
                .trim()
                .strip_prefix("rel=")
                .is_some_and(|relations| relations.trim_matches('"').split(' ').any(|rel| rel == "next"))
        })
    };
    header
        .split('<')
        .filter_map(|link| link.split_once('>'))
        .find(|(_, parameters)| is_next(parameters))
        .map(|(url, _)| url)
}

fn page_number(url: &Url, param: &str) -> Option<u32> {
    url.query_pairs().find(|(name, _)| name == param).and_then(|(_, page)| page.parse().ok())
}

fn has_rows(list: Option<&Value>) -> bool {
    list.and_then(Value::as_array).is_some_and(|rows| !rows.is_empty())
}

/// One list that is being read.
struct Walk<'w> {
    pages: &'w Pages,
    actor: &'w Actor,
    first: &'w Reply,
    further: Vec<Reply>,
    /// Where the last page came from.
    url: Url,
}

impl Http {
    /// The pages that follow `first`, if `step` asks for them.
    pub async fn further_pages(
        &mut self,
        context: &mut Context<'_>,
        step: &Step,
        first: &Reply,
        actor: &Actor,
    ) -> Result<Vec<Reply>, Failure> {
        let (Some(pages), Some(request)) = (&step.pages, step.request()) else { return Ok(vec![]) };
        let mut outgoing = self.outgoing(context, step, request, actor)?;
        let mut walk = Walk { pages, actor, first, further: Vec::new(), url: outgoing.url.clone() };
        while let Some(url) = walk.next_url(context)? {
            if walk.further.len() + 1 == MAX_PAGES {
                return Err(Failure::target(
                    "a last page",
                    format!("more than the limit of {MAX_PAGES} pages"),
                ));
            }
            outgoing.url = url.clone();
            let page = self.send(context, &outgoing, actor).await?;
            let asked_before = std::mem::replace(&mut walk.url, url);
            if context.reader != Reader::Format1 && !walk.is_new(context, &page, &asked_before)? {
                continue;
            }
            // A target that ignores the parameter would give one page for ever.
            let repeats = page.body() == walk.last().body();
            walk.further.push(page);
            if repeats {
                break;
            }
        }
        Ok(walk.further)
    }
}

impl Walk<'_> {
    fn last(&self) -> &Reply {
        self.further.last().unwrap_or(self.first)
    }

    /// What `path` selects in `page`, unless that says "none".
    fn select<'p>(
        &self,
        context: &Context,
        path: &Text,
        page: &'p Reply,
    ) -> Result<Option<&'p Value>, Failure> {
        let found = query(path, &context.values(self.actor))?.select(page.body()).into_iter().next();
        Ok(found.filter(|value| is_something(value) && **value != ""))
    }

    /// The URL of the page after the last one.
    fn next_url(&self, context: &Context) -> Result<Option<Url>, Failure> {
        let (last, url, is_strict) = (self.last(), &self.url, context.reader != Reader::Format1);
        let link = |link: Option<&str>| link.map(|link| own_link(&context.instance, url, link)).transpose();
        match self.pages {
            _ if last.is_plain_refusal() => Ok(None),
            Pages::Link => {
                link(last.response.iter().flat_map(|response| response.headers("link")).find_map(next_link))
            }
            Pages::Next(path) => match self.select(context, path, last)? {
                Some(next) if is_strict => link(address(next, path)?),
                next => link(next.and_then(Value::as_str)),
            },
            Pages::Cursor { param, from } => {
                Ok(self.select(context, from, last)?.map(|cursor| with_parameter(url, param, &plain(cursor))))
            }
            Pages::Count { param, rows } => {
                // A list that counts from 0 has its second page at 1.
                let unnumbered = if is_strict { 0 } else { 1 };
                let next = u64::from(page_number(url, param).unwrap_or(unnumbered)) + 1;
                Ok(self
                    .may_have_more(context, rows.as_ref())?
                    .then(|| with_parameter(url, param, &next.to_string())))
            }
        }
    }

    /// Whether the last page of a counted list had rows.
    fn may_have_more(&self, context: &Context, rows: Option<&Text>) -> Result<bool, Failure> {
        let (lists, is_strict) = (Lists::of(self.first.body()), context.reader != Reader::Format1);
        let (last, before) = (self.last().body(), self.before_last());
        match rows {
            Some(path) => {
                let found = self.select(context, path, self.last())?;
                let is_misplaced = found.map_or(lists.have_new_rows(last, None), |found| !found.is_array());
                if is_strict && before.is_none() && is_misplaced {
                    return Err(Failure::target(format!("a list at {}", path.source), self.first.summary()));
                }
                Ok(has_rows(found))
            }
            None if !is_strict || self.first.observation[KIND_KEY] == "html" => {
                let inner = || last.as_object()?.values().find(|value| value.is_array());
                Ok(has_rows(if last.is_array() { Some(last) } else { inner() }))
            }
            None if lists.are_missing() => Err(Failure::target(
                "a list to page through; say where it is with `rows`",
                self.first.summary(),
            )),
            None => Ok(lists.have_new_rows(last, before)),
        }
    }

    fn before_last(&self) -> Option<&Value> {
        let mut earlier = [self.first].into_iter().chain(&self.further).rev();
        earlier.nth(1).map(Reply::body)
    }

    /// Whether `page` follows the one from `asked_before`. Page 1 does so only in a list that counts from 0.
    fn is_new(&self, context: &Context, page: &Reply, asked_before: &Url) -> Result<bool, Failure> {
        match self.pages {
            Pages::Count { param, rows } if page_number(asked_before, param).is_none() => Ok(match rows {
                _ if page.is_plain_refusal() => false,
                Some(path) => {
                    let rows = self.select(context, path, page)?;
                    has_rows(rows) && rows != self.select(context, path, self.first)?
                }
                None if self.first.observation[KIND_KEY] == "html" => {
                    page.body()[PROSE_KEY] != self.first.body()[PROSE_KEY]
                }
                None => Lists::of(self.first.body()).have_new_rows(page.body(), Some(self.first.body())),
            }),
            Pages::Next(path) if page.is_plain_refusal() => {
                Err(Failure::target(format!("a page at the URL in {}", path.source), page.summary()))
            }
            Pages::Link | Pages::Next(_) | Pages::Count { .. } | Pages::Cursor { .. } => Ok(true),
        }
    }
}

/// The URL that `next` is, or that it holds as a link object does.
fn address<'v>(next: &'v Value, path: &Text) -> Result<Option<&'v str>, Failure> {
    match next.get("href").or(next.get("url")).unwrap_or(next) {
        Value::Null => Ok(None),
        Value::String(url) if url.is_empty() => Ok(None),
        Value::String(url) if !is_digits(url) => Ok(Some(url)),
        other => Err(Failure::target(
            format!("a URL at {}", path.source),
            format!(
                "{other}; for a number or a cursor, write `pages: {{ param: NAME, from: {} }}`",
                path.source
            ),
        )),
    }
}
