//! Finding dates whose months and weekdays have names in other languages than English.
//!
//! Languages differ in the order of the fields and in the words between them. Both are taken from the text.

use super::format::{Format, Stamp};
use super::language::names_at;
use super::scan::{CLOCKS, Found, scan};

/// The most bytes between two fields, as in "26 de diciembre" or "2026 г. в 10:30".
const LONGEST_GAP: usize = 10;

/// Every date has a digit among so many bytes at its start.
const LONGEST_OPENING: usize = 60;

/// The orders of a date's fields. `%B` stands for a month's long or short name.
const ORDERS: [&[&str]; 5] =
    [&["%?d", "%B", "%Y"], &["%B", "%?d", "%Y"], &["%Y", "%B", "%?d"], &["%?d", "%B"], &["%B", "%Y"]];

/// Dates of digits that [`scan`] does not know.
const NUMERIC: [&str; 5] = ["%Y년 %?m월 %?d일", "%Y년 %?m월", "%Y年%?m月", "%?d. %?m. %Y", "%Y. %?m. %?d"];

/// Like [`scan`], but in any language that there is data for. English comes first.
pub fn scan_any_language(text: &str) -> Vec<Found> {
    if !text.bytes().take(LONGEST_OPENING).any(|byte| byte.is_ascii_digit()) {
        return vec![];
    }
    let mut all = scan(text);
    let mut dates: Vec<_> = NUMERIC.iter().filter_map(|date| start(None).then(date, text)).collect();
    for language in languages_near(text) {
        let start = start(Some(language));
        let after_weekday = ["%A", "%a"].into_iter().find_map(|weekday| start.then(weekday, text));
        for order in ORDERS {
            for month in ["%B", "%b"] {
                let fields = || order.iter().map(|field| if *field == "%B" { month } else { field });
                dates.extend(after_weekday.iter().filter_map(|found| continued(found, fields(), text)));
                dates.extend(continued(&start, fields(), text));
            }
        }
    }
    for date in dates {
        let clock = gaps(&date, text).find_map(|joined| joined.then_clock(&CLOCKS[..11], text));
        all.extend(clock.into_iter().chain([date]).filter(|it| it.ends_a_word(text) && it.stamp.is_valid()));
    }
    let longest = all.iter().map(|found| found.length).max();
    all.retain(|found| Some(found.length) == longest);
    all
}

/// The formats in which all of `text` is the name of a month or of a weekday.
pub fn name_formats(text: &str) -> Vec<Format> {
    let english = ["%B", "%b", "%A", "%a"].map(Format::new);
    let in_language = |(name, _): (super::language::Name, _)| {
        Format::in_language(format!("%{}", name.letter), Some(name.language))
    };
    let all = english.into_iter().chain(names_at(text).into_iter().map(in_language));
    all.filter(|format| format.read(text).is_some_and(|(_, length)| length == text.len())).collect()
}

fn start(language: Option<&'static str>) -> Found {
    Found { format: Format::in_language("", language), stamp: Stamp::default(), length: 0 }
}

/// The languages in which one of the first words of `text` is a month.
fn languages_near(text: &str) -> Vec<&'static str> {
    let head = &text[..text.floor_char_boundary(LONGEST_OPENING)];
    if !head.starts_with(|c: char| c.is_ascii_digit()) && names_at(head).is_empty() {
        return vec![];
    }
    let words = head.match_indices([' ', '-', '.']).take(5).map(|(mark, _)| mark + 1).chain([0]);
    let months =
        words.flat_map(|word| names_at(&text[word..])).filter(|(name, _)| "Bb".contains(name.letter));
    let mut languages: Vec<_> = months.map(|(name, _)| name.language).collect();
    languages.sort_unstable();
    languages.dedup();
    languages
}

/// `found` continued by `fields`, with a gap before each but the text's first.
fn continued<'f>(found: &Found, mut fields: impl Iterator<Item = &'f str>, text: &str) -> Option<Found> {
    fields.try_fold(found.clone(), |found, field| match found.length {
        0 => found.then(field, text),
        _ => gaps(&found, text).find_map(|joined| joined.then(field, text)),
    })
}

/// `found` continued by each short run of marks and small words that follows it, the shortest first.
fn gaps<'g>(found: &'g Found, text: &'g str) -> impl Iterator<Item = Found> + 'g {
    let rest = &text[found.length..];
    let belongs = |c: char| c.is_lowercase() || " .,-\u{a0}\u{202f}".contains(c);
    let ends = rest.char_indices().take_while(move |(at, c)| *at < LONGEST_GAP && belongs(*c));
    let gaps = ends.filter(|(_, c)| !c.is_alphabetic()).map(|(at, c)| &rest[..at + c.len_utf8()]);
    let is_short = |gap: &&str| gap.split(|c: char| !c.is_alphabetic()).all(|word| word.chars().count() <= 3);
    gaps.filter(is_short).filter_map(|gap| found.then(gap, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_whole_in_each_language() {
        for (text, language, hour) in [
            ("Samstag, 6. März 2027 um 14:05", "de", Some(14)),
            ("6 de marzo de 2027", "es", None),
            ("sam. 6 mars 2027 à 14:05", "fr", Some(14)),
            ("6 марта 2027 г., 14:05", "ru", Some(14)),
            ("2027. március 6", "hu", None),
            ("6 Mart 2027", "tr", None),
        ] {
            let found = scan_any_language(text).into_iter().find(|it| it.format.language() == Some(language));
            let Found { stamp, length, format } = found.unwrap_or_else(|| panic!("{text}"));
            assert_eq!(
                (stamp.year, stamp.month, stamp.day, stamp.hour),
                (Some(2027), Some(3), Some(6), hour)
            );
            assert_eq!((length, format.read(text).unwrap().1), (text.len(), text.len()), "{text}");
        }
    }

    #[test]
    fn words_that_only_begin_like_a_month_are_no_date() {
        for text in ["3 maisons 2027", "Marzipan 2027", "12 des 14"] {
            assert!(scan_any_language(text).iter().all(|found| found.stamp.year.is_none()), "{text}");
        }
    }
}
