//! The shape of a random value: never narrower than the samples can show.

use std::collections::BTreeSet;

use yardstick_golden::{Alphabet, Shape};

/// Shorter values say too little about their alphabet, so those of other tests count too.
const SHORT: usize = 16;

/// Each alphabet, with how many characters it takes until a wider one has shown itself all but once in 5,000 times.
const ALPHABETS: [(Alphabet, usize); 4] =
    [(Alphabet::Digits, 18), (Alphabet::Hex, 12), (Alphabet::UpperHex, 12), (Alphabet::Token, 0)];

/// So many numbers of one length show that none is shorter, even if none begins with a zero.
const MANY: usize = 150;

/// The shape of `own`. `pool` has the values that the same place held in all tests. A `padded` number is known to
/// keep its length.
pub(super) fn shape_of(own: &[&str], pool: &BTreeSet<String>, is_padded: bool) -> Option<Shape> {
    let named = [Shape::Uuid { upper: false }, Shape::Uuid { upper: true }, Shape::PasswordHash];
    if let Some(shape) = named.into_iter().find(|shape| own.iter().all(|value| shape.fits(value))) {
        return Some(shape);
    }
    let length = own.iter().map(|value| value.len()).max()?;
    let is_alike = |value: &&str| {
        value.len().abs_diff(length) <= 4 && value.bytes().all(|byte| Alphabet::Token.contains(byte))
    };
    let alike: BTreeSet<_> =
        pool.iter().map(String::as_str).filter(is_alike).chain(own.iter().copied()).collect();
    let values: BTreeSet<_> = if length < SHORT { alike.clone() } else { own.iter().copied().collect() };
    let characters: usize = values.iter().map(|value| value.len()).sum();
    let has_all =
        |alphabet: Alphabet| values.iter().all(|value| value.bytes().all(|byte| alphabet.contains(byte)));
    let (alphabet, _) = ALPHABETS.into_iter().find(|(it, needed)| characters >= *needed && has_all(*it))?;

    let lengths = || values.iter().map(|value| value.len());
    let (shortest, longest) = (lengths().min()?, lengths().max()?);
    let (mut min, max) =
        if shortest == longest { (shortest, longest) } else { (shortest * 2 / 3, longest * 3 / 2) };
    // A number that is written without its leading zeros is shorter now and then.
    let is_number = alphabet != Alphabet::Token || has_all(Alphabet::Hex) || has_all(Alphabet::UpperHex);
    let keeps_its_length = is_padded
        || alike.iter().any(|value| value.starts_with('0'))
        || (alike.len() >= MANY && alike.iter().all(|value| value.len() == longest));
    if is_number && !keeps_its_length {
        min = min.min(longest.saturating_sub(if longest < SHORT && alphabet != Alphabet::Digits {
            3
        } else {
            4
        }));
    }
    Some(Shape::Run { alphabet, min: min.max(1), max })
}
