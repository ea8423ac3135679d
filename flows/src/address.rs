//! Between a flow's paths and the target's URLs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::{Position, Url};
use yardstick_probes::own_url;
use yardstick_suite::{Piece, Text, glob_matches};

use crate::{Failure, Fill};

const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The target's base URL.
#[derive(Clone, Debug)]
pub(crate) struct Base {
    pub origin: String,
    /// With no `/` at its end.
    prefix: String,
}

impl Base {
    pub fn parse(text: &str) -> Result<Base, Failure> {
        match Url::parse(text) {
            Ok(url) if ["http", "https"].contains(&url.scheme()) => Ok(Base {
                origin: url.origin().ascii_serialization(),
                prefix: url.path().trim_end_matches('/').to_owned(),
            }),
            _ => Err(Failure::new("a base URL that starts with http:// or https://", text)),
        }
    }

    pub fn owns(&self, url: &str) -> bool {
        url.strip_prefix(&self.origin).is_some_and(|rest| rest.starts_with('/'))
    }

    fn without_prefix<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(&self.prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
    }

    /// Where a `goto` leads. A symbol at the start is a URL or a path; any other is one component of it.
    pub fn resolve(&self, path: &Text, fill: Fill) -> Result<String, Failure> {
        let part = |(index, piece): (usize, &Piece)| match piece {
            Piece::Literal(text) => text.clone(),
            _ => match fill(&Text { pieces: vec![piece.clone()], ..path.clone() }) {
                text if index == 0 => text,
                text => utf8_percent_encode(&text, COMPONENT).to_string(),
            },
        };
        let filled: String = path.pieces.iter().enumerate().map(part).collect();
        let is_bound = !matches!(path.pieces.first(), Some(Piece::Literal(_)));
        let url = match Url::parse(&filled) {
            Ok(url) => match Url::parse(&self.origin).ok().and_then(|base| own_url(&base, &url)) {
                Some(own) => format!("{own}{}", &url[Position::AfterQuery..]),
                None => url.into(),
            },
            // A path that the app gave has the prefix already.
            Err(_) if is_bound && filled.starts_with('/') && self.without_prefix(&filled).is_some() => {
                format!("{}{filled}", self.origin)
            }
            Err(_) => {
                format!("{}{}/{}", self.origin, self.prefix, filled.strip_prefix('/').unwrap_or(&filled))
            }
        };
        if self.owns(&url) { Ok(url) } else { Err(Failure::new(format!("a URL under {}", self.origin), url)) }
    }

    /// The URL as a flow would write it; one of another origin stays whole.
    pub fn relative(&self, url: &str) -> String {
        match Url::parse(url).ok().filter(|parsed| self.owns(parsed.as_str())) {
            Some(url) => match self.without_prefix(&url[Position::BeforePath..]) {
                Some(rest) if rest.starts_with('/') => rest.to_owned(),
                Some(rest) => format!("/{rest}"),
                None => url.into(),
            },
            None => url.to_owned(),
        }
    }

    /// The fragment counts only if the glob has one. A `*` never stands for another host.
    pub fn matches(&self, glob: &str, url: &str) -> bool {
        let (glob, url) = (self.relative(glob), self.relative(url));
        let url = if glob.contains('#') { &url } else { url.split('#').next().unwrap_or(&url) };
        (url.starts_with('/') || glob.starts_with("http"))
            && (glob_matches(&glob, url) || glob_matches(&glob, &percent_decode_str(url).decode_utf8_lossy()))
    }
}

#[cfg(test)]
mod tests {
    use yardstick_suite::Location;

    use super::*;

    fn resolve(source: &str, bound: &str) -> Result<String, Failure> {
        let text = Text::from_source(source, &Location::file("flow")).unwrap();
        Base::parse("http://app.test/old/").unwrap().resolve(&text, &|_| bound.to_owned())
    }

    #[test]
    fn a_symbol_inside_a_path_is_one_component() {
        assert_eq!(resolve("/tags/${tag:a}?x=1", "a/b c").unwrap(), "http://app.test/old/tags/a%2Fb%20c?x=1");
    }

    #[test]
    fn a_bound_url_gets_the_prefix_once() {
        for bound in ["/t/1", "/old/t/1", "http://app.test/old/t/1", "http://localhost/old/t/1"] {
            assert_eq!(resolve("${url:a}", bound).unwrap(), "http://app.test/old/t/1");
        }
    }

    #[test]
    fn a_bound_url_of_another_origin_is_refused() {
        for bound in ["http://app.test.other.test/", "http://app.test:81/", "file:///a"] {
            assert_eq!(resolve("${url:a}", bound).unwrap_err().actual, bound);
        }
    }

    #[test]
    fn a_glob_sees_the_path_and_query_of_the_target_alone() {
        let base = Base::parse("http://app.test/old").unwrap();
        assert!(base.matches("/t/*?q=a b", "http://app.test/old/t/1?q=a%20b#top"));
        assert!(!base.matches("/t/1", "http://app.test/old/t/1?q=a"));
        assert!(!base.matches("*/t/1", "http://other.test/old/t/1"));
    }
}
