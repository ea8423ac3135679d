//! Looking for leaks in each leaf of one golden.

use std::sync::LazyLock;

use regex::Regex;
use yardstick_golden::time::{Zone, scan};
use yardstick_golden::value::{is_digits, text_of};
use yardstick_golden::{Encoding, Golden, JsonPath, Part, Path, Pattern, Reading, Segment, Shape};

use yardstick_suite::{Location, Step, Test, golden_file};

use super::{Holds, Leak, LeakGuard, LeakKind, Site};

const RECORD_AGAIN: &str = "record the test again; goldens are written by `yardstick record` alone";

fn holds(reading: &Reading) -> Option<Holds> {
    match reading {
        Reading::Symbol { shape: Some(shape), .. } | Reading::Any(shape) if shape.is_random() => {
            Some(Holds::Random)
        }
        Reading::Symbol { symbol, .. } if !symbol.is_given() => Some(Holds::Id),
        Reading::Time(_) => Some(Holds::Time),
        _ => None,
    }
}

/// The word and marks that end `text`, which name what follows: `/tasks/`, `task_id=`, `#`.
fn lead(text: &str) -> &str {
    let word = text.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ' ');
    &text[word.trim_end_matches(|c: char| c.is_alphabetic() || c == '_').len()..]
}

/// Whether `text` names `host`. A bare word such as `app` is a host only in a URL.
fn names_host(text: &str, host: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '-';
    text.match_indices(host).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + host.len()..]);
        let goes_on =
            after.starts_with(is_name) || after.strip_prefix('.').is_some_and(|it| it.starts_with(is_name));
        let is_encoded = before.to_ascii_uppercase().ends_with("%2F");
        !goes_on
            && (before.ends_with("//")
                || is_encoded
                || (host.contains(['.', ':']) && !before.ends_with(is_name)))
    })
}

impl LeakGuard<'_> {
    /// Looks at each leaf.
    pub(super) fn examine(&mut self, test: &Test, golden: &Golden) {
        self.is_format_1 = golden.format() == 1;
        let file = Location::file(&golden_file(&test.id));
        for (step, frozen) in test.frozen_steps().zip(&golden.steps) {
            let bound = if golden.edited { bind_sites(step, &frozen.pattern) } else { vec![] };
            let mut objects: Vec<(usize, String)> = Vec::new();
            frozen.pattern.walk(&mut Path::default(), &mut |path, pattern| {
                objects.retain(|(depth, _)| *depth < path.0.len());
                let key = path.keys().next().unwrap_or("");
                // A bare `id` means what its object does; any other key means the same everywhere.
                let object = match objects.last() {
                    Some((_, keys)) if key == "id" => keys,
                    _ => "",
                };
                let leak = |kind, found: &str, cure: &str| Leak {
                    at: file.clone(),
                    kind,
                    place: format!("{path} of `{}`", step.label),
                    found: found.to_owned(),
                    cure: cure.to_owned(),
                };
                let leaf =
                    Leaf { key, object, edited: golden.edited, is_bound: bound.contains(path), leak: &leak };
                match pattern {
                    Pattern::Scalar(value) => {
                        text_of(value).into_iter().for_each(|text| self.text(&text, true, &leaf))
                    }
                    Pattern::Number(hole) => {
                        self.volatile.extend(hole.definite().and_then(holds).map(|holds| leaf.site(holds)))
                    }
                    _ => {}
                }
                for template in pattern.own_templates() {
                    let is_whole = template.parts().len() == 1 && matches!(pattern, Pattern::Text(_));
                    let mut before = "";
                    for part in template.parts() {
                        match part {
                            Part::Text(text) => {
                                self.text(text, is_whole, &leaf);
                                before = lead(text);
                            }
                            Part::Hole(hole) => {
                                let site = |holds| {
                                    if is_whole {
                                        leaf.site(holds)
                                    } else {
                                        (key.to_owned(), before.to_owned(), holds)
                                    }
                                };
                                self.volatile.extend(hole.definite().and_then(holds).map(site));
                            }
                        }
                    }
                }
                if let Pattern::Map { entries, .. } = pattern {
                    objects.push((
                        path.0.len(),
                        entries.iter().filter_map(|(key, _)| key.as_literal()).collect(),
                    ));
                }
            });
        }
    }

    /// Looks at literal text, which is all of its leaf if `is_whole`.
    fn text(&mut self, text: &str, is_whole: bool, leaf: &Leaf) {
        static LOOPBACK: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(127\.\d+\.\d+\.\d+|localhost|\[::1\]|0\.0\.0\.0):\d+").ok());
        if self.shows_a_secret(text) {
            self.leaks.push((leaf.leak)(
                LeakKind::Secret,
                "",
                "record the test again, and change the secret if the golden was ever shared",
            ));
        }
        // An address that a recording found constant is another server's, such as the mail relay's.
        let loopback = if leaf.edited { LOOPBACK.as_ref().and_then(|regex| regex.find(text)) } else { None };
        let host = loopback
            .map(|found| found.as_str())
            .into_iter()
            .chain(self.hosts.iter().map(String::as_str).filter(|host| names_host(text, host)))
            .find(|host| !self.typed.contains(host));
        self.leaks.extend(host.map(|host| {
            (leaf.leak)(
                LeakKind::Host,
                host,
                "record the test again with no `literal` rule here, so that it becomes `${origin}`",
            )
        }));
        if !leaf.edited && self.run.is_none() || text.len() > 10_000 {
            return;
        }
        let mut next = 0;
        for (start, _) in
            text.char_indices().filter(|(start, _)| !text[..*start].ends_with(char::is_alphanumeric))
        {
            if start >= next {
                next = start + self.word(&text[..start], &text[start..], is_whole, leaf);
            }
        }
    }

    /// Looks at what starts at `rest`, and says how long it is.
    fn word(&mut self, before: &str, rest: &str, in_whole_leaf: bool, leaf: &Leaf) -> usize {
        let site = |length: usize, holds| {
            if in_whole_leaf && before.is_empty() && length == rest.len() {
                leaf.site(holds)
            } else {
                (leaf.key.to_owned(), lead(before).to_owned(), holds)
            }
        };
        if let Some(found) = scan(rest).into_iter().find(|found| found.stamp.has_date()) {
            let written = &rest[..found.length];
            let may_be_of_the_run = found.stamp.has_clock() && !self.typed.contains(written);
            let span = if may_be_of_the_run { found.stamp.span(&Zone::UTC, None) } else { None };
            let leak = (leaf.leak)(
                LeakKind::WallClock,
                written,
                "record the test again with no `literal` rule here, so that it becomes a time of the run",
            );
            let now = jiff::Timestamp::now().as_millisecond();
            match (span, self.run) {
                (Some(span), Some(run)) if span.gap(run) == 0 && span.end - span.start < 1000 => {
                    self.leaks.push(leak)
                }
                // A time that someone chose is round, or long past.
                (Some(span), None)
                    if span.start % 900_000 != 0
                        && (now - 30 * 86_400_000..now + 86_400_000).contains(&span.start) =>
                {
                    self.leaks.push(leak)
                }
                (Some(_), None) => self.suspects.push((site(found.length, Holds::Time), leak)),
                _ => {}
            }
            return found.length;
        }
        let word = &rest[..yardstick_golden::value::run_length(rest, |byte| byte.is_ascii_alphanumeric())];
        if !leaf.edited {
            return word.len();
        }
        let is_jwt = word.starts_with("eyJ")
            && rest.split([' ', '"', '&']).next().and_then(|token| Encoding::Jwt.decode(token)).is_some();
        let is_token =
            word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit()) && !self.typed.contains(word);
        let is_secret = is_jwt
            || (is_token && self.vocabulary.is_secret(leaf.key))
            || (before.is_empty() && Shape::PasswordHash.fits(rest));
        if is_secret {
            self.leaks.push((leaf.leak)(LeakKind::Secret, "", RECORD_AGAIN));
        } else if is_token {
            self.suspects
                .push((site(word.len(), Holds::Random), (leaf.leak)(LeakKind::Secret, "", RECORD_AGAIN)));
        } else if may_be_id(before, word) {
            let leak = (leaf.leak)(LeakKind::RawId, word, RECORD_AGAIN);
            if leaf.is_bound {
                self.leaks.push(leak)
            } else {
                self.suspects.push((site(word.len(), Holds::Id), leak))
            }
        }
        word.len()
    }
}

/// Whether `word` could be an id. At the start of a text, zero and negative numbers are not.
fn may_be_id(before: &str, word: &str) -> bool {
    is_digits(word) && (before.len() > 1 || (word != "0" && !before.ends_with('-')))
}

/// Where a leaf stands.
struct Leaf<'l> {
    key: &'l str,
    object: &'l str,
    edited: bool,
    /// A step binds a symbol from it.
    is_bound: bool,
    leak: &'l dyn Fn(LeakKind, &str, &str) -> Leak,
}

impl Leaf<'_> {
    fn site(&self, holds: Holds) -> Site {
        (self.key.to_owned(), format!("whole {}", self.object), holds)
    }
}

fn bind_sites(step: &Step, pattern: &Pattern) -> Vec<Path> {
    let body = pattern.get("body").map(Pattern::view).unwrap_or_default();
    let paths = step
        .binds
        .iter()
        .filter(|bind| bind.regex.is_none())
        .filter_map(|bind| JsonPath::parse(bind.path()?.as_literal()?).ok());
    paths
        .flat_map(|path| path.locate(&body))
        .map(|path| Path([Segment::Key("body".into())].into_iter().chain(path.0).collect()))
        .collect()
}
