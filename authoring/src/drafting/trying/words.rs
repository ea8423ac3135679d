//! Made-up words that are the same on every run.

/// `number` in letters, which no one takes for an id: `b` for 1, and `ba` for 26.
pub(crate) fn letters(number: usize) -> String {
    let last = char::from(b'a' + (number % 26) as u8);
    if number < 26 { last.into() } else { format!("{}{last}", letters(number / 26)) }
}

/// A number that `text` always gives, on every machine.
pub(crate) fn checksum(text: &str) -> usize {
    text.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into())) as usize
}
