//! The families of random and noisy values.

use std::fmt;

use percent_encoding::percent_decode_str;

use crate::Encoding;
use crate::value::run_length;

/// The characters of a random run. There are few, so that two samples cannot narrow one by luck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alphabet {
    /// `0` to `9`.
    Digits,
    /// Hex digits in lower case.
    Hex,
    /// Hex digits in upper case.
    UpperHex,
    /// Letters, digits and the marks of both base64 alphabets.
    Token,
}

impl Alphabet {
    /// Whether `byte` is one of its characters.
    pub fn contains(self, byte: u8) -> bool {
        match self {
            Alphabet::Digits => byte.is_ascii_digit(),
            Alphabet::Hex => matches!(byte, b'0'..=b'9' | b'a'..=b'f'),
            Alphabet::UpperHex => matches!(byte, b'0'..=b'9' | b'A'..=b'F'),
            Alphabet::Token => byte.is_ascii_alphanumeric() || b"+/_-=".contains(&byte),
        }
    }
}

const ALPHABETS: [(Alphabet, &str); 4] = [
    (Alphabet::Digits, "digits"),
    (Alphabet::Hex, "hex"),
    (Alphabet::UpperHex, "HEX"),
    (Alphabet::Token, "base64"),
];

/// What a value looks like, where the value itself cannot be frozen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Digits, with or without a minus sign.
    Integer,
    /// An integer, with or without a fraction.
    Number,
    /// A UUID with its hyphens.
    Uuid {
        /// Whether its letters are in upper case.
        upper: bool,
    },
    /// Random characters.
    Run {
        /// Which characters.
        alphabet: Alphabet,
        /// The least length.
        min: usize,
        /// The greatest length.
        max: usize,
    },
    /// A salted hash in the `$scheme$…` form that bcrypt, Argon2 and their kin share.
    PasswordHash,
    /// Base64, percent-encoded or not, for readable text with a number in it.
    Cursor,
    /// Anything but nothing, within one line.
    Text,
}

const NAMED: [(Shape, &str); 7] = [
    (Shape::Integer, "integer"),
    (Shape::Number, "number"),
    (Shape::Uuid { upper: false }, "uuid"),
    (Shape::Uuid { upper: true }, "UUID"),
    (Shape::PasswordHash, "password hash"),
    (Shape::Cursor, "cursor"),
    (Shape::Text, "text"),
];

/// A longer run is no cursor.
const LONGEST_CURSOR: usize = 600;

/// A cursor ends where its run does, or else before any mark in that.
fn cursor_lengths(text: &str) -> Vec<usize> {
    let text = &text[..text.floor_char_boundary(LONGEST_CURSOR)];
    let run = &text[..run_length(text, |byte| byte == b'%' || Alphabet::Token.contains(byte))];
    let is_cursor = |length: &usize| {
        let decoded = Encoding::Base64.decode(&percent_decode_str(&run[..*length]).decode_utf8_lossy());
        decoded
            .as_ref()
            .and_then(|it| it.as_str())
            .is_some_and(|it| it.is_ascii() && it.contains(|c: char| c.is_ascii_digit()))
    };
    let marks = run.rmatch_indices(|c: char| !c.is_ascii_alphanumeric()).map(|(start, _)| start);
    [run.len()].into_iter().chain(marks).filter(is_cursor).collect()
}

impl Shape {
    /// The lengths of the beginnings of `text` that have this shape, longest first.
    pub fn lengths(self, text: &str) -> Vec<usize> {
        let digits = |text: &str| run_length(text, |byte| byte.is_ascii_digit());
        let sign = usize::from(text.starts_with('-'));
        let whole = sign + digits(&text[sign..]);
        match self {
            Shape::Integer | Shape::Number if whole == sign => vec![],
            Shape::Integer => vec![whole],
            Shape::Number => match text[whole..].strip_prefix('.').map(digits) {
                Some(fraction @ 1..) => vec![whole + 1 + fraction, whole],
                _ => vec![whole],
            },
            Shape::Uuid { upper } => {
                let hex = if upper { Alphabet::UpperHex } else { Alphabet::Hex };
                let fits =
                    |(i, byte)| if matches!(i, 8 | 13 | 18 | 23) { byte == b'-' } else { hex.contains(byte) };
                if text.len() >= 36 && text.bytes().take(36).enumerate().all(fits) {
                    vec![36]
                } else {
                    vec![]
                }
            }
            Shape::Run { alphabet, min, max } => {
                let available = text.bytes().take(max).take_while(|byte| alphabet.contains(*byte)).count();
                (min.max(1)..=available).rev().collect()
            }
            Shape::PasswordHash => {
                let length =
                    run_length(text, |byte| byte.is_ascii_alphanumeric() || b"$./+=,_-:".contains(&byte));
                let fields: Vec<_> = text[..length].split('$').collect();
                let salted = fields.len() >= 3 && fields.last().is_some_and(|hash| hash.len() >= 22);
                if salted { vec![length] } else { vec![] }
            }
            Shape::Cursor => cursor_lengths(text),
            Shape::Text => {
                let line = text.split('\n').next().unwrap_or(text);
                line.char_indices().rev().map(|(start, c)| start + c.len_utf8()).collect()
            }
        }
    }

    /// Whether all of `text` has this shape.
    pub fn fits(self, text: &str) -> bool {
        self.lengths(text).contains(&text.len())
    }

    /// Whether two values of this shape are equal only if they are one and the same.
    pub fn is_random(self) -> bool {
        matches!(self, Shape::Uuid { .. } | Shape::PasswordHash | Shape::Run { min: 8.., .. })
    }

    pub(crate) fn parse(text: &str) -> Option<Shape> {
        if let Some((shape, _)) = NAMED.iter().find(|(_, name)| *name == text) {
            return Some(*shape);
        }
        let (length, name) = text.split_once(' ')?;
        let (min, max) = length.split_once('-').unwrap_or((length, length));
        let (alphabet, _) = ALPHABETS.into_iter().find(|(_, known)| *known == name)?;
        Some(Shape::Run { alphabet, min: min.parse().ok()?, max: max.parse().ok()? })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Shape::Run { alphabet, min, max } = self else {
            return f.write_str(NAMED.iter().find(|(shape, _)| shape == self).map_or("", |(_, name)| name));
        };
        let name = ALPHABETS.iter().find(|(known, _)| known == alphabet).map_or("", |(_, name)| name);
        if min == max { write!(f, "{min} {name}") } else { write!(f, "{min}-{max} {name}") }
    }
}
