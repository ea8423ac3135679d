//! Which listed operation or page a request belongs to.

use std::collections::HashMap;

use yardstick_golden::value::is_digits;
use yardstick_suite::glob_matches;

/// What stands in a request's path for a part that changes from run to run.
pub const VARIABLE: &str = "{}";

/// What stands for a number in a place where listed routes have fixed ones, if it is none of those.
const OTHER_NUMBER: &str = "{other}";
/// The endings by which a path asks for one of a route's formats.
const FORMATS: [&str; 12] =
    ["atom", "csv", "html", "ics", "js", "json", "pdf", "rss", "turbo_stream", "txt", "xlsx", "xml"];

const METHODS: [&str; 9] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "ANY"];
/// Query parameters by which a front controller chooses its page.
const ROUTING: [&str; 16] = [
    "act",
    "action",
    "cmd",
    "controller",
    "do",
    "method",
    "mod",
    "module",
    "op",
    "option",
    "page",
    "plugin",
    "r",
    "route",
    "task",
    "view",
];

/// Whether a front controller may choose its page by the parameter `name`.
pub fn is_routing(name: &str) -> bool {
    ROUTING.contains(&name)
}

/// The sort of an id, which one source lists all of.
pub(crate) fn protocol(id: &str) -> Option<&'static str> {
    match id.split_once(' ') {
        _ if id.starts_with('/') => Some("page"),
        Some((method, path)) if METHODS.contains(&method) && path.starts_with('/') => Some("http"),
        Some(("rpc", _)) => Some("rpc"),
        Some(("grpc", _)) => Some("grpc"),
        Some(("query" | "mutation" | "subscription", _)) => Some("graphql"),
        _ => None,
    }
}

pub(crate) fn is_operation(id: &str) -> bool {
    protocol(id).is_some_and(|protocol| protocol != "page")
}

/// `id` without the names of its parameters, which do not make it another route.
pub(crate) fn key(id: &str) -> String {
    without_parameters(id, VARIABLE)
}

fn without_parameters(text: &str, mark: &str) -> String {
    let mut pieces = text.split('{');
    let first = pieces.next().unwrap_or("").to_owned();
    pieces.fold(first, |all, piece| all + mark + piece.split_once('}').map_or("", |(_, rest)| rest))
}

fn replace_words(text: &str, is_variable: &dyn Fn(&str) -> bool) -> String {
    let is_end = |c: char| !c.is_ascii_alphanumeric();
    let replaced = |piece: &str| {
        let word = piece.trim_end_matches(is_end);
        if is_variable(word) { piece.replacen(word, VARIABLE, 1) } else { piece.to_owned() }
    };
    text.split_inclusive(is_end).map(replaced).collect()
}

/// Whether `word` looks like a hash or a key.
fn is_random(word: &str) -> bool {
    let changes =
        word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    (word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || (word.len() >= 16 && changes.count() >= 2)
}

/// A path and query with nothing left that changes from run to run: numbers, keys and the words for which
/// `is_volatile` holds become [`VARIABLE`], and only the parameters that choose a page stay.
pub fn generalised(target: &str, is_volatile: &dyn Fn(&str) -> bool) -> String {
    let target = target.split('#').next().unwrap_or("");
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let is_variable =
        |word: &str| !word.is_empty() && (is_digits(word) || is_random(word) || is_volatile(word));
    let segment = |segment: &str| {
        let is_uuid = segment.len() == 36 && segment.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-');
        if is_uuid || is_volatile(segment) {
            VARIABLE.to_owned()
        } else {
            replace_words(segment, &is_variable)
        }
    };
    let path: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).map(segment).collect();
    let chooses_page = |pair: &&str| {
        pair.split_once('=').is_some_and(|(name, value)| {
            is_routing(name) && !value.is_empty() && replace_words(value, &is_variable) == value
        })
    };
    let mut query: Vec<_> = query.split('&').filter(chooses_page).collect();
    query.sort_unstable();
    format!("/{}{}{}", path.join("/"), if query.is_empty() { "" } else { "?" }, query.join("&"))
}

fn name_in(pair: &str) -> &str {
    pair.split('=').next().unwrap_or(pair)
}

/// The pairs in the query of `target` that [`generalised`] drops, and that have a word for their value. Such a pair may
/// choose a page, as `tab=members` does.
pub fn worded_pairs(target: &str) -> Vec<&str> {
    let query = target.split('#').next().and_then(|it| it.split_once('?')).map_or("", |(_, query)| query);
    let is_a_word =
        |value: &str| value.len() > 1 && value.chars().all(|c| c.is_ascii_lowercase() || "_-".contains(c));
    let is_worded =
        |pair: &&str| pair.split_once('=').is_some_and(|(name, value)| !is_routing(name) && is_a_word(value));
    let mut pairs: Vec<_> = query.split('&').filter(is_worded).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// `target` with `pairs` at the end of its query.
pub fn with_pairs(target: &str, pairs: &[&str]) -> String {
    pairs.iter().fold(target.to_owned(), |all, pair| {
        format!("{all}{}{pair}", if all.contains('?') { '&' } else { '?' })
    })
}

/// A method, the segments of a path, and the pairs of a query.
fn parts(text: &str) -> (&str, Vec<&str>, Vec<&str>) {
    let (method, target) = match text.split_once(' ') {
        Some(parts) if !text.starts_with('/') => parts,
        _ => ("GET", text),
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let [path, query] = [(path, '/'), (query, '&')]
        .map(|(text, separator)| text.split(separator).filter(|part| !part.is_empty()).collect());
    (method, path, query)
}

#[derive(Debug)]
struct Route {
    index: usize,
    method: String,
    /// A glob for each segment.
    segments: Vec<String>,
    /// Each segment as it is listed, with its numbers.
    listed: Vec<String>,
    /// Its last parameter may hold slashes.
    is_open: bool,
    query: Vec<String>,
    is_page: bool,
}

impl Route {
    fn new(index: usize, id: &str) -> Route {
        let (method, segments, query) = parts(id);
        let last = segments.last().map(|last| last.to_lowercase()).unwrap_or_default();
        Route {
            index,
            method: method.to_owned(),
            is_open: last.ends_with("*}") || last.ends_with("path}"),
            segments: segments
                .iter()
                .map(|part| {
                    replace_words(&without_parameters(part, "?*"), &|word| is_digits(word) || is_random(word))
                })
                .collect(),
            listed: segments.iter().map(|part| (*part).to_owned()).collect(),
            query: query.into_iter().map(str::to_owned).collect(),
            is_page: id.starts_with('/'),
        }
    }

    /// Whether the segments that both have fit.
    fn begins_like(&self, segments: &[&str]) -> bool {
        let fits = |((glob, listed), segment): ((&String, &String), &&str)| {
            glob == segment || listed == segment || (glob.contains('*') && glob_matches(glob, segment))
        };
        self.segments.iter().zip(&self.listed).zip(segments).all(fits)
    }

    /// Its segment at `place`, if that has a fixed number and more follows, as after the version of an API.
    fn fixed_number(&self, place: usize) -> Option<&str> {
        let listed = self.listed.get(place).filter(|_| !self.is_page && place + 1 < self.listed.len())?;
        (!listed.contains('{') && *listed != self.segments[place]).then_some(listed)
    }

    fn matches(&self, method: &str, segments: &[&str], query: &[&str]) -> bool {
        (self.method == method || self.method == "ANY")
            && (self.segments.len() == segments.len()
                || (self.is_open && self.segments.len() < segments.len()))
            && self.begins_like(segments)
            && self.query.iter().all(|pair| query.contains(&pair.as_str()))
            && (!self.is_page
                || query
                    .iter()
                    .all(|pair| !is_routing(name_in(pair)) || self.query.iter().any(|own| own == pair)))
    }

    /// Greater for the route that an app would choose: fixed segments beat parameters, from the left.
    fn rank(&self) -> (Vec<u8>, bool, usize, bool) {
        let fixedness = |glob: &String| u8::from(glob != "?*") + u8::from(!glob.contains('*'));
        (self.segments.iter().map(fixedness).collect(), !self.is_open, self.query.len(), self.method != "ANY")
    }
}

/// Finds the id that a request belongs to.
#[derive(Debug, Default)]
pub struct Router {
    /// The most specific first.
    routes: Vec<Route>,
    /// JSON-RPC and gRPC methods, and GraphQL fields.
    named: HashMap<String, usize>,
}

impl Router {
    /// A router for these ids of operations or journeys.
    pub fn new<'i>(ids: impl Iterator<Item = &'i str>) -> Router {
        let (mut routes, mut named) = (Vec::new(), HashMap::new());
        for (index, id) in ids.enumerate() {
            match protocol(id) {
                Some("http" | "page") => routes.push(Route::new(index, id)),
                Some(_) => drop(named.insert(id.to_owned(), index)),
                None => {}
            }
        }
        routes.sort_by_cached_key(|route| std::cmp::Reverse(route.rank()));
        Router { routes, named }
    }

    /// `general`, which is [`generalised`] from `target`, with each number that chooses among the routes put back.
    pub fn with_fixed_numbers(&self, general: &str, target: &str) -> String {
        let ((_, mut segments, query), (_, sent, _)) =
            (parts(general), parts(target.split('#').next().unwrap_or("")));
        for (place, sent) in sent.into_iter().enumerate().take(segments.len()) {
            if segments[place] != sent {
                let near = self.routes.iter().filter(|route| route.begins_like(&segments[..place]));
                let fixed: Vec<_> = near.filter_map(|route| route.fixed_number(place)).collect();
                if !fixed.is_empty() {
                    segments[place] = if fixed.contains(&sent) { sent } else { OTHER_NUMBER };
                }
            }
        }
        with_pairs(&format!("/{}", segments.join("/")), &query)
    }

    /// The index of the id for a request such as `GET /tasks/{}` or `rpc createTask`.
    pub fn find(&self, request: &str) -> Option<usize> {
        if matches!(protocol(request), Some("rpc" | "grpc" | "graphql")) {
            return self.named.get(request).copied();
        }
        let (method, mut segments, query) = parts(request);
        let routed =
            |segments: &[&str]| self.routes.iter().find(|route| route.matches(method, segments, &query));
        let whole = routed(&segments);
        // `/posts/search.json` is a format of `/posts/search`, and no post.
        let ending = segments.pop().and_then(|last| last.rsplit_once('.'));
        let bare = ending.filter(|(_, format)| FORMATS.contains(format)).and_then(|(stem, _)| {
            segments.push(stem);
            routed(&segments)
                .filter(|bare| !bare.is_page && whole.is_none_or(|whole| bare.rank() > whole.rank()))
        });
        bare.or(whole).map(|route| route.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'i>(ids: &[&'i str], method: &str, target: &str) -> Option<&'i str> {
        let request = format!("{method} {}", generalised(target, &|_| false));
        Router::new(ids.iter().copied()).find(&request).map(|index| ids[index])
    }

    #[test]
    fn a_fixed_segment_beats_a_parameter() {
        let ids = ["GET /pulls/{n}", "GET /pulls/{n}.{type}", "GET /pulls/pinned", "ANY /2/pulls"];
        assert_eq!(found(&ids, "GET", "/pulls/7/?page=2"), Some(ids[0]));
        assert_eq!(found(&ids, "GET", "/pulls/7.diff"), Some(ids[1]));
        assert_eq!(found(&ids, "GET", "/pulls/pinned"), Some(ids[2]));
        assert_eq!(found(&ids, "PUT", "/2/pulls"), Some(ids[3]));
        assert_eq!(found(&ids, "POST", "/pulls/7"), None);
    }

    #[test]
    fn only_a_parameter_for_a_path_takes_in_slashes() {
        let ids = ["GET /raw/{filepath}", "GET /refs/{ref*}", "GET /users/{name}"];
        assert_eq!(found(&ids, "GET", "/raw/docs/a.md"), Some(ids[0]));
        assert_eq!(found(&ids, "GET", "/refs/heads/main"), Some(ids[1]));
        assert_eq!(found(&ids, "GET", "/users/bob/keys"), None);
    }

    #[test]
    fn a_front_controllers_pages_are_told_apart_by_their_query() {
        let ids = ["/", "/?action=show&controller=Board"];
        assert_eq!(found(&ids, "GET", "/?controller=Board&action=show&id=1"), Some(ids[1]));
        assert_eq!(found(&ids, "GET", "/?controller=Task&action=show"), None);
    }

    #[test]
    fn numbers_hashes_and_uuids_do_not_stay_in_a_path() {
        let target = "/v1/7/9fceb02/123e4567-e89b-12d3-a456-426614174000/é?token=abc#top";
        assert_eq!(generalised(target, &|_| false), "/v1/{}/{}/{}/é");
    }
}
