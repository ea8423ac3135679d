//! Getting the further pages of a list.

use serde_json::Value;
use url::Url;
use yardstick_suite::{Actor, Pages, Step};

use super::Http;
use super::request::own_link;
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

/// The body if it is a list, else the first list directly inside it.
fn rows_of(body: &Value) -> Option<&Vec<Value>> {
    body.as_array().or_else(|| body.as_object()?.values().find_map(Value::as_array))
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
        let mut further: Vec<Reply> = Vec::new();
        let (Some(pages), Some(request)) = (&step.pages, step.request()) else { return Ok(further) };
        let mut outgoing = self.outgoing(context, step, request, actor)?;
        while let Some(url) =
            next_page(context, pages, further.last().unwrap_or(first), &outgoing.url, actor)?
        {
            if further.len() + 1 == MAX_PAGES {
                return Err(Failure::target(
                    "a last page",
                    format!("more than the limit of {MAX_PAGES} pages"),
                ));
            }
            outgoing.url = url;
            let page = self.send(context, &outgoing, actor).await?;
            // A target that ignores the parameter would give one page for ever.
            let repeats = page.body() == further.last().unwrap_or(first).body();
            further.push(page);
            if repeats {
                break;
            }
        }
        Ok(further)
    }
}

/// The URL of the page after `last`, which came from `url`.
fn next_page(
    context: &Context,
    pages: &Pages,
    last: &Reply,
    url: &Url,
    actor: &Actor,
) -> Result<Option<Url>, Failure> {
    let value = |path| {
        let found = query(path, &context.values(actor))?.select(last.body()).into_iter().next();
        Ok::<_, Failure>(found.filter(|value| is_something(value) && **value != ""))
    };
    let link = |link: Option<&str>| link.map(|link| own_link(&context.instance, url, link)).transpose();
    match pages {
        _ if last.is_refusal() => Ok(None),
        Pages::Link => {
            link(last.response.iter().flat_map(|response| response.headers("link")).find_map(next_link))
        }
        Pages::Next(path) => link(value(path)?.and_then(Value::as_str)),
        Pages::Cursor { param, from } => {
            Ok(value(from)?.map(|cursor| with_parameter(url, param, &plain(cursor))))
        }
        Pages::Count { param, rows } => {
            let rows = match rows {
                Some(path) => value(path)?.and_then(Value::as_array),
                None => rows_of(last.body()),
            };
            let page = url
                .query_pairs()
                .find(|(name, _)| name == param)
                .and_then(|(_, page)| page.parse::<u32>().ok());
            let next = u64::from(page.unwrap_or(1)) + 1;
            Ok(rows.filter(|rows| !rows.is_empty()).map(|_| with_parameter(url, param, &next.to_string())))
        }
    }
}
