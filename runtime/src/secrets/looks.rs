//! Credentials that nobody told of, found by their name or by their form.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use yardstick_vocabulary::{Concept, Vocabulary};

/// A longer text after a name is no credential.
const LONGEST: usize = 4096;

/// Forms that only credentials have. The one group that matches is the secret part.
static FORMS: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // The password of a URL. Digits before a query are a port.
        r#"://[^\s/:@"']*:([0-9]+(?:[^\s/@"'?#0-9][^\s/@"']*)?|[^\s/@"'$0-9][^\s/@"']*)@"#,
        // A key that says which mode it is for, or has a short prefix and a long random part.
        r"\b([a-z]{2,8}_(?:live|test)_[A-Za-z0-9]{12,})",
        r"\b([a-z]{2,8}[_-][a-z0-9]*[A-Z][A-Za-z0-9]{28,})",
        // The signature of a JSON Web Token, without which the rest opens nothing.
        r"\beyJ[\w-]+\.eyJ[\w-]+\.([\w-]{16,})",
        r"\b(?:Bearer|Basic) ([A-Za-z._~+/-]*[0-9][\w.~+/-]{11,}=*)",
        r"PRIVATE KEY-----(?:\s|\\n)*([A-Za-z0-9+/](?:[A-Za-z0-9+/=\s]|\\[n/])*[A-Za-z0-9+/=])",
    ];
    Regex::new(&forms.join("|").replace(r"\b", r"(?-u:\b)").replace(r"\w", "A-Za-z0-9_"))
        .expect("the expression is valid")
});

/// Whether `text` has something in it that only a credential looks like.
pub(crate) fn has_a_credentials_form(text: &str) -> bool {
    FORMS.is_match(text)
}

/// Finds credentials by the words of one vocabulary.
#[derive(Clone, Debug)]
pub(super) struct Looks {
    /// A name that may be a credential's.
    hint: Regex,
    /// Such a name inside a text, and what parts it from its value.
    named: Regex,
}

impl Looks {
    pub fn new(vocabulary: &Vocabulary) -> Option<Looks> {
        let concepts = [Concept::Secret, Concept::Password, Concept::Bearer];
        let words = concepts.into_iter().flat_map(|concept| vocabulary.words_of(concept));
        let words = words.chain(["key"]).map(regex::escape).collect::<Vec<_>>().join("|");
        let between = [r#"\\*","value\\*": ?"#, r#"\\*["'] ?[:=]>? ?"#, ": ", " = ", "=", " [|│] ", ">", " "];
        Some(Looks {
            hint: Regex::new(&format!("(?i){words}")).ok()?,
            named: Regex::new(&format!("(?i)((?:{words})[a-z0-9_-]*)({})", between.join("|"))).ok()?,
        })
    }

    /// Whether all of `value` is a credential, given that it stands under `name`.
    pub fn is_credential(&self, vocabulary: &Vocabulary, name: &str, value: &str) -> bool {
        value.len() <= LONGEST && self.hint.is_match(name) && vocabulary.holds_credential(name, value)
    }

    /// The credentials inside `text`. They may overlap.
    pub fn inside(&self, vocabulary: &Vocabulary, text: &str) -> Vec<Range<usize>> {
        let by_form = FORMS.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
        let mut all: Vec<_> = by_form.map(|found| found.range()).collect();
        for found in self.named.captures_iter(text) {
            let (Some(end_of_name), Some(between)) = (found.get(1), found.get(2)) else { continue };
            let name = name_ending_in(text, end_of_name.range());
            let (value, is_quoted) = value_at(text, between.end());
            let is_assigned = match between.as_str() {
                " " => name.rsplit(' ').next().is_some_and(|flag| flag.starts_with("--")),
                "=" => true,
                // After a colon or in a table, a word may be the start of a sentence.
                _ => is_quoted || text[value.clone()].contains(|c: char| c.is_ascii_digit()),
            };
            if is_assigned && self.is_credential(vocabulary, name, &text[value.clone()]) {
                all.push(value);
            }
        }
        all
    }
}

/// The whole name that ends with the bytes `end` of `text`. A bare `key` takes in the word before it.
fn name_ending_in(text: &str, end: Range<usize>) -> &str {
    let before_word =
        |text: &str| text.trim_end_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c)).len();
    let start = before_word(&text[..end.start]);
    match text[..start].strip_suffix(' ') {
        Some(before) if text[start..end.end].eq_ignore_ascii_case("key") => {
            &text[before_word(before)..end.end]
        }
        _ => &text[start..end.end],
    }
}

/// The value that starts at the byte `start` of `text`, without its quotes, and whether it has any.
fn value_at(text: &str, start: usize) -> (Range<usize>, bool) {
    let rest = &text[start..text.floor_char_boundary(start + LONGEST + 1)];
    let Some(quote) = [r#"\""#, "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) else {
        let length = rest.find(|c: char| c.is_whitespace() || "&;,\"'<>\\".contains(c));
        return (start..start + length.unwrap_or(rest.len()), false);
    };
    let inner = &rest[quote.len()..];
    let close = inner.match_indices(quote).map(|(at, _)| at).find(|at| !inner[..*at].ends_with('\\'));
    let start = start + quote.len();
    (start..start + close.unwrap_or(0), true)
}
