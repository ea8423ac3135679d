//! The ways in which an app may write a value that it repeats.

use std::ops::Range;
use std::sync::OnceLock;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use regex::Regex;

/// The base64 of a shorter value could turn up by chance.
const SHORTEST_IN_BASE64: usize = 8;

/// A value, and what finds it in each of its spellings.
#[derive(Clone, Debug)]
pub(super) struct Spellings {
    pub value: String,
    /// Made on first need, which most values never have.
    escaped: OnceLock<Option<Regex>>,
    in_base64: OnceLock<Vec<String>>,
}

impl Spellings {
    pub fn new(value: String) -> Self {
        Spellings { value, escaped: OnceLock::new(), in_base64: OnceLock::new() }
    }

    /// Where `text` has the value, however each of its characters is escaped.
    pub fn escaped_in(&self, text: &str) -> Vec<Range<usize>> {
        // No escaping touches letters and digits, or makes a text shorter.
        let mut runs = self.value.split(|c: char| !c.is_ascii_alphanumeric());
        if text.len() < self.value.len() || !runs.all(|run| text.contains(run)) {
            return vec![];
        }
        match self
            .escaped
            .get_or_init(|| Regex::new(&self.value.chars().map(escapes).collect::<String>()).ok())
        {
            Some(escaped) => escaped.find_iter(text).map(|found| found.range()).collect(),
            None => places(text, &self.value).collect(),
        }
    }

    /// Where `text` has the value inside base64.
    pub fn base64_in(&self, text: &str) -> Vec<Range<usize>> {
        if self.value.len() < SHORTEST_IN_BASE64 || text.len() < self.value.len() {
            return vec![];
        }
        let all = self.in_base64.get_or_init(|| in_base64(&self.value));
        // A short needle is looked for much faster than a long one.
        let may_be_there = |spelling: &&String| text.contains(&spelling[..SHORTEST_IN_BASE64]);
        all.iter().filter(may_be_there).flat_map(|spelling| places(text, spelling)).collect()
    }
}

/// The length of the longest stretch of `text` that could be base64.
pub(super) fn longest_base64(text: &str) -> usize {
    let is_other = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/-_".contains(byte);
    text.as_bytes().split(is_other).map(<[u8]>::len).max().unwrap_or(0)
}

fn places<'t>(text: &'t str, part: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    text.match_indices(part).map(|(start, _)| start..start + part.len())
}

/// An expression for `c` as a URL, a form, JSON or HTML has it, also one of those inside another.
fn escapes(c: char) -> String {
    const PERCENT: &str = "%(?:25)*";
    if c.is_ascii_alphanumeric() {
        return c.to_string();
    }
    let backslash = format!(r"(?:\\|{PERCENT}5c)");
    let percent: String = c.to_string().bytes().map(|byte| format!("{PERCENT}{byte:02x}")).collect();
    let units: String =
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("{backslash}+u{unit:04x}")).collect();
    let entity =
        format!("(?:&|{PERCENT}26|{backslash}+u0026)(?:amp;)*(?:#|{PERCENT}23)?[a-z0-9]+(?:;|{PERCENT}3b)");
    let short = match c {
        ' ' => format!(r"|\+|{PERCENT}2b"),
        '\n' => format!("|{backslash}+n"),
        '\r' => format!("|{backslash}+r"),
        '\t' => format!("|{backslash}+t"),
        _ => String::new(),
    };
    let (code, plain) = (u32::from(c), regex::escape(&c.to_string()));
    format!(r"(?:(?i-u:{entity}|{units}|{backslash}+x{code:02x}|{backslash}*{percent}{short})|\\*{plain})")
}

/// The characters of base64 that `value` alone decides, for each of the three places where it can start.
fn in_base64(value: &str) -> Vec<String> {
    let mut all = Vec::new();
    for lead in 0..3_usize {
        let bytes = [&[0, 0][..lead], value.as_bytes()].concat();
        let own = (lead * 4).div_ceil(3)..bytes.len() * 4 / 3;
        for engine in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
            all.push(engine.encode(&bytes)[own.clone()].to_owned());
        }
    }
    all.dedup();
    all
}
