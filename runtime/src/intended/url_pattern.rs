//! URLs with named parts, such as `/posts/{id}` or `/index.php?page=post&id={id}`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use url::form_urlencoded;
use yardstick_golden::Form;
use yardstick_suite::{Node, SuiteError};

/// `{name}` stands for one piece of a path or one value of a query, and `{*name}` for the rest of a path.
static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{(\*?)([A-Za-z_]\w*)\}").ok());

#[derive(Debug)]
pub(super) struct UrlPattern {
    path: String,
    path_regex: Regex,
    /// The parameters that the URL must have, each with its value or a `{name}`. It may have others.
    query: Vec<(String, String)>,
}

/// What a name stood for, as it was written.
struct Found<'u> {
    text: &'u str,
    is_in_query: bool,
}

fn decoded(text: &str) -> String {
    let pair = format!("={}", text.replace('&', "%26"));
    form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().1.into_owned()
}

fn pairs(query: &str) -> impl Iterator<Item = (&str, &str)> {
    query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")))
}

/// The name that is all of `value`.
fn name_of(value: &str) -> Option<&str> {
    NAME.as_ref()?.captures(value).filter(|found| found[0].len() == value.len())?.get(2).map(|it| it.as_str())
}

impl UrlPattern {
    pub fn read(node: &Node) -> Result<UrlPattern, SuiteError> {
        let text = node.words("the URL")?;
        Self::parse(text).ok_or_else(|| {
            node.error(format!("`{text}` is no pattern of URLs")).help(
                "write it like `/posts/{id}`, `/api/{*rest}` or `/index.php?page=post&id={id}`, with each name once",
            )
        })
    }

    fn parse(text: &str) -> Option<UrlPattern> {
        let (path, query) = text.split_once('?').unwrap_or((text, ""));
        let (name, mut regex, mut end) = (NAME.as_ref()?, String::from("^"), 0);
        for found in name.captures_iter(path) {
            let (whole, class) = (found.get(0)?, if found[1].is_empty() { "[^/]+" } else { ".*" });
            regex += &format!("{}(?<{}>{class})", regex::escape(&path[end..whole.start()]), &found[2]);
            end = whole.end();
        }
        let pattern = UrlPattern {
            path: path.to_owned(),
            path_regex: Regex::new(&format!("{regex}{}$", regex::escape(&path[end..]))).ok()?,
            query: pairs(query).map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        };
        (path.starts_with('/') && pattern.names().len() == text.matches('{').count()).then_some(pattern)
    }

    pub fn names(&self) -> BTreeSet<&str> {
        let in_query = self.query.iter().filter_map(|(_, value)| name_of(value));
        self.path_regex.capture_names().flatten().chain(in_query).collect()
    }

    /// `url` written by the pattern `to`, if it fits this one. Its other parameters and its fragment are kept.
    /// If `is_sorted`, the parameters are in the order of their names, as goldens have them.
    pub fn moved_to(&self, to: &UrlPattern, url: &str, is_sorted: bool) -> Option<String> {
        let (url, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        let in_path = self.path_regex.captures(path)?;
        let of_path = |name| Some((name, Found { text: in_path.name(name)?.as_str(), is_in_query: false }));
        let mut found: BTreeMap<_, _> =
            self.path_regex.capture_names().flatten().filter_map(of_path).collect();
        let mut others: Vec<_> = pairs(query).collect();
        for (parameter, wanted) in &self.query {
            let (_, text) =
                others.remove(others.iter().position(|(it, _)| decoded(it) == decoded(parameter))?);
            match name_of(wanted) {
                Some(name) => drop(found.insert(name, Found { text, is_in_query: true })),
                None if decoded(text) == decoded(wanted) => {}
                None => return None,
            }
        }

        let filled = |text: &str, is_query: bool| {
            let value = |name: &Captures| match found.get(&name[2]) {
                Some(it) if it.is_in_query == is_query => it.text.to_owned(),
                Some(it) if it.is_in_query => Form::Encoded.apply(&decoded(it.text)).into_owned(),
                Some(it) => Form::Encoded.apply(&decoded(&it.text.replace('+', "%2B"))).into_owned(),
                None => String::new(),
            };
            Some(NAME.as_ref()?.replace_all(text, value).into_owned())
        };
        let own = to.query.iter().map(|(name, value)| Some((name.as_str(), filled(value, true)?)));
        let mut query: Vec<_> = own.collect::<Option<_>>()?;
        query.extend(others.into_iter().map(|(name, value)| (name, value.to_owned())));
        if is_sorted {
            query.sort_by_key(|(name, _)| *name);
        }
        let pair = |(name, value): (&str, String)| {
            if value.is_empty() && is_sorted { name.to_owned() } else { format!("{name}={value}") }
        };
        let query = query.into_iter().map(pair).collect::<Vec<_>>().join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        Some(format!("{}{mark}{query}{fragment}", filled(&to.path, false)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(from: &str, to: &str, url: &str) -> Option<String> {
        UrlPattern::parse(from).unwrap().moved_to(&UrlPattern::parse(to).unwrap(), url, false)
    }

    #[test]
    fn a_value_moves_between_the_query_and_the_path_and_keeps_its_meaning() {
        let (old, new) = ("/index.php?page=tag&name={name}", "/tags/{name}");
        assert_eq!(
            moved(old, new, "/index.php?name=a+b/c&n=2&page=tag#top").unwrap(),
            "/tags/a%20b%2Fc?n=2#top"
        );
        assert_eq!(moved(new, old, "/tags/a+b&c").unwrap(), "/index.php?page=tag&name=a%2Bb%26c");
        assert_eq!(moved(old, new, "/index.php?page=post&name=a"), None);
    }

    #[test]
    fn a_name_takes_one_piece_unless_it_takes_the_rest() {
        assert_eq!(moved("/a/{x}", "/b/{x}", "/a/1/2"), None);
        assert_eq!(moved("/a/{*x}", "/v2/a/{*x}", "/a/1/2?q=1").unwrap(), "/v2/a/1/2?q=1");
        assert!(
            ["a/{x}", "/{x}/{x}", "/{x", "/?a=b{x}"].iter().all(|text| UrlPattern::parse(text).is_none())
        );
    }
}
