//! Walking a list: its further pages, and the reads for each of its items.
//!
//! They join the step's own observation, as `pages` and `each`, so that they are aligned like any list.

use serde_json::{Map, Value};
use url::Url;
use yardstick_golden::value::insert_keeping_duplicates;
use yardstick_suite::{Action, Each, Pages, Step};

use crate::binding::{Reply, is_something, query, select};
use crate::fill::plain;
use crate::request::own_link;
use crate::{Failure, Runner, StepRun};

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

impl Runner<'_> {
    pub(crate) async fn walk(
        &mut self,
        step: &Step,
        session: usize,
        first: &mut Reply,
        run: &mut StepRun,
    ) -> Result<(), Failure> {
        let mut further: Vec<Reply> = Vec::new();
        if let (Some(pages), Action::Request(request)) = (&step.pages, &step.action) {
            let mut outgoing = self.outgoing(step, request, session)?;
            while let Some(url) =
                self.next_page(pages, further.last().unwrap_or(first), &outgoing.url, session)?
            {
                if further.len() + 1 == MAX_PAGES {
                    return Err(Failure::target(
                        "a last page",
                        format!("more than the limit of {MAX_PAGES} pages"),
                    ));
                }
                outgoing.url = url;
                let page = self.send(&outgoing, session).await?;
                // A target that ignores the parameter would give one page for ever.
                let repeats = page.body() == further.last().unwrap_or(first).body();
                further.push(page);
                if repeats {
                    break;
                }
            }
        }
        if let Some(each) = &step.each {
            let mut items = Vec::new();
            for page in [&*first].into_iter().chain(&further) {
                items.extend(self.each(each, page, session, run).await?);
            }
            first.observation["each"] = items.into();
        }
        if step.pages.is_some() {
            first.observation["pages"] = further.into_iter().map(|page| page.observation).collect();
        }
        Ok(())
    }

    fn next_page(
        &self,
        pages: &Pages,
        last: &Reply,
        url: &Url,
        session: usize,
    ) -> Result<Option<Url>, Failure> {
        let value = |path| {
            let found = query(path, &self.values(session))?.select(last.body()).into_iter().next();
            Ok::<_, Failure>(found.filter(|value| is_something(value) && **value != ""))
        };
        let link = |link: Option<&str>| link.map(|link| own_link(&self.instance, url, link)).transpose();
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
                Ok(rows
                    .filter(|rows| !rows.is_empty())
                    .map(|_| with_parameter(url, param, &next.to_string())))
            }
        }
    }

    /// For each item of `page`, an object with the observation of each read under its label.
    async fn each(
        &mut self,
        each: &Each,
        page: &Reply,
        session: usize,
        run: &mut StepRun,
    ) -> Result<Vec<Value>, Failure> {
        let jar = &self.state.sessions[session].jar;
        let columns: Vec<_> = each
            .binds
            .iter()
            .map(|bind| select(bind, page, jar, &self.values(session)))
            .collect::<Result<_, _>>()?;
        let count = columns.first().map_or(0, Vec::len);
        if columns.iter().any(|column| column.len() != count) {
            return Err(Failure::target("as many values for each of `each`'s binds", page.summary()));
        }
        let mut items = Vec::new();
        for item in 0..count {
            each.binds
                .iter()
                .zip(&columns)
                .for_each(|(bind, column)| self.set(&bind.symbol, &column[item].0, session));
            let mut reads = Map::new();
            for step in &each.steps {
                let (mut own, session) = (StepRun::default(), self.state.session(&step.actor));
                self.perform(step, session, &mut own).await?;
                run.sent.append(&mut own.sent);
                if own.unordered {
                    run.unordered = true;
                }
                insert_keeping_duplicates(&mut reads, step.label.replace("${", "{"), own.take_observation());
            }
            items.push(reads.into());
        }
        Ok(items)
    }
}
