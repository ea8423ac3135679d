//! Random values, and their families.

use yardstick_golden::{Alphabet, Form, Hole, Reading, Shape, Symbol};

use super::{Inference, Place, Seen, is_constant, names};

/// Names of values that an app makes up.
const MADE_UP: [&str; 16] = [
    "token",
    "secret",
    "key",
    "nonce",
    "salt",
    "csrf",
    "xsrf",
    "signature",
    "sig",
    "session",
    "request",
    "trace",
    "correlation",
    "jti",
    "code",
    "id",
];

/// Whether one word, seen once, is more likely random than written by someone.
pub(super) fn looks_random(word: &str) -> bool {
    let changes = |class: fn(&u8) -> u8| {
        word.as_bytes()
            .windows(2)
            .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1]))
            .count()
    };
    let to_digits = changes(|byte| u8::from(byte.is_ascii_digit()));
    let any = changes(|byte| u8::from(byte.is_ascii_digit()) + 2 * u8::from(byte.is_ascii_uppercase()));
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.len() >= 16
        && ((is_hex && to_digits > 0) || to_digits >= 4 || (any * 10 >= word.len() * 4 && any >= 7))
}

/// Whether a word, seen once under a name that says so, may be made up.
pub(super) fn may_be_made_up(word: &str, name: &str) -> bool {
    let has = |test: fn(&u8) -> bool| word.as_bytes().iter().skip(1).any(test);
    let is_mixed =
        word.contains(|c: char| c.is_ascii_alphabetic()) && word.contains(|c: char| c.is_ascii_digit());
    let is_scrambled =
        has(u8::is_ascii_lowercase) && word.bytes().filter(u8::is_ascii_uppercase).count() * 4 >= word.len();
    // `NotFound` and `ERR40012` are codes that someone chose.
    let is_camel = !is_mixed && names::words(word).iter().all(|word| word.len() >= 2 && is_speakable(word));
    let is_chosen = names::has_word(name, &["code"]) && (is_camel || word.starts_with("ERR"));
    word.len() >= 8 && (is_mixed || is_scrambled) && !is_chosen && is_named_made_up(name)
}

pub(super) fn is_named_made_up(name: &str) -> bool {
    names::has_word(name, &MADE_UP)
}

/// Whether a run of letters has its vowels as a word does.
pub(super) fn is_speakable(word: &str) -> bool {
    let consonants = || word.split(|c: char| "aeiouy".contains(c.to_ascii_lowercase()));
    word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (consonants().count() - 1) * 4 >= word.len()
        && consonants().all(|run| run.len() <= 3)
}

/// The family that all of `values` belong to. It is never narrower than the samples can show.
fn family(values: &Seen<&str>) -> Option<Shape> {
    let all = |shape: &Shape| values.iter().all(|(_, value)| shape.fits(value));
    let named = [Shape::Uuid { upper: false }, Shape::Uuid { upper: true }, Shape::PasswordHash]
        .into_iter()
        .find(all);
    let lengths = || values.iter().map(|(_, value)| value.len());
    let (shortest, longest) = (lengths().min()?, lengths().max()?);
    let (min, max) =
        if shortest == longest { (shortest, longest) } else { ((shortest * 2 / 3).max(1), longest * 3 / 2) };
    let mut distinct: Vec<_> = values.iter().map(|(_, value)| *value).collect();
    distinct.sort_unstable();
    distinct.dedup();
    let characters: usize = distinct.iter().map(|value| value.len()).sum();
    // A narrow alphabet needs enough characters that a wider one would have shown itself.
    let alphabets =
        [(Alphabet::Digits, 12), (Alphabet::Hex, 12), (Alphabet::UpperHex, 12), (Alphabet::Token, 0)];
    let runs = alphabets
        .into_iter()
        .filter(|(_, needed)| characters >= *needed)
        .map(|(alphabet, _)| Shape::Run { alphabet, min, max });
    named.or_else(|| runs.into_iter().find(all))
}

impl Inference<'_> {
    /// The meaning of values that are taken to be random; `None` if they belong to no family.
    pub(super) fn random(&mut self, values: &Seen<&str>, place: Place) -> Option<Hole> {
        let why = if is_constant(values) {
            "it looks random, and one instance cannot show otherwise"
        } else {
            "it changed between passes, and kept this shape"
        };
        let hole = |reading| Some(Hole::new(vec![reading], why));
        let shape = family(values)?;
        // One app has a CSRF token for each session and another for each form, so they are not tied.
        if names::has_word(
            place.key,
            &["csrf", "xsrf", "authenticity", "csrfmiddlewaretoken", "nonce", "verification"],
        ) || place.key == "_token"
            || names::words(place.key) == ["form", "token"]
        {
            return hole(Reading::Any(shape));
        }
        let mut bound = self.bound_to(values);
        bound.sort_by_key(|symbol| Some(symbol) == self.bound_here());
        if let Some(symbol) = bound.into_iter().next() {
            return hole(Reading::Symbol { symbol, shape: Some(shape), form: Form::Plain });
        }
        hole(if shape.is_random() {
            Reading::Symbol {
                symbol: self.namer.name("random", values),
                shape: Some(shape),
                form: Form::Plain,
            }
        } else {
            Reading::Any(shape)
        })
    }

    /// The reading "the first or last characters of a longer random value", or "that value in upper case".
    pub(super) fn piece(&self, values: &Seen<&str>) -> Option<Hole> {
        let first = values[0].1;
        if !(6..=64).contains(&first.len()) {
            return None;
        }
        let forms = [Form::First(first.len()), Form::Last(first.len()), Form::Upper];
        let form_of = |whole: &dyn Fn(usize) -> Option<String>| {
            let is_whole = |whole: &String| {
                // A link with a token in it is no random value, and its beginning is the origin or a path.
                let is_link = whole.contains("://") || whole.contains(['?', ' ']);
                whole != first
                    && !is_link
                    && (looks_random(whole) || Shape::Uuid { upper: false }.fits(whole))
            };
            whole(0).filter(is_whole)?;
            forms.into_iter().find(|form| {
                values
                    .iter()
                    .all(|(sample, value)| whole(*sample).is_some_and(|whole| form.apply(&whole) == *value))
            })
        };
        let is_near = |whole: &str| {
            whole.starts_with(first) || whole.ends_with(first) || whole.eq_ignore_ascii_case(first)
        };
        let bound = self.samples[0]
            .symbols()
            .filter(|symbol| self.samples[0].value(symbol).is_some_and(|whole| is_near(&whole)));
        let bound = bound.filter_map(|symbol| {
            Some((symbol, form_of(&|sample| self.samples[sample].value(symbol).map(String::from))?))
        });
        let unbound = self.namer.randoms().iter().filter(|(_, wholes)| is_near(&wholes[0].1)).filter_map(
            |(symbol, wholes)| {
                Some((
                    symbol,
                    form_of(&|sample| {
                        wholes.iter().find(|(known, _)| *known == sample).map(|(_, whole)| whole.clone())
                    })?,
                ))
            },
        );
        let (symbol, form): (&Symbol, _) = bound.chain(unbound).next()?;
        let shape = (form == Form::Upper).then(|| family(&[(0, &first.to_lowercase())])).flatten();
        Some(Hole::new(
            vec![Reading::Symbol { symbol: symbol.clone(), shape, form }],
            "it is cut from a longer random value",
        ))
    }
}
