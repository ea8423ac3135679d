//! What a concept is made of, and how its words are looked for.

use crate::words::{singular, words};

/// Where in a name one of a concept's words must stand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Position {
    /// The name is the word, letter for letter.
    Exact,
    /// The name's words, run together, are the word: `login_name` for `loginname`.
    Whole,
    /// It is one of the name's words.
    AnyWord,
    /// It is one of the name's words, or two neighbours run together: `sign-out` for `signout`.
    AnyWordOrPair,
    /// It is the name's first word.
    FirstWord,
    /// It is the name's last word.
    LastWord,
    /// It is the name's last word, or the singular of that.
    LastNoun,
    /// It stands anywhere in the text, in either case. It may be a phrase, or a part of a word.
    Anywhere,
    /// It stands anywhere in the name's words run together: `last_seen_at` for `lastseen`.
    AnywhereJoined,
}

impl Position {
    /// Whether one of `listed` stands at this position in `name`.
    pub(crate) fn finds<'w>(self, mut listed: impl Iterator<Item = &'w str>, name: &str) -> bool {
        let candidates = match self {
            Position::Exact => return listed.any(|word| word == name),
            Position::Anywhere => vec![name.to_lowercase()],
            Position::Whole | Position::AnywhereJoined => vec![words(name).concat()],
            Position::AnyWord => words(name),
            Position::AnyWordOrPair => {
                let single = words(name);
                let pairs = single.windows(2).map(<[String]>::concat).collect();
                [single, pairs].concat()
            }
            Position::FirstWord => words(name).into_iter().take(1).collect(),
            Position::LastWord => words(name).pop().into_iter().collect(),
            Position::LastNoun => words(name).pop().map_or(vec![], |last| vec![singular(&last), last]),
        };
        let may_be_a_part = matches!(self, Position::Anywhere | Position::AnywhereJoined);
        listed.any(|word| {
            candidates.iter().any(|text| if may_be_a_part { text.contains(word) } else { text == word })
        })
    }

    /// Whether an entry of several words, such as `not allowed`, can be found at this position.
    pub(crate) fn takes_phrases(self) -> bool {
        matches!(self, Position::Exact | Position::Anywhere)
    }
}

/// Defines [`Concept`](crate::Concept), and one method of [`Vocabulary`](crate::Vocabulary) for each
/// concept, from entries of the form `Variant, "key in yardstick.toml", method, Position: "words";`.
macro_rules! concepts {
    ($($(#[doc = $doc:literal])+ $variant:ident, $key:literal, $method:ident, $position:ident: $words:literal;)+) => {
        /// Something that a name can hint at.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Concept {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Concept {
            /// Every concept.
            pub const ALL: &[Concept] = &[$(Concept::$variant),+];

            /// Its key under `[vocabulary]` in `yardstick.toml`.
            pub fn key(self) -> &'static str {
                match self {
                    $(Concept::$variant => $key,)+
                }
            }

            /// A sentence that says what it recognises.
            pub fn description(self) -> &'static str {
                match self {
                    $(Concept::$variant => concat!($($doc),+).trim(),)+
                }
            }

            pub(crate) fn position(self) -> $crate::concept::Position {
                match self {
                    $(Concept::$variant => $crate::concept::Position::$position,)+
                }
            }

            pub(crate) fn english(self) -> &'static [&'static str] {
                match self {
                    $(Concept::$variant => {
                        static WORDS: std::sync::LazyLock<Vec<&str>> =
                            std::sync::LazyLock::new(|| $words.split(',').map(str::trim).collect());
                        &WORDS
                    })+
                }
            }
        }

        impl $crate::Vocabulary {
            $(
                $(#[doc = $doc])+
                pub fn $method(&self, name: &str) -> bool {
                    self.hints_at(Concept::$variant, name)
                }
            )+
        }
    };
}

pub(crate) use concepts;
