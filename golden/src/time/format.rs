//! How a time is written: a `strftime` dialect that can also say "padded or not".

use std::fmt;

use super::calendar::Calendar;
use super::language::names_at;
use super::tie::Tie;
use crate::value::run_length;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// As news agencies shorten them.
const PRESS_MONTHS: [&str; 12] =
    ["Jan.", "Feb.", "March", "April", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec."];
pub(super) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// Stands for a phrase such as "in 5 minutes", in place of directives.
const WORDS: &str = "%~";
const UNIX: [(&str, &str); 4] = [
    ("%s", "unix seconds"),
    ("%3s", "unix milliseconds"),
    ("%6s", "unix microseconds"),
    ("%9s", "unix nanoseconds"),
];

/// The fields read from one written time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// The year, in full.
    pub year: Option<i16>,
    /// From 1 to 12.
    pub month: Option<i8>,
    /// From 1 to 31.
    pub day: Option<i8>,
    /// From 0 to 23.
    pub hour: Option<i8>,
    /// From 0 to 59.
    pub minute: Option<i8>,
    /// From 0 to 59.
    pub second: Option<i8>,
    /// The fraction of the second.
    pub nanosecond: Option<i32>,
    /// Days since Monday.
    pub weekday: Option<i8>,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
    /// The zone's short name, such as `CET`.
    pub abbreviation: Option<String>,
    /// Seconds since 1970, for a Unix time.
    pub unix: Option<i64>,
}

/// A time's format.
///
/// Beside the usual directives, `%-d` is unpadded and `%?d` is either. `%.3f` is a fraction of three
/// digits (up to two trailing zeros may be left off), `%.f` is any fraction or none, `%o` is an English
/// ordinal ending, and `%3s`, `%6s` and `%9s` are Unix milli-, micro- and nanoseconds. `%N` is a month
/// such as `Sept.` or `March`, `%i` a time of day such as `5:28 p.m.`, `5 p.m.` or `noon`, and `%^z` a
/// percent-encoded offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    directives: String,
    /// The language of its names and phrases, unless that is English.
    language: Option<&'static str>,
    // `Time` is a released struct that cannot gain fields, so these two travel here, behind its methods.
    pub(super) calendar: Option<Calendar>,
    pub(super) tie: Option<Box<Tie>>,
}

impl Format {
    /// A format with English names.
    pub fn new(directives: impl Into<String>) -> Self {
        Format::in_language(directives, None)
    }

    pub(super) fn in_language(directives: impl Into<String>, language: Option<&'static str>) -> Self {
        Format { directives: directives.into(), language, calendar: None, tie: None }
    }

    /// The format of a phrase such as "in 5 minutes".
    pub(super) fn words(language: Option<&'static str>) -> Self {
        Format::in_language(WORDS, language)
    }

    /// Other directives, in the same language.
    pub fn with_directives(&self, directives: impl Into<String>) -> Self {
        Format::in_language(directives, self.language)
    }

    /// Its directives.
    pub fn as_str(&self) -> &str {
        &self.directives
    }

    /// The code of its language, such as `de`; `None` for English.
    pub fn language(&self) -> Option<&'static str> {
        self.language
    }

    /// Whether it writes a time as its distance from now, and so has no fields to [`read`](Self::read).
    pub fn is_words(&self) -> bool {
        self.directives == WORDS
    }

    /// The name of a Unix format, such as `unix seconds`.
    pub fn unix_name(&self) -> Option<&'static str> {
        UNIX.into_iter().find(|(directives, _)| *directives == self.directives).map(|(_, name)| name)
    }

    pub(crate) fn from_unix_name(name: &str) -> Option<Format> {
        UNIX.into_iter().find(|(_, known)| *known == name).map(|(directives, _)| Format::new(directives))
    }

    /// Reads a time from the beginning of `text`, and says how many bytes it took.
    pub fn read(&self, text: &str) -> Option<(Stamp, usize)> {
        let mut stamp = Stamp::default();
        let length = read_into(&self.directives, self.language, text, &mut stamp)?;
        Some((stamp, length))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.unix_name().unwrap_or(if self.is_words() { "words" } else { &self.directives }))
    }
}

/// Reads the fields that `directives` name from the beginning of `text`.
pub(super) fn read_into(
    mut directives: &str,
    language: Option<&str>,
    text: &str,
    stamp: &mut Stamp,
) -> Option<usize> {
    let mut input = Input(text);
    let (mut twelve_hour, mut afternoon) = (false, false);
    while let Some((literal, rest)) = directives.split_once('%') {
        input.literal(literal)?;
        if let Some(rest) = rest.strip_prefix('%') {
            input.literal("%")?;
            directives = rest;
            continue;
        }
        let flags = &rest[..run_length(rest, |byte| !byte.is_ascii_alphabetic() && byte.is_ascii())];
        let letter = rest[flags.len()..].chars().next()?;
        directives = &rest[flags.len() + letter.len_utf8()..];
        match letter {
            'Y' => stamp.year = Some(input.digits(4)? as i16),
            'y' => stamp.year = Some(2000 + input.digits(2)? as i16),
            'm' => stamp.month = Some(input.field(flags, 1, 12)?),
            'd' => stamp.day = Some(input.field(flags, 1, 31)?),
            'e' => {
                input.0 = input.0.strip_prefix(' ').unwrap_or(input.0);
                stamp.day = Some(input.field("-", 1, 31)?);
            }
            'H' => stamp.hour = Some(input.field(flags, 0, 23)?),
            'I' => (stamp.hour, twelve_hour) = (Some(input.field(flags, 1, 12)? % 12), true),
            'M' => stamp.minute = Some(input.field(flags, 0, 59)?),
            'S' => stamp.second = Some(input.field(flags, 0, 59)?),
            'p' => afternoon = input.name(&["AM", "PM"], usize::MAX)? == 1,
            'P' => afternoon = input.name(&["am", "pm"], usize::MAX)? == 1,
            'B' | 'b' if let Some(language) = language => {
                stamp.month = Some(input.name_in(language, letter)? + 1)
            }
            'A' | 'a' if let Some(language) = language => {
                stamp.weekday = Some(input.name_in(language, letter)?)
            }
            'B' | 'b' => stamp.month = Some(input.name(&MONTHS, if letter == 'b' { 3 } else { 9 })? + 1),
            'N' => stamp.month = Some(input.press_month()? + 1),
            'i' => {
                (stamp.hour, stamp.minute) =
                    input.press_clock().map(|(hour, minute)| (Some(hour), Some(minute)))?
            }
            'A' | 'a' => stamp.weekday = Some(input.name(&WEEKDAYS, if letter == 'a' { 3 } else { 9 })?),
            'o' => drop(input.name(&["st", "nd", "rd", "th"], 2)?),
            'f' => stamp.nanosecond = Some(input.fraction(flags)?),
            'z' => stamp.offset = Some(input.offset(flags)?),
            'Z' => stamp.abbreviation = Some(input.run(|byte| byte.is_ascii_uppercase())?.to_owned()),
            's' => {
                let scale =
                    10_i64.checked_pow(flags.parse().unwrap_or(0)).filter(|scale| *scale <= 1_000_000_000)?;
                let ticks: i64 = input.run(|byte| byte.is_ascii_digit())?.parse().ok()?;
                stamp.unix = Some(ticks / scale);
                stamp.nanosecond = (scale > 1).then_some((ticks % scale * (1_000_000_000 / scale)) as i32);
            }
            _ => return None,
        }
    }
    input.literal(directives)?;
    if twelve_hour && afternoon {
        stamp.hour = stamp.hour.map(|hour| hour + 12);
    }
    Some(text.len() - input.0.len())
}

/// What is left of the text being read.
struct Input<'t>(&'t str);

impl<'t> Input<'t> {
    fn literal(&mut self, literal: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(literal)?;
        Some(())
    }

    fn run(&mut self, test: impl Fn(u8) -> bool) -> Option<&'t str> {
        let (run, rest) = self.0.split_at(run_length(self.0, test));
        self.0 = rest;
        (!run.is_empty()).then_some(run)
    }

    fn digits(&mut self, count: usize) -> Option<i32> {
        let (digits, rest) =
            self.0.split_at_checked(count).filter(|(digits, _)| crate::value::is_digits(digits))?;
        self.0 = rest;
        digits.parse().ok()
    }

    fn field(&mut self, padding: &str, min: i32, max: i32) -> Option<i8> {
        let available = self.0.bytes().take(2).take_while(u8::is_ascii_digit).count();
        let value = match padding {
            "" => self.digits(2)?,
            "-" if available == 2 && self.0.starts_with('0') => return None,
            _ => self.digits(available)?,
        };
        (min..=max).contains(&value).then_some(value as i8)
    }

    fn name(&mut self, names: &[&str], length: usize) -> Option<i8> {
        let index = names.iter().position(|name| self.literal(&name[..length.min(name.len())]).is_some())?;
        Some(index as i8)
    }

    fn name_in(&mut self, language: &str, letter: char) -> Option<i8> {
        let mut names = names_at(self.0).into_iter();
        let (name, length) = names.find(|(name, _)| name.language == language && name.letter == letter)?;
        self.0 = &self.0[length..];
        // Only the names that are really cut short have a dot.
        if letter.is_ascii_lowercase() {
            self.literal(".");
        }
        Some(name.index)
    }

    fn press_month(&mut self) -> Option<i8> {
        self.name(&PRESS_MONTHS, usize::MAX)
            .or_else(|| self.name(&MONTHS, 3).filter(|_| self.literal(".").is_some()))
    }

    fn press_clock(&mut self) -> Option<(i8, i8)> {
        if let Some(half) = self.name(&["midnight", "noon"], usize::MAX) {
            return Some((12 * half, 0));
        }
        let hour = self.field("-", 1, 12)? % 12;
        let minute = if self.literal(":").is_some() { self.field("", 0, 59)? } else { 0 };
        Some((hour + 12 * self.name(&[" a.m.", " p.m."], usize::MAX)?, minute))
    }

    fn fraction(&mut self, flags: &str) -> Option<i32> {
        let width: Option<usize> = flags.trim_start_matches('.').parse().ok();
        let Some(mut after) = self.0.strip_prefix('.').map(Input) else {
            return width.is_none().then_some(0);
        };
        let Some(digits) = after.run(|byte| byte.is_ascii_digit()) else {
            return width.is_none().then_some(0);
        };
        let trimmed = |width| digits.len() < width && digits.len() + 2 >= width && !digits.ends_with('0');
        if width.is_some_and(|width| digits.len() != width && !trimmed(width)) {
            return None;
        }
        self.0 = after.0;
        format!("{digits:0<9}")[..9].parse().ok()
    }

    fn offset(&mut self, flags: &str) -> Option<i32> {
        let (plus, colon) = if flags == "^" { ("%2B", "%3A") } else { ("+", flags) };
        let sign = if self.name(&[plus, "-"], usize::MAX)? == 0 { 1 } else { -1 };
        let hours = self.digits(2).filter(|hours| *hours <= 14)?;
        let minutes = match flags {
            "#" => 0,
            _ => self.literal(colon).and_then(|()| self.digits(2)).filter(|minutes| minutes % 15 == 0)?,
        };
        Some(sign * (hours * 3600 + minutes * 60))
    }
}
