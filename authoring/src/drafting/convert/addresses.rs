//! The ids in the addresses that an old test opened or read, as symbols.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use yardstick_golden::Symbols;
use yardstick_golden::value::{is_digits, text_of};
use yardstick_vocabulary::words;

use super::old_test::Page;
use crate::drafting::emit::first_free;
use crate::drafting::exchanges::is_opaque;

const SEPARATORS: [char; 6] = ['/', '?', '&', '=', '#', ';'];

/// An address that the app gave, and the step that can read it again.
#[derive(Debug)]
struct Source {
    path: String,
    /// How many steps the flow had then.
    position: usize,
    read: Value,
}

/// What one flow knows of ids.
#[derive(Debug)]
pub(super) struct Addresses<'a> {
    seeded: &'a Symbols,
    typed: Vec<&'a str>,
    sources: Vec<Source>,
    /// The symbol of each id that is bound, by the word before it and its value.
    bound: BTreeMap<(String, String), String>,
    /// The `read` steps that bind them, each with how many steps come before it.
    pub reads: Vec<(usize, Value)>,
    /// Numbers that stay as they are, though they may be ids.
    pub unexplained: Vec<String>,
}

/// Each part of `path`, with the separator after it.
fn parts(path: &str) -> Vec<(&str, &str)> {
    let split = path.split_inclusive(SEPARATORS);
    split.map(|part| part.split_at(part.trim_end_matches(SEPARATORS).len())).collect()
}

/// The part before the one at `index`, which tends to name its kind.
fn kind_before(parts: &[(&str, &str)], index: usize) -> String {
    let before = words(index.checked_sub(1).map_or("", |before| parts[before].0));
    let word =
        before.into_iter().find(|word| word != "id" && word.starts_with(|c: char| c.is_ascii_alphabetic()));
    word.map_or_else(|| "id".to_owned(), |word| word.trim_end_matches('s').to_owned())
}

impl<'a> Addresses<'a> {
    pub fn new(seeded: &'a Symbols, typed: Vec<&'a str>) -> Self {
        Addresses {
            seeded,
            typed,
            sources: vec![],
            bound: BTreeMap::new(),
            reads: vec![],
            unexplained: vec![],
        }
    }

    fn may_be_id(&self, part: &str) -> bool {
        (is_digits(part) || is_opaque(part)) && !self.typed.contains(&part)
    }

    /// Notes that after `position` steps, `read` gives `path`.
    pub fn saw(&mut self, path: String, position: usize, read: Value) {
        if self.sources.iter().all(|source| source.path != path) {
            self.sources.push(Source { path, position, read });
        }
    }

    /// The seed's symbol with this value, if the path names its kind or the page its name.
    fn of_seed(&self, kind: &str, value: &str, page: Option<&Page>) -> Option<String> {
        let equal = || {
            self.seeded.iter().filter(|(_, own)| text_of(own).is_some_and(|own| own == value)).map(|it| it.0)
        };
        let is_named = |symbol: &&yardstick_golden::Symbol| {
            let name = words(symbol.as_str().split_once(':').map_or("", |(_, name)| name));
            let is_in = |text: &String| name.iter().all(|word| words(text).contains(word));
            page.is_some_and(|page| page.names.iter().any(is_in))
        };
        let by_kind: Vec<_> = equal().filter(|symbol| symbol.kind().trim_end_matches('s') == kind).collect();
        let (by_name, all): (Vec<_>, Vec<_>) = (equal().filter(is_named).collect(), equal().collect());
        let unmistakable = if value.len() > 3 { all } else { vec![] };
        [by_kind, by_name, unmistakable]
            .into_iter()
            .find(|found| found.len() == 1)
            .map(|found| found[0].to_string())
    }

    /// Binds `value` from the first address that the app gave with it in the same place.
    fn bind(&mut self, kind: &str, value: &str) -> Option<String> {
        let (source, pattern) = self.sources.iter().find_map(|source| {
            let own = parts(&source.path);
            let index =
                (0..own.len()).find(|&index| own[index].0 == value && kind_before(&own, index) == kind)?;
            let (word, separator) = index.checked_sub(1).map_or(("", ""), |before| own[before]);
            let word = if self.may_be_id(word) { "" } else { word };
            Some((source, format!("{}{separator}([^/?&#;]+)", regex::escape(word))))
        })?;
        let symbol = first_free(&format!("{kind}:new"), " ", |name| self.bound.values().all(|it| it != name));
        let mut read = source.read.clone();
        read["bind"] = json!({ symbol.clone(): {"regex": pattern} });
        self.reads.push((source.position, read));
        self.bound.insert((kind.to_owned(), value.to_owned()), symbol.clone());
        Some(symbol)
    }

    /// `path` for a `goto`. `page` is what it led to.
    pub fn opened(&mut self, path: &str, page: Option<&Page>) -> String {
        let (own, mut written) = (parts(path), String::new());
        for (index, (part, separator)) in own.iter().enumerate() {
            let kind = kind_before(&own, index);
            let symbol = if self.may_be_id(part) {
                let known = self.bound.get(&(kind.clone(), (*part).to_owned())).cloned();
                let found =
                    known.or_else(|| self.of_seed(&kind, part, page)).or_else(|| self.bind(&kind, part));
                self.unexplained.extend(found.is_none().then(|| path.to_owned()));
                found
            } else {
                None
            };
            written += &symbol.map_or_else(|| (*part).to_owned(), |symbol| format!("${{{symbol}}}"));
            written += separator;
        }
        written
    }

    /// `path` for a `url` check, with a `*` for each id that has no symbol.
    pub fn glob(&self, path: &str, page: &Page) -> String {
        let own = parts(path);
        let part = |(index, (part, separator)): (usize, &(&str, &str))| {
            if !self.may_be_id(part) {
                return format!("{part}{separator}");
            }
            let kind = kind_before(&own, index);
            let known = self.bound.get(&(kind.clone(), (*part).to_owned())).cloned();
            let symbol = known.or_else(|| self.of_seed(&kind, part, Some(page)));
            symbol.map_or_else(|| format!("*{separator}"), |symbol| format!("${{{symbol}}}{separator}"))
        };
        let glob: String = own.iter().enumerate().map(part).collect();
        if glob.trim_matches(['/', '*']).is_empty() { path.to_owned() } else { glob }
    }
}

#[cfg(test)]
mod tests {
    use yardstick_golden::Symbol;

    use super::*;

    #[test]
    fn an_equal_number_is_the_seeds_id_only_if_the_path_or_the_page_says_so() {
        let seeded =
            ["task:Audit", "project:Web"].map(|name| (Symbol::new(name), json!(1))).into_iter().collect();
        let mut addresses = Addresses::new(&seeded, vec![]);
        let board = Page { names: vec!["Web".to_owned()], ..Page::default() };
        assert_eq!(addresses.opened("/tasks/1", None), "/tasks/${task:Audit}");
        assert_eq!(addresses.opened("/board/1", Some(&board)), "/board/${project:Web}");
        assert_eq!(addresses.opened("/list?page=1", None), "/list?page=1");
        assert_eq!(addresses.unexplained, ["/list?page=1"]);
    }

    #[test]
    fn an_id_that_the_app_gave_is_bound_where_it_first_showed() {
        let seeded = Symbols::new();
        let mut addresses = Addresses::new(&seeded, vec![]);
        addresses.saw("/tasks/7?tab=7".to_owned(), 3, json!({"read": "url"}));
        assert_eq!(addresses.glob("/tasks/7", &Page::default()), "/tasks/*");
        assert_eq!(addresses.opened("/tasks/7/edit", None), "/tasks/${task:new}/edit");
        assert_eq!(
            addresses.reads,
            [(3, json!({"read": "url", "bind": {"task:new": {"regex": "tasks/([^/?&#;]+)"}}}))]
        );
    }
}
