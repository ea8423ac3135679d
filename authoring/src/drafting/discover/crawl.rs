//! Finding an app's pages by following its plain links, as each identity.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::Value;
use yardstick_golden::{OriginPart, Symbol};
use yardstick_inventory::{Item, with_pairs, worded_pairs};
use yardstick_suite::spec::Template;
use yardstick_suite::{Actor, Text, glob_matches};
use yardstick_vocabulary::Vocabulary;

use super::links::{CsrfTokens, PageNames, is_safe, may_choose};
use super::{Found, Visit};

/// How many addresses of one page are opened, since another row's page may have other links.
const SAMPLES: usize = 2;

/// Who crawls, from where and how far.
#[derive(Clone, Debug)]
pub struct CrawlOptions {
    /// The identities to crawl as, one after the other.
    pub actors: Vec<Actor>,
    /// The paths to start from, which may hold the seed's symbols.
    pub starts: Vec<Text>,
    /// Globs over paths with their queries, for links that must not be followed.
    pub skip: Vec<String>,
    /// The most requests for one identity.
    pub limit: usize,
}

struct Crawler<'c> {
    options: &'c CrawlOptions,
    base: String,
    vocabulary: Vocabulary,
    names: PageNames,
    tokens: CsrfTokens,
    pages: BTreeMap<String, Item>,
    warnings: Vec<String>,
}

/// What one identity has yet to open.
#[derive(Default)]
struct Frontier {
    queue: VecDeque<String>,
    seen: HashSet<String>,
    samples: HashMap<String, usize>,
}

/// Finds the pages that the identities can reach. `on_page` is called before each request.
pub async fn crawl(visit: &mut Visit<'_>, options: &CrawlOptions, on_page: &mut dyn FnMut(&str)) -> Found {
    let unique = visit.session.symbol(&Symbol::new("unique")).and_then(Value::as_str);
    let vocabulary = visit.suite.vocabulary();
    let mut crawler = Crawler {
        options,
        base: visit.session.runner().instance().origin.get(OriginPart::Base).trim_end_matches('/').to_owned(),
        names: PageNames::new(visit.suite, &vocabulary, unique),
        vocabulary,
        tokens: CsrfTokens::default(),
        pages: BTreeMap::new(),
        warnings: vec![],
    };
    for actor in &options.actors {
        if actor.login.is_empty() && !actor.browser_login.is_empty() {
            crawler.warnings.push(format!(
                "`{}` signs in only in a browser, which the crawler does not use; give it a `login` to reach its pages",
                actor.name
            ));
        }
        crawler.follow(visit, actor, on_page).await;
    }
    let hidden =
        crawler.warnings.iter().map(|warning| visit.session.runner().secrets().hide(warning)).collect();
    Found::new(crawler.pages.into_values().collect(), hidden)
}

impl Crawler<'_> {
    async fn follow(&mut self, visit: &mut Visit<'_>, actor: &Actor, on_page: &mut dyn FnMut(&str)) {
        let mut frontier = Frontier::default();
        for start in &self.options.starts {
            match visit.get(actor, Template::source(&start.source)).await {
                Ok(seen) => {
                    let is_symbol = |piece: &str| piece.split_once('}').map(|(_, rest)| format!("0{rest}"));
                    let path: String =
                        start.source.split("${").map(|it| is_symbol(it).unwrap_or(it.to_owned())).collect();
                    frontier.seen.insert(path.clone());
                    self.read(visit, actor, &path, &seen, &mut frontier);
                }
                Err(problem) => self.warnings.push(format!("as {}, {}: {problem}", actor.name, start.source)),
            }
        }
        for _ in self.options.starts.len()..self.options.limit {
            let Some(path) = frontier.queue.pop_front() else { return };
            on_page(&format!("{}: {}", actor.name, self.names.of(&path)));
            match visit.get(actor, Template::literal(&path)).await {
                Ok(seen) => self.read(visit, actor, &path, &seen, &mut frontier),
                Err(problem) => self.warnings.push(format!("as {}, {path}: {problem}", actor.name)),
            }
        }
        if !frontier.queue.is_empty() {
            let (name, left) = (&actor.name, frontier.queue.len());
            self.warnings.push(format!("as {name}, {left} links were left unopened; raise `--max-pages`"));
        }
    }

    /// The name of the page at `target`, with the words in its query that may choose another page.
    fn variant(&self, target: &str) -> String {
        let mut pairs = worded_pairs(target);
        pairs.retain(|pair| may_choose(&self.vocabulary, pair));
        with_pairs(&self.names.of(target), &pairs)
    }

    /// The id of the journey at `target`. Words in its query are part of that if they give it another `title`.
    fn journey(&self, target: &str, title: &str) -> String {
        let (plain, title) = (self.names.of(target), Item::new("", "", title).title);
        if self.pages.get(&plain).is_some_and(|page| page.title == title) {
            plain
        } else {
            self.variant(target)
        }
    }

    fn may_follow(&self, target: &str, label: &str) -> bool {
        let is_skipped = self.options.skip.iter().any(|glob| glob_matches(glob, target));
        !is_skipped && is_safe(&self.vocabulary, target, label) && !self.tokens.is_in_path(target)
    }

    /// Notes the page at `path`, and where it leads. A redirect is vetted like any link.
    fn read(&mut self, visit: &Visit, actor: &Actor, path: &str, seen: &Value, frontier: &mut Frontier) {
        let is_page = seen["status"] == 200 && seen["body"]["links"].is_array();
        if is_page {
            let hide = |text: &str| visit.session.runner().secrets().hide(text);
            let title = hide(seen["body"]["title"].as_str().unwrap_or(""));
            let id = self.journey(&hide(path).replace("${", "{"), &title);
            let tag = id.split(['/', '?']).find(|part| !part.is_empty() && !part.contains(['{', '=']));
            let new = Item::new(&id, tag.unwrap_or(""), &title);
            let page = self.pages.entry(id).or_insert(new);
            if !page.identities.contains(&actor.name) {
                page.identities.push(actor.name.clone());
            }
        }
        self.tokens.learn(&self.vocabulary, &seen["body"]);
        let links = if is_page { seen["body"]["links"].as_array() } else { None };
        let links = links
            .into_iter()
            .flatten()
            .filter_map(|link| Some((link["url"].as_str()?, link["text"].as_str()?)));
        for (url, label) in links.chain(seen["headers"]["location"].as_str().map(|url| (url, ""))) {
            let own = url.split('#').next().and_then(|url| url.strip_prefix(&self.base));
            let Some(target) = own.filter(|rest| rest.starts_with('/') && !rest.starts_with("//")) else {
                continue;
            };
            if frontier.seen.insert(target.to_owned()) && self.may_follow(target, label) {
                let samples = frontier.samples.entry(self.variant(target)).or_default();
                *samples += 1;
                if *samples <= SAMPLES {
                    frontier.queue.push_back(target.to_owned());
                }
            }
        }
    }
}
