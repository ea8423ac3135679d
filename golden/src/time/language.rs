//! The names of months and weekdays, and the phrases for times past and to come, in other languages than
//! English.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The sizes, in seconds, of the units that a row of phrases has a cell for.
const UNITS: [i64; 7] = [1, 60, 3600, 86_400, 7 * 86_400, 30 * 86_400, 365 * 86_400];

/// No name has more bytes than this.
const LONGEST_NAME: usize = 36;

/// One meaning of a name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub language: &'static str,
    /// The directive that reads it: `B`, `b`, `A` or `a`.
    pub letter: char,
    /// Months since January, or days since Monday.
    pub index: i8,
}

/// What follows the number in a phrase such as "vor 5 Minuten".
#[derive(Debug)]
pub(super) struct Ending {
    pub language: &'static str,
    pub text: &'static str,
    /// The size of its unit in seconds; negative for the future.
    pub unit: i64,
}

#[derive(Default)]
struct Tables {
    languages: Vec<&'static str>,
    names: HashMap<&'static str, Vec<Name>>,
    /// By the text that comes before the number.
    endings: HashMap<&'static str, Vec<Ending>>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables = Tables::default();
    for row in include_str!("cldr.tsv").lines().filter(|row| !row.starts_with('#')) {
        let mut cells = row.split('\t');
        let (Some(language), Some(kind)) = (cells.next(), cells.next()) else { continue };
        tables.languages.push(language);
        for (index, cell) in cells.enumerate() {
            cell.split('|').for_each(|spelling| tables.add(language, kind, index, spelling));
        }
    }
    tables
});

impl Tables {
    fn add(&mut self, language: &'static str, kind: &str, index: usize, spelling: &'static str) {
        if let Some(letter) = kind.strip_prefix('%').and_then(|letter| letter.chars().next()) {
            self.names.entry(spelling).or_default().push(Name { language, letter, index: index as i8 });
        } else if let Some((before, after)) = spelling.split_once("{0}") {
            let unit = if kind == "future" { -UNITS[index] } else { UNITS[index] };
            let ending = Ending { language, text: after.trim_start(), unit };
            self.endings.entry(before.trim_end()).or_default().push(ending);
        }
    }
}

/// The language with this code, if there is data for it.
pub(super) fn known(code: &str) -> Option<&'static str> {
    TABLES.languages.iter().copied().find(|language| *language == code)
}

/// Whether `letter` goes on with a word. Scripts without case do not set their words apart.
pub(super) fn continues_a_word(letter: char) -> bool {
    letter.is_lowercase() || letter.is_uppercase()
}

/// Each name that `text` begins with, in either case, with its length. The longest comes first.
pub(super) fn names_at(text: &str) -> Vec<(Name, usize)> {
    let (mut found, mut lower) = (Vec::new(), String::new());
    let letters = text.char_indices().take_while(|(start, c)| *start < LONGEST_NAME && !c.is_ascii_digit());
    for (start, letter) in letters {
        lower.extend(letter.to_lowercase());
        let end = start + letter.len_utf8();
        if !text[end..].starts_with(continues_a_word) {
            found.extend(TABLES.names.get(lower.as_str()).into_iter().flatten().map(|name| (*name, end)));
        }
    }
    found.reverse();
    found
}

/// The ways in which a phrase can go on after the words `before` and a number.
pub(super) fn endings_after(before: &str) -> &'static [Ending] {
    TABLES.endings.get(before.trim_end().to_lowercase().as_str()).map_or(&[], Vec::as_slice)
}
